"""A formula at a point: its value, and its sign where that is certain."""

import itertools
import re
from collections.abc import Container, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import sympy as sp
from flint import arb
from sympy.printing.str import StrPrinter

from ...theory import InputError, Undecided
from ...theory.exact.balls import enclose, is_provably_zero
from ...theory.exact.implicit import Implicit
from ...theory.exact.powers import Held, bit_size, exponential, log, power
from ...theory.exact.precision import refine, working_precision
from .deadline import OutOfTime, deadline
from .digits import DIGITS, shown

Formula: TypeAlias = Any
"""A sympy expression. sympy's own annotations lose the class in nearly every operation."""
Point = Mapping[Formula, Formula]

_LARGEST_FACTORIAL = 3000
_MOST_BITS = 16_000


class Function(sp.Function):
    """A function of our own. This only tells the type checker what its arguments and value are."""

    if TYPE_CHECKING:

        def __new__(cls, *arguments: Formula) -> Formula: ...  # pyright: ignore[reportIncompatibleMethodOverride]

        @property
        def args(self) -> tuple[Formula, ...]: ...


def summands(expr: Formula) -> tuple[Formula, ...]:
    return sp.Add.make_args(expr)


def multiplicands(expr: Formula) -> tuple[Formula, ...]:
    return sp.Mul.make_args(expr)


def degree(polynomial: Formula, x: Formula) -> int:
    return len(sp.Poly(polynomial, x).all_coeffs()) - 1


def _unless_large(function: Any, largest: int) -> Formula:
    """The function, left to ball arithmetic where its exact value would be too long to write."""

    def guarded(*arguments: Formula) -> Formula:
        *fixed, x = arguments
        is_large = x.is_Rational and max(abs(x.p), x.q) > largest * min(x.q, 2)
        return function(*fixed, Held(x) if is_large else x)

    return guarded


factorial = _unless_large(sp.factorial, _LARGEST_FACTORIAL)


def is_whole(expr: Formula, natural: Container[Any] = ()) -> bool:
    """Whether its shape shows it to be a whole number. The symbols in `natural` are at least 0.

    sympy's own test cannot be trusted: it takes n (2 n + 2) / 6 for an integer.
    """
    if expr.is_Atom:
        return bool(expr.is_integer)
    if expr.is_Pow:
        known = {x: sp.Dummy(nonnegative=True) for x in expr.exp.free_symbols if x in natural}
        is_product = expr.base == -1 or expr.exp.xreplace(known).is_nonnegative
        return bool(is_product) and all(is_whole(part, natural) for part in expr.args)
    if expr.is_Add or expr.is_Mul or isinstance(expr, sp.factorial | sp.Abs | sp.Max | sp.Min):
        return all(is_whole(part, natural) for part in expr.args) or _is_whole_polynomial(expr)
    return getattr(type(expr), "takes_whole_values", False)


def _is_whole_polynomial(expr: Formula) -> bool:
    """Such as n (n + 1) / 2. It need only be whole on a grid that is as wide as its degree."""
    symbols = list(expr.free_symbols)
    bound = sum(abs(p.exp) for p in expr.atoms(sp.Pow)) + expr.count(sp.Symbol)
    is_polynomial = symbols and all(x.is_integer for x in symbols) and expr.is_polynomial(*symbols)
    if not is_polynomial or bound ** len(symbols) > 200:
        return False
    widths = [degree(expr, x) + 1 for x in symbols]
    grid = itertools.product(*map(range, widths))
    points = (dict(zip(symbols, map(sp.Integer, point), strict=True)) for point in grid)
    return all(expr.xreplace(point).is_Integer for point in points)


class Floor(Function):
    """sympy's own floor rounds a constant in floats. The ceiling of x is -Floor(-x)."""

    is_integer = takes_whole_values = True

    @classmethod
    def eval(cls, x: Formula) -> Formula:  # pyright: ignore[reportIncompatibleMethodOverride]
        whole = x if is_whole(x) else sp.Add(*filter(is_whole, sp.Add.make_args(x)))
        rest = x - whole
        if not rest.free_symbols and (rounded := _floor_of_a_number(rest)) is not None:
            return whole + rounded
        return whole + cls(rest) if whole != 0 else None

    def enclose(self, at: Point) -> arb:
        return enclose(self.args[0], at).floor()

    def _sympystr(self, printer: Any) -> str:
        return f"floor({printer._print(self.args[0])})"


def floor(x: Formula) -> Formula:
    return Floor(x)


