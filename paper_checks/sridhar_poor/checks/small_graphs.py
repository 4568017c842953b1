"""Small trees and lattices, with their growth counted from the definitions."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from ....theory import Lattice, RegularTree

Graph = RegularTree | Lattice


@cache
def tree(degree: int) -> RegularTree:
    return RegularTree(degree)


@cache
def lattice(dimension: int) -> Lattice:
    return Lattice(dimension)


SMALL_GRAPHS = "trees of degree 3 and 4 and lattices of dimension 1 to 3"


def small_graphs() -> list[Graph]:
    return [lattice(1), lattice(2), lattice(3), tree(3), tree(4)]


@cache
def ball(graph: Graph, radius: int) -> dict[Any, int]:
    """Each vertex within `radius` of the centre, with its depth, by breadth-first search."""
    if radius == 0:
        return {graph.center: 0}
    inner = ball(graph, radius - 1)
    rim = (v for v, depth in inner.items() if depth == radius - 1)
    return inner | {w: radius for v in rim for w in graph.neighbors(v) if w not in inner}


def separation(graph: Graph, u: Any, v: Any) -> Any:
    """The standard vertex that lies from the centre as u does from v, up to symmetry."""
    if isinstance(graph, RegularTree):
        return (0,) * graph.distance(u, v)
    return tuple(sorted(abs(a - b) for a, b in zip(u, v, strict=True)))


@cache
def separations(graph: Graph, farthest: int) -> list[tuple[Any, int]]:
    """One vertex for each class of distinct pairs, with its distance from the centre."""
    if isinstance(graph, RegularTree):
        return [((0,) * d, d) for d in range(1, farthest + 1)]
    found = {separation(graph, u, graph.center): d for u, d in ball(graph, farthest).items() if d}
    return list(found.items())


@cache
def f_vu(graph: Graph, u: Any, t: int) -> int:
    """Counted from the definition: the rounds in which the centre has reached w and u has not."""
    return sum(
        max(0, min(graph.distance(w, u), t + 1) - depth) for w, depth in ball(graph, t).items()
    )


def f1(graph: Graph, t: int) -> int:
    return f_vu(graph, graph.neighbors(graph.center)[0], t)


def f(graph: Graph, t: int) -> int:
    return sum(len(ball(graph, s)) for s in range(t + 1))


def sources(graph: Graph, sizes: Iterable[int]) -> Iterator[tuple[list[Any], Any]]:
    """V_n in breadth-first order, with each of its vertices."""
    for n in sizes:
        candidates = graph.candidates(n)
        for v in candidates:
            yield candidates, v
