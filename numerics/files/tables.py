"""Tables as people save them: any usual separator, with titles, comments and empty rows.

This finds where the table starts and how it is split. pandas reads its columns, and the csv module
reads rows that may be long or uneven.
"""

from __future__ import annotations

import copy
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...theory.errors import InputError, quoted
from ..core.arrays import Floats, Integers
from .text import visible
from .unpacking import Text, decoded, is_workbook, read_bytes

MAX_COLUMNS = 1000
SPACES = " "
_MARKS = "\t;|,"
# The layout is worked out from so many lines at each end of the file, within so many characters.
_SAMPLE = 60
_SAMPLE_CHARACTERS = 1 << 18
_SAMPLED_LINE = 100_000  # A longer line is cut for the sample.
_WIDEST_FIXED = 64  # Cells of up to so many bytes are read into an array of fixed width.
# A line that holds no data. A # or % with a word stuck to it may start a label, such as a hashtag,
# so the readers judge those lines.
_COMMENT = re.compile(
    r"""\n [ \t]*+ (?:
        [#%] (?![^\s#%=*,;-]) .*
        | //[ ].* | ```.*
        | [|+: ]*+ --- [-|+: \t]*+ $   # the rule under a header, in Markdown and SQL shells
        | \( [0-9]+ [ ] rows? \) $     # the last line that psql prints
    )""",
    re.VERBOSE | re.MULTILINE,
)
_COMMENT_MARKS = ("#", "%", "/", "`", "---", " row")
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*"(?![^\s,;|])')
_NUMBERS_APART = re.compile(r"[0-9.]+( +[-0-9.]+)+")
_DECIMAL_COMMA = re.compile(r"[^\s,]+ +[^\s,]+ +[0-9]+(,[0-9]+)?")
_BROKEN = [
    ("\n", "\n", 'has a line break inside a cell, or an unclosed "'),
    ("#", "^#(N/A|[A-Z/0]+[!?])$", "has a spreadsheet's error in a cell"),
]

Finder = Callable[[list[str]], list[int] | None]
"""From a row's cells in lower case, the wanted columns if that row is their header."""
Column = NDArray[Any]
"""Cells as UTF-8 bytes. Where they are short they have a fixed width, which is much faster."""


def read_table(path: Path, megabytes: int, find: Finder) -> Text:
    """A table's text. `find` picks among the sheets of a workbook."""
    return table_text(path, read_bytes(path, megabytes), find)


def table_text(path: Path, data: bytes, find: Finder) -> Text:
    """The text of a file that has been read and unpacked.

    A workbook gives its only sheet that has cells, or else the only one in which `find` sees
    its header.
    """
    if not is_workbook(data):
        return decoded(data, path)
    from .workbooks import filled_sheets

    sheets = filled_sheets(path, data)
    if len(sheets) <= 1:
        return Text("".join(sheets.values()))
    headed = [name for name, text in sheets.items() if Sheet(path, text).with_header(find)]
    if len(headed) != 1:
        names = ", ".join(map(quoted, list(sheets)[:10]))
        raise InputError(
            f"{quoted(path)} has the sheets {names}, and their headers do not show which one is "
            "meant; save that sheet alone"
        )
    return Text(sheets[headed[0]], (f"The sheet {quoted(headed[0])} of the workbook was read.",))


