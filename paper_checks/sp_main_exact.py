"""Statements of Sridhar and Poor that small cases decide in exact arithmetic."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product
from math import prod
from typing import Any

import sympy as sp

from ..theory import Evidence, parse
from .sp_main_values import topology
from .verdict import Verdict

Distances = tuple[tuple[int, ...], ...]
Edges = Sequence[tuple[int, int]]

# The testing channel with p = 1/2 and eps = 1/10, in twentieths. A signal y has L = 9^y.
Q0 = {-1: 9, 0: 10, 1: 1}
Q1 = {-1: 1, 0: 10, 1: 9}

_REGULAR = ("tree:3", "tree:5", "lattice:1", "lattice:2", "lattice:3")
_SMALL = {
    "path of 3": ((0, 1), (1, 2)),
    "path of 4": ((0, 1), (1, 2), (2, 3)),
    "star of 4": ((0, 1), (0, 2), (0, 3)),
}


def ball(neighbors: Callable[[Any], Any], v: Any, radius: int) -> set[Any]:
    found = {v}
    for _ in range(radius):
        found |= {w for u in found for w in neighbors(u)}
    return found


def _rational(formula: str, **values: int) -> Fraction:
    expr = parse(formula)
    value = expr.xreplace({s: sp.Integer(values[s.name]) for s in expr.free_symbols})
    return Fraction(value.p, value.q)


def testing_laws(thorough: bool, before: Sequence[str], after: Sequence[str]) -> Verdict:
    # Odds range over all positive numbers just when p and eps range over (0, 1).
    odds = {name: sp.Dummy(positive=True) for name in ("p", "e")}
    for law in (before, after):
        masses = [
            mass.xreplace({s: odds[s.name] / (1 + odds[s.name]) for s in mass.free_symbols})
            for mass in map(parse, law)
        ]
        if sp.cancel(sum(masses) - 1) != 0 or not all(sp.factor(m).is_positive for m in masses):
            return Verdict(Evidence.UNDECIDED, f"{', '.join(law)} is not shown to be a full law")
    return Verdict(Evidence.PROVED, "as rational functions, the masses are positive and sum to 1")


def affected_signals(thorough: bool, lag: int) -> Verdict:
    last = 3 + thorough
    for spelling in _REGULAR:
        graph = topology(spelling)
        for source, t in product(graph.candidates(8), range(last + 1)):
            signals = sum(len(ball(graph.neighbors, source, s)) for s in range(t + 1 - lag))
            if signals != graph.f(t):
                witness = {"on": spelling, "t": t, "signals": signals, "f": graph.f(t)}
                return Verdict(Evidence.REFUTED, "a search gives another count", witness)
    reason = f"by search from 8 sources, for t <= {last}, on {', '.join(_REGULAR)}"
    return Verdict(Evidence.VERIFIED, reason)


def ball_of_size(thorough: bool, size: int, root_degree: int) -> Verdict:
    """Whether a tree with two children at every other inner vertex has this size at some depth."""
    sizes = [1]
    while sizes[-1] < size:
        sizes.append(sizes[-1] + root_degree * 2 ** (len(sizes) - 1))
    if sizes[-1] == size:
        return Verdict(Evidence.PROVED, f"depth {len(sizes) - 1} gives {size:,} vertices")
    witness = {f"depth {len(sizes) - 2}": sizes[-2], f"depth {len(sizes) - 1}": sizes[-1]}
    return Verdict(Evidence.REFUTED, f"no depth gives {size:,} vertices", witness)


def _least_risk(graph: Any, sources: Sequence[Any], answers: Sequence[Any]) -> Fraction:
    """The least mean error at time 0, over every outcome of the tests."""
    import numpy as np

    n = len(sources)
    signals = np.indices((3,) * n).reshape(n, -1).T
    before, after = (np.array(list(law.values()), np.int64)[signals] for law in (Q0, Q1))
    joint = before.prod(axis=1, keepdims=True) // before * after
    distances = np.array([[graph.distance(v, w) for w in answers] for v in sources], np.int64)
    return Fraction(int((joint @ distances).min(axis=1).sum()), n * 20**n)


def _candidate_sets(graph: Any, largest: int) -> Iterator[list[Any]]:
    """Every V_n that Assumption 3.4 allows."""
    for n in range(2, largest + 1):
        inner, outer = (ball(graph.neighbors, graph.center, graph.r(n) + i) for i in (0, 1))
        for extra in combinations(sorted(outer - inner), n - len(inner)):
            yield [*sorted(inner), *extra]


def bayes_answer_is_best(thorough: bool, graphs: Sequence[str]) -> Verdict:
    largest = 7 + thorough
    for spelling in graphs:
        graph = topology(spelling)
        sets = _candidate_sets(graph, largest)
        if spelling == "lattice:3":  # The median of three outer candidates is no candidate.
            sets = [[*graph.candidates(7), (1, 1, 0), (1, 0, 1), (0, 1, 1)]]
        for sources in sets:
            nearby = sorted({w for v in sources for w in ball(graph.neighbors, v, 1)})
            inside, anywhere = (_least_risk(graph, sources, a) for a in (sources, nearby))
            if anywhere < inside:
                witness = {
                    "on": spelling,
                    "V_n": [list(v) for v in sources],
                    "T": 0,
                    "channel": "testing:0.5,0.1",
                    "error of the paper's estimator": str(inside),
                    "error with answers outside V_n": str(anywhere),
                }
                reason = f"over all 3^{len(sources)} outcomes, answers outside V_n do better"
                return Verdict(Evidence.REFUTED, reason, witness)
    reason = (
        f"exactly at T = 0 with testing:0.5,0.1, for every V_n with n <= {largest} on "
        f"{', '.join(graphs)}, against every answer within one step of V_n"
    )
    return Verdict(Evidence.VERIFIED, reason)


def likelihood_ratio(thorough: bool, rival_sign: int) -> Verdict:
    draws, last = random.Random(0), 2 + thorough
    for spelling in ("tree:3", "lattice:1", "lattice:2"):
        graph = topology(spelling)
        seen = sorted(ball(graph.neighbors, graph.center, last + 3))
        y = {cell: draws.choice((-1, 0, 1)) for cell in product(range(last + 1), seen)}
        cones = {
            v: {(s, w) for s in range(last + 1) for w in ball(graph.neighbors, v, s)}
            for v in graph.candidates(7)
        }
        mass = {v: prod((Q1 if c in cones[v] else Q0)[y[c]] for c in y) for v in cones}
        for v, u in permutations(cones, 2):
            own, other = (sum(y[c] for c in cones[a] - cones[b]) for a, b in ((v, u), (u, v)))
            if Fraction(mass[v], mass[u]) != Fraction(9) ** (own + rival_sign * other):
                witness = {"on": spelling, "v": list(v), "u": list(u), "t": last}
                return Verdict(Evidence.REFUTED, "the two expressions differ", witness)
    reason = f"exactly at t = {last}, for all pairs in V_7 and one outcome on tree:3, Z and Z^2"
    return Verdict(Evidence.VERIFIED, reason)


def _distances(n: int, edges: Edges) -> Distances:
    """n stands for no path."""
    d = [[0 if u == v else n for u in range(n)] for v in range(n)]
    for u, v in edges:
        d[u][v] = d[v][u] = 1
    for via, u, v in product(range(n), repeat=3):
        d[u][v] = min(d[u][v], d[u][via] + d[via][v])
    return tuple(map(tuple, d))


@cache
def _answers(d: Distances, levels: tuple[int, ...], source: int) -> dict[int, Fraction]:
    """The law of the MSPRT's answer on a finite graph, with tau(v, u) = 9^levels[v]."""
    vertices = range(len(d))
    running, total, answers = Counter({(0,) * len(d): 1}), 1, dict.fromkeys(vertices, Fraction(0))
    for t in range(max(map(max, d))):  # After that, every ball is the whole graph.
        for w in vertices:
            law, after = Q1 if d[source][w] <= t else Q0, Counter()
            for (scores, mass), y in product(running.items(), law):
                moved = [scores[v] + y * (d[v][w] <= t) for v in vertices]
                after[tuple(score - moved[0] for score in moved)] += mass * law[y]
            running, total = after, 20 * total
        for scores, v in product(list(running), vertices):
            if all(scores[v] - scores[u] >= levels[v] for u in vertices if u != v):
                answers[v] += Fraction(running.pop(scores), total)
    return answers


