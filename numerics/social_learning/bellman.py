"""The Bellman step on cells of beliefs, with bounds that hold at every belief of a cell.

A belief is written (1 - p, p w): p is the probability of no change, and w is the law of the state
given no change. A *layer* holds the beliefs whose w lies on a segment (1 - t) w0 + t w1. Its
*edges* are t = 0 and t = 1, and a ray, on which w is fixed, has only one edge. The filter maps each
layer into the next, and each edge into the same edge of the next. Cell i is the part of a layer
with x[i, 0] <= p <= x[i, 1].

Each cell stores two affine functions: one below the optimal cost V (side 0), and one below -V
(side 1), so the same code serves both bounds. On edge 0 the function goes from bound[i, side, 0]
to bound[i, side, 1]. Away from that edge it gains the *tilt* bound[i, side, 2] times p t.

Rounding. Costs are scaled so that d + max f <= 1, and no stored number exceeds LARGEST.
Probabilities are sums, products and ratios of non-negative numbers, so each has a relative error
below 16 u, with u = 2^-53. Ranges of beliefs are widened by WIDEN = 64 u. A value is a mean over
the signals, each term of which takes under 40 operations on numbers below 16. So its error is less
than `pad`, which is (1024 + 16 * number of signals) u. Underflow adds far less than TINY.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

UNDECIDED, STOP, CONTINUE = 0, 1, 2
HAZARD, SURVIVAL, ALARM = 0, 1, 2
WIDEN = 2.0**-47
TINY = 1e-200
LARGEST = 2.0
_NEGLIGIBLE_WEIGHT = 1e-14


@njit(cache=True, error_model="numpy")
def tighten_bounds(
    x: Floats,
    bound: Floats,
    action: Integers,
    start: Integers,
    layers: Floats,
    cuts: Floats,
    signals: Floats,
    d: float,
    rho: float,
) -> tuple[float, int]:
    """Apply the Bellman step once to each cell, going backwards in time.

    This updates `bound` and `action`. It returns the largest improvement and the work done.
    """
    count, edges = layers.shape[0], layers.shape[1]
    pad = (1024 + 16 * signals.shape[1]) * 2.0**-53
    gain, work = 0.0, 0
    total, worst = np.empty((2, 2, 2)), np.empty((2, 2, 2))  # by side, edge and end
    sigma, image = np.empty((2, 2)), np.empty((2, 2))
    hints = np.zeros(signals.shape[1], np.int64)
    # A single layer is its own successor. The last of several keeps its initial bounds.
    for k in range(max(count - 2, 0), -1, -1):
        after = min(k + 1, count - 1)
        first, last = start[after], start[after + 1] - 1
        hints[:] = first
        for i in range(start[k], start[k + 1]):
            if action[i] == STOP:
                continue
            r0, r1 = _regions_met(cuts, x, layers, k, i)
            worst[:] = np.inf
            for r in range(r0, r1):
                total[:] = 0.0
                for a in range(signals.shape[1]):
                    u, v = signals[r, a, 0], signals[r, a, 1]
                    if u == 0 and v == 0:
                        break
                    low, high = _filter(x, layers, k, i, u, v, sigma, image)
                    if _stands_still(layers, u, v):
                        low, high, j0, j1, blur = x[i, 0], x[i, 1], i, i, 0.0
                        image[0, 0], image[0, 1] = low, high
                    else:
                        j0, j1 = _cells_met(x, first, last, hints[a], low, high)
                        hints[a] = j0
                        blur = min(1.0, (WIDEN * high + TINY) / (high - low))
                    work += 1 + (j1 - j0) // 4
                    for side in range(2):
                        left, right, tilt = _minorant(x, bound, side, j0, j1, low, high)
                        for m in range(edges):
                            for e in range(2):
                                t = (image[m, e] - low) / (high - low)
                                value = left + (right - left) * t - abs(right - left) * blur
                                total[side, m, e] += sigma[m, e] * (value + m * image[m, e] * tilt)
                for side in range(2):
                    for m in range(edges):
                        for e in range(2):
                            value = (1 - 2 * side) * d * (1 - x[i, e]) + rho * total[side, m, e]
                            worst[side, m, e] = min(worst[side, m, e], value - pad)

            # A minimum of affine functions is concave, so a bound at the corners holds throughout.
            stops, continues, saving = True, True, 0.0
            for m in range(edges):
                for e in range(2):
                    alarm = x[i, e] * layers[k, m, ALARM]
                    stops = stops and worst[0, m, e] >= alarm
                    continues = continues and -worst[1, m, e] < alarm
                    saving += alarm + worst[1, m, e]
                    worst[0, m, e] = min(worst[0, m, e], alarm - pad)
            if stops or continues:
                action[i] = STOP if stops else CONTINUE
            if saving <= 0:  # Either action gives an upper bound: take the cheaper on average.
                for m in range(edges):
                    for e in range(2):
                        worst[1, m, e] = -x[i, e] * layers[k, m, ALARM] - pad
            for side in range(2):
                w00, w01 = worst[side, 0, 0], worst[side, 0, 1]
                w10, w11 = worst[side, edges - 1, 0], worst[side, edges - 1, 1]
                tilt = min(max((w10 - w00 + w11 - w01) / (x[i, 0] + x[i, 1]), -1.0), 1.0)
                left, right = min(w00, w10 - x[i, 0] * tilt), min(w01, w11 - x[i, 1] * tilt)
                better = left + right - bound[i, side, 0] - bound[i, side, 1]
                better += (tilt - bound[i, side, 2]) * (x[i, 0] + x[i, 1]) / 2
                if (better > 0 or stops) and max(abs(left), abs(right)) <= LARGEST:
                    bound[i, side, 0], bound[i, side, 1], bound[i, side, 2] = left, right, tilt
                    gain = max(gain, better)
    return float(gain), work


@njit(cache=True, error_model="numpy")
def score_cells(
    x: Floats,
    bound: Floats,
    action: Integers,
    start: Integers,
    layers: Floats,
    cuts: Floats,
    signals: Floats,
    rho: float,
    weight: Floats,
    score: Floats,
) -> int:
    """Estimate how much each cell adds to the gap in the answer, and return the work done.

    Going forwards in time, each cell passes its `weight` on to its successors. Its `score` grows
    by the weighted part of its own gap that their gaps do not explain. The scores only choose the
    cells to split, so the validity of the bounds does not depend on them.
    """
    count, work = layers.shape[0], 0
    sigma, image = np.empty((2, 2)), np.empty((2, 2))
    hints = np.zeros(signals.shape[1], np.int64)
    for k in range(max(count - 1, 1)):
        after = min(k + 1, count - 1)
        first, last = start[after], start[after + 1] - 1
        hints[:] = last
        for i in range(start[k + 1] - 1, start[k] - 1, -1):
            if action[i] == STOP or weight[i] < _NEGLIGIBLE_WEIGHT:
                continue
            mass, explained = weight[i], 0.0
            weight[i] = 0.0
            r0, r1 = _regions_met(cuts, x, layers, k, i)
            for r in range(r0, r1):
                for a in range(signals.shape[1]):
                    u, v = signals[r, a, 0], signals[r, a, 1]
                    if u == 0 and v == 0:
                        break
                    low, high = _filter(x, layers, k, i, u, v, sigma, image)
                    if _stands_still(layers, u, v):
                        low, high, j0, j1 = x[i, 0], x[i, 1], i, i
                    else:
                        j0, j1 = _cells_met(x, first, last, hints[a], low, high)
                        hints[a] = j0
                    work += 1 + (j1 - j0) // 4
                    chance = rho * (sigma[0, 0] + sigma[0, 1]) / 2 / (r1 - r0)
                    for j in range(j0, j1 + 1):
                        share = (min(high, x[j, 1]) - max(low, x[j, 0])) / (high - low)
                        weight[j] += mass * chance * share
                        explained += chance * share * _gap(x, bound, j)
            score[i] += mass * (_gap(x, bound, i) - explained)
    return work


@njit(cache=True, error_model="numpy", inline="always")
def _filter(
    x: Floats, layers: Floats, k: int, i: int, u: float, v: float, sigma: Floats, image: Floats
) -> tuple[float, float]:
    """A range that holds the next p from all of cell i, which lies in layer k, after one signal.

    The signal has probability u after the change and v before it. For each corner of the cell,
    `sigma` receives the probability of the signal, and `image` the next p.
    """
    low, high = 1.0, 0.0
    for m in range(layers.shape[1]):
        for e in range(2):
            p = x[i, e]
            unchanged = v * (p * layers[k, m, SURVIVAL])
            sigma[m, e] = u * ((1 - p) + p * layers[k, m, HAZARD]) + unchanged
            if sigma[m, e] > 0:
                image[m, e] = unchanged / sigma[m, e]
            else:
                image[m, e] = 1.0 if u == 0 else 0.0
            low, high = min(low, image[m, e]), max(high, image[m, e])
    return max(low * (1 - WIDEN) - TINY, 0.0), min(high * (1 + WIDEN) + TINY, 1.0)


@njit(cache=True, inline="always")
def _stands_still(layers: Floats, u: float, v: float) -> bool:
    """Whether the signal leaves every belief in place. Its range must then not be widened."""
    return layers.shape[0] == 1 and layers.shape[1] == 1 and u == v and layers[0, 0, HAZARD] == 0


@njit(cache=True, inline="always")
def _cells_met(
    x: Floats, first: int, last: int, hint: int, low: float, high: float
) -> tuple[int, int]:
    """The first and the last cell of a layer that meet a range of p. The search starts at hint."""
    j0 = hint
    while j0 > first and x[j0, 0] > low:
        j0 -= 1
    while j0 < last and x[j0, 1] <= low:
        j0 += 1
    j1 = j0
    while j1 < last and x[j1, 1] < high:
        j1 += 1
    return j0, j1


@njit(cache=True, inline="always")
def _regions_met(cuts: Floats, x: Floats, layers: Floats, k: int, i: int) -> tuple[int, int]:
    """The first polytope that cell i of layer k meets, and one past the last."""
    q_low = x[i, 0] * min(layers[k, 0, SURVIVAL], layers[k, -1, SURVIVAL])
    q_high = x[i, 1] * max(layers[k, 0, SURVIVAL], layers[k, -1, SURVIVAL])
    low, high = q_low * (1 - WIDEN) - TINY, q_high * (1 + WIDEN) + TINY
    r0, above = 0, len(cuts) - 2
    while r0 < above:
        middle = (r0 + above) // 2
        if cuts[middle + 1] < low:
            r0 = middle + 1
        else:
            above = middle
    r1 = r0 + 1
    while r1 < len(cuts) - 1 and cuts[r1] <= high:
        r1 += 1
    return r0, r1


@njit(cache=True, inline="always")
def _gap(x: Floats, bound: Floats, i: int) -> float:
    """The upper bound minus the lower bound, at the middle of cell i."""
    ends = bound[i, 0, 0] + bound[i, 0, 1] + bound[i, 1, 0] + bound[i, 1, 1]
    return -ends / 2 - (bound[i, 0, 2] + bound[i, 1, 2]) * (x[i, 0] + x[i, 1]) / 4


@njit(cache=True, error_model="numpy", inline="always")
def _at(x: Floats, bound: Floats, side: int, j: int, p: float) -> float:
    t = (p - x[j, 0]) / (x[j, 1] - x[j, 0])
    return bound[j, side, 0] + (bound[j, side, 1] - bound[j, side, 0]) * t


@njit(cache=True, error_model="numpy", inline="always")
def _minorant(
    x: Floats, bound: Floats, side: int, j0: int, j1: int, low: float, high: float
) -> tuple[float, float, float]:
    """An affine function below the bounds of cells j0 to j1, for p from low to high."""
    left, right = _at(x, bound, side, j0, low), _at(x, bound, side, j1, high)
    tilt, excess = bound[(j0 + j1) // 2, side, 2], 0.0
    if j1 > j0:
        for j in range(j0, j1 + 1):
            for p in (max(low, x[j, 0]), min(high, x[j, 1])):
                chord = left + (right - left) * ((p - low) / (high - low))
                lean = max(0.0, p * (tilt - bound[j, side, 2]))
                excess = max(excess, chord + lean - _at(x, bound, side, j, p))
    return left - excess, right - excess, tilt
