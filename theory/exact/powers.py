"""Powers and logarithms, in forms that keep sympy from hanging or losing every digit."""

from typing import Any

import sympy as sp
from flint import arb

from .balls import Point, enclose, to_sympy_float
from .decimals import MAX_DIGITS

_MAX_BITS = 4 * MAX_DIGITS
_MAX_ROOT_BITS = 4_000  # Taking a root makes sympy try to factor the base.
_MAX_SYMBOLIC_EXPONENT = 100


class Held(sp.UnevaluatedExpr):
    """A base that sympy leaves alone. Ball arithmetic sees through it."""

    is_commutative = True

    def enclose(self, at: Point) -> arb:
        return enclose(self.args[0], at)

    def _eval_evalf(self, prec: int) -> Any:
        base: Any = self.args[0]
        return base._eval_evalf(prec)


class _LogNearOne(sp.log):
    """sympy evaluates log(1 + 1e-30) as exactly 0, and then trusts that in its sign tests."""

    def enclose(self, at: Point) -> arb:
        return enclose(self.args[0], at).log()

    def _eval_evalf(self, prec: int) -> Any:
        return to_sympy_float(self, prec)


_LogNearOne.__name__ = "log"  # Every sympy printer goes by this name.


def log(argument: Any) -> Any:
    """The natural logarithm."""
    near_one = argument.is_number and not abs(enclose(argument) - 1) > 2**-8
    return (_LogNearOne if near_one else sp.log)(argument)


def bit_size(expr: Any) -> int:
    """The length of the longest numerator or denominator in an expression."""
    rationals = expr.atoms(sp.Rational)
    return max((max(abs(r.p), r.q).bit_length() for r in rationals), default=1)


def power(base: Any, exponent: Any) -> Any:
    """base**exponent, held unevaluated where the exact form would be too costly.

    Even 20**0.876543211 would have sympy raise 2 and 5 to nine-digit powers.
    """
    size = bit_size(base)
    for term in sp.Add.make_args(exponent):
        c: Any = term.as_coeff_Mul()[0]
        if base not in (0, 1) and (
            size * max(abs(c.p), c.q) > _MAX_BITS
            or (c.q > 1 and size * c.q > _MAX_ROOT_BITS)
            or (not base.is_Rational and abs(c) > _MAX_SYMBOLIC_EXPONENT)
        ):
            return Held(base) ** exponent
    return base**exponent


def exponential(argument: Any) -> Any:
    """exp(argument), with each term c log(b) passed through `power`."""
    result = sp.S.One
    for term in sp.Add.make_args(argument):
        c, rest = term.as_coeff_Mul()
        result *= power(rest.args[0], c) if isinstance(rest, sp.log) else sp.exp(term)
    return result
