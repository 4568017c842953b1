"""Labels that would make a false vertex if they were read as typed."""

import re

import numpy as np

from ...theory.errors import quoted
from ..core.arrays import Integers
from ..networks.labels import without_floats

_LIST_MARKS = ",;|"
_PADDED_NUMBER = re.compile(r"\n(0+[0-9]+|[0-9]+\.0)(?=\n)")


def label_doubt(labels: list[str], ends: Integers) -> str | None:
    """Why some label is probably not one vertex of its own, and how to mend the file."""
    lines = "\n" + "\n".join(labels) + "\n"
    return _list_of_vertices(labels, lines) or _number_spelt_twice(labels, lines, ends)


def _list_of_vertices(labels: list[str], lines: str) -> str | None:
    """A cell such as "2;3" may name two infectors or two contacts."""
    if not any(mark in lines for mark in _LIST_MARKS):
        return None
    vertices = set(labels)
    for label in labels:
        parts = re.split(f" *[{_LIST_MARKS}] *", label)
        if len(parts) > 1 and vertices.issuperset(parts):
            return (
                f"The cell {quoted(label)} may list several vertices; if it does, give each edge "
                "a row of its own"
            )
    return None


def _number_spelt_twice(labels: list[str], lines: str, ends: Integers) -> str | None:
    """A tool may read one column as numbers and the other as text, and so turn 007 into 7."""
    padded = _PADDED_NUMBER.findall(lines)
    if not padded:
        return None
    places = {label: i for i, label in enumerate(labels)}
    floats_are_restored = without_floats(labels) is not labels
    # The count of missing ends, which are -1, comes first and is dropped.
    in_first, in_second = (
        np.bincount(column + 1, minlength=len(labels) + 1)[1:] > 0 for column in ends.T
    )
    for label in padded:
        if floats_are_restored and "." in label:
            continue
        plain = label.removesuffix(".0").lstrip("0") or "0"
        spellings = {label, plain, f"{plain}.0"} & places.keys()
        first = [spelling for spelling in spellings if in_first[places[spelling]]]
        second = [spelling for spelling in spellings if in_second[places[spelling]]]
        if len(first) == len(second) == 1 and first != second:
            return (
                f"One column has {quoted(first[0])} and the other has {quoted(second[0])}; if "
                "they are one vertex, save both columns as text with one spelling"
            )
    return None
