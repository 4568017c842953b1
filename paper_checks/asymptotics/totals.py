"""Sums and integrals as formulas: their values at numbers, closed forms and expansions."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import sympy as sp
from flint import arb

from ...theory.exact.balls import Point
from ..symbolic.nodes import Term
from ..symbolic.numbers import SAFELY, Floor, Formula, multiplicands, substitute, summands, written
from ..symbolic.orders import Expandable, remainder
from ..symbolic.quadrature import enclose_integral
from ..symbolic.region import Region
from ..symbolic.special import Hurwitz
from .accumulation import Accumulation
from .closed_integrals import closed_integral, is_smooth, mellin_transform
from .closed_sums import Summation
from .constants import Split
from .laplace import by_concavity, by_convexity, by_oscillation, by_watson
from .limit import Limit
from .primitives import Primitive, antiderivative, antidifference
from .riemann import by_euler_maclaurin
from .series import Unknown

_MOST_WRITTEN_TERMS, _MOST_STEPS = 2000, 6


class _Accumulated(Expandable):
    """The arguments are the body, its own variable, the lower end and the upper end."""

    is_sum: bool
    is_never_a_constant = True

    @property
    def free_symbols(self) -> set[Any]:
        body, variable, *ends = self.args
        return (body.free_symbols - {variable}).union(*(end.free_symbols for end in ends))

    @property
    def is_number(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return False  # Otherwise sympy would try to evaluate it in floats.

    def closed_form(self, region: Region) -> Formula | None:
        """One that holds on the whole region."""
        limit = Limit(sp.Dummy("unused", positive=True), region)
        with suppress(Split, Unknown):
            return exactly(self._within(limit, 0))
        return None

    def in_the_limit(self, limit: Any, length: int) -> Formula:
        return _expansion(self._within(limit, length))

    def _within(self, limit: Limit, length: int) -> Accumulation:
        body, variable, low, high = self.args
        return Accumulation(body, variable, low, high, self.is_sum, limit, length)

    def _sympystr(self, printer: Any) -> str:
        body, variable, low, high = self.args
        named = sp.Symbol(variable.name)
        parts = (body.xreplace({variable: named}), named, low, high)
        return f"{'sum' if self.is_sum else 'integral'}({', '.join(map(printer._print, parts))})"


class Total(_Accumulated):
    is_sum = True

    @classmethod
    def eval(cls, *arguments: Formula) -> Formula:  # pyright: ignore[reportIncompatibleMethodOverride]
        body, i, low, high = arguments
        count = high - low + 1
        is_short = count.is_Integer and count <= (
            _MOST_WRITTEN_TERMS if body.free_symbols <= {i} else 12
        )
        return sp.Add(*(substitute(body, {i: low + k}) for k in range(count))) if is_short else None

    def enclose(self, at: Point) -> arb:
        return arb.nan()


class Integral(_Accumulated):
    is_sum = False

    @classmethod
    def eval(cls, *arguments: Formula) -> Formula:  # pyright: ignore[reportIncompatibleMethodOverride]
        body, _, low, high = arguments
        return sp.S.Zero if low == high or body == 0 else None

    def enclose(self, at: Point) -> arb:
        body, variable, low, high = self.args
        return enclose_integral(body, variable, low, high, at)


def exactly(a: Accumulation) -> Formula | None:
    if not a.is_sum:
        if (a.low, a.high) == (0, sp.oo) and (
            found := mellin_transform(a.body, a.variable, a.sign)
        ):
            return found
        if (a.low, a.high) == (0, 1):  # u = v/(1 + v) turns a beta integral into such a transform.
            v = sp.Dummy("v", positive=True)
            stretched = sp.expand_power_base(sp.factor(a.at(v / (1 + v)) / (1 + v) ** 2, deep=True))
            if found := mellin_transform(sp.powsimp(stretched, combine="exp"), v, a.sign):
                return found
        return closed_integral(a.body, a.variable, (a.low, a.high), a.sign_within, a.towards)
    if a.low.is_infinite:
        return None
    # A count of vertices has a closed form from some time on, and its first terms stand apart.
    counts = [node for node in a.body.atoms(Term) if a.variable in node.free_symbols]
    head, low = sp.S.Zero, a.low
    for node in counts:
        while not a.signs(substitute(node.args[0], {a.variable: low}) - node.valid_from) <= {0, 1}:
            if low - a.low > 20 or not (a.high.is_infinite or a.signs(a.high - low) <= {0, 1}):
                return None
            head, low = head + a.at(low), low + 1
    a = replace(a, low=low)
    if not all(
        node.has_closed_form and a.signs_within(node.args[0] - node.valid_from) <= {0, 1}
        for node in counts
    ):
        return None
    body = a.body.xreplace({node: node.closed_form for node in counts})
    found = Summation(
        a.variable, a.low, a.high, a.sign, a.sign_within, lambda x: 0 not in a.signs(x)
    ).of(body)
    return None if found is None else head + found


def _expansion(a: Accumulation) -> Formula:
    factor, body = a.body.as_independent(a.variable, as_Add=False)
    if factor != 1:
        return factor * _expansion(replace(a, body=body))
    found = exactly(a) if a.is_sum else None
    if found is not None and not any(z.args[0].has(a.n) for z in found.atoms(Hurwitz)):
        return found
    by_concavity_here = partial(by_concavity, exactly=exactly)
    if a.n not in body.free_symbols:
        methods = [_with_one_variable] if a.is_sum else [_with_one_variable, exactly]
    elif a.is_sum:
        riemann = partial(by_euler_maclaurin, integral=Integral)
        methods = [_term_by_term, _without_rounding, riemann, by_concavity_here, by_convexity]
    else:
        methods = [_term_by_term, _without_rounding, by_watson, by_oscillation, _rescaled]
        methods += [exactly, by_concavity_here]
    trouble = Unknown(
        f"no method expands the {'sum' if a.is_sum else 'integral'} of {written(body)}"
    )
    for method in methods:
        try:
            if (found := method(a)) is not None:
                return found
        except Unknown as reason:
            trouble = reason
    raise trouble


def _node(a: Accumulation, body: Formula) -> Formula:
    return (Total if a.is_sum else Integral)(body, a.variable, a.low, a.high)


def _term_by_term(a: Accumulation) -> Formula | None:
    """If the body is a sum of products of a function of n and one of i, or of high - i."""
    body = a.body.replace(sp.log, lambda product: _logarithm_of_factors(a, product))
    total = sp.S.Zero
    for part in summands(sp.expand(body, power_base=False, log=False)):
        factor, shape = part.as_independent(a.variable, as_Add=False)
        if a.n not in shape.free_symbols:
            total += factor * _node(a, shape)
            continue
        if a.low.is_infinite or a.high.is_infinite:
            return None
        mirrored = substitute(shape, {a.variable: a.high - a.variable})
        if a.n in mirrored.free_symbols:
            return None
        total += factor * _node(replace(a, low=sp.S.Zero, high=a.high - a.low), mirrored)
    return total


def _logarithm_of_factors(a: Accumulation, product: Formula) -> Formula:
    powers = [factor.as_base_exp() for factor in multiplicands(product)]
    if all(a.sign_within(base) == 1 for base, _ in powers):
        return sp.Add(*(exponent * SAFELY[sp.log](base) for base, exponent in powers))
    return sp.log(product)


def _rescaled(a: Accumulation) -> Formula | None:
    """Watson's lemma in the variable u / n, or in u n."""
    for scale in (a.n, 1 / a.n):
        low, high = (end if end.is_infinite else end / scale for end in (a.low, a.high))
        factor, body = sp.factor_terms(a.at(scale * a.variable)).as_independent(
            a.variable, as_Add=False
        )
        if (found := by_watson(replace(a, body=body, low=low, high=high))) is not None:
            return scale * factor * found
    return None


