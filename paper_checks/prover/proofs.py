"""Proofs that g > 0, g >= 0 or g = 0 on a whole region, by reduction to simpler such claims."""

from collections.abc import Iterable
from contextlib import suppress

import sympy as sp

from ...theory import InputError, Undecided
from ...theory.series.inverse import Radius
from ..symbolic.deadline import OutOfTime, deadline
from ..symbolic.nodes import Quantity, Term, Time
from ..symbolic.numbers import SAFELY, Formula, certain_sign, substitute
from ..symbolic.orders import Expandable
from ..symbolic.region import SIGNS, Range, linear_slope
from ..symbolic.residues import on_residue, period
from ..symbolic.signs import is_zero, signs
from .crossover import holds_on
from .reductions import Goal, guesses, is_regular

NO_SUCH_CASE = "since no point is in that case"
_STEPS, _MOST_CASES, _MOST_PEELED = 6, 300, 400
_SECONDS_FOR_SIGNS, _SECONDS_FOR_A_CROSSOVER = 0.5, 2


def prove(goal: Goal, steps: int = _STEPS) -> str | None:
    """How it is proved, if it is. `steps` limits the guesses; exact reductions are free."""
    g, relation, region = goal
    try:
        if region.is_plainly_empty:
            return NO_SUCH_CASE
        if not g.free_symbols:
            return "by exact arithmetic" if certain_sign(g) in SIGNS[relation] else None
        if any(node.is_never_a_constant for node in g.atoms(Expandable)):
            # The steps below would take the variable of a sum for a free one.
            return None
        for reduction in (_by_cases, _by_inverse, _by_closed_form, _by_residue, _by_branch):
            if (goals := reduction(goal)) is not None:
                return _all(goals, steps)
        if relation == "=":
            return "the two sides simplify to one formula" if is_zero(g, region) else None
        with suppress(OutOfTime), deadline(_SECONDS_FOR_SIGNS):
            if signs(g, region) <= SIGNS[relation]:
                return "by the signs of its terms"
        if relation == ">=" and is_zero(g, region):
            return "the two sides simplify to one formula"
        if len(goal.variables) == 1:
            (x,) = goal.variables
            with suppress(OutOfTime), deadline(_SECONDS_FOR_A_CROSSOVER):
                if how := holds_on(g, relation == ">", x, region.ranges[x]):
                    return how
        for how, goals in guesses(goal) if steps else ():
            if _all(goals, steps - 1):
                return how
    except (InputError, Undecided):
        pass
    return None


def _all(goals: Iterable[Goal], steps: int) -> str | None:
    how = None
    for goal in goals:
        if not (found := prove(goal, steps)):
            return None
        how = how if how and found == NO_SUCH_CASE else found
    return how


def _by_cases(goal: Goal) -> Iterable[Goal] | None:
    if solved := goal.region.solved():
        return [goal.at(*solved)]
    for x in goal.variables:
        low, high, _, _ = goal.region.ranges[x]
        if (
            x.is_integer
            and high - low < _MOST_CASES
            and (len(goal.variables) > 1 or goal.g.has(Quantity))
        ):
            return (goal.at(x, sp.Integer(value)) for value in range(low, high + 1))
    return None


def _by_inverse(goal: Goal) -> Iterable[Goal] | None:
    """F(z) is T for z from f(T - 1) to f(T). If g is monotone in z, one end is the worst."""
    g, relation, region = goal
    for node in g.atoms(Time):
        inverse, z = node.at(*node.args[1:])[0], node.args[0]
        if (
            isinstance(z, Term)
            and z.at(*z.args[1:])[0] is inverse.sequence
            and not inverse.sequence.is_bounded
        ):
            return [goal.instead(g.xreplace({node: z.args[0]}))]
        if not z.is_Symbol or (own := region.ranges[z]).low == -sp.oo:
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
        later = region.without(z).having(T, Range(first + 1, low_open=False))
        wide = later.having(T, Range(first, low_open=False))
        wide = wide.having(y, Range(own.low, low_open=own.low_open))
        slope = signs(rest.xreplace({z: y}).diff(y), wide)
        if slope >= {-1, 1} or not is_regular(rest.xreplace({z: y}), y, wide):
            continue
        ends = (f(T), f(T + 1) - 1) if is_radius else (f(T - 1), f(T))
        if z.is_integer and not is_radius:
            ends = (ends[0] + 1, ends[1])
        last = f(first + 1) - 1 if is_radius else f(first)
        opening = Goal(substitute(rest, {T: first}), relation, region.where(last - z, ">="))
        if last.free_symbols:
            opening = opening.at(z, own.low if slope <= {0, 1} else last)
        return [opening, Goal(substitute(rest, {z: ends[not slope <= {0, 1}]}), relation, later)]
    return None


def _by_closed_form(goal: Goal) -> Iterable[Goal] | None:
    for node in sorted(goal.g.atoms(Term), key=sp.count_ops):
        (sequence, symbols), t = node.at(*node.args[1:]), node.args[0]
        if not sequence.series.is_rational:
            continue
        if sequence.valid_from == 0 or signs(t - sequence.valid_from, goal.region) <= {0, 1}:
            formula = sequence.closed_form.xreplace(symbols | {sequence.variable: t})
            return [goal.instead(goal.g.xreplace({node: formula}))]
        for x in sorted(t.free_symbols, key=str):
            slope, own = linear_slope(t, x), goal.region.ranges[x]
            if x.is_integer and slope and slope > 0 and -_MOST_PEELED < own.low < _MOST_PEELED:
                count = min(max(sequence.valid_from - own.low, 1), _MOST_PEELED)
                early = [goal.at(x, own.low + i) for i in range(count) if own.low + i <= own.high]
                return [*early, goal._replace(region=goal.region.where(x - own.low - count, ">="))]
    return None


def _by_residue(goal: Goal) -> Iterable[Goal] | None:
    for t in goal.variables:
        if (length := period(goal.g, t)) > 1:
            own = goal.region.ranges[t]

            def case(residue: int, t: Formula = t, own: Range = own, length: int = length) -> Goal:
                region = goal.region.without(t).having(t, Range())
                for end, side in ((own.low, 1), (own.high, -1)):
                    if end.is_finite:
                        region = region.where(side * (length * t + residue - end), ">=")
                return Goal(on_residue(goal.g, t, length, residue), goal.relation, region)

            return map(case, range(length))
    return None


def _by_branch(goal: Goal) -> Iterable[Goal] | None:
    """abs, min and max: prove it on each side of the condition."""
    g, relation, region = goal
    nodes = [node for node in g.atoms(sp.Abs, sp.Max, sp.Min) if node.free_symbols]
    if not nodes:
        return None
    node = min(nodes, key=sp.count_ops)
    first, *rest = node.args
    if isinstance(node, sp.Abs):
        gap, values = first, (first, -first)
    else:
        values = first, SAFELY[node.func](*rest) if rest[1:] else rest[0]
        gap = (values[0] - values[1]) * (1 if isinstance(node, sp.Max) else -1)
    tests = ((gap, ">="), (-gap, ">"))
    possible = [bool(signs(e, region) & SIGNS[kind]) for e, kind in tests]
    return [
        Goal(g.xreplace({node: value}), relation, region.where(*test))
        for value, test, can in zip(values, tests, possible, strict=True)
        if can
    ]
