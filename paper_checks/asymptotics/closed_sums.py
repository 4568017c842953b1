"""Exact values of sums, for the families of terms that have one.

`sign` gives the sign of a formula in the other variables, and `sign_within` its sign over the range
of the index. Either gives None where it cannot tell, and then no closed form is returned.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import sympy as sp

from ..symbolic.numbers import SAFELY, Formula, degree, multiplicands, substitute, summands
from ..symbolic.signs import factors_of, fraction
from ..symbolic.special import Hurwitz

Sign: TypeAlias = Callable[[Formula], int | None]
_HIGHEST_DEGREE = 40


@dataclass(frozen=True)
class Summation:
    """The index runs from `low` to `high`, which may be infinite. The range may be empty."""

    index: sp.Symbol
    low: Formula
    high: Formula
    sign: Sign
    sign_within: Sign
    is_nonzero: Callable[[Formula], bool]

    def of(self, term: Formula) -> Formula | None:
        """The sum of this term, if it has a closed form and converges."""
        i = self.index
        if i not in term.free_symbols:
            return None if self.high.is_infinite else term * (self.high - self.low + 1)
        factor, term = term.as_independent(i, as_Add=False)
        for method in (self._geometric, self._rational, self._logarithm, self._hypergeometric):
            if (found := method(term)) is not None:
                return factor * found
        if (parts := sp.expand_mul(term)).is_Add:
            sums: list[Formula] = [self.of(part) for part in parts.args]
            return None if None in sums else factor * sp.Add(*sums)
        return None

    def _split_ratio(self, term: Formula) -> tuple[Formula, Formula]:
        """As ratio^i times the rest."""
        i, ratio, rest = self.index, sp.S.One, sp.S.One
        for factor in multiplicands(term):
            base, exponent = factor.as_base_exp()
            line = _as_line(exponent, i) if i not in base.free_symbols else None
            if line is None:
                rest *= factor
            else:
                ratio *= SAFELY[sp.Pow](base, line[0])
                rest *= SAFELY[sp.Pow](base, line[1])
        return ratio, rest

    def _geometric(self, term: Formula) -> Formula | None:
        """P(i) r^i has the antidifference Q(i) r^i, for a polynomial Q."""
        i, (ratio, rest) = self.index, self._split_ratio(term)
        if not _is_polynomial(rest, i):
            return None
        is_one = self.sign(ratio - 1) == 0
        if not (is_one or self.is_nonzero(ratio - 1)):
            return None
        if self.high.is_infinite and self.sign(1 - ratio**2) != 1:
            return None
        if is_one:
            coefficients = enumerate(reversed(sp.Poly(rest, i).all_coeffs()))
            ratio = sp.S.One
            antidifference = sp.Add(
                *(c * sp.bernoulli(k + 1, i) / (k + 1) for k, c in coefficients)
            )
        else:
            # (r E - 1)^-1 is a finite series in the difference operator E - 1.
            antidifference, difference, weight = sp.S.Zero, rest, 1 / (ratio - 1)
            while difference != 0:
                antidifference += weight * difference
                difference = sp.expand(difference.xreplace({i: i + 1}) - difference)
                weight *= -ratio / (ratio - 1)

        def at(m: Formula) -> Formula:
            if m.is_infinite:
                return sp.S.Zero
            return sp.factor(antidifference.xreplace({i: m})) * SAFELY[sp.Pow](ratio, m)

        return at(self.high + 1) - at(self.low)

    def _rational(self, term: Formula) -> Formula | None:
        """A power of a linear function, or partial fractions of them, perhaps with (-1)^i."""
        i, (ratio, rest) = self.index, self._split_ratio(term)
        if ratio not in (1, -1):
            return None
        factor, shape = rest.as_independent(i, as_Add=False)
        pieces = [shape]
        if not (shape.is_Pow and _as_line(shape.base, i)) and shape.is_rational_function(i):
            if degree(sp.denom(sp.together(shape)), i) > _HIGHEST_DEGREE:
                return None
            pieces = summands(sp.apart(shape, i))
        total, divergent = sp.S.Zero, sp.S.Zero
        for piece in pieces:
            c, power = piece.as_independent(i, as_Add=False)
            base, exponent = power.as_base_exp()
            if _is_polynomial(power, i):
                found = self._geometric(power * ratio**i)
            elif (line := _as_line(base, i)) and i not in exponent.free_symbols:
                found = self._power(*line, -exponent, alternates=ratio == -1)
                divergent += c / line[0] if ratio == 1 and self.sign(exponent + 1) == 0 else 0
            else:
                return None
            if found is None or not self._has_no_pole(c):
                return None
            total += c * found
        if self.high.is_infinite and sp.cancel(divergent) != 0:
            return None
        return factor * total

    def _has_no_pole(self, c: Formula) -> bool:
        """Partial fractions fail at the parameters for which two poles meet."""
        return self.is_nonzero(sp.denom(sp.together(c)))

    def _power(
        self, slope: Formula, offset: Formula, s: Formula, *, alternates: bool
    ) -> Formula | None:
        """The sum of (slope i + offset)^-s. To infinity with s = 1, less its divergent part."""
        run = self._unit_steps(slope, offset)
        if run is None or (not s.is_integer and run[3] < 0) or (pole := self.sign(s - 1)) is None:
            return None
        first, last, step, side = run
        if last.is_infinite and (self.sign(s) != 1 if alternates else pole < 0):
            return None

        def tail(z: Formula) -> Formula:
            return -SAFELY[sp.polygamma](0, z) if pole == 0 else Hurwitz(s, z)

        def alternating_tail(z: Formula) -> Formula:
            return (tail(z / 2) - tail((z + 1) / 2)) / SAFELY[sp.Pow](sp.Integer(2), s)

        if not alternates:
            total = tail(first) - (0 if last.is_infinite else tail(last + 1))
        elif self.sign(slope) == side:
            beyond = 0 if last.is_infinite else (-1) ** self.high * alternating_tail(last + 1)
            total = (-1) ** self.low * alternating_tail(first) + beyond
        else:
            return None
        return total * SAFELY[sp.Pow](side * step, -s)

    def _unit_steps(
        self, slope: Formula, offset: Formula
    ) -> tuple[Formula, Formula, Formula, int] | None:
        """As side * step * z, where z > 0 goes from a first to a last value in steps of 1."""
        side, direction = self.sign_within(slope * self.index + offset), self.sign(slope)
        if not side or not direction or (self.high.is_infinite and side != direction):
            return None
        step = direction * slope
        low, high = (side * direction * (m + offset / slope) for m in (self.low, self.high))
        high = sp.oo if self.high.is_infinite else high
        return (low, high, step, side) if side == direction else (high, low, step, side)

    def _logarithm(self, term: Formula) -> Formula | None:
        """The logarithm of a product of powers of linear functions gives gamma functions."""
        if not isinstance(term, sp.log):
            return None
        if self.high.is_infinite:
            return self._infinite_product(term.args[0])
        i, total, count = self.index, sp.S.Zero, self.high - self.low + 1
        for factor in factors_of(sp.together(term.args[0])):
            base, exponent = factor.as_base_exp()
            if i not in base.free_symbols:
                side, times = self.sign(base), self.of(exponent)
                if not side or times is None:
                    return None
                total += times * SAFELY[sp.log](side * base)
                continue
            line = _as_line(base, i)
            if not line or i in exponent.free_symbols or not (run := self._unit_steps(*line)):
                return None
            first, last, step, _ = run
            gammas = SAFELY[sp.loggamma](last + 1) - SAFELY[sp.loggamma](first)
            total += exponent * (gammas + count * SAFELY[sp.log](step))
        return total

    def _infinite_product(self, factor: Formula) -> Formula | None:
        """The logarithm of a product of rational factors 1 + O(1/i^2): a quotient of gammas."""
        i = self.index
        if not factor.is_rational_function(i):
            return None
        top, bottom = fraction(factor - 1)
        if degree(top, i) > degree(bottom, i) - 2 or degree(bottom, i) > _HIGHEST_DEGREE:
            return None
        total = sp.S.Zero
        for part in factors_of(sp.together(factor)):
            base, exponent = part.as_base_exp()
            if i not in base.free_symbols:
                continue
            _, *lower = sp.Poly(base, i).monic().all_coeffs()
            z = self.low + lower[0] / len(lower)
            if len(lower) == 1 and self.sign(z) == 1:
                total -= exponent * SAFELY[sp.log](SAFELY[sp.gamma](z))
            elif len(lower) == 2 and (2 * z).is_Integer and 0 <= z <= _HIGHEST_DEGREE:
                if self.sign(height := lower[1] - lower[0] ** 2 / 4) != 1:
                    return None
                total -= exponent * SAFELY[sp.log](_gamma_squared(z, sp.sqrt(height)))
            else:
                return None
        return total

    def _hypergeometric(self, term: Formula) -> Formula | None:
        """The series of exp, of log and of the binomial theorem, each also times a polynomial."""
        i = self.index
        weight = sp.Mul(*(f for f in multiplicands(term) if _is_polynomial(f, i)))
        core = term / weight
        if not (self.low.is_Integer and 0 <= self.low <= _HIGHEST_DEGREE) or core == 1:
            return None
        ratio, rest = self._split_ratio(core)
        if rest * i == (c := rest.xreplace({i: 1})) and weight == 1 and self.low >= 1:
            if self.high.is_infinite and self.sign(1 - ratio**2) == 1:
                head = sp.Add(*(ratio**k / k for k in range(1, self.low)))
                return c * (-SAFELY[sp.log](1 - ratio) - head)
            return None
        first = substitute(rest, {i: sp.S.Zero})
        if not rest.has(sp.factorial) or first == 0 or first.has(sp.nan, sp.zoo):
            return None
        step = sp.factor(sp.combsimp(rest.xreplace({i: i + 1}) / rest) * (i + 1))
        x = sp.Dummy("x", positive=True)
        if i not in step.free_symbols and self.high.is_infinite:
            series, ratio = sp.exp(x), ratio * step
        elif (
            not self.high.is_infinite
            and i not in (c := sp.cancel(step / (self.high - i))).free_symbols
        ):
            series, ratio = (1 + x) ** self.high, ratio * c
            if weight != 1 and not self.is_nonzero(1 + ratio):
                return None
        else:
            return None
        total = sp.S.Zero
        for k in range(degree(weight, i) + 1):
            total += weight.xreplace({i: 0}) * x**k * series.diff(x, k) / math.factorial(k)
            weight = sp.expand(weight.xreplace({i: i + 1}) - weight)
        head = sp.Add(*(substitute(term, {i: sp.Integer(k)}) for k in range(self.low)))
        return first * substitute(sp.factor(total), {x: ratio}) - head


def _gamma_squared(x: Formula, y: Formula) -> Formula:
    """|gamma(x + i y)|^2, for a whole or half-whole x."""
    if x >= 1:
        return ((x - 1) ** 2 + y**2) * _gamma_squared(x - 1, y)
    rising, falling = SAFELY[sp.exp](sp.pi * y), SAFELY[sp.exp](-sp.pi * y)
    return 2 * sp.pi / (rising + falling if x else y * (rising - falling))


def _as_line(expr: Formula, i: sp.Symbol) -> tuple[Formula, Formula] | None:
    """The slope and the offset of a linear function that is not constant."""
    if not expr.is_polynomial(i) or i not in expr.free_symbols:
        return None
    slope = sp.expand(expr.diff(i))
    return None if i in slope.free_symbols or slope == 0 else (slope, expr.xreplace({i: 0}))


def _is_polynomial(expr: Formula, i: sp.Symbol) -> bool:
    powers = [p.exp for p in expr.atoms(sp.Pow) if i in p.base.free_symbols and p.exp.is_Integer]
    return bool(expr.is_polynomial(i)) and sum(powers) <= _HIGHEST_DEGREE
