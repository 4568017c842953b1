"""The bound (7.23), which says nothing below 256 candidates and so is checked by simulation."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ....theory import Evidence
from ...verdict import Verdict

_SHIFT = 0.2
_C3 = 1 / 5
_CONFIDENCE = 0.999
_BALLS = ((1, 2000), (2, 45))
"""The dimension and the radius of V_n. Each has about 4,000 vertices."""


def early_error_on_lattices(thorough: bool, share: float) -> Verdict:
    """The least error over all vertices is at most that over S_n, whichever set that is.

    So (7.23) holds if the least error is at most `share` c_3 n^(1/l) with a probability below
    16/sqrt(n), the first term of the bound. The upper confidence limit must show that.
    """
    from scipy.stats import binomtest

    trials, rng = 400 if thorough else 60, np.random.default_rng(0)
    rows, holds = [], True
    for (dimension, radius), on_rim in product(_BALLS, (False, True)):
        n = int(_ball(dimension, radius, radius).sum())
        source = radius if on_rim else 0
        errors = np.array([list(_errors(dimension, radius, source, rng)) for _ in range(trials)])
        level, bound = share * _C3 * n ** (1 / dimension), 16 / math.sqrt(n)
        for t, hits in enumerate((errors <= level).sum(axis=0)):
            upper = binomtest(int(hits), trials).proportion_ci(_CONFIDENCE).high
            holds = holds and upper <= bound
            rows.append((dimension, n, source, t, int(hits), f"{upper:.3f}", f"{bound:.3f}"))
    header = ("l", "n", "source's depth", "t", "hits", "probability at most", "16/sqrt(n)")
    setting = (
        f"{trials} trials on Z and Z^2, from the centre and from the rim, with a Gaussian shift of "
        f"{_SHIFT}, at every admissible t"
    )
    if holds:
        reason = f"the {_CONFIDENCE:.1%} upper limit on the probability is below 16/sqrt(n)"
        return Verdict(Evidence.SUPPORTED, f"{reason}: {setting}", table=[header, *rows])
    reason = f"the probability is not shown to be below 16/sqrt(n): {setting}"
    return Verdict(Evidence.UNDECIDED, reason, table=[header, *rows])


def _ball(dimension: int, radius: int, half_side: int, offset: int = 0) -> NDArray[np.bool_]:
    """A ball within a cube. Its centre is `offset` from the cube's, along the first axis."""
    points = np.indices((2 * half_side + 1,) * dimension) - half_side
    points[0] -= offset
    return np.abs(points).sum(axis=0) <= radius


def _errors(dimension: int, radius: int, source: int, rng: np.random.Generator) -> Iterator[float]:
    """The least posterior mean distance in one trial, at each t that (7.23) admits."""
    from scipy.ndimage import convolve

    n = int(_ball(dimension, radius, radius).sum())
    # For a Gaussian shift, lambda = exp(3 shift^2) exceeds beta.
    signals_left, balls = math.log(n) / (12 * _SHIFT**2), []
    while (ball := _ball(dimension, len(balls), len(balls))).sum() <= signals_left:
        signals_left -= ball.sum()
        balls.append(ball)
    half_side = radius + len(balls)
    candidates = _ball(dimension, radius, half_side)
    log_X = np.zeros(candidates.shape)
    for t, ball in enumerate(balls):
        signals = rng.normal(_SHIFT * _ball(dimension, t, half_side, source))
        log_X += convolve(_SHIFT * signals - _SHIFT**2 / 2, ball)
        X = np.exp(log_X) * candidates
        yield _least_mean_distance(X / X.sum())


def _least_mean_distance(posterior: NDArray[np.float64]) -> float:
    """On a lattice distances add over the axes, so the median along each axis is the best."""
    total = 0.0
    for axis, length in enumerate(posterior.shape):
        marginal = np.moveaxis(posterior, axis, 0).reshape(length, -1).sum(axis=1)
        median = np.searchsorted(marginal.cumsum(), 1 / 2)
        total += float(marginal @ np.abs(np.arange(length) - median))
    return total
