"""A formula at a point: its value, and its sign where that is certain."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import arb

from ..theory import InputError, Undecided
from ..theory.balls import enclose, is_provably_zero
from ..theory.implicit import Implicit
from ..theory.powers import Held, exponential, log, power
from ..theory.precision import working_precision

Point = Mapping[Any, Any]

_LARGEST_FACTORIAL = 3000


def factorial(x: Any) -> Any:
    """Left to ball arithmetic where it would be too long to write out."""
    return sp.factorial(Held(x) if x.is_Rational and abs(x) > _LARGEST_FACTORIAL else x)


def _rounded(function: Any) -> Any:
    def rounded(x: Any) -> Any:
        if x.free_symbols or x.is_Rational:
            return function(x)
        side = 1 if function is sp.floor else -1
        with working_precision(1200):  # sympy's own would trust floats.
            near = (enclose(x).mid() + 0.5).mid().floor() if abs(enclose(x)) < 1e300 else arb.nan()
        if not near.is_finite() or (past := certain_sign(x - (k := int(near.fmpz())))) is None:
            raise Undecided("a number is too large, or too near an integer, to round")
        return sp.Integer(k - side * (side * past < 0))

    return rounded


def _extreme(function: Any, side: int) -> Any:
    def extreme(*values: Any) -> Any:
        if any(value.free_symbols for value in values):
            return function(*values, evaluate=False)
        best = values[0]
        for value in values[1:]:
            if (order := certain_sign(value - best)) is None:
                raise Undecided("two numbers are too close to compare")
            best = value if order == side else best
        return best

    return extreme


def _absolute(x: Any) -> Any:
    return sp.Abs(x) if x.free_symbols else _extreme(sp.Max, 1)(x, -x)


SAFELY: dict[Any, Any] = {
    **{sp.Pow: power, sp.exp: exponential, sp.log: log, sp.factorial: factorial, sp.Abs: _absolute},
    **{sp.floor: _rounded(sp.floor), sp.ceiling: _rounded(sp.ceiling)},
    **{sp.Max: _extreme(sp.Max, 1), sp.Min: _extreme(sp.Min, -1)},
}
"""Forms of sympy's functions that neither hang nor decide anything in floats."""


def substitute(expr: Any, point: Point) -> Any:
    if expr in point:
        return point[expr]
    if expr.free_symbols.isdisjoint(point):
        return expr
    if isinstance(expr, Implicit):
        return expr.xreplace(point)
    if expr.is_Piecewise:
        return _first_case(expr, point)
    if isinstance(expr, Held):
        return substitute(expr.args[0], point)
    return SAFELY.get(expr.func, expr.func)(*(substitute(part, point) for part in expr.args))


def _first_case(expr: Any, point: Point) -> Any:
    for value, condition in expr.args:
        if condition.is_Relational:
            if (gap := substitute(condition.lhs - condition.rhs, point)).free_symbols:
                break
            if (side := certain_sign(gap)) is None:
                raise Undecided("two numbers are too close to compare")
            if not condition.func(side, 0):
                continue
        elif condition != sp.true:
            break
        return substitute(value, point)
    return expr.xreplace(point)


def sign_at(expr: Any, point: Point) -> int | None:
    """None where the formula is undefined, or its sign is out of reach."""
    try:
        return certain_sign(substitute(expr, point))
    except (InputError, Undecided, OverflowError, ZeroDivisionError):
        return None


@lru_cache(maxsize=20_000)
def certain_sign(value: Any) -> int | None:
    if value.is_Rational:
        return (value.p > 0) - (value.p < 0)
    for bits in (100, 1500):
        with working_precision(bits):
            ball = enclose(value)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
        if bits == 100 and ball.is_finite() and is_provably_zero(value):
            return 0
    if ball.is_finite() and ball.rad() < 1e-200 and not value.has(Implicit, Held):
        # Nested radicals, logarithms of products, and the like.
        simpler = sp.expand(sp.expand_log(sp.radsimp(value), factor=True))
        if is_provably_zero(simpler) or (value.is_algebraic and sp.minpoly(value).is_Symbol):
            return 0
    return None


def decimal(value: Any) -> str:
    """A number for a reader: as it is if short, and otherwise to ten digits."""
    if value.is_infinite or (value.is_Rational and max(abs(value.p), value.q) < 10**25):
        return str(value)
    with working_precision(400):
        return enclose(value).str(10, radius=False)
