"""The base class of channels: Q0 is a signal's law before the cascade arrives, and Q1 after.

With L = dQ1/dQ0, every constant comes from the moments of L under Q0:

    psi(s) = log E_Q0[L^s].

Each is an exact sympy expression, which `numerics.certify` turns into digits.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from decimal import Context
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

import sympy as sp
from sympy.logic.boolalg import BooleanAtom

from ..errors import InputError, Undecided, quoted
from ..evidence import Evidence
from ..exact.balls import sign
from ..exact.decimals import Scalar
from ..exact.formula import exact
from ..exact.implicit import Supremum
from ..exact.inputs import whole_number
from ..exact.powers import bit_size, exponential
from ..exact.quadrature import resolved
from .own_psi import OwnPsi

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Formula: TypeAlias = Any
"""An exact sympy expression. sympy's own annotations would need a cast at most operators."""

MAX_PARAMETER_DIGITS = 1_000
SAME_LAWS = "Q0 and Q1 are the same law, so the signals say nothing about the source"


@runtime_checkable
class HasSignals(Protocol):
    """The two methods that let a subclass of `Channel` be simulated and observed."""

    def sample(self, rng: np.random.Generator, affected: bool, size: int) -> NDArray[np.floating]:
        """Draw `size` independent signals with `rng`: from Q1 if `affected`, and else from Q0."""
        ...

    def log_ratio(self, signals: NDArray[np.floating]) -> NDArray[np.floating]:
        """log L at each signal, or NaN where the signal is impossible."""
        ...


