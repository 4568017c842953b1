"""Tables that list edges along their rows: adjacency lists, and two rows of ends."""

import copy
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ...theory.errors import InputError, quoted
from ..files.tables import SPACES, Sheet, is_marked, named
from ..networks.labels import NUMBER, as_whole_number
from .edge_header import end_columns
from .table_options import TableOptions
from .table_reading import Ambiguous, Reading, Support, indexed, is_column_numbers

_NEIGHBOURS = "neighbou?rs|neighbou?r(list|ids)|adjacen(t|cy)(list|nodes|vertices)?|targets"
# "a: b c", "a: [b, c]" and, as the csv module writes a dict's items, 'a,"[b, c]"'
_LISTED = re.compile(r'([^\s,;:]+)[:,;\s]+"?[\[{](.*)[\]}]"?,?|([^:,;\t]+):(\s.*)?')
_NETWORKX_STAMP = re.compile(r"(?m)^# GMT \w{3} \w{3} ")

Row = tuple[int, list[str]]


def read_adjacency_list(sheet: Sheet, options: TableOptions) -> Reading:
    """Each row is a vertex and then its neighbours."""
    from_networkx = _NETWORKX_STAMP.search(sheet.text[:10_000])
    announced = ".adjlist" in sheet.path.suffixes or from_networkx
    if from_networkx and sheet.separator == SPACES:
        sheet = _with_networkx_separator(sheet)
    rows, marked_lists, header = _neighbour_rows(sheet, options)
    chosen = options.layout is not None
    if not (chosen or announced or marked_lists or _may_be_lists(sheet)):
        raise _misfit(sheet, "its rows are all alike")
    lists: dict[str, list[str]] = {}
    for line, (vertex, *neighbours) in rows:
        if not vertex:
            raise sheet.error_at(line, "starts with an empty cell, and not with a vertex")
        if vertex in lists and not (chosen or marked_lists):
            raise sheet.error_at(line, f"is the second row of {quoted(vertex)}")
        lists.setdefault(vertex, []).extend(filter(None, neighbours))
    _drop_comments(lists)
    if not any(lists.values()):
        raise _misfit(sheet, "it has no edges")
    codes, labels = indexed([*lists, *(w for neighbours in lists.values() for w in neighbours)])
    if from_networkx and not chosen and sheet.separator == SPACES and len(labels) > len(lists):
        reason = (
            "networkx gives every vertex a row, and some here have none, so labels may have been "
            "split at their spaces; if so, write the file with delimiter=','"
        )
        raise Ambiguous(reason, [replace(options, layout="adjacency")])
    firsts = np.repeat(codes[: len(lists)], list(map(len, lists.values())))
    support = Support.CERTAIN if announced or marked_lists else _support(lists, header)
    return Reading("an adjacency list", support, labels, np.c_[firsts, codes[len(lists) :]])


def _with_networkx_separator(sheet: Sheet) -> Sheet:
    """Where labels hold spaces, the true separator is the one that gives each neighbour a row."""
    for mark in ",;|\t":
        if mark not in sheet.text:
            continue
        rows = [sheet.cells(line, mark) for _, line in sheet.lines() if not is_marked(line)]
        neighbours = {cell for row in rows for cell in row[1:]}
        if neighbours and neighbours <= {row[0] for row in rows}:
            sheet = copy.copy(sheet)
            sheet.separator = mark
            break
    return sheet


def _neighbour_rows(sheet: Sheet, options: TableOptions) -> tuple[Iterator[Row], bool, bool]:
    """The rows; whether the file marks them as lists of neighbours; whether it has a header."""
    top = next((cells for _, cells in sheet.rows() if not is_marked(cells[0])), [""])
    says_neighbours = len(top) == 2 and bool(named([top[1].lower()], _NEIGHBOURS))
    from_pandas = not top[0] and top[1:2] == ["0"]
    header = says_neighbours or from_pandas if options.header is None else options.header
    lines = islice(sheet.lines(), int(header), None)
    if all(map(_LISTED.fullmatch, sheet.sample[1:] or sheet.sample)):
        return _listed_rows(sheet, lines), True, header
    rows = ((line, sheet.cells(text)) for line, text in lines)
    if says_neighbours and header:
        return _split_cells(list(rows)), True, header
    return rows, False, header


def _listed_rows(sheet: Sheet, lines: Iterator[tuple[int, str]]) -> Iterator[Row]:
    rows = []
    for line, text in lines:
        if match := _LISTED.fullmatch(text.strip()):
            rows.append((line, [match[1] or match[3], match[2] or match[4] or ""]))
        elif rows:  # The first may be a header.
            raise sheet.error_at(line, "is not a vertex and a list of its neighbours")
    return _split_cells(rows)


def _split_cells(rows: list[Row]) -> Iterator[Row]:
    """Rows whose neighbours all stand in one cell."""
    vertices = {cells[0] for _, cells in rows}
    for line, (vertex, *cells) in rows:
        neighbours = []
        for cell in map(str.strip, cells):
            parts = [cell] if cell in vertices else re.split("[,;|]", cell)
            if len(parts) == 1 and cell not in vertices and not cell.startswith("'"):
                parts = cell.split()
            neighbours += [part.strip(" '\"") for part in parts]
        yield line, [vertex.strip(" '\""), *neighbours]


