"""A user's pair or subclass goes wherever a built-in channel does."""

import networkx as nx
import numpy as np
import pytest
import sympy as sp
from scipy import special, stats

from cascadelab.numerics import (
    Locator,
    analyze,
    bounds,
    constants,
    draw_signals,
    locate,
    simulate,
    tail,
)
from cascadelab.numerics.channels.samplers import sampler
from cascadelab.theory import Channel, Densities, Evidence, Gaussian, InputError, Poisson
from cascadelab.theory.channels.pairs import channel_of_pair


class Shift(Channel):
    """N(0, 1) against N(1, 1), written as a user would."""

    parameters = ()

    def finite_psi(self, s):
        return s * (s - 1) / 2

    def sample(self, rng, affected, size):
        return rng.normal(1 if affected else 0, 1, size)

    def log_ratio(self, signals):
        return signals - 0.5


PAIRS = {
    "binom": (stats.binom(10, 0.1, loc=2), stats.binom(10, 0.3, loc=2)),
    "table": tuple(stats.rv_discrete(values=([-1, 0.5], [p, 1 - p])) for p in (0.2, 0.7)),
    "geom": (stats.geom(0.5), stats.geom(0.2)),
    "lognorm": (stats.lognorm(1), stats.lognorm(0.5, scale=2)),
    "gamma": (stats.gamma(2, 1), stats.gamma(3, 1, 2)),
    "cauchy": (stats.norm(), stats.cauchy()),
    "zipf": (stats.zipf(3), stats.zipf(1.6)),
}


def log_ratio(pair, y):
    before, after = (q.logpmf(y) if hasattr(q, "logpmf") else q.logpdf(y) for q in pair)
    return after - before


@pytest.mark.parametrize("name", PAIRS)
def test_sums_of_log_L_have_the_law_of_scipy_draws(name):
    pair, rng = PAIRS[name], np.random.default_rng(3)
    draws, found = sampler(channel_of_pair(*pair)), np.empty(4000)
    for affected in (False, True):
        draws.fill(rng, affected, 3, found)
        direct = log_ratio(pair, pair[affected].rvs(size=(3, 4000), random_state=rng)).sum(axis=0)
        samples = (found * draws.unit).round(6), direct.round(6)
        assert stats.ks_2samp(*samples, method="asymp").pvalue > 1e-3


@pytest.mark.parametrize("name", PAIRS)
def test_the_posterior_is_that_of_bayes_rule(name):
    pair, graph = PAIRS[name], nx.path_graph(6)
    trial = draw_signals(graph, pair, 2, source=1, seed=5)
    rows = [(t, v, y) for t, signals in enumerate(trial.rounds) for v, y in signals.items()]
    scores = [sum(log_ratio(pair, y) for t, v, y in rows if abs(v - u) <= t) for u in graph]
    found = locate(graph, rows, pair)
    assert [found.posterior[u] for u in graph] == pytest.approx(special.softmax(scores), rel=1e-9)
    assert (found.evidence is Evidence.UNDECIDED) == (name in ("cauchy", "zipf"))
    assert found.to_frame().probability.sum() == pytest.approx(1)


def test_drawn_signals_follow_q0_and_q1():
    before, after = PAIRS["gamma"]
    star = nx.star_graph(1500)
    trial = draw_signals(star, channel_of_pair(before, after), 2, source=0)
    for signals, law in zip(trial.rounds, (before, after), strict=True):
        assert stats.kstest(list(signals.values())[1:], law.cdf).pvalue > 1e-3


@pytest.mark.parametrize(("name", "value"), [("binom", 1), ("geom", 1.5), ("gamma", 0.5)])
def test_an_impossible_signal_is_refused(name, value):
    with pytest.raises(InputError, match="is impossible under"):
        Locator([(0, 1)], channel_of_pair(*PAIRS[name])).observe({0: value})


def test_constants_and_bounds_give_frames():
    frame = constants(PAIRS["geom"]).to_frame().set_index("constant")
    assert frame.value["kl_01"] == pytest.approx(np.log(0.5 / 0.2) + np.log(0.5 / 0.8))
    result = bounds("tree:3", PAIRS["gamma"], 10)
    row = result.to_frame().set_index("quantity").loc["bayes"]
    assert (row.lower, row.upper) == (result.bayes.lower, result.bayes.upper)


def test_a_tail_that_scipy_cannot_draw_is_refused():
    with pytest.raises(InputError, match="64-bit draws"):
        sampler(channel_of_pair(stats.zipf(1.2), stats.zipf(2)))


def test_a_subclass_agrees_with_the_built_in_channel():
    own, named = (simulate("tree:3", c, 30, trials=3000) for c in (Shift(), "gaussian:0,1"))
    assert own.mean_time == pytest.approx(named.mean_time, abs=0.1)
    locators = [Locator([(0, 1), (1, 2)], c) for c in (Shift(), "gaussian:0,1")]
    for locator in locators:
        locator.observe({0: 0.3, 1: None, 2: -1})
    assert locators[0].posterior == pytest.approx(locators[1].posterior)
    assert "own log L" in " ".join(locators[0].result().notes)
    assert tail(Shift(), 10).exact is None


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({"log_ratio": lambda self, y: 0.5 - y}, "do not agree with its psi"),
        ({"finite_psi": lambda self, s: s * (s - 1) * 2}, "do not agree with its psi"),
        ({"log_ratio": lambda self, y: np.log(y)}, "not a finite number"),
        ({"log_ratio": lambda self, y: 1.0}, "a number for each signal"),
        ({"sample": lambda self, rng, affected, size: rng.normal()}, "must return `size` numbers"),
    ],
)
def test_a_mistaken_subclass_is_refused(methods, cause):
    channel = type("Mistaken", (Shift,), methods)()
    with pytest.raises(InputError, match=cause):
        simulate("tree:3", channel, 10)
    with pytest.raises(InputError, match=cause):
        Locator([(0, 1)], channel)


