"""A table of observed signals: one in each row, or a grid of times and vertices."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...theory import InputError
from ...theory.errors import quoted
from ..channels.observed_signals import Readings
from ..core.arrays import Floats, Integers
from ..files.tables import Sheet, as_floats, as_texts, is_marked, named, only_used, read_table, tidy
from ..networks.finite import FiniteGraph, counted
from .kept_rows import Keep, left_out, refers_to_run, refuse_several_runs
from .timestamps import Clock

MAX_MEGABYTES = 1000
# Patterns for each column's name, from the best down. The last pattern counts only if the table has
# no further column, since an id may number the rows and a y may be a coordinate.
CASE = "(case|patient)(id|name|no|number)?"
VERTEX = (
    "vertex",
    "(infected)?(vertex|node|vertices|nodes)(id|name|label)?",
    f"{CASE}|(person|subject|individual)(id)?",
    "id|label|name",
)
_TIME = (
    "time",
    "date|day|round|step|timestep|timestamp",
    "(test|sample)date|dateof(test|sample)",
    "t",
)
_VALUE = (
    "value",
    "signal|(test|pcr|lab)?result|observation|measurement|reading",
    "y|test|status|outcome",
)
_COLUMNS = (_TIME, VERTEX, _VALUE)
# A time above a column: 3, 2020-01-31, t3, day 3, or X3 as R names it
_TIME_NAME = re.compile(r"(?i)(?:(?:t|time|day|round|step|x)[ _=]?)?([0-9].*)")
_HOUR = "hour|hr|timeofday|clock(time)?|(test|sample|collection)time"
_ROW_NUMBERS = "|unnamed:[0-9]+|index|row"
_NO_HEADER = (
    "needs a header that names each of the columns time, vertex and value once, or else time and "
    "then the vertices, or vertex and then the times"
)

Row = int | np.integer
Complaint = Callable[[Row, str], InputError]


class _Others(NamedTuple):
    """A table's further columns. Each is read only when it is needed."""

    names: list[str]
    cells: Callable[[int], np.ndarray]
    """The column with the i-th of these names, as text."""

    def matching(self, pattern: str) -> list[int]:
        return named([name.lower() for name in self.names], pattern)


class _Cells(NamedTuple):
    """The signals as they were given. `when` and `where` index `times` and `labels`, or are -1."""

    when: Integers
    times: list[str]
    where: Integers
    labels: list[Any]
    values: Any
    error: Complaint
    """Makes an error that names the row of the i-th signal."""
    notes: tuple[str, ...] = ()
    others: _Others = _Others([], lambda _: np.empty(0))


@dataclass(frozen=True)
class Signals:
    """Checked signals in order of time, without repeats. Vertices are given by number."""

    times: Integers
    vertices: Integers
    values: Floats
    notes: tuple[str, ...]

    def rounds(self) -> Iterator[tuple[int, Integers, Floats]]:
        cuts = np.flatnonzero(np.diff(self.times)) + 1
        times = self.times[np.r_[0, cuts]].tolist() if len(self.times) else [0]
        return zip(times, np.split(self.vertices, cuts), np.split(self.values, cuts), strict=True)


