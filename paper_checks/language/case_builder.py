"""One case of a claim, in which every formula has a single finite form or is plainly infinite.

A power, a binomial or a rate function has different forms in different places. The builder takes
one form at each such choice and notes the others, so that building again and again covers every
point at which the claim is defined.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from ...theory import Undecided
from ...theory.exact.powers import power
from ...theory.series.sequence import GrowthSequence
from ..symbolic.deadline import OutOfTime, deadline
from ..symbolic.model import Model
from ..symbolic.numbers import certain_sign, floor, is_whole, substitute
from ..symbolic.region import OPPOSITE, SIGNS, Condition, Region, as_sign
from ..symbolic.signs import signs

_SECONDS_FOR_A_SIGN = 0.3


class EmptyCase(Exception):
    """No point of the domain belongs to this case."""


@dataclass
class Shared:
    """What all the cases of one claim have in common."""

    model: Model
    left_out: dict[str, set[sp.Symbol]] = field(default_factory=dict)
    """Each reason for which points are undefined, with the variables that it involves."""
    nodes: dict[str, Any] = field(default_factory=dict)
    """The sympy function that stands for each quantity of the model."""
    sequences: list[GrowthSequence] = field(default_factory=list)
    """The counts that those quantities rest on."""
    possible: dict[Any, bool] = field(default_factory=dict)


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
        self._wanted, self._taken = choices, list[int]()

    def choose(
        self, *options: list[Condition], undefined: Sequence[list[Condition]] = (), needs: str = ""
    ) -> int:
        """The index of the option that this case takes.

        The options must not overlap, and together with `undefined` they must cover everything.
        """
        lost = [conditions for conditions in undefined if self.is_possible(conditions)]
        for conditions in lost:
            self.leave_out(needs, conditions)
        open_options = [i for i, option in enumerate(options) if self.is_possible(option)]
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

    def require(self, expr: Any, relation: str, needs: str) -> None:
        """The formula is defined only where `expr` has this relation to 0."""
        side, opposite = OPPOSITE[relation]
        self.choose([(expr, relation)], undefined=[[(side * expr, opposite)]], needs=needs)

    def assume(self, expr: Any, relation: str) -> None:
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
                self.shared.possible[key] = _may_hold(conditions, self.region)
        return self.shared.possible[key]

    def is_whole(self, expr: Any) -> bool:
        """Whether it is a whole number at every point."""
        return is_whole(expr, [x for x, own in self.region.ranges.items() if own.low >= 0])

    def fractional_part(self, expr: Any) -> Any:
        return sp.S.Zero if self.is_whole(expr) else expr - floor(expr)

    def sum(self, terms: Sequence[Any]) -> Any:
        infinities = {term for term in terms if is_infinite(term)}
        if len(infinities) > 1:
            self.leave_out("terms that are not infinite with opposite signs")
            raise EmptyCase
        return infinities.pop() if infinities else sp.Add(*terms)

    def product(self, a: Any, b: Any) -> Any:
        if not (is_infinite(a) or is_infinite(b)):
            return a * b
        needs = "no product of 0 and infinity, and no quotient of two infinities"
        return self._nonzero_sign(a, needs) * self._nonzero_sign(b, needs) * sp.oo

    def quotient(self, top: Any, bottom: Any) -> Any:
        if is_infinite(bottom):
            return self.product(top, sp.S.Zero)
        self.require(bottom, "!=", "a divisor other than 0")
        return self.product(top, 1 / bottom)

    def power(self, base: Any, exponent: Any) -> Any:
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

    def of_channel(self, formula: Any, values: dict[Any, Any] | None = None) -> Any:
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
    def parameters(self) -> list[Any]:
        """The topology's parameter, if it has one."""
        return [self.variable(self.model.parameter.name)] if self.model.parameter else []

    def _holds(self, condition: Any, point: dict[Any, Any]) -> bool:
        if isinstance(condition, sp.Or | sp.And):
            quantifier = any if isinstance(condition, sp.Or) else all
            return quantifier(self._holds(part, point) for part in condition.args)
        left, right = (substitute(side, point) for side in condition.args)
        gap, relation = as_sign(left, condition.rel_op.replace("==", "="), right)
        side, opposite = OPPOSITE[relation]
        return self.choose([(gap, relation)], [(side * gap, opposite)]) == 0

    def _nonzero_sign(self, x: Any, needs: str) -> int:
        if is_infinite(x):
            return 1 if x > 0 else -1
        chosen = self.choose([(x, ">")], [(-x, ">")], undefined=[[(x, "=")]], needs=needs)
        return (1, -1)[chosen]

    def _infinite_power(self, base: Any, exponent: Any) -> Any:
        if base == -sp.oo or (base != sp.oo and self.is_possible([(-base, ">=")])):
            raise Undecided(f"{self.source} has an infinite part, and a base that is not positive")
        needs = "neither of the forms 1^inf and inf^0"
        trend = self._nonzero_sign(base - 1, needs) * self._nonzero_sign(exponent, needs)
        return sp.oo if trend > 0 else sp.S.Zero


def is_infinite(expr: Any) -> bool:
    return expr in (sp.oo, -sp.oo)


def _may_hold(conditions: list[Condition], region: Region) -> bool:
    for expr, relation in conditions:
        narrower = region.where(expr, relation)
        if narrower.is_plainly_empty:
            return False
        is_new = len(narrower.conditions) > len(region.conditions)
        if (is_new or region.conditions) and not signs(expr, region) & SIGNS[relation]:
            return False
        region = narrower
    return True
