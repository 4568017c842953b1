import cmath
import itertools
import json
import math
import pickle
from collections import Counter
from fractions import Fraction
from functools import cache

import networkx as nx
import numpy as np
import pytest
import sympy as sp
from flint import arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from cascadelab.numerics import analyze, as_topology, certify, growth, simulate, snapshot
from cascadelab.theory import (
    Budget,
    Cartesian,
    CayleyGraph,
    ConeTree,
    FreeProduct,
    Hyperbolic,
    ImplicitGraph,
    InputError,
    Lattice,
    RegularTree,
    Strong,
    Undecided,
    group,
    net,
    parse,
)
from cascadelab.theory.series.rational import RationalSeries
from cascadelab.theory.series.sequence import GrowthSequence
from cascadelab.theory.topologies import conjecture

SMALL = Budget(20)
TILINGS = {
    "square": "4.4.4.4",
    "triangular": "3.3.3.3.3.3",
    "honeycomb": "6.6.6",
    "kagome": "3.6.3.6",
    **{name: name for name in ("4.8.8", "3.12.12", "3.4.6.4", "4.6.12")},
    **{name: name for name in ("3.3.3.3.6", "3.3.4.3.4", "3.3.3.4.4")},
}
SPELLINGS = [
    *(f"net:{name}" for name in [*TILINGS, "king", "diamond", "fcc", "bcc", "hcp"]),
    *(f"hyperbolic:{p},{q}" for p, q in [(3, 7), (4, 5), (5, 4), (7, 3), (8, 3), (6, 5), (9, 4)]),
    *("biregular:3,4", "biregular:2,3", "complete:2 * complete:3", "cycle:5 * path:3 * cycle:4"),
    *("tree:3 x lattice:1", "tree:3 x tree:4 x path:3", "hyperbolic:4,5 x net:honeycomb"),
    *("lattice:2 strong complete:2", "path:4 strong biregular:3,4"),
    "(lattice:1 strong cycle:5) x (complete:2 * complete:2)",
]
topology = cache(as_topology)


def patch_of(graph, size=2500):
    """A networkx patch, and the radius within which its distances from the centre are right."""
    patch = nx.Graph((v, w) for v in graph.candidates(size) for w in graph.neighbors(v))
    depths = nx.single_source_shortest_path_length(patch, graph.center)
    return patch, depths[graph.candidates(size)[-1]], depths


def signals(patch, v, u, count):
    """f_vu, or f_v without u, from the balls as sets."""
    balls = [
        [
            set(nx.single_source_shortest_path_length(patch, w, s)) if w in patch else set()
            for s in range(count)
        ]
        for w in (v, u)
    ]
    return np.cumsum([len(ours - theirs) for ours, theirs in zip(*balls, strict=True)]).tolist()


