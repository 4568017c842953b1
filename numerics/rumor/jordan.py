"""The Jordan centre: the vertices of least eccentricity, which is the distance to the farthest."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..core.arrays import Integers
from ..networks.adjacency import Adjacency


def jordan_centers(graph: Adjacency) -> Integers:
    """All the vertices of least eccentricity in a connected graph.

    A search from v gives its eccentricity e(v), and bounds that of every other vertex u:

        max(d(u, v), e(v) - d(u, v)) <= e(u) <= e(v) + d(u, v).

    Searches go on until each vertex is known exactly or ruled out, which usually takes only a few.
    """
    return _jordan_centers(*graph)


@njit(cache=True, nogil=True)
def _jordan_centers(start: Integers, stop: Integers, target: NDArray) -> Integers:
    n = len(start)
    lower, upper = np.zeros(n, np.int64), np.full(n, n)
    order, distance = np.empty(n, np.int64), np.empty(n, np.int64)
    searched, radius, v = np.zeros(n, np.bool_), n, 0
    while v >= 0:
        farthest = _farthest(start, stop, target, v, order, distance)
        eccentricity, searched[v] = distance[farthest], True
        radius = min(radius, eccentricity)
        promising = -1
        for u in range(n):
            lower[u] = max(lower[u], distance[u], eccentricity - distance[u])
            upper[u] = min(upper[u], eccentricity + distance[u])
            in_doubt = lower[u] <= radius and lower[u] < upper[u]
            if in_doubt and (promising < 0 or lower[u] < lower[promising]):
                promising = u
        # A search from the rim raises the lower bounds most, so one follows each central search.
        from_rim = promising >= 0 and eccentricity <= radius + 1 and not searched[farthest]
        v = farthest if from_rim else promising
    return np.flatnonzero(upper == upper.min())


@njit(cache=True, nogil=True)
def _farthest(
    start: Integers,
    stop: Integers,
    target: NDArray,
    source: int,
    order: Integers,
    distance: Integers,
) -> int:
    """Fill in the distances from the source, and return a vertex that is farthest from it."""
    distance[:] = -1
    order[0], distance[source], found = source, 0, 1
    for i in range(len(order)):
        if found == len(order):
            break
        for w in target[start[order[i]] : stop[order[i]]]:
            if distance[w] < 0:
                order[found], distance[w] = w, distance[order[i]] + 1
                found += 1
    return order[-1]
