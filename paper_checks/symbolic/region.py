"""The sets of points that the prover works on, and the comparisons that it makes there."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import sympy as sp

from .numbers import (
    SAFELY,
    Formula,
    Point,
    certain_sign,
    floor,
    is_whole,
    sign_at,
    substitute,
    written,
)

SIGNS = {">": {1}, ">=": {0, 1}, "=": {0}, "!=": {-1, 1}}
OPPOSITE = {">": (-1, ">="), ">=": (-1, ">"), "=": (1, "!="), "!=": (1, "=")}
"""A condition on g fails just where this multiple of g has this relation to 0."""
Condition = tuple[Formula, str]
"""A formula, and its relation to 0."""
_FRACTIONS = [sp.Rational(p, q) for p, q in ((1, 2), (1, 4), (3, 4), (1, 10), (9, 10), (1, 3))]
_REALS = [*map(sp.Rational, (0, 1, 2, "1/2", 3, "1/10", 10, "3/2", 5, "1/4", 100, "1/1000", 10**6))]


class Comparison(NamedTuple):
    left: Formula
    relation: str
    right: Formula


def as_sign(left: Formula, relation: str, right: Formula) -> Condition:
    """As a relation to 0, with no < in it. A side may be infinite, and the result is not."""
    if "<" in relation:
        return as_sign(right, relation.replace("<", ">"), left)
    left_rank, right_rank = ({sp.oo: 1, -sp.oo: -1}.get(side, 0) for side in (left, right))
    if left_rank or right_rank:
        return sp.Integer(left_rank - right_rank), relation
    return left - right, relation


class Range(NamedTuple):
    low: Formula = -sp.oo
    high: Formula = sp.oo
    low_open: bool = True
    high_open: bool = True

    @property
    def is_bounded(self) -> bool:
        return self.low != -sp.oo and self.high != sp.oo

    def mirrored(self) -> Range:
        return Range(-self.high, -self.low, self.high_open, self.low_open)

    def from_at_least(self, low: Formula, is_open: bool, whole: bool) -> Range | None:
        """None if the new end cannot be rounded, or cannot be put in order with the old one."""
        if whole:
            low, is_open = floor(low) + 1 if is_open else -floor(-low), False
        order = 1 if self.low == -sp.oo else certain_sign(low - self.low)
        if order is None or (whole and not low.is_Integer):
            return None
        tighter = order == 1 or (order == 0 and is_open)
        return self._replace(low=low, low_open=is_open) if tighter else self

    def holds(self, value: Formula) -> bool | None:
        """None if that cannot be told."""
        for own, x in ((self, value), (self.mirrored(), -value)):
            if own.low != -sp.oo:
                if (side := certain_sign(x - own.low)) is None:
                    return None
                if side < 0 or (side == 0 and own.low_open):
                    return False
        return True

    def joined(self, other: Range) -> Range:
        """A range that holds both."""

        def from_below(a: Range, b: Range) -> Range:
            order = None if -sp.oo in (a.low, b.low) else certain_sign(a.low - b.low)
            if order is None:
                return Range()
            return a if order < 0 or (order == 0 and b.low_open) else b

        lower, upper = from_below(self, other), from_below(self.mirrored(), other.mirrored())
        return Range(lower.low, -upper.low, lower.low_open, upper.low_open)


@dataclass(frozen=True)
class Region:
    """A range for each variable, and further conditions (expr, relation to 0)."""

    ranges: dict[Formula, Range] = field(default_factory=dict)
    conditions: tuple[Condition, ...] = ()

    def where(self, expr: Formula, relation: str) -> Region:
        """Also expr `relation` 0. A bound on one variable goes into its range."""
        if not expr.free_symbols and certain_sign(expr) in SIGNS[relation]:
            return self
        if (simpler := without_logarithm(expr)) is not None:
            return self.where(simpler, relation)
        if relation == "=":
            region = self.where(expr, ">=").where(-expr, ">=")
            return replace(
                region, conditions=tuple(dict.fromkeys([*region.conditions, (expr, "=")]))
            )
        if len(expr.free_symbols) == 1 and (slope := linear_slope(expr, *expr.free_symbols)):
            (x,), side = expr.free_symbols, certain_sign(slope)
            edge, own = sp.expand(x - expr / slope), self.ranges[x]
            if relation == "!=":  # It moves an end only if it excludes that end.
                side = side and (1 if edge == own.low else -1 if edge == own.high else None)
            if side:
                own = own if side > 0 else own.mirrored()
                if own := own.from_at_least(side * edge, relation != ">=", bool(x.is_integer)):
                    return self.having(x, own if side > 0 else own.mirrored())
        if relation == ">" and is_whole(expr):
            expr, relation = expr - 1, ">="
        return replace(
            self, conditions=(*self.conditions, (expr, relation), *self._implied(expr, relation))
        )

    def _implied(self, expr: Formula, relation: str) -> Iterator[Condition]:
        """What a new inequality implies, with an old one that bounds it from the other side."""
        for other, theirs in self.conditions:
            if {relation, theirs} <= {">", ">="} and not (
                room := sp.expand_mul(expr + other)
            ).free_symbols:
                is_strict = ">" in (relation, theirs)
                if room == 0 and not is_strict:
                    yield expr, "="
                elif certain_sign(room) in (-1, 0):
                    yield room, ">" if is_strict else ">="

    def joined(self, other: Region) -> Region:
        """Ranges that hold both regions."""
        return Region({x: own.joined(other.ranges[x]) for x, own in self.ranges.items()})

    def having(self, x: Formula, own: Range) -> Region:
        return replace(self, ranges=self.ranges | {x: own})

    def without(self, x: Formula) -> Region:
        """A region that holds this one's shadow."""
        ranges = {y: own for y, own in self.ranges.items() if y != x}
        return Region(ranges, tuple(c for c in self.conditions if x not in c[0].free_symbols))

    def solved(self) -> tuple[Formula, Formula] | None:
        """A variable that an equation gives in terms of the others, with that formula."""
        for x, own in self.ranges.items():
            if own.low == own.high:
                return x, own.low
        for expr, relation in self.conditions:
            for x in sorted(expr.free_symbols, key=str) if relation == "=" else ():
                if slope := linear_slope(expr, x):
                    value = sp.expand_mul(x - expr / slope)
                    if x not in value.free_symbols and (not x.is_integer or is_whole(value)):
                        return x, value
        return None

    def putting(self, x: Formula, value: Formula) -> Region:
        """With a value or a formula for x. Its other variables must be here already."""
        region, own = self.without(x), self.ranges[x]
        for end, is_open, side in ((own.low, own.low_open, 1), (own.high, own.high_open, -1)):
            if value.free_symbols and end.is_finite:
                region = region.where(side * (value - end), ">" if is_open else ">=")
        for expr, relation in self.conditions:
            if x in expr.free_symbols:
                region = region.where(substitute(expr, {x: value}), relation)
        return region

    @property
    def is_plainly_empty(self) -> bool:
        for expr, relation in self.conditions:
            if not expr.free_symbols and certain_sign(expr) in {-1, 0, 1} - SIGNS[relation]:
                return True
        return any(
            (order := certain_sign(own.high - own.low)) == -1
            or (order == 0 and (own.low_open or own.high_open))
            for own in self.ranges.values()
            if own.is_bounded
        )

    @property
    def size(self) -> Formula:
        """How many points the ranges hold."""
        counts = [
            own.high - own.low + 1 if x.is_integer else 1 if own.high == own.low else sp.oo
            for x, own in self.ranges.items()
        ]
        return sp.S.Zero if 0 in counts else sp.Mul(*counts)

    def admits(self, point: Point) -> bool | None:
        """None if that cannot be told."""
        answers = [own.holds(point[x]) for x, own in self.ranges.items()]
        for expr, relation in self.conditions:
            if False in answers:
                break
            side = sign_at(expr, point)
            answers.append(None if side is None else side in SIGNS[relation])
        return False if False in answers else None if None in answers else True

    def points(self, most: int) -> Iterator[dict[Formula, Formula]]:
        """Up to `most` points within the ranges, the simplest first. All of them, if so few."""
        width = most if self.size <= most else max(int(most ** (1 / max(len(self.ranges), 1))), 3)
        columns = [list(itertools.islice(self.values(x), width)) for x in self.ranges]
        indices = itertools.islice(itertools.product(*map(range, map(len, columns))), 50 * most)
        for index in sorted(indices, key=sum)[:most]:
            yield {x: column[i] for x, column, i in zip(self.ranges, columns, index, strict=True)}

    def samples(self, most: int) -> Iterator[dict[Formula, Formula]]:
        return (point for point in self.points(most) if self.admits(point))

    def values(self, x: Formula) -> Iterator[Any]:
        """Whole numbers outwards from the least in size, or simple real numbers."""
        own = self.ranges[x]
        start, side = (own.low, 1) if own.low != -sp.oo else (own.high, -1)
        two_sided = start.is_infinite
        if x.is_integer:
            steps = map(sp.Integer, itertools.count())
            steps = itertools.takewhile(lambda step: step <= own.high - own.low, steps)
        elif own.is_bounded:
            inner = (sp.Rational(k, 2**e) for e in range(3, 12) for k in range(1, 2**e, 2))
            shares = [0, *_FRACTIONS, 1, sp.Rational(1, 10**4), 1 - sp.Rational(1, 10**4)]
            shares = itertools.chain(shares[own.low_open :], inner) if own.high != own.low else [0]
            steps = (s * (own.high - own.low) for s in shares if s != 1 or not own.high_open)
        else:
            more = (sp.Rational(k, 8) for k in itertools.count(1))
            skip = not two_sided and (own.low_open if side > 0 else own.high_open)
            steps = itertools.chain(_REALS[skip:], more)
        for step in steps:
            yield from dict.fromkeys([step, -step] if two_sided else [start + side * step])

    @cached_property
    def shift(self) -> dict[Formula, Formula]:
        """The variables in terms of others that are at least 0. It covers the region, or more."""
        moved: dict[Formula, Formula] = {}
        for x, own in self.ranges.items():
            kind = {"integer": True} if x.is_integer and not own.is_bounded else {}
            u, v = (_excess(is_open, kind) for is_open in (own.low_open, own.high_open))
            if own.is_bounded and not x.is_integer:
                moved[x] = (
                    own.low if own.low == own.high else (own.low * v + own.high * u) / (u + v)
                )
            elif own.low != -sp.oo or own.high != sp.oo:
                kind = {"integer": True} if x.is_integer else {}
                low = own.low != -sp.oo
                moved[x] = own.low + _excess(own.low_open, kind) if low else own.high - v
        taken: set[Any] = set()
        for expr, relation in self.conditions:
            for x in sorted(expr.free_symbols - taken, key=str) * (relation != "!="):
                slope = linear_slope(expr, x)
                if slope and len(expr.free_symbols) > 1 and (relation == "=" or slope.is_positive):
                    whole = {"integer": True} if is_whole(expr) else {}
                    excess = 0 if relation == "=" else _excess(relation == ">" and not whole, whole)
                    excess += int(relation == ">" and bool(whole))
                    rest = sp.expand(x - expr / slope).xreplace(moved)
                    moved[x], taken = rest + excess / slope, taken | expr.free_symbols
                    break
        return moved

    def __str__(self) -> str:
        parts = []
        for x, (low, high, low_open, high_open) in self.ranges.items():
            text = f"{'whole' if x.is_integer else 'real'} {x}"
            text += f" {'>' if low_open else '>='} {written(low)}" if low != -sp.oo else ""
            text += f" {'below' if high_open else 'up to'} {written(high)}" if high != sp.oo else ""
            parts.append(text)
        return ", ".join(parts) + (" that is admissible" if self.conditions else "")


