"""The result of `simulate`: the noisy cascade of Sridhar and Poor on an infinite graph."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from threading import Event
from typing import Any

import numpy as np
import sympy as sp

from ..theory import Channel, Evidence, InputError, Lattice, RegularTree, Topology
from ..theory.errors import quoted
from ..theory.inputs import Scalar, whole_number
from ..theory.topology import numeric
from . import bayes
from .geometry import Geometry, Integers
from .lattice_geometry import LatticeGeometry
from .report import Result, Table
from .runner import run_trials, seed_and_workers, trial_count
from .signals import sampler
from .spellings import as_channel, as_topology
from .tree_geometry import TreeGeometry

MAX_N = 10**7
MAX_TRIAL_WORK = 5 * 10**10
_CHUNK_SCORES = 1 << 17
_ROUND_WORK = 1_000
_QUANTITIES = {
    "time": "stopping time T",
    "error": "error d(source, estimate)",
    "cost": "Bayes cost, T + error",
    "affected": "affected vertices at T",
}


@dataclass(frozen=True, repr=False)
class Simulation(Result):
    """Means over the trials that stopped, each with its standard error."""

    topology: Topology
    channel: Channel
    n: int
    estimator: str
    source: str
    trials: int
    seed: int
    time_counts: tuple[int, ...]
    """How many trials stopped at t = 0, 1, ..."""
    unfinished: int
    mean_time: float
    se_time: float
    mean_error: float
    se_error: float
    mean_cost: float
    se_cost: float
    mean_affected: float
    se_affected: float
    seconds: float
    evidence: Evidence = Evidence.SUPPORTED

    def tables(self) -> list[Table]:
        rows = [(label, self.evidence, self.estimate(key)) for key, label in _QUANTITIES.items()]
        title = f"Bayes rule on {self.topology} with {self.channel}, n = {self.n}"
        return [Table(title, ("mean", "known", "value +- standard error"), rows, self.notes())]

    def estimate(self, key: str) -> str:
        """A mean, to the second digit of its standard error."""
        mean, error = getattr(self, f"mean_{key}"), getattr(self, f"se_{key}")
        if error == 0:
            return f"{mean:g} in every trial"
        places = max(0, 1 - math.floor(math.log10(error)))
        return f"{mean:.{places}f} +- {error:.{places}f}"

    def notes(self) -> list[str]:
        where = "the centre" if self.source == "center" else "uniform on V_n"
        notes = [f"{self.trials:,} trials, seed {self.seed}, source {where}. T counts from 0."]
        if self.unfinished:
            notes.append(
                f"{self.unfinished:,} trials had not stopped by the time limit. "
                "The means are conditioned on stopping, and so understate T."
            )
        return notes

    def _data(self) -> dict[str, Any]:
        return dict(vars(self))


def simulate(
    topology: Topology | str,
    channel: Channel | str,
    n: Scalar,
    *,
    estimator: str = "bayes",
    source: str = "uniform",
    trials: Scalar = 1000,
    seed: Scalar = 0,
    workers: Scalar | None = None,
    max_time: Scalar = 100_000,
) -> Simulation:
    """Run the Bayes rule on independent cascades, whose source is "uniform" on V_n or its "center".

    The result depends on the seed and not on `workers`, which defaults to every core. A trial that
    has not stopped by `max_time` is counted as unfinished.
    """
    graph, law = as_topology(topology), as_channel(channel)
    estimator = _choice(estimator, "the estimator", ["bayes"])
    source = _choice(source.replace("centre", "center"), "the source", ["uniform", "center"])
    size = whole_number(n, "a simulation's n", 1, MAX_N)
    count = trial_count(trials)
    entropy, threads = seed_and_workers(seed, workers)
    horizon = whole_number(max_time, "the time limit")
    draw = sampler(law)
    if trial_work(graph, law, size, horizon) > MAX_TRIAL_WORK:
        raise InputError(
            "one trial would take many minutes; use a stronger channel, a smaller n or a time limit"
        )
    geometry = _geometry(graph, size)

    def batch(trials: int, rng: np.random.Generator, cancelled: Event) -> Integers:
        uniform = source == "uniform"
        sources = rng.integers(size, size=trials) if uniform else np.full(trials, geometry.center)
        times = takewhile(lambda _: not cancelled.is_set(), range(horizon + 1))
        return bayes.run(geometry, draw, sources, times, rng)

    # One trial with one candidate loads every kernel, so that `seconds` times the trials alone.
    bayes.run(_geometry(graph, 1), draw, np.zeros(1, np.int64), [0], np.random.default_rng(0))
    # Chunks fit the cache. Smaller ones, within reason, give a short run work for every core.
    chunk = max(1, _CHUNK_SCORES // (8 * size), min(_CHUNK_SCORES // size, count // 8))
    began = time.perf_counter()
    outcomes = run_trials(batch, count, chunk, entropy, threads)
    seconds = time.perf_counter() - began

    times, errors = outcomes[outcomes[:, 0] >= 0].T
    if len(times) < 2:
        raise InputError(f"fewer than two trials stopped by time {horizon}; raise the time limit")
    time_counts = np.bincount(times)
    balls = np.array([float(graph.ball.integer_at(t)) for t in range(len(time_counts))])
    samples = {"time": times, "error": errors, "cost": times + errors, "affected": balls[times]}
    statistics: dict[str, Any] = {}
    for key, sample in samples.items():
        statistics[f"mean_{key}"] = float(sample.mean())
        statistics[f"se_{key}"] = float(sample.std(ddof=1)) / math.sqrt(len(sample))
    return Simulation(
        *(graph, law, size, estimator, source, count, entropy),
        time_counts=tuple(time_counts.tolist()),
        unfinished=count - len(times),
        seconds=seconds,
        **statistics,
    )


def trial_work(topology: Topology, channel: Channel, n: int, max_time: float = math.inf) -> int:
    """A rough count of one trial's cell updates, each a few nanoseconds."""
    # The rule must find the source's region, and then tell neighbours apart.
    region, neighbours = topology.F(sp.log(n) / channel.kl_10), topology.F1(3 / channel.D)
    rounds = int(min(max(region, neighbours) if n > 3 else 0, max_time)) + 2
    if not isinstance(topology, Lattice):
        return n * rounds * (rounds + 2)
    r = topology.r(n)
    annuli = topology.f(r + rounds) - topology.f(r) - topology.f(max(rounds - r - 1, 0))
    cells = min(annuli, n * topology.f(rounds))
    return (3 * n + _ROUND_WORK) * rounds + n * topology.f1(rounds) // 8 + 3 * cells


def _geometry(topology: Topology, n: int) -> Geometry:
    if isinstance(topology, RegularTree):
        return TreeGeometry(numeric(topology.degree), n)
    if isinstance(topology, Lattice):
        numeric(topology.dimension)
        return LatticeGeometry(topology, n)
    raise InputError(f"only regular trees and lattices can be simulated, not {topology}")


def _choice(value: str, name: str, allowed: Iterable[str]) -> str:
    if value.lower() not in allowed:
        raise InputError(f"{name} must be {' or '.join(allowed)}, not {quoted(value)}")
    return value.lower()
