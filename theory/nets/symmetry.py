"""The symmetries of a periodic graph that keep its lattice, found from its barycentric placement.

Floats propose each one, and integers confirm that it takes edges to edges. A symmetry that is
missed only leaves a class split in two.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from .layout import Array, Layout

_NEAR = 1e-7
_MOST_MAPS = 4000


class Orbits(NamedTuple):
    """The number of the first vertex or arc in each one's class. An arc is (tail, head, shift)."""

    of_vertex: list[int]
    of_arc: dict[tuple[int, ...], int]
    arcs: list[tuple[int, ...]]


def orbits(layout: Layout) -> Orbits:
    n, places, tails, heads = layout.n, layout.places, layout.tails, layout.heads
    numbers = {arc: i for i, arc in enumerate(_rows(tails, heads, layout.shifts))}
    tree = KDTree(_wrap(places), boxsize=1)
    # A symmetry keeps the lengths of a vertex's edges.
    lengths = np.bincount(tails, np.linalg.norm(layout.moves @ layout.metric, axis=1))
    alike = np.flatnonzero(np.abs(lengths - lengths[0]) < _NEAR)
    vertex_class, arc_class = np.arange(n), np.arange(len(tails))
    for matrix in _linear_maps(layout):
        turned = (places - places[0]) @ matrix
        probe = _wrap(turned[:: n // 4 + 1] + places[alike, None])
        for target in alike[(tree.query(probe)[0] < _NEAR).all(axis=1)]:
            moved = turned + places[target]
            images = np.asarray(tree.query(_wrap(moved))[1])
            cells = np.rint(moved - places[images]).astype(np.int64)
            shifts = layout.shifts @ matrix + cells[heads] - cells[tails]
            arcs = [numbers.get(arc, -1) for arc in _rows(images[tails], images[heads], shifts)]
            if min(arcs) >= 0 and len(set(images.tolist())) == n:
                vertex_class, arc_class = _join(vertex_class, images), _join(arc_class, arcs)
                if (matrix != np.eye(layout.d)).any():
                    break  # The others differ from this one by a translation.
        if not arc_class.any():
            break
    shifts = (layout.shifts - layout.offsets[heads] + layout.offsets[tails]) @ layout.inverse.T
    outer = _rows(tails, heads, shifts)
    return Orbits(vertex_class.tolist(), dict(zip(outer, arc_class.tolist(), strict=True)), outer)


def _linear_maps(layout: Layout) -> Iterator[Array]:
    """The identity, and unimodular maps that take d chosen edges to others at the same angles."""
    d = layout.d
    yield np.eye(d, dtype=np.int64)
    moves = layout.moves[np.unique(layout.moves.round(6), axis=0, return_index=True)[1]]
    vectors = moves @ layout.metric
    chosen, rest = [], vectors
    for _ in range(d):
        chosen.append(int((rest**2).sum(1).argmax()))
        unit = rest[chosen[-1]] / np.linalg.norm(rest[chosen[-1]])
        rest = rest - np.outer(rest @ unit, unit)
    gram, squares = vectors[chosen] @ vectors[chosen].T, (vectors**2).sum(1)
    images: list[list[int]] = [[]]
    for k in range(d):
        options = np.flatnonzero(np.abs(squares - gram[k, k]) < _NEAR)
        images = [
            [*start, i]
            for start in images
            for i in options[
                (np.abs(vectors[options] @ vectors[start].T - gram[k, :k]) < _NEAR).all(1)
            ]
        ][:_MOST_MAPS]
    maps = np.linalg.inv(moves[chosen]) @ moves[images]
    whole = np.rint(maps).astype(np.int64)
    fits = (np.abs(maps - whole) < 1e-5).all(axis=(1, 2)) & (
        np.abs(np.linalg.det(whole)).round() == 1
    )
    yield from np.random.default_rng(0).permutation(whole[fits])  # A few then generate the rest.


def _join(classes: Array, images: Array | list[int]) -> Array:
    """Merge each element's class with its image's, and name each class by its first element."""
    size = len(classes)
    if (classes == classes[images]).all():
        return classes
    links = csr_array((np.ones(size), (classes, classes[images])), shape=(size, size))
    labels = connected_components(links, directed=False)[1][classes]
    _, firsts, numbers = np.unique(labels, return_index=True, return_inverse=True)
    return firsts[numbers]


def _rows(tails: Array, heads: Array, shifts: Array) -> list[tuple[int, ...]]:
    return list(map(tuple, np.c_[tails, heads, shifts].tolist()))


def _wrap(places: np.ndarray) -> np.ndarray:
    return places % 1 % 1  # The first remainder of a tiny negative number is 1.
