"""V_n in the infinite lattice, as lines along the last axis.

A ball meets each line in an interval, so a ball sum is one difference of prefix sums for each line.
Candidates are numbered line by line. The cells are single vertices: those that some candidate's
ball reaches, less a hole around the centre that is in every ball and so favours no candidate.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..theory import Lattice
from .geometry import Floats, Integers, afford


class _Patch(NamedTuple):
    """The lines that matter at one time, laid end to end in one row of cells."""

    lines: Integers  # the other coordinates of each line
    low: Integers  # its least last coordinate
    hole: Integers  # how many of its middle vertices are left out
    start: Integers  # its first cell, and then the total
    left: Integers  # [line of V_n, line it meets]: where its first candidate's ball begins there
    right: Integers  # and where that ball ends


class LatticeGeometry:
    def __init__(self, lattice: Lattice, n: int) -> None:
        self.lattice, self.n = lattice, n
        radius = lattice.r(n - 1) + 1 if n > 1 else 0
        afford(lattice.ball(radius) * lattice.dimension)
        points = breadth_first(_ball(lattice.dimension, radius))[:n]
        self.points = points[np.lexsort(points.T[::-1])]
        self.center = int(np.abs(self.points).sum(axis=1).argmin())
        changes = (self.points[1:, :-1] != self.points[:-1, :-1]).any(axis=1)
        self.first = np.flatnonzero(np.r_[True, changes, True])
        self._radius = radius
        self._shifted = self.points + radius
        self._patch = lru_cache(maxsize=32)(self._build_patch)

    def blocks(self, t: int) -> list[tuple[int, int]]:
        return [(int(self._patch(t).start[-1]), 1)]

    def affected(self, t: int, sources: Integers) -> NDArray[np.bool_]:
        patch = self._patch(t)
        return _affected(t, self.points[sources], patch.lines, patch.low, patch.hole, patch.start)

    def add_ball_sums(self, t: int, signals: Floats, scores: Floats) -> None:
        patch = self._patch(t)
        _add_ball_sums(signals, scores, self.first, patch.left, patch.right)

    def risks(self, weights: Floats) -> Floats:
        return _risks(weights, self._shifted, self.first)

    def distances(self, u: Integers, v: Integers) -> Integers:
        return np.abs(self.points[u] - self.points[v]).sum(axis=1)

    def _build_patch(self, t: int) -> _Patch:
        l, f1 = self.lattice.dimension, self.lattice.f1.integer_at
        heads, ends = self.points[self.first[:-1]], self.points[self.first[1:] - 1]
        # A ball has as many lines as it has vertices beyond its neighbour's ball.
        afford(len(heads) * (f1(t) - (f1(t - 1) if t else 0)) * l)
        offsets = _ball(l - 1, t)
        reach = t - np.abs(offsets).sum(axis=1)
        met = (heads[:, None, :-1] + offsets).reshape(len(heads) * len(offsets), l - 1)
        order = np.lexsort(met.T[::-1]) if l > 1 else np.zeros(1, np.int64)
        fresh = np.r_[True, (met[order[1:]] != met[order[:-1]]).any(axis=1)]
        line = np.empty(len(met), np.int64)
        line[order] = np.cumsum(fresh) - 1
        groups = np.flatnonzero(fresh)
        low = np.minimum.reduceat((heads[:, -1:] - reach).ravel()[order], groups)
        high = np.maximum.reduceat((ends[:, -1:] + reach).ravel()[order], groups)
        lines = met[order[groups]]
        hole = np.maximum(2 * (t - self._radius - np.abs(lines).sum(axis=1)) + 1, 0)
        if self.n == 1:  # The hole would leave no cell at all.
            hole[:] = 0
        start = np.r_[0, np.cumsum(high - low + 1 - hole)]
        afford(int(start[-1]))
        line = line.reshape(len(heads), -1)
        middle = (start[:-1] - low)[line] + heads[:, -1:]
        return _Patch(lines, low, hole, start, middle - reach, middle + reach + 1 - hole[line])


def _ball(dimension: int, radius: int) -> Integers:
    """The points within `radius` of the origin."""
    points, left = np.zeros((1, 0), np.int64), np.array([radius])
    for _ in range(dimension):
        width = 2 * left + 1
        owner = np.repeat(np.arange(len(points)), width)
        last = np.arange(width.sum()) - (np.cumsum(width) - left - 1)[owner]
        points, left = np.c_[points[owner], last], left[owner] - np.abs(last)
    return points


def breadth_first(points: Integers) -> Integers:
    """Sort as `Lattice.candidates` does: by distance, then by each axis, + before - before 0."""
    size = np.abs(points)
    keys = np.where(points > 0, -size - size.max(), -size)
    return points[np.lexsort((*keys.T[::-1], size.sum(axis=1)))]


@njit(cache=True, nogil=True)
def _affected(
    t: int, sources: Integers, lines: Integers, low: Integers, hole: Integers, start: Integers
) -> NDArray[np.bool_]:
    affected = np.zeros((len(sources), start[-1]), np.bool_)
    for trial, source in enumerate(sources):
        for i in range(len(lines)):
            reach = t
            for axis in range(lines.shape[1]):
                reach -= abs(lines[i, axis] - source[axis])
            if reach >= 0:  # The source is a candidate, so its ball lies inside the patch.
                middle = start[i] + source[-1] - low[i]
                affected[trial, middle - reach : middle + reach + 1 - hole[i]] = True
    return affected


@njit(cache=True, nogil=True)
def _add_ball_sums(
    signals: Floats, scores: Floats, first: Integers, left: Integers, right: Integers
) -> None:
    prefix = np.zeros(signals.shape[1] + 1)
    for trial in range(len(signals)):
        # Every ball has as many cells, so centring shifts all scores alike. It keeps the prefix
        # sums small, and with them the rounding error.
        mean, total = signals[trial].mean(), 0.0
        for cell in range(signals.shape[1]):
            total += signals[trial, cell] - mean
            prefix[cell + 1] = total
        for i in range(len(left)):
            line = scores[trial, first[i] : first[i + 1]]
            for j in range(left.shape[1]):
                through, before = prefix[right[i, j] :], prefix[left[i, j] :]
                for v in range(len(line)):
                    line[v] += through[v] - before[v]


@njit(cache=True, nogil=True)
def _risks(weights: Floats, points: Integers, first: Integers) -> Floats:
    """Distances add over the axes, so the marginals suffice. Overwrites the weights."""
    last, width = points.shape[1] - 1, points.max() + 1
    marginal, cost = np.empty((last + 1, width)), np.empty((last + 1, width))
    for row in weights:
        marginal[:] = 0.0
        for i in range(len(first) - 1):
            line, along = row[first[i] : first[i + 1]], marginal[last, points[first[i], last] :]
            for v in range(len(line)):
                along[v] += line[v]
            mass = line.sum()
            for axis in range(last):
                marginal[axis, points[first[i], axis]] += mass
        scale = 1 / marginal[last].sum()
        for axis in range(last + 1):
            # Two sweeps of positive terms: no cancellation, however long the axis.
            mass = moment = 0.0
            for y in range(width):
                cost[axis, y] = moment
                mass += marginal[axis, y] * scale
                moment += mass
            mass = moment = 0.0
            for y in range(width - 1, -1, -1):
                cost[axis, y] += moment
                mass += marginal[axis, y] * scale
                moment += mass
        for i in range(len(first) - 1):
            line, along = row[first[i] : first[i + 1]], cost[last, points[first[i], last] :]
            across = 0.0
            for axis in range(last):
                across += cost[axis, points[first[i], axis]]
            for v in range(len(line)):
                line[v] = across + along[v]
    return weights
