"""Reading whole numbers and choices from users. Reading a plain decimal does not import sympy."""

from __future__ import annotations

import numbers
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from ..errors import InputError, quoted
from .decimals import Scalar, decimal

MAX_DEGREE = 10**100


def whole_number(value: Scalar, name: str, least: int | None = 0, most: int | None = None) -> int:
    """Return `value` as an int between `least` and `most`, or say what is wrong with `name`.

    >>> whole_number("1e20", "n"), whole_number("2^10", "n")
    (100000000000000000000, 1024)
    """
    number = int(value) if isinstance(value, numbers.Integral) else decimal(str(value).strip())
    if number is None:
        from .formula import exact

        expression = exact(value, name)
        number = Fraction(int(expression), 1) if expression.is_Integer else None
    if number is None or number.denominator != 1:
        raise InputError(f"{name} must be a whole number, not {quoted(value)}")
    if least is not None and number < least:
        raise InputError(f"{name} must be at least {least:,}, not {quoted(value)}")
    if most is not None and number > most:
        limit = f"{most:,}" if most < 10**10 else f"{Decimal(most):.0e}".replace("+", "")
        raise InputError(f"{name} must be at most {limit}, not {quoted(value)}")
    return int(number)


def choice(value: str, name: str, allowed: Iterable[str]) -> str:
    """Return the allowed word that `value` names. Letter case and centre/center do not matter."""
    word = str(value).strip().lower().replace("centre", "center").replace("_", "-")
    if word not in allowed:
        raise InputError(f"{name} must be {' or '.join(allowed)}, not {quoted(value)}")
    return word
