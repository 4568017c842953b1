"""A network from a Pajek file or project.

networkx misreads lists of neighbours, unlisted vertices and repeated labels.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...theory.errors import InputError, quoted
from ..networks.finite import FiniteGraph
from .named_graph import NamedGraph, malformed, numbered_vertices, unescaped

_VERTICES = re.compile(r"(?im)^[ \t]*\*vertices\s")
_HEADING = re.compile(r"\n[^\S\n]*(\*[^\n]*)")
_PAIRS = ("*edges", "*arcs", "*links")
_LISTS = ("*edgeslist", "*arcslist")
# A project file holds these beside its network, and each has a *Vertices line of its own.
_ATTACHMENTS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
_CLOSING_QUOTE = re.compile(r'(?<!\\)"(?=\s|$)')


@dataclass
class _Section:
    """A heading such as `*Vertices 4` and the text below it. `line` is the one being read."""

    heading: str
    body: str
    number: int
    line: str = field(init=False)
    kind: str = field(init=False)

    def __post_init__(self) -> None:
        self.line = self.heading
        self.kind = self.heading.replace(":", " ").lower().split()[0]

    def rows(self) -> Iterator[list[str]]:
        for number, line in enumerate(self.body.split("\n"), self.number):
            if (words := line.split()) and words[0][0] not in "%#":
                self.number, self.line = number, line
                yield words


class _Fault(Exception):
    """The line that is being read breaks the format's rules."""


def is_pajek(text: str) -> bool:
    return bool(_VERTICES.search(text, 0, 20_000))


def read_pajek(path: Path, text: str, name: str) -> FiniteGraph:
    """Read the one network of a Pajek file, with the edges of all its relations."""
    listed, first_mode = NamedGraph(path), None
    for section in _network_sections(text):
        try:
            if section.kind == "*vertices":
                if first_mode is not None:
                    raise _Fault("a second network begins here; give each a file of its own")
                first_mode = _read_vertices(listed, section)
            elif section.kind in _PAIRS + _LISTS:
                _read_edges(listed, section)
            elif section.kind == "*matrix" and first_mode is not None:
                _read_matrix(listed, section, first_mode)
            elif next(section.rows(), None):
                raise _Fault(f"not understood under {quoted(section.kind)}")
        except InputError:
            raise
        except (_Fault, ValueError, IndexError) as error:
            cause = error if isinstance(error, _Fault) else "expected numbers"
            where = f"line {section.number}, {quoted(section.line)}"
            raise malformed(path, "Pajek", f"{where}: {cause}") from None
    return listed.graph(name)


def _network_sections(text: str) -> Iterator[_Section]:
    title, *parts = _HEADING.split("\n" + text)
    number, attached = title.count("\n") + 1, False
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        section = _Section(heading, body, number)
        number += body.count("\n") + 1
        if section.kind in _ATTACHMENTS:
            attached = True
        elif attached and section.kind == "*vertices":
            attached = False
        else:
            attached = False
            yield section


def _read_vertices(listed: NamedGraph, section: _Section) -> int:
    """Return the size of the first mode of a two-mode network, and otherwise 0."""
    _, count, *rest = section.heading.split()
    for vertex in numbered_vertices(int(count), listed.path):
        listed.add_vertex(vertex)
    first_mode = int(rest[0]) if rest and rest[0].isdecimal() else 0
    if first_mode > len(listed.ids):
        raise _Fault("the first mode has more vertices than the network")
    labels = listed.names["label"]
    for words in section.rows():
        vertex = str(int(words[0]))
        if vertex not in listed.ids:
            raise _Fault(f"vertices are numbered from 1 to {len(listed.ids):,}")
        if vertex in labels:
            raise _Fault("this vertex was listed before; is a line such as *Edges missing?")
        labels[vertex] = _label(section.line.strip().removeprefix(words[0]).lstrip())
    return first_mode


def _label(text: str) -> str:
    """The first word or quoted text. Coordinates and attributes, also quoted ones, may follow."""
    if not text.startswith('"'):
        return unescaped(text.split()[0]) if text else ""
    if (first := text.find('"', 1)) < 0:
        raise _Fault('its " is not closed')
    # networkx does not escape quotes inside a label, so the closing one is the first that ends a
    # word and leaves the later ones in pairs.
    end, later = first, text.count('"', 1)
    previous = 1
    for quote in _CLOSING_QUOTE.finditer(text, 1):
        later -= text.count('"', previous, quote.end())
        previous = quote.end()
        if later % 2 == 0:
            end = quote.start()
            break
    return unescaped(text[1:end].replace('\\"', '"'))


def _read_edges(listed: NamedGraph, section: _Section) -> None:
    ends, before = listed.ends, len(listed.ends)
    is_list = section.kind in _LISTS
    for words in section.rows():
        if words[0].endswith(":"):  # the number of a relation
            del words[0]
        source = str(int(words[0]))
        if is_list:
            for word in words[1:]:
                ends += source, str(abs(int(word)))
        else:
            ends += source, str(int(words[1]))
            if words[2:] not in ([], ["1"], ["1.0"]):
                listed.weighted = True
    # Pajek writes the heading *Arcs also above no arcs.
    if section.kind.startswith("*arcs") and len(ends) > before:
        listed.directed = True


def _read_matrix(listed: NamedGraph, section: _Section, first_mode: int) -> None:
    """A row may be wrapped over several lines. In two modes, the columns are the second mode."""
    height, width = first_mode or len(listed.ids), len(listed.ids) - first_mode
    arcs: set[tuple[int, int]] = set()
    row, filled = 0, 0
    for words in section.rows():
        if filled + len(words) > width:
            raise _Fault(f"a row of the matrix must have {width:,} entries")
        for column, entry in enumerate(map(float, words), first_mode + filled + 1):
            if entry != 0:
                arcs.add((row + 1, column))
                listed.weighted |= entry != 1
        filled += len(words)
        if filled == width:
            row, filled = row + 1, 0
    if row != height or filled:
        raise _Fault(f"its matrix has {row:,} rows, and needs {height:,}")
    symmetric = all((v, u) in arcs for u, v in arcs)
    listed.directed |= not symmetric and not first_mode
    for u, v in arcs:
        if u <= v or not symmetric:  # The two halves of a symmetric matrix are no repeats.
            listed.add_edge(str(u), str(v))
