"""Rounding to decimals in a chosen direction, so that a rounded bound is still a bound."""

from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import TypeAlias

from flint import arb

Roundable: TypeAlias = arb | int | float | Fraction | Decimal


def round_down(number: Roundable, digits: int) -> Decimal:
    """Round towards minus infinity, to `digits` significant digits. A ball gives its lower end.

    >>> round_down(Fraction(2, 3), 3), round_up(Fraction(1, 3), 3)
    (Decimal('0.666'), Decimal('0.334'))
    """
    end = number.lower() if isinstance(number, arb) else number
    return to_decimal(end, Context(digits, ROUND_FLOOR, MIN_EMIN, MAX_EMAX))


def round_up(number: Roundable, digits: int) -> Decimal:
    """Round towards plus infinity, to `digits` significant digits. A ball gives its upper end."""
    end = number.upper() if isinstance(number, arb) else number
    return to_decimal(end, Context(digits, ROUND_CEILING, MIN_EMIN, MAX_EMAX))


def to_decimal(point: Roundable, context: Context) -> Decimal:
    """Round an exact number to the context's precision, in the context's direction."""
    if isinstance(point, Fraction):
        return context.divide(point.numerator, point.denominator)
    if not isinstance(point, arb):
        return context.plus(Decimal(point))
    if not point.is_finite():
        return Decimal(float(point))
    mantissa, exponent = map(int, point.man_exp())
    return context.divide(mantissa << max(exponent, 0), 1 << max(-exponent, 0))
