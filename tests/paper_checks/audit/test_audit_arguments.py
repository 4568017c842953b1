"""The counts that the audit's written arguments use, against a search of each graph."""

from collections import Counter

import networkx as nx
import pytest
from flint import arb

from cascadelab.paper_checks.sridhar_poor.checks import conjecture as conjecture
from cascadelab.paper_checks.sridhar_poor.checks.optimal_values import rounded_up

REACH = 10


def comb():
    graph = nx.Graph()
    nx.add_path(graph, [(x, 0) for x in range(-REACH, REACH + 1)])
    for x in range(-REACH, REACH + 1):
        nx.add_path(graph, [(x, height) for height in range(REACH + 1)])
    return graph, (0, 0)


def tree_with_ray():
    graph = nx.Graph()
    for branch in "abc":
        graph.add_edge("centre", (branch, 0))
        edges = nx.balanced_tree(2, REACH - 1).edges
        graph.add_edges_from(((branch, u), (branch, v)) for u, v in edges)
    nx.add_path(graph, ["centre", *range(REACH)])
    return graph, "centre"


@pytest.mark.parametrize(("radius", "horizon"), [(5, 3), (3, 5), (4, 4)])
@pytest.mark.parametrize(
    ("build", "classes"),
    [(comb, conjecture.comb_classes), (tree_with_ray, conjecture.tree_with_ray_classes)],
)
def test_the_classes_of_candidates_have_the_stated_balls(build, classes, radius, horizon):
    graph, centre = build()
    radii = range(horizon + 1)

    def ball(v, s):
        return nx.single_source_shortest_path_length(graph, v, s)

    searched = Counter(tuple(len(ball(v, s)) for s in radii) for v in ball(centre, radius))
    stated = Counter()
    for members, size in classes(radius, horizon):
        stated[tuple(map(size, radii))] += members
    assert stated == searched


def test_a_tiny_upper_bound_is_not_rounded_to_zero():
    assert rounded_up(arb(10) ** -1000) > 0 == rounded_up(0)