def read_signals(
    table: Any, graph: FiniteGraph, readings: Readings, clock: Clock, keep: Keep
) -> Signals:
    """Read and check a file, a DataFrame, or rows of (time, vertex, value)."""
    read = _from_file if isinstance(table, str | Path) else _from_rows
    when, times, where, labels, values, error, input_notes, others = read(table, graph)
    y = readings.numbers(values)
    rows = np.flatnonzero((when >= 0) | (where >= 0) | ~np.isnan(y))
    rows, row_notes = _kept(rows, others, keep)

    def refuse(wrong: np.ndarray, complaint: Callable[[Row], str]) -> None:
        if wrong.any():
            row = int(rows[wrong.argmax()])
            raise error(row, complaint(row))

    when, where, y = when[rows], where[rows], y[rows]
    refuse(when < 0, lambda _: "has no time")
    refuse(where < 0, lambda _: "has no vertex")
    when, times = only_used(when, times)
    vertices = np.fromiter((_find(graph, label) for label in labels), np.int64)[where]
    if (vertices < 0).any():
        i = int((vertices < 0).argmax())
        raise error(rows[i], f"names an unknown vertex: {graph.lacks(labels[where[i]])}")
    tested = ~np.isnan(y)
    refuse(
        tested & np.isnan(readings.log_ratios(y)[0]),
        lambda row: f"has a wrong value: {readings.impossible(quoted(values[row]))}",
    )
    if not len(rows):
        raise InputError("the table of signals has no rows")
    steps, moments, notes = clock.steps(
        times, lambda i, text: error(int(rows[(when == i).argmax()]), text)
    )
    if clock.step is None:
        _refuse_hours_apart(others, rows, when)
    notes = [*input_notes, *row_notes, *notes]
    if untested := int((~tested).sum()):
        notes.append(f"{counted(untested, 'row')} without a result, and taken as untested.")

    keys = (steps[when] * len(graph.vertices) + vertices)[tested]
    order = np.argsort(keys, kind="stable")
    keys, y, rows = keys[order], y[tested][order], rows[tested][order]
    repeated = np.diff(keys, prepend=-1) == 0
    if repeated.any():
        _refuse_second_tests(repeated, rows, moments[when][tested][order], others, error)
    if (clash := repeated & (y != np.roll(y, 1))).any():
        i = int(clash.argmax())
        t, v = divmod(int(keys[i]), len(graph.vertices))
        raise error(
            rows[i],
            f"contradicts an earlier row: {quoted(graph.vertices[v])} at time {t} "
            f"has both the values {y[i - 1]:.15g} and {y[i]:.15g}",
        )
    if repeated.any():
        notes.append(f"{counted(int(repeated.sum()), 'repeated row')} counted once.")
    return Signals(*np.divmod(keys[~repeated], len(graph.vertices)), y[~repeated], tuple(notes))


def _kept(rows: Integers, others: _Others, keep: Keep) -> tuple[Integers, list[str]]:
    """The rows of the one cascade that is meant, and a note if some are left out."""
    notes = []
    for condition in keep.conditions:
        position = condition.position(others.names)
        kept = condition.matches(others.cells(position)[rows])
        rows = rows[np.array(kept, bool)]
        notes.append(left_out(kept, others.names[position]))
    if not keep.every_row:
        refuse_several_runs(others.names, lambda i: others.cells(i)[rows])
    return rows, notes


def _refuse_hours_apart(others: _Others, rows: Integers, when: Integers) -> None:
    """A time of day in a column of its own may matter as much as one beside its date."""
    for i in others.matching(_HOUR):
        if len(set(zip(when.tolist(), others.cells(i)[rows], strict=True))) > when.max() + 1:
            raise InputError(
                f"the column {quoted(others.names[i])} gives several times of day to one time of "
                "the table; give --step 1 to ignore it, or write times such as 2024-03-01 08:00 "
                "in one column and give a step such as --step 1h"
            )


def _refuse_second_tests(
    repeated: np.ndarray, rows: Integers, moments: np.ndarray, others: _Others, error: Complaint
) -> None:
    """Of two rows for one vertex and step, one may be dropped only if it is a copy of the other."""

    def refuse(cells: np.ndarray, complaint: str) -> None:
        if (differs := repeated & (cells != np.roll(cells, 1))).any():
            raise error(
                int(rows[differs.argmax()]),
                f"is a second test of its vertex within one step, {complaint}",
            )

    refuse(moments, "at another time of day; give a shorter step, such as --step 1h")
    row_numbers = others.matching(_ROW_NUMBERS)
    for i, name in enumerate(others.names):
        if i not in row_numbers:
            refuse(
                others.cells(i)[rows],
                f"with another {quoted(name)}, and the model has one; choose rows with --keep "
                f"{quoted(f'{name}=VALUE')}, or remove that column if the rows are copies",
            )


def columns(cells: list[str], wanted: tuple[tuple[str, ...], ...] = _COLUMNS) -> list[int] | None:
    """Find each wanted column by the best of its names, or None if one is absent or doubled."""
    alone = sum(map(bool, cells)) == len(wanted)
    found = [
        next(filter(None, (named(cells, name) for name in names[: len(names) - (not alone)])), [])
        for names in wanted
    ]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) else None


