"""f_vu for every u near v at once, by search, and the lower bound on f_vu that this proves."""

from __future__ import annotations

from itertools import accumulate, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .search import shells

if TYPE_CHECKING:
    from .base import Topology

_FARTHEST = 120
_SEARCHED, _COMPARED = 40_000, 3000


class Differences(NamedTuple):
    vertices: list[Any]
    """Breadth first from v."""
    distances: NDArray[np.int64]
    balls: list[int]
    """|N_v(s)|."""
    sizes: NDArray[np.int64]
    """sizes[u, s] is |N_v(s) - N_u(s)|, or -1 where the search was too short to tell."""


def differences(graph: Topology, v: Any, searched: int, compared: int) -> Differences:
    """Search about `searched` vertices, and compare balls of up to `compared`."""
    lists: dict[Any, list[Any]] = {}

    def neighbors(w: Any) -> list[Any]:
        return lists[w] if w in lists else lists.setdefault(w, graph.neighbors(w))

    spheres = [s for s in islice(shells(neighbors, {v: 0}, searched), _FARTHEST + 1) if s]
    vertices, radius = [w for sphere in spheres for w in sphere], len(spheres) - 1
    numbers, size = {w: i for i, w in enumerate(vertices)}, len(vertices)
    rows = [[numbers[u] for u in neighbors(w) if u in numbers] for w in vertices]
    degree = max(map(len, rows))
    steps = np.array([row + [i] * (degree - len(row)) for i, row in enumerate(rows)])
    distances = np.repeat(np.arange(radius + 1), list(map(len, spheres)))
    balls = [ball for ball in accumulate(map(len, spheres)) if ball <= compared][: _FARTHEST // 2]

    # Bit w of a vertex's row says that w is within s of it.
    reached, targets = np.zeros((size, balls[-1] // 64 + 1), np.uint64), np.arange(balls[-1])
    reached[targets, targets // 64] = np.uint64(1) << (targets % 64).astype(np.uint64)
    sizes = np.empty((size, len(balls)), np.int64)
    for s, ball in enumerate(balls):
        sizes[:, s] = ball - np.bitwise_count(reached & reached[0]).sum(axis=1, dtype=np.int64)
        # A path of s steps from u into N_v(s) stays within s + d(u, v) / 2 of v.
        sizes[s + distances // 2 > radius, s] = -1
        before = reached.copy()
        for column in steps.T:
            reached |= before[column]
    return Differences(vertices, distances, balls, sizes)


class Minorant:
    """For a graph whose classes are all known, and whose balls have the same sizes everywhere."""

    def __init__(self, graph: Topology) -> None:
        assert graph.knows_every_class
        self._f, share = graph.f.integer_at, len(graph.vertex_classes)
        found = [
            differences(graph, v, _SEARCHED // min(share, 8), _COMPARED)
            for v in graph.vertex_classes
        ]
        self.last = min(table.sizes.shape[1] for table in found) - 1
        self._farthest = min(int(table.distances[-1]) for table in found)
        self._least = np.full((self._farthest + 1, self.last + 1), 2**62)
        for _, distances, _, sizes in found:
            near = distances <= self._farthest
            sums = np.maximum(sizes[near, : self.last + 1], 0).cumsum(axis=1)
            np.minimum.at(self._least, distances[near], sums)

    def at(self, distance: int, t: int) -> int:
        best = self._apart(max(distance, self._farthest + 1), t)
        for d in range(distance, self._farthest + 1):
            if (apart := self._apart(d, t)) >= best:
                break
            best = min(best, max(apart, int(self._least[d, min(t, self.last)])))
        return best

    def _apart(self, d: int, t: int) -> int:
        """N_u(s) misses N_v(d - 1 - s). So sum the balls of radius min(s, d - 1 - s)."""
        middle, last = min(t, (d - 1) // 2), min(t, d - 1)
        ends = [(middle, 1), (d - 2 - middle, 1), (d - 2 - last, -1)][: 3 if last > middle else 1]
        return sum(sign * self._f(end) for end, sign in ends if end >= 0)
