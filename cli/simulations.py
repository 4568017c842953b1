"""The commands that run trials. An option that is left out takes the Python API's default."""

from pathlib import Path
from typing import Annotated

from typer import Option

from .. import numerics
from ..numerics.inputs.spellings import GraphLike
from .options import (
    CHANNEL,
    Candidates,
    Center,
    Channel,
    Force,
    Json,
    Latex,
    Net,
    Seed,
    Text,
    Topology,
    Workers,
    given,
    option,
    printer,
)
from .tables import reads_network

_STOPPING_RULES = (
    "bayes, msprt, msprt-levels, threshold, or FILE.py:NAME for your own function of a batch of "
    "posteriors."
)
_SNAPSHOT_ESTIMATORS = (
    "rumor, jordan, or FILE.py:NAME for your own function from the infected networkx graph to a "
    "vertex."
)
StoppingRule = Annotated[
    Text, option("RULE", f"The stopping rule: {_STOPPING_RULES}", default="bayes")
]
SnapshotEstimator = Annotated[
    Text, option("NAME", f"How the source is estimated: {_SNAPSHOT_ESTIMATORS}", default="rumor")
]
EitherEstimator = Annotated[
    Text,
    option(
        "NAME",
        f"With a channel: {_STOPPING_RULES} Without one: {_SNAPSHOT_ESTIMATORS}",
        default="bayes or rumor",
    ),
]
Alpha = Annotated[
    Text, option("A", "The largest mean error that the rule's thresholds allow.", default="0.1")
]
Source = Annotated[
    Text,
    option(
        "uniform|center",
        "Whether the cascade starts at a random candidate or at the centre.",
        default="uniform",
    ),
]
TimeCost = Annotated[
    Text, option("H", "The cost h(T) of stopping at time T, such as T^2.", default="T")
]
Trace = Annotated[Text, option("T", "Also report the posterior error at each time up to T.")]
MaxTime = Annotated[
    Text,
    option(
        "T",
        "A trial that has not stopped by this time counts as unfinished.",
        default="100000, or at most 300 on an infinite graph other than a tree or a lattice",
    ),
]
Tau = Annotated[
    Text,
    option(
        "X",
        "The likelihood ratio by which the answer must beat its near rivals.",
        default="set from alpha",
    ),
]
Gamma = Annotated[
    Text,
    option(
        "X",
        "For the threshold rule: the likelihood ratio X_v that the answer must reach.",
        default="set from alpha",
    ),
]
Radius = Annotated[
    Text,
    option(
        "K",
        "For msprt-levels: rivals within this distance get the lower threshold.",
        "--K",
        default="set from n",
    ),
]
Horizon = Annotated[
    Text,
    option(
        "H", "For the threshold rule: the time at which it must stop.", default="set from alpha"
    ),
]
Method = Annotated[
    Text,
    option(
        "urns|spread",
        "How a snapshot is sampled: from Polya urns, or by spreading vertex by vertex.",
        default="urns where they apply",
    ),
]
Trials = Annotated[
    Text, option("M", "The number of trials. With --se, it is the most to run.", default="1000")
]
Precision = Annotated[
    Text, option("X", "Stop once the mean time, or the mean distance, has this standard error.")
]
Scheduler = Annotated[Text, option("ADDRESS", "Run on the Dask cluster at this address.")]
Progress = Annotated[bool, Option(help="Show a progress bar on long runs.")]


@reads_network("topology")
def simulate(
    topology: Topology,
    channel: Channel,
    n: Candidates = None,
    estimator: StoppingRule = None,
    alpha: Alpha = None,
    source: Source = None,
    vertex: Center = None,
    time_cost: TimeCost = None,
    trace: Trace = None,
    max_time: MaxTime = None,
    tau: Tau = None,
    gamma: Gamma = None,
    K: Radius = None,
    horizon: Horizon = None,
    save_signals: Annotated[
        Path | None,
        option(
            "FILE", "On a finite network, run one more trial and write its signals here as CSV."
        ),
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
    show = printer(as_json, latex)
    if save_signals is not None:  # Check the file before a large network is read.
        from ..numerics.location.draw_signals import signals_output

        signals_output(save_signals, force, [topology])
    options = given(
        estimator=estimator,
        alpha=alpha,
        source=source,
        vertex=vertex,
        time_cost=time_cost,
        trace=trace,
        max_time=max_time,
        tau=tau,
        gamma=gamma,
        K=K,
        horizon=horizon,
        save_signals=save_signals,
        force=force,
        trials=trials,
        se=se,
        seed=seed,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )
    show(numerics.simulate(_with_net(topology, net), channel, n, **options))


@reads_network("topology")
def snapshot(
    topology: Topology,
    n: Annotated[str, option("N", "The number of infected vertices.", "--n")],
    estimator: SnapshotEstimator = None,
    method: Method = None,
    source: Source = None,
    vertex: Annotated[Text, option("V", "The label of the source.")] = None,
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
    """Spread rumors, and measure the error in the estimated source."""
    show = printer(as_json, latex)
    options = given(
        estimator=estimator,
        method=method,
        source=source,
        vertex=vertex,
        trials=trials,
        se=se,
        seed=seed,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )
    show(numerics.snapshot(_with_net(topology, net), n, **options))


@reads_network("topology")
def sweep(
    topology: Topology,
    sizes: Annotated[
        str, option("N,N,...", "The values of n. In er:n,5 they also set the graph's size.", "--n")
    ],
    channels: Annotated[
        list[str] | None,
        option(
            "CHANNEL",
            f"{CHANNEL} Repeat it for several channels. Leave it out to take snapshots.",
            "--channel",
        ),
    ] = None,
    file: Annotated[Path | None, option("FILE", "Save progress here, and resume from it.")] = None,
    force: Force = False,
    estimator: EitherEstimator = None,
    alpha: Alpha = None,
    source: Source = None,
    vertex: Center = None,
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
    """Simulate for several n and channels, and resume after a break."""
    show = printer(as_json, latex)
    options = given(
        file=file,
        force=force,
        estimator=estimator,
        alpha=alpha,
        source=source,
        vertex=vertex,
        time_cost=time_cost,
        trace=trace,
        max_time=max_time,
        tau=tau,
        gamma=gamma,
        K=K,
        horizon=horizon,
        method=method,
        trials=trials,
        se=se,
        seed=seed,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )
    show(numerics.sweep(_with_net(topology, net), sizes, channels, **options))


def _with_net(topology: str, net: Text) -> GraphLike:
    return topology if net is None else numerics.as_topology(topology, net=net)
