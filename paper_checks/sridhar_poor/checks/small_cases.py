"""Statements of Sridhar and Poor that small cases decide in exact arithmetic."""

import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations, product
from math import prod
from typing import Any

import sympy as sp

from ....theory import Evidence, parse
from ...entries.cases import Case, surveyed
from ...verdict import Verdict
from .optimal_values import channel, topology

# The testing channel with p = 1/2 and eps = 1/10, in twentieths. A signal y has L = 9^y.
Q0 = {-1: 9, 0: 10, 1: 1}
Q1 = {-1: 1, 0: 10, 1: 9}

REGULAR = ("tree:3", "tree:5", "lattice:1", "lattice:2", "lattice:3")


def ball(neighbors: Callable[[Any], Any], v: Any, radius: int) -> set[Any]:
    found = {v}
    for _ in range(radius):
        found |= {w for u in found for w in neighbors(u)}
    return found


def testing_laws(thorough: bool, before: Sequence[str], after: Sequence[str]) -> Verdict:
    """Derive the laws of the results 0, 1 and "no test" from the story of the test.

    They must be the stated laws, and those of the `testing` channel that the other checks use.
    """
    ours = channel("testing:p,e")
    # Odds range over all positive numbers just when p and eps range over (0, 1).
    odds = {name: sp.Dummy(positive=True) for name in ("p", "e")}
    chances = {name: x / (1 + x) for name, x in odds.items()}
    p, e = chances["p"], chances["e"]

    def differs(stated: sp.Expr, mass: sp.Expr) -> bool:
        in_odds = stated.xreplace({s: chances[str(s)] for s in stated.free_symbols})
        return sp.cancel(in_odds - mass) != 0

    for state, (law, used) in enumerate(((before, ours.q0), (after, ours.q1))):
        derived: list[sp.Expr] = [sp.S.Zero] * 3
        for taken, wrong in product((True, False), repeat=2):
            result = (1 - state if wrong else state) if taken else 2
            derived[result] += (p if taken else 1 - p) * (e if wrong else 1 - e)
        for formula, used_mass, mass in zip(law, used, derived, strict=True):
            if differs(parse(formula), mass) or differs(used_mass, mass):
                witness = {"law": f"Q{state}", "mass": formula}
                return Verdict(Evidence.REFUTED, "the test gives another mass", witness)
            if not sp.factor(mass).is_positive:
                return Verdict(Evidence.UNDECIDED, f"{formula} is not shown to be positive")
    reason = "summed over the test's four outcomes, each mass is the stated one, and is positive"
    return Verdict(Evidence.PROVED, reason)


def affected_signals(thorough: bool, lag: int) -> Verdict:
    """The claimed sum of ball sizes runs up to t - `lag`."""
    last = 3 + thorough
    for spelling in REGULAR:
        graph = topology(spelling)
        for source, t in product(graph.candidates(8), range(last + 1)):
            signals = sum(len(ball(graph.neighbors, source, s)) for s in range(t + 1))
            claimed = sum(graph.ball(s) for s in range(t + 1 - lag))
            if signals != claimed:
                witness = {"on": spelling, "t": t, "signals": signals, "claimed": claimed}
                return Verdict(Evidence.REFUTED, "a search gives another count", witness)
    reason = f"by search from 8 sources, for t <= {last}, on {', '.join(REGULAR)}"
    return Verdict(Evidence.VERIFIED, reason)


@surveyed("every list of up to 4 errors, each below, at or above the level")
def some_error_is_small(thorough: bool, extreme: Callable[[Sequence[int]], int]) -> Iterator[Case]:
    """The lemma is about the event that the error is at most a level at some time.

    That is the event which a union bound over the times covers. It is compared with the event that
    the largest error, or in the correction the least, is at most the level.
    """
    level = 1
    for times in range(1, 5):
        for errors in product((0, 1, 2), repeat=times):
            at_some_time = any(error <= level for error in errors)
            yield (extreme(errors) <= level) == at_some_time, {"errors": errors, "level": level}


