"""The Jordan centre, and a snapshot's estimator that the user writes as a function."""

import random
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import oracles
from cascadelab.numerics import FiniteGraph, distance_law, snapshot, sweep
from cascadelab.numerics.networks.random_graphs import RandomGraph
from cascadelab.numerics.rumor.jordan import jordan_centers
from cascadelab.theory import ImplicitGraph, InputError, RegularTree

HOUSE = nx.Graph([*nx.house_graph().edges, (4, 5), (5, 6), (0, 7)])


def least_eccentric(graph):
    eccentricity = nx.eccentricity(graph)
    return [v for v in graph if eccentricity[v] == min(eccentricity.values())]


def first_center(graph):
    return nx.center(graph)[0]


def connected_graphs():
    yield from (graph for graph in nx.graph_atlas_g()[1:] if nx.is_connected(graph))
    yield from (nx.cycle_graph(31), nx.grid_2d_graph(6, 9), nx.lollipop_graph(8, 21))
    for seed in range(40):
        rng, graph = random.Random(seed), nx.random_labeled_tree(10 + seed, seed=seed)
        graph.add_edges_from(rng.sample(list(graph), 2) for _ in range(seed % 5 * 4))
        yield graph


def test_the_jordan_centers_are_the_least_eccentric_vertices():
    for graph in connected_graphs():
        network = FiniteGraph(graph)
        found = {network.vertices[v] for v in jordan_centers(network.adjacency)}
        assert found == set(least_eccentric(graph))


def exact_law(graph, source, n):
    law = Counter()
    for order, chance in oracles.infection_orders(graph, source, n).items():
        centers = least_eccentric(nx.Graph(graph.subgraph(order)))
        for v in centers:
            law[nx.shortest_path_length(graph, source, v)] += chance / len(centers)
    return law


@pytest.mark.parametrize("estimator", ["jordan", first_center])
@pytest.mark.parametrize("graph", [HOUSE, ImplicitGraph(2, lambda v: list(HOUSE[v]))])
def test_ties_are_broken_at_random_on_a_graph_with_cycles(graph, estimator):
    vertex = 2 if graph is HOUSE else None
    result = snapshot(graph, 5, estimator=estimator, trials=1500, vertex=vertex)
    assert oracles.same_law(dict(enumerate(result.counts)), exact_law(HOUSE, 2, 5), 1500)
    assert "breadth-first" not in str(result)


@pytest.mark.parametrize("n", [1, 2, 5, 6])
def test_the_jordan_center_on_a_regular_tree_matches_enumeration(n):
    ball = nx.Graph()
    for v in RegularTree(3).candidates(46):
        ball.add_edges_from((v, w) for w in RegularTree(3).neighbors(v))
    result = snapshot("tree:3", n, estimator="jordan", trials=100_000)
    assert oracles.same_law(dict(enumerate(result.counts)), exact_law(ball, (), n), 100_000)
    assert (result.estimator, result.method) == ("jordan", "spread")
    assert str(result).startswith("Distance from the source to the Jordan centre on tree:3")


def test_the_jordan_center_of_a_large_tree_is_the_same_by_either_route():
    listed = ImplicitGraph((), RegularTree(3).neighbors)
    fast = snapshot("tree:3", 60, estimator="jordan", trials=20_000)
    general = snapshot(listed, 60, estimator="jordan", trials=1500)
    assert oracles.same_counts(fast.counts, general.counts)


def test_a_function_that_finds_the_rumor_center_follows_its_exact_law():
    # On a tree, the rumor centre has the least sum of distances to the other vertices.
    def median(tree):
        return min(tree, key=lambda v: sum(nx.shortest_path_length(tree, v).values()))

    result = snapshot("tree:4", 8, estimator=median, trials=1500)
    law = dict(enumerate(map(float, distance_law(4, 8).pmf)))
    assert oracles.same_law(dict(enumerate(result.counts)), law, 1500)
    assert result.estimator == "function:median"
    assert result.to_frame()["trials"].tolist() == list(result.counts)


@pytest.mark.parametrize("guess", [min, lambda g: next(iter(g)), lambda g: next(iter(g.edges))[0]])
@pytest.mark.parametrize(
    "topology", ["tree:3", "lattice:2", "er:30,8", RandomGraph(lambda rng: nx.cycle_graph(9))]
)
def test_neither_labels_nor_order_give_the_source_away(topology, guess):
    result = snapshot(topology, 6, estimator=guess, trials=200)
    assert oracles.same_law(
        {0: result.counts[0], 1: sum(result.counts[1:])}, {0: 1 / 6, 1: 5 / 6}, 200
    )


def test_a_network_keeps_its_labels_and_all_edges_among_the_infected():
    network = nx.relabel_nodes(HOUSE, "town {}".format)

    def check(graph):
        assert len(graph) == 5
        assert nx.utils.graphs_equal(graph, nx.Graph(network.subgraph(graph).edges))
        return "town 6"

    assert snapshot(network, 5, estimator=check, vertex="town 6", trials=50).counts == (50,)


def test_the_error_bar_allows_for_an_answer_at_the_rim():
    # No trial errs, but the function could have answered the far end, 40 steps away.
    result = snapshot(nx.path_graph(41), 41, estimator=lambda graph: 0, vertex=0, trials=100)
    assert result.se_distance == pytest.approx(np.sqrt(2) * 40 / 100)


def test_a_stored_point_belongs_to_one_estimator(tmp_path):
    def distance(estimator):
        options = {"estimator": estimator, "source": "center", "file": tmp_path / "sweep.json"}
        return sweep(broom, [8], trials=10, **options).results[0].mean_distance

    # The centre of the path 0, ..., 4 is 2, and three more leaves draw the rumor centre to 3.
    broom = nx.Graph([*nx.path_graph(5).edges, (3, 5), (3, 6), (3, 7)])
    estimators = ["rumor", "jordan", lambda graph: 0, lambda graph: 1]
    assert [distance(estimator) for estimator in estimators] == [1, 0, 2, 1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"estimator": "bayes"}, "must be rumor or jordan"),
        ({"estimator": "jordan", "method": "urns"}, "rumor centre only"),
        ({"estimator": nx.center}, "center must return one vertex .* the list"),
        ({"estimator": lambda graph: None}, "the NoneType"),
        ({"estimator": lambda graph: 5}, "the int '5'"),
        ({"estimator": nx.is_tree}, "the bool"),
        ({"estimator": lambda graph: 1 / 0}, "raised ZeroDivisionError"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        snapshot("tree:3", 5, trials=4, **options)
