"""Rumor centrality: the number of orders in which a rumor from v can have filled a tree.

With T_u the size of u's subtree when the tree hangs from v, R(v) = n! / (the product of all T_u).
Moving the root across an edge changes two factors, so one pass gives every vertex.

On a graph with cycles, R(v) is taken on v's breadth-first tree, with neighbours met in the graph's
own order. The trees that hang off the cycles are the same in each of those, so they are peeled
away first and only the core that remains is searched.
"""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq, fmpz
from numba import njit
from numpy.typing import NDArray

from ...theory import Evidence, InputError, Topology
from ...theory.errors import quoted
from ..core.arrays import Floats, Integers
from ..core.results import Table, TabularResult, short, some
from ..inputs.graphs import as_graph
from ..inputs.spellings import Graph, GraphLike
from ..networks.adjacency import Adjacency, induced, search
from ..networks.explored_graph import Atlas
from ..networks.finite import FiniteGraph, label_order

MAX_EXACT = 20_000
MAX_SEARCH_WORK = 2 * 10**11
TIE = 1e-8  # Sums of logarithms this close are equal products, rounded differently.
_SHOWN = 10
_SHORT_PRODUCT = 64  # A longer product is split in two, which is faster on large integers.
_BLOCK = 128  # Logarithms are summed this many at a time, which keeps rounding far below a tie.


@dataclass(frozen=True, repr=False)
class Centrality(TabularResult):
    """`values` maps each vertex to R(v) if `exact`, and otherwise to log R(v) as a double."""

    values: dict[Hashable, float]
    centers: tuple[Hashable, ...]
    """The vertices of greatest R. They are found by exact comparison, even from logarithms."""
    exact: bool
    is_tree: bool

    @property
    def evidence(self) -> Evidence:
        return Evidence.VERIFIED if self.exact else Evidence.UNDECIDED

    def tables(self) -> list[Table]:
        best = sorted(self.values, key=self.values.__getitem__, reverse=True)[:_SHOWN]
        rows = [(repr(v), self.evidence, self._shown(self.values[v])) for v in best]
        notes = [f"Rumor centre ({Evidence.VERIFIED}): {some(self.centers)}."]
        if not self.exact:
            notes.append("The logarithms are doubles, so their last digits are not certified.")
        if not self.is_tree:
            notes.append("The graph has cycles, so each R is that of a breadth-first tree.")
        header = ("vertex", "known", "R" if self.exact else "log R")
        return [Table(f"Rumor centrality of {len(self.values):,} vertices", header, rows, notes)]

    def _shown(self, value: float) -> str:
        return short(int(value)) if self.exact else f"{value:.6f}"

    def _data(self) -> dict[str, Any]:
        return vars(self) | {"values": list(self.values.items()), "evidence": self.evidence}

    def _frame_data(self) -> dict[str, list[Hashable]]:
        quantity = "centrality" if self.exact else "log_centrality"
        return {"vertex": list(self.values), quantity: list(self.values.values())}


def rumor_centrality(
    topology: GraphLike, infected: Iterable[Hashable] | None = None, *, exact: bool = False
) -> Centrality:
    """Compute R(v), the number of orders in which a rumor from v can have infected a tree.

    On a graph with cycles, R(v) is that of v's breadth-first tree.

    Parameters
    ----------
    topology
        A finite graph, or an infinite one if `infected` is given.
    infected
        A connected set of vertices. The default is the whole graph.
    exact
        Give R(v) as an integer, for up to 20,000 vertices, in place of log R(v) as a float.

    Returns
    -------
    Centrality
        Each vertex's value, and the rumor centres.

    Examples
    --------
    >>> rumor_centrality([(1, 2), (2, 3), (3, 4), (3, 5)], exact=True).values
    {1: 2, 2: 8, 3: 12, 4: 3, 5: 3}
    """
    labels, part = _infected_part(as_graph(topology), infected)
    n = len(labels)
    if not n:
        raise InputError("rumor centrality needs a nonempty set of infected vertices")
    if (apart := search(part, 0)[1] < 0).any():
        raise InputError(
            "one rumor leaves a connected set of infected vertices, but no path of them joins "
            f"{quoted(labels[0])} and {quoted(labels[apart.argmax()])}"
        )
    if exact and n > MAX_EXACT:
        raise InputError(
            f"exact values are listed for up to {MAX_EXACT:,} vertices; use logarithms"
        )
    peeled = Peeled(part)
    if peeled.search_work > MAX_SEARCH_WORK:
        raise InputError(
            f"searching from all {len(peeled.core):,} vertices on cycles would take too long"
        )
    logs = peeled.relative_logs()
    # On a tree, a vertex that is no centre falls short by a factor of about 1 + 2/n or more, which
    # floats resolve. With cycles, the near ties are compared exactly.
    centers = np.flatnonzero(logs >= logs.max() - TIE).tolist()
    if len(peeled.core) > 1 and len(centers) > 1:
        products = {v: peeled.product(v) for v in centers}
        least = min(products.values())
        centers = [v for v in centers if products[v] == least]
    values = peeled.exact_values() if exact else (logs + peeled.log_scale()).clip(0).tolist()
    return Centrality(
        values=dict(zip(labels, values, strict=True)),
        centers=tuple(labels[v] for v in centers),
        exact=exact,
        is_tree=len(peeled.core) == 1,
    )


