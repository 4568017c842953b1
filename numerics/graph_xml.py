"""A network from a GraphML or GEXF file."""

import re
from pathlib import Path
from xml.etree import ElementTree

from ..theory.errors import InputError, quoted
from .finite import FiniteGraph
from .named_graph import assembled, malformed

_XML = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*<(\?xml|!--|!DOCTYPE|graphml|gexf)")


def is_xml(data: bytes) -> bool:
    return bool(_XML.match(data[:1000].replace(b"\0", b"")))


def read_xml(path: Path, data: bytes, name: str) -> FiniteGraph:
    """GraphML and GEXF. networkx would refuse mixed directions, and data that is not needed."""
    try:
        root = ElementTree.fromstring(data.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise malformed(path, "XML", error) from None
    space, kind = root.tag[: root.tag.find("}") + 1], root.tag.rpartition("}")[2]
    if kind not in ("graphml", "gexf") or len(graphs := root.findall(space + "graph")) != 1:
        raise InputError(f"{quoted(path)} must be GraphML or GEXF with exactly one graph")
    if next(root.iter(space + "hyperedge"), None) is not None:
        raise InputError(f"{quoted(path)} has hyperedges, and an edge must have two ends")
    keys = {
        key.get("attr.name", "").lower(): key.get("id")
        for key in root.iterfind(space + "key")
        if key.get("for", "all") in ("node", "all")
    }
    key, names = keys.get("label", keys.get("name", "label")), {}
    for node in root.iter(space + "node"):
        if (node_id := node.get("id")) is None or node_id in names:
            raise InputError(f"{quoted(path)} has a node with no id, or twice: {quoted(node_id)}")
        given = (child.text for child in node if child.get("key") == key)
        names[node_id] = node.get("label") or next(given, None) or node.findtext(".//{*}NodeLabel")
    edges = list(root.iter(space + "edge"))
    ways = {graphs[0].get("edgedefault"), graphs[0].get("defaultedgetype")}
    ways |= {edge.get("type") or edge.get("directed") for edge in edges}
    weighted = any(len(edge) or "weight" in edge.attrib for edge in edges)
    pairs = [(edge.get("source"), edge.get("target")) for edge in edges]
    return assembled(path, name, names, pairs, bool(ways & {"directed", "true"}), weighted)
