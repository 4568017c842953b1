"""The quantities in Matsuta and Uyematsu's theorems, as exact sympy expressions.

`numerics.certify` gives their digits. `numerics.distance_law` gives the law itself, faster.
"""

from collections.abc import Iterator
from typing import Any

import sympy as sp
from flint import fmpq_poly

from .errors import InputError
from .exact.decimals import Scalar
from .exact.formula import exact
from .exact.inputs import MAX_DEGREE, whole_number
from .rumor_urns import MAX_DISTANCE, cubic_tails
from .topologies.parametric import size_parameter

__all__ = ["correct_detection", "epsilon", "f", "g", "p1", "p2", "zeta"]

MAX_INDEX = 1_000
MAX_SYMBOLIC_INDEX = 20


def correct_detection(degree: Scalar) -> sp.Expr:
    """Theorem 1: the probability that the rumor centre is the source, in the limit of large n.

    Parameters
    ----------
    degree
        The tree's degree, which is at least 3 or a symbol.

    Returns
    -------
    sympy.Expr
        The exact probability.

    Examples
    --------
    >>> correct_detection(3)
    1/4
    """
    delta, a = _degree(degree)
    return 1 - delta * _half_beta(1 + a, a)


def f(d: Scalar) -> sp.Expr:
    """Theorem 2: the limit of D_n(d) at degree 3.

    Parameters
    ----------
    d
        The distance from the source to the rumor centre.

    Returns
    -------
    sympy.Expr
        A polynomial in log 2. Its terms cancel heavily, so evaluate it with `certify`.

    Examples
    --------
    >>> f(0), f(1)
    (1/4, -15/4 + 6*log(2))
    """
    d = whole_number(d, "the distance", most=MAX_DISTANCE)
    tails = cubic_tails(d + 1)
    return in_log_2(tails[d] - tails[d + 1])


def in_log_2(polynomial: fmpq_poly) -> sp.Expr:
    """The value of a FLINT polynomial at log 2, as a sympy expression."""
    terms = enumerate(polynomial.coeffs())
    return sp.Add(*(sp.Rational(int(c.p), int(c.q)) * sp.log(2) ** i for i, c in terms))


def zeta(k: Scalar, d: Scalar, x: Scalar) -> sp.Expr:
    """The sum, over 1 <= j_1 < ... < j_d <= k, of the product of the 1 / (j_i + x).

    Parameters
    ----------
    k, d
        The largest index, and the number of factors in each product.
    x
        A number or a formula, other than the poles -1, ..., -k.

    Returns
    -------
    sympy.Expr
        The exact sum.

    Examples
    --------
    >>> zeta(3, 2, 0)
    1
    """
    shift = exact(x, "x")
    k, d = _index(k, "k", 0, shift), whole_number(d, "d", most=MAX_DISTANCE)
    if shift.is_Integer and -k <= shift < 0:
        raise InputError(f"zeta has a pole at x = {shift}")
    return list(_zetas(k, d, shift))[-1]


def p1(degree: Scalar, d: Scalar, k: Scalar) -> sp.Expr:
    """The probability that one fixed vertex at distance d is the k-th to be infected.

    Parameters
    ----------
    degree
        The tree's degree, which is at least 3 or a symbol.
    d, k
        The distance from the source, from 1, and the place in the order of infection, from 2.

    Returns
    -------
    sympy.Expr
        The exact probability.

    Examples
    --------
    >>> p1(3, 1, 2)
    1/3
    """
    _, a = _degree(degree)
    return list(_arrivals(a, _distance(d), _index(k, "k", 2, a)))[-1]


