"""Expansions at infinity that survive cancellation at any depth.

The method is that of Richardson, Salvy, Shackell and van der Hoeven. A formula is first written in
a basis b_1, b_2, ... of functions that tend to infinity, where each outgrows every power of those
before it. It is then a series in the fastest one, whose coefficients are exact formulas in the
others. So infinitely many slow terms can cancel at once, and no expansion has to pass through them.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cache, reduce
from typing import Any, NamedTuple, TypeAlias

import sympy as sp
from flint import fmpq

from ...theory.exact.powers import Held
from ..symbolic.numbers import SAFELY, Formula, Function, multiplicands, summands
from ..symbolic.signs import is_identically_zero
from .constants import Constants
from .series import (
    ONE,
    ZERO,
    Algebra,
    Exact,
    Indefinite,
    Series,
    TooShort,
    Unknown,
    as_exact,
    as_formula,
    constant,
    plus,
    times,
)

Monomial: TypeAlias = dict[sp.Symbol, Exact]
"""The power of each element of the basis."""

_LARGEST_MULTIPLIED_POWER = 8
ARGUMENT = sp.Dummy("y", real=True)


class Lead(NamedTuple):
    monomial: Monomial
    coefficient: Formula


class Smooth(NamedTuple):
    """What a series needs to know of a function beyond its derivatives. Formulas are in ARGUMENT.

    The function and its derivatives must grow no faster than powers of the argument.
    """

    at_infinity: Callable[..., tuple[Formula, Formula]] | None = None
    """For a number of terms: their sum, and the power of the argument that bounds the rest."""
    at_zero: Callable[[int], Formula] | None = None
    """A Taylor coefficient, where the formula for the derivative is singular at 0."""


class SmallExp(Function):
    """The exponential of something that is below a negative power of its fastest element."""

    is_positive = True

    def _eval_rewrite_as_exp(self, x: Formula, **_: Any) -> Formula:
        return sp.exp(x)


class Expander:
    """Expansions in `n` with `length` terms in each series. It raises TooShort if that is too few.

    `rewrite` puts any function in terms of the basis, given this expander and the function's node.
    """

    def __init__(
        self,
        n: sp.Symbol,
        constants: Constants,
        length: int,
        rewrite: Callable[[Expander, Formula], Formula],
        smooth: Mapping[Any, Smooth],
    ) -> None:
        self.n, self.constants, self.length = n, constants, length
        self._rewrite, self._smooth = rewrite, smooth
        self.algebra = Algebra(length, constants.sign)
        self.x = sp.Dummy("x", positive=True)
        self._basis: list[sp.Symbol] = [self.x]
        self._meanings: dict[sp.Symbol, Formula] = {self.x: n}
        self._logs: dict[sp.Symbol, Formula] = {}
        self.in_basis = cache(self._in_basis)
        self.lead, self.log, self.exp = cache(self._lead), cache(self._log), cache(self._exp)
        self._fastest, self._series = cache(self._find_fastest), cache(self._find_series)

    # Writing a formula in the basis

    def _in_basis(self, expr: Formula) -> Formula:
        """The other methods take only formulas that have passed through this one."""
        if expr.is_Atom or isinstance(expr, SmallExp):
            return self.x if expr == self.n else expr
        if expr.is_Add or expr.is_Mul:
            parts = tuple(map(self.in_basis, expr.args))
            return expr if parts == expr.args else expr.func(*parts)
        return self._rewrite(self, expr)

    def is_constant(self, expr: Formula) -> bool:
        return self._fastest(expr) is None

    def _log(self, u: Formula) -> Formula:
        """The logarithm of the absolute value."""
        if u.is_Mul and u.free_symbols:
            return sp.Add(*map(self.log, u.args))
        if u.is_Pow and u.free_symbols:
            return as_formula(times(u.exp, self.log(u.base)))
        if isinstance(u, SmallExp):
            return u.args[0]
        monomial, c = self.definite_lead(u)
        logs = [as_formula(times(power, self._log_of(b))) for b, power in monomial.items()]
        near_one = as_formula(times(u, 1 / (c * self.formula_of(monomial))))
        rest = sp.S.Zero if self.is_constant(near_one) else sp.log(near_one)
        return sp.Add(*logs, _log_in_primes(c if self.constants.sign(c) == 1 else -c), rest)

    def _log_of(self, b: sp.Symbol) -> Formula:
        if b not in self._logs:  # Only the slowest element has no logarithm yet.
            self._logs[b] = slower = sp.Dummy("l", positive=True)
            self._meanings[slower] = sp.log(self._meanings[b])
            self._basis.insert(0, slower)
        return self._logs[b]

    def _exp(self, u: Formula) -> Formula:
        large, steady, small = self.split(u)
        factors = [SAFELY[sp.exp](steady), *map(self._exp_of_large, large)]
        for part in small:
            multiple, rest = part.as_content_primitive()
            if rest.could_extract_minus_sign():
                multiple, rest = -multiple, -rest
            factors.append(SmallExp(rest) ** multiple)
        return sp.Mul(*factors)

    def split(self, u: Formula) -> tuple[list[Formula], Formula, list[Formula]]:
        """Terms that tend to infinity, a constant, and terms that tend to 0. They add up to u."""
        if (b := self._fastest(u)) is None:
            return [], u, []
        large, level, small = self._by_size(self._series(u))
        large_terms = []
        for exponent, c in large:
            pieces = summands(c := as_formula(c))
            is_plain = all(map(self._is_monomial, pieces))
            if is_plain or self.lead(c):
                size = b ** -as_formula(exponent)
                large_terms += [piece * size for piece in (pieces if is_plain else [c])]
        if small.error is None:
            rest = sp.Add(*(as_formula(c) * b ** -as_formula(e) for e, c in small.terms))
        else:
            rest = u - sp.Add(*large_terms, level)
        slower_large, steady, slower_small = self.split(level)
        own_small = [rest] if self._fastest(rest) == b else []
        return large_terms + slower_large, steady, own_small + slower_small

    def _is_monomial(self, term: Formula) -> bool:
        factors = multiplicands(term)
        return all(self.is_constant(f) or f.as_base_exp()[0] in self._meanings for f in factors)

    def _exp_of_large(self, term: Formula) -> Formula:
        multiple, shape = term.as_independent(*self._basis, as_Add=False)
        monomial, c = self.definite_lead(shape)
        # The multiple may be a bounded unknown. It becomes a power, whose sign is asked if needed.
        if self.constants.is_unknown(sp.Tuple(c, *map(as_formula, monomial.values()))):
            raise Indefinite
        position = len(self._basis)
        for b in [b for b in self._basis if b in self._logs]:
            theirs, d = self.definite_lead(self._logs[b])
            if (order := self.compare(monomial, theirs)) == 0:
                rest = as_formula(times(multiple, shape - c / d * self._logs[b]))
                return b ** (multiple * c / d) * self.exp(rest)
            if order < 0:
                position = self._basis.index(b)
                break
        new = sp.Dummy("b", positive=True)
        self._logs[new] = shape / c
        self._meanings[new] = sp.exp(self.in_terms_of_n(shape / c))
        self._basis.insert(position, new)
        return new ** (multiple * c)

    # Sizes, signs and limits

    def _lead(self, u: Formula) -> Lead | None:
        """The first term that is not 0, or None for the zero function."""
        if (b := self._fastest(u)) is None:
            return None if self.constants.sign(u) == 0 else Lead({}, u)
        if u.is_Mul:
            leads = [self.lead(factor) for factor in u.args]
            found = [lead for lead in leads if lead is not None]
            return reduce(_product, found) if len(found) == len(leads) else None
        series = self._series(u)
        for exponent, c in series.terms:
            if slower := self.lead(as_formula(c)):
                return _product(Lead({b: -exponent}, sp.S.One), slower)
        self._need_zero(u, series)
        return None

    def _need_zero(self, u: Formula, series: Series) -> None:
        """All the known terms of its series are 0, so either it is 0 or more terms are needed."""
        if series.error is not None and not self.vanishes(u):
            raise TooShort("all the known terms cancel")

    def vanishes(self, u: Formula) -> bool:
        """Whether it is 0 as a formula in the elements of the basis."""
        exponentials = u.replace(SmallExp, lambda x: sp.exp(x, evaluate=False))
        sizes = {b: sp.Integer(97) ** (3**rank) for rank, b in enumerate(self._basis[:5], 1)}
        return is_identically_zero(exponentials, sizes)

    def loose_lead(self, u: Formula) -> Lead | None:
        """As `lead`, but its coefficient may be 0 for some parameters, which are not split."""
        if (b := self._fastest(u)) is None:
            return None if self.constants.is_plainly_zero(u) else Lead({}, u)
        series = self._series(u)
        for exponent, c in series.terms:
            if slower := self.loose_lead(as_formula(c)):
                return _product(Lead({b: -exponent}, sp.S.One), slower)
        self._need_zero(u, series)
        return None

    def definite_lead(self, u: Formula) -> Lead:
        """A leading term whose coefficient keeps away from 0."""
        if (lead := self.lead(u)) is None:
            raise Unknown("it divides by 0, or takes the logarithm of 0")
        if self.constants.sign(lead.coefficient) is None:
            raise Indefinite
        return lead

    def sign(self, u: Formula) -> int:
        """For all large n."""
        if self.lead(u) is None:
            return 0
        return self.constants.sign(self.definite_lead(u).coefficient) or 0

    def limit(self, u: Formula) -> Formula:
        """An infinity, or a constant from which u differs by o(1). That may hold unknowns."""
        if self.is_constant(u):
            return self.constants.in_the_end(u)
        large, level, _ = self._by_size(self._series(u))
        for _, c in large:
            if side := self.sign(as_formula(c)):
                return side * sp.oo
        return self.limit(level)

    def compare(self, a: Monomial, b: Monomial) -> int:
        """1 if a outgrows b, -1 if b outgrows a, and 0 if they are the same."""
        for element in reversed(self._basis):
            if order := self.algebra.compare(a.get(element, ZERO), b.get(element, ZERO)):
                return order
        return 0

    def formula_of(self, monomial: Monomial) -> Formula:
        return sp.Mul(*(b ** as_formula(power) for b, power in monomial.items()))

    def in_terms_of_n(self, u: Formula) -> Formula:
        def meaning(node: Formula) -> Formula:
            base, power = node.as_base_exp()
            if base in self._meanings:
                own = self._meanings[base]
                if isinstance(own, sp.exp):
                    return _as_powers(sp.expand_mul(own.args[0] * power))
                return own**power
            if not node.args or self.is_constant(node):
                return node
            return (sp.exp if isinstance(node, SmallExp) else node.func)(*map(meaning, node.args))

        return meaning(u)

    # Series in the fastest element

    def _find_fastest(self, u: Formula) -> sp.Symbol | None:
        if u.is_Atom:
            return u if u in self._meanings else None
        found = {b for part in u.args if (b := self._fastest(part)) is not None}
        return max(found, key=self._basis.index) if found else None

    def _series_in(self, u: Formula, b: sp.Symbol) -> Series:
        return self._series(u) if self._fastest(u) == b else constant(as_exact(u))

    def _find_series(self, u: Formula) -> Series:
        """In 1/b, for its fastest element b."""
        b, algebra = self._fastest(u), self.algebra
        assert b is not None
        if u == b:
            return Series(((-ONE, ONE),))
        if u.is_Add:
            return algebra.add(*(self._series_in(term, b) for term in u.args))
        if u.is_Mul:
            return reduce(algebra.multiply, (self._series_in(factor, b) for factor in u.args))
        if u.is_Pow:
            return self._power(u.base, u.exp)
        *fixed, argument = u.args
        if isinstance(u, Held):
            return self._series(argument)
        if isinstance(u, sp.Abs):  # sympy makes one of the root of a square.
            return self._series(self.sign(argument) * argument)
        if isinstance(u, SmallExp):
            small = self._by_size(self._series(argument))[2]
            return algebra.power_series(small, lambda j: fmpq(1, math.factorial(j)))
        return self._composed(u.func, tuple(fixed), argument, b)

    def _by_size(self, series: Series) -> tuple[list[tuple[Exact, Exact]], Formula, Series]:
        """Its large terms, the coefficient of w^0, and the rest."""
        large, level, start = [], sp.S.Zero, 0
        for exponent, c in series.terms:
            if (side := self.algebra.compare(exponent)) > 0:
                break
            start += 1
            if side == 0:
                level = as_formula(c)
            else:
                large.append((exponent, c))
        rest = Series(series.terms[start:], series.error)
        if not rest.terms and rest.error is not None and self.algebra.compare(rest.error) <= 0:
            raise TooShort("a large quantity is not known closely enough")
        return large, level, rest

    def _power(self, base: Formula, exponent: Formula) -> Series:
        algebra, power = self.algebra, as_exact(exponent)
        if base in self._meanings:
            return Series(((-power, ONE),))
        series = self._series(base)
        if exponent.is_Integer and 0 < exponent <= _LARGEST_MULTIPLIED_POWER:
            return reduce(algebra.multiply, [series] * int(exponent))
        if self.lead(base) is None and self.constants.sign(exponent) == 1:
            return constant(ZERO)
        self.definite_lead(base)
        if not exponent.is_integer and self.sign(base) != 1:
            raise Unknown("it takes a root of a negative number")
        start = next(i for i, (_, c) in enumerate(series.terms) if self.lead(as_formula(c)))
        first, c = series.terms[start]
        rest = Series(series.terms[start + 1 :], series.error)
        small = algebra.scaled(rest, -first, as_exact(1 / as_formula(c)))
        binomials: list[Exact] = [ONE]
        for j in range(self.length):
            binomials.append(times(binomials[-1], times(plus(power, fmpq(-j)), fmpq(1, j + 1))))
        front = as_exact(SAFELY[sp.Pow](as_formula(c), exponent))
        near_one = algebra.power_series(small, binomials.__getitem__)
        return algebra.scaled(near_one, times(first, power), front)

    def _composed(
        self, function: Any, fixed: tuple[Formula, ...], argument: Formula, b: sp.Symbol
    ) -> Series:
        """A smooth function of a series. `fixed` are its other arguments, which are constants."""
        known, series = self._smooth[function], self._series(argument)
        for exponent, c in series.terms:
            if self.algebra.compare(exponent) >= 0:
                break
            if known.at_infinity and self.lead(as_formula(c)):
                formula, power = known.at_infinity(self.length, *fixed)
                main = self._series_in(self.in_basis(formula.xreplace({ARGUMENT: argument})), b)
                return self.algebra.add(main, Series((), times(exponent, as_exact(power))))
        # A function with no expansion at infinity is only ever given a bounded argument.
        _, centre, small = self._by_size(series)
        if known.at_zero and self.lead(centre) is None:
            at_zero = known.at_zero
            return self.algebra.power_series(small, lambda j: as_exact(at_zero(j)))

        def coefficient(j: int) -> Exact:
            formula = _taylor_coefficient(function(*fixed, ARGUMENT), j)
            return as_exact(self.in_basis(formula.xreplace({ARGUMENT: centre})))

        return self.algebra.power_series(small, coefficient)


@cache
def _taylor_coefficient(formula: Formula, j: int) -> Formula:
    return formula if j == 0 else _taylor_coefficient(formula, j - 1).diff(ARGUMENT) / j


def _product(a: Lead, b: Lead) -> Lead:
    powers = {
        x: plus(a.monomial.get(x, ZERO), b.monomial.get(x, ZERO)) for x in a.monomial | b.monomial
    }
    return Lead({x: p for x, p in powers.items() if p != 0}, a.coefficient * b.coefficient)


def _log_in_primes(c: Formula) -> Formula:
    """So that the logarithms of 4 and of 2 are seen to be related."""
    logarithm = SAFELY[sp.log](c)
    is_small = c.is_Rational and max(c.p, c.q) <= 100
    if not is_small:
        return logarithm
    primes: Formula = sp.factorrat(c)
    return sp.Add(*(power * sp.log(prime) for prime, power in primes.items()))


def _as_powers(exponent: Formula) -> Formula:
    """exp(exponent), with 4^n for exp(n log 4)."""
    result = sp.S.One
    for term in summands(exponent):
        logs = [factor for factor in multiplicands(term) if isinstance(factor, sp.log)]
        result *= logs[0].args[0] ** (term / logs[0]) if len(logs) == 1 else sp.exp(term)
    return result
