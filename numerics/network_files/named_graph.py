"""What the readers of formats that list their vertices share: ids, names, notes and messages."""

import re
import sys
from dataclasses import dataclass, field
from html.entities import html5
from pathlib import Path

import numpy as np

from ...theory.errors import InputError, quoted
from ..core import memory
from ..files.text import visible
from ..networks.finite import DIRECTED, MAX_VERTICES, WEIGHTED, FiniteGraph, counted

# The attributes that may name a vertex, in order of preference.
NAME_KEYS = ("label", "name")
_BYTES_PER_VERTEX = 300
_ENTITY = re.compile(r"&(?:#([0-9]{1,7});|#[xX]([0-9a-fA-F]{1,6});|(\w+;))")
_SURROGATES = range(0xD800, 0xE000)


@dataclass
class NamedGraph:
    """A network as a file lists it, which a reader fills in.

    `ids` gives each vertex's place in the list, and `names` the text that each of `NAME_KEYS` has
    for some ids. `ends` holds two ids for each edge. `groups` are nodes that contain other nodes.
    """

    path: Path
    ids: dict[str, int] = field(default_factory=dict)
    names: dict[str, dict[str, str]] = field(default_factory=lambda: {k: {} for k in NAME_KEYS})
    ends: list[str] = field(default_factory=list)
    groups: set[str] = field(default_factory=set)
    directed: bool = False
    weighted: bool = False

    def add_vertex(self, vertex: str | None) -> str:
        if vertex is None:
            raise InputError(f"{quoted(self.path)} has a node with no id")
        if vertex in self.ids:
            raise InputError(f"{quoted(self.path)} lists the node {quoted(vertex)} twice")
        self.ids[vertex] = len(self.ids)
        return vertex

    def add_edge(self, source: str | None, target: str | None) -> None:
        if source is None or target is None:
            number = len(self.ends) // 2 + 1
            raise InputError(f"edge {number:,} of {quoted(self.path)} lacks a source or a target")
        self.ends += source, target

    def graph(self, name: str) -> FiniteGraph:
        """Vertices go by their names if those tell them apart, and otherwise by their ids."""
        notes = []
        if self.directed:
            notes.append(DIRECTED)
        if self.weighted:
            notes.append(WEIGHTED)
        ids = self.ids
        if self.groups and (frames := self.groups.difference(self.ends)):
            ids = {v: i for i, v in enumerate(v for v in ids if v not in frames)}
            notes.append(f"{counted(len(frames), 'node')} left out for only grouping others.")
        try:
            ends = np.fromiter(map(ids.__getitem__, self.ends), np.int64).reshape(-1, 2)
        except KeyError as error:
            raise InputError(
                f"an edge of {quoted(self.path)} ends at {quoted(error.args[0])}, "
                "which it never lists"
            ) from None
        labels = self._distinct_labels(list(ids))
        if labels is None:
            labels = list(ids)
            notes.append("Some vertices share a name, so all go by their ids.")
        # An id also finds its vertex, unless it could be mistaken for another's name.
        renamed = {v: label for v, label in zip(ids, labels, strict=True) if v != label}
        aliases = renamed if renamed.keys().isdisjoint(labels) else None
        return FiniteGraph.listed(name, labels, ends, notes, aliases)

    def _distinct_labels(self, ids: list[str]) -> list[str] | None:
        namings = [names for names in self.names.values() if names]
        # A vertex with no label goes by its name. If labels repeat, the names alone may do.
        if len(namings) > 1:
            namings[0] = namings[1] | namings[0]
        for names in namings or [{}]:
            labels = [visible(names.get(v, "")) or visible(v) for v in ids]
            if len(set(labels)) == len(labels):
                return labels
        return None


def numbered_vertices(count: int, path: Path) -> list[str]:
    """The labels 1 to `count`. A file of one line can ask for more than the memory holds."""
    if count > MAX_VERTICES:
        raise InputError(
            f"{quoted(path)} states too many vertices; a graph may have {MAX_VERTICES:,} at most"
        )
    if count * _BYTES_PER_VERTEX > memory.available():
        raise InputError(f"{quoted(path)} states {count:,} vertices, too many for the free memory")
    return list(map(str, range(1, count + 1)))


def unescaped(text: str) -> str:
    """Replace entities such as &amp; and &#233;. Unlike in HTML, each needs its semicolon."""
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    decimal, hexadecimal, name = entity.groups()
    if name:
        return html5.get(name, entity[0])
    code = int(decimal) if decimal else int(hexadecimal, 16)
    return entity[0] if code > sys.maxunicode or code in _SURROGATES else chr(code)


def malformed(path: Path, kind: str, cause: object) -> InputError:
    """Say that a file breaks its format's rules. The cause may hold text from the file."""
    reason = "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(cause)[:200])
    return InputError(f"{quoted(path)} is not valid {kind}: {reason}")