def _small_tests(thorough: bool) -> Iterator[tuple[dict[str, Any], Distances, dict[int, Fraction]]]:
    for name, edges in _SMALL.items():
        d = _distances(len(edges) + 1, edges)
        for levels, source in product(product((1, 2, 3)[: 2 + thorough], repeat=len(d)), d):
            v = d.index(source)
            where = {"on": name, "source": v, "tau": [9**level for level in levels]}
            yield where, d, _answers(d, levels, v)


def _small_range(thorough: bool) -> str:
    thresholds = "9, 81 or 729" if thorough else "9 or 81"
    return (
        f"over all outcomes of testing:0.5,0.1 on the {', the '.join(_SMALL)}, for every source "
        f"and every choice of {thresholds} as each candidate's threshold"
    )


def wrong_answer_chance(thorough: bool, bound: str) -> Verdict:
    allowed = cache(lambda uv, vu: _rational(bound, tau_uv=uv, tau_vu=vu))
    for where, _, answers in _small_tests(thorough):
        v, tau = where["source"], where["tau"]
        for u, chance in answers.items():
            if u != v and chance > allowed(tau[u], tau[v]):
                witness = {**where, "answer": u, "chance": str(chance)}
                return Verdict(Evidence.REFUTED, "a wrong answer is likelier than that", witness)
    return Verdict(Evidence.VERIFIED, _small_range(thorough))


