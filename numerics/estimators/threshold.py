"""The threshold procedure, which compares each candidate with its near rivals only."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from ...theory import Channel, InputError, Lattice, RegularTree
from ...theory.exact.balls import to_float
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..geometry.base import NOWHERE, Geometry
from . import batch_kernels as lanes
from .base import Leads, Settings
from .error_level import (
    MAX_RADIUS,
    ErrorLevelEstimator,
    error_beyond,
    log_threshold,
    risk_of_one_rival,
)
from .rules import TOLERANCE, Answers, Round, Rule

_LARGEST_COUNT = 1e300  # A larger count of signals would overflow a double.


@dataclass(frozen=True)
class Threshold(Rule):
    """Answer v once X_v >= gamma, and Z_vu >= log tau for every other u within 2 `horizon` of v.

    If several qualify, the highest is the answer. At the horizon it is the highest of all.
    """

    log_gamma: float
    log_tau: float
    horizon: float
    error_bound: float | None
    needs_common = True

    def waits_in_vain(self, now: Round) -> bool:
        return self.horizon == math.inf and super().waits_in_vain(now)

    def thresholds(self) -> dict[str, float]:
        named = {"log_gamma": self.log_gamma, "log_tau": self.log_tau, "horizon": self.horizon}
        return {name: value for name, value in named.items() if math.isfinite(value)}

    def rare_risk(self, geometry: Geometry) -> float | None:
        if self.horizon < math.inf:  # At the horizon it answers whatever the risk is.
            return None
        return risk_of_one_rival(self.log_tau, geometry.diameter)

    def answers(self, now: Round) -> Answers:
        scores, geometry = now.scores, now.geometry
        top, slack = lanes.highest(scores).astype(float), TOLERANCE / now.unit
        if now.t >= self.horizon:
            return lanes.where_from(scores, np.where(now.running, top - slack, np.inf))
        level = self.log_gamma / now.unit - now.common - slack
        margin = self.log_tau / now.unit - slack
        ready = now.running & (top >= level)
        if not ready.any():
            return NOWHERE, NOWHERE
        if 2 * self.horizon >= geometry.diameter:  # Every pair is near.
            ready &= lanes.count_from(scores, top - margin) == 1
            return lanes.where_from(scores, np.where(ready, top, np.inf))
        u, lane = lanes.where_from(scores, np.where(ready, level - margin, np.inf))
        score = scores[u, lane].astype(float)
        # Try each lane's highest untried candidate. One that fails rules out all those near it.
        untried, answers = score >= level[lane], [NOWHERE]
        answered = np.full(len(top), -np.inf)
        while len(order := np.flatnonzero(untried)):
            order = order[np.argsort(-score[order], kind="stable")]
            tried = order[np.unique(lane[order], return_index=True)[1]]
            champion = np.full(len(top), -1)
            champion[lane[tried]] = tried
            rivals = np.flatnonzero(champion[lane] >= 0)
            own = champion[lane[rivals]]
            near = geometry.distances(u[rivals], u[own]) <= 2 * self.horizon
            blocked = own[near & (rivals != own) & (score[own] - score[rivals] < margin)]
            passed = np.setdiff1d(tried, blocked)
            answers.append(passed)
            answered[lane[passed]] = score[passed]
            untried[rivals[near]] = False
            untried &= score >= answered[lane] - slack
        chosen = np.concatenate(answers)
        return u[chosen], lane[chosen]


class ThresholdEstimator(ErrorLevelEstimator):
    """By default, a far answer, a near one and reaching the horizon each get a third of alpha."""

    name = "threshold"
    title = "Threshold procedure"
    options = ("tau", "gamma", "horizon")

    def __init__(
        self,
        channel: Channel,
        alpha: float,
        tau: Scalar | None = None,
        gamma: Scalar | None = None,
        horizon: Scalar | None = None,
    ) -> None:
        super().__init__(channel, alpha, tau)
        self.log_gamma = log_threshold(gamma, "gamma")
        if horizon is not None:
            self.horizon = whole_number(horizon, "the horizon", 0, MAX_RADIUS)
        self._bhattacharyya = to_float(channel.bhattacharyya)

    def settings(self) -> Settings:
        return super().settings() | {"log_gamma": self.log_gamma}

    def leads_needed(self, n: int) -> Leads:
        far, near = super().leads_needed(n)
        return Leads(max(far, self.log_gamma or 0), near)

    def rule(self, graph: object, geometry: Geometry) -> Threshold:
        if self.horizon is not None:
            return self._with_horizon(self.horizon, graph, geometry)[0]
        if not isinstance(graph, RegularTree | Lattice):
            return self._without_horizon(graph, geometry)

        def suffices(horizon: int) -> bool:
            return self._with_horizon(horizon, graph, geometry)[1] <= self.alpha / 3

        enough = next(horizon for horizon in (2**i for i in range(64)) if suffices(horizon))
        shortest = bisect_left(range(enough), True, key=suffices)
        return self._with_horizon(shortest, graph, geometry)[0]

    def _without_horizon(self, graph: object, geometry: Geometry) -> Threshold:
        """Where nothing bounds the chance of reaching a horizon, every pair is compared."""
        if self.log_gamma:
            raise InputError(f"on {graph}, gamma needs a horizon")
        log_tau = self.log_tau or self.log_over_alpha(geometry.n * geometry.diameter, geometry)
        return Threshold(-math.inf, log_tau, math.inf, error_beyond(log_tau, geometry))

    def _with_horizon(self, H: int, graph: object, geometry: Geometry) -> tuple[Threshold, float]:
        """The rule, and a bound on the mean error from the trials that reach the horizon H."""
        n, diameter, B = geometry.n, geometry.diameter, self._bhattacharyya
        log_gamma = self.log_gamma or self.log_over_alpha(3 * n * diameter, geometry)
        K = min(2 * H, diameter)
        near = min(geometry.ball_bound(K), n)
        log_tau = self.log_tau or self.log_over_alpha(3 * max(K, 1) * near, geometry)
        if not isinstance(graph, RegularTree | Lattice):
            return Threshold(log_gamma, log_tau, H, None), math.inf
        # Chernoff's bound at 1/2, for the source's own score and for each near rival's.
        own = log_gamma / 2 - B * min(graph.f.integer_at(H), _LARGEST_COUNT)
        rival = log_tau / 2 - 2 * B * min(graph.f1.integer_at(H), _LARGEST_COUNT)
        late = min(math.exp(min(own, 0)) + (near - 1) * math.exp(min(rival, 0)), 1)
        wrong = error_beyond(log_gamma, geometry) + K * (near - 1) * math.exp(-log_tau)
        return Threshold(log_gamma, log_tau, H, wrong + diameter * late), diameter * late
