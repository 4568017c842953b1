"""The part of a graph that a simulation has met so far, for a graph that lists neighbours."""

from collections.abc import Hashable

import numpy as np

from ...theory import InputError, Topology
from ...theory.topologies.base import MAX_LISTED_VERTICES
from ...theory.topologies.search import one_sided
from ..core.arrays import with_room
from .adjacency import UNLISTED, Adjacency


def too_many_to_list(graph: Topology) -> InputError:
    return InputError(
        f"this would list more than {MAX_LISTED_VERTICES:,} vertices of {graph}; "
        "use a smaller n, a stronger channel or a time limit"
    )


class Atlas:
    """The explored part of a graph. Vertices are numbered as they are met; the centre is 0."""

    def __init__(self, graph: Topology) -> None:
        self.graph = graph
        self.vertices: list[Hashable] = []
        self._numbers: dict[Hashable, int] = {}
        self._start, self._stop = np.full(1, UNLISTED), np.full(1, UNLISTED)
        self._target, self._edges = np.zeros(0, np.uint32), 0
        self._lists: dict[int, dict[int, None]] = {}
        self._listed_by: list[int] = []
        self.number(graph.center)

    @property
    def adjacency(self) -> Adjacency:
        size = len(self.vertices)
        self._start, self._stop = (with_room(a, size, UNLISTED) for a in (self._start, self._stop))
        return Adjacency(self._start[:size], self._stop[:size], self._target[: self._edges])

    def expand(self, v: int) -> None:
        """List the neighbours of vertex number v."""
        listed = dict.fromkeys(map(self.number, self.graph.neighbors(self.vertices[v])))
        self._check_symmetry(v, listed)
        start, self._edges = self._edges, self._edges + len(listed)
        self._target = with_room(self._target, self._edges, 0)
        starts, stops, _ = self.adjacency
        self._target[start : self._edges] = list(listed)
        starts[v], stops[v] = start, self._edges

    def distance_to(self, v: int) -> int:
        return self.graph.distance(self.vertices[0], self.vertices[v])

    def number(self, label: Hashable) -> int:
        """The vertex's number. One that is met for the first time gets the next."""
        number = self._numbers.setdefault(label, len(self.vertices))
        if number == len(self.vertices):
            if number >= MAX_LISTED_VERTICES:
                raise too_many_to_list(self.graph)
            self.vertices.append(label)
            self._listed_by.append(0)
        return number

    def _check_symmetry(self, v: int, listed: dict[int, None]) -> None:
        """Among the vertices expanded so far, those that v lists must be those that list v."""
        earlier = [w for w in listed if w in self._lists]
        if len(earlier) != self._listed_by[v] or not all(v in self._lists[w] for w in earlier):
            w = next(w for w, theirs in self._lists.items() if (v in theirs) != (w in listed))
            raise one_sided(self.vertices[v], self.vertices[w])
        self._lists[v] = listed
        for w in listed:
            self._listed_by[w] += 1