def _without_rounding(a: Accumulation) -> Formula | None:
    """A rounding changes each term by at most its coefficient."""
    for node in a.body.atoms(Floor):
        rounded = sp.Dummy()
        weight = a.body.xreplace({node: rounded}).diff(rounded)
        side = None if rounded in weight.free_symbols else a.sign_within(weight)
        if side and a.variable in node.free_symbols:
            smooth = a.body.xreplace({node: node.args[0]})
            return _node(a, smooth) + remainder(_node(a, side * weight))
    return None


def _with_one_variable(a: Accumulation) -> Formula | None:
    """The body is free of n, so the value is a difference of primitives at the two ends."""
    ends = [end if end.is_infinite else a.limit.value(end) for end in (a.low, a.high)]
    if not a.is_sum:
        return _integral_between(a, *ends)
    if ends[1] != sp.oo or (ends[0] != sp.oo and a.low.has(a.n)) or a.low.is_infinite:
        return None
    sign: Formula = sp.S.NegativeOne**a.variable
    shifts = {p: p.exp - a.variable for p in a.body.atoms(sp.Pow) if p.base == -1}
    body = a.body.xreplace({p: (-1) ** k * sign for p, k in shifts.items() if k.is_Integer})
    alternates = sign in multiplicands(body)
    x = sp.Dummy("x", positive=True)
    smooth = substitute(body / sign if alternates else body, {a.variable: x})
    primitive = antidifference(
        smooth, a.towards(x), min(a.length, _MOST_STEPS), alternates=alternates
    )

    def up_to(m: Formula) -> Formula:
        if m.is_infinite:
            return _at_infinity(primitive)
        return primitive.at(m) * ((-1) ** m if alternates else 1)

    if ends[0] == sp.oo:
        return up_to(a.high) - up_to(a.low - 1)
    return up_to(a.high) + _constant(replace(a, high=sp.oo), primitive.converges)


