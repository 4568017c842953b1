"""Matsuta and Uyematsu's limits and series, against the toolkit's law and the urn recursion."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from math import factorial, prod
from typing import Any

from flint import arb, fmpq, fmpq_poly

from ....theory import Evidence
from ....theory import rumor_urns as urns
from ...entries.cases import Sides, all_at_most, all_equal, closing_in, listed, precise
from ...verdict import Verdict, together, weakest
from . import model as model
from . import printed as printed
from .finite import union_bound

_TERMS = 160
_DEPTH = 8

LIMIT_LAW = "our own derivation of the limiting distance law, in docs/methods.md"


def _degrees(thorough: bool) -> tuple[int, ...]:
    return (*range(3, 21), 100, 1000, 10**6) if thorough else (3, 4, 5, 6, 10, 1000)


def _limit(degree: int) -> list[arb]:
    return model.enclosed_law(degree, None, _DEPTH)


@precise
def correct_detection(thorough: bool, less: int) -> Verdict:
    """The formula is compared with our own series for the limit, which uses no beta function."""
    last = 200 if thorough else 40
    cases = (
        ({"degree": k}, model.enclosed_law(k, None, 0)[0], printed.correct_detection(k, less=less))
        for k in (*range(3, last + 1), 10**3, 10**6)
    )
    found = all_equal(cases, f"the toolkit's limit law at degrees 3 to {last}, 1000 and 1000000")
    sizes = (10, 1000, 10**6)
    rows = [
        (
            degree,
            *(f"{float(model.enclosed_law(degree, n, 0)[0]):.7f}" for n in sizes),
            f"{float(printed.correct_detection(degree, less=less)):.7f}",
        )
        for degree in (3, 4, 6, 100)
    ]
    return replace(found, table=[("degree", *(f"n = {n}" for n in sizes), "claimed"), *rows])


@precise
def large_degree(thorough: bool, logarithm_of: fmpq) -> Verdict:
    limit = 1 - arb(logarithm_of).log()
    approach = closing_in(
        [10**power for power in range(1, 13 if thorough else 7)],
        lambda degree: [({"d": 0}, printed.correct_detection(degree), limit)],
        "the right side of (1), in interval arithmetic",
        "degree",
    )
    rounding = ({"limit": str(limit)}, abs(limit - fmpq(307, 1000)), fmpq(1, 2000))
    return weakest(approach, all_at_most([rounding], "the limit rounds to 0.307"))


@precise
def cubic_limit(thorough: bool, constant: fmpq, cumulative: bool = False) -> Verdict:
    """The formula is compared with our own limit law, which follows the sizes of subtrees.

    Both are polynomials in log 2. Our series of positive terms gives a second comparison.
    """
    last = 60 if thorough else 25
    tails, law = urns.cubic_tails(last + 1), model.enclosed_law(3, None, _DEPTH)

    def claimed(d: int, log_2: arb | fmpq_poly) -> Any:
        if not cumulative:
            return printed.f(d, log_2, constant=constant)
        return fmpq(1, 4) + sum(printed.f(l, log_2, constant=constant) for l in range(1, d + 1))

    first, variable = int(not cumulative), fmpq_poly([0, 1])
    exact = (
        ({"d": d, "x": "log 2"}, tails[0 if cumulative else d] - tails[d + 1], claimed(d, variable))
        for d in range(first, last + 1)
    )
    enclosed = (
        ({"d": d}, sum(law[: d + 1]) if cumulative else law[d], claimed(d, arb.const_log2()))
        for d in range(first, _DEPTH + 1)
    )
    return weakest(
        all_equal(exact, f"the toolkit's limit law as a polynomial in log 2, for d up to {last}"),
        all_equal(enclosed, f"the toolkit's series for the limit law, for d up to {_DEPTH}"),
    )


@precise
def truncation_error(thorough: bool, power: int, cumulative: bool = False) -> Verdict:
    """The partial sums are compared with our own limit law, which does not use the series (20)."""
    degrees, last = _degrees(thorough), 100 if thorough else 60

    def cases() -> Iterator[Sides]:
        for degree in degrees:
            # At d = 0 the corollary is the equality of Theorem 1, which balls cannot order.
            for d in range(1, _DEPTH + 1):
                distances = range(d + 1) if cumulative else [d]
                for m in range(d + 1, last + 1):
                    error = sum(_limit(degree)[l] - printed.g(degree, l, m) for l in distances)
                    where = {"degree": degree, "d": d, "m": m}
                    yield where, 0, error
                    yield where, error, (d if cumulative else 1) * printed.epsilon(m, power=power)

    scope = f"degree {listed(degrees)}; 1 <= d <= {_DEPTH}; d < m <= {last}"
    found = all_at_most(cases(), scope + ("; d = 0 is Theorem 1" if cumulative else ""))
    return weakest(found, correct_detection(thorough, 1)) if cumulative else found


@precise
def caption(thorough: bool, degree: int, thousandths: int) -> Verdict:
    """The sum in the caption of Figure 1, from the paper's own f at degree 3 and g otherwise."""
    if degree == 3:
        terms = (printed.f(l, arb.const_log2(), constant=fmpq(1, 4)) for l in (1, 2, 3))
        total = sum(terms, printed.correct_detection(3))
    else:
        total = sum(printed.g(degree, l, 40) for l in range(4))
    case = ({"sum": f"{float(total):.6f}"}, abs(total - fmpq(thousandths, 1000)), fmpq(1, 2000))
    found = all_at_most([case], f"the sum is {float(total):.6f}")
    # This one case is the whole claim.
    return replace(found, verdict=Evidence.PROVED) if found.verdict is Evidence.VERIFIED else found


