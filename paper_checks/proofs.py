"""Proofs that g > 0, g >= 0 or g = 0 on a whole domain, by reduction to simpler such claims."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import sympy as sp

from ..theory import InputError, Undecided
from ..theory.inverse import Radius
from ..theory.monomials import over_roots, periodic
from .crossover import holds_on
from .deadline import OutOfTime, deadline
from .domain import SIGNS, Domain, Range, linear_slope
from .nodes import Quantity, Term, Time, spread
from .numbers import SAFELY, certain_sign, substitute
from .residues import on_residue, period
from .signs import is_zero, signs

_STEPS, _MOST_CASES, _MOST_PEELED = 6, 300, 400
_SECONDS_FOR_SIGNS, _SECONDS_FOR_A_CROSSOVER = 0.5, 2


class Goal(NamedTuple):
    g: Any
    relation: str
    domain: Domain

    @property
    def variables(self) -> list[Any]:
        return sorted(self.g.free_symbols, key=str)

    def at(self, x: Any, value: Any) -> "Goal":
        return Goal(substitute(self.g, {x: value}), self.relation, self.domain.putting(x, value))

    def instead(self, g: Any, relation: str | None = None) -> "Goal":
        return Goal(g, relation or self.relation, self.domain)


def prove(goal: Goal, steps: int = _STEPS) -> str | None:
    """How it is proved, if it is. `steps` limits the guesses; exact reductions are free."""
    g, relation, domain = goal
    try:
        if domain.is_plainly_empty:
            return "there is no such case"
        if not g.free_symbols:
            return "by exact arithmetic" if certain_sign(g) in SIGNS[relation] else None
        for reduction in (_by_cases, _by_inverse, _by_closed_form, _by_residue, _by_branch):
            if (goals := reduction(goal)) is not None:
                return _all(goals, steps)
        if relation == "=":
            return "the two sides simplify to one formula" if is_zero(g, domain) else None
        with suppress(OutOfTime), deadline(_SECONDS_FOR_SIGNS):
            if signs(g, domain) <= SIGNS[relation]:
                return "by the signs of its terms"
        if relation == ">=" and is_zero(g, domain):
            return "the two sides simplify to one formula"
        if len(goal.variables) == 1:
            (x,) = goal.variables
            with suppress(OutOfTime), deadline(_SECONDS_FOR_A_CROSSOVER):
                if how := holds_on(g, relation == ">", x, domain.ranges[x]):
                    return how
        for how, goals in _guesses(goal) if steps else ():
            if _all(goals, steps - 1):
                return how
    except (InputError, Undecided):
        pass
    return None


def _all(goals: Iterable[Goal], steps: int) -> str | None:
    how = None
    for goal in goals:
        if not (how := prove(goal, steps)):
            return None
    return how


def _by_cases(goal: Goal) -> Iterable[Goal] | None:
    for x in goal.variables:
        low, high, _, _ = goal.domain.ranges[x]
        if low == high:
            return [goal.at(x, low)]
        if (
            x.is_integer
            and high - low < _MOST_CASES
            and (len(goal.variables) > 1 or goal.g.has(Quantity))
        ):
            return (goal.at(x, sp.Integer(value)) for value in range(low, high + 1))
    return None


def _by_inverse(goal: Goal) -> Iterable[Goal] | None:
    """F(z) is T for z from f(T - 1) to f(T). If g is monotone in z, one end is the worst."""
    g, relation, domain = goal
    for node in g.atoms(Time):
        inverse, z = node.at(*node.args[1:])[0], node.args[0]
        if (
            isinstance(z, Term)
            and z.at(*z.args[1:])[0] is inverse.sequence
            and not inverse.sequence.is_bounded
        ):
            return [goal.instead(g.xreplace({node: z.args[0]}))]
        if not z.is_Symbol or (own := domain.ranges[z]).low == -sp.oo:
            continue
        T, is_radius = sp.Symbol(f"{node}", integer=True), isinstance(inverse, Radius)
        pick = lambda graph, node=node: node.pick(graph).sequence  # noqa: E731
        term = Term.named(inverse.sequence.name, node.graph, pick)
        f = lambda t, term=term, node=node: term(t, *node.args[1:])  # noqa: E731
        first = sp.S.Zero if certain_sign(own.low - 1) != 1 else node.func(own.low, *node.args[1:])
        if not first.is_Integer or relation == "=":
            continue
        rest, y = g.xreplace({node: T}), sp.Dummy("y", real=True)
        if any(
            z in f.free_symbols
            for f in rest.atoms(sp.Function)
            if not isinstance(f, sp.exp | sp.log)
        ):
            continue
        later = domain.without(z).having(T, Range(first + 1, low_open=False))
        wide = later.having(T, Range(first, low_open=False))
        wide = wide.having(y, Range(own.low, low_open=own.low_open))
        slope = signs(rest.xreplace({z: y}).diff(y), wide)
        if slope >= {-1, 1} or not _is_regular(rest.xreplace({z: y}), y, wide):
            continue
        ends = (f(T), f(T + 1) - 1) if is_radius else (f(T - 1), f(T))
        if z.is_integer and not is_radius:
            ends = (ends[0] + 1, ends[1])
        last = f(first + 1) - 1 if is_radius else f(first)
        opening = Goal(substitute(rest, {T: first}), relation, domain.where(last - z, ">="))
        if last.free_symbols:
            opening = opening.at(z, own.low if slope <= {0, 1} else last)
        return [opening, Goal(substitute(rest, {z: ends[not slope <= {0, 1}]}), relation, later)]
    return None


def _by_closed_form(goal: Goal) -> Iterable[Goal] | None:
    for node in sorted(goal.g.atoms(Term), key=sp.count_ops):
        (sequence, symbols), t = node.at(*node.args[1:]), node.args[0]
        if not sequence.series.is_rational:
            continue
        if sequence.valid_from == 0 or signs(t - sequence.valid_from, goal.domain) <= {0, 1}:
            formula = sequence.closed_form.xreplace(symbols | {sequence.variable: t})
            return [goal.instead(goal.g.xreplace({node: formula}))]
        for x in sorted(t.free_symbols, key=str):
            slope, own = linear_slope(t, x), goal.domain.ranges[x]
            if x.is_integer and slope and slope > 0 and -_MOST_PEELED < own.low < _MOST_PEELED:
                count = min(max(sequence.valid_from - own.low, 1), _MOST_PEELED)
                early = [goal.at(x, own.low + i) for i in range(count) if own.low + i <= own.high]
                return [*early, goal._replace(domain=goal.domain.where(x - own.low - count, ">="))]
    return None


def _by_residue(goal: Goal) -> Iterable[Goal] | None:
    for t in goal.variables:
        if (length := period(goal.g, t)) > 1:
            own = goal.domain.ranges[t]

            def case(residue: int, t: Any = t, own: Range = own, length: int = length) -> Goal:
                domain = goal.domain.without(t).having(t, Range())
                for end, side in ((own.low, 1), (own.high, -1)):
                    if end.is_finite:
                        domain = domain.where(side * (length * t + residue - end), ">=")
                return Goal(on_residue(goal.g, t, length, residue), goal.relation, domain)

            return map(case, range(length))
    return None


def _by_branch(goal: Goal) -> Iterable[Goal] | None:
    """abs, min, max and cases: prove it on each side of the condition."""
    g, relation, domain = goal
    nodes = [node for node in g.atoms(sp.Abs, sp.Max, sp.Min, sp.Piecewise) if node.free_symbols]
    if not nodes:
        return None
    node = min(nodes, key=sp.count_ops)
    first, *rest = node.args
    if node.is_Piecewise:
        if not first.cond.is_Relational or first.cond.rel_op not in ("<", "<=", ">", ">="):
            return None
        gap, strict = first.cond.gts - first.cond.lts, "=" not in first.cond.rel_op
        values = first.expr, sp.Piecewise(*rest)
    elif isinstance(node, sp.Abs):
        gap, strict, values = first, False, (first, -first)
    else:
        values = first, SAFELY[node.func](*rest) if rest[1:] else rest[0]
        gap, strict = (values[0] - values[1]) * (1 if isinstance(node, sp.Max) else -1), False
    tests = ((gap, ">" if strict else ">="), (-gap, ">=" if strict else ">"))
    possible = [bool(signs(e, domain) & SIGNS[kind]) for e, kind in tests]
    return [
        Goal(g.xreplace({node: value}), relation, domain.where(*test))
        for value, test, can in zip(values, tests, possible, strict=True)
        if can
    ]


def _guesses(goal: Goal) -> Iterator[tuple[str, Iterable[Goal]]]:
    g, relation, domain = goal
    for node in g.atoms(sp.floor, sp.ceiling, periodic, over_roots):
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
                beyond = node.args[0] + (1 if node.func is sp.ceiling else -1)
                ends = [(node.args[0], relation), (beyond, ">=")]
            yield (
                "by bounding the rounding",
                [goal.instead(g.xreplace({node: e}), kind) for e, kind in ends],
            )
            return
    factors = [f for f in sp.Mul.make_args(sp.factor(g)) if signs(f, domain) != {1}]
    doubtful = [f for f in factors if not signs(f, domain) <= {0, 1} and signs(f, domain) != {-1}]
    if len(doubtful) == 1 and doubtful[0].is_Add and sp.count_ops(doubtful[0]) < sp.count_ops(g):
        side = (-1) ** sum(signs(f, domain) == {-1} for f in factors)
        if relation == ">=" or all(0 not in signs(f, domain) for f in factors if f != doubtful[0]):
            yield "by factoring", [goal.instead(side * doubtful[0])]
    if len(doubtful) == 2 and len(factors) == 2:
        for side in (1, -1):
            yield "by factoring", [goal.instead(side * f) for f in doubtful]
    sides = [
        sp.Add(*(s * t for t in sp.Add.make_args(g) if signs(t, domain) == {s})) for s in (1, -1)
    ]
    two_sided = 0 not in sides and sides[0] - sides[1] == g
    for x in goal.variables:
        own = domain.ranges[x]
        if (
            x.is_integer
            and own.low != -sp.oo
            and _is_regular(g, x, domain.without(x).having(x, own))
            and not any(x in c.free_symbols for c, _ in domain.conditions)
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
            [goal.instead(_logarithm(sides[0], domain) - _logarithm(sides[1], domain))],
        )
    for x in goal.variables if len(goal.variables) > 1 else ():
        own = domain.ranges[x]
        if all(isinstance(f, sp.exp | sp.log) for f in g.atoms(sp.Function) if x in f.free_symbols):
            y = sp.Dummy("y", real=True)
            slope = Goal(g.xreplace({x: y}).diff(y), ">=", domain.without(x).having(y, own))
            for end, side in ((own.low, 1), (own.high, -1)):
                if end.is_finite and _is_regular(
                    g, x, domain.without(x).having(x, own._replace(low_open=False, high_open=False))
                ):
                    start = Goal(substitute(g, {x: end}), relation, domain.without(x))
                    yield f"since it is monotone in {x}", [start, slope.instead(side * slope.g)]
    roots = {
        x: x**2
        for x in goal.variables
        if any(p.exp == sp.S.Half and x in p.base.free_symbols for p in g.atoms(sp.Pow))
    }
    if roots and all(not x.is_integer and domain.ranges[x][:2] == (0, sp.oo) for x in roots):
        squares: Any = {x: sp.Dummy("u", nonnegative=True) ** 2 for x in roots}
        wide = Domain({**domain.ranges, **{u.base: domain.ranges[x] for x, u in squares.items()}})
        yield "by completing a square", [Goal(sp.factor(g.xreplace(squares)), relation, wide)]


def _inductions(
    goal: Goal, t: Any, sides: list[Any] | None
) -> Iterator[tuple[str, Iterable[Goal]]]:
    """From g(t + 1) >= c g(t) with c > 0, where c is chosen to cancel a power or a factorial."""
    g, domain = goal.g, goal.domain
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
        if signs(c, domain) != {1}:
            continue
        if sides and g.has(sp.factorial):
            step = _ratio(sides[0], t) - _ratio(sides[1], t)
        else:
            step = _by_powers(substitute(g, {t: t + 1}) - c * g, t)
        for skipped in (0, 12) if len(goal.variables) == 1 else (0, 2):
            low = domain.ranges[t].low
            starts = [
                goal.at(t, low + i) for i in range(skipped + 1) if low + i <= domain.ranges[t].high
            ]
            yield (
                f"by induction on {t}",
                [*starts, Goal(step, ">=", domain.where(t - low - skipped, ">="))],
            )
        if sides and g.has(sp.factorial):
            return


def _by_powers(g: Any, t: Any) -> Any:
    """As a sum over the powers b^t, each with one factored coefficient."""
    masks: dict[Any, Any] = {}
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


def _ratio(part: Any, t: Any) -> Any:
    ratio = sp.expand_func(
        (substitute(part, {t: t + 1}) / part)
        .rewrite(sp.gamma)
        .replace(sp.gamma, lambda a: sp.gamma(sp.expand(a)))
    )
    return sp.factor(sp.powsimp(ratio, combine="exp"))


def _peeled(goal: Goal, x: Any, count: int, bounds: list[Any]) -> Iterator[Goal]:
    low, high, _, _ = goal.domain.ranges[x]
    if low == -sp.oo or not x.is_integer:
        raise Undecided("there is no first value")
    yield from (goal.at(x, low + i) for i in range(count) if low + i <= high)
    yield from (Goal(g, goal.relation, goal.domain.where(x - low - count, ">=")) for g in bounds)


def _logarithm(product: Any, domain: Domain) -> Any:
    """Of a positive product."""
    pairs = [factor.as_base_exp() for factor in sp.Mul.make_args(product)]
    if any(signs(base, domain) != {1} for base, _ in pairs):
        raise Undecided("a base may not be positive")
    return sp.Add(*(exponent * SAFELY[sp.log](base) for base, exponent in pairs))


def _is_regular(g: Any, x: Any, domain: Domain) -> bool:
    """Whether g is smooth in x on the closed range."""
    nodes = [e for e in g.atoms(sp.log, sp.Pow) if x in e.free_symbols]
    needed = [e.args[0] for e in nodes if not (e.is_Pow and e.exp.is_Integer and e.exp > 0)]
    return all(signs(base, domain) == {1} for base in needed)
