"""The signs of an expansion's coefficients, which may hold parameters and bounded unknowns."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import sympy as sp

from ..symbolic.numbers import Formula, certain_sign, floor
from ..symbolic.region import Range, Region
from ..symbolic.signs import factors_of, is_zero, may_vanish, signs
from .series import Unknown


class Split(Exception):
    """A coefficient's sign depends on the parameters. The arguments are it and its signs."""


class Periodic(Exception):
    """The formula is smooth on each residue of the limit's variable, modulo the argument."""


class Phase(NamedTuple):
    """A large quantity that matters only modulo its period, as under a sine or a floor."""

    quantity: Formula
    period: Formula


class Constants:
    """Whatever does not grow or shrink with the limit's variable is a constant here.

    That includes unknowns: a rounding, a phase, or the factor in a remainder. Each is a symbol that
    stays in a closed range or tends to 0, so a coefficient with one sign keeps away from 0.
    """

    def __init__(
        self,
        region: Region,
        along: dict[Phase, Formula],
        outer_sign: Callable[[Formula], int | None] | None = None,
    ) -> None:
        self.region, self._outer_sign = region, outer_sign
        self.along = along
        """The value of a phase, if only a subsequence is considered on which it tends to that."""
        self.unknowns: dict[sp.Symbol, Range] = {}
        self.vanishing: set[sp.Symbol] = set()
        self.phases: dict[Phase, None] = {}
        """Those that were met, in order."""
        self._symbols: dict[Hashable, sp.Symbol] = {}
        self._signs: dict[Formula, int | None] = {}

    def bounded(self, key: Hashable, within: Range | None = None) -> Formula:
        """The same key gives the same unknown."""
        if key not in self._symbols:
            self._symbols[key] = symbol = sp.Dummy("unknown", real=True)
            self.unknowns[symbol] = within or Range()
        return self._symbols[key]

    def tending_to_zero(self, key: Hashable) -> Formula:
        self.vanishing.add(symbol := self.bounded(key))
        return symbol

    def angle(self, large: Formula) -> Formula:
        """A bounded angle that differs from this one by whole turns."""
        phase, side = self._phase(large, 2 * sp.pi)
        if phase in self.along:
            return side * self.along[phase] + side * self.tending_to_zero(phase)
        return side * self.bounded(phase, Range(sp.S.Zero, 2 * sp.pi, False, False))

    def fractional_part(self, key: Hashable, large: Formula, steady: Formula) -> Formula:
        """That of the quantity `key`, which is large + steady + o(1)."""
        phase, side = self._phase(large, sp.S.One)
        if phase in self.along and not steady.free_symbols:
            value = side * self.along[phase] + steady
            if certain_sign(value - floor(value)) == 1:
                return value - floor(value) + self.tending_to_zero(key)
        return self.bounded(key, Range(sp.S.Zero, sp.S.One, False, False))

    def _phase(self, large: Formula, period: Formula) -> tuple[Phase, int]:
        side = -1 if large.could_extract_minus_sign() else 1
        phase = Phase(side * large, period)
        if large != 0 and not self.is_unknown(large):
            self.phases[phase] = None
        return phase, side

    def is_unknown(self, c: Formula) -> bool:
        return bool(self.unknowns) and not c.free_symbols.isdisjoint(self.unknowns)

    def in_the_end(self, c: Formula) -> Formula:
        """With 0 for each unknown that tends to 0."""
        return c.xreplace(dict.fromkeys(self.vanishing, sp.S.Zero)) if self.vanishing else c

    def sign(self, c: Formula) -> int | None:
        """None if an unknown leaves it open. Raises Split if the parameters do."""
        if c not in self._signs:
            self._signs[c] = self._find_sign(c)
        return self._signs[c]

    def is_plainly_zero(self, c: Formula) -> bool:
        """Whether it is 0 for all values of the parameters. It never asks for a regime."""
        if not c.free_symbols:
            return certain_sign(c) == 0
        return may_vanish(c) and is_zero(c, self._region_of(c))

    def _region_of(self, c: Formula) -> Region:
        region = self.region
        for x in c.free_symbols - set(region.ranges):
            region = region.having(x, self.unknowns.get(x, Range()))
        return region

    def _find_sign(self, c: Formula) -> int | None:
        symbols = c.free_symbols
        if not symbols:
            if (side := certain_sign(c)) is None:
                raise Unknown("a coefficient is too near 0 to tell its sign")
            return side
        if self.is_plainly_zero(c):
            return 0
        if not symbols <= {*self.region.ranges, *self.unknowns}:
            raise Unknown("a sign depends on the variable of a sum, an integral or an equation")
        if symbols & self.vanishing:
            return self.sign(self.in_the_end(c)) or None
        region = self._region_of(c)
        if len(possible := signs(c, region)) == 1:
            return min(possible)
        if region.conditions and is_zero(c, region):
            return 0
        factors = factors_of(c)
        if len(factors) > 1:
            sides = [self.sign(factor) for factor in factors]
            return 0 if 0 in sides else None if None in sides else (-1) ** sides.count(-1)
        if factors[0].is_Pow and factors[0].exp.is_Integer:
            side = self.sign(factors[0].base)
            return side and (side if factors[0].exp.is_odd else 1)
        if self.is_unknown(c):
            return None
        if self._outer_sign:
            return self._outer_sign(c)
        raise Split(c, sorted(possible))
