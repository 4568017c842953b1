import ast
import itertools
import json
import random
from dataclasses import replace
from functools import cache
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy.spatial import ConvexHull

from cascadelab.numerics import as_topology, growth, prove, read_nets, recheck
from cascadelab.theory import Budget, InputError, Lattice, PeriodicGraph, Undecided, net
from cascadelab.theory.nets import checker as checker
from cascadelab.theory.nets.checker import Rejected, check
from cascadelab.theory.series.rational import RationalSeries
from paths import DATA

KAGOME = [1, 4, 8, 14, 18, 22, 28, 30]
ARC = "key 2 1 2 0 0 1 2 0 1 1 2 1 0\nid hcb\nend\n\nkey 2 1 1 0 1 1 1 1 0\nid sql\nend\n"
CGD = "PERIODIC_GRAPH\n  ID hcb\n  EDGES\n    1 2 0 0\n    1 2 0 1\n    1 2 1 0\nEND\n"


def spheres(edges, roots, count):
    """Straight from the list of edges."""
    arcs = [*edges, *((v, u, [-a for a in shift]) for u, v, shift in edges)]
    shell, seen, sizes = set(roots), set(roots), []
    while len(sizes) < count:
        sizes.append(len(shell))
        shell = {
            (v, *(a + b for a, b in zip(cell, shift, strict=True)))
            for (w, *cell), (u, v, shift) in itertools.product(shell, arcs)
            if w == u
        } - seen
        seen |= shell
    return sizes


def random_graphs(d):
    """Each with the edges that it was made from."""
    for seed in itertools.count():
        rng = random.Random(seed)
        size, reach = rng.randint(1, 3), [9, 2, 1][d - 1]
        edges = []
        for _ in range(size + d + 1):
            u, v = rng.randrange(size), rng.randrange(size)
            edges.append((u, v, [rng.randint(-reach, reach) for _ in range(d)]))
        try:
            graph = PeriodicGraph(edges)
        except InputError:
            continue
        yield graph, edges


@pytest.mark.parametrize("d", [1, 2, 3])
def test_random_pieces(d):
    pieces = ((graph, edges) for graph, edges in random_graphs(d) if graph.notes)
    for graph, edges in itertools.islice(pieces, 10):
        assert graph.search(5) == spheres(edges, [(graph.center[0], *[0] * d)], 6)


@pytest.mark.parametrize(("d", "count"), [(1, 80), (2, 30), (3, 9)])
@pytest.mark.parametrize("number", range(12))
def test_random_periodic_graphs(d, count, number):
    connected = ((graph, edges) for graph, edges in random_graphs(d) if not graph.notes)
    graph, edges = next(itertools.islice(connected, number, None))
    for roots in (*zip(graph.vertex_classes), *graph.edge_classes[:2]):
        series = graph.spheres_around(*roots)
        assert series.evidence == "proved"
        assert series.coefficients(count) == spheres(edges, roots, count)
    assert graph.ball.lead.coefficient == graph.ball_constant
    counts = dict.fromkeys(map(graph.class_of, graph.vertex_classes), 0)
    for v in graph.candidates(graph.ball(count - 1)):
        counts[graph.class_of(v)] += 1
    for v, (fewest, most) in graph.ball_by_class(count - 1).items():
        assert fewest <= counts[v] <= most


@pytest.mark.parametrize(
    ("rows", "terms", "copies"),
    [
        ("1 1 1 0 0,1 1 0 1 0,1 1 0 0 1,2 2 1 0 0,2 2 0 1 0,2 2 0 0 1", [6, 18, 38], "2 inter"),
        ("1 1 1 0 0,1 1 0 1 0", [4, 8, 12], "infinitely many 2-periodic"),
        ("1 2 5 0,1 2 7 1,1 2 5 3", [3, 6, 9], "6 interwoven"),
        ("1 1 0 2 2,2 3 0 0 0,2 3 1 0 0", [2, 2, 2], "infinitely many 1-periodic"),
    ],
)
def test_several_copies_give_the_centres_piece(rows, terms, copies, tmp_path, data):
    (tmp_path / "a.cgd").write_text("\n".join(["PERIODIC_GRAPH", *rows.split(","), "END"]))
    found = data("growth a.cgd --terms 4")
    assert found["sphere"] == [1, *terms]
    assert f"the centre's piece, one of {copies}" in found["topology"]
    assert "disconnected" in as_topology("a.cgd").notes[0]


