"""The exact lower tail of the log-likelihood ratio Z_vu, beside Lemma 7.4's bound.

Under source v, Z_vu(t) is a sum of m = f_vu(t) independent copies of log L(A) - log L(B), with A
from Q1 and B from Q0. The lemma bounds P(Z <= (D - x) m) by exp(-I(x) m).
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any

import sympy as sp
from flint import arb, ctx

from ...theory import Channel, Discrete, Evidence, Exponential, Gaussian, InputError, Poisson
from ...theory.exact.balls import enclose, floor, sign, to_float
from ...theory.exact.decimals import Scalar
from ...theory.exact.formula import number
from ...theory.exact.inputs import whole_number
from ..core.digits import Value, certify, decimals, digit_count
from ..core.results import Result, Table, short
from ..inputs.spellings import as_channel

MAX_TERMS = 300_000


class _NoExactTail(Exception):
    """The exact tail is out of reach, for the reason given."""


@dataclass(frozen=True, repr=False)
class Tail(Result):
    """P(Z_vu <= (D - x) m) and its bound. Where `exact` is None, `reason` says why."""

    channel: Channel
    signals: int
    x: Any
    exact: Value | None
    bound: Value
    reason: str | None = None

    def tables(self) -> list[Table]:
        exact = (
            (self.exact.evidence, self.exact) if self.exact else (Evidence.UNDECIDED, self.reason)
        )
        rows = [("exact", *exact), ("Lemma 7.4: exp(-I(x) m)", self.bound.evidence, self.bound)]
        title = f"P(Z_vu <= (D - x) m) at m = f_vu(t) = {short(self.signals)} and x = {self.x}"
        return [Table(title, ("tail", "known", "value"), rows)]

    def _data(self) -> dict[str, Any]:
        evidence = self.exact.evidence if self.exact else Evidence.UNDECIDED
        return {
            **{key: getattr(self, key) for key in ("signals", "x", "exact", "bound", "reason")},
            "evidence": {"exact": evidence, "bound": self.bound.evidence},
        }


def tail(
    channel: Channel | str, signals: Scalar, x: Scalar | None = None, digits: Scalar = 15
) -> Tail:
    """The chance that Z_vu is at most (D - x) m, for m = `signals`; x defaults to theta.

    >>> tail("gaussian:0,1", 100, digits=3).exact
    0.000203  [verified]
    """
    law, m = as_channel(channel), whole_number(signals, "the number of signals", 1, 10**100)
    if law.symbols:
        raise InputError("a tail needs numbers for the channel's parameters")
    shortfall = law.theta if x is None else number(x, "x")
    rate = law.I_theta if x is None else law.I(shortfall)
    bound = certify(sp.S.Zero if rate == sp.oo else sp.exp(-m * rate, evaluate=False), digits)
    try:
        probability = lower_tail(law, m, (law.D - shortfall) * m)
    except _NoExactTail as reason:
        return Tail(law, m, shortfall, None, bound, str(reason))
    (decimal,) = decimals(lambda: [probability()], digit_count(digits), lambda: "the tail")
    return Tail(law, m, shortfall, Value(decimal, Evidence.VERIFIED), bound)


def lower_tail(channel: Channel, m: int, level: Any) -> Callable[[], arb]:
    """A function that encloses P(Z <= level) at the working precision."""
    if isinstance(channel, Gaussian):
        # Z is normal with mean m D and variance 2 m D.
        return lambda: (
            (enclose(m * channel.D - level) / (2 * enclose(m * channel.D).sqrt())).erfc() / 2
        )
    if isinstance(channel, Poisson):
        return _poisson(channel, m, level)
    if isinstance(channel, Exponential):
        return _exponential(channel, m, level)
    if isinstance(channel, Discrete):
        return (_by_types if channel.spacing is None else _walk)(channel, m, level)
    raise _NoExactTail("the law of a sum is not known for a user's own densities")


def _afford(terms: int) -> None:
    if terms > MAX_TERMS:
        raise _NoExactTail(f"the exact sum would pass the limit of {MAX_TERMS:,} terms")


def _poisson(channel: Poisson, m: int, level: Any) -> Callable[[], arb]:
    """Z = |slope| (A - B), with A and B Poisson and A of the larger mean."""
    small, large = channel.parameters[:: sign(channel.slope)]
    most = floor(level / (sign(channel.slope) * channel.slope))
    _afford(floor(m * large) + abs(most))

    def probability() -> arb:
        mean = to_float(m * large)
        count = max(most, 0) + math.ceil(mean + math.sqrt(2 * mean * ctx.prec) + ctx.prec)
        a, a_beyond = _poisson_masses(enclose(m * large), count)
        b_from = _survival(*_poisson_masses(enclose(m * small), count - most))
        total = sum((mass * b_from[max(j - most, 0)] for j, mass in enumerate(a)), arb(0))
        return total + arb(0).union(a_beyond * b_from[-1])

    return probability


def _exponential(channel: Exponential, m: int, level: Any) -> Callable[[], arb]:
    """Z = |slope| (X - Y), where X is the m-th arrival at the slow rate and Y at the fast one."""
    _afford(m)
    fast, slow = channel.parameters[:: sign(channel.slope)]
    c = level / (fast - slow)
    ahead = sign(c) >= 0
    # X <= Y + c when the slow process has m arrivals by Y + c: a negative binomial number by Y and
    # a Poisson number after. For c < 0 the roles swap, and the fast one must have fewer than m.
    rate = slow if ahead else fast

    def probability() -> arb:
        p = enclose(rate / (slow + fast))
        after, after_beyond = _poisson_masses(abs(enclose(rate * c)), m)
        ratio = lambda j: p * (j + m) / (j + 1)  # noqa: E731
        if not ahead:
            before, at_most = _masses((1 - p) ** m, ratio, m), list(accumulate(after))
            return sum((before[j] * at_most[m - 1 - j] for j in range(m)), arb(0))
        before, at_least = _masses((1 - p) ** m, ratio, m + 1), _survival(after, after_beyond)
        total = sum((before[j] * at_least[m - j] for j in range(m)), arb(0))
        # m slow arrivals come first when the first 2m - 1 arrivals hold at least m of them.
        first = arb.bin_uiui(2 * m - 1, m) * p**m * (1 - p) ** (m - 1)
        odds = p / (1 - p)
        return total + sum(_masses(first, lambda i: odds * (m - 1 - i) / (m + 1 + i), m), arb(0))

    return probability


def _masses(first: arb, ratio: Callable[[int], arb], count: int) -> list[arb]:
    return list(accumulate(range(count - 1), lambda mass, j: mass * ratio(j), initial=first))


def _poisson_masses(mean: arb, count: int) -> tuple[list[arb], arb]:
    """P(N = j) for j < count, and P(N >= count)."""
    *masses, term = _masses((-mean).exp(), lambda j: mean / (j + 1), count + 1)
    if not mean < count:
        return masses, 1 - sum(masses, arb(0))
    beyond, j = arb(0), count
    while term.abs_upper() > beyond.mid() * arb(2) ** -ctx.prec:
        beyond, j = beyond + term, j + 1
        term *= mean / j
    return masses, beyond + arb(0).union(term / (1 - mean / (j + 1)))


def _survival(masses: list[arb], beyond: arb) -> list[arb]:
    """P(N >= j) for j = 0, ..., len(masses)."""
    return list(accumulate(reversed(masses), initial=beyond))[::-1]


def _walk(channel: Discrete, m: int, level: Any) -> Callable[[], arb]:
    """Evenly spaced atoms: Z is the spacing times a walk whose steps are -1, 0 or 1."""
    low, *middle, high = channel.atoms
    if middle:
        steps, down, up = 2 * m, low.q1, high.q1
    else:
        steps, down, up = m, low.q1 * high.q0, high.q1 * low.q0
    _afford(steps)
    count = floor(level / channel.spacing) + steps + 1

    def probability() -> arb:
        a, b, c = map(enclose, (down, 1 - down - up, up))
        law = _trinomial(a, b, c, steps) + _trinomial(c, b, a, steps)[-2::-1]
        return sum(law[: max(count, 0)], arb(0))

    return probability


def _trinomial(a: arb, b: arb, c: arb, N: int) -> list[arb]:
    """The coefficients of (a + b x + c x^2)^N up to x^N, as far as this recurrence is positive."""
    terms = [arb(0), a**N]
    for n in range(1, N + 1):
        terms.append(((N - n + 1) * b * terms[-1] + (2 * N - n + 2) * c * terms[-2]) / (n * a))
    return terms[1:]


def _by_types(channel: Discrete, m: int, level: Any) -> Callable[[], arb]:
    """Any alphabet: pair each way to share m signals among the atoms under Q1 with each for Q0."""
    atoms = channel.atoms
    _afford(math.comb(min(m, MAX_TERMS) + len(atoms) - 1, len(atoms) - 1))
    # In fixed point a sum of 2m logarithms is off by less than 2m, and only near ties need more.
    unit = 2 ** (64 + max(0, -enclose(channel.D).log_base(2).mid().floor().fmpz()))
    logs, limit = [floor(atom.log_ratio * unit) for atom in atoms], floor(level * unit)
    types = sorted(
        (sum(n * logs[i] for i, n in shares), shares) for shares in _shares(m, len(atoms))
    )
    sums = [total for total, _ in types]

    @cache
    def reaches(difference: frozenset[tuple[int, int]]) -> bool:
        return sign(level - sum(n * atoms[i].log_ratio for i, n in difference)) >= 0

    def first_counted(total: int, a: Any) -> tuple[int, list[int]]:
        """The types b from which on Z <= level surely, and the near ties where it is so too."""
        low = bisect_left(sums, total - limit - 2 * m - 1)
        high = bisect_right(sums, total - limit + 2 * m + 1)
        return high, [b for b in range(low, high) if reaches(_difference(a, types[b][1]))]

    counted = [first_counted(*a) for a in types]

    def probability() -> arb:
        def masses(law: list[Any]) -> list[arb]:
            weights = [
                _masses(arb(1), lambda n, p=p: p / (n + 1), m + 1) for p in map(enclose, law)
            ]
            orders = arb.fac_ui(m)
            return [math.prod((weights[i][n] for i, n in s), start=orders) for _, s in types]

        under_1, under_0 = masses([a.q1 for a in atoms]), masses([a.q0 for a in atoms])
        onwards = _survival(under_0, arb(0))
        return sum(
            (
                mass * sum((under_0[b] for b in ties), onwards[start])
                for mass, (start, ties) in zip(under_1, counted, strict=True)
            ),
            arb(0),
        )

    return probability


def _shares(m: int, letters: int) -> Iterator[tuple[tuple[int, int], ...]]:
    """Each way to share m signals among the letters, as (letter, count) pairs with count > 0."""
    if m == 0:
        yield ()
        return
    for letter in range(letters):
        for count in range(1 if letter else m, m + 1):
            for rest in _shares(m - count, letter):
                yield (*rest, (letter, count))


def _difference(a: Any, b: Any) -> frozenset[tuple[int, int]]:
    counts = dict(a)
    for letter, count in b:
        counts[letter] = counts.get(letter, 0) - count
    return frozenset(item for item in counts.items() if item[1])
