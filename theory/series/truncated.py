"""Truncated power series, as lists of coefficients in any field, lowest power first."""

from typing import Any


def product(a: list[Any], b: list[Any]) -> list[Any]:
    """The product, to as many terms as `a` has."""
    return [sum((a[i] * b[n - i] for i in range(n)), a[n] * b[0]) for n in range(len(a))]


def unit_power(a: list[Any], exponent: Any) -> list[Any]:
    """(a / a[0]) ** exponent, from the equation a b' = exponent a' b."""
    b, zero = [a[0] / a[0]], a[0] * 0
    support = [i for i in range(1, len(a)) if a[i]]
    for n in range(1, len(a)):
        terms = (((exponent + 1) * i - n) * a[i] * b[n - i] for i in support if i <= n)
        b.append(sum(terms, zero) / (a[0] * n))
    return b
