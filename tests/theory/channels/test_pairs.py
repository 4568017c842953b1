"""Channels from pairs of scipy.stats distributions, against formulas by hand and plain sums."""

import math
import pickle

import mpmath as mp
import numpy as np
import pytest
from scipy import integrate, optimize, stats

from cascadelab.numerics import certify, constants
from cascadelab.theory import Evidence, InputError, Undecided
from cascadelab.theory.channels.pairs import channel_of_pair


def table(signals, chances):
    return stats.rv_discrete(values=(signals, chances))


def expectation(q0, q1, function):
    """The integral or sum of function(log q0, log q1), by QUADPACK or term by term."""
    low, high = q0.support()
    if hasattr(q0, "logpmf"):
        k = np.arange(max(low, -60), min(high, 60 + 3 * q0.mean()) + 1)
        return function(q0.logpmf(k), q1.logpmf(k)).sum()
    parts = ((low, q0.median()), (q0.median(), high))
    return sum(
        integrate.quad(lambda y: function(q0.logpdf(y), q1.logpdf(y)), *part)[0] for part in parts
    )


@pytest.mark.parametrize(
    ("q0", "q1", "spelling"),
    [
        (stats.norm(0, 2), stats.norm(scale=2, loc=0.1), "gaussian:0,0.1,2"),
        (stats.poisson(1), stats.poisson(mu=np.float64(2.5)), "poisson:1,2.5"),
        (stats.expon, stats.expon(scale=1 / 3), "exponential:1,3"),
        (stats.bernoulli(0.1), stats.bernoulli(0.4), "bernoulli:0.1,0.4"),
    ],
)
def test_a_built_in_family_is_recognised(q0, q1, spelling):
    assert str(channel_of_pair(q0, q1)) == spelling


CERTIFIED = [
    (stats.binom(10, 0.1), stats.binom(10, 0.3)),
    (stats.binom(300, 0.3), stats.binom(300, 0.28)),
    (stats.hypergeom(20, 7, 5), stats.betabinom(5, 2, 1.5)),
    (stats.randint(3, 7), stats.binom(3, 0.4, loc=3)),
    (table([0, 1, 2], [0.5, 0.3, 0.2]), stats.binom(2, 1 / 3)),
    (stats.geom(0.4), stats.geom(0.6)),
    (stats.nbinom(2.5, 0.6), stats.nbinom(2.5, 0.5)),
    (stats.norm(1, 2), stats.norm(0, 1)),
    (stats.lognorm(0.5), stats.lognorm(0.4, scale=2)),
    (stats.gamma(2.5, 1, 3), stats.chi2(4, 1)),
    (stats.expon(2), stats.erlang(2, 2, 0.5)),
    (stats.rayleigh(scale=2), stats.maxwell()),
    (stats.halfnorm(), stats.nakagami(2)),
    (stats.chi(3), stats.gengamma(2, 2, scale=0.7)),
    (stats.weibull_min(1.5), stats.weibull_min(1.5, scale=0.8)),
    (stats.invgamma(3), stats.invgamma(4, scale=2)),
    (stats.pareto(2), stats.pareto(3)),
    (stats.uniform(1, 2), stats.beta(2, 3, 1, 2)),
    (stats.powerlaw(2), stats.arcsine()),
]
NUMERICAL = [
    (stats.logistic(), stats.t(5, 1)),
    (stats.triang(0.3), stats.triang(0.6)),
    (stats.weibull_min(1.5), stats.lognorm(0.5)),
    (stats.truncnorm(0, np.inf), stats.expon()),
    (table(range(300), np.ones(300) / 300), stats.betabinom(299, 2, 3)),
    (stats.poisson(2), stats.nbinom(3, 0.5)),
    (stats.skellam(1, 2), stats.dlaplace(0.8)),
]


def name(value):
    return getattr(value, "dist", value).name if not isinstance(value, Evidence) else str(value)


