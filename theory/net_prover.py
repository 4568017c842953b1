"""The search for a certificate: grow a ball until the distances in it repeat along a fan's rays."""

import math
import time
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .certificate import Certificate, Rejected, check, complete_fan
from .errors import Undecided
from .net_fans import Fan, fans
from .net_layout import SCALE, Array, Ball, Layout
from .net_polytope import Polytope, planes_through
from .rational import RationalSeries

_MULTIPLES = 48
_SAMPLED_VERTICES, _SAMPLED_CELLS = 2000, 400
_WORTH_A_FINER_FAN = 10**6
_ALWAYS_ALLOWED = 10**5
_HAIR = 1e-8


class Proof(NamedTuple):
    certificate: Certificate
    series: RationalSeries


class Prover:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.polytope = layout, Polytope(layout)
        self._finer = fans(self.polytope)
        self._fans = [next(self._finer)]

    @cached_property
    def constant(self) -> Fraction:
        """The ball's leading coefficient: the cell's vertices times the polytope's volume."""
        fan, points = self._fans[0], np.array(self.polytope.corners)
        try:
            volumes = complete_fan(fan.rays, fan.cones)[1].tolist()
        except Rejected:
            raise Undecided("the growth polytope is too thin to measure") from None
        planes = planes_through(np.c_[fan.rays, fan.weights][fan.cones])
        planes *= -np.sign(planes[:, -1:])
        if (planes @ points.T > 0).any() or set(map(tuple, planes.tolist())) - self.polytope.planes:
            raise Undecided("the growth polytope is too thin to measure")
        lengths = map(math.prod, fan.weights[fan.cones].tolist())
        volume = sum(map(Fraction, volumes, lengths), Fraction(0)) / math.factorial(self.layout.d)
        return self.layout.n * volume

    def prove(self, roots: Array, megabytes: int, deadline: float) -> Proof | list[int]:
        """A checked certificate, or else the spheres that the budget reached."""
        layout, inner, fan = self.layout, self.layout.inward(roots), self._fans[0]
        radius = int(fan.weights[fan.cones].sum(1).max()) * 5 // 4 + 4
        done, spheres, tried = 0, [len(roots)], 1
        while radius > done * 1.03:
            if (ball := layout.ball(inner, radius, megabytes)) is None:
                radius = (done + radius) // 2
                continue
            done, spheres = radius, ball.spheres
            while sum(spheres) > _WORTH_A_FINER_FAN * tried**2 and tried < 3:
                with suppress(StopIteration, Undecided):
                    if tried == len(self._fans):
                        self._fans.append(next(self._finer))
                tried += 1
            guesses = [_Guess(layout, fan, ball, inner) for fan in self._fans]
            for guess in sorted(guesses, key=lambda guess: guess.radius):
                if guess.settles():
                    with suppress(Rejected):
                        certificate = guess.certificate(roots)
                        return Proof(certificate, RationalSeries(*check(certificate)))
            if time.monotonic() > deadline and sum(spheres) > _ALWAYS_ALLOWED:
                break
            wanted = min(guess.radius for guess in guesses) + 2
            least, most = (int(radius * growth ** (1 / layout.d)) + 1 for growth in (1.5, 3.5))
            radius = min(max(wanted, least), most)
            del ball, guesses
        return spheres


