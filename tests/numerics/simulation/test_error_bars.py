"""Two standard errors cover the truth in at least 90% of seeds, or no estimate is given."""

import csv
import json
import math
from collections import Counter
from fractions import Fraction
from importlib.metadata import version

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import dense_cascade
import oracles
from cascadelab.figures import plot_transition
from cascadelab.figures.drawing.series import as_csv
from cascadelab.numerics import (
    FiniteGraph,
    as_topology,
    distance_law,
    simulate,
    simulate_social,
    snapshot,
    stopping_rule,
    sweep,
)
from cascadelab.numerics.core.estimates import count_mean, sample_mean, share_of
from cascadelab.theory import ImplicitGraph, Lattice, SocialModel
from cascadelab.theory.social.examples import THREE_THRESHOLDS
from paths import DATA

SEEDS = range(200)
QUIET = {"workers": 1, "progress": False}
VERSION_1 = DATA / "sweep_v1.json"


def coverage(estimates, truth):
    """The share of (mean, standard error, upper limit) that are true to their word."""
    return np.mean(
        [
            truth <= at_most if mean is None else abs(mean - truth) <= 2 * error
            for mean, error, at_most in estimates
        ]
    )


def reported(run, key):
    if isinstance(key, int):
        columns = run.posterior_error, run.se_posterior_error, run.posterior_error_at_most
        return tuple(column[key] for column in columns)
    at_most = run.error_at_most if key == "error" else None
    return getattr(run, f"mean_{key}"), getattr(run, f"se_{key}"), at_most


@pytest.mark.parametrize(
    "estimate",
    [lambda k: share_of(k, 1000), lambda k: count_mean([(0, 1000 - k), (1, k)])],
    ids=["share", "nearly constant count"],
)
def test_the_exact_coverage_of_two_outcomes_at_every_chance(estimate):
    means, errors = np.array([(e.mean, e.error) for e in map(estimate, range(1001))]).T
    rare = np.geomspace(1e-6, 0.5, 300)
    for chance in (*rare, *(1 - rare)):
        covered = np.flatnonzero(abs(means - chance) <= 2 * errors)
        assert stats.binom.pmf(covered, 1000, chance).sum() > 0.92, chance


def test_the_allowance_hardly_widens_an_ordinary_error_bar():
    values = np.random.default_rng(0).normal(size=1000)
    ours = sample_mean((x, 1) for x in values)
    assert ours.mean == pytest.approx(values.mean())
    assert 1 < ours.error / stats.sem(values) < 1.03


def test_rare_distant_errors_are_counted():
    run = simulate("lattice:1", "gaussian:0,2", 2000)
    assert abs(run.mean_error - 0.081) < 2 * run.se_error < 0.02


def test_a_late_trace_gives_a_limit_and_no_estimate():
    run = simulate("tree:3", "gaussian:0,1", 100, trace=7, trials=20_000)
    data = json.loads(run.to_json())
    assert data["posterior_error"][6] is data["se_posterior_error"][6] is None
    assert 5.5e-16 < data["posterior_error_at_most"][6] < 1e-12
    assert data["posterior_error"][3] > 0 and data["posterior_error_at_most"][3] is None
    assert "6  unresolved, at most" in str(run)


@pytest.mark.parametrize(
    "topology", ["lattice:1", "tree:3", ImplicitGraph((0,), Lattice(1).neighbors)], ids=str
)
def test_a_tiny_error_of_the_msprt_is_resolved(topology):
    # On the line, the difference of two scores moves by log 4 or 0 in each round.
    run = simulate(topology, "bernoulli:1/3,2/3", 2, estimator="msprt", tau=2**40)
    if topology == "tree:3":  # It may overshoot by any amount.
        assert 0 < 2 * run.se_error < run.mean_error < 2**-40
        return
    up, stay, down = 4 / 9, 4 / 9, 1 / 9
    law, wrong = Counter({0: 1.0}), 0.0
    for _ in range(1000):
        moved = Counter()
        for z, p in law.items():
            moved.update({z + 1: p * up, z: p * stay, z - 1: p * down})
        wrong += moved.pop(-20, 0)
        moved.pop(20, 0)
        law = moved
    assert abs(run.mean_error - wrong) < 3 * run.se_error < wrong / 10


