"""V_n in the infinite lattice, as lines along the last axis.

A ball meets each line in an interval, so a ball sum is one difference of prefix sums for each line.
Candidates are numbered line by line. The cells are single vertices: those that some candidate's
ball reaches, less a hole around the centre that is in every ball.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit

from ...theory import Lattice
from ..core.arrays import Floats, Integers, Scores, scratch
from ..core.memory import afford
from .base import NOWHERE, Cells, Geometry
from .kind import MOST_WORK, ROUND_WORK, SPARE_ROUNDS, Demands, InfiniteKind, batch_bytes

_SPARE_FACTOR = 20


class LatticeKind(InfiniteKind[Lattice]):
    knows_telling_signals = True

    def geometry(self, n: int) -> Geometry:
        return LatticeGeometry(self.graph.dimension, n)

    def fewest_telling_signals(self, distance: int, t: int) -> int:
        return self.graph.least_f_vu(distance, t)

    def work(self, n: int, demands: Demands) -> float:
        t = demands.rounds(n)
        ball_sums = n * self.graph.f1.integer_at(t) // 5
        return min((2 * n + ROUND_WORK + 3 * self._cells(n, t)) * t + ball_sums, MOST_WORK)

    def patient_time_limit(self, n: int, demands: Demands) -> float:
        return SPARE_ROUNDS + _SPARE_FACTOR * demands.rounds(n)

    def bytes_needed(self, n: int, demands: Demands) -> float:
        l, t = self.graph.dimension, demands.rounds(n) - 2
        lines = lattice_ball(l - 1, lattice_radius(l, n))
        one_trial = (40 if l == 1 else 24) * n + 8 * self._cells(n, t)
        return max(batch_bytes(n), one_trial) + 64 * l * lines + patch_bytes(l, min(lines, n), t)

    def _cells(self, n: int, t: int) -> int:
        """A bound on the vertices that are in some candidate's ball, but not in all of them."""
        l = self.graph.dimension
        r = lattice_radius(l, n)
        return min(lattice_ball(l, r + t) - lattice_ball(l, t - r), n * lattice_ball(l, t))


class _Patch(NamedTuple):
    """The lines that matter at one time, laid end to end."""

    start: Integers  # each line's first cell, and then the total
    left: Integers  # [line of V_n, line it meets]: where its first candidate's ball begins there
    right: Integers  # and where that ball ends


