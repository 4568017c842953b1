"""Periodic graphs from Systre's .arc archives and .cgd files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..theory import InputError, PeriodicGraph
from ..theory.errors import quoted, unknown
from .files import read_text

MAX_MEGABYTES = 200
_INTEGER = re.compile(r"[+-]?[0-9]{1,18}")
_BLOCKS = ("PERIODIC_GRAPH", "CRYSTAL", "NET", "TILING")

Line = tuple[int, list[str]]


@dataclass
class _Record:
    kind: str
    line: int
    name: str | None = None
    data: list[Line] = field(default_factory=list)


def read_nets(file: str | Path) -> Iterator[PeriodicGraph]:
    """Every record of a file, in order."""
    return (_graph(record, Path(file)) for record in _records(Path(file)))


def read_net(path: Path, name: str | None) -> PeriodicGraph:
    """The record with this id, which a file of one record does not need."""
    records = _records(path)
    names = [record.name for record in records if record.name]
    if name is not None:
        name = " ".join(str(name).split())
        exact = [record for record in records if record.name == name]
        records = exact or [r for r in records if (r.name or "").lower() == name.lower()]
        if not records:
            raise unknown(f"net in {quoted(path.name)}:", name, names or ["no ids"])
    if len(records) > 1:
        if name is None:
            some = ", ".join(map(quoted, names[:5]))
            raise InputError(
                f"{quoted(path)} has {len(records):,} nets; pick one with --net: {some}"
            )
        lines = f"lines {records[0].line} and {records[1].line}"
        raise InputError(f"{quoted(name)} names two nets in {quoted(path)}, on {lines}")
    return _graph(records[0], path)


def _records(path: Path) -> list[_Record]:
    lines = [
        (number, words)
        for number, line in enumerate(read_text(path, MAX_MEGABYTES).split("\n"), 1)
        if (words := line.partition("#")[0].split(maxsplit=1))
    ]
    records = _archive(lines) if path.suffix.lower() == ".arc" else _blocks(lines, path)
    if not records:
        raise InputError(f"{quoted(path)} has no `key` line and no PERIODIC_GRAPH block")
    return records


def _archive(lines: list[Line]) -> list[_Record]:
    """A record ends at `end`, or where its key or its id comes again."""
    records, seen = [], {"end"}
    for number, (word, *rest) in lines:
        word = word.lower()
        if word in ("key", "id"):
            if seen & {word, "end"}:
                records.append(_Record("key", number))
                seen = set()
            if word == "id":
                records[-1].name = _name(rest)
            else:
                records[-1].data.append((number, rest))
        elif _INTEGER.fullmatch(word) and "end" not in seen and records[-1].data:
            records[-1].data.append((number, [word, *rest]))  # a key that an editor has wrapped
        seen.add(word)
    return records


def _blocks(lines: list[Line], path: Path) -> list[_Record]:
    records, record = [], None
    for number, (word, *rest) in lines:
        keyword = word.upper()
        if keyword in _BLOCKS and not rest:
            if record:
                break
            records.append(record := _Record(keyword, number))
        elif record is None:
            if keyword in ("EDGE", "EDGES") or all(map(_INTEGER.fullmatch, _words([word, *rest]))):
                raise InputError(
                    f"line {number} of {quoted(path)} is outside a PERIODIC_GRAPH block"
                )
        elif keyword == "END":
            record = None
        elif keyword in ("ID", "NAME"):
            record.name = record.name or _name(rest)
        elif words := rest if keyword in ("EDGE", "EDGES") else [word, *rest]:
            record.data.append((number, words))
    if record:
        raise InputError(f"the block on line {record.line} of {quoted(path)} has no END")
    return records


def _graph(record: _Record, path: Path) -> PeriodicGraph:
    name = repr(path.name + (f":{record.name}" if record.name else ""))[1:-1]
    where = f"the record on line {record.line} of {quoted(path)}"
    if record.kind not in ("key", "PERIODIC_GRAPH"):
        raise InputError(
            f"{where} is a {record.kind} block, which needs its space group; "
            "have Systre write it as a PERIODIC_GRAPH or an archive"
        )
    rows = [(number, _words(words)) for number, words in record.data]
    if record.kind == "key":
        d, *words = [word for _, words in rows for word in words] or [""]
        if d not in list("12345") or not words or len(words) % (size := int(d) + 2):
            raise InputError(
                f"{where} needs a key: a dimension d from 1 to 5, then d + 2 numbers an edge"
            )
        rows = [(rows[0][0], words[i : i + size]) for i in range(0, len(words), size)]
    edges = []
    for number, words in rows:
        numbers = words if record.kind == "key" else words[2:]
        if (
            len(words) < 3
            or len(words) != len(rows[0][1])
            or not all(map(_INTEGER.fullmatch, numbers))
        ):
            raise InputError(
                f"line {number} of {quoted(path)}: an edge is two vertices and an integer shift, "
                f"as long as the others, and not {quoted(' '.join(words))}"
            )
        u, v, *shift = (int(word) if _INTEGER.fullmatch(word) else word for word in words)
        edges.append((u, v, shift))
    try:
        return PeriodicGraph(edges, name)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _words(parts: list[str]) -> list[str]:
    return " ".join(parts).replace(",", " ").replace(";", " ").split()


def _name(rest: list[str]) -> str:
    return " ".join(" ".join(rest).strip().strip('"').split())
