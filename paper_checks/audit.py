"""`check`: every statement of the papers, or every claim of a file."""

import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from ..numerics.output import Output
from ..numerics.report import Result, Table
from ..theory import Evidence, InputError
from ..theory.errors import quoted, unknown
from .entry import Entry, Typed
from .verdict import WEAKEST_FIRST, Verdict


class Paper(NamedTuple):
    authors: str
    modules: str
    """Those that hold its ENTRIES, in the paper's order. They load on first use."""


PAPERS = {
    "sridhar-poor": Paper(
        "Sridhar and Poor",
        "sp_main_results sp_main_bayes sp_main_minimax sp_proofs_section_7_1 "
        "sp_proofs_section_7_2 sp_proofs_section_8 sp_proofs_appendix_a sp_proofs_appendix_b",
    ),
    "matsuta-uyematsu": Paper("Matsuta and Uyematsu", "mu_results mu_proofs mu_appendices"),
    "krishnamurthy": Paper("Krishnamurthy", "krishnamurthy"),
}


@dataclass(frozen=True)
class Finding:
    """`paper` is a key of PAPERS, or the path of a user's file."""

    paper: str
    entry: Entry
    found: Verdict
    corrected: Verdict | None
    thorough: bool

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
        """What repeats this check."""
        source = [] if self.paper in PAPERS else [self.paper]
        words = ["check", *source, "--only", self.entry.id, *["--thorough"] * self.thorough]
        return shlex.join(["cascadelab", *words])

    @property
    def typed(self) -> str | None:
        """The claim as the users' language has it."""
        return self.found.statement if isinstance(self.entry.check, Typed) else None

    def _data(self) -> dict[str, Any]:
        entry, found = self.entry, self.found
        correction = entry.correction and {
            **vars(self.corrected),
            "statement": entry.correction.statement,
        }
        return {
            "id": entry.id,
            "paper": self.paper,
            "label": entry.label,
            "verdict": found.verdict,
            "defect": entry.defect,
            "recorded": entry.recorded,
            "statement": entry.statement,
            "hypotheses": entry.hypotheses,
            "typed": self.typed,
            "reason": found.reason,
            "witness": found.witness,
            "table": found.table,
            "reading": entry.reading,
            "correction": correction,
            "consequence": entry.consequence,
            "command": self.command,
        }


@dataclass(frozen=True, repr=False)
class Audit(Result):
    """It is true when every verdict is the recorded or expected one."""

    claims: tuple[Finding, ...]

    def __bool__(self) -> bool:
        return all(claim.as_recorded for claim in self.claims)

    @property
    def exit_code(self) -> int:
        surprises = [claim for claim in self.claims if not claim.as_recorded]
        unsettled = all(c.paper not in PAPERS and c.found.exit_code == 3 for c in surprises)
        return 0 if not surprises else 3 if unsettled else 1

    def counts(self) -> dict[str, Counter[str]]:
        """Each source's verdicts."""
        sources = dict.fromkeys(claim.paper for claim in self.claims)
        return {
            title(source): Counter(c.found.verdict for c in self.claims if c.paper == source)
            for source in sources
        }

    def summary(self) -> Table:
        counts = self.counts()
        words = [word for word in WEAKEST_FIRST if any(word in found for found in counts.values())]
        rows = [(name, found.total(), *(found[w] for w in words)) for name, found in counts.items()]
        surprises = [claim.entry.id for claim in self.claims if not claim.as_recorded]
        note = (
            f"Not as expected: {', '.join(surprises)}."
            if surprises
            else "Every verdict is the one recorded for its claim."
        )
        return Table("Summary", ("source", "claims", *words), rows, [note])

    def tables(self) -> list[Table]:
        if len(self.claims) == 1:
            return self._in_full(self.claims[0])
        tables = []
        for paper in dict.fromkeys(claim.paper for claim in self.claims):
            own = [claim for claim in self.claims if claim.paper == paper]
            own.sort(key=lambda claim: claim.found.verdict is not Evidence.REFUTED)
            last = "defect" if paper in PAPERS else "why"
            rows = [
                (
                    c.entry.id,
                    c.entry.label,
                    c.found.verdict,
                    c.entry.defect or "" if paper in PAPERS else c.found.reason,
                )
                for c in own
            ]
            # A LaTeX table does not break across pages.
            for start in range(0, len(rows), 40):
                name = title(paper) + ", continued" * bool(start)
                tables.append(
                    Table(name, ("id", "label", "verdict", last), rows[start : start + 40])
                )
        return [*tables, self.summary()]

    def save_page(self, path: str | Path, *, force: bool = False) -> Path:
        """Write one HTML page that needs no other file and no network.

        Parameters
        ----------
        path
            A new file, or an earlier page that has not been changed since.
        force
            Replace the file whatever it holds.
        """
        from .page import page

        return Output("check", path, force=force).write(page(self))

    @staticmethod
    def _in_full(claim: Finding) -> list[Table]:
        entry = claim.entry
        parts = {
            "Statement": entry.statement,
            "Hypotheses": entry.hypotheses,
            "Defect": entry.defect,
            "Reading": entry.reading,
            "Correction": entry.correction and entry.correction.statement,
            "The correction is": claim.corrected is not None and claim.corrected.verdict,
            "Consequence": entry.consequence,
            "Expected": not claim.as_recorded and entry.recorded,
        }
        notes = [f"{name}: {text}" for name, text in parts.items() if text]
        return [Table(f"{title(claim.paper)}, {entry.label}", (), (), notes), *claim.found.tables()]

    def _data(self) -> dict[str, Any]:
        return {"claims": self.claims, "as_recorded": bool(self)}


def title(source: str) -> str:
    return PAPERS[source].authors if source in PAPERS else Path(source).name


def entries_of(paper: str) -> list[Entry]:
    modules = (import_module(f".{name}", __package__) for name in PAPERS[paper].modules.split())
    return [entry for module in modules for entry in module.ENTRIES]


def check(
    source: str | Path | None = None, *, only: Iterable[str] = (), thorough: bool = False
) -> Audit:
    """Audit all the papers, the one that `source` names, or the claims in that TOML file.

    `only` keeps the entries with these ids, and `thorough` widens the papers' finite checks.
    """
    listed, wanted = _entries(source), [only] if isinstance(only, str) else list(only)
    ids = [entry.id for _, entry in listed]
    if missing := [name for name in wanted if name not in ids]:
        raise unknown("id", missing[0], ids)
    chosen, claims = [(p, e) for p, e in listed if not wanted or e.id in wanted], []
    for paper, entry in tqdm(chosen, "claims", leave=False, delay=2, disable=None):
        try:
            found = entry.check.run(thorough)
        except InputError as error:
            raise InputError(f"claim {quoted(entry.id)}: {error}") from None
        corrected = entry.correction.check.run(thorough) if entry.correction else None
        claims.append(Finding(paper, entry, found, corrected, thorough))
    return Audit(tuple(claims))


def _entries(source: str | Path | None) -> list[tuple[str, Entry]]:
    if isinstance(source, Path) or (source and (Path(source).suffix or "/" in source)):
        from .claim_file import read_claims

        return [(str(source), entry) for entry in read_claims(Path(source))]
    name = "-".join((source or "").lower().replace(" and ", " ").replace("_", " ").split())
    papers = [
        p for p in PAPERS if name in ("", p, *p.split("-"), "".join(w[0] for w in p.split("-")))
    ]
    if not papers:
        raise unknown("paper", str(source), [*PAPERS, "a .toml file"])
    return [(paper, entry) for paper in papers for entry in entries_of(paper)]