def _integral_between(a: Accumulation, start: Formula, finish: Formula) -> Formula | None:
    """`start` and `finish` are the limits of the two ends."""
    u, w = a.variable, sp.Dummy("w", positive=True)
    if a.limit.constants.is_unknown(sp.Tuple(start, finish)):
        return None

    def primitive_near(end: Formula, limit: Formula, inwards: int) -> tuple[Formula, bool]:
        """Its value at the end, less a constant, and whether it converges at the end's limit."""
        side = (
            1 if limit == sp.oo else -1 if limit == -sp.oo else a.limit.sign(end - limit) or inwards
        )
        near = side * w if limit.is_infinite else limit + side / w
        found = antiderivative(a.at(near) * near.diff(w), a.towards(w), a.length)
        if end == limit:
            return _at_infinity(found), True
        return found.at(side * end if limit.is_infinite else side / (end - limit)), found.converges

    (lower, first), (upper, second) = (
        primitive_near(a.low, start, 1),
        primitive_near(a.high, finish, -1),
    )
    if start == finish:
        sides = [a.limit.sign(end - start) for end in (a.low, a.high) if not start.is_infinite]
        is_one_piece = len(set(sides) - {0}) <= 1 or (first and second)
        return upper - lower if is_one_piece else None
    between = replace(a, low=start, high=finish)
    if not is_smooth(a.body, u, between.sign_within):
        return None
    if not (first and second) and (found := exactly(a)) is not None:
        return found
    return upper - lower + _constant(between, first and second)


def _at_infinity(primitive: Primitive) -> Formula:
    if not primitive.converges:
        raise Unknown("a sum or an integral is not shown to converge")
    return sp.S.Zero


def _constant(whole: Accumulation, converges: bool) -> Formula:
    """The constant in an expansion. If it converges, that is its value on the whole range."""
    if converges and (found := exactly(whole)) is not None:
        return found
    sign = (converges and whole.sign_within(whole.body)) or 0
    key = (whole.at(sp.Symbol("variable")), whole.low, whole.high, whole.is_sum)
    return whole.limit.unknown(key if converges else (key, whole.length), sign=sign)
