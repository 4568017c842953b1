"""A network from a GraphML or GEXF file.

networkx would refuse mixed directions and data that is not needed, and skip nested graphs.
"""

import re
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from ...theory.errors import InputError, quoted
from ..networks.finite import FiniteGraph
from .named_graph import NAME_KEYS, NamedGraph, malformed

_OPENING = re.compile(
    rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*<(\?xml|!--|!DOCTYPE|([\w.-]+:)?(graphml|gexf)\b)"
)
_REFUSED = {
    "hyperedge": "has hyperedges, and an edge must have two ends",
    "locator": "keeps a part of its graph in another file",
}
_DIRECTED = ("directed", "true", "1")
_UNDIRECTED = ("undirected", "mutual", "false", "0")


def is_xml(data: bytes) -> bool:
    return bool(_OPENING.match(data[:1000].replace(b"\0", b"")))


def read_xml(path: Path, data: bytes, name: str) -> FiniteGraph:
    """Read the one graph of a GraphML or GEXF file, with any graphs that are nested in it."""
    try:
        root = fromstring(data.lstrip())
    except (ParseError, ValueError, LookupError) as error:
        raise malformed(path, "XML", error) from None
    graphs = [child for child in root if _local(child.tag) == "graph"]
    if _local(root.tag) not in ("graphml", "gexf") or len(graphs) != 1:
        raise InputError(f"{quoted(path)} must be GraphML or GEXF with exactly one graph")
    listed, name_keys = NamedGraph(path), _name_keys(root)
    # Only the elements that give structure are entered, since data may hold any XML.
    containers = [(graphs[0], False)]
    for container, directed in containers:
        if default := container.get("edgedefault") or container.get("defaultedgetype"):
            directed = default in _DIRECTED
        for element in container:
            kind = _local(element.tag)
            if kind == "edge":
                _add_edge(listed, element, directed)
            elif kind == "node":
                _add_node(listed, element, name_keys)
            elif kind in _REFUSED:
                raise InputError(f"{quoted(path)} {_REFUSED[kind]}")
            elif kind not in ("graph", "nodes", "edges"):
                continue
            if len(element):
                containers.append((element, directed))
    return listed.graph(name)


def _name_keys(root: Element) -> dict[str | None, str]:
    """Which of GraphML's data keys name a node. networkx declares one for each type of value."""
    meanings: dict[str | None, str] = {key: key for key in NAME_KEYS}
    for key in root:
        if _local(key.tag) == "key" and key.get("for", "all") in ("node", "all"):
            meanings[key.get("id")] = key.get("attr.name", key.get("id", "")).lower()
    return {key: meaning for key, meaning in meanings.items() if meaning in NAME_KEYS}


def _add_node(listed: NamedGraph, node: Element, name_keys: dict[str | None, str]) -> None:
    vertex = listed.add_vertex(node.get("id"))
    labels = listed.names["label"]
    if label := node.get("label"):
        labels[vertex] = label
    drawn = []
    for child in node:
        kind = _local(child.tag)
        if kind in ("graph", "nodes"):
            listed.groups.add(vertex)
        elif kind == "data" and len(child):
            drawn += [text.text for text in child.iterfind(".//{*}NodeLabel") if text.text]
        elif kind == "data" and child.text and (key := name_keys.get(child.get("key"))):
            listed.names[key][vertex] = child.text
    # yEd keeps a node's text with its drawing.
    shown = next(filter(str.strip, drawn), None)
    if shown and not any(vertex in names for names in listed.names.values()):
        labels[vertex] = shown


def _add_edge(listed: NamedGraph, edge: Element, directed: bool) -> None:
    given = edge.attrib
    listed.add_edge(given.get("source"), given.get("target"))
    way = given.get("type") or given.get("directed")
    if way in _DIRECTED or (directed and way not in _UNDIRECTED):
        listed.directed = True
    if len(edge) or "weight" in given:
        listed.weighted = True


@lru_cache(maxsize=100)
def _local(tag: str) -> str:
    """An element's name without its namespace."""
    return tag.rpartition("}")[2]
