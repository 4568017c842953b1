"""The infinite l-dimensional lattice."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy as sp
from flint import fmpz_mpoly_ctx

from ..errors import InputError, quoted
from ..exact.decimals import Scalar
from ..exact.inputs import whole_number
from ..series.generating import GeneratingFunction
from ..series.monomials import x
from ..series.sequence import GrowthSequence
from .base import Vertex
from .parametric import Parametric, numeric, size_parameter

MAX_DIMENSION = 200
MAX_OFFSET_SIZE = 50_000


@dataclass(frozen=True, init=False)
class Lattice(Parametric):
    """The lattice Z^l, with an edge between points at distance 1.

    A vertex is its tuple of coordinates. An offset u - v may leave out trailing zeros, so 3 means
    three steps along one axis.

    Parameters
    ----------
    dimension
        A whole number from 1 to 200, or a symbol such as "l".

    Examples
    --------
    >>> Lattice(2).f_vu((2, 1)).terms(5)
    [1, 6, 15, 28, 45]
    """

    dimension: Any

    def __init__(self, dimension: Scalar) -> None:
        size = size_parameter(dimension, "the dimension", 1, MAX_DIMENSION)
        object.__setattr__(self, "dimension", size)

    def __str__(self) -> str:
        return f"lattice:{self.dimension}"

    @property
    def center(self) -> Vertex:  # pyright: ignore[reportIncompatibleVariableOverride]
        return (0,) * numeric(self.dimension)

    def neighbors(self, v: Vertex) -> list[Vertex]:
        """One step up and then down the first axis, then the second, and so on."""
        self._check(v)
        return [(*v[:i], v[i] + step, *v[i + 1 :]) for i in range(len(v)) for step in (1, -1)]

    def distance(self, u: Vertex, v: Vertex) -> int:
        self._check(u)
        self._check(v)
        return sum(abs(a - b) for a, b in zip(u, v, strict=True))

    def least_f_vu(self, distance: int, t: int) -> int:
        # Some coordinate differs by a. Each line along that axis meets the balls in intervals
        # whose middles are a apart, and those differ least when the offset is just that step.
        a, F1 = -(-distance // numeric(self.dimension)), self._f1_sums.integer_at
        # That leaves the sum of f1(t - ceil(i/2)) over i < a.
        ends = [(t, 1), (t - 1, 1), (t - 1 - a // 2, -1), (t - 1 - (a - 1) // 2, -1)]
        return sum(sign * F1(end) for end, sign in ends if end >= 0)

    @cached_property
    def _f1_sums(self) -> GrowthSequence:
        return GrowthSequence("sum_f1", self.f1.series.partial_sums())

    def vertex(self, value: Vertex) -> Vertex:
        self._check(point := tuple(value) if isinstance(value, list | tuple) else (value,))
        return point

    def _check(self, v: Vertex) -> None:
        if len(v) != numeric(self.dimension) or any(a != int(a) for a in v):
            raise InputError(f"{quoted(v)} is not a point of {self}")

    def _own_spheres(self) -> GeneratingFunction:
        # Distances add over the axes, and each axis is counted by (1 + x) / (1 - x).
        return GeneratingFunction(1, {1: self.dimension, -1: -self.dimension})

    def _separation_of(self, v: Vertex, u: Vertex) -> list[int]:
        return [a - b for a, b in zip(u, v, strict=True)]

    def _pair_spheres(self, separation: Any) -> GeneratingFunction:
        # Project w onto the box between v and u. If that takes e steps and lands j steps from v,
        # the nearer of the two is e + min(j, d - j) away. Below, x marks e and y marks j.
        sides = self._offset(separation)
        d = self._separation(sum(sides))
        if d * len(sides) > MAX_OFFSET_SIZE:
            raise InputError(
                "the offset's length times its number of nonzero coordinates must be at most "
                f"{MAX_OFFSET_SIZE:,}"
            )
        ring = fmpz_mpoly_ctx.get(("x", "y"))
        X, Y = ring.gens()
        box = ring.constant(1)
        for side in sides:
            inside = ring.from_dict({(0, j): 1 for j in range(side + 1)})
            box *= inside * (1 - X) + X * (1 + Y**side)
        numerator = [0] * (len(sides) + d // 2 + 1)
        for (e, j), count in box.terms():
            numerator[e + min(j, d - j)] += int(count)
        orders = {1: self.dimension, -1: len(sides) - self.dimension}
        return GeneratingFunction(sp.Poly(numerator[::-1], x), orders)

    def _offset(self, separation: Any) -> list[int]:
        """The nonzero side lengths of the box between v and u."""
        listed = isinstance(separation, Iterable) and not isinstance(separation, str)
        given: list[Any] = list(separation) if listed else [separation]
        if isinstance(self.dimension, int) and len(given) > self.dimension:
            raise InputError(f"the offset has {len(given)} coordinates, too many for {self}")
        sides = [abs(whole_number(a, "each coordinate of the offset", None)) for a in given]
        return [side for side in sides if side]
