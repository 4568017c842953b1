"""V_n in the infinite regular tree, numbered breadth first so that parents come before children.

Let S_j(v) sum the signals j steps below v, and B_j(v) those within j steps of v. Then

    S_j(v) = sum of S_(j-1) over v's children,     B_j(v) = B_(j-1)(parent) + S_j(v) + S_(j-1)(v).

A vertex h levels above the deepest candidates is needed only for t - h - 1 <= j <= t. Its two
shallowest sums are cells, and the rest come from its children. So a round has about 2n cells and
costs O(n), whatever t is.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

import numpy as np
from numba import njit

from ...theory import InputError, RegularTree
from ..core.arrays import MAX_COUNT, Floats, Integers, Scores
from .base import NOWHERE, Cells, Geometry
from .kind import MOST_WORK, ROUND_WORK, Demands, InfiniteKind, batch_bytes

_BYTES_A_CANDIDATE = 48


class TreeKind(InfiniteKind[RegularTree]):
    knows_telling_signals = True

    def geometry(self, n: int) -> Geometry:
        return TreeGeometry(self.graph.degree, n)

    def fewest_telling_signals(self, distance: int, t: int) -> int:
        return self.graph.least_f_vu(distance, t)

    def work(self, n: int, demands: Demands) -> float:
        t = demands.rounds(n)
        draws = 3 * n * t if demands.sums_at_once else 20 * n * self.graph.f1.integer_at(t - 1)
        return min(2 * draws + ROUND_WORK * t, MOST_WORK)

    def patient_time_limit(self, n: int, demands: Demands) -> float:
        return int(
            math.log(MAX_COUNT, self.graph.degree - 1)
        )  # Later balls are too large to count.

    def bytes_needed(self, n: int, demands: Demands) -> float:
        return max(batch_bytes(n), _BYTES_A_CANDIDATE * n)


class TreeGeometry(Geometry):
    center = 0

    def __init__(self, degree: int, n: int) -> None:
        if degree > MAX_COUNT:
            raise InputError(f"a simulation's degree must be at most {MAX_COUNT:.0e}")
        self.degree, self.n, self.radius = degree, n, 0
        while self.ball_bound(self.radius) < n:
            self.radius += 1
        self.diameter = 2 * self.radius
        # Level d holds the vertices from levels[d] up to levels[d + 1].
        self._levels = np.array([0, *map(self.ball_bound, range(self.radius)), n])
        # Vertex `rim` is the first to lack children, and every later one lacks them all.
        self._rim = max(n - 2, 0) // (degree - 1)
        self._q = min(degree - 1, n)  # The children of each vertex. The cap avoids overflow.
        self._layers = lru_cache(maxsize=64)(self._build_layers)

    def ball_bound(self, t: int) -> int:
        return 1 + self.degree * ((self.degree - 1) ** t - 1) // (self.degree - 2)

    def common(self, t: int) -> int:
        return self.ball_bound(t - self.radius) if t >= self.radius else 0

    def rows(self, t: int) -> int:
        return int(self._layers(t)[-1])

    def cells(self, t: int, sources: Integers) -> Iterator[Cells]:
        q, rim, layers = self.degree - 1, self._rim, self._layers(t).tolist()
        if q**t > MAX_COUNT:
            raise InputError(f"a simulated cascade must stay below {MAX_COUNT:.0e} vertices")
        for i in range(len(layers) - 1):
            j, start, size = t - i, layers[i], layers[i + 1] - layers[i]
            if j == 0:  # The centre's own signal is common to all from t = radius on.
                runs = [(1, int(t < self.radius)), (size, 1)]
            elif i == 0:  # These cells lie below the children that are not in V_n.
                lacking = (rim + 1) * q + 2 - self.n if self.n > 1 else 0
                runs = [(rim, 0), (rim + 1, lacking * q ** (j - 1)), (size, q**j)]
            else:
                runs = [(max(int(self._levels[max(self.radius - i, 0)]), 1), 0), (size, q**j)]
            low = 0
            for high, count in runs:
                if low < high:
                    near = _near(sources, i, low, high, start, self._q) if count else NOWHERE
                    yield Cells(start + low, start + high, count, near)
                low = high

    def add_ball_sums(self, t: int, signals: Scores, scores: Scores) -> None:
        _add_ball_sums(signals, scores, self._layers(t), self._levels, self._q)

    def risks(self, weights: Floats, limit: float) -> Floats:
        return _risks(weights, self._q)

    def distances(self, u: Integers, v: Integers) -> Integers:
        return _distances(u, v, self._q)

    def _build_layers(self, t: int) -> Integers:
        """Where the rows of S_t, S_(t-1), ... begin. Each covers the first so many vertices."""
        depths = (min(self.radius + 1 - i, self.radius) for i in range(min(t, self.radius) + 1))
        return np.array([0, *accumulate(self._levels[depth + 1] for depth in depths)])


@njit(cache=True, nogil=True)
def _parent(v: int, q: int) -> int:
    return max(v - 2, 0) // q


@njit(cache=True, nogil=True)
def _children(v: int, q: int, end: int) -> range:
    """The children of v that are numbered below `end`."""
    return range(v * q + 2 if v else 1, min(v * q + q + 2, end))


@njit(cache=True, nogil=True)
def _near(sources: Integers, reach: int, low: int, high: int, start: int, q: int) -> Integers:
    """Flat indices of the vertices from `low` up to `high` within `reach` of each lane's source."""
    found = []
    for lane, ancestor in enumerate(sources):
        below = 0  # the child of the ancestor that leads to the source
        for spare in range(reach, -1, -1):
            first, last, skip_first, skip_last = ancestor, ancestor + 1, 0, 0
            for depth in range(spare + 1):
                if first >= high:
                    break
                for v in range(max(first, low), min(last, high)):
                    if not skip_first <= v < skip_last:
                        found.append((start + v) * len(sources) + lane)
                first, last = first * q + 2 if first else 1, min(last, high) * q + 2
                if below and depth == 0:
                    skip_first, skip_last = below, below + 1
                elif below:
                    skip_first = min(skip_first, high) * q + 2
                    skip_last = min(skip_last, high) * q + 2
            if ancestor == 0:
                break
            below, ancestor = ancestor, _parent(ancestor, q)
    return np.array(found, np.int64)


