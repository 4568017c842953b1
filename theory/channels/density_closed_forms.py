"""Densities whose mixed powers q0^(1-s) q1^s integrate in closed form.

Three families are closed under such powers, since their logarithms are linear in two statistics:

    the real line   exp(a y + b y^2)       normal
    y > 0           y^a exp(b y^p)         gamma, chi-squared, Rayleigh, half-normal, Weibull
    0 < y < 1       y^a (1 - y)^b          beta, uniform
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy as sp


@dataclass(frozen=True)
class Kernel:
    """Two densities exp(c + a A(y) + b B(y)), held as their coefficients (c, a, b)."""

    before: tuple[Any, ...]
    after: tuple[Any, ...]
    log_integral: Callable[[Any, Any], Any]
    positive: Callable[[Any, Any], list[Any]]
    """The integral converges where all of these are positive."""
    family: str
    """One of normal, gamma and beta."""
    power: Any
    """The gamma type's p."""

    def psi(self, s: Any) -> Any:
        c, a, b = self._mixed(s)
        return c + self.log_integral(a, b)

    def finite_where(self, s: Any) -> list[Any]:
        return self.positive(*self._mixed(s)[1:])

    def _mixed(self, s: Any) -> list[Any]:
        return [u + s * (v - u) for u, v in zip(self.before, self.after, strict=True)]


def recognise(q0: Any, q1: Any, y: Any, low: Any, high: Any) -> Kernel | None:
    """The kernel of two densities on (low, high), if both are in one family."""
    logs = [_expanded_log(q, y) for q in (q0, q1)]
    p = sp.S.One
    if (low, high) == (-sp.oo, sp.oo):
        family, statistics = "normal", (y, y**2)
        integral = lambda a, b: sp.log(sp.pi) / 2 - sp.log(-b) / 2 - a**2 / (4 * b)  # noqa: E731
        positive = lambda a, b: [-b]  # noqa: E731
    elif (low, high) == (0, sp.oo):
        powers = {power.exp for log in logs for power in log.atoms(sp.Pow) if power.base == y}
        p = powers.pop() if powers else p
        if not (p.is_Rational and p > 0):
            return None
        family, statistics = "gamma", (sp.log(y), y**p)
        integral = lambda a, b: (  # noqa: E731
            sp.loggamma((a + 1) / p) - sp.log(p) - (a + 1) / p * sp.log(-b)
        )
        positive = lambda a, b: [a + 1, -b]  # noqa: E731
    elif (low, high) == (0, 1):
        family, statistics = "beta", (sp.log(y), sp.log(1 - y))
        integral = lambda a, b: (  # noqa: E731
            sp.loggamma(a + 1) + sp.loggamma(b + 1) - sp.loggamma(a + b + 2)
        )
        positive = lambda a, b: [a + 1, b + 1]  # noqa: E731
    else:
        return None
    before, after = (_coefficients(log, y, statistics) for log in logs)
    return Kernel(before, after, integral, positive, family, p) if before and after else None


def _expanded_log(density: Any, y: Any) -> Any:
    """log(density) as a sum. Its factors with symbols stay together, as some may be negative."""
    scale, shape = density.as_independent(y, as_Add=False)
    number, symbolic = scale.as_independent(*scale.free_symbols, as_Add=False)
    if not scale.free_symbols:
        number, symbolic = scale, sp.S.One
    elif number.is_negative:
        number, symbolic = -number, -symbolic
    return sp.expand(sp.expand_log(sp.log(number * shape), force=True)) + sp.log(symbolic)


def _coefficients(log: Any, y: Any, statistics: tuple[Any, Any]) -> tuple[Any, ...] | None:
    found: dict[Any, Any] = dict.fromkeys((sp.S.One, *statistics), sp.S.Zero)
    for term in filter(None, sp.Add.make_args(log)):
        coefficient, statistic = term.as_independent(y, as_Add=False)
        if statistic not in found or coefficient.has(sp.I, sp.zoo):
            return None
        found[statistic] += coefficient
    return tuple(found.values())
