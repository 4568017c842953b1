"""The functions and constants of the claim language that need no topology or channel."""

import math
from functools import reduce

import sympy as sp
from flint import arb, fmpq

from ...theory import Undecided
from ..symbolic.nodes import Quantity
from ..symbolic.numbers import SAFELY, Formula, factorial, floor
from ..symbolic.orders import LimitView
from . import arithmetic
from .arithmetic import Value, ball, is_whole, need, order, sign
from .case_builder import CaseBuilder, is_infinite
from .functions import ClaimFunction, Place

_LONGEST_PRODUCT, _LARGEST_EXACT = 30, 2000


class Pi(ClaimFunction):
    arity, is_never_negative = (0,), True

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        return sp.pi

    def value(self, place: Place, *arguments: Value) -> Value:
        return arb.pi()

    def latex(self, *arguments: str) -> str:
        return r"\pi"


class Euler(ClaimFunction):
    arity, is_never_negative = (0,), True

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        return sp.E

    def value(self, place: Place, *arguments: Value) -> Value:
        return arb.const_e()

    def latex(self, *arguments: str) -> str:
        return "e"


class Infinity(ClaimFunction):
    arity, is_never_negative = (0,), True

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        return sp.oo

    def value(self, place: Place, *arguments: Value) -> Value:
        return math.inf

    def latex(self, *arguments: str) -> str:
        return r"\infty"


class Exponential(ClaimFunction):
    takes_infinity = is_never_negative = True

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        return SAFELY[sp.exp](*arguments)

    def value(self, place: Place, *arguments: Value) -> Value:
        (x,) = arguments
        if isinstance(x, float):
            return x if x > 0 else fmpq(0)
        return ball(x).exp()


class Logarithm(ClaimFunction):
    """The natural logarithm, or with a second argument, that to this base."""

    arity, takes_infinity = (1, 2), True

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        logs = []
        for x in arguments:
            if x != sp.oo:
                case.require(x, ">", "a positive argument")
            logs.append(SAFELY[sp.log](x))
        return reduce(case.quotient, logs)

    def value(self, place: Place, *arguments: Value) -> Value:
        need(all(sign(x) > 0 for x in arguments))
        logs = [x if isinstance(x, float) else ball(x).log() for x in arguments]
        return reduce(arithmetic.divide, logs)

    def latex(self, *arguments: str) -> str:
        x, *base = arguments
        return rf"\log_{{{base[0]}}}\left({x}\right)" if base else rf"\log\left({x}\right)"


class SquareRoot(ClaimFunction):
    takes_infinity = is_never_negative = True

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        return case.power(arguments[0], sp.S.Half)

    def value(self, place: Place, *arguments: Value) -> Value:
        (x,) = arguments
        need(sign(x) >= 0)
        return x if isinstance(x, float) else ball(x).sqrt()

    def latex(self, *arguments: str) -> str:
        return rf"\sqrt{{{arguments[0]}}}"


class Root(ClaimFunction):
    """root(x, k) is x^(1/k), and for an odd k it is the real root of a negative x too."""

    arity = (2,)

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        x, k = arguments
        if case.is_possible([(-x, ">")]) and not k.is_Integer:
            raise Undecided(f"{case.source} may be an even or an odd root of a negative number")
        if k.is_Integer and k.is_odd and case.choose([(x, ">=")], [(-x, ">")]):
            return -case.power(-x, 1 / k)
        return case.power(x, case.quotient(sp.S.One, k))

    def value(self, place: Place, *arguments: Value) -> Value:
        x, k = arguments
        exponent = arithmetic.divide(fmpq(1), k)
        if sign(x) < 0 and is_whole(k) and not is_whole(k / 2):
            return -arithmetic.power(-x, exponent)
        return arithmetic.power(x, exponent)

    def latex(self, *arguments: str) -> str:
        return rf"\sqrt[{arguments[1]}]{{{arguments[0]}}}"


class Absolute(ClaimFunction):
    takes_infinity = is_never_negative = True

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        return sp.oo if is_infinite(arguments[0]) else SAFELY[sp.Abs](*arguments)

    def value(self, place: Place, *arguments: Value) -> Value:
        return abs(arguments[0])

    def latex(self, *arguments: str) -> str:
        return rf"\left|{arguments[0]}\right|"


class Rounding(ClaimFunction):
    """`direction` is 1 for the floor, and -1 for the ceiling."""

    takes_infinity = True

    def __init__(self, name: str, direction: int) -> None:
        super().__init__(name)
        self.direction = direction

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        (x,) = arguments
        return x if is_infinite(x) else self.direction * floor(self.direction * x)

    def value(self, place: Place, *arguments: Value) -> Value:
        (x,) = arguments
        return arithmetic.floor(x) if self.direction > 0 else -arithmetic.floor(-x)

    def latex(self, *arguments: str) -> str:
        return rf"\left\l{self.name} {arguments[0]}\right\r{self.name}"


