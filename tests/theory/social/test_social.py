"""The model and its solver, against a plain tree search that shares no code with them."""

import json
import random
from fractions import Fraction as F
from functools import cache
from itertools import combinations, pairwise, product

import numpy as np
import pytest

from cascadelab.numerics import (
    read_social_model,
    small_change,
    social,
    solve_simplex,
    stopping_rule,
)
from cascadelab.theory import (
    InputError,
    SocialModel,
    Undecided,
    assumptions,
    false_alarm_costs,
    no_change_value,
    policy_conditions,
    regions,
)
from cascadelab.theory.social.conditions import negative_minor
from paths import EXAMPLES

TRIPLE = read_social_model(EXAMPLES / "triple_threshold.toml")
THREE = read_social_model(EXAMPLES / "three_states.toml")
FIXED = TRIPLE.changed(P=[[1, 0], [0, 1]], f=2, d=1.8, rho=0.8)


def law(rng, size):
    weights = [rng.choice([0, 1, 1, 2, 3, 8]) for _ in range(size)]
    weights[rng.randrange(size)] += 1
    return tuple(F(w, sum(weights)) for w in weights)


def random_model(rng, X, rho):
    """Small whole numbers and zeros, so that ties and impossible signals are common."""
    Y, A = rng.randint(1, 3), rng.randint(1, 3)
    matrices = [[law(rng, Y), law(rng, Y)] for _ in range(A)]
    slow = F(rng.choice([0, 1, 3, 9]), 9)
    rows = [[slow * x + (1 - slow) * (i == j) for j, x in enumerate(law(rng, X))] for i in range(X)]
    return SocialModel(
        P=[[1] + [0] * (X - 1), *rows[1:]],
        c=[
            [a * rng.randint(1, 3) for a in range(A)],
            [(A - 1 - a) * rng.randint(0, 3) for a in range(A)],
        ],
        f=[0] + [rng.randint(0, 9) for _ in range(X - 1)],
        d=F(rng.randint(1, 6), 2),
        rho=rho,
        **({"modes": matrices} if rng.random() < 0.25 else {"B": matrices[0]}),
    )


def outcomes(m, pi, classical=False):
    """Each public signal's unnormalised next belief, from the definitions."""
    X = range(len(pi))
    predicted = [sum(pi[i] * m.P[i][j] for i in X) for j in X]

    def cheapest(z):
        costs = [sum(z[i] * m.c[i][a] for i in X) for a in range(len(m.c[0]))]
        return costs.index(min(costs))

    B, heard = m.modes[cheapest(predicted)] if m.modes else m.B, {}
    for y in range(len(B[0])):
        z = [B[i][y] * predicted[i] for i in X]
        key = y if classical or m.modes else cheapest(z)
        heard[key] = [a + b for a, b in zip(heard.get(key, [0] * len(pi)), z, strict=True)]
    return {key: z for key, z in heard.items() if any(z)}


def tree(m, belief, depth, classical=False):
    """Bounds on the cost of continuing, and the cost of stopping."""

    @cache
    def search(pi, left):
        stop, lower = sum(x * f for x, f in zip(pi, m.f, strict=True)), m.d * pi[0]
        if not left or (lower >= stop and left < depth):
            return lower, max(stop, lower), stop
        upper = lower
        for z in outcomes(m, pi, classical).values():
            low, high, alarm = search(tuple(x / sum(z) for x in z), left - 1)
            lower += m.rho * sum(z) * min(low, alarm)
            upper += m.rho * sum(z) * min(high, alarm)
        return lower, upper, stop

    return search(tuple(belief), depth)


def agrees(bounds, action, oracle):
    lower, upper, stop = oracle
    assert bounds.lower <= min(upper, stop) and min(lower, stop) <= bounds.upper
    assert not (action == "stop" and upper < stop)
    assert not (action == "continue" and lower >= stop)


def check_ray(seed, depth):
    rng = random.Random(seed)
    model = random_model(rng, rng.randint(2, 4), rng.choice([F(1, 20), F(1, 4), F(3, 5)]))
    pi, classical = law(rng, model.states), bool(model.B) and seed % 3 == 0
    rule = stopping_rule(model, pi, classical=classical, budget=rng.choice([1, 5000, 300_000]))
    agrees(rule.value, rule.action, tree(model, pi, depth, classical))
    survival = 1 - model.predict((F(0), *rule.w))[0]
    jumps = [r.high / survival for r in regions(model) if r.high < survival]
    ends = [F(f"{x:.9f}") for span in rule.stop_intervals for x in span]
    for p in {F(1), F(rng.randint(0, 99), 100), *jumps, *ends}:
        unknown = [*rule.undecided, *(t.bracket for t in rule.thresholds)]
        stops, doubt = (any(a <= p <= b for a, b in s) for s in (rule.stop_intervals, unknown))
        oracle = tree(model, (1 - p, *(p * x for x in rule.w)), depth, classical)
        agrees(rule.value_at(p), "stop" if stops else None if doubt else "continue", oracle)


