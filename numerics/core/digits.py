"""Decimal values of which every digit is right, and arithmetic that keeps them so."""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, Union, overload

from flint import arb, fmpz

from ...theory.errors import InputError, Undecided, quoted
from ...theory.evidence import Evidence
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ...theory.exact.precision import refine, working_precision
from .formatting import format_certain
from .rounding import round_down, round_up

if TYPE_CHECKING:
    import sympy as sp

MAX_DIGITS = 100_000
DEFAULT_DIGITS = 15
_GUARD_BITS = 30
_DIGITS_OF_A_FLOAT = 17
_TIE_BITS = 200
_WEAKEST_FIRST = (
    Evidence.UNDECIDED,
    Evidence.SUPPORTED,
    Evidence.FITTED,
    Evidence.VERIFIED,
    Evidence.PROVED,
)

Exact: TypeAlias = Union["Value", int, Fraction, Decimal, "sp.Expr"]
Operation: TypeAlias = Callable[[Any, Any], Any]
"""An operator of arithmetic, which is applied to floats, balls or formulas."""
Binary: TypeAlias = tuple[fmpz, fmpz]
"""A mantissa and a power of two."""


class _Arithmetic(Protocol):
    @overload
    def __call__(self, other: Exact, /) -> Value: ...
    @overload
    def __call__(self, other: float, /) -> float: ...


def _arithmetic(operation: Operation, reflected: bool = False) -> _Arithmetic:
    """Make the method for one operator. It is reflected if the value stands on the right."""

    def method(self: Value, other: object) -> Any:
        if isinstance(other, numbers.Real) and not isinstance(other, numbers.Rational):
            # A floating-point number may have been rounded, so the result claims nothing.
            is_short = self._is_exact and 0 < self._digit_count < _DIGITS_OF_A_FLOAT
            value = certify(self.formula, _DIGITS_OF_A_FLOAT) if is_short else self
            is_beyond_floats = value._digit_count > 0 and abs(float(value)) in (0, math.inf)
            own = value.mpf if is_beyond_floats or hasattr(other, "_mpf_") else float(value)
            result = operation(other, own) if reflected else operation(own, other)
            return float(result) if is_beyond_floats and isinstance(other, float) else result
        operand = _as_value(other)
        if operand is None:
            return NotImplemented
        left, right = (operand, self) if reflected else (self, operand)
        return _combine(operation, left, right)

    return method  # pyright: ignore[reportReturnType]


