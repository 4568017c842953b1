"""The signs that a formula can have on a region, as far as its shape shows."""

import itertools
from collections.abc import Callable
from typing import Any

import sympy as sp
from flint import arb

from ...theory import InputError, Undecided
from ...theory.exact.balls import enclose, is_provably_zero
from ...theory.exact.implicit import Implicit
from ...theory.exact.powers import Held, bit_size
from ...theory.exact.precision import working_precision
from .numbers import SAFELY, Formula, certain_sign, sign_at
from .region import SIGNS, Range, Region, without_logarithm

ANY = frozenset({-1, 0, 1})
Signs = frozenset[int]
_PIECES = 32


def signs(expr: Formula, region: Region) -> Signs:
    """Every sign that the formula takes, where it is defined, is among these."""
    if not expr.free_symbols:
        return by_shape(expr)
    if region.conditions and (plainer := without_logarithm(expr)) is not None:
        return signs(plainer, region)
    found = ANY
    # Two inequalities added together give a third, as a > b and b > c give a > c.
    inequalities = [c for c in region.conditions if c[1] in (">", ">=")][:6]
    sums = [(a + b, min(r, s)) for (a, r), (b, s) in itertools.combinations(inequalities, 2)]
    for condition, relation in (*region.conditions, *sums):
        for side in (1, -1) if condition.free_symbols == expr.free_symbols else ():
            if sp.expand(expr - side * condition) == 0:
                found &= {side * s for s in SIGNS[relation]}
    if len(found) > 1 and region.conditions:  # The shift for a condition forgets a range.
        found &= signs(expr, Region(region.ranges))
    moved = expr.xreplace(region.shift)
    for form in (lambda: moved, lambda: _multiplied_out(moved), lambda: sp.factor(moved)):
        if len(found) > 1:
            found &= by_shape(form())
        if any(p.exp.free_symbols and bit_size(p.base) > 12 for p in moved.atoms(sp.Pow)):
            break  # sympy would split such a base into primes, and factor in those.
    if len(found) > 1 and (expr.is_Mul or expr.is_Pow):
        found &= by_shape(expr, lambda part: signs(part, region))
    if found == ANY and expr.is_Add and expr.has(sp.log):
        joined = sp.logcombine(sp.factor_terms(expr.xreplace(region.shift)))
        found &= by_shape(joined)
    if len(found) > 1 and all(region.ranges[x].is_bounded for x in expr.free_symbols):
        found &= _by_intervals(expr, region)
    return frozenset(found)


def is_zero(expr: Formula, region: Region, *, shifts: bool = True) -> bool:
    """Whether it is shown to vanish on the region. Without `shifts`, the ranges are unused."""
    if not expr.free_symbols:
        return certain_sign(expr) == 0
    own = Region({x: region.ranges[x] for x in sorted(expr.free_symbols, key=str)})
    if (
        shifts
        and not region.conditions
        and any(sign_at(expr, p) for p in itertools.islice(own.points(9), 3))
    ):
        return False
    # Hide each function that sympy cannot simplify, or would try to evaluate.
    masks = {node: sp.Dummy(real=True) for node in expr.atoms(Implicit, Held)}
    moved = expr.xreplace(masks).xreplace(region.shift if shifts else {})
    steps = (
        lambda e: sp.expand_log(e.replace(sp.log, lambda a: sp.log(sp.factor(a))), factor=True),
        lambda e: sp.expand(fraction(e)[0]),
        lambda e: sp.powsimp(sp.powdenest(sp.expand_func(e.rewrite(sp.gamma)))),
        sp.simplify,
    )
    forms = itertools.accumulate(steps, lambda e, step: step(e), initial=moved)
    return any(form == 0 or is_provably_zero(form) for form in itertools.islice(forms, 1, None))


def may_vanish(expr: Formula, sizes: dict[Formula, Formula] | None = None) -> bool:
    """False if it is plainly not 0 at one arbitrary point, where `sizes` gives some values."""
    point = {}
    for rank, x in enumerate(sorted(expr.free_symbols, key=str)):
        point[x] = (sizes or {}).get(
            x, sp.Integer(5 + 2 * rank) if x.is_integer else sp.Rational(37, 53 + 6 * rank)
        )
    for bits in (200, 3000) if sizes and not expr.has(Implicit) else (200,):
        with working_precision(bits):
            ball = enclosed(expr, {x: enclose(value) for x, value in point.items()})
        if ball > 0 or ball < 0:
            return False
    return True


def is_identically_zero(expr: Formula, sizes: dict[Formula, Formula]) -> bool:
    """Whether it is shown to be 0 as a formula, where the symbols of `sizes` are large."""
    if not may_vanish(expr, sizes):
        return False
    large = Range(sp.Integer(2))
    return is_zero(
        expr, Region({x: large if x in sizes else Range() for x in expr.free_symbols}), shifts=False
    )