def check_wedges(seed, depth):
    rng = random.Random(seed)
    model = random_model(rng, 3, rng.choice([F(1, 10), F(1, 2)]))
    classical = bool(model.B) and seed % 3 == 0
    solved = solve_simplex(model, classical=classical, wedges=rng.randint(1, 5), budget=100_000)
    for pi in (law(rng, 3) for _ in range(6)):
        agrees(solved.value(pi), solved.action(pi), tree(model, pi, depth, classical))


@pytest.mark.parametrize("check", [check_ray, check_wedges])
def test_bounds_hold_at_any_budget(check):
    for seed in range(15):
        check(seed, 4)


@pytest.mark.slow
@pytest.mark.parametrize("check", [check_ray, check_wedges])
def test_bounds_hold_on_many_models(check):
    for seed in range(15, 120):
        check(seed, 5)


def test_filters_and_polytopes():
    rng = random.Random(1)
    for _ in range(60):
        model = random_model(rng, rng.randint(2, 4), F(1, 2))
        polytopes, pi = regions(model), law(rng, model.states)
        assert all(a.high == b.low and a.has_high != b.has_low for a, b in pairwise(polytopes))
        fixed = model.changed(P=[[1, 0], [0, 1]], f=1)
        for q in {r.high for r in polytopes} | {(r.low + r.high) / 2 for r in polytopes}:
            (region,) = (r for r in polytopes if q in r)
            heard = [[u * (1 - q), v * q] for u, v in region.signals]
            assert sorted(filter(any, heard)) == sorted(outcomes(fixed, (1 - q, q)).values())
        for public, update in ((False, model.social_filter), (True, model.private_filter)):
            for key, z in outcomes(model, pi, public).items() if model.B else ():
                assert update(pi, key) == tuple(x / sum(z) for x in z)


def test_change_time_by_paths():
    def chance(k):
        paths = ((2, *middle, 0) for middle in product((1, 2), repeat=k - 1))
        return sum(np.prod([THREE.P[i][j] for i, j in pairwise(path)]) for path in paths)

    assert THREE.change_time(5) == (0, *map(chance, range(1, 6)))


def test_tp2_by_all_minors():
    rng, seen = random.Random(2), set()
    for _ in range(1000):
        M = [[rng.choice([0, 0, 0, 1, 2]) for _ in range(4)] for _ in range(rng.randint(2, 3))]
        pairs = product(combinations(M, 2), combinations(range(4), 2))
        tp2 = all(a[k] * b[l] >= a[l] * b[k] for (a, b), (k, l) in pairs)
        assert tp2 == (negative_minor(M) is None)
        seen.add(tp2)
    assert seen == {True, False}


def test_each_assumption_has_a_witness():
    assert all(assumptions(THREE).values())
    for name, change, witness in [
        ("A1", {"B": [[0.1, 0.9], [0.9, 0.1]]}, "minor -4/5"),
        ("A2", {"P": [[1, 0, 0], [0, 0.5, 0.5], [0.5, 0, 0.5]]}, "rows 2, 3"),
        ("A3", {"f": [0, 3, 3]}, "C(2) = -327/1000 < C(3)"),
        ("S", {"c": [[0, 2], [0, 1]]}, "c(2,1) = 0"),
    ]:
        assert witness in assumptions(THREE.changed(**change))[name].witness


def test_linear_program_against_scipy():
    from scipy.optimize import linprog

    rng, seen = random.Random(3), set()
    for _ in range(25):
        model = random_model(rng, X := rng.randint(2, 4), F(9, 10))
        rises = np.diff(0.9 * np.array(model.P, float) - np.eye(X), axis=0)
        rows, limits = np.vstack([rises, -np.diff(np.eye(X), axis=0)]), np.zeros(2 * X - 2)
        limits[0] = model.d
        best = linprog(np.ones(X), rows, limits, bounds=[(0, 0)] + [(1, None)] * (X - 1))
        seen.add(best.success)
        if best.success:
            f = false_alarm_costs(model)
            assert sum(f) == pytest.approx(best.fun) and assumptions(model.changed(f=f))["A3"]
        else:
            with pytest.raises(InputError, match="no increasing f"):
                false_alarm_costs(model)
    assert True in seen


