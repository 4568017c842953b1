import itertools
import json

import mpmath
import networkx as nx
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import oracles
import printed
from cascadelab.numerics import certify, growth
from cascadelab.theory import Budget, ImplicitGraph, InputError, Lattice, RegularTree

PATCHES = [
    (RegularTree(3), lambda: oracles.tree_patch(3, 10), 10),
    (RegularTree(5), lambda: oracles.tree_patch(5, 6), 6),
    (Lattice(1), lambda: oracles.lattice_patch(1, 20), 20),
    (Lattice(2), lambda: oracles.lattice_patch(2, 16), 16),
    (Lattice(3), lambda: oracles.lattice_patch(3, 10), 10),
    (Lattice(4), lambda: oracles.lattice_patch(4, 7), 7),
]
TOPOLOGIES = [RegularTree(3), RegularTree(4), RegularTree(11), *map(Lattice, (1, 2, 3, 7))]
topologies = st.sampled_from(TOPOLOGIES)
each_patch = pytest.mark.parametrize(
    ("topology", "patch", "radius"), PATCHES, ids=[str(p[0]) for p in PATCHES]
)


@each_patch
def test_growth_matches_search(topology, patch, radius):
    graph, centre = patch(), topology.center
    distances = list(nx.single_source_shortest_path_length(graph, centre).values())
    steps = range(radius + 1)
    balls = [sum(d <= t for d in distances) for t in steps]
    expected = {
        topology.sphere: [distances.count(t) for t in steps],
        topology.ball: balls,
        topology.f: list(itertools.accumulate(balls)),
        topology.f1: oracles.difference_sums(graph, centre, next(iter(graph[centre])), radius),
        topology.ball_distance_sum(1): [sum(d for d in distances if d <= t) for t in steps],
        topology.ball_distance_sum(2): [sum(d * d for d in distances if d <= t) for t in steps],
    }
    for sequence, terms in expected.items():
        assert sequence.terms(len(terms)) == terms
        assert [sequence(t) for t in range(len(terms))] == terms
        assert [sequence("t").subs(sequence.variable, t) for t in range(len(terms))] == terms


@each_patch
def test_f_vu_matches_search(topology, patch, radius):
    graph = patch()
    on_lattice = isinstance(topology, Lattice)
    for u in topology.candidates(topology.ball(min(radius - 2, 5)))[1:]:
        if list(u) != sorted(u) if on_lattice else any(u):
            continue  # the same, up to symmetry, as one that is kept
        f_vu = topology.f_vu(u if on_lattice else len(u))
        # The ball around v lies inside the patch, and so does a shortest path to u from all of it.
        expected = oracles.difference_sums(graph, topology.center, u, radius + 1)
        assert [f_vu(t) for t in range(radius + 1)] == f_vu.terms(radius + 1) == expected


@each_patch
def test_candidates_and_their_distance_sums_match_search(topology, patch, radius):
    graph = patch()
    for n in (1, 2, 7, 12, 30):
        candidates = topology.candidates(n)
        r = topology.r(n)
        assert len(set(candidates)) == n
        assert oracles.ball(graph, topology.center, r) <= set(candidates)
        assert set(candidates) < oracles.ball(graph, topology.center, r + 1)
        for v, power in itertools.product((None, candidates[-1]), (1, 2)):
            distance = nx.single_source_shortest_path_length(graph, v or topology.center)
            assert topology.distance_sum(n, power, v) == sum(
                distance[w] ** power for w in candidates
            )


def test_published_lattice_sequences(shared):
    records = json.loads((shared / "data/published_sequences.json").read_text())
    lattices = [record for record in records if record["name"] in ("Z^2", "Z^3", "Z^4", "Z^5")]
    assert len(lattices) == 4
    for record in lattices:
        assert Lattice(record["name"][2:]).sphere.terms(len(record["terms"])) == record["terms"]


