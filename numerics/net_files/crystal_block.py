"""What the lines of Systre's CRYSTAL block say."""

import itertools
from fractions import Fraction

import numpy as np

from ...theory.errors import InputError, quoted
from ...theory.nets.periodic import MAX_SHIFT
from ..core.arrays import Floats
from .crystals import Crystal, Node, Point
from .systre_blocks import INTEGER, SPELLINGS, Line, are_numbers, fault, keyword, label

_MAX_COORDINATION = 1000


def crystal_of(lines: list[Line]) -> Crystal:
    """The group, cell, nodes and edges of a CRYSTAL block."""
    rows, ignored = _by_keyword(lines)
    for key in ("GROUP", "CELL"):
        if len(rows[key]) > 1:
            raise fault(rows[key][1], f"the block already has a {key}")
    if not rows["NODE"]:
        raise InputError("a CRYSTAL block needs a NODE line")
    if ignored and not rows["GROUP"]:
        raise fault(ignored[0], "the keyword is unknown, and the block has no GROUP")
    d = len(rows["NODE"][0][1]) - 2
    nodes: dict[int | str, Node] = {}
    for row in rows["NODE"]:
        node = _node(row, d)
        if nodes.setdefault(node.name, node) is not node:
            raise fault(row, "another node has this name")
    return Crystal(
        group="".join(rows["GROUP"][0][1]) if rows["GROUP"] else "P1",
        gram=_gram(rows["CELL"][0], d) if rows["CELL"] else None,
        nodes=list(nodes.values()),
        edges=[_ends(row, d, nodes) for row in rows["EDGE"]],
        edge_centres=[_edge_centre(row, d) for row in rows["EDGE_CENTER"]],
        sequences=[_sequence(row) for row in rows["CS"]],
    )


def _by_keyword(lines: list[Line]) -> tuple[dict[str, list[Line]], list[Line]]:
    """The rows of each keyword of a CRYSTAL block, and the lines of unknown keywords."""
    rows: dict[str, list[Line]] = {key: [] for key in SPELLINGS}
    ignored: list[Line] = []
    current: str | None = "EDGE"
    stood_alone = False
    for number, words in lines:
        # Below a keyword that stands alone, a row may start with a name, which may be Cs.
        key, is_listed = keyword(words[0]), stood_alone and _continues(current, words, rows)
        if key and not (is_listed and key == "CS" and words[0] not in ("CS", "cs")):
            current, words, stood_alone = key, words[1:], len(words) == 1
        elif not is_listed and not are_numbers(words[:1]):
            current, stood_alone = None, False
            ignored.append((number, words))
        if current and words:
            rows[current].append((number, words))
    return rows, ignored


def _continues(key: str | None, words: list[str], rows: dict[str, list[Line]]) -> bool:
    """Whether a line that starts with a word has the form of a row of this keyword."""
    if key == "GROUP":
        return not rows[key]
    if key == "EDGE":
        return any(words[0] == node[0] for _, node in rows["NODE"])
    return key in ("NODE", "EDGE_CENTER") and len(words) in (4, 5) and are_numbers(words[1:])


def _node(row: Line, d: int) -> Node:
    number, words = row
    if d not in (2, 3) or len(words) != d + 2 or not INTEGER.fullmatch(words[1]):
        raise fault(
            row, "a node is a name, a coordination number and 2 or 3 coordinates, like the others"
        )
    if not 0 <= int(words[1]) <= _MAX_COORDINATION:
        raise fault(row, f"a coordination number may be {_MAX_COORDINATION:,} at most")
    return Node(label(words[0]), int(words[1]), _point((number, words[2:])))


def _ends(row: Line, d: int, nodes: dict[int | str, Node]) -> tuple[Point, Point]:
    number, words = row

    def end(part: list[str]) -> Point:
        if len(part) == d:
            return _point((number, part))
        if (name := label(part[0])) not in nodes:
            raise fault(row, f"no node is named {quoted(name)}")
        return nodes[name].point

    if len(words) not in (2, d + 1, 2 * d):
        raise fault(row, f"an edge is two names, a name and a point, or two points of {d} numbers")
    cut = d if len(words) == 2 * d else 1
    return end(words[:cut]), end(words[cut:])


def _edge_centre(row: Line, d: int) -> Point:
    number, words = row
    if len(words) != d and (len(words) != d + 2 or words[1] != "2"):
        raise fault(row, f"an edge centre is {d} coordinates, which may follow a name and a 2")
    return _point((number, words[-d:]))


def _sequence(row: Line) -> list[int]:
    if not all(map(INTEGER.fullmatch, row[1])):
        raise fault(row, "a coordination sequence is whole numbers")
    return list(map(int, row[1]))


def _point(row: Line) -> Point:
    values = _numbers(row)
    if max(map(abs, values)) > MAX_SHIFT:
        raise fault(row, f"a coordinate may be {MAX_SHIFT:,} at most")
    rounding = [0 if "/" in w else _last_digit(x) for x, w in zip(values, row[1], strict=True)]
    return Point(row[0], np.array(values, float), np.array(rounding, float))


def _last_digit(x: Fraction) -> float:
    """A unit of a decimal's last digit that is not 0. Eighths and tenths are taken to be exact."""
    if (8 * x).denominator == 1 or (10 * x).denominator == 1:
        return 0
    return 10.0 ** -next(k for k in itertools.count() if (x * 10**k).denominator == 1)


def _gram(row: Line, d: int) -> Floats:
    """The scalar products of a cell's sides, from their lengths and angles in degrees."""
    values = np.array(_numbers(row), float)
    if len(values) != d * (d + 1) // 2:
        form = "a b c alpha beta gamma" if d == 3 else "a b gamma"
        raise fault(row, f"the nodes have {d} coordinates, so a cell is {form}")
    sides, angles = values[:d], values[d:]
    cosines = np.eye(d)
    between = [(1, 2), (0, 2), (0, 1)] if d == 3 else [(0, 1)]
    for (i, j), angle in zip(between, angles, strict=True):
        cosines[i, j] = cosines[j, i] = np.cos(np.radians(angle))
    if values.min() <= 0 or angles.max() >= 180 or np.linalg.eigvalsh(cosines)[0] < 1e-9:
        raise fault(row, "no cell has these sides and angles")
    if sides.max() > 1e6 * sides.min():
        raise fault(row, "one side is over a million times another")
    sides /= sides.max()
    return np.outer(sides, sides) * cosines


def _numbers(row: Line) -> list[Fraction]:
    if not are_numbers(row[1]):
        raise fault(row, "expected numbers, such as 0.125 or 1/8")
    return list(map(Fraction, row[1]))
