"""Edge lists as SNAP, KONECT, Gephi and spreadsheets write them.

The danger is a row that looks like an edge and is not one: a header, a size line or a total. Each
is recognised and skipped, or where it could be an edge after all, refused.
"""

import re
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np

from ..theory.errors import InputError, quoted
from .arrays import Integers
from .delimited import SPACES, Sheet, named
from .finite import DIRECTED, WEIGHTED, FiniteGraph, counted

_THING = "(node|vertex|id|name|label|user|person|gene|protein|airport|city)"
_ENDS = [
    (f"{_THING}*(source|from|src|origin|start|tail|sender){_THING}*",
     f"{_THING}*(target|to|dst|tgt|dest|destination|end|head|receiver){_THING}*"),
    (f"{_THING}+[1a]", f"{_THING}+[2b]"),
    ("u", "v"), ("i", "j"), ("v1", "v2"),
]  # fmt: skip
_NOT_AN_END = "time.*|date|t|year|day|(edge)?id|index|row|weight|type"
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?")
_EXTRA = re.compile(rf"{_NUMBER.pattern}|[0-9]+[-/.][0-9]+[-/.][0-9]+.*|(?i:na|nan|inf)")
_NAME_COLUMNS = "put a header above the rows that names the columns source and target"


def read_edge_list(path: Path, text: str, name: str) -> FiniteGraph:
    comments, notes = "\n".join(re.findall(r"(?m)^[#%].*", text[:10_000])), []
    if text.rstrip().endswith("}"):  # networkx writes each edge's data as a dict.
        notes += [WEIGHTED] * ("{'" in text)
        text = re.sub(r"(?m)[ \t,;]\{('.*)?\}$", "", text)
    sheet = Sheet(path, text, _end_columns)
    if sheet.columns and _header_is_an_edge(sheet, text):
        sheet = Sheet(path, text, lambda _: None)
    labels, ends, skipped = _with_header(sheet) if sheet.columns else _without_header(sheet)
    if re.match(r"% *bip\b", comments):  # KONECT numbers each side from 1.
        sides = [np.unique(column, return_inverse=True) for column in ends.T]
        labels = [f"{'LR'[k]}{labels[i]}" for k, (used, _) in enumerate(sides) for i in used]
        ends = np.c_[sides[0][1], sides[1][1] + len(sides[0][0])]
        notes.append("The graph is bipartite, so its two sides are labelled L1, ... and R1, ...")
    if re.search(r"(?i)\b(directed|asym)\b", comments + str(sheet.top[-1:]) * bool(sheet.header)):
        notes.append(DIRECTED)
    if sheet.width > 2:
        first, second = sheet.columns or (0, 1)
        notes.append(f"The edges are columns {first + 1} and {second + 1}. {WEIGHTED}")
    if skipped:
        notes.append(f"{counted(len(skipped), 'row')} skipped at the top: {quoted(skipped[0])}.")
    return FiniteGraph.listed(name, labels, ends, notes + _near_misses(labels))


def _near_misses(labels: list[str]) -> list[str]:
    """Labels stay as typed, but two that nearly agree may be one vertex typed twice."""
    if "".join(labels).isdecimal():
        return []
    first: dict[str, str] = {}
    for label in labels:
        key = unicodedata.normalize("NFKC", label).casefold().removesuffix(".0").rstrip(".")
        if (other := first.setdefault(" ".join(key.split()), label)) != label:
            return [f"Warning: {quoted(other)} and {quoted(label)} are read as two vertices."]
    return []


def _end_columns(cells: list[str]) -> list[int] | None:
    for patterns in _ENDS:
        sources, targets = (named(cells, pattern) for pattern in patterns)
        if sources and targets:
            # Beside "source" and "target", columns such as "start" and "end" are dates.
            rank = [cell not in ("source", "target", "from", "to") for cell in cells]
            return [min(found, key=rank.__getitem__) for found in (sources, targets)]
    return None


