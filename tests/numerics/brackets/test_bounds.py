import itertools
import json
import math
from dataclasses import replace
from decimal import Decimal
from functools import cache

import mpmath
import networkx as nx
import numpy as np
import pytest
import sympy as sp
from flint import arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import oracles
from cascadelab.numerics import as_channel, as_topology, bounds, simulate
from cascadelab.numerics.brackets.lower import Converse
from cascadelab.numerics.brackets.problem import Problem, Size
from cascadelab.numerics.brackets.upper import Looks
from cascadelab.numerics.channels.families import walks_of
from cascadelab.theory import Budget, Densities, InputError, Lattice, RegularTree, group, net
from cascadelab.theory.topologies import overlaps

CHANNELS = ["gaussian:0,1", "testing:0.5,0.1"]


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize(
    ("n", "tree", "plane"), [("1e12", 1.14, 1.19), ("1e100", 1.002, 1.03), ("1e1000", 1.001, 1.005)]
)
def test_the_bracket_is_narrow(channel, n, tree, plane):
    assert 1 <= bounds("tree:3", channel, n).bayes.ratio <= tree
    assert 1 <= bounds("lattice:2", channel, n).bayes.ratio <= plane


@pytest.mark.slow
@settings(max_examples=15)
@given(
    st.sampled_from(["tree:3", "tree:20", "lattice:1", "lattice:2", "lattice:5"]),
    st.sampled_from(
        ["gaussian:0,{}", "poisson:{},0.05", "exponential:0.05,{}", "testing:0.7,{}/9"]
    ),
    st.sampled_from(["0.3", "1", "4"]),
    st.sampled_from(["0.7", "2", "9", "40", "1000", "12345.6", "1e9"]),
    st.sampled_from(["1e-9", "0.1", "3", "1e6"]),
)
def test_lower_is_below_upper(topology, family, strength, log_n, alpha):
    result = bounds(topology, family.format(strength), log_n=log_n, alpha=alpha)
    for bracket in (result.bayes, result.minimax, *result.planning.values()):
        assert 0 <= bracket.lower <= bracket.upper
    assert result.bayes.lower <= result.minimax.upper + Decimal(alpha)


def optimal_value(graph, candidates, q0, q1, last):
    """By backward induction on the posterior. Past `last` the cost lies between 0 and stopping."""
    distance = dict(nx.all_pairs_shortest_path_length(graph))
    d = np.array([[distance[a][v] for v in candidates] for a in graph])

    @cache
    def likelihoods(t):
        """For each outcome of round t, its chance under each source."""
        table = np.ones((1, len(candidates)))
        patterns = [tuple(distance[w][v] <= t for v in candidates) for w in graph]
        for pattern in set(patterns):
            if len(set(pattern)) > 1:
                size = patterns.count(pattern)
                cell = stats.binom.pmf(
                    np.arange(size + 1)[:, None], size, np.where(pattern, q1, q0)
                )
                table = (table[:, None] * cell).reshape(-1, len(candidates))
        return table

    def value(t, weights):
        weights = weights[:, None] * likelihoods(t)
        flat = weights.reshape(-1, len(candidates))
        stop, wait = (flat @ d.T).min(axis=1), flat.sum(axis=1)
        ends = (0, stop) if t == last else value(t + 1, flat)
        return [np.minimum(stop, wait + e).reshape(len(weights), -1).sum(axis=1) for e in ends]

    return [v[0] for v in value(0, np.full((1, len(candidates)), 1 / len(candidates)))]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("topology", "n", "q0", "q1", "last"),
    [
        ("lattice:1", 2, 0.1, 0.9, 2),
        ("lattice:1", 5, 0.3, 0.7, 2),
        ("lattice:1", 7, 0.02, 0.9, 1),
        ("lattice:1", 9, 0.001, 0.999, 1),
        ("tree:3", 4, 0.2, 0.6, 1),
        ("lattice:2", 5, 0.05, 0.8, 1),
    ],
)
def test_dynamic_programming_lies_inside(topology, n, q0, q1, last):
    graph = as_topology(topology)
    patch = nx.Graph((v, w) for v in graph.candidates(60) for w in graph.neighbors(v))
    low, high = optimal_value(patch, graph.candidates(n), q0, q1, last)
    bracket = bounds(graph, f"bernoulli:{q0},{q1}", n).bayes
    assert high - low < 0.02
    assert high / 10 < bracket.lower <= low and high <= bracket.upper + Decimal("1e-12")


