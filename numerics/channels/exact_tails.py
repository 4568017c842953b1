"""The exact chance that Z_vu is at most a level, for each family that has a known law of sums.

Z_vu is a sum of m independent copies of log L(A) - log L(B), with A from Q1 and B from Q0. Each
function returns another, which encloses that chance at the working precision.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate

from flint import arb, ctx

from ...theory import Discrete, Exponential, Gaussian, Poisson
from ...theory.channels.base import Formula
from ...theory.exact.balls import enclose, floor, sign, to_float

MAX_TERMS = 300_000

_Type = tuple[tuple[int, int], ...]
"""How often each letter occurs among m signals, as pairs (letter, count) with count > 0."""


class NoExactTail(Exception):
    """The exact tail is out of reach, for the reason given."""


def gaussian(channel: Gaussian, m: int, level: Formula) -> Callable[[], arb]:
    """Z is normal, with mean m D and variance 2 m D."""
    mean = m * channel.D
    return lambda: (enclose(mean - level) / (2 * enclose(mean).sqrt())).erfc() / 2


def _afford(terms: int) -> None:
    if terms > MAX_TERMS:
        raise NoExactTail(f"the exact sum would pass the limit of {MAX_TERMS:,} terms")


def poisson(channel: Poisson, m: int, level: Formula) -> Callable[[], arb]:
    """Z = |slope| (A - B), with A and B Poisson and A of the larger mean."""
    small, large = channel.parameters if sign(channel.slope) > 0 else reversed(channel.parameters)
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


def exponential(channel: Exponential, m: int, level: Formula) -> Callable[[], arb]:
    """Z = |slope| (X - Y), where X is the m-th arrival at the slow rate and Y at the fast one."""
    _afford(m)
    fast, slow = channel.parameters if sign(channel.slope) > 0 else reversed(channel.parameters)
    c = level / (fast - slow)
    ahead = sign(c) >= 0
    # X <= Y + c when the slow process has m arrivals by Y + c: a negative binomial number by Y and
    # a Poisson number after. For c < 0 the roles swap, and the fast one must have fewer than m.
    rate = slow if ahead else fast

    def probability() -> arb:
        p = enclose(rate / (slow + fast))
        after, after_beyond = _poisson_masses(abs(enclose(rate * c)), m)

        def ratio(j: int) -> arb:
            return p * (j + m) / (j + 1)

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


def evenly_spaced(channel: Discrete, m: int, level: Formula) -> Callable[[], arb]:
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


def any_alphabet(channel: Discrete, m: int, level: Formula) -> Callable[[], arb]:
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

    def first_counted(total: int, a: _Type) -> tuple[int, list[int]]:
        """The types b from which on Z <= level surely, and the near ties where it is so too."""
        low = bisect_left(sums, total - limit - 2 * m - 1)
        high = bisect_right(sums, total - limit + 2 * m + 1)
        return high, [b for b in range(low, high) if reaches(_difference(a, types[b][1]))]

    counted = [first_counted(*a) for a in types]

    def probability() -> arb:
        def masses(law: list[Formula]) -> list[arb]:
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


def _shares(m: int, letters: int) -> Iterator[_Type]:
    """Each way to share m signals among the letters."""
    if m == 0:
        yield ()
        return
    for letter in range(letters):
        for count in range(1 if letter else m, m + 1):
            for rest in _shares(m - count, letter):
                yield (*rest, (letter, count))


def _difference(a: _Type, b: _Type) -> frozenset[tuple[int, int]]:
    counts = dict(a)
    for letter, count in b:
        counts[letter] = counts.get(letter, 0) - count
    return frozenset(item for item in counts.items() if item[1])