class Channel(ABC):
    """A pair of distinct, mutually absolutely continuous laws.

    A subclass defines `parameters` and `finite_psi`, which give it constants and bounds. If psi
    can be infinite, `_finite_where` must say where. To be simulated and observed, the subclass
    also defines `sample(rng, affected, size)` and `log_ratio(signals)`, as in docs/channels.md.
    """

    evidence = Evidence.PROVED
    most_digits: int | None = None
    """If psi is computed in doubles, the number of digits that its constants are good for."""
    parameters: tuple[Formula, ...]
    _infinity: Formula = sp.oo

    def __init_subclass__(cls) -> None:
        """Refuse a new psi under a built-in family, whose other formulas would then be wrong."""
        super().__init_subclass__()
        family = _family(cls)
        if family is not Channel and cls.finite_psi is not family.finite_psi:
            raise InputError(
                f"{cls.__name__} changes psi, but would inherit the formulas and the signals of "
                f"{family.__name__}; make it a subclass of Channel instead"
            )

    def __setattr__(self, name: str, value: object) -> None:
        """Refuse an assignment that changes psi once it has been used."""
        if "_own_psi" not in vars(self) or not hasattr(self, name):
            super().__setattr__(name, value)
            return
        earlier = getattr(self, name)
        super().__setattr__(name, value)
        try:
            self.require_unchanged()
        except InputError:
            super().__setattr__(name, earlier)
            raise

    def require_unchanged(self) -> None:
        """Raise InputError if psi has changed since its first use, whose results are remembered.

        That happens if a subclass reads a variable that has since been given another value.
        """
        if "_own_psi" in vars(self) and self.finite_psi(self._s) != self._own_psi.formula:
            raise InputError(
                f"the psi of {self} may not change once it has been used; make a new channel"
            )

    @cached_property
    def _conditions(self) -> list[Formula]:
        return _declared_signs(self.symbols)

    @cached_property
    def _s(self) -> Formula:
        """The variable of psi."""
        names = {symbol.name for symbol in self.symbols}
        return sp.Dummy("s", real=True) if "s" in names else sp.Symbol("s", real=True)

    @cached_property
    def _own_psi(self) -> OwnPsi:
        return OwnPsi(self.finite_psi(self._s), self._s, type(self).__name__)

    def _check_own_psi(self, point: Formula = sp.S.One) -> None:
        """Refuse a user's formula that cannot be psi all the way from 0 and 1 to this point."""
        if _family(type(self)) is Channel:
            self._own_psi.check_up_to(point)

    @abstractmethod
    def finite_psi(self, s: Formula) -> Formula:
        """The formula for psi(s) where it is finite, which it always is from 0 to 1."""

    def _finite_where(self, s: Formula) -> list[Formula]:
        """Quantities that are all positive exactly where psi(s) is finite."""
        return []

    def _largest_log_ratio(self, direction: int) -> Formula:
        """The essential supremum of direction * log L."""
        raise Undecided(f"the supremum of L is not computed for {self}")

    def _tidy(self, expr: Formula) -> Formula:
        """An equal expression that is easier to read."""
        return collect_logs(expr)

    @cached_property
    def symbols(self) -> set[Formula]:
        """The symbols in the parameters, to substitute for."""
        return sp.Tuple(*self.parameters).free_symbols

    @property
    def conditions(self) -> tuple[Formula, ...]:
        """The relations on the real `symbols` that make this a valid channel.

        Every formula holds wherever they all do. No other sign is assumed.

        >>> from cascadelab.theory import Poisson
        >>> Poisson(1, "1 + h").conditions
        (h + 1 > 0, Ne(h, 0))
        """
        return tuple(self._conditions)

    def __str__(self) -> str:
        name = type(self).__name__
        return f"{name}({spelled(self.parameters)})" if self.parameters else name

    def __repr__(self) -> str:
        return f"<channel {self}>"

    def psi(self, s: Scalar) -> Formula:
        """log E_Q0[L^s], which may be infinite."""
        point = self._argument(s, "s")
        diverges = [(-quantity, True, self._infinity) for quantity in self._finite_where(point)]
        psi = _cases(*diverges, otherwise=self.finite_psi, at=point)
        self._check_own_psi(sp.S.One if psi is self._infinity or point.free_symbols else point)
        return self._tidy(psi) if self.symbols and point.is_Integer else psi

    def has_moment(self, s: Formula) -> bool:
        """Whether psi is finite at the number s."""
        if is_finite := all(sign(quantity) > 0 for quantity in self._finite_where(s)):
            self._check_own_psi(sp.S(s))
        return is_finite

    @cached_property
    def kl_10(self) -> Formula:
        """KL(Q1 || Q0) = psi'(1)."""
        return self._slope(1, 1)

    @cached_property
    def kl_01(self) -> Formula:
        """KL(Q0 || Q1) = -psi'(0)."""
        return self._slope(0, -1)

    @cached_property
    def D(self) -> Formula:
        """The sum of the two KL divergences, (7.10)."""
        return self._tidy(self.kl_10 + self.kl_01)

    def renyi(self, order: Scalar, *, reverse: bool = False) -> Formula:
        """The Renyi divergence of Q1 from Q0, or the reverse, at an order from 0 to "inf"."""
        if order in (math.inf, sp.oo, "inf"):
            return self._largest_log_ratio(-1 if reverse else 1)
        a = self._argument(order, "the order")
        if not a.free_symbols and sign(a) < 0:
            raise InputError(f"the order must be at least 0, not {quoted(order)}")
        if not a.free_symbols and sign(a - 1) == 0:
            return self.kl_01 if reverse else self.kl_10
        return self.psi(1 - a if reverse else a) / (a - 1)

    @cached_property
    def bhattacharyya(self) -> Formula:
        """The Bhattacharyya distance -psi(1/2)."""
        return -self.psi(sp.S.Half)

    @cached_property
    def chernoff(self) -> Formula:
        """The Chernoff information: the maximum of -psi, which lies between 0 and 1."""
        return self._chernoff()

    def _chernoff(self) -> Formula:
        s = self._s
        self._check_own_psi()
        return Supremum(sp.Lambda(s, -self.finite_psi(s)), sp.Lambda(s, 1 - s))

    @cached_property
    def beta(self) -> Formula:
        """E_Q1[L], Lemma 7.1."""
        return _in_each_case(exponential, self.psi(2))

    @property
    def lambda_0(self) -> Formula:
        """E_Q0[L^2], Lemma 7.2. It equals beta."""
        return self.beta

    @cached_property
    def lambda_1(self) -> Formula:
        """E_Q1[L^2], Lemma 7.2."""
        return _in_each_case(exponential, self.psi(3))

    @property
    def lambda_(self) -> Formula:
        """max(lambda_0, lambda_1), which is lambda_1: Jensen gives lambda_1 >= beta^2."""
        return self.lambda_1

    @property
    def theta(self) -> Formula:
        """D / 2."""
        return self.D / 2

    @property
    def has_rate_function(self) -> bool:
        """False when D is infinite."""
        return resolved(self.D) != sp.oo

    def _need_rate_function(self) -> None:
        if not self.has_rate_function:
            raise InputError("D is infinite, so the rate function (7.11) is not defined")

    def I(self, x: Scalar) -> Formula:
        """The rate function (7.11): the supremum over s >= 0 of s (x - D) - psi(s) - psi(1 - s).

        >>> from cascadelab.theory import Gaussian
        >>> Gaussian(0, "mu").I("x")
        Piecewise((0, x <= 0), (x**2/(4*mu**2), True))
        """
        self._need_rate_function()
        point = self._argument(x, "x")
        if point == self.D:
            return 2 * self.bhattacharyya
        cases = [(-point, True, sp.S.Zero)]
        if (end := self._rate_at_end()) is not None:
            # Z_vu cannot fall below its least value, which it takes with positive probability.
            excess = point - self.D - self._largest_log_ratio(1) - self._largest_log_ratio(-1)
            cases += [(excess, False, sp.oo), (excess, True, end)]
        return _cases(*cases, otherwise=self._rate, at=point)

    def _rate(self, x: Formula) -> Formula:
        """I(x) where the supremum is attained at some s > 0."""
        s = self._s
        self._check_own_psi()
        objective = s * (x - self.D) - self.finite_psi(s) - self.finite_psi(1 - s)
        guard = sp.Min(1, *self._finite_where(s), *self._finite_where(1 - s), evaluate=False)
        return Supremum(sp.Lambda(s, objective), sp.Lambda(s, guard))

    def _rate_at_end(self) -> Formula | None:
        """The last finite value of I, for a channel whose log L is bounded."""
        return None

    @cached_property
    def I_theta(self) -> Formula:
        """The rate function at theta."""
        self._need_rate_function()
        return self._rate(self.theta)

    @property
    def C(self) -> Formula:
        """min(theta, I(theta)) of Section 8.2, which is always I(theta).

        I(theta) <= I(D), the Renyi divergence of order 1/2, and that is below both KL divergences.
        """
        return self.I_theta

    def a1(self, degree: Scalar = "k") -> Formula:
        """Lemma 5.2's constant on the regular tree: 1 / max(4 log beta, 24 k log lambda)."""
        k = self._argument(degree, "the degree")
        return self.a1_prime / (6 * (k if k.free_symbols else whole_number(k, "the degree", 3)))

    @cached_property
    def a1_prime(self) -> Formula:
        """Lemma 5.2's constant on lattices: 1 / (4 log max(beta, lambda))."""
        return _in_each_case(lambda psi: 1 / (4 * psi), self.psi(3))

    @property
    def a2(self) -> Formula:
        """Lemma 5.3's constant 4 / C."""
        return 4 / self.C

    @property
    def b2(self) -> Formula:
        """Lemma 5.3's constant C / 2."""
        return self.C / 2

    def _slope(self, s: int, direction: int) -> Formula:
        """direction * psi'(s), which at s = 0 or 1 is a KL divergence."""
        self._check_own_psi()
        return self._tidy(direction * self.finite_psi(self._s).diff(self._s).subs(self._s, s))

    def _argument(self, value: Scalar, name: str) -> Formula:
        """Read an argument, in which a typed name may mean one of the channel's own symbols."""
        return with_symbols(exact(value, name), self.symbols)

    def _require(self, condition: Formula, quantity: Formula, reason: str) -> None:
        """Check `condition(quantity, 0)`, or record it where symbols leave it open."""
        if quantity.free_symbols:
            holds = condition(self._without_positive_factors(quantity), 0)
            if isinstance(decided := with_real_symbols(holds), BooleanAtom):
                holds = decided
        else:
            holds = condition(sign(quantity), 0)
        if holds == sp.false:
            raise InputError(reason)
        if holds != sp.true and holds not in self._conditions:
            self._conditions.append(holds)

    def _require_a_difference(self, differences: list[Formula]) -> None:
        """Require that the differences between the two laws' parameters are not all zero."""
        if any(not gap.free_symbols and sign(gap) != 0 for gap in differences):
            return
        product: Formula = sp.factor(sp.Add(*(gap**2 for gap in differences)))
        bases = (factor.as_base_exp()[0] for factor in sp.Mul.make_args(sp.numer(product)))
        self._require(sp.Ne, sp.Mul(*bases), SAME_LAWS)

    def _without_positive_factors(self, quantity: Formula) -> Formula:
        """A simpler quantity that has the same sign, given the conditions so far."""
        positive = [c.lhs for c in self._conditions if c.rel_op == ">"]
        product: Formula = sp.factor(quantity)
        kept = sp.S.One
        for factor in sp.Mul.make_args(product):
            base, exponent = factor.as_base_exp()
            if factor.is_positive or base in positive:
                continue
            if factor.is_negative:
                kept = -kept
            elif -base in positive and exponent.is_Integer:
                kept *= (-1) ** exponent
            else:
                kept *= factor
        return kept


