"""Graphs that repeat in 1 to 5 directions, given by the edges of one cell."""

from __future__ import annotations

import math
import numbers
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy as sp
from flint import fmpz_mat

from .errors import InputError, Undecided, quoted
from .evidence import Evidence
from .inputs import Scalar, whole_number
from .monomials import Monomial
from .rational import RationalSeries
from .terms import Terms, fitted
from .topology import Topology, Vertex

if TYPE_CHECKING:
    from .certificate import Certificate
    from .net_layout import Layout
    from .net_prover import Proof, Prover
    from .net_symmetry import Orbits

MAX_DIMENSION, MAX_VERTICES, MAX_EDGES, MAX_SHIFT = 5, 3000, 30_000, 10_000


class PeriodicGraph(Topology):
    """Each edge (u, v, shift) joins u in every cell c to v in the cell c + shift.

    A vertex is its label followed by its cell. The centre is the first label, in cell 0.

    >>> honeycomb = PeriodicGraph([("a", "b", (0, 0)), ("a", "b", (1, 0)), ("a", "b", (0, 1))])
    >>> honeycomb.sphere
    sphere(t) = 3*t for t >= 1  [proved]
    """

    proof = "a checked certificate"
    knows_every_class = True

    def __init__(self, edges: Iterable[Any], name: str = "periodic graph") -> None:
        self.name, self._lists, rows = name, {}, {}
        for edge in edges if isinstance(edges, Iterable) else [edges]:
            u, v, shift = _read_edge(edge)
            self._lists.setdefault(u, {})[v, shift] = None
            self._lists.setdefault(v, {})[u, back := tuple(-a for a in shift)] = None
            if (v, u, back) not in rows:
                rows[u, v, shift] = None
            if len(rows) > MAX_EDGES or len(self._lists) > MAX_VERTICES:
                raise InputError(
                    f"a cell may have {MAX_VERTICES:,} vertices and {MAX_EDGES:,} edges at most"
                )
        if len(lengths := {len(shift) for _, _, shift in rows}) != 1:
            raise InputError(f"{self} needs edges, whose shifts all have the same length")
        self.dimension, self.labels = lengths.pop(), list(self._lists)
        self._numbers = {label: i for i, label in enumerate(self.labels)}
        self.numbered_edges = [[self._numbers[u], self._numbers[v], *shift] for u, v, shift in rows]
        self.center = self._in_cell_0(0)
        self._check_connected()

    def __str__(self) -> str:
        return self.name

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_prover"}

    def neighbors(self, v: Vertex) -> list[Vertex]:
        """In the order of the edges."""
        return [(w, *map(int.__add__, v[1:], shift)) for w, shift in self._lists[v[0]]]

    def vertex(self, value: Any) -> Vertex:
        """A label alone means cell 0."""
        by_text = {str(label): label for label in self.labels}
        if str(value) in by_text:
            return self._in_cell_0(self._numbers[by_text[str(value)]])
        parts: Any = value if isinstance(value, list | tuple) and value else [value]
        label, *cell = parts
        if str(label) not in by_text or len(cell) != self.dimension or not _are_whole(cell):
            some = ", ".join(map(quoted, self.labels[:4])) + ", ..." * (len(self.labels) > 4)
            raise InputError(
                f"{quoted(value)} is not a vertex of {self}; give a label ({some}), alone or "
                f"followed by the {self.dimension} coordinates of its cell"
            )
        return by_text[str(label)], *map(int, cell)

    def class_of(self, v: Vertex) -> Vertex:
        return self._in_cell_0(self._orbits.of_vertex[self._numbers[v[0]]])

    def ball_by_class(self, radius: int) -> dict[Vertex, tuple[int, int]]:
        # Within one cell no two vertices are more than c apart, so each label has a nearly equal
        # share of a ball: at least the mean at radius - c, and at most the mean at radius + c.
        m = len(self.labels)
        c = 2 * max(self._steps_to_cell)
        inner = self.ball(radius - c) if radius >= c else 0
        ends = -(-inner // m), self.ball(radius + c) // m
        shares = {self._in_cell_0(i): self._orbits.of_vertex.count(i) for i in self._firsts}
        return {v: (k * ends[0], k * ends[1]) for v, k in shares.items()}

    @property
    def ball_constant(self) -> Any:
        """The ball is asymptotic to this times t^dimension. The growth polytope proves it."""
        constant = self._prover.constant
        return sp.Rational(constant.numerator, constant.denominator)

    @property
    def ball_lead(self) -> tuple[Monomial, Evidence]:
        if self.evidence is Evidence.PROVED:
            return self.ball.lead, Evidence.PROVED
        return Monomial(self.ball_constant, sp.Integer(self.dimension), sp.S.One), Evidence.PROVED

    def search(self, radius: Scalar) -> list[int]:
        """The spheres up to this radius by plain breadth-first search, with no proof or formula."""
        roots = self._layout.inward(self._rows([self.center]))
        ball = self._layout.ball(roots, whole_number(radius, "the radius"), self.budget.megabytes)
        if ball is None:
            raise Undecided(
                f"a search of {self} to radius {radius} is past the budget, {self.budget}"
            )
        return ball.spheres

    def certificate(self, *roots: Any) -> Certificate:
        """A checked proof of the spheres around these vertices, by default the centre."""
        return self.proved(*roots).certificate

    def proved(self, *roots: Any) -> Proof:
        """The same, with the series that the checker derived from it."""
        found = self._prove(tuple(map(self.vertex, roots)) or (self.center,))
        if isinstance(found, list):
            raise Undecided(
                f"no certificate was found for {self} within {self.budget}; the search reached "
                f"t = {len(found) - 1:,}"
            )
        return found

    def spheres_around(self, *roots: Vertex) -> Any:
        if len(roots) == 2 and roots[1] in self.neighbors(roots[0]):
            # An edge and its reverse have the same two roots.
            arc = min(self._edge_class(*roots), self._edge_class(*roots[::-1]))
            u, v, *shift = self._orbits.arcs[arc]
            roots = (self._in_cell_0(u), (self.labels[v], *shift))
        return super().spheres_around(*roots)

    def _representatives(self) -> list[Vertex]:
        return list(map(self._in_cell_0, self._firsts))

    def _edge_class(self, v: Vertex, u: Vertex) -> Any:
        shift = map(int.__sub__, u[1:], v[1:])
        return self._orbits.of_arc[self._numbers[v[0]], self._numbers[u[0]], *shift]

    def _spheres(self, roots: tuple[Vertex, ...]) -> Any:
        if not isinstance(found := self._prove(roots), list):
            return found.series
        series = fitted(found)
        if isinstance(series, RationalSeries):
            lead = series.partial_sums().monomials(1)[0]
            if (lead.coefficient, lead.degree, lead.rate) != (
                self.ball_constant,
                self.dimension,
                1,
            ):
                return Terms(tuple(found))
        return series

    def _prove(self, roots: tuple[Vertex, ...]) -> Proof | list[int]:
        rows, megabytes = self._rows(roots), self.budget.megabytes
        return self._on_the_clock(lambda end: self._prover.prove(rows, megabytes, end))

    def _rows(self, roots: Iterable[Vertex]) -> Any:
        import numpy as np

        rows = [[self._numbers[v[0]], *v[1:]] for v in dict.fromkeys(roots)]
        if max(abs(a) for row in rows for a in row) > MAX_SHIFT:
            raise InputError(f"a root's cell may have coordinates up to {MAX_SHIFT:,}")
        return np.array(rows)

    @cached_property
    def _layout(self) -> Layout:
        import numpy as np

        from .net_layout import Layout

        return Layout(np.array(self.numbered_edges))

    @cached_property
    def _prover(self) -> Prover:
        from .net_prover import Prover

        return Prover(self._layout)

    @cached_property
    def _orbits(self) -> Orbits:
        from .net_symmetry import orbits

        return orbits(self._layout)

    @property
    def _firsts(self) -> list[int]:
        return list(dict.fromkeys(self._orbits.of_vertex))

    def _in_cell_0(self, number: int) -> Vertex:
        return self.labels[number], *[0] * self.dimension

    def _check_connected(self) -> None:
        """A spanning tree of the labels must exist, and the other edges must reach every cell."""
        start = self._in_cell_0(0)
        reached, queue, loops, self._steps_to_cell = {start[0]: start}, [(start, 0)], set(), [0]
        for v, steps in queue:
            for w in self.neighbors(v):
                if w[0] in reached:
                    loops.add(tuple(map(int.__sub__, w[1:], reached[w[0]][1:])))
                else:
                    reached[w[0]] = w
                    queue.append((w, steps + 1))
                    self._steps_to_cell.append(steps + 1)
        if missed := [label for label in self.labels if label not in reached]:
            raise InputError(
                f"{self} is disconnected: no path joins {quoted(start[0])} to {quoted(missed[0])}"
            )
        form, d = fmpz_mat(list(map(list, loops))).hnf(), self.dimension
        if (rank := form.rank()) < d:
            raise InputError(
                f"{self} is disconnected: its pieces extend in {rank} of {d} dimensions"
            )
        if (copies := math.prod(int(form[i, i]) for i in range(d))) > 1:
            raise InputError(
                f"{self} is disconnected: it is {copies:,} interwoven copies of one net"
            )


def _read_edge(edge: Any) -> tuple[Hashable, Hashable, tuple[int, ...]]:
    try:
        u, v, shift = edge
        shift = list(shift) if isinstance(shift, Iterable) else [shift]
        hash((u, v))
    except (TypeError, ValueError):
        raise InputError(f"an edge must be (label, label, shift), not {quoted(edge)}") from None
    if not 1 <= len(shift) <= MAX_DIMENSION or not _are_whole(shift):
        raise InputError(f"a shift must be 1 to {MAX_DIMENSION} integers, not {quoted(shift)}")
    if max(map(abs, shift)) > MAX_SHIFT:
        raise InputError(f"the shift {quoted(shift)} is past the limit of {MAX_SHIFT:,}")
    if u == v and not any(shift):
        raise InputError(f"the edge {quoted(edge)} joins a vertex to itself")
    return u, v, tuple(map(int, shift))


def _are_whole(values: Sequence[Any]) -> bool:
    return all(isinstance(a, int | numbers.Integral) for a in values)
