"""What stands at the top of an edge list and is no edge: a header, a title or a size line.

Each is recognised and skipped, or where it could be an edge after all, refused.
"""

import re
from typing import Any

import numpy as np

from ..theory.errors import InputError, quoted
from .arrays import Integers
from .delimited import SPACES, Sheet, named, squeezed

NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?")
NAME_COLUMNS = "put a header above the rows that names the columns source and target"
_THING = "(?:node|vertex|id|name|label|user|person|gene|protein|airport|city)"
_DESTINATION = ("target", "dst", "tgt", "trg", "dest", "destination")
# Each name of a first end with those of the second. Later ones may also be dates or labels.
_ENDS = {
    **{"source": ("target",), "src": _DESTINATION, "(?:source|origin)": _DESTINATION},
    **{"from": ("to",), "sender": ("receiver", "recipient"), "1": ("2",), "a": ("b",)},
    **{"u": ("v",), "i": ("j",), "v1": ("v2",), "tail": ("head",), "start": ("end",)},
}
_NOT_AN_END = "time.*|date|t|year|day|(edge)?id|index|row|weight|type"


def end_columns(cells: list[str]) -> list[int] | None:
    """Two names that differ only in the end that they name, such as from_id and to_id."""
    names = list(map(squeezed, cells))
    for first, seconds in _ENDS.items():
        pattern = f"({_THING}{'+' if first in '1a' else '*'}){first}({_THING}*)"
        for name in sorted(names, key=len):
            match = re.fullmatch(pattern, name)
            for partner in (match[1] + second + match[2] for second in seconds) if match else ():
                if partner in names:
                    return [names.index(name), names.index(partner)]
    # pandas and R leave the name of their row numbers empty.
    numbered = len(cells) > 2 and not cells[0] and all(cells[1:])
    return [1, 2] if numbered and not named(cells[1:3], _NOT_AN_END) else None


def is_header(sheet: Sheet) -> bool:
    """Whether the row that was found is one, and not an edge or a line of prose."""
    line, (first, second) = dict(sheet.top)[sheet.header_line], sheet.columns or (0, 1)
    if line.lstrip()[0] in "#%":
        return abs(first - second) == 1
    name, other = sheet.header[first], sheet.header[second]
    rows = [sheet.cells(row) for _, row in sheet.top if row != line and row[0] not in "#%"]
    if not sheet.header[0] and first == 1:  # above row numbers, or an empty first column
        named_ends = end_columns([cell.lower() for cell in sheet.header[1:]])
        return bool(named_ends or not rows or rows[-1][0])
    # u, v1 and node1 are also usual labels. They are that if the rows use their like.
    numbers_follow = all(map(NUMBER.fullmatch, sheet.header[2:]))
    if numbers_follow and first + second == 1 and (name.lower() in ("u", "i") or name[-1] in "1aA"):
        stem = re.escape(name[:-1]) + ("[0-9]+" if name[-1] == "1" else "[a-zA-Z]")
        if any(re.fullmatch(stem, cell) for cells in rows for cell in cells[:2]):
            return False
    cells = [cell for row in rows for cell in row[:2]]
    above = [row for row in map(sheet.cells, sheet.titles) if len(row) == sheet.width]
    if name in cells and other in cells:
        cause = "both its words are also vertices; give the columns names that no vertex has"
    elif any(cells.count(row[0]) > 1 for row in above):
        cause = f"the rows above it look like edges; {NAME_COLUMNS}"
    else:
        return True
    raise InputError(
        f"row {sheet.header_line} of {quoted(sheet.path)} may be a header or an edge, since {cause}"
    )


def titles(sheet: Sheet) -> list[tuple[int, str]]:
    """With no header: the first rows that are surely no edges, and their lines."""
    lines = [(k, line) for k, line in sheet.top if line.lstrip()[0] not in "#%"]
    rows, count = [sheet.cells(line) for _, line in lines], 0
    while count + 1 < len(rows) and _is_title(sheet, rows[count], rows[count + 1 :]):
        count += 1
    return lines[:count]


