"""V_n in the infinite regular tree, numbered breadth first so that parents come before children.

The cells are the candidates and then, for each candidate with children outside V_n and each depth
up to t, all the vertices at that depth below those children.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..theory import InputError
from .geometry import MAX_COUNT, Floats, Integers, afford


class TreeGeometry:
    center = 0

    def __init__(self, degree: int, n: int) -> None:
        afford(n)
        if degree > MAX_COUNT:
            raise InputError(f"a simulation's degree must be at most {MAX_COUNT:.0e}")
        self.degree, self.n = degree, n
        self.parent = np.maximum((np.arange(n) - 2) // (degree - 1), 0)
        # Vertex `rim` is the first to lack children, and every later one lacks them all.
        self.rim = max(n - 2, 0) // (degree - 1)
        self.rim_lacks = (self.rim + 1) * (degree - 1) + 2 - n

    def blocks(self, t: int) -> list[tuple[int, int]]:
        q, leaves = self.degree - 1, self.n - self.rim - 1
        afford(self.n + t * (leaves + 1))
        if q**t > MAX_COUNT:
            raise InputError(f"a simulated cascade must stay below {MAX_COUNT:.0e} vertices")
        below = (((1, self.rim_lacks * q**j), (leaves, q ** (j + 1))) for j in range(t))
        return [(self.n, 1), *(block for pair in below for block in pair)]

    def affected(self, t: int, sources: Integers) -> NDArray[np.bool_]:
        return _affected(t, sources, self.parent, self.rim)

    def add_ball_sums(self, t: int, signals: Floats, scores: Floats) -> None:
        _add_ball_sums(t, signals, scores, self.parent, self.rim)

    def risks(self, weights: Floats) -> Floats:
        return _risks(weights, self.parent)

    def distances(self, u: Integers, v: Integers) -> Integers:
        steps = np.zeros_like(u)
        while (apart := u != v).any():
            steps += apart
            u, v = np.where(u > v, self.parent[u], u), np.where(v > u, self.parent[v], v)
        return steps


@njit(cache=True, nogil=True)
def _affected(t: int, sources: Integers, parent: Integers, rim: int) -> NDArray[np.bool_]:
    n = len(parent)
    affected = np.empty((len(sources), n + t * (n - rim)), np.bool_)
    distance = np.empty(n, np.int32)
    for trial, source in enumerate(sources):
        distance[:] = -1
        distance[source] = 0
        while source:
            distance[parent[source]] = distance[source] + 1
            source = parent[source]
        for v in range(1, n):
            if distance[v] < 0:
                distance[v] = distance[parent[v]] + 1
        row = affected[trial]
        for v in range(n):
            row[v] = distance[v] <= t
        for depth in range(1, t + 1):
            cells, above = row[n + (depth - 1) * (n - rim) :], distance[rim:]
            for i in range(n - rim):
                cells[i] = above[i] <= t - depth
    return affected


@njit(cache=True, nogil=True)
def _add_ball_sums(t: int, signals: Floats, scores: Floats, parent: Integers, rim: int) -> None:
    """With down_j(v) the sum over v's descendants within j steps, and ball_j(v) over its ball,

    ball_j(v) = ball_(j-1)(parent) + down_j(v) - down_(j-2)(v).
    """
    n = len(parent)
    down, ball, outside = np.empty((3, n)), np.empty(n), np.empty(n - rim)
    for trial in range(len(signals)):
        own = signals[trial, :n]
        down[2], outside[:] = 0.0, 0.0
        for v in range(n):
            down[0, v] = ball[v] = own[v]
        for j in range(1, t + 1):
            new, last, before = down[j % 3], down[(j - 1) % 3], down[(j + 1) % 3]
            cells = signals[trial, n + (j - 1) * (n - rim) :]
            for v in range(rim):
                new[v] = own[v]
            for i in range(n - rim):
                outside[i] += cells[i]
                new[rim + i] = own[rim + i] + outside[i]
            for v in range(n - 1, 0, -1):  # children first, so that ball[parent] is still old
                new[parent[v]] += last[v]
                ball[v] = ball[parent[v]] + new[v] - before[v]
            ball[0] = new[0]
        for v in range(n):
            scores[trial, v] += ball[v]


@njit(cache=True, nogil=True)
def _risks(weights: Floats, parent: Integers) -> Floats:
    """A step down to v comes nearer to v's subtree and leaves the rest. Overwrites the weights."""
    n = len(parent)
    for row in weights:
        moment = 0.0
        for v in range(n - 1, 0, -1):
            row[parent[v]] += row[v]
            moment += row[v]
        scale = 1 / row[0]
        row[0] = moment * scale
        for v in range(1, n):
            row[v] = row[parent[v]] + 1 - 2 * scale * row[v]
    return weights
