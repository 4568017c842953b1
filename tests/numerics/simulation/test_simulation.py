import math
import random
from collections import Counter
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import oracles
from cascadelab.numerics import ErdosRenyi, FiniteGraph, as_channel, as_topology, simulate
from cascadelab.numerics.core import memory
from cascadelab.numerics.estimators.bayes import Bayes
from cascadelab.numerics.estimators.msprt import Msprt
from cascadelab.numerics.estimators.rules import Round
from cascadelab.numerics.estimators.threshold import Threshold
from cascadelab.numerics.simulation import trials as cascade
from cascadelab.numerics.simulation.simulate import CascadeStudy
from cascadelab.theory import ImplicitGraph, InputError, Lattice

SIGMAS = 4.5
RULES = ["bayes", "msprt", "msprt-levels", "threshold"]
KITE = nx.Graph([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4)])


def setting(topology, n):
    """The graph for the oracles, and V_n with the centre first."""
    if not isinstance(topology, str):
        finite = FiniteGraph(topology)
        return topology, [finite.vertices[v] for v in finite.component[:n]]
    kind, size = topology.split(":")
    patch = oracles.tree_patch if kind == "tree" else oracles.lattice_patch
    return patch(int(size), 9 if size == "1" else 5), as_topology(topology).candidates(n)


def exact_law(topology, n, spelling, last, source, rule, relative=True):
    (graph, candidates), channel = setting(topology, n), as_channel(spelling)
    q0, q1 = list(map(str, channel.q0)), list(map(str, channel.q1))
    sources, law = candidates if source == "uniform" else candidates[:1], Counter()
    for v in sources:
        found = oracles.enumerated_rule(graph, candidates, v, q0, q1, last, rule, relative)
        law.update({key: p / len(sources) for key, p in found.items()})
    return law


def assert_follows(law, result):
    assert sum(result.time_counts) + result.unfinished == result.trials
    for axis, counts in enumerate((result.time_counts, result.error_counts)):
        marginal = Counter()
        for key, p in law.items():
            marginal[key[axis]] += p
        assert oracles.same_law(dict(enumerate(counts)), marginal, result.trials)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("topology", "n", "spelling", "last", "source"),
    [
        ("lattice:1", 5, "bernoulli:1/3,2/3", 2, "uniform"),
        ("lattice:1", 5, "testing:1/2,1/4", 1, "center"),
        ("tree:3", 6, "bernoulli:1/3,2/3", 1, "center"),
        ("lattice:2", 6, "bernoulli:1/3,2/3", 1, "center"),
        ("lattice:3", 9, "bernoulli:1/10,4/5", 0, "uniform"),
        (KITE, 5, "bernoulli:1/5,1/2", 2, "uniform"),
    ],
)
def test_the_bayes_rule_matches_enumeration(topology, n, spelling, last, source):
    result = simulate(topology, spelling, n, source=source, trials=300_000, max_time=last)
    assert_follows(exact_law(topology, n, spelling, last, source, oracles.bayes), result)


@pytest.mark.parametrize(("topology", "n"), [("lattice:1", 4), ("tree:3", 3), (KITE, 5)])
@pytest.mark.parametrize("estimator", ["msprt", "msprt-levels"])
def test_the_msprts_match_enumeration(topology, n, estimator):
    (graph, _), alpha = setting(topology, n), Fraction(2)

    def tau(v, u):
        if estimator == "msprt":
            return n * n / alpha
        return 2 * (graph.degree[u] + 1) / alpha if u in graph[v] else 2 * n * n / alpha

    options = {"estimator": estimator, "K": 1 if estimator == "msprt-levels" else None}
    result = simulate(topology, "bernoulli:1/3,2/3", n, alpha=2, trials=3e5, max_time=2, **options)
    law = exact_law(topology, n, "bernoulli:1/3,2/3", 2, "uniform", oracles.msprt(tau))
    assert_follows(law, result)


@pytest.mark.parametrize(
    ("topology", "n", "horizon", "spelling"),
    [
        ("lattice:1", 7, 1, "bernoulli:1/3,2/3"),
        ("lattice:1", 3, 3, "bernoulli:1/3,2/3"),
        ("tree:3", 3, 2, "bernoulli:1/3,2/3"),
        (nx.path_graph(6), 6, 1, "bernoulli:1/4,1/2"),
        (nx.path_graph(3), 3, 4, "bernoulli:1/3,2/3"),
    ],
)
def test_the_threshold_procedure_matches_enumeration(topology, n, horizon, spelling):
    gamma = 2 if horizon == 1 else 8
    options = {"estimator": "threshold", "gamma": gamma, "tau": 2, "horizon": horizon}
    result = simulate(topology, spelling, n, source="center", trials=3e5, **options)
    rule = oracles.threshold(gamma, 2, horizon)
    assert_follows(exact_law(topology, n, spelling, horizon, "center", rule, False), result)
    assert result.unfinished == 0
    assert "not proved" in str(result)