def _may_be_lists(sheet: Sheet) -> bool:
    """Rows of two cells read the same as edges, and a fraction is a weight and no neighbour."""
    lines = [line for _, line in sheet.top if not is_marked(line)] + sheet.sample
    rows = list(map(sheet.cells, lines))
    extras = [cell for row in rows for cell in row[2:] if NUMBER.fullmatch(cell)]
    fractions = any(not cell.isdecimal() and not as_whole_number(cell) for cell in extras)
    return not fractions and any(len(row) != 2 for row in rows)


def _drop_comments(lists: dict[str, list[str]]) -> None:
    """A row that starts with # is a vertex's if another row names it, and else a comment."""
    if marked := list(filter(is_marked, lists)):
        neighbours = {w for row in lists.values() for w in row}
        hashtags = any(map(is_marked, neighbours))
        for vertex in marked:
            if vertex not in neighbours and not hashtags:
                del lists[vertex]


def _support(lists: dict[str, list[str]], header: bool) -> Support:
    """Weighted edges may also start with distinct vertices, but weights are rarely vertices."""
    plain = {
        as_whole_number(v) or v: [as_whole_number(w) or w for w in row] for v, row in lists.items()
    }
    arcs = {(v, w) for v, row in plain.items() for w in row}
    if len(arcs) < sum(map(len, plain.values())):
        return Support.NONE
    lengths = set(map(len, plain.values()))
    closed = all(w in plain for _, w in arcs)
    loops = any(v == w for v, w in arcs)
    if not loops and all((w, v) in arcs for v, w in arcs):
        by_chance = len(lengths) == 1 and (len(plain) < 5 or lengths == {1})
        return Support.LIKELY if by_chance else Support.CERTAIN
    if len(lengths) > 1 and closed:
        return Support.LIKELY
    if len(lengths) > 1:
        numeric = {bool(NUMBER.fullmatch(v)) for arc in arcs for v in arc}
        alike = len(numeric) == 1 and not loops
        return Support.SUSPECTED if alike and max(lengths) > 1 else Support.NONE
    if closed and not loops and not header and min(lengths) > 2:
        return Support.LIKELY
    children = {w for _, w in arcs}
    if len(plain) > 2 and min(lengths) > 1 and len(children) == len(arcs):
        # A tree whose leaves have no rows. In a weighted path, each row follows the last's end.
        first_children = {row[0] for row in plain.values()}
        if len(plain.keys() - children) == 1 and len(plain.keys() - first_children) > 1:
            return Support.SUSPECTED
    return Support.POSSIBLE if min(lengths) > 3 else Support.NONE


def read_two_rows(sheet: Sheet, options: TableOptions) -> Reading:
    """Each column is an edge, as in PyTorch Geometric's edge_index."""
    rows = list(islice((cells for _, cells in sheet.rows() if not is_marked(cells[0])), 4))
    row_names = False
    if len(rows) == 3 and options.header is not False:
        top = rows.pop(0)
        row_names = not top[0]
        from_pandas = sheet.separator != SPACES and is_column_numbers(top[row_names:])
        if not (options.header or from_pandas):
            rows.append(top)
    if len(rows) != 2 or len(rows[0]) != len(rows[1]):
        raise InputError(f"{quoted(sheet.path)} does not have just two rows, of the same length")
    names_ends = end_columns([row[0].lower() for row in rows]) and len(rows[0][0]) > 3
    names_ends = bool(names_ends) and not rows[0][0][-1].isdecimal()
    if names_ends or row_names:
        rows = [row[1:] for row in rows]
    codes, labels = indexed(rows[0] + rows[1])
    if not labels or "" in labels:
        raise InputError(f"{quoted(sheet.path)} has an empty cell in its two rows of ends")
    ends = codes.reshape(2, -1).T
    support = Support.CERTAIN if names_ends and len(ends) > 1 else _two_row_support(*rows)
    return Reading("two rows of ends, with one edge in each column", support, labels, ends)


def _two_row_support(first: list[str], second: list[str]) -> Support:
    """Two weighted edges are also two rows, but their weights do not join up with their ends."""
    cells = first + second
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell)]
    whole = all(cell.isdecimal() or as_whole_number(cell) for cell in numbers)
    alike = len({cell[0].isdecimal() for cell in cells}) == 1 and len(numbers) in (0, len(cells))
    if len(first) < 3 or not whole or not alike:
        return Support.NONE
    if len(first) > 4:
        return Support.LIKELY
    edges = {frozenset(edge) for edge in zip(first, second, strict=True) if edge[0] != edge[1]}
    joined = not {*first[:2], *second[:2]}.isdisjoint(first[2:] + second[2:])
    values = set(map(float, numbers))
    consecutive = not values or max(values) - min(values) + 1 == len(values)
    suspected = len(edges) == len(first) and joined and consecutive
    return Support.SUSPECTED if suspected else Support.NONE


def _misfit(sheet: Sheet, cause: str) -> InputError:
    return InputError(f"{quoted(sheet.path)} is not an adjacency list: {cause}")
