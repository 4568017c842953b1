import math

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import oracles
from cascadelab.numerics import as_channel, as_topology, certify, simulate, tail
from cascadelab.numerics.lattice_geometry import LatticeGeometry
from cascadelab.numerics.signals import sampler
from cascadelab.numerics.tree_geometry import TreeGeometry
from cascadelab.theory import InputError, Lattice, RegularTree

SIGMAS = 4.5


@pytest.mark.parametrize(
    ("topology", "patch", "n", "spelling", "last", "source"),
    [
        ("lattice:1", (oracles.lattice_patch, 1), 5, "bernoulli:1/3,2/3", 2, "uniform"),
        ("lattice:1", (oracles.lattice_patch, 1), 5, "testing:1/2,1/4", 1, "center"),
        ("tree:3", (oracles.tree_patch, 3), 6, "bernoulli:1/3,2/3", 1, "center"),
        ("lattice:2", (oracles.lattice_patch, 2), 6, "bernoulli:1/3,2/3", 1, "center"),
        ("lattice:3", (oracles.lattice_patch, 3), 9, "bernoulli:1/10,4/5", 0, "uniform"),
    ],
)
def test_matches_exact_enumeration(topology, patch, n, spelling, last, source):
    channel, candidates = as_channel(spelling), as_topology(topology).candidates(n)
    graph = patch[0](patch[1], 6)
    sources = candidates if source == "uniform" else candidates[:1]
    q0, q1 = map(str, channel.q0), map(str, channel.q1)
    q0, q1 = list(q0), list(q1)
    laws = [oracles.enumerated_bayes(graph, candidates, v, q0, q1, last) for v in sources]
    outcomes = [(*key, float(p) / len(laws)) for law in laws for key, p in law.items()]

    trials = 300_000
    result = simulate(topology, channel, n, source=source, trials=trials, max_time=last)
    assert sum(result.time_counts) + result.unfinished == trials
    for t in range(last + 1):
        chance = sum(p for time, _, p in outcomes if time == t)
        spread = math.sqrt(trials * chance * (1 - chance))
        assert abs(result.time_counts[t] - trials * chance) <= SIGMAS * spread
    error = sum(e * p for _, e, p in outcomes) / sum(p for *_, p in outcomes)
    assert abs(result.mean_error - error) < SIGMAS * result.se_error


@pytest.mark.parametrize(
    ("kind", "size", "n", "eps"),
    [("tree", 3, 300, 0.2), ("tree", 5, 100, 0.3), ("lattice", 1, 150, 0.2)]
    + [("lattice", 2, 300, 0.2), ("lattice", 3, 200, 0.1)]
    + [
        pytest.param(*graph, 2000, 0.1, marks=pytest.mark.slow)
        for graph in (("tree", 3), ("lattice", 2))
    ],
)
def test_matches_the_baseline(baseline, kind, size, n, eps):
    times, _ = baseline.run(kind, size, n, "bayes", 0.5, eps, 6000, seed=1)
    ours = simulate(f"{kind}:{size}", f"testing:0.5,{eps}", n, source="center", trials=20_000)
    assert abs(ours.mean_time - times.mean()) < SIGMAS * math.hypot(ours.se_time, stats.sem(times))
    ours_times = np.repeat(np.arange(len(ours.time_counts)), ours.time_counts)
    assert stats.ks_2samp(ours_times, times, method="asymp").pvalue > 1e-3


def tree_cells(topology, n, t, graph):
    """The vertices of each cell, in the order that TreeGeometry documents."""
    candidates = topology.candidates(n)
    outside = {v: [] for v in candidates}
    for w in set(graph) - set(candidates):
        outside[max((v for v in candidates if w[: len(v)] == v), key=len)].append(w)
    rim = TreeGeometry(topology.degree, n).rim
    below = [
        [w for w in outside[v] if len(w) == len(v) + depth]
        for depth in range(1, t + 1)
        for v in candidates[rim:]
    ]
    return candidates, [[v] for v in candidates] + below


def lattice_cells(geometry, t):
    patch = geometry._patch(t)
    cells = []
    for line, low, hole, length in zip(
        patch.lines.tolist(), patch.low, patch.hole, np.diff(patch.start), strict=True
    ):
        cells += [[(*line, y)] for y in range(low, low + length + hole) if 2 * abs(y) >= hole]
    return list(map(tuple, geometry.points.tolist())), cells


