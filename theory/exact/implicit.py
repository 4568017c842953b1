"""Numbers without a closed form, as sympy nodes that ball arithmetic can enclose."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import arb, ctx
from sympy.printing.printer import Printer

from .balls import Point, enclose, to_sympy_float
from .powers import bit_size
from .roots import enclose_zero

_LONGEST_OPEN_BITS = 12


class Implicit(sp.Expr):
    """A real number that is defined by a computation."""

    is_commutative = True
    is_real = True

    def __new__(cls, *arguments: Any) -> Any:
        return super().__new__(cls, *(sp.sympify(a, strict=True) for a in arguments))

    @property
    def is_number(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        # Otherwise sympy would run the computation whenever it sorts or compares terms.
        return False

    def enclose(self, at: Point) -> arb:
        return self._compute(at) if self.free_symbols else _remembered(self, ctx.prec)

    def _compute(self, at: Point) -> arb:
        raise NotImplementedError

    def _eval_evalf(self, prec: int) -> Any:
        return None if self.free_symbols else to_sympy_float(self, prec)


@lru_cache(maxsize=256)
def _remembered(node: Implicit, bits: int) -> arb:
    """Cache a node's value, since I(theta), C, a_2 and b_2 all use the same supremum."""
    return node._compute({})


def _function(formula: Any, at: Point) -> Callable[[arb], arb]:
    return lambda s: enclose(formula.expr, {**at, formula.variables[0]: s})


class Sealed(Implicit):
    """Sealed(x): the number x, hidden from sympy's automatic simplification."""

    def _compute(self, at: Point) -> arb:
        return enclose(self.args[0], at)

    def _sympystr(self, printer: Printer) -> str:
        return printer._print(self.args[0])

    def _latex(self, printer: Printer) -> str:
        return printer._print(self.args[0])


def seal_exponentials(formula: Any) -> Any:
    """Seal each exponential of long numbers, so that the formula is safe to use in arithmetic.

    In any product, sympy would turn exp(10^20 log 2) into 2^(10^20) and try to write that out.
    """
    replacements = {node: node for node in formula.atoms(Sealed)}
    for node in formula.atoms(sp.exp):
        if not node.free_symbols and bit_size(node) > _LONGEST_OPEN_BITS:
            replacements[node] = Sealed(node)
    return formula.xreplace(replacements)


class Crossing(Implicit):
    """Crossing(g, low, high): where g passes 0, given that g(low) < 0 <= g(high)."""

    def _compute(self, at: Point) -> arb:
        g, low, high = self.args
        lowest, highest = enclose(low, at), enclose(high, at)
        if not (lowest.is_exact() and highest.is_exact()):  # The precision cannot separate them.
            return lowest.union(highest)
        return enclose_zero(_function(g, at), lowest, highest)


class Supremum(Implicit):
    """Supremum(h, guard): the maximum of a concave h(s) over the s >= 0 at which guard(s) > 0."""

    def _compute(self, at: Point) -> arb:
        h: Any = self.args[0]
        guard = _function(self.args[1], at)
        slope = _function(sp.Lambda(h.variables, h.expr.diff(h.variables[0])), at)

        def descent(s: arb) -> arb:
            return -slope(s) if guard(s) > 0 else arb.nan()

        if descent(arb(0)) > 0:
            return _function(h, at)(arb(0))
        high = arb(1)
        for _ in range(ctx.prec):
            if not descent(high) <= 0:
                return _function(h, at)(enclose_zero(descent, arb(0), high))
            high *= 2
        return arb.nan()

    def _sympystr(self, printer: Any) -> str:
        h: Any = self.args[0]
        return f"sup({printer._print(h.expr)}, {printer._print(h.variables[0])} >= 0)"

    def _latex(self, printer: Any) -> str:
        h: Any = self.args[0]
        s = printer._print(h.variables[0])
        return rf"\sup_{{{s} \ge 0}} \left({printer._print(h.expr)}\right)"
