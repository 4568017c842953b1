"""An audit as tables, for the terminal and for LaTeX."""

from collections import Counter
from collections.abc import Sequence

from ...numerics.core.results import Table
from ...theory import Evidence
from ..verdict import WEAKEST_FIRST, Verdict
from .finding import KINDS, PAPERS, Finding, by_consequence, by_source, entries_of, title

_ROWS_ON_A_PAGE = 40


def of_papers(claims: Sequence[Finding]) -> list[Table]:
    """What stands, then the findings in order of consequence, then every other statement."""
    tables = [Table("What stands", (), (), what_stands(claims)), verdict_counts(claims)]
    if findings := by_consequence(claims):
        tables.append(defect_counts(claims))
    for heading, group in findings.items():
        rows = [(c.entry.id, c.entry.label, c.outcome, _correction(c)) for c in group]
        tables += _paged(heading, ("id", "label", "finding", "correction"), rows)
    for paper, own in by_source(claims).items():
        rows = [(c.entry.id, c.entry.label, c.outcome) for c in own if not c.is_faulty]
        tables += _paged(f"{title(paper)}: the other statements", ("id", "label", "verdict"), rows)
    return tables + _written_arguments(claims)


def of_a_file(claims: Sequence[Finding]) -> list[Table]:
    ordered = sorted(claims, key=lambda claim: not claim.is_faulty)
    rows = [(c.entry.id, c.entry.label, c.outcome, c.found.reason) for c in ordered]
    tables = _paged(title(claims[0].paper), ("id", "label", "verdict", "why"), rows)
    domains = [
        f"{c.entry.id}: {' '.join(c.found.understood)}" for c in claims if c.found.understood
    ]
    if domains:
        tables.append(Table("What was understood", (), (), domains))
    return [*tables, *_written_arguments(claims), verdict_counts(claims)]


def in_full(claim: Finding) -> list[Table]:
    entry, heading = claim.entry, f"{title(claim.paper)}, {claim.entry.label}"
    parts = {
        "Statement": entry.statement,
        "Hypotheses": entry.hypotheses,
        "Defect": entry.defect and claim.is_faulty and f"{entry.defect} ({KINDS[claim.outcome]})",
        "Consequence": entry.consequence,
        "Reading": entry.reading,
        "Argument": claim.argument,
        "Expected": not claim.as_recorded and claim.expected,
    }
    about = Table(heading, (), (), [f"{name}: {text}" for name, text in parts.items() if text])
    if not entry.defect:
        return [about, *claim.found.tables()]
    tables = [about, *_evidence(claim.typed or "As printed", claim.outcome, claim.found)]
    if entry.correction and claim.corrected is not None:
        notes = [entry.correction.statement]
        if claim.argument_for_correction:
            notes.append(f"Argument: {claim.argument_for_correction}")
        name = "What we find" if entry.defect == "not reproduced" else "Correction"
        tables.append(Table(name, (), (), notes))
        tables += _evidence("Its check", claim.corrected.verdict, claim.corrected)
    return tables


def what_stands(claims: Sequence[Finding]) -> list[str]:
    """A paragraph on each paper. Its summary needs every statement checked, with no surprise."""
    holding = (Evidence.PROVED, Evidence.VERIFIED, Evidence.SUPPORTED)
    paragraphs = []
    for paper, own in by_source(claims).items():
        sentences = [f"{title(paper)}."]
        if len(own) == len(entries_of(paper)) and all(claim.as_recorded for claim in own):
            sentences.append(PAPERS[paper].standing)
        passed = sum(claim.outcome in holding for claim in own)
        tally = f"Statements that pass their checks: {passed} of {len(own)}"
        if undecided := sum(claim.outcome == Evidence.UNDECIDED for claim in own):
            tally += f", with {undecided} left undecided"
        sentences.append(f"{tally}.")
        paragraphs.append(" ".join(sentences))
    restated = (
        "The statements are model-written restatements, not quotations, and what a finding means "
        "for a paper is a model's reading. Compare an entry with the paper before you cite it."
    )
    return [*paragraphs, restated]


def verdict_counts(claims: Sequence[Finding]) -> Table:
    """The number of each verdict. A paper's defects are counted by `defect_counts` instead."""
    if claims[0].paper in PAPERS:
        name, counted = "Statements with no defect found", [c for c in claims if not c.is_faulty]
    else:
        name, counted = "Summary", claims
    used = {claim.outcome for claim in counted}
    words = [word for word in reversed(WEAKEST_FIRST) if word in used]
    if surprises := [claim.entry.id for claim in claims if not claim.as_recorded]:
        note = f"Not as expected: {', '.join(surprises)}."
    else:
        note = "Every verdict is the one recorded for its claim."
    return Table(name, ("source", "claims", *words), _count(counted, words), [note])


def defect_counts(claims: Sequence[Finding]) -> Table:
    rows = _count([claim for claim in claims if claim.is_faulty], list(KINDS))
    meanings = [f"{word}: {meaning}." for word, meaning in KINDS.items()]
    notes = [*meanings, "Check one id alone to see its witness and its correction."]
    return Table("Findings, in order of consequence", ("source", "all", *KINDS), rows, notes)


def _count(claims: Sequence[Finding], words: Sequence[str]) -> list[tuple[str | int, ...]]:
    rows = []
    for source, own in by_source(claims).items():
        counts = Counter(claim.outcome for claim in own)
        rows.append((title(source), len(own), *(counts[word] for word in words)))
    return rows


def _correction(claim: Finding) -> str:
    return "" if claim.corrected is None else claim.corrected.verdict


def _evidence(heading: str, word: str, found: Verdict) -> list[Table]:
    """The verdict's tables, headed by `word`: a misprint is shown as that, not as refuted."""
    first, *figures = found.tables()
    return [Table(heading, (), (), [f"{word}: {found.reason}", *first.notes[1:]]), *figures]


def _written_arguments(claims: Sequence[Finding]) -> list[Table]:
    users: dict[str, list[str]] = {}
    for claim in claims:
        for argument in claim.found.rests_on:
            users.setdefault(argument, []).append(claim.entry.id)
        for argument in () if claim.corrected is None else claim.corrected.rests_on:
            users.setdefault(argument, []).append(f"the correction of {claim.entry.id}")
    notes = [f"{', '.join(ids)}: {argument}." for argument, ids in users.items()]
    heading = "Verdicts that rest on a written argument, which no program checks"
    return [Table(heading, (), (), notes)] if notes else []


def _paged(heading: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Table]:
    """Split a long table into several, because a LaTeX table cannot break across pages."""
    return [
        Table(f"{heading}, continued" if start else heading, header, rows[start:][:_ROWS_ON_A_PAGE])
        for start in range(0, len(rows), _ROWS_ON_A_PAGE)
    ]
