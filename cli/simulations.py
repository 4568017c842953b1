"""The commands that run trials. An option that is left out takes the Python API's default."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import numerics
from .options import (
    CHANNEL,
    TOPOLOGY,
    Channel,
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


def _optional(metavar: str, description: str, default: str = "", *names: str) -> Any:
    return option(metavar, description + f"  [default: {default}]" * bool(default), *names)


_GRAPH = f"{TOPOLOGY} Also er:2000,5 (vertices, mean degree), or a file with one edge a line."
Graph = Annotated[str, Argument(metavar="TOPOLOGY", help=_GRAPH)]
Estimator = Annotated[Text, _optional("RULE", "bayes, msprt, msprt-levels or threshold.", "bayes")]
Alpha = Annotated[Text, _optional("A", "The mean error that the thresholds allow.", "0.1")]
Source = Annotated[Text, _optional("uniform|center", "Where the cascade starts.", "uniform")]
Vertex = Annotated[Text, _optional("V", "The centre, by its label.")]
TimeCost = Annotated[Text, _optional("H", "The time cost h(T), such as T^2.", "T")]
Trace = Annotated[Text, _optional("T", "Give the posterior error at each time up to T.")]
MaxTime = Annotated[Text, _optional("T", "Count later trials as unfinished.", "100000")]
Tau = Annotated[Text, _optional("X", "The threshold against near rivals.", "from alpha")]
Gamma = Annotated[Text, _optional("X", "For threshold: the least X_v.", "from alpha")]
Radius = Annotated[Text, _optional("K", "For msprt-levels: how far is near.", "from n", "--K")]
Horizon = Annotated[Text, _optional("H", "For threshold: the last time.", "from alpha")]
Method = Annotated[Text, _optional("urns|spread", "The route.", "urns on a regular tree")]
Trials = Annotated[Text, _optional("M", "Independent trials; with --se, the most.", "1000")]
Precision = Annotated[Text, _optional("X", "Stop once the first mean has this standard error.")]
Scheduler = Annotated[Text, _optional("ADDRESS", "Run on this Dask cluster.")]
Progress = Annotated[bool, Option(help="Show a progress bar on long runs.")]


def simulate(
    topology: Graph,
    channel: Channel,
    n: Annotated[Text, _optional("N", "Candidate sources.", "a finite graph's all", "--n")] = None,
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
    _run(numerics.simulate, **locals())


def snapshot(
    topology: Graph,
    n: Annotated[str, option("N", "Infected vertices.", "--n")],
    method: Method = None,
    source: Source = None,
    vertex: Annotated[Text, _optional("V", "The source, by its label.")] = None,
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
    """Spread rumors, and measure each rumor centre's distance from the source."""
    _run(numerics.snapshot, **locals())


def sweep(
    topology: Graph,
    sizes: Annotated[str, option("N,N,...", "The values of n, also for er:n,5.", "--n")],
    channels: Annotated[
        list[str] | None,
        option("CHANNEL", f"Repeat for several; with none, take snapshots. {CHANNEL}", "--channel"),
    ] = None,
    file: Annotated[Path | None, option("FILE", "Save progress here, and resume from it.")] = None,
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
    """Simulate over several n and channels, and resume after an interruption."""
    _run(numerics.sweep, **locals())


def _run(
    function: Callable[..., Any], as_json: bool, latex: bool, net: Text, **options: Any
) -> None:
    show = printer(as_json, latex)
    if net is not None:
        options["topology"] = numerics.as_topology(options["topology"], net=net)
    show(function(**given(**options)))