@pytest.mark.parametrize("seed", range(8))
def test_rules_answer_as_defined_on_any_scores(seed):
    rng, n, lanes = np.random.default_rng(seed), 12, 300
    topology = ["lattice:1", "lattice:2", "lattice:3", "tree:3"][seed % 4]
    geometry, _ = CascadeStudy.read(topology, "gaussian:0,1", n).job.setting
    d = geometry.distances(*np.indices((n, n)).reshape(2, -1)).reshape(n, n).tolist()
    scores = (rng.integers(4, size=(n, lanes)) ** 2).astype(np.int16 if seed < 4 else float)
    near, unit = rng.integers(1, 5, n), math.log(2)
    for ours, theirs in [
        (Bayes(), oracles.bayes),
        (
            Msprt(5 * unit, None, 2, near * unit),
            oracles.msprt(lambda v, u: 2 ** int(near[u]) if d[v][u] <= 2 else 32),
        ),
        (Threshold(4 * unit, 3 * unit, 1, None), oracles.threshold(16, 8, 1)),
    ]:
        now = Round(0, geometry, unit, scores, np.zeros(lanes), np.ones(lanes, bool))
        expected = {
            (v, lane)
            for lane in range(lanes)
            for v in theirs(0, dict(enumerate(2 ** int(s) for s in scores[:, lane])), d)
        }
        assert set(zip(*ours.answers(now), strict=True)) == expected != set()


def test_the_estimate_stays_in_the_candidates():
    # The median by coordinates of these three is (1, 1, 1), which V_25 lacks.
    geometry, _ = CascadeStudy.read("lattice:3", "gaussian:0,1", 25).job.setting
    points = geometry.points(np.arange(25))
    weights = np.array([[sorted(p) == [0, 1, 1]] for p in points.tolist()], float)
    assert geometry.risks(weights, np.inf).min() == pytest.approx(4 / 3)


@pytest.mark.parametrize("estimator", ["bayes", "msprt"])
@pytest.mark.parametrize(
    ("kind", "size", "n", "eps"),
    [("tree", 3, 300, 0.2), ("tree", 5, 100, 0.2), ("lattice", 1, 150, 0.2)]
    + [("lattice", 2, 300, 0.2), ("lattice", 3, 200, 0.1)]
    + [
        pytest.param(*graph, 2000, 0.1, marks=pytest.mark.slow)
        for graph in (("tree", 3), ("lattice", 2))
    ],
)
def test_matches_the_baseline(baseline, kind, size, n, eps, estimator):
    times, _ = baseline.run(kind, size, n, estimator, 0.5, eps, 4000, seed=1)
    options = {"estimator": estimator, "source": "center", "trials": 20_000}
    ours = simulate(f"{kind}:{size}", f"testing:0.5,{eps}", n, **options)
    assert oracles.same_counts(ours.time_counts, np.bincount(times))


@pytest.mark.parametrize("estimator", RULES)
@pytest.mark.parametrize(
    ("spelling", "channel"),
    [
        ("tree:3", "testing:0.5,0.15"),
        ("lattice:1", "poisson:1,3"),
        ("lattice:2", "bernoulli:0.2,0.7"),
    ],
)
def test_the_fast_paths_match_the_general_one(spelling, channel, estimator):
    topology = as_topology(spelling)
    extra = {"msprt-levels": {"K": 2}, "threshold": {"horizon": 3, "tau": 9}}.get(estimator, {})
    options = {"estimator": estimator, "alpha": 1, "trials": 20_000, "trace": 2, **extra}
    fast = simulate(topology, channel, 40, **options)
    general = simulate(ImplicitGraph(topology.center, topology.neighbors), channel, 40, **options)
    assert oracles.same_counts(fast.time_counts, general.time_counts)
    assert oracles.same_counts(fast.error_counts, general.error_counts)
    assert abs(fast.mean_affected - general.mean_affected) < 2 * SIGMAS * fast.se_affected
    gaps = np.subtract(fast.posterior_error, general.posterior_error)
    assert (abs(gaps) < 2 * SIGMAS * np.array(fast.se_posterior_error)).all()


def test_long_runs_outgrow_small_integers_and_their_batch(monkeypatch):
    # On the line, the MSPRT between two neighbours is a random walk of two steps a round.
    rng, steps = np.random.default_rng(0), math.ceil(math.log(40) / math.log(0.53 / 0.47))
    walks = (2 * rng.binomial(2, 0.53, (3000, 4000)) - 2).cumsum(axis=1)
    times = (abs(walks) >= steps).argmax(axis=1)
    monkeypatch.setattr(cascade, "BATCH_CELLS", 1000)
    ours = simulate("lattice:1", "bernoulli:0.47,0.53", 2, estimator="msprt", trials=3000)
    assert len(ours.time_counts) > 500
    assert abs(ours.mean_time - times.mean()) < 1.5 * SIGMAS * ours.se_time


