"""Formulas as Matsuta and Uyematsu print them, in fractions and balls.

They share no code with `theory.rumor` or `theory.urns`. A keyword argument is a printed constant
that a perturbed check changes.
"""

from functools import cache
from math import comb, factorial, prod
from typing import Any

from flint import arb, fmpq, fmpz

from ...entries.cases import precise

HALF = fmpq(1, 2)


@cache
@precise
def beta_cdf(p: fmpq, q: fmpq, x: fmpq = HALF) -> arb:
    return arb(x).beta_lower(arb(p), arb(q), regularized=True)


def sphere(degree: int, d: int) -> int:
    return degree * (degree - 1) ** (d - 1)


def correct_detection(degree: int, *, less: int = 1) -> arb:
    """(1)."""
    a = fmpq(1, degree - 2)
    return degree * beta_cdf(a, (degree - 1) * a) - (degree - less)


def stirling_series(l: int, log_2: Any) -> Any:
    """The last line of Appendix B. log 2 may be a ball, or the variable of a polynomial."""
    powers = [log_2**m / factorial(m) for m in range(l + 1)]
    return (-1) ** l * (powers[l] - 2 + sum(powers))


def f(d: int, log_2: Any, *, constant: fmpq) -> Any:
    """Theorem 2, for d >= 1."""
    inner = sum(stirling_series(l, log_2) for l in range(1, d + 1))
    return 3 * 2 ** (d - 1) * (-1) ** d * (constant + inner)


@cache
def zeta(k: int, d: int, x: fmpq) -> fmpq:
    """The terms are split by whether the last index is k."""
    if d == 0 or k < d:
        return fmpq(int(d == 0))
    return zeta(k - 1, d, x) + zeta(k - 1, d - 1, x) / (k + x)


@cache
def rising(x: fmpq, k: int) -> fmpq:
    return rising(x, k - 1) * (x + k - 1) if k else fmpq(1)


def p1(degree: int, d: int, k: int, *, lag: int = 2) -> fmpq:
    a = fmpq(1, degree - 2)
    return 2 * a**d * rising(a, k - 1) / rising(2 * a, k) * zeta(k - lag, d - 1, a)


def away_beta(degree: int, k: int) -> arb:
    """I^(1) of Section IV-D."""
    return beta_cdf(k - 1 + fmpq(degree - 1, degree - 2), fmpq(1, degree - 2))


def source_beta(degree: int, k: int) -> arb:
    """I^(2) of Section IV-D."""
    return beta_cdf(k - 1 + fmpq(1, degree - 2), fmpq(degree - 1, degree - 2))


@cache
@precise
def g(degree: int, d: int, m: int, *, less: int = 1) -> arb:
    if d == 0:
        return correct_detection(degree)
    if m <= d:
        return arb(0)
    p2 = source_beta(degree, m) - (degree - less) * away_beta(degree, m)
    return g(degree, d, m - 1, less=less) + sphere(degree, d) * p1(degree, d, m) * p2


def epsilon(m: int, *, power: int = 3) -> arb:
    return arb(2).exp() * (8 + 5 * m + m**2) * fmpq(2) ** (power - m)


def exposed(degree: int, n: int, *, lag: int = 2) -> int:
    """The denominator of (5): how many vertices may be the n-th infected."""
    return (n - 1) * degree - 2 * (n - lag)


def path_step(degree: int, previous: int, time: int, *, lag: int = 2) -> fmpq:
    """One factor of (6), with j_(i-1) = previous and j_i = time."""
    missed = (1 - fmpq(1, exposed(degree, l, lag=lag)) for l in range(previous + 1, time))
    return prod(missed, start=fmpq(1, exposed(degree, time, lag=lag)))


def urn_law(degree: int, k: int, draws: tuple[int, ...], *, extra: int = 1) -> fmpq:
    """(9), which is 0 for a negative number of draws."""
    if min(draws) < 0:
        return fmpq(0)
    m = degree - 2
    balls = [1] * (degree - 1) + [(k - 1) * m + extra]
    ways = prod(b + i * m for b, y in zip(balls, draws, strict=True) for i in range(y))
    total = prod(sum(balls) + i * m for i in range(sum(draws)))
    return fmpq(factorial(sum(draws)) * ways, prod(map(factorial, draws)) * total)


def stirling(k: int, l: int) -> fmpz:
    """The signed number s(k, l), with s(-1, l) = 0."""
    return fmpz.stirling_s1(k, l) if k >= 0 else fmpz(0)


@cache
def stirling_sum(d: int, k: int) -> fmpq:
    """The last factor of (13), (14) and (15)."""
    total = sum((stirling(k, l) for l in range(1, d + 1)), fmpz(0))
    return fmpq((-1) ** (d + k) * total, factorial(k - 1))


def cubic_odd(n: int, d: int, *, offset: int = 3) -> fmpq:
    """(13)."""
    terms = (
        fmpq(2 * comb((n + offset) // 2, k + 1), (k + 1) * comb(n + 1, k + 1)) * stirling_sum(d, k)
        for k in range(d + 1, (n + 1) // 2 + 1)
    )
    return 3 * 2 ** (d - 1) * sum(terms, fmpq(0))


def cubic_even(n: int, d: int, *, offset: int = 2) -> fmpq:
    """(14)."""
    top, tie = n // 2 + 1, fmpq(n, 2 * (n + offset))
    terms = (
        (comb(top, k + 1) + tie * comb(top, k)) / comb(n + 1, k + 1) * stirling_sum(d, k) / (k + 1)
        for k in range(d + 1, top + 1)
    )
    return 3 * 2 ** (d - 1) * 2 * sum(terms, fmpq(0))


def cubic_term(d: int, k: int, *, offset: int = 1) -> fmpq:
    """The term of the series in (15) and (25)."""
    return stirling_sum(d, k) / (2**k * (k + offset))
