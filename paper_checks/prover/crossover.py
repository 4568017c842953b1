"""Inequalities in one variable: a point beyond which the sign is settled, and a check up to it."""

from functools import cmp_to_key
from itertools import pairwise
from typing import Any

import sympy as sp
from flint import arb

from ...theory.exact.balls import enclose
from ...theory.exact.powers import Held
from ...theory.exact.precision import working_precision
from ..asymptotics.limit import eventual_sign
from ..asymptotics.series import Unknown
from ..symbolic.numbers import SAFELY, Formula, certain_sign, decimal, sign_at, substitute
from ..symbolic.region import Range
from ..symbolic.signs import enclosed, fraction

_DERIVATIVES, _MOST_PIECES, _FARTHEST_BITS = 6, 4000, 4000


def holds_on(g: Formula, strict: bool, x: Formula, own: Range) -> str | None:
    """How g >= 0, or g > 0, is proved on the range, if it is."""
    try:
        if own.low == -sp.oo and own.high == sp.oo:
            half = Range(sp.S.Zero, low_open=False)
            return holds_on(substitute(g, {x: -x}), strict, x, half) and holds_on(
                g, strict, x, half
            )
        if own.low == -sp.oo:
            return holds_on(substitute(g, {x: -x}), strict, x, own.mirrored())
        if own.high == sp.oo:
            end = SAFELY[sp.Max](_positive_from(g, x), own.low + 1)
            rest = holds_on(g, strict, x, own._replace(high=end, high_open=False))
            return rest and f"by a crossover at {x} = {decimal(end)}, and a check up to it"
        if x.is_integer:
            return "by checking each value" if _on_integers(g, strict, x, own) else None
        return "by interval arithmetic" if _on_interval(g, strict, x, own) else None
    except Unknown:
        return None


def _positive_from(g: Formula, x: Formula) -> Formula:
    y = sp.Dummy("y", positive=True)
    side, start = _crossover(substitute(g, {x: y}), y, _DERIVATIVES)
    if side != 1:
        raise Unknown("it is not positive in the end")
    return sp.Integer(start)


def _crossover(g: Formula, x: Formula, depth: int) -> tuple[int, int]:
    """A sign, and a point from which g is defined and has it."""
    if x not in g.free_symbols:
        if (side := certain_sign(g)) is None:
            raise Unknown("a constant is too near 0")
        return side, 1
    if g == x:
        return 1, 1
    if g.is_Mul:
        sides, starts = zip(*(_crossover(factor, x, depth) for factor in g.args), strict=True)
        return (0 if 0 in sides else (-1) ** sides.count(-1)), max(starts)
    start = _defined_from(g, x, depth)
    if isinstance(g, sp.exp) or (g.is_Pow and not g.exp.is_Integer):
        return 1, start
    if g.is_Pow or g.func in (sp.log, Held):
        side, own = _crossover(g.args[0] - int(g.func is sp.log), x, depth)
        return side ** (g.exp.p % 2 + 2 if g.is_Pow else 1), max(own, start)
    if not g.is_Add:
        raise Unknown(f"{type(g).__name__} has no crossover")
    if found := _by_dominance(sp.expand(g), x):
        return found[0], max(found[1], start)
    top, bottom = fraction(g)
    if x in bottom.free_symbols or not (top := sp.expand(top)).is_Add:
        (a, first), (b, second) = (_crossover(e, x, depth) for e in (sp.expand(top), bottom))
        return a * b, max(first, second, start)
    if depth == 0:
        raise Unknown("too many derivatives")
    # Divide so that differentiating removes a logarithm or a term. The quotient is then monotone.
    logs = sorted((a for a in top.atoms(sp.log) if x in a.free_symbols), key=sp.count_ops)
    divisor: Formula = top.coeff(logs[-1]) if logs else 0
    if divisor == 0:
        divisor = max(top.args, key=sp.count_ops) if not logs else sp.S.One
    quotient = sp.Add(*(term / divisor for term in top.args))
    slope, monotone = _crossover(sp.factor(sp.together(quotient.diff(x))), x, depth - 1)
    divisor_side, nonzero = _crossover(divisor, x, depth - 1)
    start, side = max(start, monotone, nonzero), eventual_sign(quotient, x)
    if side == slope:  # Otherwise it only ever moves towards 0.
        start = _first(lambda at: sign_at(quotient, {x: sp.Integer(at)}) == side, start)
    return side * divisor_side * (certain_sign(bottom) or 0), start