def _header_is_an_edge(sheet: Sheet, text: str) -> bool:
    """u, v1 and node1 are also usual labels. They are that if the rows use their like."""
    line = dict(sheet.top)[sheet.header_line]
    names = [sheet.header[i] for i in sheet.columns or ()]
    if line.lstrip()[0] in "#%":
        return False
    others = [sheet.cells(row) for _, row in sheet.top if row != line and row[0] not in "#%"]
    if names[0].lower() in ("u", "i") or names[0][-1] in "1aA":
        if len(sheet.header) > 2 and not _NUMBER.fullmatch(sheet.header[2]):
            return False
        stem = re.escape(names[0][:-1]) + ("[0-9]+" if names[0][-1] == "1" else "[a-zA-Z]")
        return any(re.fullmatch(stem, cell) for cells in others for cell in cells[:2])
    cell = '(?<![^\\s,;|"]){}(?![^\\s,;|"])'
    if all(any(name in cells for cells in others) for name in names) and all(
        len(re.findall(cell.format(re.escape(name)), text)) > text.count(line) for name in names
    ):
        raise InputError(
            f"row {sheet.header_line} of {quoted(sheet.path)} may be a header or an edge, since "
            "both its words are also vertices; give the columns names that no vertex has"
        )
    return False


def _with_header(sheet: Sheet) -> tuple[list[str], Integers, list[str]]:
    assert sheet.columns
    cells = sheet.read(sheet.header_line, sheet.columns)
    table, labels = sheet.labels(*(cells[i] for i in sheet.columns))
    names = [sheet.header[i] for i in sheet.columns]
    if set(names) <= set(labels):  # Files that were joined repeat their header.
        table[(table == list(map(labels.index, names))).all(axis=1)] = -1
    return *_edges(sheet, cells, table, labels), sheet.titles


def _without_header(sheet: Sheet) -> tuple[list[str], Integers, list[str]]:
    if not 2 <= (width := sheet.width) <= 4:
        raise InputError(
            f"the rows of {quoted(sheet.path)} have {width} cell{'s' * (width != 1)}, and an edge "
            f"list has two ends and at most two numbers; for other tables, {_NAME_COLUMNS}"
        )
    rows = [(k, line, sheet.cells(line)) for k, line in sheet.top if line.lstrip()[0] not in "#%"]
    last, skipped = rows[-1][2] if rows else [], []
    while len(rows) > 1 and _is_title(rows[0][2], rows[1:], last, sheet):
        skipped.append(rows.pop(0))
    cells = sheet.read(skipped[-1][0] if skipped else 0, range(width))
    table, labels = sheet.labels(cells[0], cells[1])
    labels, ends = _edges(sheet, cells, table, labels)
    used = np.flatnonzero((table >= 0).all(axis=1))
    for column in range(2, width):
        values = cells[column][used]
        odd = [v for v in dict.fromkeys(values) if v and not _EXTRA.fullmatch(v.strip())]
        # A few words among weights are harmless, unless they are the rest of a label.
        if odd and (
            sheet.separator == SPACES or 2 * sum(map(set(odd).__contains__, values)) >= len(used)
        ):
            raise sheet.error(
                used[(values == odd[0]).argmax()],
                f"has the text {quoted(odd[0])} after two ends, so it is unclear which cells are "
                f"the ends; quote labels that hold a separator, or {_NAME_COLUMNS}",
            )
    if width > 2 and len(ends) == width and set(labels) <= {"0", "1"}:
        raise InputError(f"{quoted(sheet.path)} looks like an adjacency matrix; list its edges")
    _check_first_row(sheet, used[0], labels, ends)
    return labels, ends, [line.strip() for _, line, _ in skipped]


def _is_title(cells: list[str], below: list[Any], last: list[str], sheet: Sheet) -> bool:
    """Whether the first row is surely no edge, to judge by the rows below it."""
    numeric = [bool(_NUMBER.fullmatch(cell)) for cell in cells]
    if len(cells) == 1:
        return numeric[0] or all(cells[0] not in row for *_, row in below)
    if all(numeric):  # "n n m", as in Matrix Market, above rows of two cells
        return len(cells) == 3 and cells[0] == cells[1] and sheet.width == 2
    words_for_numbers = [
        not is_number and all(_NUMBER.fullmatch("".join(row[i : i + 1])) for *_, row in below[-9:])
        for i, is_number in enumerate(numeric)
    ]
    if len(cells) == len(last) > 2 and named([c.lower() for c in cells[:2]], _NOT_AN_END):
        raise InputError(
            f"which columns of {quoted(sheet.path)} are the ends of an edge? "
            "Name them source and target"
        )
    if len(below) < 9 and len(below[0][2]) != len(last):  # more titles, in a short file
        return _is_title(cells, below[1:], last, sheet)
    if any(cell in row[:2] for cell in cells[:2] for *_, row in below):
        return False
    return (
        all(words_for_numbers[:2])
        or any(words_for_numbers[2:])
        or (sheet.separator == SPACES and len(cells) > len(last) and not any(numeric[:2]))
    )