def _from_file(file: str | Path, graph: FiniteGraph) -> _Cells:
    def find(cells: list[str]) -> list[int] | None:
        return columns(cells) or find_grid(cells)

    path, find_grid = Path(file), _grid_finder(graph)
    text = read_table(path, MAX_MEGABYTES, find)
    plain = Sheet(path, text.content)
    if sheet := plain.with_header(columns):
        cells = _one_in_each_row(sheet)
    elif sheet := plain.with_header(find_grid):
        numbered = [row for row in sheet.rows() if row[1] != sheet.header]
        numbered = [
            row for row in numbered if not is_marked(row[1][0]) or graph.find(row[1][0]) >= 0
        ]

        def error(row: Row, complaint: str) -> InputError:
            return sheet.error_at(numbered[row][0], complaint)

        cells = _grid(sheet.header, sheet.columns[0], [row for _, row in numbered], graph, error)
        cells = cells._replace(values=_with_points(cells.values, cells.error))
    else:
        raise InputError(f"{quoted(path)} {_NO_HEADER}, and starts with {quoted(plain.top[0][1])}")
    return cells._replace(notes=(*text.notes, *cells.notes))


def _one_in_each_row(sheet: Sheet) -> _Cells:
    cells = sheet.read(sheet.header_line, sheet.columns)
    if (wide := cells[sheet.width] != b"").any():
        raise sheet.error(
            wide.argmax(), "has more cells than the header; quote a cell with a comma"
        )
    time, vertex, value = (cells.pop(i) for i in sheet.columns)
    (when, times), (where, labels) = sheet.labels(time), sheet.labels(vertex)
    # A row of a joined file's header, or a comment with no space after its mark
    skipped = [
        i for i, t in enumerate(times) if t == sheet.header[sheet.columns[0]] or is_marked(t)
    ]
    if skipped and sheet.columns[0] == 0:
        rows = np.isin(when[:, 0], skipped)
        when[rows], where[rows], value = -1, -1, np.where(rows, b"", value)
    # Where cells are split by semicolons, a point may group thousands.
    values = None if sheet.separator == ";" else as_floats(value)
    if values is None:
        values = _with_points(as_texts(value), sheet.error)
    further = [i for i in range(sheet.width) if i not in sheet.columns]

    def further_cells(k: int) -> np.ndarray:
        column = sheet.read(sheet.header_line, [further[k]])[further[k]]
        return np.array(tidy(as_texts(column).tolist()), object)

    others = _Others([sheet.header[i] for i in further], further_cells)
    return _Cells(when[:, 0], times, where[:, 0], labels, values, sheet.error, others=others)


def _grid_finder(graph: FiniteGraph) -> Callable[[list[str]], list[int] | None]:
    """Finds the column of times before those of the vertices, or the other way round."""

    @cache
    def vertices() -> set[str]:
        return {str(v).lower() for v in graph.vertices}

    def find(cells: list[str]) -> list[int] | None:
        # pandas and R may put their row numbers first.
        key = int(
            len(cells) > 2 and not cells[0] and bool(named(cells[1:2], "|".join(_TIME + VERTEX)))
        )
        corner, others = cells[key : key + 1], cells[key + 1 :]
        if not others:
            return None
        if named(corner, "|".join(("", *VERTEX))) and all(map(_TIME_NAME.fullmatch, others)):
            return [key]
        if named(corner, "|".join(("", *_TIME))):
            known = sum(name in vertices() or graph.find(name) >= 0 for name in others)
            return [key] if 2 * known >= len(others) else None
        return None

    return find


def _grid(
    header: Sequence[Any],
    key: int,
    rows: Sequence[Sequence[Any]],
    graph: FiniteGraph,
    error: Complaint,
) -> _Cells:
    """Column `key` has the times and the header has the vertices, or the other way round."""
    names, heads = list(header[key + 1 :]), []
    grid = np.full((len(rows), len(names)), "", object)
    for i, row in enumerate(rows):
        if len(row) > len(header):
            raise error(i, "has more cells than the header; quote a cell with a comma")
        if len(row) <= key or row[key] == "":
            raise error(i, f"has nothing in column {key + 1}")
        heads.append(row[key])
        grid[i, : len(row) - key - 1] = row[key + 1 :]
    row_of, column_of = np.indices(grid.shape).reshape(2, -1)

    def error_in_cell(i: Row, complaint: str) -> InputError:
        return error(row_of[i], f"{complaint} (in the column {quoted(names[column_of[i]])})")

    if _rows_are_times(str(header[key]).lower(), names, heads, graph):
        note = "The signals were read with a row for each time and a column for each vertex."
        when, times, where, labels = row_of, list(map(str, heads)), column_of, names
    else:
        note = "The signals were read with a row for each vertex and a column for each time."
        times = [_TIME_NAME.sub(r"\1", str(name), count=1) for name in names]
        when, where, labels = column_of, row_of, heads
    if all(isinstance(label, str) for label in labels):
        labels = tidy(labels)
    return _Cells(when, times, where, labels, grid.ravel(), error_in_cell, (note,))


