"""Trials of the one-snapshot model.

The tally counts ("distance", d), from the source to the answer. For a user's estimator it also
counts ("farthest", r), where no infected vertex is more than r from the source.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from threading import Event
from typing import NamedTuple

import numpy as np

from ...theory import RegularTree, Topology
from ..core.arrays import Integers
from ..core.estimates import Estimate, count_mean
from ..core.runner import MAX_WORKERS, Tally
from ..geometry.kinds import kind_of
from ..inputs.spellings import Graph
from ..networks.adjacency import Adjacency, distance_between, from_edges, induced, search
from ..networks.explored_graph import Atlas
from ..networks.finite import FiniteGraph
from ..networks.random_graphs import Ensemble
from .estimators import Center, SourceEstimator
from .spreading import infect, tree_parents

_CHUNK_WORK = 2 * 10**8  # A unit of work is about a nanosecond.
_LARGEST_URN_CHUNK = 1 << 15
_FEWEST_CHUNKS = 4  # so that a short run still uses several cores
_NETWORKX_WORK = 10**4  # for each vertex that a user's function is given


class _Distances:
    """Reads the mean distance from a tally."""

    @cached_property
    def remoteness(self) -> int:
        return 0

    def sample(self, tally: Tally) -> Iterator[tuple[int, int]]:
        return ((key[1], count) for key, count in tally.items() if key[0] == "distance")

    def estimate(self, tally: Tally) -> Estimate:
        largest = max((distance for distance, _ in self.sample(tally)), default=0)
        farthest = max((key[1] for key in tally if key[0] == "farthest"), default=0)
        return count_mean(self.sample(tally), max(self.remoteness, farthest - largest))


@dataclass(frozen=True)
class Urns(_Distances):
    """On a regular tree, walk to the centre through the Polya urns, without growing the tree.

    The centre lies in a branch that holds more than half of the n vertices, and in half of the
    ties. Among m vertices shared by b empty branches, the first one's branch takes
    1 + BetaBinomial(m - 1, 1 + a, (b - 1) a), with a = 1 / (degree - 2). The rest are shared among
    the other branches in the same way.
    """

    graph: RegularTree
    n: int
    most_workers = MAX_WORKERS

    def chunk(self, trials: int) -> int:
        return min(math.ceil(trials / _FEWEST_CHUNKS), _LARGEST_URN_CHUNK)

    def warm_up(self) -> None:
        pass

    def run(self, trials: int, rng: np.random.Generator, cancelled: Event) -> Tally:
        degree, tally = self.graph.degree, Counter()
        # A tie is a coin, tossed in advance: on heads, exactly half is enough.
        enough = (self.n + rng.integers(2, size=trials) + 1) // 2
        # For each trial that has got this deep, the size of the subtree that it has entered.
        beyond, depth = np.full(trials, self.n), 0
        while len(beyond):
            branches = degree if depth == 0 else degree - 1
            shared = beyond - 1
            arrived, heavy, their_enough = len(beyond), [beyond[:0]], [enough[:0]]
            while (possible := np.flatnonzero(shared >= enough)).size:
                shared, enough, branches = shared[possible], enough[possible], branches - 1
                size = shared
                if branches:
                    share = rng.beta(
                        (degree - 1) / (degree - 2), branches / (degree - 2), len(shared)
                    )
                    size = 1 + rng.binomial(shared - 1, share)
                found = np.flatnonzero(size >= enough)
                heavy.append(size[found])
                their_enough.append(enough[found])
                shared = shared - size
            beyond, enough = np.concatenate(heavy), np.concatenate(their_enough)
            tally["distance", depth] = arrived - len(beyond)
            depth += 1
        return tally


class _Rumor(NamedTuple):
    """One rumor. Its vertices are numbered in the order of their infection, from the source."""

    infected: Adjacency
    labels: Sequence[Hashable] | None
    distance_to: Callable[[int], int]
    """The distance of an infected vertex from the source, in the whole graph."""


@dataclass(frozen=True)
class Spreads(_Distances):
    """Spread vertex by vertex. A trial whose component has fewer than n vertices is not tallied."""

    graph: Graph
    n: int
    uniform: bool
    most_workers: int
    estimator: SourceEstimator

    @cached_property
    def remoteness(self) -> int:
        return kind_of(self.graph).remoteness() if self.uniform else 0

    def chunk(self, trials: int) -> int:
        graph, n = self.graph, self.n
        work = 10 * n + 100 if isinstance(graph, RegularTree) else 10**5 + 3 * n**2
        if isinstance(graph, Ensemble):
            work += graph.drawing_work
        elif not isinstance(graph, RegularTree | FiniteGraph):
            work /= 5  # Each chunk explores the graph anew, so fewer are better.
        if not isinstance(self.estimator, Center):
            work += _NETWORKX_WORK * n
        return max(min(math.ceil(trials / _FEWEST_CHUNKS), int(_CHUNK_WORK / work)), 1)

    def warm_up(self) -> None:
        tiny = kind_of(self.graph).for_warming_up().graph
        job = replace(self, graph=tiny, n=min(self.n, 3), estimator=self.estimator.for_warm_up())
        job.run(2, np.random.default_rng(0), Event())

    def run(self, trials: int, rng: np.random.Generator, cancelled: Event) -> Tally:
        estimator = self.estimator
        if isinstance(self.graph, RegularTree) and isinstance(estimator, Center):
            depths = estimator.depths(float(self.graph.degree), self.n, trials, rng).tolist()
            return Counter({("distance", d): count for d, count in Counter(depths).items()})
        tally: Tally = Counter()
        rumors = self._rumors(rng)
        for _ in range(trials):
            if cancelled.is_set():
                break
            if (rumor := next(rumors)) is None:
                continue
            answer = estimator.choose(rumor.infected, rumor.labels, rng)
            tally["distance", rumor.distance_to(answer)] += 1
            if not isinstance(estimator, Center):
                tally["farthest", int(search(rumor.infected, 0)[1].max())] += 1
        return tally

    def _rumors(self, rng: np.random.Generator) -> Iterator[_Rumor | None]:
        """Independent rumors without end. None stands for one that could not reach n vertices."""
        if isinstance(self.graph, RegularTree):
            return self._on_regular_tree(float(self.graph.degree), rng)
        if isinstance(self.graph, Topology):
            return self._on_infinite_graph(self.graph, rng)
        if isinstance(self.graph, Ensemble):
            return self._on_random_graphs(self.graph, rng)
        return self._on_network(self.graph, rng)

    def _on_regular_tree(self, degree: float, rng: np.random.Generator) -> Iterator[_Rumor]:
        while True:
            tree = from_edges(self.n, tree_parents(degree, self.n, rng), np.arange(1, self.n))
            yield _Rumor(tree, None, partial(distance_between, tree, 0))

    def _on_network(self, graph: FiniteGraph, rng: np.random.Generator) -> Iterator[_Rumor]:
        whole, component = graph.adjacency, graph.component
        while True:
            source = component[rng.integers(len(component)) if self.uniform else 0]
            order = infect(whole, int(source), self.n, rng)
            labels = None
            if not isinstance(self.estimator, Center):
                labels = [graph.vertices[v] for v in order.tolist()]
            yield _Rumor(induced(whole, order), labels, partial(_distance_in, whole, order))

    def _on_random_graphs(self, law: Ensemble, rng: np.random.Generator) -> Iterator[_Rumor | None]:
        while True:
            whole, component = law.draw(rng)
            # The source is always uniform: the component's first vertex would win a search's ties.
            order = infect(whole, int(component[rng.integers(len(component))]), self.n, rng)
            if len(order) < self.n:
                yield None
            else:
                yield _Rumor(induced(whole, order), None, partial(_distance_in, whole, order))

    def _on_infinite_graph(
        self, graph: Topology, rng: np.random.Generator
    ) -> Iterator[_Rumor | None]:
        """Trials share what they have explored, until that takes too much memory."""
        most_vertices = 20 * self.n + 10**5
        atlas = Atlas(graph)
        while True:
            if len(atlas.vertices) >= most_vertices:
                atlas = Atlas(graph)
            order = infect(atlas, 0, self.n, rng)
            if len(order) < self.n:
                yield None
            else:
                infected = induced(atlas.adjacency, order)
                yield _Rumor(infected, None, partial(_distance_on, atlas, order))


def _distance_in(graph: Adjacency, order: Integers, answer: int) -> int:
    return distance_between(graph, int(order[0]), int(order[answer]))


def _distance_on(atlas: Atlas, order: Integers, answer: int) -> int:
    return atlas.distance_to(int(order[answer]))
