"""Each function of the claim language in terms of an expander's basis.

A rule takes the expander and the function's arguments, already in the basis. What it returns may
hold only powers with constant exponents and the functions of SMOOTH, away from their singularities.
"""

import math
from collections.abc import Callable
from functools import cache, reduce
from typing import Any

import sympy as sp
from sympy.functions.combinatorial.numbers import stirling

from ..symbolic.numbers import SAFELY, Floor, Formula, Function, Larger, floor
from ..symbolic.special import Hurwitz, Stieltjes, ZetaCoefficient
from .constants import Periodic
from .expander import ARGUMENT, Expander, Smooth
from .series import Unknown

_LONGEST_SHIFT, _LONGEST_PERIOD, _MOST_ZETA_TERMS = 30, 120, 8
y = ARGUMENT


class ScaledErfc(Function):
    """exp(y^2) erfc(y)."""

    def fdiff(self, argindex: int = 1) -> Formula:
        return 2 * self.args[0] * self - 2 / sp.sqrt(sp.pi)


class ScaledEi(Function):
    """exp(-y) Ei(y)."""

    def fdiff(self, argindex: int = 1) -> Formula:
        return sp.S.One / self.args[0] - self


class EntireEi(Function):
    """Ei(y) - log|y| - euler_gamma."""

    def fdiff(self, argindex: int = 1) -> Formula:
        return (sp.exp(self.args[0]) - sp.S.One) / self.args[0]


class WrightOmega(Function):
    """W(exp(y))."""

    def fdiff(self, argindex: int = 1) -> Formula:
        return self / (1 + self)


def _power(at: Expander, base: Formula, exponent: Formula) -> Formula:
    if at.is_constant(exponent) and (at.is_constant(base) or not at.constants.is_unknown(exponent)):
        if at.constants.is_unknown(base) and not (exponent.is_Integer and exponent >= 0):
            at.definite_lead(base)  # A reciprocal or a root of an unknown may not be bounded.
        return SAFELY[sp.Pow](base, exponent)
    if (side := at.sign(base)) == 0:
        if at.sign(exponent) != 1:
            raise Unknown("it raises 0 to a power that is not positive")
        return sp.S.Zero
    size = at.exp(exponent * at.log(base))
    return size if side > 0 else size * _cos(at, sp.pi * exponent)


def _log(at: Expander, u: Formula) -> Formula:
    if at.sign(u) != 1:
        raise Unknown("it takes the logarithm of a number that is not positive")
    return at.log(u)


def _abs(at: Expander, u: Formula) -> Formula:
    if (lead := at.lead(u)) is None:
        return sp.S.Zero
    if (side := at.constants.sign(lead.coefficient)) is not None:
        return side * u
    # ||u| - |v|| is at most |u - v|, where v is the leading term.
    size = at.formula_of(lead.monomial)
    rest = at.constants.bounded((sp.Abs, u)) * (u - lead.coefficient * size)
    return sp.Abs(lead.coefficient) * size + rest


def _extreme(side: int) -> Callable[..., Formula]:
    def of_two(at: Expander, a: Formula, b: Formula) -> Formula:
        return (a + b + side * _abs(at, a - b)) / 2

    return lambda at, *values: reduce(lambda a, b: of_two(at, a, b), values)


def _floor(at: Expander, u: Formula) -> Formula:
    large, steady, small = at.split(u)
    whole = _whole_part(at, large)
    if whole == sp.Add(*large) and not steady.free_symbols:
        is_below = at.constants.sign(steady - floor(steady)) == 0 and at.sign(sp.Add(*small)) < 0
        return whole + floor(steady) - (1 if is_below else 0)
    phase = at.in_terms_of_n(sp.Add(*large) - whole)
    return u - at.constants.fractional_part((Floor, u - whole), phase, steady)


def _whole_part(at: Expander, terms: list[Formula]) -> Formula:
    """The terms that are whole for every n. Raises Periodic if more would be on each residue."""
    whole, period = sp.S.Zero, 1
    for term in terms if at.n.is_integer else ():
        c, power = term.as_coeff_Mul()
        base, degree = power.as_base_exp()
        if base == at.x and degree.is_Integer and c.is_Rational:
            whole += term if c.is_Integer else 0
            period = math.lcm(period, c.q)
    if 1 < period <= _LONGEST_PERIOD:
        raise Periodic(period)
    return whole


def _angle(at: Expander, u: Formula) -> Formula:
    """A bounded angle that differs from u by whole turns."""
    large, steady, small = at.split(u)
    if not large:
        return u
    turns = [term / (2 * sp.pi) for term in large]
    rest = 2 * sp.pi * (sp.Add(*turns) - _whole_part(at, turns))
    angle = 0 if rest == 0 else at.constants.angle(at.in_terms_of_n(sp.expand_mul(rest)))
    return sp.Add(angle, steady, *small)