def test_the_posterior_error_matches_enumeration():
    total = Fraction(0)
    for signs in np.ndindex((2,) * 5):
        joint = [
            Fraction(2 * 4**s) * math.prod(Fraction(2 - y, 3) for y in signs) / 4 for s in signs
        ]
        total += min(sum(p * abs(u - v) for u, p in enumerate(joint)) for v in range(5)) / 5
    result = simulate("lattice:1", "bernoulli:1/3,2/3", 5, trace=6, trials=100_000)
    assert abs(result.posterior_error[0] - total) < SIGMAS * result.se_posterior_error[0]
    assert list(result.posterior_error) == sorted(result.posterior_error, reverse=True)


def test_runs_that_never_stop_are_counted():
    options = {"estimator": "msprt", "source": "center", "alpha": 1}
    law = exact_law(
        nx.path_graph(3), 3, "testing:1/2,1/10", 1, "center", oracles.msprt(lambda *_: 9)
    )
    assert 1 - sum(law.values()) == Fraction(96589, 400000)
    result = simulate(nx.path_graph(3), "testing:1/2,1/10", trials=200_000, **options)
    assert_follows(law, result)
    assert result.never_stop == result.unfinished
    assert "conditioned on stopping" in str(result)
    hopeless = simulate(nx.complete_graph(9), "testing:0.5,0.1", estimator="msprt", se=0.01)
    assert (hopeless.never_stop, hopeless.mean_time) == (hopeless.trials, None)
    assert '"mean_time": null' in hopeless.to_json()


def test_twins_on_an_infinite_graph_do_not_hang():
    doubled = ImplicitGraph((0, 0), lambda v: [(v[0] + s, j) for s in (1, 0, -1) for j in (0, 1)])
    result = simulate(doubled, "testing:0.5,0.1", 10, estimator="msprt", trials=20)
    assert (result.unfinished, result.never_stop) == (20, 0)
    assert "had not stopped by time 30" in str(result)


GRAPHS = [nx.star_graph(30), nx.barabasi_albert_graph(60, 1, 1), nx.lollipop_graph(8, 20), KITE]


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("K", [None, 1, 3])
def test_default_thresholds_satisfy_6_7(graph, K):
    job = CascadeStudy.read(graph, "gaussian:0,1", estimator="msprt-levels", K=K).job
    _, rule = job.setting
    number = {v: i for i, v in enumerate(job.graph.component)}
    sums = [
        sum(
            d * math.exp(-(rule.near[number[v]] if d <= rule.K else rule.far)) for d in row.values()
        )
        for v, row in nx.all_pairs_shortest_path_length(graph)
    ]
    assert max(sums) <= rule.error_bound <= 0.1


def test_remark_6_8_as_printed_fails_6_7():
    # At a star's hub, each leaf has tau = 2 * 2 / alpha.
    star, alpha = nx.star_graph(7), Fraction(1, 2)
    assert sum(alpha / (2 * (star.degree[u] + 1)) for u in star[0]) > alpha
    ours = simulate(star, "testing:0.5,0.1", estimator="msprt-levels", alpha=0.5, trials=2)
    assert ours.error_bound <= alpha


@pytest.mark.parametrize("estimator", RULES[1:])
@pytest.mark.parametrize("topology", ["tree:4", "lattice:1", "lattice:3", "er:30,3", GRAPHS[1]])
def test_the_error_stays_below_its_proved_bound(topology, estimator):
    trials = 300 if topology == "er:30,3" else 20_000
    result = simulate(topology, "gaussian:0,1", 12, estimator=estimator, alpha=3, trials=trials)
    assert 0 < np.dot(result.error_counts, range(len(result.error_counts))) / trials
    assert result.mean_error * (1 - result.unfinished / trials) < result.error_bound <= 3


@pytest.mark.parametrize("topology", ["tree:3", "tree:10", "lattice:1", "lattice:5"])
@pytest.mark.parametrize("spelling", ["poisson:1,2", "exponential:2,1", "gaussian:0,0.2"])
def test_the_mean_error_keeps_the_bayes_rules_promise(topology, spelling):
    result = simulate(topology, spelling, 40, trials=2000, time_cost="T^2 + 1")
    assert 0 < result.mean_error < 1 + SIGMAS * result.se_error
    times = np.arange(len(result.time_counts))
    balls = as_topology(topology).ball.terms(len(times))
    assert result.mean_affected == pytest.approx(np.dot(balls, result.time_counts) / 2000)
    cost = np.dot(times**2 + 1, result.time_counts) / 2000 + result.mean_error
    assert result.mean_cost == pytest.approx(cost)


