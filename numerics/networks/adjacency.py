"""Graphs on the vertices 0, 1, 2, ... as arrays, and the compiled searches over them."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..core.arrays import Integers

UNLISTED = -1
# How many candidates for the centre are tried
_SEARCHES, _SEARCHES_IF_LARGE, _MANY_NEIGHBOURS = 32, 4, 10**6


class Adjacency(NamedTuple):
    """v's neighbours are target[start[v] : stop[v]]. Both are UNLISTED until they are known."""

    start: Integers
    stop: Integers
    target: NDArray[np.uint32]


def from_edges(size: int, u: Integers, v: Integers) -> Adjacency:
    """The graph with these distinct edges. Neighbours come in the order of the edges."""
    return Adjacency(*_from_edges(size, u, v))


def induced(graph: Adjacency, vertices: Integers) -> Adjacency:
    """The subgraph on these vertices, numbered as they are listed. Neighbours keep their order."""
    return Adjacency(*_induced(*graph, vertices))


def search(graph: Adjacency, source: int) -> tuple[Integers, Integers]:
    """The source's component in breadth-first order, and every vertex's distance, or -1."""
    distance = np.full(len(graph.start), -1)
    order = np.empty_like(distance)
    return order[: _search(*graph, source, -1, order, distance)], distance


def ball_sizes_from(graph: Adjacency, source: int) -> Integers:
    """The sizes of the source's balls of radius 0, 1, 2, ..., up to its whole component."""
    order, distance = search(graph, source)
    return np.cumsum(np.bincount(distance[order]))


def distance_between(graph: Adjacency, u: int, v: int) -> int:
    distance = np.full(len(graph.start), -1)
    _search(*graph, u, v, np.empty_like(distance), distance)
    return int(distance[v])


def first_times(graph: Adjacency, n: int, z: int) -> Integers:
    """F_v(z) for the first n vertices: the first time at which v's balls add up to z."""
    return _first_times(*graph, n, z)


def components(graph: Adjacency) -> tuple[Integers, Integers, Integers]:
    """The vertices grouped by component, the boundaries of the groups, and each vertex's depth.

    Each component is in breadth-first order from its lowest vertex. The boundaries include both
    ends of the list.
    """
    return _components(*graph)


def largest_component(graph: Adjacency) -> Integers:
    """Its vertices in breadth-first order. In a tie, the component with the lowest vertex wins."""
    order, cuts, _ = components(graph)
    i = np.diff(cuts).argmax()
    return order[cuts[i] : cuts[i + 1]]


def central_vertex(graph: Adjacency) -> int:
    """The least eccentric vertex that a few searches of the largest component find.

    Each search bounds every eccentricity from below, and the vertex whose bound is least is next.
    """
    members = np.sort(largest_component(graph))
    bound, tried = np.zeros(len(members), np.int64), []
    is_large = len(graph.target) > _MANY_NEIGHBOURS
    for _ in range(_SEARCHES_IF_LARGE if is_large else _SEARCHES):
        i = int(bound.argmin())
        order, distance = search(graph, members[i])
        eccentricity = distance[order[-1]]
        tried.append((eccentricity, int(members[i])))
        if eccentricity == bound[i]:
            break
        bound = np.maximum(bound, search(graph, order[-1])[1][members])
    return min(tried)[1]


def random_graph(size: int, p: float, rng: np.random.Generator) -> Adjacency:
    """G(size, p), with each vertex's neighbours in increasing order."""
    return from_edges(size, *_random_edges(size, -math.log1p(-p) if p < 1 else math.inf, rng))


@njit(cache=True, nogil=True)
def _from_edges(size: int, us: Integers, vs: Integers) -> tuple[Integers, Integers, NDArray]:
    start = np.zeros(size + 1, np.int64)
    for i in range(len(us)):
        start[us[i] + 1] += 1
        start[vs[i] + 1] += 1
    start = np.cumsum(start)[:-1]
    stop, target = start.copy(), np.empty(2 * len(us), np.uint32)
    for i in range(len(us)):
        u, v = us[i], vs[i]
        target[stop[u]], target[stop[v]] = v, u
        stop[u] += 1
        stop[v] += 1
    return start, stop, target


@njit(cache=True, nogil=True)
def _induced(
    start: Integers, stop: Integers, target: NDArray, vertices: Integers
) -> tuple[Integers, Integers, NDArray]:
    number, most = np.full(len(start), -1, np.int32), 1
    for i, v in enumerate(vertices):
        number[v] = i
        most += stop[v] - start[v]
    ends, kept, k = np.zeros(len(vertices) + 1, np.int64), np.empty(most, np.uint32), 0
    for i, v in enumerate(vertices):
        for edge in range(start[v], stop[v]):
            kept[k] = w = number[target[edge]]
            k += w >= 0
        ends[i + 1] = k
    return ends[:-1], ends[1:], kept[:k]


@njit(cache=True, nogil=True)
def _search(
    start: Integers,
    stop: Integers,
    target: NDArray,
    source: int,
    goal: int,
    order: Integers,
    depth: Integers,
) -> int:
    order[0], depth[source], done, found = source, 0, 0, 1
    while done < found and order[done] != goal:
        v = order[done]
        done += 1
        for edge in range(start[v], stop[v]):
            w = target[edge]
            if depth[w] < 0:
                order[found], depth[w] = w, depth[v] + 1
                found += 1
    return found


@njit(cache=True, nogil=True)
def _first_times(start: Integers, stop: Integers, target: NDArray, n: int, z: int) -> Integers:
    times, met, ball = (
        np.zeros(n, np.int64),
        np.full(len(start), -1),
        np.empty(len(start), np.int64),
    )
    for v in range(n):
        ball[0], met[v], done, size, f = v, v, 0, 1, 1
        while f < z and done < size:
            rim, done = done, size
            for u in ball[rim:done]:
                for w in target[start[u] : stop[u]]:
                    if f + size >= z:  # The rest of a hub's neighbours would change nothing.
                        break
                    if met[w] != v:
                        ball[size], met[w] = w, v
                        size += 1
            times[v] += 1
            f += size
        times[v] += max(-((f - z) // size), 0)  # The ball has stopped growing.
    return times


@njit(cache=True, nogil=True)
def _components(
    start: Integers, stop: Integers, target: NDArray
) -> tuple[Integers, Integers, Integers]:
    depth, order, cuts = np.full(len(start), -1), np.empty(len(start), np.int64), [0]
    for v in range(len(start)):
        if depth[v] < 0:
            cuts.append(cuts[-1] + _search(start, stop, target, v, -1, order[cuts[-1] :], depth))
    return order, np.array(cuts), depth


@njit(cache=True, nogil=True)
def _random_edges(size: int, rate: float, rng: np.random.Generator) -> tuple[Integers, Integers]:
    """Walk the pairs u < v in order. The gap from one edge to the next is geometric."""
    us, vs = [0][:0], [0][:0]  # Empty lists, written so that numba knows they hold integers.
    u, v = -1, 1
    while v < size:
        u += 1 + int(min(rng.standard_exponential() / rate, 2.0**61))
        while v <= u and v < size:
            u, v = u - v, v + 1
        if v < size:
            us.append(u)
            vs.append(v)
    return np.array(us), np.array(vs)