@pytest.mark.parametrize(
    ("q0", "q1", "evidence"),
    [(*pair, Evidence.VERIFIED) for pair in CERTIFIED]
    + [(*pair, Evidence.UNDECIDED) for pair in NUMERICAL[:-1]],
    ids=name,
)
def test_psi_and_a_divergence_match_direct_integration(q0, q1, evidence):
    channel = channel_of_pair(q0, q1)
    value = certify(channel.psi("0.3"), 9)
    moment = expectation(q0, q1, lambda a, b: np.exp(0.7 * a + 0.3 * b))
    assert value.evidence is evidence
    assert float(value) == pytest.approx(math.log(moment), rel=1e-5)
    divergence = expectation(q0, q1, lambda a, b: np.exp(a) * (a - b))
    assert float(certify(channel.kl_01, 9)) == pytest.approx(divergence, rel=1e-5)


def test_cauchy_and_laplace_shifts_have_their_known_constants():
    cauchy = constants(channel_of_pair(stats.cauchy(1e6), stats.cauchy(1e6 + 3)), 30)
    assert cauchy["kl_10"].decimal == f"{math.log(1 + 9 / 4):#.9g}"
    assert float(cauchy["beta"]) == pytest.approx(1 + 9 / 2, rel=1e-8)
    assert not cauchy["kl_10"].certified
    channel = channel_of_pair(stats.laplace(), stats.laplace(1))
    laplace = constants(channel, rate=5)
    assert float(laplace["kl_10"]) == pytest.approx(1 / math.e, rel=1e-8)
    assert float(laplace["chernoff"]) == pytest.approx(0.5 - math.log(1.5), rel=1e-8)
    assert laplace["rate"].decimal == "inf"  # log L lies between -1 and 1.
    assert (
        certify(pickle.loads(pickle.dumps(channel)).C, 6).decimal == certify(channel.C, 6).decimal
    )


def test_heavy_tailed_counts_match_the_zeta_function():
    a, b = 1.2, 1.5
    found = constants(channel_of_pair(stats.zipf(a), stats.zipf(b)))

    def psi(s):
        return float(mp.log(mp.zeta(a + s * (b - a)) / mp.zeta(a) ** (1 - s) / mp.zeta(b) ** s))

    kl_01 = mp.log(mp.zeta(b) / mp.zeta(a)) - (b - a) * mp.zeta(a, derivative=1) / mp.zeta(a)
    chernoff = -optimize.minimize_scalar(psi, bounds=(0, 1)).fun
    assert float(found["kl_01"]) == pytest.approx(float(kl_01), rel=1e-8)
    assert float(found["lambda"]) == pytest.approx(math.exp(psi(3)), rel=1e-8)
    assert float(found["chernoff"]) == pytest.approx(chernoff, rel=1e-8)


@pytest.mark.parametrize(
    ("q0", "q1", "infinite"),
    [
        (stats.norm(), stats.cauchy(), {"kl_10", "beta", "lambda"}),
        (stats.t(2), stats.norm(), {"kl_01"}),  # The variance of t(2) only just diverges.
        (stats.t(3), stats.norm(), set()),
        (stats.zipf(2), stats.geom(0.5), {"kl_01"}),
        (stats.zipf(4), stats.zipf(3), {"lambda"}),  # E L^3 is the harmonic series.
        (stats.laplace(), stats.laplace(0, 2), {"beta", "lambda"}),
        (stats.laplace(), stats.laplace(0, 1.9), {"lambda"}),
        (*NUMERICAL[-1], {"beta", "lambda"}),
        (stats.geom(0.75), stats.geom(0.5), {"beta", "lambda"}),
    ],
)
def test_divergent_moments_are_infinite(q0, q1, infinite):
    found = constants(channel_of_pair(q0, q1))
    keys = ("kl_10", "kl_01", "chernoff", "beta", "lambda")
    assert {key for key in keys if found[key].decimal == "inf"} == infinite


