"""A network from a Matrix Market file."""

import io
import re
from pathlib import Path

from .finite import MAX_VERTICES, FiniteGraph, matrix_listing
from .named_graph import malformed


def is_matrix_market(text: str) -> bool:
    return bool(re.match(r"(?i)\s*%+ ?MatrixMarket", text))


def read_matrix_market(path: Path, text: str, name: str) -> FiniteGraph:
    from scipy import io as formats
    from scipy.sparse import coo_array

    banner, _, rest = text.lstrip().partition("\n")
    # Network Repository writes the banner with one %, and SciPy wants no comment among entries.
    rows = re.sub(r"\n\s*(%.*)?(?=\n)", "", f"\n{rest}\n")
    content = f"%%MatrixMarket {' '.join(banner.lstrip('% ').lower().split()[1:])}{rows}".encode()
    try:
        height, width, entries, *_ = formats.mminfo(io.BytesIO(content))
        if max(height, width) > MAX_VERTICES or entries > len(content):
            raise ValueError("its size line is past the limit, or promises more than it holds")
        matrix = coo_array(formats.mmread(io.BytesIO(content)))
    except (ValueError, OverflowError, IndexError) as error:
        raise malformed(path, "Matrix Market", error) from None
    vertices, ends, notes = matrix_listing(matrix)
    return FiniteGraph.listed(name, [str(v + 1) for v in vertices], ends, notes)