def test_a_time_cost_may_be_a_function_or_undefined():
    plain, doubled, broken = (
        simulate("tree:3", "gaussian:0,1", 5, time_cost=h) for h in ("t", lambda t: 2 * t, "log(T)")
    )
    assert doubled.mean_cost == pytest.approx(plain.mean_cost + plain.mean_time)
    assert (broken.mean_cost, broken.mean_time) == (None, plain.mean_time)
    assert "undefined or too large at T = 0" in str(broken)


def test_ties_do_not_favour_the_centre():
    # Two candidates tie whenever their signals agree, and the rule stops at once.
    result = simulate("tree:3", "bernoulli:0.4,0.6", 2, source="center", trials=100_000)
    assert abs(result.mean_error - (0.16 + 0.48 / 2)) < SIGMAS * result.se_error


def test_random_graphs_have_independent_edges():
    rng, counts = np.random.default_rng(0), Counter()
    for _ in range(20_000):
        (start, stop, target), giant = ErdosRenyi(4, 1).draw(rng)
        edges = frozenset((u, v) for v in range(4) for u in target[start[v] : stop[v]] if u < v)
        counts[edges] += 1
        if counts[edges] == 1:
            assert len(giant) == max(map(len, nx.connected_components(nx.Graph(edges))), default=1)
    law = {edges: 0.25 ** len(edges) * 0.75 ** (6 - len(edges)) for edges in counts}
    assert oracles.same_law(counts, law, 20_000)


@pytest.mark.slow
def test_erdos_renyi_matches_graphs_from_networkx():
    ours, theirs = simulate("er:40,3", "gaussian:0,1", trials=2000), np.zeros(40, int)
    for seed in range(400):
        graph = nx.gnp_random_graph(40, 3 / 40, seed=seed)
        counts = simulate(graph, "gaussian:0,1", trials=2, seed=seed, workers=1).time_counts
        theirs[: len(counts)] += np.array(counts, int)
    assert oracles.same_counts(ours.time_counts, theirs)


def test_the_order_of_the_edges_changes_nothing():
    edges = [(str(u), str(v)) for u, v in nx.gnm_random_graph(50, 90, seed=1).edges]
    shuffled = [(v, u) for u, v in random.Random(0).sample(edges, len(edges))] + edges[:5]
    first, second = (simulate(e, "poisson:1,2", 30, vertex="7") for e in (edges, shuffled))
    assert (first.time_counts, first.mean_error) == (second.time_counts, second.mean_error)


def test_a_job_too_large_names_a_size_that_fits(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 2e9)
    for topology in ("tree:3", "lattice:2", "lattice:9"):
        with pytest.raises(InputError, match="would fit") as refusal:
            simulate(topology, "gaussian:0,1", "1e12")
        fits = int(str(refusal.value).split()[-3].replace(",", ""))
        assert CascadeStudy.read(topology, "gaussian:0,1", fits).job.most_workers == 1
        with pytest.raises(InputError, match="would fit"):
            simulate(topology, "gaussian:0,1", 2 * fits)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"topology": "tree:k"}, "needs a number"),
        ({"topology": ["ab", "bc"]}, "pairs of labels"),
        ({"topology": KITE}, "at most 5"),
        ({"topology": KITE, "n": 3, "vertex": 9}, "not a vertex"),
        ({"topology": "er:100,200"}, "mean degree"),
        ({"topology": "er:1e9,50"}, "vertices up to"),
        ({"vertex": 0}, "no vertex can be chosen"),
        ({"channel": "testing:p,0.1"}, "needs numbers"),
        ({"channel": "gaussian:0,1e-9"}, "too weak"),
        ({"topology": Lattice(200), "n": "1e5"}, "memory"),
        ({"topology": "lattice:2", "channel": "gaussian:0,0.00004", "n": 1e5}, "many minutes"),
        ({"trials": 1}, "at least 2"),
        ({"se": 0}, "positive"),
        ({"estimator": "map"}, "must be bayes or msprt"),
        ({"estimator": "msprt", "alpha": 0}, "positive"),
        ({"estimator": "msprt", "alpha": 1e4}, "threshold at most 1"),
        ({"estimator": "msprt", "tau": 1}, "more than 1"),
        ({"horizon": 3}, "belongs to the estimator threshold"),
        ({"source": "rim"}, "uniform or center"),
        ({"time_cost": "x^2"}, "formula in T"),
        ({"time_cost": "__import__('os')"}, "cannot read"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(InputError, match=cause):
        simulate(**{"topology": "tree:3", "channel": "gaussian:0,1", "n": 100} | arguments)
