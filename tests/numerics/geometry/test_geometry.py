"""Each geometry against breadth-first search on the graph itself."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest

import oracles
from cascadelab.numerics import FiniteGraph
from cascadelab.numerics.geometry.explored import ExploredGeometry
from cascadelab.numerics.geometry.general import GraphGeometry
from cascadelab.numerics.geometry.lattice import LatticeGeometry
from cascadelab.numerics.geometry.tree import TreeGeometry
from cascadelab.theory import ImplicitGraph, InputError, Lattice, RegularTree


def check(geometry, graph, candidates, times):
    n, rng = len(candidates), np.random.default_rng(0)
    for t in times:
        # Row i of `inside` says which candidates' balls hold cell i.
        rows, everyone = geometry.rows(t), np.arange(n)
        counts, affected = np.full(rows, -1), np.zeros(rows * n, bool)
        for start, stop, count, hits in geometry.cells(t, everyone):
            assert (counts[start:stop] == -1).all()
            assert ((start * n <= hits) & (hits < stop * n)).all()
            assert len(set(hits)) == len(hits)
            counts[start:stop], affected[hits] = count, True
        for dtype in (np.int16, np.float64):
            scores = np.zeros((n, rows), dtype)
            geometry.add_ball_sums(t, np.diag(counts > 0).astype(dtype), scores)
            inside = np.rint(scores.T)
            assert scores.T == pytest.approx(1.0 * affected.reshape(rows, n), abs=1e-12)
        # The law of the scores depends only on how many vertices each set of balls shares.
        balls = [oracles.ball(graph, v, t) for v in candidates]
        expected = Counter(tuple(w in ball for ball in balls) for w in set.union(*balls))
        found = Counter({(True,) * n: geometry.common(t)})
        for pattern, count in zip(inside, counts, strict=True):
            found[tuple(pattern == 1)] += count * pattern.any()
        assert +found == expected
        assert geometry.ball_sizes(t, everyone).tolist() == list(map(len, balls))
        assert geometry.ball_bound(t) >= max(map(len, balls))
    lengths = [nx.single_source_shortest_path_length(graph, v) for v in candidates]
    distance = np.array([[row[u] for u in candidates] for row in lengths])
    assert (geometry.distances(*np.indices((n, n)).reshape(2, -1)) == distance.ravel()).all()
    assert distance.max() <= geometry.diameter
    weights = rng.random((n, 20)) ** 30
    risks = distance @ weights / weights.sum(axis=0)
    assert geometry.risks(weights.copy(), np.inf) == pytest.approx(risks)
    assert geometry.risks(weights.copy(), 1).clip(max=1) == pytest.approx(risks.clip(max=1))


SIZES = [1, 2, 3, 4, 5, 9, 10, 12, 17, 23, 30]


@pytest.mark.parametrize("degree", [3, 4])
@pytest.mark.parametrize("n", SIZES)
def test_trees(degree, n):
    tree, times = RegularTree(degree), range(9 - degree)
    patch = oracles.tree_patch(degree, tree.r(n) + len(times))
    check(TreeGeometry(degree, n), patch, tree.candidates(n), times)


@pytest.mark.parametrize("dimension", [1, 2, 3])
@pytest.mark.parametrize("n", SIZES)
def test_lattices(dimension, n):
    lattice, geometry = Lattice(dimension), LatticeGeometry(dimension, n)
    candidates = list(map(tuple, geometry.points(np.arange(n)).tolist()))
    assert set(candidates) == set(lattice.candidates(n))
    assert candidates[geometry.center] == lattice.center
    check(geometry, oracles.lattice_patch(dimension, lattice.r(n) + 5), candidates, range(5))


@pytest.mark.parametrize("seed", range(6))
def test_finite_graphs(seed):
    graph = nx.gnm_random_graph(90, 100 + 10 * seed, seed=seed)
    finite = FiniteGraph(graph)
    n = len(finite.component) - 13 * seed
    geometry = GraphGeometry.of_component(finite.adjacency, finite.component, n)
    check(geometry, graph, finite.component[:n].tolist(), [0, 1, 2, 5, 40])
    assert geometry.saturated(40) > geometry.saturated(0)
    giant = graph.subgraph(max(nx.connected_components(graph), key=len))
    assert finite.center == min(nx.center(giant))


def test_a_short_cut_outside_the_candidates_is_found():
    ring = nx.cycle_graph(15)  # The ends of V_11 are 10 apart within it, and 5 apart outside.
    geometry = ExploredGeometry(ImplicitGraph(0, ring.neighbors), 11)
    check(geometry, ring, [0, 1, 14, 2, 13, 3, 12, 4, 11, 5, 10], [0, 1])


@pytest.mark.parametrize("n", [1, 7, 70])
def test_listed_neighbours(n):
    plane = Lattice(2)
    for graph in (plane, ImplicitGraph((0, 0), lambda v: [v, *plane.neighbors(v) * 2])):
        check(
            ExploredGeometry(graph, n), oracles.lattice_patch(2, 10), plane.candidates(n), range(4)
        )


@pytest.mark.parametrize(
    ("neighbors", "cause"),
    [
        (lambda v: [v + 1], "undirected"),
        (lambda v: [v + 1, v - 1, 0], "undirected"),
        (lambda v: [[v]], "hashable"),
        (lambda v: [1 - v], "fewer than n"),
    ],
)
def test_faulty_neighbours(neighbors, cause):
    with pytest.raises(InputError, match=cause):
        ExploredGeometry(ImplicitGraph(0, neighbors), 9)
