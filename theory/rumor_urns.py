"""The distance from a rumor's source to the rumor centre on a regular tree, in exact integers.

Let a = 1/(degree - 2), and let S_d count the infected vertices beyond one fixed vertex at depth d,
itself included. The centre lies at or beyond that vertex when S_d > n/2, and in half of the ties.
docs/methods.md sums the Polya urns behind S_d to

    P(S_d >= J) = K * (the terms of degree d - 1 and higher of Phi(z), at z = 1),
    Phi(z) = sum over k >= 0 of  prod over i < k of  (1 + a + i + a z) / (2 + a + i) * rho_i,

with rho_i = (n - 1 - J - i) / (n - 2 - i). At J >= n/2 every rho_i is at most 1/2, and in the limit
each is 1/2. So the terms are positive, and each adds one binary digit of accuracy, for any n.
"""

import math
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from flint import arb, ctx, fmpq, fmpq_poly, fmpz, fmpz_poly

from .exact.precision import working_precision

MAX_DISTANCE = 300
_GUARD_BITS = 32


def exact_tails(degree: int, n: int, depth: int) -> list[fmpq]:
    """P(distance >= d) for d = 0, ..., depth, with n vertices infected."""

    def reaching(J: int) -> list[fmpq]:
        sums, _, denominator = _series(degree, n, J, n - J, depth)
        scale = _prefactor(fmpq(1, degree - 2), n, J, _exact_binomial) / denominator
        return [scale * total for total in sums]

    return _tails(degree, n, depth, reaching, fmpq)


def series_length(depth: int) -> int:
    """How many terms of Phi give every tail up to this depth to the working precision."""
    return ctx.prec + 3 * depth


def enclose_tails(degree: int, n: int | None, depth: int) -> list[arb]:
    """Balls around P(distance >= d), each tight relative to its size. n = None gives the limit."""
    length = series_length(depth)

    def reaching(J: int | None) -> list[arb]:
        terms = length if n is None or J is None else min(length, n - J)
        sums, omitted, denominator = _series(degree, n, J, terms, depth)
        scale = _enclose_prefactor(degree, n, J) / denominator
        # From term 3 * depth on, each term of every tail is at most 3/4 of the one before. So
        # all the omitted terms add up to at most four times the first of them.
        return [scale * arb(total, 4 * rest) for total, rest in zip(sums, omitted, strict=True)]

    return _tails(degree, n, depth, reaching, arb)


def large_degree_tails(depth: int) -> list[fmpq_poly]:
    """The limit in n and then in the degree, as polynomials in log 2: (log 2)^d / d!."""
    return [fmpq_poly([0] * d + [1]) / math.factorial(d) for d in range(depth + 1)]


def cubic_tails(depth: int) -> list[fmpq_poly]:
    """The limit at degree 3, as polynomials in log 2.

    There P(S_d > n/2) falls from one depth to the next by the integral over 1/2 < y < 1 of
    (1/y - 1) log(2 y)^j / j!, and integration by parts gives the integrals of both its terms.
    """
    log_2 = fmpq_poly([0, 1])
    tails = [fmpq_poly([1])]
    beyond = fmpq_poly([fmpq(1, 4)])  # P(S_d > n/2)
    power = fmpq_poly([1])  # the integral with the factor 1/y, which is a power of log 2
    plain = fmpq_poly([fmpq(1, 2)])  # the integral without that factor
    for d in range(1, depth + 1):
        tails.append(3 * 2 ** (d - 1) * beyond)
        power = power * log_2 / d
        beyond, plain = beyond - (power - plain), power - plain
    return tails


