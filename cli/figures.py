"""The command that draws the named figures."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from .. import figures
from .options import CHANNEL, Force, Json, Net, Text, Workers, given, option, printer
from .simulations import Alpha, MaxTime, Source, Vertex
from .tables import reads_network

Several = list[str] | None


@reads_network("on")
def figure(
    name: Annotated[
        Text, Argument(metavar="NAME|all", help="Leave it out to list the names.")
    ] = None,
    out: Annotated[Path, option("DIR", "The folder for the files.")] = Path(),
    on: Annotated[Several, option("TOPOLOGY", "As for simulate, or er:n,5.")] = None,
    channel: Annotated[Several, option("CHANNEL", CHANNEL, "--channel")] = None,
    n: Annotated[Several, option("N,N,...", "The values of n.", "--n")] = None,
    estimator: Annotated[
        Several, option("RULE,...", "As for simulate.  [default: bayes and an MSPRT]")
    ] = None,
    alpha: Alpha = None,
    source: Source = None,
    vertex: Vertex = None,
    net: Net = None,
    max_time: MaxTime = None,
    model: Annotated[Text, option("MODEL.toml", "For the figures of social learning.")] = None,
    trials: Annotated[Text, option("M", "Trials at each point.  [default: 1000 or more]")] = None,
    seed: Annotated[Text, option("S", "The same seed gives the same data.  [default: 0]")] = None,
    workers: Workers = None,
    format: Annotated[Several, option("F,...", "The images.  [default: png,pdf,svg]")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Draw a named figure, or your own theory against simulation."""
    options = given(**locals())
    printer(options.pop("as_json"), False)(figures.figure(**options))
