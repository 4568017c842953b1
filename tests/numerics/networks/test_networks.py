"""The constants of a finite network, against networkx's distance matrix."""

import itertools
import json
import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

from cascadelab.numerics import FiniteGraph, analyze, growth
from cascadelab.numerics.networks.ball_search import add_ball_sums
from cascadelab.numerics.topologies import network_growth
from cascadelab.theory import InputError

GRAPHS = {
    "sparse": nx.gnm_random_graph(150, 170, seed=1),
    "dense": nx.gnp_random_graph(14, 0.7, seed=2),
    "tree": nx.barabasi_albert_graph(70, 1, seed=3),
    "cliques": nx.connected_caveman_graph(5, 5),
    "path": nx.path_graph(9),
    "edge": nx.Graph([(0, 1)]),
}


def f(distances, t):
    return sum(max(t + 1 - d, 0) for d in distances.values())


@pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
def test_constants(graph):
    d, giant = (
        dict(nx.all_pairs_shortest_path_length(graph)),
        max(nx.connected_components(graph), key=len),
    )
    found = growth(graph, 30, inverse=500)

    def F(v, z):
        return next(t for t in itertools.count() if f(d[v], t) >= z)

    assert found.f_v == {v: [f(d[v], t) for t in range(30)] for v in graph}
    assert found.F_v == {v: F(v, 500) for v in graph}
    times = [F(v, math.log(len(giant))) for v in giant]
    assert found.conjecture.mean[0] == Fraction(sum(times), len(giant))
    assert found.conjecture.largest[0] == max(times)
    assert found.spread["least"][3] == min(f(d[v], 3) for v in giant)
    assert found.spread["most"][3] == max(f(d[v], 3) for v in giant)
    part = graph.subgraph(giant)
    assert found.saturation == {
        "earliest": (nx.radius(part),) * 2,
        "latest": (nx.diameter(part),) * 2,
    }

    telling = {
        frozenset((u, v)): (sum(abs(d[u][w] - d[v][w]) for w in giant), d[u][v])
        for u, v in itertools.combinations(giant, 2)
    }
    listed = {
        frozenset((u, v)): (pair.signals, pair.distance)
        for pair in found.lookalikes
        for u in pair.first
        for v in pair.second
        if u != v
    }
    assert listed == {pair: value for pair, value in telling.items() if value[0] <= 7}
    assert sum(pair.pairs for pair in found.lookalikes) == len(listed)


def test_the_centre_and_a_second_vertex():
    graph = GRAPHS["sparse"]
    d = dict(nx.all_pairs_shortest_path_length(graph))
    center = FiniteGraph(graph).center
    for u in range(0, 150, 15):
        data = json.loads(growth(graph, 25, n=20, separation=u).to_json())
        ahead = [sum(x <= s < d[u].get(w, 99) for w, x in d[center].items()) for s in range(25)]
        assert data["f_vu"] == list(itertools.accumulate(ahead))
    assert data["f"] == data["f_v"][str(center)] == [f(d[center], t) for t in range(25)]
    assert data["ball"][data["r_n"]] <= 20 < data["ball"][data["r_n"] + 1]
    assert growth(nx.path_graph(2), inverse="1e18").F_v[0] == 5 * 10**17


def test_a_large_network_gives_what_it_can(monkeypatch):
    graph = nx.connected_watts_strogatz_graph(400, 4, 0.05, seed=1)
    whole = growth(graph, 12)
    monkeypatch.setattr(network_growth, "_WHOLE_STEPS", 2000)
    monkeypatch.setattr(network_growth, "_PART_STEPS", 9000)
    part = growth(graph, 12)
    known = len(part.f_v[0])
    assert 2 <= known < 12
    assert part.f_v == {v: values[:known] for v, values in whole.f_v.items()}
    assert f"stops at t = {known - 1}" in " ".join(part.notes)
    for name, (low, high) in part.saturation.items():
        assert low <= whole.saturation[name][0] <= high


@pytest.mark.parametrize("t", [2, 4, 30])
def test_overlapping_balls_are_summed_rightly(t):
    graph = nx.barabasi_albert_graph(900, 2, seed=1)
    inside = nx.floyd_warshall_numpy(graph, range(900)) <= t if t < 30 else np.ones((900, 900))
    signals = np.random.default_rng(1).integers(-9, 9, (900, 3)).astype(np.int16)
    scores = np.zeros((890, 3), np.int16)
    sizes = add_ball_sums(*FiniteGraph(graph).adjacency, t, signals, scores)
    assert (scores == inside[:890].astype(int) @ signals).all()
    assert (sizes == inside[:890].sum(axis=1)).all()


def test_analyze_sets_the_constants_beside_simulation():
    graph = nx.karate_club_graph()
    found = analyze(graph, "gaussian:0,1", trials=200)
    assert found.n == found.sweep[-1].n == found.sides[-1].n == 34
    assert found.sides[-1].mean == growth(graph).conjecture.mean[0]
    # Twins at distance 2 differ in four signals, so the best test errs with chance Phi(-1).
    assert found.growth.lookalikes[0].signals == 4
    assert 0.1 < float(found.confusion) < math.erfc(1 / math.sqrt(2)) / 2
    assert found.simulation.estimate("cost") in str(found)
    assert analyze("er:60,3", "gaussian:0,2", trials=50).topology.name == "one draw of er:60,3"


def test_the_slowest_source_is_followed_to_the_end():
    run = analyze(nx.cycle_graph(120), "gaussian:0,1", trials=200).slowest
    # Neighbours differ in 2 (t + 1) signals, each worth 1/2, and must part by log(n^2 / alpha).
    assert run.unfinished == 0
    assert math.log(120**2 / 0.1) - 1 < run.mean_time < 20


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"n": 10}, "at most 9"), ({"sums": True}, "no formulas"), ({"inverse": "1e19"}, "1e18")],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        growth(GRAPHS["path"], **options)
