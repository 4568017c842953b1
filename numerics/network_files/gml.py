"""A network from a GML file: nested lists of keys and values, as Himsolt's report defines them."""

import re
from pathlib import Path

from ...theory.errors import InputError, quoted
from ..networks.finite import FiniteGraph
from .named_graph import NAME_KEYS, NamedGraph, malformed, unescaped

MAX_DEPTH = 100
_GAP = r"\s*+(?:#[^\n]*+\s*+)*+"
_KEY = r"[^\W\d][\w.-]*+"
# A string has no escapes but entities, and may span lines. The rest are numbers and bare words.
_SCALAR = r'"[^"]*+"|[^\s\[\]"]++'
# Each step is a key with its value or an opening bracket, a closing bracket, the end, or a fault.
_STEP = re.compile(rf"{_GAP}(?:({_KEY}){_GAP}({_SCALAR}|\[)|(\]|\Z)|(.))")
_OPENING = re.compile(
    rf"(?:{_GAP}{_KEY}{_GAP}(?:{_SCALAR})(?=\s)){{0,50}}?{_GAP}(?i:graph){_GAP}\["
    r"|(?s:.{0,20000}?)(?m:^)[ \t]*graph\s*\["
)
_WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,18}(\.0*)?")
_SINGLE_KEYS = {"id", "source", "target"}
_PLAIN_EDGE_KEYS = _SINGLE_KEYS | {"directed", "key"}


def is_gml(text: str) -> bool:
    return bool(_OPENING.match(text))


def read_gml(path: Path, text: str, name: str) -> FiniteGraph:
    """Read the one graph of a GML file. networkx's reader is slower, and refuses valid files."""
    listed = NamedGraph(path)
    open_lists: list[tuple[str, dict[str, str]]] = []
    values: dict[str, str] = {}
    graphs = 0
    for step in _STEP.finditer(text):
        key, value, closing, fault = step.groups()
        if key:
            key = key.lower()
            if key in values and key in _SINGLE_KEYS and len(open_lists) == 2:
                raise _fault(path, step, f"a second {key}")
            values[key] = value
            if value == "[":
                open_lists.append((key, values))
                values = {}
                if len(open_lists) > MAX_DEPTH:
                    raise _fault(path, step, "it is nested too deep")
                if key == "graph" and (graphs := graphs + 1) > 1:
                    raise InputError(f"{quoted(path)} must be GML with exactly one graph")
        elif fault:
            raise _fault(path, step, "expected a key and its value")
        elif closing:
            if not open_lists:
                raise _fault(path, step, "a ] closes nothing")
            kind, outer = open_lists.pop()
            if len(open_lists) == 1 and open_lists[0][0] == "graph":
                if kind == "edge":
                    _add_edge(listed, values)
                elif kind == "node":
                    _add_node(listed, values)
            elif kind == "graph":
                listed.directed |= _is_set(values.get("directed"))
            elif kind in ("node", "edge") and values.keys() & _SINGLE_KEYS:
                raise _fault(path, step, f"this {kind} does not stand directly in the graph")
            values = outer
    if open_lists:
        raise malformed(path, "GML", f"it ends before the ] of its {quoted(open_lists[-1][0])}")
    return listed.graph(name)


def _add_node(listed: NamedGraph, values: dict[str, str]) -> None:
    vertex = listed.add_vertex(_id(values.get("id")))
    for key in NAME_KEYS:
        if values.get(key, "[") != "[":
            listed.names[key][vertex] = _text(values[key])
    if _is_set(values.get("isgroup")):  # yEd's frames
        listed.groups.add(vertex)


def _add_edge(listed: NamedGraph, values: dict[str, str]) -> None:
    listed.add_edge(_id(values.get("source")), _id(values.get("target")))
    if len(values) > 2:
        listed.directed |= _is_set(values.get("directed"))
        listed.weighted |= not values.keys() <= _PLAIN_EDGE_KEYS


def _id(value: str | None) -> str | None:
    """Ids are integers, so 7, 07 and 7.0 are one id. Gephi also writes text."""
    if value is None or value == "[":
        return None
    if value.isdigit() and value[0] != "0":
        return value
    if _WHOLE_NUMBER.fullmatch(value):
        return str(int(value.partition(".")[0]))
    return _text(value)


def _text(value: str) -> str:
    return unescaped(value.strip('"'))


def _is_set(flag: str | None) -> bool:
    return flag is not None and _text(flag).lower() in ("1", "true")


def _fault(path: Path, step: re.Match[str], cause: str) -> InputError:
    text, position = step.string, step.end() - 1
    line = text.count("\n", 0, position) + 1
    start = max(text.rfind("\n", 0, position) + 1, position - 30)
    shown = text[start : position + 30].partition("\n")[0].strip()
    return malformed(path, "GML", f"line {line}, {quoted(shown)}: {cause}")