def _floor_of_a_number(x: Formula) -> Formula:
    """None if it is too large, or too near an integer, to round."""
    if x.is_Rational:
        return sp.Integer(x.p // x.q)

    def nearest() -> int | None:
        ball = enclose(x)
        is_narrow = ball.is_finite() and ball.rad() < 0.25
        return int((ball.mid() + 0.5).mid().floor().fmpz()) if is_narrow else None

    near = refine(nearest, spare=256 if x.has(Implicit) else _MOST_BITS)
    if near is None or (side := certain_sign(x - near)) is None:
        return None
    return sp.Integer(near - 1 if side < 0 else near)


class _Sealed(Implicit):
    """A number that only ball arithmetic may look into."""

    def _compute(self, at: Point) -> arb:
        return enclose(self.args[0])

    def _sympystr(self, printer: Any) -> str:
        return f"({printer._print(self.args[0])})"


def sealed_if_cancelling(total: Formula) -> Formula:
    """sympy takes signs from floats, and gets them wrong where a sum's terms nearly cancel."""
    if total.free_symbols or not total.is_Add or total.has(Implicit):
        return total
    with working_precision(1200), suppress(InputError):
        size, largest = abs(enclose(total)), sum(abs(enclose(term)) for term in total.args)
        if largest > size * 2**30 and size * arb(2) ** 1000 > largest:
            return _Sealed(total)
    return total


class Larger(Implicit):
    """The larger of two numbers that are too close to put in order."""

    def _compute(self, at: Point) -> arb:
        return enclose(self.args[0]).max(enclose(self.args[1]))


def _extreme(function: Any, side: int) -> Formula:
    def extreme(*values: Formula) -> Formula:
        if any(value.free_symbols for value in values):
            return function(*values, evaluate=False)
        best = values[0]
        for value in values[1:]:
            if (order := certain_sign(value - best)) is None:
                best = side * Larger(side * value, side * best)
            elif order == side:
                best = value
        return best

    return extreme


def _absolute(x: Formula) -> Formula:
    return sp.Abs(x) if x.free_symbols else _extreme(sp.Max, 1)(x, -x)


SAFELY: dict[Formula, Formula] = {
    **{sp.Pow: power, sp.exp: exponential, sp.log: log, sp.factorial: factorial, sp.Abs: _absolute},
    **{function: _unless_large(function, 1000) for function in (sp.gamma, sp.loggamma)},
    **{function: _unless_large(function, 200) for function in (sp.polygamma, sp.zeta)},
    **{sp.Max: _extreme(sp.Max, 1), sp.Min: _extreme(sp.Min, -1)},
}
"""Forms of sympy's functions that neither hang nor decide anything in floats."""


def substitute(expr: Formula, point: Point) -> Formula:
    if expr in point:
        return point[expr]
    if expr.free_symbols.isdisjoint(point):
        return expr
    if isinstance(expr, Implicit):
        return expr.xreplace(point)
    if isinstance(expr, Held):
        return substitute(expr.args[0], point)
    return SAFELY.get(expr.func, expr.func)(*(substitute(part, point) for part in expr.args))


def sign_at(expr: Formula, point: Point) -> int | None:
    """None where the formula is undefined, or its sign is out of reach."""
    try:
        return certain_sign(substitute(expr, point))
    except (InputError, Undecided, OverflowError, ZeroDivisionError):
        return None


@lru_cache(maxsize=20_000)
def certain_sign(value: Formula) -> int | None:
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
        with working_precision(_MOST_BITS + min(bit_size(value), _MOST_BITS)):
            ball = enclose(value)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
    return None


def decimal(value: Formula, digits: int = DIGITS) -> str:
    """A number for a reader: as it is if short, and otherwise to this many digits."""
    if value.is_infinite or (value.is_Rational and max(abs(value.p), value.q) < 10**25):
        return written(value)
    if certain_sign(value) == 0:
        return "0"
    return shown(lambda: enclose(value), digits, is_costly=value.has(Implicit))


def exactly(value: Formula) -> str:
    """A variable's value at a counterexample. Rounding it could move it off the counterexample."""
    if value.has(Implicit, Held) or bit_size(value) > _MOST_BITS:
        return decimal(value)
    # A power of ten, or a neighbour of one, is written as such.
    return re.sub(r"\b1(0{20,})(\d{1,3})\b", _near_a_power_of_ten, written(value))


def _near_a_power_of_ten(match: re.Match[str]) -> str:
    power_of_ten, rest = f"1e{len(match[0]) - 1}", int(match[2])
    if not rest:
        return power_of_ten
    return f"{power_of_ten} + {rest}" if match[0] == match.string else f"({power_of_ten} + {rest})"


def tidied(expr: Formula) -> Formula:
    """A simpler form for a reader, if one is quickly found."""
    if expr.is_Atom or expr.has(Implicit, Held) or sp.count_ops(expr) > 150:
        return expr
    with suppress(OutOfTime), deadline(0.3):
        factored = sp.factor(sp.expand_func(expr) if expr.has(sp.polygamma) else expr)
        # Simplifying would gather logarithms into that of one huge number.
        is_plain = sp.count_ops(factored) <= 8 or any(e.is_number for e in expr.atoms(sp.log))
        simplest = factored if is_plain else sp.simplify(expr)
        return min((expr, factored, simplest), key=sp.count_ops)
    return expr


def written(expr: Formula) -> str:
    """A formula that can be typed into a claim again."""
    return _Printer().doprint(expr)


class _Printer(StrPrinter):
    def _print(self, expr: Formula, **settings: Any) -> str:
        names = {sp.E: "exp(1)", sp.oo: "inf", -sp.oo: "-inf", sp.EulerGamma: "euler_gamma"}
        is_named = isinstance(expr, sp.Atom) and expr in names
        return names[expr] if is_named else super()._print(expr, **settings)

    def _print_polygamma(self, expr: Formula) -> str:
        order, x = expr.args
        if order == 0:
            return f"digamma({self._print(x)})"
        return f"({(-1) ** (order + 1) * sp.factorial(order)}*zeta({order + 1}, {self._print(x)}))"

    def _print_loggamma(self, expr: Formula) -> str:
        return f"lgamma({self._print(expr.args[0])})"

    def _print_LambertW(self, expr: Formula) -> str:
        return f"W({self._print(expr.args[0])})"

    def _print_cot(self, expr: Formula) -> str:
        return f"(1/tan({self._print(expr.args[0])}))"

    def _print_Dummy(self, expr: Formula) -> str:
        return expr.name

    def _print_Held(self, expr: Formula) -> str:
        return f"({self._print(expr.args[0])})"

    def _print_Abs(self, expr: Formula) -> str:
        return f"abs({self._print(expr.args[0])})"

    def _print_LatticeOp(self, expr: Formula) -> str:
        return f"{type(expr).__name__.lower()}({self.stringify(expr.args, ', ')})"