@dataclass(frozen=True, eq=False)
class Value:
    """A real quantity, with its correctly rounded digits and how they are known.

    Arithmetic with exact numbers gives another `Value`, whose digits are right too. Arithmetic
    with a float gives a plain float. A comparison is about the true quantities, and raises
    `Undecided` if neither the formulas nor the digits settle it.

    Attributes
    ----------
    decimal
        The digits. It is "inf" for an infinite quantity, and None if the formula holds symbols.
    evidence
        How the value is known.
    formula
        The exact quantity as a sympy expression, or None if only its digits are known.

    Examples
    --------
    >>> log2 = certify("log(2)", 20)
    >>> 3 * log2 - 1
    1.0794415416798359283  [verified]
    >>> log2 > 0.69, f"{log2:.3f}"
    (True, '0.693')
    """

    decimal: str | None
    evidence: Evidence
    formula: Any = None
    _interval: tuple[Binary, Binary] | None = field(default=None, kw_only=True)
    """The midpoint and radius that interval arithmetic gave. A long sum would lose a digit at
    every step if it went on from the rounded `decimal`."""

    @property
    def certified(self) -> bool:
        """False if the digits rest on quadrature, whose error is only estimated."""
        return self.evidence is not Evidence.UNDECIDED

    @property
    def mpf(self) -> Any:
        """The value for mpmath, with all its digits whatever mpmath's precision is."""
        import mpmath
        from mpmath import libmp

        decimal = self._digits()
        if decimal.endswith("inf"):
            return mpmath.mpf(decimal)
        # mpmath would pass the digits to int(), which refuses more than 4,300.
        mantissa, _, exponent = decimal.partition("e")
        whole, _, decimals = mantissa.partition(".")
        digits = libmp.from_int(int(fmpz(whole + decimals)))
        # These functions take the precision as an argument. mpmath's own is shared by all threads.
        bits, nearest = libmp.dps_to_prec(len(decimal) + 5), libmp.round_nearest
        power = int(fmpz(exponent or 0)) - len(decimals)
        scale = libmp.mpf_pow_int(libmp.from_int(10), power, bits, nearest)
        return mpmath.mp.make_mpf(libmp.mpf_mul(digits, scale, bits, nearest))

    def __float__(self) -> float:
        return float(self._digits())

    def _mpmath_(self, precision: int, rounding: str) -> Any:
        return self.mpf

    def _sympy_(self) -> sp.Expr:
        import sympy as sp

        from ...theory.exact.implicit import seal_exponentials

        if self._is_exact or self.decimal is None:
            return seal_exponentials(self.formula)
        return sp.Float(self.mpf, max(self._digit_count, 1))

    def __str__(self) -> str:
        return self.decimal or str(self.formula)

    def __repr__(self) -> str:
        return f"{self}  [{self.evidence}{'' if self.certified else ': uncertified quadrature'}]"

    def __format__(self, specification: str) -> str:
        if not specification or self.decimal is None:
            return format(str(self), specification)
        if not self._is_finite:
            return format(float(self), specification)
        return format_certain(self.decimal, self._ends, specification)

    def __round__(self, places: int | None = None) -> float:
        if places is not None and places >= 0:
            return float(format(self, f".{places}f"))
        unit = 10 ** -(places or 0)
        return int(format(self / unit, ".0f")) * unit

    def __bool__(self) -> bool:
        return self.decimal != "0"

    __add__ = _arithmetic(operator.add)
    __radd__ = _arithmetic(operator.add, reflected=True)
    __sub__ = _arithmetic(operator.sub)
    __rsub__ = _arithmetic(operator.sub, reflected=True)
    __mul__ = _arithmetic(operator.mul)
    __rmul__ = _arithmetic(operator.mul, reflected=True)
    __truediv__ = _arithmetic(operator.truediv)
    __rtruediv__ = _arithmetic(operator.truediv, reflected=True)
    __pow__ = _arithmetic(operator.pow)
    __rpow__ = _arithmetic(operator.pow, reflected=True)

    def __neg__(self) -> Value:
        return self * -1

    def __abs__(self) -> Value:
        return -self if self._digits().startswith("-") else self

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if self.decimal is None or (isinstance(other, Value) and other.decimal is None):
            return self._is_the_formula_of(other)
        has_only_digits = isinstance(other, Value) and self.formula is other.formula is None
        if has_only_digits and repr(self) == repr(other):
            return True  # Two such values are equal as results, to all the digits that they hold.
        return self._compare(operator.eq, other)

    def __lt__(self, other: Exact | float) -> bool:
        return self._compare(operator.lt, other)

    def __le__(self, other: Exact | float) -> bool:
        return self._compare(operator.le, other)

    def __gt__(self, other: Exact | float) -> bool:
        return self._compare(operator.gt, other)

    def __ge__(self, other: Exact | float) -> bool:
        return self._compare(operator.ge, other)

    def _is_the_formula_of(self, other: object) -> bool:
        """With symbols, equal means equal for all their values."""
        from ...theory.exact.balls import is_provably_zero

        operand = _as_value(other)
        if operand is None or operand.formula is None or self.formula is None:
            return False
        gap = self.formula - operand.formula
        if is_provably_zero(gap):
            return True
        if gap.is_rational_function() or self.formula.free_symbols != operand.formula.free_symbols:
            return False
        raise Undecided(f"cannot tell whether {quoted(self)} is {quoted(operand)}; use verify")

    def _compare(self, relation: Callable[[float, float], bool], other: object) -> bool:
        if isinstance(other, float) and math.isnan(other):
            return False
        operand = _as_value(other)
        if operand is None:
            return NotImplemented
        return relation(_sign_of_difference(self, operand), 0)

    def _digits(self) -> str:
        if self.decimal is None:
            raise TypeError(f"{quoted(self.formula)} holds symbols, so it has no digits")
        return self.decimal

    @property
    def _is_exact(self) -> bool:
        return self.formula is not None and self.certified

    @property
    def _is_finite(self) -> bool:
        return self.decimal is not None and not self.decimal.endswith("inf")

    @property
    def _digit_count(self) -> int:
        """The number of significant digits. Zero, infinity and a symbolic value have none."""
        if not self._is_finite:
            return 0
        mantissa = self._digits().partition("e")[0]
        return len(mantissa.replace(".", "").lstrip("-0"))

    def _ball(self) -> arb:
        """Enclose the quantity at the working precision."""
        from ...theory.exact.balls import enclose

        if self._is_exact:
            return enclose(self.formula)
        if self._interval is not None:
            return arb(*self._interval)
        decimal = self._digits()
        if decimal == "0" or not self._is_finite:  # Only an exact zero is written as 0.
            return arb(float(decimal))
        mantissa, _, exponent = decimal.partition("e")
        whole, _, places = mantissa.partition(".")
        last_place = arb(10) ** (fmpz(exponent or 0) - len(places))
        return arb(fmpz(whole + places), 0.5) * last_place

    def _ends(self, digits: int) -> tuple[Decimal, Decimal]:
        """Bound the quantity on both sides, to that many digits if they can be known."""
        if self._is_exact and self.formula.is_Rational:
            fraction = Fraction(self.formula.p, self.formula.q)
            return round_down(fraction, digits), round_up(fraction, digits)
        closest = self
        if self._is_exact:
            closest = Value(certify(self.formula, digits).decimal, self.evidence)
        digits = max(digits, closest._digit_count)
        with working_precision(_bits_for(digits + len(str(closest)))):
            middle, radius, exponent = closest._ball().mid_rad_10exp(digits)
        return Decimal(f"{middle - radius}e{exponent}"), Decimal(f"{middle + radius}e{exponent}")


