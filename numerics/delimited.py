"""Tables as people save them: any usual separator, with titles, comments and empty rows.

This finds where the table starts and how it is split. pandas reads the cells.
"""

import csv
import io
import re
import warnings
from collections.abc import Callable, Collection
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..theory.errors import InputError, quoted
from .arrays import Integers
from .files import visible

MAX_COLUMNS = 1000
SPACES = " "
_SAMPLE, _SAMPLE_CHARACTERS = 60, 1 << 18
# A mark with a word stuck to it may start a label, such as a hashtag. The readers judge those.
_COMMENT = re.compile(r"\n[ \t]*+(?:[#%](?![^\s#%=*-])|// ).*")
_NUMBERS_APART = re.compile(r"[0-9.]+( +[-0-9.]+)+")
_DECIMAL_COMMA = re.compile(r"[^\s,]+ +[^\s,]+ +[0-9]+(,[0-9]+)?")
_BROKEN = [
    ("\n", "\n", 'has a line break inside a cell, or an unclosed "'),
    ("#", "^#(N/A|[A-Z/0]+[!?])$", "has a spreadsheet's error in a cell"),
]

Finder = Callable[[list[str]], list[int] | None]
"""From a row's cells in lower case, the wanted columns if that row is their header."""


class Sheet:
    """`columns` is None if no header was found. Lines count from 1, as an editor shows them."""

    def __init__(self, path: Path, text: str, find: Finder) -> None:
        self.path, self._text = path, text
        head = text[:_SAMPLE_CHARACTERS].split("\n")
        self.top = [(k, line) for k, line in enumerate(head, 1) if line.strip(' \t,;|"')][:_SAMPLE]
        tail = text[-_SAMPLE_CHARACTERS:].split("\n")[len(text) > _SAMPLE_CHARACTERS :]
        self._sample = [line.strip() for line in tail if has_data(line)][-_SAMPLE:]
        if not self._sample:
            raise InputError(f"{quoted(path)} has no rows of data")
        self.separator = next((mark for mark in "\t;|," if self._splits_rows(mark)), SPACES)
        self.header: list[str] = []
        self.columns: list[int] | None = None
        self.header_line = 0
        self._seek_header(find)
        if self.separator == "\t" and not self.header and _mixes_tabs_and_spaces(text):
            self.separator = SPACES
        if self.width > MAX_COLUMNS:
            raise InputError(f"{quoted(path)} has more than {MAX_COLUMNS:,} columns")

    @property
    def width(self) -> int:
        """How many cells the header has, or else the usual row."""
        return len(self.header) or self._usual_width(self.separator)

    @property
    def titles(self) -> list[str]:
        """What stands above the header and is no comment."""
        return [line for k, line in self.top if k < self.header_line and has_data(line)]

    def cells(self, line: str, separator: str | None = None) -> list[str]:
        separator = separator or self.separator
        line = (" ".join(line.split()) if separator == SPACES else line)[:100_000]
        reader = csv.reader([line], delimiter=separator, skipinitialspace=True)
        cells = [cell.strip() for cell in next(reader)]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def read(self, after: int, wanted: Collection[int], numbers: Collection[int] = ()) -> Any:
        """The wanted columns below line `after`, as text, and one more for cells past the last.

        A column of `numbers` has floats if all its cells are plainly that, and NaN where empty.
        """
        self._after, width = after, self.width
        body = _COMMENT.sub("\n", "\n" + "".join(self._text.split("\n", after)[after:]))
        if self.separator == SPACES and " # " in body:
            body = re.sub(" # .*", "", body)
        if self.separator == SPACES and self._sample[-1][-1] in ",;":
            body = re.sub(r"(?m)[,;] *$", "", body)
        if "\0" in body:  # pandas would end the cell there.
            line = after + body.count("\n", 0, body.index("\0"))
            raise InputError(f"line {line} of {quoted(self.path)} has a NUL character")
        names = self.separator.join(map(str, range(width + 1)))
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                frame = pd.read_csv(
                    io.BytesIO((names + body).encode()),
                    sep=r"\s+" if self.separator == SPACES else self.separator,
                    usecols=sorted({*wanted, width}),
                    dtype={str(i): object for i in {*wanted, width} - set(numbers)},
                    na_values={str(i): [""] for i in numbers},
                    na_filter=bool(numbers),
                    keep_default_na=False,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    index_col=False,
                    low_memory=bool(numbers),
                )
        except pd.errors.ParserError as error:
            if opened := re.search(r"inside string starting at row (\d+)", str(error)):
                raise self.error(int(opened[1]) - 1, 'opens a " and never closes it') from None
            raise InputError(f"{quoted(self.path)} is not a table: {quoted(error)}") from None
        return {int(name): frame[name].to_numpy() for name in frame}

    def labels(self, *columns: NDArray[Any]) -> tuple[Integers, list[str]]:
        """The columns as rows of indices into their distinct cells. An empty cell is -1."""
        codes, typed = pd.factorize(np.concatenate(columns))
        labels = list(map(str.strip if "".join(typed).isascii() else visible, typed))
        if labels != typed.tolist():
            merged, distinct = pd.factorize(np.array(labels, object))
            codes, labels = merged[codes], distinct.tolist()
        if "" in labels:
            del labels[(empty := labels.index(""))]
            codes = np.where(codes == empty, -1, codes - (codes > empty))
        table = codes.reshape(len(columns), -1).T
        joined = "".join(labels)
        for mark, pattern, complaint in _BROKEN:
            if mark in joined and (
                wrong := [i for i, v in enumerate(labels) if re.search(pattern, v)]
            ):
                raise self.error((table == wrong[0]).any(axis=1).argmax(), complaint)
        return table, labels

    def error(self, row: Any, complaint: str) -> InputError:
        """About one of the rows that `read` gave."""
        return InputError(f"row {self.line(row)} of {quoted(self.path)} {complaint}")

    def line(self, row: Any) -> int:
        return self._after + int(row) + 1

    def _usual_width(self, separator: str) -> int:
        return mode(len(self.cells(line, separator)) for line in reversed(self._sample))

    def _splits_rows(self, mark: str) -> bool:
        rows = [self.cells(line, mark) for line in self._sample]
        # "1 2<tab>0.5" and "1 2 0,5" are split by their spaces.
        split = sum(len(row) > 1 and not any(map(_NUMBERS_APART.fullmatch, row)) for row in rows)
        if mark == "," and all(_DECIMAL_COMMA.fullmatch(line) for line in self._sample[-9:]):
            return False
        return 2 * split > len(rows) or (2 * split == len(rows) and len(rows[-1]) > 1)

    def _has_row_names(self, header: str, line: int) -> bool:
        """R quotes the names of columns and of rows, and gives the second no column name."""
        below = next((row for k, row in self.top if k > line), "")
        return header.startswith('"') and bool(re.match(r'"[0-9]+"', below))

    def _seek_header(self, find: Finder) -> None:
        widths = {mark: self._usual_width(mark) for mark in (self.separator, *"\t;|,")}
        comments = (row for row in self.top if not has_data(row[1]))
        first = next((k for k, line in self.top if has_data(line)), 0)
        # A plain header comes first. One in a comment must fit the rows, since prose may name
        # the columns too.
        for k, line in [row for row in self.top if has_data(row[1])] + list(comments)[::-1]:
            commented = not has_data(line) or line.lstrip()[0] in "#%"
            bare = line.lstrip("#% \t") if commented else line
            for mark, width in widths.items():
                cells = self.cells(bare, mark)
                if (commented and (len(cells) != width or k > first)) or width < min(len(cells), 2):
                    continue
                if mark == SPACES and len(cells) > width:
                    continue
                if len(cells) == width - 1 and self._has_row_names(line, k):
                    cells = ["", *cells]
                if (columns := find([cell.lower() for cell in cells])) is not None:
                    self.separator, self.header, self.columns = mark, cells, columns
                    self.header_line = k
                    return


