"""Thresholds that keep the mean error at most alpha, whichever candidate is the source.

Lemma 6.3 bounds the chance of answering u, when v is the source, by 1 / tau(u, v). So (6.7) asks
that the sum over u of d(u, v) / tau(u, v) be at most alpha. Each rule carries a bound on that sum.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from ...theory import Channel, InputError, Lattice, RegularTree
from ...theory.errors import quoted
from ...theory.exact.balls import sign, to_float
from ...theory.exact.decimals import Scalar
from ...theory.exact.formula import number
from ...theory.exact.inputs import choice, whole_number
from ...theory.stopping_times import error_level
from ..geometry.base import Geometry
from .rules import Bayes, Msprt, Rule, Threshold

MAX_RADIUS = 10**6
ESTIMATORS = {  # and the options of each
    "bayes": (),
    "msprt": ("tau",),
    "msprt-levels": ("tau", "K"),
    "threshold": ("tau", "gamma", "horizon"),
}
_SMALLEST_LOG = 1e-6  # well above the rules' tolerance


@dataclass(frozen=True)
class Design:
    """An estimator, and what the user chose for it. Thresholds are logarithms."""

    estimator: str
    alpha: float
    log_tau: float | None
    log_gamma: float | None
    K: float | None
    horizon: int | None
    bhattacharyya: float

    @classmethod
    def read(cls, estimator: str, channel: Channel, alpha: Scalar, **given: Any) -> "Design":
        name = choice(estimator, "the estimator", ESTIMATORS)
        for option, value in given.items():
            if value is not None and option not in ESTIMATORS[name]:
                users = " or ".join(e for e, options in ESTIMATORS.items() if option in options)
                raise InputError(f"{option} belongs to the estimator {users}, not to {name}")
        if not 1e-300 < (level := to_float(error_level(alpha))) < 1e300:
            raise InputError(f"a simulation needs alpha from 1e-300 to 1e300, not {quoted(alpha)}")
        K, horizon = given.get("K"), given.get("horizon")
        return cls(
            name,
            level,
            _log_threshold(given.get("tau"), "tau"),
            _log_threshold(given.get("gamma"), "gamma"),
            None if K is None else whole_number(K, "K", 1, MAX_RADIUS),
            None if horizon is None else whole_number(horizon, "the horizon", 0, MAX_RADIUS),
            to_float(channel.bhattacharyya) if name == "threshold" else 0.0,
        )

    def rule(self, graph: Any, geometry: Geometry) -> Rule:
        if self.estimator == "bayes":
            return Bayes()
        if self.estimator == "msprt":
            far = self.log_tau or self._log_over_alpha(geometry.n**2, geometry)
            return Msprt(far, _distance_sum(geometry) * math.exp(-far))
        if self.estimator == "msprt-levels":
            return self._levels(graph, geometry)
        return self._threshold(graph, geometry)

    def _levels(self, graph: Any, geometry: Geometry) -> Msprt:
        """Definition 6.6, with the ball of the rival. Remark 6.8's own ball can break (6.7)."""
        n, K = geometry.n, self.K or _default_radius(graph, geometry)
        radius = min(int(K), geometry.diameter)
        far = self._log_over_alpha(2 * n**2, geometry)
        if radius == 0:
            return Msprt(far, _distance_sum(geometry) * math.exp(-far))
        if K > 100 * (geometry.diameter + 10):
            raise InputError(f"K = {K:,} is far beyond V_n, whose diameter is {geometry.diameter}")
        sizes = geometry.ball_sizes(int(K), np.arange(n))
        least = self._log_over_alpha(2 * K * sizes.min(), geometry)
        near = np.full(n, self.log_tau) if self.log_tau else least + np.log(sizes / sizes.min())
        within = (radius * (np.minimum(sizes, n) - 1) * np.exp(-near)).max()
        return Msprt(far, within + _distance_sum(geometry) * math.exp(-far), radius, near)

    def _threshold(self, graph: Any, geometry: Geometry) -> Threshold:
        """A third of alpha each for a far answer, a near one, and reaching the horizon."""
        n, diameter, B = geometry.n, geometry.diameter, self.bhattacharyya
        known = isinstance(graph, RegularTree | Lattice)
        if not known and self.horizon is None:
            # Nothing bounds the chance of reaching a horizon, so there is none, and no far pair.
            if self.log_gamma:
                raise InputError(f"on {graph}, gamma needs a horizon")
            log_tau = self.log_tau or self._log_over_alpha(n * diameter, geometry)
            bound = _distance_sum(geometry) * math.exp(-log_tau)
            return Threshold(-math.inf, log_tau, math.inf, bound)
        log_gamma = self.log_gamma or self._log_over_alpha(3 * n * diameter, geometry)

        def rule_with(H: int) -> tuple[Threshold, float]:
            K = min(2 * H, diameter)
            near = min(geometry.ball_bound(K), n)
            log_tau = self.log_tau or self._log_over_alpha(3 * max(K, 1) * near, geometry)
            if not known:
                return Threshold(log_gamma, log_tau, H, None), 1.0
            # Chernoff's bound at 1/2, for the source's own score and for each near rival's.
            own = log_gamma / 2 - B * min(graph.f.integer_at(H), 1e300)
            rival = log_tau / 2 - 2 * B * min(graph.f1.integer_at(H), 1e300)
            late = min(math.exp(min(own, 0)) + (near - 1) * math.exp(min(rival, 0)), 1)
            wrong = _distance_sum(geometry) * math.exp(-log_gamma)
            wrong += K * (near - 1) * math.exp(-log_tau)
            return Threshold(log_gamma, log_tau, H, wrong + diameter * late), diameter * late

        def suffices(H: int) -> bool:
            return rule_with(H)[1] <= self.alpha / 3

        if self.horizon is not None:
            return rule_with(self.horizon)[0]
        enough = next(H for H in (2**i for i in range(64)) if suffices(H))
        return rule_with(bisect_left(range(enough), True, key=suffices))[0]

    def _log_over_alpha(self, numerator: float, geometry: Geometry) -> float:
        if geometry.n == 1:  # The only candidate has no rival.
            return _SMALLEST_LOG
        if (threshold := math.log(numerator) - math.log(self.alpha)) < _SMALLEST_LOG:
            raise InputError(
                f"alpha = {self.alpha:g} makes a threshold at most 1; keep it below {numerator:g}"
            )
        return threshold


def _distance_sum(geometry: Geometry) -> int:
    """A bound on the sum of the distances from any one candidate to the rest."""
    return (geometry.n - 1) * geometry.diameter


def _default_radius(graph: Any, geometry: Geometry) -> float:
    """Theorem 6.7's K on a lattice. Elsewhere its analogue, the widest ball of log n vertices."""
    if isinstance(graph, Lattice):
        return math.log(geometry.n) ** (1 / graph.dimension)
    K, center = 1, np.array([geometry.center])
    while K < geometry.diameter and geometry.ball_sizes(K + 1, center)[0] <= math.log(geometry.n):
        K += 1
    return K


def _log_threshold(value: Scalar | None, name: str) -> float | None:
    if value is None:
        return None
    threshold = number(value, name)
    if sign(threshold - 1) <= 0 or to_float(sp.log(threshold)) < _SMALLEST_LOG:
        raise InputError(f"{name} must be more than 1, not {quoted(value)}")
    return to_float(sp.log(threshold))
