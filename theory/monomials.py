"""The pieces of a closed form in t."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

t = sp.Symbol("t", integer=True, nonnegative=True)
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
