"""Graphs that repeat in 1 to 5 directions, given by the edges of one cell."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy as sp

from ..errors import InputError, Undecided, quoted
from ..evidence import Evidence
from ..exact.decimals import Scalar
from ..exact.inputs import whole_number
from ..series.fitting import Terms, fitted
from ..series.monomials import Monomial
from ..series.rational import RationalSeries
from ..topologies.base import Spheres, Topology, Vertex
from .pieces import Edge, Piece, arcs_of, neighbors, pieces, reverse

if TYPE_CHECKING:
    from .checker import Certificate
    from .layout import Array, Layout
    from .prover import Proof, Prover
    from .symmetry import Orbits

MAX_DIMENSION, MAX_VERTICES, MAX_EDGES, MAX_SHIFT = 5, 3000, 30_000, 10_000
MAX_PIECES = 200


class PeriodicGraph(Topology):
    """A graph that repeats in 1 to 5 directions. A checked certificate proves its growth.

    A vertex is its label followed by the coordinates of its cell. The centre is the first label, in
    cell 0. If the edges make several disconnected copies of one net, the graph is the copy that
    contains the centre, as its name and `notes` then say.

    Parameters
    ----------
    edges
        Triples (u, v, shift). Each joins the label u in every cell c to v in the cell c + shift.
    name
        The name that results show.

    Examples
    --------
    >>> honeycomb = PeriodicGraph([("a", "b", (0, 0)), ("a", "b", (1, 0)), ("a", "b", (0, 1))])
    >>> honeycomb.sphere
    sphere(t) = 3*t for t >= 1  [proved]
    """

    proof = "a checked certificate"
    knows_every_class = True
    notes: tuple[str, ...]

    def __init__(self, edges: Iterable[Any], name: str = "periodic graph") -> None:
        self.name, self.notes, self._which_piece = name, (), ""
        rows = _distinct_edges(edges, name)
        self._lists = arcs_of(rows)
        first, *others = pieces(self._lists)
        if others or first.copies > 1:
            self._describe_piece(first, others)
            rows = _distinct_edges(first.edges(rows), name)
            self._lists = arcs_of(rows)
        self._piece = first
        self.dimension, self.labels = len(first.basis), list(self._lists)
        self._numbers = {label: i for i, label in enumerate(self.labels)}
        self.numbered_edges = [[self._numbers[u], self._numbers[v], *shift] for u, v, shift in rows]
        self.center = self._in_cell_0(0)

    def __str__(self) -> str:
        return self.name + self._which_piece

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_prover"}

    def neighbors(self, v: Vertex) -> list[Vertex]:
        """The neighbours, in the order in which the edges were given."""
        return neighbors(self._lists, v)

    def vertex(self, value: Any) -> Vertex:
        """Read a label followed by its cell. A label alone means the vertex in cell 0."""
        by_text = {str(label): label for label in self.labels}
        if str(value) in by_text:
            return self._in_cell_0(self._numbers[by_text[str(value)]])
        parts: Any = value if isinstance(value, list | tuple) and value else [value]
        label, *cell = parts
        if str(label) not in by_text or len(cell) != self.dimension or not _are_whole(cell):
            some = ", ".join(map(quoted, self.labels[:4]))
            if len(self.labels) > 4:
                some += ", ..."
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
        c = 2 * self._piece.depth
        inner = self.ball(radius - c) if radius >= c else 0
        ends = -(-inner // m), self.ball(radius + c) // m
        shares = {self._in_cell_0(i): self._orbits.of_vertex.count(i) for i in self._firsts}
        return {v: (k * ends[0], k * ends[1]) for v, k in shares.items()}

    @property
    def ball_constant(self) -> sp.Expr:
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

    def resembles(self, other: PeriodicGraph) -> bool:
        """Whether this may be a copy of the other, judged by the sizes of the first spheres."""
        return self._piece.resembles(other._piece)

    def certificate(self, *roots: Vertex) -> Certificate:
        """A checked proof of the spheres around these vertices, by default the centre."""
        return self.proved(*roots).certificate

    def proved(self, *roots: Vertex) -> Proof:
        """A certificate for these roots, together with the series that the checker derived."""
        found = self._prove(tuple(map(self.vertex, roots)) or (self.center,))
        if isinstance(found, list):
            raise Undecided(
                f"no certificate was found for {self} within {self.budget}; the search reached "
                f"t = {len(found) - 1:,}"
            )
        return found

    def spheres_around(self, *roots: Vertex) -> Spheres:
        if len(roots) == 2 and roots[1] in self.neighbors(roots[0]):
            # An edge and its reverse have the same two roots.
            arc = min(self.edge_class_of(*roots), self.edge_class_of(*roots[::-1]))
            u, v, *shift = self._orbits.arcs[arc]
            roots = (self._in_cell_0(u), (self.labels[v], *shift))
        return super().spheres_around(*roots)

    def _representatives(self) -> list[Vertex]:
        return list(map(self._in_cell_0, self._firsts))

    def edge_class_of(self, v: Vertex, u: Vertex) -> int:
        shift = map(int.__sub__, u[1:], v[1:])
        return self._orbits.of_arc[self._numbers[v[0]], self._numbers[u[0]], *shift]

    def _spheres(self, roots: tuple[Vertex, ...]) -> Spheres:
        if not isinstance(found := self._prove(roots), list):
            return found.series
        series = fitted(found)
        if isinstance(series, RationalSeries):
            lead = series.partial_sums().monomials(1)[0]
            proved_lead = (self.ball_constant, self.dimension, 1)
            if (lead.coefficient, lead.degree, lead.rate) != proved_lead:
                return Terms(tuple(found))
        return series

    def _prove(self, roots: tuple[Vertex, ...]) -> Proof | list[int]:
        """A proof, or the sizes of the spheres that were reached before the budget ran out."""
        rows, megabytes = self._rows(roots), self.budget.megabytes
        return self._on_the_clock(lambda end: self._prover.prove(rows, megabytes, end))

    def _rows(self, roots: Iterable[Vertex]) -> Array:
        import numpy as np

        rows = [[self._numbers[v[0]], *v[1:]] for v in dict.fromkeys(roots)]
        if max(abs(a) for row in rows for a in row) > MAX_SHIFT:
            raise InputError(f"a root's cell may have coordinates up to {MAX_SHIFT:,}")
        return np.array(rows)

    @cached_property
    def _layout(self) -> Layout:
        import numpy as np

        from .layout import Layout

        return Layout(np.array(self.numbered_edges))

    @cached_property
    def _prover(self) -> Prover:
        from .prover import Prover

        return Prover(self._layout)

    @cached_property
    def _orbits(self) -> Orbits:
        from .symmetry import orbits

        return orbits(self._layout)

    @property
    def _firsts(self) -> list[int]:
        return list(dict.fromkeys(self._orbits.of_vertex))

    def _in_cell_0(self, number: int) -> Vertex:
        return self.labels[number], *[0] * self.dimension

    def _describe_piece(self, first: Piece, others: list[Piece]) -> None:
        """Say which piece of a disconnected graph is kept, or refuse if the choice matters."""
        if len(others) >= MAX_PIECES:
            raise InputError(f"{self} is disconnected, and its cell has over {MAX_PIECES} pieces")
        for other in others:
            if not first.resembles(other):
                raise InputError(
                    f"{self} is disconnected: no path joins {quoted(first.start)} to "
                    f"{quoted(other.start)}, and their pieces are not copies of one net"
                )
        if not first.basis:
            raise InputError(f"{self} is disconnected, and its pieces are finite")
        count = sum(piece.copies for piece in [first, *others])
        if count < math.inf:
            copies = f"{count:,} interwoven copies"
        else:
            copies = f"infinitely many {len(first.basis)}-periodic copies"
        self._which_piece = f" (the centre's piece, one of {copies})"
        note = f"{self.name} is disconnected, and these results are for the centre's piece."
        if others:
            note += " The other pieces are taken for copies of it, since their first spheres agree."
        if first.copies > 1:
            note += f" Its cells are counted along {', '.join(map(str, first.basis))}."
        self.notes = (note,)


def _distinct_edges(edges: Iterable[Any], name: str) -> list[Edge]:
    """Each edge once, in the direction and the place in which it first comes."""
    rows: dict[Edge, None] = {}
    labels = set()
    for edge in edges if isinstance(edges, Iterable) else [edges]:
        u, v, shift = _read_edge(edge)
        if (v, u, reverse(shift)) not in rows:
            rows[u, v, shift] = None
        labels.update((u, v))
        check_cell_size(len(labels), len(rows))
    if len({len(shift) for _, _, shift in rows}) != 1:
        raise InputError(f"{name} needs edges, whose shifts all have the same length")
    return list(rows)


def check_cell_size(vertices: int, edges: int) -> None:
    if vertices > MAX_VERTICES or edges > MAX_EDGES:
        raise InputError(
            f"a cell may have {MAX_VERTICES:,} vertices and {MAX_EDGES:,} edges at most"
        )


def _read_edge(edge: Any) -> Edge:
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