def _infected_part(
    graph: Graph, infected: Iterable[Hashable] | None
) -> tuple[list[Hashable], Adjacency]:
    if isinstance(graph, FiniteGraph):
        if infected is None:
            return graph.vertices, graph.adjacency
        numbers = np.unique(np.fromiter(map(graph.number, infected), np.int64))
        return [graph.vertices[v] for v in numbers], induced(graph.adjacency, numbers)
    if infected is None or not isinstance(graph, Topology):
        raise InputError(
            f"rumor centrality needs a finite graph or its infected vertices, not {graph}"
        )
    atlas = Atlas(graph)
    labels = sorted(set(infected), key=label_order)
    numbers = np.fromiter(map(atlas.number, labels), np.int64)
    for v in numbers.tolist():
        atlas.expand(v)
    return labels, induced(atlas.adjacency, numbers)


class Peeled:
    """A connected graph, split into its core and the trees that hang from the core.

    The core is what is left once leaves have been removed repeatedly. A tree's is a single vertex.
    """

    def __init__(self, graph: Adjacency) -> None:
        self.n = len(graph.start)
        self.leaves, self.parent, self.size = _peel(*graph)
        self.core = np.flatnonzero(self.parent < 0)
        self._core_graph = induced(graph, self.core)
        self.search_work = len(self.core) * len(self._core_graph.target)

    def relative_logs(self) -> Floats:
        """log R(v) - log_scale() for every v."""
        logs = np.empty(self.n)
        logs[self.core] = _core_logs(*self._core_graph, self.size[self.core], self.n)
        _reroot(self.leaves, self.parent, self.size, logs)
        return logs

    def log_scale(self) -> float:
        """The part of log R(v) that is the same for every v."""
        return math.lgamma(self.n + 1) - math.fsum(np.log(self.size[self.leaves]))

    def product(self, v: int) -> fmpq:
        """1 / R(v) as an exact fraction, times a constant."""
        product = fmpq(1)
        while self.parent[v] >= 0:
            product *= fmpq(self.n - int(self.size[v]), int(self.size[v]))
            v = self.parent[v]
        own, root = self.size[self.core], int(np.searchsorted(self.core, v))
        work, sizes = np.empty((3, len(own) + 1), np.uint32), np.empty_like(own)
        _subtree_sizes(*self._core_graph, root, own, work, sizes)
        return product * _product(sizes.tolist())

    def exact_values(self) -> list[int]:
        """R(v) for every v."""
        scale = fmpq(
            _product(list(range(1, self.n + 1))), _product(self.size[self.leaves].tolist())
        )
        values = {v: (scale / self.product(v)).p for v in self.core.tolist()}
        for v in self.leaves[::-1].tolist():
            size = int(self.size[v])
            values[v] = values[int(self.parent[v])] * size // (self.n - size)
        return [int(values[v]) for v in range(self.n)]


def _product(factors: list[int]) -> fmpz:
    if len(factors) <= _SHORT_PRODUCT:
        return fmpz(math.prod(factors))
    return _product(factors[::2]) * _product(factors[1::2])


@njit(cache=True, nogil=True)
def _peel(start: Integers, stop: Integers, target: NDArray) -> tuple[Integers, Integers, Integers]:
    """Remove leaves until none is left.

    Returns the removed vertices in order, each vertex's parent (-1 in the core), and the size of
    the tree that hangs from each vertex, itself included.
    """
    n, degree = len(start), stop - start
    parent, size = np.full(n, -1), np.ones(n, np.int64)
    order, found, done = np.empty(n, np.int64), 0, 0
    for v in range(n):
        order[found] = v
        found += degree[v] == 1
    while done < min(found, n - 1):
        v = order[done]
        done += 1
        for edge in range(start[v], stop[v]):
            w = target[edge]
            if parent[w] < 0:
                parent[v] = w
                size[w] += size[v]
                degree[w] -= 1
                if degree[w] == 1:
                    order[found] = w
                    found += 1
    return order[:done], parent, size


@njit(cache=True, nogil=True)
def _subtree_sizes(
    start: Integers,
    stop: Integers,
    target: NDArray,
    root: int,
    own: Integers,
    work: NDArray,
    sizes: Integers,
) -> None:
    """The subtree sizes of the root's breadth-first tree, in the order of the search."""
    order, above, seen = work[0], work[1], work[2]
    seen[:] = 0
    order[0], seen[root], found = root, 1, np.uint64(1)
    for i in range(len(own)):
        v = order[i]
        sizes[i] = own[v]
        for edge in range(start[v], stop[v]):
            # The neighbour is always written, and counted only if new. That is faster than an `if`.
            order[found] = w = target[np.uint64(edge)]
            above[found] = i
            found += np.uint64(seen[w] == 0)
            seen[w] = 1
    for i in range(len(own) - 1, 0, -1):
        sizes[above[np.uint64(i)]] += sizes[np.uint64(i)]


@njit(cache=True, nogil=True)
def _core_logs(start: Integers, stop: Integers, target: NDArray, own: Integers, n: int) -> Floats:
    """The relative log R(v) on the core, where `own` counts the vertices that hang from each."""
    k = len(own)
    if k == 1:
        return np.array([-math.log(n)])
    log, logs = np.log(np.arange(n + 1)), np.empty(k)
    work, sizes = np.empty((3, k + 1), np.uint32), np.empty(k, np.int64)
    for root in range(k):
        _subtree_sizes(start, stop, target, root, own, work, sizes)
        logs[root] = 0.0
        for first in range(0, k, _BLOCK):
            block = 0.0
            for size in sizes[first : first + _BLOCK]:
                block += log[np.uint64(size)]
            logs[root] -= block
    return logs


@njit(cache=True, nogil=True)
def _reroot(leaves: Integers, parent: Integers, size: Integers, logs: Floats) -> None:
    """Carry log R outwards from the core, one edge at a time."""
    for v in leaves[::-1]:
        logs[v] = logs[parent[v]] + math.log(size[v] / (len(logs) - size[v]))
