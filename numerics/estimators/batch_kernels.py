"""Passes over an array with one row for each candidate and one column, or lane, for each trial.

The lanes are the inner loop, so the processor takes up to sixteen trials in one instruction.
"""

import math
from functools import lru_cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..core.arrays import Floats, Integers, Scores, scratch

_FAINTEST = 100.0  # A weight below exp(-100) changes no risk, and underflow is slow.
_FAINTEST_SHOWN = 650.0  # A user's rule sees every weight that a double holds at full precision.
_LEAST_WIDTH = 128
_LARGEST_SHORT = 32767  # the largest 16-bit integer
_TILE = 8  # Rows are transposed this many at a time, which fills a line of the cache.


def count_from(scores: Scores, levels: Floats) -> Integers:
    """How many of each lane's scores reach its level."""
    return _count_from(scores, _typed(levels, scores))


def where_from(scores: Scores, levels: Floats) -> tuple[Integers, Integers]:
    """The candidates and lanes of the scores that reach their lane's level."""
    return np.divmod(_where_from(scores, _typed(levels, scores)), scores.shape[1])


def minimisers(risks: Floats, limit: float, tolerance: float) -> tuple[Integers, Integers, Floats]:
    """The candidates, lanes and values of each lane's least risks, if within the limit.

    Overwrites the risks.
    """
    merits = np.negative(risks, out=risks)
    best = highest(merits)
    levels = np.where(-best <= limit + tolerance, best - tolerance, np.inf)
    vertices, lanes = where_from(merits, levels)
    return vertices, lanes, np.maximum(-best[lanes], 0)


def posterior(scores: Scores, top: Scores, lanes: Integers, unit: float) -> Floats:
    """For these lanes, the posterior weights, scaled so that the largest is 1."""
    weights = scratch("round", (len(scores), len(lanes)))
    columns = lanes.astype(np.uint32)  # Unsigned indices need no check for wrapping.
    if scores.dtype == np.int16:
        _tabulated_weights(scores, top[lanes], columns, _powers(unit, _FAINTEST), weights)
    else:
        _weights(scores, top[lanes], columns, unit, weights)
    return weights


def posterior_rows(scores: Scores, top: Scores, lanes: Integers, unit: float) -> Floats:
    """A new array with the posterior of each of these lanes as a row."""
    rows = np.empty((len(lanes), len(scores)))
    powers = _powers(unit, _FAINTEST_SHOWN) if scores.dtype == np.int16 else np.zeros(0)
    _posterior_rows(scores, top[lanes], lanes.astype(np.uint32), unit, powers, rows)
    return rows


def log_likelihood_rows(scores: Scores, common: Floats, lanes: Integers, unit: float) -> Floats:
    """A new array with the log-likelihoods of each of these lanes as a row."""
    rows = np.empty((len(lanes), len(scores)))
    _log_likelihood_rows(scores, common[lanes], lanes.astype(np.uint32), unit, rows)
    return rows


@lru_cache(maxsize=8)
def _powers(unit: float, faintest: float) -> Floats:
    """The weight of a 16-bit score that is 0, 1, 2, ... below the top, until it is negligible."""
    return np.exp(-unit * np.arange(min(int(faintest / unit) + 2, 1 << 16)))


def _typed(levels: Floats, scores: Scores) -> Scores:
    """The levels in the scores' own type, so that a comparison needs no conversion."""
    if scores.dtype != np.int16:
        return levels
    return np.ceil(levels).clip(-_LARGEST_SHORT, _LARGEST_SHORT).astype(np.int16)


@njit(cache=True, nogil=True)
def _tiled(values: Scores) -> Scores:
    """One value for each lane, repeated so that a pass takes several narrow rows as one."""
    tiled = np.empty(len(values) * math.ceil(_LEAST_WIDTH / len(values)), values.dtype)
    for k in range(len(tiled)):
        tiled[k] = values[k % len(values)]
    return tiled


