"""Quickest detection with social learning (after Krishnamurthy), in exact rationals.

A Markov chain with matrix P is absorbed in its first state, "changed". Each agent sees a private
observation with law B and announces the local decision that costs least under c. A global decision
maker hears the decisions alone, and stops at cost f'pi or continues at cost d pi[0], with discount
rho. The formulas are reconstructed from the paper's prose. Python indices count from 0, and
messages count from 1.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, cast

from ..errors import InputError, quoted
from ..exact.decimals import Scalar, decimal
from ..exact.inputs import whole_number

Vector = tuple[Fraction, ...]
Matrix = tuple[Vector, ...]
Rows = Iterable[Iterable[Scalar]]
Belief = Iterable[Scalar] | str
"""The probability of each state, as numbers or as text such as "0.3,0.7"."""

MAX_STATES, MAX_OBSERVATIONS, MAX_DECISIONS = 50, 64, 16
MAX_DIGITS = 40
MAX_STEPS = 10_000


def rational(value: object, name: str) -> Fraction:
    """A decimal or a ratio of decimals. A float means the decimal that it prints as."""
    try:
        text = str(value).strip().replace("\N{MINUS SIGN}", "-")
    except ValueError:  # an integer of thousands of digits
        raise InputError(f"{name} is past the limit of {MAX_DIGITS} digits") from None
    top, slash, bottom = (text[1:] if text.startswith(("-", "+")) else text).partition("/")
    numerator, denominator = decimal(top.strip()), decimal(bottom.strip() if slash else "1")
    if numerator is None or not denominator:
        raise InputError(f'{name} must be a number such as 0.25 or "1/3", not {quoted(value)}')
    number = numerator / denominator
    if max(number.numerator, number.denominator) > 10**MAX_DIGITS:
        raise InputError(f"{name} is past the limit of {MAX_DIGITS} digits")
    return -number if text.startswith("-") else number


def dot(u: Iterable[Fraction], v: Iterable[Fraction]) -> Fraction:
    return sum((x * y for x, y in zip(u, v, strict=True) if x and y), Fraction(0))


def column(matrix: Matrix, j: int) -> Vector:
    return tuple(row[j] for row in matrix)


@dataclass(frozen=True, init=False)
class SocialModel:
    """A model of quickest detection with social learning. Every number is kept exact.

    Parameters
    ----------
    P
        The transition matrix of the hidden state. The first state, "changed", must be absorbing.
    B
        The law of a private observation, with one row for each state. All states before the change
        share one row, so two rows are enough.
    c
        An agent's cost, with rows as in B and one column for each decision.
    f
        The cost of stopping in each state, or one number for every state before the change.
    d
        The cost of each step of delay.
    rho
        The discount factor, from 0 to 1.
    modes
        For adaptive sensing, in place of B: one observation matrix for each column of c.

    Examples
    --------
    >>> model = SocialModel(P=[[1, 0], [0.05, 0.95]], B=[[0.9, 0.1], [0.1, 0.9]],
    ...                     c=[[0, 1], [1, 0]], f=[0, 3], d=1.25, rho=0.98)
    >>> model.C
    (Fraction(5, 4), Fraction(-207, 1000))
    """

    P: Matrix
    B: Matrix
    c: Matrix
    f: Vector
    d: Fraction
    rho: Fraction
    modes: tuple[Matrix, ...]

    def __init__(
        self,
        *,
        P: Rows,
        c: Rows,
        f: Iterable[Scalar] | Scalar,
        d: Scalar,
        rho: Scalar,
        B: Rows | None = None,
        modes: Iterable[Rows] | None = None,
    ) -> None:
        P = _stochastic(_matrix(P, "P", MAX_STATES), "P")
        if (X := len(P)) != len(P[0]) or X < 2:
            raise InputError(f"P must be square with at least 2 states, not {X} by {len(P[0])}")
        if P[0][0] != 1:
            raise InputError(f"the first state must absorb: P row 1, entry 1 is {P[0][0]}, not 1")
        c = _by_state(_matrix(c, "c", MAX_DECISIONS), "c", X)
        if bool(_given(B)) == bool(_given(modes)):
            raise InputError("give either B, for social learning, or modes, for adaptive sensing")
        B = _observations(B, "B", X) if _given(B) else ()
        listed = _items(modes, "modes", MAX_DECISIONS) if not B else []
        modes = tuple(_observations(m, f"mode {a}", X) for a, m in enumerate(listed, 1))
        if modes and len(modes) != len(c[0]):
            raise InputError(f"modes needs {len(c[0])} matrices, one for each column of c")
        f = _vector(f, "f", MAX_STATES) if _is_list(f) else (0, *[rational(f, "f")] * (X - 1))
        if len(f) != X:
            raise InputError(f"f has {len(f)} entries, and P has {X} states")
        if f[0] != 0:
            raise InputError(f"f, entry 1 must be 0, not {f[0]}: an alarm after the change is true")
        if min(f) < 0:
            raise InputError(f"f, entry {f.index(min(f)) + 1} must not be negative")
        delay, discount = rational(d, "d"), rational(rho, "rho")
        if delay <= 0:
            raise InputError(f"d must be positive, not {quoted(d)}")
        if not 0 <= discount <= 1:
            raise InputError(f"rho must be from 0 to 1, not {quoted(rho)}")
        if discount == 1 and (stuck := _never_absorbed(P)):
            raise InputError(f"state {stuck[0] + 1} of P never changes, so rho must be below 1")
        f = tuple(map(Fraction, f))
        vars(self).update(P=P, B=B, c=c, f=f, d=delay, rho=discount, modes=modes)

    def changed(self, **changes: Any) -> "SocialModel":
        """The same model with other values for some parameters."""
        rows = {"B": self.B[:2], "c": self.c[:2], "modes": tuple(B[:2] for B in self.modes)}
        return SocialModel(**vars(self) | rows | changes)

    @property
    def states(self) -> int:
        return len(self.P)

    @property
    def C(self) -> Vector:
        """d e_1 - (I - rho P) f: in each state, the extra cost of stopping one step later."""
        return tuple(
            self.d * (i == 0) - self.f[i] + self.rho * dot(row, self.f)
            for i, row in enumerate(self.P)
        )

    def belief(self, belief: Belief | None = None) -> Vector:
        """Read a belief and check it. By default, the last state has probability 1."""
        if belief is None:
            return (*[Fraction(0)] * (self.states - 1), Fraction(1))
        if isinstance(belief, str):
            belief = belief.strip("[]() ").split(",")
        exact = isinstance(belief, tuple) and all(isinstance(x, Fraction) for x in belief)
        # A belief that a filter computed may have more digits than a typed one is allowed.
        pi = cast(Vector, belief) if exact else _vector(belief, "the belief", MAX_STATES)
        if len(pi) != self.states:
            raise InputError(
                f"the belief needs {self.states} entries, one for each state, not {len(pi)}"
            )
        return _distribution(pi, "the belief")

    def predict(self, belief: Belief) -> Vector:
        """The belief one step later, before anything is heard: P' pi."""
        pi = self.belief(belief)
        return tuple(dot(column(self.P, j), pi) for j in range(self.states))

    def change_time(self, steps: Scalar, belief: Belief | None = None) -> Vector:
        """The phase-type law: the chance that the change is at time 0, 1, ..., steps."""
        pi = self.belief(belief)
        law = [pi[0]]
        for _ in range(whole_number(steps, "steps", most=MAX_STEPS)):
            before, pi = pi[0], self.predict(pi)
            law.append(pi[0] - before)
        return tuple(law)

    def private_filter(self, belief: Belief, y: int) -> Vector:
        """The belief of an agent who has seen y."""
        return self._update(belief, self._observed(y), f"observation {y}")

    def local_decision(self, belief: Belief, y: int) -> int:
        """The cheapest decision after seeing y. A tie goes to the first."""
        weights = [b * x for b, x in zip(self._observed(y), self.predict(belief), strict=True)]
        return min(range(len(self.c[0])), key=lambda a: dot(column(self.c, a), weights))

    def decision_likelihoods(self, belief: Belief) -> Matrix:
        """R[i][a], the chance of decision a in state i."""
        chosen = [self.local_decision(belief, y) for y in range(len(self.observations[0]))]
        return tuple(
            tuple(dot(row, (Fraction(b == a) for b in chosen)) for a in range(len(self.c[0])))
            for row in self.B
        )

    def social_filter(self, belief: Belief, a: int) -> Vector:
        """The public belief once decision a is announced."""
        a = whole_number(a, "the decision", most=len(self.c[0]) - 1)
        return self._update(belief, column(self.decision_likelihoods(belief), a), f"decision {a}")

    @property
    def observations(self) -> Matrix:
        """The matrix B. Raises InputError for a model that has sensing modes instead."""
        if not self.B:
            raise InputError("this needs a model with B, and this model has sensing modes")
        return self.B

    def _observed(self, y: int) -> Vector:
        last = len(self.observations[0]) - 1
        return column(self.B, whole_number(y, "the observation", most=last))

    def _update(self, belief: Belief, likelihood: Vector, event: str) -> Vector:
        predicted = self.predict(belief)
        if not (total := dot(likelihood, predicted)):
            raise InputError(f"{event} is impossible at this belief")
        return tuple(r * x / total for r, x in zip(likelihood, predicted, strict=True))


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _given(value: object) -> bool:
    return value is not None and not (isinstance(value, tuple) and not value)


