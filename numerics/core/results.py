"""Results that print as text, render in Jupyter, and convert to JSON and LaTeX.

A result lists its tables once, and each format is made from them.
"""

from __future__ import annotations

import html
import json
import math
import re
import sys
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

from .estimates import share_of

if TYPE_CHECKING:
    import pandas as pd

WIDTH = 100
_LARGEST_EXACT_FLOAT = 2**53
_SHORT_DIGITS = 9  # An integer this short is always written in full.
_IRREGULAR_DIGITS = 30  # One this short is too, unless it is a round number.
_ROUND_DIGITS = 4  # A round number has at most this many significant digits.
_LEADING_DIGITS = 12
_FIXED_POINT_PLACES = 8  # An error whose second digit is farther from the point gets an exponent.
_FLOAT_DIGITS = 15
_ZERO_COUNT_LIMIT = 3.2  # This stays above -log(0.05) when it is rounded to two digits.
_LATEX_ESCAPES = {
    "<=": r"$\le$",
    ">=": r"$\ge$",
    "!=": r"$\ne$",
    "+-": r"$\pm$",
    "->": r"$\to$",
    "~": r"$\sim$",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    **{c: "\\" + c for c in "&%$#_{}"},
    **{c: f"${c}$" for c in "<>|[]"},
}
_LATEX_SPECIAL = re.compile("|".join(map(re.escape, _LATEX_ESCAPES)))


@dataclass(frozen=True)
class Table:
    """One table of a result, which can be written as text, HTML or LaTeX.

    A cell is text, a number, a formula, or a tuple of these to be written one after another.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    notes: Sequence[str] = ()

    def text(self) -> str:
        lines = [[printable(_text(cell)) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        body = ["  " + "  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        notes = [
            textwrap.fill(printable(note), WIDTH, initial_indent="  ", subsequent_indent="  ")
            for note in self.notes
        ]
        return "\n".join([printable(self.title), *(body if self.rows else []), *notes])

    def html(self) -> str:
        def row(cells: Sequence[object], tag: str) -> str:
            left = f'<{tag} style="text-align:left">'
            return f"<tr>{''.join(f'{left}{html.escape(_text(c))}</{tag}>' for c in cells)}</tr>"

        rows = row(self.header, "th") + "".join(row(cells, "td") for cells in self.rows)
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)
        return f"<h4>{html.escape(self.title)}</h4><table>{rows}</table>{notes}"

    def latex(self) -> str:
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in (self.header, *self.rows))
        start = rf"\begin{{tabular}}{{{'l' * len(self.header)}}}"
        tabular = [start, header + r" \hline", *rows, r"\end{tabular}", ""] if rows else []
        title = rf"\paragraph{{{_latex(self.title)}}}\leavevmode"
        return "\n".join([title, "", *tabular, *map(_latex, self.notes)])


class Result(ABC):
    """What a command returns. Every key of its JSON is also an attribute.

    A subclass writes ``tables`` and ``_data``. A key that is not a field or a property of the
    subclass is looked up in ``_data``.
    """

    @abstractmethod
    def tables(self) -> list[Table]:
        """Return the tables that a reader sees."""

    @abstractmethod
    def _data(self) -> dict[str, Any]:
        """Return the JSON keys and their values. A value with no JSON type becomes a string."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or hasattr(type(self), name):
            # These are never JSON keys. Pickle asks for private names before any field is set,
            # and a property that failed should report its own error.
            return object.__getattribute__(self, name)
        data = self._data()
        if name not in data:
            message = f"{type(self).__name__} has no attribute {name!r}; its JSON keys are "
            raise AttributeError(message + ", ".join(data), name=name, obj=self)
        return data[name]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._data()})

    def to_json(self) -> str:
        """Return the result as JSON text, as the command's ``--json`` prints it."""
        with any_digits():
            return json.dumps(self._data(), default=_json_value, allow_nan=False)

    def to_latex(self) -> str:
        """Return the result's tables as LaTeX."""
        with any_digits():
            return "\n\n".join(table.latex() for table in self.tables())

    def __repr__(self) -> str:
        with any_digits():
            return "\n\n".join(table.text() for table in self.tables())

    def _repr_html_(self) -> str:
        with any_digits():
            return "".join(table.html() for table in self.tables())


class TabularResult(Result):
    """A result whose main content is one table, which ``to_frame`` gives to pandas."""

    @abstractmethod
    def _frame_data(self) -> Mapping[str, Sequence[object]] | Sequence[Mapping[str, object]]:
        """The table, either as columns by name or as one mapping for each row."""

    def to_frame(self) -> pd.DataFrame:
        """Return the result's main table as a pandas DataFrame."""
        import pandas as pd

        data = self._frame_data()
        if not isinstance(data, Mapping):
            names = dict.fromkeys(name for row in data for name in row)
            data = {name: [row.get(name) for row in data] for name in names}
        columns = {
            name: pd.Series(list(cells), dtype=object if _has_long_integer(cells) else None)
            for name, cells in data.items()
        }
        return pd.DataFrame(columns)


