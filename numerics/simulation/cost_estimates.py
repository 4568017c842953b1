"""Estimates, from the inputs alone, of the time and memory that one trial of a cascade takes."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

from ...theory import Channel, Lattice, RegularTree, Undecided
from ...theory.exact.balls import to_float
from ..channels.samplers import Sampler
from ..estimators.base import Estimator
from ..geometry.lattice import lattice_ball, lattice_radius, patch_bytes
from ..inputs.graphs import ErdosRenyi
from ..networks.finite import FiniteGraph
from .trials import BATCH_CELLS

_ROUND_WORK = 100  # one trial's share of the fixed cost of a round
_SHORT_RUN_ROUND_WORK = 3000  # the same, where few trials share it
_ASKING_WORK = 1000  # for each candidate, where Python finds the distances
_LISTING_WORK = 20  # to list a vertex in Python, shared among a few hundred trials
_BALL_WORK = 100  # a guess at a ball's size on a graph with no formulas
_WEAK = 1e-3  # Below this Bhattacharyya distance, a channel may need very many rounds.
_LONG_TRACE = 8


@dataclass(frozen=True)
class Effort:
    """The cost of one trial as a function of n. A unit of work is about a nanosecond."""

    graph: Any
    channel: Channel
    sampler: Sampler
    estimator: Estimator
    max_time: int
    trace: int = -1

    def rounds(self, n: int) -> int:
        """Rounds on an infinite graph. The rule must find the source's region, then its vertex."""
        B, horizon = to_float(self.channel.bhattacharyya), self.estimator.horizon
        leads = self.estimator.leads_needed(n)
        # KL is about four times the Bhattacharyya distance on the weak channels that matter here.
        region, vertex = leads.over_far_rivals / (4 * B), leads.over_neighbors / (8 * B)
        f, f1 = self.graph.f.integer_at, self.graph.f1.integer_at
        last = self.max_time if horizon is None else min(self.max_time, horizon)

        def enough(t: int) -> bool:
            return f(t) >= region and (self.graph.f1.is_bounded or f1(t) >= vertex)

        high = next(t for t in (2**i for i in range(64)) if t >= last or enough(t))
        return max(bisect_left(range(min(high, last)), True, key=enough), self.trace) + 2

    def work(self, n: int) -> float:
        """A rough count of cell updates, each about a nanosecond."""
        graph = self.graph
        if isinstance(graph, ErdosRenyi):
            return graph.bytes_needed(graph.size) + 10 * _BALL_WORK * n + 10**6
        if not isinstance(graph, RegularTree | Lattice):
            return _BALL_WORK * n + _ROUND_WORK + max(self.trace + 1, 0) * n * n
        t = self.rounds(n)
        if isinstance(graph, RegularTree):
            draws = 3 * n * t if self.sampler.sums_at_once else 20 * n * graph.f1.integer_at(t - 1)
            return min(2 * draws + _ROUND_WORK * t, 1e300)
        lines = n * graph.f1.integer_at(t) // 5
        return min((2 * n + _ROUND_WORK + 3 * self._cells(n, t)) * t + lines, 1e300)

    def work_in_short_run(self, n: int) -> float:
        """With few trials, the fixed cost of each round may be the larger part."""
        return max(self.work(n), _SHORT_RUN_ROUND_WORK * self.rounds(n))

    def work_by_growth(self, n: int) -> float:
        """The work on any topology whose growth is known, including that of listing vertices."""
        try:
            t = self.rounds(n) - 1
            cells = self.graph.ball.integer_at(self.graph.r(max(n - 1, 1)) + 1 + t)
            # Where a shortest path may stray far outside the ball, Python finds the distances.
            exponential = self.graph.f.known is None and self.graph.f.lead.rate != 1
            asked = _ASKING_WORK if exponential and self.graph.detour == math.inf else 0
            return min(
                n * (self.graph.f.integer_at(t) + asked) + (4 * t + _LISTING_WORK) * cells, 1e300
            )
        except Undecided:
            return math.inf

    def fewest_listed(self, n: int) -> int:
        """On a graph that is explored: a low guess at the vertices that a run must list."""
        graph, B = self.graph, to_float(self.channel.bhattacharyya)
        if B > _WEAK and self.trace < _LONG_TRACE:  # The run is short, so n will do.
            return n
        try:
            radius = graph.r(max(n - 1, 1)) + 1
            at_once = n == 1 or self.estimator.may_stop_at_once(radius)
            last = max(0 if at_once else self.rounds(n) - 3, self.trace)
            return graph.ball.integer_at(radius + last)
        except Undecided:
            return n

    def bytes_needed(self, n: int) -> float:
        """For one worker: a batch of modest size, or a single trial if that is larger."""
        graph, batch = self.graph, 24 * min(BATCH_CELLS, 10**4 * n)
        if isinstance(graph, RegularTree):
            return max(batch, 48 * n)
        if isinstance(graph, Lattice):
            l, t = graph.dimension, self.rounds(n) - 2
            lines = lattice_ball(l - 1, lattice_radius(l, n))
            single = (40 if l == 1 else 24) * n + 8 * self._cells(n, t)
            return max(batch, single) + 64 * l * lines + patch_bytes(l, min(lines, n), t)
        if isinstance(graph, ErdosRenyi):
            return graph.bytes_needed(graph.size)
        return batch + 100 * (len(graph.vertices) if isinstance(graph, FiniteGraph) else n)

    def _cells(self, n: int, t: int) -> int:
        l, r = self.graph.dimension, lattice_radius(self.graph.dimension, n)
        return min(lattice_ball(l, r + t) - lattice_ball(l, t - r), n * lattice_ball(l, t))
