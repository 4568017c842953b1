"""The trigonometric and special functions of the claim language."""

from collections.abc import Callable
from typing import Any

import sympy as sp
from flint import arb, fmpq

from ...theory.exact.balls import Point, enclose
from ..asymptotics.totals import Integral
from ..symbolic.numbers import SAFELY, Formula
from ..symbolic.orders import Expandable
from ..symbolic.special import Hurwitz
from .arithmetic import Value, ball, is_whole, need, order, sign
from .case_builder import CaseBuilder
from .functions import ClaimFunction, Place


class Entire(ClaimFunction):
    """A function that is defined on the whole line."""

    def __init__(
        self, name: str, symbolic: Callable[[Formula], Formula], numeric: Callable[[arb], arb]
    ) -> None:
        super().__init__(name)
        self.symbolic, self.numeric = symbolic, numeric

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        return self.symbolic(*arguments)

    def value(self, place: Place, *arguments: Value) -> Value:
        return self.numeric(ball(arguments[0]))


class Restricted(Entire):
    """A function that is defined where its argument has the relation `sign` to `edge`."""

    def __init__(self, name: str, symbolic: Any, numeric: Any, sign: str, edge: Formula) -> None:
        super().__init__(name, symbolic, numeric)
        self.sign, self.edge = sign, edge

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        case.require(arguments[0] - self.edge, self.sign, f"an argument {self.sign} {self.edge}")
        return super().formula(case, *arguments)

    def value(self, place: Place, *arguments: Value) -> Value:
        side = order(arguments[0], enclose(self.edge))
        need(side in {">": (1,), ">=": (0, 1), "!=": (-1, 1)}[self.sign])
        return super().value(place, *arguments)


class WithPoles(Entire):
    """Like gamma, it has poles at 0, -1, -2, ..."""

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        (x,) = arguments
        fraction = case.fractional_part(x)
        case.choose(
            [(x, ">")],
            [(-x, ">"), (fraction, ">")],
            undefined=[[(-x, ">="), (fraction, "=")]],
            needs="an argument other than 0, -1, -2, ...",
        )
        return super().formula(case, x)

    def value(self, place: Place, *arguments: Value) -> Value:
        need(sign(arguments[0]) > 0 or not is_whole(arguments[0]))
        return super().value(place, *arguments)


class Tangent(Entire):
    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        case.require(sp.cos(*arguments), "!=", "an argument whose cosine is not 0")
        return super().formula(case, *arguments)


class InverseSine(Entire):
    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        case.require(1 - arguments[0] ** 2, ">=", "an argument from -1 to 1")
        return super().formula(case, *arguments)

    def value(self, place: Place, *arguments: Value) -> Value:
        need(order(abs(arguments[0]), fmpq(1)) <= 0)
        return super().value(place, *arguments)


class Zeta(ClaimFunction):
    """Riemann's, or with a second argument, Hurwitz's."""

    arity, is_costly = (1, 2), True

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        s, *start = arguments
        case.require(s - 1, "!=", "a first argument other than 1")
        for z in start:
            case.require(z, ">", "a positive second argument")
        return Hurwitz(s, *start) if start else SAFELY[sp.zeta](s)

    def value(self, place: Place, *arguments: Value) -> Value:
        s, *start = arguments
        need(order(s, fmpq(1)) != 0 and all(sign(z) > 0 for z in start))
        return ball(s).zeta(*map(ball, start))


class EulerGamma(ClaimFunction):
    arity, is_never_negative = (0,), True

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        return sp.EulerGamma

    def value(self, place: Place, *arguments: Value) -> Value:
        return arb.const_euler()

    def latex(self, *arguments: str) -> str:
        return r"\gamma"


class IncompleteGamma(ClaimFunction):
    """gammainc(a, x) as in SciPy: the chance that a gamma variable of shape a is at most x."""

    arity, is_never_negative, is_costly = (2,), True, True

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        case.require(arguments[0], ">", "a positive first argument")
        case.require(arguments[1], ">=", "a second argument of at least 0")
        return gammainc(*arguments)

    def value(self, place: Place, *arguments: Value) -> Value:
        a, x = arguments
        need(sign(a) > 0 and sign(x) >= 0)
        return ball(x).gamma_lower(ball(a), regularized=True)


