"""Estimates, from the inputs alone, of the time and memory that one trial of a cascade takes."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

from ...theory import Channel, Lattice, RegularTree, Undecided
from ...theory.exact.balls import to_float
from ..channels.samplers import Sampler
from ..estimators.thresholds import Design
from ..geometry.lattice import lattice_ball, lattice_radius, patch_bytes
from ..inputs.graphs import ErdosRenyi
from ..networks.finite import FiniteGraph
from .trials import BATCH_CELLS

_ROUND_WORK, _SHORT_RUN_ROUND_WORK = 100, 3000
_ASKING_WORK = 1000
_LISTING_WORK = 20  # in Python, shared among a few hundred trials
_BALL_WORK = 100  # a guess at a ball's size on a graph with no formulas
_WEAK, _LONG_TRACE = 1e-3, 8


@dataclass(frozen=True)
class Effort:
    graph: Any
    channel: Channel
    sampler: Sampler
    design: Design
    max_time: int
    trace: int = -1

    def rounds(self, n: int) -> int:
        """On a topology: the rule must find the source's region, and then its vertex."""
        B, design = to_float(self.channel.bhattacharyya), self.design
        # KL is about four times the Bhattacharyya distance on the weak channels that matter here.
        region, vertex = math.log(n) / (4 * B), (3 if n > 3 else 0) / (8 * B)
        if design.estimator != "bayes":
            far = 2 * math.log(n) - math.log(design.alpha)
            region = max(far, design.log_gamma or 0) / (4 * B)
            vertex = (design.log_tau or far) / (8 * B)
        f, f1 = self.graph.f.integer_at, self.graph.f1.integer_at
        last = min(self.max_time, self.max_time if design.horizon is None else design.horizon)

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
        """The same on any topology whose growth is at hand. Listing a vertex counts as well."""
        try:
            t = self.rounds(n) - 1
            cells = self.graph.ball.integer_at(self.graph.r(max(n - 1, 1)) + 1 + t)
            # Where a shortest path may stray far outside the ball, Python finds the distances.
            exponential = self.graph.f.known is None and self.graph.f.lead.rate != 1
            asked = _ASKING_WORK * (exponential and self.graph.detour == math.inf)
            return min(
                n * (self.graph.f.integer_at(t) + asked) + (4 * t + _LISTING_WORK) * cells, 1e300
            )
        except Undecided:
            return math.inf

    def fewest_listed(self, n: int) -> int:
        """On a graph that is explored: a low guess at the vertices that a run must list."""
        graph, B = self.graph, to_float(self.channel.bhattacharyya)
        if B > _WEAK and self.trace < _LONG_TRACE:  # Not worth finding the growth for.
            return n
        try:
            radius = graph.r(max(n - 1, 1)) + 1
            # The Bayes rule answers the centre at once if all candidates are beside it.
            at_once = n == 1 or (self.design.estimator == "bayes" and radius == 1)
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