def test_symbolic_tree_agrees_with_the_paper():
    tree = RegularTree("k")
    k, t, n = tree.degree, tree.f.variable, tree.r.variable
    for ours, theirs in [
        (tree.sphere, printed.tree_sphere),
        (tree.ball, printed.tree_ball),
        (tree.f, printed.tree_f),
        (tree.f1, printed.tree_f1),
    ]:
        assert sp.simplify(ours.closed_form - theirs(k, t)) == 0
    assert sp.simplify(tree.r.closed_form - printed.tree_radius(k, n)) == 0
    assert sp.simplify(tree.f.leading_term - k / (k - 2) ** 2 * (k - 1) ** (t + 1)) == 0
    assert tree.F.leading_term == sp.log(tree.F.variable) / sp.log(k - 1)


def test_symbolic_lattice_agrees_with_the_paper():
    lattice = Lattice("l")
    ours = {name: getattr(lattice, name) for name in ("sphere", "ball", "f", "F", "r")}
    for name, item in (ours | {"sum_d1": lattice.ball_distance_sum(1)}).items():
        theirs = printed.lattice_leading_terms(lattice.dimension, item.variable)[name]
        assert sp.simplify(item.leading_term / theirs) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "sizes", "separation"),
    [(RegularTree, (3, 4, 9), 5), (Lattice, (1, 2, 5), 3), (Lattice, (2, 3, 6), (2, 1))],
)
def test_symbolic_formulas_specialise(family, sizes, separation):
    def sequences(graph):
        sums = map(graph.ball_distance_sum, (1, 2))
        return [graph.sphere, graph.ball, graph.f, graph.f1, graph.f_vu(separation), *sums]

    m = sp.Symbol("m", integer=True, positive=True)
    general = family(m)
    formulas = [(s, s("t"), s.terms(6), s.expansion(9).expr) for s in sequences(general)]
    inverses = {name: getattr(general, name).expansion(6) for name in ("F", "F1", "r")}
    for size in sizes:
        special = family(size)
        for (formula, closed, terms, expansion), numbers in zip(
            formulas, sequences(special), strict=True
        ):
            values = [closed.subs({m: size, formula.variable: t}).doit() for t in range(6)]
            assert values == [term.subs(m, size) for term in terms] == numbers.terms(6)
            assert sp.expand(expansion.subs(m, size) - numbers.closed_form) == 0
        for name, expansion in inverses.items():
            ours = certify(expansion.expr.subs({m: size, expansion.variable: 10**9}), 40)
            assert oracles.close(ours, certify(getattr(special, name).real(10**9), 40).mpf, 9)


@given(topologies, st.integers(0, 1000), st.integers(-1, 1))
def test_inverses_change_exactly_at_the_terms(topology, exponent, nudge):
    t = topology.F(10**exponent)
    for sequence, inverse in [
        (topology.f, topology.F),
        (topology.f1, topology.F1),
        (topology.f_vu(6), topology.F_vu(6)),
    ]:
        assert inverse(sequence(t) + sp.Rational(nudge, 3)) == t + (nudge > 0)
    assert topology.r(topology.ball(t + 1) + nudge) == t + 1 - (nudge < 0)


def test_astronomical_values():
    assert Lattice(1).F("1e1000") == 10**500 - 1
    assert Lattice(1).r("1e1000") == 5 * 10**999 - 1
    t = RegularTree(3).F("1e1000")
    assert printed.tree_f(sp.S(3), t - 1) < 10**1000 <= printed.tree_f(sp.S(3), t)
    assert certify(Lattice(1).F.real(10**1000 + 1), 3).decimal == "1.00e500"
    assert RegularTree(4).r(485) == 5  # Corollary A.2 in doubles gives 4.
    assert RegularTree(3).F(-5) == RegularTree(3).F(1) == 0


def test_inverse_of_a_real_that_is_secretly_or_nearly_an_integer():
    F = RegularTree(3).F
    assert F("177 * log(8) / (3 * log(2))") == 5
    assert F("177 + exp(-2000)") == 6
    assert F("177 - exp(-2000)") == 5


