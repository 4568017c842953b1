import math
import random
from collections import Counter

import networkx as nx
import pytest

import oracles
from cascadelab.numerics import FiniteGraph, distance_law, rumor_centrality, snapshot, spread
from cascadelab.theory import ImplicitGraph, InputError, Lattice, RegularTree

HOUSE = nx.Graph([*nx.house_graph().edges, (4, 5), (5, 6), (0, 7)])


def follows_the_exact_law(result, degree):
    law = dict(enumerate(map(float, distance_law(degree, result.n, 20).pmf)))
    return oracles.same_law(dict(enumerate(result.counts)), law, result.trials)


@pytest.mark.parametrize("degree", [3, 4, 10, 10**30])
@pytest.mark.parametrize("n", [1, 2, 3, 4, 7, 10, 200, 10**9 + 1, 10**15])
def test_the_urns_follow_the_exact_law(degree, n):
    assert follows_the_exact_law(snapshot(RegularTree(degree), n, trials=200_000), degree)


@pytest.mark.parametrize(("degree", "n"), [(3, 1), (3, 2), (3, 6), (5, 9), (3, 100), (10**30, 50)])
def test_spreading_follows_the_exact_law_and_the_urns(degree, n):
    tree = RegularTree(degree)
    grown = snapshot(tree, n, method="spread", trials=100_000)
    assert follows_the_exact_law(grown, degree)
    assert oracles.same_counts(grown.counts, snapshot(tree, n, trials=100_000).counts)


def test_a_tree_that_only_lists_neighbours_follows_it_too():
    listed = ImplicitGraph((), RegularTree(3).neighbors)
    assert follows_the_exact_law(snapshot(listed, 8, trials=4000), 3)


def test_on_the_line_the_source_is_binomial():
    law = Counter()
    for left in range(9):
        law[abs(left - 4)] += math.comb(8, left) / 2**8
    assert oracles.same_law(
        dict(enumerate(snapshot("lattice:1", 9, trials=4000).counts)), law, 4000
    )


@pytest.mark.parametrize("graph", [HOUSE, ImplicitGraph(2, lambda v: oracles.by_hash(HOUSE[v]))])
def test_a_graph_with_cycles_matches_enumeration(graph):
    law, trials = Counter(), 6000
    for order, chance in oracles.infection_orders(HOUSE, 2, 6).items():
        values = {v: oracles.bfs_centrality(HOUSE.subgraph(order), v) for v in order}
        centers = [v for v in order if values[v] == max(values.values())]
        for v in centers:
            law[nx.shortest_path_length(HOUSE, 2, v)] += chance / len(centers)
    result = snapshot(graph, 6, trials=trials, vertex=2 if graph is HOUSE else None)
    assert oracles.same_law(dict(enumerate(result.counts)), law, trials)


def test_a_grids_labels_do_not_bias_the_centre():
    grid = nx.grid_2d_graph(61, 61)
    in_label_order = ImplicitGraph((30, 30), lambda v: sorted(grid[v]))
    hashed = snapshot(grid, 500, vertex=(30, 30), trials=200)
    assert hashed.mean_distance < 0.75 * snapshot(in_label_order, 500, trials=200).mean_distance


def test_infection_orders_match_enumeration():
    graph = FiniteGraph(HOUSE)
    counts = Counter(tuple(spread(graph, 5, vertex=0, seed=seed)) for seed in range(10_000))
    assert oracles.same_law(counts, oracles.infection_orders(HOUSE, 0, 5), 10_000)


def test_a_dense_graph_outgrows_the_first_arrays():
    assert sorted(spread(nx.complete_graph(60), 60)) == list(range(60))
    assert len(set(spread(Lattice(40), 50))) == 50


def test_components_that_are_too_small_are_counted():
    result = snapshot("er:30,1", 10, trials=400)
    assert 50 < result.unfinished == 400 - sum(result.counts) < 350
    assert "conditioned on reaching n" in result.notes[-1]


def test_centrality_counts_infection_orders():
    tree = nx.random_labeled_tree(8, seed=3)
    orders = {v: len(oracles.infection_orders(tree, v, 8)) for v in tree}
    assert rumor_centrality(tree, exact=True).values == orders


@pytest.mark.parametrize("seed", range(25))
def test_centrality_matches_breadth_first_trees(seed):
    rng, graph = random.Random(seed), nx.random_labeled_tree(1 + 2 * seed, seed=seed)
    graph.add_edges_from(rng.choices(list(graph), k=2) for _ in range(seed % 5 * 3))
    expected = {v: oracles.bfs_centrality(graph, v) for v in graph}
    shuffled = nx.Graph(rng.sample(list(graph.edges), len(graph.edges))) if seed else graph
    exact, logs = rumor_centrality(shuffled, exact=True), rumor_centrality(graph)
    assert exact.values == expected
    assert logs.values == pytest.approx({v: math.log(R) for v, R in expected.items()}, abs=1e-11)
    centers = tuple(v for v in sorted(graph) if expected[v] == max(expected.values()))
    assert exact.centers == logs.centers == centers


def test_centrality_does_not_overflow():
    n = 5000
    exact = rumor_centrality(nx.path_graph(n), exact=True)
    assert [exact.values[v] for v in (0, 7, 2500)] == [math.comb(n - 1, v) for v in (0, 7, 2500)]
    assert "digits" in str(exact)
    logs = rumor_centrality((v, v + 1) for v in range(199_999))
    assert logs.centers == (99_999, 100_000)
    assert logs.values[5] == pytest.approx(math.log(math.comb(199_999, 5)), abs=1e-7)


def test_centrality_of_an_infected_set_ignores_its_order():
    infected = spread("lattice:2", 60, seed=4)
    assert rumor_centrality("lattice:2", infected) == rumor_centrality("lattice:2", infected[::-1])
    part = rumor_centrality(HOUSE, [6, 5, 4], exact=True)
    assert (part.values, part.centers) == ({4: 1, 5: 2, 6: 1}, (5,))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rumor_centrality(HOUSE, [0, 6]), "connected"),
        (lambda: rumor_centrality(HOUSE, []), "nonempty"),
        (lambda: rumor_centrality(HOUSE, [99]), "not a vertex"),
        (lambda: rumor_centrality("tree:3"), "infected vertices"),
        (lambda: spread([(0, 1), (2, 3)], 3), "fewer than 3"),
        (lambda: snapshot(HOUSE, 9), "at most 8"),
        (lambda: snapshot("tree:3", "1e16"), "at most 1e15"),
        (lambda: snapshot("tree:3", "1e14", method="spread"), "would fit"),
        (lambda: snapshot("lattice:2", "1e6"), "cycles"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_uniform_source_needs_an_infinite_graphs_vertices_to_be_alike():
    for unlike in ("biregular:3,10", ImplicitGraph((), RegularTree(3).neighbors)):
        with pytest.raises(InputError, match="no source is uniform"):
            snapshot(unlike, 10, source="uniform")
    assert "The source is" in str(snapshot("biregular:3,10", 10, trials=10))
    for alike in ("tree:3", "lattice:2", "group:heisenberg"):
        uniform, center = (snapshot(alike, 6, source=s, trials=10) for s in ("uniform", "center"))
        assert uniform.counts == center.counts