def _tails(
    degree: int, n: int | None, depth: int, reaching: Callable[[Any], list[Any]], number: Any
) -> list[Any]:
    """P(distance >= d) from `reaching(J)`, which lists P(S_d >= J) for d = 1, 2, ...

    A tie is broken by a fair coin, so the result is averaged over J = ceil(n/2) and floor(n/2) + 1.
    It is then multiplied by the number of vertices at depth d.
    """
    thresholds = {None} if n is None else {(n + 1) // 2, n // 2 + 1}
    rows = [reaching(J) for J in thresholds if J is None or J != n]
    return [number(1)] + [
        sum((row[d] for row in rows), number(0)) * (degree * (degree - 1) ** d) / len(thresholds)
        for d in range(depth)
    ]


def _series(
    degree: int, n: int | None, J: int | None, terms: int, depth: int
) -> tuple[list[fmpz], list[fmpz], fmpz]:
    """Sum the first `terms` terms of Phi exactly.

    For each d, it returns the part of degree d - 1 and higher of that sum and of the next term, at
    z = 1, and then their common denominator. Nothing is rounded, so each such part can be found by
    subtracting the low degrees from the total.
    """
    q = degree - 2

    def ratio(i: int) -> tuple[int, int, int]:
        """Term i + 1 over term i, as (constant + slope z) / denominator."""
        top, bottom = (1, 2) if n is None or J is None else (n - 1 - J - i, max(n - 2 - i, 1))
        return (q * (i + 1) + 1) * top, top, (q * (i + 2) + 1) * bottom

    def split(low: int, high: int) -> tuple[fmpz_poly, fmpz, fmpz_poly, fmpz, fmpz]:
        """Binary splitting of the terms from `low` up to `high`.

        P / Q is the product of their ratios and S / Q their sum, as polynomials in z cut off at
        `depth`. p and s are the values of the uncut polynomials at z = 1.
        """
        if high - low == 1:
            constant, slope, Q = ratio(low)
            Q = fmpz(Q)
            return fmpz_poly([constant, slope]), fmpz(constant + slope), fmpz_poly([Q]), Q, Q
        P, p, S, s, Q = split(low, (low + high) // 2)
        P2, p2, S2, s2, Q2 = split((low + high) // 2, high)
        return P.mul_low(P2, depth), p * p2, S * Q2 + P.mul_low(S2, depth), s * Q2 + p * s2, Q * Q2

    def tails(polynomial: fmpz_poly, total: fmpz) -> list[fmpz]:
        low_degrees = (polynomial[d] for d in range(depth - 1))
        return list(accumulate(low_degrees, lambda rest, c: rest - c, initial=total))

    P, p, S, s, Q = split(0, terms)
    return tails(S, s), tails(P, p), Q


def _prefactor(a: Any, n: int, J: int, binomial: Callable[[Any, int], Any]) -> Any:
    """K, where binomial(x, m) is the product of (x + i) / i for i = 1, ..., m."""
    return a * binomial(a, J - 1) * binomial(a + 1, n - 1 - J) / binomial(2 * a, n - 1) / (n - 1)


def _enclose_prefactor(degree: int, n: int | None, J: int | None) -> arb:
    a = fmpq(1, degree - 2)
    if n is None or J is None:
        gamma = arb.gamma_fmpq
        return a * gamma(1 + 2 * a) / (gamma(1 + a) ** 2 * (1 + a)) / arb(2) ** arb(1 + 2 * a)
    # The gamma functions are of size n^n, and their ratio only a power of n.
    with working_precision(ctx.prec + n.bit_length() + _GUARD_BITS):
        return _prefactor(arb(a), n, J, _ball_binomial)


def _ball_binomial(x: arb, m: int) -> arb:
    return ((x + m + 1).lgamma() - arb(m + 1).lgamma() - (x + 1).lgamma()).exp()


def _exact_binomial(x: fmpq, m: int) -> fmpq:
    def rising(low: int, high: int) -> fmpz:
        if high - low <= 1:
            return x.p + low * x.q if high > low else fmpz(1)
        return rising(low, (low + high) // 2) * rising((low + high) // 2, high)

    return fmpq(rising(1, m + 1), x.q**m * math.factorial(m))
