"""A table of observed signals, with the columns time, vertex and value."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..theory import InputError
from ..theory.errors import quoted
from .arrays import Floats, Integers
from .clock import Clock
from .delimited import Sheet, named, only_used
from .files import read_text
from .finite import FiniteGraph, counted
from .readings import Readings

MAX_MEGABYTES = 1000
# Each column's names, from the best down. The last of them count only where there is no other
# column, since an id may number the rows and a y may be a coordinate.
VERTEX = ("vertex", "(infected)?(vertex|node|vertices|nodes)(id|name|label)?", "id|label|name")
_COLUMNS = (
    ("time", "date|day|round|step|timestep|timestamp", "t"),
    VERTEX,
    ("value", "signal|result|observation|measurement|reading", "y|test"),
)
_NO_HEADER = "needs a header that names each of the columns time, vertex and value once"

Complaint = Callable[[Any, str], InputError]


@dataclass(frozen=True)
class Signals:
    """Checked, without repeats, and in order of time. Vertices are the network's numbers."""

    times: Integers
    vertices: Integers
    values: Floats
    notes: tuple[str, ...]

    def rounds(self) -> Iterator[tuple[int, Integers, Floats]]:
        cuts = np.flatnonzero(np.diff(self.times)) + 1
        times = self.times[np.r_[0, cuts]].tolist() if len(self.times) else [0]
        return zip(times, np.split(self.vertices, cuts), np.split(self.values, cuts), strict=True)


def read_signals(table: Any, graph: FiniteGraph, readings: Readings, clock: Clock) -> Signals:
    """From a file, a DataFrame, or rows of (time, vertex, value)."""
    read = _from_file if isinstance(table, str | Path) else _from_rows
    (when, times), (where, labels), values, error = read(table)
    y = readings.numbers(values)
    rows = np.flatnonzero((when >= 0) | (where >= 0) | ~np.isnan(y))

    def refuse(wrong: Any, complaint: Callable[[Any], str]) -> None:
        if wrong.any():
            raise error(row := rows[wrong.argmax()], complaint(row))

    when, where, y = when[rows], where[rows], y[rows]
    refuse(when < 0, lambda _: "has no time")
    refuse(where < 0, lambda _: "has no vertex")
    vertices = np.fromiter((_find(graph, label) for label in labels), np.int64)[where]
    if (vertices < 0).any():
        i = (vertices < 0).argmax()
        raise error(rows[i], f"names an unknown vertex: {graph.lacks(labels[where[i]])}")
    tested = ~np.isnan(y)
    refuse(
        tested & np.isnan(readings.log_ratios(y)[0]),
        lambda row: f"has a wrong value: {readings.impossible(quoted(values[row]))}",
    )
    if not len(rows):
        raise InputError("the table of signals has no rows")
    steps, notes = clock.steps(times, lambda i, text: error(rows[(when == i).argmax()], text))
    if untested := int((~tested).sum()):
        notes.append(f"{counted(untested, 'row')} without a value, and taken as untested.")

    keys = (steps[when] * len(graph.vertices) + vertices)[tested]
    order = np.argsort(keys, kind="stable")
    keys, y, rows = keys[order], y[tested][order], rows[tested][order]
    repeated = np.diff(keys, prepend=-1) == 0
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


def columns(cells: list[str], wanted: tuple[tuple[str, ...], ...] = _COLUMNS) -> list[int] | None:
    """For each one wanted, the only column with the best of its names that any has."""
    alone = sum(map(bool, cells)) == len(wanted)
    found = [
        next(filter(None, (named(cells, name) for name in names[: len(names) - (not alone)])), [])
        for names in wanted
    ]
    return [each[0] for each in found] if all(len(each) == 1 for each in found) else None


def _from_file(file: str | Path) -> tuple[Any, Any, Any, Complaint]:
    sheet = Sheet(path := Path(file), read_text(path, MAX_MEGABYTES), columns)
    if not sheet.columns:
        raise InputError(f"{quoted(path)} {_NO_HEADER}, and starts with {quoted(sheet.top[0][1])}")
    # Where cells are split by semicolons, a point may group thousands.
    plain = sheet.columns[2:] * (sheet.separator != ";")
    cells = sheet.read(sheet.header_line, sheet.columns, numbers=plain)
    if (wide := cells[sheet.width] != "").any():
        raise sheet.error(
            wide.argmax(), "has more cells than the header; quote a cell with a comma"
        )
    time, vertex, values = (cells[i] for i in sheet.columns)
    (when, times), (where, labels) = sheet.labels(time), sheet.labels(vertex)
    # A row of a joined file's header, or a comment with no space after its mark
    skipped = [
        i for i, t in enumerate(times) if t == sheet.header[sheet.columns[0]] or t[0] in "#%"
    ]
    if skipped and sheet.columns[0] == 0:
        rows = np.isin(when[:, 0], skipped)
        when[rows], where[rows], values = -1, -1, np.where(rows, np.nan, values)
    if values.dtype == object:
        values = _with_points(values, sheet)
    return only_used(when[:, 0], times), (where[:, 0], labels), values, sheet.error


def _with_points(values: Any, sheet: Sheet) -> Any:
    """Decimal commas as points. 1,234 alone could as well be a thousand and more."""
    text = pd.Series(values).astype(str).str.strip()
    commas = text.str.fullmatch(r"[-+\u2212]?\d+,\d+([eE][-+]?\d+)?").to_numpy(bool)
    if not commas.any():
        points = text.str.contains(".", regex=False).to_numpy(bool)
        grouped = points.any() and text[points].str.fullmatch(r"[1-9]\d{0,2}\.\d{3}").all()
        if grouped and text.str.fullmatch(r"\d{3}").any():
            value = quoted(values[points.argmax()])
            raise sheet.error(points.argmax(), f"has {value}, whose point may mark thousands")
        return values
    grouped = text[commas].str.fullmatch(r"[-+\u2212]?[1-9]\d{0,2},\d{3}").all()
    if grouped or text.str.contains(r"\.\d*[1-9]").any():
        value = quoted(values[commas.argmax()])
        raise sheet.error(commas.argmax(), f"has {value}, which is ambiguous; use a decimal point")
    return np.where(commas, text.str.replace(",", "."), values)


def _from_rows(table: Any) -> tuple[Any, Any, Any, Complaint]:
    if isinstance(table, pd.DataFrame):
        if not (found := columns([str(name).strip().lower() for name in table.columns])):
            raise InputError(f"the table of signals {_NO_HEADER}")
        time, vertex, values = (table.iloc[:, i] for i in found)
    else:
        try:
            time, vertex, values = (pd.Series(c, dtype=object) for c in zip(*table, strict=True))
        except (TypeError, ValueError):
            raise InputError("signals must be a file, or rows of (time, vertex, value)") from None

    def error(row: Any, complaint: str) -> InputError:
        return InputError(f"the row of signals at position {row} {complaint}")

    try:
        (when, times), (where, labels) = (pd.factorize(c) for c in (time, vertex))
    except TypeError:
        raise InputError("a time or a vertex must be a single value, and not a list") from None
    return (when, list(map(str, times))), (where, labels.tolist()), values.to_numpy(), error


def _find(graph: FiniteGraph, label: Any) -> int:
    """A leading apostrophe is how a cell such as =a is kept from being a formula."""
    found = graph.find(label)
    return graph.find(re.sub("^'", "", label)) if found < 0 and isinstance(label, str) else found
