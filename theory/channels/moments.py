"""Channels that leave psi to another object, which has a formula for it or integrates it."""

from abc import ABC, abstractmethod

import sympy as sp
from flint import arb

from ..errors import Undecided
from ..evidence import Evidence
from ..exact.balls import enclose
from ..exact.implicit import Supremum
from ..exact.precision import working_precision
from ..exact.quadrature import Divergent
from .base import Channel, Formula, collect_logs

PROBE_BITS = 80


class Moments(ABC):
    """A way to compute psi(s) = log E_Q0[L^s]. The defaults suit a closed form."""

    is_exact = True

    @abstractmethod
    def psi(self, s: Formula) -> Formula:
        """psi(s), where it is finite."""

    def finite_where(self, s: Formula) -> list[Formula]:
        """Quantities that are all positive exactly where psi(s) is finite."""
        return []

    def divergence(self, s: int, direction: int) -> Formula | None:
        """direction * psi'(s) at s = 0 or 1, or None if it is best found by differentiating."""
        return None

    def is_beyond_range(self, excess: Formula) -> bool:
        """Whether log L is known to be bounded, with a range that is shorter than `excess`."""
        return False


class EstimatedMoments(Moments):
    """Moments by quadrature or summation. Their error is estimated, and not bounded."""

    is_exact = False

    @abstractmethod
    def moment(self, s: Formula, order: int) -> Formula:
        """E_Q0[L^s (log L)^order], as a node that ball arithmetic can evaluate."""

    @abstractmethod
    def log_ratio_ranges(self) -> tuple[arb, arb]:
        """The range of log L over points far into the tails, and over points that go farther."""

    def psi(self, s: Formula) -> Formula:
        return sp.log(self.moment(s, 0))

    def finite_where(self, s: Formula) -> list[Formula]:
        finite = s.free_symbols or self.mass(s).is_finite()
        return [] if finite else [sp.S.Zero]

    def mass(self, s: Formula) -> arb:
        """E_Q0[L^s], which is the total mass of Q0 at s = 0 and that of Q1 at s = 1."""
        return _estimate(self.moment(s, 0))

    def divergence(self, s: int, direction: int) -> Formula:
        mean = self.moment(s, 1)
        return direction * mean if _estimate(mean).is_finite() else Divergent()

    def is_beyond_range(self, excess: Formula) -> bool:
        near, far = self.log_ratio_ranges()
        # A range that has stopped growing is bounded. The margin covers peaks between the points.
        return far < near * 1.000001 and _estimate(excess) > far * 1.05


class FromMoments(Channel):
    """A channel whose psi comes from `moments`, and whose results are as certain as those are."""

    moments: Moments

    def _use(self, moments: Moments) -> None:
        self.moments = moments
        if not moments.is_exact:
            self.evidence, self._infinity = Evidence.UNDECIDED, Divergent()

    def finite_psi(self, s: Formula) -> Formula:
        return self.moments.psi(s)

    def _finite_where(self, s: Formula) -> list[Formula]:
        return self.moments.finite_where(s)

    def _slope(self, s: int, direction: int) -> Formula:
        divergence = self.moments.divergence(s, direction)
        return super()._slope(s, direction) if divergence is None else divergence

    def _chernoff(self) -> Formula:
        if self.moments.is_exact:
            return super()._chernoff()
        # The search must avoid both ends, where the slope of psi may be infinite.
        s = self._s
        return Supremum(sp.Lambda(s, -self.finite_psi(s)), sp.Lambda(s, s * (1 - s)))

    def _rate(self, x: Formula) -> Formula:
        if x.is_number and self.moments.is_beyond_range(x - self.D):
            return self._infinity
        return super()._rate(x)

    def _tidy(self, expr: Formula) -> Formula:
        return collect_logs(expr) if self.moments.is_exact else expr


def _estimate(integral: Formula) -> arb:
    with working_precision(PROBE_BITS):
        value = enclose(integral)
    if value.is_nan():
        raise Undecided(
            "a moment of this channel's likelihood ratio is undefined, or converges too slowly "
            "to be computed numerically"
        )
    return value
