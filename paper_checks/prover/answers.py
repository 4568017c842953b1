"""The search behind `derive`. Each answer is a guess, with the claim that would justify it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple, TypeAlias, TypeVar

import sympy as sp

from ...theory.exact.balls import enclose
from ...theory.exact.implicit import Implicit
from ...theory.series.monomials import over_roots, periodic
from ..asymptotics.closed_integrals import is_smooth
from ..asymptotics.constants import Periodic, Split
from ..asymptotics.inversion import exact_roots, separated, solution
from ..asymptotics.limit import Limit
from ..asymptotics.series import Unknown
from ..asymptotics.totals import Integral, Total
from ..language.claim import Claim
from ..language.translation import Case, Direction, translate
from ..language.typeset import plain_formula
from ..symbolic.digits import shown
from ..symbolic.nodes import Term, with_closed_forms
from ..symbolic.numbers import Formula, floor, sign_at, substitute, tidied, written
from ..symbolic.orders import Expandable, remainder
from ..symbolic.region import Range, Region
from ..symbolic.signs import signs

T = TypeVar("T")
_MOST_REGIMES = 30
_UNWRITABLE = (Implicit, periodic, over_roots, sp.Sum, sp.CRootOf)
_INVERSES = {"f": "F", "f1": "F1", "ball": "r"}
_Terms: TypeAlias = tuple[list[Formula], str, Formula | None, Formula]
"""The terms of an expansion, "O" or "o", its argument, and the next term's coefficient."""


class Answer(NamedTuple):
    terms: list[Formula]
    error: Formula | None
    claim: str
    notes: tuple[str, ...] = ()
    digits: str | None = None
    """If no formula is known, these stand for it."""
    order: str = "O"


