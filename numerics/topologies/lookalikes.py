"""Pairs of vertices that signals can hardly tell apart.

A cascade from u and one from v differ at w during |d(u, w) - d(v, w)| rounds. The sum of that over
all w is f_uv + f_vu at saturation: all the signals that ever bear on the choice between u and v.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..core.arrays import Integers
from ..networks.adjacency import Adjacency

FEW = 7
"""A shortest path alone gives 8 signals at distance 3, so these pairs are at most 2 apart."""
_STEPS = 2 * 10**9
_MOST_PAIRS = 10**6
_STEPS_PER_PAIR = 50  # the fixed cost of comparing two vertices


@dataclass(frozen=True)
class Lookalikes:
    """Two groups of vertices that only `signals` signals in all can ever tell apart.

    That count holds for any vertex of `first` against any other vertex of `second`. For twins,
    which have the same neighbours, the two groups are the same.
    """

    first: tuple[Any, ...]
    second: tuple[Any, ...]
    distance: int
    signals: int

    @property
    def are_twins(self) -> bool:
        return self.first == self.second

    @property
    def pairs(self) -> int:
        size = len(self.first)
        return size * (size - 1) // 2 if self.are_twins else size * len(self.second)

    def _data(self) -> dict[str, Any]:
        groups = {key: list(map(str, getattr(self, key))) for key in ("first", "second")}
        return vars(self) | groups | {"twins": self.are_twins, "pairs": self.pairs}


def lookalikes(graph: Adjacency, labels: list[Any]) -> tuple[list[Lookalikes], bool]:
    """Find the lookalikes among the graph's first vertices, which have these labels.

    Also return whether the list is complete. Even an incomplete list holds all the twins.
    """
    start, stop, target = graph
    classes: dict[tuple[int, bytes], list[int]] = defaultdict(list)
    for v in range(len(labels)):
        if len(neighbours := np.sort(target[start[v] : stop[v]])):
            classes[2, neighbours.tobytes()].append(v)
            classes[1, np.sort(np.append(neighbours, np.uint32(v))).tobytes()].append(v)
    found, groups = [], {v: (label,) for v, label in enumerate(labels)}
    # Twins are interchangeable, so the first of each class stands for the rest.
    stands = np.arange(len(start)) < len(labels)
    for (distance, _), members in classes.items():
        if len(members) > 1:
            groups[members[0]] = twins = tuple(labels[v] for v in members)
            found.append(Lookalikes(twins, twins, distance, 2 * distance))
            stands[members[1:]] = False
    rows, complete = _close_pairs(*graph, stands, _STEPS, _MOST_PAIRS)
    found += [Lookalikes(groups[u], groups[v], d, signals) for u, v, d, signals in rows]
    return sorted(found, key=lambda pair: (pair.signals, -pair.pairs)), complete


@njit(cache=True, nogil=True)
def _close_pairs(
    start: Integers, stop: Integers, target: NDArray, stands: NDArray, steps: int, most: int
) -> tuple[list[Any], bool]:
    """List (u, v, distance, signals) for each close pair, and say whether the search finished."""
    degree, met = stop - start, np.full(len(start), -1)
    found: list[Any] = [(0, 0, 0, 0)][:0]  # an empty list whose type numba can infer
    inside, balls = np.zeros(len(start), np.uint8), np.empty((2, len(start)), np.int64)
    for u in np.flatnonzero(stands):
        neighbours = target[start[u] : stop[u]]
        # k = -1 visits u's neighbours, and each later k visits those of one neighbour.
        for k in range(-1, len(neighbours)):
            for other in (
                neighbours if k < 0 else target[start[neighbours[k]] : stop[neighbours[k]]]
            ):
                v, steps = np.int64(other), steps - 1
                if v > u and met[v] != u and stands[v] and abs(degree[u] - degree[v]) <= FEW - 2:
                    met[v] = u
                    signals, work = _telling_signals(start, stop, target, u, v, inside, balls)
                    steps -= work
                    if signals <= FEW:
                        found.append((u, v, 1 if k < 0 else 2, signals))
                    if steps < 0 or len(found) == most:
                        return found, False
    return found, True


@njit(cache=True, nogil=True)
def _telling_signals(
    start: Integers,
    stop: Integers,
    target: NDArray,
    u: Any,
    v: Any,
    inside: NDArray,
    balls: Integers,
) -> tuple[int, Any]:
    """Grow both balls until they coincide, or have differed in more than FEW vertices in all."""
    balls[0, 0], balls[1, 0], inside[u], inside[v] = u, v, 1, 2
    done, size, differing, signals, work = [0, 0], [1, 1], 2, 2, 0
    while differing and signals <= FEW:
        for side in range(2):
            rim, done[side], last = done[side], size[side], size[side]
            for x in balls[side, rim:last]:
                work += stop[x] - start[x]
                for w in target[start[x] : stop[x]]:
                    if not inside[w] & (side + 1):
                        differing += -1 if inside[w] else 1
                        inside[w] |= side + 1
                        balls[side, last] = w
                        last += 1
            size[side] = last
        signals += differing
    for side in range(2):
        for w in balls[side, : size[side]]:
            inside[w] = 0
    return signals, work + _STEPS_PER_PAIR
