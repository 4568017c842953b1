"""Channels on a finite alphabet."""

import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cmp_to_key

import sympy as sp

from ..errors import InputError, quoted
from ..exact.balls import is_provably_zero, sign
from ..exact.decimals import Scalar
from ..exact.powers import log, power
from .base import SAME_LAWS, Channel, Formula, parameter, spelled

MAX_LETTERS = 256
MAX_SYMBOLIC_LETTERS = 12
_LARGEST_COUNT = 10**6


@dataclass(frozen=True)
class Atom:
    """One value of L, with its logarithm and its probability under each law."""

    ratio: Formula
    log_ratio: Formula
    q0: Formula
    q1: Formula


class Discrete(Channel):
    """Signals from a finite alphabet, numbered from 0.

    The attribute `atoms` is the law of L. It is in ascending order unless it holds symbols.

    Parameters
    ----------
    q0, q1
        The probabilities of the signals before the cascade arrives, and after. Floats that sum
        to 1 within their rounding are scaled to sum to exactly 1.

    Examples
    --------
    >>> Discrete([0.5, 0.25, 0.25], [0.25, 0.25, 0.5]).D
    log(2)/2
    """

    def __init__(self, q0: Iterable[Scalar], q1: Iterable[Scalar]) -> None:
        self.q0, self.q1 = _probabilities(q0, "Q0"), _probabilities(q1, "Q1")
        if len(self.q0) != len(self.q1):
            raise InputError(f"Q0 has {len(self.q0)} probabilities and Q1 has {len(self.q1)}")
        self.parameters = self.q0 + self.q1
        super().__init__()
        if self.symbols and len(self.q0) > MAX_SYMBOLIC_LETTERS:
            raise InputError(f"with symbols, use at most {MAX_SYMBOLIC_LETTERS} letters")
        self._check_laws()
        self.atoms = self._merged_letters()
        if len(self.atoms) == 1:
            raise InputError(SAME_LAWS)
        if (pair := self._informative_pair()) is not None:
            self._require(sp.Ne, pair[0].q1 - pair[0].q0, SAME_LAWS)
        elif self.symbols:
            self._require_a_difference([atom.q1 - atom.q0 for atom in self.atoms])

    def __str__(self) -> str:
        return f"discrete:{spelled(self.q0)}:{spelled(self.q1)}"

    def _check_laws(self) -> None:
        self._check_law("Q0", self.q0)
        self._check_law("Q1", self.q1)

    def _check_law(self, name: str, law: tuple[Formula, ...]) -> None:
        same = {p0 for p0, p1 in zip(self.q0, self.q1, strict=True) if p0 == p1}
        for p in law:
            # A symbolic letter may have probability 0 only if it has that under both laws.
            relation = sp.Gt if p.free_symbols and p not in same else sp.Ge
            self._require(relation, p, f"{name} has the negative probability {quoted(p)}")
        if not _is_zero((total := sp.Add(*law)) - 1):
            raise InputError(
                f"the probabilities of {name} sum to {quoted(spelled((total,)))}, not 1; "
                "decimals are exact, so write 1/3 for a third"
            )

    def _merged_letters(self) -> tuple[Atom, ...]:
        """Merge the letters that have the same L, since they carry the same information."""
        masses: dict[Formula, Formula] = {}
        for letter, (p0, p1) in enumerate(zip(self.q0, self.q1, strict=True)):
            if _is_zero(p0) != _is_zero(p1):
                never, possible = ("Q0", "Q1") if _is_zero(p0) else ("Q1", "Q0")
                raise InputError(
                    f"Q0 and Q1 are not mutually absolutely continuous: {self._letter(letter)} "
                    f"is possible under {possible} but not under {never}"
                )
            if not _is_zero(p0):
                ratio = sp.S.One if _is_zero(p1 - p0) else p1 / p0
                masses[ratio] = masses.get(ratio, 0) + p0
        logs: dict[Formula, Formula] = {}
        for ratio in reversed(masses):
            logs[ratio] = -logs[1 / ratio] if 1 / ratio in logs else log(ratio)
        ratios = list(masses)
        if not self.symbols:
            ratios.sort(key=cmp_to_key(lambda a, b: sign(a - b)))
        return tuple(Atom(r, logs[r], masses[r], r * masses[r]) for r in ratios)

    def _letter(self, index: int) -> str:
        return f"the signal {index}"

    def _informative_pair(self) -> tuple[Atom, Atom] | None:
        """The atoms with L != 1, if there are just two."""
        atoms = [atom for atom in self.atoms if atom.ratio != 1]
        return (atoms[0], atoms[1]) if len(atoms) == 2 else None

    @property
    def spacing(self) -> Formula | None:
        """The gap in log L, if L takes two values, or the three values 1/r, 1 and r."""
        if (pair := self._informative_pair()) is None:
            return None
        low, high = pair
        if len(self.atoms) == 2:
            return high.log_ratio - low.log_ratio
        return high.log_ratio if high.log_ratio == -low.log_ratio else None

    def finite_psi(self, s: Formula) -> Formula:
        # The two forms are equal. The first reads better with symbols, the second with numbers.
        terms = (
            power(atom.q0, 1 - s) * power(atom.q1, s)
            if atom.ratio.free_symbols
            else atom.q0 * power(atom.ratio, s)
            for atom in self.atoms
        )
        return log(sp.Add(*terms))

    def _slope(self, s: int, direction: int) -> Formula:
        # psi'(s) is the mean of log L under the law tilted by L^s, which is Q0 or Q1.
        terms = ((atom.q1 if s else atom.q0) * atom.log_ratio for atom in self.atoms)
        return self._tidy(direction * sp.Add(*terms))

    def _largest_log_ratio(self, direction: int) -> Formula:
        if self.symbols:
            return sp.Max(*(direction * atom.log_ratio for atom in self.atoms))
        return direction * self.atoms[-1 if direction > 0 else 0].log_ratio

    def _chernoff(self) -> Formula:
        if (pair := self._informative_pair()) is None:
            return super()._chernoff()
        a, b = pair
        if a.log_ratio == -b.log_ratio:
            return self.bhattacharyya
        # psi' = 0 balances the two atoms' shares of the mean of log L.
        balance = -a.q0 * a.log_ratio / (b.q0 * b.log_ratio)
        return -self.finite_psi(log(balance) / (b.log_ratio - a.log_ratio))

    def _rate(self, x: Formula) -> Formula:
        if (gap := self.spacing) is None or (pair := self._informative_pair()) is None:
            return super()._rate(x)
        # psi(1/2 + u) + psi(1/2 - u) = steps log(A + B cosh(u gap)), so w = exp(u gap) is
        # stationary at the root of a quadratic.
        (a, b), steps = pair, len(self.atoms) - 1
        if steps == 1:
            A, B2 = a.q0 * a.q1 + b.q0 * b.q1, 4 * a.q0 * a.q1 * b.q0 * b.q1
        else:
            A, B2 = self._tidy(1 - a.q0 - b.q0), 4 * a.q0 * b.q0
        y = self._tidy(x - self.D)
        m: Formula = y / (steps * gap)
        if x == self.theta:  # Then y is a multiple of the gap.
            m = sp.cancel(m)
        root = power(m**2 * A**2 + B2 * (1 - m**2), sp.S.Half)
        w = (m * A + root) / (power(B2, sp.S.Half) * (1 - m))
        return y / 2 + steps * (m * log(w) - log((A + root) / (1 - m**2)))

    def _rate_at_end(self) -> Formula | None:
        if not self.symbols:
            lowest = sum(a.q1 for a in self.atoms if _is_zero(a.ratio - self.atoms[0].ratio))
            highest = sum(a.q0 for a in self.atoms if _is_zero(a.ratio - self.atoms[-1].ratio))
            return -log(lowest * highest)
        if (pair := self._informative_pair()) is None:
            return None
        a, b = pair
        return -log(sp.Min(a.q1 * b.q0, b.q1 * a.q0))


