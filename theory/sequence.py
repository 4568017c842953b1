"""Counting sequences: exact terms, closed form and expansion, all from a generating function."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy as sp
from flint import arb, arb_poly, fmpq, fmpq_poly

from .errors import InputError
from .evidence import Evidence
from .expansion import MAX_SYMBOLIC_TERMS, MAX_TERMS, Expansion
from .formula import exact
from .generating import GeneratingFunction
from .inputs import Scalar, whole_number

MAX_LISTED = 100_000
MAX_LISTED_SYMBOLIC = 60
MAX_RESULT_DIGITS = 30_000_000


@dataclass(frozen=True)
class Monomial:
    """coefficient * t**degree * rate**t."""

    coefficient: Any
    degree: Any
    rate: Any

    def at(self, t: Any) -> Any:
        return self.coefficient * t**self.degree * self.rate**t


class GrowthSequence:
    """A sequence a(0), a(1), ... of counts. Call it for a term.

    >>> from cascadelab.theory import RegularTree
    >>> f = RegularTree(3).f
    >>> f(5), f.closed_form, f.leading_term
    (177, 6*2**t - 2*t - 5, 6*2**t)
    """

    def __init__(self, name: str, series: GeneratingFunction, evidence: Evidence) -> None:
        self.name, self.series, self.evidence = name, series, evidence
        self.variable = sp.Symbol("t", integer=True, nonnegative=True)

    def __repr__(self) -> str:
        formula = f"{self.name}(t) = {self.closed_form}"
        return f"{formula} for t >= {self.valid_from}  [{self.evidence}]"

    def __reduce__(self) -> Any:
        # FLINT's polynomials, which the caches hold, cannot be pickled.
        return type(self), (self.name, self.series, self.evidence)

    def __call__(self, t: Scalar) -> Any:
        """The term at t: an int, or a formula if t or the topology holds a symbol."""
        index = exact(t, "t", integer=True, nonnegative=True)
        if index.free_symbols:
            return self._for_every(index)
        step = whole_number(index, "t")
        if step < (self.valid_from if self.series.is_rational else MAX_LISTED_SYMBOLIC):
            return self.terms(step + 1)[-1]
        if self.series.symbols:
            return self.closed_form.subs(self.variable, step)
        self._check_size(step, 1)
        return self.integer_at(step)

    def terms(self, count: Scalar) -> list[Any]:
        """The first `count` terms, from t = 0."""
        series = self.series
        most = MAX_LISTED_SYMBOLIC if series.symbols else MAX_LISTED
        count = whole_number(count, "the number of terms", most=most)
        if series.symbols:
            return [sp.factor(series.field.to_sympy(a)) for a in series.coefficients(count)]
        self._check_size(count, count)
        return [int(a) for a in series.coefficients(count)]

    @property
    def generating_function(self) -> Any:
        """The sum of a(t) x^t, as a sympy expression."""
        return self.series.expr

    @cached_property
    def valid_from(self) -> int:
        """The closed form holds from this t on."""
        if not self.series.is_rational:
            return 0
        return max(0, self.series.numerator.degree() + 1 - int(sum(self.series.orders.values())))

    @cached_property
    def closed_form(self) -> Any:
        """A formula in `variable`; a finite sum when the dimension is a symbol."""
        t = self.variable
        if self.series.is_rational:
            return sp.Add(*(monomial.at(t) for monomial in self.monomials()))
        # A symbolic order arises only as P(x) (1 + x)^a / (1 - x)^m: convolve the two binomials.
        j = sp.Symbol("j", integer=True, nonnegative=True)
        a, m = -self.series.orders[sp.S.NegativeOne], self.series.orders[sp.S.One]
        inner = sum(
            p * sp.binomial(t - i - j + m - 1, t - i - j)
            for (i,), p in self.series.numerator.terms()
        )
        return sp.Sum(sp.binomial(a, j) * inner, (j, 0, t))

    @cached_property
    def lead(self) -> Monomial:
        """The largest monomial."""
        return self.monomials(1)[0]

    @property
    def leading_term(self) -> Any:
        """The term to which a(t) is asymptotic, with its constant."""
        return self.lead.at(self.variable)

    def expansion(self, terms: Scalar = 3) -> Expansion:
        """The largest `terms` nonzero terms as t grows."""
        count = self.expansion_length(terms)
        monomials, t = self.monomials(count + 1), self.variable
        error = sum((t**m.degree * m.rate**t for m in monomials[count:]), sp.S.Zero)
        return Expansion(tuple(m.at(t) for m in monomials[:count]), error, t, self.evidence)

    def expansion_length(self, terms: Scalar) -> int:
        most = MAX_SYMBOLIC_TERMS if self.series.symbols else MAX_TERMS
        return whole_number(terms, "the number of terms in an expansion", 1, most)

    def monomials(self, count: int | None = None) -> list[Monomial]:
        """The nonzero terms of the closed form, largest first; at most `count` of them."""
        series = self.series
        if series.is_rational:
            return self._monomials[:count]
        assert count is not None, "with a symbolic order the expansion never ends"
        # Symmetry can cancel every second term.
        return self._pole_monomials(sp.S.One, 2 * count)[:count]

    @cached_property
    def _monomials(self) -> list[Monomial]:
        # A symbolic rate, such as k - 1, exceeds the only other rate, which is 1.
        rates = sorted(self.series.orders, key=lambda q: -q if q.is_number else -sp.oo)
        return [m for q in rates for m in self._pole_monomials(q, int(self.series.orders[q]))]

    def _pole_monomials(self, rate: Any, count: int) -> list[Monomial]:
        order, field = self.series.orders[rate], self.series.field
        constant, series = self.series.at_pole(rate, count)
        constant /= sp.factorial(order - 1)
        return [
            Monomial(constant * sp.factor(field.to_sympy(a)), order - 1 - i, rate)
            for i, a in enumerate(series)
            if a
        ]

    def integer_at(self, t: int) -> int:
        """The term at t of a sequence without symbols, unchecked and fast."""
        if t < self.valid_from:
            return int(self._early_terms[t])
        return int(sum(p(t) * (q**t if q != 1 else 1) for q, p in self._polynomials))

    def enclose_at(self, t: int | arb) -> arb:
        """The same as a ball, for a t whose term has too many digits to write out."""
        if isinstance(t, int) and t < max(self.valid_from, 100):
            return arb(self.integer_at(t))
        return sum((arb_poly(p)(t) * arb(q) ** t for q, p in self._polynomials), arb(0))

    @cached_property
    def _early_terms(self) -> list[Any]:
        return self.series.coefficients(self.valid_from)

    @cached_property
    def _polynomials(self) -> list[tuple[fmpq, fmpq_poly]]:
        polynomials = {rate: fmpq_poly() for rate in self.series.orders}
        for m in self.monomials():
            polynomials[m.rate][int(m.degree)] = fmpq(m.coefficient.p, m.coefficient.q)
        return [(fmpq(q.p, q.q), polynomial) for q, polynomial in polynomials.items()]

    def _for_every(self, t: Any) -> Any:
        early = [(term, sp.Eq(t, s)) for s, term in enumerate(self.terms(self.valid_from))]
        return sp.Piecewise(*early, (self.closed_form.subs(self.variable, t), True))

    def _check_size(self, t: int, count: int) -> None:
        lead = self.lead
        digits = int(lead.degree) * math.log10(t + 1)
        digits += min(t, 10**12) * math.log10(int(lead.rate))
        if digits * count > MAX_RESULT_DIGITS:
            raise InputError(
                f"these values of {self.name} would pass the limit of {MAX_RESULT_DIGITS:,} "
                "digits; use the closed form"
            )