def test_steps_of_1_and_201_are_proved_to_be_a_line():
    line = PeriodicGraph([(0, 0, 1), (0, 0, 201)])
    assert line.sphere.terms(103)[99:] == [396, 400, 402, 402]
    assert (str(line.ball.leading_term), line.evidence) == ("402*t", "proved")


def test_a_skewed_basis_changes_nothing():
    skew = np.array([[1001, 1000], [1, 1]])
    edges = [(u, v, skew @ shift) for u, v, *shift in net("kagome").numbered_edges]
    assert PeriodicGraph(edges).sphere.series == net("kagome").sphere.series


@pytest.mark.slow
@pytest.mark.parametrize("d", [4, 5])
def test_four_and_five_dimensions(d):
    axes = np.eye(d, dtype=int).tolist()
    cubic = PeriodicGraph((0, 0, axis) for axis in axes)
    assert (cubic.f.series, cubic.f1.series) == (Lattice(d).f.series, Lattice(d).f1.series)
    diamond = [("a", "b", shift) for shift in [[0] * d, *axes]]
    graph = PeriodicGraph(diamond)
    assert graph.evidence == "proved" and graph.sphere.terms(9) == spheres(
        diamond, [graph.center], 9
    )


def test_a_small_budget_leaves_exact_terms_and_the_constant():
    edges = [(0, 0, (1, 0, 0)), (0, 0, (0, 1, 0)), (0, 0, (0, 0, 1)), (0, 0, (37, 19, 11))]
    graph = PeriodicGraph(edges).within(Budget(1))
    assert graph.evidence == "verified" and graph.sphere.terms(4) == spheres(
        edges, [graph.center], 4
    )
    kind, steps = growth(graph).growth_type, np.array([shift for *_, shift in edges])
    assert kind["evidence"] == "proved" and kind["constant"].is_Rational
    assert float(kind["constant"]) == pytest.approx(ConvexHull(np.r_[steps, -steps]).volume)
    with pytest.raises(Undecided, match="1 MB"):
        graph.certificate()


def test_a_fit_that_contradicts_the_polytope_is_dropped():
    line = PeriodicGraph([(0, 0, 1), (0, 0, 9001)]).within(Budget(1))
    assert line.sphere.terms(20) == Lattice(2).sphere.terms(20) and line.sphere.known


@cache
def proof(name):
    return net(name).certificate()


@pytest.mark.parametrize("name", ["kagome", "3.12.12", "diamond"])
def test_no_change_of_one_number_proves_a_wrong_series(name):
    good, rng, rejected = proof(name), np.random.default_rng(0), 0
    truth = RationalSeries(*check(good))
    fields = ["places", "rays", "weights", "thresholds", "cones", "table", "roots", "edges"]
    for field in fields * 25:
        array = getattr(good, field).copy()
        array.flat[rng.integers(array.size)] += rng.choice([-1, 1, 7, 2**30, -(2**62)])
        bad = replace(good, **{field: array})
        try:
            series = RationalSeries(*check(bad))
        except Rejected:
            rejected += 1
            continue
        assert field not in ("table", "cones", "rays", "weights")
        edges = [(u, v, shift) for u, v, *shift in bad.edges.tolist()]
        assert series.coefficients(12) == spheres(edges, list(map(tuple, bad.roots.tolist())), 12)
        assert series == truth or field == "edges"
    assert rejected > 160


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda c: {"table": c.table[1:]}, "lacks"),
        (lambda c: {"table": np.r_[c.table, c.table[:1]]}, "twice"),
        (lambda c: {"table": np.r_[c.table, [[0, 90, 90, 180]]]}, "beyond"),
        (lambda c: {"table": c.table + np.array([0, 0, 0, 1])}, "root"),
        (lambda c: {"table": c.table * np.array([1, 1, 1, 2])}, "least neighbour"),
        (lambda c: {"table": c.table.astype(float)}, "malformed"),
        (lambda c: {"cones": c.cones[1:]}, "wall"),
        (
            lambda c: {
                "rays": np.r_[c.rays, c.rays],
                "weights": np.tile(c.weights, 2),
                "thresholds": np.tile(c.thresholds, 2),
                "cones": np.r_[c.cones, c.cones + len(c.rays)],
            },
            "more than once",
        ),
        (lambda c: {"thresholds": c.weights - 1}, "weight"),
        (lambda c: {"edges": c.edges[1:]}, "least neighbour"),
        (lambda c: {"scale": 2**30, "rays": c.rays * 2**20}, "too large"),
    ],
)
def test_each_kind_of_corruption_is_named(change, cause):
    with pytest.raises(Rejected, match=cause):
        check(replace(proof("kagome"), **change(proof("kagome"))))


