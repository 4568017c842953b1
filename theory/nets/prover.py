"""The search for a certificate: grow a ball until the distances in it repeat along a fan's rays."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..errors import Undecided
from ..series.rational import RationalSeries
from .checker import Certificate, Rejected, check, complete_fan
from .fans import Fan, fans
from .layout import SCALE, Array, Ball, Layout
from .polytope import Polytope, planes_through

_MULTIPLES = 48
_SAMPLED_VERTICES, _SAMPLED_CELLS = 2000, 400
_WORTH_A_FINER_FAN = 10**6
_ALWAYS_ALLOWED = 10**5
_HAIR = 1e-8
"""Heights are floats, and one this close to a whole number counts as equal to it."""


class Proof(NamedTuple):
    certificate: Certificate
    series: RationalSeries


class Prover:
    """Searches for certificates on one periodic graph, with the same fans for all roots."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.polytope = layout, Polytope(layout)
        self._finer = fans(self.polytope)
        self._fans = [fan := next(self._finer)]
        self._radius = int(fan.weights[fan.cones].sum(1).max()) * 5 // 4 + 4
        """The first radius to try. Each proof updates it, since the next needs about as much."""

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
        """A checked certificate, or the sizes of the spheres reached before the budget ran out."""
        layout, inner, radius = self.layout, self.layout.inward(roots), self._radius
        done, spheres = 0, [len(roots)]
        if time.monotonic() > deadline:
            radius = min(radius, int((_ALWAYS_ALLOWED / self.constant) ** (1 / layout.d)) + 1)
        while radius > done * 1.03:
            if (ball := layout.ball(inner, radius, megabytes)) is None:
                radius = (done + radius) // 2
                continue
            done, spheres = radius, ball.spheres
            guesses = []
            for fan in self._affordable_fans(sum(spheres)):
                guesses.append(guess := _Guess(layout, fan, ball, inner))
                if guess.settles():
                    with suppress(Rejected):
                        certificate = guess.certificate(roots)
                        series = RationalSeries(*check(certificate))
                        self._radius = min(radius, guess.radius + guess.radius // 16 + 2)
                        return Proof(certificate, series)
            if time.monotonic() > deadline and sum(spheres) > _ALWAYS_ALLOWED:
                break
            wanted = min(guess.radius for guess in guesses) + 2
            least, most = (int(radius * growth ** (1 / layout.d)) + 1 for growth in (1.5, 3.5))
            radius = min(max(wanted, least), most)
            ball = guesses = guess = None  # Free the memory before taking more.
        return spheres

    def _affordable_fans(self, vertices: int) -> Iterator[Fan]:
        """Yield the fans to try on a ball with this many vertices.

        A finer fan is costly, so it is built only after a failure on a ball that cost as much.
        """
        yield from self._fans
        while vertices > _WORTH_A_FINER_FAN * len(self._fans) ** 2:
            try:
                self._fans.append(next(self._finer))
            except (StopIteration, Undecided):
                return
            yield self._fans[-1]


class _Guess:
    """A guess at a certificate's thresholds, from the distances in one ball.

    For each ray g of weight w, and each multiple k, it records the height above which a step back
    by k g always lowered the distance by exactly k w.
    """

    def __init__(self, layout: Layout, fan: Fan, ball: Ball, roots: Array) -> None:
        self.layout, self.fan, self.ball = layout, fan, ball
        origin = roots[0, 1:] + layout.places[roots[0, 0]]
        self.places = np.rint(SCALE * (layout.places - origin)).astype(np.int64)
        self._setting = (
            ball.marks,
            ball.low,
            ball.shape,
            self.places / SCALE,
            fan.cones,
            fan.across,
            fan.slopes,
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
        """Test each ray's best multiple on the whole ball, and say if the table fits inside it."""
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
        kept = _core(self._setting, thresholds)
        *cells, vertices = np.unravel_index(kept, (*self.ball.shape, layout.n))
        rows = layout.outward(np.column_stack([vertices, np.transpose(cells) + self.ball.low]))
        return Certificate(
            edges=layout.edges,
            roots=roots,
            scale=SCALE,
            places=(self.places + SCALE * layout.offsets) @ layout.inverse.T,
            rays=k[:, None] * fan.rays @ layout.inverse.T,
            weights=k * fan.weights,
            thresholds=thresholds,
            cones=fan.cones,
            table=np.column_stack([rows, self.ball.marks[kept].astype(np.int64) - 1]),
        )

    def _raise(self, start: Array, stop: Array, every: int) -> None:
        steps = self.fan.rays @ self.ball.strides
        _raise(self._setting, steps, self.fan.weights, start, stop, every, self.thresholds)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _locate(
    setting: Any, start: int, stop: int, every: int, last: Array, found: Array, heights: NDArray
) -> int:
    """List the ball's vertices in one of `every` cells from start to stop, and count them.

    Each gets a row of its place in the marks and its cone, and a row of its heights. `last` holds
    the cone in which each vertex of the cell was last seen.
    """
    marks, low, shape, places, _, across, slopes = setting
    n, d, count, cell = len(places), len(shape), 0, np.zeros(len(shape))
    for block in range(start, stop, every):
        number = block if every == 1 else min(block + (block * 2654435761 >> 7) % every, stop - 1)
        placed = False
        for v in range(np.uint64(n)):
            if not marks[np.uint64(number * n) + v]:
                continue
            if not placed:
                rest, placed = np.uint64(number), True
                for j in range(d - 1, -1, -1):
                    side = np.uint64(shape[j])
                    cell[j], rest = low[j] + np.int64(rest % side), rest // side
            c, row = np.uint64(last[v]), np.uint64(count)
            for step in range(100 + len(across)):  # Walk towards the vertex.
                outside = -1
                for a in range(d):
                    height = 0.0
                    for j in range(d):
                        height += slopes[c, a, j] * (cell[j] + places[v, j])
                    heights[row, a] = height - _HAIR
                    outside = a if height < -_HAIR else outside
                if outside < 0:
                    break
                c = np.uint64(across[c, outside] if step < 100 else step - 100)
            found[row, 0], found[row, 1], last[v] = number * n + np.int64(v), c, c
            count += 1
    return count


@njit(cache=True, nogil=True)
def _workspace(setting: Any) -> tuple[int, Array, Array, NDArray]:
    """How many cells to locate at a time, and the arrays for that."""
    n, d = setting[3].shape
    batch = 1 + 1000 // n
    return (
        batch,
        np.zeros(n, np.int64),
        np.empty((batch * n, 2), np.int64),
        np.empty((batch * n, d)),
    )


@njit(cache=True, nogil=True)
def _raise(
    setting: Any, steps: Array, weights: Array, start: Array, stop: Array, every: int, U: Array
) -> None:
    """Raise the thresholds of each ray's multiples from start to stop, by one cell in `every`."""
    marks, _, shape, places, cones, _, _ = setting
    cells, (batch, last, found, heights) = len(marks) // len(places), _workspace(setting)
    for first in range(0, cells, batch * every):
        end = min(first + batch * every, cells)
        for row in range(_locate(setting, first, end, every, last, found, heights)):
            y, c = found[row, 0], np.uint64(found[row, 1])
            for a in range(len(shape)):
                i, height = np.uint64(cones[c, a]), heights[row, a]
                for k in range(np.uint64(start[i]), np.uint64(stop[i])):
                    times = np.int64(k) + 1
                    if times * weights[i] >= height:
                        break
                    theirs = marks[np.uint64(min(max(y - times * steps[i], 0), len(marks) - 1))]
                    if not theirs or theirs + times * weights[i] != marks[np.uint64(y)]:
                        U[i, k] = max(U[i, k], math.ceil(height))


@njit(cache=True, nogil=True)
def _core(setting: Any, thresholds: Array) -> Array:
    """The places in the marks of the vertices that are under every threshold."""
    marks, _, shape, places, cones, _, _ = setting
    cells, (batch, last, found, heights) = len(marks) // len(places), _workspace(setting)
    kept = [0][:0]  # An empty list whose type numba can infer.
    for first in range(0, cells, batch):
        for row in range(
            _locate(setting, first, min(first + batch, cells), 1, last, found, heights)
        ):
            inside, c = True, np.uint64(found[row, 1])
            for a in range(len(shape)):
                inside &= heights[row, a] <= thresholds[np.uint64(cones[c, a])]
            if inside:
                kept.append(found[row, 0])
    return np.array(kept)
