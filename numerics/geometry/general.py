"""V_n in any graph, by search. Vertices are numbered breadth first from the centre.

The cells are the single vertices as far out as any candidate's ball can reach. No distance matrix
is formed: balls are searched 64 at a time, and risks are computed only where they may be small.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..core.arrays import Floats, Integers, Scores
from ..networks.adjacency import Adjacency, induced, search
from ..networks.ball_search import add_ball_sums, mark_balls
from .base import Cells, Geometry

_REMEMBERED_DISTANCES = 1 << 24


class GraphGeometry(Geometry):
    center = 0

    def __init__(self, graph: Adjacency, n: int, balls: list[int]) -> None:
        """`balls` counts the vertices within 0, 1, 2, ... of the centre, at least as far as V_n."""
        self._graph, self.n, self._balls = graph, n, balls
        self.radius = bisect_left(balls, n)
        self.diameter = min(2 * self.radius, n - 1)
        self._sizes: dict[int, Floats] = {}
        self._bounds: dict[int, int] = {}
        self._distances_from = lru_cache(_REMEMBERED_DISTANCES // n + 1)(self._search_from)

    @classmethod
    def of_component(cls, graph: Adjacency, order: Integers, n: int) -> "GraphGeometry":
        """`order` is a component in breadth-first order from the centre."""
        graph = induced(graph, order)
        return cls(graph, n, np.cumsum(np.bincount(search(graph, 0)[1])).tolist())

    def _within(self, depth: int) -> tuple[Adjacency, int]:
        """The graph at least this far from the centre, and the number of vertices that near."""
        return self._graph, self._balls[min(depth, len(self._balls) - 1)]

    def ball_bound(self, t: int) -> int:
        if t not in self._bounds:
            (start, stop, _), size = self._within(self.radius + t)
            # The outermost cells may not be listed yet, and no ball goes on from them.
            inner = self._within(max(self.radius + t - 1, 0))[1]
            self._bounds[t] = min(size, int((stop - start)[:inner].max() + 1) ** min(t, 40))
        return self._bounds[t]

    def candidates_within(self, r: int) -> int:
        return self.ball_bound(r) if r <= 1 else self.n

    def ball_sizes(self, t: int, vertices: Integers) -> Floats:
        if (sizes := self._sizes.get(t)) is None:
            graph, size = self._within(self.radius + t)
            sizes = add_ball_sums(*graph, t, np.zeros((size, 0)), np.zeros((self.n, 0)))
        return sizes[vertices]

    def largest_ball(self, t: int) -> float:
        return float(self.ball_sizes(t, np.arange(self.n)).max())

    def saturated(self, t: int) -> bool:
        # Balls that each hold all the cells are equal, and so are their neighbourhoods.
        size = self.rows(t)
        return self.ball_bound(t) == size == self.ball_sizes(t, np.arange(self.n)).min()

    def rows(self, t: int) -> int:
        return self._within(self.radius + t)[1]

    def cells(self, t: int, sources: Integers) -> Iterator[Cells]:
        graph, size = self._within(self.radius + t)
        reached = np.zeros((size, len(sources)), np.bool_)
        mark_balls(*graph, t, sources, reached)
        yield Cells(0, size, 1, np.flatnonzero(reached))

    def add_ball_sums(self, t: int, signals: Scores, scores: Scores) -> None:
        sizes = add_ball_sums(*self._within(self.radius + t)[0], t, signals, scores)
        if len(self._sizes) * self.n > _REMEMBERED_DISTANCES:
            self._sizes = {}
        self._sizes[t] = sizes

    def risks(self, weights: Floats, limit: float) -> Floats:
        weights /= weights.sum(axis=0)
        # Only v itself is at distance 0 from v, and only its neighbours are at distance 1.
        nearby = weights.copy()
        add_ball_sums(*self._within(self.radius + 1)[0], 1, self._padded(weights), nearby)
        hopeful = 2 - nearby <= limit + 1e-9
        risks = np.full_like(weights, np.inf)
        for v in np.flatnonzero(hopeful.any(axis=1)).tolist():
            self._fill_risks(v, weights, np.flatnonzero(hopeful[v]), limit, risks[v])
        return risks

    def risks_at(self, weights: Floats, answers: Integers) -> Floats:
        risks = np.empty(len(answers))
        for v in np.unique(answers).tolist():
            self._fill_risks(v, weights, np.flatnonzero(answers == v), np.inf, risks)
        return risks / weights.sum(axis=0)

    def _fill_risks(
        self, v: int, weights: Floats, lanes: Integers, limit: float, out: Floats
    ) -> None:
        risks_of(self._distances_from(v), weights, lanes, out)

    def distances(self, u: Integers, v: Integers) -> Integers:
        found = np.zeros(len(u), np.int64)
        for source in np.unique(v[u != v]).tolist():
            pairs = v == source
            found[pairs] = self._distances_from(source)[u[pairs]]
        return found

    def _padded(self, weights: Floats) -> Floats:
        return np.r_[weights, np.zeros((self.rows(1) - self.n, weights.shape[1]))]

    def _search_from(self, v: int) -> NDArray[np.int32]:
        return search(self._graph, v)[1][: self.n].astype(np.int32)


@njit(cache=True, nogil=True)
def risks_of(distances: NDArray, weights: Floats, lanes: Integers, risks: Floats) -> None:
    for lane in lanes:
        total = 0.0
        for u in range(len(distances)):
            total += distances[u] * weights[u, lane]
        risks[lane] = total
