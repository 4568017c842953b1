"""A network from a Matrix Market file.

SciPy's reader is not used, since some malformed files end the process inside it.
"""

import io
import re
from pathlib import Path

import numpy as np

from ..theory.errors import InputError, quoted
from .arrays import Floats, Integers
from .finite import FiniteGraph, matrix_listing
from .named_graph import malformed, numbered_vertices

# Network Repository writes the banner with one %.
_BANNER = re.compile(r"(?i)\s*%+ ?MatrixMarket([^\n]*)")
_DATA_LINE = re.compile(r"(?m)^[^\S\n]*([^%\s][^%\n]*)")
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
    width = value_width + 2 if sparse else value_width
    first = _DATA_LINE.search(text, start)
    if first and value_width == 0:  # Network Repository has files marked pattern that give weights.
        width = max(width, len(first[1].split()))
    table = _entries(path, text, start, width) if first else np.empty((0, width))
    if len(table) != promised:
        raise _fault(path, f"its size line promises {promised:,} entries, not {len(table):,}")
    labels = numbered_vertices(size, path)
    if sparse:
        rows, columns = _places(path, table[:, :2], size)
        table = table[:, 2:]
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


def _entries(path: Path, text: str, start: int, width: int) -> Floats:
    """One row for each entry. Only a faulty file is read line by line, to name the line."""
    try:
        table = np.loadtxt(io.BytesIO(text[start:].encode()), comments="%", ndmin=2)
        if table.shape[1] == width and not np.isnan(table).any():
            return table
    except ValueError:
        pass
    entry = re.compile(r"(?i)[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|inf(inity)?)")
    for line in _DATA_LINE.finditer(text, start):
        words = line[1].split()
        if len(words) != width or not all(map(entry.fullmatch, words)):
            number = text.count("\n", 0, line.end()) + 1
            raise _fault(path, f"line {number}, {quoted(line[1])}: expected {width} numbers")
    raise _fault(path, "its entries must be numbers with plain spaces between them")


def _places(path: Path, indices: Floats, size: int) -> tuple[Integers, Integers]:
    wrong = (indices < 1) | (indices > size) | (indices != np.floor(indices))
    if wrong.any():
        entry = int(wrong.any(axis=1).argmax())
        row, column = indices[entry]
        raise _fault(
            path,
            f"entry {entry + 1:,} is at ({row:.15g}, {column:.15g}), and rows and columns are "
            f"numbered from 1 to {size:,}",
        )
    rows, columns = indices.astype(np.int64).T - 1
    return rows, columns


def _values(table: Floats) -> Floats:
    """1 for a pattern, and the modulus of a complex number."""
    if table.shape[1] == 0:
        return np.ones(len(table))
    return table[:, 0] if table.shape[1] == 1 else np.hypot(table[:, 0], table[:, 1])


def _fault(path: Path, cause: str) -> InputError:
    return malformed(path, "Matrix Market", cause)