@pytest.mark.slow
def test_the_conditions_give_the_policies_they_promise():
    rng, seen = random.Random(4), set()
    for model in (TRIPLE, THREE, *(random_model(rng, 3, F(4, 5)) for _ in range(25))):
        found = policy_conditions(model)
        seen |= {(name, bool(condition)) for name, condition in found.items()}
        pi = law(rng, model.states)
        for name, classical in (("myopic", False), ("shiryaev", True)):
            if found.get(name):
                gain = sum(x * c for x, c in zip(pi, model.C, strict=True))
                assert stopping_rule(model, pi, classical=classical).action != (
                    "continue" if gain >= 0 else "stop"
                )
    assert len(seen) >= 5 and not policy_conditions(THREE)["switching"]
    assert policy_conditions(THREE.changed(c=[[0, 500], [1, 0]]))["switching"]


def test_no_change_exactly_and_on_the_jumps():
    for p in (F(7, 10), F(9, 10), F(100, 357), *(r.high for r in regions(FIXED))):
        exact, rule = no_change_value(FIXED, (1 - p, p)), stopping_rule(FIXED, (1 - p, p))
        lower, upper, stop = tree(FIXED, (1 - p, p), 100)
        assert min(lower, stop) <= exact <= min(upper, stop)
        assert rule.converged and rule.value.lower <= exact <= rule.value.upper
    with pytest.raises(Undecided):
        no_change_value(FIXED.changed(B=None, modes=[[[0.6, 0.4], [0.3, 0.7]]] * 2), "0.5,0.5")


def test_the_small_change_slope_of_a_lasting_cascade():
    """Never stopping costs d (1 / (1 - rho) - p / (1 - rho (1 - eps))), of slope 36 p at 0."""
    (slope,) = small_change(FIXED, "0.1,0.9", ["1e-5"]).slopes.values()
    assert slope.lower == pytest.approx(32.4, abs=0.01) == slope.upper


def test_undiscounted_with_perfect_observations():
    model = TRIPLE.changed(B=[[1, 0], [0, 1]], rho=1)
    rule = stopping_rule(model)
    (threshold,) = rule.thresholds
    assert rule.converged and rule.value.lower == 0
    assert threshold.bracket.lower <= model.d / (model.d + 3) <= threshold.bracket.upper


@pytest.mark.slow
def test_a_small_budget_is_reported():
    weak = TRIPLE.changed(B=[[0.4, 0.33, 0.27], [0.27, 0.33, 0.4]], f=20, rho=1)
    rough, finer = (social(weak, budget=budget) for budget in (20_000, 400_000))
    assert not rough.classical.converged and "wider than asked" in str(rough)
    assert rough.classical.cells.work < 40_000
    assert rough.classical_value.lower <= finer.classical_value.upper
    assert finer.classical_value.lower <= rough.classical_value.upper


def test_the_reference_values(shared):
    def meets(found, reference):
        return found.lower <= reference[1] and reference[0] <= found.upper

    for case in json.loads((shared / "data/social_values.json").read_text())["models"].values():
        model, rays = SocialModel(**case["parameters"]), case["stopping_set"]
        for ray in rays if isinstance(rays, list) else [rays]:
            found = social(model, [0, *ray["w"]])
            assert found.rule.converged and found.classical.converged and not found.rule.undecided
            for own, theirs in zip(found.rule.thresholds, ray["thresholds"], strict=True):
                assert meets(own.bracket, theirs["bracket"]) and own.below == theirs["below"]
            assert meets(found.classical.thresholds[0].bracket, ray["classical_threshold"])
        for row in case["values"]:
            found = social(model, row["belief"])
            # The file's decimals are read as floats here.
            assert meets(found.value, np.add(row["Vbar"], [-1e-15, 1e-15]))
            assert meets(found.classical_value, row["classical_Vbar"])
            assert found.rule.action == row["action"] and found.value.width <= 1e-9


@pytest.mark.slow
def test_the_whole_simplex():
    solved, rng = solve_simplex(THREE), random.Random(5)
    assert solved.median_gap_continuing < 1e-4 and solved.shares["undecided"] < 0.01
    for _ in range(40):
        a, b = sorted(F(rng.randint(0, 997), 997) for _ in range(2))
        pi = (a * a / 2, b - a * a / 2, 1 - b)
        coarse, fine = solved.value(pi), stopping_rule(THREE, pi)
        assert coarse.lower <= fine.value.upper and fine.value.lower <= coarse.upper
        assert solved.action(pi) in (fine.action, "undecided")
