"""The evaluator's numbers: fractions while they stay short, then balls, and the two infinities.

Nothing here uses sympy or the prover, so that a fault in either cannot hide itself.
"""

import math
from typing import TypeAlias

from flint import arb, fmpq, fmpz

Value: TypeAlias = fmpq | arb | float
"""The only floats are math.inf and -math.inf."""

_LONGEST_FRACTION_BITS = 400_000


class Undefined(Exception):
    """The formula certainly has no value at this point."""


class Unsure(Exception):
    """The balls are too wide to tell, or a number is too large to compute."""


def ball(x: Value) -> arb:
    if isinstance(x, float):
        raise Unsure
    return x if isinstance(x, arb) else arb(x)


def sign(x: Value) -> int:
    if x > 0:
        return 1
    if x < 0:
        return -1
    if x == 0:
        return 0
    raise Unsure


def order(a: Value, b: Value) -> int:
    """The sign of a - b, where an infinity equals itself."""
    if isinstance(a, float) and isinstance(b, float) and a == b:
        return 0
    return sign(add(a, -b))


def is_whole(x: Value) -> bool:
    if not isinstance(x, arb):
        return isinstance(x, fmpq) and x.q == 1
    if x.is_integer():
        return True
    if x.contains_integer() or not x.is_finite():
        raise Unsure
    return False


def as_int(x: Value) -> int:
    """A whole number that is short enough to write out."""
    if not is_whole(x):
        raise Undefined
    if isinstance(x, fmpq):
        return int(x.p)
    mantissa, exponent = ball(x).man_exp()
    if exponent > _LONGEST_FRACTION_BITS:
        raise Unsure
    return int(mantissa) << int(exponent)


def need(holds: bool) -> None:
    if not holds:
        raise Undefined


def add(a: Value, b: Value) -> Value:
    if isinstance(a, float) or isinstance(b, float):
        infinities = {x for x in (a, b) if isinstance(x, float)}
        need(len(infinities) == 1)
        return infinities.pop()
    return _shortened(a + b)


def multiply(a: Value, b: Value) -> Value:
    if isinstance(a, float) or isinstance(b, float):
        need(sign(a) * sign(b) != 0)
        return sign(a) * sign(b) * math.inf
    return _shortened(a * b)


def divide(a: Value, b: Value) -> Value:
    need(sign(b) != 0)
    return multiply(a, fmpq(0) if isinstance(b, float) else 1 / b)


def power(base: Value, exponent: Value) -> Value:
    """A negative base needs a whole exponent, and 0^0 is 1."""
    if isinstance(base, float) or isinstance(exponent, float):
        return _infinite_power(base, exponent)
    if isinstance(exponent, fmpq) and exponent.q == 1:
        if exponent < 0:
            return divide(fmpq(1), power(base, -exponent))
        if (
            isinstance(base, fmpq)
            and base.height_bits() * exponent.p < _LONGEST_FRACTION_BITS // 20
        ):
            return base ** int(exponent.p)
        if isinstance(base, arb) and base.is_finite() and base.contains(0) and exponent > 0:
            return arb(0, base.abs_upper() ** exponent.p)
    if sign(base) == 0:
        need(sign(exponent) >= 0)
        return fmpq(1 - sign(exponent))
    if sign(base) > 0:
        return ball(base) ** ball(exponent)
    need(is_whole(exponent))
    size = ball(-base) ** ball(exponent)
    return size if is_whole(exponent / 2) else -size


def floor(x: Value) -> Value:
    if isinstance(x, fmpq):
        return fmpq(x.floor())
    return x.floor() if isinstance(x, arb) else x


def two_to_the(exponent: int) -> Value:
    """Exact, even where the exponent itself has hundreds of digits."""
    if abs(exponent) <= 4096:
        return fmpq(2) ** exponent
    return arb((fmpz(1), fmpz(exponent)))


def _infinite_power(base: Value, exponent: Value) -> Value:
    if sign(base) < 0:
        raise Unsure
    trend = order(base, fmpq(1)) * sign(exponent)
    need(trend != 0 and not (sign(base) == 0 and trend > 0))
    return math.inf if trend > 0 else fmpq(0)


def _shortened(x: Value) -> Value:
    return arb(x) if isinstance(x, fmpq) and x.height_bits() > _LONGEST_FRACTION_BITS else x
