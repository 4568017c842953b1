"""Inverses of increasing sequences: the integers F(z) and r_n, and the real inverse behind them.

The real inverse solves closed_form(t) = z. F is its ceiling, and r_n is its floor. A closed form
that oscillates has none.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import sympy as sp
from flint import arb, fmpz
from sympy.functions.combinatorial.numbers import stirling

from ..errors import InputError
from ..exact.balls import floor, to_float
from ..exact.decimals import Scalar
from ..exact.formula import number
from ..exact.implicit import Crossing
from ..exact.inputs import whole_number
from ..exact.monotone import first_true
from ..exact.powers import Held
from .elementwise import Array, elementwise, is_array
from .expansion import Expansion
from .guessed import marked
from .sequence import GrowthSequence
from .truncated import unit_power

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Inverse:
    """F(z) = min{integer t >= 0: f(t) >= z}, for an increasing sequence f.

    >>> from cascadelab.theory import Lattice
    >>> F = Lattice(1).F
    >>> F(100), F(101), F.expansion(2)
    (9, 10, sqrt(z) - 1)
    """

    _argument = "z"

    def __init__(self, name: str, sequence: GrowthSequence) -> None:
        self.name, self.sequence, self.evidence = name, sequence, sequence.evidence
        self.variable = sp.Symbol(self._argument)

    def __repr__(self) -> str:
        if not self.sequence.has_formula or self.sequence.is_bounded:
            return f"{self.name}, the inverse of {self.sequence}"
        return f"{self.name}({self.variable}) ~ {self.leading_term}  [{self.evidence}]"

    @overload
    def __call__(self, z: Scalar) -> int: ...
    @overload
    def __call__(self, z: Array) -> NDArray[Any]: ...
    def __call__(self, z: Any) -> int | NDArray[Any]:
        """Return the exact integer for any real z, or an array of them for an array."""
        return elementwise(self._integer, z) if is_array(z) else self._integer(z)

    def _integer(self, z: Scalar) -> int:
        t = self._first_reaching(-floor(-number(z, "z")))
        return marked(t, t, self.sequence.fit)

    @cached_property
    def is_smooth(self) -> bool:
        """Whether there is a real inverse."""
        sequence = self.sequence
        if sequence.series.symbols:
            return True
        if not sequence.has_formula or sequence.is_bounded:
            return False
        return not any(monomial.oscillates for monomial in sequence.monomials())

    def real(self, z: Scalar) -> Any:
        """The real t at which the closed form equals z, as an expression for `certify`."""
        value, sequence = number(z, self._argument), self.sequence
        if not self.is_smooth:
            raise InputError(f"{sequence.name} has no smooth closed form, and so no real inverse")
        t = self._first_reaching(-floor(-value))
        if t >= sequence.valid_from and value == sequence.integer_at(t):
            return sp.Integer(t)
        if t <= sequence.valid_from:
            raise InputError(
                f"the real inverse of {sequence.name} starts at "
                f"{self.variable} = {sequence.name}({sequence.valid_from})"
            )
        s = sp.Dummy("t")
        excess = sp.Add(*(m.expr for m in sequence.monomials())).subs(sequence.variable, s) - value
        return Crossing(sp.Lambda(s, excess), t - 1, t)

    @cached_property
    def closed_form(self) -> Any | None:
        """The real inverse as a formula in `variable`, or None where it has no simple one."""
        if not self._is_elementary:
            return None
        z, lead = self.variable, self.sequence.lead
        if lead.rate == 1:
            if lead.degree not in (1, 2):
                return None
            equation: Any = sp.Poly(self.sequence.closed_form - z, self.sequence.variable)
            a, b, c = equation.nth(2), equation.nth(1), equation.nth(0)
            return sp.expand((sp.sqrt(sp.factor(b**2 - 4 * a * c)) - b) / (2 * a) if a else -c / b)
        A, q, log_q = lead.coefficient, lead.rate, sp.log(lead.rate)
        B, C = self._linear_part
        if B == 0:
            return sp.log(sp.factor((z + C) / A)) / log_q
        # A q^t - B t - C = z has two solutions, and the larger lies on branch -1.
        # The base is held, or putting z = 1e20 would have sympy compute q^(-1e20) exactly.
        shift: Any = sp.factor((z + C) / B)
        return -shift - sp.LambertW(sp.factor(-A / B) * log_q * Held(q) ** -shift, -1) / log_q

    @property
    def leading_term(self) -> Any:
        """The term to which both the integer and the real inverse are asymptotic."""
        z, lead = self.variable, self.sequence.lead
        if self.sequence.is_bounded:
            return sp.oo
        if lead.rate == 1:
            return (z / lead.coefficient) ** (1 / lead.degree)
        return sp.log(z) / sp.log(lead.rate)

    def expansion(self, terms: Scalar = 3) -> Expansion:
        """The largest `terms` nonzero terms of the real inverse. Rounding it adds O(1)."""
        count = self.sequence.expansion_length(terms)
        exponential = self.sequence.lead.rate != 1
        if not self._is_elementary:
            return self._rough_expansion(count)
        expand = self._logarithmic_terms if exponential else self._power_terms
        # Symmetry cancels some terms (two in three on the plane), so more may be needed.
        for length in (count + 2, 2 * count + 2, 3 * count + 6):
            *found, (_, error) = expand(length)
            kept = [(term, size) for term, size in found if term != 0]
            if len(kept) > count:
                error = kept[count][1]
                break
            if self.closed_form == sp.Add(*(term for term, _ in kept)):
                error = sp.S.Zero
                break
        return Expansion(tuple(t for t, _ in kept[:count]), error, self.variable, self.evidence)

    @cached_property
    def _is_elementary(self) -> bool:
        """Whether the closed form is a polynomial, or A q^t - B t - C."""
        if not self.is_smooth or not self.sequence.series.is_rational:
            return self.is_smooth
        lead, *rest = self.sequence.monomials()
        linear = lead.degree == 0 and all(m.degree <= 1 for m in rest)
        return all(m.rate == 1 for m in rest) and (lead.rate == 1 or linear)

    def _rough_expansion(self, count: int) -> Expansion:
        """Expand the integer inverse, down to the O(1) error that its rounding causes."""
        z, lead, terms, error = self.variable, self.sequence.lead, [self.leading_term], sp.S.One
        if lead.rate != 1 and lead.degree:
            if count > 1:
                terms.append(-lead.degree * sp.log(sp.log(z)) / sp.log(lead.rate))
            else:
                error = sp.log(sp.log(z))
        return Expansion(tuple(terms), error, z, self.evidence)

    def _power_terms(self, count: int) -> list[tuple[Any, Any]]:
        """Terms and their sizes for z = c t^p A(1/t), by Lagrange's formula in w = (z/c)^(1/p):

        t = w - a_1/p - sum over n >= 1 of [u^(n+1)] A(u)^(n/p) / (n w^n).
        """
        series, z, w = self.sequence.series, self.variable, self.leading_term
        lead, field = self.sequence.lead, series.field if series.symbols else sp.QQ
        p, A = lead.degree, [field.zero] * count
        for m in self.sequence.monomials(count):
            if (i := int(p - m.degree)) < count:
                A[i] = field.convert(sp.powsimp(m.coefficient / lead.coefficient))
        b = [field.one, -A[1] / field.convert(p)]
        for n in range(1, count - 1):
            b.append(-unit_power(A[: n + 2], n / field.convert(p))[-1] / n)
        return [
            (sp.factor(field.to_sympy(b_i)) * w ** (1 - i), z ** ((1 - i) / p))
            for i, b_i in enumerate(b)
        ]

    def _logarithmic_terms(self, count: int) -> list[tuple[Any, Any]]:
        """Terms and their sizes for z = A q^t - B t - C.

        With L = log(z/A)/log q this reads t = L + log(1 + (B t + C)/z)/log q. Lagrange's formula
        and the Stirling numbers of log(1 + y)^n give a polynomial in B L + C at each power of 1/z.
        """
        z, lead = self.variable, self.sequence.lead
        log_q, (B, C) = sp.log(lead.rate), self._linear_part
        P = B * sp.log(z / lead.coefficient) / log_q + C
        terms = [(sp.log(z) / log_q, sp.log(z)), (-sp.log(lead.coefficient) / log_q, sp.S.One)]
        for j in range(1, count - 1):
            parts = (
                sp.Rational(stirling(j, n, kind=1, signed=True), math.factorial(j - n + 1))
                / log_q**n
                * B ** (n - 1)
                * P ** (j - n + 1)
                for n in range(1, j + 1)
            )
            terms.append((sp.Add(*parts) / z**j, ((sp.log(z) if B != 0 else 1) / z) ** j))
        return terms

    @property
    def _linear_part(self) -> tuple[Any, Any]:
        """B and C in a closed form A q^t - B t - C."""
        lower = {m.degree: -m.coefficient for m in self.sequence.monomials()[1:]}
        return lower.get(sp.S.One, sp.S.Zero), lower.get(sp.S.Zero, sp.S.Zero)

    def _first_reaching(self, target: int) -> int:
        """Find the least t whose term is at least `target`, starting from the leading term."""
        if symbols := self.sequence.series.symbols:
            raise InputError(
                f"a value of {self.name} needs a number in place of {min(map(str, symbols))}; "
                "its expansion works with symbols"
            )
        sequence = self.sequence
        if target <= sequence.integer_at(0):
            return 0
        if sequence.known is not None:
            if target > sequence.integer_at(sequence.known - 1):
                raise sequence.series.unknown(f"this value of {self.name}")
            return bisect_left(sequence.series.values, target)
        lead = sequence.lead
        if sequence.is_bounded:
            if target > lead.coefficient:
                raise InputError(f"{sequence.name} never passes {lead.coefficient}")
            guess = 0
        elif lead.rate == 1:
            scaled = fmpz(target * lead.coefficient.q // lead.coefficient.p)
            guess = int(scaled.root(int(lead.degree)))
        else:
            log_ratio = arb(target).log() - self._logs[0]
            guess = int(float(log_ratio) / self._logs[1])
        return first_true(lambda t: sequence.integer_at(t) >= target, max(guess, 0))

    @cached_property
    def _logs(self) -> list[float]:
        """The logarithms of the leading term's coefficient and of its rate."""
        lead = self.sequence.lead
        return [math.log(to_float(lead.coefficient)), math.log(to_float(lead.rate))]


class Radius(Inverse):
    """r_n = max{r: |N(r)| <= n}, the radius of the largest ball with at most n vertices."""

    _argument = "n"

    @overload
    def __call__(self, n: Scalar) -> int: ...
    @overload
    def __call__(self, n: Array) -> NDArray[Any]: ...
    def __call__(self, n: Any) -> int | NDArray[Any]:  # pyright: ignore[reportIncompatibleMethodOverride]
        """Return the radius for a whole number n >= 1, or an array of radii for an array."""
        return super().__call__(n)

    def _integer(self, z: Scalar) -> int:
        beyond = self._first_reaching(whole_number(z, "n", 1) + 1)
        return marked(beyond - 1, beyond, self.sequence.fit)
