"""`check`: every statement of the papers, or every claim of a file."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ...numerics.core.results import Table, TabularResult
from ...numerics.files.output import Output
from ...theory import InputError
from ...theory.errors import quoted, unknown
from ..entries.entry import Entry
from .finding import PAPERS, Finding, by_source, entries_of, title
from .tables import in_full, of_a_file, of_papers

_FRAME_COLUMNS = (
    "id",
    "paper",
    "label",
    "statement",
    "outcome",
    "verdict",
    "as_recorded",
    "reason",
)


@dataclass(frozen=True, repr=False)
class Audit(TabularResult):
    """What `check` found. It counts as true when every verdict is the expected one.

    Attributes
    ----------
    claims
        One finding for each checked statement. ``to_frame()`` has a row for each.
    """

    claims: tuple[Finding, ...]

    def __bool__(self) -> bool:
        return self.as_recorded

    @property
    def as_recorded(self) -> bool:
        """Whether every verdict is the one recorded for its claim."""
        return all(claim.as_recorded for claim in self.claims)

    @property
    def exit_code(self) -> int:
        """0 if all is as expected, 3 if a user's claims were only left undecided, and else 1."""
        surprises = [claim for claim in self.claims if not claim.as_recorded]
        if not surprises:
            return 0
        only_undecided = all(c.paper not in PAPERS and c.found.exit_code == 3 for c in surprises)
        return 3 if only_undecided else 1

    @property
    def counts(self) -> dict[str, Counter[str]]:
        """The number of each outcome, by source. Only the defect "false" counts as refuted."""
        return {
            title(source): Counter(claim.outcome for claim in own)
            for source, own in by_source(self.claims).items()
        }

    def tables(self) -> list[Table]:
        if len(self.claims) == 1:
            return in_full(self.claims[0])
        if any(claim.paper in PAPERS for claim in self.claims):
            return of_papers(self.claims)
        return of_a_file(self.claims)

    def save_page(self, path: str | Path, *, force: bool = False) -> Path:
        """Write one HTML page that needs no other file and no network.

        Parameters
        ----------
        path
            A new file, or an earlier page that has not been changed since.
        force
            Replace the file whatever it holds.
        """
        from .page import page  # Only a page needs the MathML converter.

        return Output("check", path, force=force).write(page(self.claims))

    def _data(self) -> dict[str, Any]:
        return {"claims": self.claims, "as_recorded": self.as_recorded, "counts": self.counts}

    def _frame_data(self) -> list[dict[str, object]]:
        return [{key: getattr(claim, key) for key in _FRAME_COLUMNS} for claim in self.claims]


def check(
    source: str | Path | None = None, *, only: Iterable[str] = (), thorough: bool = False
) -> Audit:
    """Check the statements of the papers, or the claims in a file.

    Parameters
    ----------
    source
        A paper's name, such as "sridhar-poor", or the path of a TOML file of claims. By default,
        all three papers are checked.
    only
        Check only the claims with these ids.
    thorough
        Check the papers' statements on wider finite ranges, which takes longer.

    Returns
    -------
    Audit
        One finding for each claim. It is true when every verdict is the expected one.

    Examples
    --------
    >>> [finding] = check(only="mu-theorem-1").claims
    >>> finding.label, finding.as_recorded
    ('Theorem 1', True)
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
    papers = [paper for paper in PAPERS if not name or name in _names_of(paper)]
    if not papers:
        raise unknown("paper", str(source), [*PAPERS, "a .toml file"])
    return [(paper, entry) for paper in papers for entry in entries_of(paper)]


def _names_of(paper: str) -> list[str]:
    """A paper may be named in full, by one of its authors, or by their initials."""
    authors = paper.split("-")
    return [paper, *authors, "".join(author[0] for author in authors)]
