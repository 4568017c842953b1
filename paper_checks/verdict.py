"""What a check finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..numerics.core.results import Result, Table
from ..theory import Evidence

WEAKEST_FIRST = ("refuted", "undecided", "fitted", "supported", "verified", "proved")


@dataclass(frozen=True, repr=False)
class Verdict(Result):
    """It is true just when the claim is proved, so that `assert verify(...)` is a test."""

    verdict: Evidence
    reason: str
    """How it is known, with the range that was covered."""
    witness: dict[str, Any] | None = None
    """For a refuted claim: the counterexample, or the true limit."""
    table: Sequence[Sequence[Any]] = ()
    """Figures that support the verdict. The first row is the header."""
    statement: str = "Claim"
    latex: str = ""
    """A typed claim as it was understood."""
    reading: str = ""
    """The same in plain text, with every product and bracket written out."""
    rests_on: tuple[str, ...] = ()
    """The written arguments, which no program checks, that the verdict depends on."""
    held: str | None = None
    """For an undecided claim: the range of whole numbers on which a full search found it true."""
    variables: dict[str, str] = field(default_factory=dict)
    """The kind and range of each variable, as they were understood."""
    fixed: dict[str, int] = field(default_factory=dict)
    """The letters that the topology gave a value."""
    left_out: tuple[str, ...] = ()
    """The needs of a formula that some points of the domain may fail, which leaves those out."""

    def __bool__(self) -> bool:
        return self.verdict is Evidence.PROVED

    @property
    def exit_code(self) -> int:
        return {Evidence.PROVED: 0, Evidence.REFUTED: 1}.get(self.verdict, 3)

    @property
    def understood(self) -> list[str]:
        """The domain that the verdict is about, in sentences."""
        is_as_typed = self.reading.replace(" ", "") in self.statement.replace(" ", "")
        return [
            *([] if is_as_typed else [f"It was read as {self.reading}."]),
            *(f"Here {name} is {meaning}." for name, meaning in self.variables.items()),
            *(f"Here {name} = {size}, from the topology." for name, size in self.fixed.items()),
            *(f"Any undefined point is left out: {need}." for need in self.left_out),
        ]

    def tables(self) -> list[Table]:
        notes = [f"{self.verdict}: {self.reason}"]
        notes += [f"{name} = {value}" for name, value in (self.witness or {}).items()]
        notes += self.understood
        notes += [f"It rests on a written argument: {argument}" for argument in self.rests_on]
        tables = [Table(self.statement, (), (), notes)]
        return tables + ([Table("Figures", self.table[0], self.table[1:])] if self.table else [])

    def _data(self) -> dict[str, Any]:
        return dict(vars(self))


def weakest(*verdicts: Verdict) -> Verdict:
    """The verdict on several claims together."""
    found = min(verdicts, key=lambda v: (WEAKEST_FIRST.index(v.verdict), v.held is not None))
    if found.verdict is Evidence.REFUTED:
        return found
    arguments = dict.fromkeys(argument for v in verdicts for argument in v.rests_on)
    return replace(found, rests_on=tuple(arguments))


def together(*verdicts: Verdict) -> Verdict:
    """As `weakest`, but where all hold alike, with the reason for each."""
    found = weakest(*verdicts)
    if found.verdict is Evidence.REFUTED or any(v.verdict is not found.verdict for v in verdicts):
        return found
    return replace(found, reason="; ".join(dict.fromkeys(v.reason for v in verdicts)))
