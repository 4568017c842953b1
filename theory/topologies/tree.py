"""The infinite k-regular tree."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from ..errors import InputError, quoted
from ..exact.decimals import Scalar
from ..exact.inputs import MAX_DEGREE
from ..series.generating import GeneratingFunction
from ..series.monomials import x
from .base import Vertex
from .parametric import Parametric, numeric, size_parameter

MAX_LISTED_DEGREE = 10**6


@dataclass(frozen=True, init=False)
class RegularTree(Parametric):
    """The infinite tree in which every vertex has the same number of neighbours.

    A vertex is its path from the centre: () is the centre, (2,) its third child, and (2, 0) that
    child's first child.

    Parameters
    ----------
    degree
        A whole number of at least 3, or a symbol such as "k".

    Examples
    --------
    >>> RegularTree("k").f1.closed_form
    (k - 1)*(k - 1)**t/(k - 2) - 1/(k - 2)
    """

    degree: Any

    def __init__(self, degree: Scalar) -> None:
        if degree in (2, "2"):
            raise InputError("the 2-regular tree is the line: use lattice:1")
        object.__setattr__(self, "degree", size_parameter(degree, "the degree", 3, MAX_DEGREE))

    def __str__(self) -> str:
        return f"tree:{self.degree}"

    @property
    def center(self) -> Vertex:  # pyright: ignore[reportIncompatibleVariableOverride]
        return ()

    def neighbors(self, v: Vertex) -> list[Vertex]:
        """The children in order, then the parent."""
        self._check(v)
        if self.degree > MAX_LISTED_DEGREE:
            raise InputError(f"neighbours are listed up to degree {MAX_LISTED_DEGREE:,}")
        children = [(*v, child) for child in range(self.degree - bool(v))]
        return [*children, v[:-1]] if v else children

    def distance(self, u: Vertex, v: Vertex) -> int:
        self._check(u)
        self._check(v)
        return path_distance(u, v)

    def least_f_vu(self, distance: int, t: int) -> int:
        # The balls share a ball around the midpoint of the path, which is a vertex or an edge.
        f, shared = self.f.integer_at, t - distance // 2
        if shared < 0:
            return f(t)
        return f(t) - f(shared) + distance % 2 * self.f1.integer_at(shared)

    def vertex(self, value: Vertex) -> Vertex:
        self._check(path := tuple(value) if isinstance(value, list | tuple) else (value,))
        return path

    def _check(self, v: Vertex) -> None:
        k = numeric(self.degree)
        if not all(child in range(k - (depth > 0)) for depth, child in enumerate(v)):
            raise InputError(f"{quoted(v)} is not a path of children from the centre of {self}")

    def _own_spheres(self) -> GeneratingFunction:
        return self._with_branches(sp.Poly(1, x), sp.Poly(self.degree, x))

    def _separation_of(self, v: Vertex, u: Vertex) -> int:
        return self.distance(v, u)

    def _pair_spheres(self, separation: Any) -> GeneratingFunction:
        # Each vertex of the path from u to v carries k - 2 branches, and its two ends one more.
        d = self._separation(separation)
        path = sp.Poly([1 if 2 * j == d else 2 for j in range(d // 2, -1, -1)], x)
        return self._with_branches(path, path * (self.degree - 2) + 2)

    def _with_branches(self, core: sp.Poly, branches: sp.Poly) -> GeneratingFunction:
        """A finite core with whole branches attached, each counted by x / (1 - (k-1) x)."""
        rate = self.degree - 1
        return GeneratingFunction(core * (1 - rate * x) + branches * x, {rate: 1})


def path_distance(u: Vertex, v: Vertex) -> int:
    """The distance between two vertices of a tree, each written as its path from the root."""
    shared = 0
    while shared < min(len(u), len(v)) and u[shared] == v[shared]:
        shared += 1
    return len(u) + len(v) - 2 * shared