def _sin(at: Expander, u: Formula) -> Formula:
    return sp.sin(_angle(at, u))


def _cos(at: Expander, u: Formula) -> Formula:
    return sp.cos(_angle(at, u))


def _atan(at: Expander, u: Formula) -> Formula:
    end = at.limit(u)
    return sp.sign(end) * sp.pi / 2 - sp.atan(1 / u) if end.is_infinite else sp.atan(u)


def _by_recurrence(
    at: Expander, u: Formula, function: Callable[[Formula], Formula], step: Callable[..., Formula]
) -> Formula:
    """A function with poles at 0, -1, ..., where function(u + 1) - function(u) is step(u).

    Near a pole the argument is moved to the right. A large one loses its whole part, so that the
    functions of n and of n + 1 cancel exactly.
    """
    end = at.limit(u)
    if end == sp.oo:
        shift = -int(u.as_coeff_Add()[0])
        shift = shift if abs(shift) <= _LONGEST_SHIFT else 0
    elif end.is_finite is not False and at.constants.sign(end) == 1:
        shift = 0
    elif end.is_number and end > -_LONGEST_SHIFT:
        shift = int(floor(-end)) + 1
    else:
        raise Unknown("the argument of a gamma function does not stay positive")
    earlier = sp.Add(*(step(u + j) for j in range(shift)))
    later = sp.Add(*(step(u + j) for j in range(shift, 0)))
    return function(u + shift) - earlier + later


def _log_gamma(at: Expander, u: Formula) -> Formula:
    """The logarithm of its absolute value."""

    def of_positive(v: Formula) -> Formula:
        return SAFELY[sp.log](SAFELY[sp.gamma](v)) if at.is_constant(v) else sp.loggamma(v)

    return _by_recurrence(at, u, of_positive, at.log)


def _gamma(at: Expander, u: Formula) -> Formula:
    size, side = at.exp(_log_gamma(at, u)), 1
    while at.sign(u) < 0:
        side, u = -side, u + 1
    return side * size


def _polygamma(at: Expander, order: Formula, u: Formula) -> Formula:
    def step(v: Formula) -> Formula:
        return (-1) ** order * sp.factorial(order) / v ** (order + 1)

    return _by_recurrence(at, u, lambda v: SAFELY[sp.polygamma](order, v), step)


def _hurwitz(at: Expander, s: Formula, u: Formula) -> Formula:
    if not at.is_constant(s):
        raise Unknown("the power in a sum varies with the limit's variable")
    return _by_recurrence(at, u, lambda v: Hurwitz(s, v), lambda v: -(v**-s))


def _erfc(at: Expander, u: Formula) -> Formula:
    end = at.limit(u)
    if end == -sp.oo:
        return 2 - _erfc(at, -u)
    return at.exp(-(u**2)) * ScaledErfc(u) if end == sp.oo else sp.erfc(u)


def _exponential_integral(at: Expander, u: Formula) -> Formula:
    end = at.limit(u)
    if end.is_infinite:
        return at.exp(u) * ScaledEi(u)
    if at.sign(end) == 0:
        return sp.EulerGamma + at.log(u) + EntireEi(u)
    return sp.Ei(u)


def _lambert(at: Expander, u: Formula) -> Formula:
    end = at.limit(u)
    if end == sp.oo:
        return WrightOmega(at.log(u))
    if end == -sp.oo or at.sign(end + 1 / sp.E) != 1:
        raise Unknown("the argument of W does not stay above -1/e")
    return sp.LambertW(u)


def _zeta(at: Expander, s: Formula) -> Formula:
    end, count = at.limit(s), at.length
    rest = at.constants.bounded((sp.zeta, s, count))
    if end == sp.oo:
        terms = [_power(at, sp.Integer(k), -s) for k in range(2, count + 2)]
        return 1 + sp.Add(*terms[:-1]) + rest * terms[-1]
    if end == -sp.oo:
        raise Unknown("the argument of zeta tends to -inf")
    if at.sign(end - 1) != 0:
        count = 1 if end.free_symbols else min(count, _MOST_ZETA_TERMS)
        known = {(1, 0): -sp.log(2 * sp.pi) / 2}
        terms = [
            known.get((k, end), ZetaCoefficient(k, end)) * (s - end) ** k for k in range(1, count)
        ]
        return SAFELY[sp.zeta](end) + sp.Add(*terms) + rest * (s - end) ** count
    terms = [Stieltjes(k) * (1 - s) ** k / math.factorial(k) for k in range(1, count)]
    return 1 / (s - 1) + sp.EulerGamma + sp.Add(*terms) + rest * (s - 1) ** count


