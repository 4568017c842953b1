"""A stopping rule that the user writes as a function, and a new built-in one."""

import importlib.util
import json
import math
import sys
import threading

import networkx as nx
import numpy as np
import pytest
from scipy import special, stats

import oracles
from cascadelab.numerics import simulate, sweep
from cascadelab.numerics.estimators.base import Estimator
from cascadelab.numerics.estimators.registry import ESTIMATORS
from cascadelab.numerics.estimators.rules import Rule
from cascadelab.theory import InputError

QUIET = {"workers": 1, "progress": False}
SIGMAS = 4.5


def confident(now):
    return np.where(now.posterior.max(1) >= 0.99, now.posterior.argmax(1), -1)


def leads_by_30(now):
    second, first = np.sort(now.posterior, axis=1)[:, -2:].T
    return np.where(first >= 30 * second, now.posterior.argmax(1), -1)


def never(now):
    return np.full(len(now.posterior), -1)


def figures(run):
    return {key: value for key, value in json.loads(run.to_json()).items() if key != "seconds"}


@pytest.mark.parametrize(
    ("topology", "channel", "trials"),
    [
        ("tree:3", "testing:0.5,0.1", 5000),
        ("lattice:2", "gaussian:0,1", 5000),
        ("net:4.8.8", "poisson:1,3", 2000),
        (nx.karate_club_graph(), "testing:0.5,0.1", 5000),
        ("er:30,3", "gaussian:0,1", 200),
    ],
    ids=["tree", "lattice", "net", "network", "random"],
)
def test_the_msprt_as_a_function_has_the_law_of_the_built_in_one(topology, channel, trials):
    ours = simulate(topology, channel, 20, estimator=leads_by_30, trials=trials)
    built_in = simulate(topology, channel, 20, estimator="msprt", tau=30, trials=trials, seed=1)
    assert oracles.same_counts(
        (ours.unfinished, *ours.time_counts), (built_in.unfinished, *built_in.time_counts)
    )
    assert oracles.same_counts(ours.error_counts, built_in.error_counts)
    assert ours.never_stop == ours.unfinished


@pytest.mark.parametrize("channel", ["gaussian:0,0.3", "bernoulli:0.45,0.55"])
@pytest.mark.parametrize(("topology", "balls"), [("tree:3", 1 + 4 + 10), ("lattice:1", 1 + 3 + 5)])
def test_the_arrays_are_the_posterior_and_the_likelihood_against_no_cascade(
    topology, balls, channel
):
    seen = []

    def record(now):
        assert now.posterior.shape[1] == 2
        assert now.posterior == pytest.approx(special.softmax(now.log_likelihood, axis=1))
        if now.t == 2:
            seen.append(now.log_likelihood)
        return np.full(len(now.posterior), 0 if now.t == 2 else -1)

    simulate(topology, channel, 2, estimator=record, trials=20_000, **QUIET)
    logs = np.concatenate(seen)
    assert len(logs) == 20_000
    # The likelihood ratio of the data is the mean of the X_v, so its inverse has mean 1.
    inverses = 1 / np.exp(logs).mean(axis=1)
    assert abs(inverses.mean() - 1) < SIGMAS * stats.sem(inverses)
    if channel.startswith("gaussian"):
        assert logs.var(axis=0) == pytest.approx(0.09 * balls, rel=0.1)


def test_the_result_claims_nothing_that_holds_only_for_a_built_in_rule():
    def bayes(now):
        return np.zeros(len(now.posterior), np.uint8)

    run = simulate("tree:3", "gaussian:0,1", 10, estimator=bayes, trials=4000)
    assert abs(run.mean_error - (3 + 2 * 6) / 10) < SIGMAS * run.se_error
    assert (run.estimator, run.alpha, run.error_bound) == ("function:bayes", None, None)
    assert run.thresholds == {}
    assert str(run).startswith("Rule bayes on tree:3")
    assert run.to_frame().to_dict("list") == {"time": [0], "trials": [4000], "probability": [1]}


