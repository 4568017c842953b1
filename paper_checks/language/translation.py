"""A typed claim in the prover's terms: cases, each with sympy formulas and a region."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import sympy as sp

from ...theory import InputError, Undecided
from ...theory.errors import quoted
from ...theory.exact.formula import checked
from ...theory.exact.implicit import Implicit
from ...theory.exact.syntax import Node, Number, Power, Product, Sum
from ..asymptotics.limit import Limit
from ..symbolic.numbers import Formula, substitute
from ..symbolic.orders import Expandable
from ..symbolic.region import OPPOSITE, Comparison, Range, Region, as_sign
from .case_builder import CaseBuilder, EmptyCase, Shared, is_infinite
from .claim import Claim, in_words
from .grammar import ASYMPTOTIC, Bound, Relation

MAX_CASES = 64


class EmptyDomain(Exception):
    """The claim is made for no point. Any arguments say what its formulas need."""


class Case(NamedTuple):
    """One comparison of the claim, on one part of its domain."""

    comparison: Comparison
    region: Region
    defined: dict[str, Any]
    """The variables that an assumption replaced by a formula."""


@dataclass(frozen=True)
class Direction:
    """A limit, in which `symbol` tends to infinity."""

    symbol: sp.Symbol
    shared: Shared
    stated: str = ""
    """As the user put it, such as "x -> 0+"."""
    meaning: Any = None
    """The symbol in terms of the user's variable, if they differ."""

    def __str__(self) -> str:
        return self.stated or f"{self.symbol} -> inf"

    def limit(self, parameters: Region) -> Limit:
        return self.shared.limit(self.symbol, parameters)

    def as_stated(self, expr: Formula, point: dict[Formula, Formula] | None = None) -> Formula:
        """In the user's variable."""
        if self.meaning is None:
            return expr
        gap = sp.Dummy(positive=True)
        meaning = substitute(self.meaning, point or {})
        inverted = sp.expand_log(expr.xreplace({self.symbol: 1 / gap}))
        return inverted.xreplace({gap: 1 / meaning})


@dataclass(frozen=True)
class Translation:
    parts: list[list[Case]]
    """For each relation of the claim, cases that do not overlap and that cover its domain."""
    direction: Direction | None
    shared: Shared

    @property
    def left_out(self) -> list[str]:
        """Why points were left out. What holds for all large values of the limit is no reason."""
        found = self.shared.left_out.items()
        return [reason for reason, involved in found if involved != {self.shared.tending}]


def translate(claim: Claim) -> Translation:
    found: list[list[Case]] = []
    symbols = {
        name: sp.Symbol(name, **{"integer" if variable.is_whole else "real": True})
        for name, variable in claim.domain.variables.items()
    }
    shared = Shared(claim.vocabulary.model, symbols.get(claim.limit or ""))
    pending, direction = [list[int]()], None
    for choices in pending:
        if len(pending) > MAX_CASES:
            raise Undecided(f"its powers and other functions split it into over {MAX_CASES} cases")
        translator = _Translator(claim, symbols, shared, choices)
        try:
            found.append(translator.cases())
            direction = translator.direction()
        except EmptyCase:
            continue
        finally:
            pending += translator.case.other_cases
    if not found:
        raise EmptyDomain(*shared.left_out)
    if len({tuple(cases[0].defined) for cases in found}) > 1:
        raise Undecided("an assumption gives a whole number in only some cases")
    return Translation([list(cases) for cases in zip(*found, strict=True)], direction, shared)


