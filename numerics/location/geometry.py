"""The candidates of one observed cascade, in a network that may be large or disconnected."""

import math

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Integers
from ..estimators.rules import TOLERANCE
from ..geometry.general import GraphGeometry
from ..networks.adjacency import induced
from ..networks.ball_search import ball_totals, search_steps
from ..networks.finite import FiniteGraph

_SEARCHED_STEPS = 2 * 10**9
_CACHED_VERTICES = 10**5  # Past this, a step costs several times as much.


class ObservedGeometry(GraphGeometry):
    """Vertices are numbered breadth first, starting with the centre's component.

    With n, the candidates are V_n. Without, they are all vertices, and two in different components
    count as `diameter` apart, which is more than any distance within one.
    """

    def __init__(self, network: FiniteGraph, n: int | None) -> None:
        everything, depths, self.reach = network.layout
        self.is_split = n is None and len(depths) < len(everything)
        self.order = everything if self.is_split else network.component
        size = len(self.order)
        super().__init__(induced(network.adjacency, self.order), n or size, [size])
        if self.is_split:
            self.diameter = max(self.reach, 1) + 1
        else:
            self.diameter = min(2 * int(depths[self.n - 1]), self.n - 1)
        self.places = np.full(len(network.vertices), -1)
        """Each of the network's vertices in this numbering, or -1 if no candidate reaches it."""
        self.places[self.order] = np.arange(size)

    def totals(self, t: int, vertices: Integers, values: Integers) -> Integers:
        """For each candidate, the sum of the values within t of it."""
        if t >= self.reach and not self.is_split:
            return np.full(self.n, values.sum())
        order = np.argsort(vertices)
        return ball_totals(self._graph, t, vertices[order], values[order])[: self.n]

    def steps(self, t: int, vertices: Integers) -> float:
        """Roughly the work of `totals`, where that could be long."""
        if t < 2 or len(vertices) * len(self._graph.target) < 10**11:
            return 0
        return search_steps(self._graph, min(t, self.reach, 20), np.sort(vertices))[-1]

    def risks(self, weights: Floats, limit: float) -> Floats:
        return self.least_risks(weights[:, 0] / weights.sum(), limit, math.inf)[0][:, None]

    def least_risks(
        self, weights: Floats, limit: float = math.inf, steps: float = _SEARCHED_STEPS
    ) -> tuple[Floats, float | None]:
        """The risk of every candidate that could have the least, and infinity for the rest.

        If the steps run out first, a lower bound on the least risk comes as well. A search from p
        gives p's risk, and for all v the term w(p) d(p, v) and d(u, v) >= |d(p, u) - d(p, v)|.
        """
        start, stop, target = self._graph
        each = (len(target) + 4 * self.n) * (1 if self.n < _CACHED_VERTICES else 4)
        # Only v itself is at distance 0 from v, and only its neighbours are at distance 1.
        beside = self._padded(weights[:, None])[target, 0]
        nearby = np.add.reduceat(np.r_[beside, 0], start)[: self.n] * (stop > start)[: self.n]
        lower = 2 - 2 * weights - nearby
        risks, known, rest = np.full(self.n, np.inf), np.zeros(self.n), weights.copy()
        searches = 0
        while len(unsettled := np.flatnonzero(lower <= min(limit, risks.min()) + 2 * TOLERANCE)):
            if searches > max(steps / each, 8):
                return risks, float(min(lower.min(), risks.min()))
            # In turn the heaviest vertex, which raises the bounds, and the most promising one.
            p = int(rest.argmax())
            if searches % 2 or rest[p] < TOLERANCE:
                p = int(unsettled[known[unsettled].argmin()])
            distance, searches = self._distances_from(p), searches + 1
            risks[p], rest[p], lower[p] = (distance * weights).sum(), 0, np.inf
            known += weights[p] * distance
            np.maximum(lower, known + _mean_gaps(np.bincount(distance, rest))[distance], out=lower)
        return risks, None

    def _search_from(self, v: int) -> NDArray[np.int32]:
        distance = super()._search_from(v)
        distance[distance < 0] = self.diameter
        return distance


def _mean_gaps(masses: NDArray) -> Floats:
    """For each k, the sum over j of masses[j] |k - j|."""
    below, above = masses.cumsum().cumsum(), masses[::-1].cumsum().cumsum()[::-1]
    return np.r_[0, below[:-1]] + np.r_[above[1:], 0]
