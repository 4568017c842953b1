"""Compare estimators written as Python functions with the built-in ones.

    uv run python benchmarks/estimators.py

Each figure is the best of three runs on one worker, in trials for each second of processor time.
For the stopping rules, the last column is the function's speed as a share of the fastest built-in
rule's. For snapshots, the function finds the Jordan centre with networkx.
"""

import time
from collections.abc import Callable
from functools import partial

import networkx as nx
import numpy as np

from cascadelab.numerics import FiniteGraph, simulate, snapshot
from cascadelab.numerics.estimators.registry import ESTIMATORS
from cascadelab.numerics.estimators.user_rule import Posteriors

REPEATS = 3
TESTING, GAUSSIAN = "testing:0.5,0.1", "gaussian:0,1"
NETWORK = FiniteGraph(nx.connected_watts_strogatz_graph(1000, 6, 0.1, seed=1), "small world")
CASES = [  # topology, channel, n, trials
    ("tree:3", TESTING, 500, 20_000),
    ("tree:3", TESTING, 16_000, 1000),
    ("tree:3", GAUSSIAN, 2000, 2000),
    ("lattice:1", TESTING, 2000, 2000),
    ("lattice:1", "bernoulli:0.4,0.6", 2000, 500),
    ("lattice:2", TESTING, 2000, 4000),
    ("lattice:2", GAUSSIAN, 2000, 2000),
    ("net:4.8.8", TESTING, 500, 2000),
    (NETWORK, TESTING, 1000, 1000),
    ("er:500,5", TESTING, None, 50),
]
SNAPSHOTS = [  # topology, n, trials
    ("tree:3", 1000, 2000),
    ("lattice:2", 1000, 200),
    (NETWORK, 300, 500),
    ("er:2000,5", 300, 200),
]
NETWORKX_TRIALS = 8


def networkx_center(graph: nx.Graph) -> object:
    return nx.center(graph, usebounds=True)[0]


def confident(now: Posteriors) -> np.ndarray:
    return np.where(now.posterior.max(1) >= 0.99, now.posterior.argmax(1), -1)


def speed(run: Callable[..., object], trials: int) -> float:
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        run(trials=trials, workers=1, progress=False)
        seconds.append(time.process_time() - start)
    return trials / min(seconds)


def label(topology: object) -> str:
    return "small world" if topology is NETWORK else str(topology)


def stopping_rules() -> None:
    print(f"{'':42}" + "".join(f"{name:>14}" for name in (*ESTIMATORS, "function", "share")))
    for topology, channel, n, trials in CASES:
        speeds = [
            speed(partial(simulate, topology, channel, n, estimator=estimator), trials)
            for estimator in (*ESTIMATORS, confident)
        ]
        case = f"{label(topology)}, {channel}, n = {n or 'all'}"
        cells = "".join(f"{value:14,.0f}" for value in speeds)
        print(f"{case:42}{cells}{speeds[-1] / max(speeds[:-1]):14.2f}")


def snapshots() -> None:
    print(f"{'':42}{'rumor':>14}{'jordan':>14}{'function':>14}")
    for topology, n, trials in SNAPSHOTS:
        run = partial(snapshot, topology, n, method="spread")
        speeds = [
            speed(partial(run, estimator="rumor"), trials),
            speed(partial(run, estimator="jordan"), trials),
            speed(partial(run, estimator=networkx_center), NETWORKX_TRIALS),
        ]
        case = f"{label(topology)}, n = {n}"
        print(f"{case:42}" + "".join(f"{value:14,.0f}" for value in speeds))


if __name__ == "__main__":
    stopping_rules()
    snapshots()
