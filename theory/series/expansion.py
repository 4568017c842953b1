"""Asymptotic expansions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy as sp

from ..evidence import Evidence

MAX_TERMS = 100
MAX_SYMBOLIC_TERMS = 12


@dataclass(frozen=True)
class Expansion:
    """Terms in falling order of size as `variable` grows, and the order of what is left.

    The quantity is the sum of `terms` plus O(`error`); `error` is 0 when the sum is exact.
    """

    terms: tuple[Any, ...]
    error: Any
    variable: Any
    evidence: Evidence

    @property
    def expr(self) -> Any:
        """The sum of the terms."""
        return sp.Add(*self.terms)

    def __repr__(self) -> str:
        return self._written(str, "O({})")

    def to_latex(self) -> str:
        return self._written(sp.latex, r"O\left({}\right)")

    def _repr_latex_(self) -> str:
        return f"${self.to_latex()}$"

    def _written(self, show: Callable[[sp.Expr], str], big_o: str) -> str:
        parts = [show(term) for term in self.terms]
        if self.error != 0:
            parts.append(big_o.format(show(self.error)))
        signed = (f"- {part[1:].lstrip()}" if part[0] == "-" else f"+ {part}" for part in parts[1:])
        return " ".join([parts[0], *signed])
