"""An adjacency matrix in a table, with or without names above its columns and beside its rows."""

import re
from itertools import chain, dropwhile, islice
from typing import NamedTuple

import numpy as np

from ...theory.errors import InputError, quoted
from ..files.tables import SPACES, Sheet, is_marked, tidy
from ..networks.finite import DIRECTED, WEIGHTED
from ..networks.labels import NUMBER, as_whole_number
from .edge_list import read_edge_list
from .table_options import TableOptions
from .table_reading import Reading, Support, either_header, indexed, is_column_numbers

_WORDS = {"true": 1.0, "x": 1.0} | dict.fromkeys(("", "false", "na", "nan", "-", "."), 0.0)
_ZEROS = frozenset(("", "0", "0.0", "0.000000000000000000e+00"))


class BrokenMatrix(InputError):
    """A table that starts as a matrix does, and has a row that does not fit."""


class _Row(NamedTuple):
    """Its first cell may be a name, so only the cells after that are read as entries."""

    line: int
    first: str
    length: int
    entries: dict[int, float]
    """Those that are not zero, by column."""


def read_matrix(sheet: Sheet, options: TableOptions) -> Reading:
    if options.layout and _lists_entries(sheet):
        return read_edge_list(sheet, options)
    if options.layout is None and not _may_be_matrix(sheet):
        raise _misfit(sheet, "it has too many rows")
    rows = dropwhile(lambda row: _is_title(sheet, row[1]), sheet.rows())
    if (top := next(rows, None)) is None:
        raise _misfit(sheet, "it has no row of entries")
    body = [_row(sheet, line, cells) for line, cells in rows]
    names = top[1]
    header = _has_header(names, body, options) if options.header is None else options.header
    if not header:
        body, names = [_row(sheet, *top), *body], []
    if not body:
        raise _misfit(sheet, "it has no row of entries")
    width = max(row.length for row in body)
    beside = _has_row_names(names, body, width)
    if beside and len(names) >= width:
        names = names[1:]  # the corner
    size = len(names) or width - beside
    # A spreadsheet may leave its zeros blank, but rows split by spaces cannot.
    may_be_short = bool(names) and sheet.separator != SPACES
    for row in body:
        if row.length > size + beside or (row.length < size + beside and not may_be_short):
            complaint = f"has {row.length - beside} entries, and not {size}"
            raise BrokenMatrix(sheet.error_at(row.line, complaint))
    entries = {
        (i, j - beside): value for i, row in enumerate(body) for j, value in row.entries.items()
    }
    if not beside:
        firsts = (_entry(sheet, row.line, row.first) for row in body)
        entries |= {(i, 0): value for i, value in enumerate(firsts) if value}
    return _reading(
        sheet, names, [row.first for row in body] if beside else [], len(body), size, entries
    )


def _reading(
    sheet: Sheet,
    above: list[str],
    beside: list[str],
    height: int,
    width: int,
    entries: dict[tuple[int, int], float],
) -> Reading:
    """`above` and `beside` are the names of the columns and rows, where the table has them."""
    description = "an adjacency matrix"
    if not above and not beside:
        description += ", whose vertices are numbered from 0"
    above, beside = _plain_names(above), _plain_names(beside)
    same_names = bool(above) and set(above) == set(beside)
    if height == width and not same_names:
        if beside and (not above or _are_default_names(above)):
            above = beside
        elif above and (not beside or _are_default_names(beside)):
            beside = above
        elif not above:
            above = beside = [str(i) for i in range(width)]
    if not above or not beside:
        raise _misfit(sheet, f"it is {height} by {width}, and not square")
    if "" in above + beside or len(set(above)) < width or len(set(beside)) < height:
        raise _misfit(sheet, "the names of its rows or columns are empty or repeat")
    codes, labels = indexed(beside + above)
    numbers = codes.tolist()
    weights = {(numbers[i], numbers[height + j]): value for (i, j), value in entries.items()}
    symmetric = all(weights.get((v, u)) == value for (u, v), value in weights.items())
    hollow = all(u != v for u, v in weights)
    binary = set(weights.values()) <= {1}
    notes = []
    if set(above) != set(beside):
        unmatched = quoted(min(set(above) ^ set(beside)))
        description = f"a matrix whose rows and columns have different names, such as {unmatched}"
        sparse = 2 * len(entries) <= height * width
        support = Support.SUSPECTED if width > 2 and (binary or sparse) else Support.NONE
    elif same_names and (width > 3 or not all(map(NUMBER.fullmatch, above))):
        support = Support.CERTAIN
    else:
        support = _support(width, symmetric, hollow, binary)
    if not symmetric:
        notes.append(DIRECTED)
    if not binary:
        notes.append(WEIGHTED)
    # The two halves of a symmetric matrix are one edge, and no repeat.
    pairs = [(u, v) for u, v in weights if u <= v or not symmetric]
    ends = np.array(pairs, np.int64).reshape(-1, 2)
    return Reading(description, support, labels, ends, tuple(notes))


