"""The SI model: each edge from an infected vertex to a healthy one fires at rate 1.

Waiting times have no memory, so the next vertex is the far end of a uniformly random such edge.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..core.arrays import Floats, Integers, with_room
from ..networks.adjacency import UNLISTED, Adjacency
from ..networks.explored_graph import Atlas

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
            exposed = np.r_[exposed, exposed]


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
    """Go on until done, or out of uniforms (-1), or at a vertex whose edges cannot yet be added.

    `exposed` has the far end of each edge that has not fired. Some are infected by now.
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


@njit(cache=True, nogil=True)
def tree_distances(degree: float, n: int, trials: int, rng: np.random.Generator) -> Integers:
    """Grow regular trees to n vertices, and give each rumor centre's depth.

    The centre is the last vertex to head more than half of the tree, or on a coin, just half.
    """
    parent, size, children = np.zeros(n, np.uint32), np.empty(n, np.uint32), np.empty(n, np.int32)
    depths, extra = np.zeros(trials, np.int64), 1 / (degree - 1)
    for trial in range(trials):
        children[:], size[:], children[0], v = 0, 1, -1, 1
        while v < n:
            # Pick one of the edges down from the infected vertices, of which the source has one
            # extra. It counts if it leads to a healthy vertex.
            pick = rng.random() * (v + extra) - extra
            parent[v] = u = np.uint32(int(pick))
            healthy = (pick - u) * (degree - 1) >= children[u]
            children[u] += healthy
            v += healthy
        enough, center = (n + 1 + (rng.random() < 0.5)) // 2, n - 1
        while size[center] < enough:
            size[parent[center]] += size[center]
            center -= 1
        while center:
            center = parent[center]
            depths[trial] += 1
    return depths
