"""Two-sided 95% confidence intervals, each for one estimate alone."""

import math

from scipy.special import betaincinv, stdtrit

_SIDE = 0.025  # the probability that is left out on each side


def mean_interval(mean: float | None, se: float | None, trials: int) -> tuple[float, float]:
    """Student's interval for the mean of a nonnegative quantity. NaN if too few trials ended."""
    if mean is None or se is None:
        return math.nan, math.nan
    margin = float(stdtrit(trials - 1, 1 - _SIDE)) * se
    return max(mean - margin, 0.0), mean + margin


def share_interval(count: int, trials: int) -> tuple[float, float]:
    """Clopper and Pearson's interval for a probability, which holds for rare events too.

    >>> [round(end, 4) for end in share_interval(0, 100)]
    [0.0, 0.0362]
    """
    rest = trials - count
    lower = betaincinv(count, rest + 1, _SIDE) if count else 0
    upper = betaincinv(count + 1, rest, 1 - _SIDE) if rest else 1
    return float(lower), float(upper)
