import itertools
import json
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from hypothesis import assume, given
from hypothesis import strategies as st
from mpmath import inf, mpf
from scipy import stats

import oracles
from cascadelab.numerics import Locator, as_channel, bounds, certify, constants, simulate
from cascadelab.theory import Channel, Discrete, InputError, Lattice, RegularTree, Undecided, t_n


def exponential(rate):
    return lambda y: rate * mpmath.exp(-rate * y)


CHANNELS = {
    "testing:0.5,0.1": lambda: oracles.finite(["0.45", "0.05", "0.5"], ["0.05", "0.45", "0.5"]),
    "testing:1,0.7": lambda: oracles.finite(["0.3", "0.7"], ["0.7", "0.3"]),
    "testing:0.9,0.8": lambda: oracles.finite(["0.18", "0.72", "0.1"], ["0.72", "0.18", "0.1"]),
    "bernoulli:0.7,0.05": lambda: oracles.finite(["0.3", "0.7"], ["0.95", "0.05"]),
    "discrete:.5,.3,.2:.1,.2,.7": lambda: oracles.finite([".5", ".3", ".2"], [".1", ".2", ".7"]),
    "discrete:.6,.3,.1,0:.2,.3,.5,0": lambda: oracles.finite(
        [".6", ".3", ".1"], [".2", ".3", ".5"]
    ),
    "poisson:2,5": lambda: oracles.poisson(2, 5),
    "poisson:4,1.5": lambda: oracles.poisson(4, 1.5),
    "gaussian:1,-2,2": lambda: oracles.continuous(
        lambda y: mpmath.npdf(y, 1, 2), lambda y: mpmath.npdf(y, -2, 2), [-45, -8, 0, 40]
    ),
    "exponential:2,5": lambda: oracles.continuous(exponential(2), exponential(5), [0, 1, inf]),
    "exponential:5,4": lambda: oracles.continuous(exponential(5), exponential(4), [0, 1, inf]),
}


@pytest.mark.parametrize("spelling", CHANNELS)
def test_constants_match_direct_computation(spelling):
    channel = as_channel(spelling)
    with mpmath.workdps(18):
        laws = CHANNELS[spelling]()
        D = laws.kl_10() + laws.kl_01()
        C = min(D / 2, laws.rate(D / 2))
        expected = {
            "kl_10": laws.kl_10(),
            "kl_01": laws.kl_01(),
            "D": D,
            "renyi_10": laws.psi(mpf("0.3")) / (mpf("0.3") - 1),
            "renyi_01": laws.psi(mpf("0.7")) / (mpf("0.3") - 1),
            "bhattacharyya": -laws.psi(mpf("0.5")),
            "chernoff": laws.chernoff(),
            "beta": laws.total(lambda y: laws.q1(y) ** 2 / laws.q0(y)),
            "lambda": mpmath.exp(max(laws.psi(2), laws.psi(3))),
            "C": C,
            "a1": 1 / max(4 * laws.psi(2), 24 * 5 * laws.psi(3)),
            "a1_prime": 1 / (4 * max(laws.psi(2), laws.psi(3))),
            "a2": 4 / C,
            "b2": C / 2,
        }
        result = constants(channel, 25, renyi="0.3", topology="tree:5")
        for key, value in expected.items():
            assert oracles.close(result[key], value, 13), key
        for share in ("0.1", "1", "1.6"):
            ours = certify(channel.I(sp.Rational(share) * channel.D), 25)
            assert oracles.close(ours, laws.rate(mpf(share) * D), 13)


def test_reference_values(shared):
    reference = json.loads((shared / "data/channel_values.json").read_text())
    spellings = ["testing:1/2,1/10", "testing:1/2,1/5", "gaussian:0,1"]
    spellings += ["exponential:1,1/2", "exponential:1/2,1"]
    keys = {"KL_Q1_Q0": "kl_10", "KL_Q0_Q1": "kl_01", "a_1_k3": "a1", "a_1_prime": "a1_prime"}
    keys |= {"a_2": "a2", "b_2": "b2"}
    keys |= {key: key for key in ("D", "beta", "lambda_0", "lambda_1", "theta", "I_theta", "C")}
    for spelling, values in zip(spellings, list(reference.values())[1:], strict=True):
        result = constants(spelling, 30, topology="tree:3")
        for theirs, ours in keys.items():
            assert mpf(result[ours].decimal) == mpf(values[theirs]), (spelling, ours)


probabilities = st.lists(st.integers(1, 30), min_size=4, max_size=4)


