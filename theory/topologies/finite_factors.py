"""Finite graphs, as factors of products."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

from ..errors import InputError, quoted
from ..exact.decimals import Scalar
from ..exact.inputs import whole_number
from ..series.rational import RationalSeries
from .base import Topology, Vertex
from .search import shells

MAX_VERTICES = 200
_MOST_GUESSES = 10_000

Factor = Topology | Iterable[Any]
"""A topology, a list of edges, or a networkx graph."""


class SmallGraph(Topology):
    """A finite connected graph, for use as a factor of a product. Its first vertex is its centre.

    Parameters
    ----------
    edges
        Pairs of labels, or a networkx graph, with at most 200 vertices.
    name
        The name that results show.

    Examples
    --------
    >>> SmallGraph([("a", "b"), ("b", "c")]).distance("a", "c")
    2
    """

    knows_every_class = True

    def __init__(self, edges: Any, name: str | None = None) -> None:
        lists: dict[Hashable, dict[Hashable, None]] = {}
        try:
            for u, v in edges.edges() if callable(getattr(edges, "edges", None)) else edges:
                lists.setdefault(u, {})[v] = None
                lists.setdefault(v, {})[u] = None
                if len(lists) > MAX_VERTICES:
                    break
        except (TypeError, ValueError):
            raise InputError(
                "a finite factor must be pairs of labels, or a networkx graph"
            ) from None
        if not 2 <= len(lists) <= MAX_VERTICES:
            raise InputError(f"a finite factor must have from 2 to {MAX_VERTICES} vertices")
        self._lists = {v: [w for w in listed if w != v] for v, listed in lists.items()}
        self.vertices, self.name = list(lists), name or f"graph({len(lists)} vertices)"
        self.center = self.vertices[0]
        self._distances = {
            v: {w: d for d, shell in enumerate(self._shells(v)) for w in shell} for v in lists
        }
        listed = edges if callable(getattr(edges, "edges", None)) else ()
        if any(v not in self._distances[self.center] for v in (*lists, *listed)):
            raise InputError(f"the finite factor {self} is not connected")
        self.detour = max(max(row.values()) for row in self._distances.values()) // 2

    def __str__(self) -> str:
        return self.name

    def neighbors(self, v: Vertex) -> list[Vertex]:
        return self._lists[v]

    def distance(self, u: Vertex, v: Vertex) -> int:
        return self._distances[u][v]

    def vertex(self, value: Vertex) -> Vertex:
        if not isinstance(value, Hashable) or value not in self._lists:
            raise InputError(f"{quoted(value)} is not a vertex of {self}")
        return value

    def class_of(self, v: Vertex) -> Vertex:
        return self._classes[v]

    def _representatives(self) -> list[Vertex]:
        return list(dict.fromkeys(self._classes.values()))

    def _spheres(self, roots: tuple[Vertex, ...]) -> RationalSeries:
        return RationalSeries([len(shell) for shell in self._shells(*roots)])

    def _shells(self, *roots: Vertex) -> list[dict[Vertex, int]]:
        return list(shells(self.neighbors, dict.fromkeys(roots, 0), MAX_VERTICES))

    @cached_property
    def _classes(self) -> dict[Vertex, Vertex]:
        classes: dict[Vertex, Vertex] = {}
        profile = {v: sorted(row.values()) for v, row in self._distances.items()}
        for v in self.vertices:
            alike = (w for w in dict.fromkeys(classes.values()) if profile[w] == profile[v])
            classes[v] = next((w for w in alike if self._symmetry_takes(w, v)), v)
        return classes

    def _symmetry_takes(self, v: Vertex, w: Vertex) -> bool:
        """Whether a backtracking search finds a symmetry that takes v to w.

        The search may give up. That is safe, since it only splits one class into two.
        """
        d, order, guesses = self._distances, list(self._distances[v]), iter(range(_MOST_GUESSES))

        def extend(options: list[list[Vertex]]) -> bool:
            if not options:
                return True
            u, *later = order[-len(options) :]
            for image, _ in zip(options[0], guesses, strict=False):
                pairs = zip(later, options[1:], strict=True)
                rest = [[y for y in ys if d[image][y] == d[u][x]] for x, ys in pairs]
                if all(rest) and extend(rest):
                    return True
            return False

        return extend([[w], *[self.vertices] * (len(order) - 1)])


class _Transitive(SmallGraph):
    """A cycle or a complete graph, in which every edge is like every other."""

    @cached_property
    def _classes(self) -> dict[Vertex, Vertex]:
        return dict.fromkeys(self.vertices, self.vertices[0])

    def edge_class_of(self, v: Vertex, u: Vertex) -> Hashable:
        return None


def complete_graph(size: Scalar) -> SmallGraph:
    """Build the complete graph on the vertices 0, ..., size - 1, as a factor for products.

    Parameters
    ----------
    size
        The number of vertices, from 2 to 200.

    Examples
    --------
    >>> complete_graph(4).neighbors(0)
    [1, 2, 3]
    """
    n = whole_number(size, "the size of a complete graph", 2, MAX_VERTICES)
    return _Transitive([(u, v) for u in range(n) for v in range(u + 1, n)], f"complete:{n}")


def cycle_graph(size: Scalar) -> SmallGraph:
    """Build the cycle on the vertices 0, ..., size - 1, as a factor for products.

    Parameters
    ----------
    size
        The number of vertices, from 3 to 200.

    Examples
    --------
    >>> cycle_graph(5).neighbors(0)
    [1, 4]
    """
    n = whole_number(size, "the size of a cycle", 3, MAX_VERTICES)
    return _Transitive([(u, (u + 1) % n) for u in range(n)], f"cycle:{n}")


def path_graph(size: Scalar) -> SmallGraph:
    """Build the path on the vertices 0, ..., size - 1, as a factor for products.

    Parameters
    ----------
    size
        The number of vertices, from 2 to 200. The centre is the end 0.

    Examples
    --------
    >>> path_graph(4).distance(0, 3)
    3
    """
    n = whole_number(size, "the size of a path", 2, MAX_VERTICES)
    return SmallGraph([(u, u + 1) for u in range(n - 1)], f"path:{n}")


def as_factor(graph: Factor) -> Topology:
    if not isinstance(graph, Topology):
        return SmallGraph(graph)
    if graph.is_symbolic:
        raise InputError(f"a product needs a number in {graph}")
    return graph
