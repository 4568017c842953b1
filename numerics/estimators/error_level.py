"""What the rules share whose thresholds keep the mean error at most alpha, from every source.

Lemma 6.3 bounds the chance of answering u, when v is the source, by 1 / tau(u, v). So (6.7) asks
that the sum over u of d(u, v) / tau(u, v) be at most alpha. Each rule carries a bound on that sum.
"""

import math

import sympy as sp

from ...theory import Channel, InputError
from ...theory.errors import quoted
from ...theory.exact.balls import sign, to_float
from ...theory.exact.decimals import Scalar
from ...theory.exact.formula import number
from ..geometry.base import Geometry
from .base import Estimator, Leads, Settings

MAX_RADIUS = 10**6
_SMALLEST_LOG = 1e-6  # well above the rules' tolerance
_LEAST_RESOLVED = 1e-20  # far above the faintest posterior weight that is computed


class ErrorLevelEstimator(Estimator):
    """Its thresholds follow from alpha, unless the user gives `tau` in place of one of them."""

    options = ("tau",)
    uses_alpha = True

    def __init__(self, channel: Channel, alpha: float, tau: Scalar | None = None) -> None:
        super().__init__(channel, alpha)
        self.log_tau = log_threshold(tau, "tau")

    def settings(self) -> Settings:
        return super().settings() | {"log_tau": self.log_tau}

    def notes(self, thresholds: dict[str, float], bound: float | None, uniform: bool) -> list[str]:
        notes = []
        if thresholds:
            listed = (f"{key.replace('_', ' ')} = {value:.4g}" for key, value in thresholds.items())
            notes.append(f"With alpha = {self.alpha:g}: {', '.join(listed)}.")
        if bound is None or bound > self.alpha:
            notes.append(f"These thresholds are not proved to keep the error below {self.alpha:g}.")
        return notes

    def leads_needed(self, n: int) -> Leads:
        far = 2 * math.log(n) - math.log(self.alpha)
        return Leads(max(far, 0), self.log_tau or far)

    def log_over_alpha(self, numerator: float, geometry: Geometry) -> float:
        """The logarithm of the threshold numerator / alpha, which must be more than 1."""
        if geometry.n == 1:  # The only candidate has no rival.
            return _SMALLEST_LOG
        threshold = math.log(numerator) - math.log(self.alpha)
        if threshold < _SMALLEST_LOG:
            raise InputError(
                f"alpha = {self.alpha:g} makes a threshold at most 1; keep it below {numerator:g}"
            )
        return threshold


def error_beyond(log_tau: float, geometry: Geometry) -> float:
    """A bound on the mean error from the answers that must pass this threshold, by Lemma 6.3."""
    largest_sum_of_distances = (geometry.n - 1) * geometry.diameter
    return largest_sum_of_distances * math.exp(-log_tau)


def risk_of_one_rival(log_tau: float, distance: int) -> float:
    """The risk that is due to one rival at this distance, which the answer has only just beaten."""
    return distance * max(math.exp(-log_tau), _LEAST_RESOLVED)


def log_threshold(value: Scalar | None, name: str) -> float | None:
    """The logarithm of a threshold that the user gave, or None if none was given."""
    if value is None:
        return None
    threshold = number(value, name)
    if sign(threshold - 1) <= 0 or to_float(sp.log(threshold)) < _SMALLEST_LOG:
        raise InputError(f"{name} must be more than 1, not {quoted(value)}")
    return to_float(sp.log(threshold))
