"""The growth polytope of a periodic graph: the hull of shift / length over the cell's cycles.

A point is a tuple (shift..., length) in lowest terms. A plane is an integer vector whose product
with every point is at most 0. Floats propose the hull's faces, and an integer search for a faster
cycle confirms each one.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np
from flint import fmpz_mat
from numba import njit
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull

from ..errors import Undecided
from .layout import Array, Layout

Point = tuple[int, ...]


class Polytope:
    """The growth polytope of the whole graph, or of a strongly connected set of its `arcs`.

    In the second case the polytope may have fewer dimensions than the space.
    """

    def __init__(self, layout: Layout, arcs: Array | None = None) -> None:
        self.layout, self._whole = layout, arcs is None
        self.arcs = np.arange(len(layout.tails)) if arcs is None else arcs
        self._graph = (layout.tails[self.arcs], layout.heads[self.arcs], layout.shifts[self.arcs])
        d = layout.d
        directions = list(product((1, 0, -1), repeat=d))[: 3**d // 2] if self._whole else [(0,) * d]
        points = self._beyond(np.array(directions), None)
        axes = self._span(points)
        tried: set[Point] = set()
        while True:
            listed = np.array(sorted(points))
            corners, faces = _hull(listed[:, [*axes, d]], layout.metric if self._whole else None)
            planes = np.zeros((len(faces), d + 1), np.int64)
            planes[:, [*axes, d]] = faces
            self.planes: set[Point] = set(map(tuple, planes.tolist()))
            # The whole polytope is symmetric about 0, so only half of its planes need a test.
            fresh = {max(p, _mirror(p)) if self._whole else p for p in self.planes} - tried
            tried, planes = tried | fresh, np.array(list(fresh))
            if not fresh or not (more := self._beyond(planes[:, :-1], planes)):
                break
            points |= more
        self.corners: list[Point] = list(map(tuple, listed[corners].tolist()))

    @cached_property
    def parts(self) -> dict[Point, list["Polytope"]]:
        """For each face, the polytopes of the strongly connected sets of arcs that attain it."""
        return {plane: list(self._parts_on(plane)) for plane in sorted(self.planes)}

    def inner_corners(self) -> set[Point]:
        """The corners of the parts, of their parts, and so on."""
        if len(self.corners) <= 2 and not self._whole:
            return set(self.corners)
        parts = (part for found in self.parts.values() for part in found)
        return set(self.corners).union(*(part.inner_corners() for part in parts))

    def _parts_on(self, plane: Point) -> Iterator["Polytope"]:
        n, (tails, heads, shifts) = self.layout.n, self._graph
        gains = shifts @ np.array(plane[:-1]) + plane[-1]
        _gaining_cycle(tails, heads, gains, work := np.empty((3, n), np.int64))
        potential = work[0]
        tight = np.flatnonzero(potential[tails] + gains == potential[heads])
        graph = csr_array((np.ones(len(tight)), (tails[tight], heads[tight])), shape=(n, n))
        part = connected_components(graph, connection="strong")[1]
        tight = tight[part[tails[tight]] == part[heads[tight]]]
        for label in np.unique(part[tails[tight]]):
            yield Polytope(self.layout, self.arcs[tight[part[tails[tight]] == label]])

    def _beyond(self, directions: Array, planes: Array | None) -> set[Point]:
        """The farthest point in each direction, if it is beyond that direction's plane."""
        n, shifts = self.layout.n, self._graph[2]
        steepest = int(np.abs(directions).max()) * int(np.abs(shifts).sum(1).max()) + 1
        if steepest * (n + 1) * (len(shifts) + 1) * (n + 2) > 2**61:
            raise Undecided("the growth polytope's numbers are too large")
        if planes is None:
            planes = np.column_stack([directions, np.full(len(directions), steepest)])
        found, work = np.zeros_like(planes), np.empty((3, n), np.int64)
        _fastest_cycles(*self._graph, planes, np.empty(len(shifts), np.int64), work, found)
        points = {lowest_terms(point) for point in found.tolist() if point[-1]}
        return points | set(map(_mirror, points)) if self._whole else points

    def _span(self, points: set[Point]) -> list[int]:
        """Add points until they span the polytope. Return axes that are independent on it."""
        d = self.layout.d
        while True:
            matrix = fmpz_mat([[p[-1], *p[:-1]] for p in points])
            echelon, _, rank = matrix.rref()
            if rank <= d:
                kernel = np.array(
                    matrix.nullspace()[0].transpose().tolist()[: d + 1 - rank], object
                )
                planes = np.array([lowest_terms(row) for row in np.roll(kernel, -1, axis=1)])
                planes = np.ascontiguousarray(np.r_[planes, -planes])
                if more := self._beyond(planes[:, :-1], planes):
                    points |= more
                    continue
            return [next(j for j in range(d) if echelon[i, j + 1]) for i in range(1, rank)]