def _defined_from(g: Formula, x: Formula, depth: int) -> int:
    start = 1
    for node in g.atoms(sp.Function, sp.Pow):
        if x not in node.free_symbols or isinstance(node, sp.exp):
            continue
        if not (node.is_Pow or node.func is sp.log):
            raise Unknown(f"{type(node).__name__} has no crossover")
        if not (node.is_Pow and node.exp.is_Integer and node.exp > 0):
            side, own = _crossover(node.args[0], x, depth)
            if side == 0 or (side < 0 and not (node.is_Pow and node.exp.is_Integer)):
                raise Unknown("it is undefined in the end")
            start = max(start, own)
    return start


def _by_dominance(g: Formula, x: Formula) -> tuple[int, int] | None:
    """For a sum of terms c exp(r x) x^a log(x)^b: from where the largest outweighs the others."""
    terms = []
    for term in sp.Add.make_args(g):
        c, rest = term.as_independent(x, as_Add=False)
        shape = [sp.S.Zero] * 3
        for base, exponent in (f.as_base_exp() for f in sp.Mul.make_args(rest) if f != 1):
            if base in (x, sp.log(x)) and x not in exponent.free_symbols:
                shape[1 + (base != x)] += exponent
            elif x not in base.free_symbols | (exponent / x).free_symbols:
                shape[0] += sp.log(base) * exponent / x
            else:
                return None
        terms.append((shape, c))

    def order(one: Any, other: Any) -> int:
        sides = [certain_sign(a - b) for a, b in zip(one[0], other[0], strict=True)]
        if None in sides:
            raise Unknown("two rates are too close to compare")
        return next((side for side in sides if side), 0)

    merged: list[Formula] = []
    for term in sorted(terms, key=cmp_to_key(order), reverse=True):
        like = merged and order(merged[-1], term) == 0
        merged.append((term[0], term[1] + merged.pop()[1]) if like else term)
    if None in (sides := [certain_sign(c) for _, c in merged]):
        raise Unknown("a coefficient is too near 0")
    if not (
        merged := [(shape, c, side) for (shape, c), side in zip(merged, sides, strict=True) if side]
    ):
        return 0, 1
    (top, size, side), *others = merged
    against = [
        ([a - b for a, b in zip(shape, top, strict=True)], c / size)
        for shape, c, s in others
        if s != side
    ]

    def outweighs(at: int) -> bool:
        # Each share exp(r x) x^a log(x)^b must be falling for good: r x + a + b / log x <= 0.
        with working_precision(100 + 2 * at.bit_length()):
            y, total = arb(at), arb(0)
            for (r, a, b), c in against:
                r, a, b = (arb(0) if certain_sign(e) == 0 else enclose(e) for e in (r, a, b))
                if not r * y + a + b.max(0) / y.log() <= 0:
                    return False
                total += abs(enclose(c)) * (r * y + a * y.log() + b * y.log().log()).exp()
            return bool(total < 1)

    return side, _first(outweighs, 2) if against else 2


