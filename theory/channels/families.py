"""The Gaussian, Poisson and exponential channels. In each, log L = slope * signal + shift.

Their rate functions use the symmetry of psi(s) + psi(1 - s) about s = 1/2: with y = x - D and
s = 1/2 + u, I(x) is y/2 plus the maximum over u of u y - psi(1/2 + u) - psi(1/2 - u).
"""

import sympy as sp

from ..exact.balls import sign
from ..exact.decimals import Scalar
from ..exact.powers import log, power
from .base import SAME_LAWS, Channel, Formula, parameter, spelled


class Gaussian(Channel):
    """Normal signals, N(mean0, sigma^2) before the cascade arrives and N(mean1, sigma^2) after.

    Parameters
    ----------
    mean0, mean1
        The two means. Each is a number or a formula.
    sigma
        The standard deviation of both laws.

    Examples
    --------
    >>> Gaussian(0, 1).beta
    E
    """

    def __init__(self, mean0: Scalar, mean1: Scalar, sigma: Scalar = 1) -> None:
        self.mean0 = parameter(mean0, "the mean of Q0")
        self.mean1 = parameter(mean1, "the mean of Q1")
        self.sigma = parameter(sigma, "sigma")
        self.parameters = (self.mean0, self.mean1, self.sigma)
        super().__init__()
        self._require(sp.Gt, self.sigma, "sigma must be positive")
        self._require(sp.Ne, self.mean1 - self.mean0, SAME_LAWS)

    def __str__(self) -> str:
        return "gaussian:" + spelled(self.parameters[: 2 if self.sigma == 1 else 3])

    def finite_psi(self, s: Formula) -> Formula:
        return s * (s - 1) * ((self.mean1 - self.mean0) / self.sigma) ** 2 / 2

    def _largest_log_ratio(self, direction: int) -> Formula:
        return sp.oo

    def _chernoff(self) -> Formula:
        return self.bhattacharyya

    def _rate(self, x: Formula) -> Formula:
        return x**2 / (4 * self.D)


class _TwoRates(Channel):
    """Two members of a family with one positive rate."""

    slope: Formula
    shift: Formula

    def __init__(self, rate0: Scalar, rate1: Scalar) -> None:
        self.rate0 = parameter(rate0, "the rate of Q0")
        self.rate1 = parameter(rate1, "the rate of Q1")
        self.parameters = (self.rate0, self.rate1)
        super().__init__()
        for rate in self.parameters:
            self._require(sp.Gt, rate, "both rates must be positive")
        self._require(sp.Ne, self.rate1 - self.rate0, SAME_LAWS)
        self._log_ratio = log(self.rate1 / self.rate0)

    def __str__(self) -> str:
        return f"{type(self).__name__.lower()}:{spelled(self.parameters)}"

    def _largest_log_ratio(self, direction: int) -> Formula:
        # Signals run from 0 to infinity.
        slope = direction * self.slope
        rises = slope > 0 if slope.free_symbols else sign(slope) > 0
        return sp.Piecewise((sp.oo, rises), (direction * self.shift, True))


class Poisson(_TwoRates):
    """Signals that are Poisson counts.

    Parameters
    ----------
    rate0, rate1
        The mean count before the cascade arrives, and after. Each is a number or a formula.

    Examples
    --------
    >>> Poisson(1, 3).kl_10
    -2 + 3*log(3)
    """

    def __init__(self, rate0: Scalar, rate1: Scalar) -> None:
        super().__init__(rate0, rate1)
        self.slope, self.shift = self._log_ratio, self.rate0 - self.rate1

    def finite_psi(self, s: Formula) -> Formula:
        return self.rate0 * (power(self.rate1 / self.rate0, s) - 1) + s * self.shift

    def _chernoff(self) -> Formula:
        # At the minimum of psi the tilted law has the logarithmic mean of the rates as its mean.
        mean = (self.rate1 - self.rate0) / self.slope
        return self.rate0 - mean + mean * log(mean / self.rate0)

    def _rate(self, x: Formula) -> Formula:
        # psi(1/2 + u) + psi(1/2 - u) = g cosh(u slope) - rate0 - rate1
        y, g = self._tidy(x - self.D), 2 * power(self.rate0 * self.rate1, sp.S.Half)
        m = y / self.slope
        return y / 2 + m * sp.asinh(m / g) - power(m**2 + g**2, sp.S.Half) + self.rate0 + self.rate1


class Exponential(_TwoRates):
    """Signals that are exponential waiting times.

    Parameters
    ----------
    rate0, rate1
        The rate before the cascade arrives, and after. Each is a number or a formula.

    Examples
    --------
    >>> Exponential(1, "1/2").beta
    oo
    """

    def __init__(self, rate0: Scalar, rate1: Scalar) -> None:
        super().__init__(rate0, rate1)
        self.slope, self.shift = self.rate0 - self.rate1, self._log_ratio

    def _finite_where(self, s: Formula) -> list[Formula]:
        return [(1 - s) * self.rate0 + s * self.rate1]

    def finite_psi(self, s: Formula) -> Formula:
        return s * self.shift - log(1 - s + s * self.rate1 / self.rate0)

    def _chernoff(self) -> Formula:
        mean = (self.rate1 - self.rate0) / self.shift
        return self.rate0 / mean - 1 + log(mean / self.rate0)

    def _rate(self, x: Formula) -> Formula:
        # psi(1/2 + u) + psi(1/2 - u) = log(rate0 rate1) - log(m^2 - u^2 slope^2)
        y, m = self._tidy(x - self.D), (self.rate0 + self.rate1) / 2
        root = power(1 + (m * y / self.slope) ** 2, sp.S.Half)
        return y / 2 + root - 1 + log(2 * m**2 / (self.rate0 * self.rate1 * (root + 1)))