class Extreme(ClaimFunction):
    """`direction` is 1 for the maximum, and -1 for the minimum."""

    arity, takes_infinity = range(2, 20), True

    def __init__(self, name: str, direction: int) -> None:
        super().__init__(name)
        self.direction = direction

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        if self.direction * sp.oo in arguments:
            return self.direction * sp.oo
        finite = [x for x in arguments if not is_infinite(x)]
        if len(finite) <= 1:
            return finite[0] if finite else arguments[0]
        return SAFELY[sp.Max if self.direction > 0 else sp.Min](*finite)

    def value(self, place: Place, *arguments: Value) -> Value:
        return reduce(self._better, arguments)

    def _better(self, a: Value, b: Value) -> Value:
        try:
            return a if order(a, b) == self.direction else b
        except arithmetic.Unsure:
            return ball(a).union(ball(b))


class Factorial(ClaimFunction):
    is_never_negative = True

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        case.require(arguments[0], ">=", "an argument of at least 0")
        return factorial(*arguments)

    def value(self, place: Place, *arguments: Value) -> Value:
        (x,) = arguments
        need(sign(x) >= 0)
        if isinstance(x, fmpq) and x.q == 1 and x <= _LARGEST_EXACT:
            return fmpq(math.factorial(int(x.p)))
        return (ball(x) + 1).gamma()

    def latex(self, *arguments: str) -> str:
        return rf"\left({arguments[0]}\right)!"


class Binomial(ClaimFunction):
    """For whole b it is a (a - 1) ... (a - b + 1) / b!, and 0 if b < 0. Other b lie in [0, a]."""

    arity = (2,)

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        a, b = arguments
        if b.is_Integer and b <= _LONGEST_PRODUCT:
            return _FallingProduct.value(a, b)
        b_is_whole, b_is_not = ((case.fractional_part(b), relation) for relation in ("=", ">"))
        a_is_whole, a_is_not = ((case.fractional_part(a), relation) for relation in ("=", ">"))
        negative, beyond = [(-b, ">")], [(b, ">="), (b - a, ">")]
        chosen = case.choose(
            [(b, ">="), (a - b, ">=")],
            [*negative, b_is_whole],
            [*beyond, b_is_whole, (a, ">="), a_is_whole],
            [*beyond, b_is_whole, (a, ">="), a_is_not],
            [*beyond, b_is_whole, (-a, ">")],
            undefined=[[*negative, b_is_not], [*beyond, b_is_not]],
            needs="a second argument that is whole, or that lies between 0 and the first",
        )
        if chosen == 0:
            return factorial(a) / factorial(b) / factorial(a - b)
        return sp.S.Zero if chosen <= 2 else _FallingProduct(a, b)

    def value(self, place: Place, *arguments: Value) -> Value:
        a, b = arguments
        if not is_whole(b):
            need(sign(b) >= 0 and order(a, b) >= 0)
        elif sign(b) < 0:
            return fmpq(0)
        elif order(b, fmpq(200)) <= 0:
            result: Value = fmpq(1)
            for i in range(arithmetic.as_int(b)):
                result = arithmetic.multiply(result, arithmetic.add(a, fmpq(-i)) / (i + 1))
            return result
        a, b = ball(a), ball(b)
        return (a + 1).gamma() * (b + 1).rgamma() * (a - b + 1).rgamma()

    def latex(self, *arguments: str) -> str:
        return rf"\binom{{{arguments[0]}}}{{{arguments[1]}}}"


class _FallingProduct(Quantity):
    """binomial(a, b) for a whole b, where it is not a quotient of factorials."""

    @classmethod
    def value(cls, *arguments: Formula) -> Formula:
        a, b = arguments
        if not b.is_Integer or b > _LARGEST_EXACT:
            return None
        return sp.Mul(*((a - i) / (i + 1) for i in range(b))) if b >= 0 else sp.S.Zero

    def in_the_limit(self, limit: LimitView, length: int) -> Formula:
        a, b = self.args  # Here b > a, and a is negative or a fraction.
        return (-1) ** b * SAFELY[sp.gamma](b - a) / SAFELY[sp.gamma](-a) / factorial(b)


ELEMENTARY = [
    Pi("pi"),
    Euler("e"),
    Infinity("inf"),
    Exponential("exp"),
    Logarithm("log"),
    Logarithm("ln"),
    SquareRoot("sqrt"),
    Root("root"),
    Absolute("abs"),
    Rounding("floor", 1),
    Rounding("ceil", -1),
    Extreme("max", 1),
    Extreme("min", -1),
    Factorial("factorial"),
    Binomial("binomial"),
]