def _as_value(number: object) -> Value | None:
    """Read the other operand, or return None if it is no number or formula.

    A float means the decimal that it prints as, as it does everywhere in the package.
    """
    import sympy as sp

    from ...theory.exact.formula import exact

    if isinstance(number, Value):
        return number
    formula: Any
    if isinstance(number, numbers.Rational):
        formula = sp.Rational(int(number.numerator), int(number.denominator))
    elif isinstance(number, numbers.Real) and hasattr(number, "_mpf_"):
        formula = _exact_binary(number)
    elif isinstance(number, Decimal | numbers.Real):
        decimal = Decimal(str(number))
        formula = exact(decimal, "a number") if decimal.is_finite() else sp.sympify(float(decimal))
    elif isinstance(number, sp.Expr) and not number.has(sp.Float):
        formula = number
    else:
        return None
    # One digit is enough, since a result has as many as its longer operand.
    return certify(formula, 1)


def _exact_binary(number: Any) -> sp.Expr:
    """The exact value of one of mpmath's floats, whatever the working precision is."""
    import sympy as sp

    negative, mantissa, exponent, _ = number._mpf_
    if not mantissa:  # Zero and the infinities have none.
        return sp.sympify(float(number)) if number else sp.S.Zero
    return sp.Integer(-mantissa if negative else mantissa) * sp.Integer(2) ** exponent