@njit(cache=True, nogil=True)
def _add_ball_sums(
    signals: Scores, scores: Scores, layers: Integers, levels: Integers, q: int
) -> None:
    lanes, radius, last = signals.shape[1], len(levels) - 2, len(layers) - 2
    flat = signals.ravel()

    def add(target: int, source: int) -> None:
        if lanes == 1:  # At the largest n a batch is one trial, and a loop would double the cost.
            flat[np.uint64(target)] += flat[np.uint64(source)]
        else:
            for lane in range(lanes):
                flat[np.uint64(target * lanes + lane)] += flat[np.uint64(source * lanes + lane)]

    for i in range(last - 1, -1, -1):
        S, shallower, end = layers[i], layers[i + 1], levels[radius - i + 1]
        for v in range(_parent(end - 1, q) + 1):
            for child in _children(v, q, end):
                add(S + v, shallower + child)
    for i in range(last):  # S_j + S_(j-1), except at the centre, whose B_j is a running sum
        pairs = signals[layers[i] + 1 : layers[i] + levels[radius - i + 1]].ravel()
        second = signals[layers[i + 1] + 1 :].ravel()
        for k in range(len(pairs)):
            pairs[k] += second[k]
    for i in range(last - 1, -1, -1):
        B, smaller, end = layers[i], layers[i + 1], levels[radius - i + 1]
        add(B, smaller)
        for v in range(_parent(end - 1, q) + 1):
            for child in _children(v, q, end):
                add(B + child, smaller + v)
    totals = scores.ravel()
    for k in range(len(totals)):
        totals[k] += flat[k]


@njit(cache=True, nogil=True)
def _risks(weights: Floats, q: int) -> Floats:
    """A step from a parent to v is one nearer to v's subtree, and one farther from the rest."""
    n, lanes = weights.shape
    moment = np.zeros(lanes)
    for v in range(_parent(n - 1, q), -1, -1):
        above = weights[v]
        for child in _children(v, q, n):
            subtree = weights[child]
            for lane in range(lanes):
                above[lane] += subtree[lane]
                moment[lane] += subtree[lane]
    scale = 1 / weights[0]
    weights[0] = moment * scale
    for v in range(_parent(n - 1, q) + 1):
        above = weights[v]
        for child in _children(v, q, n):
            subtree = weights[child]
            for lane in range(lanes):
                subtree[lane] = above[lane] + 1 - 2 * scale[lane] * subtree[lane]
    return weights


@njit(cache=True, nogil=True)
def _distances(us: Integers, vs: Integers, q: int) -> Integers:
    steps = np.zeros(len(us), np.int64)
    for i in range(len(us)):
        u, v = us[i], vs[i]
        while u != v:
            u, v = min(u, v), _parent(max(u, v), q)
            steps[i] += 1
    return steps