@njit(cache=True, nogil=True)
def highest(scores: Scores) -> Scores:
    """The highest score in each lane."""
    flat, top, lanes = scores.ravel(), _tiled(scores[0]), scores.shape[1]
    for start in range(0, len(flat), len(top)):
        row = flat[start : start + len(top)]
        for k in range(len(row)):
            top[k] = row[k] if row[k] > top[k] else top[k]
    for k in range(lanes, len(top)):
        top[k % lanes] = max(top[k % lanes], top[k])
    return top[:lanes]


@njit(cache=True, nogil=True)
def _count_from(scores: Scores, levels: Scores) -> Integers:
    flat, total, tiled = scores.ravel(), np.zeros(len(levels), np.int64), _tiled(levels)
    count, most = np.empty_like(tiled), len(tiled) << 14  # so that counts fit the scores' type
    for first in range(0, len(flat), most):
        count[:] = 0
        for start in range(first, min(first + most, len(flat)), len(tiled)):
            row = flat[start : start + len(tiled)]
            for k in range(len(row)):
                count[k] += row[k] >= tiled[k]
        for k in range(len(tiled)):
            total[k % len(levels)] += int(count[k])
    return total


@njit(cache=True, nogil=True)
def _where_from(scores: Scores, levels: Scores) -> Integers:
    flat, tiled, found = scores.ravel(), _tiled(levels), []
    for start in range(0, len(flat), len(tiled)):
        row, hit = flat[start : start + len(tiled)], False
        for k in range(len(row)):
            hit |= row[k] >= tiled[k]
        if hit:
            for k in range(len(row)):
                if row[k] >= tiled[k]:
                    found.append(start + k)
    return np.array(found, np.int64)


@njit(cache=True, nogil=True)
def _tabulated_weights(
    scores: Scores, top: Scores, columns: NDArray, powers: Floats, weights: Floats
) -> None:
    for v in range(len(scores)):
        for i in range(len(columns)):
            weights[v, i] = powers[np.uint32(min(top[i] - scores[v, columns[i]], len(powers) - 1))]


@njit(cache=True, nogil=True)
def _weights(scores: Scores, top: Scores, columns: NDArray, unit: float, weights: Floats) -> None:
    for v in range(len(scores)):
        for i in range(len(columns)):
            gap = unit * (top[i] - scores[v, columns[i]])
            weights[v, i] = math.exp(-gap) if gap < _FAINTEST else 0.0


@njit(cache=True, nogil=True, error_model="numpy")
def _posterior_rows(
    scores: Scores, top: Scores, columns: NDArray, unit: float, powers: Floats, rows: Floats
) -> None:
    """The weights come from the table of `powers`, unless it is empty."""
    totals, last = np.zeros(len(columns)), len(powers) - 1
    for first in range(0, len(scores), _TILE):
        tile = scores[first : first + _TILE]
        for i in range(len(columns)):
            weights, total = rows[i, first : first + _TILE], 0.0
            for v in range(len(tile)):
                gap = top[i] - tile[v, columns[i]]
                if last >= 0:
                    weights[v] = powers[np.uint32(gap)] if gap <= last else 0.0
                else:
                    weights[v] = math.exp(-unit * gap) if unit * gap < _FAINTEST_SHOWN else 0.0
                total += weights[v]
            totals[i] += total
    for i in range(len(columns)):
        row, total = rows[i], totals[i]
        for v in range(len(row)):
            row[v] /= total


@njit(cache=True, nogil=True)
def _log_likelihood_rows(
    scores: Scores, common: Floats, columns: NDArray, unit: float, rows: Floats
) -> None:
    for first in range(0, len(scores), _TILE):
        tile = scores[first : first + _TILE]
        for i in range(len(columns)):
            logs = rows[i, first : first + _TILE]
            for v in range(len(tile)):
                logs[v] = unit * (tile[v, columns[i]] + common[i])


@njit(cache=True, nogil=True)
def keep(scores: Scores, columns: Integers) -> Scores:
    """The array of these lanes alone."""
    kept = np.empty((len(scores), len(columns)), scores.dtype)
    for v in range(len(scores)):
        for i in range(len(columns)):
            kept[v, i] = scores[v, np.uint32(columns[i])]
    return kept