@pytest.mark.parametrize(
    "topology", [RegularTree(3), RegularTree(4), *map(Lattice, (1, 2, 3))], ids=str
)
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 9, 10, 12, 17])
def test_geometry_matches_search(topology, n):
    rng, on_tree = np.random.default_rng(n), isinstance(topology, RegularTree)
    radius = topology.r(n) + 4
    if on_tree:
        geometry, graph = (
            TreeGeometry(topology.degree, n),
            oracles.tree_patch(topology.degree, radius),
        )
    else:
        geometry = LatticeGeometry(topology, n)
        graph = oracles.lattice_patch(topology.dimension, radius)
    for t in range(4):
        candidates, cells = (
            tree_cells(topology, n, t, graph) if on_tree else lattice_cells(geometry, t)
        )
        assert set(candidates) == set(topology.candidates(n))
        assert candidates[geometry.center] == topology.center
        assert [len(cell) for cell in cells] == [
            c for many, c in geometry.blocks(t) for _ in range(many)
        ]
        balls = [oracles.ball(graph, v, t) for v in candidates]
        informative = set.union(*balls) - set.intersection(*balls)
        assert informative <= {w for cell in cells for w in cell}
        inside = np.array([[bool(cell) and set(cell) <= ball for cell in cells] for ball in balls])
        occupied = np.array([bool(cell) for cell in cells])
        assert (geometry.affected(t, np.arange(n)) & occupied == inside).all()
        signals, scores = rng.normal(size=(2, len(cells))) * occupied, np.zeros((2, n))
        geometry.add_ball_sums(t, signals, scores)
        # Scores matter only up to a shift that all candidates share.
        assert np.ptp(scores - signals @ inside.T, axis=1) == pytest.approx(0, abs=1e-12)
    distance = np.array(
        [[nx.shortest_path_length(graph, u, v) for u in candidates] for v in candidates]
    )
    assert (geometry.distances(*np.indices((n, n)).reshape(2, -1)) == distance.ravel()).all()
    weights = rng.random((3, n))
    assert geometry.risks(weights.copy()) == pytest.approx(
        weights @ distance / weights.sum(1)[:, None]
    )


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
    channel, rng, size = as_channel(spelling), np.random.default_rng(5), 100_000
    draw = sampler(channel)
    after, before = draw(rng, True, count, size), draw(rng, False, count, size)
    assert abs(after.mean() - count * float(channel.kl_10)) < SIGMAS * stats.sem(after)
    assert abs(before.mean() + count * float(channel.kl_01)) < SIGMAS * stats.sem(before)
    if count <= 100:
        chance = float(tail(channel, count, channel.D * 0.5123).exact)
        seen = np.mean(after - before <= count * float(certify(channel.D)) * (1 - 0.5123))
        assert abs(seen - chance) < SIGMAS * math.sqrt(chance * (1 - chance) / size)


@pytest.mark.parametrize("topology", ["tree:3", "lattice:2"])
def test_the_seed_alone_fixes_the_result(topology):
    def outcome(seed, workers):
        result = simulate(topology, "gaussian:0,1", 200, trials=3000, seed=seed, workers=workers)
        return result.time_counts, result.mean_error

    assert outcome(7, 1) == outcome(7, 3) != outcome(8, 3)


@pytest.mark.parametrize("topology", ["tree:3", "tree:10", "lattice:1", "lattice:5"])
@pytest.mark.parametrize("spelling", ["poisson:1,2", "exponential:2,1", "gaussian:0,0.2"])
def test_the_mean_error_keeps_the_rules_promise(topology, spelling):
    result = simulate(topology, spelling, 40, trials=2000)
    assert 0 < result.mean_error < 1 + SIGMAS * result.se_error
    balls = as_topology(topology).ball.terms(len(result.time_counts))
    assert result.mean_affected == pytest.approx(np.dot(balls, result.time_counts) / 2000)


def test_ties_do_not_favour_the_centre():
    # Two candidates tie whenever their signals agree, and the rule stops at once.
    result = simulate("tree:3", "bernoulli:0.4,0.6", 2, source="center", trials=100_000)
    assert abs(result.mean_error - (0.16 + 0.48 / 2)) < SIGMAS * result.se_error


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"topology": "tree:k"}, "needs a number"),
        ({"channel": "testing:p,0.1"}, "needs numbers"),
        ({"channel": "gaussian:0,1e-9"}, "too weak"),
        ({"n": "1e12"}, "at most 10,000,000"),
        ({"topology": "lattice:200", "n": "1e5", "max_time": 0}, "memory"),
        ({"topology": "lattice:2", "channel": "gaussian:0,0.00004"}, "many minutes"),
        ({"trials": 1}, "at least 2"),
        ({"estimator": "map"}, "must be bayes"),
        ({"source": "rim"}, "uniform or center"),
        ({"channel": "gaussian:0,0.01", "max_time": 0}, "time limit"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(InputError, match=cause):
        simulate(**{"topology": "tree:3", "channel": "gaussian:0,1", "n": 100} | arguments)
