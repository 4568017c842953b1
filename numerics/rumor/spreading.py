"""The SI model: each edge from an infected vertex to a healthy one fires at rate 1.

Waiting times have no memory, so the next vertex is the far end of a uniformly random such edge.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..core.arrays import Floats, Integers, with_room
from ..networks.adjacency import UNLISTED, Adjacency
from ..networks.explored_graph import Atlas

# Places in the array of counts: infected vertices, exposed edges and random numbers used.
_INFECTED, _EXPOSED, _DRAWN = range(3)


def infect(graph: Adjacency | Atlas, source: int, n: int, rng: np.random.Generator) -> Integers:
    """The first n vertices in the order of their infection, or all that can be reached."""
    order, counts = np.full(n, source), np.array([0, 1, 0])
    exposed, uniforms = np.full(4 * n + 16, source), rng.random(2 * n)
    infected = np.zeros(0, np.bool_)
    while True:
        arrays = graph.adjacency if isinstance(graph, Atlas) else graph
        infected = with_room(infected, len(arrays.start), False)
        blocked = _infect(*arrays, order, infected, exposed, uniforms, counts)
        if counts[_INFECTED] == n or not counts[_EXPOSED]:
            return order[: counts[_INFECTED]]
        if blocked < 0:
            uniforms, counts[_DRAWN] = rng.random(2 * n), 0
        elif isinstance(graph, Atlas) and arrays.start[blocked] == UNLISTED:
            graph.expand(blocked)
        else:
            exposed = np.concatenate([exposed, exposed])  # twice the room


@njit(cache=True, nogil=True)
def _infect(
    start: Integers,
    stop: Integers,
    target: NDArray,
    order: Integers,
    infected: NDArray[np.bool_],
    exposed: Integers,
    uniforms: Floats,
    counts: Integers,
) -> int:
    """Infect vertices until the rumor is complete, or until the caller must supply something.

    Returns a vertex whose neighbours are not listed yet, or do not fit into `exposed`. Otherwise
    it returns -1: the rumor is complete, or the uniform random numbers have run out.
    `exposed` has the far end of each edge that has not fired. Some of those are infected by now.
    """
    done, edges, drawn = counts
    blocked = -1
    while done < len(order) and edges and drawn < len(uniforms):
        edge = int(uniforms[drawn] * edges)
        v = exposed[edge]
        if start[v] == UNLISTED or edges + stop[v] - start[v] > len(exposed):
            blocked = v
            break
        drawn, edges = drawn + 1, edges - 1
        exposed[edge] = exposed[edges]
        if not infected[v]:
            order[done], infected[v] = v, True
            done += 1
            for k in range(start[v], stop[v]):
                exposed[edges] = w = target[k]
                edges += not infected[w]
    counts[_INFECTED], counts[_EXPOSED], counts[_DRAWN] = done, edges, drawn
    return blocked


@njit(cache=True, nogil=True, inline="always")
def _grow_tree(degree: float, parent: NDArray, children: NDArray, rng: np.random.Generator) -> None:
    """Spread a rumor on a regular tree, and fill in each parent. `children` is working space."""
    children[:] = 0
    children[0], v, extra = -1, 1, 1 / (degree - 1)
    while v < len(parent):
        # Pick one of the edges down from the infected vertices, of which the source has one
        # extra. It counts if it leads to a healthy vertex.
        pick = rng.random() * (v + extra) - extra
        parent[v] = u = np.uint32(int(pick))
        healthy = (pick - u) * (degree - 1) >= children[u]
        children[u] += healthy
        v += healthy


@njit(cache=True, nogil=True)
def tree_parents(degree: float, n: int, rng: np.random.Generator) -> Integers:
    """For one rumor on a regular tree, the parents of the vertices 1, ..., n - 1."""
    parent = np.zeros(n, np.uint32)
    _grow_tree(degree, parent, np.empty(n, np.int32), rng)
    return parent[1:].astype(np.int64)


@njit(cache=True, nogil=True)
def rumor_center_depths(degree: float, n: int, trials: int, rng: np.random.Generator) -> Integers:
    """Grow regular trees to n vertices, and give the depth of each one's rumor centre.

    The centre is the deepest vertex whose subtree holds more than half of the tree. A coin decides
    whether exactly half is enough.
    """
    parent, size = np.zeros(n, np.uint32), np.empty(n, np.uint32)
    depths, children = np.zeros(trials, np.int64), np.empty(n, np.int32)
    for trial in range(trials):
        _grow_tree(degree, parent, children, rng)
        size[:] = 1
        enough, center = (n + 1 + (rng.random() < 0.5)) // 2, n - 1
        while size[center] < enough:
            size[parent[center]] += size[center]
            center -= 1
        depths[trial] = _depth(parent, center)
    return depths


@njit(cache=True, nogil=True)
def jordan_center_depths(degree: float, n: int, trials: int, rng: np.random.Generator) -> Integers:
    """Grow regular trees to n vertices, and give the depth of each one's Jordan centre.

    The centre is the middle of a longest path. A coin decides between two middle vertices.
    """
    parent, height = np.zeros(n, np.uint32), np.empty(n, np.int32)
    depths, children = np.zeros(trials, np.int64), np.empty(n, np.int32)
    for trial in range(trials):
        _grow_tree(degree, parent, children, rng)
        height[:] = 0
        # The longest path so far: its length, its top vertex, and how unequal its two arms are.
        longest, top, imbalance = 0, 0, 0
        for v in range(n - 1, 0, -1):
            arm, other_arm = height[v] + 1, height[parent[v]]
            if arm + other_arm > longest:
                longest, top, imbalance = arm + other_arm, int(parent[v]), abs(arm - other_arm)
            height[parent[v]] = max(arm, other_arm)
        depths[trial] = _depth(parent, top) + (imbalance + (rng.random() < 0.5)) // 2
    return depths


@njit(cache=True, nogil=True, inline="always")
def _depth(parent: NDArray, v: int) -> int:
    depth = 0
    while v:
        v = parent[v]
        depth += 1
    return depth
