from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import oracles
from cascadelab.numerics import as_channel, tail
from cascadelab.theory import Discrete

ALPHABETS = [
    (["0.45", "0.05", "0.5"], ["0.05", "0.45", "0.5"]),
    (["0.8", "0.2"], ["0.4", "0.6"]),
    (["0.5", "0.3", "0.2"], ["0.1", "0.2", "0.7"]),
    (["0.4", "0.4", "0.1", "0.1"], ["0.2", "0.4", "0.3", "0.1"]),
    (["0.4", "0.4", "0.1", "0.1"], ["0.1", "0.2", "0.2", "0.5"]),
]
RATIOS = ["1", "9", "81", "1/9", "6", "36", "2", "1/4", "35/2", "1.234", "1e-9", "1e9"]


@pytest.mark.parametrize(("q0", "q1"), ALPHABETS, ids=str)
@pytest.mark.parametrize("m", [1, 2, 5])
def test_finite_alphabets_match_enumeration_even_at_ties(q0, q1, m):
    channel = Discrete(q0, q1)
    for ratio in RATIOS:
        result = tail(channel, m, channel.D - sp.log(sp.Rational(ratio)) / m, 30)
        expected = oracles.to_mpf(oracles.finite_tail(q0, q1, m, Fraction(ratio)))
        assert oracles.close(result.exact, expected, 29), ratio


@pytest.mark.parametrize("rates", [(1, 3), (3, 1)])
@pytest.mark.parametrize(("m", "steps"), [(1, 0), (7, 7), (7, -5), (40, 30), (3, 25)])
def test_poisson_matches_skellam(rates, m, steps):
    channel = as_channel(f"poisson:{rates[0]},{rates[1]}")
    result = tail(channel, m, channel.D - steps * sp.log(3) / m)
    assert float(result.exact) == pytest.approx(stats.skellam.cdf(steps, 3 * m, m), rel=1e-10)


@pytest.mark.parametrize("rates", [(2, 5), (5, 2)])
@pytest.mark.parametrize(("m", "level"), [(1, 0), (1, 2), (6, 1), (6, -4), (6, 40), (30, 9)])
def test_exponential_matches_quadrature(rates, m, level):
    channel = as_channel(f"exponential:{rates[0]},{rates[1]}")
    result = tail(channel, m, channel.D - sp.Rational(level, m), 25)
    c = mpmath.mpf(level) / 3  # Z = 3 (X - Y), with X ~ Gamma(m, 2) and Y ~ Gamma(m, 5)

    def integrand(y):
        density = 5**m * y ** (m - 1) * mpmath.exp(-5 * y) / mpmath.gamma(m)
        return density * mpmath.gammainc(m, 0, 2 * (y + c), regularized=True)

    start = max(0, -c)
    assert oracles.close(result.exact, mpmath.quad(integrand, [start, start + m / 3, 100]), 24)


def test_gaussian_far_into_the_tail():
    result = tail("gaussian:0,2", 10**6, 3, 30)
    assert oracles.close(result.exact, mpmath.ncdf(-3 * 10**6, 0, mpmath.sqrt(8 * 10**6)), 29)


@given(
    st.sampled_from(
        ["testing:.5,.1", "bernoulli:.3,.1", "poisson:2,1", "exponential:1,3", "gaussian:0,1"]
    ),
    st.integers(1, 300),
    st.integers(1, 400),
)
def test_lemma_7_4_bounds_the_tail(spelling, m, percent):
    result = tail(spelling, m, as_channel(spelling).D * percent / 100)
    assert result.exact.mpf <= result.bound.mpf


@pytest.mark.parametrize("spelling", ["testing:.5,.1", "poisson:2,1", "exponential:1,3"])
def test_the_bound_has_the_right_exponent(spelling):
    result = tail(spelling, 3000)
    assert 1 < mpmath.log(result.exact.mpf) / mpmath.log(result.bound.mpf) < 1.05


def test_past_the_limit_the_bound_stands_alone():
    result = tail("discrete:.5,.3,.2:.1,.2,.7", "1e6")
    assert result.exact is None
    assert "limit" in result.reason
    assert 0 < result.bound.mpf < mpmath.mpf("1e-39000")
