"""Means of trials, with standard errors that allow for what the trials may have missed.

An outcome of chance 2/N is absent from N trials one time in seven, and the sample variance then
knows nothing of it. So each variance counts two more trials, at the rare outcome that would matter
most. For a proportion this is close to Agresti and Coull's interval. The mean is left as it is.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

UNSEEN_TRIALS = 2

Sample = Iterable[tuple[float, float]]
"""Values, each with the number of trials that gave it."""


@dataclass(frozen=True)
class Estimate:
    """The mean is None with no trials, and its standard error is None with fewer than two."""

    mean: float | None
    error: float | None
    trials: int


def sample_mean(sample: Sample, unseen: Sample = (), allow_for_extremes: bool = True) -> Estimate:
    """Estimate a mean, allowing that the most extreme value may be commoner than it seems.

    `unseen` lists other values that the trials may have missed. Each comes with the number of
    imaginary trials at that value that the standard error should allow for.

    >>> sample_mean([(3, 1000)], unseen=[(4, 1)])
    Estimate(mean=3.0, error=0.001, trials=1000)
    """
    seen = sorted((value, count) for value, count in sample if count)
    trials = int(sum(count for _, count in seen))
    if trials == 0:
        return Estimate(None, None, 0)
    least, most = seen[0][0], seen[-1][0]
    total = math.fsum(value * count for value, count in seen)
    mean = float(least) if least == most else total / trials
    if trials == 1:
        return Estimate(mean, None, 1)
    squares = math.fsum((value - mean) ** 2 * count for value, count in seen)
    extremes = [(least, UNSEEN_TRIALS), (most, UNSEEN_TRIALS)] if allow_for_extremes else []
    terms = ((value - mean) ** 2 * count for value, count in (*extremes, *unseen))
    allowance = max(terms, default=0)
    return Estimate(mean, standard_error(trials, squares, allowance), trials)


def count_mean(sample: Iterable[tuple[int, int]], beyond: int = 0) -> Estimate:
    """The mean of whole numbers, such as times, that may also fall outside those seen."""
    counts = totals(sample)
    return sample_mean(counts.items(), unseen_counts(counts, beyond))


def unseen_counts(counts: Mapping[int, int], beyond: int) -> list[tuple[int, float]]:
    """List values that may have been missed: one step past each end, and `beyond` past the top."""
    return [*next_steps(counts), (max(counts) + beyond, UNSEEN_TRIALS)] if counts else []


def share_of(count: int, trials: int) -> Estimate:
    """Estimate the probability of an outcome that occurred in `count` of the trials."""
    outcomes = [(0, UNSEEN_TRIALS), (1, UNSEEN_TRIALS)]
    return sample_mean([(0, trials - count), (1, count)], outcomes)


def standard_error(trials: int, squares: float, allowance: float) -> float:
    """Compute a mean's standard error from two sums of squared deviations.

    `squares` is the sum over the real trials, and `allowance` is that over the unseen ones.
    """
    return math.sqrt(squares * trials / (trials - 1) + allowance) / trials


def next_steps(counts: Mapping[int, int]) -> list[tuple[int, float]]:
    """The whole numbers just beyond those seen, each with the trials to allow for it.

    Where the counts already fall steeply, they are taken to go on falling at least as fast.
    """
    if not counts:
        return []
    steps = []
    for end, outwards in ((min(counts), -1), (max(counts), 1)):
        last, before = counts[end] + UNSEEN_TRIALS, counts.get(end - outwards, 0)
        if end + outwards >= 0:
            steps.append((end + outwards, min(last * last / max(before, 1), UNSEEN_TRIALS)))
    return steps


def totals(sample: Iterable[tuple[int, int]]) -> Counter[int]:
    """The number of trials that gave each value."""
    counts: Counter[int] = Counter()
    for value, count in sample:
        counts[value] += count
    return +counts


def histogram(sample: Iterable[tuple[int, int]]) -> tuple[int, ...]:
    """The total count of each value from 0 to the largest."""
    counts = totals(sample)
    return tuple(counts[value] for value in range(max(counts, default=-1) + 1))