@pytest.mark.slow
@pytest.mark.parametrize("topology", ["tree:3", "lattice:1", "lattice:2"])
@pytest.mark.parametrize("channel", [*CHANNELS, "poisson:2,0.5"])
def test_no_simulated_procedure_beats_the_lower_bound(topology, channel):
    found = bounds(topology, channel, 3000, alpha=0.5)
    for estimator, options in [
        ("bayes", {}),
        ("msprt", {"tau": 3}),
        ("msprt-levels", {}),
        ("threshold", {"alpha": 0.5}),
        ("threshold", {"gamma": 3000, "tau": 1.5}),
    ]:
        run = simulate(topology, channel, 3000, estimator=estimator, trials=600, **options)
        assert run.mean_cost + 3 * run.se_cost > found.bayes.lower
        if (run.error_at_most or run.mean_error + 3 * run.se_error) < 0.5:
            assert run.mean_time + 3 * run.se_time > found.minimax.lower
            assert run.mean_affected + 3 * run.se_affected > found.planning["affected"].lower
        if estimator == "bayes" and topology != "lattice:1":
            assert run.mean_cost - 3 * run.se_cost < found.bayes.upper


@pytest.mark.slow
def test_the_bayes_rule_lies_inside_where_the_distant_candidates_matter():
    # Here the lower bound is well above what the count of candidates alone gives.
    problem = (Lattice(1), as_channel("gaussian:0,1.5"), 10**6)
    with ctx.workprec(192):
        plain = sum(Converse(Problem(*problem[:2], Size.read(10**6)))._cost_curve(None).values())
    run, bracket = simulate(*problem, trials=400), bounds(*problem).bayes
    assert float(plain) + 0.15 < bracket.lower < run.mean_time < bracket.upper


@pytest.mark.slow
@pytest.mark.parametrize("price", [1, 20])
def test_the_threshold_procedure_meets_its_bound(price):
    """The procedure of docs/bounds.md on the line, written out for N(0, 1) against N(2, 1)."""
    n, trials, rng = 41, 20_000, np.random.default_rng(price)
    with ctx.workprec(192):
        looks = Looks(Problem(Lattice(1), as_channel("gaussian:0,2"), Size.read(n)), 0, arb(1e-9))
        looks._far_test = lambda t, price: looks.problem.walk.errors(
            (t + 1) ** 2, (price * 40 * 40).log().upper()
        )
        bound = looks.procedure(math.log(price))
    sites, d = np.arange(-40, 81), np.abs(np.subtract.outer(np.arange(n), np.arange(n)))
    for source in (0, 20):
        scores, time, error = np.zeros((trials, n)), np.full(trials, -1), np.zeros(trials)
        for t in range(looks.horizon + 1):
            signals = rng.normal(np.where(abs(sites - source) <= t, 2, -2), 2, (trials, len(sites)))
            scores += signals @ (abs(np.subtract.outer(sites, np.arange(n))) <= t)
            best = scores.argmax(axis=1)
            top = scores.max(axis=1, keepdims=True)
            near = (d[best] > 0) & (d[best] <= 2 * t)
            passes = ~(near & (top - scores < np.log(price * np.maximum(d[best], 1)))).any(axis=1)
            stops = (time < 0) & (
                passes & (top[:, 0] >= math.log(price * 1600)) | (t == looks.horizon)
            )
            time[stops], error[stops] = t, abs(best - source)[stops]
        assert 0.7 * float(bound.mean_at_most()) < time.mean() < float(bound.mean_at_most()) + 0.01
        assert 0 < error.mean() < float(bound.error)
        assert (time + price * error).mean() < float(bound.cost)


