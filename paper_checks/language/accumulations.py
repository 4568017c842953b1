"""Sums, products, integrals and O-terms in the claim language."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy as sp
from flint import arb, fmpq

from ..asymptotics.totals import Integral, Total
from ..symbolic.numbers import SAFELY, Formula, floor, substitute
from ..symbolic.orders import Order, Unreadable
from . import arithmetic
from .arithmetic import Undefined, Unsure, Value, as_int, ball
from .case_builder import CaseBuilder, Unsettled, is_infinite
from .functions import ClaimFunction, Place

_MOST_TERMS, _TERMS_BEFORE_A_TAIL = 3000, 60
Body = Callable[[Value], Value]


class Summed(ClaimFunction):
    """Over the whole numbers between two real ends. An empty sum is 0, and an empty product 1."""

    arity, takes_infinity, binds_a_variable = (4,), True, True

    def __init__(self, name: str, *, multiplies: bool) -> None:
        super().__init__(name)
        self.multiplies = multiplies

    def formula(self, case: CaseBuilder, *arguments: Any) -> Formula:
        body, name, low, high = arguments
        if low == sp.oo or high == -sp.oo:
            return sp.Integer(self.multiplies)
        low, high = (
            low if is_infinite(low) else -floor(-low),
            high if is_infinite(high) else floor(high),
        )
        count = sp.oo if is_infinite(low) or is_infinite(high) else high - low + 1
        if count != sp.oo and case.choose([(count, ">=")], [(-count, ">")]):
            return sp.Integer(self.multiplies)
        if count.is_Integer and count <= 12:
            terms = [body(low + k) for k in range(int(count))]
            return reduce(case.product, terms, sp.S.One) if self.multiplies else case.sum(terms)
        i = sp.Dummy(name, integer=True)
        try:
            with case.ranging(i, low, high, is_open=False):
                term = body(i)
                if self.multiplies and case.is_possible([(-term, ">=")]):
                    return _Product(term, i, low, high)
        except Unsettled as reason:
            return Unreadable.because(str(reason))
        if self.multiplies:
            term = SAFELY[sp.log](term)
        if low == -sp.oo:
            middle = sp.S.Zero if high == sp.oo else high
            mirrored = Total(substitute(term, {i: -i}), i, -middle, sp.oo)
            total = mirrored + (Total(term, i, sp.S.One, high) if high == sp.oo else 0)
        else:
            total = Total(term, i, low, high)
        total = case.closed(total)
        if not self.multiplies:
            return total
        return SAFELY[sp.exp](
            sp.expand_mul(total).replace(sp.loggamma, lambda z: sp.log(sp.gamma(z)))
        )

    def value(self, place: Place, *arguments: Any) -> Value:
        body, _, low, high = arguments
        if isinstance(low, float):
            raise Unsure
        first = as_int(-arithmetic.floor(-low))
        is_endless = high == math.inf
        last = first + _TERMS_BEFORE_A_TAIL if is_endless else as_int(arithmetic.floor(high))
        if last - first > _MOST_TERMS or (is_endless and not place.may_estimate):
            raise Unsure
        combine = arithmetic.multiply if self.multiplies else arithmetic.add
        total: Value = fmpq(int(self.multiplies))
        for i in range(first, last + 1):
            total = combine(total, body(fmpq(i)))
            if isinstance(total, fmpq) and total.height_bits() > 4000:
                total = arb(total)
        if is_endless:
            term = (lambda x: ball(body(x)).log()) if self.multiplies else body
            tail = _estimated_tail(term, last)
            total = combine(total, tail.exp() if self.multiplies else tail)
        return total

    def latex(self, *arguments: str) -> str:
        body, i, low, high = arguments
        sign = r"\prod" if self.multiplies else r"\sum"
        return rf"{sign}_{{{i} = {low}}}^{{{high}}} \left({body}\right)"


class _Product(Total):
    """A product whose factors may not be positive. Only its values at numbers are known."""

    @classmethod
    def eval(cls, *arguments: Any) -> Any:
        body, i, low, high = arguments
        if (count := high - low + 1).is_Integer and count <= _MOST_TERMS // 10:
            return sp.Mul(*(substitute(body, {i: low + k}) for k in range(count)))
        return None

    def in_the_limit(self, limit: Any, length: int) -> Formula:
        return Unreadable.because("the factors of a product are not shown to be positive")


class Integrated(ClaimFunction):
    arity, takes_infinity, binds_a_variable = (4,), True, True

    def formula(self, case: CaseBuilder, *arguments: Any) -> Formula:
        body, name, low, high = arguments
        if low == high:
            return sp.S.Zero
        if is_infinite(low) or is_infinite(high):
            is_reversed = low == sp.oo or high == -sp.oo
        else:
            is_reversed = case.choose([(high - low, ">=")], [(low - high, ">")]) == 1
        low, high = (high, low) if is_reversed else (low, high)
        u = sp.Dummy(name, real=True)
        try:
            with case.ranging(u, low, high, is_open=True):
                total = Integral(body(u), u, low, high)
        except Unsettled as reason:
            return Unreadable.because(str(reason))
        return -case.closed(total) if is_reversed else case.closed(total)

    def value(self, place: Place, *arguments: Any) -> Value:
        body, _, low, high = arguments
        if not place.may_estimate:
            raise Unsure
        if arithmetic.order(low, high) > 0:
            return -_estimated_integral(body, high, low)
        return _estimated_integral(body, low, high)

    def latex(self, *arguments: str) -> str:
        body, u, low, high = arguments
        return rf"\int_{{{low}}}^{{{high}}} \left({body}\right) \, d{u}"


def _estimated_tail(term: Body, last: int) -> arb:
    """The sum beyond `last`, by the midpoint rule, whose error is about a difference of terms."""
    step = ball(term(fmpq(last + 1))) - ball(term(fmpq(last)))
    return _estimated_integral(term, fmpq(2 * last + 1, 2), math.inf) + arb(0, step.abs_upper())


def _estimated_integral(body: Body, low: Value, high: Value) -> arb:
    """By the double exponential rule. The radius is an estimate, and no bound."""
    if low == -math.inf:
        middle = fmpq(0) if high == math.inf else high
        left = _estimated_integral(lambda x: body(-x), -middle, math.inf)
        return left + _estimated_integral(body, middle, high) if high == math.inf else left
    weighted = []
    for k in range(-52, 53):
        t = arb(k) / 16
        share = (arb.pi() * t.sinh()).exp()
        slope = arb.pi() * t.cosh() * share
        if high != math.inf:
            width = ball(high) - ball(low)
            share, slope = width * share / (1 + share), width * slope / (1 + share) ** 2
        try:
            weighted.append(ball(body(ball(low) + share)) * slope / 16)
        except Undefined:
            raise Unsure from None
    fine, coarse = sum(weighted, arb(0)), 2 * sum(weighted[::2], arb(0))
    doubt = abs(fine - coarse) + abs(weighted[0]) + abs(weighted[-1])
    mass = sum(map(abs, weighted), arb(0))
    if not doubt < mass / 10**5:  # The nodes may have missed a peak, or a slow tail.
        raise Unsure
    return fine + arb(0, (10 * doubt + mass / 10**12).abs_upper())


class OrderTerm(ClaimFunction):
    """Some function of this order. The evaluator is told which value to give it."""

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        return Order.of(self.name, *arguments)

    def value(self, place: Place, *arguments: Value) -> Value:
        raise Unsure

    def latex(self, *arguments: str) -> str:
        letter = self.name if len(self.name) == 1 else "\\" + self.name
        return rf"{letter}\left({arguments[0]}\right)"


ACCUMULATIONS = [
    Summed("sum", multiplies=False),
    Summed("product", multiplies=True),
    Integrated("integral"),
    *map(OrderTerm, Order.KINDS),
]
