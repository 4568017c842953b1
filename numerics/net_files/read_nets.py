"""Periodic graphs from Systre's .arc archives, and its .cgd and .pgr files."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...theory import InputError, PeriodicGraph
from ...theory.errors import quoted, unknown
from ..files.text import read_text
from ..files.unpacking import content_suffix
from .systre_blocks import INTEGER, Line, are_numbers, edge_rows, edges_of, keyword

MAX_MEGABYTES = 200
_BLOCKS = ("PERIODIC_GRAPH", "CRYSTAL", "NET", "TILING")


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
    if content_suffix(path) == ".cif":
        raise InputError(
            f"{quoted(path)} is a CIF file, which places atoms and does not settle which are the "
            "net's vertices and edges; export its net as a .cgd file, with ToposPro for example, "
            "or write its group, cell and nodes as a CRYSTAL block in one"
        )
    lines = [
        (number, words)
        for number, line in enumerate(read_text(path, MAX_MEGABYTES).split("\n"), 1)
        if (words := line.partition("#")[0].split(maxsplit=1))
    ]
    records = _archive(lines) if content_suffix(path) == ".arc" else _blocks(lines, path)
    if not records:
        raise InputError(f"{quoted(path)} has no `key` line, PERIODIC_GRAPH or CRYSTAL block")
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
        elif INTEGER.fullmatch(word) and "end" not in seen and records[-1].data:
            records[-1].data.append((number, [word, *rest]))  # a key that an editor has wrapped
        seen.add(word)
    return records


def _blocks(lines: list[Line], path: Path) -> list[_Record]:
    records, record = [], None
    for number, (word, *rest) in lines:
        upper = word.upper()
        if upper in _BLOCKS and not rest:
            if record:
                break
            records.append(record := _Record(upper, number))
        elif record is None:
            if keyword(word) == "EDGE" or are_numbers(_words([word, *rest])):
                raise InputError(f"line {number} of {quoted(path)} is outside any block")
        elif upper == "END":
            record = None
        elif upper in ("ID", "NAME"):
            record.name = record.name or _name(rest)
        else:
            record.data.append((number, [word, *rest]))
    if record:
        raise InputError(f"the block on line {record.line} of {quoted(path)} has no END")
    return records


def _graph(record: _Record, path: Path) -> PeriodicGraph:
    name = repr(path.name + (f":{record.name}" if record.name else ""))[1:-1]
    rows = [(number, words) for number, parts in record.data if (words := _words(parts))]
    try:
        if record.kind == "key":
            return PeriodicGraph(edges_of(_key_rows(rows), numbered=True), name)
        if record.kind == "PERIODIC_GRAPH":
            return PeriodicGraph(edges_of(edge_rows(rows)), name)
        if record.kind == "CRYSTAL":
            # Only these blocks need SciPy and gemmi, which are slow to load.
            from .crystal_block import crystal_of
            from .crystals import crystal_graph

            return crystal_graph(crystal_of(rows), name)
        raise InputError(
            f"{record.kind} blocks are not read; have Systre write the net as a CRYSTAL, a "
            "PERIODIC_GRAPH or an archive"
        )
    except InputError as error:
        raise InputError(f"the record on line {record.line} of {quoted(path)}: {error}") from None


def _key_rows(lines: list[Line]) -> list[Line]:
    """An archive's key, cut into one row for each edge."""
    d, *words = [word for _, words in lines for word in words] or [""]
    if d not in list("12345") or not words or len(words) % (size := int(d) + 2):
        raise InputError("it needs a key: a dimension d from 1 to 5, then d + 2 numbers an edge")
    return [(lines[0][0], words[i : i + size]) for i in range(0, len(words), size)]


def _words(parts: list[str]) -> list[str]:
    return " ".join(parts).replace(",", " ").replace(";", " ").split()


def _name(rest: list[str]) -> str:
    return " ".join(" ".join(rest).strip().strip('"').split())