class Bernoulli(Discrete):
    """Signals that are 0 or 1.

    Parameters
    ----------
    p0, p1
        The probability of a 1 before the cascade arrives, and after.

    Examples
    --------
    >>> Bernoulli("1/2", "1/4").beta
    5/4
    """

    def __init__(self, p0: Scalar, p1: Scalar) -> None:
        self.p0, self.p1 = _probability(p0, "P0"), _probability(p1, "P1")
        super().__init__([1 - self.p0, self.p0], [1 - self.p1, self.p1])

    def __str__(self) -> str:
        return "bernoulli:" + spelled((self.p0, self.p1))


class NoisyTesting(Discrete):
    """Tests that are taken at random and are sometimes wrong, as in Remark 2.1.

    Parameters
    ----------
    p
        The probability that a vertex is tested in a round.
    eps
        The probability that a test is wrong.

    Examples
    --------
    >>> NoisyTesting("p", "eps").kl_10
    -p*(2*eps - 1)*log((1 - eps)/eps)
    """

    def __init__(self, p: Scalar, eps: Scalar) -> None:
        self.p, self.eps = _probability(p, "P"), _probability(eps, "EPS")
        right, wrong = self.p * (1 - self.eps), self.p * self.eps
        super().__init__([right, wrong, 1 - self.p], [wrong, right, 1 - self.p])

    def __str__(self) -> str:
        return "testing:" + spelled((self.p, self.eps))

    def _check_laws(self) -> None:
        # Conditions on p and eps are easier to read than conditions on their products.
        for chance in (self.p, self.eps, 1 - self.eps):
            if chance.free_symbols:
                self._require(sp.Gt, chance, "P and EPS are probabilities, from 0 to 1")
        super()._check_laws()

    def _letter(self, index: int) -> str:
        return ("a negative test", "a positive test")[index]


