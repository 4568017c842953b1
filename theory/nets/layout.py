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
_BITS = 12


class Ball(NamedTuple):
    """The result of a search, as a flat array over a box of cells whose last axis varies fastest.

    A vertex's mark is its distance plus 1, or 0 if it lies beyond the radius.
    """

    marks: NDArray[np.uint16]
    low: Array
    shape: tuple[int, ...]
    strides: Array
    spheres: list[int]


class Layout:
    """A periodic graph in coordinates that keep its balls within a small box of cells.

    Each edge is stored as two *arcs*, one in each direction, sorted by their tails. The vertex v of
    the user's cell c lies in the cell basis c + offsets[v] here.
    """

    def __init__(self, edges: Array) -> None:
        self.edges, self.n, self.d = edges, int(edges[:, :2].max()) + 1, edges.shape[1] - 2
        arcs = np.r_[edges, np.c_[edges[:, 1], edges[:, 0], -edges[:, 2:]]]
        arcs = arcs[np.argsort(arcs[:, 0], kind="stable")]
        self.tails, self.heads, shifts = arcs[:, 0].copy(), arcs[:, 1].copy(), arcs[:, 2:]
        self.first = np.searchsorted(self.tails, np.arange(self.n + 1))
        self.degree = int(np.diff(self.first).max())

        laplacian, pull = np.zeros((self.n, self.n)), np.zeros((self.n, self.d))
        np.add.at(laplacian, (self.tails, self.heads), -1)
        np.add.at(pull, self.tails, shifts)
        laplacian[np.diag_indices(self.n)] += np.diff(self.first)
        laplacian[0, 0] += 1  # The pulls sum to 0, so this pins vertex 0 to the origin.
        places = np.linalg.solve(laplacian, pull)

        moves = places[self.heads] + shifts - places[self.tails]
        spread: Any = np.linalg.qr(moves, mode="r")
        rows = np.rint(spread.T * (2**40 / np.abs(spread).max())).astype(np.int64)
        basis = fmpz_mat(rows.tolist()).lll(transform=True)[1]  # pyright: ignore[reportCallIssue]
        self.basis, self.inverse = _array(basis), _array(basis.inv().numer_denom()[0])
        places = places @ self.basis.T
        self.offsets = np.rint(places).astype(np.int64)
        self.places = places - self.offsets
        self.shifts = shifts @ self.basis.T + self.offsets[self.heads] - self.offsets[self.tails]
        self.moves = moves @ self.basis.T
        self.metric = np.linalg.inv(np.linalg.qr(self.moves, mode="r"))
        """Coordinates times this are Euclidean ones, in which every symmetry is an isometry."""

    def inward(self, rows: Array) -> Array:
        """Convert rows (vertex, cell) from the user's coordinates to this layout's."""
        return np.c_[rows[:, 0], rows[:, 1:] @ self.basis.T + self.offsets[rows[:, 0]]]

    def outward(self, rows: Array) -> Array:
        """Convert rows (vertex, cell) from this layout's coordinates to the user's."""
        return np.c_[rows[:, 0], (rows[:, 1:] - self.offsets[rows[:, 0]]) @ self.inverse.T]

    def ball(self, roots: Array, radius: int, megabytes: int) -> Ball | None:
        """Search to this radius from the roots, or return None if that would not fit in memory."""
        if radius > MAX_RADIUS:
            return None
        ends = np.full((self.n, 2 * self.d), -(2**60))
        np.maximum.at(ends, roots[:, 0], np.hstack([-roots[:, 1:], roots[:, 1:]]))
        _reach(
            self.tails,
            self.heads,
            np.hstack([-self.shifts, self.shifts]),
            radius,
            ends,
            ends.copy(),
        )
        low, high = -ends.max(0)[: self.d], ends.max(0)[self.d :]
        shape = tuple((high - low + 1).tolist())
        if 2 * self.n * math.prod(shape) > megabytes * 10**6:
            return None
        strides = self.n * np.cumprod([1, *shape[:0:-1]])[::-1]
        marks = np.zeros(self.n * math.prod(shape), np.uint16)
        # A vertex is its place in `marks`, with its number in the cell in the low bits.
        hops = self.heads - self.tails
        moves = ((self.shifts @ strides + hops) << _BITS) + hops
        starts = (roots[:, 1:] - low) @ strides + roots[:, 0]
        marks[starts], spheres = 1, np.full(radius + 1, len(roots))
        _search(marks, self.first, moves, starts << _BITS | roots[:, 0], self.degree, spheres)
        return Ball(marks, low, shape, strides, spheres.tolist())


def _array(matrix: fmpz_mat) -> Array:
    return np.array([[int(a) for a in row] for row in matrix.tolist()])


@njit(cache=True, nogil=True)
def _reach(
    tails: Array, heads: Array, gains: Array, radius: int, best: Array, before: Array
) -> None:
    """Raise each vertex's `best` in each column to the most that `radius` steps can gain."""
    for _ in range(radius):
        for arc in range(len(tails)):
            for j in range(gains.shape[1]):
                best[heads[arc], j] = max(
                    best[heads[arc], j], before[tails[arc], j] + gains[arc, j]
                )
        for v in range(len(best)):
            for j in range(gains.shape[1]):
                before[v, j] = best[v, j]


@njit(cache=True, nogil=True)
def _search(
    marks: NDArray, first: Array, moves: Array, rim: Array, degree: int, spheres: Array
) -> None:
    for r in range(1, len(spheres)):
        outer = np.empty(min(len(rim) * degree, len(marks)) + 1, np.int64)
        spheres[r] = _step(marks, first, moves, rim, outer, r + 1)
        rim = outer[: spheres[r]]


@njit(cache=True, nogil=True)
def _step(marks: NDArray, first: Array, moves: Array, rim: Array, outer: Array, mark: int) -> int:
    found = np.uint64(0)
    for y in rim:
        v = np.uint64(y & (1 << _BITS) - 1)
        for arc in range(np.uint64(first[v]), np.uint64(first[v + np.uint64(1)])):
            # Every neighbour is written, but `found` moves on only for a new one. A branch here
            # would be slower, since the processor could not predict it.
            outer[found] = z = y + moves[arc]
            place = np.uint64(z >> _BITS)
            old = marks[place]
            marks[place] = np.uint16(mark) if old == 0 else old
            found += np.uint64(old == 0)
    return int(found)
