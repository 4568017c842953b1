"""The parser through which all typed mathematics passes. Nothing typed is ever run as code.

sum     = product {("+" | "-") product}
product = signed {("*" | "/") signed}
signed  = ("+" | "-") signed | atom [("^" | "**") signed]
atom    = decimal | name | function "(" sum ")" | "(" sum ")"
"""

import math
import numbers
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NoReturn

import sympy as sp
from flint import arb

from .balls import enclose, sign
from .errors import InputError, quoted
from .inputs import DECIMAL, MAX_DIGITS, Scalar, decimal
from .powers import bit_size, exponential, log, power
from .precision import refine

MAX_LENGTH = 10_000
MAX_DEPTH = 40

_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "abs": sp.Abs,
    "exp": exponential,
    "ln": log,
    "log": log,
    "sqrt": lambda x: power(x, sp.S.Half),
}
_SPELLED = {  # as signs come when pasted from a paper
    "-": "\u2010\u2011\u2012\u2013\u2212",
    "*": "\u00b7\u00d7\u2217\u2219\u22c5",
    "/": "\u00f7\u2044\u2215",
    "<=": "\u2264\u2266\u2a7d",
    ">=": "\u2265\u2267\u2a7e",
    "!=": "\u2260",
    "~": "\u223c",
    "Theta": "\u0398",
}
TYPESET = str.maketrans({sign: typed for typed, signs in _SPELLED.items() for sign in signs})
_NOT_NUMBERS = {"inf", "infinity", "oo", "nan", "zoo"}
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_TOKEN = re.compile(rf"{DECIMAL.pattern}|{_NAME.pattern}|\*\*|[<>=!]=|\S")


def parse(text: str, **assumptions: bool) -> Any:
    """Read a formula as an exact sympy expression. Its symbols get the given assumptions.

    >>> parse("0.1 + 2^-1 * log(n)")
    log(n)/2 + 1/10
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"a formula may have at most {MAX_LENGTH:,} characters")
    return Parser(text.translate(TYPESET), assumptions).formula()


def exact(value: Scalar, name: str, **assumptions: bool) -> Any:
    """A finite real number or formula as sympy. A float means the decimal that it prints as."""
    if isinstance(value, numbers.Rational):
        return sp.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, float) and math.isinf(value):
        raise InputError(f'{name} is an infinite float; pass large numbers as text, like "1e1000"')
    try:
        if isinstance(value, sp.Expr):
            floats = {x: parse(str(x)) for x in value.atoms(sp.Float)}
            return _checked(value.xreplace(floats), quoted(value))
        if isinstance(value, str | Decimal | numbers.Real):
            return parse(str(value), **assumptions)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    raise InputError(f"{name} must be a number or a formula, not {quoted(value)}")


def number(value: Scalar, name: str) -> Any:
    """As `exact`, where symbols are not allowed."""
    expression = exact(value, name)
    if expression.free_symbols:
        hint = " (write exp(1) for e)" if sp.Symbol("e") in expression.free_symbols else ""
        raise InputError(f"{name} must be a number, not {quoted(value)}{hint}")
    return expression


def _checked(expr: Any, source: str) -> Any:
    """Refuse what is not a finite real number of a size that later steps can afford."""
    if expr.is_Integer:  # Until sympy has the sign cached, it may seek it by a test of primality.
        _ = expr.is_positive
    too_large = InputError(f"{source} is past the limit of {MAX_DIGITS:,} digits")
    if bit_size(expr) > MAX_DIGITS * math.log2(10) + 1:
        raise too_large
    if expr.is_Rational or (expr.free_symbols and not expr.has(sp.zoo, sp.nan, sp.I)):
        return expr
    fits = None if expr.free_symbols else refine(lambda: _fits(enclose(expr)), spare=4096)
    if fits is None:
        raise InputError(f"{source} is not a finite real number of at most {MAX_DIGITS:,} digits")
    if not fits:
        raise too_large
    return expr


def _fits(ball: arb) -> bool | None:
    limit = 2 * arb(10) ** MAX_DIGITS
    if abs(ball) > limit or 0 < abs(ball) < 1 / limit:
        return False
    return True if abs(ball) < limit else None


class Parser:
    """A subclass may read more names, and note where the formula is defined."""

    def __init__(self, text: str, assumptions: dict[str, bool]) -> None:
        self.text, self.assumptions = text, assumptions
        self.tokens = [(match[0], match.start()) for match in _TOKEN.finditer(text)]
        self.tokens.append(("", len(text)))
        self.position = self.depth = 0

    def formula(self) -> Any:
        result = self.sum()
        if self.tokens[self.position][0]:
            self.fail("an operator such as * or +")
        return result

    def sum(self) -> Any:
        terms = [self.product()]
        while operator := self.take("+", "-"):
            terms.append(self.product() if operator == "+" else -self.product())
        return self.checked(sp.Add(*terms))

    def product(self) -> Any:
        result = self.signed()
        while operator := self.take("*", "/"):
            factor = self.signed()
            result = self.checked(
                result * factor if operator == "*" else self.divided(result, factor)
            )
        return result

    def divided(self, top: Any, bottom: Any) -> Any:
        if not bottom.free_symbols and sign(bottom) == 0:
            raise InputError(f"{quoted(self.text)} divides by zero")
        return top / bottom

    def raised(self, base: Any, exponent: Any) -> Any:
        return power(base, exponent)

    def signed(self) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise InputError(f"a formula may be nested at most {MAX_DEPTH} deep")
        if operator := self.take("+", "-"):
            result = self.signed() if operator == "+" else -self.signed()
        else:
            result = self.atom()
            if self.take("^", "**"):
                result = self.checked(self.raised(result, self.signed()))
        self.depth -= 1
        return result

    def atom(self) -> Any:
        token, _ = self.tokens[self.position]
        if token == "(":
            return self.bracketed()
        value = decimal(token)
        if value is None and not _NAME.fullmatch(token):
            self.fail("a number, a name in Latin letters, or (")
        self.position += 1
        if value is not None:
            return sp.Rational(value.numerator, value.denominator)
        return self.named(token)

    def named(self, token: str) -> Any:
        if token in _FUNCTIONS:
            return self.checked(_FUNCTIONS[token](self.bracketed()))
        if self.tokens[self.position][0] == "(":
            raise InputError(
                f"{quoted(token)} is not a function; use {', '.join(_FUNCTIONS)}, "
                "or write * for a product"
            )
        if token.lower() in _NOT_NUMBERS:
            raise InputError(f"{quoted(token)} is not a finite number")
        return sp.pi if token == "pi" else sp.Symbol(token, **self.assumptions)

    def bracketed(self) -> Any:
        if not self.take("("):
            self.fail("(")
        result = self.sum()
        if not self.take(")"):
            self.fail(")")
        return result

    def take(self, *wanted: str) -> str:
        token, _ = self.tokens[self.position]
        if token not in wanted:
            return ""
        self.position += 1
        return token

    def checked(self, expr: Any) -> Any:
        return _checked(expr, quoted(self.text))

    def fail(self, expected: str) -> NoReturn:
        token, start = self.tokens[self.position]
        found = f"{quoted(token)} at character {start + 1}" if token else "the end"
        raise InputError(f"cannot read {quoted(self.text)}: expected {expected}, found {found}")