def _items(value: Any, name: str, most: int) -> Sequence[Any]:
    if not _is_list(value):
        raise InputError(f"{name} must be a list in square brackets, not {quoted(value)}")
    if not 1 <= len(items := list(value)) <= most:
        raise InputError(f"{name} must have from 1 to {most} entries, not {len(items):,}")
    return items


def _vector(value: object, name: str, most: int) -> Vector:
    items = _items(value, name, most)
    return tuple(rational(x, f"{name}, entry {j}") for j, x in enumerate(items, 1))


def _matrix(value: object, name: str, most: int) -> Matrix:
    listed = _items(value, name, MAX_STATES)
    rows = tuple(_vector(row, f"{name} row {i}", most) for i, row in enumerate(listed, 1))
    for i, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(f"{name} row {i} has {len(row)} entries, and row 1 has {len(rows[0])}")
    return rows


def _distribution(row: Vector, name: str) -> Vector:
    if min(row) < 0:
        raise InputError(f"{name}, entry {row.index(min(row)) + 1} must not be negative")
    if (total := sum(row)) != 1:
        near = abs(total - 1) < Fraction(1, 100)
        hint = '; decimals are exact, so write a third as "1/3"' if near else ""
        shown = total if float(total) == 1 else float(total)
        raise InputError(f"{name} sums to {shown}, not 1{hint}")
    return row


def _stochastic(rows: Matrix, name: str) -> Matrix:
    return tuple(_distribution(row, f"{name} row {i}") for i, row in enumerate(rows, 1))


def _by_state(rows: Matrix, name: str, states: int) -> Matrix:
    if len(rows) not in (2, states):
        raise InputError(f"{name} has {len(rows)} rows, and P has {states} states")
    for i, row in enumerate(rows[2:], 3):
        if row != rows[1]:
            raise InputError(f"{name} row {i} must equal row 2: states before the change are alike")
    return (rows[0], *[rows[1]] * (states - 1))


def _observations(value: object, name: str, states: int) -> Matrix:
    return _by_state(_stochastic(_matrix(value, name, MAX_OBSERVATIONS), name), name, states)


def _never_absorbed(P: Matrix) -> list[int]:
    reach = {0}
    for _ in P:
        reach |= {i for i, row in enumerate(P) if any(row[j] for j in reach)}
    return [i for i in range(len(P)) if i not in reach]
