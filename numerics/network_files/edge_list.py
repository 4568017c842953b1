"""Edge lists as SNAP, KONECT, Gephi, spreadsheets and outbreak reports write them."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...theory.errors import InputError, quoted
from ..core.arrays import Integers
from ..files.tables import Column, Sheet, as_floats, named, only_used
from ..networks.finite import DIRECTED, WEIGHTED, FiniteGraph, counted
from ..networks.labels import NUMBER
from .doubtful_labels import label_doubt
from .edge_columns import (
    Pair,
    candidates,
    check_key_column,
    check_named_ends,
    choose_ends,
    key_columns,
)
from .edge_header import (
    Top,
    are_positions,
    find_top,
    first_row_doubt,
    is_title_above_numbers,
)
from .konect import KONECT, surviving, two_sides
from .missing_ends import with_missing_ends
from .table_options import TableOptions
from .table_reading import Ambiguous, Reading, Support, either_header

# The columns of a two-mode network, in which user 1 and item 1 are different vertices
_PEOPLE = "(user|customer|person|author|actor|member|student)(id)?"
_THINGS = "(item|movie|film|product|book|song|artist|event|paper|group|course)(id)?"


def read_edge_list(sheet: Sheet, options: TableOptions) -> Reading:
    """Each row is an edge, with its ends in two of the columns."""
    if konect := KONECT.match(sheet.text):
        header = bool(options.header)
        options = replace(options, columns=options.columns or ("1", "2"), header=header)
    top = find_top(sheet, options)
    sheet = top.sheet
    dynamic = konect is not None and konect[2] == "dynamic" and sheet.width > 2
    pair, cells = _end_cells(top, options, range(2, min(sheet.width, 4)) if dynamic else range(0))
    table, labels = sheet.labels(*(cells[i] for i in pair))
    _blank_other_rows(top, pair, cells, table, labels)
    rows = np.flatnonzero((table >= 0).any(axis=1))
    _check_rows(sheet, rows, cells, table, labels)
    ends, labels = only_used(table[rows], labels)
    ends, labels, notes = with_missing_ends(top, pair, rows, ends, labels, options)
    if options.columns is None and (doubt := label_doubt(labels, ends)):
        as_typed = replace(options, columns=(str(pair[0] + 1), str(pair[1] + 1)))
        raise Ambiguous(doubt, [as_typed])
    whole = np.flatnonzero((ends >= 0).all(axis=1))
    if ends[0].min() >= 0:
        _check_first_row(top, int(rows[0]), labels, ends[whole], options)
    ends, rows = ends[whole], rows[whole]
    if options.layout != "edges" and options.columns is None and options.missing is None:
        nonzero = _nonzero_entries(top, pair, rows, ends, len(labels), options)
        if nonzero is not None:
            description = "a matrix with one entry in each row, where 0 is no edge"
            return Reading(description, Support.LIKELY, labels, ends[nonzero], tuple(notes))
    if (konect and konect[1] == "bip") or _numbers_two_kinds(top, pair, ends):
        ends, labels = two_sides(ends, labels)
        notes.append("The graph is bipartite, so its two sides are labelled L1, ... and R1, ...")
    if konect and dynamic:
        events = [cells[i][rows] for i in range(2, min(sheet.width, 4))]
        ends, removed = surviving(sheet, ends, events, directed=konect[1] == "asym")
        notes.append(f"This is the network's last state: {counted(removed, 'edge')} removed.")
    comments = "\n".join(re.findall(r"(?m)^[#%].*", sheet.text[:10_000]))
    if re.search(r"(?i)\b(directed|asym)\b", comments + (sheet.sample[-1] if top.names else "")):
        notes.append(DIRECTED)
    if sheet.width - top.names.count("") > 2:
        notes.append(WEIGHTED)
    if top.titles:
        skipped = counted(len(top.titles), "row")
        notes.append(f"{skipped} skipped at the top: {quoted(top.titles[0])}.")
    header = (
        f"a header in row {top.last}" if top.names or (options.header and top.last) else "no header"
    )
    columns = f"columns {pair[0] + 1} and {pair[1] + 1}"
    description = f"an edge list in {columns}, with {header}"
    if options.missing:
        description += f", where {quoted(options.missing)} is no vertex"
    support = Support.CERTAIN if konect else _support(top, labels, ends)
    return Reading(description, support, labels, ends, tuple(notes))


def _numbers_two_kinds(top: Top, pair: Pair, ends: Integers) -> bool:
    """Whether the header names two kinds of vertex, such as users and items, that share ids."""
    if not top.names:
        return False
    names = [top.names[i].lower() for i in pair]
    if not (named(names, _PEOPLE) and named(names, _THINGS)):
        return False
    return bool(np.isin(ends[:, 0], ends[:, 1]).any())


def _support(top: Top, labels: list[str], ends: Integers) -> Support:
    if len(ends) > 2 and top.sheet.width > 3 and len(labels) <= 2:
        return Support.POSSIBLE  # two columns of a matrix, most likely
    if top.sheet.width > 3 and not any(map(NUMBER.fullmatch, top.names)):
        row_names = {top.sheet.cells(line)[0] for line in top.sheet.sample[1:]}
        if len(row_names & set(top.names[1:])) > 1:
            return Support.POSSIBLE  # a damaged matrix
    # Names such as a, b, V1 and node1 may also be a matrix's vertices.
    name = top.names[top.sheet.columns[0]] if top.sheet.columns else ""
    return Support.CERTAIN if len(name) > 2 and not name[-1].isdecimal() else Support.LIKELY


def _end_cells(top: Top, options: TableOptions, also: range) -> tuple[Pair, dict[int, Column]]:
    """The columns of the ends; and their cells, with the first column's and those of `also`."""
    sheet = top.sheet
    if sheet.width < 2:
        raise InputError(f"the rows of {quoted(sheet.path)} have 1 cell, and an edge has two ends")
    if options.columns and are_positions(options.columns):
        first, second = (int(column) - 1 for column in options.columns)
        if max(first, second) >= sheet.width:
            raise InputError(f"{quoted(sheet.path)} has only {sheet.width} columns")
    elif options.columns:
        first, second = sheet.columns
    elif top.names_the_ends:
        check_named_ends(top, options)
        first, second = sheet.columns
    else:
        wanted, keys = candidates(top), key_columns(top)
        cells = sheet.read(top.last, {0, *wanted, *keys})
        data = (cells[wanted[1]] != b"") & ~_comment_rows(cells[0])
        if not data.any():
            return (wanted[0], wanted[1]), cells
        filled = {i: cells[i][data] for i in wanted}
        pair = choose_ends(top, filled, options)
        for key in keys:
            check_key_column(key, pair, filled | {key: cells[key][data]}, options)
        return pair, cells
    return (first, second), sheet.read(top.last, {0, first, second, *also})


