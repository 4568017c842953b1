"""The checker for a periodic graph's growth. docs/proofs.md says why its checks suffice.

It trusts nothing and shares no code with the search. It works in integers, whose size it bounds
beforehand so that none can overflow.

The rays g_i of a complete fan have weights w_i. A_i is the piecewise linear function that is w_i at
g_i and 0 on the other rays. The claimed distance D(y) is the table's where every A_i(y) <= U_i, and
elsewhere D(y - g_i) + w_i for any i with A_i(y) > U_i.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpz_poly
from numba import njit, uint64
from numpy.typing import NDArray

from ..errors import InputError

Array = NDArray[np.int64]

_LARGEST_ENTRY, _LARGEST_DISTANCE = 2**31, 10**5
_MOST_CONES, _MOST_VISITS = 10_000, 10**10
# The compiled check returns one of these codes.
_ACCEPTED, _BAD_ROW, _MISSING_ROW, _WRONG_DISTANCE, _BAD_ROOT, _TOO_LONG = range(6)
_FAULTS = {
    _BAD_ROW: "the table lists a vertex twice, or one beyond the thresholds",
    _MISSING_ROW: "the table lacks a vertex",
    _WRONG_DISTANCE: "a distance is not one more than its least neighbour's",
    _BAD_ROOT: "a root is missing, is not at distance 0, or lies too near a threshold",
    _TOO_LONG: "the check would take too long",
}


class Rejected(InputError):
    """A certificate does not prove what it claims."""


@dataclass(frozen=True, eq=False)
class Certificate:
    """Vertices of the cell are numbered from 0. Vertex v of cell c is at c + places[v] / scale."""

    edges: Array
    """Rows u, v, shift: vertex u of each cell c is joined to vertex v of cell c + shift."""
    roots: Array
    """Rows v, cell."""
    scale: int
    places: Array
    rays: Array
    weights: Array
    thresholds: Array
    cones: Array
    """Rows of ray numbers."""
    table: Array
    """Rows v, cell, distance."""


def check(claim: Certificate) -> tuple[fmpz_poly, fmpz_poly]:
    """Check a certificate, and return the numerator and denominator of the series that it proves.

    Raises Rejected, with the reason, if it proves nothing.
    """
    _check_form(claim)
    edges, w, U, cones = claim.edges, claim.weights, claim.thresholds, claim.cones
    duals, volumes = complete_fan(claim.rays, cones)
    arcs = np.r_[edges, np.c_[edges[:, 1], edges[:, 0], -edges[:, 2:]]]
    arcs = arcs[np.argsort(arcs[:, 0], kind="stable")]
    first = np.searchsorted(arcs[:, 0], np.arange(len(claim.places) + 1))

    # In a cone, A_i at the scaled position p is (slopes . p) / unit.
    d, steep = cones.shape[1], _largest(duals) * _largest(w)
    stride = claim.scale * _largest(edges[:, 2:]) + 2 * _largest(claim.places)
    _require(
        d * steep * stride + claim.scale * _largest(volumes) < 2**62, "its numbers are too large"
    )
    slopes, units = duals * w[cones][:, :, None], volumes * claim.scale
    moves = claim.places[arcs[:, 1]] + claim.scale * arcs[:, 2:] - claim.places[arcs[:, 0]]
    M = np.ones_like(w)
    np.maximum.at(M, cones, -(-_steepest(slopes, moves) // units[:, None]))
    far = max(_largest(claim.table[:, 1:-1]), _largest(claim.roots[:, 1:]))
    far += d * _largest(claim.rays) * _largest(M // w + 1)
    height = _largest(U) + _largest(M) + _largest(w)
    size = d * steep * (claim.scale * far + 2 * stride) + height * _largest(units)
    _require(size < 2**62, "its numbers are too large")

    members = np.zeros((len(cones), len(w)), np.float32)
    members[np.arange(len(cones))[:, None], cones] = 1
    nearest = np.argsort(-(members @ members.T).astype(np.int8), axis=1, kind="stable")
    fan = (claim.scale, claim.places, claim.rays, w, U, cones, slopes, units, nearest)
    fault, corners = _check_box(fan, M, first, arcs, claim.roots, claim.table, (0,) * d)
    _require(fault == _ACCEPTED, _FAULTS.get(fault, ""))
    return _series(corners, claim.table[:, -1], w[cones].tolist())


def complete_fan(rays: Array, cones: Array) -> tuple[Array, Array]:
    """Check that the cones tile space.

    Returns each cone's dual basis multiplied by its volume, so that it is whole, and the volumes.
    """
    d, bases = rays.shape[1], rays[cones]
    volumes = np.abs(np.rint(np.linalg.det(bases)))
    _require(bool(((volumes > 0) & (volumes < 2**50)).all()), "a cone is flat or too large")
    # Floats propose the duals, and integers confirm them.
    duals = np.rint(np.linalg.inv(bases).transpose(0, 2, 1) * volumes[:, None, None])
    _require(d * d * _largest(duals) * _largest(rays) < 2**62, "its numbers are too large")
    duals, volumes = duals.astype(np.int64), volumes.astype(np.int64)
    identity = volumes[:, None, None] * np.eye(d, dtype=np.int64)
    _require(np.array_equal(duals @ bases.transpose(0, 2, 1), identity), "a cone is too thin")

    walls = defaultdict(list)
    for c, cone in enumerate(cones.tolist()):
        for a, ray in enumerate(cone):
            walls[frozenset(cone) - {ray}].append((c, a, ray))
    _require(all(len(sides) == 2 for sides in walls.values()), "a wall is not between two cones")
    (c, a, _), (_, _, beyond) = np.array(list(walls.values())).transpose(1, 2, 0)
    _require(bool(((duals[c, a] * rays[beyond]).sum(1) < 0).all()), "two cones overlap")
    covering = (duals @ bases[0].sum(0) >= 0).all(1).sum()
    _require(covering == 1, "the cones cover space more than once")
    return duals, volumes


def _check_form(claim: Certificate) -> None:
    d = claim.rays.shape[-1] if claim.rays.ndim else 0
    widths = {"edges": d + 2, "roots": d + 1, "table": d + 2, "places": d, "rays": d, "cones": d}
    for name in (*widths, "weights", "thresholds"):
        array = getattr(claim, name)
        shape = (*array.shape[:1], widths[name]) if name in widths else claim.rays.shape[:1]
        fits = array.dtype == np.int64 and array.size and array.shape == shape
        _require(fits and _largest(array) < _LARGEST_ENTRY, f"its {name} are malformed")
    _require(1 <= d <= 5 and len(claim.cones) <= _MOST_CONES, "it is past a limit of size")
    _require(0 < claim.scale < _LARGEST_ENTRY, "its scale is out of range")
    vertices = np.r_[claim.edges[:, 0], claim.edges[:, 1], claim.roots[:, 0], claim.table[:, 0]]
    for numbers, count in ((vertices, len(claim.places)), (claim.cones, len(claim.rays))):
        _require(0 <= numbers.min() and numbers.max() < count, "it names a missing vertex or ray")
    w, distances = claim.weights, claim.table[:, -1]
    _require(bool(((0 < w) & (w <= claim.thresholds)).all()), "a weight is not from 1 to U")
    longest = max(_largest(w), _largest(distances))
    _require(distances.min() >= 0 and longest <= _LARGEST_DISTANCE, "a distance is out of range")


def _series(
    corners: Array, distances: Array, weights: list[list[int]]
) -> tuple[fmpz_poly, fmpz_poly]:
    """Each row of the table starts a geometric series along each of its free rays."""
    d, length = len(weights[0]), int(distances.max()) + 1
    groups: dict[tuple[int, ...], int] = {}
    group = np.zeros(len(weights) << d, np.int64)
    for corner in np.flatnonzero(np.bincount(corners)).tolist():
        free = sorted(w for a, w in enumerate(weights[corner >> d]) if corner >> a & 1)
        group[corner] = groups.setdefault(tuple(free), len(groups))
    counts = np.bincount(group[corners] * length + distances, minlength=len(groups) * length)
    top, bottom, one = fmpz_poly(0), fmpz_poly(1), fmpz_poly(1)
    for free, row in zip(groups, counts.reshape(-1, length).tolist(), strict=True):
        below = math.prod((1 - one.left_shift(w) for w in free), start=one)
        missing = below // below.gcd(bottom)
        top, bottom = top * missing, bottom * missing
        top += fmpz_poly(row) * (bottom // below)
    return top, bottom


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise Rejected(f"the certificate is rejected: {fault}")


def _largest(array: NDArray) -> int:
    return max(int(array.max()), -int(array.min()))


@njit(cache=True, nogil=True)
def _steepest(slopes: Array, moves: Array) -> Array:
    """For each cone and each of its rays, the most that A_i changes along one edge, in its unit."""
    found = np.zeros(slopes.shape[:2], np.int64)
    for c in range(len(slopes)):
        for a in range(slopes.shape[1]):
            for move in range(len(moves)):
                change = 0
                for j in range(slopes.shape[2]):
                    change += slopes[c, a, j] * moves[move, j]
                found[c, a] = max(found[c, a], abs(change))
    return found


@njit(cache=True, nogil=True, inline="always")
def _heights(fan: Any, y: Array, near: int, heights: Array, d: int) -> int:
    """Find y's cone, and set `heights` to the A_i of its rays, in that cone's unit."""
    scale, places, _, _, _, _, slopes, _, nearest = fan
    for tried in range(len(nearest)):
        c, inside = nearest[near, tried], True
        for a in range(d):
            height = 0
            for j in range(d):
                height += slopes[c, a, j] * (scale * y[1 + j] + places[y[0], j])
            heights[a] = height
            inside &= height >= 0
        if inside:
            return c
    raise AssertionError


@njit(cache=True, nogil=True, inline="always")
def _slot(slots: NDArray, table: Array, y: Array, d: int) -> Any:
    """The place in a hash table that holds y's row, or else is empty."""
    mixed = uint64(0)
    for j in range(d + 1):
        mixed = (mixed + uint64(y[j])) * uint64(0x9E3779B97F4A7C15)
    slot = np.int64(mixed >> uint64(32))
    while True:
        slot = (slot + 1) & (len(slots) - 1)
        row, same = slots[slot], True
        if row < 0:
            return slot
        for j in range(d + 1):
            same &= table[row, j] == y[j]
        if same:
            return slot


