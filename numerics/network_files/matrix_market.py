"""A network from a Matrix Market file.

SciPy's reader is not used, since some malformed files end the process inside it.
"""

import io
import re
from pathlib import Path

import numpy as np

from ...theory.errors import InputError, quoted
from ..core.arrays import Floats, Integers
from ..networks.finite import FiniteGraph, matrix_listing
from .named_graph import malformed, numbered_vertices

# Network Repository writes the banner with one %.
_BANNER = re.compile(r"(?i)\s*%+ ?MatrixMarket([^\n]*)")
_DATA_LINE = re.compile(r"(?m)^[^\S\n]*([^%\s][^%\n]*)")
_INDEX = r"[+-]?[0-9]{1,18}"
_NUMBER = r"(?i)[+-]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[+-]?[0-9]+)?|inf(inity)?)"
_NUMBERS_IN_A_VALUE = {"pattern": 0, "integer": 1, "real": 1, "double": 1, "complex": 2}
_SYMMETRIES = ("general", "symmetric", "skew-symmetric", "hermitian")


def is_matrix_market(text: str) -> bool:
    return bool(_BANNER.match(text))


def read_matrix_market(path: Path, text: str, name: str) -> FiniteGraph:
    """Read a square matrix, sparse or dense. Each entry that is not zero is an edge."""
    from scipy.sparse import coo_array

    layout, value_width, symmetry = _banner(path, text)
    sparse = layout == "coordinate"
    sizes, start = _sizes(path, text, 3 if sparse else 2)
    size = sizes[0]
    if size != sizes[1]:
        raise InputError(
            f"an adjacency matrix must be square, and {quoted(path)} is {size} by {sizes[1]}; "
            "list a bipartite graph's edges instead"
        )
    # Of a matrix with a symmetry, only the lower triangle is stored.
    below_diagonal = 1 if symmetry == "skew-symmetric" else 0
    if sparse:
        promised = sizes[2]
    elif symmetry == "general":
        promised = size * size
    else:
        promised = size * (size + 1) // 2 - size * below_diagonal
    index_width = 2 if sparse else 0
    if value_width == 0 and (first := _DATA_LINE.search(text, start)):
        # Network Repository has files that are marked pattern and give weights.
        value_width = max(len(first[1].split()) - index_width, 0)
    places, table = _entries(path, text, start, index_width, value_width)
    if len(table) != promised:
        raise _fault(path, f"its size line promises {promised:,} entries, not {len(table):,}")
    labels = numbered_vertices(size, path)
    if sparse:
        rows, columns = _rows_and_columns(path, places, size)
    elif symmetry == "general":
        columns, rows = np.divmod(np.arange(promised), max(size, 1))
    else:
        columns, rows = np.triu_indices(size, below_diagonal)
    values = _values(table)
    if symmetry != "general":
        mirrored = rows != columns
        rows, columns = np.r_[rows, columns[mirrored]], np.r_[columns, rows[mirrored]]
        values = np.r_[values, values[mirrored]]
    kept = slice(None) if sparse else values != 0
    matrix = coo_array((values[kept], (rows[kept], columns[kept])), (size, size))
    _, ends, notes = matrix_listing(matrix)
    return FiniteGraph.listed(name, labels, ends, notes)


def _banner(path: Path, text: str) -> tuple[str, int, str]:
    """The layout, how many numbers make a value, and the symmetry."""
    banner = _BANNER.match(text)
    match banner[1].lower().split() if banner else []:
        case ["matrix", "coordinate" | "array" as layout, field, symmetry, *_]:
            value_width = _NUMBERS_IN_A_VALUE.get(field.removeprefix("unsigned-"))
            possible = symmetry in _SYMMETRIES and (layout, field) != ("array", "pattern")
            if possible and value_width is not None:
                return layout, value_width, symmetry
    example = "%%MatrixMarket matrix coordinate real general"
    raise _fault(path, f"its first line must be like {quoted(example)}")


def _sizes(path: Path, text: str, count: int) -> tuple[list[int], int]:
    """The numbers of the size line, and where that line ends."""
    line = _DATA_LINE.search(text)
    words = line[1].split() if line else []
    if not line or len(words) != count or not all(re.fullmatch("[0-9]{1,18}", w) for w in words):
        raise _fault(path, f"it needs a size line of {count} whole numbers")
    return list(map(int, words)), line.end()


def _entries(
    path: Path, text: str, start: int, indices: int, numbers: int
) -> tuple[Integers, Floats]:
    """The indices and the numbers of each entry. A faulty file is read again to name the line."""
    columns = np.dtype([("place", np.int64, (indices,)), ("value", float, (numbers,))])
    try:
        table = np.empty(0, columns)
        if _DATA_LINE.search(text, start):
            table = np.loadtxt(io.BytesIO(text[start:].encode()), columns, comments="%", ndmin=1)
        if not np.isnan(table["value"]).any():
            return table["place"], table["value"]
    except ValueError:
        pass
    expected = [_INDEX] * indices + [_NUMBER] * numbers
    for line in _DATA_LINE.finditer(text, start):
        words = line[1].split()
        if len(words) != len(expected) or not all(map(re.fullmatch, expected, words)):
            number = text.count("\n", 0, line.end()) + 1
            form = " ".join(["row", "column"][:indices] + ["number"] * numbers)
            raise _fault(path, f"line {number}, {quoted(line[1])}: expected {quoted(form)}")
    raise _fault(path, "its entries must be numbers with plain spaces between them")


def _rows_and_columns(path: Path, places: Integers, size: int) -> tuple[Integers, Integers]:
    rows, columns = places[:, 0] - 1, places[:, 1] - 1
    outside = (rows < 0) | (rows >= size) | (columns < 0) | (columns >= size)
    if outside.any():
        entry = int(outside.argmax())
        raise _fault(
            path,
            f"entry {entry + 1:,} is at {tuple(places[entry].tolist())}, and rows and columns are "
            f"numbered from 1 to {size:,}",
        )
    return rows, columns


def _values(table: Floats) -> Floats:
    """1 for a pattern, and the modulus of a complex number."""
    if table.shape[1] == 0:
        return np.ones(len(table))
    return table[:, 0] if table.shape[1] == 1 else np.hypot(table[:, 0], table[:, 1])


def _fault(path: Path, cause: str) -> InputError:
    return malformed(path, "Matrix Market", cause)