def _comment_rows(first_column: Column) -> NDArray[np.bool_]:
    """The rows that start with # or %, unless most do, in which case those are labels."""
    initials = first_column.astype("S1")
    marked = (initials == b"#") | (initials == b"%")
    return marked if 2 * marked.sum() <= (initials != b"").sum() else np.zeros_like(marked)


def _blank_other_rows(
    top: Top, pair: Pair, cells: dict[int, Column], table: Integers, labels: list[str]
) -> None:
    """Sets to -1 the rows of `table` that are comments, or the header of a file joined on."""
    sheet = top.sheet
    if top.names and all(top.names[i] in labels for i in pair):
        names = [labels.index(top.names[i]) for i in pair]
        repeats = (table == names).all(axis=1)
        numbers = any(NUMBER.fullmatch(labels[i]) for i in names)
        if not numbers and not np.isin(table[~repeats], names).any():
            table[repeats] = -1
    if 0 not in pair:
        table[_comment_rows(cells[0])] = -1
        return
    first, second = table.T if pair[0] == 0 else table.T[::-1]
    if not np.isin(cells[0].astype("S1"), [b"#", b"%"]).any():
        return
    marked = np.array([label[0] in "#%" for label in labels] + [False])
    if marked[second].any():  # Then they are labels, such as hashtags.
        return
    rows = marked[first]
    fits = rows & (second >= 0) & (cells[sheet.width] == b"")
    data = ~rows & (first >= 0)
    # Above the edges it is a comment, unless its second word is a vertex.
    fits &= (np.arange(len(rows)) > data.argmax()) | np.isin(second, table[data])
    if fits.any() and not all(labels[i].isdecimal() for i in np.unique(first[data])):
        raise sheet.error(
            fits.argmax(),
            "may be a comment or an edge; put a space after a comment's mark, "
            "or swap the edge's ends",
        )
    table[rows] = -1


def _check_rows(
    sheet: Sheet, rows: Integers, cells: dict[int, Column], table: Integers, labels: list[str]
) -> None:
    if not len(rows):
        raise InputError(f"{quoted(sheet.path)} has no edges")
    if (wide := cells[sheet.width][rows] != b"").any():
        raise sheet.error(
            int(rows[wide.argmax()]),
            f"has more than the {sheet.width} cells of the {'header' if sheet.header else 'others'}"
            "; list one edge in each row, and quote labels that hold a separator",
        )
    last = next(end for end in table[rows[-1]] if end >= 0)
    if re.fullmatch("(?i)(grand )?totals?:?|sum", labels[last]) and (table == last).sum() == 1:
        raise sheet.error(rows[-1], "looks like a total and no edge; remove it")


def _check_first_row(
    top: Top, row: int, labels: list[str], ends: Integers, options: TableOptions
) -> None:
    sheet = top.sheet
    if options.header is None and not top.names:
        if doubt := first_row_doubt(sheet, sheet.line(row), labels, ends):
            raise either_header(f"Row {sheet.line(row)} may be an edge or {doubt}", options)
    elif options.header and not sheet.columns and is_title_above_numbers(labels, ends):
        raise sheet.error(row, "looks like a second title; start each title with '# '")


def _nonzero_entries(
    top: Top, pair: Pair, rows: Integers, ends: Integers, vertices: int, options: TableOptions
) -> NDArray[np.bool_] | None:
    """Which rows are not 0, if the table is a matrix with one entry in each row.

    A list that has every pair of vertices, some of them with the weight 0, may well be one.
    """
    sheet = top.sheet
    others = [i for i in range(sheet.width) if i not in pair and top.names[i : i + 1] != [""]]
    pairs = vertices * (vertices - 1) // 2
    every_pair = (
        3 <= pairs <= len(rows)
        and FiniteGraph.listed("", list(range(vertices)), ends).edge_count == pairs
    )
    if options.layout is None and not (every_pair and len(others) == 1):
        return None
    entries = as_floats(sheet.read(top.last, others)[others[0]][rows])
    if options.layout is not None:
        if entries is None:
            raise InputError(f"the entries of the matrix in {quoted(sheet.path)} are not numbers")
        return np.nan_to_num(entries) != 0
    if entries is None or entries.all():
        return None
    choices = [replace(options, layout=layout) for layout in ("edges", "matrix")]
    raise Ambiguous("It lists every pair of vertices, and some with the weight 0", choices)