def test_the_plane_does_not_pass_for_a_graph_with_one_long_edge():
    square = proof("square")
    with pytest.raises(Rejected):
        check(replace(square, edges=np.r_[square.edges, [[0, 0, 40, 0]]]))


def test_the_checker_imports_nothing_from_the_search():
    tree = ast.parse(Path(checker.__file__).read_text())
    local = [n.module for n in ast.walk(tree) if isinstance(n, ast.ImportFrom) and n.level]
    assert local == ["errors"]


def test_a_saved_certificate(tmp_path):
    prove("net:kagome", file := tmp_path / "proof.json")
    assert recheck(file, "net:kagome").series.coefficients(8) == KAGOME
    with pytest.raises(Rejected, match="edges"):
        recheck(file, "net:honeycomb")
    good = json.loads(text := file.read_text())
    for bad, cause in [
        (json.dumps(good | {"numerator": [1, 2]}), "another series"),
        (json.dumps(good | {"version": 2}), "format"),
        (json.dumps(good | {"scale": 1.5}), "whole certificate"),
        (json.dumps(good | {"table": [[1], [2, 3]]}), "whole certificate"),
        (json.dumps(good | {"rays": "x"}), "malformed"),
        (json.dumps(good | {"weights": [10**30]}), "malformed"),
        (text[:-40], "whole certificate"),
        ("[" * 10**5, "whole certificate"),
    ]:
        file.write_text(bad)
        with pytest.raises(InputError, match=cause):
            recheck(file)


def test_format_version_1_opens():
    assert recheck(DATA / "certificate_v1.json").series.coefficients(8) == KAGOME


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.arc", ARC),
        ("a.ARC", "My nets\r\n\r\n" + ARC.upper().replace("\n", "\r\n\r\n").replace(" ", "\t")),
        ("a.arc", "\ufeffid hcb\nkey 2 1 2 0 0\n 1 2 0 1 1 2 1 0\nid other\nkey 2 broken"),
        ("a.cgd", CGD),
        ("a.pgr", CGD.replace("EDGES", "BONDS")),
        ("a.cgd", CGD.replace("END", "CS 3 6 9\nTD10 166\nCOMMENT 2 hexagons\nEND")),
        ("a.cgd", CGD.replace("EDGES", "GROUP p6mm\nCS\n3 6 9 12\nCELL 1 1 120\nEDGES")),
        ("a.cgd", CGD.replace("1 2 0 1", "DESC a net\n1 2 0 1")),
        ("a.cgd", CGD.replace("END", "SEQUENCE 3 6 9\nREF page 1 2\nEND")),
        ("a.cgd", CGD.replace("1 2 ", "Cs Cl ")),
        ("a.cgd", CGD.replace("1 2 ", "a 2 ")),
        ("a.cgd", "A title\nCRYSTAL\nNAME x\nGROUP P1\nEND\n" + CGD.lower().replace("id", "name")),
        ("a.cgd", 'PERIODIC_GRAPH # a\nNAME "hcb"\nEDGES A B 0 0\nEDGE A,B,0,1\nB; A; -1; 0\nEND'),
    ],
)
def test_files(name, text, tmp_path):
    (tmp_path / name).write_text(text, newline="")
    assert as_topology(tmp_path / name, net="hcb").sphere.terms(4) == [1, 3, 6, 9]


