"""Claims that are given as sympy objects, written in the claim language."""

from typing import Any

import sympy as sp
from sympy.core.relational import Relational

from ...theory.errors import InputError, quoted
from ...theory.exact.syntax import NAME
from ..symbolic.numbers import written

_SIGNS = {"positive": "> 0", "negative": "< 0", "nonnegative": ">= 0", "nonpositive": "<= 0"}


def from_sympy(
    statement: str | sp.Basic, limit: str | sp.Symbol | None, assume: str | sp.Basic
) -> tuple[str, str | None, str]:
    """Each as text. What a symbol was declared to be, such as positive, becomes an assumption."""
    given = [part for part in (statement, assume) if isinstance(part, sp.Basic)]
    symbols: list[Any] = sorted(set[Any]().union(*(part.free_symbols for part in given)), key=str)
    names = [symbol.name for symbol in symbols]
    if strange := [name for name in names if not NAME.fullmatch(name) or names.count(name) > 1]:
        raise InputError(
            f"the symbol {quoted(strange[0])} needs a name of its own, in Latin letters"
        )
    declared = [fact for symbol in symbols for fact in _facts(symbol)]
    assumptions = _text(assume)
    if declared:
        assumptions = ", ".join(filter(None, [assumptions, *declared]))
    return _text(statement), limit.name if isinstance(limit, sp.Symbol) else limit, assumptions


def _facts(symbol: Any) -> list[str]:
    # In text, e and pi are constants. A sympy symbol never is.
    if not symbol.is_real and symbol.name not in ("e", "E", "pi"):
        return []
    sign = next((text for word, text in _SIGNS.items() if getattr(symbol, f"is_{word}")), None)
    kind = f"{symbol.name} {'integer' if symbol.is_integer else 'real'}"
    return [kind, f"{symbol.name} {sign}"] if sign else [kind]


def _text(given: Any) -> str:
    if given is True or given is False or given in (sp.true, sp.false):
        raise InputError(f"sympy has already made this {given}; use sp.Eq, evaluate=False or text")
    if isinstance(given, sp.And):
        return ", ".join(map(_text, given.args))
    if isinstance(given, Relational):
        relation: Any = given
        return f"{_text(relation.lhs)} {relation.rel_op} {_text(relation.rhs)}"
    if not isinstance(given, sp.Basic):
        return given
    if given.has(sp.I):
        raise InputError(f"{quoted(given)} is not real")
    renamed = {sp.ceiling: "ceil", sp.Sum: "sum", sp.Product: "product", sp.Integral: "integral"}

    def rename(node: Any) -> Any:
        function = sp.Function(renamed[node.func])
        if isinstance(node, sp.ceiling):
            return function(*node.args)
        body, *ranges = node.args
        for variable_and_ends in ranges:
            body = function(body, *variable_and_ends)
        return body

    return written(given.replace(lambda node: node.func in renamed, rename))