def cubic_series(thorough: bool, offset: int) -> Verdict:
    """The series is summed with a bound on its remainder, and compared with our own limit law."""

    def claimed(d: int) -> arb:
        total = sum(printed.cubic_term(d, k, offset=offset) for k in range(d + 1, _TERMS + 1))
        # The unsigned Stirling numbers of row k sum to k!, so term k is at most 2^-k.
        return 3 * 2 ** (d - 1) * (total + arb(0, arb(2) ** -_TERMS))

    last = 14 if thorough else _DEPTH
    cases = (
        ({"d": d}, model.enclosed_law(3, None, last)[d], claimed(d)) for d in range(1, last + 1)
    )
    return all_equal(cases, f"the toolkit's limit law for d up to {last}")


def cubic_terms(thorough: bool, offset: int) -> Verdict:
    def centre(n: int, k: int) -> fmpq:
        """Two branches cannot both reach n/2, so the union bounds are exact. Ties count half."""
        total = fmpq(0)
        for strict in (True, False):
            total += model.branch_is_small(3, n, k, to_source=True, strict=strict)
            total -= 2 * (1 - model.branch_is_small(3, n, k, to_source=False, strict=strict))
        return total / 2

    def cases(n: int) -> Iterator[Sides]:
        for k in range(2, 6):
            for d in range(1, k):
                term = model.arrival(3, d, k) * centre(n, k)
                yield {"d": d, "k": k}, term / printed.cubic_term(d, k, offset=offset), 1

    scope = "the ratio of each term from the urn recursion to its limit, for d < k <= 5"
    return closing_in(_urn_sizes(thorough), cases, scope)


def _urn_sizes(thorough: bool) -> tuple[int, ...]:
    return (60, 120, 240, 480) if thorough else (60, 120, 240)


def branch_limit(thorough: bool, to_source: bool, strict: tuple[bool, ...], lag: int) -> Verdict:
    degrees, times = (3, 4, 12), (2, 3, 5)

    def cases(n: int) -> Iterator[Sides]:
        for degree in degrees:
            for k in times:
                source, away = (
                    beta(degree, k + 1 - lag) for beta in (printed.source_beta, printed.away_beta)
                )
                for kind in strict:
                    value = model.branch_is_small(degree, n, k, to_source=to_source, strict=kind)
                    yield {"degree": degree, "k": k}, value, source if to_source else 1 - away

    scope = f"the urn recursion at degree {listed(degrees)} and k = {listed(times)}"
    return closing_in(_urn_sizes(thorough), cases, scope)


def _series(degree: int, d: int, less: int) -> arb:
    """The right side of (20).

    Term k is at most I_(1/2)(k - 1, 2) = (k + 1) / 2^k in size, because the beta law is monotone in
    its parameters. So the remainder is bounded without Theorem 3.
    """
    for m in range(_TERMS):  # fills the cache in order, to keep the recursion shallow
        printed.g(degree, d, m, less=less)
    return printed.g(degree, d, _TERMS, less=less) + arb(0, arb(2) ** -_TERMS * (_TERMS + 3))


def general_series(thorough: bool, less: int) -> Verdict:
    """The series (20), with a bound on its remainder, is compared with our own limit law."""
    degrees = _degrees(thorough)
    cases = (
        ({"degree": degree, "d": d}, _limit(degree)[d], _series(degree, d, less))
        for degree in degrees
        for d in range(1, _DEPTH + 1)
    )
    return all_equal(
        cases, f"the toolkit's limit law at degree {listed(degrees)}; d up to {_DEPTH}"
    )


def bound_limit(thorough: bool, lower: bool, less: int) -> Verdict:
    def cases(n: int) -> Iterator[Sides]:
        for degree in (3, 4, 10):
            for d in (1, 2, 3):
                bound = printed.sphere(degree, d) * union_bound(degree, n, d, strict=lower)
                yield {"degree": degree, "d": d}, bound, _series(degree, d, less)

    sizes = (20, 40, 80, 160) if thorough else (20, 40, 80)
    return closing_in(sizes, cases, "the bound at even n, for degree 3, 4, 10 and d = 1, 2, 3")


