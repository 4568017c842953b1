import math

import numpy as np
import pytest
from scipy import stats

import oracles
from cascadelab.numerics import as_channel, certify, tail
from cascadelab.numerics.channels import draws
from cascadelab.numerics.channels.samplers import sampler
from cascadelab.theory import Densities

SIGMAS = 4.5


def drawn(channel, affected, count, size, dtype=float):
    source = sampler(channel)
    source.fill(np.random.default_rng([5, affected]), affected, count, out := np.empty(size, dtype))
    return out * source.unit


def test_the_generator_is_numpys_sfc64():
    reference = np.random.SFC64(3)
    state, words = tuple(reference.state["state"]["state"]), []
    for _ in range(50):
        word, state = draws._word(tuple(map(np.uint64, state)))
        words.append(word)
    assert words == reference.random_raw(50).tolist()


def test_the_ziggurats_layers_have_equal_areas():
    edges = draws._EDGES
    areas = edges[1:-1] * np.diff(np.exp(-(edges[1:] ** 2) / 2))
    assert areas == pytest.approx(np.full(len(areas), areas[0]), rel=1e-9)


def test_normal_draws_are_normal_into_the_tails():
    draws.fill_normal(np.random.default_rng(1), 3.0, 2.0, out := np.empty(2 * 10**7))
    edges = np.r_[-np.inf, np.arange(-46, 47) / 10, np.inf]
    counts = np.histogram((out - 3) / 2, edges)[0]
    law = dict(enumerate(np.diff(stats.norm.cdf(edges))))
    assert oracles.same_law(dict(enumerate(counts)), law, len(out))


@pytest.mark.parametrize("dtype", [np.int16, np.float64])
def test_masses_far_below_one_slot_are_not_rounded(dtype):
    masses = np.array([3e-6, 0.3, 0, 5e-6, 0.7 - 8e-6])
    out = np.empty(2 * 10**7 + 3, dtype)
    draws.FiniteLaw(np.arange(5, dtype=dtype), masses).fill(np.random.default_rng(2), out)
    values = out.astype(np.int8)
    assert oracles.same_law(dict(enumerate(np.bincount(values))), dict(enumerate(masses)), len(out))
    pairs = np.bincount(5 * values[:-1:2] + values[1::2])
    law = dict(enumerate(np.outer(masses, masses).ravel()))
    assert oracles.same_law(dict(enumerate(pairs)), law, pairs.sum())


@pytest.mark.parametrize(
    "spelling",
    [
        "testing:.5,.4",
        "discrete:.3,.3,.4:.25,.32,.43",
        "gaussian:1,2,4",
        "poisson:5,4",
        "exponential:4,5",
    ],
)
@pytest.mark.parametrize("count", [1, 6, 100, 10**7])
def test_sums_of_signals_have_the_right_law(spelling, count):
    channel, size = as_channel(spelling), 100_000
    after, before = drawn(channel, True, count, size), drawn(channel, False, count, size)
    assert abs(after.mean() - count * float(channel.kl_10)) < SIGMAS * stats.sem(after)
    assert abs(before.mean() + count * float(channel.kl_01)) < SIGMAS * stats.sem(before)
    if count <= 100:
        chance = float(tail(channel, count, channel.D * 0.5123).exact)
        seen = np.mean(after - before <= count * float(certify(channel.D)) * (1 - 0.5123))
        assert abs(seen - chance) < SIGMAS * math.sqrt(chance * (1 - chance) / size)


def test_only_exact_multiples_are_drawn_as_integers():
    assert sampler(as_channel("discrete:4/7,2/7,1/7:1/7,2/7,4/7")).largest_step == 1
    assert sampler(as_channel("bernoulli:0.3,0.7000000000000001")).largest_step == math.inf


NORMAL = "exp(-y^2/2)/sqrt(2*pi)"


@pytest.mark.parametrize(
    ("q0", "q1", "support", "laws", "exact"),
    [
        (NORMAL, "exp(-(y-1)^2/8)/sqrt(8*pi)", None, (stats.norm(), stats.norm(1, 2)), True),
        (
            "2*y*exp(-y^2)",
            "sqrt(2/pi)*exp(-y^2/2)",
            (0, "inf"),
            (stats.weibull_min(2), stats.halfnorm()),
            True,
        ),
        ("1", "12*y^2*(1-y)", (0, 1), (stats.uniform(), stats.beta(3, 2)), True),
        (NORMAL, "exp(-abs(y-1))/2", None, (stats.norm(), stats.laplace(1)), False),
        ("1/(pi*(1+y^2))", "1/(pi*(1+(y-3)^2))", None, (stats.cauchy(), stats.cauchy(3)), False),
        (NORMAL, "1/(pi*(1+y^2))", None, (stats.norm(), stats.cauchy()), False),
    ],
)
def test_a_users_densities(q0, q1, support, laws, exact):
    channel = Densities(q0, q1, support=support or ("-inf", "inf"))
    source, rng = sampler(channel), np.random.default_rng(3)
    assert (source.caveat is None) == exact
    for affected, count in ((False, 1), (True, 1), (True, 3)):
        source.fill(rng, affected, count, ours := np.empty(200_000))
        y = laws[affected].rvs((count, len(ours)), random_state=rng)
        theirs = (laws[1].logpdf(y) - laws[0].logpdf(y)).sum(axis=0)
        assert stats.ks_2samp(ours, theirs, method="asymp").pvalue > 1e-4


@pytest.mark.parametrize("mean", [2e9, 5e14, 1e15])
def test_poisson_counts_keep_their_law_at_a_huge_mean(mean):
    counts = draws.poisson(np.random.default_rng(0), np.full(400_000, mean))
    standard = (counts - mean) / math.sqrt(mean)
    assert abs(standard.var() - 1) < SIGMAS * math.sqrt(2 / len(counts))
    assert stats.kstest(standard, "norm").pvalue > 1e-4


def test_a_channel_with_huge_poisson_means_keeps_its_variance():
    channel = as_channel("poisson:5e14,5e14+2e7")
    assert drawn(channel, False, 1, 400_000).var() == pytest.approx(0.8, rel=0.01)


def test_letters_keep_their_law_in_a_huge_count():
    count, law = 10**15, np.array([0.7, 1e-14, 0.3 - 1e-6 - 11e-14, 1e-6, 1e-13])
    found = draws.multinomial(np.random.default_rng(0), count, law, 200_000)
    assert (found.sum(axis=1) == count).all()
    standard = (found - count * law) / np.sqrt(count * law * (1 - law))
    assert (abs(standard.mean(axis=0)) < SIGMAS / math.sqrt(len(found))).all()
    assert (abs(standard.var(axis=0) - 1) < SIGMAS * math.sqrt(2.1 / len(found))).all()
