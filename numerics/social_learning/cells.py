"""Cells that bound the optimal cost along a ray or a wedge of beliefs, refined where it matters.

Whichever decision is heard, the law w of the state given no change moves to Q'w, normalised, where
Q is P without its first row and column. So each time step is one layer of cells, with its own
hazard and false-alarm cost. If w does not move, a single layer is its own successor. The bounds
are valid from the start and after every step, so any budget gives a true answer.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np
from flint import arb, arb_mat, fmpq

from ...theory import InputError
from ...theory.exact.precision import working_precision
from ...theory.social.model import SocialModel, Vector
from ...theory.social.regions import Region
from .bellman import ALARM, STOP, SURVIVAL, UNDECIDED, Floats, Integers, score_cells, tighten_bounds

MAX_LAYERS, MAX_CELLS = 4000, 2_000_000
_NARROWEST = 2e-13
_SPLIT_PAD = 2.0**-48
_NEGLIGIBLE = 1e-100
_PARTS = 4
_SCORE_TO_SPLIT = 0.9
"""Each round splits the highest-scoring cells that together hold this share of the total score."""
_WORK_PER_SWEEP, _WORK_PER_ROUND = 50, 2000
"""Fixed costs, in steps on cells. Charging them also guarantees that the refinement ends."""


class Cells:
    """Bounds on the optimal cost, and the action where it is known, for each cell of beliefs.

    `edges` holds one law w for a ray, or two for the wedge between them. The module `bellman`
    describes the arrays.
    """

    def __init__(
        self,
        model: SocialModel,
        polytopes: tuple[Region, ...],
        edges: Sequence[Vector],
        tolerance: float,
    ) -> None:
        # A power of 2, so that scaling back is exact.
        self.scale = 2.0 ** math.frexp(float(model.d + max(model.f)))[1]
        self.d, self.rho = float(model.d) / self.scale, float(model.rho)
        self.layers = _layers(model, edges, tolerance)
        self.layers[:, :, ALARM] /= self.scale
        self.cuts = np.array([0.0, *(float(region.high) for region in polytopes)])
        self.signals = np.zeros((len(polytopes), max(len(r.signals) for r in polytopes), 2))
        for row, region in zip(self.signals, polytopes, strict=True):
            row[: len(region.signals)] = np.array(region.signals, dtype=float)
        # The share of its error that a sweep is sure to remove, if there is only one layer.
        self.drift = max(1 - self.rho * float(self.layers[0, 0, SURVIVAL]), 2.0**-15)
        grids = [self._first_grid(layer) for layer in self.layers]
        self.x = np.concatenate([np.column_stack([grid[:-1], grid[1:]]) for grid in grids])
        sizes = [len(grid) - 1 for grid in grids]
        self.start = np.cumsum([0, *sizes])
        alarms = np.repeat(self.layers[:, :, ALARM], sizes, axis=0)
        self.bound = np.zeros((len(self.x), 2, 3))
        self.bound[:, 1, :2] = -self.x * alarms[:, :1] - _SPLIT_PAD
        self.bound[:, 1, 2] = alarms[:, 0] - alarms[:, -1]
        self.action = np.full(len(self.x), UNDECIDED, dtype=np.int64)
        self.work = 0

    def refine(
        self,
        budget: int,
        tolerance: float,
        *,
        at: Fraction | None = None,
        width: float | None = None,
        everywhere: bool = False,
    ) -> None:
        """Split and tighten cells until every given goal is met, or the budget is spent.

        `at` asks for a gap within the tolerance at that p, and `everywhere` for a mean gap within
        it. `width` asks that no range of undecided action be wider than that.
        """
        tolerance, sought = tolerance / self.scale, 1.0
        while True:
            settled = self._tighten(
                budget, max(sought, tolerance / 10) * min(1e-3, self.drift / 20)
            )
            weight, forced = np.zeros(len(self.x)), np.zeros(len(self.x), dtype=bool)
            widths, top = self.x[:, 1] - self.x[:, 0], slice(self.start[1])
            if at is not None:
                lower, upper = self.value(at)
                weight[self.cell(at)] = upper - lower > tolerance * self.scale
            if everywhere and -self.bound[top, :, :2].sum((1, 2)) @ widths[top] > 2 * tolerance:
                weight[top] += widths[top]
            for action, i, j in self.runs():
                span = self.x[j - 1, 1] - self.x[i, 0]
                if action == UNDECIDED and width is not None and span > width:
                    weight[i:j] += widths[i:j] / span
                    forced[i:j] = widths[i:j] > span / 8
            if not weight.any() or self.work >= budget:
                return
            score = np.where(widths > _NARROWEST, np.maximum(self._scores(weight, budget), 0), 0)
            sought = float(score.sum())
            marked = forced & (widths > _NARROWEST)
            if sought > tolerance / 1000:
                ranked = np.sort(score)[::-1]
                marked |= (
                    score >= ranked[np.searchsorted(ranked.cumsum(), _SCORE_TO_SPLIT * sought)]
                )
            room = len(self.x) + (_PARTS - 1) * marked.sum() <= MAX_CELLS
            if room and marked.any():
                self._split(marked)
            elif settled:
                return
            self.work += len(self.x) + _WORK_PER_ROUND

    def runs(self) -> list[tuple[int, int, int]]:
        """Each run of one action in the first layer, as (action, first cell, last cell + 1)."""
        actions = self.action[: self.start[1]]
        ends = [0, *(np.flatnonzero(np.diff(actions)) + 1).tolist(), len(actions)]
        return [(int(actions[i]), i, j) for i, j in pairwise(ends)]

    def keep_first_layer(self) -> None:
        """Free the later steps, once nothing more is to be refined."""
        top = self.layer(0)
        self.x, self.bound, self.action = (a[top].copy() for a in (self.x, self.bound, self.action))
        self.layers, self.start = self.layers[:1].copy(), self.start[:2]

    def layer(self, step: int) -> slice:
        k = min(step, len(self.layers) - 1)
        return slice(int(self.start[k]), int(self.start[k + 1]))

    def cell(self, p: Fraction, step: int = 0) -> int:
        layer = self.layer(step)
        i = layer.start + int(np.searchsorted(self.x[layer, 1], float(p)))
        return i + (p > Fraction(self.x[i, 1]))  # p may have been rounded down on to an end

    def value(
        self, p: Fraction, step: int = 0, t: Fraction = Fraction(0)
    ) -> tuple[Fraction, Fraction]:
        """Bounds at p on the given step, a share t of the way from the first edge to the second."""
        i = self.cell(p, step)
        low, high = map(Fraction, self.x[i])
        lower, negated = (
            Fraction(self.scale) * (left + (right - left) * (p - low) / (high - low) + tilt * p * t)
            for left, right, tilt in (map(Fraction, side) for side in self.bound[i])
        )
        return max(lower, Fraction(0)), -negated

    def stops(self, p: Floats, step: int) -> np.ndarray:
        """On a ray: whether stopping is as cheap as any policy that was found."""
        layer = self.layer(step)
        i = np.minimum(layer.start + np.searchsorted(self.x[layer, 1], p), layer.stop - 1)
        left, right = -self.bound[i, 1, :2].T
        upper = left + (right - left) * (p - self.x[i, 0]) / (self.x[i, 1] - self.x[i, 0])
        alarm = p * self.layers[min(step, len(self.layers) - 1), 0, ALARM]
        return (self.action[i] == STOP) | ((self.action[i] == UNDECIDED) & (alarm <= upper))

    def _first_grid(self, layer: Floats) -> Floats:
        """An even grid, with a narrow cell around each jump of the filter if there are few."""
        count = 16 if len(self.layers) > 1 else 64
        if len(self.layers) == 1 and (self.signals[..., 0] == self.signals[..., 1]).all(1).any():
            # A cascade drifts slowly. If each step clears a cell, one sweep follows it all the way.
            count = max(count, int(2 / self.drift))
        points = [np.linspace(0, 1, count + 1)]
        if len(self.cuts) * len(self.layers) < 20_000:
            for survival in layer[:, SURVIVAL][layer[:, SURVIVAL] > 0]:
                points += [self.cuts[1:-1] / survival * (1 + s * 2.0**-45) for s in (-1, 1)]
        grid = np.unique(np.concatenate(points))
        return grid[(grid <= 1) & ((grid == 0) | (grid > 1e-15))]

    def _tighten(self, budget: int, small: float) -> bool:
        """Repeat the Bellman step, and return whether further steps would gain nothing."""
        for _ in range(int(10 / min(self.drift, 0.05))):
            gain, work = tighten_bounds(
                self.x,
                self.bound,
                self.action,
                self.start,
                self.layers,
                self.cuts,
                self.signals,
                self.d,
                self.rho,
            )
            self.work += work + _WORK_PER_SWEEP
            if gain <= small or len(self.layers) > 1:
                return True
            if self.work >= budget:
                break
        return False

    def _scores(self, weight: Floats, budget: int) -> Floats:
        """How much each cell adds to the gap at the weighted cells."""
        score = np.zeros(len(self.x))
        for done in range(int(1 / min(self.drift, 0.025)) if len(self.layers) == 1 else 1):
            self.work += _WORK_PER_SWEEP + score_cells(
                self.x,
                self.bound,
                self.action,
                self.start,
                self.layers,
                self.cuts,
                self.signals,
                self.rho,
                weight,
                score,
            )
            if done >= 40 and (weight[self.action != STOP].sum() < 0.01 or self.work >= budget):
                break
        return score

    def _split(self, marked: np.ndarray) -> None:
        parts = np.where(marked, _PARTS, 1)
        offsets: Integers = np.concatenate([[0], parts.cumsum()])
        parent = np.repeat(np.arange(len(parts)), parts)
        x, bound = self.x[parent], self.bound[parent]
        new = np.flatnonzero(marked[parent])
        share = ((new - offsets[parent[new]])[:, None] + np.array([0, 1])) / _PARTS
        low, high = x[new, :1], x[new, 1:]
        x[new] = np.where(share == 1, high, low + (high - low) * share)
        t = ((x[new] - low) / (high - low))[:, None, :]
        left, right = bound[new, :, :1], bound[new, :, 1:2]
        bound[new, :, :2] = left + (right - left) * t - _SPLIT_PAD
        self.x, self.bound, self.action = x, bound, self.action[parent]
        self.start = offsets[self.start]


def _layers(model: SocialModel, edges: Sequence[Vector], tolerance: float) -> Floats:
    """The hazard, the chance of survival and the false-alarm cost, by step and edge."""

    def balls(rows: Sequence[Sequence[Fraction]]) -> arb_mat:
        return arb_mat([[arb(fmpq(x.numerator, x.denominator)) for x in row] for row in rows])

    onward = model.predict((Fraction(0), *edges[0]))[1:]
    still = len(edges) == 1 and onward == tuple(sum(onward) * x for x in edges[0])
    layers, left = [], np.full(len(edges), float(max(model.f)))
    # Nothing is subtracted, so 128 bits keep every entry right to far below a float's last place.
    with working_precision(128):
        Q = balls([row[1:] for row in model.P[1:]])
        rates = balls(
            [
                (row[0], 1 - row[0], cost, Fraction(1))
                for row, cost in zip(model.P[1:], model.f[1:], strict=True)
            ]
        )
        masses = [balls([w]) for w in edges]
        while True:
            sums = [(mass * rates).entries() for mass in masses]
            layer = np.array([[float(x / s[3]) for x in s[:3]] for s in sums])
            layers.append(layer)
            # A hazard or survival that underflows would lose its relative accuracy: end the tree.
            faint = any(x != 0 and x / s[3] < _NEGLIGIBLE for s in sums for x in s[:2])
            done = left.max() < tolerance / 20 or len(layers) == MAX_LAYERS
            if faint and len(layers) == 1:
                raise InputError(f"the belief's hazard is within {_NEGLIGIBLE:g} of 0 or 1")
            if still or faint or (done and len(layers) > 1):
                return np.array(layers)
            left *= float(model.rho) * layer[:, SURVIVAL]
            masses = [m if s[1] == 0 else m * Q for m, s in zip(masses, sums, strict=True)]