def _first(holds: Any, low: int) -> int:
    """Near the least whole number from `low` with a property that lasts once it holds."""
    high = low
    while not holds(high):
        low, high = high, 2 * high if high < 2**20 else high * high
        if high.bit_length() > _FARTHEST_BITS:
            raise Unknown("the crossover is too far out")
    for _ in range(60):
        if high - low > 1:
            middle = (
                (low + high) // 2
                if high < 4 * low
                else 1 << (low.bit_length() + high.bit_length()) // 2
            )
            low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def _on_integers(g: Formula, strict: bool, x: Formula, own: Range) -> bool:
    pending, y = [(int(own.low), int(own.high))], sp.Dummy("y", real=True)
    smooth = all(isinstance(f, sp.exp | sp.log) for f in g.atoms(sp.Function) if f.free_symbols)
    slope = substitute(g, {x: y}).diff(y) if smooth else None
    for count, (a, b) in enumerate(pending):
        if count > _MOST_PIECES:
            return False
        ends = [a, b] if b - a > 4 else range(a, b + 1)
        if not all(sign_at(g, {x: sp.Integer(at)}) in (1, int(strict)) for at in ends):
            return False
        if b - a > 4:
            with working_precision(100 + 2 * max(abs(a), abs(b)).bit_length()):
                box = arb(a).union(arb(b))
                ball = enclosed(g, {x: box}) if smooth else arb.nan()
                rise = enclosed(slope, {y: box}) if ball.is_finite() else arb.nan()
            if not (ball > 0 or rise > 0 or rise < 0):
                middle = (
                    (a + b) // 2
                    if a < 1 or b < 4 * a
                    else 1 << (a.bit_length() + b.bit_length() - 1) // 2
                )
                pending += [(a, middle), (middle, b)]
    return True


def _on_interval(g: Formula, strict: bool, x: Formula, own: Range) -> bool:
    """Bisect. Beside a zero, the first derivative that does not vanish there must have its sign."""
    a, b = own.low, own.high
    if not all(isinstance(f, sp.exp | sp.log) for f in g.atoms(sp.Function) if f.free_symbols):
        return False
    derivatives = [g]
    while len(derivatives) < _DERIVATIVES:
        derivatives.append(derivatives[-1].diff(x))
    # Near an end at which something is singular, look at it from infinity.
    ends, u = [a, b], sp.Dummy("u", positive=True)
    for i, (end, side, is_open) in enumerate(((a, 1, own.low_open), (b, -1, own.high_open))):
        with working_precision(100):
            regular = enclosed(derivatives[-1], {x: enclose(end) + arb(0, 1e-20)}).is_finite()
        if not is_open and sign_at(g, {x: end}) not in (1, int(strict)):
            return False
        if not regular:
            ends[i] = end + side * (b - a) / max(
                _positive_from(substitute(g, {x: end + side * (b - a) / u}), u), 4
            )
    cuts = [ends[0], *(at for at in _simple_points(*ends)), ends[1]]
    if strict and any(sign_at(g, {x: at}) != 1 for at in cuts if at not in (a, b)):
        return False

    def rises_from(end: Formula, side: int, box: arb) -> bool:
        for k, derivative in enumerate(derivatives):
            if side**k * enclosed(derivative, {x: box}) > 0:
                return enclosed(g, {x: box}).is_finite()
            if (at_end := sign_at(derivative, {x: end})) is None or side**k * at_end < 0:
                return False
            if k == 0 and at_end == 0 and strict and end not in (a, b):
                return False
        return False

    pending = list(pairwise(cuts))
    for count, (low, high) in enumerate(pending):
        with working_precision(120):
            box = enclose(low).union(enclose(high))
            if enclosed(g, {x: box}) > 0 or rises_from(low, 1, box) or rises_from(high, -1, box):
                continue
        middle = (low + high) / 2
        if count > _MOST_PIECES // 10 or sign_at(g, {x: middle}) == -1:
            return False
        pending += [(low, middle), (middle, high)]
    return True


def _simple_points(low: Formula, high: Formula) -> list[Formula]:
    """Where two sides are likely to touch."""
    points = [*map(sp.Rational, (-2, -1, "-1/2", 0, "1/3", "1/2", 1, 2)), sp.E, sp.Integer(3)]
    return [at for at in points if certain_sign(at - low) == certain_sign(high - at) == 1]
