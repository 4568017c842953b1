"""Truncated series in one small quantity w, with any real exponents.

A coefficient is an exact formula that varies more slowly than every power of w, so the error of a
series is w^error up to such a factor. Exponents and coefficients are fractions wherever they can
be, since those are a hundred times quicker than sympy's numbers.
"""

import heapq
from collections.abc import Callable, Iterable
from functools import cmp_to_key, lru_cache
from itertools import chain
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import sympy as sp
from flint import fmpq

from ..symbolic.numbers import Formula, summands

Exact: TypeAlias = fmpq | Formula
Term: TypeAlias = tuple[Exact, Exact]
"""An exponent and a coefficient."""

ZERO, ONE = fmpq(0), fmpq(1)


class Unknown(Exception):
    """The expansion cannot be taken, for the reason given."""


class TooShort(Unknown):
    """All the terms that were kept have cancelled, so more are needed."""


class Indefinite(Unknown):
    """A rounding, an oscillation or a remainder hides the answer."""

    def __init__(self) -> None:
        super().__init__("the leading term depends on a rounding, an oscillation or a remainder")


class Series(NamedTuple):
    terms: tuple[Term, ...]
    """The largest comes first. A coefficient may be 0 without showing it."""
    error: Exact | None = None
    """None if the terms are all there is."""

    @property
    def first_exponent(self) -> Exact | None:
        return self.terms[0][0] if self.terms else self.error


def as_formula(x: Exact) -> Formula:
    return sp.Rational(int(x.p), int(x.q)) if isinstance(x, fmpq) else x


def as_exact(x: Formula) -> Exact:
    return fmpq(x.p, x.q) if x.is_Rational else x


def plus(a: Exact, b: Exact) -> Exact:
    if isinstance(a, fmpq) and isinstance(b, fmpq):
        return a + b
    return as_exact(as_formula(a) + as_formula(b))


def times(a: Exact, b: Exact) -> Exact:
    """Multiplied out, so that like terms meet."""
    if isinstance(a, fmpq):
        if isinstance(b, fmpq):
            return a * b
        a, b = b, a
    if isinstance(b, fmpq) and b == 1:
        return a
    return _multiplied_out(a, as_formula(b))


@lru_cache(maxsize=20_000)
def _multiplied_out(a: Formula, b: Formula) -> Exact:
    return as_exact(sp.Add(*(x * y for x in summands(a) for y in summands(b))))


def constant(value: Exact) -> Series:
    return Series(() if value == 0 else ((ZERO, value),))


class Algebra:
    """Arithmetic that keeps `length` terms. `sign` decides the order of symbolic exponents."""

    def __init__(self, length: int, sign: Callable[[Formula], int | None]) -> None:
        self.length, self._sign = length, sign

    def compare(self, a: Exact, b: Exact = ZERO) -> int:
        if isinstance(a, fmpq) and isinstance(b, fmpq):
            return 1 if a > b else -1 if a < b else 0
        if (side := self._sign(as_formula(a) - as_formula(b))) is None:
            raise Indefinite
        return side

    def add(self, *parts: Series) -> Series:
        return self._collected([part.terms for part in parts], [part.error for part in parts])

    def multiply(self, a: Series, b: Series) -> Series:
        errors = [
            plus(x.error, y.first_exponent)
            for x, y in ((a, b), (b, a))
            if x.error is not None and y.first_exponent is not None
        ]
        rows = [[(plus(e, f), c, d) for f, d in b.terms] for e, c in a.terms]
        return self._collected(rows, errors)

    def scaled(self, series: Series, exponent: Exact, coefficient: Exact) -> Series:
        """Times coefficient * w^exponent."""
        terms = tuple((plus(e, exponent), times(c, coefficient)) for e, c in series.terms)
        return Series(terms, None if series.error is None else plus(series.error, exponent))

    def power_series(self, small: Series, coefficient: Callable[[int], Exact]) -> Series:
        """The sum of coefficient(j) small^j, where every exponent of `small` is positive."""
        total, power = constant(coefficient(0)), small
        for j in range(1, self.length + 1):
            if not power.terms:
                break
            if total.error is not None and self.compare(power.terms[0][0], total.error) >= 0:
                return total
            if (factor := coefficient(j)) != 0:
                total = self.add(total, self.scaled(power, ZERO, factor))
            power = self.multiply(power, small)
        return self.add(total, Series((), power.first_exponent))

    def _collected(self, rows: list[Formula], errors: Iterable[Exact | None]) -> Series:
        """Each row is in order, and an entry is an exponent and the factors of its coefficient."""
        error = None
        for other in errors:
            if other is not None and (error is None or self.compare(other, error) < 0):
                error = other
        if all(isinstance(entry[0], fmpq) for row in rows for entry in row):
            entries = sorted(chain(*rows), key=itemgetter(0))
        else:  # Merging is lazy, so it asks for few of the signs that parameters leave open.
            entries = heapq.merge(*rows, key=cmp_to_key(lambda a, b: self.compare(a[0], b[0])))
        terms: list[Term] = []
        for exponent, *factors in entries:
            is_like = bool(terms) and self.compare(exponent, terms[-1][0]) == 0
            if not is_like:
                if terms and terms[-1][1] == 0:
                    terms.pop()
                if error is not None and self.compare(exponent, error) >= 0:
                    break
                if len(terms) == self.length:
                    error = exponent
                    break
            coefficient = times(*factors) if len(factors) == 2 else factors[0]
            if is_like:
                exponent, earlier = terms.pop()
                coefficient = plus(earlier, coefficient)
            terms.append((exponent, coefficient))
        return Series(tuple(term for term in terms if term[1] != 0), error)
