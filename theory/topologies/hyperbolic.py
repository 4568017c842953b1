"""The vertices and edges of the tiling {p,q}, in which q regular p-gons meet at each vertex.

The vertices at one distance from the centre form a ring. Between two consecutive ones lies an open
face, whose *gap* is the number of its edges that are still to come. A gap of 1 is an edge along the
ring, with a new face above it. A gap of 2 closes at a child that the two vertices share.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from ..errors import InputError, quoted
from ..exact.decimals import Scalar
from ..exact.inputs import whole_number
from ..series.rational import RationalSeries
from .base import Spheres, Symmetric, Vertex

MAX_SIZE, MAX_DEPTH = 100, 150
_REMEMBERED = 500_000

_Edge = tuple[Vertex, Vertex]


class _Place(NamedTuple):
    left: int
    right: int
    """The gaps on either side."""
    parents: int
    own: range
    """Its edges upwards, numbered from the left. A shared child belongs to its left parent."""


class Hyperbolic(Symmetric):
    """The tiling of the hyperbolic plane in which q regular p-gons meet at each vertex.

    Its growth is proved. A vertex is written as its path of child numbers from the centre.

    Parameters
    ----------
    p
        The number of sides of each polygon.
    q
        The number of polygons at each vertex. (p - 2)(q - 2) must exceed 4.

    Examples
    --------
    >>> Hyperbolic(4, 5).sphere.terms(5)
    [1, 5, 15, 40, 105]
    """

    def __init__(self, p: Scalar, q: Scalar) -> None:
        self.p = whole_number(p, "the number of a polygon's sides", 3, MAX_SIZE)
        self.q = whole_number(q, "the number of polygons at a vertex", 3, MAX_SIZE)
        if (curvature := (self.p - 2) * (self.q - 2)) <= 4:
            kind = "finite"
            if curvature == 4:
                flat = {3: "triangular", 4: "square", 6: "honeycomb"}[self.p]
                kind = f"a tiling of the plane: see net:{flat}"
            raise InputError(f"{self} needs (p - 2)(q - 2) > 4; this one is {kind}")
        self.center, self._places = (), {}
        # With triangles the graph is bridged, so balls are convex. With squares it is median, so
        # a shortest path leads through the median of u, v and the centre.
        if self.p <= 4:
            self.detour = 0

    def __str__(self) -> str:
        return f"hyperbolic:{self.p},{self.q}"

    def neighbors(self, v: Vertex) -> list[Vertex]:
        """The neighbours in clockwise order, starting from the leftmost child."""
        if not v:
            return [(i,) for i in range(self.q)]
        left, right, parents, own = self._place(v)
        found = [(*v, i) for i in own]
        if own.start:
            beside = self._beside(v, -1)
            found.insert(0, (*beside, self._place(beside).own.stop - 1))
        if right == 1:
            found.append(self._beside(v, 1))
        if parents == 2:
            found.append(self._beside(v[:-1], 1))
        found.append(v[:-1])
        return [*found, self._beside(v, -1)] if left == 1 else found

    def distance(self, u: Vertex, v: Vertex) -> int:
        return self.distances_from(u)(v)

    def distances_from(self, v: Vertex) -> Callable[[Vertex], int]:
        """Distances from v, by a symmetry that takes v to the centre.

        To find the image of u, take a walk from v to u and repeat its turns from the centre.
        """

        def step(a: Vertex, b: Vertex, c: Vertex, edge: _Edge) -> _Edge:
            """The image of the edge bc, given that of ab."""
            theirs, ours = around(b), around(edge[1])
            return edge[1], ours[(ours.index(edge[0]) + theirs.index(c) - theirs.index(a)) % self.q]

        @cache
        def image(u: Vertex) -> _Edge:
            """The image of the last edge of the walk from v to the centre and on to u."""
            if not u:
                return edge
            before_parent = u[:-2] if len(u) > 1 else walk[-2]
            return step(before_parent, u[:-1], u, image(u[:-1]))

        around = cache(self.neighbors)
        walk, edge = [around(v)[0], *(v[:i] for i in range(len(v), -1, -1))], ((0,), ())
        for a, b, c in zip(walk, walk[1:], walk[2:], strict=False):
            edge = step(a, b, c, edge)
        return lambda u: len(image(u)[1])

    def vertex(self, value: Vertex) -> Vertex:
        path: Vertex = ()
        for i in value if isinstance(value, list | tuple) else (value,):
            if i not in self._place(path).own:
                raise InputError(f"{quoted(value)} is not a path of children from the centre")
            path += (int(i),)
        return path

    def _spheres(self, roots: tuple[Vertex, ...]) -> Spheres:
        """Count by level: S vertices, U edges upwards, H edges along rings, M shared children.

        Faces start at the B = U - S + 1 corners between upward edges. With w = floor(p/2), an even
        face ends at a shared child w levels up. An odd one ends at a ring edge w levels up, and the
        face above that at a shared child w levels later. Also x U = S - 1 + M, and the ends of
        edges give q S = (1 + x) U + 2 H.
        """
        if len(roots) > 1 and self.distance(*roots) > 1:
            return super()._spheres(roots)
        x, one, q = RationalSeries([0, 1]), RationalSeries(1), self.q
        rise = RationalSeries([0] * (self.p // 2) + [1])
        h, m = (rise, rise * rise) if self.p % 2 else (0 * one, rise)  # H = h B and M = m B
        # Eliminating U gives (x - m) B = (1 - x) (S - 1), and one linear equation for S.
        share = (one - x) * (one + x + 2 * h)
        S = ((one + x) * (x - m) + share) / ((one + x - q) * (x - m) + share)
        if len(roots) == 1:
            return S
        # All edges are alike. So the vertices at distance t from an edge number 2/q times the
        # edges at distance t from a vertex.
        B = (one - x) * (S - 1) / (x - m)
        return 2 * (B + S - 1 + h * B) / q

    def _place(self, v: Vertex) -> _Place:
        if v not in self._places:
            if len(v) > MAX_DEPTH:
                raise InputError(f"vertices of {self} are listed up to distance {MAX_DEPTH}")
            if len(self._places) > _REMEMBERED:
                self._places = {}
            self._places[v] = found = self._find_place(v)
            return found
        return self._places.get(v) or self._place(v)

    def _find_place(self, v: Vertex) -> _Place:
        if not v:
            return _Place(0, 0, 0, range(self.q))
        parent, left, right, parents = self._place(v[:-1]), self.p - 2, self.p - 2, 1
        if len(v) > 1 and v[-1] == 0:
            left = self._above(parent.left) - 2
        if len(v) > 1 and v[-1] == parent.own.stop - 1:
            right = self._above(parent.right) - 2
        if right == 0:
            other, parents = self._place(self._beside(v[:-1], 1)), 2
            right = self.p - 2 if other.own else self._above(other.right) - 2
        upwards = self.q - parents - (left == 1) - (right == 1)
        return _Place(left, right, parents, range(int(self._above(left) == 2), upwards))

    def _above(self, gap: int) -> int:
        return self.p - 1 if gap == 1 else gap

    def _beside(self, v: Vertex, side: int) -> Vertex:
        """The next vertex of the ring, to the right for side 1 and to the left for -1."""
        parent, i = v[:-1], v[-1] + side
        if not parent or i in self._place(parent).own:
            return (*parent, i % self.q)
        parent = self._beside(parent, side)
        while not (own := self._place(parent).own):
            parent = self._beside(parent, side)
        return (*parent, own[0 if side == 1 else -1])
