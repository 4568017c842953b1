"""Trees with finitely many cone types. A vertex's cone is the subtree that hangs from it."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

from flint import fmpz_mat, fmpz_poly

from ..errors import InputError, quoted
from ..exact.decimals import Scalar
from ..exact.inputs import whole_number
from ..series.rational import RationalSeries
from .base import Topology, Vertex
from .tree import path_distance

MAX_TYPES, MAX_CHILDREN = 200, 10_000
_MOST_CLASSES = 60

View = tuple[int, ...]
"""The sorted numbers of the cones that hang from a vertex. Equal views are isomorphic trees."""


class ConeTree(Topology):
    """A rooted tree in which each vertex has a type that determines its children's types.

    Its growth is proved. A vertex is written as its path of child numbers from the root.

    Parameters
    ----------
    children
        For each type, the list of its children's types. The root has the first type.
    name
        The name that results show.

    Examples
    --------
    >>> ConeTree({"a": ["a", "b"], "b": ["a"]}).sphere.terms(6)
    [1, 2, 3, 5, 8, 13]
    """

    detour = 0

    def __init__(self, children: Mapping[Any, Sequence[Hashable]], name: str = "") -> None:
        if not isinstance(children, Mapping) or not 1 <= len(children) <= MAX_TYPES:
            raise InputError(f"a cone tree needs a dict of 1 to {MAX_TYPES} types")
        numbers, self._children = {kind: i for i, kind in enumerate(children)}, []
        for kind, listed in children.items():
            if not isinstance(listed, Sequence) or len(listed) > MAX_CHILDREN:
                raise InputError(f"type {quoted(kind)} needs a list of at most 10,000 children")
            if unknown := [child for child in listed if child not in list(numbers)]:
                raise InputError(f"type {quoted(unknown[0])} has no list of children")
            self._children.append([numbers[child] for child in listed])
        self.name, self.center = name or f"cone tree({len(children)} types)", ()
        if self._cones[0].bottom == 1:
            raise InputError(f"{self} is finite, and growth needs an infinite graph")
        # Split the types until those that share a number have isomorphic cones.
        self._number, self._views = [0] * len(numbers), {}
        for _ in range(len(numbers) + 1):
            views = [self._view(kind) for kind in range(len(numbers))]
            firsts = {view: i for i, view in reversed(list(enumerate(views)))}
            self._number, self._views = [firsts[view] for view in views], firsts

    def __str__(self) -> str:
        return self.name

    def neighbors(self, v: Vertex) -> list[Vertex]:
        """The children in order, then the parent."""
        children = [(*v, i) for i in range(len(self._children[self._type(v)]))]
        return [*children, v[:-1]] if v else children

    def distance(self, u: Vertex, v: Vertex) -> int:
        return path_distance(u, v)

    def vertex(self, value: Vertex) -> Vertex:
        path, kind = tuple(value) if isinstance(value, list | tuple) else (value,), 0
        for i in path:
            if i not in range(len(self._children[kind])):
                raise InputError(f"{quoted(value)} is not a path of children from the root")
            kind = self._children[kind][int(i)]
        return tuple(map(int, path))

    @property
    def knows_every_class(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return len(self._classes) <= _MOST_CLASSES

    def class_of(self, v: Vertex) -> Vertex:
        return self._classes.get(self._all_around(v), v)

    def ball_by_class(self, radius: int) -> dict[Vertex, tuple[int, int]]:
        if not self.knows_every_class:
            return {}
        # In a tree, walks that never turn back count the vertices. Their states are the edges.
        edges = {self.edge_class_of(v, u): (v, u) for v, u in self.edge_classes}
        states = {
            key: i for i, key in enumerate([*edges, *map(self._tally, self._classes.values())])
        }
        step, start = fmpz_mat(len(states), len(states)), fmpz_mat(1, len(states))
        start[0, states[self._tally(self.center)]] = 1
        for u in self.neighbors(self.center):
            start[0, states[self.edge_class_of(self.center, u)]] += 1
        for key, (v, u) in edges.items():
            step[states[key], states[self._tally(u)]] = 1
            for w in set(self.neighbors(u)) - {v}:
                step[states[key], states[self.edge_class_of(u, w)]] += 1
        for i in range(len(edges), len(states)):
            step[i, i] = 1
        counts = start * step**radius
        sizes = {v: int(counts[0, states[self._tally(v)]]) for v in self._classes.values()}
        return {v: (size, size) for v, size in sizes.items()}

    def _tally(self, v: Vertex) -> Hashable:
        """The state that counts the vertices in v's class, in the matrix of `ball_by_class`."""
        return (self.class_of(v),)

    def _representatives(self) -> list[Vertex]:
        if self.knows_every_class:
            return list(self._classes.values())
        return list({self._type(v): v for v in reversed(self._classes.values())}.values())[::-1]

    def edge_class_of(self, v: Vertex, u: Vertex) -> Hashable:
        return self.class_of(v), self.class_of(u)

    def _spheres(self, roots: tuple[Vertex, ...]) -> RationalSeries:
        """Split the tree into the finite paths that lead to the roots, and whole cones on those."""
        core, total = {root[:i] for root in roots for i in range(len(root) + 1)}, RationalSeries(0)
        for w in core:
            children = enumerate(self._children[self._type(w)])
            outside = Counter(kind for i, kind in children if (*w, i) not in core)
            hanging = sum(
                (self._cones[kind] * [0, k] for kind, k in outside.items()), RationalSeries(1)
            )
            total += hanging * [*[0] * min(self.distance(w, root) for root in roots), 1]
        return total

    @cached_property
    def _cones(self) -> list[RationalSeries]:
        """The series of each type's cone. If M counts children by type, then C = 1 + x M C."""
        size = len(self._children)
        M = fmpz_mat([[listed.count(kind) for kind in range(size)] for listed in self._children])
        levels = [fmpz_mat([[1]] * size)]
        while len(levels) < size:
            levels.append(M * levels[-1])
        bottom = fmpz_poly(M.charpoly().coeffs()[::-1])
        return [RationalSeries.from_terms([c[i, 0] for c in levels], bottom) for i in range(size)]

    @cached_property
    def _classes(self) -> dict[View, Vertex]:
        """The first vertex found with each view. The search ends if there are too many views."""
        classes: dict[View, Vertex] = {self._all_around(()): ()}
        queue = list(classes.values())
        for v in queue:
            children = self._children[self._type(v)]
            for u in ((*v, children.index(kind)) for kind in dict.fromkeys(children)):
                if (
                    len(classes) <= _MOST_CLASSES
                    and classes.setdefault(self._all_around(u), u) == u
                ):
                    queue.append(u)
        return classes

    def _all_around(self, v: Vertex) -> View:
        """The view from v in all directions, with the part above v counted as one more cone.

        It depends only on the types along the path to v, so it is cached by those.
        """
        kinds = tuple(accumulate(v, lambda kind, i: self._children[kind][i], initial=0))
        if kinds not in self._seen_along:
            view = self._view(0)
            for kind in kinds[1:]:
                (rest := list(view)).remove(self._number[kind])
                up = self._views.setdefault(tuple(rest), len(self._number) + len(self._views))
                view = tuple(sorted((up, *self._view(kind))))
            self._seen_along[kinds] = view
        return self._seen_along[kinds]

    @cached_property
    def _seen_along(self) -> dict[tuple[int, ...], View]:
        return {}

    def _view(self, kind: int) -> View:
        return tuple(sorted(self._number[child] for child in self._children[kind]))

    def _type(self, v: Vertex) -> int:
        kind = 0
        for i in v:
            kind = self._children[kind][i]
        return kind


def biregular_tree(first: Scalar, second: Scalar) -> ConeTree:
    """Build the tree whose vertices alternate between two degrees.

    Parameters
    ----------
    first
        The degree of the centre, and of every vertex at an even distance from it.
    second
        The degree of the other vertices.

    Returns
    -------
    ConeTree

    Examples
    --------
    >>> biregular_tree(3, 4).sphere.terms(4)
    [1, 3, 9, 18]
    """
    a, b = (whole_number(k, "each degree", 2, MAX_CHILDREN) for k in (first, second))
    types = {"root": ["b"] * a, "b": ["a"] * (b - 1), "a": ["b"] * (a - 1)}
    return ConeTree(types, f"biregular:{a},{b}")
