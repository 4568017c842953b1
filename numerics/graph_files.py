"""A network from a file, whose format is told by its content and not by its name."""

import re
from pathlib import Path

from ..theory.errors import InputError, quoted
from .files import decoded, read_bytes
from .finite import FiniteGraph
from .gml import is_gml, read_gml
from .graph_xml import is_xml, read_xml
from .matrix_market import is_matrix_market, read_matrix_market
from .node_link import is_json, read_node_link
from .pajek import is_pajek, read_pajek

MAX_MEGABYTES = 1000
# Each format that announces itself: the test for it, and its reader. The first that fits is used.
_TEXT_FORMATS = (
    (is_matrix_market, read_matrix_market),
    (is_json, read_node_link),
    (is_gml, read_gml),
    (is_pajek, read_pajek),
)
_UNREAD = {
    r"\s*(strict\s+)?(di)?graph\b[^\n]*\s*\{": "Graphviz",
    r"(?i)\s*(dl\s+n\s*=|nodedef>)": "DL or GDF",
    r"(?:c\b.*\n)*p (edge|col|sp) [0-9]": "DIMACS",
    r"(?ms)# \S+\n.*?^(\S+) \S+$.*^# \1$": "LGL",
    r"(?s).{257}ustar": "a tar archive",
}


def read_graph(file: str | Path) -> FiniteGraph:
    """An edge list, Matrix Market, GML, GraphML, GEXF or Pajek, gzipped or not. Labels are text."""
    path = Path(file)
    data, name = read_bytes(path, MAX_MEGABYTES), repr(path.name)[1:-1]
    if is_xml(data):
        return read_xml(path, data, name)
    text = decoded(data, path)
    del data
    for fits, read in _TEXT_FORMATS:
        if fits(text):
            return read(path, text, name)
    head = text[:20_000]
    for pattern, kind in _UNREAD.items():
        if re.match(pattern, head):
            raise InputError(f"{quoted(path)} is {kind}; give an edge list, GraphML or GML")
    if ".adjlist" in path.suffixes:
        raise InputError(f"{quoted(path)} is an adjacency list; list one edge in each row")
    from .edge_list import read_edge_list

    return read_edge_list(path, text, name)
