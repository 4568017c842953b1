"""Edge lists as SNAP, KONECT, Gephi and spreadsheets write them."""

import re
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np

from ..theory.errors import InputError, quoted
from .arrays import Integers
from .delimited import SPACES, Sheet, only_used
from .edge_header import NAME_COLUMNS, NUMBER, check_first_row, end_columns, is_header, titles
from .finite import DIRECTED, WEIGHTED, FiniteGraph, counted

_EXTRA = re.compile(rf"{NUMBER.pattern}|[0-9]+[-/.][0-9]+[-/.][0-9]+.*|(?i:na|nan|inf)")


def read_edge_list(path: Path, text: str, name: str) -> FiniteGraph:
    comments, notes = "\n".join(re.findall(r"(?m)^[#%].*", text[:10_000])), []
    if text.rstrip().endswith("}"):  # networkx writes each edge's data as a dict.
        notes += [WEIGHTED] * ("{'" in text)
        text = re.sub(r"(?m)[ \t,;]\{('.*)?\}$", "", text)
    if text.lstrip()[:1] in "([" and text.rstrip()[-1:] in ")]":  # one printed pair a line
        text = re.sub(r"(?m)^[(\[]'?([^()\[\],']+)'?, ?'?([^()\[\],']+)'?[)\]],?$", r"\1,\2", text)
    sheet = Sheet(path, text, end_columns)
    if sheet.columns and not is_header(sheet):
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
            f"list has two ends and at most two numbers; for other tables, {NAME_COLUMNS}"
        )
    skipped = titles(sheet)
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
                f"the ends; quote labels that hold a separator, or {NAME_COLUMNS}",
            )
    if width > 2:
        _check_other_tables(sheet, labels, ends, cells[2][used])
    check_first_row(sheet, used[0], labels, ends)
    return labels, ends, [line.strip() for _, line in skipped]


def _check_other_tables(sheet: Sheet, labels: list[str], ends: Integers, third: Any) -> None:
    """Rows of three or four cells need not be weighted edges."""
    if len(ends) == sheet.width and all(map(NUMBER.fullmatch, labels)):
        zeros = [not re.match("[^eE]*[1-9]", label) for label in labels]
        if (zeros[ends[0, 0]] and zeros[ends[1, 1]]) or set(labels) <= {"0", "1"}:
            raise InputError(f"{quoted(sheet.path)} looks like an adjacency matrix; list its edges")
    for column in ends.T:  # as in "e 1 2" and "1 -- 2"
        word = labels[column[0]]
        if (column == column[0]).all() and not word.isdecimal() and set(third) & set(labels):
            raise InputError(
                f"every row of {quoted(sheet.path)} has {quoted(word)}, which may be a vertex or a "
                f"mark beside two ends; {NAME_COLUMNS}"
            )


def _edges(
    sheet: Sheet, cells: dict[int, Any], table: Integers, labels: list[str]
) -> tuple[list[str], Integers]:
    """The rows that are edges, and the labels that they use. Blanks the other rows of `table`."""
    marked = np.array([label[0] in "#%" for label in labels] + [False])
    if marked.any() and not marked[table[:, 1]].any():  # Otherwise they are labels.
        rows = marked[table[:, 0]]
        fits = rows & (table[:, 1] >= 0) & (cells[sheet.width] == "")
        data = ~rows & (table[:, 0] >= 0)
        # Above the edges it is a comment, unless its second word is a vertex.
        fits &= (np.arange(len(rows)) > data.argmax()) | np.isin(table[:, 1], table[data])
        if fits.any() and not all(labels[i].isdecimal() for i in np.unique(table[data, 0])):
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
    last = ends[-1, 0]
    if re.fullmatch("(?i)(grand )?totals?:?|sum", labels[last]) and (ends == last).sum() == 1:
        raise sheet.error(np.flatnonzero(kept)[-1], "looks like a total and no edge; remove it")
    ends, labels = only_used(ends, labels)
    return labels, ends
