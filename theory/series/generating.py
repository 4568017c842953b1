"""Generating functions P(x) / prod (1 - q x)^m, and their behaviour at each pole.

The rates q and the orders m may hold symbols, and an order may be negative: the spheres of the
l-dimensional lattice have order l at rate 1 and order -l at rate -1. Without symbols, `plain` hands
the series to the faster `RationalSeries`.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate
from typing import Any

import sympy as sp

from ..evidence import Evidence
from .monomials import Monomial, t, x
from .rational import RationalSeries
from .truncated import product, unit_power


class GeneratingFunction:
    """The series numerator(x) / prod (1 - rate * x) ** order, kept in lowest terms."""

    evidence, fit = Evidence.PROVED, None

    def __init__(self, numerator: Any, orders: Mapping[Any, Any]) -> None:
        self.numerator: Any = sp.Poly(numerator, x)
        self.orders: dict[Any, Any] = {}
        for rate, order in orders.items():
            rate, order = sp.S(rate), sp.S(order)
            factor = _factor(rate)
            if order.is_Integer and order < 0:
                self.numerator, order = self.numerator * factor ** int(-order), sp.S.Zero
            while order != 0 and self.numerator.prem(factor).is_zero:
                self.numerator, order = self.numerator.exquo(factor), order - 1
            if order != 0:
                self.orders[rate] = order

    def __reduce__(self) -> Any:
        return type(self), (self.numerator.as_expr(), self.orders)

    @cached_property
    def expr(self) -> Any:
        """The function as a sympy expression in x."""
        poles = (sp.Add(1, sp.Mul(-rate, x)) ** -order for rate, order in self.orders.items())
        return sp.Mul(self.numerator.as_expr(), *poles)

    @cached_property
    def symbols(self) -> set[Any]:
        return self.expr.free_symbols - {x}

    @property
    def is_rational(self) -> bool:
        """False when an order is a symbol."""
        return all(order.is_Integer for order in self.orders.values())

    @property
    def sides(self) -> tuple[list[Any], list[Any]]:
        """The numerator's and the denominator's coefficients, lowest power first."""
        factors = (_factor(rate) ** int(order) for rate, order in self.orders.items())
        top, bottom = (
            [int(c) if c.is_Integer else c for c in side.all_coeffs()[::-1]]
            for side in (self.numerator, math.prod(factors, start=sp.Poly(1, x)))
        )
        return top, bottom

    @property
    def plain(self) -> GeneratingFunction | RationalSeries:
        """The same series as a `RationalSeries`, which is faster, if it has no symbols."""
        return self if self.symbols else RationalSeries(*self.sides)

    @cached_property
    def field(self) -> Any:
        """The field that holds every coefficient."""
        return sp.QQ.frac_field(*sorted(self.symbols, key=str)) if self.symbols else sp.QQ

    def partial_sums(self) -> GeneratingFunction:
        """The series of a(0) + ... + a(t)."""
        one = sp.S.One
        return GeneratingFunction(self.numerator, self.orders | {one: self.orders.get(one, 0) + 1})

    def times_index(self) -> GeneratingFunction:
        """The series of t a(t), which is x d/dx of this one."""
        numerator, cleared = self.numerator.diff(x), self.numerator
        for rate, order in self.orders.items():
            numerator = numerator * _factor(rate) + cleared * (order * rate)
            cleared = cleared * _factor(rate)
        return GeneratingFunction(numerator * x, {q: m + 1 for q, m in self.orders.items()})

    def __sub__(self, other: GeneratingFunction) -> GeneratingFunction:
        left, right, orders = self.numerator, other.numerator, {}
        for rate in self.orders | other.orders:
            excess = int(self.orders.get(rate, 0) - other.orders.get(rate, 0))
            left *= _factor(rate) ** max(-excess, 0)
            right *= _factor(rate) ** max(excess, 0)
            orders[rate] = other.orders.get(rate, 0) + max(excess, 0)
        return GeneratingFunction(left - right, orders)

    def coefficients(self, count: int) -> list[Any]:
        """The first `count` coefficients, as elements of `field`."""
        terms = (self._numerator + [self.field.zero] * count)[:count]
        for rate, order in self.orders.items():
            q = self.field.convert(rate)
            if order.is_Integer:
                for _ in range(order):
                    terms = list(accumulate(terms, lambda total, term, q=q: total * q + term))
            elif count:
                linear = ([self.field.one, -q] + [self.field.zero] * count)[:count]
                terms = product(terms, unit_power(linear, self.field.convert(-order)))
        return terms

    @cached_property
    def valid_from(self) -> int:
        if not self.is_rational:
            return 0
        return max(0, self.numerator.degree() + 1 - int(sum(self.orders.values())))

    @cached_property
    def closed_form(self) -> Any:
        if self.is_rational:
            return sp.Add(*(monomial.expr for monomial in self.monomials()))
        # A symbolic order arises only as P(x) (1 + x)^a / (1 - x)^m: convolve the two binomials.
        j = sp.Symbol("j", integer=True, nonnegative=True)
        a, m = -self.orders[sp.S.NegativeOne], self.orders[sp.S.One]
        inner = sum(
            p * sp.binomial(t - i - j + m - 1, t - i - j) for (i,), p in self.numerator.terms()
        )
        return sp.Sum(sp.binomial(a, j) * inner, (j, 0, t))

    def monomials(self, count: int | None = None) -> list[Monomial]:
        if self.is_rational:
            return self._monomials[:count]
        assert count is not None, "with a symbolic order the expansion never ends"
        # Symmetry can cancel every second term.
        return self._pole_monomials(sp.S.One, 2 * count)[:count]

    @property
    def dominant(self) -> list[Monomial]:
        return self.monomials(1)

    @cached_property
    def _monomials(self) -> list[Monomial]:
        # A symbolic rate, such as k - 1, exceeds the only other rate, which is 1.
        rates = sorted(self.orders, key=lambda q: -q if q.is_number else -sp.oo)
        return [m for q in rates for m in self._pole_monomials(q, int(self.orders[q]))]

    def _pole_monomials(self, rate: Any, count: int) -> list[Monomial]:
        order, (constant, series) = self.orders[rate], self._at_pole(rate, count)
        constant /= sp.factorial(order - 1)
        return [
            Monomial(constant * sp.factor(self.field.to_sympy(a)), order - 1 - i, rate)
            for i, a in enumerate(series)
            if a
        ]

    def _at_pole(self, rate: Any, count: int) -> tuple[Any, list[Any]]:
        """Return c and `count` elements a_i of `field`, with a_0 = 1, such that the pole adds

            c / (m - 1)! * rate^t * (a_0 t^(m-1) + a_1 t^(m-2) + ...)

        to the coefficient of x^t, where m is its order. If G(exp(-s) / rate) is c times the sum of
        h_i s^(i-m), then a_i is h_i (m - 1) (m - 2) ... (m - i).
        """
        field, q = self.field, self.field.convert(rate)
        exp_minus_s = [field.one * (-1) ** i / math.factorial(i) for i in range(count + 1)]
        scaled = [(n, p / q**n) for n, p in enumerate(self._numerator) if p]
        series = [sum(p * n**i for n, p in scaled) * exp_minus_s[i] for i in range(count)]
        constant = field.to_sympy(series[0])
        series = [term / series[0] for term in series]
        for other, order in self.orders.items():
            factor = [-field.convert(other) / q * term for term in exp_minus_s]
            factor[0] += 1
            factor = factor[1:] if other == rate else factor[:-1]
            constant *= field.to_sympy(factor[0]) ** -order
            series = product(series, unit_power(factor, field.convert(-order)))
        falling = field.one
        for i in range(1, count):
            falling *= field.convert(self.orders[rate] - i)
            series[i] *= falling
        return sp.factor(constant), series

    @cached_property
    def _numerator(self) -> list[Any]:
        return [self.field.convert(p) for p in reversed(self.numerator.all_coeffs())]


def _factor(rate: Any) -> Any:
    return sp.Poly(1 - rate * x, x)
