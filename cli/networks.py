"""The commands for a user's own network and observations."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from .. import numerics
from .options import CHANNEL, Json, Latex, Seed, Text, option, printer

_FORMATS = "An edge list, Matrix Market, GML, GraphML, GEXF or Pajek, gzipped or not."
Network = Annotated[str, Argument(metavar="GRAPHFILE", help=_FORMATS)]


def info(network: Network, as_json: Json = False, latex: Latex = False) -> None:
    """Count a network's vertices, edges and components."""
    printer(as_json, latex)(numerics.info(network))


def locate(
    network: Network,
    signals: Annotated[Path | None, option("FILE", "A table of time, vertex and value.")] = None,
    channel: Annotated[Text, option("CHANNEL", CHANNEL, "--channel")] = None,
    infected: Annotated[Path | None, option("FILE", "Or the infected, one a line.")] = None,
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