@dataclass(frozen=True)
class Problem:
    claim: Claim
    case: Case
    direction: Direction | None
    unknown: sp.Symbol | None
    count: int
    digits: int

    @classmethod
    def of(cls, claim: Claim, wanted: str | None, count: int, digits: int) -> "Problem":
        translation = translate(claim)
        cases = translation.parts[0]
        t = next((x for x in cases[0].region.ranges if x.name == wanted), None)
        if t is not None:  # A case of one value, such as t = 0 in t^t, holds no general solution.
            cases = [c for c in cases if c.region.ranges[t].high == sp.oo][:1] or cases[:1]
        if len({case.comparison for case in cases}) > 1:
            raise Unknown("it has several forms on its domain; narrow that with --assume")
        return cls(claim, cases[0], translation.direction, t, count, digits)

    def answers(self) -> Iterator[Answer]:
        """Guesses, each with the claim that would justify it."""
        left, _, right = self.case.comparison
        if self.unknown is None:
            yield self._closed_form(left) if self.direction is None else self._expansion(left)
        elif self.direction is None:
            yield from self._exact_solutions(left, right)
        else:
            yield from self._limiting_solution(left, right)

    @property
    def typed(self) -> str:
        return plain_formula(self.claim.relations[0].left)

    def _closed_form(self, expr: Formula) -> Answer:
        if expr.free_symbols and expr.has(Total, Integral):
            raise Unknown(
                "no closed form is known that holds on the whole domain. Exclude special values "
                "such as x = 1 with --assume, or ask for an expansion with --as"
            )
        for node in expr.atoms(Term):
            if node.has_closed_form and not signs(
                node.args[0] - node.valid_from, self.case.region
            ) <= {0, 1}:
                raise Unknown(
                    f"its closed form needs you to assume {node.args[0]} >= {node.valid_from}"
                )
        expr = with_closed_forms(expr)
        if not expr.has(Expandable, *_UNWRITABLE):
            formula = tidied(expr)
            return Answer([formula], None, f"{self.typed} = {formula_text(formula)}")
        if expr.free_symbols:
            raise Unknown("no closed form is known; with --as, derive gives an expansion")
        digits, unit = certified_digits(expr, self.digits)
        return Answer([expr], None, f"abs({self.typed} - ({digits})) < {unit}", digits=digits)

    def _expansion(self, expr: Formula) -> Answer:
        if expr.is_infinite:
            return Answer([expr], None, f"{self.typed} = {formula_text(expr)}")
        terms, order, error, _ = self._in_every_regime(lambda limit: self._terms(expr, limit))
        rest = "" if error is None else f" + {order}({formula_text(error)})"
        return Answer(terms, error, f"{self.typed} = {sum_text(terms)}{rest}", order=order or "O")

    def _terms(self, expr: Formula, limit: Limit) -> _Terms:
        """In the user's variable."""
        assert self.direction is not None
        try:
            found = limit.terms(expr, self.count + 1)
        except Periodic:  # On the real line, what is periodic is only known to be bounded.
            real = sp.Dummy(limit.n.name, real=True)
            limit = Limit(real, limit.region)
            found = limit.terms(expr.xreplace({self.direction.symbol: real}), self.count + 1)
        terms = []
        for term in found:
            scale = self.direction.as_stated(term.scale.xreplace({limit.n: self.direction.symbol}))
            is_unwritable = limit.constants.is_unknown(term.coefficient) or term.term.has(
                *_UNWRITABLE
            )
            if is_unwritable or len(terms) == self.count:
                scale = -scale if scale.could_extract_minus_sign() else scale
                return terms, "O", scale, sp.S.One if is_unwritable else term.coefficient
            terms.append(self._tidied(term.coefficient) * scale)
            if not term.is_known:
                return terms, "o", scale, sp.S.One
        return terms, "", None, sp.S.Zero

    def _tidied(self, coefficient: Formula) -> Formula:
        """Roots of positive parameters are simplified, and gathered with those of numbers."""
        ranges = self.case.region.ranges
        positive = {
            x: sp.Dummy(positive=True)
            for x in coefficient.free_symbols
            if ranges[x].low >= 0 and ranges[x].holds(sp.S.Zero) is False
        }
        return tidied(coefficient.xreplace(positive)).xreplace({y: x for x, y in positive.items()})

    def _in_every_regime(self, question: Callable[[Limit], T]) -> T:
        """The answer, if it is the same in all."""
        assert self.direction is not None
        parameters = self.case.region.without(self.direction.symbol)
        pending, answers, splits = [parameters], [], []
        for regime in islice(pending, _MOST_REGIMES):
            try:
                answers.append(question(self.direction.limit(regime)))
            except Split as split:
                factor, possible = split.args
                splits.append(factor)
                parts = (
                    regime.where(s * factor, ">") if s else regime.where(factor, "=")
                    for s in possible
                )
                pending += [
                    part
                    for part in parts
                    if not part.is_plainly_empty and next(part.samples(200), None) is not None
                ]
            except Unknown:
                if not splits:
                    raise
                answers.append(None)
        if (
            len(pending) > _MOST_REGIMES
            or None in answers
            or any(a != answers[0] for a in answers)
            or not answers
        ):
            raise Unknown(
                f"the answer depends on the sign of {formula_text(splits[0])}; assume one"
            )
        return answers[0]

    def _exact_solutions(self, left: Formula, right: Formula) -> Iterator[Answer]:
        t, (smooth_left, smooth_right) = self._real_unknown(left, right)
        assert self.unknown is not None
        gap, region = smooth_left - smooth_right, self.case.region
        own, others = region.ranges[self.unknown], region.without(self.unknown)
        sample = next(others.samples(200), {})
        roots = [
            root
            for root in exact_roots(gap, t)
            if sign_at(root, sample) is not None and own.holds(substitute(root, sample))
        ]
        roots = sorted(roots, key=lambda x: sum(sign_at(y - x, sample) == 1 for y in roots))
        for root in roots:
            rest = [formula_text(other) for other in roots if other != root]
            notes = (f"Other candidates, not checked: {', '.join(rest)}.",) if rest else ()
            sides = (formula_text(_put(side, t, root)) for side in (smooth_left, smooth_right))
            yield Answer([tidied(root)], None, " = ".join(sides), notes)
        if gap.free_symbols == {t}:
            yield from islice(_bisected(gap, t, own, self.digits), 1)

    def _limiting_solution(self, left: Formula, right: Formula) -> Iterator[Answer]:
        assert self.direction is not None
        t, (smooth_left, smooth_right) = self._real_unknown(left, right)
        gap, as_typed = smooth_left - smooth_right, (left - right).xreplace({self.unknown: t})
        stated = {self.direction.symbol: self.direction.as_stated(self.direction.symbol)}
        if gap.has(*_UNWRITABLE) or not all(count.is_smooth for count in as_typed.atoms(Term)):
            yield self._first_time(as_typed, t, stated)
            return

        def solve(limit: Limit) -> _Terms:
            return self._terms(solution(as_typed, t, limit, self.count), limit)

        terms, _, error, coefficient = self._in_every_regime(solve)
        root = sp.Add(*terms)

        def at(formula: Formula, point: Formula) -> str:
            return formula_text(_put(formula.xreplace(stated), t, point))

        if error is None:
            yield Answer(terms, None, f"{at(smooth_left, root)} = {at(smooth_right, root)}")
        elif not coefficient.free_symbols and len(root.free_symbols) <= 1:
            margin = 2 * sp.Abs(coefficient) * error
            low, high = at(gap, root - margin), at(gap, root + margin)
            notes = (
                "The claim shows a change of sign on either side of it, so a solution is there.",
            )
            yield from (
                Answer(terms, error, f"{low} {sign} 0 {sign} {high}", notes) for sign in "<>"
            )
        else:
            slope = self._in_every_regime(
                lambda limit: self._terms(gap.diff(t).xreplace({t: self._moved(root)}), limit)[0][0]
            )
            size = (slope * error).as_independent(
                *error.free_symbols, *stated[self.direction.symbol].free_symbols, as_Add=False
            )[1]
            notes = ("The claim bounds what is left of the equation by its slope times the error.",)
            yield Answer(terms, error, f"{at(gap, root)} = O({formula_text(size)})", notes)

    def _moved(self, expr: Formula) -> Formula:
        """From the user's variable back to the one that tends to infinity."""
        return substitute(
            expr,
            {
                x: self.case.defined[x.name]
                for x in expr.free_symbols
                if x.name in self.case.defined
            },
        )

    def _first_time(self, gap: Formula, t: sp.Symbol, stated: dict[sp.Symbol, Formula]) -> Answer:
        """A count with no smooth closed form has a solution only up to rounding."""
        assert self.direction is not None
        for count, target in separated(gap, t, self.direction.symbol):
            if (inverse := _INVERSES.get(type(count).__name__)) and count.args[0] == t:
                real = count.inverted(target, self.count + 1) + remainder(sp.S.One)
                terms, _, error, _ = self._in_every_regime(partial(self._terms, real))
                argument = formula_text(
                    floor(target.xreplace(stated)) if inverse == "r" else target.xreplace(stated)
                )
                return Answer(
                    terms,
                    error,
                    f"{inverse}({argument}) = {sum_text(terms)} + O({formula_text(error)})",
                )
        raise Unknown("a count that has no smooth closed form can be solved for only by itself")

    def _real_unknown(self, *sides: Formula) -> tuple[sp.Symbol, list[Formula]]:
        """A count of vertices is replaced by its closed form, which takes real arguments too."""
        assert self.unknown is not None
        t = sp.Dummy(self.unknown.name, real=True)
        return t, [with_closed_forms(side).xreplace({self.unknown: t}) for side in sides]