class LatticeGeometry(Geometry):
    def __init__(self, dimension: int, n: int) -> None:
        self.dimension, self.n = dimension, n
        self.radius = radius = lattice_radius(dimension, n)
        self.diameter = 2 * radius
        heads = _ball(dimension - 1, radius)
        half = radius - np.abs(heads).sum(axis=1)
        # The outer shell is the two ends of each line, which are one point where half = 0.
        owner = np.r_[np.arange(len(heads)), np.flatnonzero(half)]
        shell = np.c_[heads[owner], np.r_[half, -half[half > 0]]]
        chosen = breadth_first(shell)[: n - lattice_ball(dimension, radius - 1)]
        low, high = 1 - half, half - 1
        np.minimum.at(low, owner[chosen], shell[chosen, -1])
        np.maximum.at(high, owner[chosen], shell[chosen, -1])
        met = low <= high
        self._heads = np.c_[heads[met], low[met]]  # the first candidate of each line
        self._first = np.r_[0, np.cumsum((high - low + 1)[met])]
        middle = np.flatnonzero(half[met] == radius)[0]
        self.center = int(self._first[middle] - self._heads[middle, -1])
        self._patch = lru_cache(maxsize=64)(self._build_patch)

    def points(self, vertices: Integers) -> Integers:
        line = np.searchsorted(self._first, vertices, side="right") - 1
        points = self._heads[line]
        points[:, -1] += vertices - self._first[line]
        return points

    def ball_bound(self, t: int) -> int:
        return lattice_ball(self.dimension, t)

    def common(self, t: int) -> int:
        return self.ball_bound(t - self.radius)

    def rows(self, t: int) -> int:
        return int(self._patch(t).start[-1]) + 1

    def cells(self, t: int, sources: Integers) -> Iterator[Cells]:
        _, left, right = self._patch(t)
        yield Cells(0, 1, 0, NOWHERE)  # The prefix sums start from this row.
        yield Cells(1, self.rows(t), 1, _affected(sources, self._first, left, right))

    def add_ball_sums(self, t: int, signals: Scores, scores: Scores) -> None:
        # Prefix sums of doubles stay small, and so accurate, once the drift is taken out. Those of
        # integers may wrap around, which leaves their differences right.
        drift = np.int16(0) if signals.dtype == np.int16 else signals[:, 0].mean()
        _, left, right = self._patch(t)
        _add_ball_sums(signals, scores, drift, self._first, left, right)

    def risks(self, weights: Floats, limit: float) -> Floats:
        """A distance is a sum over the axes, so only the weights' marginals are needed."""
        if self.dimension == 1:
            return _line_risks(weights, scratch("risks", weights.shape))
        heads, width = self._heads + self.radius, self.diameter + 1
        return _risks(weights, heads, self._first, width)

    def distances(self, u: Integers, v: Integers) -> Integers:
        return np.abs(self.points(u) - self.points(v)).sum(axis=1)

    def _build_patch(self, t: int) -> _Patch:
        l, heads = self.dimension, self._heads
        afford(patch_bytes(l, len(heads), t))
        offsets = _ball(l - 1, t)
        reach = t - np.abs(offsets).sum(axis=1)
        met = (heads[:, None, :-1] + offsets).reshape(len(heads) * len(offsets), l - 1)
        order = np.lexsort(met.T[::-1]) if l > 1 else np.zeros(1, np.int64)
        fresh = np.r_[True, (met[order[1:]] != met[order[:-1]]).any(axis=1)]
        line = np.empty(len(met), np.int64)
        line[order] = np.cumsum(fresh) - 1
        groups = np.flatnonzero(fresh)
        ends = heads[:, -1:] + np.diff(self._first)[:, None] - 1
        low = np.minimum.reduceat((heads[:, -1:] - reach).ravel()[order], groups)
        high = np.maximum.reduceat((ends + reach).ravel()[order], groups)
        hole = np.maximum(2 * (t - self.radius - np.abs(met[order[groups]]).sum(axis=1)) + 1, 0)
        start = np.r_[0, np.cumsum(high - low + 1 - hole)]
        line = line.reshape(len(heads), -1)
        middle = (start[:-1] - low)[line] + heads[:, -1:]
        return _Patch(start, middle - reach, middle + reach + 1 - hole[line])


@lru_cache(maxsize=1024)
def lattice_ball(dimension: int, radius: int) -> int:
    """|N(radius)|, by the number j of nonzero coordinates."""
    return sum(
        2**j * math.comb(dimension, j) * math.comb(radius, j)
        for j in range(min(dimension, radius) + 1)
    )


def lattice_radius(dimension: int, n: int) -> int:
    """The distance of the farthest of n candidates from the centre."""
    return bisect_left(range(n), n, key=lambda radius: lattice_ball(dimension, radius))


def patch_bytes(dimension: int, lines: int, t: int) -> int:
    """The memory that it takes to work out a patch."""
    return lines * lattice_ball(dimension - 1, t) * (25 * dimension + 40)


def _ball(dimension: int, radius: int) -> Integers:
    """The points within `radius` of the origin, in lexicographic order."""
    points, left = np.zeros((1, 0), np.int64), np.array([radius])
    for _ in range(dimension):
        width = 2 * left + 1
        owner = np.repeat(np.arange(len(points)), width)
        last = np.arange(width.sum()) - (np.cumsum(width) - left - 1)[owner]
        points, left = np.c_[points[owner], last], left[owner] - np.abs(last)
    return points


