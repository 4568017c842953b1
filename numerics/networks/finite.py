"""A user's own network, as a simple undirected graph."""

from __future__ import annotations

import copy
import numbers
import re
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import numpy as np

from ...theory.errors import InputError, quoted
from ..core.arrays import Integers
from .labels import as_whole_number

if TYPE_CHECKING:  # The searches are compiled, and counting a file's edges needs none of them.
    from .adjacency import Adjacency

MAX_VERTICES = 5 * 10**7
DIRECTED = "Direction was ignored."
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
WEIGHTED = "Weights and other data on edges were ignored."


class FiniteGraph:
    """A finite network, as a simple undirected graph.

    Direction, loops, repeated edges and weights are ignored, and `notes` says which of them there
    were. Vertices are sorted by label, and neighbours by the SHA-256 of their label's text, so the
    order of the input changes no result.

    Parameters
    ----------
    edges
        Pairs of labels, a networkx graph, or a SciPy sparse matrix whose vertices are 0, 1, ...
    name
        What results call the graph.

    Examples
    --------
    >>> path = FiniteGraph([("c", "b"), ("a", "b"), ("b", "a")])
    >>> path.center, path.vertices, path.notes
    ('b', ['a', 'b', 'c'], ('1 repeated or reversed edge was merged.',))
    """

    def __init__(self, edges: Any, name: str = "graph") -> None:
        listing = matrix_listing(edges) if hasattr(edges, "tocoo") else _pair_listing(edges)
        self._set_up(name, *listing)

    @classmethod
    def listed(
        cls,
        name: str,
        labels: list[Any],
        ends: Integers,
        notes: Iterable[str] = (),
        aliases: Mapping[str, str] | None = None,
    ) -> FiniteGraph:
        """Each row of `ends` is an edge, as two indices into the distinct `labels`."""
        graph = cls.__new__(cls)
        graph._set_up(name, labels, ends, notes)
        graph._aliases = aliases or {}
        return graph

    def _set_up(self, name: str, labels: list[Any], ends: Integers, notes: Iterable[str]) -> None:
        if not (size := len(labels)):
            raise InputError("the graph has no vertices")
        plain = set(map(type, labels)) in ({str}, {int})
        keys = labels if plain else list(map(label_order, labels))
        order = sorted(range(size), key=keys.__getitem__)
        self.name, self.vertices = name, list(map(labels.__getitem__, order))
        ends = _inverse(order)[ends]
        proper = ends[ends[:, 0] != ends[:, 1]]
        self._edges = _distinct(proper[:, 0], proper[:, 1], size)
        loops, repeats = len(ends) - len(proper), len(proper) - self.edge_count
        notes = list(notes)
        if loops:
            notes.append(f"{counted(loops, 'loop')} dropped.")
        if repeats:
            notes.append(f"{counted(repeats, 'repeated or reversed edge')} merged.")
        self.notes = tuple(notes)
        self._aliases: Mapping[str, str] = {}
        self._chosen: int | None = None

    def __str__(self) -> str:
        return f"{self.name} ({len(self.vertices):,} vertices, {self.edge_count:,} edges)"

    def __repr__(self) -> str:
        return f"<{self}>"

    @property
    def edge_count(self) -> int:
        return len(self._edges[0])

    @cached_property
    def adjacency(self) -> Adjacency:
        from .adjacency import from_edges

        # Searches break ties by the order of neighbours. The labels' own order would bias them:
        # on a grid it moves the rumor centre by several steps.
        texts = self.vertices
        if set(map(type, texts)) != {str}:
            texts = [str(label_order(v) if type(v) is frozenset else v) for v in texts]
        digests = (sha256(text.encode("utf-8", "replace")).digest() for text in texts)
        first_bytes = np.fromiter(digests, "S8", len(texts))
        scrambled = np.argsort(first_bytes.view(">u8").astype(np.uint64))
        u, v = self._renumbered_edges(_inverse(scrambled))
        return from_edges(len(scrambled), scrambled[u], scrambled[v])

    def shuffled_adjacency(self, rng: np.random.Generator) -> Adjacency:
        """The graph with its vertices numbered at random, and neighbours in increasing order."""
        from .adjacency import from_edges

        size = len(self.vertices)
        return from_edges(size, *self._renumbered_edges(rng.permutation(size)))

    def _renumbered_edges(self, new_numbers: Integers) -> tuple[Integers, Integers]:
        u, v = self._edges
        return _distinct(new_numbers[u], new_numbers[v], len(new_numbers))

    @property
    def numbered_edges(self) -> Integers:
        """One row for each edge, with the places of its two ends in `vertices`."""
        return np.column_stack(self._edges)

    def has_same_edges(self, other: FiniteGraph) -> bool:
        """Whether the two graphs agree when the vertices of each are numbered in their order."""
        same_size = len(self.vertices) == len(other.vertices)
        return same_size and np.array_equal(self.numbered_edges, other.numbered_edges)

    def sample_balls(self, n: int, most: int) -> list[Integers]:
        """The ball sizes around up to `most` of the first n candidates, evenly spaced."""
        from .adjacency import ball_sizes_from

        sources = self.component[np.linspace(0, n - 1, min(n, most)).astype(int)]
        return [ball_sizes_from(self.adjacency, v) for v in sources]

    @cached_property
    def component_sizes(self) -> Integers:
        """The number of vertices in each component, from the largest down."""
        from scipy.sparse import coo_array, csgraph

        shape = (len(self.vertices),) * 2
        matrix = coo_array((np.ones(self.edge_count), self._edges), shape)
        return np.sort(np.bincount(csgraph.connected_components(matrix, directed=False)[1]))[::-1]

    def neighbors(self, v: Hashable) -> list[Any]:
        start, stop, target = self.adjacency
        i = self.number(v)
        return [self.vertices[w] for w in target[start[i] : stop[i]]]

    @property
    def center(self) -> Any:
        """The chosen vertex, or a central one of the largest component."""
        return self.vertices[self.component[0]]

    @property
    def has_chosen_center(self) -> bool:
        return self._chosen is not None

    @property
    def is_tree(self) -> bool:
        """Whether the centre's component has no cycle."""
        start, stop, _ = self.adjacency
        return (stop - start)[self.component].sum() == 2 * len(self.component) - 2

    def find(self, v: object) -> int:
        """The place of a label in `vertices`, or -1. A float such as 2.0 also finds 2."""
        try:
            return self._numbers[v]
        except (KeyError, TypeError):  # The second is for a value that has no hash.
            text = str(v)
        found = self._numbers_by_text.get(self._aliases.get(text, text), -1)
        if found < 0 and (whole := as_whole_number(text)) is not None:
            return self.find(whole)
        return found

    def number(self, v: Hashable) -> int:
        if (found := self.find(v)) < 0:
            raise InputError(self.lacks(v))
        return found

    def lacks(self, v: object) -> str:
        """A message that says v is not a vertex, and suggests what was meant."""

        def loosely(label: object) -> str:
            return str(label).casefold().strip().removesuffix(".0").lstrip("0")

        wanted = loosely(v)
        near = next((w for w in self.vertices if loosely(w) == wanted), None)
        if near is None:
            hint = f"labels look like {quoted(self.vertices[-1])}"
        else:
            hint = f"did you mean {quoted(near)}?"
        return f"{quoted(v)} is not a vertex of {self}; {hint}"

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return dict(zip(self.vertices, range(len(self.vertices)), strict=True))

    @cached_property
    def _numbers_by_text(self) -> dict[str, int]:
        """Finds a vertex by its label's text, since files and options give nothing but text."""
        if isinstance(self.vertices[0], str) and isinstance(self.vertices[-1], str):
            return self._numbers
        return {str(v): i for i, v in enumerate(self.vertices)}

    def around(self, v: Hashable) -> FiniteGraph:
        """The same graph with v as its centre."""
        _ = self.adjacency  # Built first, so that the two share it.
        graph = copy.copy(self)
        graph._chosen = self.number(v)
        for name in ("component", "layout"):
            vars(graph).pop(name, None)
        return graph

    @cached_property
    def component(self) -> Integers:
        """The numbers of the centre's component, in breadth-first order from the centre."""
        from .adjacency import central_vertex, search

        center = central_vertex(self.adjacency) if self._chosen is None else self._chosen
        return search(self.adjacency, center)[0]

    @cached_property
    def layout(self) -> tuple[Integers, Integers, int]:
        """An order of all the vertices, the depths in the centre's component, and a distance bound.

        The order is breadth first within each component, and starts with the centre's component.
        No two vertices of one component are farther apart than the bound.
        """
        from .adjacency import components, search

        own = self.component
        depths = search(self.adjacency, own[0])[1]
        reach = min(2 * int(depths[own[-1]]), len(own) - 1)
        if len(own) == len(depths):
            return own, depths[own], reach
        order, cuts, depth = components(self.adjacency)
        others = depths[order] < 0
        widths = np.minimum(2 * depth[order[cuts[1:] - 1]], np.diff(cuts) - 1)[others[cuts[:-1]]]
        return np.r_[own, order[others]], depths[own], max(reach, int(widths.max()))


