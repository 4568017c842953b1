"""The grammar of claims and assumptions. It extends the formula parser, and computes nothing.

claim       = sum relation sum {relation sum}  |  sum "=" ("O" | "o" | "Theta") "(" sum ")"
assumptions = assumption {("," | ";" | "and") assumption}
assumption  = name ("integer" | "real")  |  sum relation sum {relation sum}
"""

import re
from collections.abc import Collection
from typing import NamedTuple, NoReturn

from ...numerics.files.text import visible
from ...theory.errors import InputError, quoted, unknown
from ...theory.exact.syntax import NAME, TYPESET, Call, Node, Parser

ORDERS = ("O", "o", "Theta")
ASYMPTOTIC = ("~", *ORDERS)
_RELATIONS = ("<=", ">=", "<", ">", "==", "=", "~", "!=")
_SEPARATORS = (",", ";", "and")
_IS_WHOLE = {"integer": True, "whole": True, "real": False}


class Relation(NamedTuple):
    """Two formulas as they were typed, and the sign between them."""

    left: Node
    sign: str
    right: Node

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.left.names, *self.right.names]))

    def __str__(self) -> str:
        return f"{self.left.text} {self.sign} {self.right.text}"


def as_typed(text: str) -> str:
    """With a keyboard's signs and spaces in place of those pasted from a paper."""
    return re.sub(r"\s", " ", visible(text)).translate(TYPESET)


class ClaimParser(Parser):
    """`functions` gives the numbers of arguments that each function takes."""

    def __init__(self, text: str, functions: dict[str, Collection[int]]) -> None:
        super().__init__(as_typed(text))
        self.functions = functions

    def claim(self) -> list[Relation]:
        found = self._chain()
        if self.ahead():
            self.fail("an operator, or a relation such as <= or ~")
        return found

    def assumptions(self) -> tuple[dict[str, bool], list[Relation]]:
        """Whether each variable whose kind is stated is whole, and the relations assumed."""
        kinds: dict[str, bool] = {}
        relations: list[Relation] = []
        while self.ahead():
            if self.take(*_SEPARATORS):
                continue
            if stated := self._kind():
                name, is_whole = stated
                if kinds.setdefault(name, is_whole) != is_whole:
                    raise InputError(f"{name} is assumed to be both an integer and real")
            else:
                start = self.position
                relations += self._chain()
                if any(relation.sign in ASYMPTOTIC for relation in relations):
                    assumed = quoted(self.text_from(start))
                    raise InputError(f"an assumption cannot be asymptotic: {assumed}")
            if self.ahead() not in ("", *_SEPARATORS):
                self.fail("an operator, a relation, or a comma")
        return kinds, relations

    def _kind(self) -> tuple[str, bool] | None:
        """Read a phrase such as "s integer" or "s is an integer", if one comes next."""
        start, name = self.position, self.ahead()
        self.position += 1
        self.take("is")
        self.take("a", "an")
        if NAME.fullmatch(name) and (word := self.take(*_IS_WHOLE)):
            return name, _IS_WHOLE[word]
        self.position = start
        return None

    def _chain(self) -> list[Relation]:
        found, left = [], self.sum()
        while sign := self.take(*_RELATIONS).replace("==", "="):
            if sign == "=" and self.ahead() in ORDERS and self.ahead(1) == "(":
                return [*found, Relation(left, self.take(*ORDERS), self.bracketed())]
            right = self.sum()
            found.append(Relation(left, sign, right))
            left = right
        if not found:
            self.fail("an operator, or a relation such as <= or ~")
        return found

    def call(self) -> Call:
        start, name = self.position, self.ahead()
        if name in ORDERS:
            self.fail(f"{name}(...) alone after =; move the other terms to the left")
        if name not in self.functions:
            self.fail(f"a function ({unknown('name', name, self.functions)}), or * for a product")
        found = super().call()
        if len(found.parts) not in (counts := self.functions[name]):
            self.position = start
            self.fail(f"{name} with {' or '.join(map(str, sorted(counts)[:2]))} arguments")
        return found

    def fail(self, expected: str) -> NoReturn:
        start = self.tokens[self.position][1]
        first = max(start - 50, 0)
        shown = "".join(
            c if c.isascii() and c.isprintable() else "?" for c in self.text[first : start + 30]
        )
        raise InputError(f"{self.surprise(expected)}\n  {shown}\n  {' ' * (start - first)}^")