def factors_of(expr: Formula) -> list[Formula]:
    product: Formula = sp.factor(expr)
    return list(sp.Mul.make_args(product))


def fraction(expr: Formula) -> tuple[Formula, Formula]:
    joined: Formula = sp.together(expr)
    return joined.as_numer_denom()


def _multiplied_out(expr: Formula) -> Formula:
    top, bottom = fraction(expr)
    return sp.expand(top) / sp.expand(bottom)


def by_shape(expr: Formula, of: Callable[[Formula], Signs] | None = None) -> Signs:
    of = of or by_shape
    if not expr.free_symbols:
        return ANY if (side := certain_sign(expr)) is None else frozenset({side})
    if expr.is_Symbol:
        return frozenset({1} if expr.is_positive else {0, 1} if expr.is_nonnegative else ANY)
    if expr.is_Add:
        # Like terms with irrational coefficients are summed first.
        groups: dict[Formula, Formula] = {}
        for term in expr.args:
            number, rest = term.as_independent(*expr.free_symbols, as_Add=False)
            groups[rest] = groups.get(rest, sp.S.Zero) + number
        parts = [_product([by_shape(number), of(rest)]) for rest, number in groups.items()]
        for side in (1, -1):
            if all(part <= {0, side} for part in parts):
                return frozenset({side} if {side} in parts else {0, side})
        steady = groups.pop(sp.S.One, sp.S.Zero)
        if all(rest.func in (sp.sin, sp.cos) for rest in groups):  # As in 2 + cos(u).
            swing = sp.Add(*(SAFELY[sp.Abs](number) for number in groups.values()))
            if certain_sign(SAFELY[sp.Abs](steady) - swing) == 1:
                return by_shape(steady)
        return ANY
    if expr.is_Mul:
        return _product([of(factor) for factor in expr.args])
    if expr.is_Pow:
        base, exponent = of(expr.base), expr.exp
        base -= {0} if exponent.is_Rational and exponent < 0 else set()
        if exponent.is_Integer:
            return frozenset(s ** abs(exponent.p % 2 + 2) for s in base)
        return frozenset(base | {1}) if base <= {0, 1} else ANY
    argument: Formula = expr.args[0] if expr.args else None
    if isinstance(expr, sp.exp | sp.erfc):
        return frozenset({1})
    if isinstance(expr, sp.atan | sp.erf):
        return of(expr.args[0])
    if isinstance(expr, sp.sin | sp.cos):
        angle = argument + (sp.pi / 2 if isinstance(expr, sp.cos) else 0)
        room = [of(_multiplied_out(gap)) for gap in (angle, sp.pi - angle)]
        return room[0] | room[1] | {1} if all(side <= {0, 1} for side in room) else ANY
    if isinstance(expr, sp.tan):
        return _product([of(sp.sin(*expr.args)), of(sp.cos(*expr.args)) - {0}])
    if isinstance(expr, sp.polygamma) and expr.args[0] == 1:
        return frozenset({1}) if of(expr.args[1]) == {1} else ANY
    if expr.func in (sp.factorial, sp.gamma):
        shifted = argument + int(expr.func is sp.factorial)
        return frozenset({1}) if of(shifted) == {1} else ANY
    if isinstance(expr, sp.log):
        return of(_multiplied_out(expr.args[0] - 1))
    if isinstance(expr, sp.Abs):
        return frozenset(map(abs, of(expr.args[0])))
    return of(expr.args[0]) if isinstance(expr, Held) else ANY


def _product(factors: list[Signs]) -> Signs:
    found = frozenset({1})
    for factor in factors:
        found = frozenset(a * b for a in found for b in factor)
    return found


def _by_intervals(expr: Formula, region: Region) -> Signs:
    variables, found = list(expr.free_symbols), set()
    pieces = max(int(_PIECES ** (1 / len(variables))), 1)
    with working_precision(100):
        ends = [[enclose(end) for end in region.ranges[x][:2]] for x in variables]
        for cell in itertools.product(range(pieces), repeat=len(variables)):
            box = [
                (a + (b - a) * i / pieces).union(a + (b - a) * (i + 1) / pieces)
                for (a, b), i in zip(ends, cell, strict=True)
            ]
            ball = enclosed(expr, dict(zip(variables, box, strict=True)))
            if not (ball > 0 or ball < 0):
                return ANY
            found.add(1 if ball > 0 else -1)
    return frozenset(found)


def enclosed(expr: Formula, box: dict[Any, arb]) -> arb:
    try:
        return enclose(expr, box)
    except (InputError, Undecided):
        return arb.nan()
