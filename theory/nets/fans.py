"""Candidate fans for a certificate: divisions of space into cones in which the distances repeat.

They are only guesses. The checker decides whether one of them gives a proof.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from .layout import Array
from .polytope import Point, Polytope, lowest_terms

_MOST_RAYS = 3000


class Fan(NamedTuple):
    rays: Array
    weights: Array
    cones: Array
    across: Array
    """The cone beyond the wall that is opposite each ray."""
    slopes: np.ndarray
    """These take a position in a cone to the heights A_i of its rays."""


def fans(polytope: Polytope) -> Iterator[Fan]:
    """Yield up to three fans, each finer than the one before.

    The first has the polytope's corners as its rays. The second adds the corners of the faces'
    strongly connected parts. The third, in three dimensions, adds the walls between those parts.
    """
    corners, metric = set(polytope.corners), polytope.layout.metric
    yield (last := _fan(sorted(corners), metric))
    points = polytope.inner_corners()
    if corners != points and len(points) <= _MOST_RAYS:
        yield (last := _fan(sorted(points), metric))
    if polytope.layout.d == 3:
        walls = list(map(_walls, polytope.parts.values()))
        points = points.union(*map(_crossings, walls))
        if len(points) <= _MOST_RAYS:
            fan = _fan(sorted(points), metric, set().union(*walls))
            if not np.array_equal(fan.cones, last.cones):
                yield fan


def _fan(points: list[Point], metric: np.ndarray, walls: Iterable[tuple[Point, Point]] = ()) -> Fan:
    listed = np.array(points)
    rays, weights = listed[:, :-1].copy(), listed[:, -1].copy()
    cones = _triangulate(rays / weights[:, None] @ metric)
    if walls:
        cones = _with_walls(cones, points, walls)
    sides = defaultdict(list)
    for c, cone in enumerate(cones):
        for a in range(len(cone)):
            sides[cone[:a] + cone[a + 1 :]].append((c, a))
    (c, a), (e, b) = np.array(list(sides.values())).transpose(1, 2, 0)
    numbers, across = np.array(cones), np.zeros_like(cones)
    across[c, a], across[e, b] = e, c
    slopes = np.linalg.inv(rays[numbers]).transpose(0, 2, 1) * weights[numbers][:, :, None]
    return Fan(rays, weights, numbers, across, np.ascontiguousarray(slopes))


def _triangulate(places: np.ndarray) -> list[tuple[int, ...]]:
    """Cut the polytope's faces into simplices.

    Once the faces are bent slightly towards a sphere, their hull is a Delaunay triangulation.
    """
    if places.shape[1] == 1:
        return [(0,), (1,)]
    squares = (places**2).sum(1)
    jitter = np.sin(np.arange(len(places)) ** 2)  # to break ties
    bent = places * (1 - 1e-4 * squares / squares.max() + 1e-10 * jitter)[:, None]
    return sorted(map(tuple, np.sort(ConvexHull(bent).simplices).tolist()))


def _walls(parts: list[Polytope]) -> set[tuple[Point, Point]]:
    """The segments that the triangulation of a face must keep as edges.

    A path may use several parts of the face, and so reach the convex hull of their polygons. The
    walls are the sides of the hull of each part, and of each pair of parts.
    """
    walls = set()
    for one, other in combinations_with_replacement({frozenset(p.corners) for p in parts}, 2):
        points = sorted(one | other)
        for a, b in combinations(points, 2):
            sides = {_side(a, b, p) for p in points}
            if len(sides - {0}) < 2:
                walls.add((a, b))
    return walls


def _crossings(walls: set[tuple[Point, Point]]) -> Iterator[Point]:
    for (a, b), (p, q) in combinations(walls, 2):
        if _cross(a, b, p, q):
            near, far = abs(_volume(p, q, a)), abs(_volume(p, q, b))
            yield lowest_terms(far * x + near * y for x, y in zip(a, b, strict=True))


def _with_walls(
    cones: list[tuple[int, ...]], points: list[Point], walls: Iterable[tuple[Point, Point]]
) -> list[tuple[int, ...]]:
    """Flip the edges that cross a wall, as in Sloan's constrained triangulation."""
    tips: dict[frozenset[int], set[int]] = defaultdict(set)
    for cone in cones:
        for tip in cone:
            tips[frozenset(cone) - {tip}].add(tip)

    def crosses(edge: Iterable[int], *wall: Point) -> bool:
        return _cross(*(points[i] for i in edge), *wall)

    for wall in sorted(walls):
        blocking, stuck = [edge for edge in tips if crosses(edge, *wall)], 0
        while blocking and stuck < 100 * len(blocking):
            edge, stuck = blocking.pop(0), stuck + 1
            other = frozenset(tips[edge])
            if crosses(other, *(points[i] for i in edge)):  # The quadrilateral is convex.
                for end, tip in ((end, tip) for end in edge for tip in other):
                    tips[frozenset((end, tip))] ^= (edge - {end}) | (other - {tip})
                del tips[edge]
                tips[other], edge = set(edge), other
            if crosses(edge, *wall):
                blocking.append(edge)
    return sorted({tuple(sorted(edge | {tip})) for edge in tips for tip in tips[edge]})


def _cross(a: Point, b: Point, p: Point, q: Point) -> bool:
    """Whether the cones ab and pq meet along a ray that is inside both."""
    side = _side(a, b, p)
    return side != 0 and side == -_side(a, b, q) == -_side(p, q, a) == _side(p, q, b)


def _side(a: Point, b: Point, p: Point) -> int:
    volume = _volume(a, b, p)
    return (volume > 0) - (volume < 0)


def _volume(a: Point, b: Point, p: Point) -> int:
    return (
        p[0] * (a[1] * b[2] - a[2] * b[1])
        + p[1] * (a[2] * b[0] - a[0] * b[2])
        + p[2] * (a[0] * b[1] - a[1] * b[0])
    )