@pytest.mark.slow
@pytest.mark.parametrize("chance", [0.002, 0.01, 0.05])
def test_error_bars_cover_a_rule_that_is_rarely_late_and_wrong(chance):
    # At time 0 each of the two candidates has one signal, and the lead of one is N(+-64, 128).
    lead = stats.norm(64, math.sqrt(128))

    def odd(now):
        logs = now.log_likelihood
        if now.t == 0:
            return np.where(abs(logs[:, 0] - logs[:, 1]) > lead.isf(chance), -1, logs.argmax(1))
        return logs.argmin(1)

    runs = [
        simulate("lattice:1", "gaussian:0,8", 2, estimator=odd, trials=200, seed=seed, **QUIET)
        for seed in range(200)
    ]
    times = [abs(run.mean_time - chance) <= 2 * run.se_time for run in runs]
    costs = [abs(run.mean_cost - 2 * chance) <= 2 * run.se_cost for run in runs]
    errors = [
        chance <= run.error_at_most
        if run.mean_error is None
        else abs(run.mean_error - chance) <= 2 * run.se_error
        for run in runs
    ]
    assert min(np.mean(times), np.mean(costs), np.mean(errors)) >= 0.9


def test_a_rule_may_stop_after_the_cascade_has_filled_the_graph():
    def patient(now):
        return np.where(now.t >= 40, now.posterior.argmax(1), -1)

    run = simulate(nx.path_graph(3), "gaussian:0,1", estimator=patient, trials=50)
    assert (run.mean_time, run.unfinished) == (40, 0)


@pytest.mark.parametrize("topology", ["tree:3", "tree:40", "lattice:1", nx.path_graph(3)], ids=str)
def test_a_rule_that_never_stops_ends_at_a_time_limit(topology):
    run = simulate(topology, "gaussian:0,1", 3, estimator=never, trials=4)
    assert (run.unfinished, run.mean_time) == (4, None)
    assert run.never_stop == (0 if isinstance(topology, str) else 4)


def test_the_workers_change_nothing():
    one, two = (
        simulate(nx.karate_club_graph(), "poisson:1,3", estimator=confident, workers=workers)
        for workers in (1, 2)
    )
    assert figures(one) == figures(two)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda now: None, "returned the single value 'None'"),
        (lambda now: now.posterior.argmax(), "returned the single value"),
        (lambda now: now.posterior.argmax(0), r"an array of shape \(7,\)"),
        (lambda now: now.posterior.max(1) > 0.5, "values of type bool"),
        (lambda now: now.posterior.max(1), "values of type float64"),
        (lambda now: never(now) + 8, "the value 7; .* from 0 to 6"),
        (lambda now: never(now) - 1, "the value -2"),
        (lambda now: [[0], [0, 1]], "unequal lengths"),
        (lambda now: np.ma.masked_less(never(now), 0), "masked"),
        (lambda now: now.prior, "<lambda> raised AttributeError.*prior"),
        (lambda: 0, "raised TypeError"),
        (3, "unless it is a function"),
    ],
)
def test_a_wrong_function_is_refused_with_the_cause(function, cause):
    with pytest.raises(InputError, match=cause):
        simulate("tree:3", "gaussian:0,1", 7, estimator=function, trials=16)


def test_a_function_takes_no_thresholds():
    with pytest.raises(InputError, match=r"tau belongs to .* not to a function"):
        simulate("tree:3", "gaussian:0,1", 7, estimator=confident, tau=5)


def test_a_stored_point_belongs_to_one_rule(tmp_path):
    def at_time(last):
        return lambda now: np.where(now.t == last, now.posterior.argmax(1), -1)

    def point(last):
        options = {"estimator": at_time(last), "trials": 20, "file": tmp_path / "sweep.json"}
        return sweep("tree:3", [5], "gaussian:0,1", **options).results[0]

    first, other, again = point(1), point(2), point(1)
    assert (first.mean_time, other.mean_time) == (1, 2)
    assert again.seconds == first.seconds


def test_a_saved_trial_follows_the_function(tmp_path):
    def late(now):
        return np.where(now.t == 30, now.posterior.argmax(1), -1)

    options = {"estimator": late, "trials": 2, "save_signals": tmp_path / "signals.csv"}
    trial = simulate(nx.path_graph(9), "gaussian:0,20", **options).trial
    assert (trial["stop_time"], trial["estimate"]) == (30, trial["source"])


