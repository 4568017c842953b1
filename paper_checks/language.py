"""The claim language. It extends the formula parser, so nothing typed is ever run as code.

claim      = sum relation sum {relation sum}  |  sum "=" ("O" | "o" | "Theta") "(" sum ")"
assumption = name ("integer" | "real")  |  sum relation sum {relation sum}
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any, NamedTuple, NoReturn

import sympy as sp

from ..numerics.files import visible
from ..theory import Channel, InputError, Topology
from ..theory.errors import quoted, unknown
from ..theory.formula import MAX_LENGTH, TYPESET, Parser
from ..theory.implicit import Implicit
from ..theory.powers import bit_size
from .domain import Domain, Range
from .nodes import Term, Time, distance_tail
from .numbers import SAFELY, factorial
from .scope import CONSTANTS, Scope, as_sign

MAX_VARIABLES = 8
ASYMPTOTIC = ("~", "O", "o", "Theta")
_RELATIONS = ("<=", ">=", "<", ">", "==", "=", "~", "!=")
_LATEX = {
    "<=": r"\le %s",
    ">=": r"\ge %s",
    "!=": r"\ne %s",
    "~": r"\sim %s",
    "Theta": r"= \Theta\left(%s\right)",
    **{name: rf"= {name}\left(%s\right)" for name in "Oo"},
}
_SEQUENCES, _TIMES = ("sphere", "ball", "f", "f1"), ("F", "F1", "r")
_KIND = re.compile(r"\s*([A-Za-z]\w*)\s+(?:is\s+)?(?:an?\s+)?(integer|whole|real)\s*")


class Comparison(NamedTuple):
    left: Any
    relation: str
    right: Any


@dataclass(frozen=True)
class Claim:
    comparisons: list[Comparison]
    domain: Domain
    variable: Any
    """The one that tends to infinity, or None."""
    sequences: list[Any]
    """Those that the claim rests on."""

    @property
    def latex(self) -> str:
        """Empty if a number in it has no formula, or too many digits."""
        sides = [self.comparisons[0].left, *(c.right for c in self.comparisons)]
        if any(side.has(Implicit) or bit_size(side) > 200 for side in sides):
            return ""
        first, *rest = map(sp.latex, sides)
        forms = (_LATEX.get(c.relation, f"{c.relation} %s") for c in self.comparisons)
        return " ".join([first, *(form % side for form, side in zip(forms, rest, strict=True))])


def read(
    text: str, graph: Topology | None, channel: Channel | None, variable: str | None, assume: str
) -> Claim:
    if not isinstance(text, str) or not isinstance(assume, str):
        raise InputError("a claim and its assumptions must be text")
    if len(text) + len(assume) > MAX_LENGTH:
        raise InputError(f"a claim may have at most {MAX_LENGTH:,} characters")
    text, assume = as_typed(text), as_typed(assume)
    parts = [part for part in re.split(r"[,;](?![^(]*\))|\band\b", assume) if part.strip()]
    kinds = {m[1]: m[2] != "real" for part in parts if (m := _KIND.fullmatch(part))}
    scope = Scope(graph, channel, kinds, set(re.findall(r"\w+", assume)))
    comparisons = _Reader(text, scope).comparisons()
    if variable is not None and any(relation == "!=" for _, relation, _ in comparisons):
        raise InputError("a claim with --as cannot use !=; use < or >")
    used = set(scope.symbols)
    if unused := set(kinds) - used:
        raise unknown("variable", min(unused), used or ["none"])
    for part in parts:
        for left, relation, right in (
            [] if _KIND.fullmatch(part) else _Reader(part, scope).comparisons()
        ):
            if relation in ASYMPTOTIC:
                raise InputError(f"an assumption cannot be asymptotic: {quoted(part.strip())}")
            scope.require(*as_sign(left, relation, right))
    if len(scope.symbols) > MAX_VARIABLES:
        raise InputError(f"a claim may have at most {MAX_VARIABLES} variables")
    if variable is not None and str(variable).strip() not in used:
        raise unknown("variable for --as", str(variable), sorted(used) or ["none"])
    if variable is None and any(relation in ASYMPTOTIC for _, relation, _ in comparisons):
        raise InputError("say which variable tends to infinity, as in --as n")
    domain = Domain({x: Range() for _, x in sorted(scope.symbols.items())})
    for condition in scope.conditions:
        domain = domain.where(*condition)
    if domain.is_plainly_empty:
        raise InputError("no value satisfies the assumptions where both sides are defined")
    tending = None if variable is None else scope.symbols[str(variable).strip()]
    return Claim(comparisons, domain, tending, scope.sequences)


def as_typed(text: str) -> str:
    """With a keyboard's signs and spaces in place of those pasted from a paper."""
    return re.sub(r"\s", " ", visible(text)).translate(TYPESET)


