"""Certified quantities as floats, for plots."""

import math
from decimal import Decimal
from itertools import accumulate

from ...theory import InputError, Topology, rumor
from ...theory.exact.balls import enclose
from ...theory.exact.precision import working_precision
from ..core.digits import Value, certify

_BITS = 256


def growth_over_asymptote(topology: Topology, times: list[int]) -> list[float]:
    """f(t) over its leading term, for t >= 1. It is NaN where it is too large for a float.

    >>> from cascadelab.theory import RegularTree
    >>> growth_over_asymptote(RegularTree(3), [3])  # 37 / 48
    [0.7708333333333334]
    """
    if topology.is_symbolic:
        raise InputError(f"a plot needs numbers for the parameters of {topology}")
    f = topology.f
    with working_precision(_BITS):
        ratios = [
            float(f.integer_at(t) / enclose(f.leading_term.subs(f.variable, t)).real) for t in times
        ]
    return [ratio if math.isfinite(ratio) else math.nan for ratio in ratios]


def exponent(probability: Value, signals: int) -> float:
    """-log(probability) / signals. It uses decimals, since the probability may underflow."""
    return float(-Decimal(str(probability)).ln() / signals)


def printed_cdf(degree: int, last: int, m: int) -> list[Value]:
    """Matsuta and Uyematsu's sums of f(l) at degree 3, or of g(degree, l, m), for d <= last."""
    terms = (rumor.f(l) if degree == 3 else rumor.g(degree, l, m) for l in range(last + 1))
    return [certify(total) for total in accumulate(terms)]
