"""The means of a simulation, with error bars that allow for outcomes too rare to have been seen.

docs/methods.md gives the reasons.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...theory import Channel
from ...theory.exact.balls import to_float
from ..core.estimates import (
    UNSEEN_TRIALS,
    Estimate,
    next_steps,
    sample_mean,
    standard_error,
    totals,
    unseen_counts,
)
from ..core.runner import Run
from .trials import Cascades

LARGEST_COST = 1e150  # so that its square is a double
_LARGEST_EXPONENT = 700  # A bound must not underflow to 0.


@dataclass(frozen=True)
class SmallMean:
    """A mean that may be too small for the trials to resolve. Then only `at_most` is known."""

    mean: float | None = None
    error: float | None = None
    at_most: float | None = None

    @classmethod
    def judged(cls, estimate: Estimate, bound: float) -> "SmallMean":
        """The estimate, if it stands clear of 0 and within a proved `bound`."""
        mean, error = estimate.mean, estimate.error
        if mean is None or error is None:
            return cls()
        if 2 * error <= mean and error <= bound:
            return cls(mean, error)
        return cls(at_most=min(mean + 3 * error, bound))


@dataclass(frozen=True)
class _Errors:
    """Each trial's measure of its error, summed, and the rare value to allow for."""

    trials: Counter[int]
    """By stopping time, as are the `sums`."""
    sums: dict[int, float]
    squares: float
    rare: float

    @property
    def estimate(self) -> Estimate:
        return _mean_of_sums(self.trials.total(), sum(self.sums.values()), self.squares, self.rare)


