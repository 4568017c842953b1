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
import zlib
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .. import figures, numerics, theory
from ..theory.errors import InputError, Undecided
from . import claims, networks, simulations, social
from .figures import figure
from .options import (
    CHANNEL,
    MEGABYTES,
    SECONDS,
    Candidates,
    Center,
    Channel,
    Digits,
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

app = typer.Typer(
    help="Formulas, certified constants and simulations for finding where a cascade began.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
def analyze(
    topology: Topology,
    channel: Channel,
    n: Candidates = None,
    out: Annotated[Path, option("DIR", "The folder for the plot.")] = Path(),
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
    result = numerics.analyze(graph, channel, n, trials=trials, seed=seed, workers=workers)
    files = []
    if not as_json:  # First, so that a folder that cannot be written does not cost the page.
        show(result)
    finite = not isinstance(result.topology, theory.Topology)
    if finite or result.bounds or result.sweep:
        graph = result.topology.name if finite else str(result.topology)
        name = _file_name(graph, str(result.channel), f"n{(n or str(result.n)).strip()}")
        axes = figures.plot_network(result)[0] if finite else figures.plot_cost(result)
        files.append(str(figures.save(axes, out / name)))
        print(f"\nPlot written to {files[0]}", file=sys.stderr)
    if as_json:
        emit(f'{result.to_json()[:-1]}, "files": {json.dumps(files)}}}')


@app.command()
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
        str, Argument(metavar="TOPOLOGY", help="net:NAME, or an .arc or .cgd file.")
    ],
    out: Annotated[Path, option("FILE", "Where to save the certificate, as JSON.")],
    beside: Annotated[str | None, option("U", "A second root, for f_vu.")] = None,
    net: Net = None,
    vertex: Center = None,
    megabytes: Megabytes = MEGABYTES,
    seconds: Seconds = SECONDS,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Save the certificate that proves a periodic graph's growth."""
    show = printer(as_json, latex)
    show(numerics.prove(chosen(topology, net, vertex, megabytes, seconds), out, beside=beside))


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


def _file_name(*inputs: str) -> str:
    """A name that shows the inputs. Where it cannot show them all, a checksum tells them apart."""
    whole = "_".join(inputs).replace(":", "_").replace(",", "_")
    safe = re.sub(r"[^A-Za-z0-9._-]", "", whole)[:100]
    return f"analyze_{safe}{'' if safe == whole else f'_{zlib.crc32(whole.encode()):08x}'}.png"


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
        print("cascadelab: this ran out of memory; ask for a smaller size", file=sys.stderr)
        sys.exit(2)
    except (InputError, Undecided) as error:
        print(f"cascadelab: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 3)
