"""What the checks of Sections 7 and 8 and the appendices share: cases, and listed graphs."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, wraps
from typing import Any

from flint import arb, ctx

from ..theory import Evidence, Lattice, RegularTree
from .verdict import Verdict

Graph = RegularTree | Lattice
Case = tuple[bool | None, dict[str, Any]]
"""Whether the claim holds (None if the intervals overlap), and the case's values."""

_BITS = 128


def at_most(left: Any, right: Any, **where: Any) -> Case:
    """Both comparisons are false for overlapping intervals, so neither is the other's negation."""
    holds = True if left <= right else False if left > right else None
    return holds, {**where, "claimed_smaller": left, "claimed_larger": right}


def equal(found: Any, claimed: Any, **where: Any) -> Case:
    return found == claimed, {**where, "found": found, "claimed": claimed}


def survey(cases: Iterable[Case], scope: str, *, only_sufficient: bool = False) -> Verdict:
    """Verified if every case holds. A condition that only implies the claim cannot refute it."""
    count, unsettled = 0, None
    with ctx.workprec(_BITS):
        for holds, values in cases:
            count += 1
            if holds is False and not only_sufficient:
                return Verdict(Evidence.REFUTED, "it fails in the case shown", plain(values))
            if not holds and unsettled is None:
                unsettled = plain(values)
    if unsettled is not None:
        return Verdict(Evidence.UNDECIDED, f"the computed bound does not settle {unsettled}")
    if count == 0:
        return Verdict(Evidence.UNDECIDED, "no case in the range meets the hypotheses")
    return Verdict(Evidence.VERIFIED, f"{count:,} cases in exact or interval arithmetic: {scope}")


def surveyed(
    scope: str, thorough_scope: str = "", *, only_sufficient: bool = False
) -> Callable[[Callable[..., Iterable[Case]]], Callable[..., Verdict]]:
    """Make a check of a generator of cases. `thorough_scope` is what a thorough run adds."""

    def decorate(cases: Callable[..., Iterable[Case]]) -> Callable[..., Verdict]:
        @wraps(cases)
        def check(thorough: bool, **claimed: Any) -> Verdict:
            covered = f"{scope}; {thorough_scope}" if thorough and thorough_scope else scope
            return survey(cases(thorough, **claimed), covered, only_sufficient=only_sufficient)

        return check

    return decorate


def plain(values: dict[str, Any]) -> dict[str, Any]:
    """The values in a form that JSON can hold."""

    def one(value: Any) -> Any:
        if isinstance(value, arb):
            return value.str(8, radius=False)
        if isinstance(value, list | tuple):
            return [one(item) for item in value]
        return value if isinstance(value, int) else str(value)

    return {name: one(value) for name, value in values.items()}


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
