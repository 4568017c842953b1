"""Cayley graphs, from a group's multiplication."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, partial
from threading import Lock
from typing import Any

from ..errors import InputError, Undecided, quoted
from .base import Vertex
from .implicit_graph import ImplicitGraph
from .search import Distances, Neighbors


class CayleyGraph(ImplicitGraph):
    """The graph of a group, in which each element g is joined to g s for each generator s.

    Its growth is fitted to a search.

    Parameters
    ----------
    identity
        The group's identity, which is the centre. Each element must have one hashable form.
    generators
        The generators, together with their inverses.
    multiply
        ``multiply(g, s)`` returns the product of an element and a generator.
    distance
        Optionally, ``distance(g, h)`` returns the distance in the graph, which saves searches.
    name
        The name that results show.

    Examples
    --------
    >>> CayleyGraph(0, [2, -2, 3, -3], lambda g, s: g + s).sphere.terms(5)
    [1, 4, 8, 6, 6]
    """

    knows_every_class = True

    def __init__(
        self,
        identity: Hashable,
        generators: Iterable[Hashable],
        multiply: Callable[[Vertex, Vertex], Hashable],
        distance: Callable[[Vertex, Vertex], int] | None = None,
        name: str = "Cayley graph",
    ) -> None:
        steps = list(generators)
        super().__init__(identity, partial(_times, multiply, steps), distance, name)
        for step in steps:
            if multiply(identity, step) != step:
                raise InputError(
                    f"the identity times {quoted(step)} must be written as {quoted(step)}"
                )
            if identity not in self._neighbors(step):
                raise InputError(f"the generators must include the inverse of {quoted(step)}")

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_words"}

    def class_of(self, v: Vertex) -> Vertex:
        return self.center

    def distances_from(self, v: Vertex) -> Callable[[Vertex], int]:
        return self._words.lengths_from(v) if self._distance is None else super().distances_from(v)

    @cached_property
    def _words(self) -> "_Words":
        return _Words(self, self._neighbors)


class _Words:
    """Distances between any two elements, from one ball around the identity.

    The distance from v to u is the length of the element v^-1 u. That element is found by following
    a shortest word for u, starting from v^-1.
    """

    def __init__(self, graph: CayleyGraph, times_generators: Neighbors) -> None:
        self._times = times_generators
        self._origin = graph.center
        self._most = graph.budget.vertices
        self._length, self._lock = Distances(graph.neighbors, graph.center, self._most), Lock()
        self._queue, self._last_steps = deque([self._origin]), {self._origin: (self._origin, -1)}

    def lengths_from(self, v: Vertex) -> Callable[[Vertex], int]:
        images = {self._origin: self._origin}
        with self._lock:
            while v != self._origin:  # Undo v's word, from its end.
                parent = self._last_step(v)[0]
                back = self._times(v).index(parent)
                images[self._origin], v = self._times(images[self._origin])[back], parent

        def length(u: Vertex) -> int:
            with self._lock:
                path = []
                while u not in images:
                    path.append(u)
                    u = self._last_step(u)[0]
                for u in reversed(path):
                    parent, step = self._last_steps[u]
                    images[u] = self._times(images[parent])[step]
                return self._length(images[u])

        return length

    def _last_step(self, v: Vertex) -> tuple[Vertex, int]:
        """The element before v in a shortest word, and the number of the generator after it."""
        while v not in self._last_steps:
            if not self._queue or len(self._last_steps) > self._most:
                raise Undecided(f"{quoted(v)} is not among the first {self._most:,} elements")
            for step, w in enumerate(self._times(parent := self._queue.popleft())):
                if self._last_steps.setdefault(w, entry := (parent, step)) is entry:
                    self._queue.append(w)
        return self._last_steps[v]


def _times(
    multiply: Callable[[Vertex, Vertex], Hashable], steps: list[Vertex], g: Vertex
) -> list[Vertex]:
    return [multiply(g, step) for step in steps]
