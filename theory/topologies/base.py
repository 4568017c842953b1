"""What every topology gives: growth sequences, their inverses, and the candidate set V_n.

Notation follows Sridhar and Poor. N_v(t) is the ball of radius t around v, and

    f_v(t) = sum over s <= t of |N_v(s)|,      f_vu(t) = sum over s <= t of |N_v(s) - N_u(s)|.

f is f_v at the centre, and f1 is f_vu along the first class of edges. Two vertices, or two edges,
are in the same *class* if a known symmetry of the graph takes one to the other.
"""

from __future__ import annotations

import copy
import math
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Self, TypeVar

import sympy as sp

from ..errors import InputError
from ..evidence import Evidence
from ..exact.decimals import Scalar
from ..exact.formula import exact
from ..exact.inputs import whole_number
from ..series.fitting import Terms, fitted
from ..series.generating import GeneratingFunction
from ..series.inverse import Inverse, Radius
from ..series.monomials import Monomial
from ..series.rational import RationalSeries
from ..series.sequence import GrowthSequence
from . import search
from .search import Budget, Vertex

if TYPE_CHECKING:
    from .overlaps import Minorant

MAX_LISTED_VERTICES = 2_000_000
MAX_SEARCHED_TERMS = 10_000

Spheres = RationalSeries | GeneratingFunction | Terms
"""The number of vertices at each distance from some roots: a series, or just its first terms."""

_T = TypeVar("_T")


