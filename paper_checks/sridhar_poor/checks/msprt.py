"""The MSPRT of Sridhar and Poor and its thresholds, on small graphs in exact arithmetic."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from typing import Any

import sympy as sp

from ....theory import Evidence, parse
from ...verdict import Verdict
from .optimal_values import topology
from .small_cases import Q0, Q1, REGULAR

Distances = tuple[tuple[int, ...], ...]
Edges = Sequence[tuple[int, int]]

_SMALL = {
    "path of 3": ((0, 1), (1, 2)),
    "path of 4": ((0, 1), (1, 2), (2, 3)),
    "star of 4": ((0, 1), (0, 2), (0, 3)),
}


def _rational(formula: str, **values: int) -> Fraction:
    expr = parse(formula)
    value = expr.xreplace({s: sp.Integer(values[s.name]) for s in expr.free_symbols})
    return Fraction(value.p, value.q)


def _distances(n: int, edges: Edges) -> Distances:
    """n stands for no path."""
    d = [[0 if u == v else n for u in range(n)] for v in range(n)]
    for u, v in edges:
        d[u][v] = d[v][u] = 1
    for via, u, v in product(range(n), repeat=3):
        d[u][v] = min(d[u][v], d[u][via] + d[via][v])
    return tuple(map(tuple, d))


@cache
def _answers(
    d: Distances, levels: tuple[int, ...], source: int, more_rounds: int = 0
) -> dict[int, Fraction]:
    """The law of the MSPRT's answer on a finite graph, with tau(v, u) = 9^levels[v].

    It is followed until every ball is the whole graph, and then for `more_rounds`.
    """
    vertices = range(len(d))
    running, total, answers = Counter({(0,) * len(d): 1}), 1, dict.fromkeys(vertices, Fraction(0))
    for t in range(max(map(max, d)) + more_rounds):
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


def chance_of_stopping(thorough: bool, at_least: str) -> Verdict:
    """From the time that equals the diameter, every candidate explains the signals equally well.

    So no Z_vu changes again, and a test that has not stopped by then never does. The chance of
    that is summed over all outcomes.
    """
    for where, _, answers in _small_tests(thorough):
        if (stops := sum(answers.values())) < Fraction(at_least):
            witness = {**where, "channel": "testing:0.5,0.1"}
            witness["chance of never stopping"] = str(1 - stops)
            return Verdict(Evidence.REFUTED, "the test may run for ever", witness)
    return Verdict(Evidence.VERIFIED, _small_range(thorough))


def no_late_answer(thorough: bool, past_diameter: int) -> Verdict:
    """No test stops at the time `past_diameter` after the diameter, or in the next round."""
    for name, edges in _SMALL.items():
        d = _distances(len(edges) + 1, edges)
        for source in range(len(d)):
            early, late = (_answers(d, (1,) * len(d), source, past_diameter + i) for i in (0, 2))
            if early != late:
                witness = {"on": name, "source": source, "tau": 9}
                return Verdict(Evidence.REFUTED, "some tests stop later than that", witness)
    reason = (
        f"over all outcomes of testing:0.5,0.1 on the {', the '.join(_SMALL)}, with tau = 9, for "
        "every source and for two more rounds"
    )
    return Verdict(Evidence.VERIFIED, reason)


def weights_on_regular_graphs(thorough: bool, near: str, far: str, largest_K: int) -> Verdict:
    """(6.7). Thresholds are in units of 1 / alpha, so every alpha is covered."""
    largest = 100 if thorough else 30
    near_tau = cache(lambda K, size: _rational(near, K=K, N=size))
    far_tau = cache(lambda n: _rational(far, n=n))
    for spelling in REGULAR:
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
    reason = f"exactly for every alpha{radii} and n <= {largest}, on {', '.join(REGULAR)}"
    return Verdict(Evidence.VERIFIED, reason)


def weights_on_any_graph(thorough: bool, ball_of: str) -> Verdict:
    """The sum in (6.7) is computed on small graphs.

    The thresholds use the ball of the "answer", as Remark 6.8 has it, or of the "rival".
    """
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
