"""One case of a claim, in which every formula has a single finite form or is plainly infinite.

A power, a binomial or a rate function has different forms in different places. The builder takes
one form at each such choice and notes the others, so that building again and again covers every
point at which the claim is defined.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from ...theory import InputError, Undecided
from ...theory.exact.powers import power
from ...theory.series.sequence import GrowthSequence
from ..asymptotics.constants import Periodic, Split
from ..asymptotics.limit import Limit
from ..asymptotics.series import Unknown
from ..asymptotics.totals import Integral, Total
from ..symbolic.between import Between
from ..symbolic.deadline import OutOfTime, deadline
from ..symbolic.model import Model
from ..symbolic.numbers import (
    Formula,
    certain_sign,
    floor,
    is_whole,
    sealed_if_cancelling,
    substitute,
)
from ..symbolic.orders import Order
from ..symbolic.region import OPPOSITE, SIGNS, Condition, Range, Region, as_sign
from ..symbolic.signs import Signs, signs

_SECONDS_FOR_A_SIGN = 0.5


class EmptyCase(Exception):
    """No point of the domain belongs to this case."""


class Unsettled(Exception):
    """The body of a sum or an integral is not shown to keep one form over the whole range."""


@dataclass
class Shared:
    """What all the cases of one claim have in common."""

    model: Model
    tending: sp.Symbol | None = None
    """The symbol that tends to infinity, if one does. Only its large values then matter."""
    left_out: dict[str, set[sp.Symbol]] = field(default_factory=dict)
    """Each reason for which points are undefined, with the variables that it involves."""
    nodes: dict[str, Any] = field(default_factory=dict)
    """The sympy function that stands for each quantity of the model."""
    sequences: list[GrowthSequence] = field(default_factory=list)
    """The counts that those quantities rest on."""
    possible: dict[Any, bool] = field(default_factory=dict)
    limits: dict[Any, Limit] = field(default_factory=dict)

    def limit(self, n: sp.Symbol, parameters: Region) -> Limit:
        """The same one each time, so that the expansions of one claim are taken only once."""
        key = (n, tuple(parameters.ranges.items()), parameters.conditions)
        if key not in self.limits:
            self.limits[key] = Limit(n, parameters)
        return self.limits[key]

    def eventual_sign(self, expr: Formula, region: Region) -> int | None:
        """For large values of the symbol that tends to infinity. None if it is not found."""
        n = self.tending
        if n is None or n not in expr.free_symbols:
            return None
        with suppress(Unknown, Split, InputError, Undecided):
            try:
                return self.limit(n, region.without(n)).sign(expr)
            except Periodic:  # On the real line, what is periodic is only known to be bounded.
                real = sp.Dummy(real=True)
                return Limit(real, region.without(n)).sign(expr.xreplace({n: real}))
        return None


class CaseBuilder:
    """`choices` says which option to take at the first few places that have several."""

    def __init__(
        self, shared: Shared, region: Region, choices: Sequence[int], variable: Callable[[str], Any]
    ) -> None:
        self.shared, self.model, self.region = shared, shared.model, region
        self.variable = variable
        """The symbol of this name, or the formula that defines it."""
        self.source = ""
        """The text of the formula that is being built."""
        self.other_cases: list[list[int]] = []
        self._ranges: dict[sp.Symbol, tuple[Any, Any, bool]] = {}
        self._wanted, self._taken = choices, list[int]()

    def choose(
        self, *options: list[Condition], undefined: Sequence[list[Condition]] = (), needs: str = ""
    ) -> int:
        """The index of the option that this case takes.

        The options must not overlap, and together with `undefined` they must cover everything.
        """
        if any(expr.has(Order) for option in options for expr, _ in option):
            # An O-term is taken to keep the formula in its first form.
            for expr, relation in options[0]:
                if not expr.has(Order):
                    self.require(expr, relation, needs)
            return 0
        lost = [conditions for conditions in undefined if self.is_possible(conditions)]
        open_options = [i for i, option in enumerate(options) if self.is_possible(option)]
        is_inside = any(expr.has(*self._ranges) for option in options for expr, _ in option)
        if self._ranges and is_inside and (lost or len(open_options) != 1):
            raise Unsettled(f"{self.source} is not shown to keep one defined form over its range")
        for conditions in lost:
            self.leave_out(needs, conditions)
        if not open_options:
            raise EmptyCase
        chosen = open_options[0]
        if len(open_options) > 1:
            if len(self._taken) < len(self._wanted):
                chosen = self._wanted[len(self._taken)]
            else:
                self.other_cases += [[*self._taken, other] for other in open_options[1:]]
            self._taken.append(chosen)
        if lost or len(open_options) > 1:
            for condition in options[chosen]:
                self.assume(*condition)
        return chosen

    def require(self, expr: Formula, relation: str, needs: str) -> None:
        """The formula is defined only where `expr` has this relation to 0."""
        side, opposite = OPPOSITE[relation]
        self.choose([(expr, relation)], undefined=[[(side * expr, opposite)]], needs=needs)

    def assume(self, expr: Formula, relation: str) -> None:
        self.region = self.region.where(expr, relation)
        if self.region.is_plainly_empty:
            raise EmptyCase

    def leave_out(self, needs: str, conditions: Sequence[Condition] = ()) -> None:
        involved = self.shared.left_out.setdefault(f"{self.source} needs {needs}", set())
        for expr, _ in conditions:
            involved |= expr.free_symbols

    def is_possible(self, conditions: list[Condition]) -> bool:
        """False only if no point of the region meets them all."""
        key = (tuple(self.region.ranges.items()), self.region.conditions, tuple(conditions))
        if key not in self.shared.possible:
            self.shared.possible[key] = True
            with suppress(OutOfTime), deadline(_SECONDS_FOR_A_SIGN):
                self.shared.possible[key] = self._may_hold(conditions)
        return self.shared.possible[key]

    def _may_hold(self, conditions: list[Condition]) -> bool:
        region = self.region
        for expr, relation in conditions:
            if not expr.free_symbols.isdisjoint(self._ranges):
                if not self._signs_inside(expr) & SIGNS[relation]:
                    return False
                continue
            if (side := self.shared.eventual_sign(expr, region)) is not None:
                if side not in SIGNS[relation]:
                    return False
                continue
            narrower = region.where(expr, relation)
            if narrower.is_plainly_empty:
                return False
            is_new = len(narrower.conditions) > len(region.conditions)
            if (is_new or region.conditions) and not signs(expr, region) & SIGNS[relation]:
                return False
            region = narrower
        return True

    def _signs_inside(self, expr: Formula) -> Signs:
        """Within the ranges of the sums and integrals that are being built."""
        parameters = self.region

        def outside(formula: Formula) -> Signs:
            side = self.shared.eventual_sign(formula, parameters)
            return signs(formula, parameters) if side is None else frozenset({side})

        region, inner = parameters, outside
        for i, (low, high, is_open) in self._ranges.items():
            inner = Between(i, low, high, is_open, region, inner).signs
            region = region.having(i, Range())
        return inner(expr)

    @contextmanager
    def ranging(
        self, variable: sp.Symbol, low: Formula, high: Formula, *, is_open: bool
    ) -> Iterator[None]:
        """While the body of a sum or an integral is built."""
        self._ranges[variable] = (low, high, is_open)
        try:
            yield
        finally:
            del self._ranges[variable]

    def closed(self, expr: Formula) -> Formula:
        """With closed forms for its sums and integrals. A limit finds its own, as it needs them."""
        if self.shared.tending is not None or self._ranges:
            return expr
        return expr.replace(
            lambda node: (
                isinstance(node, Total | Integral) and node.free_symbols <= set(self.region.ranges)
            ),
            lambda node: node if (found := node.closed_form(self.region)) is None else found,
        )

    def is_whole(self, expr: Formula) -> bool:
        """Whether it is a whole number at every point."""
        natural = [x for x, own in self.region.ranges.items() if own.low >= 0]
        natural += [i for i, (low, _, _) in self._ranges.items() if low.is_nonnegative]
        return is_whole(expr, natural)

    def fractional_part(self, expr: Formula) -> Formula:
        return sp.S.Zero if self.is_whole(expr) else expr - floor(expr)

    def sum(self, terms: Sequence[Any]) -> Formula:
        infinities = {term for term in terms if is_infinite(term)}
        if len(infinities) > 1:
            self.leave_out("terms that are not infinite with opposite signs")
            raise EmptyCase
        return infinities.pop() if infinities else sealed_if_cancelling(sp.Add(*terms))

    def product(self, a: Formula, b: Formula) -> Formula:
        if not (is_infinite(a) or is_infinite(b)):
            return a * b
        needs = "no product of 0 and infinity, and no quotient of two infinities"
        return self._nonzero_sign(a, needs) * self._nonzero_sign(b, needs) * sp.oo

    def quotient(self, top: Formula, bottom: Formula) -> Formula:
        if is_infinite(bottom):
            return self.product(top, sp.S.Zero)
        self.require(bottom, "!=", "a divisor other than 0")
        return self.product(top, 1 / bottom)

    def power(self, base: Formula, exponent: Formula) -> Formula:
        """A negative base needs a whole exponent, and 0^0 is 1."""
        if is_infinite(base) or is_infinite(exponent):
            return self._infinite_power(base, exponent)
        fraction = self.fractional_part(exponent)
        divides_by_zero = [(base, "="), (-exponent, ">")]
        if not fraction.free_symbols and certain_sign(fraction) == 0:
            if self.is_possible(divides_by_zero):
                self.choose(
                    [(exponent, ">=")],
                    [(-exponent, ">"), (base, "!=")],
                    undefined=[divides_by_zero],
                    needs="a base other than 0 under a negative exponent",
                )
            return power(base, exponent if exponent.free_symbols else floor(exponent))
        if not fraction.free_symbols and not exponent.free_symbols and certain_sign(fraction):
            if certain_sign(exponent) == 1:
                self.require(base, ">=", "a base of at least 0")
            else:
                self.require(base, ">", "a positive base")
            return power(base, exponent)
        chosen = self.choose(
            [(base, ">")],
            [(base, "="), (exponent, ">")],
            [(base, "="), (exponent, "=")],
            [(-base, ">"), (fraction, "=")],
            undefined=[divides_by_zero, [(-base, ">"), (fraction, ">")]],
            needs="a whole exponent if the base is negative, and one of at least 0 if it is 0",
        )
        if chosen in (1, 2):
            return sp.Integer(chosen - 1)
        return power(base, exponent)

    def of_channel(self, formula: Formula, values: dict[Formula, Formula] | None = None) -> Formula:
        """One of the channel's formulas, in the claim's variables and in this case's form."""
        symbols = self.model.channel_symbols
        point = {symbol: self.variable(name) for name, symbol in symbols.items()} | (values or {})
        if formula.is_Piecewise:
            for value, condition in formula.args:
                if condition == sp.true or self._holds(condition, point):
                    return self.of_channel(value, values)
        if formula.has(sp.Piecewise) or (formula.has(sp.oo, -sp.oo) and formula.args):
            raise Undecided(f"{self.source} has cases that cannot be told apart")
        return substitute(formula, point)

    @property
    def parameters(self) -> list[Formula]:
        """The topology's parameter, if it has one."""
        return [self.variable(self.model.parameter.name)] if self.model.parameter else []

    def _holds(self, condition: Any, point: dict[Formula, Formula]) -> bool:
        if isinstance(condition, sp.Or | sp.And):
            quantifier = any if isinstance(condition, sp.Or) else all
            return quantifier(self._holds(part, point) for part in condition.args)
        left, right = (substitute(side, point) for side in condition.args)
        gap, relation = as_sign(left, condition.rel_op.replace("==", "="), right)
        side, opposite = OPPOSITE[relation]
        return self.choose([(gap, relation)], [(side * gap, opposite)]) == 0

    def _nonzero_sign(self, x: Formula, needs: str) -> int:
        if is_infinite(x):
            return 1 if x > 0 else -1
        chosen = self.choose([(x, ">")], [(-x, ">")], undefined=[[(x, "=")]], needs=needs)
        return (1, -1)[chosen]

    def _infinite_power(self, base: Formula, exponent: Formula) -> Formula:
        if base == -sp.oo or (base != sp.oo and self.is_possible([(-base, ">=")])):
            raise Undecided(f"{self.source} has an infinite part, and a base that is not positive")
        needs = "neither of the forms 1^inf and inf^0"
        trend = self._nonzero_sign(base - 1, needs) * self._nonzero_sign(exponent, needs)
        return sp.oo if trend > 0 else sp.S.Zero


def is_infinite(expr: Formula) -> bool:
    return expr in (sp.oo, -sp.oo)
