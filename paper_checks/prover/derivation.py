"""What `derive` finds."""

from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from ...numerics.core.results import Result, Table
from ...theory import Evidence
from ..verdict import Verdict

_LONGEST_SHOWN = 180


@dataclass(frozen=True, repr=False)
class Derivation(Result):
    """An answer, with the claim that `verify` proves about it."""

    statement: str
    """What was asked."""
    formula: str
    """The answer in the claim language, without its O-term."""
    error: str | None
    """The argument of the O-term, or None if the answer is exact."""
    latex: str
    expression: sp.Expr
    """The same answer for sympy, in the symbols that `parse` makes."""
    claim: str
    proof: Verdict
    """The verdict on that claim, in the same setting."""
    value: str | None = None
    """Certified digits, if the answer is a number."""
    notes: tuple[str, ...] = ()
    order: str = "O"
    """It is "o" if the error is known to be of smaller order than `error`."""

    @property
    def evidence(self) -> Evidence:
        return self.proof.verdict

    def _sympy_(self) -> sp.Expr:
        return self.expression

    def tables(self) -> list[Table]:
        answer = (
            self.formula if self.error is None else f"{self.formula} + {self.order}({self.error})"
        )
        lines = [f"= {answer}"]
        lines += [f"= {self.value}"] if self.value not in (None, self.formula) else []
        shown = (
            self.claim
            if len(self.claim) <= _LONGEST_SHOWN
            else "the claim, which is long, is in JSON"
        )
        lines += [f"{self.evidence}: {shown}", *self.notes]
        # What the claim alone needs, such as a root's positive base, is no part of the question.
        typed = self.statement.replace(" ", "")
        own = [
            need
            for need in self.proof.left_out
            if need.split(" needs ")[0].replace(" ", "").removeprefix("thechannel") in typed
        ]
        understood = replace(self.proof, reading="", left_out=tuple(own)).understood
        arguments = [f"It rests on a written argument: {text}" for text in self.rests_on]
        return [Table(self.statement, (), (), [*lines, *understood, *arguments])]

    def to_latex(self) -> str:
        return rf"\[ {self.latex} \]"

    def _data(self) -> dict[str, Any]:
        own = ("statement", "formula", "error", "value", "claim", "evidence", "latex", "notes")
        return {key: getattr(self, key) for key in (*own, "order", "rests_on")}

    @property
    def rests_on(self) -> tuple[str, ...]:
        return self.proof.rests_on
