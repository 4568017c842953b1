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
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from .. import figures, numerics, theory
from ..numerics.files.output import Output
from ..theory.errors import InputError, Undecided, quoted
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
    emit,
    option,
    printer,
    read_graph,
)
from .own_objects import Command, loads_own_objects
from .tables import reads_network

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..numerics.studies.analyze import Analysis
    from ..numerics.studies.analyze_network import NetworkAnalysis


class _Commands(TyperGroup):
    """Catches two errors for which typer exits with 1, since that code means a refuted claim."""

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


def command(function: Command, *, may_start_with_minus: bool = False) -> Command:
    """Register a command. Its topology, channel and estimator may then be FILE.py:NAME."""
    settings = {"ignore_unknown_options": may_start_with_minus}
    app.command(context_settings=settings)(loads_own_objects(function))
    return function


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        emit(f"cascadelab {version('cascadelab')}")
        raise typer.Exit


@app.callback()
def _options_before_any_command(
    version: Annotated[
        bool,
        Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Declares --version, which does its work in `_print_version`."""


@command
@reads_network("topology")
def analyze(
    topology: Topology,
    channel: Channel,
    n: Candidates = None,
    out: Annotated[Path, option("DIR", "The folder for the plot.")] = Path(),
    force: Force = False,
    trials: Annotated[
        str | None,
        option("M", "The number of trials at each size.", default="as many as are quick"),
    ] = None,
    seed: Seed = "0",
    workers: Workers = None,
    net: Net = None,
    vertex: Center = None,
    megabytes: Megabytes = MEGABYTES,
    seconds: Seconds = SECONDS,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Show theory beside simulation on one page, and draw a plot."""
    show = printer(as_json, latex)
    if out.is_file():
        raise InputError(f"--out takes a folder for the plot, and {quoted(out)} is a file")
    graph = read_graph(topology, net, vertex, megabytes, seconds)
    if isinstance(graph, theory.Topology):
        name = _file_name(str(graph), channel, n or "")
    else:
        from ..numerics.core.runner import read_seed
        from ..numerics.networks.random_graphs import Ensemble

        if isinstance(graph, Ensemble):
            graph = graph.one(read_seed(seed))
        name = _file_name(graph.name, channel, n or str(len(graph.component)))
    # Unless a folder was asked for, the page is worth having even without its plot.
    output = Output(
        "analyze", out / name, force=force, inputs=[topology], check_folder=out != Path()
    )
    result = numerics.analyze(graph, channel, n, trials=trials, seed=seed, workers=workers)
    files = []
    if not as_json:  # The page comes first, in case the plot cannot be written.
        show(result)
    if (axes := _plot(result)) is not None:
        from ..figures.drawing.saving import write_images

        write_images(output, [axes])
        files.append(str(out / name))
        print(f"\nPlot written to {files[0]}", file=sys.stderr)
    if as_json:
        emit(f'{result.to_json()[:-1]}, "files": {json.dumps(files)}}}')


@command
@reads_network("topology")
def growth(
    topology: Topology,
    terms: Annotated[str, option("N", "List this many terms, from t = 0.")] = "8",
    inverse: Annotated[
        str | None, option("Z", "Also give F(Z) and F1(Z), the times at which f and f1 reach Z.")
    ] = None,
    n: Annotated[
        str | None,
        option("N", "For N candidates, also give r_n, sums over V_n and Conjecture 3.7.", "--n"),
    ] = None,
    separation: Annotated[
        str | None,
        option(
            "D", "Also give f_vu. D is a distance such as 4 on a tree, or a vertex u such as 2,1."
        ),
    ] = None,
    order: Annotated[str | None, option("N", "Also give expansions with this many terms.")] = None,
    sums: Annotated[
        bool, Option("--sums", help="Also give the sums of distances over a ball.")
    ] = False,
    net: Net = None,
    vertex: Center = None,
    megabytes: Megabytes = MEGABYTES,
    seconds: Seconds = SECONDS,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Count spheres, balls, f and f1, with formulas and inverses."""
    show = printer(as_json, latex)
    graph = read_graph(topology, net, vertex, megabytes, seconds)
    result = numerics.growth(
        graph, terms, inverse=inverse, n=n, separation=separation, order=order, sums=sums
    )
    show(result)


@command
def prove(
    topology: Annotated[
        str,
        Argument(
            metavar="TOPOLOGY",
            help="A periodic graph: net:NAME, an .arc, .cgd or .pgr file, or FILE.py:NAME.",
        ),
    ],
    out: Annotated[Path, option("FILE", "Where to save the certificate, as JSON.")],
    beside: Annotated[
        str | None, option("U", "A second vertex u, so that the certificate also proves f_vu.")
    ] = None,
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
    graph = read_graph(topology, net, vertex, megabytes, seconds)
    show(numerics.prove(numerics.as_topology(graph), out, beside=beside, force=force))


@command
def recheck(
    file: Annotated[Path, Argument(metavar="FILE", help="A certificate from `prove`.")],
    on: Annotated[
        str | None, option("TOPOLOGY", "Also confirm that the certificate is for this graph.")
    ] = None,
    net: Net = None,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Check a saved certificate, without searching."""
    show = printer(as_json, latex)
    show(numerics.recheck(file, None if on is None else numerics.as_topology(on, net=net)))


@command
@reads_network("on")
def channel(
    channel: Annotated[str, Argument(metavar="CHANNEL", help=CHANNEL)],
    digits: Digits = "15",
    rate: Annotated[str | None, option("X", "Also give the rate function I(X).")] = None,
    renyi: Annotated[
        str | None, option("ORDER", "Also give both Renyi divergences of this order.")
    ] = None,
    signals: Annotated[
        str | None,
        option("M", "Also give the exact tail of Z_vu, and its bound, after f_vu(t) = M signals."),
    ] = None,
    on: Annotated[
        str | None, option("TOPOLOGY", "The topology, on which the constants a_1 and t_n depend.")
    ] = None,
    n: Annotated[
        str | None, option("N", "Also give the time t_n for N candidates. It needs --on.", "--n")
    ] = None,
    alpha: Annotated[str, option("A", "The mean error that t_n allows.")] = "0.1",
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Give a channel's divergences and the constants in the proofs."""
    show = printer(as_json, latex)
    result = numerics.constants(
        channel, digits, rate=rate, renyi=renyi, signals=signals, topology=on, n=n, alpha=alpha
    )
    show(result)


@command
@reads_network("topology")
def bounds(
    topology: Topology,
    channel: Channel,
    n: Annotated[
        str | None, option("N", "The number of candidate sources, such as 1e1000.", "--n")
    ] = None,
    log_n: Annotated[
        str | None, option("X", "In place of --n, its natural logarithm, up to 1e9.")
    ] = None,
    alpha: Annotated[str, option("A", "The mean error that the minimax value allows.")] = "0.1",
    net: Net = None,
    vertex: Center = None,
    megabytes: Megabytes = MEGABYTES,
    seconds: Seconds = SECONDS,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Give certified lower and upper bounds on the optimal cost."""
    show = printer(as_json, latex)
    graph = read_graph(topology, net, vertex, megabytes, seconds)
    show(numerics.bounds(numerics.as_topology(graph), channel, n, log_n=log_n, alpha=alpha))


@command
def rumor(
    degree: Annotated[str, option("K", "The tree's degree: 3 or more, or inf.")],
    n: Annotated[
        str | None,
        option("N", "The number of infected vertices.", "--n", default="the limit as n grows"),
    ] = None,
    max_distance: Annotated[str, option("D", "The last distance to list.")] = "10",
    digits: Digits = "15",
    exact: Annotated[
        bool, Option("--exact", help="Give exact values, as fractions or as polynomials in log 2.")
    ] = False,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Give the law of the rumor centre's distance from the source."""
    show = printer(as_json, latex)
    show(numerics.distance_law(degree, n, max_distance, digits, exact=exact))


command(simulations.simulate)
command(simulations.snapshot)
command(simulations.sweep)
command(networks.info)
command(networks.locate)
command(claims.verify, may_start_with_minus=True)
command(claims.derive, may_start_with_minus=True)
command(claims.check)
command(social.social)
command(figure)


def _plot(result: "Analysis | NetworkAnalysis") -> "Axes | None":
    """The plot of `analyze`, or None if there are neither bounds nor simulations to draw."""
    from ..numerics.studies.analyze import Analysis

    if not isinstance(result, Analysis):
        return figures.plot_network(result)[0]
    return figures.plot_cost(result) if result.bounds or result.sweep else None


def _file_name(graph: str, channel: str, n: str) -> str:
    """A name that shows the inputs. Where it cannot show them all, a checksum tells them apart."""
    whole = re.sub("[:,]", "_", f"{graph}_{numerics.as_channel(channel)}_n{n.strip()}")
    safe = re.sub(r"[^A-Za-z0-9._-]", "", whole)[:100]
    if safe != whole:
        safe += f"_{zlib.crc32(whole.encode()):08x}"
    return f"analyze_{safe}.png"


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
    # Collecting garbage as the libraries load, and again at the exit, took a quarter of a run.
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)
    if sys.stderr is None:  # It is closed, and `print` would send the notices to stdout.
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):  # The locale may lack a letter of some label.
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