def _bisected(gap: Formula, t: sp.Symbol, own: Range, digits: int) -> Iterator[Answer]:
    """A numerical root, where the formula is continuous and changes its sign."""
    region = Region({t: own})
    points = sorted(
        x
        for point in region.points(60)
        if sign_at(gap, point)
        for x in point.values()
        if x.is_Rational
    )
    for low, high in reversed(list(pairwise(points))):
        side = sign_at(gap, {t: low})
        piece = Region({t: Range(low, high, False, False)})

        def sign_within(expr: Formula, piece: Region = piece) -> int | None:
            return min(found) if len(found := signs(expr, piece)) == 1 else None

        if side == sign_at(gap, {t: high}) or not is_smooth(gap, t, sign_within):
            continue
        for _ in range(4 * digits + 60):
            middle = (low + high) / 2
            low, high = (middle, high) if sign_at(gap, {t: middle}) == side else (low, middle)
        text, unit = certified_digits(low, digits)
        ends = [
            formula_text(_put(side * gap, t, sp.Rational(text) + s * sp.Rational(unit)))
            for s in (-1, 1)
        ]
        yield Answer([sp.Rational(text)], None, f"{ends[0]} > 0 > {ends[1]}", digits=text)


def certified_digits(number: Formula, count: int) -> tuple[str, str]:
    """Its digits, and the unit of the last."""
    text = shown(lambda: enclose(number), count, is_costly=number.has(Implicit, Expandable))
    if "between" in text:
        raise Unknown("its value could not be enclosed to that many digits")
    return text, f"1e{Decimal(text).as_tuple().exponent}"


def _put(expr: Formula, t: sp.Symbol, value: Formula) -> Formula:
    """Without simplifying, so that the claim shows the equation."""
    return expr.xreplace({t: sp.Symbol(f"({formula_text(value)})")})


def formula_text(expr: Formula) -> str:
    return written(expr).replace("**", "^")


def sum_text(terms: list[Formula]) -> str:
    """Largest first, which sympy's own order is not."""
    parts = [
        f"({formula_text(term)})" if term.is_Add and terms[1:] else formula_text(term)
        for term in terms
    ]
    return " + ".join(parts).replace("+ -", "- ") or "0"
