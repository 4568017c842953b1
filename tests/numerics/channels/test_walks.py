"""The bounds on the overlap, against each walk's law written out with SciPy."""

import itertools
import math

import numpy as np
import pytest
from flint import arb, ctx
from scipy import stats

from cascadelab.numerics import as_channel
from cascadelab.numerics.channels.families import walks_of
from cascadelab.numerics.channels.walks import Walk
from cascadelab.theory import Densities


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(192):
        yield
    walks_of.cache_clear()


def atoms(values, logs):
    return np.asarray(values, float).ravel(), np.asarray(logs, float).ravel()


def letters(q0, q1):
    def law(m):
        counts = [c for c in itertools.product(range(m + 1), repeat=len(q0) - 1) if sum(c) <= m]
        counts = np.array([(*c, m - sum(c)) for c in counts])
        return atoms(counts @ np.log(np.divide(q1, q0)), stats.multinomial(m, q1).logpmf(counts))

    return law


def continuous(distribution, log_ratio):
    def law(m):
        one = distribution(m)
        edges = np.linspace(one.ppf(1e-30), one.isf(1e-30), 400_001)
        middles = (edges[1:] + edges[:-1]) / 2
        return atoms(log_ratio(m, middles), one.logpdf(middles) + math.log(edges[1] - edges[0]))

    return law


def poisson(a, b):
    def law(m):
        k = np.arange(int(4 * m * max(a, b)) + 100)
        return atoms(k * math.log(b / a) + m * (a - b), stats.poisson(m * b).logpmf(k))

    return law


LAWS = {
    "testing:0.5,0.1": letters([0.45, 0.05, 0.5], [0.05, 0.45, 0.5]),
    "bernoulli:0.3,0.6": letters([0.7, 0.3], [0.4, 0.6]),
    "discrete:0.5,0.3,0.2:0.1,0.2,0.7": letters([0.5, 0.3, 0.2], [0.1, 0.2, 0.7]),
    "poisson:1,3": poisson(1, 3),
    "poisson:2,0.5": poisson(2, 0.5),
    "gaussian:1,2,2": continuous(lambda m: stats.norm(m / 8, m**0.5 / 2), lambda m, x: x),
    "exponential:1,0.5": continuous(
        lambda m: stats.gamma(m, scale=2), lambda m, x: x / 2 - m * math.log(2)
    ),
    "exponential:1,3": continuous(
        lambda m: stats.gamma(m, scale=1 / 3), lambda m, x: m * math.log(3) - 2 * x
    ),
    ("exp(-y^2/2) / sqrt(2*pi)", "exp(-y^2/8) / sqrt(8*pi)"): continuous(
        lambda m: stats.chi2(m), lambda m, x: 1.5 * x - m * math.log(2)
    ),
}


def check(walk, m, values, logs, tight):
    mean = np.exp(logs) @ values
    spread = math.sqrt(np.exp(logs) @ (values - mean) ** 2)
    for z, s in itertools.product((-4.1, -1.3, 0.05, 0.7, 3.2), (1.0, 0.625)):
        y = mean + z * spread
        miss = np.exp(logs[values < y]).sum()
        alarm = np.exp((logs + s * (y - values))[values >= y]).sum()
        for bound, true in zip(walk.errors(m, arb(y), s), (miss, alarm, miss + alarm), strict=True):
            assert true * 0.997 <= float(bound) <= true + tight
        if s == 1:
            assert (
                miss + alarm - tight <= float(walk.overlap(m, arb(y), 0)) <= (miss + alarm) * 1.003
            )


@pytest.mark.parametrize("m", [3, 20, 150])
@pytest.mark.parametrize("spelling", LAWS, ids=str)
def test_the_overlap_is_enclosed(spelling, m):
    named = isinstance(spelling, str)
    channel = as_channel(spelling) if named else Densities(*spelling)
    exact = named and "discrete" not in spelling
    check(walks_of(channel)[0], m, *LAWS[spelling](m), 2e-3 if exact else 5 / m**0.5)


@pytest.mark.parametrize("m", [5, 400])
@pytest.mark.parametrize("spelling", ["testing:0.5,0.1", "poisson:2,0.5", "exponential:1,3"])
def test_berry_and_esseen_alone_enclose_it(spelling, m, monkeypatch):
    walk = walks_of(as_channel(spelling))[0]
    monkeypatch.setattr(type(walk), "exact", Walk.exact)
    values, logs = LAWS[spelling](m)
    check(walk, m, values, logs, 3 / m**0.5)
    if m > 100:  # Far out in the tail it is still right to within a modest factor.
        y = 0.1 * np.exp(logs) @ values
        true = np.exp(logs + np.minimum(y - values, 0)).sum()
        assert true < 1e-20
        assert true / 1e4 < float(walk.overlap(m, arb(y), 0)) < true * 1.003


@pytest.mark.parametrize(
    ("spelling", "mirror"),
    [
        ("bernoulli:0.3,0.6", letters([0.4, 0.6], [0.7, 0.3])),
        ("discrete:0.5,0.3,0.2:0.1,0.2,0.7", letters([0.1, 0.2, 0.7], [0.5, 0.3, 0.2])),
        ("poisson:1,3", poisson(3, 1)),
        ("poisson:2,0.5", poisson(0.5, 2)),
    ],
)
def test_the_pairs_walk_is_the_sum_of_two(spelling, mirror):
    (a, p), (b, q), walk = (
        LAWS[spelling](6),
        mirror(6),
        walks_of(as_channel(spelling))[1],
    )
    values, logs = atoms(np.add.outer(a, b), np.add.outer(p, q))
    check(walk, 6, values, logs, 1)
    true = np.exp(logs + np.minimum(0.3 - values, 0)).sum()
    assert float(walk.errors(6, arb(0.3)).total) == pytest.approx(true, rel=0.02)
    assert float(walk.overlap(6, arb(0.3))) == pytest.approx(true, rel=0.02)


def test_the_pairs_walk_of_waiting_times():
    rng, walk = np.random.default_rng(0), walks_of(as_channel("exponential:1,3"))[1]
    Z = 2 * (rng.gamma(4, 1, 10**6) - rng.gamma(4, 1 / 3, 10**6))
    true = np.exp(np.minimum(1.5 - Z, 0)).mean()
    assert float(walk.errors(4, arb(1.5)).total) == pytest.approx(true, abs=2e-3)
    assert float(walk.overlap(4, arb(1.5))) == pytest.approx(true, abs=2e-3)