class CascadeMeans:
    """Means over the trials that stopped, and the posterior error over all of them."""

    def __init__(self, job: Cascades, channel: Channel, run: Run) -> None:
        self.job, self.channel, self.run = job, channel, run
        self.stopped = [
            (*key[1:], count) for key, count in run.tally.items() if key[0] == "stopped"
        ]
        """Each row is a time, an error, a number affected, and how many trials ended so."""
        self.times = totals((t, count) for t, _, _, count in self.stopped)

    def largest_mark(self, word: str) -> float | None:
        """The largest value that the tally records under this word."""
        return max((key[1] for key in self.run.tally if key[0] == word), default=None)

    def error(self) -> SmallMean:
        return SmallMean.judged(self._errors.estimate, self._error_bound)

    def cost(self, costs: dict[int, float], h: Callable[[int], float]) -> Estimate:
        """The mean of h(T) + error. `costs` holds h at each of the `times`."""
        unseen = unseen_counts(self.times, self.job.lateness(self.run.tally))
        beyond = [(_cost_if_defined(h, t), count) for t, count in unseen]
        waiting = sample_mean(
            ((costs[t], count) for t, count in self.times.items()),
            [(cost, count) for cost, count in beyond if cost is not None],
        )
        errors, erring = self._errors, self._errors.estimate
        if waiting.mean is None or erring.mean is None:
            return waiting
        if waiting.error is None or erring.error is None:
            return Estimate(waiting.mean + erring.mean, None, waiting.trials)
        mean, error = erring.mean, erring.error
        products = math.fsum(
            (costs[t] - waiting.mean) * (errors.sums[t] - mean * count)
            for t, count in errors.trials.items()
        )
        covariance = products / (erring.trials - 1) / waiting.trials
        if 2 * error > self._error_bound:  # The proof says more than the trials do.
            mean, error = min(mean, self._error_bound), self._error_bound / 2
            covariance = 0.0
        variance = max(waiting.error**2 + error**2 + 2 * covariance, 0)
        return Estimate(waiting.mean + mean, math.sqrt(variance), waiting.trials)

    def affected(self) -> Estimate:
        """The mean number affected. A rare trial may last a round longer, or start at a hub."""
        sample = [(affected, count) for _, _, affected, count in self.stopped]
        plain = sample_mean(sample)
        if plain.mean is None:
            return plain
        last, largest = max(self.times), self._largest_ball
        growth = largest(last) / largest(last - 1) if last else largest(1)
        one_round_later = min(largest(last) * growth, self._graph_size)
        unseen = [
            (largest(t) if t < last else one_round_later, count)
            for t, count in next_steps(self.times)
        ]
        if not self.job.estimator.is_predictable:  # Its counts need not go on falling.
            unseen.append((one_round_later, UNSEEN_TRIALS))
        # A hub is taken to stop when other sources do.
        squares = sum(count * (largest(t) - plain.mean) ** 2 for t, count in self.times.items())
        unseen.append((plain.mean + math.sqrt(squares / plain.trials), UNSEEN_TRIALS))
        return sample_mean(sample, unseen)

    def posterior_error(self, t: int) -> SmallMean:
        """The mean posterior error at time t.

        For any radius r, a trial's error is at most r plus what the rivals beyond r add. The r
        that gives the narrowest error bar is used.
        """
        beyond = self._far_rivals(t)
        estimates = []
        for r, excess in beyond.items():
            near = self._posterior_mean(t, rare=r)
            if near.error is None:
                return SmallMean()
            estimates.append(replace(near, error=near.error + excess / 2))
        best = min(estimates, key=lambda estimate: estimate.error or 0.0)
        return SmallMean.judged(best, min(r + excess for r, excess in beyond.items()))

    def plain(self, costs: dict[int, float] | None) -> dict[str, Any]:
        """The means with no allowance for rare outcomes, as release 0.1.0 gave them."""
        rows = self.stopped
        samples = {
            "time": self.times.items(),
            "error": [(error, count) for _, error, _, count in rows],
            "cost": [(costs[t] + error, count) for t, error, _, count in rows] if costs else [],
            "affected": [(affected, count) for _, _, affected, count in rows],
        }
        figures: dict[str, Any] = {}
        for name, sample in samples.items():
            estimate = sample_mean(sample, allow_for_extremes=False)
            figures[f"mean_{name}"], figures[f"se_{name}"] = estimate.mean, estimate.error
        trace = [self._posterior_mean(t, rare=None) for t in range(self.job.trace + 1)]
        figures["posterior_error"] = [step.mean for step in trace]
        figures["se_posterior_error"] = [step.error for step in trace]
        return figures

    def _posterior_mean(self, t: int, rare: float | None) -> Estimate:
        total, squares = (self.run.tally["posterior", t, power] for power in (1, 2))
        return _mean_of_sums(self.run.trials, total, squares, rare)

    @cached_property
    def _errors(self) -> _Errors:
        """The answers' posterior risks, where enough were recorded, or else their distances."""
        tally, sums = self.run.tally, defaultdict(float)
        for t, error, _, count in self.stopped:
            sums[t] += error * count
        squares = sum(error**2 * count for _, error, _, count in self.stopped)
        distances = _Errors(self.times, sums, squares, self._largest_error)

        weighed = totals((t, int(tally["risk", t, 0])) for t in self.times)
        rare = self.largest_mark("rare risk")
        if rare is None or rare * self.times.total() > distances.rare * weighed.total():
            return distances
        sums = {t: float(tally["risk", t, 1]) for t in weighed}
        return _Errors(weighed, sums, sum(tally["risk", t, 2] for t in weighed), rare)

    @cached_property
    def _error_bound(self) -> float:
        """A proved bound on the mean error of the trials that stop."""
        largest_risk = self.job.estimator.largest_risk
        if largest_risk is not None and self.job.uniform:
            return min(largest_risk, self._largest_error)
        if (bound := self.largest_mark("bound")) is None or not self.times:
            return self._largest_error
        return min(bound * self.run.trials / self.times.total(), self._largest_error)

    @cached_property
    def _radius(self) -> int:
        """No candidate is farther than this from the centre."""
        if not self.job.kind.is_random:
            return self.job.setting[0].radius
        radius = self.largest_mark("radius")
        return self.job.n - 1 if radius is None else int(radius)

    @property
    def _largest_error(self) -> int:
        return min(2 * self._radius, self.job.n - 1) if self.job.uniform else self._radius

    @property
    def _graph_size(self) -> float:
        return max(self.job.kind.size, self.largest_mark("vertices") or 0)

    def _largest_ball(self, t: int) -> float:
        """The most that any source affects by time t. On a random graph, what a usual one does."""
        if self.job.kind.is_random:
            return self.job.kind.large_ball(t)
        geometry = self.job.setting[0]
        if self.job.uniform:
            return geometry.largest_ball(t)
        return float(geometry.ball_sizes(t, np.array([geometry.center]))[0])

    def _far_rivals(self, t: int) -> dict[int, float]:
        """For some radii r, a proved bound on the mean posterior error in excess of r.

        A rival u has a mean posterior weight of at most exp(-2 B f_vu(t)), by Chernoff's bound.
        """
        kind, bounds = self.job.kind, {self._radius: 0.0}
        if not kind.knows_telling_signals:
            return bounds
        geometry, total = self.job.setting[0], 0.0
        outer = geometry.diameter
        while outer:
            inner = outer // 2
            rivals = min(geometry.ball_bound(outer), geometry.n) - 1
            signals = kind.fewest_telling_signals(inner + 1, t)
            exponent = 2 * self._bhattacharyya * min(signals, 1e200)
            total += rivals * outer * math.exp(-min(exponent, _LARGEST_EXPONENT))
            bounds.setdefault(inner, total)
            outer = inner
        return bounds

    @cached_property
    def _bhattacharyya(self) -> float:
        return to_float(self.channel.bhattacharyya)


def _mean_of_sums(trials: int, total: float, squares: float, rare: float | None) -> Estimate:
    """A mean from the sums of values and of squares. It allows for unseen values of `rare` or 0."""
    if trials < 2:
        return Estimate(total if trials else None, None, trials)
    mean = total / trials
    allowance = 0 if rare is None else UNSEEN_TRIALS * max(mean, rare - mean) ** 2
    return Estimate(mean, standard_error(trials, max(squares - total * mean, 0), allowance), trials)


def _cost_if_defined(h: Callable[[int], float], t: int) -> float | None:
    """No trial stopped at t, so the user's function need not be defined there."""
    try:
        cost = float(h(t))
    except (ArithmeticError, LookupError, ValueError):
        return None
    return cost if abs(cost) < LARGEST_COST else None
