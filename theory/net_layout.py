"""A periodic graph laid out for searching: near its barycentric placement, in a compact basis."""

import math
from typing import Any, NamedTuple

import numpy as np
from flint import fmpz_mat
from numba import njit
from numpy.typing import NDArray

Array = NDArray[np.int64]

SCALE = 64
MAX_RADIUS = 60_000


class Ball(NamedTuple):
    """The distances plus 1 in a box of cells, and 0 beyond the radius. The last axis is fastest."""

    marks: NDArray[np.uint16]
    low: Array
    shape: tuple[int, ...]
    strides: Array
    spheres: list[int]


class Layout:
    """Arcs run both ways and are sorted by tail. The user's cell c of v is basis c + offsets[v]."""

    def __init__(self, edges: Array) -> None:
        self.edges, self.n, self.d = edges, int(edges[:, :2].max()) + 1, edges.shape[1] - 2
        arcs = np.r_[edges, np.c_[edges[:, 1], edges[:, 0], -edges[:, 2:]]]
        arcs = arcs[np.argsort(arcs[:, 0], kind="stable")]
        self.tails, self.heads, shifts = arcs[:, 0].copy(), arcs[:, 1].copy(), arcs[:, 2:]
        self.first = np.searchsorted(self.tails, np.arange(self.n + 1))

        laplacian, pull = np.zeros((self.n, self.n)), np.zeros((self.n, self.d))
        np.add.at(laplacian, (self.tails, self.heads), -1)
        np.add.at(pull, self.tails, shifts)
        laplacian[np.diag_indices(self.n)] += np.diff(self.first)
        laplacian[0, 0] += 1  # The pulls sum to 0, so this pins vertex 0 to the origin.
        places = np.linalg.solve(laplacian, pull)

        moves = places[self.heads] + shifts - places[self.tails]
        spread = np.linalg.qr(moves, mode="r")
        rows = np.rint(spread.T * (2**40 / np.abs(spread).max())).astype(np.int64)
        basis = fmpz_mat(rows.tolist()).lll(transform=True)[1]
        self.basis, self.inverse = _array(basis), _array(basis.inv().numer_denom()[0])
        places = places @ self.basis.T
        self.offsets = np.rint(places).astype(np.int64)
        self.places = places - self.offsets
        self.shifts = shifts @ self.basis.T + self.offsets[self.heads] - self.offsets[self.tails]
        self.moves = moves @ self.basis.T
        self.metric = np.linalg.inv(np.linalg.qr(self.moves, mode="r"))
        """Coordinates times this are Euclidean ones, in which every symmetry is an isometry."""

    def inward(self, rows: Array) -> Array:
        """Rows of a vertex and its cell, from the user's coordinates."""
        return np.c_[rows[:, 0], rows[:, 1:] @ self.basis.T + self.offsets[rows[:, 0]]]

    def outward(self, rows: Array) -> Array:
        return np.c_[rows[:, 0], (rows[:, 1:] - self.offsets[rows[:, 0]]) @ self.inverse.T]

    def ball(self, roots: Array, radius: int, megabytes: int) -> Ball | None:
        """Search to this radius, if that fits in memory."""
        if radius > MAX_RADIUS:
            return None
        low, high = _reach(self.n, self.tails, self.heads, self.shifts, roots, radius)
        shape = tuple((high - low + 1).tolist())
        if 2 * self.n * math.prod(shape) > megabytes * 10**6:
            return None
        strides = self.n * np.cumprod([1, *shape[:0:-1]])[::-1]
        marks = np.zeros(self.n * math.prod(shape), np.uint16)
        jumps = self.shifts @ strides + self.heads - self.tails
        starts = (roots[:, 1:] - low) @ strides + roots[:, 0]
        spheres = _search(marks, self.first, self.heads, jumps, starts, roots[:, 0].copy(), radius)
        return Ball(marks, low, shape, strides, spheres.tolist())


def _array(matrix: Any) -> Array:
    return np.array([[int(a) for a in row] for row in matrix.tolist()])


@njit(cache=True, nogil=True)
def _reach(
    n: int, tails: Array, heads: Array, shifts: Array, roots: Array, radius: int
) -> tuple[Array, Array]:
    """The least and greatest of each coordinate, over all walks of at most `radius` steps."""
    ends = np.zeros((2, shifts.shape[1]), np.int64)
    for side, axis in np.ndindex(ends.shape):
        sign, best = 2 * side - 1, np.full(n, -(1 << 60))
        for root in roots:
            best[root[0]] = max(best[root[0]], sign * root[1 + axis])
        before = best.copy()
        for _ in range(radius):
            for arc in range(len(tails)):
                farther = before[tails[arc]] + sign * shifts[arc, axis]
                best[heads[arc]] = max(best[heads[arc]], farther)
            for v in range(n):
                before[v] = best[v]
        ends[side, axis] = sign * best.max()
    return ends[0], ends[1]


@njit(cache=True, nogil=True)
def _search(
    marks: NDArray, first: Array, heads: Array, jumps: Array, rim: Array, kinds: Array, radius: int
) -> Array:
    degree, spheres = np.diff(first).max(), np.zeros(radius + 1, np.int64)
    marks[rim], spheres[0] = 1, len(rim)
    outer, outer_kinds = np.empty(1, np.int64), np.empty(1, np.int64)
    for r in range(radius):
        found = 0
        for i in range(spheres[r]):
            if found + degree >= len(outer):
                outer = np.concatenate((outer, np.empty(len(outer) + degree, np.int64)))
                outer_kinds = np.concatenate((outer_kinds, np.empty_like(outer)))[: len(outer)]
            for arc in range(first[kinds[i]], first[kinds[i] + 1]):
                # Written always and kept sometimes, since a branch here would be unpredictable.
                z = np.uint64(rim[i] + jumps[arc])
                outer[found], outer_kinds[found], old = z, heads[arc], marks[z]
                marks[z] = old + (old == 0) * (r + 2)
                found += old == 0
        spheres[r + 1] = found
        rim, outer, kinds, outer_kinds = outer, rim.copy() if r == 0 else rim, outer_kinds, kinds
    return spheres
