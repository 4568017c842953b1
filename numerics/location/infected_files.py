"""The infected vertices from a file: a plain list, a column of a table, or a line list of cases."""

import re
from collections.abc import Hashable, Iterable
from pathlib import Path

from ...theory import InputError, Topology
from ...theory.errors import quoted
from ..files.tables import Sheet, has_data, named, read_table
from ..files.text import visible
from ..inputs.spellings import as_vertex
from ..networks.finite import FiniteGraph
from .infected_rows import ABOUT_CASES, Row, infected_rows
from .kept_rows import Keep
from .signal_table import MAX_MEGABYTES, VERTEX, columns

_NAMES = (*VERTEX[:-1], f"{VERTEX[-1]}|infected|cases|x")

Graph = FiniteGraph | Topology
Listed = Iterable[tuple[int, str]]
"""Labels, each with the number of its row."""


def read_infected(
    path: Path, graph: Graph, header: bool | None, keep: Keep
) -> tuple[list[Hashable], list[str]]:
    """The vertices, and notes on how the file was read. `header` says whether it has one."""
    text = read_table(path, MAX_MEGABYTES, _vertex_column)
    sheet = Sheet(path, text.content)
    headed = None
    if header is not False:  # A single word above the header of a table is its title.
        headed = sheet.with_header(lambda cells: _vertex_column(cells) if cells[1:] else None)
        headed = headed or sheet.with_header(_vertex_column)
    if headed and headed.width == 1 and _vertex(graph, headed.header[0]) is not None:
        headed = None
    if (header or keep.conditions) and not headed:
        headed = sheet.with_header(lambda _: [])
    if headed and headed.width > 1:
        listed, notes = _from_table(headed, graph, keep)
    elif keep.conditions:
        raise InputError(f"--keep names a column, but {quoted(path)} is a plain list")
    else:
        listed, notes = _from_lines(headed or sheet, graph, header), []
    return _vertices(sheet, graph, listed), [*text.notes, *notes]


def _vertex_column(cells: list[str]) -> list[int] | None:
    if cells == ["", "0"]:  # a pandas Series with no name, beside its row numbers
        return [1]
    # In a line list an id is a case's. Elsewhere it may number the rows.
    ids = named(cells, "id|name") if named(cells, ABOUT_CASES) else []
    return columns(cells, (_NAMES,)) or ids[:1] or None


def _from_lines(sheet: Sheet, graph: Graph, header: bool | None) -> Listed:
    """One label on each line, or all on one line."""
    rows = list(sheet.lines())
    if len(rows) == 1 and _vertex(graph, rows[0][1]) is None:
        number, line = rows[0]
        line = re.sub(r"^\s*[\[{](.*)[\]}]\s*$", r"\1", line)
        if line.startswith("'"):
            line = line.replace("'", '"')
        return [(number, cell) for cell in Sheet(sheet.path, line).cells(line)]
    if header is None and len(rows) > 1 and rows[0] == (1, "0"):
        return rows[1:] if _zero_is_a_header(sheet, graph, rows[1:]) else rows
    return rows


def _zero_is_a_header(sheet: Sheet, graph: Graph, below: Listed) -> bool:
    """pandas writes 0 above a column with no name. The infected must be connected either way."""
    zero, others = _vertex(graph, "0"), set(_vertices(sheet, graph, below))
    if zero is None or zero in others:
        return True
    if not _is_connected(graph, others):
        return False
    if others.isdisjoint(graph.neighbors(zero)):
        return True
    raise sheet.error_at(
        1,
        "may be the vertex 0, or the header that pandas gives to a column with no name. Give "
        f"--no-infected-header for {len(others) + 1:,} infected vertices, or --infected-header "
        f"for {len(others):,}. (--header and --no-header are for the network's file.)",
    )


def _is_connected(graph: Graph, vertices: set[Hashable]) -> bool:
    unseen = set(vertices)
    frontier = [unseen.pop()] if unseen else []
    while frontier:
        found = unseen.intersection(graph.neighbors(frontier.pop()))
        unseen -= found
        frontier += found
    return not unseen


def _from_table(sheet: Sheet, graph: Graph, keep: Keep) -> tuple[Listed, list[str]]:
    rows = []
    for line, cells in sheet.rows():
        if len(cells) > sheet.width:
            raise sheet.error_at(line, "has more cells than the header; quote a cell with a comma")
        if cells != sheet.header:  # Files that were joined repeat their header.
            rows.append((line, cells + [""] * (sheet.width - len(cells))))
    if sheet.columns and not (
        sheet.header[sheet.columns[0]].lower() == "case" and _is_yes_or_no(rows, sheet.columns[0])
    ):
        column = sheet.columns[0]
    else:
        column = _only_column_of_vertices(sheet, graph, rows)
    note = f"The infected were read from column {column + 1} of {quoted(sheet.path.name)}."
    rows, notes = infected_rows(sheet, rows, column, keep)
    return [(line, cells[column]) for line, cells in rows], [note, *notes]


def _is_yes_or_no(rows: list[Row], column: int) -> bool:
    """Whether it holds 0 and 1 again and again, as the column case does beside an id."""
    return len(rows) > 2 and {cells[column] for _, cells in rows} <= {"0", "1"}


def _only_column_of_vertices(sheet: Sheet, graph: Graph, rows: list[Row]) -> int:
    fitting = [
        i
        for i in range(sheet.width)
        if not _is_yes_or_no(rows, i) and all(_vertex(graph, row[i]) is not None for _, row in rows)
    ]
    if len(fitting) != 1:
        raise InputError(f"name the column of the infected in {quoted(sheet.path)} vertex")
    return fitting[0]


def _vertices(sheet: Sheet, graph: Graph, listed: Listed) -> list[Hashable]:
    found = []
    for line, label in listed:
        if (vertex := _vertex(graph, label)) is not None:
            found.append(vertex)
        elif has_data(label):
            finite = isinstance(graph, FiniteGraph)
            cause = graph.lacks(label) if finite else f"{quoted(label)} is not a vertex of {graph}"
            if not found:
                cause += " (if this row is a header, give --infected-header)"
            raise sheet.error_at(line, f"names an unknown vertex: {cause}")
    return found


def _vertex(graph: Graph, label: str) -> Hashable | None:
    bare = visible(re.sub(r'^"(.*)"$', r"\1", label.strip(" \t,;|")).replace('""', '"'))
    if isinstance(graph, FiniteGraph):
        found = next((i for i in map(graph.find, (label, bare)) if i >= 0), None)
        return None if found is None else graph.vertices[found]
    try:
        return as_vertex(graph, bare)
    except InputError:
        return None