def label_order(label: object) -> tuple[int, Any]:
    """Numbers by value, then text, then tuples by their parts, then anything else by its repr."""
    if isinstance(label, int | numbers.Real):
        return 0, label
    if isinstance(label, str):
        return 1, label
    if isinstance(label, tuple | frozenset):
        parts = map(label_order, label)
        return (2, tuple(parts)) if isinstance(label, tuple) else (3, sorted(parts))
    # An address differs from one run to the next, so such labels keep the order of the input.
    return 4, _ADDRESS.sub("", repr(label))


def counted(count: int, noun: str) -> str:
    return f"1 {noun} was" if count == 1 else f"{count:,} {noun}s were"


def matrix_listing(matrix: Any) -> tuple[list[int], Integers, list[str]]:
    """The labels, the edges and the notes of a SciPy sparse matrix."""
    if len(set(matrix.shape)) != 1 or matrix.ndim != 2:
        raise InputError(
            f"an adjacency matrix must be square, and this one is "
            f"{' by '.join(map(str, matrix.shape))}; list a bipartite graph's edges instead"
        )
    if matrix.shape[0] > MAX_VERTICES:
        raise InputError(f"a graph may have {MAX_VERTICES:,} vertices at most")
    entries = matrix.tocoo()
    present = entries.data != 0
    ends = np.c_[entries.row, entries.col][present].astype(np.int64)
    forward, backward = (np.sort(ends @ weights) for weights in ([1 << 32, 1], [1, 1 << 32]))
    symmetric = np.array_equal(forward, backward)
    notes = _ignored(directed=not symmetric, weighted=(entries.data[present] != 1).any())
    if zeros := len(present) - len(ends):
        notes.append(f"{counted(zeros, 'stored zero')} taken as no edge.")
    if symmetric:  # Each edge has two entries, which must not be reported as a repeat.
        ends = ends[ends[:, 0] <= ends[:, 1]]
    return list(range(matrix.shape[0])), ends, notes


