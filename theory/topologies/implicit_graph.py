"""Graphs that are known only through a function. Their growth is fitted."""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import cached_property
from itertools import accumulate
from types import GeneratorType

from ..errors import InputError, quoted
from ..series.fitting import fitted
from .base import Spheres, Topology, Vertex
from .search import Distances, Neighbors

MAX_DEGREE = 10_000


class ImplicitGraph(Topology):
    """Any infinite, locally finite graph, given by a function. Its growth is fitted to a search.

    Parameters
    ----------
    center
        The vertex from which the graph is explored. A vertex may be any hashable value.
    neighbors
        ``neighbors(v)`` lists the neighbours of v, always in the same order.
    distance
        Optionally, ``distance(u, v)`` returns the distance in the graph, which saves searches.
    name
        The name that results show.

    Examples
    --------
    >>> ImplicitGraph(0, lambda v: [v + 1, v - 1, v + 5, v - 5]).distance(0, 9)
    3
    """

    def __init__(
        self,
        center: Hashable,
        neighbors: Neighbors,
        distance: Callable[[Vertex, Vertex], int] | None = None,
        name: str = "implicit graph",
    ) -> None:
        if not callable(neighbors):
            raise InputError("`neighbors` must be a function from a vertex to its neighbours")
        try:
            hash(center)
        except TypeError:
            raise InputError(f"the vertex {quoted(center)} must be hashable; use a tuple") from None
        self.center, self.name = center, name
        self._neighbors, self._distance = neighbors, distance

    def __str__(self) -> str:
        return self.name

    def neighbors(self, v: Vertex) -> list[Vertex]:
        """The neighbours in the order that the function gives, without repeats or v itself."""
        listed = self._neighbors(v)
        if isinstance(listed, GeneratorType):  # so that an error inside it is not taken for ours
            listed = list(listed)
        try:
            found = dict.fromkeys(listed)
        except TypeError:
            raise InputError(
                f"the neighbours of {quoted(v)} must be a list of hashable vertices; use tuples"
            ) from None
        found.pop(v, None)
        return list(found)

    def distance(self, u: Vertex, v: Vertex) -> int:
        return super().distance(u, v) if self._distance is None else int(self._distance(u, v))

    def distances_from(self, v: Vertex) -> Callable[[Vertex], int]:
        if self._distance is None:
            return Distances(self.neighbors, v, self.budget.vertices)
        return super().distances_from(v)

    @cached_property
    def edge_classes(self) -> list[tuple[Vertex, Vertex]]:
        """The edges that lead into the centre. One search from the centre gives f_vu for all."""
        return [(v, self.center) for v in self.neighbors(self.center)]

    def _spheres(self, roots: tuple[Vertex, ...]) -> Spheres:
        near = self.neighbors(self.center)
        if self.center not in roots or not set(roots) <= {self.center, *near}:
            return super()._spheres(roots)
        if len(near) > MAX_DEGREE:
            raise InputError(f"the centre of {self} has more than {MAX_DEGREE:,} neighbours")
        # One search serves the centre and its edges. It marks each vertex with the first steps of
        # its shortest paths, and those steps are the neighbours that are nearer to it.
        shells = self._search([self.center], {v: 1 << i for i, v in enumerate(near)})
        spheres = [shell.total() for shell in shells]
        self._counts[frozenset([self.center])] = fitted(spheres)
        for v, ahead in zip(near, _by_bit(shells, len(near)), strict=True):
            balls = [
                ball + more for ball, more in zip(accumulate(spheres), ahead[1:], strict=False)
            ]
            pairs = [b - a for a, b in zip([0, *balls], balls, strict=False)]
            self._counts[frozenset([self.center, v])] = fitted(pairs)
        return self._counts[frozenset(roots)]


def _by_bit(shells: list[Counter[int]], bits: int) -> list[list[int]]:
    """For each bit, the number of vertices in each sphere whose mark has that bit."""
    return [
        [sum(k for mark, k in shell.items() if mark >> i & 1) for shell in shells]
        for i in range(bits)
    ]
