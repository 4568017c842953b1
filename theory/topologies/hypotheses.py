"""How growth varies over a graph, and whether the papers' hypotheses hold on it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..evidence import Evidence
from ..series.fitting import LEAST_PREDICTED
from ..series.sequence import GrowthSequence
from .base import Topology, Vertex
from .overlaps import Differences, differences

_SEARCHED, _COMPARED = 3000, 600
_MOST_PLACES = 24


class Kind(NamedTuple):
    """A growth sequence, with one vertex (v,) or directed edge (v, u) of each class that has it."""

    sequence: GrowthSequence
    places: list[tuple[Vertex, ...]]


@dataclass(frozen=True)
class Finding:
    """Whether one of the papers' hypotheses holds on a graph, and why."""

    statement: str
    evidence: Evidence
    reason: str

    def _data(self) -> dict[str, Any]:
        return dict(vars(self))


class Survey:
    """f at each class of vertices, f1 along each class of edges, and the four hypotheses."""

    def __init__(self, graph: Topology) -> None:
        self.graph = graph

    @cached_property
    def vertices(self) -> list[Kind]:
        return _kinds(((v,), self.graph.f_at(v)) for v in self.graph.vertex_classes)

    @cached_property
    def edges(self) -> list[Kind]:
        graph = self.graph
        return _kinds((edge, graph.f_between(*edge, name="f1")) for edge in graph.edge_classes)

    @cached_property
    def findings(self) -> dict[str, Finding]:
        return {
            "same_f": self.same_f,
            "same_f1": self._same("f1 is the same along every edge", self.edges),
            "f1_is_least": self._f1_is_least(),
            "no_twins": self._no_twins(),
        }

    @cached_property
    def same_f(self) -> Finding:
        statement, graph = "f is the same at every vertex", self.graph
        if graph.knows_every_class and len(graph.vertex_classes) == 1:
            return Finding(statement, Evidence.PROVED, "every vertex is like every other")
        finding = self._same(statement, self.vertices)
        if finding.evidence is Evidence.UNDECIDED:
            listed = {(v,): np.cumsum(table.balls).tolist() for v, table in self._tables.items()}
            return _witness(statement, "f", listed) or finding
        return finding

    def _same(self, statement: str, kinds: list[Kind]) -> Finding:
        sequences = [kind.sequence for kind in kinds]
        proved = all(sequence.evidence is Evidence.PROVED for sequence in sequences)
        # Two rational series that differ do so within the sum of their degrees.
        count = 2 * max(len(side) for s in sequences for side in s.series.sides) if proved else 0
        listed = {
            kind.places[0]: kind.sequence.series.coefficients(count or _exact_count(kind.sequence))
            for kind in kinds
        }
        if found := _witness(statement, sequences[0].name, listed):
            return found
        if not self.graph.knows_every_class:
            return Finding(statement, Evidence.UNDECIDED, "it holds near the centre")
        if len(kinds) > 1 or sequences[0].known is not None:
            return Finding(statement, Evidence.UNDECIDED, "it holds for the first terms")
        return Finding(statement, sequences[0].evidence, "every class has the same series")

    def _f1_is_least(self) -> Finding:
        statement = "f_vu is never below the least f1"
        statement += "" if self.graph.knows_every_class else " near the centre"
        last = min(table.sizes.shape[1] for table in self._tables.values())
        sums = {v: table.sizes[:, :last].cumsum(1) for v, table in self._tables.items()}
        for t in range(last):
            # Around each v, find the least f_vu(t) among neighbours and among other vertices.
            pairs = []
            for v, table in self._tables.items():
                for group in (table.distances == 1, table.distances > 1):
                    known = np.flatnonzero(group & (table.sizes[:, t] >= 0))
                    if known.size:
                        i = known[sums[v][known, t].argmin()]
                        pairs.append((int(sums[v][i, t]), table.distances[i], v, table.vertices[i]))
            if not pairs:  # The degree is past what the search can list.
                return Finding(statement, Evidence.UNDECIDED, "the search reached no pair")
            f1 = [size for size, d, _, _ in pairs if d == 1]
            f1 += [s.integer_at(t) for s, _ in self.edges if t < _exact_count(s)]
            size, _, v, u = min(pairs, key=lambda pair: pair[0])
            if size < min(f1):
                reason = f"f_vu({t}) = {size} for v = {v} and u = {u}, where f1({t}) >= {min(f1)}"
                return Finding(statement, Evidence.REFUTED, reason)
        return Finding(
            statement, Evidence.UNDECIDED, f"it holds for near pairs up to t = {last - 1}"
        )

    def _no_twins(self) -> Finding:
        statement = "no two vertices have equal balls"
        for v, table in self._tables.items():
            if twin := _twin(self.graph, table):
                reason = f"{v} and {twin[0]} from t = {twin[1]} on, so the source is unidentifiable"
                return Finding(statement, Evidence.REFUTED, reason)
        if (last := min(len(table.balls) for table in self._tables.values()) - 1) == 0:
            return Finding(statement, Evidence.UNDECIDED, "the search reached no ball")
        return Finding(statement, Evidence.UNDECIDED, f"it holds for near pairs up to t = {last}")

    @cached_property
    def _tables(self) -> dict[Vertex, Differences]:
        graph = self.graph
        near = [] if graph.knows_every_class else graph.candidates(_MOST_PLACES // 2)
        places = list(dict.fromkeys([*graph.vertex_classes, *near]))[:_MOST_PLACES]
        return {v: _near(graph, v) for v in places}


def center_has_twin(graph: Topology) -> bool:
    """Whether a short search finds a vertex whose balls are eventually those of the centre.

    On a finite graph all balls are eventually equal, so small finite graphs count as having none.
    """
    if len(graph.candidates(_SEARCHED)) < _SEARCHED:
        return False
    return _twin(graph, _near(graph, graph.center)) is not None


def _near(graph: Topology, v: Vertex) -> Differences:
    return differences(graph.neighbors, v, _SEARCHED, _COMPARED)


def _twin(graph: Topology, table: Differences) -> tuple[Vertex, int] | None:
    """A vertex u and a time at which N_v(t) lies within N_u(t), and is as large."""
    for t, i in np.argwhere(table.sizes[1:].T == 0)[:20].tolist():
        if _near(graph, u := table.vertices[i + 1]).balls[t : t + 1] == [table.balls[t]]:
            return u, t
    return None


def _kinds(found: Iterable[tuple[tuple[Vertex, ...], GrowthSequence]]) -> list[Kind]:
    """Group the vertices or edges that have the same sequence."""
    kinds: dict[Hashable, Kind] = {}
    for place, sequence in found:
        kind = kinds.setdefault((sequence.series, sequence.evidence), Kind(sequence, []))
        kind.places.append(place)
    return list(kinds.values())


def _exact_count(sequence: GrowthSequence) -> int:
    """How many of the first terms can be used without relying on a fitted recurrence."""
    if sequence.fit:
        return min(sequence.known or LEAST_PREDICTED, LEAST_PREDICTED)
    return sequence.known or 100


def _witness(
    statement: str, name: str, listed: dict[tuple[Vertex, ...], list[int]]
) -> Finding | None:
    """Refute the statement at the first time when two of the lists differ, if they ever do."""
    for t in range(max(map(len, listed.values()))):
        values = {terms[t]: place for place, terms in reversed(listed.items()) if t < len(terms)}
        if len(values) > 1:
            a, b = (f"{k} at {' - '.join(map(str, values[k]))}" for k in (min(values), max(values)))
            return Finding(statement, Evidence.REFUTED, f"{name}({t}) is {a}, and {b}")
    return None