def check_against_search(graph, size=2500):
    patch, radius, depths = patch_of(graph, size)
    for v in graph.vertex_classes:
        count = radius - depths[v] + 1
        assert graph.f_at(v).terms(count) == signals(patch, v, None, count)
    for v, u in graph.edge_classes:
        count = max(radius - depths[v], 0)
        assert graph.f_between(v, u).terms(count) == signals(patch, v, u, count)
    inner = [v for v in patch if 2 * depths[v] <= radius][:40]
    for u, v in zip(inner, reversed(inner), strict=True):
        assert graph.distance(u, v) == nx.shortest_path_length(patch, u, v)
        assert all(v in graph.neighbors(w) for w in graph.neighbors(v))
    if graph.knows_every_class:  # No vertex or edge is unlike those that are listed.
        count = min(radius // 2, 4)
        listed = [graph.f_between(*edge).terms(count) for edge in graph.edge_classes]
        for v in inner[:12]:
            assert signals(patch, v, None, count) == graph.f_at(v).terms(count)
            assert all(signals(patch, v, u, count) in listed for u in patch[v])


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_series_are_proved_and_match_a_search(spelling):
    graph = topology(spelling)
    assert {graph.evidence, *(graph.f_between(*e).evidence for e in graph.edge_classes)} == {
        "proved"
    }
    check_against_search(graph)
    assert pickle.loads(pickle.dumps(graph)).f(200) == graph.f.terms(201)[-1]


@given(st.lists(st.lists(st.integers(0, 3), max_size=3), min_size=4, max_size=4))
def test_random_cone_trees(lists):
    graph = ConeTree(dict(enumerate([[*lists[0], 0], *lists[1:]])))
    check_against_search(graph, 150)


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_products_of_random_finite_graphs(seed):
    one, other = (nx.connected_watts_strogatz_graph(n, 2, 0.5, seed=seed) for n in (4, 5))
    one.add_edge(0, 2)
    for graph in (FreeProduct(one, other), Strong(Lattice(1), other), Cartesian(one, Lattice(1))):
        check_against_search(graph, 200)


def test_a_finite_factor_is_transitive_only_if_it_is():
    assert FreeProduct(nx.petersen_graph(), nx.cycle_graph(4)).knows_every_class
    assert len(Cartesian(nx.frucht_graph(), Lattice(1)).vertex_classes) == 12


@pytest.mark.parametrize("spelling", ["cycle:4 * path:3", "biregular:3,4", "net:kagome"])
def test_f_vu_for_a_distant_vertex(spelling):
    graph = topology(spelling)
    (patch, radius, depths), u = patch_of(graph), graph.candidates(30)[-1]
    count = radius - depths[u] + 1
    assert graph.f_vu(u).evidence == "proved"
    assert graph.f_vu(u).terms(count) == signals(patch, graph.center, u, count)


@pytest.mark.parametrize(("name", "figure"), TILINGS.items())
def test_each_tiling_has_its_vertex_figure(name, figure):
    graph = topology(f"net:{name}")
    patch, faces = patch_of(graph, 400)[0], Counter(map(int, figure.split(".")))
    assert len(graph.vertex_classes) == 1 and len(patch[graph.center]) == faces.total()
    drawing = nx.check_planarity(patch)[1]
    assert (
        Counter(len(drawing.traverse_face(graph.center, w)) for w in patch[graph.center]) == faces
    )


@pytest.mark.parametrize(("p", "q"), [(3, 7), (3, 8), (4, 5), (5, 4), (7, 3), (10, 3), (7, 5)])
def test_hyperbolic_tilings_match_the_poincare_disc(p, q):
    c = math.cos(math.pi / p) / math.sin(math.pi / q)
    half = math.acosh(c)  # of an edge's length
    forward = np.array([[math.cosh(half), math.sinh(half)], [math.sinh(half), math.cosh(half)]])

    def turn(angle):
        return np.diag([cmath.exp(0.5j * angle), cmath.exp(-0.5j * angle)])

    steps = [turn(2 * math.pi * k / q) @ forward @ turn(math.pi) for k in range(q)]
    disc, queue = nx.Graph(), [(0j, np.eye(2))]
    for here, frame in itertools.islice(queue, 600):
        for moved in (frame @ step for step in steps):
            z = moved[0, 1] * moved[1, 1].conjugate()  # on the hyperboloid, where points stay apart
            there = complex(round(z.real + 0.1234, 2), round(z.imag + 0.1234, 2))
            there = 0j if abs(z) < 1e-6 else there
            queue += [(there, moved)] * (there not in disc)
            disc.add_edge(here, there)
    graph = Hyperbolic(p, q)
    radius = graph.r(600)
    assert graph.f.terms(radius + 1) == signals(disc, 0j, None, radius + 1)
    assert graph.f1.terms(radius) == signals(disc, 0j, queue[1][0], radius)
    patch = patch_of(graph, 600)[0]
    for u, v in itertools.combinations(graph.candidates(graph.ball(radius // 2))[-25:], 2):
        assert graph.distance(u, v) == nx.shortest_path_length(patch, u, v)


PUBLISHED = {
    **{f"Z^{l}": f"lattice:{l}" for l in range(2, 6)},
    **{"{3,7} vertex graph": "hyperbolic:3,7", "genus-2 surface group": "hyperbolic:8,8"},
    **{"{4,5} vertex graph (= cells of {5,4})": "hyperbolic:4,5"},
    **{"discrete Heisenberg group": "group:heisenberg", "lamplighter group": "group:lamplighter"},
    **{"modular group PSL2(Z)": "group:psl2z"},
}


@pytest.mark.parametrize("groups", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_every_published_sequence(shared, groups):
    for entry in json.loads((shared / "data/published_sequences.json").read_text()):
        if entry["name"] == "sodalite":
            graph = as_topology(shared / "data/nets/rcsr_gavrog.arc", net="sod")
        else:
            graph = topology(PUBLISHED.get(entry["name"], f"net:{entry['name']}"))
        if isinstance(graph, CayleyGraph) == groups:
            assert graph.sphere.terms(len(entry["terms"])) == entry["terms"]
            series = parse(entry["gf"])
            series = series.subs(series.free_symbols.pop(), sp.Symbol("x"))
            assert sp.cancel(graph.sphere.generating_function - series) == 0
            assert graph.evidence == ("fitted" if groups else "proved")


@given(
    st.lists(st.integers(-5, 5), min_size=1, max_size=9).filter(any),
    st.lists(
        st.sampled_from(
            [(1, -1), (1, 1), (1, -2), (1, 1, 1), (1, 0, 0, 0, -1), (1, -1, -1), (1, 0, -1, -1)]
        ),
        min_size=1,
        max_size=4,
    ),
)
def test_closed_forms_follow_the_recurrence(top, factors):
    bottom = [1]
    for factor in factors:
        bottom = np.convolve(bottom, factor).tolist()
    terms = []
    for t in range(140):
        earlier = sum(b * terms[t - i] for i, b in enumerate(bottom[: t + 1]) if i)
        terms.append((top[t] if t < len(top) else 0) - earlier)
    sequence = GrowthSequence("a", RationalSeries(top, bottom))
    assert sequence.terms(100) == terms[:100] and sequence.integer_at(139) == terms[139]
    with ctx.workprec(400):
        assert abs(sequence.enclose_at(arb(139)) - terms[139]) < 1e8
        assert sequence.enclose_at(arb(139)).contains(terms[139])
    t = sequence.valid_from + 2
    assert sp.expand(sp.S(sequence.closed_form).subs(sequence.variable, t)) == terms[t]


@pytest.mark.parametrize(
    "graph",
    ["hyperbolic:5,4", "biregular:3,4", "net:kagome", "tree:3 x tree:3", "cycle:5 * cycle:3"],
)
def test_leading_terms_and_inverses(graph):
    graph = topology(graph)
    for sequence, t in itertools.product((graph.sphere, graph.f, graph.f1), (3000, 3001)):
        lead = certify(sequence.leading_term.subs(sequence.variable, t) / sequence(t))
        assert float(lead) == pytest.approx(1, abs=0.005)
    t, r = graph.F("1e300"), graph.r("1e300")
    assert graph.f(t - 1) < 10**300 <= graph.f(t) and graph.ball(r) <= 10**300 < graph.ball(r + 1)
    rough = graph.F.expansion(2)
    assert abs(float(certify(rough.expr.subs(rough.variable, 10**300) - t))) < 6


def test_a_period_of_three_keeps_its_oscillation():
    ball = ConeTree({"a": "bb", "b": "c", "c": "a"}).ball
    for t in (90, 91, 92):
        assert ball.leading_term.subs(ball.variable, t) - ball(t) == 5


@pytest.mark.parametrize("name", ["lamplighter", "psl2z", "heisenberg"])
def test_distances_in_groups(name):
    graph = group(name)
    patch, radius, depths = patch_of(graph)
    inner = [v for v in patch if 2 * depths[v] <= radius]
    for v in inner[::9]:
        truth, ask = nx.single_source_shortest_path_length(patch, v), graph.distances_from(v)
        assert [ask(u) for u in inner[::-1]] == [truth[u] for u in inner[::-1]]


def test_a_degree_past_the_search_leaves_hypotheses_undecided(monkeypatch):
    monkeypatch.setattr("cascadelab.theory.topologies.hypotheses._SEARCHED", 5)
    findings = growth("biregular:9,9").survey.findings
    assert findings["f1_is_least"].evidence == findings["no_twins"].evidence == "undecided"


def test_twins_do_not_hold_up_a_simulation():
    run = simulate(
        "lattice:1 strong complete:2", "testing:0.5,0.1", 20, estimator="msprt", trials=9
    )
    assert run.unfinished == 9 and "30" in str(run)


@pytest.mark.slow
def test_a_fit_stays_labelled():
    plane = ImplicitGraph((0, 0), Lattice(2).neighbors).within(SMALL)
    for graph in (plane, Cartesian(plane, RegularTree(3)), Strong(plane, [(0, 1)])):
        result = growth(graph, inverse=1e9, n=50, order=2, sums=True)
        assert {row[1] for table in result.tables()[:2] for row in table.rows} <= {"fitted", ""}
        assert {row[1] for row in result.tables()[3].rows} == {"fitted"}
        data = json.loads(result.to_json())
        assert data["evidence"] == data["growth_type"]["evidence"] == "fitted"
        assert data["fit"] == {"used": 6, "predicted": 135}
    assert plane.f1.terms(9) == Lattice(2).f1.terms(9)
    assert all("fitted" in p.meaning for p in analyze(plane, "gaussian:0,2", 20).predictions)


def test_steps_of_1_and_201_are_not_the_plane():
    line = ImplicitGraph(0, lambda v: [v - 1, v + 1, v - 201, v + 201]).within(Budget(100))
    assert line.sphere.terms(103)[99:] == [396, 400, 402, 402]
    assert str(line.ball.leading_term) == "402*t" and line.evidence == "fitted"


def test_without_a_fit_the_terms_stand_alone():
    def comb(v):
        return (
            [(v[0], 0)] if v[1] else [(v[0] - 1, 0), (v[0] + 1, 0), *[(v[0], 1)] * sp.isprime(v[0])]
        )

    graph = ImplicitGraph((0, 0), comb).within(Budget(1))
    result = growth(graph, 10**4, inverse="1e30", n=30)
    assert result.terms["sphere"][:9] == [1, 2, 2, 3, 3, 2, 3, 2, 3]
    assert len(result.terms["f"]) == graph.f.known < 1000 and result.evidence == "verified"
    assert "no formula" in str(result) and "No F: " in str(result)
    data = json.loads(result.to_json())
    assert (data["F"], data["generating_function"], data["r_n"]) == (None, None, 12)
    assert data["hypotheses"]["same_f"]["evidence"] == "refuted"
    with pytest.raises(Undecided, match="no recurrence fits"):
        graph.f(10**4)
    assert analyze(graph, "gaussian:0,2", 30, trials=50).simulation.mean_time > 0


def test_a_search_that_is_out_of_time_says_what_it_knows():
    graph = group("lamplighter").within(Budget(seconds=0))
    assert graph.sphere.terms(6) == [1, 3, 6, 12, 22, 40] and graph.evidence == "verified"


@pytest.mark.parametrize(
    ("spelling", "refuted"),
    [
        ("net:kagome", []),
        ("net:bcc", ["f1_is_least"]),
        ("net:3.12.12", ["same_f1"]),
        ("biregular:3,4", ["same_f", "same_f1"]),
        ("lattice:2 strong complete:2", ["same_f1", "no_twins"]),
        ("lattice:1 strong cycle:5", ["same_f1", "no_twins"]),
    ],
)
def test_hypotheses(spelling, refuted):
    findings = growth(topology(spelling)).survey.findings
    assert [key for key, finding in findings.items() if finding.evidence == "refuted"] == refuted


@pytest.mark.parametrize(
    "graph",
    [
        as_topology("biregular:2,6"),
        as_topology("biregular:2,6", vertex=0),
        as_topology("biregular:2,6 x path:2"),
        ConeTree({"a": "abbbb", "b": ""}),
        as_topology("net:square x path:5"),
    ],
    ids=str,
)
def test_conjecture_3_7(graph, monkeypatch):
    n, patch = 700, patch_of(graph, 5000)[0]
    times = []
    for v in graph.candidates(n):
        times.append(next(t for t in range(9) if signals(patch, v, None, t + 1)[t] >= math.log(n)))
    mean, found = Fraction(sum(times), n), conjecture.conjecture(graph, n)
    assert (found.mean, found.largest) == ((mean, mean), (max(times),) * 2)
    monkeypatch.setattr(conjecture, "MAX_CLASSIFIED", 0)
    wide = conjecture.conjecture(graph, n)
    assert wide.mean[0] <= mean <= wide.mean[1] and wide.largest[0] <= max(times) <= wide.largest[1]
    assert wide.mean == found.mean or not isinstance(graph, ConeTree)


@pytest.mark.parametrize("estimator", ["bayes", "msprt-levels"])
def test_a_wide_graph_simulates_like_the_tree_that_it_is(estimator):
    options = {"channel": "testing:0.7,0.1", "n": 300, "estimator": estimator, "trials": 1500}
    ours, theirs = simulate("biregular:3,3", **options), simulate("tree:3", **options)
    for key in ("time", "cost"):
        gap = getattr(ours, f"mean_{key}") - getattr(theirs, f"mean_{key}")
        assert abs(gap) < 4 * math.hypot(getattr(ours, f"se_{key}"), getattr(theirs, f"se_{key}"))


def test_asking_for_few_distances_changes_no_trial(monkeypatch):
    from cascadelab.numerics.geometry import explored as explored_geometry

    runs = []
    for region in (0, 10**6):
        monkeypatch.setattr(explored_geometry, "_REGION_EACH", 0)
        monkeypatch.setattr(explored_geometry, "_LEAST_REGION", region)
        run = simulate("hyperbolic:7,3", "gaussian:0,1.5", 100, trials=300, trace=1)
        runs.append((run.time_counts, run.error_counts, run.posterior_error))
    assert runs[0] == runs[1]


@pytest.mark.parametrize(
    "spelling", ["net:hcp", "hyperbolic:4,5", "tree:3 x lattice:1", "group:psl2z"]
)
def test_snapshots_run(spelling):
    # Of two infected vertices, the source is the centre half of the time.
    assert 70 < snapshot(spelling, 2, trials=200).counts[0] < 130
    assert 0 < snapshot(spelling, 40, trials=40).mean_distance < 5


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("net:kagomi", "try 'kagome'"),
        ("net:", "net:NAME"),
        ("net:zzz", "there are 'square'"),
        ("group:heisenburg", "try 'heisenberg'"),
        ("hyperbolic:4,4", "net:square"),
        ("hyperbolic:3,5", "finite"),
        ("hyperbolic:7", "P,Q"),
        ("hyperbolic:1000,1000", "at most 100"),
        ("cycle:5", "no formulas"),
        ("cycle:5 x path:2", "infinite"),
        ("tree:k x lattice:1", "number"),
        ("cycle:200 * path:50", "80 vertices in all"),
        ("tree:3 * cycle:3", "must be finite"),
        ("tree:3 strong lattice:1", "must be finite"),
        ("tree:3 x er:10,2", "cannot be a factor"),
        ("tree:3 x ", "unknown|whole number|cannot"),
        ("(" * 30 + "tree:3" + ")" * 30, "nested"),
    ],
)
def test_bad_spellings(spelling, cause):
    with pytest.raises(InputError, match=cause):
        as_topology(spelling)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: ImplicitGraph(0, lambda v: [v + 1]), "undirected"),
        (lambda: ImplicitGraph(0, lambda v: [v - 1, v + 1] + [0] * (v == 7)), "'7' and '0'"),
        (lambda: ImplicitGraph(0, lambda v: [v - 1, v + 1] + [-7] * (v == 7)), "'7' and '-7'"),
        (lambda: ImplicitGraph(0, lambda v: [v - 1, v + 1][v == 9 :]), "'8' and '9'"),
        (lambda: ImplicitGraph(0, lambda v: [[v]]), "hashable"),
        (lambda: ImplicitGraph(0, lambda v: None), "list of"),
        (lambda: ImplicitGraph(0, lambda v: [(v + 1) % 9, (v - 1) % 9]), "finite"),
        (lambda: CayleyGraph(0, [1, -1, 2], int.__add__), "inverse of '2'"),
        (lambda: ConeTree({"a": "b"}), "'b' has no list"),
        (lambda: ConeTree({"a": "b", "b": ""}), "finite"),
        (lambda: FreeProduct([(0, 1), (2, 3)], [(0, 1)]), "not connected"),
        (lambda: net("kagome").around(7), "not a vertex"),
        (lambda: Hyperbolic(4, 5).around((0, 9)), "not a path"),
    ],
)
def test_bad_graphs(build, cause):
    with pytest.raises(InputError, match=cause):
        growth(build())


