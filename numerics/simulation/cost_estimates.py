"""Estimates, from the inputs alone, of the time and memory that one trial of a cascade takes."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

from ...theory import Channel, Undecided
from ...theory.exact.balls import to_float
from ..channels.samplers import Sampler
from ..estimators.base import Estimator
from ..geometry.kind import MOST_WORK
from ..geometry.kinds import kind_of

_SHORT_RUN_ROUND_WORK = 3000  # one trial's share of the fixed cost of a round, among few trials
_ASKING_WORK = 1000  # for each candidate, where Python finds the distances
_LISTING_WORK = 20  # to list a vertex in Python, shared among a few hundred trials
_WEAK = 1e-3  # Below this Bhattacharyya distance, a channel may need very many rounds.
_LONG_TRACE = 8


@dataclass(frozen=True)
class Effort:
    """What a trial will ask of the graph, from which the graph's kind works out the cost.

    A unit of work is about a nanosecond.
    """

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

    @property
    def sums_at_once(self) -> bool:
        return self.sampler.sums_at_once

    def work_in_short_run(self, n: int) -> float:
        """With few trials, the fixed cost of each round may be the larger part."""
        return max(kind_of(self.graph).work(n, self), _SHORT_RUN_ROUND_WORK * self.rounds(n))

    def work_by_growth(self, n: int) -> float:
        """The work on any topology whose growth is known, including that of listing vertices."""
        try:
            t = self.rounds(n) - 1
            cells = self.graph.ball.integer_at(self.graph.r(max(n - 1, 1)) + 1 + t)
            # Where a shortest path may stray far outside the ball, Python finds the distances.
            exponential = self.graph.f.known is None and self.graph.f.lead.rate != 1
            asked = _ASKING_WORK if exponential and self.graph.detour == math.inf else 0
            return min(
                n * (self.graph.f.integer_at(t) + asked) + (4 * t + _LISTING_WORK) * cells,
                MOST_WORK,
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