def test_fixed_thresholds_meet_their_own_bound_which_ours_improves_on():
    """The simpler bound, by Ville's inequality, for `simulate --estimator threshold`."""
    n, gamma, tau, H, tree, diameter = 1000, 10**6, 10**5, 7, RegularTree(3), 18
    late = [
        stats.norm.cdf(math.log(gamma), f / 2, f**0.5)
        + sum(
            tree.sphere(d) * stats.norm.cdf(math.log(tau), m, (2 * m) ** 0.5)
            for d in range(1, 2 * H + 1)
            for m in [tree.f_vu(d)(t)]
        )
        for t, f in enumerate(tree.f.terms(H + 1))
    ]
    simple = np.minimum(late[:H], 1).sum() + diameter * (n / gamma + late[H] + n / tau)
    options = {"gamma": gamma, "tau": tau, "horizon": H, "trials": 2000}
    run = simulate(tree, "gaussian:0,1", n, estimator="threshold", **options)
    assert bounds(tree, "gaussian:0,1", n).bayes.upper < run.mean_cost < simple


@pytest.mark.parametrize(
    ("graph", "patch"),
    [
        (RegularTree(3), oracles.tree_patch(3, 9)),
        (Lattice(1), oracles.lattice_patch(1, 12)),
        (Lattice(2), oracles.lattice_patch(2, 10)),
        (Lattice(3), oracles.lattice_patch(3, 9)),
    ],
    ids=str,
)
def test_the_least_f_vu_is_a_minorant(graph, patch):
    least = {}
    for u, d in nx.single_source_shortest_path_length(patch, graph.center, 5).items():
        if d and (
            (isinstance(graph, RegularTree) and not any(u)) or list(u) == sorted(map(abs, u))
        ):
            least.setdefault(d, []).append(oracles.difference_sums(patch, graph.center, u, 5))
    for d, t in itertools.product(range(1, 6), range(5)):
        true = min(sums[t] for farther in range(d, 6) for sums in least[farther])
        assert graph.least_f_vu(d, t) <= true
        assert graph.least_f_vu(d, t) == true or (d > 1 and graph in (Lattice(2), Lattice(3)))


def test_f1_is_no_minorant_on_bcc():
    bcc, cube = net("bcc"), list(itertools.product((1, -1), repeat=3))
    points = [p for p in itertools.product(range(-7, 8), repeat=3) if len({a % 2 for a in p}) == 1]
    patch = nx.Graph((p, tuple(np.add(p, step).tolist())) for p in points for step in cube)
    assert bcc.f1.terms(3) == oracles.difference_sums(patch, (0, 0, 0), (1, 1, 1), 3)
    second = oracles.difference_sums(patch, (0, 0, 0), (2, 0, 0), 4)
    assert (bcc.f1(1), second[1]) == (8, 6)
    assert [bcc.least_f_vu(1, t) for t in range(4)] == second
    assert bounds(bcc, "gaussian:0,1", "1e100").bayes.ratio < 1.1


@pytest.mark.parametrize(
    "topology", ["net:kagome", "net:4.8.8", "hyperbolic:7,3", "cycle:3 * complete:2"]
)
def test_the_searched_minorant_holds_where_the_search_ends(topology, monkeypatch):
    monkeypatch.setattr(overlaps, "_SEARCHED", 40)
    graph = as_topology(topology)
    patch = nx.Graph((v, w) for v in graph.candidates(1500) for w in graph.neighbors(v))
    for u, d in nx.single_source_shortest_path_length(patch, graph.center, 7).items():
        for t, size in enumerate(oracles.difference_sums(patch, graph.center, u, 6) * bool(d)):
            assert all(graph.least_f_vu(nearer, t) <= size for nearer in range(1, d + 1))


@pytest.mark.slow
@pytest.mark.parametrize("topology", ["net:honeycomb", "net:4.6.12", "hyperbolic:5,4"])
def test_the_bayes_rule_lies_in_the_bracket_on_other_topologies(topology):
    run = simulate(topology, "testing:0.5,0.1", 500, trials=400)
    found = bounds(topology, "testing:0.5,0.1", 500).bayes
    assert found.lower < run.mean_cost < found.upper
    assert bounds(topology, "testing:0.5,0.1", "1e1000").minimax.ratio < 1.02


def test_one_graph_under_two_names_has_one_bracket():
    ours, theirs = (bounds(name, "gaussian:0,1", "1e100") for name in ("net:square", "lattice:2"))
    assert ours.bayes.lower == theirs.bayes.lower and ours.limit == replace(
        theirs.limit, formula=ours.limit.formula
    )
    assert abs(ours.bayes.upper - theirs.bayes.upper) < 0.01


