"""Rows of an edge list that have one end only, such as the cases with no known infector."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...theory.errors import InputError, quoted
from ..core.arrays import Integers
from ..files.tables import SPACES, named, only_used
from ..networks.finite import counted
from ..networks.labels import NUMBER
from .edge_columns import Pair
from .edge_header import INFECTOR, Top
from .line_lists import doubtful_infectors
from .table_options import TableOptions
from .table_reading import Ambiguous, Support

# What tools and people write for a missing value
_ABSENT = re.compile(
    r"\n(NA|N/A|n/a|NaN|nan|None|NULL|null|<NA>|\\N|[Uu]nknown|UNKNOWN|none|[?.-]"
    r"|-1(?:\.0)?|-9+(?:\.0)?)(?=\n)"
)


def with_missing_ends(
    top: Top, pair: Pair, rows: Integers, ends: Integers, labels: list[str], options: TableOptions
) -> tuple[Integers, list[str], list[str]]:
    """A row with one end, such as a case with no known infector, gives a vertex and no edge.

    Its other end becomes -1.
    """
    if options.missing is None:
        words = _missing_words(top, pair, rows, ends, labels, options)
    else:
        words = [word for word in options.missing.split(",") if word and word in labels]
    if words:
        gone = np.isin(ends, [labels.index(word) for word in words])
        ends, labels = only_used(np.where(gone, -1, ends), labels)
    whole = (ends >= 0).all(axis=1)
    if whole.all():
        return ends, labels, []
    if not labels:
        raise InputError(f"{quoted(top.sheet.path)} has no edges")
    shown = ", ".join(map(quoted, words)) or "an empty cell"
    count = counted(int((~whole).sum()), "row")
    return ends, labels, [f"{count} missing an end ({shown}), and gave no edge."]


def _missing_words(
    top: Top, pair: Pair, rows: Integers, ends: Integers, labels: list[str], options: TableOptions
) -> list[str]:
    """The labels that surely stand for no vertex. Where that is not sure, the user is asked."""
    sheet = top.sheet
    infectors = bool(top.names and named([top.names[pair[0]].lower()], INFECTOR))
    empty = ends < 0
    if empty.any() and not _are_index_cases(ends, empty, infectors):
        row = empty.any(axis=1).argmax()
        lone = f"has {quoted(labels[ends[row].max()])} and no second end of an edge"
        if sheet.separator == SPACES:
            raise sheet.error(rows[row], lone)
        reason = f"Its row {sheet.line(rows[row])} {lone}"
        raise Ambiguous(reason, [replace(options, missing="")], Support.POSSIBLE)
    words = _ABSENT.findall("\n" + "\n".join(labels) + "\n")
    if infectors and "0" in labels:
        words.append("0")
    words = [word for word in words if _may_be_missing(word, ends, labels)]
    if infectors and set(doubtful := doubtful_infectors(ends, labels)) - set(words):
        raise _missing_or_vertex(list(dict.fromkeys(doubtful + words)), options)
    if not words:
        return []
    others = [label for label in labels if label not in words]
    if not any(map(NUMBER.fullmatch, words)):
        # R quotes every label, but not its NA.
        plain = next((label for label in others if label.isalnum()), "")
        unquoted = f'"{plain}"' in sheet.text and not any(f'"{w}"' in sheet.text for w in words)
        if infectors or (plain and unquoted) or all(map(NUMBER.fullmatch, others)):
            return words
    if words == ["NA"] and _is_a_code(top, ends, labels):
        return []
    raise _missing_or_vertex(words, options)


def _missing_or_vertex(words: list[str], options: TableOptions) -> Ambiguous:
    return Ambiguous(
        f"{quoted(words[0])} may be a vertex or stand for a missing one",
        [replace(options, missing=""), replace(options, missing=",".join(words))],
    )


def _are_index_cases(ends: Integers, empty: NDArray[np.bool_], infectors: bool) -> bool:
    """Whether the rows with an empty cell are cases with no infector, in a list of cases.

    A spreadsheet may also leave a cell empty to repeat the one above it, but not in its first row.
    """
    if infectors:
        return not empty[:, 1].any()
    cases = ends[:, 1] if empty[0, 0] else ends[:, 0]
    return bool(empty[0].any()) and cases.min() >= 0 and len(np.unique(cases)) == len(cases)


def _may_be_missing(word: str, ends: Integers, labels: list[str]) -> bool:
    """A number such as -1 may stand for no vertex only if it keeps to one column."""
    if not NUMBER.fullmatch(word):
        return True
    in_columns = (ends == labels.index(word)).any(axis=0)
    if word == "0":
        return not in_columns[1]
    return not in_columns.all() and sum(label.startswith("-") for label in labels) == 1


def _is_a_code(top: Top, ends: Integers, labels: list[str]) -> bool:
    """Whether NA is used as a label is, and not as a missing infector would be."""
    if all(len(label) == 2 and label.isalpha() and label.isupper() for label in labels):
        return True
    places = ends == labels.index("NA")
    if places.any(axis=0).all() or (top.sheet.columns and places.sum() == places[:, 1].sum() == 1):
        return True
    # A case with no infector has no other row that gives it one.
    cases = ends[:, int(places[:, 0].any())]
    without = places.any(axis=1)
    return bool(np.isin(cases[without], cases[~without]).any())