class Topology(ABC):
    """An infinite, connected, locally finite graph with a centre.

    A subclass must supply `center` and `neighbors`. Its growth is then found by search, and is
    marked as fitted. To have it marked as proved, override `_spheres` and return a proved series.

    Examples
    --------
    >>> class Line(Topology):
    ...     center = 0
    ...
    ...     def neighbors(self, v):
    ...         return [v + 1, v - 1]
    >>> Line().candidates(5), Line().distance(-2, 3)
    ([0, 1, -1, 2, -2], 5)
    """

    center: Vertex
    """The vertex v_0 around which V_n is built."""
    budget = Budget()
    proof = "its structure"
    """How this kind of graph's series are proved, in words that follow "proved by"."""
    knows_every_class = False
    """Whether a symmetry takes each vertex to one of `vertex_classes`, and each edge likewise."""
    detour: float = math.inf
    """Some shortest path from u to v goes at most this much farther from the centre than both."""

    @abstractmethod
    def neighbors(self, v: Vertex) -> list[Vertex]:
        """The neighbours of v, in the order that breadth-first search follows."""

    def distance(self, u: Vertex, v: Vertex) -> int:
        """The length of a shortest path."""
        return search.Distances(self.neighbors, u, self.budget.vertices)(v)

    def distances_from(self, v: Vertex) -> Callable[[Vertex], int]:
        """A function that gives the distance from v. Its calls may share one search."""
        return partial(self.distance, v)

    def vertex(self, value: Vertex) -> Vertex:
        """Turn a user's description of a vertex into that vertex, or raise InputError."""
        self.distance(self.center, value)
        return value

    def around(self, v: Vertex) -> Self:
        """The same graph with v as its centre."""
        graph = copy.copy(self)
        for name in ("sphere", "ball", "f", "f1", "F", "F1", "r", "vertex_classes", "edge_classes"):
            vars(graph).pop(name, None)
        vars(graph).update(center=self.vertex(v), _counts=self._counts)
        return graph

    def within(self, budget: Budget) -> Self:
        """The same graph with another budget for its searches, which start afresh."""
        graph = self.around(self.center)
        vars(graph).update(budget=budget, _counts={}, _seconds_spent=0.0)
        return graph

    def class_of(self, v: Vertex) -> Vertex:
        """The vertex that represents v's class. If no symmetry is known, that is v itself."""
        return v

    def _representatives(self) -> list[Vertex]:
        """One vertex from each class, or from some classes if they are not all known."""
        return [self.class_of(self.center)]

    def edge_class_of(self, v: Vertex, u: Vertex) -> Hashable:
        """A label that two directed edges share only if a symmetry takes one to the other."""
        return v, u

    @cached_property
    def vertex_classes(self) -> list[Vertex]:
        """One vertex of each class, the centre first. Two classes may still grow alike."""
        own = self.class_of(self.center)
        return [self.center, *(v for v in self._representatives() if v != own)]

    @cached_property
    def edge_classes(self) -> list[tuple[Vertex, Vertex]]:
        """One directed edge (v, u) of each class."""
        classes: dict[Hashable, tuple[Vertex, Vertex]] = {}
        for v in self.vertex_classes:
            for u in self.neighbors(v):
                classes.setdefault(self.edge_class_of(v, u), (v, u))
        return list(classes.values())

    def ball_by_class(self, radius: int) -> dict[Vertex, tuple[int, int]]:
        """For each class, a lower and an upper bound on its number of vertices within the radius.

        The result is empty if no such bounds are known.
        """
        return {}

    def spheres_around(self, *roots: Vertex) -> Spheres:
        """The series of the number of vertices at each distance from the nearest root."""
        roots = tuple(dict.fromkeys(roots))
        if len(roots) == 1 and roots[0] != self.center:
            alike = self.class_of(roots[0])
            roots = (self.center if alike == self.class_of(self.center) else alike,)
        if (key := frozenset(roots)) not in self._counts:
            self._counts[key] = self._spheres(roots)
        return self._counts[key]

    def _spheres(self, roots: tuple[Vertex, ...]) -> Spheres:
        """Compute the series for `spheres_around`. By default, fit a recurrence to a search."""
        terms = [shell.total() for shell in self._search(roots, {})]
        # Until each root's ball has reached the others, the terms say nothing of later ones.
        apart = max(self.distance(roots[0], root) for root in roots)
        return fitted(terms) if len(terms) > apart else Terms(tuple(terms))

    def _search(self, roots: Iterable[Vertex], marks: dict[Vertex, int]) -> list[Counter[int]]:
        """Search outwards from the roots, and count the vertices of each sphere by their marks.

        `marks` gives a set of bits for vertices at distance 1. Each later vertex inherits the bits
        of all its neighbours in the sphere before.
        """

        def run(deadline: float) -> list[Counter[int]]:
            tallies = self._tallies(roots, marks, deadline)
            return list(map(Counter, islice(tallies, MAX_SEARCHED_TERMS)))

        return self._on_the_clock(run)

    def _tallies(
        self, roots: Iterable[Vertex], marks: dict[Vertex, int], deadline: float
    ) -> Iterator[Mapping[int, int]]:
        found = search.shells(
            self.neighbors, dict.fromkeys(roots, 0), self.budget.vertices, deadline
        )
        for t, shell in enumerate(found):
            if not shell:
                raise InputError(f"{self} is finite, and growth needs an infinite graph")
            if t == 1:
                shell.update(marks)
            yield Counter(shell.values())

    _seconds_spent = 0.0

    def _on_the_clock(self, run: Callable[[float], _T]) -> _T:
        """Call `run` with the time at which the budget ends, and charge its time to the budget."""
        start = time.monotonic()
        try:
            return run(start + self.budget.seconds - self._seconds_spent)
        finally:
            vars(self)["_seconds_spent"] = self._seconds_spent + time.monotonic() - start

    @cached_property
    def _counts(self) -> dict[frozenset[Vertex], Spheres]:
        """The series that are already known, by their set of roots."""
        return {}

    is_symbolic = False

    @property
    def evidence(self) -> Evidence:
        """How the spheres around the centre are known."""
        return self.sphere.evidence

    @cached_property
    def sphere(self) -> GrowthSequence:
        """The number of vertices at distance t."""
        return GrowthSequence("sphere", self.spheres_around(self.center))

    @cached_property
    def ball(self) -> GrowthSequence:
        """|N(t)|, the number of vertices within distance t."""
        return GrowthSequence("ball", self.sphere.series.partial_sums())

    @property
    def ball_lead(self) -> tuple[Monomial, Evidence] | None:
        """The leading term of the ball's size and how it is known, or None if it is not known."""
        return None if self.ball.known else (self.ball.lead, self.evidence)

    @cached_property
    def f(self) -> GrowthSequence:
        """The number of signals from affected vertices up to time t: the paper's (3.4)."""
        return self.f_at(self.center)

    @cached_property
    def f1(self) -> GrowthSequence:
        """f_vu for the first of `edge_classes`."""
        return self.f_between(*self.edge_classes[0], name="f1")

    def f_at(self, v: Vertex) -> GrowthSequence:
        """f_v, the number of signals from affected vertices up to time t if v is the source."""
        return GrowthSequence("f", self.spheres_around(v).partial_sums().partial_sums())

    def f_between(self, v: Vertex, u: Vertex, name: str = "f_vu") -> GrowthSequence:
        """f_vu, the number of signals up to time t that are affected from v but not from u."""
        if v == u:
            raise InputError("f_vu needs two different vertices")
        other = self.spheres_around(u)
        return difference(name, self.spheres_around(v, u), other)

    def f_vu(self, separation: Any) -> GrowthSequence:
        """f_vu from the centre to a vertex. Trees take a distance, and lattices an offset."""
        return self.f_between(self.center, self.vertex(separation))

    def least_f_vu(self, distance: int, t: int) -> int:
        """A proved lower bound on f_vu(t) for every u and v at least this far apart.

        It needs f to be proved the same at every vertex. f1 is no such bound in general: on bcc,
        second neighbours differ by less than first ones.
        """
        return self._minorant.at(distance, t)

    @property
    def least_f_vu_settles(self) -> float:
        """The time after which `least_f_vu` stops growing for pairs that are close together."""
        return self._minorant.last

    @cached_property
    def _minorant(self) -> Minorant:
        from .overlaps import Minorant  # It loads NumPy, which the formulas do not need.

        assert self.knows_every_class
        return Minorant(self.neighbors, self.vertex_classes, self.f.integer_at)

    @cached_property
    def F(self) -> Inverse:
        """The inverse of f: F(z) is the least integer t with f(t) >= z."""
        return Inverse("F", self.f)

    @cached_property
    def F1(self) -> Inverse:
        """The inverse of f1."""
        return Inverse("F1", self.f1)

    def F_vu(self, separation: Any) -> Inverse:
        """The inverse of f_vu, for the vertex that `separation` describes."""
        return Inverse("F_vu", self.f_vu(separation))

    @cached_property
    def r(self) -> Radius:
        """r(n) is the largest radius whose ball has at most n vertices: r_n of Assumption 3.4."""
        return Radius("r", self.ball)

    def ball_distance_sum(self, power: Scalar = 1) -> GrowthSequence:
        """The sum of d(w, center)^power over the ball of radius t."""
        series, power = self.sphere.series, whole_number(power, "the power", 1, 20)
        for _ in range(power):
            series = series.times_index()
        return GrowthSequence(f"sum_d{power}", series.partial_sums())

    def distance_sum(self, n: Scalar, power: Scalar = 1, vertex: Vertex | None = None) -> Any:
        """Appendix B's sum of d(w, vertex)^power over w in V_n.

        From the centre, which is the default, n may have any size; a symbolic n gives the leading
        term. From another vertex, V_n is listed.
        """
        over_ball, power = self.ball_distance_sum(power), whole_number(power, "the power")
        if vertex is not None:
            return sum(self.distance(w, vertex) ** power for w in self.candidates(n))
        if (size := exact(n, "n")).free_symbols:
            mean = over_ball.lead.coefficient / self.ball.lead.coefficient
            radius = self.r.leading_term.subs(self.r.variable, size)
            return sp.combsimp(mean) * size * radius**power
        r = self.r(n)
        return over_ball(r) + (int(size) - self.ball(r)) * (r + 1) ** power

    def candidates(self, n: Scalar) -> list[Vertex]:
        """V_n: the first n vertices that breadth-first search from the centre meets."""
        n = whole_number(n, "the number of vertices to list", 1, MAX_LISTED_VERTICES)
        order, seen = [self.center], {self.center}
        for v in order:
            if len(order) >= n:
                break
            fresh = [w for w in self.neighbors(v) if w not in seen]
            seen.update(fresh)
            order += fresh
        return order[:n]


def difference(name: str, both: Any, other: Any) -> GrowthSequence:
    """f_vu, from the spheres around the pair and around u: |N_v - N_u| = |N_v or N_u| - |N_u|."""
    return GrowthSequence(name, (both - other).partial_sums().partial_sums())


class Symmetric(Topology):
    """A graph that looks the same from every vertex and along every edge."""

    knows_every_class = True

    def class_of(self, v: Vertex) -> Vertex:
        return self.center

    def edge_class_of(self, v: Vertex, u: Vertex) -> Hashable:
        return None
