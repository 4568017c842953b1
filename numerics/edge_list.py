"""A finite graph from a text file with the two ends of one edge on each line."""

import csv
import re
from pathlib import Path

from ..theory import InputError
from ..theory.errors import quoted
from .files import read_text
from .graphs import FiniteGraph

MAX_MEGABYTES = 1000
_HEADER = re.compile(
    r"(source|target|from|to|src|dst|dest|destination|head|tail|node|vertex|id)"
    r"([ _-]?(node|id|[12ab]))*",
    re.IGNORECASE,
)


def read_edge_list(path: Path) -> FiniteGraph:
    """Labels are kept as text. Any line that is not plainly one edge is refused."""
    text = read_text(path, MAX_MEGABYTES)
    lines = [
        (number, line.strip())
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip(" \t,;|") and not line.lstrip().startswith(("#", "%"))
    ]
    if not lines:
        raise InputError(f"{quoted(path)} has no edges")
    separator = next((mark for mark in "\t;|," if mark in lines[-1][1]), " ")
    edges = []
    for number, line in lines:
        if '"' in line:
            ends = next(
                csv.reader(
                    [line[:10_000].rstrip(separator)], delimiter=separator, skipinitialspace=True
                )
            )
        else:
            ends = line.split() if separator == " " else line.rstrip(separator).split(separator)
        ends = [end.strip() for end in ends]
        if len(ends) != 2 or not all(ends):
            raise InputError(
                f"line {number} of {quoted(path)} must be the two ends of an edge, "
                f"not {quoted(line)}; remove other columns, and start titles with #"
            )
        edges.append(ends)
    # A first line is a header if its words name the columns and never occur as vertices.
    if all(map(_HEADER.fullmatch, edges[0])) and set(edges[0]).isdisjoint(
        v for e in edges[1:] for v in e
    ):
        del edges[0]
    return FiniteGraph(edges, repr(path.name)[1:-1])
