"""The first terms of a series with no known formula, and the attempt to fit one."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import accumulate
from typing import Any, ClassVar

from flint import fmpz_mod_poly_ctx, fmpz_poly

from ..errors import Undecided
from ..evidence import Evidence
from .rational import Fit, RationalSeries, weakest

LEAST_PREDICTED = 6
_LOOK_AHEAD = 4
_PRIME = 2**127 - 1


@dataclass(frozen=True)
class Terms:
    """The first terms of a series. Asking for a later term, or a formula, raises Undecided.

    The terms are exact, unless they were computed from a fitted series, whose `fit` they carry.
    """

    values: tuple[int, ...]
    fit: Fit | None = None
    symbols: ClassVar[frozenset[Any]] = frozenset()
    is_rational: ClassVar[bool] = False

    @property
    def evidence(self) -> Evidence:
        return Evidence.FITTED if self.fit else Evidence.VERIFIED

    def __add__(self, other: Terms | RationalSeries) -> Terms:
        ours, theirs = self._common_terms(other)
        total = (a + b for a, b in zip(ours, theirs, strict=True))
        return Terms(tuple(total), weakest(self.fit, other.fit))

    def __mul__(self, other: Terms | RationalSeries | int) -> Terms:
        other = RationalSeries(other) if isinstance(other, int) else other
        ours, theirs = self._common_terms(other)
        total = fmpz_poly(ours) * fmpz_poly(theirs)
        return Terms(tuple(int(total[i]) for i in range(len(ours))), weakest(self.fit, other.fit))

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Terms | RationalSeries) -> Terms:
        return self + -1 * other

    def partial_sums(self) -> Terms:
        return Terms(tuple(accumulate(self.values)), self.fit)

    def times_index(self) -> Terms:
        return Terms(tuple(t * a for t, a in enumerate(self.values)), self.fit)

    def coefficients(self, count: int) -> list[int]:
        if count > len(self.values):
            raise self.unknown(f"the term at t = {count - 1:,}")
        return list(self.values[:count])

    def integer_at(self, t: int) -> int:
        return self.coefficients(t + 1)[-1]

    def unknown(self, what: str) -> Undecided:
        return Undecided(
            f"{what} is not known: the search reached t = {len(self.values) - 1:,} and no "
            "recurrence fits its terms; a larger budget may help"
        )

    def _common_terms(self, other: Terms | RationalSeries) -> tuple[list[int], list[int]]:
        """The terms of both series, as far as both are known."""
        count = min(len(self.values), len(getattr(other, "values", self.values)))
        return self.coefficients(count), other.coefficients(count)


def fitted(terms: list[int]) -> RationalSeries | Terms:
    """Fit the shortest linear recurrence to the terms, or else return the terms as they are.

    The recurrence must give every term, including at least `LEAST_PREDICTED` that it did not need.

    >>> series = fitted([1, *range(4, 60, 4)])
    >>> series.expr, series.fit
    ((x**2 + 2*x + 1)/(1 - x)**2, Fit(used=6, predicted=9))
    """
    # Berlekamp and Massey's algorithm modulo a prime, checked below in the integers.
    recurrence = [int(a) for a in fmpz_mod_poly_ctx(_PRIME).minpoly(terms).coeffs()]
    order = len(recurrence) - 1
    fit = Fit(2 * order, len(terms) - 2 * order)
    if fit.predicted >= LEAST_PREDICTED:
        signed = [a - _PRIME if 2 * a > _PRIME else a for a in recurrence]
        bottom = fmpz_poly(signed[::-1])
        series = RationalSeries.from_terms(terms[:order], bottom, fit)
        # A recurrence that later turns negative cannot be counting vertices.
        later = series.coefficients(_LOOK_AHEAD * len(terms))
        if later[: len(terms)] == terms and min(later) > 0:
            return series
    return Terms(tuple(terms))