def only_used(codes: Integers, labels: list[str]) -> tuple[Integers, list[str]]:
    """The codes renumbered, and the labels that some code stands for. -1 stays -1."""
    used = np.bincount(codes.ravel() + 1, minlength=len(labels) + 1)[1:] > 0
    if used.all():
        return codes, labels
    return np.r_[used.cumsum() - 1, -1][codes], [labels[i] for i in np.flatnonzero(used)]


def squeezed(name: str) -> str:
    return re.sub("[ _.-]", "", name)


def named(cells: list[str], pattern: str) -> list[int]:
    """The cells that match, whatever their spaces, underscores and hyphens."""
    return [i for i, cell in enumerate(cells) if re.fullmatch(pattern, squeezed(cell))]


def _mixes_tabs_and_spaces(text: str) -> bool:
    """Whether some rows are split by spaces alone, and no cell of the others holds a space."""
    text = text[: text.find("\n", text.rfind(" ")) % (len(text) + 1)]  # often the comments alone
    spaced = re.findall(r"(?m)^(?![#%])(.*[^\s] +[^\s].*)", text)
    return bool(spaced) and not any("\t" in line for line in spaced)


def has_data(line: str) -> bool:
    return bool(line.strip(' \t,;|"')) and not _COMMENT.match(f"\n{line}\n")
