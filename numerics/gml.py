"""A network from a GML file."""

import re
from pathlib import Path

from .finite import FiniteGraph
from .named_graph import assembled, malformed

_GML = re.compile(r"(?m)^(?:[^#\n]*[\"0-9]\s)?[ \t]*graph\s*\[")
_GML_NUMBER = (
    r'("[^"]*")|\b((?:label|name)\s+(?=[-+0-9])|\w+[ \t]+(?=[-+]?(?:Inf|NaN)\b))([^\s\]]+)'
)


def is_gml(text: str) -> bool:
    return bool(_GML.search(text[:20_000]))


def read_gml(path: Path, text: str, name: str) -> FiniteGraph:
    import networkx as nx

    # networkx refuses a repeated edge unless the file declares a multigraph, reads 007 as 7,
    # and knows no Inf.
    text = _GML.sub(r"\g<0> multigraph 1 ", text, count=1)
    text = re.sub(_GML_NUMBER, _quote_number, text)
    try:
        graph = nx.parse_gml(text, label="id")
    except (
        nx.NetworkXError,
        RecursionError,
        TypeError,
        ValueError,
        AttributeError,
        LookupError,
    ) as error:
        raise malformed(path, "GML", error) from None
    names = {str(v): data.get("label", data.get("name")) for v, data in graph.nodes(data=True)}
    weighted = any(set(data) - {"id"} for *_, data in graph.edges(data=True))
    edges = [(str(u), str(v)) for u, v in graph.edges()]
    return assembled(path, name, names, edges, graph.is_directed(), weighted)


def _quote_number(match: re.Match[str]) -> str:
    return match[1] or f'{match[2]}"{match[3]}"'
