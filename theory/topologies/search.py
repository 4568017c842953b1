"""Breadth-first search through a `neighbors` function, within a budget."""

import math
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import InputError, Undecided, quoted
from ..exact.decimals import Scalar
from ..exact.inputs import whole_number

Vertex = Any
"""Any hashable value. Each kind of graph has its own form of vertex."""
Neighbors = Callable[[Vertex], Sequence[Vertex]]

_CLOCK_EVERY = 1024
ALWAYS_ALLOWED = 20_000


@dataclass(frozen=True, init=False)
class Budget:
    """Limits on the searches of one topology. Apply them with ``graph.within(budget)``.

    Parameters
    ----------
    megabytes
        The approximate memory that each search may use.
    seconds
        The approximate time for all searches together. Once it is spent, a search still lists
        20,000 vertices, so that some terms are always known.

    Examples
    --------
    >>> print(Budget(megabytes=2000))
    2,000 MB and 60 s
    """

    megabytes: int
    seconds: int

    def __init__(self, megabytes: Scalar = 500, seconds: Scalar = 60) -> None:
        object.__setattr__(self, "megabytes", whole_number(megabytes, "the megabytes", 1, 10**6))
        object.__setattr__(self, "seconds", whole_number(seconds, "the seconds", 0, 10**7))

    def __str__(self) -> str:
        return f"{self.megabytes:,} MB and {self.seconds:,} s"

    @property
    def vertices(self) -> int:
        """How many vertices a search in Python may meet, at a nominal 500 bytes each."""
        return 2000 * self.megabytes


def shells(
    neighbors: Neighbors, roots: dict[Vertex, int], most: int, deadline: float = math.inf
) -> Iterator[dict[Vertex, int]]:
    """Yield the spheres around the roots, until `most` vertices have been met or the graph ends.

    Only complete spheres are yielded. Each is a dict from its vertices to their *marks*. A vertex's
    mark is the bitwise or of those of its neighbours in the sphere before, and a caller may change
    the marks of a sphere when it is yielded. The last sphere is empty only in a finite graph.

    `neighbors` must give a list with no repeats and no loop. Raises InputError if one end of an
    edge lists it and the other does not.
    """
    inner: dict[Vertex, tuple[Vertex, ...]] = {}
    shell, met, upward, steps = roots, len(roots), 0, 0
    while shell:
        yield shell
        lists, outer, downward, across = {}, {}, 0, []
        upward_next = 0
        for v, mark in shell.items():
            lists[v] = listed = tuple(neighbors(v))  # The garbage collector soon ignores tuples.
            for w in listed:
                if w in inner:
                    downward += v in inner[w]
                elif w in shell:
                    across.append((v, w))
                else:
                    outer[w] = outer.get(w, 0) | mark
            upward_next += len(listed)
            if (steps := steps + 1) % _CLOCK_EVERY == 0 and _late(met, deadline):
                return
            if met + len(outer) > most:
                return
        # Each listed edge that is not new must be the reverse of one that was listed before.
        if downward != upward or not all(v in lists[w] for v, w in across):
            _blame(neighbors, inner | lists)
        upward = upward_next - downward - len(across)
        inner, shell, met = lists, outer, met + len(outer)
    if upward:
        _blame(neighbors, inner)
    yield shell


class Distances:
    """Distances from one vertex v, found by searching from both ends.

    The ball around v is kept between calls. It grows in step with the work spent on the other ends.
    """

    def __init__(self, neighbors: Neighbors, v: Hashable, most: int) -> None:
        self._neighbors, self._v, self._most = neighbors, v, most
        self._spheres, self._spent = enumerate(shells(neighbors, {v: 0}, most)), 0
        self._ball: dict[Vertex, int] = {}

    def __call__(self, u: Hashable) -> int:
        for steps, rim in enumerate(shells(self._neighbors, {u: 0}, self._most)):
            self._spent += len(rim)
            while not (met := [self._ball[w] for w in rim if w in self._ball]):
                if len(self._ball) > self._spent or not (sphere := next(self._spheres, None)):
                    break
                self._ball.update(dict.fromkeys(sphere[1], sphere[0]))
            if met:
                return steps + min(met)
        raise Undecided(
            f"no path from {quoted(self._v)} to {quoted(u)} among {self._most:,} vertices"
        )


def one_sided(v: Hashable, w: Hashable) -> InputError:
    return InputError(
        f"only one of {quoted(v)} and {quoted(w)} lists the other as a neighbour; "
        "the graph must be undirected"
    )


def _blame(neighbors: Neighbors, lists: dict[Vertex, tuple[Vertex, ...]]) -> None:
    """Raise an error that names an edge which only one of its ends lists."""
    for v, listed in lists.items():
        for w in listed:
            if v not in neighbors(w):
                raise one_sided(v, w)
    raise InputError("`neighbors` gave different answers for one vertex")


def _late(met: int, deadline: float) -> bool:
    return met > ALWAYS_ALLOWED and time.monotonic() > deadline
