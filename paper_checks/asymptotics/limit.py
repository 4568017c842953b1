"""One variable tending to infinity: the signs, limits and leading terms of formulas in it."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cache
from typing import NamedTuple, NoReturn, TypeVar

import sympy as sp

from ...theory.exact.powers import Held
from ...theory.series.monomials import over_roots, periodic
from ..symbolic.nodes import spread
from ..symbolic.numbers import Formula
from ..symbolic.orders import Expandable, Order, Unreadable, remainder
from ..symbolic.region import Range, Region
from ..symbolic.residues import period
from .constants import Constants, Periodic, Phase, Split
from .expander import Expander, Lead
from .rewriting import RULES, SMOOTH
from .series import Indefinite, TooShort, Unknown

T = TypeVar("T")
_LENGTHS = (1, 2, 4, 8, 16, 32)
_LONGEST_WITH_REMAINDERS = 8
_NEEDS_A_REGIME = (sp.Abs, sp.Max, sp.Min)


class Leading(NamedTuple):
    coefficient: Formula
    scale: Formula
    """A positive product of powers, logarithms and exponentials of the variable."""
    growth: int
    """1 if the scale tends to infinity, -1 if it tends to 0, and 0 if it is 1."""
    is_known: bool
    """Whether the coefficient is free of roundings, phases and remainders."""

    @property
    def term(self) -> Formula:
        return self.coefficient * self.scale


class Limit:
    """Every answer is for all large `n`, with the parameters anywhere in `region`.

    A question raises Split if the answer depends on the parameters, and Unknown if it has none.
    """

    def __init__(
        self,
        n: sp.Symbol,
        region: Region | None = None,
        along: dict[Phase, Formula] | None = None,
        outer_sign: Callable[[Formula], int | None] | None = None,
    ) -> None:
        self.n, self.region = n, region or Region()
        self.constants = Constants(self.region, along or {}, outer_sign)
        self._has_remainders = False
        """Whether longer expansions would make some unknown part smaller."""
        self._expander = cache(self._new_expander)

    def inner(self, variable: sp.Symbol, extra: dict[sp.Symbol, Range] | None = None) -> Limit:
        """A limit in another variable, taken first. `extra` are further parameters of it."""

        def outer_sign(c: Formula) -> int:
            if extra and not c.free_symbols.isdisjoint(extra):
                raise Unknown("an expansion changes its form within a sum or an integral")
            return self.sign(c)

        ranges = self.region.ranges | (extra or {})
        if variable != self.n:
            ranges |= {self.n: Range(sp.S.One, low_open=False)}
        return Limit(variable, Region(ranges, self.region.conditions), outer_sign=outer_sign)

    def sign(self, expr: Formula) -> int:
        return self.run(lambda at: at.sign(at.in_basis(expr)))

    def value(self, expr: Formula) -> Formula:
        """The limit, which may be infinite. If it holds unknowns, it is only approached."""
        return self.run(lambda at: at.limit(at.in_basis(expr)))

    def unknown(self, key: Hashable, *, tends_to_zero: bool = False, sign: int = 0) -> Formula:
        """A bounded unknown. With a `sign`, it has that sign and keeps away from 0."""
        if tends_to_zero:
            return self.constants.tending_to_zero(key)
        symbol = self.constants.bounded(key)
        return sign * sp.exp(symbol) if sign else symbol

    def give_up(self, reason: str) -> NoReturn:
        raise Unknown(reason)

    def known_value(self, expr: Formula) -> Formula:
        if self.constants.is_unknown(found := self.value(expr)):
            raise Indefinite
        return found

    def tends_to_infinity(self, expr: Formula) -> bool:
        return self.value(expr) == sp.oo

    def leading(self, expr: Formula, *, loose: bool = False) -> Leading | None:
        """None if it is 0. If `loose`, the coefficient may be 0 for some of the parameters."""

        def find(at: Expander) -> Leading | None:
            lead = (at.loose_lead if loose else at.lead)(at.in_basis(expr))
            return lead and self._readable(at, lead)

        return self.run(find)

    def terms(self, expr: Formula, count: int) -> list[Leading]:
        """Up to `count` terms, largest first. They end early at 0, or with an unknown one."""
        found: list[Leading] = []

        def find(at: Expander) -> None:
            rest, earlier = at.in_basis(expr), [term.scale for term in found]
            found.clear()
            while len(found) < count and (lead := at.loose_lead(rest)):
                found.append(self._readable(at, lead))
                if not found[-1].is_known:
                    if earlier == [term.scale for term in found]:
                        return  # A longer expansion did not move the unknown term.
                    raise Indefinite
                rest -= lead.coefficient * at.formula_of(lead.monomial)

        try:
            self.run(find)
        except Indefinite:
            if not found:
                raise
        return found

    def _readable(self, at: Expander, lead: Lead) -> Leading:
        scale = at.in_terms_of_n(at.formula_of(lead.monomial))
        if self.constants.is_unknown(scale):
            raise Indefinite
        ending = self.constants.in_the_end(lead.coefficient)
        is_known = not self.constants.is_unknown(lead.coefficient)
        coefficient = lead.coefficient if ending == 0 else ending
        return Leading(coefficient, scale, at.compare(lead.monomial, {}), is_known)

    def run(self, question: Callable[[Expander], T]) -> T:
        """Ask it of longer and longer expansions, until it has an answer."""
        # With parameters, a single term is tried first, since it asks for the fewest regimes.
        for length in _LENGTHS[0 if self.region.ranges else 1 : -1]:
            try:
                return question(self._expander(length))
            except TooShort:
                continue
            except Indefinite:
                if not self._has_remainders or length >= _LONGEST_WITH_REMAINDERS:
                    raise
        return question(self._expander(_LENGTHS[-1]))

    def _new_expander(self, length: int) -> Expander:
        return Expander(self.n, self.constants, length, self._rewrite, SMOOTH)

    def _rewrite(self, at: Expander, node: Formula) -> Formula:
        is_steady = self.n not in node.free_symbols and at.is_constant(node)
        if isinstance(node, Expandable) and (not is_steady or node.is_never_a_constant):
            self._has_remainders = True
            return at.in_basis(node.in_the_limit(self, at.length))
        if is_steady and not (node.has(Expandable) or node.has(*_NEEDS_A_REGIME)):
            return _with_gamma(node)
        if isinstance(node, Held):
            return at.in_basis(node.args[0])
        if isinstance(node, periodic) and (length := period(node, self.n)) > 1:
            raise Periodic(length)
        if isinstance(node, periodic | over_roots):
            main, size = spread(node)
            return at.in_basis(main + remainder(size))
        rule = RULES.get(node.func) or (RULES[sp.log] if isinstance(node, sp.log) else None)
        if rule is None:
            if is_steady and not node.has(Order, Unreadable):
                return node
            raise Unknown(f"no expansion of {type(node).__name__} is known")
        self._has_remainders |= isinstance(node, sp.zeta)
        return rule(at, *map(at.in_basis, node.args))


def _with_gamma(constant: Formula) -> Formula:
    """The form in which an exponential of it simplifies."""
    return sp.log(sp.gamma(*constant.args)) if isinstance(constant, sp.loggamma) else constant


def eventual_sign(expr: Formula, n: sp.Symbol) -> int:
    """For a formula in n alone."""
    try:
        return Limit(n).sign(expr)
    except (Periodic, Split):
        raise Unknown("its sign does not settle") from None