def error_within_sum(thorough: bool, term: str) -> Verdict:
    allowed = cache(lambda d, uv, vu: _rational(term, d=d, tau_uv=uv, tau_vu=vu))
    for where, d, answers in _small_tests(thorough):
        v, tau = where["source"], where["tau"]
        error = sum(d[u][v] * chance for u, chance in answers.items())
        if error > sum(allowed(d[u][v], tau[u], tau[v]) for u in answers):
            witness = {**where, "error": str(error)}
            return Verdict(Evidence.REFUTED, "the mean error is above the sum", witness)
    return Verdict(Evidence.VERIFIED, _small_range(thorough))


def weights_on_regular_graphs(thorough: bool, near: str, far: str, largest_K: int) -> Verdict:
    """(6.7). Thresholds are in units of 1 / alpha, so every alpha is covered."""
    largest = 100 if thorough else 30
    near_tau = cache(lambda K, size: _rational(near, K=K, N=size))
    far_tau = cache(lambda n: _rational(far, n=n))
    for spelling in _REGULAR:
        graph = topology(spelling)
        listed = graph.candidates(largest)
        d = [[graph.distance(u, v) for u in listed] for v in listed]
        for n, K in product(range(2, largest + 1), range(largest_K + 1)):
            size = graph.ball(K)
            for v in range(n):
                close = sum(x for x in d[v][:n] if x <= K)
                total = (sum(d[v][:n]) - close) / far_tau(n) + (close and close / near_tau(K, size))
                if total > 1:
                    witness = {"on": spelling, "n": n, "K": K, "sum / alpha": str(total)}
                    return Verdict(Evidence.REFUTED, "the sum in (6.7) is above alpha", witness)
    radii = f", K <= {largest_K}" * (largest_K > 0)
    reason = f"exactly for every alpha{radii} and n <= {largest}, on {', '.join(_REGULAR)}"
    return Verdict(Evidence.VERIFIED, reason)


def weights_on_any_graph(thorough: bool, ball_of: str) -> Verdict:
    """(6.7) with the ball of the "answer", as Remark 6.8 has it, or of the "rival"."""
    size = 5 if thorough else 4
    pairs = list(combinations(range(size), 2))
    graphs = [(m + 1, [(0, leaf) for leaf in range(1, m + 1)]) for m in range(1, 13)]
    graphs += [(size, edges) for m in range(len(pairs) + 1) for edges in combinations(pairs, m)]
    for (n, edges), K in product(graphs, (1, 2, 3)):
        d = _distances(n, edges)
        if n in d[0]:
            continue
        sizes = [sum(x <= K for x in row) for row in d]
        for v in range(n):
            total = sum(
                Fraction(x, 2 * K * sizes[u if ball_of == "answer" else v] if x <= K else 2 * n**2)
                for u, x in enumerate(d[v])
            )
            if total > 1:
                witness = {"edges": [list(edge) for edge in edges], "K": K, "source": v}
                witness["sum / alpha"] = str(total)
                return Verdict(Evidence.REFUTED, "the sum in (6.7) is above alpha", witness)
    reason = (
        f"exactly for every alpha and K <= 3, on stars of up to 12 leaves and every connected "
        f"graph of {size} vertices"
    )
    return Verdict(Evidence.VERIFIED, reason)
