"""Special functions and constants that sympy lacks, or would spend too long on."""

from typing import Any

import sympy as sp
from flint import acb, arb, arb_series, ctx

from ...theory.exact.balls import Point, enclose
from ...theory.exact.implicit import Implicit
from .numbers import SAFELY, Formula, Function

_LONGEST_SHIFT = 50


class Hurwitz(Function):
    """Hurwitz(s, z) is the sum of (z + j)^-s over j >= 0, continued to every s other than 1."""

    is_real = True

    @classmethod
    def eval(cls, *arguments: Formula) -> Formula:  # pyright: ignore[reportIncompatibleMethodOverride]
        s, z = arguments
        if not (z.is_Rational and z.q <= 2 and 0 < z <= _LONGEST_SHIFT):
            return None
        start = z - sp.ceiling(z) + 1
        whole = SAFELY[sp.zeta](s) * (1 if start == 1 else SAFELY[sp.Pow](sp.Integer(2), s) - 1)
        return whole - sp.Add(*(SAFELY[sp.Pow](start + j, -s) for j in range(z - start)))

    def fdiff(self, argindex: int = 2) -> Formula:
        s: Formula
        z: Formula
        s, z = self.args
        return -s * Hurwitz(s + 1, z) if argindex == 2 else super().fdiff(argindex)

    def enclose(self, at: Point) -> arb:
        return enclose(self.args[0], at).zeta(enclose(self.args[1], at))

    def _sympystr(self, printer: Any) -> str:
        return f"zeta({', '.join(map(printer._print, self.args))})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        shown = rf"\zeta\left({', '.join(map(printer._print, self.args))}\right)"
        return f"{shown}^{{{exp}}}" if exp else shown


class Stieltjes(Implicit):
    """The constant of this index in the series of zeta at 1."""

    def _compute(self, at: Point) -> arb:
        return acb.stieltjes(int(str(self.args[0]))).real


class ZetaCoefficient(Implicit):
    """The Taylor coefficient of this index, of zeta at a number other than 1."""

    def _compute(self, at: Point) -> arb:
        index = int(str(self.args[0]))
        if index >= ctx.cap:  # flint cuts every series there.
            return arb.nan()
        return arb_series([enclose(self.args[1]), 1], prec=index + 1).zeta()[index]