def test_the_limit_names_the_written_argument_that_it_rests_on():
    lattice, tree = (bounds(on, "gaussian:0,1", 1000) for on in ("lattice:2", "tree:3"))
    data = json.loads(lattice.to_json())
    (argument,) = data["rests_on"]
    assert lattice.limit.evidence == data["limit_evidence"] == "supported"
    assert "docs/bounds.md" in argument and argument in " ".join(str(lattice).split())
    assert json.loads(tree.to_json())["rests_on"] == []


@pytest.mark.slow
def test_twins_leave_the_minimax_value_without_an_upper_bound():
    result = bounds("lattice:2 strong complete:2", "gaussian:0,1", "1e100")
    assert result.minimax.upper is None and "twins" in str(result)
    assert result.bayes.ratio < 1.2


@pytest.mark.slow
@pytest.mark.parametrize("l", [1, 2, 3])
def test_the_bracket_closes_on_the_limiting_constant(l):
    lead = 2**l / math.factorial(l + 1)
    gaussian, testing = (bounds(Lattice(l), channel, log_n=1e9) for channel in CHANNELS)
    kappa = (1 + math.sqrt(1 + 2 / l)) ** 2 / 2
    assert float(gaussian.limit) == pytest.approx((kappa / lead) ** (1 / (l + 1)), rel=1e-6)

    def ratio(s):
        return (1 + s / l) / (s * 0.4 * math.log(9) - math.log(0.5 + 0.05 * 9**s + 0.45 / 9**s))

    kappa = optimize.minimize_scalar(ratio, bounds=(0.1, 1)).fun
    assert float(testing.limit) == pytest.approx((kappa / lead) ** (1 / (l + 1)), rel=1e-6)
    for result in (gaussian, testing):
        for end in (result.bayes.lower, result.minimax.upper):
            assert abs(float(end) - float(result.limit) * 1e9 ** (1 / (l + 1))) < 1.5


def test_log_n_agrees_with_n_on_both_sides_of_writing_it_out():
    assert bounds("lattice:1", "gaussian:0,1", log_n="log(2)").size.n == 2
    for topology in ("tree:4", "lattice:2"):
        typed = bounds(topology, "gaussian:0,1", "1e5000").bayes
        logged = bounds(topology, "gaussian:0,1", log_n="5000*log(10)").bayes
        assert abs(typed.lower - logged.lower) + abs(typed.upper - logged.upper) < 0.001


def test_the_papers_bounds():
    result = bounds("tree:3", "gaussian:0,1", "1e100")
    early, late, msprt = result.paper
    f1 = next(t for t in range(99) if 2 ** (t + 1) - 1 >= 16 * mpmath.log(10**201))
    assert float(msprt.value) == pytest.approx(f1 + 1 / -math.expm1(-1 / 16), rel=1e-4)
    assert float(late.value) == pytest.approx(13 + 32 * math.exp(-12 / 32), rel=1e-4)
    L = 6244 * math.log(10)
    assert early.applies_from == "about n = 1e6244"
    assert L / 360 == pytest.approx(math.log(5400 * L**3 * math.log2(L)), rel=1e-4)
    for eps, size in ((0.1, "1e134"), (0.2, "1e384")):
        assert size in bounds("lattice:1", f"testing:0.5,{eps}", 2).paper[1].applies_from
    assert "lambda is infinite" in bounds("tree:3", "exponential:1,0.5", 9).paper[0].statement


def test_a_nearly_singular_channel():
    # No rival's f(6) = 231 signals are all 0, but for a chance of 1e60 / 2^231.
    result = bounds("lattice:2", "bernoulli:0.5,1e-30", "1e60")
    assert 6 in result.bayes and result.bayes.ratio < 1.001
    assert {bound.evidence for bound in result.paper} == {"verified"}


def test_an_easy_problem_needs_no_signals():
    result = bounds("tree:3", "gaussian:0,0.001", 10, alpha=2)
    assert (result.minimax.upper, result.planning["affected"].upper) == (0, 1)
    assert Decimal("1.49") < result.bayes.lower and result.bayes.upper == Decimal("1.5")


def test_densities_agree_with_the_named_channel():
    named = bounds("lattice:2", "exponential:1,2", "1e100")
    ours = bounds("lattice:2", Densities("exp(-y)", "2*exp(-2*y)", support=(0, sp.oo)), "1e100")
    assert ours.evidence == "verified" and ours.bayes.ratio < 1.06
    assert ours.bayes.lower <= named.bayes.lower <= named.bayes.upper <= ours.bayes.upper


