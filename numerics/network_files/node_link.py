"""A network from node-link JSON, as networkx, d3, vis.js and Cytoscape.js write it."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from ...theory.errors import InputError, quoted
from ..networks.finite import FiniteGraph
from .named_graph import NAME_KEYS, NamedGraph, malformed

_OPENING = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{"])')
_LIST = re.compile(r'[{,]\s*"(nodes|links|edges)"\s*:\s*\[')
_ID_KEYS = ("id", "key")
_PLAIN_LINK_KEYS = {"source", "target", "from", "to", "id", "key", "index"}

Record = dict[str, object]


def is_json(text: str) -> bool:
    """Also with a comment or code in front, which is then refused and not taken for a table."""
    return bool(_OPENING.match(text) or _LIST.search(text, 0, 20_000))


def read_node_link(path: Path, text: str, name: str) -> FiniteGraph:
    """Read an object with `nodes`, and with `links` or `edges` that give their ids or places."""
    try:
        return _listed(path, json.loads(text)).graph(name)
    except InputError:
        raise
    except RecursionError:
        raise malformed(path, "JSON", "it is nested too deep") from None
    except ValueError as error:
        raise malformed(path, "JSON", error) from None


def _listed(path: Path, document: object) -> NamedGraph:
    settings, nodes, links = _parts(path, document)
    listed = NamedGraph(path, directed=settings.get("directed") is True)
    records = [_record(node) for node in nodes]
    id_key = next((key for key in _ID_KEYS if any(key in node for node in records)), None)
    ends: list[object] = []
    for link in map(_record, links):
        ends += link.get("source", link.get("from")), link.get("target", link.get("to"))
        if not link.keys() <= _PLAIN_LINK_KEYS:
            listed.weighted = True
    # d3's simulation puts the nodes themselves in the place of a link's ends.
    ends = [end.get(id_key or "index") if isinstance(end, dict) else end for end in ends]
    if id_key is None and any(isinstance(end, str) for end in ends):
        id_key = "name"
    given_ids = [node.get(id_key) for node in records] if id_key else list(range(len(records)))
    for node, given in zip(records, given_ids, strict=True):
        vertex = listed.add_vertex(_text(given))
        for key in NAME_KEYS:
            if label := _text(node.get(key)):
                listed.names[key][vertex] = label
    ids, texts = list(listed.ids), list(map(_text, ends))
    if places := _places(ends, given_ids):
        if not listed.ids.keys().isdisjoint(texts) and texts != [ids[i] for i in places]:
            raise InputError(
                f"the links of {quoted(path)} may give the ids of nodes or their places in the "
                "list; make each source and target equal to a node's id"
            )
        texts = [ids[i] for i in places]
    for source, target in zip(texts[::2], texts[1::2], strict=True):
        listed.add_edge(source, target)
    return listed


def _parts(path: Path, document: object) -> tuple[Record, list[object], list[object]]:
    """The top object, its nodes and its links."""
    if isinstance(document, dict):
        elements = document.get("elements", document)  # Cytoscape.js
        if isinstance(elements, dict):
            nodes = elements.get("nodes")
            links = [elements[key] for key in ("links", "edges") if key in elements]
            if isinstance(nodes, list) and len(links) == 1 and isinstance(links[0], list):
                return document, nodes, links[0]
    raise InputError(
        f"{quoted(path)} is JSON, but not a node-link graph: that is an object with a list "
        "`nodes` and one list `links` or `edges`, as from networkx's node_link_data"
    )


def _record(item: object) -> Record:
    """A node or a link as an object. A node may be given by its id alone."""
    if not isinstance(item, dict):
        return {"id": item}
    inner = item.get("data")  # Cytoscape.js
    if isinstance(inner, dict) and item.keys().isdisjoint(("id", "name", "source", "from")):
        return inner
    return item


def _places(ends: list[object], ids: Sequence[object]) -> list[int]:
    """The ends as places in the list of nodes, if they can be that and are not all ids."""
    places = [end for end in ends if type(end) is int and 0 <= end < len(ids)]
    numeric_ids = {given for given in ids if isinstance(given, int | float)}
    if len(places) < len(ends) or numeric_ids.issuperset(places):
        return []
    return places


def _text(value: object) -> str | None:
    """An id or a name as a label. networkx writes a tuple as a list, and JSON's 7.0 is 7."""
    if isinstance(value, str):
        value.encode()  # JSON can spell half of a character, which could not be written again.
        return value
    if value is None or isinstance(value, dict):
        return None
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(_tupled(value))


def _tupled(value: object) -> object:
    return tuple(map(_tupled, value)) if isinstance(value, list) else value
