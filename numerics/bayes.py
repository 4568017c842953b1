"""The Bayes rule (3.5)-(3.6) of Sridhar and Poor, run on a batch of trials.

The score of a candidate v is log X_v(t), and the posterior is proportional to its exponential. The
rule answers the candidate of least posterior mean distance, once that distance is at most 1.
"""

from collections.abc import Iterable

import numpy as np
from numba import njit

from .geometry import Floats, Geometry, Integers
from .signals import Draw

# Finite alphabets make exact ties, among risks and with 1, which rounding must not break.
TOLERANCE = 1e-9
_LEAST_LOG_WEIGHT = -100.0  # Anything smaller changes no risk, and underflow is slow.
_BATCH_CELLS = 1 << 22


def run(
    geometry: Geometry,
    draw: Draw,
    sources: Integers,
    times: Iterable[int],
    rng: np.random.Generator,
) -> Integers:
    """Each trial's stopping time and error, as two columns; -1 if `times` ran out first."""
    outcome = np.full((len(sources), 2), -1)
    running, scores = np.arange(len(sources)), np.zeros((len(sources), geometry.n))
    for t in times:
        blocks = geometry.blocks(t)
        group = max(1, _BATCH_CELLS // sum(cells for cells, _ in blocks))
        for i in range(0, len(running), group):
            affected = geometry.affected(t, sources[running[i : i + group]])
            geometry.add_ball_sums(t, _signals(blocks, affected, draw, rng), scores[i : i + group])
        log_weights = _recentre(scores)
        risks = geometry.risks(np.exp(log_weights, out=log_weights))
        least = risks.min(axis=1)
        stops = least <= 1 + TOLERANCE
        if stops.any():
            estimates = _pick(risks, np.flatnonzero(stops), least, rng.random(stops.sum()))
            outcome[running[stops], 0] = t
            outcome[running[stops], 1] = geometry.distances(estimates, sources[running[stops]])
            running, scores = running[~stops], scores[~stops]
        if not len(running):
            break
    return outcome


def _signals(
    blocks: list[tuple[int, int]], affected: np.ndarray, draw: Draw, rng: np.random.Generator
) -> Floats:
    """Draw every cell under Q0, and then the few affected ones again under Q1."""
    signals, start = np.zeros(affected.shape), 0
    for cells, count in blocks:
        block, hit = signals[:, start : start + cells], affected[:, start : start + cells]
        if count and cells:
            block[:] = draw(rng, False, count, block.size).reshape(block.shape)
            block[hit] = draw(rng, True, count, int(np.count_nonzero(hit)))
        start += cells
    return signals


def _recentre(scores: Floats) -> Floats:
    """Shift each trial's best score to 0, and return the scores clipped from below."""
    scores -= scores.max(axis=1, keepdims=True)
    return np.maximum(scores, _LEAST_LOG_WEIGHT)


@njit(cache=True, nogil=True)
def _pick(risks: Floats, trials: Integers, least: Floats, uniforms: Floats) -> Integers:
    """One of each trial's minimisers, uniformly."""
    estimates = np.empty(len(trials), np.int64)
    for i, trial in enumerate(trials):
        best = np.flatnonzero(risks[trial] <= least[trial] + TOLERANCE)
        estimates[i] = best[int(uniforms[i] * len(best))]
    return estimates