def _pair_listing(edges: Any) -> tuple[list[Any], Integers, list[str]]:
    networkx, notes = hasattr(edges, "is_multigraph"), []
    if networkx:
        weighted = any(data for *_, data in edges.edges(data=True))
        notes = _ignored(directed=edges.is_directed(), weighted=weighted)
    try:
        listed = edges.edges() if networkx else edges
        listed = listed.tolist() if isinstance(listed, np.ndarray) else listed
        ends = [end for u, v in map(_pair, listed) for end in (u, v)]
        labels = edges if networkx else dict.fromkeys(ends)
        index = {v: i for i, v in enumerate(labels)}
    except (TypeError, ValueError):
        raise InputError(
            "a graph must be pairs of labels, a networkx graph or a SciPy sparse matrix"
        ) from None
    return list(index), np.fromiter(map(index.__getitem__, ends), np.int64).reshape(-1, 2), notes


def _ignored(*, directed: bool, weighted: bool) -> list[str]:
    notes = []
    if directed:
        notes.append(DIRECTED)
    if weighted:
        notes.append(WEIGHTED)
    return notes


def _pair(edge: Any) -> Any:
    if isinstance(edge, str):  # Otherwise "ab" would be read as an edge from a to b.
        raise TypeError
    return edge


def _distinct(u: Integers, v: Integers, size: int) -> tuple[Integers, Integers]:
    """Each edge once, ordered by its higher end and then by its lower."""
    keys = np.sort(np.maximum(u, v) * size + np.minimum(u, v))
    return np.divmod(keys[np.diff(keys, prepend=-1) != 0], size)


def _inverse(permutation: Integers | list[int]) -> Integers:
    inverse = np.empty(len(permutation), np.int64)
    inverse[permutation] = np.arange(len(permutation))
    return inverse
