"""What stands at the top of an edge list and is no edge: a header, a title or a size line."""

import math
import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...theory.errors import InputError, quoted
from ..core.arrays import Integers
from ..files.tables import SPACES, Sheet, has_data, is_marked, named, squeezed
from ..networks.labels import NUMBER
from .table_options import TableOptions
from .table_reading import either_header, is_column_numbers

NOT_AN_END = "|time.*|date.*|t|year|day|(edge)?id|index|row|weight|type|unnamed:0"
INFECTOR = "(infector|infectedby|parent|sourcecase|infectingcase|ancestor)(id|name)?"
INFECTED = ("(infectee|child|infected)(id|name)?", "(case|patient)(id|name|no|number)?", "id|name")
_THING = (
    "(?:node|vertex|id|name|label|user|person|gene|protein|airport|city|case|x|var|numeric"
    "|author|actor|character)"
)
# These may follow "from" or "source", but address1 and address2 are no ends of an edge.
_PLACE = "(?:address|account|station)"
_DESTINATION = ("target", "dst", "tgt", "trg", "dest", "destination")
# Each name of a first end with those of the second. Later ones may also be dates or labels.
_ENDS = {
    "source": ("target",),
    "src": _DESTINATION,
    "(?:source|origin)": _DESTINATION,
    "from": ("to",),
    "sender": ("receiver", "recipient"),
    "ego": ("alter",),
    "caller": ("callee",),
    "follower": ("followee", "followed"),
    "citing": ("cited",),
    "1": ("2",),
    "a": ("b",),
    "u": ("v",),
    "i": ("j",),
    "v1": ("v2",),
    "tail": ("head",),
    "start": ("end",),
    "row": ("col", "column"),
}
# So many vertices must come in as 0, 1, 2, ... to show that a first row 0,1 is an edge.
_VERTICES_IN_ORDER = 8
# Where this share of all pairs are edges, it is no surprise that 0 and 1 are joined.
_EDGE_BY_CHANCE = 0.05


@dataclass(frozen=True)
class Top:
    """The edges of `sheet` lie below the line `last`."""

    sheet: Sheet
    last: int
    names: list[str] = field(default_factory=list)
    """The header's cells, one for each column, if there is a header."""
    titles: list[str] = field(default_factory=list)

    @property
    def names_the_ends(self) -> bool:
        """R and MATLAB call any columns V1, V2, V3 or Var1, Var2, Var3, which says nothing."""
        names = [name for name in self.names if name]
        numbered = all(re.fullmatch("(V|X|Var)[0-9]+", name) for name in names)
        return bool(self.sheet.columns) and not (numbered and len(names) > 2)


def end_columns(cells: list[str]) -> list[int] | None:
    """Two names that differ only in the end that they name, or an infector's and a case's."""
    names = list(map(squeezed, cells[:100]))
    if infectors := named(names, INFECTOR):
        for pattern in INFECTED:
            if cases := named(names, pattern):
                return [infectors[0], cases[0]]
    shortest_first = sorted((name for name in names if not name.isdecimal()), key=len)
    for first, seconds in _ENDS.items():
        if first in ("1", "a"):  # These name an end only after a word, as in node1.
            pattern = re.compile(f"({_THING}+){first}({_THING}*)")
        else:
            pattern = re.compile(f"({_THING}*){first}({_PLACE}?{_THING}*)")
        for match in filter(None, map(pattern.fullmatch, shortest_first)):
            for partner in (match[1] + second + match[2] for second in seconds):
                if partner in names:
                    return [names.index(match[0]), names.index(partner)]
    return None


def find_top(sheet: Sheet, options: TableOptions) -> Top:
    """Where the edges start, as far as the first rows show."""
    if options.columns and not are_positions(options.columns):
        return _under_names(sheet, options.columns)
    if options.header is False:
        skipped = [row for row in _titles(sheet) if len(sheet.cells(row[1])) != sheet.width]
        return _top(sheet, skipped)
    headed = sheet.with_header(end_columns)
    if headed and (options.header or _is_header(headed, options)):
        if headed.width != sheet.width - 1 or not _counts_rows(sheet, headed.header_line):
            return Top(headed, headed.header_line, headed.header, headed.titles)
        # R gives its row numbers no name, and other tools give none to a weight.
        return Top(sheet, headed.header_line, ["?"] * sheet.width, headed.titles)
    skipped = _titles(sheet)
    names = _as_header(sheet, *skipped[-1]) if skipped else []
    if options.header and not names:
        skipped = _plain_lines(sheet)[: len(skipped) + 1]
        names = _as_header(sheet, *skipped[-1]) if skipped else []
    top = _top(sheet, skipped)
    return Top(sheet, top.last, names, top.titles[:-1]) if names else top