@pytest.mark.slow
@given(probabilities, probabilities, st.integers(2, 4), st.integers(1, 95))
def test_rate_function_of_any_alphabet(weights0, weights1, letters, percent):
    q0, q1 = ([Fraction(w, sum(ws[:letters])) for w in ws[:letters]] for ws in (weights0, weights1))
    assume(q0 != q1)
    channel, laws = Discrete(q0, q1), oracles.finite(q0, q1)
    ratios = [b / a for a, b in zip(q0, q1, strict=True)]
    end = channel.D + sp.log(sp.S(max(ratios) / min(ratios)))
    x = end * percent / 100
    assert oracles.close(certify(channel.I(x), 25), laws.rate(certify(x, 50).mpf, 1000), 9)
    assert oracles.close(certify(channel.chernoff, 25), laws.chernoff(), 13)
    lowest = sum(q for q, r in zip(q1, ratios, strict=True) if r == min(ratios))
    highest = sum(q for q, r in zip(q0, ratios, strict=True) if r == max(ratios))
    assert oracles.close(certify(channel.I(end)), -mpmath.log(oracles.to_mpf(lowest * highest)), 14)
    assert channel.I(end + sp.Rational(1, 10**50)) == sp.oo
    assert channel.I(0) == channel.I(-1) == 0


@pytest.mark.parametrize(
    ("spelling", "points"),
    [
        ("testing:a,b", [("1/2", "1/10"), ("9/10", "4/5"), ("1", "1/3")]),
        ("bernoulli:a,b", [("1/5", "3/5"), ("9/10", "1/4")]),
        ("discrete:a,b,1-a-b:0.1,0.2,0.7", [("1/2", "3/10")]),
        ("gaussian:a,b,b", [("-1", "2"), ("3", "1/2")]),
        ("poisson:a,b", [("1", "3"), ("3", "1")]),
        ("poisson:1+b,1+a", [("-1/2", "0"), ("1/2", "-3/4")]),
        ("poisson:-a,a*b", [("-2", "-3")]),
        ("exponential:-a,-b", [("-1", "-3"), ("-4", "-3")]),
        ("gaussian:0,a,-b", [("-1", "-2")]),
        ("testing:-a,1/2+b", [("-1/2", "-1/4"), ("-1", "1/3")]),
        ("bernoulli:1/2+a,1/2+b", [("-1/4", "-1/3")]),
        ("exponential:a,b", [("1", "3"), ("4", "3"), ("3", "2"), ("2", "1")]),
    ],
)
def test_symbolic_formulas_specialise(spelling, points):
    channel = as_channel(spelling)
    general = constants(channel, rate="1/3", renyi=2, topology="tree:3")
    kind, _, arguments = spelling.partition(":")
    for a, b in points:
        numbers = arguments.replace("a", f"({a})").replace("b", f"({b})")
        special = constants(f"{kind}:{numbers}", rate="1/3", renyi=2, topology="tree:3")
        at = {v: sp.Rational({"a": a, "b": b}[v.name]) for v in channel.symbols}
        for key, value in general.values.items():
            assert certify(value.formula.subs(at)).decimal == special[key].decimal, (key, a, b)


def test_infinite_values():
    result = constants("exponential:1,1/2", renyi=2, topology="tree:3")
    assert [str(result[key]) for key in ("beta", "lambda", "renyi_10", "a1")] == ["inf"] * 3 + ["0"]
    assert float(constants("exponential:3,2")["beta"]) == pytest.approx(4 / 3)
    assert str(constants("exponential:3,2")["lambda"]) == "inf"


def test_renyi_at_its_special_orders():
    channel = as_channel("bernoulli:0.2,0.6")
    assert (channel.renyi(0), channel.renyi(1)) == (0, channel.kl_10)
    assert (channel.renyi("inf"), channel.renyi("inf", reverse=True)) == (sp.log(3), sp.log(2))
    assert oracles.close(certify(channel.renyi("1e12")), mpmath.log(3), 11)
    poisson = as_channel("poisson:1,3")
    assert (poisson.renyi("inf"), poisson.renyi("inf", reverse=True)) == (sp.oo, 2)


@pytest.mark.parametrize(
    "spelling",
    [
        "testing:1,0.5-1e-200",
        "bernoulli:.5,.5+1e-200",
        "poisson:1,1+1e-200",
        "exponential:1,1+1e-200",
        "discrete:.2,.3,.5:.2+1e-200,.3+1e-200,.5-2e-200",
    ],
)
def test_a_very_weak_channel_looks_gaussian(spelling):
    result = constants(spelling, 30)
    D = result["D"].mpf
    assert 0 < D < mpf("1e-390")
    assert oracles.close(result["C"], D / 16, 28)
    assert oracles.close(result["chernoff"], D / 8, 28)


