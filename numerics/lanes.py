"""Passes over an array with one row for each candidate and one column, or lane, for each trial.

The lanes are the inner loop, so the processor takes up to sixteen trials in one instruction.
"""

import math

import numpy as np
from numba import njit

from .arrays import Floats, Integers, Scores, scratch

_FAINTEST = 100.0  # A weight below exp(-100) changes no risk, and underflow is slow.


def count_from(scores: Scores, levels: Floats) -> Integers:
    """How many of each lane's scores reach its level."""
    return _count_from(scores, _typed(levels, scores))


def where_from(scores: Scores, levels: Floats) -> tuple[Integers, Integers]:
    """The candidates and lanes of the scores that reach their lane's level."""
    return np.divmod(_where_from(scores, _typed(levels, scores)), scores.shape[1])


def minimisers(risks: Floats, limit: float, tolerance: float) -> tuple[Integers, Integers]:
    """The candidates and lanes of each lane's least risks, if within the limit. Overwrites them."""
    return np.divmod(_minimisers(risks, limit, tolerance), risks.shape[1])


def posterior(scores: Scores, top: Scores, lanes: Integers, unit: float) -> Floats:
    """For these lanes, the posterior weights, scaled so that the largest is 1."""
    weights = scratch("round", (len(scores), len(lanes)))
    columns = lanes.astype(np.uint32)  # Unsigned indices need no check for wrapping.
    if scores.dtype == np.int16:
        powers = np.exp(-unit * np.arange(min(int(_FAINTEST / unit) + 2, 1 << 16)))
        _tabulated_weights(scores, top[lanes], columns, powers, weights)
    else:
        _weights(scores, top[lanes], columns, unit, weights)
    return weights


def _typed(levels: Floats, scores: Scores) -> Scores:
    if scores.dtype != np.int16:
        return levels
    return np.ceil(levels).clip(-32767, 32767).astype(np.int16)


@njit(cache=True, nogil=True)
def highest(scores: Scores) -> Scores:
    top = scores[0].copy()
    for v in range(len(scores)):
        for lane in range(len(top)):
            top[lane] = scores[v, lane] if scores[v, lane] > top[lane] else top[lane]
    return top


@njit(cache=True, nogil=True)
def _count_from(scores: Scores, levels: Scores) -> Integers:
    total, count = np.zeros(len(levels), np.int64), np.empty_like(levels)
    for start in range(0, len(scores), 1 << 14):  # so that counts fit the scores' own type
        count[:] = 0
        rows = scores[start : start + (1 << 14)]
        for v in range(len(rows)):
            for lane in range(len(levels)):
                count[lane] += rows[v, lane] >= levels[lane]
        for lane in range(len(levels)):
            total[lane] += int(count[lane])
    return total


@njit(cache=True, nogil=True)
def _where_from(scores: Scores, levels: Scores) -> Integers:
    lanes, found = len(levels), []
    for v in range(len(scores)):
        hit = False
        for lane in range(lanes):
            hit |= scores[v, lane] >= levels[lane]
        if hit:
            for lane in range(lanes):
                if scores[v, lane] >= levels[lane]:
                    found.append(v * lanes + lane)
    return np.array(found, np.int64)


@njit(cache=True, nogil=True)
def _minimisers(risks: Floats, limit: float, tolerance: float) -> Integers:
    best = np.full(risks.shape[1], -np.inf)
    for v in range(len(risks)):
        for lane in range(len(best)):
            risks[v, lane] = merit = -risks[v, lane]
            best[lane] = merit if merit > best[lane] else best[lane]
    for lane in range(len(best)):
        best[lane] = best[lane] - tolerance if -best[lane] <= limit + tolerance else np.inf
    return _where_from(risks, best)


@njit(cache=True, nogil=True)
def _tabulated_weights(
    scores: Scores, top: Scores, columns: Integers, powers: Floats, weights: Floats
) -> None:
    for v in range(len(scores)):
        for i in range(len(columns)):
            weights[v, i] = powers[np.uint32(min(top[i] - scores[v, columns[i]], len(powers) - 1))]


@njit(cache=True, nogil=True)
def _weights(scores: Scores, top: Scores, columns: Integers, unit: float, weights: Floats) -> None:
    for v in range(len(scores)):
        for i in range(len(columns)):
            gap = unit * (top[i] - scores[v, columns[i]])
            weights[v, i] = math.exp(-gap) if gap < _FAINTEST else 0.0


@njit(cache=True, nogil=True)
def keep(scores: Scores, columns: Integers) -> Scores:
    """The array of these lanes alone."""
    kept = np.empty((len(scores), len(columns)), scores.dtype)
    for v in range(len(scores)):
        for i in range(len(columns)):
            kept[v, i] = scores[v, np.uint32(columns[i])]
    return kept
