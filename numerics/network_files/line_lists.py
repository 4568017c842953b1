"""Lists of cases and their infectors: which column names the cases, and which words no infector."""

import re

import numpy as np

from ..core.arrays import Integers
from ..files.tables import Column, as_texts, named
from ..networks.labels import as_whole_number
from .edge_header import INFECTED, Top

# What a list of cases says where the infection came from no listed person
_NO_PERSON = re.compile(
    r"import(ed)?|index( case)?|primary( case)?|seed|community|travel|environment(al)?|external"
    r"|unlinked|no link|-[0-9]+(\.0)?|9{2,}(\.0)?",
    re.IGNORECASE,
)


def other_case_columns(top: Top) -> list[int]:
    """Columns that may identify the cases, besides the one that the header suggests first."""
    names = [name.lower() for name in top.names]
    suggested = top.sheet.columns[1]
    if named([names[suggested]], "infectee.*|child.*"):
        return []
    return [i for i in named(names, "|".join(INFECTED)) if i != suggested]


def infectors_among(infectors: Column, cases: Column) -> int:
    """How many different infectors the column of cases lists."""
    return len(_labels(infectors) & _labels(cases))


def _labels(column: Column) -> set[str]:
    cells = {cell.strip() for cell in set(as_texts(column))} - {""}
    return {as_whole_number(cell) or cell for cell in cells}


def doubtful_infectors(ends: Integers, labels: list[str]) -> list[str]:
    """Infectors that are no case and look like no case, such as "imported" or the code 999.

    `ends` has the infector and then the case. The first case of an outbreak often has no row of
    its own, so it is not enough that an infector is not listed.
    """
    cases = [labels[i] for i in np.unique(ends[:, 1]) if i >= 0]
    unlisted = [labels[i] for i in np.setdiff1d(ends[:, 0], ends[:, 1]) if i >= 0]
    cases_are_numbered = all(map(_has_digit, cases))
    return [
        label
        for label in unlisted
        if _NO_PERSON.fullmatch(label) or (cases_are_numbered and not _has_digit(label))
    ]


def _has_digit(label: str) -> bool:
    return re.search("[0-9]", label) is not None