class _Reader(Parser):
    def __init__(self, text: str, scope: Scope) -> None:
        super().__init__(text, {})
        self.scope = scope

    def comparisons(self) -> list[Comparison]:
        found, left = [], self.sum()
        while relation := self.take(*_RELATIONS).replace("==", "="):
            ahead = [token for token, _ in self.tokens[self.position : self.position + 2]]
            if relation == "=" and ahead[0] in ASYMPTOTIC[1:] and ahead[1:] == ["("]:
                found.append(Comparison(left, self.take(ahead[0]), self.bracketed()))
                break
            found.append(Comparison(left, relation, left := self.sum()))
        if not found or self.tokens[self.position][0]:
            self.fail("an operator, or a relation such as <= or ~")
        return found

    def fail(self, expected: str) -> NoReturn:
        token, start = self.tokens[self.position]
        first = max(start - 50, 0)
        shown = "".join(
            c if c.isascii() and c.isprintable() else "?" for c in self.text[first : start + 30]
        )
        found = f"{quoted(token)} at character {start + 1}" if token else "the end"
        raise InputError(
            f"expected {expected}, found {found}\n  {shown}\n  {' ' * (start - first)}^"
        )

    def checked(self, expr: Any) -> Any:
        if expr.is_infinite:
            raise InputError(f"{quoted(self.text)} holds an infinite quantity")
        return expr if expr.has(Implicit) and not expr.free_symbols else super().checked(expr)

    def divided(self, top: Any, bottom: Any) -> Any:
        self.scope.require(bottom, "!=")
        return top / bottom if bottom.has(Implicit) else super().divided(top, bottom)

    def raised(self, base: Any, exponent: Any) -> Any:
        if not exponent.is_integer:
            self.scope.require(base, ">=" if exponent.is_positive else ">")
        elif exponent.is_negative:
            self.scope.require(base, "!=")
        return super().raised(base, exponent)

    def named(self, token: str) -> Any:
        scope = self.scope
        if self.tokens[self.position][0] != "(":
            is_free = scope.channel is None and token in scope.assumed
            is_parameter = scope.channel and token in map(str, scope.channel.symbols)
            if token in CONSTANTS and not (is_free or is_parameter):
                return self.checked(scope.constant(token))
            if token == "e" and not (token in scope.kinds or is_parameter):
                return sp.E
            found = super().named(token)
            if token in scope.fixed and not (is_parameter or token in scope.kinds):
                return sp.Integer(scope.fixed[token])
            if found.is_Symbol and not is_parameter:
                scope.refuse_if_misspelt(token)
            return scope.symbol(token) if found.is_Symbol else found
        functions, start = self._functions(), self.position - 1
        if token not in functions:
            self.position = start
            if token in ASYMPTOTIC:
                self.fail(f"{token}(...) alone after =; move the other terms to the left")
            self.fail(f"a function ({unknown('name', token, functions)}), or * for a product")
        counts, function = functions[token]
        self.take("(")
        arguments = [self.sum()]
        while self.take(","):
            arguments.append(self.sum())
        if not self.take(")"):
            self.fail(")")
        if len(arguments) not in counts:
            self.position = start
            self.fail(f"{token} with {' or '.join(map(str, counts[:2]))} arguments")
        return self.checked(function(*arguments))

    def _functions(self) -> dict[str, tuple[Any, Callable[..., Any]]]:
        scope = self.scope
        plain = {"exp": sp.exp, "abs": sp.Abs, "floor": sp.floor, "ceil": sp.ceiling}
        return {
            **{name: ((1,), SAFELY[function]) for name, function in plain.items()},
            "min": (range(2, 20), SAFELY[sp.Min]),
            "max": (range(2, 20), SAFELY[sp.Max]),
            "log": ((1, 2), self._log),
            "ln": ((1,), self._log),
            "sqrt": ((1,), lambda x: self.raised(x, sp.S.Half)),
            "factorial": ((1,), self._factorial),
            "binomial": ((2,), self._binomial),
            **{s: ((1,), partial(scope.of_topology, Term, s, attrgetter(s))) for s in _SEQUENCES},
            **{s: ((1,), partial(scope.of_topology, Time, s, attrgetter(s))) for s in _TIMES},
            "f_vu": (range(2, 8), self._f_vu),
            **{name: ((1,), partial(self._of_channel, name)) for name in ("I", "psi")},
            "val_B": ((1,), partial(scope.optimal, "val_B")),
            "val_M": ((2,), partial(scope.optimal, "val_M")),
            "distance_law": (
                (2, 3),
                lambda k, d, *n: self._tail(k, d, *n) - self._tail(k, d + 1, *n),
            ),
            "distance_cdf": ((2, 3), lambda k, d, *n: 1 - self._tail(k, d + 1, *n)),
        }

    def _log(self, x: Any, *base: Any) -> Any:
        self.scope.require(x, ">")
        return self.divided(self._log(x), self._log(*base)) if base else SAFELY[sp.log](x)

    def _factorial(self, x: Any) -> Any:
        self.scope.require(x, ">=")
        return factorial(x)

    def _binomial(self, n: Any, k: Any) -> Any:
        if k.is_Integer and 0 <= k <= 30:
            return sp.Mul(*((n - i) / (i + 1) for i in range(k)))
        if n.is_Integer and k.is_Integer and n >= 0 and not 0 <= k <= n:
            return sp.S.Zero
        return self._factorial(n) / self._factorial(k) / self._factorial(n - k)

    def _f_vu(self, *arguments: Any) -> Any:
        *place, t = arguments
        if not all(a.is_Integer for a in place):
            raise InputError("f_vu takes a separation in whole numbers, and then t")
        separation = int(place[0]) if len(place) == 1 else tuple(map(int, place))
        return self.scope.of_topology(
            Term, f"f_vu[{separation}]", methodcaller("f_vu", separation), t
        )

    def _of_channel(self, name: str, x: Any) -> Any:
        channel = self.scope.need_channel(name)
        if not x.free_symbols:
            return self.scope.ours(getattr(channel, name)(x))
        if x == self.scope.ours(channel.D) and name == "I":
            return self.scope.ours(channel.I(channel.D))
        point = sp.Dummy("x", real=True)
        return self.scope.ours(getattr(channel, name)(point)).xreplace({point: x})

    def _tail(self, k: Any, d: Any, *n: Any) -> Any:
        if not all(a.is_integer for a in (k, d, *n)):
            raise InputError('the distance law takes whole numbers; try --assume "k integer"')
        self.scope.require(k - 3, ">=")
        return distance_tail(k, d, *n)