def linear_slope(expr: Formula, x: Formula) -> Formula | None:
    """The nonzero number a, if expr is a x plus something free of x."""
    expanded: Formula = sp.expand_mul(expr)
    slopes = [term / x for term in sp.Add.make_args(expanded) if x in term.free_symbols]
    slope = sp.Add(*slopes)
    return slope if slope != 0 and not slope.free_symbols else None


def without_logarithm(expr: Formula) -> Formula | None:
    """For a log(u) + c with numbers a and c, or log(u) - log(v): a plainer formula of its sign."""
    c, varying = expr.as_independent(*expr.free_symbols, as_Add=True)
    a, logarithm = varying.as_independent(*expr.free_symbols, as_Add=False)
    if c == 0 and len(logs := sp.Add.make_args(varying)) == 2:
        (a, first), (b, second) = (term.as_coeff_Mul() for term in logs)
        if a == -b and isinstance(first, sp.log) and isinstance(second, sp.log):
            return a * (first.args[0] - second.args[0])
    if not (isinstance(logarithm, sp.log) and (side := certain_sign(a))):
        return None
    return side * (logarithm.args[0] - SAFELY[sp.exp](-c / a))


def _excess(is_open: bool, kind: dict[str, bool]) -> Formula:
    return sp.Dummy("u", **{"positive" if is_open else "nonnegative": True}, **kind)
