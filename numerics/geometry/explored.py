"""V_n in an infinite graph that lists neighbours, explored one shell at a time.

A search of the explored part bounds each distance from both sides. Where the graph grows too fast
for those bounds to meet, the graph is asked for the few distances that decide a trial.
"""

from collections.abc import Callable, Hashable
from functools import cached_property
from threading import RLock

import numpy as np
from numpy.typing import NDArray

from ...theory import InputError, Topology, Undecided
from ...theory.topologies.base import MAX_LISTED_VERTICES
from ...theory.topologies.hypotheses import center_has_twin
from ..core.arrays import Floats, Integers
from ..networks.adjacency import Adjacency, induced, search
from ..networks.explored_graph import Atlas, too_many_to_list
from .base import Geometry
from .general import GraphGeometry, risks_of
from .kind import Demands, InfiniteKind

# The size of the region that is searched for distances
_REGION_EACH, _LEAST_REGION, _MOST_REGION = 12, 10_000, 1_000_000
_CLEARLY = 1e-6  # a margin far above rounding errors
_TIME_LIMIT, _TIME_LIMIT_WITH_TWIN, _LEAST_TIME_LIMIT = 300, 30, 5
_QUICKLY_LISTED = 200_000


class ExploredKind(InfiniteKind[Topology]):
    """Any infinite graph that lists its neighbours."""

    def geometry(self, n: int) -> Geometry:
        return ExploredGeometry(self.graph, n)

    def most_workers(self, n: int, demands: Demands) -> int:
        if demands.fewest_listed(n) > MAX_LISTED_VERTICES:
            raise too_many_to_list(self.graph)
        return super().most_workers(n, demands)

    def usual_time_limit(self, n: int) -> int:
        """The limit is low, because rounds are slow on a graph that is explored by search.

        It is lower still if the centre has a twin, a neighbour with the same balls. Some trials
        then never stop, so their balls must be quick to list all the way to the limit.
        """
        if not center_has_twin(self.graph):
            return _TIME_LIMIT
        try:
            quick = self.graph.r(_QUICKLY_LISTED) - self.graph.r(n)
        except Undecided:
            return _TIME_LIMIT_WITH_TWIN
        return min(max(quick, _LEAST_TIME_LIMIT), _TIME_LIMIT_WITH_TWIN)


class ExploredGeometry(GraphGeometry):
    def __init__(self, graph: Topology, n: int) -> None:
        self._atlas = Atlas(graph)
        self._lock = RLock()
        self._balls = [1]
        while self._balls[-1] < n:
            self._grow()
            if self._balls[-1] == self._balls[-2]:
                raise InputError(f"{graph} has {self._balls[-1]:,} vertices, fewer than n = {n:,}")
        super().__init__(self._graph if n > 1 else self._atlas.adjacency, n, self._balls)

    @property
    def knows_distances(self) -> bool:
        outside = self._region[1]
        return outside >= 2 * self.radius or outside > self.radius + self._atlas.graph.detour

    def distances(self, u: Integers, v: Integers) -> Integers:
        found = np.zeros(len(u), np.int64)
        for source in np.unique(v[u != v]).tolist():
            pairs = v == source
            found[pairs] = self._settle(
                self._exact_distances_from(source), self._distances_from(source), u[pairs]
            )
        return found

    def _fill_risks(
        self, v: int, weights: Floats, lanes: Integers, limit: float, out: Floats
    ) -> None:
        bounds, batch, ask = self._distances_from(v), 4, None
        while True:
            low, high = bounds.copy()
            risks_of(high, weights, lanes, out)
            if (low == high).all():
                return
            doubts = (high - low)[:, None] * weights[:, lanes]
            doubt, risks = doubts.sum(axis=0), out[lanes]
            # With more than half of the weight, v is the only minimiser.
            alone = (
                (weights[v, lanes] > 0.5 + _CLEARLY) & (risks < limit - _CLEARLY) & (limit < np.inf)
            )
            unsure = (doubt > 0) & (risks - doubt < limit + _CLEARLY) & ~alone
            lanes = lanes[unsure]
            if len(lanes) == 0:
                return
            worst = doubts[:, unsure].max(axis=1)
            ask = ask or self._exact_distances_from(v)
            self._settle(ask, bounds, np.argsort(-worst)[: min(batch, np.count_nonzero(worst))])
            batch *= 2

    def _exact_distances_from(self, v: int) -> Callable[[Hashable], int]:
        return self._atlas.graph.distances_from(self._atlas.vertices[v])

    def _settle(self, ask: Callable[[Hashable], int], bounds: NDArray, others: Integers) -> NDArray:
        """The exact distances to these candidates, which are entered in the bounds."""
        unknown = others[bounds[0, others] < bounds[1, others]]
        bounds[:, unknown] = [ask(self._atlas.vertices[u]) for u in unknown.tolist()]
        return bounds[1, others]

    def _search_from(self, v: int) -> NDArray:
        """A lower and an upper bound on the distance to each candidate."""
        region, outside, depths = self._region
        found = search(region, v)[1][: self.n]
        if outside > self.radius + self._atlas.graph.detour:
            return np.array([found, found], np.int32)
        # A path that the search misses leaves the region, which makes it this long at least.
        return np.array([np.minimum(found, 2 * outside - depths[v] - depths), found], np.int32)

    @cached_property
    def _region(self) -> tuple[Adjacency, int, Integers]:
        """The subgraph within some depth of the centre, that depth, and each candidate's depth."""
        most = min(max(_REGION_EACH * self.n, _LEAST_REGION), _MOST_REGION)
        outside = self.radius + 1
        while outside < min(2 * self.radius, self.radius + self._atlas.graph.detour + 1):
            if self._within(outside)[1] ** 2 > most * self._within(outside - 1)[1]:
                break
            outside += 1
        graph, size = self._within(outside)
        depths = np.searchsorted(self._balls[: self.radius + 1], np.arange(self.n), side="right")
        return induced(graph, np.arange(size)), outside, depths

    def _within(self, depth: int) -> tuple[Adjacency, int]:
        with self._lock:
            while len(self._balls) <= depth:
                self._grow()
            return self._graph, self._balls[depth]

    def _grow(self) -> None:
        *_, middle, outer = 0, *self._balls
        for v in range(middle, outer):
            self._atlas.expand(v)
        # Other threads keep searching the old arrays, which must not change under them.
        start, stop, target = self._atlas.adjacency
        self._graph = Adjacency(start.copy(), stop.copy(), target)
        self._balls.append(len(start))
