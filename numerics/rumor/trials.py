"""Trials of the one-snapshot model. Each tallies ("distance", d) from the source to the centre."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, takewhile
from threading import Event
from typing import Any

import numpy as np

from ...theory import RegularTree
from ..core.arrays import Integers
from ..core.estimates import Estimate, count_mean
from ..core.runner import MAX_WORKERS, Tally
from ..inputs.graphs import ErdosRenyi
from ..networks.adjacency import Adjacency, distance_between, induced
from ..networks.explored_graph import Atlas
from ..networks.finite import FiniteGraph
from ..networks.remoteness import remoteness
from .centrality import TIE, Peeled
from .spreading import infect, tree_distances

_CHUNK_WORK = 2 * 10**8


class _Distances:
    @cached_property
    def remoteness(self) -> int:
        return 0

    def sample(self, tally: Tally) -> Iterator[tuple[int, int]]:
        return ((key[1], count) for key, count in tally.items())

    def estimate(self, tally: Tally) -> Estimate:
        return count_mean(self.sample(tally), self.remoteness)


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
        return min(-(-trials // 4), 1 << 15)

    def warm_up(self) -> None:
        pass

    def run(self, trials: int, rng: np.random.Generator, cancelled: Event) -> Tally:
        degree, tally = self.graph.degree, Counter()
        # A tie is a coin, tossed in advance: on heads, exactly half is enough.
        enough = (self.n + rng.integers(2, size=trials) + 1) // 2
        beyond, depth = np.full(trials, self.n), 0
        while len(beyond):
            branches, shared = degree - (depth > 0), beyond - 1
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


@dataclass(frozen=True)
class Spreads(_Distances):
    """Spread vertex by vertex. A trial whose component has fewer than n vertices is not tallied."""

    graph: Any
    n: int
    uniform: bool
    most_workers: int

    @cached_property
    def remoteness(self) -> int:
        return remoteness(self.graph) if self.uniform else 0

    def chunk(self, trials: int) -> int:
        graph, n = self.graph, self.n
        work = 10 * n + 100 if isinstance(graph, RegularTree) else 10**5 + 3 * n**2
        if isinstance(graph, ErdosRenyi):
            work += graph.bytes_needed(graph.size)
        elif not isinstance(graph, RegularTree | FiniteGraph):
            work /= 5  # Each chunk explores the graph anew, so fewer are better.
        return max(min(-(-trials // 4), int(_CHUNK_WORK / work)), 1)

    def warm_up(self) -> None:
        tiny = ErdosRenyi(3, 3) if isinstance(self.graph, ErdosRenyi) else self.graph
        replace(self, graph=tiny, n=min(self.n, 3)).run(2, np.random.default_rng(0), Event())

    def run(self, trials: int, rng: np.random.Generator, cancelled: Event) -> Tally:
        if isinstance(self.graph, RegularTree):
            distances = tree_distances(float(self.graph.degree), self.n, trials, rng).tolist()
        else:
            route = (
                self._on_finite
                if isinstance(self.graph, FiniteGraph | ErdosRenyi)
                else self._on_atlas
            )
            distances = takewhile(lambda _: not cancelled.is_set(), islice(route(rng), trials))
        return Counter({("distance", d): k for d, k in Counter(distances).items() if d is not None})

    def _on_finite(self, rng: np.random.Generator) -> Iterator[int | None]:
        graph, random = self.graph, isinstance(self.graph, ErdosRenyi)
        while True:
            whole, component = graph.draw(rng) if random else (graph.adjacency, graph.component)
            # A random graph's first vertex would win the search's ties, which go by label.
            source = int(component[rng.integers(len(component)) if self.uniform or random else 0])
            order = infect(whole, source, self.n, rng)
            reached = len(order) == self.n
            yield distance_between(whole, source, _center(whole, order, rng)) if reached else None

    def _on_atlas(self, rng: np.random.Generator) -> Iterator[int | None]:
        while True:
            atlas = Atlas(self.graph)
            while len(atlas.vertices) < 20 * self.n + 10**5:  # Trials share what they explore.
                order = infect(atlas, 0, self.n, rng)
                reached = len(order) == self.n
                yield atlas.distance_to(_center(atlas.adjacency, order, rng)) if reached else None


def _center(graph: Adjacency, infected: Integers, rng: np.random.Generator) -> int:
    logs = Peeled(induced(graph, infected)).relative_logs()
    centers = infected[logs >= logs.max() - TIE]
    return int(centers[rng.integers(len(centers))])
