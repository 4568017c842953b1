"""The signs of a formula over the range of a sum or an integral."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp

from .numbers import Formula
from .region import Range, Region
from .signs import ANY, Signs, by_shape, signs


@dataclass(frozen=True)
class Between:
    """`variable` runs from `low` to `high`, which may be formulas in the other variables."""

    variable: sp.Symbol
    low: Formula
    high: Formula
    is_open: bool
    region: Region
    """That of the other variables."""
    outside: Callable[[Formula], Signs]
    """The signs of a formula in those alone."""

    def signs(self, expr: Formula, derivatives: int = 2) -> Signs:
        """Every sign that it takes is among these."""
        if self.variable not in expr.free_symbols:
            return self.outside(expr)
        found = ANY
        if not expr.is_Symbol:
            found &= by_shape(expr, lambda part: self.signs(part, derivatives))
        if len(found) > 1 and (expr.is_Add or expr.is_Symbol) and derivatives:
            found &= self._by_monotony(expr, derivatives - 1)
        if len(found) > 1 and (expr.is_Add or found == ANY):
            low: Formula = -sp.oo if self.low.free_symbols else self.low
            high: Formula = sp.oo if self.high.free_symbols else self.high
            ends_are_open = (self.is_open or bool(end.is_infinite) for end in (low, high))
            found &= signs(
                expr, self.region.having(self.variable, Range(low, high, *ends_are_open))
            )
        return found

    def _by_monotony(self, expr: Formula, derivatives: int) -> Signs:
        """A monotone function takes no sign beyond those at the two ends."""
        x, real = self.variable, sp.Dummy(real=True)
        parts = [node for node in expr.atoms(sp.Function, sp.Pow) if x in node.free_symbols]
        if not all(self._is_differentiable(node, derivatives) for node in parts):
            return ANY
        slope = expr.xreplace({x: real}).diff(real).xreplace({real: x})
        trend = self.signs(slope, derivatives)
        if x in slope.free_symbols and trend >= {-1, 1}:
            return ANY
        at_ends = [self._at(expr, end) for end in (self.low, self.high)]
        for side in (1, -1):
            # It keeps a sign that it has at both ends, or at one from which it moves away from 0.
            starts = [
                own
                for own, way in zip(at_ends, (side, -side), strict=True)
                if own <= {0, side} and trend <= {0, way}
            ]
            if starts or all(own <= {0, side} for own in at_ends):
                is_strict = {side} in starts or at_ends == [{side}, {side}]
                is_strict |= self.is_open and 0 not in trend
                return frozenset({side} if is_strict else {0, side})
        return ANY

    def _is_differentiable(self, node: Formula, derivatives: int) -> bool:
        if node.func in (sp.exp, sp.sin, sp.cos):
            return True
        if node.is_Pow and node.exp.is_Integer and node.exp > 0:
            return True
        needs_a_positive_base = node.is_Pow or isinstance(node, sp.log)
        return needs_a_positive_base and self.signs(node.args[0], derivatives) == {1}

    def _at(self, expr: Formula, end: Formula) -> Signs:
        if end.is_infinite:
            return ANY
        value = expr.xreplace({self.variable: end})
        return ANY if value.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I) else self.outside(value)
