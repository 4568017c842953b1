"""What the methods for sums and integrals share: the range, and signs within it."""

from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from ..symbolic.between import Between
from ..symbolic.numbers import Formula, substitute
from ..symbolic.region import Range, Region
from ..symbolic.signs import ANY, Signs, signs
from .constants import Split
from .limit import Limit
from .primitives import antiderivative
from .series import Unknown

_LARGE = sp.Integer(10**6)


@dataclass(frozen=True)
class Accumulation:
    """A sum or an integral of `body`, as `variable` goes from `low` up to `high`."""

    body: Formula
    variable: sp.Symbol
    low: Formula
    high: Formula
    is_sum: bool
    limit: Limit
    length: int
    """The number of terms wanted."""

    @property
    def n(self) -> sp.Symbol:
        return self.limit.n

    @cached_property
    def region(self) -> Region:
        """The parameters, and large n."""
        return self.limit.region.having(self.n, Range(_LARGE, low_open=False))

    def at(self, point: Formula) -> Formula:
        return substitute(self.body, {self.variable: point})

    def signs(self, expr: Formula) -> Signs:
        """For large n. A closed form, which has no `length`, must serve in every regime."""
        try:
            return frozenset({self.limit.sign(expr)})
        except Unknown:
            return ANY
        except Split:
            if self.length:
                raise
            return signs(expr, self.limit.region)

    def sign(self, expr: Formula) -> int | None:
        return min(found) if len(found := self.signs(expr)) == 1 else None

    def signs_within(self, expr: Formula, *, closed: bool = False) -> Signs:
        """Over the range, for large n. An integral's range is open unless `closed` is asked for."""
        is_open = not (closed or self.is_sum)
        return Between(self.variable, self.low, self.high, is_open, self.region, self.signs).signs(
            expr
        )

    def sign_within(self, expr: Formula, *, closed: bool = False) -> int | None:
        found = self.signs_within(expr, closed=closed)
        return min(found) if len(found) == 1 else None

    def towards(self, variable: sp.Symbol, extra: dict[sp.Symbol, Range] | None = None) -> Limit:
        return self.limit.inner(variable, extra)

    def converges_at(self, body: Formula, end: Formula, side: int) -> bool:
        """Whether the integral converges at its lower (-1) or upper (1) end, for a fixed n."""
        w = sp.Dummy("w", positive=True)
        near, stretch = (side * w, 1) if end.is_infinite else (end - side / w, 1 / w**2)
        there = substitute(body, {self.variable: near}) * stretch
        return antiderivative(there, self.towards(w), 0).converges
