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

from .errors import Undecided
from .net_layout import Array, Layout

Point = tuple[int, ...]


class Polytope:
    """Of all arcs, or of a strongly connected set of them, whose polytope may be flat."""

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
            # The whole polytope is symmetric about 0, so half of its planes speak for the rest.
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
        potential = np.zeros(n, np.int64)
        _gaining_cycle(tails, heads, gains, potential)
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
        speeds = np.full(len(directions), -steepest) if planes is None else -planes[:, -1]
        found = _fastest_cycles(n, *self._graph, np.ascontiguousarray(directions), speeds)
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
                planes = np.r_[planes, -planes]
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


def _hull(points: Array, metric: Any) -> tuple[Array, Array]:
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
    return corners, planes[planes.any(axis=1)]


def _mirror(point: Point) -> Point:
    return (*(-a for a in point[:-1]), point[-1])


@njit(cache=True, nogil=True)
def _gaining_cycle(tails: Array, heads: Array, gains: Array, potential: Array) -> Array:
    """The arcs of a cycle with a positive gain. If there is none, no arc beats `potential`."""
    via, walked = np.full(len(potential), -1), np.empty(len(potential), np.int64)
    while True:
        settled = True
        for arc in range(len(tails)):
            if potential[tails[arc]] + gains[arc] > potential[heads[arc]]:
                potential[heads[arc]], via[heads[arc]] = potential[tails[arc]] + gains[arc], arc
                settled = False
        if settled:
            return via[:0]
        walked[:] = -1
        for start in range(len(potential)):
            v = start
            while walked[v] < 0 and via[v] >= 0:
                walked[v], v = start, tails[via[v]]
            if walked[v] == start:
                cycle = [via[v]]
                while tails[cycle[-1]] != v:
                    cycle.append(via[tails[cycle[-1]]])
                return np.array(cycle)


@njit(cache=True, nogil=True)
def _fastest_cycles(
    n: int, tails: Array, heads: Array, shifts: Array, directions: Array, speeds: Array
) -> Array:
    """For each direction, the shift and length of the fastest cycle if it beats the speed, or 0."""
    d = shifts.shape[1]
    found, progress = np.zeros((len(speeds), d + 1), np.int64), np.empty(len(tails), np.int64)
    for i in range(len(speeds)):
        for arc in range(len(tails)):
            progress[arc] = 0
            for j in range(d):
                progress[arc] += shifts[arc, j] * directions[i, j]
        gains = progress - speeds[i]
        while True:
            cycle = _gaining_cycle(tails, heads, gains, np.zeros(n, np.int64))
            if not len(cycle):
                break
            gains = progress * len(cycle) - progress[cycle].sum()
            found[i, :d], found[i, d] = shifts[cycle].sum(axis=0), len(cycle)
    return found
