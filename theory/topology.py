"""What every topology gives: growth sequences, their inverses, and the candidate set V_n.

Notation follows Sridhar and Poor. N_v(t) is the ball of radius t around v, and

    f(t) = sum over s <= t of |N_v(s)|,      f_vu(t) = sum over s <= t of |N_v(s) - N_u(s)|,

with f1 for neighbours u and v.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import sympy as sp

from .errors import InputError, quoted
from .evidence import Evidence
from .formula import exact
from .generating import GeneratingFunction
from .inputs import Scalar, whole_number
from .inverse import Inverse, Radius
from .sequence import GrowthSequence

Vertex = tuple[int, ...]

MAX_SEPARATION = 10_000
MAX_SYMBOLIC_SEPARATION = 100
MAX_LISTED_VERTICES = 2_000_000


class Topology(ABC):
    """An infinite graph that looks the same from every vertex and along every edge.

    A subclass supplies neighbours, distances and two generating functions; the rest is derived.
    """

    evidence = Evidence.PROVED

    @property
    @abstractmethod
    def center(self) -> Vertex:
        """The vertex v_0 around which V_n is built."""

    @abstractmethod
    def neighbors(self, v: Vertex) -> list[Vertex]:
        """The neighbours of v, in the order that breadth-first search follows."""

    @abstractmethod
    def distance(self, u: Vertex, v: Vertex) -> int:
        """The length of a shortest path."""

    @abstractmethod
    def _spheres(self) -> GeneratingFunction:
        """The sum of x^d(w, v) over all vertices w."""

    @abstractmethod
    def _pair_spheres(self, separation: Any) -> GeneratingFunction:
        """The sum of x^min(d(w, u), d(w, v)) over all vertices w; separation 1 is an edge."""

    @property
    def is_symbolic(self) -> bool:
        return bool(self.sphere.series.symbols)

    @cached_property
    def sphere(self) -> GrowthSequence:
        """The number of vertices at distance t."""
        return GrowthSequence("sphere", self._spheres(), self.evidence)

    @cached_property
    def ball(self) -> GrowthSequence:
        """|N(t)|, the number of vertices within distance t."""
        return GrowthSequence("ball", self.sphere.series.partial_sums(), self.evidence)

    @cached_property
    def f(self) -> GrowthSequence:
        """The number of signals from affected vertices up to time t, (3.4)."""
        return GrowthSequence("f", self.ball.series.partial_sums(), self.evidence)

    @cached_property
    def f1(self) -> GrowthSequence:
        """f_vu for neighbours."""
        return self._difference("f1", 1)

    def f_vu(self, separation: Any) -> GrowthSequence:
        """f_vu for a distance (on trees) or an offset (on lattices)."""
        return self._difference("f_vu", separation)

    def least_f_vu(self, distance: int, t: int) -> int | None:
        """A proved lower bound on f_vu(t) for every u and v at least this far apart, if any.

        f1 is not one in general: on bcc, second neighbours differ by less than first ones.
        """
        return None

    @cached_property
    def F(self) -> Inverse:
        return Inverse("F", self.f)

    @cached_property
    def F1(self) -> Inverse:
        return Inverse("F1", self.f1)

    def F_vu(self, separation: Any) -> Inverse:
        return Inverse("F_vu", self.f_vu(separation))

    @cached_property
    def r(self) -> Radius:
        """r(n) is r_n of Assumption 3.4."""
        return Radius("r", self.ball)

    def ball_distance_sum(self, power: Scalar = 1) -> GrowthSequence:
        """The sum of d(w, center)^power over the ball of radius t."""
        series, power = self.sphere.series, whole_number(power, "the power", 1, 20)
        for _ in range(power):
            series = series.times_index()
        return GrowthSequence(f"sum_d{power}", series.partial_sums(), self.evidence)

    def distance_sum(self, n: Scalar, power: Scalar = 1, vertex: Vertex | None = None) -> Any:
        """Appendix B's sum of d(w, vertex)^power over w in V_n.

        From the centre, which is the default, n may have any size; a symbolic n gives the leading
        term. From another vertex, V_n is listed.
        """
        over_ball, power = self.ball_distance_sum(power), whole_number(power, "the power")
        if vertex is not None:
            return sum(self.distance(w, vertex) ** power for w in self.candidates(n))
        if (size := exact(n, "n", positive=True)).free_symbols:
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

    def _difference(self, name: str, separation: Any) -> GrowthSequence:
        # |N_v - N_u| = |N_v or N_u| - |N_u|, and the union is a ball around two roots.
        excess = self._pair_spheres(separation) - self.sphere.series
        return GrowthSequence(name, excess.partial_sums().partial_sums(), self.evidence)

    def _separation(self, distance: Scalar) -> int:
        most = MAX_SYMBOLIC_SEPARATION if self.is_symbolic else MAX_SEPARATION
        return whole_number(distance, "the distance between u and v", 1, most)


def size_parameter(value: Scalar, name: str, least: int, most: int) -> Any:
    """A degree or a dimension: a whole number in range, or one symbol."""
    parameter = exact(value, name, integer=True, positive=True)
    if not parameter.is_Symbol:
        if parameter.free_symbols:
            raise InputError(f"{name} must be a whole number or one symbol, not {quoted(value)}")
        return whole_number(value, name, least, most)
    if parameter.name in ("j", "n", "t", "x", "z"):
        raise InputError(f"the formulas use j, n, t, x and z; choose another letter for {name}")
    return parameter


def numeric(parameter: Any) -> int:
    """The degree or dimension, where a symbol will not do."""
    if not isinstance(parameter, int):
        raise InputError(f"this needs a number in place of the symbol {quoted(parameter)}")
    return parameter
