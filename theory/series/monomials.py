"""The pieces of a closed form in t."""

from dataclasses import dataclass
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_poly

t = sp.Symbol("t")
x = sp.Symbol("x")


@dataclass(frozen=True)
class Monomial:
    """coefficient * t**degree * rate**t. The coefficient may be a bounded function of t."""

    coefficient: Any
    degree: Any
    rate: Any

    @property
    def expr(self) -> Any:
        return self.coefficient * t**self.degree * self.rate**t

    @property
    def order(self) -> Any:
        return t**self.degree * (-self.rate if self.rate.is_negative else self.rate) ** t

    @property
    def oscillates(self) -> bool:
        return bool(self.coefficient.has(t) or self.rate.is_negative)


class periodic(sp.Function):
    """periodic(t, a_0, ..., a_(m-1)) is a_(t mod m)."""

    is_real = True

    @classmethod
    def eval(cls, index: Any, *values: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        return values[int(index) % len(values)] if index.is_Integer else None

    def _sympystr(self, printer: Any) -> str:
        index, *values = map(printer._print, self.args)
        return f"[{', '.join(values)}][{index} % {len(values)}]"

    def _latex(self, printer: Any) -> str:
        index, *values = map(printer._print, self.args)
        return rf"\left[{', '.join(values)}\right]_{{{index} \bmod {len(values)}}}"


class over_roots(sp.Function):
    """over_roots(t, p, c) sums c(r) r^t over the roots r of p. Both list their lowest power first.

    sympy's own RootSum takes minutes to put a number for t.
    """

    is_real = True

    @classmethod
    def eval(cls, index: Any, *lists: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        if not (index.is_Integer and index >= 0):
            return None
        p, c = (fmpq_poly([fmpq(a.p, a.q) for a in listed]) for listed in lists)
        return rational(power_sums(p, c, int(index), 1)[0])

    def _parts(self, printer: Any) -> list[str]:
        r, (index, *lists) = sp.Symbol("r"), self.args
        p, c = (sp.Add(*(a * r**k for k, a in enumerate(listed.args))) for listed in lists)
        return [printer._print(c * r**index), printer._print(p)]

    def _sympystr(self, printer: Any) -> str:
        return "sum({} where {} = 0)".format(*self._parts(printer))

    def _latex(self, printer: Any) -> str:
        return r"\sum_{{{1} = 0}} {0}".format(*self._parts(printer))


def power_sums(p: fmpq_poly, c: fmpq_poly, start: int, count: int) -> list[fmpq]:
    """The sums of c(r) r^k over the roots r of p, for `count` values of k from `start`."""
    power = fmpq_poly([1])
    for bit in f"{start:b}":
        power = (power * power).left_shift(int(bit)) % p
    # By Lagrange's interpolation, the sum of c(r) / (z - r) is (c p' mod p) / p.
    quotient = (c * power * p.derivative() % p).left_shift(count) // p
    return [quotient[count - 1 - k] for k in range(count)]


def rational(value: fmpq) -> Any:
    return sp.Rational(int(value.p), int(value.q))