class _Guess:
    """For each ray g and multiple k: the height above which a step back by k g always saved k w."""

    def __init__(self, layout: Layout, fan: Fan, ball: Ball, roots: Array) -> None:
        self.layout, self.fan, self.ball = layout, fan, ball
        origin = roots[0, 1:] + layout.places[roots[0, 0]]
        self.places = np.rint(SCALE * (layout.places - origin)).astype(np.int64)
        self._setting = (
            *(ball.marks, ball.low, ball.shape, self.places / SCALE),
            *(fan.cones, fan.across, fan.slopes),
        )
        multiples = np.arange(1, _MULTIPLES + 1)
        self.thresholds = np.outer(fan.weights, multiples)
        for root in roots[1:]:  # No root may be one step from its threshold.
            heights = fan.slopes @ (root[1:] + self.places[root[0]] / SCALE)
            c = heights.min(1).argmax()
            self.thresholds[fan.cones[c]] += np.ceil(heights[c, :, None] + _HAIR).astype(np.int64)
        size = sum(ball.spheres)
        sample = max(_SAMPLED_VERTICES, _SAMPLED_CELLS * layout.n, size // 100)
        self._every = max(size // sample, 1)
        self._raise(np.zeros_like(fan.weights), np.full_like(fan.weights, _MULTIPLES), self._every)

    @property
    def radius(self) -> int:
        """About how far the table would reach."""
        return int(self.thresholds.min(1)[self.fan.cones].sum(1).max())

    def settles(self) -> bool:
        """Try the best multiples on the whole ball. Is the table then inside it?"""
        tested = np.full(self.thresholds.shape, self._every == 1)
        while self.radius < 1.03 * len(self.ball.spheres):
            best = self.thresholds.argmin(1)
            if not (new := ~tested[np.arange(len(best)), best]).any():
                return True
            self._raise(best, best + new, 1)
            tested[np.arange(len(best)), best] = True
        return False

    def certificate(self, roots: Array) -> Certificate:
        layout, fan = self.layout, self.fan
        k, thresholds = self.thresholds.argmin(1) + 1, self.thresholds.min(1)
        rows = _core(*self._setting, thresholds)
        return Certificate(
            *(layout.edges, roots, SCALE),
            places=(self.places + SCALE * layout.offsets) @ layout.inverse.T,
            rays=k[:, None] * fan.rays @ layout.inverse.T,
            weights=k * fan.weights,
            thresholds=thresholds,
            cones=fan.cones,
            table=np.c_[layout.outward(rows[:, :-1]), rows[:, -1]],
        )

    def _raise(self, start: Array, stop: Array, every: int) -> None:
        steps = self.fan.rays @ self.ball.strides
        _raise(*self._setting, steps, self.fan.weights, start, stop, every, self.thresholds)


@njit(cache=True, nogil=True, inline="always", fastmath=True)
def _locate(
    across: Array,
    slopes: NDArray,
    cell: NDArray,
    places: NDArray,
    v: int,
    c: int,
    heights: NDArray,
    d: int,
) -> int:
    """Walk from cone c to the cone of a vertex, and set its heights."""
    for step in range(100 + len(across)):
        lowest = 0
        for a in range(d):
            height = 0.0
            for j in range(d):
                height += slopes[c, a, j] * (cell[j] + places[v, j])
            heights[a] = height - _HAIR
            lowest = a if heights[a] < heights[lowest] else lowest
        if heights[lowest] > -2 * _HAIR:
            break
        c = across[c, lowest] if step < 100 else step - 100
    return c


@njit(cache=True, nogil=True, inline="always")
def _occupied(marks: NDArray, n: int, number: int, low: Array, shape: Any, cell: NDArray) -> bool:
    """Whether the ball meets this cell. If so, set its coordinates."""
    seen = 0
    for v in range(n):
        seen |= marks[number * n + v]
    if seen:
        rest = np.uint32(number)
        for j in range(len(shape) - 1, -1, -1):
            side = np.uint32(shape[j])
            cell[j], rest = low[j] + np.int64(rest % side), np.uint32(rest // side)
    return seen != 0


@njit(cache=True, nogil=True, error_model="numpy")
def _raise(
    marks: NDArray,
    low: Array,
    shape: Any,
    places: NDArray,
    cones: Array,
    across: Array,
    slopes: NDArray,
    steps: Array,
    weights: Array,
    start: Array,
    stop: Array,
    every: int,
    thresholds: Array,
) -> None:
    """Raise the thresholds of each ray's multiples from start to stop, by one cell in `every`."""
    n, d, c = len(places), len(shape), 0
    cell, heights, cells = np.zeros(d), np.zeros(d), len(marks) // len(places)
    for block in range(0, cells, every):
        number = block if every == 1 else min(block + (block * 2654435761 >> 7) % every, cells - 1)
        if not _occupied(marks, n, number, low, shape, cell):
            continue
        for v in range(n):
            y = number * n + v
            if not marks[y]:
                continue
            c = _locate(across, slopes, cell, places, v, c, heights, d)
            for a in range(d):
                i = cones[c, a]
                for k in range(start[i], stop[i]):
                    if (k + 1) * weights[i] >= heights[a]:
                        break
                    if heights[a] > thresholds[i, k]:
                        z = min(max(y - (k + 1) * steps[i], 0), len(marks) - 1)
                        if not marks[z] or marks[z] + (k + 1) * weights[i] != marks[y]:
                            thresholds[i, k] = math.ceil(heights[a])


@njit(cache=True, nogil=True, error_model="numpy")
def _core(
    marks: NDArray,
    low: Array,
    shape: Any,
    places: NDArray,
    cones: Array,
    across: Array,
    slopes: NDArray,
    thresholds: Array,
) -> Array:
    """Rows v, cell, distance for the vertices that are under every threshold."""
    n, d, c, found = len(places), len(shape), 0, 0
    cell, heights, rows = np.zeros(d), np.zeros(d), np.empty((1024 + n, d + 2), np.int64)
    for number in range(len(marks) // n):
        if not _occupied(marks, n, number, low, shape, cell):
            continue
        if found + n > len(rows):
            rows = np.concatenate((rows, rows))
        for v in range(n):
            if marks[number * n + v]:
                c, inside = _locate(across, slopes, cell, places, v, c, heights, d), True
                for a in range(d):
                    inside &= heights[a] <= thresholds[cones[c, a]]
                if inside:
                    rows[found, 0], rows[found, d + 1] = v, marks[number * n + v] - 1
                    for j in range(d):
                        rows[found, 1 + j] = cell[j]
                    found += 1
    return rows[:found]