@pytest.mark.parametrize(
    ("spelling", "vertex"),
    [
        *((f"hyperbolic:{sizes}", None) for sizes in ("4,5", "4,6", "3,7", "3,8")),
        ("hyperbolic:4,5", "0,1"),
        ("biregular:3,4", "0,1"),
        ("cycle:7 * path:3", None),
        ("cycle:6 * complete:3", "((0,2),)"),
        ("tree:3 x lattice:2", None),
        ("hyperbolic:4,5 x cycle:7", None),
        ("tree:3 strong cycle:7", None),
        ("cycle:9 x lattice:1", None),
    ],
)
def test_a_search_within_the_detour_gives_true_distances(spelling, vertex):
    from cascadelab.numerics.geometry.explored import ExploredGeometry

    graph = as_topology(spelling, vertex=vertex)
    geometry, listed = ExploredGeometry(graph, 150), graph.candidates(150)
    for v in range(149, 0, -11):
        low, high = geometry._search_from(v).tolist()
        assert low == high == list(map(graph.distances_from(listed[v]), listed))


@pytest.mark.parametrize("name", ["heisenberg", "lamplighter", "psl2z"])
def test_a_search_by_arrays_finds_what_the_plain_one_does(name):
    quick = group(name).within(Budget(3))
    plain = ImplicitGraph(quick.center, quick.neighbors).within(Budget(3))
    marks = {v: 1 << i for i, v in enumerate(quick.neighbors(quick.center))}
    assert quick._search([quick.center], marks) == plain._search([quick.center], marks)


def test_no_fit_for_two_vertices_whose_balls_have_not_met():
    line = ImplicitGraph(0, lambda v: [v - 1, v + 1], lambda u, v: abs(u - v)).within(Budget(1))
    f_vu = line.f_vu(5000)
    assert f_vu.terms(3) == [1, 4, 9]
    with pytest.raises(Undecided):
        f_vu(10**4)
