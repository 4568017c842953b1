"""Densities whose mixed powers q0^(1-s) q1^s integrate in closed form.

Three families are closed under such powers, since their logarithms are linear in two statistics:

    the real line   exp(a y + b y^2)       normal
    y > 0           y^a exp(b y^p)         gamma, chi-squared, Rayleigh, half-normal, Weibull
    0 < y < 1       y^a (1 - y)^b          beta, uniform
"""

from dataclasses import dataclass
from typing import Literal

import sympy as sp

from .base import Formula
from .moments import FromMoments, Moments

KernelFamily = Literal["normal", "gamma", "beta"]
TwoParameters = tuple[Formula, Formula]


@dataclass(frozen=True)
class Kernel(Moments):
    """Two densities exp(c + a A(y) + b B(y)), held as their coefficients (c, a, b)."""

    before: tuple[Formula, ...]
    after: tuple[Formula, ...]
    family: KernelFamily
    power: Formula = sp.S.One
    """The exponent p of a gamma-type density."""

    @property
    def differences(self) -> list[Formula]:
        """The coefficients (c, a, b) of log L."""
        return [v - u for u, v in zip(self.before, self.after, strict=True)]

    def psi(self, s: Formula) -> Formula:
        c, a, b = self._mixed(s)
        return c + _log_integral(self.family, a, b, self.power)

    def finite_where(self, s: Formula) -> list[Formula]:
        _, a, b = self._mixed(s)
        return {"normal": [-b], "gamma": [a + 1, -b], "beta": [a + 1, b + 1]}[self.family]

    def _mixed(self, s: Formula) -> list[Formula]:
        return [u + s * gap for u, gap in zip(self.before, self.differences, strict=True)]


class KernelChannel(FromMoments):
    """A channel whose L has the same law as that of the two densities in `kernel`."""

    kernel: Kernel


def _log_integral(family: KernelFamily, a: Formula, b: Formula, p: Formula) -> Formula:
    """The logarithm of the integral of exp(a A(y) + b B(y))."""
    if family == "normal":
        return sp.log(sp.pi) / 2 - sp.log(-b) / 2 - a**2 / (4 * b)
    if family == "gamma":
        return sp.loggamma((a + 1) / p) - sp.log(p) - (a + 1) / p * sp.log(-b)
    return sp.loggamma(a + 1) + sp.loggamma(b + 1) - sp.loggamma(a + b + 2)


def normal_kernel(*laws: TwoParameters) -> Kernel:
    """The kernel of two normal laws, each given as (mean, standard deviation)."""
    return _normalised("normal", [(mean / sd**2, -1 / (2 * sd**2)) for mean, sd in laws])


def gamma_kernel(*laws: TwoParameters) -> Kernel:
    """The kernel of two gamma laws, each given as (shape, rate)."""
    return _normalised("gamma", [(shape - 1, -rate) for shape, rate in laws])


def beta_kernel(*laws: TwoParameters) -> Kernel:
    """The kernel of two beta laws, each given as its two shapes."""
    return _normalised("beta", [(a - 1, b - 1) for a, b in laws])


def _normalised(family: KernelFamily, coefficients: list[TwoParameters]) -> Kernel:
    exact = [(sp.S(a), sp.S(b)) for a, b in coefficients]
    before, after = ((-_log_integral(family, a, b, sp.S.One), a, b) for a, b in exact)
    return Kernel(before, after, family)


def recognise(q0: Formula, q1: Formula, y: sp.Symbol, low: Formula, high: Formula) -> Kernel | None:
    """The kernel of two densities on (low, high), if both are in one family."""
    logs = [_expanded_log(q, y) for q in (q0, q1)]
    p: Formula = sp.S.One
    family: KernelFamily
    if (low, high) == (-sp.oo, sp.oo):
        family, statistics = "normal", (y, y**2)
    elif (low, high) == (0, sp.oo):
        powers = {power.exp for log in logs for power in log.atoms(sp.Pow) if power.base == y}
        p = powers.pop() if powers else p
        if not (p.is_Rational and p > 0):
            return None
        family, statistics = "gamma", (sp.log(y), y**p)
    elif (low, high) == (0, 1):
        family, statistics = "beta", (sp.log(y), sp.log(1 - y))
    else:
        return None
    before, after = (_coefficients(log, y, statistics) for log in logs)
    return Kernel(before, after, family, p) if before and after else None


def _expanded_log(density: Formula, y: Formula) -> Formula:
    """log(density) as a sum. Its factors with symbols stay together, as some may be negative."""
    scale, shape = density.as_independent(y, as_Add=False)
    number, symbolic = scale.as_independent(*scale.free_symbols, as_Add=False)
    if not scale.free_symbols:
        number, symbolic = scale, sp.S.One
    elif number.is_negative:
        number, symbolic = -number, -symbolic
    return sp.expand(sp.expand_log(sp.log(number * shape), force=True)) + sp.log(symbolic)


def _coefficients(
    log: Formula, y: Formula, statistics: tuple[Formula, Formula]
) -> tuple[Formula, ...] | None:
    found: dict[Formula, Formula] = dict.fromkeys((sp.S.One, *statistics), sp.S.Zero)
    for term in filter(None, sp.Add.make_args(log)):
        coefficient, statistic = term.as_independent(y, as_Add=False)
        if statistic not in found or coefficient.has(sp.I, sp.zoo):
            return None
        found[statistic] += coefficient
    return tuple(found.values())