RULES: dict[Any, Callable[..., Formula]] = {
    sp.Pow: _power,
    sp.exp: lambda at, u: at.exp(u),
    sp.log: _log,
    sp.Abs: _abs,
    sp.Max: _extreme(1),
    Larger: _extreme(1),
    sp.Min: _extreme(-1),
    Floor: _floor,
    sp.sin: _sin,
    sp.cos: _cos,
    sp.tan: lambda at, u: _sin(at, u) * _power(at, _cos(at, u), sp.S.NegativeOne),
    sp.cot: lambda at, u: _cos(at, u) * _power(at, _sin(at, u), sp.S.NegativeOne),
    sp.atan: _atan,
    sp.asinh: lambda at, u: _log(at, u + sp.sqrt(u**2 + 1)),
    sp.gamma: _gamma,
    sp.factorial: lambda at, u: _gamma(at, u + 1),
    sp.loggamma: _log_gamma,
    sp.polygamma: _polygamma,
    Hurwitz: _hurwitz,
    sp.erfc: _erfc,
    sp.erf: lambda at, u: 1 - _erfc(at, u),
    sp.Ei: _exponential_integral,
    sp.LambertW: _lambert,
    sp.zeta: _zeta,
    **{own: lambda at, u, own=own: own(u) for own in (ScaledErfc, ScaledEi, EntireEi, WrightOmega)},
}


@cache
def _stirling(count: int, derivatives: int = 0) -> tuple[Formula, Formula]:
    """Stirling's series for the logarithm of gamma, or a derivative of it."""
    tail = (sp.bernoulli(2 * j) / (2 * j * (2 * j - 1)) / y ** (2 * j - 1) for j in range(1, count))
    series: Formula = sp.Add((y - sp.S.Half) * sp.log(y), -y, sp.log(2 * sp.pi) / 2, *tail)
    differentiated = sp.expand_mul(series.diff(y, derivatives)) if derivatives else series
    return differentiated, sp.Integer(1 - 2 * count - derivatives)


def _hurwitz_far_out(count: int, s: Formula) -> tuple[Formula, Formula]:
    """The Euler-Maclaurin formula for the sum of (y + j)^-s."""
    tail = (
        sp.bernoulli(2 * j) / math.factorial(2 * j) * sp.rf(s, 2 * j - 1) * y ** (1 - s - 2 * j)
        for j in range(1, count)
    )
    return sp.Add(y ** (1 - s) / (s - 1), y**-s / 2, *tail), 1 - s - 2 * count


def _scaled_erfc_far_out(count: int) -> tuple[Formula, Formula]:
    terms = ((-1) ** j * sp.rf(sp.S.Half, j) / y ** (2 * j + 1) for j in range(count))
    return sp.Add(*terms) / sp.sqrt(sp.pi), sp.Integer(-2 * count - 1)


def _scaled_ei_far_out(count: int) -> tuple[Formula, Formula]:
    return sp.Add(*(math.factorial(j) / y ** (j + 1) for j in range(count))), sp.Integer(-count - 1)


def _omega_far_out(count: int) -> tuple[Formula, Formula]:
    """De Bruijn's series. The error's power leaves out logarithms, as in every series."""
    terms = (
        (-1) ** (j + m) * stirling(j, j - m + 1, kind=1) * sp.log(y) ** m / math.factorial(m) / y**j
        for j in range(1, count)
        for m in range(1, j + 1)
    )
    return sp.Add(y, -sp.log(y), *terms), sp.Integer(-count)


SMOOTH: dict[Any, Smooth] = {
    **dict.fromkeys((sp.log, sp.sin, sp.cos, sp.atan, sp.erfc, sp.Ei), Smooth()),
    sp.loggamma: Smooth(_stirling),
    sp.polygamma: Smooth(lambda count, order: _stirling(count, int(order) + 1)),
    Hurwitz: Smooth(_hurwitz_far_out),
    ScaledErfc: Smooth(_scaled_erfc_far_out),
    ScaledEi: Smooth(_scaled_ei_far_out),
    WrightOmega: Smooth(_omega_far_out),
    EntireEi: Smooth(at_zero=lambda j: sp.Rational(1, j * math.factorial(j)) if j else sp.S.Zero),
    sp.LambertW: Smooth(
        at_zero=lambda j: sp.Rational((-j) ** (j - 1), math.factorial(j)) if j else sp.S.Zero
    ),
}
