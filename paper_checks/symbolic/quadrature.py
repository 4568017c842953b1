"""Certified values of integrals of analytic functions between finite ends."""

import operator
from functools import partial, reduce

import sympy as sp
from flint import acb, arb, ctx

from ...theory.exact.balls import Point, enclose
from ...theory.exact.powers import Held
from ...theory.exact.precision import working_precision
from .deadline import no_deadline
from .numbers import Formula

_MEROMORPHIC = {
    **{getattr(sp, name): name for name in ("exp", "sin", "cos", "tan", "erf", "erfc", "gamma")},
    sp.zeta: "zeta",
}
_MOST_EVALUATIONS, _MOST_BITS = 20_000, 600


class _NotAnalytic(Exception):
    """The integrand holds a function that has no complex form here."""


def enclose_integral(body: Formula, u: sp.Symbol, low: Formula, high: Formula, at: Point) -> arb:
    """NaN or a wide ball if an end is infinite, or the integrand is singular on the range."""

    def value(expr: Formula, z: acb, analytic: bool) -> Formula:
        if expr == u:
            return z
        if u not in expr.free_symbols:
            return acb(enclose(expr, at))
        parts = [value(part, z, analytic) for part in expr.args]
        if expr.is_Add or expr.is_Mul or isinstance(expr, Held):
            return reduce(operator.add if expr.is_Add else operator.mul, parts)
        if expr.is_Pow and expr.exp.is_Integer:
            return parts[0] ** int(expr.exp)
        # With the flag, a branch cut gives NaN and not a wrong value.
        if expr.is_Pow:
            return parts[0].pow(parts[1], analytic=analytic)
        if isinstance(expr, sp.log):
            return parts[0].log(analytic=analytic)
        if isinstance(expr, sp.Abs):
            return parts[0].real_abs(analytic=analytic)
        if expr.func in _MEROMORPHIC:
            return getattr(parts[0], _MEROMORPHIC[expr.func])()
        raise _NotAnalytic

    ends = [enclose(end, at) for end in (low, high)]
    try:
        value(body, acb(ends[0]), False)
    except _NotAnalytic:
        return arb.nan()
    if not all(end.is_finite() for end in ends):
        return arb.nan()
    a, b = ends
    # The work is bounded here, since flint cannot be interrupted from within the integrand.
    with no_deadline(), working_precision(min(ctx.prec, _MOST_BITS)):
        found = acb.integral(partial(value, body), a, b, eval_limit=_MOST_EVALUATIONS)
    return found.real if found.imag.contains(0) else arb.nan()
