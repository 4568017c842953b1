"""What regular trees and lattices share: one parameter, which may be a symbol."""

import math
from abc import abstractmethod
from functools import cached_property
from typing import Any, Self

from ..errors import InputError, quoted
from ..exact.decimals import Scalar
from ..exact.formula import exact
from ..exact.inputs import whole_number
from ..series.generating import GeneratingFunction
from ..series.sequence import GrowthSequence
from .base import Spheres, Symmetric, Vertex, difference
from .search import Budget

MAX_SEPARATION = 10_000
MAX_SYMBOLIC_SEPARATION = 100


class Parametric(Symmetric):
    """A graph whose series have formulas, and whose f_vu depends only on how u lies from v."""

    detour = 0

    @abstractmethod
    def _own_spheres(self) -> GeneratingFunction:
        """The sum of x^d(w, v) over all vertices w."""

    @abstractmethod
    def _pair_spheres(self, separation: Any) -> GeneratingFunction:
        """The sum of x^min(d(w, u), d(w, v)) over all vertices w; separation 1 is an edge."""

    @abstractmethod
    def _separation_of(self, v: Vertex, u: Vertex) -> Any: ...

    def _spheres(self, roots: tuple[Vertex, ...]) -> Spheres:
        if len(roots) == 1:
            return self.sphere.series
        return self._pair_spheres(self._separation_of(*roots)).plain

    def around(self, v: Vertex) -> Self:
        raise InputError(f"{self} looks the same from every vertex, so no vertex can be chosen")

    def within(self, budget: Budget) -> Self:
        return self

    @property
    def is_symbolic(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return bool(self.sphere.series.symbols)

    @property
    def least_f_vu_settles(self) -> float:
        return math.inf

    @cached_property
    def sphere(self) -> GrowthSequence:
        return GrowthSequence("sphere", self._own_spheres().plain)

    @cached_property
    def f(self) -> GrowthSequence:
        return GrowthSequence("f", self.ball.series.partial_sums())

    @cached_property
    def f1(self) -> GrowthSequence:
        return difference("f1", self._pair_spheres(1).plain, self.sphere.series)

    def f_vu(self, separation: Any) -> GrowthSequence:
        return difference("f_vu", self._pair_spheres(separation).plain, self.sphere.series)

    def _separation(self, distance: Scalar) -> int:
        most = MAX_SYMBOLIC_SEPARATION if self.is_symbolic else MAX_SEPARATION
        return whole_number(distance, "the distance between u and v", 1, most)


def size_parameter(value: Scalar, name: str, least: int, most: int) -> Any:
    """A degree or a dimension: a whole number in range, or one symbol."""
    parameter = exact(value, name)
    if not parameter.is_Symbol:
        if parameter.free_symbols:
            raise InputError(f"{name} must be a whole number or one symbol, not {quoted(value)}")
        return whole_number(value, name, least, most)
    if parameter.name in ("j", "n", "t", "x", "z"):
        raise InputError(f"the formulas use j, n, t, x and z; choose another letter for {name}")
    return parameter


def numeric(parameter: object) -> int:
    """The degree or the dimension as a number. Raises InputError if it is a symbol."""
    if not isinstance(parameter, int):
        raise InputError(f"this needs a number in place of the symbol {quoted(parameter)}")
    return parameter