def p2(degree: Scalar, k: Scalar) -> sp.Expr:
    """The probability that the k-th infected vertex is the rumor centre, in the limit of large n.

    Parameters
    ----------
    degree
        The tree's degree, which is at least 3 or a symbol.
    k
        The place in the order of infection. The source is the first.

    Returns
    -------
    sympy.Expr
        The exact probability.

    Examples
    --------
    >>> p2(3, 1)
    1/4
    """
    delta, a = _degree(degree)
    k = whole_number(k, "k", 1, MAX_INDEX)
    return _half_beta(k - 1 + a, 1 + a) - (delta - 1) * _half_beta(k + a, a)


def g(degree: Scalar, d: Scalar, m: Scalar) -> sp.Expr:
    """Theorem 3's lower bound on the limit of D_n(d). At d = 0 it is Theorem 1's value.

    Parameters
    ----------
    degree
        The tree's degree, which is at least 3 or a symbol.
    d
        The distance from the source to the rumor centre.
    m
        The bound counts the first m infected vertices as possible centres. It must exceed d.

    Returns
    -------
    sympy.Expr
        The exact bound.

    Examples
    --------
    >>> g(3, 1, 2)
    1/4
    """
    delta, a = _degree(degree)
    d = whole_number(d, "the distance", most=MAX_DISTANCE)
    m = _index(m, "m", d + 1, a)
    if d == 0:
        return correct_detection(delta)
    terms = (arrival * p2(delta, k) for k, arrival in enumerate(_arrivals(a, d, m), 2))
    return delta * (delta - 1) ** (d - 1) * sp.Add(*terms)


def epsilon(m: Scalar) -> sp.Expr:
    """Theorem 3's upper bound on the limit of D_n(d) minus g(degree, d, m).

    Parameters
    ----------
    m
        The last argument of `g`, as a whole number or a symbol.

    Returns
    -------
    sympy.Expr
        The exact bound.

    Examples
    --------
    >>> epsilon(3)
    32*exp(2)
    """
    index = exact(m, "m")
    if not index.free_symbols:
        whole_number(index, "m", 1, 100 * MAX_INDEX)
    return sp.E**2 * (8 + 5 * index + index**2) * 2 ** (3 - index)


def _arrivals(a: Any, d: int, last: int) -> Iterator[Any]:
    """p1 for k = 2, ..., last."""
    rising_ratio = sp.S.Half  # a / (2 a), which sympy would not cancel for a symbolic degree
    for k, inner in enumerate(_zetas(last - 2, d - 1, a), 2):
        rising_ratio *= (k - 2 + a) / (k - 1 + 2 * a) if k > 2 else 1 / (1 + 2 * a)
        yield 2 * a**d * rising_ratio * inner


def _zetas(last: int, d: int, x: Any) -> Iterator[Any]:
    """zeta_k^d(x) for k = 0, ..., last."""
    row = [sp.S.One] + [sp.S.Zero] * d
    yield row[d]
    for j in range(1, last + 1):
        row = [row[0]] + [row[i] + row[i - 1] / (j + x) for i in range(1, d + 1)]
        yield row[d]


def _half_beta(a: Any, b: Any) -> Any:
    """I_(1/2)(a, b), which is a binomial tail when a and b are whole."""
    if a.is_Integer and b.is_Integer:
        return sum(sp.binomial(a + b - 1, j) for j in range(b)) / 2 ** (a + b - 1)
    return sp.betainc_regularized(a, b, 0, sp.S.Half)


def _degree(degree: Scalar) -> tuple[Any, Any]:
    """The checked degree, and the urns' parameter a = 1 / (degree - 2)."""
    delta = sp.S(size_parameter(degree, "the degree", 3, MAX_DEGREE))
    return delta, 1 / (delta - 2)


def _distance(d: Scalar) -> int:
    return whole_number(d, "the distance", 1, MAX_DISTANCE)


def _index(value: Scalar, name: str, least: int, parameter: sp.Expr) -> int:
    """A checked index. Formulas grow quickly, so only a rational parameter allows a large one."""
    most = MAX_INDEX if parameter.is_Rational else MAX_SYMBOLIC_INDEX
    return whole_number(value, name, least, most)
