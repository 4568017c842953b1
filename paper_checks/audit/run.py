"""`check`: every statement of the papers, or every claim of a file."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ...numerics.core.results import Result, Table
from ...numerics.files.output import Output
from ...theory import InputError
from ...theory.errors import quoted, unknown
from ..entries.entry import Entry
from .finding import PAPERS, Finding, by_source, entries_of, title
from .tables import in_full, of_a_file, of_papers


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
        """Each source's outcomes. Of the five kinds of defect, only "false" counts as refuted."""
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
        return {"claims": self.claims, "as_recorded": bool(self), "counts": self.counts()}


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