def lowest_terms(point: Iterable[Any]) -> Point:
    entries = [int(a) for a in point]
    common = math.gcd(*entries)
    return tuple(a // common for a in entries)


def planes_through(simplices: Array) -> Array:
    """For each k points in k dimensions, the integer vector that is orthogonal to them."""
    k = simplices.shape[1]
    minors = [simplices[:, :, list(columns)] for columns in combinations(range(k + 1), k)]
    normals = np.rint(np.linalg.det(np.array(minors[::-1]))).T * (-1) ** np.arange(k + 1)
    if np.abs(normals).max() * np.abs(simplices).max() > 2**45:
        raise Undecided("the growth polytope's numbers are too large")
    normals = normals.astype(np.int64)
    return normals // np.maximum(np.gcd.reduce(normals, axis=1), 1)[:, None]


def _hull(points: Array, metric: np.ndarray | None) -> tuple[Array, Array]:
    """Which of these spanning points are corners, and the planes of the faces."""
    places, k = points[:, :-1] / points[:, -1:], points.shape[1] - 1
    if k == 0:
        return np.zeros(1, np.int64), np.zeros((0, 1), np.int64)
    if k == 1:
        corners = np.array([places.argmin(), places.argmax()])
        faces = corners[:, None]
    else:
        hull = ConvexHull(places if metric is None else places @ metric)
        corners, faces = hull.vertices, hull.simplices
    planes = planes_through(points[faces])
    planes *= -np.sign(planes @ points.sum(0))[:, None]
    return corners.astype(np.int64), planes[planes.any(axis=1)]


def _mirror(point: Point) -> Point:
    return (*(-a for a in point[:-1]), point[-1])


@njit(cache=True, nogil=True)
def _gaining_cycle(tails: Array, heads: Array, gains: Array, work: Array) -> Any:
    """A vertex on a cycle with a positive gain, or -1, by Bellman and Ford's method.

    work[1] has the arc into each vertex. Without such a cycle, no arc beats the potential work[0].
    """
    potential, via, walked = work[0], work[1], work[2]
    for v in range(len(via)):
        potential[v], via[v] = 0, -1
    while True:
        settled = True
        for arc in range(len(tails)):
            if potential[tails[arc]] + gains[arc] > potential[heads[arc]]:
                potential[heads[arc]], via[heads[arc]] = potential[tails[arc]] + gains[arc], arc
                settled = False
        if settled:
            return -1
        for v in range(len(via)):
            walked[v] = -1
        for start in range(len(via)):
            v = start
            while walked[v] < 0 and via[v] >= 0:
                walked[v], v = start, tails[via[v]]
            if walked[v] == start:
                return v


@njit(cache=True, nogil=True)
def _fastest_cycles(
    tails: Array,
    heads: Array,
    shifts: Array,
    planes: Array,
    gains: Array,
    work: Array,
    found: Array,
) -> None:
    """For each plane, the shift and length of the cycle farthest beyond it, or else zeros."""
    d = shifts.shape[1]
    for i in range(len(planes)):
        distance, length = -planes[i, d], 1
        while True:
            for arc in range(len(tails)):
                gains[arc] = -distance
                for j in range(d):
                    gains[arc] += length * shifts[arc, j] * planes[i, j]
            v = start = _gaining_cycle(tails, heads, gains, work)
            if start < 0:
                break
            distance = length = 0
            while v != start or not length:
                for j in range(d):
                    found[i, j] = shifts[work[1, v], j] + (found[i, j] if length else 0)
                    distance += shifts[work[1, v], j] * planes[i, j]
                v, length = tails[work[1, v]], length + 1
            found[i, d] = length
