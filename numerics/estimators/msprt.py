"""The multi-hypothesis sequential probability ratio test (MSPRT), with two choices of weights."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...theory import Channel, InputError, Lattice
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..core.arrays import Floats
from ..geometry.base import NOWHERE, Geometry
from . import batch_kernels as lanes
from .base import Settings
from .error_level import MAX_RADIUS, ErrorLevelEstimator, error_beyond, risk_of_one_rival
from .rules import TOLERANCE, Answers, Round, Rule


@dataclass(frozen=True)
class Msprt(Rule):
    """Definition 6.2: answer v once Z_vu >= log tau(v, u) for every other candidate u.

    log tau(v, u) is near[u] within distance K, and `far` beyond. All are positive, so v must lead.
    """

    far: float
    error_bound: float | None
    K: int = 0
    near: Floats | None = None

    def answers(self, now: Round) -> Answers:
        scores, geometry = now.scores, now.geometry
        top = lanes.highest(scores).astype(float)

        def short_of(threshold: float) -> Floats:
            """The least score that the leader does not beat by the threshold."""
            return top - (threshold - TOLERANCE) / now.unit

        least, most = self._extremes
        alone = now.running & (lanes.count_from(scores, short_of(least)) == 1)
        if not alone.any():
            return NOWHERE, NOWHERE
        if self.near is None:
            return lanes.where_from(scores, np.where(alone, top, np.inf))
        # The leader has passed the lowest threshold. Now test the rivals within the highest.
        leaders, stopping = lanes.where_from(scores, np.where(alone, top, np.inf))
        leader = np.zeros(len(top), np.int64)
        leader[stopping] = leaders
        u, lane = lanes.where_from(scores, np.where(alone, short_of(most), np.inf))
        d = geometry.distances(u, leader[lane])
        needed = np.where(d <= self.K, self.near[u], self.far) - TOLERANCE
        lead = now.unit * (top[lane] - scores[u, lane])
        alone[lane[(d > 0) & (lead < needed)]] = False
        return leader[alone], np.flatnonzero(alone)

    def rare_risk(self, geometry: Geometry) -> float:
        near = risk_of_one_rival(self._extremes[0], self.K)
        return max(near, risk_of_one_rival(self.far, geometry.diameter))

    def thresholds(self) -> dict[str, float]:
        if self.near is None:
            return {"log_tau": self.far}
        least, most = float(self.near.min()), float(self.near.max())
        near_name = "near_log_tau" if least == most else "largest_near_log_tau"
        return {"K": self.K, near_name: most, "far_log_tau": self.far}

    @cached_property
    def _extremes(self) -> tuple[float, float]:
        near = [] if self.near is None else [float(self.near.min()), float(self.near.max())]
        return min([self.far, *near]), max([self.far, *near])


class MsprtEstimator(ErrorLevelEstimator):
    """One threshold against every rival, which is n^2 / alpha by default."""

    name = "msprt"
    title = "MSPRT with uniform weights"

    def rule(self, graph: object, geometry: Geometry) -> Msprt:
        far = self.log_tau or self.log_over_alpha(geometry.n**2, geometry)
        return Msprt(far, error_beyond(far, geometry))


class LevelsEstimator(ErrorLevelEstimator):
    """A lower threshold against the rivals within distance K, where a mistake costs less."""

    name = "msprt-levels"
    title = "MSPRT with K-level weights"
    options = ("tau", "K")

    def __init__(
        self, channel: Channel, alpha: float, tau: Scalar | None = None, K: Scalar | None = None
    ) -> None:
        super().__init__(channel, alpha, tau)
        self.K = None if K is None else whole_number(K, "K", 1, MAX_RADIUS)

    def settings(self) -> Settings:
        return super().settings() | {"K": self.K}

    def notes(self, thresholds: dict[str, float], bound: float | None, uniform: bool) -> list[str]:
        notes = super().notes(thresholds, bound, uniform)
        if self.log_tau and "log_tau" in thresholds:
            notes.insert(0, "No rival is within K, so the given tau plays no part.")
        return notes

    def rule(self, graph: object, geometry: Geometry) -> Msprt:
        """Definition 6.6, with the ball of the rival. Remark 6.8's own ball can break (6.7)."""
        n, K = geometry.n, self.K or _default_radius(graph, geometry)
        radius = min(int(K), geometry.diameter)
        far = self.log_over_alpha(2 * n**2, geometry)
        if radius == 0:
            return Msprt(far, error_beyond(far, geometry))
        if K > 100 * (geometry.diameter + 10):
            raise InputError(f"K = {K:,} is far beyond V_n, whose diameter is {geometry.diameter}")
        sizes = geometry.ball_sizes(int(K), np.arange(n))
        least = self.log_over_alpha(2 * K * sizes.min(), geometry)
        near = np.full(n, self.log_tau) if self.log_tau else least + np.log(sizes / sizes.min())
        within = (radius * (np.minimum(sizes, n) - 1) * np.exp(-near)).max()
        return Msprt(far, within + error_beyond(far, geometry), radius, near)


def _default_radius(graph: object, geometry: Geometry) -> float:
    """Theorem 6.7's K on a lattice. Elsewhere its analogue, the widest ball of log n vertices."""
    if isinstance(graph, Lattice):
        return math.log(geometry.n) ** (1 / graph.dimension)
    K, center = 1, np.array([geometry.center])
    while K < geometry.diameter and geometry.ball_sizes(K + 1, center)[0] <= math.log(geometry.n):
        K += 1
    return K
