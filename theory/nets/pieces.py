"""The connected pieces of a periodic graph: interwoven nets, or layers and chains side by side."""

import math
import operator
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from flint import fmpz_mat

from ..topologies.search import shells

Shift = tuple[int, ...]
Edge = tuple[Hashable, Hashable, Shift]
Arcs = dict[Hashable, dict[tuple[Hashable, Shift], None]]
"""For each label, its neighbours' labels and shifts, in the order of the edges."""

# RCSR also tells nets apart by ten spheres. The other limit keeps a dense net's search short.
_COMPARED_SPHERES, _COMPARED_VERTICES = 10, 3000


def arcs_of(edges: Iterable[Edge]) -> Arcs:
    arcs: Arcs = {}
    for u, v, shift in edges:
        arcs.setdefault(u, {})[v, shift] = None
        arcs.setdefault(v, {})[u, reverse(shift)] = None
    return arcs


def reverse(shift: Shift) -> Shift:
    return tuple(-a for a in shift)


def neighbors(arcs: Arcs, v: tuple) -> list[tuple]:
    """A vertex is its label followed by its cell."""
    return [(w, *map(int.__add__, v[1:], shift)) for w, shift in arcs[v[0]]]


def first_spheres(arcs: Arcs, label: Hashable) -> Iterator[int]:
    """The sizes of the first few spheres around a label, from radius 1."""
    search = shells(partial(neighbors, arcs), {(label, *_cell_0(arcs)): 0}, _COMPARED_VERTICES)
    return map(len, islice(search, 1, _COMPARED_SPHERES + 1))


def _cell_0(arcs: Arcs) -> Shift:
    _, shift = next(iter(next(iter(arcs.values()))))
    return (0,) * len(shift)


class Piece:
    """The vertices that can be reached from one label in cell 0.

    A spanning tree of the labels puts each in one of `cells`, within `depth` steps. Every other
    edge closes a loop of labels, which ends in another cell. The loops generate the translations
    that keep the piece, and `basis` is their Hermite normal form.
    """

    def __init__(self, arcs: Arcs, start: Hashable) -> None:
        self._arcs, self.start = arcs, start
        origin = _cell_0(arcs)
        self._ambient = len(origin)
        self.cells: dict[Hashable, Shift] = {start: origin}
        queue, loops = [(start, 0)], set()
        for u, steps in queue:
            for v, shift in arcs[u]:
                if v in self.cells:
                    loops.add(self._loop(u, v, shift))
                else:
                    self.cells[v] = tuple(map(int.__add__, self.cells[u], shift))
                    queue.append((v, steps + 1))
        self.depth = queue[-1][1]
        form = fmpz_mat(list(map(list, loops))).hnf().tolist()
        self.basis = [tuple(map(int, row)) for row in form if any(row)]

    @property
    def copies(self) -> float:
        """How many pieces have these labels: the index of the basis among all translations."""
        if len(self.basis) < self._ambient:
            return math.inf
        return math.prod(row[i] for i, row in enumerate(self.basis))

    def edges(self, whole: Iterable[Edge]) -> list[Edge]:
        """Those of the whole graph's edges that are in the piece, with shifts along its basis."""
        own = (edge for edge in whole if edge[0] in self.cells)
        return [(u, v, self._along_basis(self._loop(u, v, shift))) for u, v, shift in own]

    def resembles(self, other: "Piece") -> bool:
        """Whether this may be a copy of the other: some vertex has the first spheres of its start.

        False is certain. True is not a proof that the two are isomorphic.
        """
        if len(self.basis) != len(other.basis):
            return False
        wanted = list(first_spheres(other._arcs, other.start))
        candidates = (first_spheres(self._arcs, label) for label in self.cells)
        return any(all(map(operator.eq, wanted, spheres)) for spheres in candidates)

    def _loop(self, u: Hashable, v: Hashable, shift: Shift) -> Shift:
        return tuple(a + s - b for a, s, b in zip(self.cells[u], shift, self.cells[v], strict=True))

    def _along_basis(self, loop: Sequence[int]) -> Shift:
        coefficients = []
        for row in self.basis:
            pivot = next(i for i, a in enumerate(row) if a)
            coefficients.append(times := loop[pivot] // row[pivot])
            loop = [a - times * b for a, b in zip(loop, row, strict=True)]
        return tuple(coefficients)


def pieces(arcs: Arcs) -> list[Piece]:
    """One piece for each set of labels that are joined. The first label's comes first."""
    found, reached = [], set()
    for label in arcs:
        if label not in reached:
            found.append(piece := Piece(arcs, label))
            reached.update(piece.cells)
    return found
