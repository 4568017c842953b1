"""Checks on the formula that a user's subclass gives for psi(s) = log E_Q0[L^s]."""

import sympy as sp
from flint import arb

from ..errors import InputError
from ..exact.balls import enclose, to_float
from ..exact.precision import working_precision

_BITS = 200
_STEPS = 37  # A prime keeps the points off round numbers, where a formula may be 0/0.


class OwnPsi:
    """A formula in s, and the range of s over which it has been seen to behave as psi must."""

    def __init__(self, formula: sp.Expr, s: sp.Symbol, name: str) -> None:
        self.formula, self._s, self._name = sp.sympify(formula, strict=True), s, name
        self._checked = (0.0, 1.0)
        self._has_values = self.formula.free_symbols == {s}
        try:
            ends = self._values([arb(0), arb(1)]) if self._has_values else []
        except InputError:  # A function that ball arithmetic lacks still serves in formulas.
            self._has_values, ends = False, []
        for end, value in enumerate(ends):
            if value.is_finite() and not value.contains(0):
                raise InputError(
                    f"psi({end}) must be 0, since Q{end} has total probability 1, but the "
                    f"finite_psi of {name} gives {float(value):.6g}"
                )
        if self._has_values:
            self._require_convex(*self._checked)

    def check_up_to(self, point: sp.Expr) -> None:
        """Refuse a formula that is not real and convex on the way from 0 and 1 to this point.

        A formula often has values beyond the pole at which the true psi becomes infinite.
        """
        if not self._has_values:
            return
        (low, high), s = self._checked, to_float(point)
        if not low <= s <= high:
            self._require_convex(min(s, 0), max(s, 1))
            self._checked = min(s, low), max(s, high)

    def _require_convex(self, low: float, high: float) -> None:
        with working_precision(_BITS):
            grid = [low + (arb(high) - low) * i / _STEPS for i in range(_STEPS + 1)]
            values = self._values(grid)
            for i in range(1, _STEPS):
                if not values[i].is_finite() or values[i - 1] + values[i + 1] < 2 * values[i]:
                    raise InputError(
                        "psi must be real and convex wherever it is finite, but the finite_psi of "
                        f"{self._name} is not, near s = {float(grid[i]):.3g}; correct the formula, "
                        "or if psi becomes infinite, define _finite_where(s) to say where"
                    )

    def _values(self, points: list[arb]) -> list[arb]:
        with working_precision(_BITS):
            return [enclose(self.formula, {self._s: point}) for point in points]