@pytest.mark.slow
def test_quadrature_is_not_called_verified():
    result = bounds("tree:3", Densities("exp(-abs(y)) / 2", "exp(-abs(y - 1)) / 2"), 1e12)
    assert result.bayes.ratio < 1.2
    assert "verified" not in json.dumps({**json.loads(result.to_json()), "log_n": None})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"n": 1}, "at least 2"),
        ({"n": None}, "once"),
        ({"log_n": 5}, "once"),
        ({"n": None, "log_n": "2e9"}, "1e9"),
        ({"n": None, "log_n": "0.1"}, "log 2"),
        ({"alpha": 0}, "positive"),
        ({"topology": "tree:k"}, "numbers"),
        ({"topology": "biregular:3,4"}, r"same at every vertex.*f.1. is 5"),
        ({"topology": group("psl2z").within(Budget(1))}, "proved growth"),
        ({"channel": "gaussian:0,mu"}, "numbers"),
        ({"channel": "gaussian:0,1e-9"}, "too weak"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(InputError, match=cause):
        bounds(**{"topology": "tree:3", "channel": "gaussian:0,1", "n": 10} | arguments)


@pytest.mark.parametrize("shape", [1, 2, 30, 700, 20_000])
def test_gamma_tails_summed_in_doubles_enclose_the_true_ones(shape):
    from cascadelab.numerics.channels.channel_walks import _gamma_tail

    with ctx.workprec(192):
        for x in (shape * arb(k) / 1000 for k in (1, 900, 999, 1000, 1001, 1100, 9000)):
            point, late = mpmath.mpf(x.mid().str(55, radius=False)), bool(x > shape)
            terms = range(shape) if late else range(shape, shape + 3000)
            logs = (j * mpmath.log(point) - point - mpmath.loggamma(j + 1) for j in terms[-3000:])
            found = _gamma_tail(shape, x, late)
            assert found.contains(arb(str(mpmath.fsum(map(mpmath.exp, logs)))))
            assert found.rel_accuracy_bits() > 36


@pytest.mark.parametrize("channel", ["bernoulli:0.5,0.55", "testing:0.5,0.001"])
def test_tables_in_doubles_enclose_those_in_balls(channel, monkeypatch):
    from cascadelab.numerics.channels import channel_walks

    def tails():
        cases = itertools.product((33, 1001), (-900, -3, 0.1, 40, 900), (0, 1), (False, True))
        walks = walks_of.__wrapped__(as_channel(channel))
        return [w.exact(m, arb(y), s, above=side) for m, y, s, side in cases for w in walks]

    with ctx.workprec(192):
        quick = tails()
        monkeypatch.setattr(channel_walks, "_SHORT_TABLE", math.inf)
        for ours, true in zip(quick, tails(), strict=True):
            assert ours.contains(true.mid()) and ours.rad() <= 1e-9 * true.mid()


def test_a_rough_bracket_holds_the_usual_one():
    found = bounds("lattice:1", "gaussian:0,0.7", 50)
    rough = found.bayes_at(math.log(50), rough=True)
    assert 0.95 * float(found.bayes.lower) < rough.lower <= found.bayes.lower
    assert found.bayes.upper <= rough.upper < 1.2 * float(found.bayes.upper)


@pytest.mark.parametrize("channel", ["poisson:0.001,0.002", "poisson:3,1"])
def test_leads_in_doubles_enclose_those_in_balls(channel, monkeypatch):
    from cascadelab.numerics.channels import channel_walks

    pair = walks_of.__wrapped__
    cases = list(itertools.product((1, 70), (-90, -3, 0.1, 4, 90), (False, True)))
    with ctx.workprec(192):
        walk = pair(as_channel(channel))[1]
        quick = [walk.exact(m, arb(y), 1 - side, above=side) for m, y, side in cases]
        monkeypatch.setattr(channel_walks, "_SMALLEST_TRUSTED", math.inf)
        for ours, (m, y, side) in zip(quick, cases, strict=True):
            true = walk.exact(m, arb(y), 1 - side, above=side).mid()
            assert ours.contains(true) and ours.rad() <= 1e-9 * true
