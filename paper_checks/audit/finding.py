"""The audited papers, and what a check found of one statement."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from ...theory import Evidence
from ..entries.entry import AFFECTED, DEFECTS, Computed, Entry, Typed
from ..verdict import Verdict

KINDS = {"refuted" if kind == "false" else kind: meaning for kind, meaning in DEFECTS.items()}
"""The word that heads each kind of defect, with its meaning."""


class Paper(NamedTuple):
    authors: str
    modules: str
    """The names of the modules that hold its ENTRIES, in order. They are imported on first use."""
    standing: str
    """A summary of what holds in the paper, shown only if every verdict is the recorded one."""


PAPERS = {
    "sridhar-poor": Paper(
        "Sridhar and Poor",
        "sections_2_to_4 section_5 section_6 section_7_1 section_7_2 section_8 "
        "appendix_a appendix_b",
        "The main theorems, 3.5 and 3.6, stand for any two different signal laws with a finite "
        "Kullback-Leibler divergence, as the authors evidently intend. They are supported by "
        "bounds at finite n and by a written argument.",
    ),
    "matsuta-uyematsu": Paper(
        "Matsuta and Uyematsu",
        "sections_2_and_3 section_4 appendices",
        "The theorems and corollaries stand, on every range that was checked.",
    ),
    "krishnamurthy": Paper(
        "Krishnamurthy",
        "statements",
        "No result is contradicted. Only the prose was checked, on a reconstructed model.",
    ),
}


def title(source: str) -> str:
    return PAPERS[source].authors if source in PAPERS else Path(source).name


def entries_of(paper: str) -> list[Entry]:
    folder = paper.replace("-", "_")
    modules = (
        import_module(f"..{folder}.{name}", __package__) for name in PAPERS[paper].modules.split()
    )
    return [entry for module in modules for entry in module.ENTRIES]


@dataclass(frozen=True)
class Finding:
    """What the check of one statement found. Every key of its JSON is also an attribute."""

    paper: str
    """A key of PAPERS, or the path of a user's file."""
    entry: Entry
    found: Verdict
    """The verdict on the statement as printed. `outcome` says what it means for the paper."""
    corrected: Verdict | None
    """The verdict on the corrected statement, if there is one."""
    thorough: bool

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and not hasattr(Finding, name) and name in self._data():
            return self._data()[name]
        return object.__getattribute__(self, name)

    @property
    def outcome(self) -> str:
        """The verdict. For a defect that refutes no result, such as a misprint, it is that kind."""
        return self.entry.outcome(self.found.verdict)

    @property
    def expected(self) -> str:
        return self.entry.outcome(self.entry.recorded)

    @property
    def is_faulty(self) -> bool:
        return self.outcome in KINDS

    @property
    def as_recorded(self) -> bool:
        correction = self.entry.correction
        mended = not correction or (
            self.corrected is not None and self.corrected.verdict == correction.recorded
        )
        if self.paper not in PAPERS and self.entry.recorded == Evidence.VERIFIED:
            # A user who expects this word asks only that the claim holds where it was searched.
            return bool(self.found) or self.found.held is not None
        return self.found.verdict == self.entry.recorded and mended

    @property
    def command(self) -> str:
        """The shell command that repeats this check."""
        source = [] if self.paper in PAPERS else [self.paper]
        thorough = ["--thorough"] if self.thorough else []
        return shlex.join(["cascadelab", "check", *source, "--only", self.entry.id, *thorough])

    @property
    def typed(self) -> str | None:
        """The statement in the language of `verify`, if it was checked in that form."""
        return self.found.statement if isinstance(self.entry.check, Typed) else None

    @property
    def argument(self) -> str:
        """The reasoning behind a defect, or the written argument that the verdict rests on."""
        check = self.entry.check
        if isinstance(check, Computed) and (check.rests_on or self.entry.defect):
            return check.argument
        return ""

    @property
    def argument_for_correction(self) -> str:
        check = self.entry.correction and self.entry.correction.check
        return check.argument if isinstance(check, Computed) and check.rests_on else ""

    def _data(self) -> dict[str, Any]:
        entry, found = self.entry, self.found
        correction = None
        if entry.correction and self.corrected is not None:
            correction = {
                **self.corrected._data(),
                "statement": entry.correction.statement,
                "argument": self.argument_for_correction,
            }
        return {
            "id": entry.id,
            "paper": self.paper,
            "label": entry.label,
            "outcome": self.outcome,
            "verdict": _evidence_word(self.outcome),
            "as_printed": found.verdict,
            "defect": entry.defect,
            "affects": entry.affects,
            "recorded": _evidence_word(self.expected),
            "statement": entry.statement,
            "hypotheses": entry.hypotheses,
            "typed": self.typed,
            "reason": found.reason,
            "witness": found.witness,
            "table": found.table,
            "held": found.held,
            "variables": found.variables,
            "fixed": found.fixed,
            "left_out": found.left_out,
            "rests_on": found.rests_on,
            "argument": self.argument,
            "reading": entry.reading,
            "correction": correction,
            "consequence": entry.consequence,
            "command": self.command,
        }


def _evidence_word(outcome: str) -> str:
    """A misprint or a gap neither proves a result nor refutes it."""
    return Evidence.UNDECIDED if outcome in DEFECTS else outcome


def by_source(claims: Sequence[Finding]) -> dict[str, list[Finding]]:
    grouped: dict[str, list[Finding]] = {}
    for claim in claims:
        grouped.setdefault(claim.paper, []).append(claim)
    return grouped


def by_consequence(claims: Sequence[Finding]) -> dict[str, list[Finding]]:
    """The faulty claims grouped under headings, with the most serious first.

    A refuted claim with no recorded consequence is either a user's or unexpected. It comes first.
    """
    faulty = [claim for claim in claims if claim.is_faulty]
    faulty.sort(key=lambda claim: list(KINDS).index(claim.outcome))
    groups = {
        heading: [claim for claim in faulty if claim.entry.affects == affected]
        for affected, heading in [(None, "Refuted claims"), *AFFECTED.items()]
    }
    return {heading: group for heading, group in groups.items() if group}
