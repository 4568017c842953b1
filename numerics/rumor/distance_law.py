"""The result of `rumor`: the law of the distance from the source to the rumor centre."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from flint import arb, arb_poly

from ...theory import rumor_urns as urns
from ...theory.errors import InputError
from ...theory.evidence import Evidence
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import MAX_DEGREE, whole_number
from ..core.digits import Value, decimals, digit_count
from ..core.results import Table, TabularResult, short

MAX_N = 10**1000
MAX_POLYNOMIALS = 60
MAX_SERIES_BITS = 2 * 10**8
_REDUCTION_COST = 8  # Reducing a fraction costs several times more than building it.


@dataclass(frozen=True, repr=False)
class DistanceLaw(TabularResult):
    """P(distance = d), P(distance <= d) and P(distance > d), for d = 0, 1, ...

    The entries are certified decimals or, if exact, fractions or formulas in log 2.
    """

    degree: int | None
    """None stands for the limit of large degree."""
    n: int | None
    """None stands for the limit of large n."""
    pmf: tuple[Any, ...]
    cdf: tuple[Any, ...]
    tail: tuple[Any, ...]
    evidence: Evidence

    @property
    def setting(self) -> str:
        degree = "degree -> inf" if self.degree is None else f"degree {short(self.degree)}"
        return f"{degree}, " + ("n -> inf" if self.n is None else f"n = {short(self.n)}")

    def tables(self) -> list[Table]:
        title = f"Distance from the source to the rumor centre, {self.setting} ({self.evidence})"
        rows = [(d, *row) for d, row in enumerate(zip(self.pmf, self.cdf, self.tail, strict=True))]
        return [Table(title, ("d", "P(= d)", "P(<= d)", "P(> d)"), rows)]

    def _data(self) -> dict[str, Any]:
        fields = {key: getattr(self, key) for key in ("n", "pmf", "cdf", "tail", "evidence")}
        return {"degree": self.degree or "inf", **fields}

    def _frame_data(self) -> dict[str, Sequence[object]]:
        distances = range(len(self.pmf))
        return {"distance": distances, "pmf": self.pmf, "cdf": self.cdf, "tail": self.tail}


def distance_law(
    degree: Scalar,
    n: Scalar | None = None,
    max_distance: Scalar = 10,
    digits: Scalar = 15,
    *,
    exact: bool = False,
) -> DistanceLaw:
    """Compute D_n(d), the chance that the rumor centre on a regular tree is d from the source.

    Parameters
    ----------
    degree
        At least 3, or "inf" for the limit in n and then in the degree.
    n
        The number of infected vertices. The default is the limit of large n.
    max_distance
        The largest d to list.
    digits
        The significant digits of each value, however small the value is.
    exact
        Give fractions at finite n, or polynomials in log 2 in the limit at degree 3 or "inf".

    Returns
    -------
    DistanceLaw
        P(distance = d), P(distance <= d) and P(distance > d) as `pmf`, `cdf` and `tail`.

    Examples
    --------
    >>> distance_law(3, digits=3).cdf[3]
    0.968  [verified]
    >>> distance_law(3, 6, 2, exact=True).pmf
    (Fraction(5, 14), Fraction(17, 35), Fraction(1, 7))
    """
    delta = None if _infinite(degree) else whole_number(degree, "the degree", 3, MAX_DEGREE)
    size = None if n is None or _infinite(n) else whole_number(n, "n", 1, MAX_N)
    depth = whole_number(max_distance, "the largest distance", most=urns.MAX_DISTANCE) + 1
    count = digit_count(digits)
    if delta is None and size is not None:
        raise InputError("the limit of large degree is taken after the limit in n; leave out n")
    if exact:
        entries, evidence = _exact(delta, size, depth), Evidence.PROVED
    else:
        evidence = Evidence.VERIFIED
        found = decimals(lambda: _columns(_enclose(delta, size, depth)), count, lambda: "the law")
        entries = [Value(decimal, evidence) for decimal in found]
    pmf, cdf, tail = (tuple(entries[i * depth : (i + 1) * depth]) for i in range(3))
    return DistanceLaw(delta, size, pmf, cdf, tail, evidence)


def _infinite(value: Scalar) -> bool:
    return not isinstance(value, int) and str(value).strip().lower() in ("inf", "infinity", "oo")


def _columns(tails: list[Any]) -> list[Any]:
    """The pmf, then the cdf, then the tail, from P(distance >= d)."""
    return [a - b for a, b in pairwise(tails)] + [1 - t for t in tails[1:]] + tails[1:]


def _enclose(degree: int | None, n: int | None, depth: int) -> list[arb]:
    """Balls around P(distance >= d), for d = 0, ..., depth."""
    if degree is None:
        return [arb_poly(p)(arb.const_log2()) for p in urns.large_degree_tails(depth)]
    terms = min(urns.series_length(depth), n or math.inf)
    _check_work(terms, degree, n, depth, "fewer digits or distances")
    return urns.enclose_tails(degree, n, depth)


def _exact(degree: int | None, n: int | None, depth: int) -> list[Any]:
    if degree is not None and n is not None:
        remedy = "fewer vertices or distances, or decimals instead"
        _check_work(_REDUCTION_COST * n, degree, n, min(depth, n), remedy)
        entries = _columns(urns.exact_tails(degree, n, depth))
        return [Fraction(int(entry.p), int(entry.q)) for entry in entries]
    if degree not in (3, None):
        raise InputError(
            "the limit is a polynomial in log 2 only at degree 3 or inf; "
            "give n for exact fractions, or ask for digits"
        )
    if depth > MAX_POLYNOMIALS + 1:
        raise InputError(f"polynomials in log 2 are listed up to distance {MAX_POLYNOMIALS}")
    from ...theory.rumor import in_log_2

    tails = urns.cubic_tails(depth) if degree else urns.large_degree_tails(depth)
    return [in_log_2(polynomial) for polynomial in _columns(tails)]


def _check_work(terms: float, degree: int, n: int | None, depth: int, remedy: str) -> None:
    """Refuse a series whose exact sums would hold too many bits."""
    bits_each = (degree * int(terms) * (n or 2)).bit_length()
    if terms * bits_each * depth > MAX_SERIES_BITS:
        raise InputError(f"this law is past the limit of work; ask for {remedy}")