def _combine(operation: Operation, left: Value, right: Value) -> Value:
    """Apply an operator to two values, keeping only the digits that are certain."""
    evidence = min(left.evidence, right.evidence, key=_WEAKEST_FIRST.index)
    digits = max(left._digit_count, right._digit_count)
    if operation is operator.truediv and right.decimal == "0":
        raise ZeroDivisionError("division of a value by zero")
    if left._is_exact and right._is_exact:
        return _combine_formulas(operation, left, right, digits, evidence)
    if left.decimal is None or right.decimal is None:
        raise TypeError("a value with symbols can be combined only with one that has a formula")
    if not (left._is_finite and right._is_finite):
        # Ball arithmetic has no rules for infinity, and floats have the usual ones.
        limit = operation(float(left), float(right))
        if limit in (math.inf, -math.inf, 0):
            return Value(str(limit) if limit else "0", evidence)
    with working_precision(_bits_for_both(left, right)):
        ball = operation(left._ball(), right._ball())
        for count in range(min(max(digits, 1), _possible_digits(ball)), 0, -1):
            if (decimal := _rounded(ball, count)) is not None:
                interval = ball.mid().man_exp(), ball.rad().man_exp()
                return Value(decimal, evidence, _interval=interval)
    raise Undecided(
        f"the digits of {quoted(left)} and {quoted(right)} leave no digit of the result certain, "
        "or the result is undefined; compute them with more digits, or use float()"
    )


def _combine_formulas(
    operation: Operation, left: Value, right: Value, digits: int, evidence: Evidence
) -> Value:
    import sympy as sp

    from ...theory.exact.powers import power

    if operation is operator.pow and right._is_finite:
        operation = power  # sympy's own would try to write out a huge power.
    formula = operation(left._sympy_(), right._sympy_())
    if formula.has(sp.nan, sp.zoo, sp.I):
        raise InputError(f"this operation on {quoted(left)} and {quoted(right)} has no real value")
    result = certify(formula, digits if digits > 1 else DEFAULT_DIGITS)
    return Value(result.decimal, min(evidence, result.evidence, key=_WEAKEST_FIRST.index), formula)


def _sign_of_difference(left: Value, right: Value) -> int:
    """Return -1, 0 or 1 for the true quantities, or raise Undecided."""
    from ...theory.exact.balls import ball_sign, sign

    shown = [
        x.formula if x._is_exact and x.formula.is_Rational else x._digits() for x in (left, right)
    ]
    pair = " with ".join(map(quoted, shown))
    if not (left.certified and right.certified):
        raise Undecided(
            f"cannot compare {pair}: digits from quadrature are not certified; "
            "use float() to compare the estimates"
        )
    if left is right:
        return 0
    if not (left._is_finite and right._is_finite):
        first, second = (0 if value._is_finite else float(value) for value in (left, right))
        return (first > second) - (first < second)
    if left._is_exact and right._is_exact:
        return sign(left._sympy_() - right._sympy_())

    def attempt() -> int | None:
        return ball_sign(left._ball() - right._ball())

    answer = refine(attempt, _bits_for_both(left, right), spare=_TIE_BITS)
    if answer is None:
        raise Undecided(
            f"the known digits are too few to compare {pair}; compute the values with more digits"
        )
    return answer


def _bits_for(digits: int) -> int:
    return math.ceil(digits * math.log2(10)) + _GUARD_BITS


def _bits_for_both(left: Value, right: Value) -> int:
    """The precision for a pair of values. The digits of an exponent use up precision too."""
    return _bits_for(max(len(str(left)), len(str(right))))


def _possible_digits(ball: arb) -> int:
    """An upper limit on the number of digits that can be certain in a ball."""
    return int(ball.rel_accuracy_bits() * math.log10(2)) + 2


