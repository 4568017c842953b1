"""The result of `analyze` on a finite network: its constants beside simulation."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from ...theory import Channel, Evidence, InputError
from ...theory.exact.decimals import Scalar
from ..channels.constants import Constants, constants
from ..core.arrays import Integers
from ..core.digits import Value, certify
from ..core.results import Result, Table
from ..core.runner import Plan
from ..networks.finite import FiniteGraph
from ..simulation.result import RULES, Simulation, rising_sizes
from ..simulation.simulate import simulate
from ..topologies.network_growth import Balls, NetworkGrowth, network_growth

_FEWEST_TRIALS, _MOST_TRIALS = 100, 2000
_USUAL_WORK, _MOST_WORK = 4 * 10**9, 4 * 10**10
_TERMS, _POINTS, _DIGITS = 8, 6, 10
_SHARED = 16  # Searching balls together is this much quicker when they cover most of the graph.


@dataclass(frozen=True)
class Sides:
    """The times that Conjecture 3.7 compares with the optimal values, over the candidates V_n."""

    n: int
    mean: Fraction
    """The mean of F_v(log n)."""
    largest: int
    """The largest F_v(log n)."""
    refined: Fraction
    """The mean of F_v(log n / KL(Q1||Q0)), which is a heuristic for the stopping time."""

    def _data(self) -> dict[str, object]:
        return vars(self)


@dataclass(frozen=True, repr=False)
class NetworkAnalysis(Result):
    """`sides` and `sweep` are at growing sizes. `slowest` is the MSPRT from the slowest source."""

    channel: Channel
    growth: NetworkGrowth
    constants: Constants
    sides: tuple[Sides, ...]
    sweep: tuple[Simulation, ...]
    slowest: Simulation | None
    notes: tuple[str, ...]

    @property
    def topology(self) -> FiniteGraph:
        return self.growth.network

    @property
    def n(self) -> int:
        return self.growth.n

    @property
    def simulation(self) -> Simulation | None:
        """The simulation at n itself, or None if that would have been slow."""
        return self.sweep[-1] if self.sweep and self.sweep[-1].n == self.n else None

    @cached_property
    def confusion(self) -> Value | None:
        """A lower bound on the chance that any rule mistakes the hardest pair, or None.

        With m signals that tell them apart, the two laws have the Bhattacharyya coefficient
        r = exp(-m B), and the mean of the two errors is at least (1 - sqrt(1 - r^2)) / 2.
        """
        if not (pairs := self.growth.lookalikes) or self.channel.evidence != Evidence.PROVED:
            return None
        r = sp.exp(-pairs[0].signals * self.channel.bhattacharyya)
        return certify(r**2 / (2 + 2 * sp.sqrt(1 - r**2)), 4)

    def tables(self) -> list[Table]:
        sides, exact = self.sides[-1], Evidence.VERIFIED
        rows: list[Any] = [
            (
                "mean F_v(log n)",
                exact,
                _decimal(sides.mean),
                "the Bayes value's order, if it holds",
            ),
            ("largest F_v(log n)", exact, sides.largest, "the minimax value's order, likewise"),
            (
                "mean F_v(log n / KL)",
                Evidence.UNDECIDED,
                _decimal(sides.refined),
                "heuristic for T",
            ),
        ]
        notes = ["The conjecture is about infinite graphs as n -> inf, and bounds nothing here."]
        if self.confusion is not None:
            notes.append("That error is the mean of the two, when the source is one of the pair.")
        if self.sweep:
            run = self.sweep[-1]
            at = f" at n = {run.n}" if run.n < self.n else ""
            rows[1:1] = [(f"Bayes rule: T + error{at}", run.evidence, _mean(run, "cost"), "")]
            rows.append((f"Bayes rule: T{at}", run.evidence, _mean(run, "time"), ""))
            notes += [f"Bayes rule: {note}" for note in run.notes[:1] + _unfinished(run)]
        if run := self.slowest:
            sense = f"from {run.topology.center!r}, alpha = {run.alpha:g}"
            rows.insert(-2, ("MSPRT: T", run.evidence, _mean(run, "time"), sense))
            notes += [f"MSPRT: {note}" for note in _unfinished(run)]
        if (chance := self.confusion) is not None:
            rows.append(
                ("hardest pair's error", chance.evidence, chance, "no rule errs less often")
            )
        header = ("quantity", "known", "value", "in what sense")
        title = f"Conjecture 3.7 beside simulation, n = {self.n}"
        own = [table for table in self.growth.tables() if "Conjecture" not in table.title]
        return [*own, *self.constants.tables(), Table(title, header, rows, [*notes, *self.notes])]

    def _data(self) -> dict[str, object]:
        return {
            "growth": self.growth,
            "channel": self.constants,
            "simulate": self.simulation,
            "rumor": None,
            "bounds": None,
            "confusion": self.confusion,
            "sides": self.sides,
            "sweep": self.sweep,
            "slowest": self.slowest,
            "notes": self.notes,
        }


def analyze_network(
    network: FiniteGraph, channel: Channel, n: Scalar | None, trials: int | None, plan: Plan
) -> NetworkAnalysis:
    if channel.symbols or not channel.has_rate_function:
        raise InputError("analyze on a network needs numbers for the channel, and a finite D")
    growth = network_growth(network, _TERMS, n=n)
    if growth.n < 2:
        raise InputError(f"the component of {network.center!r} needs at least two candidates")
    balls = growth.balls
    sides, sweep, notes = [], [], []

    def run(graph: FiniteGraph, size: int, work: float, **options: Any) -> Simulation | None:
        count = min(max(round(_USUAL_WORK / work, -2), _FEWEST_TRIALS), _MOST_TRIALS)
        if work * _FEWEST_TRIALS > _MOST_WORK:
            rule = RULES[options.get("estimator", "bayes")]
            notes.append(f"The {rule} would be slow to simulate at n = {size}; see `simulate`.")
            return None
        shared = {"trials": trials or int(count), "seed": plan.seed, "workers": plan.workers}
        if (found := simulate(graph, channel, size, **shared, **options)).partial:
            raise KeyboardInterrupt  # Ctrl-C should stop the whole page, and not just this run.
        return found

    for size in rising_sizes(growth.n, _POINTS):
        level = sp.log(size) / channel.kl_10
        plain, refined = balls.F(sp.log(size), size), balls.F(level, size)
        sides.append(Sides(size, _exact_mean(plain), int(plain.max()), _exact_mean(refined)))
        if not notes and (found := run(network, size, _work(balls, refined))):
            sweep.append(found)
    slowest = None
    if not notes and growth.n == len(network.component):  # V_n is then the same for any centre.
        level = sp.log(10 * growth.n**2) / channel.kl_10
        times = balls.F(level, growth.n)
        source = network.around(network.vertices[balls.order[times.argmax()]])
        # A trial that cannot tell two neighbours apart runs on until saturation.
        work = max(_work(balls, times), growth.n**2 * balls.reach / _SHARED)
        slowest = run(source, growth.n, work, estimator="msprt", source="center")
    found = constants(channel, _DIGITS)
    return NetworkAnalysis(
        channel, growth, found, tuple(sides), tuple(sweep), slowest, tuple(notes)
    )


def _exact_mean(times: Integers) -> Fraction:
    return Fraction(int(times.sum()), len(times))


def _work(balls: Balls, times: Integers) -> float:
    """Cell updates in a trial: each candidate's ball in each round, and the signals themselves.

    `times` says when each candidate's f_v reaches the level at which the rule may stop.
    """
    n, rounds = len(times), min(int(np.median(times)) + 2, balls.reach) + 1
    f = balls.f(rounds)[:, :n]
    unknown = (rounds - len(f)) * min(len(balls.order), 10 * int(f[-1].mean())) * n
    # A few trials run on to saturation, and each has a batch to itself.
    stragglers = n * len(balls.order) * min(balls.reach, 100) / _SHARED / 10
    return float(f[-1].sum()) + unknown + 4 * rounds * len(balls.order) + stragglers


def _mean(run: Simulation, key: str) -> str:
    """If most trials do not stop, the mean of the rest would mislead, so none is shown."""
    return "mostly does not stop" if 2 * run.unfinished > run.trials else run.estimate(key)


def _unfinished(run: Simulation) -> tuple[str, ...]:
    if not run.unfinished:
        return ()
    return (
        f"the means leave out {run.unfinished:,} of {run.trials:,} trials, which did not stop.",
    )


def _decimal(value: Fraction) -> Value:
    return certify(sp.Rational(value.numerator, value.denominator), 4)
