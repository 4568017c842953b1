"""`RandomGraph` makes an ensemble of any function that draws graphs."""

import json

import networkx as nx
import numpy as np
import pytest

from cascadelab.numerics import analyze, simulate, snapshot, sweep
from cascadelab.numerics.geometry import kinds
from cascadelab.numerics.geometry.kind import InfiniteKind
from cascadelab.numerics.geometry.lattice import LatticeGeometry
from cascadelab.numerics.networks.random_graphs import RandomGraph
from cascadelab.theory import InputError, Topology

NOISE = "gaussian:0,2"


def gnp(size, p):
    return RandomGraph(lambda rng: nx.fast_gnp_random_graph(size, p, seed=rng))


def outcome(run):
    return run.time_counts, run.error_counts, run.mean_affected


@pytest.mark.slow
def test_networkx_s_model_has_the_law_of_the_built_in_one():
    own, built_in = (simulate(g, NOISE, trials=1500) for g in (gnp(60, 2 / 60), "er:60,2"))
    for key in ("time", "error", "affected"):
        gap = getattr(own, f"mean_{key}") - getattr(built_in, f"mean_{key}")
        assert abs(gap) < 4 * np.hypot(getattr(own, f"se_{key}"), getattr(built_in, f"se_{key}"))
    own, built_in = (snapshot(g, 10, trials=1500) for g in (gnp(60, 2 / 60), "er:60,2"))
    gap = own.mean_distance - built_in.mean_distance
    assert abs(gap) < 4 * np.hypot(own.se_distance, built_in.se_distance)


def test_the_centre_is_uniform_on_the_largest_component():
    graph = RandomGraph(lambda rng: nx.disjoint_union(nx.path_graph(3), nx.star_graph(3)))
    rng, hubs = np.random.default_rng(0), 0
    for _ in range(400):
        (start, stop, _), component = graph.draw(rng)
        assert len(component) == 4
        hubs += (stop - start)[component[0]] == 3
    assert hubs == pytest.approx(100, abs=30)


@pytest.mark.parametrize(
    "label", [str, lambda v: (v, "a"), lambda v: frozenset([v]), lambda v: object()]
)
def test_the_seed_alone_fixes_the_result(label):
    def tree(rng):
        drawn = nx.random_labeled_tree(12, seed=rng)
        return nx.relabel_nodes(drawn, {v: label(v) for v in drawn})

    one, two, other = (
        simulate(RandomGraph(tree), NOISE, trials=16, seed=seed, workers=workers)
        for seed, workers in [(1, 1), (1, 2), (2, 1)]
    )
    assert outcome(one) == outcome(two) != outcome(other)
    assert "Warning" not in str(one)


def test_a_draw_larger_than_the_pilots_keeps_all_its_candidates():
    def path(rng):
        return nx.path_graph(40 if rng.random() > 0.95 else 3)

    assert RandomGraph(path).size == 3
    run = simulate(
        RandomGraph(path), "gaussian:0,0.1", trials=150, estimator="threshold", horizon=0
    )
    assert run.n == 40
    assert len(run.error_counts) > 3  # Some answer was farther off than three candidates allow.


def test_a_function_that_ignores_its_generator_is_reported(tmp_path):
    unseeded = RandomGraph(lambda rng: nx.gnm_random_graph(20, 40))
    assert "cannot be repeated" in str(simulate(unseeded, NOISE, trials=3))
    assert "cannot be repeated" in str(snapshot(unseeded, 3, trials=3))
    assert "never reused" in str(sweep(unseeded, [3], trials=3, file=tmp_path / "s.json"))
    fixed = RandomGraph(lambda rng: nx.gnm_random_graph(20, 40, seed=1))
    assert "the same graph for 4" in str(simulate(fixed, NOISE, trials=3))


def test_each_function_has_its_own_points_in_a_sweep_s_file(tmp_path):
    def rarely_longer(size):  # The pilot draws are the same for every size.
        return RandomGraph(lambda rng: nx.path_graph(size if rng.random() > 0.95 else 5))

    file = tmp_path / "s.json"
    for graph in (gnp(20, 0.2), gnp(20, 0.2), gnp(20, 0.3), rarely_longer(8), rarely_longer(9)):
        assert "never reused" not in str(sweep(graph, [4], NOISE, trials=3, file=file))
    assert len(json.loads(file.read_text())["runs"]) == 4


def test_a_changed_variable_is_seen_by_the_next_run():
    graph = RandomGraph(lambda rng: nx.path_graph(size))
    size = 4
    assert simulate(graph, NOISE, 4, trials=2).n == graph.size == 4
    size = 9
    assert simulate(graph, NOISE, 9, trials=2).n == 9


@pytest.mark.slow
def test_analyze_takes_one_draw():
    assert analyze(gnp(12, 1), NOISE, trials=5).topology.edge_count == 66


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: RandomGraph(nx.path_graph(3)), "needs a function"),
        (lambda: simulate(RandomGraph(lambda rng: None), NOISE), "returned 'NoneType'"),
        (lambda: simulate(RandomGraph(lambda rng: nx.Graph()), NOISE), "no vertices"),
        (lambda: simulate(gnp(9, 0.5), NOISE, 10), "n on random graph"),
        (lambda: simulate(gnp(9, 0.5), NOISE, vertex=1), "no vertex can be chosen"),
        (lambda: simulate(lambda rng: nx.path_graph(3), NOISE), r"RandomGraph\(function\)"),
    ],
)
def test_mistakes_name_their_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_new_kind_is_one_class_and_one_line(monkeypatch):
    class Line(Topology):
        center = 0

        def neighbors(self, v):
            return [v + 1, v - 1]

    class LineKind(InfiniteKind):
        def geometry(self, n):
            return LatticeGeometry(1, n)

        def notes(self, n):
            return ["The line has a geometry of its own."]

    monkeypatch.setitem(kinds.KINDS, Line, LineKind)
    own, built_in = (simulate(graph, NOISE, 21, trials=16) for graph in (Line(), "lattice:1"))
    assert outcome(own) == outcome(built_in)
    assert "The line has a geometry of its own." in own.notes
