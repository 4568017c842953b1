"""Power series that are quotients of integer polynomials, proved or fitted."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, fmpz_poly

from ..evidence import Evidence
from .monomials import Monomial, x
from .poles import Pole, Size

_TABULATED_TERMS = 100


class Fit(NamedTuple):
    """A recurrence was guessed from `used` exact terms, and then gave the next `predicted`."""

    used: int
    predicted: int

    @property
    def reach(self) -> int:
        """The last t that the search counted. Any later term is a guess."""
        return self.used + self.predicted - 1


def weakest(*fits: Fit | None) -> Fit | None:
    """Return the fit whose search ended soonest, or None if nothing was fitted."""
    return min(filter(None, fits), key=lambda fit: (fit.reach, fit.predicted), default=None)


class RationalSeries:
    """The series top / bottom in lowest terms, with coefficients listed lowest power first.

    `fit` is set if the series was guessed, and arithmetic passes it on to the result.
    """

    symbols: frozenset[Any] = frozenset()
    is_rational = True

    def __init__(self, top: Any, bottom: Any = 1, fit: Fit | None = None) -> None:
        top, bottom = fmpz_poly(top), fmpz_poly(bottom)
        common = top.gcd(bottom)
        common *= (bottom // common)[0]
        assert (bottom // common)[0] == 1, "the coefficients must be integers"
        self.top, self.bottom, self.fit = top // common, bottom // common, fit

    @classmethod
    def from_terms(
        cls, terms: Sequence[Any], bottom: Any, fit: Fit | None = None
    ) -> RationalSeries:
        """The series with this denominator, given more terms than its numerator's degree."""
        return cls(fmpz_poly(list(terms)).mul_low(bottom, len(terms)), bottom, fit)

    def __reduce__(self) -> Any:
        return type(self), (*self.sides, self.fit)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RationalSeries) and self.sides == other.sides

    def __hash__(self) -> int:
        return hash(tuple(self.sides[0]))

    @property
    def evidence(self) -> Evidence:
        return Evidence.FITTED if self.fit else Evidence.PROVED

    @cached_property
    def sides(self) -> tuple[list[int], list[int]]:
        return [int(a) for a in self.top.coeffs()], [int(a) for a in self.bottom.coeffs()]

    def __add__(self, other: Any) -> Any:
        if not isinstance(other := _as_series(other), RationalSeries):
            return NotImplemented
        top = self.top * other.bottom + other.top * self.bottom
        return RationalSeries(top, self.bottom * other.bottom, weakest(self.fit, other.fit))

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other := _as_series(other), RationalSeries):
            return NotImplemented
        fit = weakest(self.fit, other.fit)
        return RationalSeries(self.top * other.top, self.bottom * other.bottom, fit)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> Any:
        return self + -1 * other

    def __truediv__(self, other: Any) -> RationalSeries:
        other = _as_series(other)
        fit = weakest(self.fit, other.fit)
        return RationalSeries(self.top * other.bottom, self.bottom * other.top, fit)

    def partial_sums(self) -> RationalSeries:
        """The series of a(0) + ... + a(t)."""
        return self / [1, -1]

    def times_index(self) -> RationalSeries:
        """The series of t a(t), which is x d/dx of this one."""
        top = self.top.derivative() * self.bottom - self.top * self.bottom.derivative()
        return RationalSeries(top.left_shift(1), self.bottom**2, self.fit)

    def coefficients(self, count: int) -> list[int]:
        inverse, known = fmpz_poly(1), 1
        while known < count:  # Newton's iteration
            known = min(2 * known, count)
            inverse = inverse.mul_low(2 - self.bottom.mul_low(inverse, known), known)
        series = self.top.mul_low(inverse, count) if count else fmpz_poly()
        return [int(series[i]) for i in range(count)]

    @cached_property
    def expr(self) -> Any:
        """The function as a sympy expression in x."""

        def written(p: fmpz_poly) -> Any:
            return sp.Add(*(int(a) * x**k for k, a in enumerate(p.coeffs())))

        factors = (written(p * p[0]) ** -order for p, order in self.bottom.factor()[1])
        return sp.Mul(written(self.top), *factors)

    @cached_property
    def valid_from(self) -> int:
        return max(0, self.top.degree() + 1 - self.bottom.degree())

    @cached_property
    def closed_form(self) -> Any:
        return sp.Add(*(pole.closed_form for pole in self._poles))

    def monomials(self, count: int | None = None) -> list[Monomial]:
        return [monomial for _, monomial in self._monomials[:count]]

    @property
    def dominant(self) -> list[Monomial]:
        """The monomials of the largest size. The first of them does not oscillate."""
        return [monomial for size, monomial in self._monomials if size == self._monomials[0][0]]

    def integer_at(self, t: int) -> int:
        if t < len(self._early):
            return self._early[t]
        return int(sum(pole.at(t) for pole in self._poles))

    def enclose_at(self, t: int | arb) -> arb:
        if isinstance(t, int) and t < len(self._early):
            return arb(self._early[t])
        return sum((pole.enclose(t) for pole in self._poles), arb(0))

    @cached_property
    def _early(self) -> list[int]:
        return self.coefficients(max(self.valid_from, _TABULATED_TERMS))

    @cached_property
    def _monomials(self) -> list[tuple[Size, Monomial]]:
        found = [pair for pole in self._poles for pair in pole.monomials]
        return sorted(found, key=lambda pair: (pair[0], not pair[1].oscillates), reverse=True)

    @cached_property
    def _poles(self) -> list[Pole]:
        length = max(map(len, self.sides))
        top, bottom = (fmpz_poly([0] * (length - len(p)) + p[::-1]) for p in self.sides)
        factors = fmpz_poly(self.sides[1][::-1]).factor()[1]
        return [Pole(top, bottom, factor, order) for factor, order in factors]


def _as_series(value: Any) -> Any:
    return RationalSeries(value) if isinstance(value, int | list | fmpz_poly) else value
