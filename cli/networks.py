"""The commands for a user's own network and observations."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import numerics
from .options import CHANNEL, Json, Latex, Seed, Text, option, printer
from .tables import reads_network

_FORMATS = (
    "An edge list, adjacency matrix or adjacency list, as text or in a workbook; or Matrix Market, "
    "GML, GraphML, GEXF, Pajek or node-link JSON. It may be compressed."
)
Network = Annotated[str, Argument(metavar="GRAPHFILE", help=_FORMATS)]


@reads_network("network")
def info(network: Network, as_json: Json = False, latex: Latex = False) -> None:
    """Count a network's vertices, edges and components."""
    printer(as_json, latex)(numerics.info(network))


@reads_network("network")
def locate(
    network: Network,
    signals: Annotated[
        Path | None, option("FILE", "A table of times, vertices and values.")
    ] = None,
    channel: Annotated[Text, option("CHANNEL", CHANNEL, "--channel")] = None,
    infected: Annotated[Path | None, option("FILE", "Or a list of the infected.")] = None,
    infected_header: Annotated[
        bool | None,
        Option("--infected-header/--no-infected-header", help="Whether it has a header."),
    ] = None,
    start: Annotated[Text, option("TIME", "Time 0.", default="0, or the earliest date")] = None,
    step: Annotated[Text, option("N", "The time, or the days, for one hop.", default="1")] = None,
    vertex: Annotated[Text, option("V", "Look only in this vertex's component.")] = None,
    n: Annotated[Text, option("N", "Look only at the N nearest the centre.", "--n")] = None,
    alpha: Annotated[
        Text, option("A", "The mean error that the rules allow.", default="0.1")
    ] = None,
    level: Annotated[str, option("P", "For the credible set or the confidence radius.")] = "0.95",
    top: Annotated[str, option("N", "The length of the ranking.")] = "10",
    seed: Seed = "0",
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Estimate the source from signals, or from the infected."""
    options = {name: value for name, value in locals().items() if name not in ("as_json", "latex")}
    printer(as_json, latex)(numerics.locate(**options))