class Sheet:
    """A table, at first with no header. Lines count from 1, as an editor shows them."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text
        if "\0" in text:  # pandas would end the cell there.
            line = text.count("\n", 0, text.index("\0")) + 1
            raise InputError(
                f"line {line} of {quoted(path)} has a NUL character, so the file is binary, or is "
                "UTF-16 with no byte order mark; save it as UTF-8"
            )
        head = text[: _SAMPLE_CHARACTERS + _SAMPLED_LINE].split("\n")
        self.top = [(k, line) for k, line in enumerate(head, 1) if line.strip(' \t,;|"')][:_SAMPLE]
        """The first lines that are not empty, with their numbers."""
        tail = text[text.rfind("\n", 0, -_SAMPLE_CHARACTERS) + 1 :].split("\n")
        self.sample = [line.strip()[:_SAMPLED_LINE] for line in _last_rows(tail)]
        """The last lines of data."""
        if not self.sample:
            raise InputError(f"{quoted(path)} has no rows of data")
        self.separator = self._find_separator()
        self.header: list[str] = []
        self.columns: list[int] = []
        self.header_line = 0
        self.width = self._usual_width(self.separator)
        """How many cells the header has, or else the usual row."""

    def with_header(self, find: Finder) -> Sheet | None:
        """The table under the first row in which `find` sees its columns, if there is one."""
        widths = {mark: self._usual_width(mark) for mark in dict.fromkeys(self.separator + _MARKS)}
        comments = [row for row in self.top if not has_data(row[1])]
        first = next((k for k, line in self.top if has_data(line)), 0)
        # A plain header comes first. One in a comment must fit the rows, since prose may name
        # the columns too.
        for k, line in [row for row in self.top if has_data(row[1])] + comments[::-1]:
            commented = not has_data(line) or is_marked(line)
            bare = line.lstrip("#% \t") if commented else line
            for mark, width in widths.items():
                cells = self.cells(bare, mark)
                if commented and (len(cells) != width or k > first):
                    continue
                if width < min(len(cells), 2) and mark != self.separator:
                    continue
                if mark == SPACES and len(cells) > width:
                    continue
                if len(cells) == width - 1 and self.has_row_names(line, k):
                    cells = ["", *cells]
                if (columns := find([cell.lower() for cell in cells])) is not None:
                    sheet = copy.copy(self)
                    sheet.separator, sheet.header, sheet.columns = mark, cells, columns
                    sheet.header_line, sheet.width = k, len(cells)
                    return sheet
        return None

    @property
    def titles(self) -> list[str]:
        """What stands above the header and is no comment."""
        return [line for k, line in self.top if k < self.header_line and has_data(line)]

    def has_row_names(self, header: str, line: int) -> bool:
        """Whether R wrote quoted row names, whose column has no name in the header."""
        below = next((row for k, row in self.top if k > line), "")
        return header.startswith('"') and bool(re.match(r'"[0-9]+"', below))

    def cells(self, line: str, separator: str | None = None) -> list[str]:
        """A line's cells, less the empty ones at its end."""
        separator = separator or self.separator
        if '"' not in line:
            parts = line.split() if separator == SPACES else line.split(separator)
        else:
            line = " ".join(line.split()) if separator == SPACES else line
            try:
                parts = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            except csv.Error:
                parts = [line]
        cells = list(map(str.strip, parts))
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line of data below the header, with its number."""
        for k, match in enumerate(re.finditer(r"(?m)^.*", self.text), 1):
            if k > self.header_line and has_data(match[0]):
                yield k, match[0]

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        return ((k, self.cells(line)) for k, line in self.lines())

    def read(self, after: int, wanted: Collection[int]) -> dict[int, Column]:
        """The wanted columns below line `after`, and as column `width` a cell past the last."""
        if self.width > MAX_COLUMNS:
            raise InputError(f"{quoted(self.path)} has more than {MAX_COLUMNS:,} columns")
        self._after = after
        body = "\n" + "".join(self.text.split("\n", after)[after:])
        if any(mark in body for mark in _COMMENT_MARKS):
            body = _COMMENT.sub("\n", body)
            if self.separator == SPACES and " # " in body:
                body = re.sub(" # .*", "", body)
        if self.separator == SPACES and self.sample[-1][-1] in ",;":
            body = re.sub(r"(?m)[,;] *$", "", body)
        content = (self.separator.join(map(str, range(self.width + 1))) + body).encode()
        del body
        sizes = {i: self._cell_size(i) for i in wanted}
        columns = self._parse(content, sizes | {self.width: 1})
        # A cell that fills its width may have been cut.
        full = [i for i, size in sizes.items() if size and _fills(columns[i], size)]
        if full:
            columns |= self._parse(content, dict.fromkeys(full))
        return columns

    def labels(self, *columns: Column) -> tuple[Integers, list[str]]:
        """The columns as rows of indices into their distinct cells. An empty cell is -1."""
        codes, typed = _distinct(np.concatenate(columns))
        joined = "".join(typed)
        codes, labels = renamed(codes, typed, tidy(typed))
        if "" in labels:
            empty = labels.index("")
            del labels[empty]
            codes = np.where(codes == empty, -1, codes - (codes > empty))
        table = codes.reshape(len(columns), -1).T
        for mark, pattern, complaint in _BROKEN:
            if mark not in joined:
                continue
            if wrong := [i for i, label in enumerate(labels) if re.search(pattern, label)]:
                raise self.error((table == wrong[0]).any(axis=1).argmax(), complaint)
        return table, labels

    def error(self, row: int | np.integer, complaint: str) -> InputError:
        """An error about one of the rows that `read` gave, which names its line in the file."""
        return self.error_at(self.line(row), complaint)

    def error_at(self, line: int, complaint: str) -> InputError:
        return InputError(f"row {line} of {quoted(self.path)} {complaint}")

    def line(self, row: int | np.integer) -> int:
        return self._after + int(row) + 1

    def _parse(self, content: bytes, sizes: dict[int, int | None]) -> dict[int, Column]:
        """These columns, each cut to its size in bytes, or whole where that is None."""
        try:
            frame = pd.read_csv(
                io.BytesIO(content),
                sep=r"\s+" if self.separator == SPACES else self.separator,
                usecols=sorted(sizes),
                dtype={str(i): f"S{size}" if size else object for i, size in sizes.items()},
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                index_col=False,
            )
        except pd.errors.ParserError as error:
            if opened := re.search(r"inside string starting at row (\d+)", str(error)):
                raise self.error(int(opened[1]) - 1, 'opens a " and never closes it') from None
            raise InputError(f"{quoted(self.path)} is not a table: {quoted(error)}") from None
        return {
            i: np.asarray(frame[str(i)], f"S{size}")
            if size
            else np.array([cell.encode() for cell in frame[str(i)].tolist()], object)
            for i, size in sizes.items()
        }

    def _cell_size(self, column: int) -> int | None:
        """A multiple of 8 bytes with room for the column's cells, or None if they are long."""
        cells = ("".join(self.cells(line)[column : column + 1]) for line in self.sample)
        size = (max(len(cell.encode()) for cell in cells) * 5 // 4 + 12) // 8 * 8
        return size if size <= _WIDEST_FIXED else None

    def _find_separator(self) -> str:
        for mark in _MARKS:
            if self._splits_rows(mark):
                return SPACES if mark == "\t" and _mixes_tabs_and_spaces(self.text) else mark
        if self._usual_width(SPACES) > 1:
            return SPACES
        # Most rows have one cell, as in an adjacency list that gives each edge once.
        lines = [_QUOTED.sub("x", line.strip()) for _, line in self.top if not is_marked(line)]
        return max(
            _MARKS + SPACES, key=lambda mark: (sum(mark in x for x in lines), mark == SPACES)
        )

    def _usual_width(self, separator: str) -> int:
        widths = Counter(len(self.cells(line, separator)) for line in reversed(self.sample))
        return widths.most_common(1)[0][0]

    def _splits_rows(self, mark: str) -> bool:
        rows = [self.cells(_QUOTED.sub("x", line), mark) for line in self.sample]
        # "1 2<tab>0.5" and "1 2 0,5" are split by their spaces.
        split = sum(len(row) > 1 and not _NUMBERS_APART.fullmatch(row[0]) for row in rows)
        if mark == "," and all(_DECIMAL_COMMA.fullmatch(line) for line in self.sample[-9:]):
            return False
        return 2 * split > len(rows) or (2 * split == len(rows) and len(rows[-1]) > 1)


def as_floats(column: Column) -> Floats | None:
    """Each cell as its nearest double, or NaN if it is empty. None if some cell is no number.

    The default parser of pandas before 3.1 drops the digits after the 17th, zeros included.
    """
    if (empty := column == b"").any():
        column = np.where(empty, b"nan", column)
    try:
        return column.astype(float)
    except ValueError:
        return None


def as_texts(column: Column) -> NDArray[np.object_]:
    codes, texts = _distinct(column)
    return np.array(texts, object)[codes]


def tidy(labels: list[str]) -> list[str]:
    """The labels without surrounding spaces, and with one spelling for those that look alike."""
    return list(map(str.strip if "".join(labels).isascii() else visible, labels))


def renamed(codes: Integers, old: list[str], new: list[str]) -> tuple[Integers, list[str]]:
    """Codes into the distinct labels of `new`, which has one label for each of `old`."""
    if new == old:
        return codes, old
    merged, distinct = pd.factorize(np.array(new, object))
    return merged[codes], distinct.tolist()


def only_used(codes: Integers, labels: list[str]) -> tuple[Integers, list[str]]:
    """The codes renumbered, and the labels that some code stands for. -1 stays -1."""
    used = np.bincount(codes.ravel() + 1, minlength=len(labels) + 1)[1:] > 0
    if used.all():
        return codes, labels
    return np.r_[used.cumsum() - 1, -1][codes], [labels[i] for i in np.flatnonzero(used).tolist()]


def squeezed(name: str) -> str:
    """The name without its spaces, underscores, points and hyphens."""
    return re.sub("[ _.-]", "", name)


def named(cells: list[str], pattern: str) -> list[int]:
    """The cells that match, whatever their spaces, underscores and hyphens."""
    matches = re.compile(pattern).fullmatch
    return [i for i, cell in enumerate(cells) if matches(squeezed(cell))]


def has_data(line: str) -> bool:
    """Whether the line is neither empty nor a comment."""
    return bool(line.strip(' \t,;|"')) and not _COMMENT.match(f"\n{line}\n")


def is_marked(text: str) -> bool:
    """Whether it starts as a comment does."""
    return text.lstrip().startswith(("#", "%"))


def _last_rows(lines: list[str]) -> list[str]:
    rows = []
    for line in reversed(lines):
        if has_data(line):
            rows.append(line)
        if len(rows) == _SAMPLE:
            break
    return rows[::-1]


def _fills(column: Column, size: int) -> bool:
    return bool(np.ascontiguousarray(column).view(np.uint8)[size - 1 :: size].any())


def _distinct(cells: Column) -> tuple[Integers, list[str]]:
    """Each cell as an index into the distinct cells, which come as text."""
    if cells.dtype == object or not len(cells):
        codes, distinct = pd.factorize(cells.astype(object))
        return codes, [cell.decode() for cell in distinct]
    # Eight bytes at a time sort as one number, and far faster than as text.
    codes = np.zeros(len(cells), np.int64)
    for word in np.ascontiguousarray(cells).view(">u8").reshape(len(cells), -1).T:
        if (word != word[0]).any():
            values, ranks = np.unique(word.astype(np.uint64), return_inverse=True)
            if codes.any():
                ranks = np.unique(codes * len(values) + ranks, return_inverse=True)[1]
            codes = ranks
    examples = np.empty(codes.max() + 1, np.int64)
    examples[codes] = np.arange(len(cells))
    # Each is padded with NULs, and the last of those is kept to part it from the next.
    letters = cells[examples].view(np.uint8).reshape(len(examples), -1)
    kept = letters != 0
    kept[:, -1] = True
    return codes, letters[kept].tobytes().decode().split("\0")[:-1]


def _mixes_tabs_and_spaces(text: str) -> bool:
    """Whether some rows are split by spaces alone, and no cell of the others holds a space."""
    # Lines after the last space need no search, which often leaves only the comments at the top.
    end = text.find("\n", text.rfind(" "))
    if end >= 0:
        text = text[:end]
    spaced = re.findall(r"(?m)^(?![#%])(.*[^\s] +[^\s].*)", text)
    return bool(spaced) and not any("\t" in line for line in spaced)
