"""f_vu for every u near v at once, by search, and the lower bound on f_vu that this proves."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .search import Vertex, shells

_MAX_RADIUS = 120
_SEARCHED = 40_000
_LARGEST_COMPARED_BALL = 3000


class Differences(NamedTuple):
    """How the balls around v differ from those around each vertex u nearby."""

    vertices: list[Vertex]
    """The vertices u, in breadth-first order from v."""
    distances: NDArray[np.int64]
    balls: list[int]
    """|N_v(s)|."""
    sizes: NDArray[np.int64]
    """sizes[u, s] is |N_v(s) - N_u(s)|, or -1 where the search was too short to tell."""


def differences(
    neighbors_of: Callable[[Vertex], list[Vertex]], v: Vertex, searched: int, compared: int
) -> Differences:
    """Search about `searched` vertices around v, and compare balls of up to `compared` vertices."""
    lists: dict[Vertex, list[Vertex]] = {}

    def neighbors(w: Vertex) -> list[Vertex]:
        if w not in lists:
            lists[w] = neighbors_of(w)
        return lists[w]

    spheres = [s for s in islice(shells(neighbors, {v: 0}, searched), _MAX_RADIUS + 1) if s]
    vertices, radius = [w for sphere in spheres for w in sphere], len(spheres) - 1
    numbers, size = {w: i for i, w in enumerate(vertices)}, len(vertices)
    rows = [[numbers[u] for u in neighbors(w) if u in numbers] for w in vertices]
    degree = max(map(len, rows))
    steps = np.array([row + [i] * (degree - len(row)) for i, row in enumerate(rows)])
    distances = np.repeat(np.arange(radius + 1), list(map(len, spheres)))
    balls = [ball for ball in accumulate(map(len, spheres)) if ball <= compared][: _MAX_RADIUS // 2]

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
    """A lower bound on f_vu(t), for a graph whose balls have the same sizes at every vertex.

    `classes` must hold one vertex of every class, and `f` gives f(t).
    """

    def __init__(
        self,
        neighbors: Callable[[Vertex], list[Vertex]],
        classes: Sequence[Vertex],
        f: Callable[[int], int],
    ) -> None:
        self._f = f
        searched = _SEARCHED // min(len(classes), 8)
        found = [differences(neighbors, v, searched, _LARGEST_COMPARED_BALL) for v in classes]
        self.last = min(table.sizes.shape[1] for table in found) - 1
        self._farthest = min(int(table.distances[-1]) for table in found)
        self._least = np.full((self._farthest + 1, self.last + 1), 2**62)
        for _, distances, _, sizes in found:
            near = distances <= self._farthest
            sums = np.maximum(sizes[near, : self.last + 1], 0).cumsum(axis=1)
            np.minimum.at(self._least, distances[near], sums)

    def at(self, distance: int, t: int) -> int:
        """The bound at time t, for all pairs that are at least this distance apart."""
        best = self._apart(max(distance, self._farthest + 1), t)
        for d in range(distance, self._farthest + 1):
            if (apart := self._apart(d, t)) >= best:
                break
            best = min(best, max(apart, int(self._least[d, min(t, self.last)])))
        return best

    def _apart(self, d: int, t: int) -> int:
        """A bound for vertices at distance d that needs no search.

        N_u(s) is disjoint from N_v(d - 1 - s), so N_v(s) - N_u(s) holds the ball around v of
        radius min(s, d - 1 - s). These radii rise until the middle time, and then fall.
        """

        def f(radius: int) -> int:
            return self._f(radius) if radius >= 0 else 0

        middle, last = min(t, (d - 1) // 2), min(t, d - 1)
        rising = f(middle)
        falling = f(d - 2 - middle) - f(d - 2 - last) if last > middle else 0
        return rising + falling
