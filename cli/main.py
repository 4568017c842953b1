"""The commands. Each is a thin call of the Python API, which loads only what that call needs.

Numbers arrive as text, so that 0.1 and 1e1000 stay exact.
"""

import atexit
import gc
import io
import json
import os
import re
import sys
import traceback
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from .. import figures, numerics, theory
from ..numerics.files.output import Output
from ..theory.errors import InputError, Undecided
from . import claims, networks, simulations, social
from .figures import figure
from .options import (
    CHANNEL,
    CLOSED_PIPE,
    INTERNAL_ERROR,
    INTERRUPTED,
    MEGABYTES,
    SECONDS,
    Candidates,
    Center,
    Channel,
    Digits,
    Force,
    Json,
    Latex,
    Megabytes,
    Net,
    Seconds,
    Seed,
    Topology,
    Workers,
    chosen,
    emit,
    option,
    printer,
)
from .tables import reads_network


class _Commands(TyperGroup):
    """typer would answer these two errors with exit code 1, which means a refuted claim."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            sys.exit(CLOSED_PIPE)
        except EOFError as error:
            _exit_on_fault(error)


app = typer.Typer(
    cls=_Commands,
    help="Formulas, certified constants and simulations for finding where a cascade began.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
@reads_network("topology")
def analyze(
    topology: Topology,
    channel: Channel,
    n: Candidates = None,
    out: Annotated[Path, option("DIR", "The folder for the plot.")] = Path(),
    force: Force = False,
    trials: Annotated[str | None, option("M", "Trials at each size.  [default: by cost]")] = None,
    seed: Seed = "0",
    workers: Workers = None,
    net: Net = None,
    vertex: Center = None,
    megabytes: Megabytes = MEGABYTES,
    seconds: Seconds = SECONDS,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """One page of theory beside simulation, and a plot."""
    show = printer(as_json, latex)
    graph = chosen(topology, net, vertex, megabytes, seconds)
    if isinstance(graph, theory.Topology):
        name = _file_name(str(graph), channel, n or "")
    else:
        from ..numerics.core.runner import read_seed

        if isinstance(graph, numerics.ErdosRenyi):
            graph = graph.one(read_seed(seed))
        name = _file_name(graph.name, channel, n or str(len(graph.component)))
    # The page is worth having even in a folder that cannot be written.
    output = Output("analyze", out / name, force=force, inputs=[topology], check_folder=False)
    result = numerics.analyze(graph, channel, n, trials=trials, seed=seed, workers=workers)
    files = []
    if not as_json:  # First, so that a folder that cannot be written does not cost the page.
        show(result)
    finite = not isinstance(result.topology, theory.Topology)
    if finite or result.bounds or result.sweep:
        from ..figures.drawing.saving import write_images

        axes = figures.plot_network(result)[0] if finite else figures.plot_cost(result)
        write_images(output, [axes])
        files.append(str(out / name))
        print(f"\nPlot written to {files[0]}", file=sys.stderr)
    if as_json:
        emit(f'{result.to_json()[:-1]}, "files": {json.dumps(files)}}}')


@app.command()
@reads_network("topology")
def growth(
    topology: Topology,
    terms: Annotated[str, option("N", "List this many terms, from t = 0.")] = "8",
    inverse: Annotated[str | None, option("Z", "Give F(Z) and F1(Z).")] = None,
    n: Annotated[
        str | None, option("N", "Give r_n, sums over V_n and Conjecture 3.7.", "--n")
    ] = None,
    separation: Annotated[
        str | None, option("D", "Add f_vu, at a tree distance like 4, or to a vertex like 2,1.")
    ] = None,
    order: Annotated[str | None, option("N", "Add expansions with this many terms.")] = None,
    sums: Annotated[bool, Option("--sums", help="Add the distance sums over a ball.")] = False,
    net: Net = None,
    vertex: Center = None,
    megabytes: Megabytes = MEGABYTES,
    seconds: Seconds = SECONDS,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Spheres, balls, f, f1 and their inverses, with formulas."""
    show = printer(as_json, latex)
    graph = chosen(topology, net, vertex, megabytes, seconds)
    result = numerics.growth(
        graph, terms, inverse=inverse, n=n, separation=separation, order=order, sums=sums
    )
    show(result)