def test_a_supremum_to_many_digits():
    channel = as_channel("discrete:.5,.3,.2:.1,.2,.7")
    with mpmath.workdps(620):
        laws = oracles.finite([".5", ".3", ".2"], [".1", ".2", ".7"])
        s = mpmath.findroot(lambda s: mpmath.diff(laws.psi, s), 0.5)
        assert oracles.close(certify(channel.chernoff, 600), -laws.psi(s), 599)
    assert float(channel.chernoff) == pytest.approx(float(-laws.psi(s)), rel=1e-14)


def first_reaching(terms, z):
    return next(t for t, term in enumerate(terms) if term >= z)


@pytest.mark.parametrize("n", [2, 30, 2000, 10**9])
def test_t_n_matches_its_definition(n):
    channel, C = as_channel("gaussian:0,3"), mpf(9) / 16
    tree = oracles.tree_patch(3, 8)
    f1 = oracles.difference_sums(tree, (), (0,), 8)
    assert t_n(RegularTree(3), channel, n, 0.25) == first_reaching(f1, mpmath.log(4 * n**2) / C)

    plane, K = oracles.lattice_patch(2, 14), mpmath.sqrt(mpmath.log(n))
    near = mpmath.log(8 * K * len(oracles.ball(plane, (0, 0), int(K)))) / C
    times = [first_reaching(oracles.difference_sums(plane, (0, 0), (0, 1), 12), near)]
    for u in itertools.combinations_with_replacement(range(8), 2):
        if sum(u) > K:
            f_vu = oracles.difference_sums(plane, (0, 0), u, 12)
            times.append(first_reaching(f_vu, mpmath.log(8 * n**2) / C))
    assert t_n(Lattice(2), channel, n, 0.25) == max(times)


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("testing:0.5,0.5", "same law"),
        ("testing:0,0.1", "same law"),
        ("testing:p,1/2", "same law"),
        ("gaussian:mu,mu", "same law"),
        ("gaussian:log(6),log(2)+log(3)", "same law"),
        ("poisson:2,2.0", "same law"),
        ("discrete:1:1", "same law"),
        ("testing:0.5,0", "absolutely continuous: a negative test"),
        ("bernoulli:0,p", "absolutely continuous: the signal 1"),
        ("discrete:.5,.5,0:.3,.3,.4", "absolutely continuous: the signal 2"),
        ("discrete:.33,.33,.33:.2,.3,.5", "sum to '0.99'"),
        ("discrete:p,q:.2,.8", "sum to"),
        ("discrete:1.2,-.2:.5,.5", "negative"),
        ("discrete:.5,.5:.2,.3,.5", "2 probabilities"),
        ("discrete:.5,.5", "form"),
        ("testing:50,10", "from 0 to 1"),
        ("testing:0.5", "testing:P,EPS"),
        ("gaussian:0,1,0", "sigma must be positive"),
        ("poisson:0,1", "positive"),
        ("exponential:-a^2,1", "positive"),
        ("poisson:a,-a", "positive"),
        ("gausian:0,1", "use gaussian"),
    ],
)
def test_refusals(spelling, cause):
    with pytest.raises(InputError, match=cause):
        as_channel(spelling)


class Binomial(Channel):
    parameters = ()

    def finite_psi(self, s):
        return 10 * sp.log((3**s + 9 * sp.Rational(7, 9) ** s) / 10)


def test_a_channel_that_gives_only_psi_works_or_says_why_not():
    channel, laws = Binomial(), (stats.binom(10, p).pmf(range(11)) for p in (0.3, 0.1))
    assert repr(channel) == "<channel Binomial>"
    assert float(constants(channel)["kl_10"]) == pytest.approx(stats.entropy(*laws))
    q0, q1 = (
        [sp.binomial(10, k) * p**k * (1 - p) ** (10 - k) for k in range(11)]
        for p in (sp.Rational(1, 10), sp.Rational(3, 10))
    )
    from_psi, from_laws = (bounds("tree:3", c, 100).bayes for c in (channel, Discrete(q0, q1)))
    assert from_psi.lower < from_laws.upper and from_laws.lower < from_psi.upper
    with pytest.raises(InputError, match="gives only psi"):
        simulate("tree:3", channel, 10)
    with pytest.raises(InputError, match=r"Binomial gives only psi.*define sample.* and log_ratio"):
        Locator([(0, 1)], channel)
    with pytest.raises(Undecided, match="supremum of L"):  # It is 3^10, and not infinite.
        channel.renyi("inf")
