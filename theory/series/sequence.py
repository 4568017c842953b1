"""Counting sequences: exact terms, closed form and expansion, all from a generating function."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import sympy as sp
from flint import arb

from ..errors import InputError
from ..evidence import Evidence
from ..exact.balls import to_float
from ..exact.decimals import Scalar
from ..exact.formula import exact
from ..exact.inputs import whole_number
from . import monomials
from .elementwise import Array, elementwise, is_array
from .expansion import MAX_SYMBOLIC_TERMS, MAX_TERMS, Expansion
from .fitting import Terms
from .guessed import marked, marked_terms
from .monomials import Monomial
from .rational import Fit

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_LISTED = 100_000
MAX_LISTED_SYMBOLIC = 60
MAX_RESULT_DIGITS = 30_000_000
_ALWAYS_SMALL_UP_TO = 100  # Terms up to this t need no check of their size.
_EXPANSION_BUDGET, _EXPANSION_BASE = 1000, 20


class GrowthSequence:
    """A sequence a(0), a(1), ... of counts. Call it for a term, or for an array of terms.

    >>> from cascadelab.theory import RegularTree
    >>> f = RegularTree(3).f
    >>> f(5), f.closed_form, f.leading_term
    (177, 6*2**t - 2*t - 5, 6*2**t)
    """

    variable = monomials.t

    def __init__(self, name: str, series: Any) -> None:
        """`series` is a RationalSeries, a GeneratingFunction with symbols, or Terms."""
        self.name, self.series = name, series
        self.evidence: Evidence = series.evidence
        self.fit: Fit | None = series.fit
        self.known = len(series.values) if isinstance(series, Terms) else None
        """The number of terms that are known, or None if a formula gives them all."""

    @property
    def has_formula(self) -> bool:
        """False if only the first `known` terms are known."""
        return self.known is None

    def __reduce__(self) -> Any:
        return type(self), (self.name, self.series)

    def __repr__(self) -> str:
        if not self.has_formula:
            return f"{self.name}(t) is known for t < {self.known}  [{self.evidence}]"
        formula = f"{self.name}(t) = {self.closed_form}"
        searched = f": the search reached t = {self.fit.reach:,}" if self.fit else ""
        return f"{formula} for t >= {self.valid_from}  [{self.evidence}{searched}]"

    @overload
    def __call__(self, t: Scalar) -> Any: ...
    @overload
    def __call__(self, t: Array) -> NDArray[Any]: ...
    def __call__(self, t: Any) -> Any:
        """Return the term at t, or an array of terms for an array of times.

        A term is an int, or a formula if t or the topology holds a symbol.
        """
        return elementwise(self._term, t) if is_array(t) else self._term(t)

    def _term(self, t: Scalar) -> Any:
        index = exact(t, "t")
        if index.free_symbols:
            return self._at_symbol(index)
        step = whole_number(index, "t")
        if not self.series.symbols:
            self._check_size(step, 1)
            return marked(self.integer_at(step), step, self.fit)
        if step < (self.valid_from if self.series.is_rational else MAX_LISTED_SYMBOLIC):
            return self.terms(step + 1)[-1]
        return self.closed_form.subs(self.variable, step)

    def terms(self, count: Scalar) -> list[Any]:
        """The first `count` terms, from t = 0."""
        series = self.series
        most = MAX_LISTED_SYMBOLIC if series.symbols else MAX_LISTED
        count = whole_number(count, "the number of terms", most=most)
        if series.symbols:
            return [sp.factor(series.field.to_sympy(a)) for a in series.coefficients(count)]
        self._check_size(count, count)
        return marked_terms(series.coefficients(count), self.fit)

    @property
    def generating_function(self) -> Any:
        """The sum of a(t) x^t, as a sympy expression."""
        return self._formula.expr

    @property
    def valid_from(self) -> int:
        """The closed form holds from this t on."""
        return self._formula.valid_from

    @property
    def closed_form(self) -> Any:
        """A formula in `variable`; a finite sum when the dimension is a symbol."""
        return self._formula.closed_form

    @cached_property
    def lead(self) -> Monomial:
        """The fastest-growing monomial. If several tie, it is the one that does not oscillate."""
        return self.monomials(1)[0]

    @property
    def leading_term(self) -> Any:
        """The term to which a(t) is asymptotic, with its constant."""
        return sp.Add(*(monomial.expr for monomial in self._formula.dominant))

    @property
    def is_bounded(self) -> bool:
        return self.has_formula and self.lead.rate == 1 and self.lead.degree == 0

    def expansion(self, terms: Scalar = 3) -> Expansion:
        """The largest `terms` nonzero terms as t grows."""
        count = self.expansion_length(terms)
        found = self.monomials(count + 1)
        # A sum over complex rates is no simpler than the closed form, so it ends the expansion.
        count = next(
            (i for i, m in enumerate(found) if i and m.coefficient.has(monomials.over_roots)), count
        )
        error = sum((m.order for m in found[count : count + 1]), sp.S.Zero)
        return Expansion(tuple(m.expr for m in found[:count]), error, self.variable, self.evidence)

    def expansion_length(self, terms: Scalar) -> int:
        """Read the number of terms wanted in an expansion, and refuse one that is too large."""
        if self.series.symbols:
            most = MAX_SYMBOLIC_TERMS
        else:
            # The inverse's coefficients get longer as the degree rises, so fewer are allowed.
            degree = int(self.lead.degree) if self.has_formula else 0
            most = min(MAX_TERMS, _EXPANSION_BUDGET // (degree + 1) + _EXPANSION_BASE)
        return whole_number(terms, "the number of terms in an expansion", 1, most)

    def monomials(self, count: int | None = None) -> list[Monomial]:
        """The nonzero terms of the closed form, largest first; at most `count` of them."""
        return self._formula.monomials(count)

    def integer_at(self, t: int) -> int:
        """Return the term at t of a sequence without symbols, quickly and without checking t."""
        return self.series.integer_at(t)

    def enclose_at(self, t: int | arb) -> arb:
        """Enclose the term at t in a ball, for when it has too many digits to write out."""
        return self._formula.enclose_at(t)

    @property
    def _formula(self) -> Any:
        if not self.has_formula:
            raise self.series.unknown(f"a formula for {self.name}")
        return self.series

    def _at_symbol(self, t: sp.Expr) -> sp.Expr:
        """A formula that holds at every t, including those before `valid_from`."""
        early = [(term, sp.Eq(t, s)) for s, term in enumerate(self.terms(self.valid_from))]
        return sp.Piecewise(*early, (self.closed_form.subs(self.variable, t), True))

    def _check_size(self, t: int, count: int) -> None:
        if t <= _ALWAYS_SMALL_UP_TO or not self.has_formula:
            return
        digits = int(self.lead.degree) * math.log10(t + 1)
        digits += min(t, 10**12) * math.log10(to_float(self.lead.rate))
        if digits * count > MAX_RESULT_DIGITS:
            raise InputError(
                f"these values of {self.name} would pass the limit of {MAX_RESULT_DIGITS:,} "
                "digits; use the closed form"
            )
