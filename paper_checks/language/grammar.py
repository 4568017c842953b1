"""The grammar of claims and assumptions. It extends the formula parser, and computes nothing.

claim       = sum relation sum {relation sum}
assumptions = assumption {("," | ";" | "and") assumption}
assumption  = name ("integer" | "real")  |  sum relation sum {relation sum}
limit       = name ["->" sum ["+" | "-"]]

A formula may also have n!, |x|, products without a sign such as 2n, and functions without brackets
such as log log n. Where one of those could be read in two ways, it is refused.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple, NoReturn

from ...numerics.files.text import visible
from ...theory.errors import InputError, quoted, unknown
from ...theory.exact.decimals import decimal
from ...theory.exact.syntax import NAME, TYPESET, Call, Name, Node, Number, Parser, Power, Product
from ..symbolic.orders import Order

ASYMPTOTIC = ("~", "->", *Order.KINDS)
BINDERS = ("sum", "product", "integral")
_RELATIONS = ("<=", ">=", "<", ">", "==", "=", "~", "!=", "->")
_SEPARATORS = (",", ";", "and")
_IS_WHOLE = {"integer": True, "whole": True, "real": False}
_PREFIX = re.compile(r"log_\w+|log|ln|log2|log10|exp|sqrt|abs|a(sin|cos|tan)|(sin|cos|tan)h?")
_LETTER = re.compile(
    r"[A-Za-z]|\w*[0-9_]\w*|alpha|beta|gamma|delta|eps|epsilon|zeta|eta|theta|kappa|lambda|mu|nu"
    r"|xi|pi|rho|sigma|tau|phi|chi|psi|omega|Delta"
)


class Bound(Node):
    """The variable of a sum, a product or an integral."""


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


class Approach(NamedTuple):
    """What `--as` says."""

    variable: str
    point: Node | None
    """None for an infinite one."""
    sides: tuple[int, ...]
    """The signs of variable - point, or for an infinite point, its sign."""


def as_typed(text: str) -> str:
    """With a keyboard's signs and spaces in place of those pasted from a paper."""
    return re.sub(r"\s", " ", visible(text)).translate(TYPESET)


def order_terms(formula: Node) -> list[Call]:
    return [n for n in formula.walk() if isinstance(n, Call) and n.function in Order.KINDS]