def _edges(
    sheet: Sheet, cells: dict[int, Any], table: Integers, labels: list[str]
) -> tuple[list[str], Integers]:
    """The rows that are edges, and the labels that they use. Blanks the other rows of `table`."""
    marked = np.array([label[0] in "#%" for label in labels] + [False])
    if marked.any() and not marked[table[:, 1]].any():  # Otherwise they are labels.
        rows = marked[table[:, 0]]
        fits = rows & (table[:, 1] >= 0) & (cells[sheet.width] == "")
        words = {labels[i] for i in table[~rows, 0] if i >= 0}
        fits[: (table[:, 0] >= 0).argmax() if sheet.header else (~rows).argmax()] = False
        if fits.any() and not all(map(str.isdigit, words)):
            raise sheet.error(
                fits.argmax(),
                "may be a comment or an edge; put a space after a comment's mark, "
                "or swap the edge's ends",
            )
        table[rows] = -1
    kept = (table >= 0).any(axis=1)
    if (half := kept & (table < 0).any(axis=1)).any():
        only = quoted(labels[table[half.argmax()].max()])
        raise sheet.error(half.argmax(), f"has {only} and no second end of an edge")
    if (wide := kept & (cells[sheet.width] != "")).any():
        raise sheet.error(
            wide.argmax(),
            f"has more than the {sheet.width} cells of the {'header' if sheet.header else 'others'}"
            "; list one edge in each row, and quote labels that hold a separator",
        )
    if not len(ends := table[kept]):
        raise InputError(f"{quoted(sheet.path)} has no edges")
    uses = np.bincount(ends.ravel(), minlength=len(labels))
    if re.fullmatch("(?i)(grand )?totals?:?|sum", labels[ends[-1, 0]]) and uses[ends[-1, 0]] == 1:
        raise sheet.error(np.flatnonzero(kept)[-1], "looks like a total and no edge; remove it")
    if uses.all():
        return labels, ends
    return [labels[i] for i in np.flatnonzero(uses)], np.cumsum(uses > 0)[ends] - 1


def _check_first_row(sheet: Sheet, row: int, labels: list[str], ends: Integers) -> None:
    if (rest := len(ends) - 1) == 0:
        return
    first = [labels[i] for i in ends[0]]
    alone = [not (ends[1:] == i).any() for i in ends[0]]
    words = sum(lone and not label.isdecimal() for lone, label in zip(alone, first, strict=True))
    others, doubt = len(labels) - sum(alone), None
    if all(cell.isdecimal() and len(cell) < 15 for cell in first):
        n, m = map(int, first)
        if sheet.width > 2 and n == m:
            m = _third_cell(sheet, row)
        if rest in (m, 2 * m) and others <= n and rest > 1:
            largest = max(int(v) if v.isdecimal() and len(v) < 15 else 0 for v in labels[2:] or "0")
            doubt = "the numbers of vertices and edges" if largest <= n else None
    elif words and sum(not label.isdecimal() for label in labels) == words < others:
        doubt = "a title"
    elif all(alone) and not _are_codes(first, labels):
        doubt = "a header"
    if doubt:
        raise sheet.error(
            row,
            f"may be an edge or {doubt}. If it is an edge, {_NAME_COLUMNS}; "
            "if not, start it with '# '",
        )


def _third_cell(sheet: Sheet, row: int) -> int:
    cell = "".join(sheet.cells(dict(sheet.top).get(sheet.line(row), ""))[2:3])
    return int(cell) if cell.isdecimal() and len(cell) < 15 else -1


def _are_codes(first: list[str], labels: list[str]) -> bool:
    """Whether both are spelt as other labels are, in a way that no word is: n17, JFK or x."""

    def shape(label: str) -> str:
        return re.sub("[0-9]+", "0", re.sub("[a-z]", "a", re.sub("[A-Z]", "A", label)))

    shapes = {shape(label) for label in labels[:1000] if label not in first}
    return all(s in shapes and (len(s) <= 3 or "0" in s) for s in map(shape, first))
