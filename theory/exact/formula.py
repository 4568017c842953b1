"""Typed numbers and formulas as exact sympy expressions. Nothing typed is ever run as code."""

import math
import numbers
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import sympy as sp
from flint import arb

from ..errors import InputError, quoted
from .balls import enclose, sign
from .decimals import MAX_DIGITS, Scalar
from .powers import bit_size, exponential, log, power
from .precision import refine
from .syntax import MAX_LENGTH, TYPESET, Call, Node, Number, Parser, Power, Product, Sum

_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "abs": sp.Abs,
    "exp": exponential,
    "ln": log,
    "log": log,
    "sqrt": lambda x: power(x, sp.S.Half),
}
_SPARE_BITS = 4096
_NOT_NUMBERS = {"inf", "infinity", "oo", "nan", "zoo"}


def parse(text: str, **assumptions: bool) -> Any:
    """Read a formula as an exact sympy expression, without running it as code.

    Parameters
    ----------
    text
        The formula. A decimal in it is read exactly.
    **assumptions
        sympy's assumptions for every symbol, such as ``positive=True``.

    Returns
    -------
    sympy.Expr
        The formula.

    Examples
    --------
    >>> parse("0.1 + 2^-1 * log(n)")
    log(n)/2 + 1/10
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"a formula may have at most {MAX_LENGTH:,} characters")
    return _expression(Parser(text.translate(TYPESET)).formula(), assumptions)


def exact(value: Scalar, name: str, **assumptions: bool) -> Any:
    """A finite real number or formula as sympy. A float means the decimal that it prints as."""
    if isinstance(value, numbers.Rational):
        return sp.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, float) and math.isinf(value):
        raise InputError(f'{name} is an infinite float; pass large numbers as text, like "1e1000"')
    try:
        if isinstance(value, sp.Expr):
            floats = {x: parse(str(x)) for x in value.atoms(sp.Float)}
            return checked(value.xreplace(floats), quoted(value))
        if isinstance(value, str | Decimal | numbers.Real):
            return parse(str(value), **assumptions)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    raise InputError(f"{name} must be a number or a formula, not {quoted(value)}")


def number(value: Scalar, name: str) -> Any:
    """Read a number as `exact` does, but refuse a formula that holds symbols."""
    expression = exact(value, name)
    if expression.free_symbols:
        hint = " (write exp(1) for e)" if sp.Symbol("e") in expression.free_symbols else ""
        raise InputError(f"{name} must be a number, not {quoted(value)}{hint}")
    return expression


def checked(expr: Any, source: str) -> Any:
    """Return the expression, unless it is not finite, not real, or too large to work with."""
    if expr.is_Integer:  # Until sympy has the sign cached, it may seek it by a test of primality.
        _ = expr.is_positive
    too_large = InputError(f"{source} is past the limit of {MAX_DIGITS:,} digits")
    if bit_size(expr) > MAX_DIGITS * math.log2(10) + 1:
        raise too_large
    if expr.is_Rational or (expr.free_symbols and not expr.has(sp.zoo, sp.nan, sp.I)):
        return expr
    fits = None if expr.free_symbols else refine(lambda: _fits(enclose(expr)), spare=_SPARE_BITS)
    if fits is None:
        raise InputError(f"{source} is not a finite real number of at most {MAX_DIGITS:,} digits")
    if not fits:
        raise too_large
    return expr


def _fits(ball: arb) -> bool | None:
    """Whether the number is within the limit on size, or None if the ball is too wide to tell."""
    limit = 2 * arb(10) ** MAX_DIGITS
    if abs(ball) > limit or 0 < abs(ball) < 1 / limit:
        return False
    return True if abs(ball) < limit else None


def _expression(node: Node, assumptions: dict[str, bool]) -> Any:
    if isinstance(node, Call) and node.function not in _FUNCTIONS:
        raise InputError(
            f"{quoted(node.function)} is not a function; use {', '.join(_FUNCTIONS)}, "
            "or write * for a product"
        )
    parts = [_expression(part, assumptions) for part in node.parts]
    source = quoted(node.text)
    match node:
        case Number():
            return checked(sp.Rational(node.value.numerator, node.value.denominator), source)
        case Sum():
            terms = zip(parts, node.subtracted, strict=True)
            return checked(sp.Add(*(-term if minus else term for term, minus in terms)), source)
        case Product():
            result = sp.S.One
            for factor, divides in zip(parts, node.divides, strict=True):
                if divides and not factor.free_symbols and sign(factor) == 0:
                    raise InputError(f"{source} divides by zero")
                result = checked(result / factor if divides else result * factor, source)
            return result
        case Power():
            return checked(power(*parts), source)
        case Call():
            if len(parts) > 1:
                raise InputError(f"{node.function} takes one argument, and {source} has more")
            return checked(_FUNCTIONS[node.function](*parts), source)
    if node.text in _FUNCTIONS:
        raise InputError(f"{source} is a function; put its argument in brackets")
    if node.text.lower() in _NOT_NUMBERS:
        raise InputError(f"{source} is not a finite number")
    return sp.pi if node.text == "pi" else sp.Symbol(node.text, **assumptions)
