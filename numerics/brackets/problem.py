"""The quantities of one source-finding problem, and two searches, that both bounds use."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import sympy as sp
from flint import arb

from ...theory import Channel, Evidence, InputError, Topology
from ...theory.channels.base import Formula
from ...theory.errors import quoted
from ...theory.exact.balls import enclose, floor, sign
from ...theory.exact.decimals import Scalar
from ...theory.exact.formula import number
from ...theory.exact.inputs import whole_number
from ...theory.series.sequence import GrowthSequence
from ...theory.topologies.base import Symmetric
from ..channels.families import walks_of
from ..core.results import short

MAX_LOG_N = 10**9
_LARGEST_WRITTEN_LOG = 10**4
_REFINEMENTS = 32
_SETTLED = 1e-7
_ROUGH_GAP = 0.004
_GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True)
class Size:
    """The number of candidates. Given log n, it is the integer nearest to the exponential."""

    n: int | None
    """The number itself, or None if it has too many digits to write out."""
    log: Formula
    label: str

    @classmethod
    def read(cls, n: Scalar | None, log_n: Scalar | None = None) -> "Size":
        if n is not None and log_n is None:
            size = whole_number(n, "n", 2)
            return cls(size, sp.log(size, evaluate=False), short(size))
        if n is not None or log_n is None:
            raise InputError("give the number of candidates once: as n, or as log n")
        log = number(log_n, "log n")
        if sign(log - sp.log(sp.Rational(3, 2))) <= 0 or sign(log - MAX_LOG_N) > 0:
            raise InputError(f"log n must be from log 2 to 1e9, not {quoted(log_n)}")
        label = f"exp({short(int(log)) if log.is_Integer else ' '.join(str(log_n).split())})"
        if sign(log - _LARGEST_WRITTEN_LOG) > 0:
            return cls(None, log, label)
        size = floor(sp.exp(log) + sp.S.Half)
        return cls(size, sp.log(size, evaluate=False), short(size) if size < 10**9 else label)


class Problem:
    """The candidates V_n on a graph that has the same f at every vertex, and a channel.

    It caches balls, so it must be used at one working precision. If it is `rough`, the searches
    try fewer times and procedures. The bounds are then wider, but they are still proved.
    """

    def __init__(self, graph: Topology, channel: Channel, size: Size, rough: bool = False) -> None:
        self.graph, self.size, self.rough = graph, size, rough
        self.walk, self.pair = walks_of(channel)
        self.n = enclose(size.log).exp() + arb(0, 1) if size.n is None else arb(size.n)
        self.f, self.ball = graph.f.integer_at, graph.ball.enclose_at

    def largest_f1(self, t: int) -> int:
        """An upper bound on f1(t) over all edges."""
        return max(sequence.integer_at(t) for sequence in self._f1_bounds)

    @cached_property
    def _f1_bounds(self) -> list[GrowthSequence]:
        graph = self.graph
        if isinstance(graph, Symmetric):
            return [graph.f1]
        found = (graph.f_between(*edge) for edge in graph.edge_classes)
        return [f1 if f1.evidence is Evidence.PROVED else graph.f for f1 in found]

    @cached_property
    def radius(self) -> arb:
        """No candidate is farther than this from the centre."""
        if (n := self.size.n) is not None:
            return arb(self.graph.r(n - 1) + 1)
        return self._radius_beyond(self.n, 1)

    @cached_property
    def diameter(self) -> arb:
        return (2 * self.radius).min(self.n - 1).upper()

    @cached_property
    def half_radius(self) -> arb:
        """A ball of this radius holds at most half as many vertices as V_n."""
        if (n := self.size.n) is not None:
            return arb(self.graph.r(n // 2))
        return self._radius_beyond(self.n / 2, -1)

    def _radius_beyond(self, count: arb, side: int) -> arb:
        """A radius whose ball has more vertices than `count`, or for side -1, fewer."""
        lead = self.graph.ball.lead
        scaled = count / enclose(lead.coefficient)
        exponential = lead.rate != 1
        guess = scaled.log() / enclose(lead.rate).log() if exponential else scaled.root(lead.degree)
        margin = arb(2) ** -40  # It doubles until the ball is certainly on the wanted side.
        while True:
            radius = (guess * (1 + margin) ** side).mid().floor().mid()
            if side * (self.ball(radius) - count) > 0:
                return radius
            margin *= 2


def maximum(value: Callable[[float], arb], low: float, high: float, tolerance: float) -> arb:
    """The largest value met by a golden-section search. Any value met is a valid bound."""
    left, right = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
    at_left, at_right = value(left), value(right)
    while high - low > tolerance:
        if at_left >= at_right:
            high, right, at_right = right, left, at_left
            at_left = value(left := high - _GOLDEN * (high - low))
        else:
            low, left, at_left = left, right, at_right
            at_right = value(right := low + _GOLDEN * (high - low))
    return max(at_left, at_right)


def sample_where_it_falls(
    falling: Callable[[int], arb], last: int | None = None, rough: bool = False
) -> dict[int, arb]:
    """Sample a chance that falls with t, from 0 to `last` or until it vanishes.

    The sampled times are densest where the chance falls. They include every time at which it
    changes, unless it falls slowly over many rounds.
    """
    found, t = {0: falling(0)}, 0
    while found[t] > _SETTLED if last is None else t < last:
        t = 2 * t + 1 if last is None else min(2 * t + 1, last)
        found[t] = falling(t)
    for _ in range(_REFINEMENTS + t.bit_length()):
        gaps = (
            ((b - a - 1) * abs(float(found[a] - found[b])), (a + b) // 2)
            for a, b in pairwise(sorted(found))
        )
        gap, middle = max(gaps, default=(0, 0))
        if gap <= (_ROUGH_GAP * middle if rough else _SETTLED):
            break
        found[middle] = falling(middle)
    return dict(sorted(found.items()))