class _Translator:
    def __init__(
        self, claim: Claim, symbols: dict[str, Any], shared: Shared, choices: list[int]
    ) -> None:
        self.claim, self.domain, self.symbols = claim, claim.domain, symbols
        region = Region({symbol: Range() for symbol in symbols.values()})
        if shared.tending is not None:
            region = region.having(shared.tending, Range(sp.S.One, low_open=False))
        self._bound: dict[str, Any] = {}
        self.case = CaseBuilder(shared, region, choices, self.variable)
        self._meanings: dict[str, Any] = {}

    def cases(self) -> list[Case]:
        """One for each relation of the claim."""
        # Plain ranges come first, since they settle most of the choices in the other formulas.
        conditions = sorted(self.domain.conditions, key=self._complexity)
        plain = [c for c in conditions if self._complexity(c) == 0]
        for condition in plain:
            self._assume(condition)
        self._require_a_valid_channel()
        for condition in conditions[len(plain) :]:
            self._assume(condition)
        self._require_a_valid_topology()
        comparisons = [self._comparison(relation) for relation in self.claim.relations]

        region, defined = self.case.region, {}
        for name, symbol in self.symbols.items():
            if (formula := self.variable(name)) != symbol:
                region, defined[name] = region.without(symbol), formula
        return [Case(comparison, region, defined) for comparison in comparisons]

    def direction(self) -> Direction | None:
        approach, n = self.claim.approach, self.case.shared.tending
        if approach is None or n is None:
            return None
        x, (side,), meaning = self.symbols[approach.variable], approach.sides, None
        if x != n:
            meaning = -x if approach.point is None else side / (x - self.formula(approach.point))
        return Direction(n, self.case.shared, in_words(approach), meaning)

    def variable(self, name: str) -> Formula:
        """Its symbol, or the formula that an assumption gives it."""
        if name not in self._meanings:
            meaning = symbol = self.symbols[name]
            if definition := self.domain.definitions.get(name):
                source = self.case.source
                formula = self.formula(definition.right)
                self.case.source = source
                if is_infinite(formula):
                    raise EmptyCase
                # Where the formula may be a fraction, a whole variable stays, and restricts it.
                if not symbol.is_integer or self.case.is_whole(formula):
                    meaning = formula
            self._meanings[name] = meaning
        return self._meanings[name]

    def formula(self, node: Node) -> Formula:
        case, vocabulary = self.case, self.claim.vocabulary
        function = vocabulary.function(node)
        parts: list[Formula]
        if function and function.binds_a_variable:
            body, variable, *ends = node.parts
            parts = [
                partial(self._body, body, variable.text),
                variable.text,
                *map(self.formula, ends),
            ]
        else:
            parts = [self.formula(part) for part in node.parts]
        case.source = node.text
        if isinstance(node, Number):
            result = sp.Rational(node.value.numerator, node.value.denominator)
        elif isinstance(node, Sum):
            terms = zip(parts, node.subtracted, strict=True)
            result = case.sum([-term if subtracted else term for term, subtracted in terms])
        elif isinstance(node, Product):
            result = parts[0]
            for factor, divides in zip(parts[1:], node.divides[1:], strict=True):
                result = case.quotient(result, factor) if divides else case.product(result, factor)
                self._check_size(result, node)
        elif isinstance(node, Power):
            result = case.power(*parts)
        elif isinstance(node, Bound):
            result = self._bound[node.text]
        elif function:
            if not function.takes_infinity and any(map(is_infinite, parts)):
                raise Undecided(f"the argument of {node.text} is infinite in some cases")
            result = function.formula(case, *parts)
        elif size := vocabulary.fixed(node.text):
            result = sp.Integer(size)
        else:
            result = self.variable(node.text)
        self._check_size(result, node)
        return result

    def _body(self, body: Node, name: str, value: Formula) -> Formula:
        outer, self._bound = self._bound, self._bound | {name: value}
        try:
            found = self.formula(body)
        finally:
            self._bound = outer
        if is_infinite(found):
            raise Undecided(f"{body.text} is infinite within a sum or an integral")
        return found

    def _check_size(self, expr: Formula, node: Node) -> None:
        """A typed number that is too long is refused. The value of a variable may be any size."""
        if expr.has(sp.I, sp.zoo, sp.nan):
            raise Undecided(f"{node.text} has no real formula in some cases")
        is_typed_number = not expr.free_symbols and not self.claim.vocabulary.variables([node])
        if expr.free_symbols or (
            is_typed_number and not (is_infinite(expr) or expr.has(Implicit, Expandable))
        ):
            checked(expr, quoted(node.text))

    def _complexity(self, condition: Relation) -> int:
        """0 if one variable stands alone against a number."""
        formulas = (condition.left, condition.right)
        vocabulary = self.claim.vocabulary
        names = vocabulary.variables(formulas)
        is_plain = len(names) == 1 and any(map(vocabulary.is_variable, formulas))
        if is_plain and names[0] not in self.domain.definitions:
            return 0
        return 1 + len(names)

    def _assume(self, condition: Relation) -> None:
        left, right = self.formula(condition.left), self.formula(condition.right)
        gap, relation = as_sign(left, condition.sign, right)
        if self.claim.limit and condition in self.domain.typed:
            self._refuse_if_tied(gap, condition, self.symbols[self.claim.limit])
        side, opposite = OPPOSITE[relation]
        if self.case.is_possible([(side * gap, opposite)]):
            self.case.assume(gap, relation)

    def _refuse_if_tied(self, gap: Formula, assumption: Relation, limit: Any) -> None:
        """The other variables stay fixed in a limit, so such an assumption would say nothing."""
        if limit in gap.free_symbols and len(gap.free_symbols) > 1:
            other = min(gap.free_symbols - {limit}, key=str)
            advice = f', with "{other} real" if it may be a fraction' if other.is_integer else ""
            assert self.claim.approach is not None
            x, stated = self.claim.approach.variable, in_words(self.claim.approach)
            raise InputError(
                f"the assumption {quoted(assumption)} ties {other} to {x}, but {other} stays "
                f"fixed as {stated}. Either give {other} as a formula, in the form "
                f'"{other} = ..."{advice}, or leave out --as and state the claim for all values'
            )

    def _require_a_valid_channel(self) -> None:
        channel = self.case.model.channel
        if channel is None or not self.domain.has_channel_parameters:
            return
        conditions = self.case.model.channel_conditions
        needs = " and ".join(" ".join(map(str, condition)) for condition in conditions)
        self.case.source = f"the channel {channel}"
        for left, sign, right in conditions:
            gap, relation = as_sign(self.case.of_channel(left), sign, self.case.of_channel(right))
            self.case.require(gap, relation, needs)

    def _require_a_valid_topology(self) -> None:
        model = self.case.model
        if model.parameter is None or model.parameter.name not in self.symbols:
            return
        name, least = model.parameter.name, model.least_parameter
        if self.case.is_possible([(least - self.variable(name), ">")]):
            raise InputError(
                f"the formulas of {model.graph} need {name} >= {least}, and the assumptions may "
                f'allow less; add "{name} >= {least}"'
            )

    def _comparison(self, relation: Relation) -> Comparison:
        left, right = self.formula(relation.left), self.formula(relation.right)
        if (
            relation.sign != "->"
            and relation.sign in ASYMPTOTIC
            and is_infinite(left)
            and is_infinite(right)
        ):
            self.case.source = f"the ratio of {relation.left.text} to {relation.right.text}"
            self.case.leave_out("one of them to be finite")
            raise EmptyCase
        return Comparison(left, relation.sign, right)
