"""What one irreducible factor of a denominator adds to the coefficient of x^t.

That is the sum, over the factor's conjugate rates r, of (c_0(r) + c_1(r) t + ...) r^t. Each c_j is
computed exactly, as a polynomial in r. A whole quasi-period is never tabulated: it can pass 1e13.
"""

import math
from functools import cached_property, reduce
from typing import Any

import sympy as sp
from flint import acb, acb_poly, arb, arb_poly, fmpq, fmpq_poly, fmpz_poly

from ..exact.balls import complex_roots, real_roots
from ..exact.precision import working_precision
from .monomials import Monomial, over_roots, periodic, power_sums, rational, t, x

Size = tuple[float, int]
"""The logarithm of a monomial's absolute rate, and its degree."""

_BITS = 128
_TIE_PLACES = 12


class Pole:
    def __init__(self, top: fmpz_poly, bottom: fmpz_poly, factor: fmpz_poly, order: int) -> None:
        """The series at x = 1/r is top(r) / bottom(r), and `factor`^`order` divides the bottom."""
        self.factor, self.order, self.period = factor, order, int(factor.is_cyclotomic())
        self._modulus = modulus = fmpq_poly(factor)
        # Put r exp(s) for r. The term is r^t times the residue of exp(t s) top / bottom at s = 0.
        above, below = _taylor(top, modulus, order), _taylor(bottom, modulus, 2 * order)[order:]
        inverse, laurent = below[0].xgcd(modulus)[1], []
        for i in range(order):
            known = sum((below[i - j] * laurent[j] for j in range(i)), fmpq_poly())
            laurent.append((above[i] - known) * inverse % modulus)
        self.coefficients = [c / math.factorial(j) for j, c in enumerate(reversed(laurent))]

    def at(self, step: int) -> fmpq:
        if self.period:
            return self._by_residue[step % self.period](step)
        total = sum((c * step**j for j, c in enumerate(self.coefficients)), fmpq_poly())
        if self.factor.degree() == 1:
            return total[0] * (-self.factor[0]) ** step
        return power_sums(self._modulus, total, step, 1)[0]

    def enclose(self, step: int | arb) -> arb:
        """Enclose the pole's term at a whole number `step`, which may be known only as a ball."""
        if self.period:
            return reduce(arb.union, (arb_poly(p)(step) for p in self._by_residue))
        total, whole = acb(0), arb(step).unique_fmpz()
        for rate in complex_roots(self.factor):
            value = acb_poly([acb_poly(c)(rate) for c in self.coefficients])(step)
            if whole is None:
                total += arb(0, (abs(value) * abs(rate) ** step).upper())
            else:
                total += value * rate**whole
        return total.real

    @cached_property
    def closed_form(self) -> Any:
        if self.period or len(self._real_rates) == self.factor.degree() <= 2:
            return sp.Add(*(monomial.expr for _, monomial in self.monomials))
        return sp.Add(*(t**j * self._sum_over_rates(c) for j, c in enumerate(self.coefficients)))

    @cached_property
    def monomials(self) -> list[tuple[Size, Monomial]]:
        """The pole's monomials, each with its size.

        A real rate that no complex rate exceeds has its own monomial. The other rates are
        gathered into one monomial with a bounded coefficient.
        """
        degrees = [(j, c) for j, c in enumerate(self.coefficients) if c]
        if self.period > 2:
            tables = {j: [rational(p[j]) for p in self._by_residue] for j, _ in degrees}
            return [((0.0, j), _monomial(periodic(t, *row), j, 1)) for j, row in tables.items()]
        with working_precision(_BITS):
            others = [abs(r) for r in complex_roots(self.factor) if not r.imag.is_zero()]
            rest = max(others, key=arb.mid, default=arb(0))
        alone = [(ball, rate) for ball, rate in self._real_rates if not abs(ball) < rest]
        found = []
        for j, c in degrees:
            parts = [(_log(ball), _monomial(_evaluate(c, r), j, r)) for ball, r in alone]
            if others:
                # This bounds the other rates from above, with three decimals.
                bound = sp.Rational(math.ceil(float(rest) * 1000 + 1e-6), 1000)
                shown = sp.Add(*(part.coefficient * part.rate**t for _, part in parts))
                remainder = (self._sum_over_rates(c) - shown) / bound**t
                parts.append((_log(rest), _monomial(remainder, j, bound)))
            found += [((size, j), part) for size, part in parts]
        return found

    @cached_property
    def _real_rates(self) -> list[tuple[arb, Any]]:
        if self.factor.degree() == 1:
            return [(arb(-self.factor[0]), rational(fmpq(-self.factor[0])))]
        with working_precision(_BITS):
            balls = real_roots(self.factor)
        polynomial = sp.Poly([int(a) for a in self.factor.coeffs()[::-1]], x)
        return [(ball, sp.rootof(polynomial, i)) for i, ball in enumerate(balls)]

    def _sum_over_rates(self, c: fmpq_poly) -> Any:
        if not c:
            return sp.S.Zero
        return over_roots(t, *(sp.Tuple(*map(rational, p.coeffs())) for p in (self._modulus, c)))

    @cached_property
    def _by_residue(self) -> list[fmpq_poly]:
        """Where the rates are roots of unity: one polynomial in t for each residue."""
        tables = [power_sums(self._modulus, c, 0, self.period) for c in self.coefficients]
        return [fmpq_poly(list(column)) for column in zip(*tables, strict=True)]


def _taylor(polynomial: fmpz_poly, modulus: fmpq_poly, count: int) -> list[fmpq_poly]:
    """The coefficients of s^i in polynomial(r exp(s))."""
    terms = [fmpq_poly(polynomial)]
    for i in range(1, count):
        terms.append(terms[-1].derivative().left_shift(1) / i)
    return [term % modulus for term in terms]


def _monomial(coefficient: Any, degree: int, rate: Any) -> Monomial:
    return Monomial(coefficient, sp.Integer(degree), sp.S(rate))


def _evaluate(polynomial: fmpq_poly, at: Any) -> Any:
    total = sp.Add(*(rational(a) * at**k for k, a in enumerate(polynomial.coeffs())))
    return sp.expand(total) if at.is_Add else total


def _log(rate: arb) -> float:
    """The logarithm of a rate's size, rounded so that rates of the same size compare equal."""
    with working_precision(_BITS):
        return round(float(abs(rate).log()), _TIE_PLACES)
