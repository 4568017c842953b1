"""Graphs that can be simulated but have no formulas: finite or random."""

import copy
import hashlib
import itertools
import numbers
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..theory import InputError, Lattice, RegularTree, SmallGraph, Topology
from ..theory.balls import sign, to_float
from ..theory.errors import quoted
from ..theory.formula import number
from ..theory.inputs import Scalar, whole_number
from ..theory.parametric import numeric
from .adjacency import Adjacency, from_edges, largest_component, random_graph, search
from .arrays import Integers
from .atlas import Atlas
from .spellings import as_vertex, spelled_graph

_CENTER_SEARCHES = 32


class FiniteGraph:
    """A simple undirected graph, from pairs of labels or from a networkx graph.

    Direction, loops, repeats and weights are ignored. Vertices are sorted by label, and neighbours
    by the SHA-256 of their label's text, so the order of the input changes no result.

    >>> path = FiniteGraph([("c", "b"), ("a", "b")])
    >>> path.center, path.vertices
    ('b', ['a', 'b', 'c'])
    """

    def __init__(self, edges: Any, name: str = "graph") -> None:
        networkx = callable(getattr(edges, "edges", None))
        try:
            listed = edges.edges() if networkx else edges
            if isinstance(listed, np.ndarray):
                listed = listed.tolist()
            ends = [end for u, v in map(_pair, listed) for end in (u, v)]
            self.vertices = sorted({*ends, *(edges if networkx else ())}, key=label_order)
        except (TypeError, ValueError):
            raise InputError("a graph must be pairs of labels, or a networkx graph") from None
        if not self.vertices:
            raise InputError("the graph has no vertices")
        self.name, size = name, len(self.vertices)
        self._numbers = {label: i for i, label in enumerate(self.vertices)}
        # Searches break ties by the order of neighbours. The labels' own order would bias them:
        # on a grid it moves the rumor centre by several steps.
        scrambled = np.argsort(np.array(list(map(_scramble, self.vertices)), "S32"), kind="stable")
        numbers = np.fromiter(map(self._numbers.__getitem__, ends), np.int64)
        u, v = np.argsort(scrambled)[numbers].reshape(-1, 2).T
        keys = np.unique((np.maximum(u, v) * size + np.minimum(u, v))[u != v])
        self.adjacency = from_edges(size, scrambled[keys // size], scrambled[keys % size])
        self._chosen: int | None = None

    def __str__(self) -> str:
        edges = len(self.adjacency.target) // 2
        return f"{self.name} ({len(self.vertices):,} vertices, {edges:,} edges)"

    def __repr__(self) -> str:
        return f"<{self}>"

    def neighbors(self, v: Hashable) -> list[Any]:
        start, stop, target = self.adjacency
        i = self.number(v)
        return [self.vertices[w] for w in target[start[i] : stop[i]]]

    @property
    def center(self) -> Any:
        """The least eccentric vertex that 32 searches of the largest component find."""
        return self.vertices[self.component[0]]

    @property
    def is_tree(self) -> bool:
        """Whether the centre's component has no cycle."""
        start, stop, _ = self.adjacency
        return (stop - start)[self.component].sum() == 2 * len(self.component) - 2

    def number(self, v: Hashable) -> int:
        if not isinstance(v, Hashable) or v not in self._numbers:
            if str(v) in self._numbers:  # A file's labels are text.
                return self._numbers[str(v)]
            raise InputError(f"{quoted(v)} is not a vertex of {self}")
        return self._numbers[v]

    def around(self, v: Hashable) -> "FiniteGraph":
        """The same graph with v as its centre."""
        graph = copy.copy(self)
        graph._chosen = self.number(v)
        vars(graph).pop("component", None)
        return graph

    @cached_property
    def component(self) -> Integers:
        """The numbers of the centre's component, in breadth-first order from the centre."""
        center = _central_vertex(self.adjacency) if self._chosen is None else self._chosen
        return search(self.adjacency, center)[0]


@dataclass(frozen=True, init=False)
class ErdosRenyi:
    """G(size, mean_degree / size), drawn anew for each trial. Only its largest component counts."""

    size: int
    mean_degree: float

    def __init__(self, size: Scalar, mean_degree: Scalar) -> None:
        vertices = whole_number(size, "the number of vertices", 2, 10**9)
        degree = number(mean_degree, "the mean degree")
        if sign(degree * 10**9 - 1) < 0 or sign(degree - vertices) > 0:
            raise InputError(
                f"the mean degree must be from 1e-9 to {vertices:,}, not {quoted(mean_degree)}"
            )
        object.__setattr__(self, "size", vertices)
        object.__setattr__(self, "mean_degree", to_float(degree))

    def __str__(self) -> str:
        return f"er:{self.size},{self.mean_degree:.15g}"

    def draw(self, rng: np.random.Generator) -> tuple[Adjacency, Integers]:
        """A graph, and its largest component in breadth-first order from a random vertex of it."""
        graph = random_graph(self.size, self.mean_degree / self.size, rng)
        return graph, largest_component(graph)

    def bytes_needed(self, size: int) -> float:
        return size * (100 + 30 * self.mean_degree)


def label_order(label: Any) -> tuple[int, Any]:
    """Numbers by value, then text, then tuples by their parts, then anything else by its repr."""
    if isinstance(label, int | numbers.Real):
        return 0, label
    if isinstance(label, str):
        return 1, label
    if isinstance(label, tuple | frozenset):
        parts = map(label_order, label)
        return (2, tuple(parts)) if isinstance(label, tuple) else (3, sorted(parts))
    return 4, repr(label)


def as_graph(topology: Any, vertex: Hashable | None = None) -> Any:
    """Anything that can be simulated, from a spelling, a networkx graph or an object."""
    graph = spelled_graph(topology) if isinstance(topology, str | Path) else topology
    if isinstance(graph, RegularTree | Lattice):
        numeric(graph.degree if isinstance(graph, RegularTree) else graph.dimension)
    elif isinstance(graph, SmallGraph):
        graph = FiniteGraph(
            [(v, w) for v in graph.vertices for w in graph.neighbors(v)], str(graph)
        )
    elif not isinstance(graph, ErdosRenyi | FiniteGraph | Topology):
        graph = FiniteGraph(graph)
    if vertex is None:
        return graph
    if isinstance(graph, ErdosRenyi):
        raise InputError(f"{graph} is drawn anew for each trial, so no vertex can be chosen on it")
    return graph.around(as_vertex(graph, vertex) if isinstance(graph, Topology) else vertex)


def fingerprint(graph: Any) -> str:
    """Tells apart graphs that share a name. An infinite one is judged by 1,000 vertices."""
    if isinstance(graph, RegularTree | Lattice | ErdosRenyi):
        return str(graph)
    if isinstance(graph, FiniteGraph):
        (start, stop, target), center = graph.adjacency, graph.component[0]
    else:
        atlas = Atlas(graph)
        for v, _ in enumerate(itertools.islice(atlas.vertices, 1000)):
            atlas.expand(v)
        (start, stop, target), center = atlas.adjacency, 0
    arrays = (stop - start, target, np.int64(center))
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:32]


def _scramble(label: Any) -> bytes:
    text = str(label_order(label) if isinstance(label, frozenset) else label)
    return hashlib.sha256(text.encode(errors="replace")).digest()


def _pair(edge: Any) -> Any:
    if isinstance(edge, str):  # "ab" would unpack.
        raise TypeError
    return edge


def _central_vertex(graph: Adjacency) -> int:
    """Each search bounds every eccentricity from below. Try the vertex whose bound is least."""
    members = np.sort(largest_component(graph))
    bound, tried = np.zeros(len(members), np.int64), []
    for _ in range(_CENTER_SEARCHES):
        i = int(bound.argmin())
        order, distance = search(graph, members[i])
        eccentricity = distance[order[-1]]
        tried.append((eccentricity, int(members[i])))
        if eccentricity == bound[i]:
            break
        bound = np.maximum(bound, search(graph, order[-1])[1][members])
    return min(tried)[1]