def _has_long_integer(cells: Sequence[object]) -> bool:
    """Whether a column holds an integer that pandas might round to a float or let overflow."""
    return any(isinstance(cell, int) and abs(cell) > _LARGEST_EXACT_FLOAT for cell in cells)


def short(n: int) -> str:
    """An integer for a heading: in full, as 1e100, or by its first digits and its length."""
    with any_digits():
        text = str(n)
    significant = text.rstrip("0")
    is_round = len(significant) <= _ROUND_DIGITS
    if len(text) <= _SHORT_DIGITS or (len(text) <= _IRREGULAR_DIGITS and not is_round):
        return text
    if len(significant) > _LEADING_DIGITS:
        return f"{text[:_LEADING_DIGITS]}... ({len(text):,} digits)"
    return f"{significant[0]}.{significant[1:]}".rstrip(".") + f"e{len(text) - 1}"


def some(labels: Sequence[object], most: int = 10) -> str:
    """List the first few labels, and give the total if some are left out."""
    shown = ", ".join(map(repr, labels[:most]))
    return shown if len(labels) <= most else f"{shown}, ... ({len(labels):,} in all)"


def is_brief(formula: Any) -> bool:
    """Whether a formula is short enough to print in a table."""
    import sympy as sp

    nodes = islice(sp.preorder_traversal(formula), WIDTH + 1)  # Printing a huge one takes seconds.
    return len(list(nodes)) <= WIDTH and len(str(formula)) <= 1.5 * WIDTH


def brief(formula: Any) -> Any:
    """Return the formula if it fits in a table, or else a pointer to the JSON."""
    return formula if is_brief(formula) else "(long: in JSON)"


def sides(series: Any) -> dict[str, Any] | None:
    """Give a rational series' numerator and denominator for JSON, lowest power first."""
    names = ("numerator", "denominator")
    return dict(zip(names, series.sides, strict=True)) if series.is_rational else None


def named_rate(formula: Any, sequence: Any) -> Any:
    """Write rho for the sequence's growth rate in a formula, if the rate is an unnamed root."""
    import sympy as sp

    roots = () if sequence.known else sequence.lead.rate.atoms(sp.CRootOf)
    return formula.xreplace(dict.fromkeys(roots, sp.Symbol("rho"))) if roots else formula


def plus_minus(mean: float | None, error: float | None) -> str:
    """Write an estimate and its standard error, both rounded at the error's second digit."""
    if mean is None or error is None:
        return "too few trials"
    if error == 0:
        return f"{mean:g} in every trial"
    place = math.floor(math.log10(error)) - 1
    if abs(place) <= _FIXED_POINT_PLACES:
        return f"{mean:.{max(0, -place)}f} +- {error:.{max(0, -place)}f}"
    digits = min(max(math.floor(math.log10(abs(mean) or error)) - place, 0), _FLOAT_DIGITS)
    return f"{mean:.{digits}e} +- {error:.1e}"


def proportion(count: int, trials: int) -> str:
    """Write a proportion with its standard error, or if all trials agree, a one-sided 95% limit."""
    if 0 < count < trials:
        share = share_of(count, trials)
        return plus_minus(share.mean, share.error)
    limit = f"{min(_ZERO_COUNT_LIMIT / trials, 1):.2g}"
    return f"> 1 - {limit}" if count else f"< {limit}"


@contextmanager
def any_digits() -> Iterator[None]:
    """Lift Python's refusal to print integers of more than 4,300 digits."""
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(limit)


def _json_value(value: Any) -> Any:
    return value._data() if hasattr(value, "_data") else str(value)


def _text(cell: object) -> str:
    return "".join(map(_text, cell)) if isinstance(cell, tuple) else str(cell)


def printable(text: str) -> str:
    """Escape control characters, which could steer a terminal or make an SVG file invalid."""
    return text if text.isprintable() else repr(text)[1:-1]


def _latex(cell: Any) -> str:
    import sympy as sp

    if isinstance(cell, tuple):
        return "".join(map(_latex, cell))
    if hasattr(cell, "to_latex"):
        return f"${cell.to_latex()}$"
    if isinstance(cell, sp.Basic):
        return f"${sp.latex(cell)}$"
    return _LATEX_SPECIAL.sub(lambda match: _LATEX_ESCAPES[match[0]], str(cell))
