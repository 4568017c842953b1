"""The signs that a formula can have on a region, as far as its shape shows."""

import itertools
from typing import Any

import sympy as sp
from flint import arb

from ...theory import InputError, Undecided
from ...theory.exact.balls import enclose, is_provably_zero
from ...theory.exact.implicit import Implicit
from ...theory.exact.powers import Held, bit_size
from ...theory.exact.precision import working_precision
from .numbers import certain_sign, sign_at
from .region import SIGNS, Region

ANY = frozenset({-1, 0, 1})
Signs = frozenset[int]
_PIECES = 32


def signs(expr: Any, region: Region) -> Signs:
    """Every sign that the formula takes, where it is defined, is among these."""
    if not expr.free_symbols:
        return _by_shape(expr)
    found = ANY
    for condition, relation in region.conditions:
        for side in (1, -1):
            if sp.expand(expr - side * condition) == 0:
                found &= {side * s for s in SIGNS[relation]}
    moved = expr.xreplace(region.shift)
    for form in (lambda: moved, lambda: _multiplied_out(moved), lambda: sp.factor(moved)):
        if len(found) > 1:
            found &= _by_shape(form())
        if any(p.exp.free_symbols and bit_size(p.base) > 12 for p in moved.atoms(sp.Pow)):
            break  # sympy would split such a base into primes, and factor in those.
    if len(found) > 1 and (expr.is_Mul or expr.is_Pow):
        found &= _by_shape(expr, lambda part: signs(part, region))
    if found == ANY and expr.is_Add and expr.has(sp.log):
        joined = sp.logcombine(sp.factor_terms(expr.xreplace(region.shift)))
        found &= _by_shape(joined)
    if len(found) > 1 and all(region.ranges[x].is_bounded for x in expr.free_symbols):
        found &= _by_intervals(expr, region)
    return frozenset(found)


def is_zero(expr: Any, region: Region) -> bool:
    """Whether the formula is shown to vanish on the whole region."""
    if not expr.free_symbols:
        return certain_sign(expr) == 0
    own = Region({x: region.ranges[x] for x in sorted(expr.free_symbols, key=str)})
    if not region.conditions and any(sign_at(expr, p) for p in itertools.islice(own.points(9), 3)):
        return False
    # Hide each function that sympy cannot simplify, or would try to evaluate.
    masks = {node: sp.Dummy(real=True) for node in expr.atoms(Implicit, Held)}
    moved = expr.xreplace(masks).xreplace(region.shift)
    steps = (
        lambda e: sp.expand_log(e.replace(sp.log, lambda a: sp.log(sp.factor(a))), factor=True),
        lambda e: sp.expand(fraction(e)[0]),
        lambda e: sp.powsimp(sp.powdenest(sp.expand_func(e.rewrite(sp.gamma)))),
        sp.simplify,
    )
    forms = itertools.accumulate(steps, lambda e, step: step(e), initial=moved)
    return any(form == 0 or is_provably_zero(form) for form in itertools.islice(forms, 1, None))


def factors_of(expr: Any) -> list[Any]:
    product: Any = sp.factor(expr)
    return list(sp.Mul.make_args(product))


def fraction(expr: Any) -> tuple[Any, Any]:
    joined: Any = sp.together(expr)
    return joined.as_numer_denom()


def _multiplied_out(expr: Any) -> Any:
    top, bottom = fraction(expr)
    return sp.expand(top) / sp.expand(bottom)


def _by_shape(expr: Any, of: Any = None) -> Signs:
    of = of or _by_shape
    if not expr.free_symbols:
        return ANY if (side := certain_sign(expr)) is None else frozenset({side})
    if expr.is_Symbol:
        return frozenset({1} if expr.is_positive else {0, 1} if expr.is_nonnegative else ANY)
    if expr.is_Add:
        # Like terms with irrational coefficients are summed first.
        groups: dict[Any, Any] = {}
        for term in expr.args:
            number, rest = term.as_independent(*expr.free_symbols, as_Add=False)
            groups[rest] = groups.get(rest, sp.S.Zero) + number
        parts = [_product([_by_shape(number), of(rest)]) for rest, number in groups.items()]
        for side in (1, -1):
            if all(part <= {0, side} for part in parts):
                return frozenset({side} if {side} in parts else {0, side})
        return ANY
    if expr.is_Mul:
        return _product([of(factor) for factor in expr.args])
    if expr.is_Pow:
        base, exponent = of(expr.base), expr.exp
        base -= {0} if exponent.is_Rational and exponent < 0 else set()
        if exponent.is_Integer:
            return frozenset(s ** abs(exponent.p % 2 + 2) for s in base)
        return frozenset(base | {1}) if base <= {0, 1} else ANY
    if isinstance(expr, sp.exp):
        return frozenset({1})
    if expr.func in (sp.factorial, sp.gamma):
        shifted = expr.args[0] + int(expr.func is sp.factorial)
        return frozenset({1}) if of(shifted) == {1} else ANY
    if isinstance(expr, sp.log):
        return _by_shape(_multiplied_out(expr.args[0] - 1))
    if isinstance(expr, sp.Abs):
        return frozenset(map(abs, of(expr.args[0])))
    return of(expr.args[0]) if isinstance(expr, Held) else ANY


def _product(factors: list[Signs]) -> Signs:
    found = frozenset({1})
    for factor in factors:
        found = frozenset(a * b for a in found for b in factor)
    return found


def _by_intervals(expr: Any, region: Region) -> Signs:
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


def enclosed(expr: Any, box: dict[Any, arb]) -> arb:
    try:
        return enclose(expr, box)
    except (InputError, Undecided):
        return arb.nan()