def are_positions(columns: tuple[str, str]) -> bool:
    return all(re.fullmatch("[1-9][0-9]{0,5}", column) for column in columns)


def _under_names(sheet: Sheet, columns: tuple[str, str]) -> Top:
    wanted = [name.lower() for name in columns]

    def find(cells: list[str]) -> list[int] | None:
        return list(map(cells.index, wanted)) if set(wanted) <= set(cells) else None

    if not (headed := sheet.with_header(find)):
        raise InputError(
            f"{quoted(sheet.path)} has no header with both {quoted(columns[0])} and "
            f"{quoted(columns[1])}; it starts with {quoted(sheet.top[0][1])}, and columns are "
            "numbered from 1"
        )
    return Top(headed, headed.header_line, headed.header, headed.titles)


def _top(sheet: Sheet, skipped: list[tuple[int, str]]) -> Top:
    titles = [line.strip() for _, line in skipped]
    return Top(sheet, skipped[-1][0] if skipped else 0, titles=titles)


def _as_header(sheet: Sheet, number: int, line: str) -> list[str]:
    """The names of the columns, if this row has one for each."""
    cells = sheet.cells(line)
    if len(cells) == sheet.width - 1 and sheet.has_row_names(line, number):
        return ["", *cells]
    return cells if len(cells) == sheet.width else []


def _plain_lines(sheet: Sheet) -> list[tuple[int, str]]:
    return [(k, line) for k, line in sheet.top if has_data(line) and not is_marked(line)]


def _counts_rows(sheet: Sheet, after: int) -> bool:
    firsts = [sheet.cells(line)[0] for k, line in _plain_lines(sheet) if k > after]
    return is_column_numbers(["0", *firsts])


def _is_header(sheet: Sheet, options: TableOptions) -> bool:
    """Whether the row that names the ends is a header, and not an edge or a line of prose."""
    line, (first, second) = dict(sheet.top)[sheet.header_line], sheet.columns
    if is_marked(line):
        return abs(first - second) == 1
    name, other = sheet.header[first], sheet.header[second]
    rows = [sheet.cells(row) for _, row in _plain_lines(sheet) if row != line]
    # u, v1 and node1 are also usual labels. They are that if the rows use their like.
    if name.lower() in ("u", "i") or name[-1] in "1aA":
        stem = re.escape(name[:-1]) + ("[0-9]+" if name[-1] == "1" else "[a-zA-Z]")
        alike = any(re.fullmatch(stem, cell) for cells in rows for cell in cells[:2])
        if alike and all(NUMBER.fullmatch(x) or re.fullmatch(stem, x) for x in sheet.header):
            return False
    cells = [cell for row in rows for cell in row[:2]]
    above = [row for row in map(sheet.cells, sheet.titles) if len(row) == sheet.width]
    if name in cells and other in cells:
        cause = "both its words are also vertices"
    elif any(cells.count(row[0]) > 1 for row in above):
        cause = "the rows above it look like edges"
    else:
        return True
    reason = f"Row {sheet.header_line} may be a header or an edge, since {cause}"
    raise either_header(reason, options)


def _titles(sheet: Sheet) -> list[tuple[int, str]]:
    """The first rows that are surely no edges, and their lines."""
    lines = _plain_lines(sheet)
    rows, count = [sheet.cells(line) for _, line in lines], 0
    while count + 1 < len(rows):
        number, line = lines[count]
        names = _as_header(sheet, number, line)
        # pandas and R leave the name of their row numbers empty.
        corner_is_empty = len(names) > 2 and not names[0] and all(names[1:])
        if corner_is_empty and (rows[count + 1][0] in ("0", "1") or is_column_numbers(names[1:])):
            return lines[: count + 1]
        if not _is_title(sheet, rows[count], rows[count + 1 :]):
            break
        count += 1
    return lines[:count]


def _is_title(sheet: Sheet, cells: list[str], below: list[list[str]]) -> bool:
    numeric, last = [bool(NUMBER.fullmatch(cell)) for cell in cells], below[-1]
    ends = {cell for row in below for cell in row[:2]}
    if len(cells) == 1:
        return numeric[0] or ends.isdisjoint([cells[0], *cells[0].split()[:2]])
    if is_column_numbers(cells) and len(cells) == len(last):
        columns = zip(*(row for row in below if len(row) == len(cells)), strict=True)
        if any(not any(map(NUMBER.fullmatch, column)) for column in columns):
            return True
    if all(numeric):  # "n n m", as in Matrix Market, above rows of two cells
        return len(cells) == 3 and cells[0] == cells[1] and sheet.width == 2
    names = [cell.lower() for cell in cells[:2]]
    if len(cells) == len(last) > 2 and not any(numeric) and named(names, NOT_AN_END):
        return bool(cells[0]) or all(row[0] for row in below)
    if len(below) < 9 and len(below[0]) != len(last):  # more titles, in a short file
        return _is_title(sheet, cells, below[1:])
    word_above_numbers = [
        bool(cells[i])
        and not is_number
        and cells[i].lower() not in ("na", "n/a", "nan", "none", "null")
        and all(NUMBER.fullmatch("".join(row[i : i + 1])) for row in below[-9:])
        for i, is_number in enumerate(numeric)
    ]
    return ends.isdisjoint(cells[:2]) and (
        all(word_above_numbers[:2])
        or any(word_above_numbers[2:])
        or (sheet.separator == SPACES and len(cells) > len(last) and not any(numeric[:2]))
    )