def _support(size: int, symmetric: bool, hollow: bool, binary: bool) -> Support:
    """A short list of weighted edges can be square too. A hollow matrix has a zero diagonal."""
    if size >= 4 and (binary or hollow) and (symmetric or size >= 5):
        return Support.CERTAIN
    if size >= 3 and (binary or hollow or (symmetric and size >= 4)):
        return Support.LIKELY
    return Support.POSSIBLE if size >= 5 else Support.NONE


def _may_be_matrix(sheet: Sheet) -> bool:
    """Whether it is about square or mostly zeros. This spares a long edge list a second reading."""
    widest = max(len(sheet.cells(line)) for _, line in sheet.top)
    entries = [cell for line in sheet.sample for cell in sheet.cells(line)[1:]]
    if (
        widest > 2
        and 2 * sum(cell in _ZEROS or cell == "1" for cell in entries) > len(entries) + 60
    ):
        return True
    return next(islice(sheet.lines(), widest + 10, None), None) is None


def _lists_entries(sheet: Sheet) -> bool:
    """Whether each row is two vertices and their entry, as `melt` and `stack` write a matrix."""
    rows = [cells for _, cells in islice(sheet.rows(), 6)]
    row_numbers = rows[0][0] == "" and [cells[0] for cells in rows[1:3]] in (["0", "1"], ["1", "2"])
    if sheet.width != 3 + row_numbers or _value(rows[-1][-1]) is None:
        return False
    return len(rows) == 6 or any(_value("".join(cells[-2:-1])) is None for cells in rows[1:])


def _is_title(sheet: Sheet, cells: list[str]) -> bool:
    """A matrix has no row of one cell, and a row of words that is too short is no header."""
    words = any(_value(cell) is None for cell in cells[1:])
    too_short = words and bool(cells[0]) and len(cells) < sheet.width - 1
    return len(cells) == 1 or too_short or is_marked(cells[0])


def _has_header(first: list[str], body: list[_Row], options: TableOptions) -> bool:
    if not first[0] or any(_value(cell) is None for cell in first[1:]):
        return True
    row_names = [row.first for row in body]
    if len(set(first)) < len(first):
        return False
    if len(first) == len(body):  # one row more than a square
        return True
    if first[1:] != row_names:
        return False
    if _value(first[0]) is None:
        return True
    # A symmetric matrix also has its first row as its first column.
    if len(first) > 4 and all(map(str.isdecimal, first)):
        raise either_header("Its first row and column may be names or entries", options)
    return False


def _has_row_names(names: list[str], body: list[_Row], width: int) -> bool:
    if any(_value(row.first) is None for row in body):
        return True
    if not names:
        return width == len(body) + 1
    return not names[0] or width == len(names) + 1 or len(names) == len(body) + 1


def _plain_names(names: list[str]) -> list[str]:
    return [as_whole_number(name) or name for name in tidy(names)]


def _are_default_names(names: list[str]) -> bool:
    """pandas numbers rows and columns from 0. R numbers them from 1, and columns as V1 or X1."""
    numbers = [re.sub("^[VX]", "", name) for name in names]
    return is_column_numbers(numbers) or is_column_numbers(list(chain("0", numbers)))


def _row(sheet: Sheet, line: int, cells: list[str]) -> _Row:
    entries = {
        j: value
        for j, cell in enumerate(cells)
        if cell not in _ZEROS and j and (value := _entry(sheet, line, cell))
    }
    return _Row(line, cells[0], len(cells), entries)


def _entry(sheet: Sheet, line: int, cell: str) -> float:
    if (value := _value(cell)) is None:
        raise BrokenMatrix(sheet.error_at(line, f"has {quoted(cell)}, which is no number"))
    return value


def _value(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else _WORDS.get(cell.lower())


def _misfit(sheet: Sheet, cause: str) -> InputError:
    return InputError(f"{quoted(sheet.path)} is not an adjacency matrix: {cause}")
