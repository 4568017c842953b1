"""The commands for a user's own network and observations."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import numerics
from .options import CHANNEL, Json, Latex, Seed, Text, option, printer
from .tables import reads_network

_FORMATS = (
    "An edge list, adjacency matrix or adjacency list, as text or in a workbook; or Matrix Market, "
    "GML, GraphML, GEXF, Pajek or node-link JSON. It may be compressed. "
    "FILE.py:NAME gives a graph from your own Python file."
)
Network = Annotated[str, Argument(metavar="GRAPHFILE", help=_FORMATS)]


@reads_network("network")
def info(network: Network, as_json: Json = False, latex: Latex = False) -> None:
    """Count a network's vertices, edges and components."""
    show = printer(as_json, latex)
    show(numerics.info(network))


@reads_network("network")
def locate(
    network: Network,
    signals: Annotated[
        Path | None, option("FILE", "A table of signals, with their times, vertices and values.")
    ] = None,
    channel: Annotated[Text, option("CHANNEL", CHANNEL, "--channel")] = None,
    infected: Annotated[
        Path | None, option("FILE", "A list of the infected vertices, in place of signals.")
    ] = None,
    infected_header: Annotated[
        bool | None,
        Option(
            "--infected-header/--no-infected-header", help="Whether that list starts with a header."
        ),
    ] = None,
    keep: Annotated[
        list[str] | None,
        option(
            "ROWS",
            "Which rows of the signals or of the infected to read: all, or those with given values "
            "in a column, as in run=2 or state=I,R. For the infected, a column's name alone keeps "
            "the rows that have a yes or a time there. Repeat it for several conditions.",
        ),
    ] = None,
    start: Annotated[
        Text,
        option("TIME", "The time at which the cascade began.", default="0, or the earliest date"),
    ] = None,
    step: Annotated[
        Text,
        option(
            "N",
            "The time that one hop takes. With dates, it is in days, or such as 6h or 30min.",
            default="1",
        ),
    ] = None,
    vertex: Annotated[Text, option("V", "Look only in this vertex's component.")] = None,
    n: Annotated[
        Text, option("N", "Look only at the N vertices nearest the centre.", "--n")
    ] = None,
    alpha: Annotated[
        Text, option("A", "The largest mean error that the stopping rules allow.", default="0.1")
    ] = None,
    level: Annotated[
        str, option("P", "The probability for the credible set or the confidence radius.")
    ] = "0.95",
    top: Annotated[str, option("N", "How many of the likeliest sources to list.")] = "10",
    seed: Seed = "0",
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Estimate the source from signals, or from the infected vertices."""
    show = printer(as_json, latex)
    result = numerics.locate(
        network,
        signals,
        channel,
        infected=infected,
        infected_header=infected_header,
        keep=keep,
        start=start,
        step=step,
        vertex=vertex,
        n=n,
        alpha=alpha,
        level=level,
        top=top,
        seed=seed,
    )
    show(result)
