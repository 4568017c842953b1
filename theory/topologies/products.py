"""Cartesian products, and strong products with a finite graph.

A vertex of a product is a tuple with one vertex of each factor.
"""

import itertools
import math
import operator
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, reduce
from typing import Self, cast

from ..errors import InputError, quoted
from ..series.fitting import Terms
from ..series.rational import RationalSeries
from .base import Spheres, Topology, Vertex
from .finite_factors import Factor, SmallGraph, as_factor
from .search import Budget

MAX_FACTORS = 12
_MOST_CLASSES = 200


def _factor_spheres(factor: Topology, roots: Iterable[Vertex]) -> RationalSeries | Terms:
    """A factor has no symbolic parameter, so its series supports arithmetic."""
    return cast("RationalSeries | Terms", factor.spheres_around(*roots))


class _Product(Topology):
    _sign: str

    @abstractmethod
    def _combine(self, distances: Iterable[int]) -> int:
        """The distance in the product, from the distances in the factors."""

    def __init__(self, *factors: Factor) -> None:
        if not 2 <= len(factors) <= MAX_FACTORS:
            raise InputError(f"a product needs from 2 to {MAX_FACTORS} factors")
        self.factors = tuple(map(as_factor, factors))
        self.center = tuple(factor.center for factor in self.factors)
        if all(isinstance(factor, SmallGraph) for factor in self.factors):
            raise InputError(f"{self} is finite; one factor must be infinite")

    def __str__(self) -> str:
        return self._sign.join(
            f"({g})" if isinstance(g, _Product) else str(g) for g in self.factors
        )

    @property
    def knows_every_class(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        count = math.prod(len(g.vertex_classes) for g in self.factors)
        return count <= _MOST_CLASSES and all(g.knows_every_class for g in self.factors)

    @property
    def detour(self) -> float:  # pyright: ignore[reportIncompatibleVariableOverride]
        """The largest detour of any factor.

        In a Cartesian product, a path from u to v can first move in the factors in which v is
        nearer to the centre than u. In a strong product it moves in all factors at once.
        """
        return max(g.detour for g in self.factors)

    def distance(self, u: Vertex, v: Vertex) -> int:
        return self.distances_from(u)(v)

    def distances_from(self, v: Vertex) -> Callable[[Vertex], int]:
        parts = [cache(g.distances_from(a)) for g, a in zip(self.factors, v, strict=True)]
        return lambda u: self._combine(ask(a) for ask, a in zip(parts, u, strict=True))

    def within(self, budget: Budget) -> Self:
        graph = super().within(budget)
        graph.factors = tuple(factor.within(budget) for factor in self.factors)
        return graph

    def vertex(self, value: Vertex) -> Vertex:
        if not isinstance(value, Sequence) or len(value) != len(self.factors):
            raise InputError(
                f"a vertex of {self} is one vertex of each factor, not {quoted(value)}"
            )
        return tuple(g.vertex(part) for g, part in zip(self.factors, value, strict=True))

    def class_of(self, v: Vertex) -> Vertex:
        return tuple(g.class_of(part) for g, part in zip(self.factors, v, strict=True))

    def _representatives(self) -> list[Vertex]:
        classes = itertools.product(*(g.vertex_classes for g in self.factors))
        return list(map(self.class_of, itertools.islice(classes, _MOST_CLASSES)))

    def edge_class_of(self, v: Vertex, u: Vertex) -> Hashable:
        return tuple(
            (g.class_of(a),) if a == b else (g.class_of(a), g.edge_class_of(a, b))
            for g, a, b in zip(self.factors, v, u, strict=True)
        )


class Cartesian(_Product):
    """The Cartesian product of graphs, in which each step moves in exactly one factor.

    Distances add, so the factors' series of spheres multiply.

    Parameters
    ----------
    *factors
        From 2 to 12 graphs, at least one of them infinite. A finite one may be a list of edges or a
        networkx graph.

    Examples
    --------
    >>> from cascadelab.theory import Lattice, RegularTree
    >>> Cartesian(RegularTree(3), Lattice(1)).ball.leading_term
    9*2**t
    """

    _sign = " x "

    def _combine(self, distances: Iterable[int]) -> int:
        return sum(distances)

    def neighbors(self, v: Vertex) -> list[Vertex]:
        return [
            (*v[:i], w, *v[i + 1 :]) for i, g in enumerate(self.factors) for w in g.neighbors(v[i])
        ]

    def _spheres(self, roots: tuple[Vertex, ...]) -> Spheres:
        parts = [dict.fromkeys(part) for part in zip(*roots, strict=True)]
        if math.prod(map(len, parts)) > len(roots):  # The roots are not a product themselves.
            return super()._spheres(roots)
        return reduce(operator.mul, map(_factor_spheres, self.factors, parts))


class Strong(_Product):
    """The strong product of two graphs, in which a step moves in either factor or in both.

    A ball is therefore the product of a ball in each factor.

    Parameters
    ----------
    graph
        An infinite topology.
    finite
        A `SmallGraph`, a list of edges or a networkx graph.

    Examples
    --------
    >>> from cascadelab.theory import Lattice, path_graph
    >>> Strong(Lattice(1), path_graph(2)).ball.terms(3)
    [1, 6, 10]
    """

    _sign = " strong "

    def __init__(self, graph: Factor, finite: Factor) -> None:
        super().__init__(graph, finite)
        if not any(isinstance(factor, SmallGraph) for factor in self.factors):
            raise InputError(f"one factor of the strong product {self} must be finite")

    def _combine(self, distances: Iterable[int]) -> int:
        return max(distances)

    def neighbors(self, v: Vertex) -> list[Vertex]:
        moves = ([a, *g.neighbors(a)] for g, a in zip(self.factors, v, strict=True))
        return list(itertools.product(*moves))[1:]

    def _spheres(self, roots: tuple[Vertex, ...]) -> Spheres:
        # The infinite factor has the index i, and the finite one the index j.
        i, j = (1, 0) if isinstance(self.factors[0], SmallGraph) else (0, 1)
        graph, finite = self.factors[i], self.factors[j]
        assert isinstance(finite, SmallGraph)
        # Above a vertex h of the finite graph lies a ball around the roots that have reached h.
        # That is all of them after a while, so only the first few terms need correcting.
        settled = _factor_spheres(graph, (root[i] for root in roots)).partial_sums()
        balls = len(finite.vertices) * settled
        for h in finite.vertices:
            arrivals = [(finite.distance(root[j], h), root[i]) for root in roots]
            corrections = []
            for s in range(max(d for d, _ in arrivals)):
                arrived = [g for d, g in arrivals if d <= s]
                size = sum(graph.spheres_around(*arrived).coefficients(s + 1)) if arrived else 0
                corrections.append(size - settled.integer_at(s))
            balls += RationalSeries(corrections)
        return balls * RationalSeries([1, -1])