def _is_title(sheet: Sheet, cells: list[str], below: list[list[str]]) -> bool:
    numeric, last = [bool(NUMBER.fullmatch(cell)) for cell in cells], below[-1]
    ends = {cell for row in below for cell in row[:2]}
    if len(cells) == 1:
        return numeric[0] or ends.isdisjoint([cells[0], *cells[0].split()[:2]])
    if cells == list("0123")[: len(last)] and not any(map(NUMBER.fullmatch, ends)):
        return True  # pandas' own names for columns
    if all(numeric):  # "n n m", as in Matrix Market, above rows of two cells
        return len(cells) == 3 and cells[0] == cells[1] and sheet.width == 2
    names = [cell.lower() for cell in cells[:2]]
    if len(cells) == len(last) > 2 and not numeric[2] and named(names, _NOT_AN_END):
        raise InputError(
            f"which columns of {quoted(sheet.path)} are the ends of an edge? "
            "Name them source and target"
        )
    if len(below) < 9 and len(below[0]) != len(last):  # more titles, in a short file
        return _is_title(sheet, cells, below[1:])
    word_above_numbers = [
        not is_number and all(NUMBER.fullmatch("".join(row[i : i + 1])) for row in below[-9:])
        for i, is_number in enumerate(numeric)
    ]
    return ends.isdisjoint(cells[:2]) and (
        all(word_above_numbers[:2])
        or any(word_above_numbers[2:])
        or (sheet.separator == SPACES and len(cells) > len(last) and not any(numeric[:2]))
    )


def check_first_row(sheet: Sheet, row: int, labels: list[str], ends: Integers) -> None:
    """With no header: refuse a first edge that may well be something else."""
    if len(ends) == 1:
        return
    uses = np.bincount(ends.ravel())
    words = [i for i, label in enumerate(labels) if not label.isdecimal()]
    words_only_on_top = np.isin(ends[:5], words).sum() == uses[words].sum() == len(words)
    first = [labels[i] for i in ends[0]]
    if _is_size_line(sheet.cells(dict(sheet.top).get(sheet.line(row), "")), labels, ends):
        doubt = "the numbers of vertices and edges"
    elif ends[0, 0] in words and 2 * len(words) < len(labels) and words_only_on_top:
        doubt = "a title"
    elif (uses[ends[0]] == 1).all() and not _is_spelt_alike(first, labels, uses[ends[1:]]):
        doubt = "a header"
    else:
        return
    raise sheet.error(
        row,
        f"may be an edge or {doubt}. If it is an edge, {NAME_COLUMNS}; if not, start it with '# '",
    )


def _is_size_line(cells: list[str], labels: list[str], ends: Integers) -> bool:
    """Whether the first row reads as "n m" or "n n m" for the rows below it."""
    numbers = [int(cell) if cell.isdecimal() and len(cell) < 15 else -1 for cell in cells]
    if len(numbers) < 2 or len(ends) < 3:
        return False
    n, m = numbers[0], numbers[2 if numbers[0] == numbers[1] and len(numbers) > 2 else 1]
    if len(ends) - 1 not in (m, 2 * m) or len(used := np.unique(ends[1:])) > n:
        return False
    return all(float(labels[i]) <= n for i in used if labels[i].isdecimal())


def _is_spelt_alike(first: list[str], labels: list[str], other_uses: Any) -> bool:
    """Whether both are spelt as other labels are, in a way that no word is: n17 or x.

    Codes such as JFK count too, where other edges also stand alone.
    """

    def shape(label: str) -> str:
        return re.sub("[0-9]+", "0", re.sub("[a-z]", "a", re.sub("[A-Z]", "A", label)))

    shapes = {shape(label) for label in labels[:: len(labels) // 2000 + 1] if label not in first}
    longest = 3 if (other_uses == 1).all(axis=1).any() else 1
    return all(s in shapes and (len(s) <= longest or "0" in s) for s in map(shape, first))