def test_unresolved_means_reach_tables_and_figures():
    options = {"estimator": "msprt", "source": "center", "trace": 6, "trials": 100}
    runs = sweep("tree:3", [10, 20], "gaussian:0,1", **options)
    assert "unresolved, at most" in str(runs) and "98% confidence" in str(runs)
    for run in runs:
        assert run.mean_error is None and run.error_at_most <= run.error_bound
        assert run.mean_cost == run.mean_time
    axes = plot_transition(runs, rescaled=True)
    assert np.isnan(axes.lines[0].get_ydata()[-1])
    *_, last = (row for row in csv.DictReader(as_csv(axes.figure).splitlines()) if row["trials"])
    assert last["y"] == last["se"] == "" and float(last["lower"]) == 0 < float(last["upper"])


def test_a_version_1_point_gets_an_honest_error_bar_and_keeps_its_old_one(tmp_path):
    (file := tmp_path / "s.json").write_bytes(VERSION_1.read_bytes())
    sweep("tree:3", [5], "gaussian:0,1", file=file, trials=8)
    (old,) = sweep("tree:3", [20], "gaussian:0,1", file=file, trials=8)
    assert (old.error_counts, old.mean_error) == ((5, 3), None) and 1 <= old.error_at_most < 1.1
    assert old.first_reported["mean_error"] == 3 / 8
    assert old.first_reported["se_error"] == pytest.approx(stats.sem([0] * 5 + [1] * 3))
    assert "gave its error as 0.38 +- 0.18" in " ".join(old.notes)
    before, after = json.loads(VERSION_1.read_text()), json.loads(file.read_text())
    assert after["version"] == 2 and after["runs"][:2] == before["runs"]


def test_results_and_sweep_files_record_the_releases(tmp_path):
    installed = {name: version(name) for name in ("cascadelab", "numpy", "numba")}
    (file := tmp_path / "s.json").write_bytes(VERSION_1.read_bytes())
    (point,) = sweep("tree:3", [5], "gaussian:0,1", file=file, trials=8)
    for result in (point, snapshot("tree:3", 5), simulate_social(THREE_THRESHOLDS, 0.5)):
        assert json.loads(result.to_json())["releases"] == installed
    assert json.loads(file.read_text())["runs"][-1]["releases"] == installed
    (resumed,) = sweep("tree:3", [20], file=file, trials=8)
    assert resumed.releases["numpy"] == f"unknown and {installed['numpy']}"


def test_an_option_that_plays_no_part_is_named():
    assert "alpha plays no part" in str(simulate("tree:3", "gaussian:0,1", 5, alpha=0.01))
    levels = simulate("lattice:2", "gaussian:0,1", 2, estimator="msprt-levels", tau=5)
    assert "tau plays no part" in str(levels)


SETTINGS = {  # The graph for the oracle, n, the Gaussian's shift, and the last time.
    "lattice:1": (lambda: oracles.lattice_patch(1, 70), 100, 2, 6),
    "lattice:2": (lambda: oracles.lattice_patch(2, 11), 41, 1, 6),
    "tree:3": (lambda: oracles.tree_patch(3, 7), 22, 1, 4),
    "tree:6": (lambda: oracles.tree_patch(6, 4), 37, 6, 2),  # Nearly all trials stop together.
    "hubs": (lambda: nx.barabasi_albert_graph(60, 1, 1), 60, 2, 6),
}


