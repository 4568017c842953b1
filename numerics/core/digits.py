"""Decimal values of which every digit is right."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Any

from flint import arb, fmpz

from ...theory.errors import InputError, Undecided, quoted
from ...theory.evidence import Evidence
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ...theory.exact.precision import refine, working_precision

MAX_DIGITS = 100_000
_TIE_BITS = 200


@dataclass(frozen=True)
class Value:
    """A real quantity: its correctly rounded `decimal`, its `formula`, and how it is known.

    `decimal` is "inf" for an infinite quantity, and None when the formula holds symbols.
    """

    decimal: str | None
    evidence: Evidence
    formula: Any = None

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

    def __str__(self) -> str:
        return self.decimal or str(self.formula)

    def __repr__(self) -> str:
        return f"{self}  [{self.evidence}{'' if self.certified else ': uncertified quadrature'}]"

    def _digits(self) -> str:
        if self.decimal is None:
            raise TypeError(f"{quoted(self.formula)} holds symbols, so it has no digits")
        return self.decimal


def certify(expr: Scalar, digits: Scalar = 15) -> Value:
    """Evaluate a formula to `digits` significant digits, or raise Undecided.

    >>> certify("log(2)", 20)
    0.69314718055994530942  [verified]
    """
    import sympy as sp

    from ...theory.exact.balls import enclose, is_provably_zero
    from ...theory.exact.formula import exact
    from ...theory.exact.quadrature import is_certifiable, resolved

    formula: Any = expr if isinstance(expr, sp.Expr) else exact(expr, "the formula")
    count = digit_count(digits)
    if formula.has(sp.Float):
        raise InputError(
            "the formula holds a float, which sympy may already have rounded; "
            'substitute exact numbers, such as parse("0.1") or Rational(1, 10)'
        )
    exactly, numerically = Evidence.PROVED, Evidence.VERIFIED
    if not is_certifiable(formula):
        formula, exactly, numerically = resolved(formula), Evidence.UNDECIDED, Evidence.UNDECIDED
    if formula.free_symbols:
        return Value(None, exactly, formula)
    if formula in (sp.oo, -sp.oo):
        return Value(str(float(formula)), exactly, formula)

    def balls() -> list[arb]:
        ball = enclose(formula)
        vanishes = ball.is_finite() and ball.contains(0) and is_provably_zero(formula)
        return [arb(0) if vanishes else ball]

    (decimal,) = decimals(balls, count, lambda: quoted(formula))
    return Value(decimal, numerically, formula)


def to_decimal(point: arb, context: Context) -> Decimal:
    """An exact binary number, rounded as the context says."""
    mantissa, exponent = map(int, point.man_exp())
    return context.divide(mantissa << max(exponent, 0), 1 << max(-exponent, 0))


def digit_count(digits: Scalar) -> int:
    return whole_number(digits, "the number of digits", 1, MAX_DIGITS)


def decimals(balls: Callable[[], list[arb]], digits: int, subject: Callable[[], str]) -> list[str]:
    """Raise the precision of `balls` until each rounds with certainty."""
    bits = math.ceil(digits * math.log2(10)) + 30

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