@pytest.mark.parametrize(
    ("name", "text", "record", "cause"),
    [
        ("a.arc", ARC, None, "has 2 nets.*'hcb', 'sql'"),
        ("a.arc", ARC, "hbc", "try 'hcb'"),
        ("a.arc", ARC * 2, "hcb", "lines 1 and 8"),
        ("a.arc", "key 2 1 2 0 0 1 2 0\nid a", None, "line 1.*d . 2 numbers"),
        ("a.arc", "key 2 1 2 0 x\nid a", None, "line 1.*integer"),
        ("a.arc", "id a\nend", None, "needs a key"),
        ("a.arc", "", None, "no `key`"),
        ("a.arc", "key 1 1 1 1 2 2 1 2 2 2", None, "no path joins '1' to '2'.*not copies"),
        ("a.arc", "key 2 1 1 1 0 2 2 1 0 2 2 0 1", None, "not copies"),
        pytest.param(
            "a.arc", "key 1" + "".join(f" {v} {v} 1" for v in range(201)), None, "200", id="many"
        ),
        ("a.arc", "key 2 1 2 1 0", None, "pieces are finite"),
        ("a.arc", "key 1 1 1 1 1 1 0", None, "itself"),
        ("a.cgd", CGD[:-4], None, "no END"),
        ("a.cgd", CGD + "1 1 1 1\n", None, "line 8.*outside"),
        ("a.cgd", CGD.replace("1 2 0 1", "1 2 0 1 0"), None, "line 5"),
        ("a.cgd", CGD.replace("1 2 0 1", "1 2 0 0.5"), None, "line 5"),
        ("a.cgd", "CRYSTAL\nNAME dia\nGROUP Fd-3m\nEND", None, "needs a NODE"),
        ("a.cgd", "TILING\nGROUP P1\nEND", None, "TILING blocks are not read"),
        ("a.cgd", CGD.replace("END", "TD 1 2 3\nEND"), None, "line 7.*an edge or a keyword"),
        ("a.cgd", CGD.replace("END", "CS 3 6\n1 2 3 4\nEND"), None, "line 8.*belong to 'CS'"),
        ("a.pgr", "PERIODIC_GRAPH\na a 1 0\na a 0 1\na a 1\nEND", None, "line 4"),
        ("a.cif", "data_cube\n_cell_length_a 3\n", None, r"CIF.*\.cgd"),
    ],
)
def test_bad_files(name, text, record, cause, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        as_topology(tmp_path / name, net=record)


@pytest.mark.slow
@pytest.mark.parametrize("archive", ["rcsr_gavrog.arc", "zeolites_crystalnets.arc"])
def test_a_sample_of_the_archives(shared, archive):
    graphs = {
        graph.name.split(":")[1]: graph for graph in read_nets(shared / "data/nets" / archive)
    }
    # These need a finer fan than the polytope's own.
    for name in [*list(graphs)[::40], *graphs.keys() & {"oft", "est", "wgk"}]:
        graph = graphs[name]
        assert graph.evidence == "proved" and graph.ball.lead.coefficient == graph.ball_constant
        patch = nx.Graph((v, w) for v in graph.candidates(3000) for w in graph.neighbors(v))
        depths = np.bincount(
            list(nx.single_source_shortest_path_length(patch, graph.center).values())
        )
        assert graph.sphere.terms(len(depths) - 2) == depths[:-2].tolist()
        # Far beyond the table, against the compiled search.
        radius = graph.r(3 * 10**6)
        assert graph.sphere.terms(radius + 1) == graph.search(radius)
