"""O-terms, and the other functions that give their own expansion in a limit."""

import itertools
from collections.abc import Hashable
from typing import Any, NoReturn, Protocol

import sympy as sp
from flint import arb
from sympy.core.symbol import Str

from ...theory.exact.balls import Point
from .numbers import Formula, Function

_REMAINDERS = itertools.count()


class LimitView(Protocol):
    """What a quantity may ask while it is expanded, about all large values of `n`."""

    n: sp.Symbol

    def sign(self, expr: Formula) -> int: ...

    def tends_to_infinity(self, expr: Formula) -> bool: ...

    def unknown(self, key: Hashable, *, tends_to_zero: bool = False, sign: int = 0) -> Formula: ...

    def give_up(self, reason: str) -> NoReturn: ...


class Expandable(Function):
    """A function that knows its own expansion."""

    is_real = True
    is_never_a_constant = False
    """Whether it must be expanded even where it is free of the limit's variable."""

    def in_the_limit(self, limit: LimitView, length: int) -> Formula:
        """An equal formula in simpler functions, with remainders that shrink as `length` grows."""
        limit.give_up(f"no expansion of {type(self).__name__} is known")

    def _large(self, limit: LimitView, argument: Formula) -> Formula:
        if not limit.tends_to_infinity(argument):
            limit.give_up(f"the argument of {type(self).__name__} does not tend to infinity")
        return argument


class Order(Expandable):
    """Some function of an order such as O(size). The arguments are the size, kind and a number."""

    KINDS = ("O", "o", "Theta", "Omega", "omega")
    is_never_a_constant = True

    @classmethod
    def of(cls, kind: str, size: Formula) -> Formula:
        """Each has its own number, or sympy would cancel one against another."""
        return cls(size, cls.KINDS.index(kind), next(_REMAINDERS))

    @property
    def size(self) -> Formula:
        return self.args[0]

    @property
    def order(self) -> str:
        return self.KINDS[int(str(self.args[1]))]

    @property
    def is_number(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return False

    def in_the_limit(self, limit: LimitView, length: int) -> Formula:
        """Any function of this order."""
        if self.order in ("Omega", "omega"):
            limit.give_up(f"{self} has no upper bound")
        sign = 1 if self.order == "Theta" else 0
        return self.size * limit.unknown(self, tends_to_zero=self.order == "o", sign=sign)

    def example(self, n: sp.Symbol, *, extreme: bool = False) -> Formula:
        """One function of this order: the plainest, or one that is about as large as any."""
        plain = {"O": 0, "o": 0, "omega": n}.get(self.order, 1)
        large = {"O": 1, "o": 1 / sp.log(sp.log(sp.log(n))), "Theta": 2}.get(self.order, sp.exp(n))
        return self.size * (large if extreme else plain)

    def enclose(self, at: Point) -> arb:
        return arb.nan()

    def _sympystr(self, printer: Any) -> str:
        return f"{self.order}({printer._print(self.size)})"


def remainder(size: Formula, kind: str = "O") -> Formula:
    return sp.S.Zero if size == 0 else Order.of(kind, size)


class Unreadable(Expandable):
    """A part of a claim that the prover has no formula for. It is a number, and nothing more."""

    is_never_a_constant = True

    @classmethod
    def because(cls, reason: str) -> Formula:
        return cls(Str(reason), next(_REMAINDERS))

    def in_the_limit(self, limit: LimitView, length: int) -> Formula:
        limit.give_up(str(self.args[0]))

    def enclose(self, at: Point) -> arb:
        return arb.nan()
