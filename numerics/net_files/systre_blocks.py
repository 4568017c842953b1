"""The lines of Systre's blocks, and the edges of a PERIODIC_GRAPH.

A line starts with a keyword, or continues the keyword above it. Systre takes every leading word
for a keyword, but here a vertex may be named by a word too.
"""

import re
from collections import Counter

from ...theory.errors import InputError, quoted
from ...theory.nets.pieces import Edge

Line = tuple[int, list[str]]
"""A line's number and its words."""

INTEGER = re.compile(r"[+-]?[0-9]{1,18}")
_NUMBER = re.compile(
    r"[+-]?([0-9]{1,9}/[1-9][0-9]{0,8}|([0-9]{1,9}(\.[0-9]{0,40})?|\.[0-9]{1,40})"
    r"([eE][+-]?[0-9]{1,2})?)"
)
SPELLINGS = {
    "GROUP": "GROUP SPACEGROUP",
    "CELL": "CELL",
    "NODE": "NODE NODES VERTEX VERTICES VERTEXES ATOM ATOMS",
    "EDGE": "EDGE EDGES BOND BONDS",
    "EDGE_CENTER": "EDGECENTER EDGECENTERS EDGECENTRE EDGECENTRES",
    "CS": "CS COORDINATIONSEQUENCE COORDINATIONSEQUENCES",
}
_KEYWORDS = {word: keyword for keyword, words in SPELLINGS.items() for word in words.split()}


def keyword(word: str) -> str | None:
    return _KEYWORDS.get(word.upper().replace("_", ""))


def edges_of(rows: list[Line], numbered: bool = False) -> list[Edge]:
    """Each row is two vertices and a shift. In an archive the vertices are `numbered`."""
    edges = []
    for number, words in rows:
        if (
            not _is_edge(words)
            or len(words) != len(rows[0][1])
            or (numbered and not all(map(INTEGER.fullmatch, words[:2])))
        ):
            cause = "an edge is two vertices and an integer shift, as long as the others"
            raise fault((number, words), cause)
        edges.append((label(words[0]), label(words[1]), tuple(map(int, words[2:]))))
    return edges


def edge_rows(lines: list[Line]) -> list[Line]:
    """The edges among the lines of a PERIODIC_GRAPH block, without the lines of other keywords."""
    rows = [words[1:] if keyword(words[0]) == "EDGE" else words for _, words in lines]
    width, mentions = _evident_edges(rows)
    named = {end for end in mentions if not are_numbers([end])}
    edges: list[Line] = []
    above: list[str] = []  # another keyword's line, which rows of numbers may continue
    for (number, words), row in zip(lines, rows, strict=True):
        if keyword(words[0]) == "EDGE":
            above = []
        elif are_numbers(row[:1]):
            if above and (len(row) != width or (keyword(above[0]) and len(above) == 1)):
                continue
            if above:
                cause = f"it may be an edge or belong to {quoted(above[0])}; write EDGE before it"
                raise fault((number, row), cause)
        elif named.isdisjoint(row[:1] if keyword(row[0]) else row[:2]):
            above = row if are_numbers(row[1:]) else []
            continue
        elif named == {row[0]} and mentions[row[0]] == 1:
            cause = "it may be an edge or a keyword; write EDGE or # before it"
            raise fault((number, row), cause)
        if row:
            edges.append((number, row))
    return edges


def _evident_edges(rows: list[list[str]]) -> tuple[int, Counter[str]]:
    """How many words an edge has, and how often each vertex is an end of a well-formed one."""
    shaped = [row for row in rows if _is_edge(row)]
    targets = {row[1] for row in shaped}

    def is_known_keyword(row: list[str]) -> bool:  # Cs may also be a vertex.
        return bool(keyword(row[0])) and row[0] not in targets and are_numbers(row[1:])

    shaped = [row for row in shaped if not is_known_keyword(row)]
    # A row that shares no end with another is a keyword's line, such as "SEQUENCE 4 8 12".
    mentions = Counter(end for row in shaped for end in row[:2])
    joined = [row for row in shaped if mentions[row[0]] + mentions[row[1]] > 2] or shaped
    widths = [len(row) for row in joined if are_numbers(row)] or [len(row) for row in joined]
    width = widths[0] if widths else 0
    return width, Counter(end for row in joined if len(row) == width for end in row[:2])


def are_numbers(words: list[str]) -> bool:
    return all(_NUMBER.fullmatch(word) or INTEGER.fullmatch(word) for word in words)


def _is_edge(words: list[str]) -> bool:
    return len(words) >= 3 and all(map(INTEGER.fullmatch, words[2:]))


def label(word: str) -> int | str:
    return int(word) if INTEGER.fullmatch(word) else word


def fault(row: Line, cause: str) -> InputError:
    return InputError(f"line {row[0]}, {quoted(' '.join(row[1]))}: {cause}")