def certify(expr: Scalar, digits: Scalar = DEFAULT_DIGITS) -> Value:
    """Evaluate a formula to correctly rounded decimal digits.

    Parameters
    ----------
    expr
        A number, a typed formula or a sympy expression.
    digits
        The number of significant digits.

    Returns
    -------
    Value
        The digits, the formula, and how the value is known.

    Raises
    ------
    Undecided
        If the formula is undefined, too close to 0, or too costly to evaluate.

    Examples
    --------
    >>> certify("log(2)", 20)
    0.69314718055994530942  [verified]
    """
    import sympy as sp

    from ...theory.exact.balls import enclose, is_provably_zero
    from ...theory.exact.formula import exact
    from ...theory.exact.quadrature import Moment, is_certifiable, resolved

    formula: Any = expr if isinstance(expr, sp.Expr) else exact(expr, "the formula")
    count = digit_count(digits)
    if formula.has(sp.Float):
        raise InputError(
            "the formula holds a float, which sympy may already have rounded; "
            'substitute exact numbers, such as parse("0.1") or Rational(1, 10)'
        )
    formula_evidence, digit_evidence = Evidence.PROVED, Evidence.VERIFIED
    if not is_certifiable(formula):
        # A moment that is integrated in floating point says how many digits it can give.
        for moment in formula.atoms(Moment):
            count = min(count, getattr(moment, "most_digits", count))
        formula = resolved(formula)
        formula_evidence = digit_evidence = Evidence.UNDECIDED
    if formula.free_symbols:
        return Value(None, formula_evidence, formula)
    if formula in (sp.oo, -sp.oo):
        return Value(str(float(formula)), formula_evidence, formula)

    def balls() -> list[arb]:
        ball = enclose(formula)
        vanishes = ball.is_finite() and ball.contains(0) and is_provably_zero(formula)
        return [arb(0) if vanishes else ball]

    (decimal,) = decimals(balls, count, lambda: quoted(formula))
    return Value(decimal, digit_evidence, formula)


def digit_count(digits: Scalar) -> int:
    return whole_number(digits, "the number of digits", 1, MAX_DIGITS)


def decimals(balls: Callable[[], list[arb]], digits: int, subject: Callable[[], str]) -> list[str]:
    """Raise the precision of `balls` until each rounds with certainty, and return their digits.

    `subject` names the quantity in the message, if that never happens.
    """
    bits = _bits_for(digits)

    def attempt() -> list[str] | None:
        found = []
        for ball in balls():
            text = _rounded(ball, digits)
            if text is None and ball.rel_accuracy_bits() > bits + _TIE_BITS:
                # 0.15 has no nearest one-digit neighbour, but one more digit is certain.
                text = _rounded(ball, digits + 1)
            if text is None:
                return None
            found.append(text)
        return found

    answer = refine(attempt, bits)
    if answer is None:
        raise Undecided(
            f"cannot certify {digits} digits of {subject()}: it is undefined, too close to 0 or "
            "too costly to evaluate"
        )
    return answer


def _rounded(ball: arb, digits: int) -> str | None:
    """The decimal to which every point of the ball rounds, if there is one."""
    if ball.is_zero():
        return "0"
    if not ball.is_finite() or ball.contains(0):
        return None
    size = abs(ball)
    with working_precision(64 + int(size.mid().man_exp()[1]).bit_length()):
        exponent = size.log_base(10).lower().floor().fmpz()
    mantissa = (size * arb(10) ** (digits - 1 - exponent) + 0.5).floor().unique_fmpz()
    if mantissa is None:
        return None
    text = str(mantissa)
    if len(text) > digits:  # The value is within rounding of the next power of ten, or just past.
        mantissa = (size * arb(10) ** (digits - 2 - exponent) + 0.5).floor().unique_fmpz()
        if mantissa is None:
            return None
        text, exponent = str(mantissa), exponent + 1
    if not -5 < exponent < digits:
        text = f"{text[0]}.{text[1:]}".rstrip(".") + f"e{exponent}"
    elif exponent < 0:
        text = "0." + "0" * (-1 - int(exponent)) + text
    else:
        text = f"{text[: exponent + 1]}.{text[exponent + 1 :]}".rstrip(".")
    return "-" + text if ball < 0 else text