class IncompleteBeta(ClaimFunction):
    """betainc(a, b, x) as in SciPy: the chance that a beta variable is at most x."""

    arity, is_never_negative, is_costly = (3,), True, True

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        a, b, x = arguments
        for quantity, relation in ((a, ">"), (b, ">"), (x, ">="), (1 - x, ">=")):
            case.require(quantity, relation, "two positive shapes, and then a number from 0 to 1")
        return betainc(a, b, x)

    def value(self, place: Place, *arguments: Value) -> Value:
        a, b, x = arguments
        need(sign(a) > 0 and sign(b) > 0 and sign(x) >= 0 and order(x, fmpq(1)) <= 0)
        return ball(x).beta_lower(ball(a), ball(b), regularized=True)


class _Distribution(Expandable):
    """A distribution function. Its last argument is the point, and the others are shapes."""

    def law(self, u: sp.Symbol) -> tuple[Formula, Formula, Formula]:
        """The density, the mean, and the upper end of the support."""
        raise NotImplementedError

    def in_the_limit(self, limit: Any, length: int) -> Formula:
        u, x = sp.Dummy("u", real=True), self.args[-1]
        density, mean, end = self.law(u)
        # The smaller tail is the one that has an expansion.
        if limit.sign(x - mean) > 0:
            return 1 - Integral(density, u, x, end)
        return Integral(density, u, sp.S.Zero, x)


class gammainc(_Distribution):
    def law(self, u: sp.Symbol) -> tuple[Formula, Formula, Formula]:
        a: Formula = self.args[0]
        return u ** (a - 1) * sp.exp(-u) / SAFELY[sp.gamma](a), a, sp.oo

    def enclose(self, at: Point) -> arb:
        a, x = (enclose(part, at) for part in self.args)
        return x.gamma_lower(a, regularized=True)


class betainc(_Distribution):
    def law(self, u: sp.Symbol) -> tuple[Formula, Formula, Formula]:
        a: Formula
        b: Formula
        a, b, _ = self.args
        scale = SAFELY[sp.gamma](a + b) / SAFELY[sp.gamma](a) / SAFELY[sp.gamma](b)
        return scale * u ** (a - 1) * (1 - u) ** (b - 1), a / (a + b), sp.S.One

    def enclose(self, at: Point) -> arb:
        a, b, x = (enclose(part, at) for part in self.args)
        return x.beta_lower(a, b, regularized=True)


def _exp(x: Formula) -> Formula:
    return SAFELY[sp.exp](x)


def _asin(x: Formula) -> Formula:
    return 2 * sp.atan(x / (1 + SAFELY[sp.Pow](1 - x**2, sp.S.Half)))


def _digamma(x: Formula) -> Formula:
    return SAFELY[sp.polygamma](0, x)


def _logarithm(base: int) -> ClaimFunction:
    def symbolic(x: Formula) -> Formula:
        return SAFELY[sp.log](x) / sp.log(base)

    return Restricted(f"log{base}", symbolic, lambda x: x.log_base(base), ">", sp.S.Zero)


SPECIAL = [
    EulerGamma("euler_gamma"),
    Entire("sin", sp.sin, arb.sin),
    Entire("cos", sp.cos, arb.cos),
    Tangent("tan", sp.tan, arb.tan),
    Entire("atan", sp.atan, arb.atan),
    InverseSine("asin", _asin, arb.asin),
    InverseSine("acos", lambda x: sp.pi / 2 - _asin(x), arb.acos),
    Entire("sinh", lambda x: (_exp(x) - _exp(-x)) / 2, arb.sinh),
    Entire("cosh", lambda x: (_exp(x) + _exp(-x)) / 2, arb.cosh),
    Entire("tanh", lambda x: 1 - 2 / (_exp(2 * x) + 1), arb.tanh),
    Entire("erf", sp.erf, arb.erf),
    Entire("erfc", sp.erfc, arb.erfc),
    Entire(
        "Phi", lambda x: sp.erfc(-x / sp.sqrt(2)) / 2, lambda x: (-x / arb(2).sqrt()).erfc() / 2
    ),
    *map(_logarithm, (2, 10)),
    WithPoles("gamma", SAFELY[sp.gamma], arb.gamma),
    WithPoles("digamma", _digamma, arb.digamma),
    Restricted("lgamma", SAFELY[sp.loggamma], arb.lgamma, ">", sp.S.Zero),
    Restricted(
        "harmonic",
        lambda x: _digamma(x + 1) + sp.EulerGamma,
        lambda x: (x + 1).digamma() + arb.const_euler(),
        ">",
        sp.S.NegativeOne,
    ),
    Restricted("Ei", sp.Ei, arb.ei, "!=", sp.S.Zero),
    Restricted("W", sp.LambertW, arb.lambertw, ">=", -1 / sp.E),
    Zeta("zeta"),
    IncompleteGamma("gammainc"),
    IncompleteBeta("betainc"),
]