@app.command()
def prove(
    topology: Annotated[
        str, Argument(metavar="TOPOLOGY", help="net:NAME, or an .arc, .cgd or .pgr file.")
    ],
    out: Annotated[Path, option("FILE", "Where to save the certificate, as JSON.")],
    beside: Annotated[str | None, option("U", "A second root, for f_vu.")] = None,
    force: Force = False,
    net: Net = None,
    vertex: Center = None,
    megabytes: Megabytes = MEGABYTES,
    seconds: Seconds = SECONDS,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Save the certificate that proves a periodic graph's growth."""
    show = printer(as_json, latex)
    graph = chosen(topology, net, vertex, megabytes, seconds)
    show(numerics.prove(graph, out, beside=beside, force=force))


@app.command()
def recheck(
    file: Annotated[Path, Argument(metavar="FILE", help="A certificate from `prove`.")],
    on: Annotated[str | None, option("TOPOLOGY", "Confirm that it is for this graph.")] = None,
    net: Net = None,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Check a saved certificate, without searching."""
    show = printer(as_json, latex)
    show(numerics.recheck(file, None if on is None else numerics.as_topology(on, net=net)))


@app.command()
@reads_network("on")
def channel(
    channel: Annotated[str, Argument(metavar="CHANNEL", help=CHANNEL)],
    digits: Digits = "15",
    rate: Annotated[str | None, option("X", "Give the rate function I(X).")] = None,
    renyi: Annotated[str | None, option("ORDER", "Give both Renyi divergences.")] = None,
    signals: Annotated[
        str | None, option("M", "Give Z_vu's exact tail and its bound at f_vu(t) = M.")
    ] = None,
    on: Annotated[str | None, option("TOPOLOGY", "The topology for a_1 and t_n.")] = None,
    n: Annotated[str | None, option("N", "Give t_n; needs --on.", "--n")] = None,
    alpha: Annotated[str, option("A", "The error level in t_n.")] = "0.1",
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """A noise model's divergences and proof constants."""
    show = printer(as_json, latex)
    result = numerics.constants(
        channel, digits, rate=rate, renyi=renyi, signals=signals, topology=on, n=n, alpha=alpha
    )
    show(result)


@app.command()
@reads_network("topology")
def bounds(
    topology: Topology,
    channel: Channel,
    n: Annotated[str | None, option("N", "Candidate sources, such as 1e1000.", "--n")] = None,
    log_n: Annotated[str | None, option("X", "Or their natural logarithm, up to 1e9.")] = None,
    alpha: Annotated[str, option("A", "The mean error that the minimax value allows.")] = "0.1",
    net: Net = None,
    vertex: Center = None,
    megabytes: Megabytes = MEGABYTES,
    seconds: Seconds = SECONDS,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Certified brackets on the optimal cost, at any n."""
    show = printer(as_json, latex)
    graph = chosen(topology, net, vertex, megabytes, seconds)
    show(numerics.bounds(graph, channel, n, log_n=log_n, alpha=alpha))


@app.command()
def rumor(
    degree: Annotated[str, option("K", "The tree's degree: 3 or more, or inf.")],
    n: Annotated[str | None, option("N", "Infected vertices.  [default: the limit]", "--n")] = None,
    max_distance: Annotated[str, option("D", "The last distance to list.")] = "10",
    digits: Digits = "15",
    exact: Annotated[bool, Option("--exact", help="Fractions, or polynomials in log 2.")] = False,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """The distance from the source to the rumor centre."""
    show = printer(as_json, latex)
    show(numerics.distance_law(degree, n, max_distance, digits, exact=exact))


for command in (simulations.simulate, simulations.snapshot, simulations.sweep):
    app.command()(command)
app.command()(networks.info)
app.command()(networks.locate)
# A claim may start with a minus sign.
app.command(context_settings={"ignore_unknown_options": True})(claims.verify)
app.command()(claims.check)
app.command()(social.social)
app.command()(figure)


def _file_name(graph: str, channel: str, n: str) -> str:
    """A name that shows the inputs. Where it cannot show them all, a checksum tells them apart."""
    whole = f"{graph}_{numerics.as_channel(channel)}_n{n.strip()}".replace(":", "_").replace(
        ",", "_"
    )
    safe = re.sub(r"[^A-Za-z0-9._-]", "", whole)[:100]
    return f"analyze_{safe}{'' if safe == whole else f'_{zlib.crc32(whole.encode()):08x}'}.png"


def _exit(code: int, message: str) -> NoReturn:
    with suppress(OSError):  # The exit code must be right even if nobody reads the message.
        print(f"cascadelab: {message}", file=sys.stderr)
    sys.exit(code)


def _exit_on_fault(error: BaseException) -> NoReturn:
    cause = traceback.format_exception_only(error)[0].strip()[:300]
    place = traceback.extract_tb(error.__traceback__)[-1]
    _exit(
        INTERNAL_ERROR,
        f"internal error: {cause!r} at line {place.lineno} of {Path(place.filename).name}. "
        "This is a fault in cascadelab, and no verdict; please report it with your command.",
    )


def main() -> None:
    # Sweeping the libraries' objects, as they load and again at the exit, costs a quarter of a run.
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)
    if sys.stderr is None:  # It is closed, and `print` would send the notices to stdout.
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):  # The locale may lack a label's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except MemoryError:
        _exit(2, "this ran out of memory; ask for a smaller size")
    except InputError as error:
        _exit(2, str(error))
    except Undecided as error:
        _exit(3, str(error))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except SystemExit:
        raise
    except BaseException as error:  # A panic in a Rust library is not an Exception.
        _exit_on_fault(error)