def breadth_first(shell: Integers) -> Integers:
    """The order of `Lattice.candidates` within a shell: by each axis, + before - before 0."""
    size = np.abs(shell)
    return np.lexsort(np.where(shell > 0, -size - size.max(), -size).T[::-1])


@njit(cache=True, nogil=True)
def _affected(sources: Integers, first: Integers, left: Integers, right: Integers) -> Integers:
    """The flat indices of the cells in the ball of each lane's source."""
    lanes = len(sources)
    found = np.empty(lanes * (right[0] - left[0]).sum(), np.int64)
    k = 0
    for lane, source in enumerate(sources):
        i = np.searchsorted(first, source, side="right") - 1
        for j in range(left.shape[1]):
            for cell in range(left[i, j], right[i, j]):
                found[k] = (1 + cell + source - first[i]) * lanes + lane
                k += 1
    return found


@njit(cache=True, nogil=True)
def _add_ball_sums(
    signals: Scores,
    scores: Scores,
    drift: np.number,
    first: Integers,
    left: Integers,
    right: Integers,
) -> None:
    lanes = signals.shape[1]
    total = np.zeros(lanes, signals.dtype)
    for cell in range(1, len(signals)):
        for lane in range(lanes):
            total[lane] += signals[np.uint64(cell), lane] - drift
            signals[np.uint64(cell), lane] = total[lane]
    for i in range(len(left)):
        line = scores[first[i] : first[i + 1]].ravel()
        for j in range(left.shape[1]):
            through, before = signals[right[i, j] :].ravel(), signals[left[i, j] :].ravel()
            drifted = drift * (right[i, j] - left[i, j])
            for k in range(len(line)):
                line[k] += through[k] - before[k] + drifted


@njit(cache=True, nogil=True)
def _line_risks(weights: Floats, risks: Floats) -> Floats:
    """Risks on a line, by a pass in each direction. All terms are positive, so none cancel."""
    length, lanes = weights.shape
    mass, moment = np.zeros(lanes), np.zeros(lanes)
    for y in range(length):
        for lane in range(lanes):
            risks[y, lane] = moment[lane]
            mass[lane] += weights[y, lane]
            moment[lane] += mass[lane]
    scale = 1 / mass
    mass[:], moment[:] = 0.0, 0.0
    for back in range(length):
        y = np.uint64(length - 1 - back)
        for lane in range(lanes):
            risks[y, lane] = (risks[y, lane] + moment[lane]) * scale[lane]
            mass[lane] += weights[y, lane]
            moment[lane] += mass[lane]
    return risks


@njit(cache=True, nogil=True)
def _risks(weights: Floats, heads: Integers, first: Integers, width: int) -> Floats:
    last, lanes = heads.shape[1] - 1, weights.shape[1]
    marginal, cost = np.zeros((last + 1, width, lanes)), np.empty((last + 1, width, lanes))
    across = np.empty(lanes)
    for i in range(len(heads)):
        line, along = weights[first[i] : first[i + 1]], marginal[last, heads[i, last] :]
        across[:] = 0.0
        for v in range(len(line)):
            for lane in range(lanes):
                along[v, lane] += line[v, lane]
                across[lane] += line[v, lane]
        for axis in range(last):
            for lane in range(lanes):
                marginal[axis, heads[i, axis], lane] += across[lane]
    for axis in range(last + 1):
        _line_risks(marginal[axis], cost[axis])
    for i in range(len(heads)):
        line, along = weights[first[i] : first[i + 1]], cost[last, heads[i, last] :]
        across[:] = 0.0
        for axis in range(last):
            for lane in range(lanes):
                across[lane] += cost[axis, heads[i, axis], lane]
        for v in range(len(line)):
            for lane in range(lanes):
                line[v, lane] = across[lane] + along[v, lane]
    return weights