def test_a_moment_whose_peak_lies_beyond_scipys_range_is_not_called_infinite():
    channel = channel_of_pair(stats.skellam(1, 2), stats.skellam(20, 2))
    with pytest.raises(Undecided, match="moment"):  # It is near exp(8000).
        channel.psi(3)


def test_the_jumps_of_histograms_are_found():
    rng = np.random.default_rng(1)
    edges, (p, q) = np.sort(rng.random(13)), rng.dirichlet(np.ones(12), 2)
    q0, q1 = (stats.rv_histogram((law, edges), density=False) for law in (p, q))
    found = certify(channel_of_pair(q0, q1).kl_10, 9)
    assert float(found) == pytest.approx(stats.entropy(q, p), rel=1e-8)


def test_a_weak_numerical_channel_shows_only_the_digits_that_it_has():
    found = constants(channel_of_pair(stats.cauchy(), stats.cauchy(0.001)))["kl_10"]
    assert found.decimal == "2.5000e-7"  # log(1 + 0.001^2 / 4)


@pytest.mark.parametrize(
    ("q0", "q1", "cause"),
    [
        (stats.uniform(0, 1), stats.uniform(0, 2), "supports .* differ.*from 0 to 2"),
        (stats.expon(), stats.norm(), "supports .* differ"),
        (stats.binom(10, 0.5), stats.binom(11, 0.5), "supports .* differ"),
        (stats.poisson(1), stats.expon(), "Q0 is discrete and Q1 is continuous"),
        (stats.binom(500, 0), stats.binom(500, 0.5), "supports .* differ"),
        (table([0, 2], [0.5, 0.5]), stats.binom(2, 0.5), "the signal 1 is possible under Q1"),
        (stats.rv_histogram(([1, 0, 1], range(4))), stats.uniform(0, 3), "supports differ"),
        (stats.t(3), stats.t(3), "same law"),
        (stats.t(1), stats.cauchy(), "same law"),
        (stats.gamma(1), stats.expon(), "same law"),
        (stats.norm(0, -1), stats.norm(), "parameters of Q0 are not valid"),
        (stats.norm(), stats.norm([1, 2]), "Q1 must be one distribution"),
        (stats.gamma(np.inf), stats.expon(), "a of Q0 must be finite"),
        (table(range(0, 600, 2), np.ones(300) / 300), stats.randint(0, 599), "supports differ"),
        (stats.gamma, stats.expon(), "Q0 needs its parameters"),
        ([0.5, 0.5], stats.norm(), "Q0 must be a frozen"),
    ],
)
def test_refusals(q0, q1, cause):
    with pytest.raises(InputError, match=cause):
        channel_of_pair(q0, q1)


@pytest.mark.parametrize(
    "pair",
    [
        (stats.weibull_min(1.1), stats.expon(scale=0.2)),  # exp(y^1.1 - 10 y)
        (stats.weibull_min(1.03), stats.expon()),  # exp(y^1.03 - 2 y)
        (stats.expon(), stats.weibull_min(0.97)),  # exp(y - 2 y^0.97)
        (stats.gennorm(2.05), stats.norm(0, 0.5)),  # exp(y^2.05 - 4 y^2)
        (stats.poisson(50), stats.nbinom(10_000, 10_000 / 10_060)),  # y! c^y
    ],
)
def test_a_moment_is_infinite_if_its_integrand_grows_only_far_out(pair):
    assert certify(channel_of_pair(*pair).beta).decimal == "inf"


def test_a_moment_is_not_called_infinite_if_its_integrand_decays_only_far_out():
    channel = channel_of_pair(stats.expon(scale=0.2), stats.weibull_min(1.05))
    with pytest.raises(Undecided):  # exp(5 y - 2 y^1.05) has its peak near y = 3e7.
        certify(channel.beta)