class ClaimParser(Parser):
    """`functions` gives the numbers of arguments that each function takes.

    `letters` are the names that stand alone somewhere, so that a bracket after one is a product.
    """

    def __init__(
        self, text: str, functions: Mapping[str, Collection[int]], letters: Collection[str] = ()
    ) -> None:
        super().__init__(text)
        self.functions, self.letters = functions, letters
        self._open_bars = 0

    def claim(self) -> list[Relation]:
        found = self._chain()
        if self.ahead():
            self.fail("an operator, or a relation such as <= or ~")
        return found

    def approach(self) -> Approach:
        variable = self.ahead()
        if not NAME.fullmatch(variable):
            self.fail('a variable, as in "n" or "x -> 0"')
        self.position += 1
        if not self.take("->"):
            if self.ahead():
                self.fail("->")
            return Approach(variable, None, (1,))
        rest = "".join(token for token, _ in self.tokens[self.position :])
        if infinite := re.fullmatch(r"([+-]?)(inf|infinity|infty|oo)", rest):
            return Approach(variable, None, (-1 if infinite[1] == "-" else 1,))
        sides = {"+": (1,), "-": (-1,)}.get(rest[-1:], (1, -1))
        if len(sides) == 1:
            del self.tokens[-3 if rest[-2:-1] == "^" else -2 : -1]
        point = self.formula()
        return Approach(variable, replace(point, text=point.text.rstrip("^+- ")), sides)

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
                relations += (chain := self._chain())
                if any(s in ASYMPTOTIC or order_terms(a) or order_terms(b) for a, s, b in chain):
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
        while sign := self.ahead() in _RELATIONS and self.ahead().replace("==", "="):
            if sign == "!=" and self._touches() and self.text.count("!") > self.text.count("!="):
                self._two_readings(f"{left.text}!=", f"{left.text}! =", f"{left.text} !=")
            self.position += 1
            right = self.sum()
            if sign == "=" and right in order_terms(right):
                assert isinstance(right, Call)
                found.append(Relation(left, right.function, right.parts[0]))
            else:
                found.append(Relation(left, sign, right))
            left = right
        if not found:
            self.fail("an operator, or a relation such as <= or ~")
        return found

    def product(self) -> Node:
        start = self.position
        factors, divides = [self.signed()], [False]
        while (operator := self.take("*", "/")) or self._starts_a_factor():
            last, is_touching = factors[-1], self._touches()
            is_exponent = isinstance(last, Power) and not last.text.endswith(")")
            may_join = not operator and is_touching and is_exponent and self.ahead() != "("
            so_far = self.text_from(start)
            factors.append(new := self.signed())
            if not operator and divides[-1]:
                top = so_far.removesuffix(last.text).rstrip()
                first, second = f"({so_far})*{new.text}", f"{top}({last.text}*{new.text})"
                self._two_readings(self.text_from(start), first, second)
            if may_join:
                base, exponent = (part.text for part in last.parts)
                joined = f"{base}^({exponent}*{new.text})"
                self._two_readings(last.text + new.text, f"({last.text})*{new.text}", joined)
            divides.append(operator == "/")
        if len(factors) == 1:
            return factors[0]
        return Product(self.text_from(start), tuple(factors), tuple(divides))

    def _starts_a_factor(self) -> bool:
        """An ordinary word is not one, so that "n choose k" is no product."""
        token = self.ahead()
        if NAME.fullmatch(token):
            is_call = self.ahead(1) == "(" and token in self.functions
            return is_call or bool(_LETTER.fullmatch(token) or _PREFIX.fullmatch(token))
        if decimal(token) is not None:  # As in n 2^n.
            return self.ahead(1) in ("^", "**") and decimal(self.ahead(-1)) is None
        return token in ("(", "{") or (token == "|" and not self._open_bars)

    def _touches(self) -> bool:
        """Whether no space comes before the next token."""
        before, start = self.tokens[self.position - 1]
        return start + len(before) == self.tokens[self.position][1]

    def atom(self) -> Node:
        start, token = self.position, self.ahead()
        if self.take("{"):  # A group from LaTeX.
            found = self.sum()
            self.expect("}")
        elif self.take("|"):
            self._open_bars += 1
            inner = self.sum()
            self._open_bars -= 1
            self.expect("|")
            found = Call(self.text_from(start), (inner,), "abs")
        elif _PREFIX.fullmatch(token) and (self.ahead(1) != "(" or token.startswith("log_")):
            found = self._prefixed()
        elif self.ahead(1) == "(" and token in self.letters and token not in self.functions:
            self.position += 1
            found = Name(token, ())
        else:
            bars, self._open_bars = self._open_bars, 0
            found = super().atom()
            self._open_bars = bars
        if self.take("!"):
            if (
                isinstance(found, Call)
                and _PREFIX.fullmatch(token)
                and token not in ("abs", "sqrt")
            ):
                inside = found.parts[0].text
                self._two_readings(f"{found.text}!", f"{token}(({inside})!)", f"({found.text})!")
            if self.ahead() == "!":
                self._two_readings(f"{found.text}!!", f"({found.text}!)!", "a double factorial")
            found = Call(self.text_from(start), (found,), "factorial")
        return found

    def _prefixed(self) -> Node:
        """A function such as log n, log^2 n or log_2(n)."""
        start, token = self.position, self.ahead()
        name, _, base = token.partition("_")
        self.position += 1
        power = None
        if self.take("^", "**"):
            if "-" in (self.ahead(), self.ahead(1) if self.ahead() == "(" else ""):
                self._two_readings(f"{token}^-1", "a reciprocal", "an inverse function")
            is_name = NAME.fullmatch(self.ahead())
            power = Name(self.take(self.ahead()), ()) if is_name else Parser.atom(self)
        if self.ahead() == "(":
            argument = self.bracketed()
        elif not (
            NAME.fullmatch(self.ahead())
            or decimal(self.ahead()) is not None
            or self.ahead() in ("|", "{")
        ):
            if base and power is None:
                return Name(token, ())
            self.fail(f"the argument of {token}")
        else:
            argument = self._unbracketed(token)
        value = decimal(base)
        bases = [Name(base, ()) if value is None else Number(base, (), value)] if base else []
        found = Call(self.text_from(start), (argument, *bases), name)
        return found if power is None else Power(found.text, (found, power))

    def _unbracketed(self, function: str) -> Node:
        argument = self.signed()
        following = self.ahead(1) if self.ahead() == "/" else self.ahead()
        is_function = _PREFIX.fullmatch(following) and following not in ("sqrt", "exp", "abs")
        if (self.ahead() == "/" or self._starts_a_factor()) and not is_function:
            operator = self.take("/") or "*"
            rest = self.signed().text
            typed = f"{function} {argument.text}{operator.replace('*', ' ')}{rest}"
            inside, outside = (
                f"({argument.text}{operator}{rest})",
                f"({argument.text}){operator}{rest}",
            )
            self._two_readings(typed, function + inside, function + outside)
        return argument

    def call(self) -> Call:
        start, name = self.position, self.ahead()
        if name not in self.functions:
            self.fail(f"a function ({unknown('name', name, self.functions)}), or * for a product")
        found = super().call()
        if len(found.parts) not in (counts := self.functions[name]):
            self.position = start
            self.fail(f"{name} with {' or '.join(map(str, sorted(counts)[:2]))} arguments")
        if name not in BINDERS:
            return found
        body, variable, *ends = found.parts
        if not isinstance(variable, Name) or any(variable.text in end.names for end in ends):
            self.position = start
            self.fail(f"{name}(body, variable, low, high), with ends that are free of the variable")
        if order_terms(found):
            raise InputError(f"{quoted(found.text)} holds an O-term, whose uniformity is unclear")
        return replace(
            found, parts=(*(_binding(p, variable.text) for p in (body, variable)), *ends)
        )

    def _two_readings(self, typed: str, first: str, second: str) -> NoReturn:
        raise InputError(
            f"{quoted(typed)} has two readings, {quoted(first)} and {quoted(second)}; "
            "add brackets or spaces to say which you mean"
        )

    def fail(self, expected: str) -> NoReturn:
        start = self.tokens[self.position][1]
        first = max(start - 50, 0)
        shown = "".join(
            c if c.isascii() and c.isprintable() else "?" for c in self.text[first : start + 30]
        )
        raise InputError(f"{self.surprise(expected)}\n  {shown}\n  {' ' * (start - first)}^")


def _binding(node: Node, name: str) -> Node:
    if isinstance(node, Name):
        return Bound(name, ()) if node.text == name else node
    return replace(node, parts=tuple(_binding(part, name) for part in node.parts))