@surveyed("t <= 3, and every edge out of 4 vertices of each graph")
def f1_on_every_edge(thorough: bool, transitive_on: str) -> Iterator[Case]:
    """Regular trees and lattices are transitive on arcs, which are edges with a direction.

    A product of vertex-transitive graphs is vertex-transitive, but may have two kinds of edge.
    """
    graphs = {"arcs": REGULAR, "vertices": (*REGULAR, "lattice:1 strong complete:2")}
    for spelling, t in product(graphs[transitive_on], range(4)):
        graph, counts = topology(spelling), set()
        for v in graph.candidates(4):
            for u in graph.neighbors(v):
                around = partial(ball, graph.neighbors)
                counts.add(sum(len(around(v, s) - around(u, s)) for s in range(t + 1)))
        yield len(counts) == 1, {"on": spelling, "t": t, "values of f1": sorted(counts)}


def ball_of_size(thorough: bool, size: int, root_degree: int) -> Verdict:
    """The sizes are listed depth by depth. Each inner vertex but the root has two children."""
    sizes = [1]
    while sizes[-1] < size:
        sizes.append(sizes[-1] + root_degree * 2 ** (len(sizes) - 1))
    if sizes[-1] == size:
        return Verdict(Evidence.PROVED, f"depth {len(sizes) - 1} gives {size:,} vertices")
    witness = {f"depth {len(sizes) - 2}": sizes[-2], f"depth {len(sizes) - 1}": sizes[-1]}
    return Verdict(Evidence.REFUTED, f"no depth gives {size:,} vertices", witness)


def _risks(graph: Any, sources: Sequence[Any], answers: Sequence[Any]) -> tuple[Fraction, Fraction]:
    """The mean error at time 0 of the paper's estimator, and the least with these `answers`."""
    import numpy as np

    def distances(targets: Sequence[Any]) -> Any:
        return np.array([[graph.distance(v, w) for w in targets] for v in sources], np.int64)

    n = len(sources)
    signals = np.indices((3,) * n).reshape(n, -1).T
    before, after = (np.array(list(law.values()), np.int64)[signals] for law in (Q0, Q1))
    joint = before.prod(axis=1, keepdims=True) // before * after
    # The posterior of a candidate is proportional to the likelihood ratio of its own signal.
    chosen = (9**signals @ distances(sources)).argmin(axis=1)
    own = (joint * distances(sources).T[chosen]).sum()
    least = (joint @ distances(answers)).min(axis=1).sum()
    return Fraction(int(own), n * 20**n), Fraction(int(least), n * 20**n)


def _candidate_sets(graph: Any, largest: int) -> Iterator[list[Any]]:
    """Every V_n that Assumption 3.4 allows."""
    for n in range(2, largest + 1):
        inner, outer = (ball(graph.neighbors, graph.center, graph.r(n) + i) for i in (0, 1))
        for extra in combinations(sorted(outer - inner), n - len(inner)):
            yield [*sorted(inner), *extra]


def bayes_answer_is_best(thorough: bool, reach: int) -> Verdict:
    """Every outcome of the tests at time 0 is listed, with the best answer to it."""
    largest, flat = 7 + thorough, ("tree:3", "lattice:1", "lattice:2")
    sets = [(on, sources) for on in flat for sources in _candidate_sets(topology(on), largest)]
    # The median of the three outer candidates is no candidate.
    outer = [(1, 1, 0), (1, 0, 1), (0, 1, 1)]
    sets.append(("lattice:3", [*topology("lattice:3").candidates(7), *outer]))
    for spelling, sources in sets:
        graph = topology(spelling)
        # The rival estimator may answer any vertex within `reach` steps of V_n.
        answers = sorted({w for v in sources for w in ball(graph.neighbors, v, reach)})
        own, least = _risks(graph, sources, answers)
        if least < own:
            witness = {
                "on": spelling,
                "V_n": [list(v) for v in sources],
                "T": 0,
                "channel": "testing:0.5,0.1",
                "error of the paper's estimator": str(own),
                "error with answers outside V_n": str(least),
            }
            reason = f"over all 3^{len(sources)} outcomes, answers outside V_n do better"
            return Verdict(Evidence.REFUTED, reason, witness)
    reason = (
        f"exactly at T = 0 with testing:0.5,0.1, for every V_n with n <= {largest} on "
        f"{', '.join(flat)}, and for one with n = 10 on lattice:3"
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
