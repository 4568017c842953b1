"""Decimals, read exactly and without importing sympy."""

from __future__ import annotations

import re
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, TypeAlias, Union

from flint import fmpz

from ..errors import InputError, quoted

if TYPE_CHECKING:
    from sympy import Expr

Scalar: TypeAlias = Union[int, float, str, Fraction, Decimal, "Expr"]

MAX_DIGITS = 100_000
DECIMAL = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE]([+-]?[0-9]+))?")


def decimal(text: str) -> Fraction | None:
    """Read an unsigned decimal exactly, or return None if the text is something else.

    >>> decimal("0.1"), decimal("2.5e3"), decimal("1/3")
    (Fraction(1, 10), Fraction(2500, 1), None)
    """
    match = DECIMAL.fullmatch(text)
    if not match:
        return None
    whole, _, decimals = match[1].partition(".")
    exponent = fmpz((match[2] or "0").removeprefix("+"))
    if abs(exponent) + len(whole + decimals) > MAX_DIGITS + 1:
        raise InputError(f"{quoted(text)} is past the limit of {MAX_DIGITS:,} digits")
    return int(fmpz(whole + decimals)) * Fraction(10) ** int(exponent - len(decimals))
