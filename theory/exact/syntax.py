"""The parser through which all typed mathematics passes. It gives a tree, and computes nothing.

sum     = product {("+" | "-") product}
product = signed {("*" | "/") signed}
signed  = ("+" | "-") signed | atom [("^" | "**") signed]
atom    = decimal | name | name "(" sum {"," sum} ")" | "(" sum ")"
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn

from ..errors import InputError, quoted
from .decimals import DECIMAL, decimal

MAX_LENGTH = 10_000
MAX_DEPTH = 40

_SPELLED = {  # as signs come when pasted from a paper
    "-": "\u2010\u2011\u2012\u2013\u2212",
    "*": "\u00b7\u00d7\u2217\u2219\u22c5",
    "/": "\u00f7\u2044\u2215",
    "<=": "\u2264\u2266\u2a7d",
    ">=": "\u2265\u2267\u2a7e",
    "!=": "\u2260",
    "~": "\u223c",
    "->": "\u2192\u27f6",
    "^2": "\u00b2",
    "^3": "\u00b3",
    " Theta": "\u0398",
    " Omega": "\u03a9",
    " omega ": "\u03c9",
    " pi ": "\u03c0",
    " inf ": "\u221e",
}
TYPESET = str.maketrans({sign: typed for typed, signs in _SPELLED.items() for sign in signs})
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_TOKEN = re.compile(rf"{DECIMAL.pattern}|{NAME.pattern}|\*\*|->|[<>=!]=|\S")


@dataclass(frozen=True, eq=False)
class Node:
    text: str
    """The part of the input that this node was read from."""
    parts: tuple[Node, ...]

    def walk(self) -> Iterator[Node]:
        """This node and all below it, from left to right."""
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def names(self) -> list[str]:
        """The names in it that are not called as functions, each once."""
        return list(dict.fromkeys(node.text for node in self.walk() if isinstance(node, Name)))


@dataclass(frozen=True, eq=False)
class Number(Node):
    value: Fraction


class Name(Node):
    """A variable or a constant."""


@dataclass(frozen=True, eq=False)
class Call(Node):
    function: str


@dataclass(frozen=True, eq=False)
class Sum(Node):
    subtracted: tuple[bool, ...]
    """One for each part. A negation is a sum of one part."""


@dataclass(frozen=True, eq=False)
class Product(Node):
    divides: tuple[bool, ...]
    """One for each part."""


class Power(Node):
    """Its parts are the base and the exponent."""


class Parser:
    """A subclass may read more than formulas, such as the relations between them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [(match[0], match.start()) for match in _TOKEN.finditer(text)]
        self.tokens.append(("", len(text)))
        self.position = self.depth = 0

    def formula(self) -> Node:
        result = self.sum()
        if self.ahead():
            self.fail("an operator such as * or +")
        return result

    def sum(self) -> Node:
        start = self.position
        terms, subtracted = [self.product()], [False]
        while operator := self.take("+", "-"):
            terms.append(self.product())
            subtracted.append(operator == "-")
        if len(terms) == 1:
            return terms[0]
        return Sum(self.text_from(start), tuple(terms), tuple(subtracted))

    def product(self) -> Node:
        start = self.position
        factors, divides = [self.signed()], [False]
        while operator := self.take("*", "/"):
            factors.append(self.signed())
            divides.append(operator == "/")
        if len(factors) == 1:
            return factors[0]
        return Product(self.text_from(start), tuple(factors), tuple(divides))

    def signed(self) -> Node:
        start = self.position
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise InputError(f"a formula may be nested at most {MAX_DEPTH} deep")
        if operator := self.take("+", "-"):
            result = self.signed()
            if operator == "-":
                result = Sum(self.text_from(start), (result,), (True,))
        else:
            result = self.atom()
            if self.take("^", "**"):
                exponent = self.signed()
                result = Power(self.text_from(start), (result, exponent))
        self.depth -= 1
        return result

    def atom(self) -> Node:
        token = self.ahead()
        if token == "(":
            return self.bracketed()
        if (value := decimal(token)) is not None:
            self.position += 1
            return Number(token, (), value)
        if not NAME.fullmatch(token):
            self.fail("a number, a name in Latin letters, or (")
        if self.ahead(1) == "(":
            return self.call()
        self.position += 1
        return Name(token, ())

    def call(self) -> Call:
        start, function = self.position, self.ahead()
        self.position += 2
        arguments = [self.sum()]
        while self.take(","):
            arguments.append(self.sum())
        self.expect(")")
        return Call(self.text_from(start), tuple(arguments), function)

    def bracketed(self) -> Node:
        self.expect("(")
        result = self.sum()
        self.expect(")")
        return result

    def ahead(self, steps: int = 0) -> str:
        """A token that is still to be read. It is empty at the end of the text."""
        return self.tokens[min(self.position + steps, len(self.tokens) - 1)][0]

    def take(self, *wanted: str) -> str:
        """Read the next token if it is one of these, and return it. Otherwise return ""."""
        token = self.ahead()
        if token not in wanted:
            return ""
        self.position += 1
        return token

    def expect(self, token: str) -> None:
        if not self.take(token):
            self.fail(token)

    def text_from(self, position: int) -> str:
        return self.text[self.tokens[position][1] : self.tokens[self.position][1]].strip()

    def fail(self, expected: str) -> NoReturn:
        raise InputError(f"cannot read {quoted(self.text)}: {self.surprise(expected)}")

    def surprise(self, expected: str) -> str:
        token, start = self.tokens[self.position]
        found = f"{quoted(token)} at character {start + 1}" if token else "the end"
        return f"expected {expected}, found {found}"