@njit(cache=True, nogil=True)
def _check_box(
    fan: Any, M: Array, first: Array, arcs: Array, roots: Array, table: Array, axes: Any
) -> tuple[int, Array]:
    """Check D = 1 + min D on every row, moved along its free rays as far as A_i <= U_i + M_i.

    Returns a code, and each row's cone with one bit for each free ray. `axes` is a tuple of length
    d, so that numba compiles the loops for that dimension.
    """
    _, _, rays, w, U, cones, _, units, _ = fan
    d, size, c, visits = len(axes), 2, 0, 0.0
    while size < 2 * len(table):
        size *= 2
    slots, corners = np.full(size, -1, np.int32), np.zeros(len(table), np.int64)
    y, z = np.zeros(d + 1, np.int64), np.zeros(d + 1, np.int64)
    heights, repeats = np.zeros(d, np.int64), np.ones(d, np.int64)
    for row in range(len(table)):
        slot = _slot(slots, table, table[row], d)
        if slots[slot] >= 0:
            return _BAD_ROW, corners
        slots[slot] = row
    is_root = np.zeros(len(table), np.bool_)
    for root in roots:
        row = slots[_slot(slots, table, root, d)]
        if row < 0 or table[row, d + 1]:
            return _BAD_ROOT, corners
        is_root[row] = True

    for row in range(len(table)):
        c = _heights(fan, table[row], c, heights, d)
        corners[row], copies = c << d, 1.0
        for a in range(d):
            i = cones[c, a]
            repeats[a] = 1
            if heights[a] > U[i] * units[c]:
                return _BAD_ROW, corners
            if heights[a] > (U[i] - w[i]) * units[c]:
                corners[row] |= 1 << a
                repeats[a] += ((U[i] + M[i]) * units[c] - heights[a]) // (w[i] * units[c])
                copies *= repeats[a]
        if is_root[row] and corners[row] != c << d:
            return _BAD_ROOT, corners
        visits += copies
        if visits > _MOST_VISITS:
            return _TOO_LONG, corners
        for copy in range(int(copies)):
            claimed, rest = table[row, d + 1], copy
            for j in range(d + 1):
                y[j] = table[row, j]
            for a in range(d):
                if rest and repeats[a] > 1:
                    rest, times = divmod(rest, repeats[a])
                    claimed += times * w[cones[c, a]]
                    for j in range(d):
                        y[1 + j] += times * rays[cones[c, a], j]
            least = 1 << 62
            for arc in range(first[y[0]], first[y[0] + 1]):
                z[0], theirs = arcs[arc, 1], 0
                for j in range(d):
                    z[1 + j] = y[1 + j] + arcs[arc, 2 + j]
                e = _heights(fan, z, c, heights, d)
                for a in range(d):
                    i = cones[e, a]
                    excess = heights[a] - U[i] * units[e]
                    if excess > 0:
                        step = w[i] * units[e]
                        times = 1 if excess <= step else (excess + step - 1) // step
                        theirs += times * w[i]
                        for j in range(d):
                            z[1 + j] -= times * rays[i, j]
                found = slots[_slot(slots, table, z, d)]
                if found < 0:
                    return _MISSING_ROW, corners
                least = min(least, theirs + table[found, d + 1])
            if claimed != least + 1 and not is_root[row]:
                return _WRONG_DISTANCE, corners
    return _ACCEPTED, corners
