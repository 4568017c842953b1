"""Sums whose terms vary on a long scale, by the Euler-Maclaurin formula."""

import math
from collections.abc import Callable
from dataclasses import replace

import sympy as sp

from ..symbolic.numbers import SAFELY, Formula, substitute
from ..symbolic.orders import remainder
from .accumulation import Accumulation
from .closed_integrals import is_smooth
from .series import Unknown

_POWERS = (sp.S.One, sp.Integer(2), sp.Integer(3), sp.S.Half)
_SMALL = sp.Dummy("epsilon", positive=True)


def by_euler_maclaurin(
    a: Accumulation, integral: Callable[[Formula, sp.Symbol, Formula, Formula], Formula]
) -> Formula | None:
    """With i = s y and n a power of s, the body must be s^-k G(y, 1/s) for an analytic G.

    Then Taylor's formula in 1/s is uniform in y, and each of its terms is a Riemann sum. On an
    unbounded range of y, G must not depend on s.
    """
    y = sp.Dummy("y", real=True)
    for power in _POWERS:
        scale = a.n ** (1 / power)
        ends = [
            end if end.is_infinite else a.limit.known_value(end / scale) for end in (a.low, a.high)
        ]
        span = Accumulation(sp.S.One, y, ends[0], ends[1], False, a.limit, a.length)
        is_bounded = not any(end.is_infinite for end in ends)
        if ends[0].is_infinite or (is_bounded and a.sign(ends[1] - ends[0]) != 1):
            continue
        scaled = a.body.xreplace({a.variable: y / _SMALL, a.n: _SMALL**-power})
        if (found := _regular_form(scaled)) is None:
            continue
        order, profile = found
        is_exact = _SMALL not in profile.free_symbols
        start = profile.xreplace({_SMALL: sp.S.Zero})
        parts = [e.xreplace({_SMALL: sp.S.Zero}) for e in profile.atoms(sp.Function, sp.Pow)]
        if not (is_exact or is_bounded) or start.has(sp.nan, sp.zoo):
            continue
        if any(part.has(sp.nan, sp.zoo) for part in parts):
            continue
        if not _is_analytic(profile, span):
            if is_exact and is_bounded and _is_improper(a, replace(span, body=profile), scale):
                leading = integral(profile, y, *ends) + remainder(sp.S.One, "o")
                return leading * scale ** (1 - order)
            continue
        total, term = sp.S.Zero, profile
        for j in range(1 if is_exact else a.length):
            phi = term.xreplace({_SMALL: sp.S.Zero})
            total += _riemann_sum(a, replace(span, body=phi), scale, integral) / scale**j
            term = term.diff(_SMALL) / (j + 1)
        if not is_exact:
            total += remainder(scale ** (1 - a.length))
        return total / scale**order
    return None


def _is_analytic(profile: Formula, span: Accumulation) -> bool:
    """On the closed range of y, and near 1/s = 0."""
    variable = sp.Dummy()

    def sign_at_zero(expr: Formula) -> int | None:
        return span.sign_within(
            expr.xreplace({_SMALL: sp.S.Zero, variable: span.variable}), closed=True
        )

    both = profile.xreplace({span.variable: variable})
    return all(is_smooth(both, x, sign_at_zero) for x in (variable, _SMALL))


def _is_improper(a: Accumulation, span: Accumulation, scale: Formula) -> bool:
    """Whether it is a Riemann sum that keeps off the ends of a convergent improper integral.

    An exp-log function is monotone near each end, so the sum then tends to the integral.
    """
    phi = span.body
    if not (
        phi.atoms(sp.Function) <= phi.atoms(sp.exp, sp.log)
        and is_smooth(phi, span.variable, span.sign_within)
    ):
        return False
    for own, end, side in ((a.low, span.low, -1), (a.high, span.high, 1)):
        gap = a.limit.known_value(side * (end * scale - own))
        keeps_off = own == end * scale or a.sign(gap) == 1  # One term at the end itself is small.
        is_regular = is_smooth(
            phi, span.variable, lambda e, end=end: a.sign(e.xreplace({span.variable: end}))
        )
        if not is_regular and not (keeps_off and span.converges_at(phi, end, side)):
            return False
    return True


def _riemann_sum(
    a: Accumulation,
    span: Accumulation,
    scale: Formula,
    integral: Callable[[Formula, sp.Symbol, Formula, Formula], Formula],
) -> Formula:
    """The sum of phi(i / scale) over the range of `a`, where phi is the body of `span`."""
    y, phi, count = span.variable, span.body, max(a.length // 2, 1)
    low, high = a.low / scale, a.high if a.high.is_infinite else a.high / scale
    if span.high.is_infinite:
        # The remainder is the integral of a high derivative, and at infinity all must vanish.
        w = sp.Dummy("w", positive=True)
        far = span.towards(w)
        is_tame = phi.atoms(sp.Function) <= phi.atoms(sp.exp, sp.log, sp.atan)
        if not (is_tame and far.value(phi.xreplace({y: w})) == 0):
            raise Unknown("the terms of a sum do not die away")

    def at(formula: Formula, point: Formula) -> Formula:
        return sp.S.Zero if point.is_infinite else substitute(formula, {y: point})

    total = scale * integral(phi, y, low, high) + (at(phi, low) + at(phi, high)) / 2
    for j in range(1, count + 1):
        derivative = phi.diff(y, 2 * j - 1)
        weight = sp.bernoulli(2 * j) / math.factorial(2 * j) / scale ** (2 * j - 1)
        total += weight * (at(derivative, high) - at(derivative, low))
    return total + remainder(scale ** (-2 * count - 1))


def _regular_form(expr: Formula) -> tuple[Formula, Formula] | None:
    """As epsilon^k times a formula with no negative or fractional power of epsilon."""
    if _SMALL not in expr.free_symbols:
        return sp.S.Zero, expr
    if expr == _SMALL:
        return sp.S.One, sp.S.One
    parts = [_regular_form(part) for part in expr.args]
    found = [part for part in parts if part is not None]
    if len(found) < len(parts):
        return None
    orders, bodies = zip(*found, strict=True)
    if expr.is_Mul:
        return sp.Add(*orders), sp.Mul(*bodies)
    if expr.is_Pow and _SMALL not in expr.exp.free_symbols:
        if orders[0] == 0 or not expr.exp.free_symbols:
            return orders[0] * expr.exp, SAFELY[sp.Pow](bodies[0], expr.exp)
        return None
    least = min(orders) if expr.is_Add else sp.S.Zero
    if not all((order - least).is_Integer and order >= least for order in orders):
        return None
    return least, expr.func(*(_SMALL ** (order - least) * body for order, body in found))