def _family(kind: type) -> type:
    """The class itself if it is built in, and otherwise its nearest built-in base."""
    return next(base for base in kind.__mro__ if base.__module__.startswith("cascadelab."))


def _declared_signs(symbols: set[Formula]) -> list[Formula]:
    """The signs that the caller declared for their sympy symbols. A typed name has none."""
    relations = []
    for symbol in sorted(symbols, key=str):
        if symbol.is_nonnegative or symbol.is_nonpositive:
            relation = sp.Gt if symbol.is_nonzero else sp.Ge
            size = symbol if symbol.is_nonnegative else -symbol
            relations.append(relation(size, 0, evaluate=False))
    return relations


def parameter(value: Scalar, name: str) -> Formula:
    """Read one parameter of a channel. A typed name is the symbol that `parse` makes."""
    expr = exact(value, name)
    if bit_size(expr) > MAX_PARAMETER_DIGITS * math.log2(10) + 1:
        raise InputError(f"{name} may have at most {MAX_PARAMETER_DIGITS:,} digits")
    return expr


def with_symbols(expr: Formula, symbols: set[Formula]) -> Formula:
    """Replace each symbol by the one of the same name here, whose assumptions may differ."""
    own = {symbol.name: symbol for symbol in symbols}
    return expr.xreplace({v: own[v.name] for v in expr.free_symbols if v.name in own})


