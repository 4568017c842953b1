import mpmath
import pytest
import sympy as sp
from mpmath import inf

import oracles
from cascadelab.numerics import analyze, certify, constants, tail
from cascadelab.theory import Densities, Gaussian, InputError, Undecided

y = sp.Symbol("y")


def normal(mean, sigma):
    return sp.exp(-((y - mean) ** 2) / (2 * sp.S(sigma) ** 2)) / (sigma * sp.sqrt(2 * sp.pi))


def laplace(mean):
    return sp.exp(-abs(y - mean)) / 2


def cauchy(mean):
    return 1 / (sp.pi * (1 + (y - mean) ** 2))


@pytest.mark.parametrize(
    ("q0", "q1", "points", "certified"),
    [
        (normal(0, 2), normal(1, 1), [-inf, 0, inf], True),
        (sp.exp(-y), 4 * y * sp.exp(-2 * y), [0, 1, inf], True),
        (y * sp.exp(-(y**2) / 2), 2 * y * sp.exp(-(y**2)), [0, 1, inf], True),
        (sp.S.One, 6 * y * (1 - y), [0, 1], True),
        (laplace(0), laplace(1), [-inf, 0, 1, inf], False),
        (cauchy(0), cauchy(2), [-inf, 0, 2, inf], False),
        (sp.S.Half, (1 + y / 2) / 2, [-1, 1], False),
    ],
    ids=str,
)
def test_constants_match_direct_computation(q0, q1, points, certified):
    result = constants(Densities(q0, q1, y, (float(points[0]), float(points[-1]))))
    with mpmath.workdps(18):
        laws = oracles.continuous(*(sp.lambdify(y, q, "mpmath") for q in (q0, q1)), points)
        expected = {
            "kl_10": laws.kl_10(),
            "kl_01": laws.kl_01(),
            "lambda": mpmath.exp(laws.psi(3)),
            "chernoff": laws.chernoff(),
            "I_theta": laws.rate((laws.kl_10() + laws.kl_01()) / 2),
        }
    for key, value in expected.items():
        assert oracles.close(result[key], value, 13), key
        assert result[key].certified == certified
    assert ("Uncertified" in str(result)) != certified


def test_a_recognised_pair_may_hold_symbols():
    mu = sp.Symbol("mu", positive=True)
    ours, named = Densities(normal(0, 1), normal(mu, 1)), Gaussian(0, mu)
    for name in ("kl_10", "kl_01", "beta", "bhattacharyya"):
        assert sp.simplify(getattr(ours, name) - getattr(named, name)) == 0
    assert certify(ours.I(7).subs(mu, 2)).decimal == certify(named.I(7).subs(mu, 2)).decimal


@pytest.mark.parametrize("rate", ["1/2", "2/3", "0.9", "7"])
@pytest.mark.parametrize("x", [2, 40, 1000])
def test_the_rate_function_stays_where_psi_is_finite(rate, x):
    ours = Densities("exp(-y)", f"({rate}) * exp(-({rate}) * y)", support=(0, "inf")).I(x)
    assert certify(ours).decimal == str(constants(f"exponential:1,{rate}", rate=x)["rate"])


def test_divergent_moments_are_infinite():
    assert Densities(normal(0, 1), normal(0, 2)).beta == sp.oo
    result = constants(Densities(normal(0, 1), laplace(0)))
    assert (str(result["beta"]), str(result["a1_prime"])) == ("inf", "0")
    assert not result["beta"].certified
    assert not result["a1_prime"].certified
    assert repr(certify(result.channel.beta)) == "inf  [undecided: uncertified quadrature]"


def test_the_rate_function_is_infinite_only_past_a_bounded_ratio():
    bounded = Densities(laplace(0), laplace(1))  # D = 2/e, and log L runs from -1 to 1
    assert certify(bounded.I(3)).decimal == "inf"
    assert certify(bounded.I(2)).mpf < 3
    x = sp.Symbol("x")  # Pareto laws are exponential laws in disguise.
    unbounded = Densities(3 / x**4, 2 / x**3, support=(1, sp.oo))
    assert str(certify(unbounded.I(2), 10)) == str(constants("exponential:3,2", 10, rate=2)["rate"])


@pytest.mark.slow
def test_analysis_goes_as_far_as_it_can():
    result = analyze("tree:3", Densities(normal(0, 1), laplace(0)), 100, trials=100)
    assert [p.key for p in result.predictions] == ["refined", "first_order", "late"]
    assert result.simulation.unfinished == 0 < result.simulation.se_time
    assert "not exact" in str(result)


def test_an_infinite_divergence_leaves_the_rate_function_undefined():
    channel = Densities(normal(0, 1), cauchy(0))
    result = constants(channel)
    assert (str(result["kl_10"]), str(result["D"])) == ("inf", "inf")
    assert "I_theta" not in result.values
    with pytest.raises(InputError, match="D is infinite"):
        channel.I(1)


def test_piecewise_densities():
    q0 = sp.Piecewise((sp.S.Half, (y > 1) & (y < 3)), (0, True))
    q1 = sp.Piecewise((0, y < 1), (sp.Rational(1, 4), y < 2), (sp.Rational(3, 4), y < 3), (0, True))
    ours, named = constants(Densities(q0, q1)), constants("bernoulli:0.5,0.75")
    assert {key: str(value) for key, value in ours.values.items() if key != "a1"} == {
        key: str(value) for key, value in named.values.items() if key != "a1"
    }


def test_a_far_peak_is_found_or_refused_never_missed():
    q1 = (normal(0, 1) + normal(1000, 1)) / 2
    with pytest.raises((InputError, Undecided), match="points"):
        Densities(laplace(0), q1)
    found = Densities(laplace(0), q1, points=[1000])
    entropy = mpmath.log(2 * mpmath.pi * mpmath.e) / 2 + mpmath.log(2)
    expected = mpmath.log(2) + (mpmath.sqrt(2 / mpmath.pi) + 1000) / 2 - entropy
    assert oracles.close(certify(found.kl_10), expected, 14)


def test_only_the_bound_is_given_for_the_tail():
    result = tail(Densities(laplace(0), laplace(1)), 10)
    assert result.exact is None
    assert not result.bound.certified


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((normal(0, 1), normal(0, 1)), "same law"),
        ((laplace(0), laplace(0)), "same law"),
        ((normal(0, 1), 2 * normal(1, 1)), "Q1 integrates to '2'"),
        ((laplace(0) * sp.Rational(1001, 1000), laplace(1)), "Q0 integrates to 1.001"),
        (("exp(-y)", "2*exp(-2*y)"), "integrates to infinity"),
        ((laplace(0), sp.exp(-y) * sp.Heaviside(y)), "absolutely continuous"),
        (("1/2", "1/2 + y", "y", (-1, 1)), "negative"),
        ((laplace(0), laplace(sp.Symbol("m"))), "substitute numbers"),
        (("1", "2*y", "y", (1, 0)), "empty"),
    ],
    ids=str,
)
def test_refusals(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Densities(*arguments)
