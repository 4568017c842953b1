"""Claims about the posterior, checked on small instances by summing over every outcome."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations_with_replacement, permutations, product
from typing import Any

from flint import arb, fmpq

from ...entries.cases import Case, at_most, equal, surveyed
from .small_graphs import Graph, ball, f, f_vu, lattice, separation, tree

Law = tuple[fmpq, ...]

# Lopsided laws, so that a formula with Q0 and Q1 swapped would be noticed.
_STRONG = ((fmpq(9, 10), fmpq(1, 10)), (fmpq(1, 5), fmpq(4, 5)))
_WEAK = ((fmpq(1, 2), fmpq(1, 2)), (fmpq(9, 20), fmpq(11, 20)))
_SCOPE = (
    "every outcome and source, for Bernoulli signals (1/10 against 4/5, and 1/2 against 11/20), "
    "on Z, Z^2 and the 3-regular tree with n = 6 at t = 0, and at t = 1 on Z with n = 3 and on "
    "the tree with n = 2"
)
_WIDER = "also at t = 1 on Z with n = 4 and on Z^2 with n = 2"


@dataclass(frozen=True)
class Instance:
    """The signals up to time t that bear on V_n. Candidates are named by their index."""

    graph: Graph
    n: int
    t: int
    q0: Law
    q1: Law

    @cached_property
    def vertices(self) -> list[Any]:
        return self.graph.candidates(self.n)

    @cached_property
    def cells(self) -> list[tuple[Any, int]]:
        """The pairs of a vertex and a time that some candidate has reached."""
        around = ball(self.graph, self.t + self.n - 1 if self.t else self.n // 2)
        pairs = product(around, range(self.t + 1))
        return [
            (w, s) for w, s in pairs if any(self.graph.distance(w, v) <= s for v in self.vertices)
        ]

    @cached_property
    def reached(self) -> list[set[int]]:
        return [
            {i for i, (w, s) in enumerate(self.cells) if self.graph.distance(w, v) <= s}
            for v in self.vertices
        ]

    @cached_property
    def signals(self) -> list[tuple[int, ...]]:
        return list(product(range(len(self.q0)), repeat=len(self.cells)))

    @cached_property
    def chances(self) -> list[list[fmpq]]:
        """For each source, the probability of each outcome."""
        laws = [
            [self.q1 if i in own else self.q0 for i in range(len(self.cells))]
            for own in self.reached
        ]
        return [[math.prod(ps, start=fmpq(1)) for ps in product(*law)] for law in laws]

    @cached_property
    def X(self) -> list[list[fmpq]]:
        """For each outcome, X_u(t) of each candidate."""
        return [[self.ratio(y, own) for own in self.reached] for y in self.signals]

    def ratio(self, y: tuple[int, ...], cells: set[int]) -> fmpq:
        return math.prod((self.q1[y[i]] / self.q0[y[i]] for i in cells), start=fmpq(1))

    def mean(self, source: int, values: list[Any]) -> fmpq:
        return sum((p * x for p, x in zip(self.chances[source], values, strict=True)), fmpq(0))

    def chance(self, source: int, event: list[bool]) -> fmpq:
        return self.mean(source, [int(happens) for happens in event])

    def variance(self, source: int, values: list[Any]) -> fmpq:
        return self.mean(source, [x * x for x in values]) - self.mean(source, values) ** 2

    def moment(self, power: int) -> fmpq:
        """E_Q0[L^power]: beta at 2, and lambda at 3."""
        return sum((a * (b / a) ** power for a, b in zip(self.q0, self.q1, strict=True)), fmpq(0))

    @cached_property
    def distances(self) -> list[list[int]]:
        return [[self.graph.distance(u, w) for w in self.vertices] for u in self.vertices]

    @cached_property
    def weighted(self) -> list[list[fmpq]]:
        """For each u and each outcome, the sum over w of d(u, w) X_w(t)."""
        return [
            [sum((d * x for d, x in zip(row, X, strict=True)), fmpq(0)) for X in self.X]
            for row in self.distances
        ]

    def private(self, v: int, u: int) -> int:
        offset = separation(self.graph, self.vertices[u], self.vertices[v])
        return f_vu(self.graph, offset, self.t)

    def where(self, **candidates: int) -> dict[str, Any]:
        named = {name: self.vertices[i] for name, i in candidates.items()}
        return {"on": self.graph, "n": self.n, "t": self.t, "Q0": self.q0, "Q1": self.q1, **named}


@cache
def _instances(thorough: bool) -> list[Instance]:
    shapes = [(lattice(1), 6, 0), (lattice(2), 6, 0), (tree(3), 6, 0)]
    shapes += [(lattice(1), 3, 1), (tree(3), 2, 1)]
    shapes += [(lattice(1), 4, 1), (lattice(2), 2, 1)] * thorough
    return [Instance(graph, n, t, *laws) for graph, n, t in shapes for laws in (_STRONG, _WEAK)]


def _pairs(thorough: bool) -> Iterator[tuple[Instance, int, int]]:
    for model in _instances(thorough):
        for v, u in product(range(model.n), repeat=2):
            yield model, v, u


@surveyed(_SCOPE, _WIDER)
def posterior_ratio(thorough: bool, first_round: int, cancelled: bool) -> Iterator[Case]:
    for model in _instances(thorough):
        counted = {i for i, (_, s) in enumerate(model.cells) if s >= first_round}
        for v, u in permutations(range(min(model.n, 3)), 2):
            ours, theirs = model.reached[v] & counted, model.reached[u] & counted
            if cancelled:
                ours, theirs = ours - theirs, theirs - ours
            where = model.where(v=v, u=u)
            for i, y in enumerate(model.signals):
                by_bayes = model.chances[v][i] / model.chances[u][i]
                claimed = model.ratio(y, ours) / model.ratio(y, theirs)
                yield equal(by_bayes, claimed, signals=y, **where)


@surveyed(_SCOPE, _WIDER)
def mean_of_likelihood(thorough: bool, moment: int) -> Iterator[Case]:
    for model, v, u in _pairs(thorough):
        shared = len(model.reached[v] & model.reached[u])
        found = model.mean(v, [X[u] for X in model.X])
        yield equal(found, model.moment(moment) ** shared, **model.where(v=v, u=u))


@surveyed(_SCOPE, _WIDER)
def covariance(thorough: bool, moment: int) -> Iterator[Case]:
    for model in _instances(thorough):
        bound = model.moment(moment) ** f(model.graph, model.t)
        for u, w in combinations_with_replacement(range(model.n), 2):
            first, second = [X[u] for X in model.X], [X[w] for X in model.X]
            both = [X[u] * X[w] for X in model.X]
            for v in range(model.n):
                found = model.mean(v, both) - model.mean(v, first) * model.mean(v, second)
                where = model.where(v=v, u=u, w=w)
                if model.distances[u][w] > 2 * model.t:
                    yield equal(found, 0, **where)
                else:
                    yield at_most(found, bound, **where)


@surveyed(_SCOPE + ", with epsilon from 1/16 to 16", _WIDER)
def normaliser_deviation(thorough: bool, factor: fmpq) -> Iterator[Case]:
    for model in _instances(thorough):
        Y, n = [sum(X, fmpq(0)) for X in model.X], model.n
        for v in range(n):
            bias, variance = model.mean(v, Y) - n, model.variance(v, Y)
            for epsilon in (fmpq(2) ** power for power in range(-4, 5)):
                if bias <= epsilon * n / 2:
                    chance = model.chance(v, [abs(y - n) >= epsilon * n for y in Y])
                    bound = factor * variance / (epsilon * n) ** 2
                    yield at_most(chance, bound, epsilon=epsilon, **model.where(v=v))


@surveyed("every pair of laws on 2, 3 or 4 letters whose chances are positive multiples of 1/6")
def mean_of_ratio(thorough: bool, ratio: Callable[[fmpq, fmpq], fmpq]) -> Iterator[Case]:
    """The mean of ratio(L(A), L(B)), summed over every pair of letters for A and B."""
    for letters in (2, 3, 4):
        shares = (each for each in product(range(1, 6), repeat=letters) if sum(each) == 6)
        laws = [[fmpq(share, 6) for share in each] for each in shares]
        for q0, q1 in permutations(laws, 2):
            L = [after / before for before, after in zip(q0, q1, strict=True)]
            pairs = product(range(letters), repeat=2)
            mean = sum((q1[a] * q0[b] * ratio(L[a], L[b]) for a, b in pairs), fmpq(0))
            yield equal(mean, 1, Q0=q0, Q1=q1)


@surveyed(_SCOPE, _WIDER)
def law_of_ratio(thorough: bool, extra_factors: int) -> Iterator[Case]:
    for model, v, u in _pairs(thorough):
        found: dict[fmpq, fmpq] = {}
        for chance, X in zip(model.chances[v], model.X, strict=True):
            found[X[v] / X[u]] = found.get(X[v] / X[u], 0) + chance
        claimed = _law_of_product(model.q0, model.q1, model.private(v, u) + extra_factors)
        yield equal(sorted(found.items()), claimed, **model.where(v=v, u=u))


@cache
def _law_of_product(q0: Law, q1: Law, factors: int) -> list[tuple[fmpq, fmpq]]:
    if factors == 0:
        return [(fmpq(1), fmpq(1))]
    law: dict[fmpq, fmpq] = {}
    for value, chance in _law_of_product(q0, q1, factors - 1):
        for a, b in product(range(len(q0)), repeat=2):
            following = value * q1[a] / q0[a] * q0[b] / q1[b]
            law[following] = law.get(following, 0) + chance * q1[a] * q0[b]
    return sorted(law.items())


@surveyed(_SCOPE, _WIDER)
def weighted_mean(thorough: bool, factor: fmpq) -> Iterator[Case]:
    for model, v, u in _pairs(thorough):
        found = model.mean(v, model.weighted[u])
        yield at_most(factor * sum(model.distances[u]), found, **model.where(v=v, u=u))


def _variance_bound(model: Instance, u: int, moment: int) -> fmpq:
    graph, t = model.graph, model.t
    squares = sum(d * d for d in model.distances[u])
    return model.moment(moment) ** f(graph, t) * len(ball(graph, 2 * t)) * (1 + 2 * t) * squares


@surveyed(_SCOPE, _WIDER)
def weighted_variance(thorough: bool, moment: int) -> Iterator[Case]:
    for model, v, u in _pairs(thorough):
        found = model.variance(v, model.weighted[u])
        yield at_most(found, _variance_bound(model, u, moment), **model.where(v=v, u=u))


@surveyed(_SCOPE + ". The bound is below 1 only for the weaker channel at t = 0", _WIDER)
def weighted_lower_tail(thorough: bool, share: fmpq) -> Iterator[Case]:
    for model, v, u in _pairs(thorough):
        total = sum(model.distances[u])
        chance = model.chance(v, [x <= share * total for x in model.weighted[u]])
        bound = 4 * _variance_bound(model, u, 3) / total**2
        yield at_most(chance, bound, **model.where(v=v, u=u))


@surveyed(_SCOPE, _WIDER)
def error_on_event(thorough: bool, combine: Callable[[list[bool]], bool]) -> Iterator[Case]:
    """The posterior error is computed for each outcome in the event, and compared with the bound.

    `combine` is `any` for the union of the events E_vw, and `all` for their intersection.
    """
    for model in _instances(thorough):
        laws = zip(model.q0, model.q1, strict=True)
        theta = sum((arb(b - a) * arb(b / a).log() for a, b in laws), arb(0)) / 2
        for v in range(model.n):
            levels = {w: (theta * model.private(v, w)).exp() for w in range(model.n) if w != v}
            bound = sum((model.distances[v][w] / level for w, level in levels.items()), arb(0))
            where = model.where(v=v)
            for i, X in enumerate(model.X):
                ahead = [at_most(level, arb(X[v] / X[w]))[0] for w, level in levels.items()]
                if None in ahead:
                    yield None, where
                elif combine([bool(event) for event in ahead]):
                    error = min(row[i] for row in model.weighted) / sum(X, fmpq(0))
                    signals = [
                        (*cell, y) for cell, y in zip(model.cells, model.signals[i], strict=True)
                    ]
                    yield at_most(arb(error), bound, vertex_time_signal=signals, **where)


@surveyed(_SCOPE + ", with thresholds of 1, 4 and 40 for the ratio", _WIDER)
def running_chance(thorough: bool, factor: fmpq, near_threshold: fmpq) -> Iterator[Case]:
    """Neighbours' threshold is the others' times `near_threshold`."""
    for model in _instances(thorough):
        rounds = [{i for i, (_, s) in enumerate(model.cells) if s <= t} for t in range(model.t)]
        paths = [
            [*([model.ratio(y, own & seen) for own in model.reached] for seen in rounds), X]
            for y, X in zip(model.signals, model.X, strict=True)
        ]
        for v, tau in product(range(model.n), (1, 4, 40)):
            levels = {
                u: tau * near_threshold if d == 1 else tau
                for u, d in enumerate(model.distances[v])
                if d
            }
            behind = [
                [sum(X[v] < level * X[u] for u, level in levels.items()) for X in path]
                for path in paths
            ]
            running = model.chance(v, [all(counts) for counts in behind])
            bound = factor * model.mean(v, [counts[-1] for counts in behind])
            yield at_most(running, bound, tau=tau, **model.where(v=v))
