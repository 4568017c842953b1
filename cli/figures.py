"""The command that draws the named figures."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from .. import figures
from .options import CHANNEL, Center, Force, Json, Net, Text, Workers, given, option, printer
from .simulations import Alpha, MaxTime, Source
from .tables import reads_network

Several = list[str] | None


@reads_network("on")
def figure(
    name: Annotated[
        Text,
        Argument(metavar="NAME|all", help="The figure to draw. Leave it out to list the names."),
    ] = None,
    out: Annotated[Path, option("DIR", "The folder for the files.")] = Path(),
    on: Annotated[
        Several, option("TOPOLOGY", "The graph, as for simulate. In er:n,5 it grows with n.")
    ] = None,
    channel: Annotated[Several, option("CHANNEL", CHANNEL, "--channel")] = None,
    n: Annotated[Several, option("N,N,...", "The values of n.", "--n")] = None,
    estimator: Annotated[
        Several,
        option("RULE,...", "The stopping rules, as for simulate.", default="bayes and an MSPRT"),
    ] = None,
    alpha: Alpha = None,
    source: Source = None,
    vertex: Center = None,
    net: Net = None,
    max_time: MaxTime = None,
    model: Annotated[
        Text, option("MODEL.toml", "The model, for the figures of social learning.")
    ] = None,
    trials: Annotated[
        Text, option("M", "The number of trials at each point.", default="1000 or more")
    ] = None,
    seed: Annotated[
        Text, option("S", "The random seed. The same seed gives the same data.", default="0")
    ] = None,
    workers: Workers = None,
    format: Annotated[
        Several, option("F,...", "The formats of the images.", default="png,pdf,svg")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Draw a named figure, or your own theory against simulation."""
    show = printer(as_json, latex=False)
    options = given(
        on=on,
        channel=channel,
        n=n,
        estimator=estimator,
        alpha=alpha,
        source=source,
        vertex=vertex,
        net=net,
        max_time=max_time,
        model=model,
        trials=trials,
        seed=seed,
        workers=workers,
        format=format,
    )
    show(figures.figure(name, out, force=force, **options))