def with_real_symbols(expr: Formula) -> Formula:
    """A copy for sympy to reason about, since it takes a plain symbol to be complex."""
    plain = [v for v in expr.free_symbols if not v.is_real]
    return expr.xreplace({v: sp.Symbol(v.name, real=True) for v in plain})


def spelled(parameters: tuple[Formula, ...]) -> str:
    """Parameters as a user would type them: 0.1 rather than 1/10."""
    return ",".join(_typed(p) for p in parameters)


def _typed(expr: Formula) -> str:
    if expr.is_Rational and max(abs(expr.p), expr.q) > 10**12:
        context = Context(prec=12)
        decimal = context.divide(expr.p, expr.q).normalize(context)
        if Fraction(decimal) == Fraction(expr.p, expr.q):
            return f"{decimal:e}".replace("+", "")
    if expr.is_Rational and expr.q > 1 and 10**12 % expr.q == 0:
        whole, decimals = divmod(abs(expr.p) * 10**12 // expr.q, 10**12)
        minus = "-" if expr.p < 0 else ""
        return f"{minus}{whole}.{decimals:012}".rstrip("0")
    return str(expr).replace(" ", "")


def collect_logs(expr: Formula) -> Formula:
    """Gather the multiples of each logarithm, and factor what multiplies them."""
    if expr.has(sp.oo, sp.Piecewise):
        return expr
    # Masks keep the expansion out of the logarithms' arguments.
    masks = {logarithm: sp.Dummy() for logarithm in expr.atoms(sp.log)}
    logs = {mask: logarithm for logarithm, mask in masks.items()}
    multiples = defaultdict(list)
    expanded: Formula = sp.expand_mul(expr.xreplace(masks))
    for term in sp.Add.make_args(expanded):
        mask = next((factor for factor in sp.Mul.make_args(term) if factor in logs), sp.S.One)
        multiples[mask].append(term / mask)
    parts = (sp.factor(sp.Add(*terms)) * mask for mask, terms in multiples.items())
    return sp.Add(*parts).xreplace(logs)


def _in_each_case(function: Formula, expr: Formula) -> Formula:
    cases = expr.args if expr.is_Piecewise else [(expr, True)]
    return sp.Piecewise(*((function(value), condition) for value, condition in cases))


def _cases(*cases: tuple[Formula, bool, Formula], otherwise: Formula, at: Formula) -> Formula:
    """The value of the first case (quantity, or_zero, value) whose quantity is positive.

    Numbers are decided by certified signs, and symbols give a Piecewise.
    """
    pieces = []
    for quantity, or_zero, value in cases:
        relation = sp.Ge if or_zero else sp.Gt
        holds: Formula = relation(quantity if quantity.free_symbols else sign(quantity), 0)
        if holds == sp.true:
            return sp.Piecewise(*pieces, (value, True))
        if holds != sp.false:
            pieces.append((value, holds.canonical))
    return sp.Piecewise(*pieces, (otherwise(at), True))