def test_a_subclass_is_told_which_method_it_lacks():
    methods = {"parameters": (), "finite_psi": Shift.finite_psi, "sample": Shift.sample}
    with pytest.raises(InputError, match=r"define log_ratio\(signals\) in its class"):
        simulate("tree:3", type("Half", (Channel,), methods)(), 10)


def test_the_released_hook_for_an_infinite_psi_is_honoured():
    class Slower(Channel):  # exponential waits of rate 1 against rate 1/2
        parameters = ()

        def finite_psi(self, s):
            return -s * sp.log(2) - sp.log(1 - s / 2)

        def _finite_where(self, s):
            return [2 - s]

    assert Slower().beta == sp.oo


@pytest.mark.slow
def test_a_numerical_pair_has_the_bracket_of_its_typed_densities():
    pair = channel_of_pair(stats.laplace(), stats.laplace(1))
    typed = Densities("exp(-abs(y)) / 2", "exp(-abs(y - 1)) / 2")
    found, expected = (bounds("tree:3", channel, 10**6) for channel in (pair, typed))
    assert found.evidence is Evidence.UNDECIDED
    for end in ("lower", "upper"):
        wanted = float(getattr(expected.bayes, end))
        assert float(getattr(found.bayes, end)) == pytest.approx(wanted, rel=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.parametrize("topology", ["tree:3", "lattice:2"])
def test_the_simulated_cost_is_no_less_than_the_bracket(name, topology):
    channel = PAIRS[name]
    run = simulate(topology, channel, 200, trials=2000, workers=2)
    assert run.mean_time + run.mean_error > float(bounds(topology, channel, 200).bayes.lower)
    assert str(run.channel) in str(analyze(topology, channel, 200, trials=200))


class Waits(Channel):
    """Exponential waits of rate 1 against another rate. It does not call `Channel.__init__`."""

    parameters = ()

    def __init__(self, rate):
        self.rate, self.uses = sp.S(rate), 0

    def finite_psi(self, s):
        return s * sp.log(self.rate) - sp.log(1 + s * (self.rate - 1))


def test_a_formula_is_not_used_beyond_its_pole():
    class Bursts(Channel):  # A Poisson number of waits, whose psi is infinite from s = 4/3.
        parameters = ()

        def finite_psi(self, s):
            return sp.Rational(1, 4) ** s / (1 - 3 * s / 4) - 1

    for channel in (Bursts(), Waits("1/4")):
        with pytest.raises(InputError, match="define _finite_where"):
            constants(channel)
        with pytest.raises(InputError, match="define _finite_where"):
            channel.has_moment(sp.S(5))


def test_a_psi_of_laws_that_are_not_normalised_is_refused():
    channel = type("Unnormalised", (Shift,), {"finite_psi": lambda self, s: s**2 / 2})()
    with pytest.raises(InputError, match=r"psi\(1\) must be 0"):
        _ = channel.kl_10


def test_a_channel_that_has_been_used_keeps_its_psi():
    channel = Waits(5)
    channel.rate = sp.S(2)
    assert channel.kl_10 == sp.log(2) - sp.S.Half
    channel.uses += 1
    with pytest.raises(InputError, match="make a new channel"):
        channel.rate = sp.S(5)
    assert (channel.rate, channel.uses) == (2, 1)


def test_a_named_family_cannot_be_given_another_psi():
    with pytest.raises(InputError, match="subclass of Channel instead"):
        type("Tripled", (Poisson,), {"finite_psi": lambda self, s: 3 * (2**s - 1 - s)})


def test_a_simulation_does_not_ignore_the_methods_of_a_named_family_s_subclass():
    class Noisier(Gaussian):
        def sample(self, rng, affected, size):
            return rng.normal(1 if affected else 0, 3, size)

    with pytest.raises(InputError, match="define log_ratio"):
        simulate("tree:3", Noisier(0, 1), 10)
    Noisier.log_ratio = Shift.log_ratio
    with pytest.raises(InputError, match="do not agree with its psi"):
        simulate("tree:3", Noisier(0, 1), 10)


def test_remembered_constants_are_not_given_for_a_psi_that_has_changed():
    gap = 1

    class Moving(Shift):
        def finite_psi(self, s):
            return s * (s - 1) * gap**2 / 2

    channel = Moving()
    assert constants(channel)["kl_10"] == 0.5
    gap = 2
    with pytest.raises(InputError, match="make a new channel"):
        constants(channel)
    for function in (bounds, simulate):
        with pytest.raises(InputError, match="make a new channel"):
            function("tree:3", channel, 10)
    assert constants(Moving())["kl_10"] == 2
