"""Expansions as one variable n tends to infinity, each with a proved size for its remainder.

A scale is exp(c_1 k_1 + c_2 k_2 + ...), written as the pairs (k_i, c_i), largest first. Each k_i
tends to infinity: it is a scale, or an integer i that stands for the i-th iterated logarithm of n.
So () is 1, ((1, a),) is n^a and ((0, a),) is exp(a n). Only the signs of coefficients decide which
scale is the larger, so whoever supplies `sign` knows every case that parameters give rise to.
"""

from collections.abc import Callable, Iterable
from functools import cache, reduce
from typing import Any, NamedTuple

import sympy as sp

from ...theory.exact.powers import Held
from ..symbolic.nodes import BigO, remainder
from ..symbolic.numbers import SAFELY

Scale = tuple[tuple[Any, Any], ...]


class Unknown(Exception):
    """The expansion cannot be taken, for the reason given."""


class TooShort(Unknown):
    """All the terms that were kept have cancelled."""


class Series(NamedTuple):
    """Pairs (scale, coefficient), largest first, plus O(error) unless that is None."""

    terms: tuple[tuple[Scale, Any], ...]
    error: Scale | None = None


class Expander:
    """`sign` gives None for a coefficient that wanders, and so is only known to be bounded."""

    def __init__(
        self, n: Any, sign: Callable[[Any], int | None], wandering: set[Any], length: int
    ) -> None:
        self.n, self.sign, self.wandering, self.length = n, sign, wandering, length
        self.of, self.compare = cache(self._expand), cache(self._compare)

    def lead(self, series: Series) -> tuple[Scale, Any] | None:
        """The first nonzero term, or None for the zero function."""
        if terms := self.nonzero(series):
            if self.sign(terms[0][1]) is None:
                raise Unknown("the leading term depends on a rounding or an oscillation")
            return terms[0]
        if series.error is not None:
            raise TooShort("all the known terms cancel")
        return None

    def nonzero(self, series: Series) -> tuple[tuple[Scale, Any], ...]:
        """The terms from the first that is not 0."""
        start = next((i for i, (_, c) in enumerate(series.terms) if self.sign(c) != 0), None)
        return () if start is None else series.terms[start:]

    def eventual_sign(self, expr: Any) -> int:
        return 0 if (lead := self.lead(self.of(expr))) is None else self.sign(lead[1]) or 0

    def written(self, scale: Any) -> Any:
        if isinstance(scale, int):
            return reduce(lambda x, _: sp.log(x), range(scale), self.n)
        powers = (
            self.written(k - 1) ** c if isinstance(k, int) and k else sp.exp(c * self.written(k))
            for k, c in scale
            if self.sign(c) != 0
        )
        return sp.Mul(*powers)

    def times(self, a: Scale, b: Scale, power: Any = 1) -> Scale:
        return self._merged(a, [(k, power * c) for k, c in b])

    def _compare(self, a: Any, b: Any) -> int:
        if a == b:
            return 0
        if isinstance(a, int) and isinstance(b, int):
            return 1 if a < b else -1
        for _, c in self.times(_as_scale(a), _as_scale(b), -1):
            if (side := self.sign(c)) is None:
                raise Unknown("an exponent wanders")
            if side:
                return side
        return 0

    def _merged(self, first: Iterable[Any], second: Iterable[Any]) -> Any:
        """The sum of two lists of (scale, coefficient), each largest first."""
        a, b, found = list(first), list(second), []
        while a and b:
            if order := self.compare(a[0][0], b[0][0]):
                found.append((a if order > 0 else b).pop(0))
            elif (total := sp.expand_mul(a[0][1] + b.pop(0)[1])) != 0:
                found.append((a.pop(0)[0], total))
            else:
                a.pop(0)
        return (*found, *a, *b)

    def _cut(self, terms: Any, *errors: Scale | None) -> Series:
        found = [e for e in errors if e is not None] + [s for s, _ in terms[self.length :][:1]]
        if not found:
            return Series(terms)
        error = reduce(lambda a, b: a if self.compare(a, b) >= 0 else b, found)
        return Series(
            tuple(t for t in terms[: self.length] if self.compare(t[0], error) > 0), error
        )

    def _add(self, a: Series, b: Series) -> Series:
        return self._cut(self._merged(a.terms, b.terms), a.error, b.error)

    def _multiply(self, a: Series, b: Series) -> Series:
        rows = ([(self.times(s, k), c * d) for k, d in b.terms] for s, c in a.terms)
        errors = [
            self.times(x.error, top)
            for x, y in ((a, b), (b, a))
            if x.error is not None and (top := y.terms[0][0] if y.terms else y.error) is not None
        ]
        return self._cut(reduce(self._merged, rows, ()), *errors)

    def _power_series(self, small: Series, coefficient: Callable[[int], Any]) -> Series:
        total, power = _constant(coefficient(0)), small
        for j in range(1, self.length):
            if not power.terms:
                break
            total = self._add(total, self._multiply(_constant(coefficient(j)), power))
            power = self._multiply(power, small)
        return self._cut(
            total.terms, total.error, power.terms[0][0] if power.terms else power.error
        )

    def _factored(self, series: Series) -> tuple[Scale, Any, Series]:
        """Write it as c * scale * (1 + small)."""
        if (lead := self.lead(series)) is None:
            raise Unknown("it divides by 0, or takes the logarithm of 0")
        inverse = Series(((self.times((), lead[0], -1), 1 / lead[1]),))
        return *lead, self._multiply(inverse, Series(self.nonzero(series)[1:], series.error))

    def _raise(self, series: Series, exponent: Any) -> Series:
        scale, c, small = self._factored(series)
        if not exponent.is_Integer and self.sign(c) != 1:
            raise Unknown("it takes a root of a negative number")
        front = Series(((self.times((), scale, exponent), SAFELY[sp.Pow](c, exponent)),))
        binomials = self._power_series(
            small, lambda j: sp.Mul(*((exponent - i) / (i + 1) for i in range(j)))
        )
        return self._multiply(front, binomials)

    def _log(self, series: Series) -> Series:
        scale, c, small = self._factored(series)
        if self.sign(c) != 1:
            raise Unknown("it takes the logarithm of a negative number")
        large = self._add(
            Series(tuple((_as_scale(k), a) for k, a in scale)), _constant(SAFELY[sp.log](c))
        )
        return self._add(
            large, self._power_series(small, lambda j: sp.Rational(-((-1) ** j), j) if j else 0)
        )

    def _exp(self, series: Series) -> Series:
        if series.error is not None and self.compare(series.error, ()) >= 0:
            raise TooShort("an exponent is not known closely enough")
        small, steady, large = (
            tuple(term for term in series.terms if self.compare(term[0], ()) == side)
            for side in (-1, 0, 1)
        )
        if any(c.free_symbols & self.wandering for _, c in large):
            raise Unknown("an exponent wanders")
        scale = tuple((_as_key(k), c) for k, c in large)
        front = Series(((scale, SAFELY[sp.exp](steady[0][1]) if steady else sp.S.One),))
        rest = self._power_series(Series(small, series.error), lambda j: 1 / sp.factorial(j))
        return self._multiply(front, rest)

    def _expand(self, expr: Any) -> Series:
        parts = expr.args
        if isinstance(expr, BigO):
            top = self.of(parts[0])
            return Series((), top.terms[0][0] if top.terms else top.error)
        steady = expr.free_symbols.isdisjoint({self.n, *self.wandering}) and not expr.has(BigO)
        steady &= not (expr.free_symbols and expr.has(sp.Max, sp.Min, sp.Abs))
        if steady or expr in self.wandering:
            return _constant(expr)
        if expr == self.n:
            return Series(((_as_scale(0), sp.S.One),))
        if expr.is_Add or expr.is_Mul:
            return reduce(self._add if expr.is_Add else self._multiply, map(self.of, parts))
        if isinstance(expr, Held):
            return self.of(parts[0])
        if isinstance(expr, sp.exp):
            return self._exp(self.of(parts[0]))
        if expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp <= 4:
            return reduce(self._multiply, [self.of(expr.base)] * int(expr.exp))
        if expr.is_Pow and not (
            expr.exp.free_symbols & {self.n, *self.wandering} or expr.exp.has(BigO)
        ):
            return self._raise(self.of(expr.base), expr.exp)
        if expr.is_Pow:
            return self._exp(self._multiply(self.of(expr.exp), self._log(self.of(expr.base))))
        if isinstance(expr, sp.log):
            if isinstance(parts[0], sp.factorial):
                return self.of(self._stirling(parts[0].args[0]))
            return self._log(self.of(parts[0]))
        if isinstance(expr, sp.factorial):
            return self._exp(self.of(self._stirling(parts[0])))
        if isinstance(expr, sp.Abs):
            return self.of(self.eventual_sign(parts[0]) * parts[0])
        if isinstance(expr, sp.Max | sp.Min):
            side = 1 if isinstance(expr, sp.Max) else -1
            return self.of(
                reduce(lambda a, b: b if self.eventual_sign(b - a) == side else a, parts)
            )
        raise Unknown(f"no expansion of {type(expr).__name__} is known")

    def tends_to_infinity(self, expr: Any) -> bool:
        lead = self.lead(self.of(expr))
        return lead is not None and self.compare(lead[0], ()) > 0 and self.sign(lead[1]) == 1

    def _stirling(self, x: Any) -> Any:
        if not self.tends_to_infinity(x):
            raise Unknown("a factorial's argument does not tend to infinity")
        count = self.length // 2
        tail = (
            sp.bernoulli(2 * j) / (2 * j * (2 * j - 1)) / x ** (2 * j - 1)
            for j in range(1, count + 1)
        )
        main = (x + sp.S.Half) * sp.log(x) - x + sp.log(2 * sp.pi) / 2
        return sp.Add(main, *tail, remainder(x ** (-2 * count - 1)))


def _constant(value: Any) -> Series:
    return Series((((), sp.S(value)),) if value != 0 else ())


def _as_scale(key: Any) -> Scale:
    return ((key + 1, sp.S.One),) if isinstance(key, int) else key


def _as_key(scale: Scale) -> Any:
    (key, c), *rest = scale
    return key - 1 if isinstance(key, int) and key and c == 1 and not rest else scale
