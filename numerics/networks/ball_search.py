"""Balls in a graph, searched 64 at a time with one bit for each centre.

The search is quickest when centres that follow one another are close, as in breadth-first order.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any

import numpy as np
from numba import njit, uint64
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ..core.arrays import Floats, Integers, Scores
from ..core.machine import cores
from .adjacency import Adjacency

_MOST_THREADS = 4  # Each holds 64 bytes a vertex.
_CACHED_EDGES = 10**6
_STEPS_A_CALL = 10**9  # Compiled code ignores Ctrl-C, so no call may cross more edges than this.
_WORTH_THREADS = 10**7  # centres times edges


def ball_totals(graph: Adjacency, t: int, vertices: Integers, values: Integers) -> Integers:
    """For each v, the sum of the values of those `vertices` that lie within t of it."""
    size = len(graph.start)
    if t == 0:
        totals = np.zeros(size, np.int64)
        totals[vertices] = values
        return totals

    def add(part: slice, work: NDArray, cells: Integers) -> None:
        _spread(*graph, t, vertices[part], values[part], work, cells)

    return _in_parts(add, graph, len(vertices), lambda: np.zeros((size, 2), np.int64))[:, 1]


def sphere_sizes(graph: Adjacency, depth: int) -> NDArray[np.int32]:
    """Entry (d, v) counts the vertices at distance d from v, for d up to the depth."""
    size = len(graph.start)

    def add(part: slice, work: NDArray, spheres: NDArray) -> None:
        _count_spheres(*graph, np.arange(size)[part], work, spheres)

    spheres = _in_parts(add, graph, size, lambda: np.zeros((depth + 1, size), np.int32))
    spheres[0] = 1
    return spheres


def search_steps(graph: Adjacency, depth: int, vertices: Integers) -> Floats:
    """Estimates how many edges the search from all these vertices crosses, to each depth."""
    start, stop, _ = graph
    batches = range(0, len(vertices), 64)
    sample = batches[:: -(-len(batches) // 16)]
    work = np.zeros((6, len(start) + 1), np.uint64)
    spheres, steps = np.zeros((depth + 1, len(start)), np.int32), np.zeros(depth + 1)
    for first in sample:
        _count_spheres(*graph, vertices[first : first + 64], work, spheres)
        for d in range(1, depth):
            steps[d + 1] += (stop - start)[spheres[d] > 0].sum()
        spheres[:] = 0
    return steps.cumsum() * len(batches) / len(sample) + len(graph.target)


def _in_parts(
    add: Callable[[slice, NDArray, NDArray], None],
    graph: Adjacency,
    count: int,
    zeros: Callable[[], NDArray],
) -> NDArray:
    """Share `count` centres among threads. The sums are integers, so their order cannot matter."""
    length = 64 * max(min(_STEPS_A_CALL // (8 * len(graph.target) + 1), count // 512), 1)
    firsts, ended = range(0, count, length), Event()
    waiting = iter(firsts)

    def run(_: int) -> NDArray:
        work, totals = np.zeros((6, len(graph.start) + 1), np.uint64), zeros()
        while not ended.is_set() and (first := next(waiting, None)) is not None:
            add(slice(first, first + length), work, totals)
        return totals

    if count * len(graph.target) < _WORTH_THREADS:
        return run(0)
    with ThreadPoolExecutor(threads := min(cores(), _MOST_THREADS)) as pool:
        try:
            totals, *others = pool.map(run, range(threads))
        finally:
            ended.set()
    for other in others:
        totals += other
    return totals


@njit(cache=True, nogil=True)
def _balls(
    start: Integers,
    stop: Integers,
    target: NDArray,
    t: int,
    centers: Integers,
    work: NDArray,
    spheres: NDArray,
) -> NDArray:
    """The vertices within t of up to 64 centres. Bit i of work[0, w] says that centre i reaches w.

    The caller clears those words after use. If `spheres` has rows, entry (d, w) gains the number
    of centres at distance d >= 1 from w.
    """
    seen, fresh, next_fresh = work[0], work[1], work[2]  # For each vertex, a set of centres.
    met, rim, next_rim = work[3], work[4], work[5]  # Lists of vertices.
    found = 0
    for i, v in enumerate(centers):
        if not seen[v]:
            met[found] = rim[found] = v
            found += 1
        seen[v] = fresh[v] = seen[v] | (uint64(1) << uint64(i))
    width = found
    for d in range(1, t + 1):
        next_width = 0
        _fetch(start, stop, target, rim[:width], work)
        for v in rim[:width]:
            bits, fresh[v] = fresh[v], 0
            for edge in range(start[v], stop[v]):
                w = target[edge]
                # w is always written to the lists, but they grow only if it is new. An `if`
                # would be slower, since the processor cannot predict it.
                new = bits & ~seen[w]
                met[found], next_rim[next_width] = w, w
                found += seen[w] == 0
                next_width += (new != 0) & (next_fresh[w] == 0)
                seen[w] |= new
                next_fresh[w] |= new
        fresh, next_fresh, rim, next_rim, width = next_fresh, fresh, next_rim, rim, next_width
        if not width:
            break
        if len(spheres):
            for v in rim[:width]:
                spheres[d, v] += _count(fresh[v])
    for v in rim[:width]:
        fresh[v] = 0
    return met[:found]


@njit(cache=True, nogil=True)
def _lowest(bits: Any) -> Any:
    """The position of the lowest bit that is set."""
    return np.int64(trailing_zeros(bits))  # pyright: ignore[reportCallIssue]


@njit(cache=True, nogil=True)
def mark_balls(
    start: Integers, stop: Integers, target: NDArray, t: int, sources: Integers, reached: NDArray
) -> None:
    """Set reached[w, i] for each vertex w within t of source i."""
    work = np.zeros((6, len(reached) + 1), np.uint64)
    for first in range(0, len(sources), 64):
        for w in _balls(start, stop, target, t, sources[first : first + 64], work, _no_spheres()):
            bits, work[0, w] = work[0, w], 0
            while bits:
                reached[w, first + _lowest(bits)] = True
                bits &= bits - uint64(1)


@njit(cache=True, nogil=True)
def add_ball_sums(
    start: Integers, stop: Integers, target: NDArray, t: int, signals: Scores, scores: Scores
) -> Floats:
    """Add to each candidate's score the signals within t of it, and return the balls' sizes."""
    n, lanes = scores.shape
    work, sizes = np.zeros((6, len(signals) + 1), np.uint64), np.zeros(n, np.int64)
    for first in range(0, n, 64):
        centers = np.arange(first, min(first + 64, n))
        met, pairs = _balls(start, stop, target, t, centers, work, _no_spheres()), 0
        for w in met:
            pairs += _count(work[0, w])
        if pairs > 8 * len(met) + 30_000:
            _add_by_subsets(met, work[0], signals, scores[first:], sizes[first:])
            continue
        for w in met:
            bits, work[0, w] = work[0, w], 0
            while bits:
                v = uint64(first + _lowest(bits))
                bits &= bits - uint64(1)
                sizes[v] += 1
                if lanes == 1:  # On a random graph, each batch is one trial.
                    scores[v, 0] += signals[w, 0]
                else:
                    for lane in range(lanes):
                        scores[v, lane] += signals[w, lane]
    return sizes.astype(np.float64)


@njit(cache=True, nogil=True)
def _add_by_subsets(
    met: NDArray, seen: NDArray, signals: Scores, scores: Scores, sizes: Integers
) -> None:
    """Where balls overlap much, first sum the vertices that the same few centres reach."""
    lanes = scores.shape[1]
    sums, counts = np.zeros((8, 256, lanes), scores.dtype), np.zeros((8, 256), np.int64)
    for w in met:
        bits, seen[w] = seen[w], 0
        for byte in range(8):
            subset = bits >> uint64(8 * byte) & uint64(255)
            counts[byte, subset] += 1
            for lane in range(lanes):
                sums[byte, subset, lane] += signals[w, lane]
    for v in range(min(64, len(sizes))):
        for subset in range(256):
            if subset >> v % 8 & 1 and counts[v // 8, subset]:
                sizes[v] += counts[v // 8, subset]
                for lane in range(lanes):
                    scores[v, lane] += sums[v // 8, subset, lane]


@njit(cache=True, nogil=True)
def _spread(
    start: Integers,
    stop: Integers,
    target: NDArray,
    t: int,
    centers: Integers,
    values: Integers,
    work: NDArray,
    cells: Integers,
) -> None:
    """Row w of `cells` has the centres that reach w and w's total, side by side in memory.

    The last step meets most of the vertices, so it is taken apart from the search.
    """
    ends = np.empty(len(start) + len(target), np.uint32)
    reached = np.empty(len(ends), np.int64)
    subsets = np.zeros((8, 256), np.int64)  # the sum for each subset of each eight centres
    for first in range(0, len(centers), 64):
        for i, value in enumerate(values[first : first + 64]):
            bit = 1 << i % 8
            for lower in range(bit):
                subsets[i // 8, bit + lower] = subsets[i // 8, lower] + value
        met = _balls(start, stop, target, t - 1, centers[first : first + 64], work, _no_spheres())
        _fetch(start, stop, target, met, work)
        k = 0
        for v in met:
            bits, work[0, v] = work[0, v], 0
            ends[k], reached[k], k = v, bits, k + 1
            for edge in range(start[v], stop[v]):
                ends[k], reached[k], k = target[edge], bits, k + 1
        # They were listed first, because a loop with no branch can fetch many cells at once.
        for i in range(k):
            reached[i] &= ~cells[ends[i], 0]
            cells[ends[i], 0] |= reached[i]
        for i in range(k):
            total = 0
            for byte in range(8):
                total += subsets[byte, uint64(reached[i] >> 8 * byte & 255)]
            cells[ends[i], 0] = 0
            cells[ends[i], 1] += total


@njit(cache=True, nogil=True)
def _fetch(
    start: Integers, stop: Integers, target: NDArray, vertices: NDArray, work: NDArray
) -> None:
    """Read ahead in a large graph, where a search would wait for each vertex's edges in turn."""
    if len(target) > _CACHED_EDGES:
        read = 0
        for v in vertices:
            read += target[min(start[v], len(target) - 1)] + stop[v]
        work[3, -1] = read  # a spare word, so that the reading is not optimised away


@njit(cache=True, nogil=True)
def _count_spheres(
    start: Integers,
    stop: Integers,
    target: NDArray,
    centers: Integers,
    work: NDArray,
    spheres: NDArray,
) -> None:
    for first in range(0, len(centers), 64):
        batch = centers[first : first + 64]
        for w in _balls(start, stop, target, len(spheres) - 1, batch, work, spheres):
            work[0, w] = 0


@njit(cache=True, nogil=True)
def _no_spheres() -> NDArray:
    return np.zeros((0, 0), np.int32)


@njit(cache=True, nogil=True)
def _count(bits: Any) -> int:
    """The number of bits that are set. The compiler turns this loop into one instruction."""
    count = 0
    while bits:
        bits &= bits - uint64(1)
        count += 1
    return count
