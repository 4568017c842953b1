"""Attempts at an inequality. Each gives simpler claims that imply it, and that may be false."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import sympy as sp

from ...theory import Undecided
from ...theory.series.monomials import over_roots, periodic
from ..symbolic.nodes import spread
from ..symbolic.numbers import SAFELY, Floor, Formula, substitute
from ..symbolic.region import Region, linear_slope
from ..symbolic.signs import factors_of, signs


class Goal(NamedTuple):
    g: Formula
    relation: str
    region: Region

    @property
    def variables(self) -> list[Formula]:
        return sorted(self.g.free_symbols, key=str)

    def at(self, x: Formula, value: Formula) -> "Goal":
        return Goal(substitute(self.g, {x: value}), self.relation, self.region.putting(x, value))

    def instead(self, g: Formula, relation: str | None = None) -> "Goal":
        return Goal(g, relation or self.relation, self.region)


def guesses(goal: Goal) -> Iterator[tuple[str, Iterable[Goal]]]:
    g, relation, region = goal
    for node in g.atoms(Floor, periodic, over_roots):
        value = sp.Dummy(real=True)
        if value not in g.xreplace({node: value}).diff(value).free_symbols:  # g is linear in it.
            if isinstance(node, periodic | over_roots):
                main, rest = spread(node)
                ends = [(main - rest, relation), (main + rest, relation)]
                for x in goal.variables if len(goal.variables) == 1 else ():
                    yield (
                        "by bounding the oscillation",
                        _peeled(goal, x, 60, [g.xreplace({node: e}) for e, _ in ends]),
                    )
            else:
                ends = [(node.args[0], relation), (node.args[0] - 1, ">=")]
            yield (
                "by bounding the rounding",
                [goal.instead(g.xreplace({node: e}), kind) for e, kind in ends],
            )
            return
    factors = [f for f in factors_of(g) if signs(f, region) != {1}]
    doubtful = [f for f in factors if not signs(f, region) <= {0, 1} and signs(f, region) != {-1}]
    if len(doubtful) == 1 and doubtful[0].is_Add and sp.count_ops(doubtful[0]) < sp.count_ops(g):
        side = (-1) ** sum(signs(f, region) == {-1} for f in factors)
        if relation == ">=" or all(0 not in signs(f, region) for f in factors if f != doubtful[0]):
            yield "by factoring", [goal.instead(side * doubtful[0])]
    if len(doubtful) == 2 and len(factors) == 2:
        for side in (1, -1):
            yield "by factoring", [goal.instead(side * f) for f in doubtful]
    sides = [
        sp.Add(*(s * t for t in sp.Add.make_args(g) if signs(t, region) == {s})) for s in (1, -1)
    ]
    two_sided = 0 not in sides and sides[0] - sides[1] == g
    for x in goal.variables:
        own = region.ranges[x]
        if (
            x.is_integer
            and own.low != -sp.oo
            and is_regular(g, x, region.without(x).having(x, own))
            and not any(x in c.free_symbols for c, _ in region.conditions)
        ):
            yield from _inductions(goal, x, sides if two_sided else None)
    if (
        two_sided
        and any(a.exp.free_symbols for a in g.atoms(sp.Pow, sp.exp))
        and not any(
            s.is_Add and any(a.exp.free_symbols for a in s.atoms(sp.Pow, sp.exp)) for s in sides
        )
    ):
        yield (
            "by taking logarithms",
            [goal.instead(_logarithm(sides[0], region) - _logarithm(sides[1], region))],
        )
    for x in goal.variables if len(goal.variables) > 1 else ():
        own = region.ranges[x]
        if all(isinstance(f, sp.exp | sp.log) for f in g.atoms(sp.Function) if x in f.free_symbols):
            y = sp.Dummy("y", real=True)
            slope = Goal(g.xreplace({x: y}).diff(y), ">=", region.without(x).having(y, own))
            for end, side in ((own.low, 1), (own.high, -1)):
                if end.is_finite and is_regular(
                    g, x, region.without(x).having(x, own._replace(low_open=False, high_open=False))
                ):
                    start = Goal(substitute(g, {x: end}), relation, region.without(x))
                    yield f"since it is monotone in {x}", [start, slope.instead(side * slope.g)]
    roots = {
        x: x**2
        for x in goal.variables
        if any(p.exp == sp.S.Half and x in p.base.free_symbols for p in g.atoms(sp.Pow))
    }
    if roots and all(not x.is_integer and region.ranges[x][:2] == (0, sp.oo) for x in roots):
        squares: Any = {x: sp.Dummy("u", nonnegative=True) ** 2 for x in roots}
        wide = Region({**region.ranges, **{u.base: region.ranges[x] for x, u in squares.items()}})
        yield "by completing a square", [Goal(sp.factor(g.xreplace(squares)), relation, wide)]


def _inductions(
    goal: Goal, t: Formula, sides: list[Formula] | None
) -> Iterator[tuple[str, Iterable[Goal]]]:
    """From g(t + 1) >= c g(t) with c > 0, where c is chosen to cancel a power or a factorial."""
    g, region = goal.g, goal.region
    towers = (a for a in g.atoms(sp.Pow) if a.exp.free_symbols and t in a.base.free_symbols)
    if any(True for _ in towers) and not g.has(sp.factorial):
        return
    terms = sides if sides and g.has(sp.factorial) else sp.Add.make_args(_by_powers(g, t))
    growing = [
        sp.Mul(
            *(
                f
                for f in sp.Mul.make_args(term)
                if f.has(sp.factorial) or t in f.as_base_exp()[1].free_symbols
            )
        )
        for term in terms
    ]
    if not any(t in part.free_symbols for part in growing) and len(goal.variables) == 1:
        return
    ratios = {_ratio(part, t) for part in growing}
    for c in sorted(ratios, key=sp.count_ops):
        if signs(c, region) != {1}:
            continue
        if sides and g.has(sp.factorial):
            step = _ratio(sides[0], t) - _ratio(sides[1], t)
        else:
            step = _by_powers(substitute(g, {t: t + 1}) - c * g, t)
        for skipped in (0, 12) if len(goal.variables) == 1 else (0, 2):
            low = region.ranges[t].low
            starts = [
                goal.at(t, low + i) for i in range(skipped + 1) if low + i <= region.ranges[t].high
            ]
            yield (
                f"by induction on {t}",
                [*starts, Goal(step, ">=", region.where(t - low - skipped, ">="))],
            )
        if sides and g.has(sp.factorial):
            return


def _by_powers(g: Formula, t: Formula) -> Formula:
    """As a sum over the powers b^t, each with one factored coefficient."""
    masks: dict[Formula, Formula] = {}
    split = {}
    for node in g.atoms(sp.Pow, sp.exp):
        base, exponent = node.as_base_exp()
        if (slope := linear_slope(exponent, t)) and t not in base.free_symbols:
            slope, times = (sp.S.One, slope) if slope.is_Integer else (slope, 1)
            mask = masks.setdefault(base ** (slope * t), sp.Dummy())
            split[node] = mask**times * SAFELY[sp.Pow](
                base, sp.expand(exponent - slope * times * t)
            )
    grouped = sp.collect(sp.expand(g.xreplace(split)), list(masks.values()), sp.factor)
    return grouped.xreplace({mask: power for power, mask in masks.items()})


def _ratio(part: Formula, t: Formula) -> Formula:
    ratio = sp.expand_func(
        (substitute(part, {t: t + 1}) / part)
        .rewrite(sp.gamma)
        .replace(sp.gamma, lambda a: sp.gamma(sp.expand(a)))
    )
    return sp.factor(sp.powsimp(ratio, combine="exp"))


def _peeled(goal: Goal, x: Formula, count: int, bounds: list[Formula]) -> Iterator[Goal]:
    low, high, _, _ = goal.region.ranges[x]
    if low == -sp.oo or not x.is_integer:
        raise Undecided("there is no first value")
    yield from (goal.at(x, low + i) for i in range(count) if low + i <= high)
    yield from (Goal(g, goal.relation, goal.region.where(x - low - count, ">=")) for g in bounds)


def _logarithm(product: Formula, region: Region) -> Formula:
    """Of a positive product."""
    pairs = [factor.as_base_exp() for factor in sp.Mul.make_args(product)]
    if any(signs(base, region) != {1} for base, _ in pairs):
        raise Undecided("a base may not be positive")
    return sp.Add(*(exponent * SAFELY[sp.log](base) for base, exponent in pairs))


def is_regular(g: Formula, x: Formula, region: Region) -> bool:
    """Whether g is smooth in x on the closed range."""
    nodes = [e for e in g.atoms(sp.log, sp.Pow) if x in e.free_symbols]
    needed = [e.args[0] for e in nodes if not (e.is_Pow and e.exp.is_Integer and e.exp > 0)]
    return all(signs(base, region) == {1} for base in needed)