def _is_zero(expr: Formula) -> bool:
    return is_provably_zero(expr) if expr.free_symbols else sign(expr) == 0


def _probability(value: Scalar, name: str) -> Formula:
    p = parameter(value, name)
    if not p.free_symbols and (sign(p) < 0 or sign(1 - p) < 0):
        raise InputError(f"{name} is a probability, from 0 to 1, not {quoted(value)}")
    return p


def _probabilities(values: Iterable[Scalar], name: str) -> tuple[Formula, ...]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a list of probabilities, not {quoted(values)}")
    values = list(values)
    if not 1 <= len(values) <= MAX_LETTERS:
        raise InputError(f"{name} must have from 1 to {MAX_LETTERS:,} probabilities")
    law = tuple(parameter(p, f"a probability of {name}") for p in values)
    return _without_rounding(law, max(map(_rounding, values)))


def _rounding(value: Scalar) -> float:
    """The relative error that a value of this type may carry. Only floats have any."""
    if not isinstance(value, numbers.Real) or isinstance(value, numbers.Rational):
        return 0.0
    import numpy as np  # A typed channel should not wait for it.

    return float(np.finfo(type(value) if isinstance(value, np.floating) else float).eps)


def _without_rounding(law: tuple[Formula, ...], rounding: float) -> tuple[Formula, ...]:
    """The law that floats stand for, if rounding alone keeps their sum from 1."""
    total = sp.Add(*law)
    if not all(p.is_Rational for p in law) or not 0 < abs(total - 1) <= len(law) * rounding:
        return law
    # Counts over their total come back exactly, so that letters with equal L still merge.
    simple = tuple(p.limit_denominator(_LARGEST_COUNT) for p in law)
    if sum(simple) == 1 and all(
        abs(p - q) <= rounding * p for p, q in zip(law, simple, strict=True)
    ):
        return simple
    return tuple(p / total for p in law)