def first_row_doubt(sheet: Sheet, line: int, labels: list[str], ends: Integers) -> str | None:
    """What the first edge, which stands on this line, may well be instead."""
    if len(ends) == 1:
        return None
    cells = sheet.cells(dict(sheet.top).get(line, ""))
    uses = np.bincount(ends.ravel())
    alone = bool((uses[ends[0]] == 1).all())
    first = [labels[i] for i in ends[0]]
    if _is_size_line(cells, labels, ends):
        return "the numbers of vertices and edges"
    if line == 1 and is_column_numbers(cells) and not _is_natural_first_edge(sheet, labels, ends):
        return "the header that pandas gives to columns with no names"
    if is_title_above_numbers(labels, ends):
        return "a title"
    if alone and not _is_spelt_alike(first, labels, uses[ends[1:]]):
        return "a header"
    return None


def is_title_above_numbers(labels: list[str], ends: Integers) -> bool:
    """Whether the first edge starts with a word, and the words are few and all near the top."""
    if NUMBER.fullmatch(labels[ends[0, 0]]):
        return False
    top = set(ends[:5].ravel().tolist())
    if not all(NUMBER.fullmatch(label) for i, label in enumerate(labels) if i not in top):
        return False
    words = [i for i in top if not NUMBER.fullmatch(labels[i])]
    return 2 * len(words) < len(labels) and np.isin(ends, words).sum() == len(words)


def _is_natural_first_edge(sheet: Sheet, labels: list[str], ends: Integers) -> bool:
    """Whether the rows below show that a first row 0,1 is an edge, and not the header of pandas.

    Rows split by spaces need less evidence, since networkx writes those and pandas seldom does.
    """
    zero, rest = ends[0, 0], ends[1:]
    by_appearance = [labels[i] for i in pd.unique(ends.ravel())[:_VERTICES_IN_ORDER]]
    in_order = is_column_numbers(by_appearance)
    # If no other row has the vertex 0, the rows below may well be numbered from 1.
    zero_recurs = bool((rest == zero).any())
    if sheet.separator != SPACES:
        return zero_recurs and in_order and sheet.width == 2
    if not zero_recurs:
        is_path = bool((rest[:, 0] == ends[:-1, 1]).all())
        return in_order and is_path
    density = len(rest) / math.comb(len(labels), 2)
    if in_order or density >= _EDGE_BY_CHANCE:
        return True
    if "2" not in labels:
        return False
    # Where vertices with near numbers are neighbours, the vertex 2 is joined to 0 or to 1.
    edges_of_two = rest[(rest == labels.index("2")).any(axis=1)]
    return bool(np.isin(edges_of_two, ends[0]).any())


def _is_size_line(cells: list[str], labels: list[str], ends: Integers) -> bool:
    """Whether the first row reads as "n m" or "n n m" for the rows below it."""
    numbers = [int(cell) if cell.isdecimal() and len(cell) < 15 else -1 for cell in cells]
    if len(numbers) < 2 or len(ends) < 3:
        return False
    n, m = numbers[0], numbers[2 if numbers[0] == numbers[1] and len(numbers) > 2 else 1]
    if len(ends) - 1 not in (m, 2 * m) or len(used := np.unique(ends[1:])) > n:
        return False
    return all(float(labels[i]) <= n for i in used if labels[i].isdecimal())


def _is_spelt_alike(first: list[str], labels: list[str], other_uses: Integers) -> bool:
    """Whether both are spelt as other labels are, in a way that no word is: n17 or x.

    Hashes count too, and so do codes such as JFK where other edges also stand alone.
    """
    if all(re.fullmatch("[0-9a-fA-F-]{8,}", label) for label in first):
        return True

    def shape(label: str) -> str:
        return re.sub("[0-9]+", "0", re.sub("[a-z]", "a", re.sub("[A-Z]", "A", label)))

    shapes = {shape(label) for label in labels[:: len(labels) // 2000 + 1] if label not in first}
    longest = 3 if (other_uses == 1).all(axis=1).any() else 1
    return all(s in shapes and (len(s) <= longest or "0" in s) for s in map(shape, first))