@pytest.mark.slow
@pytest.mark.parametrize("source", ["uniform", "center"])
@pytest.mark.parametrize("estimator", ["bayes", "msprt", "msprt-levels", "threshold"])
@pytest.mark.parametrize("name", SETTINGS)
def test_the_coverage_of_every_mean(name, estimator, source):
    patch, n, shift, last = SETTINGS[name]
    graph = patch()
    if name == "hubs":
        topology, candidates, vertex = graph, list(graph), 0
    else:
        topology, candidates, vertex = name, as_topology(name).candidates(n), None
    far, near = math.log(2 * n**2 / 0.1), math.log(300)
    options, rule = {
        "bayes": ({"trace": last}, dense_cascade.bayes),
        "msprt": ({}, dense_cascade.msprt(lambda d: np.full_like(d, math.log(n**2 / 0.1)))),
        "msprt-levels": (
            {"K": 1, "tau": 300},
            dense_cascade.msprt(lambda d: np.where(d <= 1, near, far)),
        ),
        "threshold": (
            {"gamma": 1000, "tau": 300, "horizon": 60},
            dense_cascade.threshold(math.log(1000), near, 60),
        ),
    }[estimator]
    truths = dense_cascade.true_means(
        graph,
        candidates,
        shift,
        rule,
        source == "uniform",
        last,
        trials=100_000,
        trace=estimator == "bayes",
    )
    options |= {"estimator": estimator, "source": source, "vertex": vertex, "max_time": last}
    runs = [simulate(topology, f"gaussian:0,{shift}", n, seed=s, **options, **QUIET) for s in SEEDS]
    found = {
        key: coverage([reported(run, key) for run in runs], truth)
        for key, (truth, _) in truths.items()
    }
    assert min(found.values()) >= 0.9, found
    if estimator == "bayes" and source == "uniform" and shift < 6:
        assert all(run.se_error < 4 * truths["error"][1] * math.sqrt(100) for run in runs)


@pytest.mark.slow
def test_the_coverage_where_a_rare_hub_decides_the_mean():
    # Every trial stops at the horizon. Only the hub has then reached more than two vertices.
    star, options = nx.star_graph(1500), {"estimator": "threshold", "gamma": "exp(1000)"}
    runs = [
        simulate(star, "gaussian:0,1", horizon=1, seed=s, **options, **QUIET) for s in range(40)
    ]
    assert all(run.time_counts == (0, 1000) for run in runs)
    assert coverage([reported(run, "affected") for run in runs], (2 * 1500 + 1501) / 1501) >= 0.9


@pytest.mark.slow
def test_the_coverage_where_a_few_remote_sources_decide_the_mean():
    broom = nx.star_graph(6000)
    nx.add_path(broom, [0, *range(-1, -13, -1)])
    network = FiniteGraph(broom)
    # From any other source, the centre is the hub.
    remote = (snapshot(network, 30, vertex=v, **QUIET).mean_distance for v in range(-12, 0))
    truth = (6000 + sum(remote)) / len(broom)
    runs = [snapshot(network, 30, seed=seed, **QUIET) for seed in range(40)]
    assert coverage([reported(run, "distance") for run in runs], truth) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize(("degree", "n"), [(3, 1000), (4, 10**9), (300, 3), (50, 5)])
def test_the_coverage_of_the_mean_distance(degree, n):
    truth = sum(d * float(p) for d, p in enumerate(distance_law(degree, n, 40).pmf))
    runs = [snapshot(f"tree:{degree}", n, seed=seed, **QUIET) for seed in range(400)]
    assert coverage([reported(run, "distance") for run in runs], truth) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("false_alarm", [3, 300])
def test_the_coverage_of_the_optimal_social_cost(false_alarm):
    model = THREE_THRESHOLDS.changed(f=false_alarm)
    rule = stopping_rule(model, classical=True)
    runs = [simulate_social(model, rule, seed=seed, **QUIET) for seed in SEEDS]
    assert coverage([reported(run, "cost") for run in runs], rule.value.lower) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("change", [Fraction(1, 10**4), Fraction(1, 1000), Fraction(3, 10)])
def test_the_coverage_of_social_means_when_a_change_or_a_false_alarm_is_rare(change):
    # The agents always herd, so the belief falls without their help, and stops at a fixed time.
    last, stay = 20, float(1 - change)
    model = SocialModel(
        P=[[1, 0], [change, 1 - change]],
        B=[[0.6, 0.4], [0.4, 0.6]],
        c=[[0, 1], [0, 1]],
        f=50,
        d=1,
        rho=1,
    )
    delay = sum(1 - stay**t for t in range(last))
    truths = {"time": last, "delay": delay, "cost": delay + 50 * stay**last}
    runs = [simulate_social(model, stay ** (last - 0.5), "0,1", seed=s, **QUIET) for s in SEEDS]
    for key, truth in truths.items():
        assert coverage([reported(run, key) for run in runs], truth) >= 0.9, key