@pytest.mark.parametrize("topology", TOPOLOGIES, ids=str)
@pytest.mark.parametrize("name", ["F", "F1", "r"])
def test_real_inverse_and_its_expansion(topology, name):
    inverse = getattr(topology, name)
    sequence, z = inverse.sequence, inverse.variable
    closed_form = sp.lambdify(sequence.variable, sequence.closed_form, "mpmath")
    with mpmath.workdps(250):
        roots = {size: certify(inverse.real(size), 240).mpf for size in (10**20 + 7, 10**30 + 7)}
        for size, root in roots.items():
            assert oracles.close(closed_form(root), size, 230)
            if inverse.closed_form is not None:
                assert oracles.close(certify(inverse.closed_form.subs(z, size), 40), root, 39)
        for terms in range(1, 7):
            # The remainder over its stated order neither grows nor vanishes.
            expansion = inverse.expansion(terms)
            rests = [certify(expansion.expr.subs(z, s), 240).mpf - roots[s] for s in roots]
            if expansion.error == 0:
                assert max(map(abs, rests)) < mpmath.mpf(10) ** -200
                continue
            assert len(expansion.terms) == terms
            small, large = (
                r / certify(expansion.error.subs(z, s)).mpf
                for r, s in zip(rests, roots, strict=True)
            )
            assert 0.7 < small / large < 1.4


def test_lambert_branch():
    F = RegularTree(3).F
    assert certify(F.closed_form.subs(F.variable, 177), 12).decimal == "5.00000000000"
    assert F.real(177) == 5


@pytest.mark.parametrize("topology", TOPOLOGIES, ids=str)
@pytest.mark.parametrize("power", [1, 2])
def test_leading_term_of_the_distance_sums(topology, power):
    leading = topology.distance_sum("n", power)
    (n,) = leading.free_symbols
    ratio = certify(topology.distance_sum("1e3000", power) / leading.subs(n, 10**3000))
    assert abs(float(ratio) - 1) < 0.002


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: RegularTree(2), "lattice:1"),
        (lambda: RegularTree(3.5), "whole number"),
        (lambda: RegularTree("k + 1"), "one symbol"),
        (lambda: RegularTree("t"), "another letter"),
        (lambda: Lattice(0), "at least 1"),
        (lambda: Lattice(2).f_vu((0, 0)), "at least 1"),
        (lambda: Lattice(2).f_vu((1, 1, 1)), "too many"),
        (lambda: Lattice(2).f_vu((10**9, 1)), "at most 10,000"),
        (lambda: RegularTree(3).f(-1), "at least 0"),
        (lambda: RegularTree(3).f("1e100"), "limit"),
        (lambda: RegularTree(3).F(1e1000), "as text"),
        (lambda: RegularTree(3).r(0), "at least 1"),
        (lambda: RegularTree("k").F(10), "needs a number"),
        (lambda: RegularTree(3).F.real(0.5), "starts at"),
        (lambda: RegularTree(3).distance_sum(5, vertex=(0, 2)), "not a path"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_a_fitted_value_beyond_the_search_says_how_far_the_search_went():
    line = ImplicitGraph(0, lambda v: [v + 1, v - 1, v + 2001, v - 2001])
    graph = line.within(Budget(megabytes=1))
    reach = graph.ball.fit.reach
    assert repr(graph.ball(reach)) == str(2 * reach**2 + 2 * reach + 1)
    beyond = graph.ball(reach + 1), graph.ball(5000), graph.r(10**7), graph.F(10**12)
    for value in (*beyond, graph.sphere.terms(reach + 2)):
        assert value.searched_to == reach
        assert f"[fitted: the search reached only t = {reach}]" in repr(value)
    report = growth(graph, n=10**7)
    assert any("The search reached t = " in note for note in report.tables()[0].notes)
    assert json.loads(report.to_json())["searched_to"] == reach
