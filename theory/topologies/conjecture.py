"""The right-hand sides of Conjecture 3.7: the mean and the largest of F_v(log n) over V_n."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Any

import sympy as sp

from ..errors import Undecided
from ..evidence import Evidence
from ..exact.balls import floor
from ..series.inverse import Inverse
from .base import Topology, Vertex
from .search import shells

MAX_CLASSIFIED, MAX_SEARCHED = 200_000, 50_000


@dataclass(frozen=True)
class Conjecture:
    """Bounds on the mean and the largest of F_v(log n). They coincide if the value is exact."""

    mean: tuple[Fraction, Fraction]
    largest: tuple[int, int]
    evidence: Evidence

    def _data(self) -> dict[str, Any]:
        sides = {"mean": self.mean, "largest": self.largest}
        ends = {name: {"lower": low, "upper": high} for name, (low, high) in sides.items()}
        return {**ends, "evidence": self.evidence}


def conjecture(graph: Topology, n: int) -> Conjecture:
    """Bound the mean and the largest of F_v(log n) over the n candidates v."""
    z = -floor(-sp.log(n))  # f takes whole values, so log n may be rounded up.
    if not graph.knows_every_class:
        if n > MAX_SEARCHED:
            raise Undecided(
                f"the vertices of {graph} fall into no known classes, so each is searched, "
                f"for n up to {MAX_SEARCHED:,}"
            )
        counts = Counter(_by_search(graph, v, z) for v in graph.candidates(n))
        return _between([(time, k, k) for time, k in counts.items()], n, Evidence.VERIFIED)
    if len(graph.vertex_classes) == 1:
        return _between([(graph.F(z), n, n)], n, graph.evidence)
    inverses = {graph.class_of(v): Inverse("F", graph.f_at(v)) for v in graph.vertex_classes}
    times, known = {v: F(z) for v, F in inverses.items()}, [F.evidence for F in inverses.values()]
    if len(set(times.values())) == 1:
        shares = [(graph.F(z), n, n)]
    elif n <= MAX_CLASSIFIED:
        counts = Counter(map(graph.class_of, graph.candidates(n)))
        shares = [(times[v], k, k) for v, k in counts.items()]
    else:
        r = graph.r(n)
        inner, outer = graph.ball_by_class(r), graph.ball_by_class(r + 1)
        shares = [
            (time, inner[v][0], outer[v][1]) if inner else (time, int(_within(graph, v, r)), n)
            for v, time in times.items()
        ]
    order = (Evidence.FITTED, Evidence.VERIFIED, Evidence.PROVED)
    return _between(shares, n, min(known, key=order.index))


def _between(shares: list[tuple[int, int, int]], n: int, evidence: Evidence) -> Conjecture:
    """Bound the mean and the largest time among n candidates.

    Each share holds a time, and the fewest and the most candidates that can have that time.
    """
    means, largest = [], []
    for ordered in (sorted(shares), sorted(shares, reverse=True)):
        spare, counts = n - sum(fewest for _, fewest, _ in shares), Counter()
        for time, fewest, most in ordered:
            more = min(spare, most - fewest)
            counts[time] += fewest + more
            spare -= more
        means.append(Fraction(sum(time * k for time, k in counts.items()), n))
        largest.append(max(time for time, count in counts.items() if count > 0))
    return Conjecture((means[0], means[1]), (largest[0], largest[1]), evidence)


def _by_search(graph: Topology, v: Vertex, z: int) -> int:
    """F_v(z), by breadth-first search from v."""
    spheres = map(len, shells(graph.neighbors, {v: 0}, 10**9))
    return next(t for t, f in enumerate(accumulate(accumulate(spheres))) if f >= z)


def _within(graph: Topology, v: Vertex, radius: int) -> bool:
    return graph.distance(graph.center, v) <= radius
