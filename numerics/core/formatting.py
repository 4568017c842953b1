"""Python's format specifications, for a number that is known to lie between two decimals."""

import re
from collections.abc import Callable
from decimal import ROUND_HALF_EVEN, Decimal, localcontext

from ...theory.errors import InputError, Undecided, quoted

Ends = Callable[[int], tuple[Decimal, Decimal]]
"""Gives a lower and an upper bound that are, if possible, accurate to that many digits."""

_SPECIFICATION = re.compile(r"(?P<layout>.*?)(?:\.(?P<precision>\d+))?(?P<kind>[eEfFgG%]?)", re.S)
_DEFAULT_PRECISION = 6
_MOST_EXPONENT_DIGITS = 17  # Python's Decimal cannot hold every longer exponent.
_SPARE_DIGITS = (10, 100)
# A decimal with no more digits, and no larger an exponent, survives conversion to a float.
_FLOAT_DIGITS, _FLOAT_EXPONENT = 15, 300


def format_certain(decimal: str, ends: Ends, specification: str) -> str:
    """Format a number as a float would be, but show only correctly rounded digits.

    `decimal` is the number as it usually prints. Raises Undecided if `ends` are too far apart.
    """
    if len(decimal.partition("e")[2].lstrip("-")) > _MOST_EXPONENT_DIGITS:
        raise InputError(f"the exponent of {quoted(decimal)} is too long to format; use str()")
    parts = _SPECIFICATION.fullmatch(specification)
    assert parts is not None  # Every part of the pattern is optional.
    layout, kind, known = parts["layout"], parts["kind"], Decimal(decimal)
    if not kind and parts["precision"] is None:
        return format(known, layout + "g")
    asked = int(parts["precision"] or _DEFAULT_PRECISION)
    whole_digits = max(known.adjusted(), 0) + 1 if kind in ("f", "F", "%") else 1
    # A number that cannot be told from a tie has no certain rounding, but one more digit does.
    for precision in (asked, asked + 1):
        rounded = _round(known, precision, kind)
        if rounded.same_quantum(known):  # These are exactly the digits that are known.
            return _written(rounded, f"{layout}.{precision}{kind}")
        for spare in _SPARE_DIGITS:
            low, high = (_round(end, precision, kind) for end in ends(whole_digits + asked + spare))
            if low == high:
                return _written(high, f"{layout}.{precision}{kind}")
    raise Undecided(
        f"the format {specification!r} needs digits of {decimal} that are not known; "
        "compute the value with more digits"
    )


def _round(number: Decimal, precision: int, kind: str) -> Decimal:
    """Round to the digits that this precision and kind of format show."""
    if kind in ("f", "F"):
        shown = f".{precision}f"
    elif kind == "%":
        shown = f".{precision + 2}f"
    elif kind in ("e", "E"):
        shown = f".{precision}e"
    else:
        shown = f".{max(precision - 1, 0)}e"
    with localcontext(rounding=ROUND_HALF_EVEN):
        return Decimal(format(number, shown))


def _written(number: Decimal, specification: str) -> str:
    """Lay out a rounded number, in the style of a float wherever a float holds it."""
    is_short = len(number.as_tuple().digits) <= _FLOAT_DIGITS
    fits_a_float = is_short and abs(number.adjusted()) <= _FLOAT_EXPONENT
    return format(float(number) if fits_a_float else number, specification)
