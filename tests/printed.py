"""Formulas exactly as the papers print them, to compare with what the toolkit derives.

Arguments are sympy numbers or symbols.
"""

from typing import Any

import sympy as sp

# Sridhar and Poor, Appendix A


def tree_sphere(k: Any, t: Any) -> Any:
    """(A.1), for t >= 1."""
    return k * (k - 1) ** (t - 1)


def tree_ball(k: Any, t: Any) -> Any:
    """(A.2)."""
    return 1 + k / (k - 2) * ((k - 1) ** t - 1)


def tree_f(k: Any, t: Any) -> Any:
    """In the proof of Lemma A.1."""
    return -2 * (t + 1) / (k - 2) + k / (k - 2) ** 2 * ((k - 1) ** (t + 1) - 1)


def tree_f1(k: Any, t: Any) -> Any:
    """In the proof of Lemma A.1."""
    return ((k - 1) ** (t + 1) - 1) / (k - 2)


def tree_radius(k: Any, n: Any) -> Any:
    """Corollary A.2, before the floor."""
    return sp.log((k - 2) / k * (n - 1) + 1) / sp.log(k - 1)


def lattice_leading_terms(l: Any, t: Any) -> dict[str, Any]:
    """(A.7) to (A.10) and Corollary A.4, and the sum of distances in the proof of Lemma B.5."""
    return {
        "sphere": 2**l / sp.factorial(l - 1) * t ** (l - 1),
        "ball": 2**l / sp.factorial(l) * t**l,
        "f": 2**l / sp.factorial(l + 1) * t ** (l + 1),
        "F": (sp.factorial(l + 1) / 2**l * t) ** (1 / (l + 1)),
        "r": (sp.factorial(l) / 2**l * t) ** (1 / l),
        "sum_d1": l * 2**l / sp.factorial(l + 1) * t ** (l + 1),
    }


# Matsuta and Uyematsu


def cubic_limit(d: int) -> Any:
    """f(d) of Theorem 2, for d >= 1."""
    term = [sp.log(2) ** l / sp.factorial(l) for l in range(d + 1)]
    inner = sum((-1) ** l * (term[l] - 2 + sum(term[: l + 1])) for l in range(1, d + 1))
    return 3 * 2 ** (d - 1) * (-1) ** d * (sp.Rational(1, 4) + inner)