def _rows_are_times(corner: str, names: list[Any], heads: list[Any], graph: FiniteGraph) -> bool:
    if corner:
        return bool(named([corner.strip()], "|".join(_TIME)))
    above, beside = (all(_find(graph, label) >= 0 for label in side) for side in (names, heads))
    if above == beside and all(_TIME_NAME.fullmatch(str(label)) for label in names + heads):
        raise InputError(
            "the rows of the table of signals may be times or vertices; "
            "name its first column time or vertex"
        )
    return not beside


def _with_points(values: Any, error: Complaint) -> Any:
    """Turn decimal commas into points. Refuse values such as 1,234 that may mean thousands."""
    joined = "".join(values)
    if "," not in joined and "." not in joined:
        return values
    text = pd.Series(values).astype(str).str.strip()
    commas = text.str.fullmatch(r"[-+\u2212]?\d+,\d+([eE][-+]?\d+)?").to_numpy(bool)
    if not commas.any():
        points = text.str.contains(".", regex=False).to_numpy(bool)
        grouped = points.any() and text[points].str.fullmatch(r"[1-9]\d{0,2}\.\d{3}").all()
        if grouped and text.str.fullmatch(r"\d{3}").any():
            value = quoted(values[points.argmax()])
            raise error(points.argmax(), f"has {value}, whose point may mark thousands")
        return values
    grouped = text[commas].str.fullmatch(r"[-+\u2212]?[1-9]\d{0,2},\d{3}").all()
    if grouped or text.str.contains(r"\.\d*[1-9]").any():
        value = quoted(values[commas.argmax()])
        raise error(commas.argmax(), f"has {value}, which is ambiguous; use a decimal point")
    return np.where(commas, text.str.replace(",", "."), values)


def _from_rows(table: Any, graph: FiniteGraph) -> _Cells:
    def error(row: Row, complaint: str) -> InputError:
        return InputError(f"the row of signals at position {row} {complaint}")

    further = pd.DataFrame()
    if isinstance(table, pd.DataFrame):
        has_runs = any(refers_to_run(str(name)) for name in table.index.names)
        if has_runs or (any(table.index.names) and not columns(_names(table))):
            table = table.reset_index(allow_duplicates=True)
        if found := columns(_names(table)):
            time, vertex, values = (table.iloc[:, i] for i in found)
            further = table.iloc[:, [i for i in range(table.shape[1]) if i not in found]]
        elif found := _grid_finder(graph)(_names(table)):
            rows = table.to_numpy(object).tolist()
            return _grid(list(table.columns), found[0], rows, graph, error)
        else:
            raise InputError(f"the table of signals {_NO_HEADER}")
    else:
        try:
            time, vertex, values = (pd.Series(c, dtype=object) for c in zip(*table, strict=True))
        except (TypeError, ValueError):
            raise InputError("signals must be a file, or rows of (time, vertex, value)") from None
    try:
        (when, times), (where, labels) = (pd.factorize(c) for c in (time, vertex))
    except TypeError:
        raise InputError("a time or a vertex must be a single value, and not a list") from None
    others = _Others(
        list(map(str, further.columns)),
        lambda i: np.array(list(map(str, further.iloc[:, i])), object),
    )
    texts = list(map(str, times))
    return _Cells(when, texts, where, labels.tolist(), values.to_numpy(), error, others=others)


def _names(frame: pd.DataFrame) -> list[str]:
    return [str(name).strip().lower() for name in frame.columns]


def _find(graph: FiniteGraph, label: Any) -> int:
    """A vertex's number, or -1. A leading apostrophe, as spreadsheets put before =a, may go."""
    found = graph.find(label)
    return graph.find(re.sub("^'", "", label)) if found < 0 and isinstance(label, str) else found
