"""The commands that run trials. An option that is left out takes the Python API's default."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import numerics
from ..numerics.files.output import Output
from .options import (
    CHANNEL,
    TOPOLOGY,
    Candidates,
    Channel,
    Force,
    Json,
    Latex,
    Net,
    Seed,
    Text,
    Workers,
    given,
    option,
    printer,
)
from .tables import reads_network

_GRAPH = f"{TOPOLOGY} Also er:2000,5 (vertices, mean degree)."
Graph = Annotated[str, Argument(metavar="TOPOLOGY", help=_GRAPH)]
Estimator = Annotated[
    Text, option("RULE", "bayes, msprt, msprt-levels or threshold.", default="bayes")
]
Alpha = Annotated[Text, option("A", "The mean error that the thresholds allow.", default="0.1")]
Source = Annotated[Text, option("uniform|center", "Where the cascade starts.", default="uniform")]
Vertex = Annotated[Text, option("V", "The centre, by its label.")]
TimeCost = Annotated[Text, option("H", "The time cost h(T), such as T^2.", default="T")]
Trace = Annotated[Text, option("T", "Give the posterior error at each time up to T.")]
MaxTime = Annotated[Text, option("T", "Count later trials as unfinished.", default="100000")]
Tau = Annotated[Text, option("X", "The threshold against near rivals.", default="from alpha")]
Gamma = Annotated[Text, option("X", "For threshold: the least X_v.", default="from alpha")]
Radius = Annotated[Text, option("K", "For msprt-levels: how far is near.", "--K", default="from n")]
Horizon = Annotated[Text, option("H", "For threshold: the last time.", default="from alpha")]
Method = Annotated[Text, option("urns|spread", "The route.", default="urns on a regular tree")]
Trials = Annotated[Text, option("M", "Independent trials; with --se, the most.", default="1000")]
Precision = Annotated[Text, option("X", "Stop once the first mean has this standard error.")]
Scheduler = Annotated[Text, option("ADDRESS", "Run on this Dask cluster.")]
Progress = Annotated[bool, Option(help="Show a progress bar on long runs.")]


@reads_network("topology")
def simulate(
    topology: Graph,
    channel: Channel,
    n: Candidates = None,
    estimator: Estimator = None,
    alpha: Alpha = None,
    source: Source = None,
    vertex: Vertex = None,
    time_cost: TimeCost = None,
    trace: Trace = None,
    max_time: MaxTime = None,
    tau: Tau = None,
    gamma: Gamma = None,
    K: Radius = None,
    horizon: Horizon = None,
    save_signals: Annotated[
        Path | None, option("FILE", "On a finite network, write one more trial's signals.")
    ] = None,
    force: Force = False,
    net: Net = None,
    trials: Trials = None,
    se: Precision = None,
    seed: Seed = "0",
    workers: Workers = None,
    scheduler: Scheduler = None,
    progress: Progress = True,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Run a stopping rule on cascades with noisy signals."""
    if save_signals is not None:  # It refuses before a large network is read.
        Output("simulate", save_signals, force=force, inputs=[topology])
    _run(numerics.simulate, **locals())


@reads_network("topology")
def snapshot(
    topology: Graph,
    n: Annotated[str, option("N", "Infected vertices.", "--n")],
    method: Method = None,
    source: Source = None,
    vertex: Annotated[Text, option("V", "The source, by its label.")] = None,
    net: Net = None,
    trials: Trials = None,
    se: Precision = None,
    seed: Seed = "0",
    workers: Workers = None,
    scheduler: Scheduler = None,
    progress: Progress = True,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Spread rumors, and measure how far the rumor centre misses."""
    _run(numerics.snapshot, **locals())


@reads_network("topology")
def sweep(
    topology: Graph,
    sizes: Annotated[str, option("N,N,...", "The values of n, also for er:n,5.", "--n")],
    channels: Annotated[
        list[str] | None,
        option("CHANNEL", f"Repeat for several; with none, take snapshots. {CHANNEL}", "--channel"),
    ] = None,
    file: Annotated[Path | None, option("FILE", "Save progress here, and resume from it.")] = None,
    force: Force = False,
    estimator: Estimator = None,
    alpha: Alpha = None,
    source: Source = None,
    vertex: Vertex = None,
    time_cost: TimeCost = None,
    trace: Trace = None,
    max_time: MaxTime = None,
    tau: Tau = None,
    gamma: Gamma = None,
    K: Radius = None,
    horizon: Horizon = None,
    method: Method = None,
    net: Net = None,
    trials: Trials = None,
    se: Precision = None,
    seed: Seed = "0",
    workers: Workers = None,
    scheduler: Scheduler = None,
    progress: Progress = True,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Simulate over several n and channels, with resuming."""
    _run(numerics.sweep, **locals())


def _run(
    function: Callable[..., Any], as_json: bool, latex: bool, net: Text, **options: Any
) -> None:
    show = printer(as_json, latex)
    if net is not None:
        options["topology"] = numerics.as_topology(options["topology"], net=net)
    show(function(**given(**options)))
