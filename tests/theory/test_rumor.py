import itertools
import math
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st

import oracles
import printed
from cascadelab.numerics import certify, distance_law
from cascadelab.theory import InputError, rumor
from cascadelab.theory import rumor_urns as urns


@pytest.mark.parametrize("degree", [3, 4, 7])
@pytest.mark.parametrize("n", range(1, 9))
def test_exact_law_matches_every_infection_order(degree, n):
    expected = oracles.enumerated_distance_law(degree, n)
    law = distance_law(degree, n, 5, exact=True)
    assert law.pmf == tuple(expected[d] for d in range(6))
    assert law.cdf == tuple(itertools.accumulate(law.pmf))


@given(st.sampled_from([3, 4, 5, 12, 10**15]), st.integers(2, 60))
def test_exact_law_matches_the_urns(degree, n):
    assert distance_law(degree, n, 5, exact=True).tail == tuple(oracles.urn_tails(degree, n, 6)[1:])


@given(st.sampled_from([3, 4, 9, 10**15]), st.integers(1, 3000), st.integers(0, 40))
def test_certified_law_matches_the_exact_one(degree, n, distance):
    exact, certified = (distance_law(degree, n, distance, 25, exact=e) for e in (True, False))
    for column in ("pmf", "cdf", "tail"):
        for value, fraction in zip(getattr(certified, column), getattr(exact, column), strict=True):
            assert oracles.close(value, oracles.to_mpf(fraction), 24)


@pytest.mark.parametrize("degree", [3, 6, 1000])
def test_the_truncation_bound_holds_where_it_matters(degree, monkeypatch):
    """Cut the series far shorter than the precision, so that only its remainder bound is seen."""
    series = urns._series
    monkeypatch.setattr(
        urns, "_series", lambda k, n, J, _, depth: series(k, n, J, 3 * depth, depth)
    )
    with ctx.workprec(300):
        balls = urns.enclose_tails(degree, 401, 8)
        assert balls[8].rel_accuracy_bits() < 60
        monkeypatch.undo()
        for ball, exact in zip(balls, urns.exact_tails(degree, 401, 8), strict=True):
            assert ball.is_finite()
            assert ball.contains(arb(exact))


@pytest.mark.parametrize("degree", [3, 4, 6, 50, 10**15])
def test_limit_matches_the_integral(degree):
    law = distance_law(degree, max_distance=30, digits=30)
    for d in (1, 2, 3, 7, 30):
        assert oracles.close(law.tail[d - 1], oracles.limit_tail(degree, d), 25)


@pytest.mark.parametrize("degree", [3, 5])
def test_large_n_approaches_the_limit_like_one_over_n(degree):
    limit = distance_law(degree, digits=45).pmf[2].mpf
    gaps = [n * (distance_law(degree, n, digits=45).pmf[2].mpf - limit) for n in (10**6, 10**30)]
    assert abs(gaps[0]) > 0.01
    assert oracles.close(gaps[0], gaps[1], 4)
    assert distance_law(degree, "1e1000").pmf == distance_law(degree).pmf


def test_large_degree():
    law = distance_law("inf", max_distance=20, digits=12)
    assert law.pmf == distance_law("1e15", max_distance=20, digits=12).pmf
    assert distance_law("inf", exact=True).pmf[0] == 1 - sp.log(2)


def test_f_is_the_papers_polynomial():
    for d in range(1, 12):
        assert sp.expand(rumor.f(d) - printed.cubic_limit(d)) == 0
    # Read at d = 0, the printed formula is wrong; the paper uses Theorem 1 there.
    assert rumor.f(0) == rumor.correct_detection(3) == sp.Rational(1, 4)
    assert certify(rumor.f(30), 3).decimal == "2.18e-30"
    assert certify(rumor.f(200), 40).decimal == distance_law(3, None, 200, 40).pmf[200].decimal
    assert distance_law(3, exact=True).pmf[4] == rumor.f(4)


def test_figure_1():
    assert certify(sum(rumor.f(d) for d in range(4)), 3).decimal == "0.968"
    assert certify(sum(rumor.g(6, d, 40) for d in range(4)), 3).decimal == "0.985"


@pytest.mark.parametrize("degree", [3, 4, 6, 10**15])
def test_theorems_1_and_3(degree):
    limit = distance_law(degree, digits=45).pmf
    assert certify(rumor.correct_detection(degree), 45).decimal == limit[0].decimal
    for d, m in [(1, 2), (1, 40), (2, 3), (3, 40), (5, 120)]:
        gap = limit[d].mpf - certify(rumor.g(degree, d, m), 45).mpf
        assert 0 < gap <= certify(rumor.epsilon(m)).mpf
    assert certify(rumor.epsilon(40), 2).decimal == "9.7e-8"


@given(st.integers(0, 7), st.integers(0, 8), st.fractions(0, 3, max_denominator=9))
def test_zeta_matches_its_definition(k, d, x):
    subsets = itertools.combinations(range(1, k + 1), d)
    assert rumor.zeta(k, d, x) == sum(math.prod(1 / (j + x) for j in js) for js in subsets)


@pytest.mark.parametrize("degree", [3, 5])
def test_p1_matches_a_chain_that_follows_one_path(degree):
    reached = [Fraction(1), 0, 0, 0, 0]  # how much of a fixed path is infected
    for k in range(2, 9):
        hits = [p / Fraction((k - 1) * (degree - 2) + 2) for p in reached]
        for d in range(1, 5):
            assert rumor.p1(degree, d, k) == hits[d - 1]
        reached = [p - out + into for p, out, into in zip(reached, hits, [0, *hits], strict=False)]
    symbol = sp.Symbol("delta")
    assert rumor.p1(symbol, 2, 5).subs(symbol, degree) == rumor.p1(degree, 2, 5)


def test_p2_matches_mpmath():
    a = mpmath.mpf(1) / 5
    first, second = (
        mpmath.betainc(p, q, 0, 0.5, regularized=True) for p, q in ((3 + a, 1 + a), (4 + a, a))
    )
    assert oracles.close(certify(rumor.p2(7, 4), 30), first - 6 * second, 29)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"degree": 2}, "at least 3"),
        ({"degree": 3.5}, "whole number"),
        ({"degree": 3, "n": 0}, "at least 1"),
        ({"degree": 4, "exact": True}, "only at degree 3"),
        ({"degree": "inf", "n": 10}, "leave out n"),
        ({"degree": 3, "n": "1e9", "exact": True}, "limit of work"),
        ({"degree": 3, "n": "1e1000", "exact": True}, "limit of work"),
        ({"degree": 3, "max_distance": 300, "digits": 100_000}, "limit of work"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(InputError, match=cause):
        distance_law(**arguments)