def test_a_new_rule_needs_only_its_registration(monkeypatch):
    class Centre(Rule):
        error_bound = None

        def answers(self, now):
            stopping = np.flatnonzero(now.running)
            return np.full(len(stopping), now.geometry.center), stopping

    class CentreEstimator(Estimator):
        name, title = "guess", "A guess"

        def rule(self, graph, geometry):
            return Centre()

    monkeypatch.setitem(ESTIMATORS, "guess", CentreEstimator)
    run = simulate("lattice:2", "gaussian:0,1", 9, estimator="guess", source="center")
    assert (run.time_counts, run.error_counts) == ((1000,), (1000,))
    assert str(run).startswith("A guess on lattice:2")


@pytest.mark.slow
def test_a_function_runs_on_a_dask_cluster_if_it_can_be_sent(tmp_path, monkeypatch):
    from distributed import LocalCluster

    def imported(name, code):
        """A module that the workers cannot import."""
        (file := tmp_path / f"{name}.py").write_text(code)
        spec = importlib.util.spec_from_file_location(name, file)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, name, module)
        spec.loader.exec_module(module)
        return module

    own = imported("own_rule", "def rule(now):\n    return now.posterior.argmax(1)")
    user = imported("user", "import own_rule\ndef rule(now):\n    return own_rule.rule(now)")
    lock = threading.Lock()

    def locked(now):
        with lock:
            return confident(now)

    def run(function, address):
        return simulate("tree:3", "gaussian:0,1", 9, estimator=function, scheduler=address)

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=1, **options) as cluster:
        address = cluster.scheduler_address
        for function in (confident, lambda now: confident(now), own.rule):
            assert figures(run(function, address)) == figures(run(function, None))
        with pytest.raises(InputError, match=r"cannot be sent to a worker.*lock"):
            run(locked, address)
        with pytest.raises(InputError, match=r"a worker lacks .*own_rule"):
            run(user.rule, address)


def rules_that_toss_a_coin():
    """Each stops a trial with chance 1/10 in each round, and reads nothing but the posterior."""
    rng = np.random.default_rng(5)

    def decide(uniforms):
        return np.where(uniforms < 0.1, 0, -1)

    class Tosser:
        def __call__(self, now):
            return decide(rng.uniform(size=len(now.posterior)))

    return {
        "generator": lambda now: decide(rng.uniform(size=len(now.posterior))),
        "object": Tosser(),
        "global": lambda now: decide(np.random.rand(len(now.posterior))),
        "fresh": lambda now: decide(np.random.default_rng().uniform(size=len(now.posterior))),
        "scipy": lambda now: decide(stats.uniform.rvs(size=len(now.posterior))),
    }


@pytest.mark.parametrize("name", rules_that_toss_a_coin())
def test_a_randomised_rule_goes_on_after_the_cascade_has_filled_the_graph(name):
    rule = rules_that_toss_a_coin()[name]
    run = simulate(nx.path_graph(3), "gaussian:0,1", estimator=rule, trials=400, max_time=500)
    assert (run.unfinished, run.never_stop) == (0, 0)
    assert abs(run.mean_time - 9) < 6 * run.se_time  # The mean of a geometric law.


@pytest.mark.parametrize("memory", ["list", "array", "variable", "attribute"])
def test_a_rule_with_a_memory_is_not_said_never_to_stop(memory):
    calls, array, count = [], np.zeros(1), 0

    def in_a_list():
        calls.append(None)
        return len(calls)

    def in_an_array():
        return np.add(array, 1, out=array)[0]

    def in_a_variable():
        nonlocal count
        count += 1
        return count

    def in_an_attribute():
        in_an_attribute.count += 1
        return in_an_attribute.count

    in_an_attribute.count = 0
    counters = {"list": in_a_list, "array": in_an_array, "variable": in_a_variable}
    counter = counters.get(memory, in_an_attribute)

    def tires(now):
        return np.full(len(now.posterior), 0 if counter() > 30 else -1)

    run = simulate(nx.path_graph(3), "gaussian:0,1", estimator=tires, trials=8, **QUIET)
    assert run.unfinished == 0


def test_a_rule_that_holds_a_matrix_is_still_known_never_to_stop():
    distances = 1 - np.eye(4)

    def cautious(now):
        risks = now.posterior @ distances + special.entr(now.posterior)
        return np.where(risks.min(1) < 1e-9, risks.argmin(1), -1)

    run = simulate(nx.complete_graph(4), "gaussian:0,1", estimator=cautious, trials=20)
    assert run.never_stop == 20