def beta_bound(thorough: bool, factor: fmpq) -> Verdict:
    degrees = _degrees(thorough)
    cases = (
        (
            {"degree": degree, "l": l},
            printed.source_beta(degree, l),
            factor * arb(2).exp() * l * (l + 1) / 2 ** (l - 1),
        )
        for degree in degrees
        for l in range(1, _TERMS + 1)
    )
    return all_at_most(cases, f"degree {listed(degrees)}; l up to {_TERMS}")


def tail_sum(thorough: bool, epsilon: str) -> Verdict:
    """The terms are the differences of `epsilon`, and it tends to 0, so their sum telescopes."""
    from ...prover.verify import verify

    this, following = epsilon.format(m="m"), epsilon.format(m="(m + 1)")
    return together(
        verify(f"{this} - {following} = 4*(m + 1)*(m + 2)*2^(-m)"),
        verify(f"{this} = o(1)", as_="m"),
    )


def urn_limit(thorough: bool, count_balls: bool, extra: int) -> Verdict:
    """The first colour's share of the balls is a bounded martingale, so it converges almost surely.

    Its share of the draws differs from that by O(1/n). The check is of the law of the limit.
    """
    settings = ((1, 1, 1), (1, 2, 1), (1, 3, 2), (7, 4, 3))

    def cases(n: int) -> Iterator[Sides]:
        for b1, b2, m in settings:
            for tenths in range(1, 10):
                x = fmpq(tenths, 10)
                most = (x * (b1 + b2 + n * m) - b1) / m if count_balls else x * n
                value = model.urn_cdf(b1, b2, m, n, int(most.floor()))
                limit = printed.beta_cdf(fmpq(b1 + extra, m), fmpq(b2, m), x)
                yield {"b1": b1, "b2": b2, "m": m, "x": str(x)}, value, limit

    scope = (
        "the distribution function in four urns; this tests the law, not almost sure convergence"
    )
    return closing_in(_urn_sizes(thorough), cases, scope)


def _log_powers(sign: int, last: int) -> list[fmpq_poly]:
    """log(1 + sign z)^l / l! up to z^last, for l = 0, ..., last."""
    log = fmpq_poly([0] + [fmpq(-((-sign) ** k), k) for k in range(1, last + 1)])
    powers = [fmpq_poly([1])]
    for l in range(1, last + 1):
        powers.append((powers[-1] * log).truncate(last + 1) / l)
    return powers


def majorant(thorough: bool, sign: int) -> Verdict:
    """The majorant's closed form is finite, so the series converges absolutely.

    It may then be summed in either order. The check compares the closed form's coefficients.
    """
    last = 80 if thorough else 35
    powers = _log_powers(sign, last)
    cases = (
        (
            {"k": k, "l": l},
            fmpq(k * abs(printed.stirling(k - 1, l)), factorial(k)),
            (-1) ** l * powers[l].left_shift(1)[k],
        )
        for k in range(last + 1)
        for l in range(last + 1)
    )
    return all_equal(
        cases, f"the coefficients of u^l z^k in the majorant, for k and l up to {last}"
    )


def generating_function(thorough: bool, constant: int) -> Verdict:
    last = 80 if thorough else 35
    powers, z = _log_powers(1, last), fmpq_poly([0, 1])

    def cases() -> Iterator[Sides]:
        partial = fmpq_poly([0])
        for l in range(last + 1):
            partial += (-1) ** l * powers[l]
            closed = z * powers[l] + (-1) ** l * (constant - (1 + z) * partial)
            for k in range(last + 1):
                true = fmpq((k - 1) * printed.stirling(k - 1, l), factorial(k))
                yield {"k": k, "l": l}, true, closed[k]

    return all_equal(cases(), f"the coefficients of z^k, for k and l up to {last}")


def series_at_half(thorough: bool, logarithm_of: int) -> Verdict:
    def true(l: int) -> arb:
        terms = (
            fmpq(k * printed.stirling(k, l), factorial(k + 1) * (-2) ** k)
            for k in range(l, _TERMS + 1)
        )
        return arb(0, arb(2) ** -_TERMS) + sum(terms)  # as |s(k, l)| <= k!

    last = 14 if thorough else _DEPTH
    cases = (
        ({"l": l}, true(l), printed.stirling_series(l, arb(logarithm_of).log()))
        for l in range(1, last + 1)
    )
    return all_equal(cases, f"l up to {last}, with a bound on the remainder of the series")


def _zeta_by_subsets(k: int, d: int, x: int) -> fmpq:
    subsets = combinations(range(1 + x, k + 1 + x), d)
    return sum((fmpq(1, prod(subset)) for subset in subsets), fmpq(0))


def zeta_shift(thorough: bool, step: int) -> Verdict:
    last, zeta = 14 if thorough else 11, _zeta_by_subsets
    cases = (
        ({"k": k, "d": d}, zeta(k, d, 1), zeta(k + step, d, 0) - zeta(k, d - 1, 1))
        for k in range(1, last + 1)
        for d in range(1, k + 1)
    )
    return all_equal(cases, f"every sum written out, for 1 <= d <= k <= {last}")
