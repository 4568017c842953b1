"""A network from a file, whose format is told by its content and not by its name."""

import html
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from ..theory.errors import InputError, quoted
from .files import decoded, read_bytes, visible
from .finite import DIRECTED, MAX_VERTICES, WEIGHTED, FiniteGraph, matrix_listing

MAX_MEGABYTES = 1000
_XML = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*<(\?xml|!--|!DOCTYPE|graphml|gexf)")
_GML = re.compile(r"(?m)^(?:[^#\n]*[\"0-9]\s)?[ \t]*graph\s*\[")
_GML_NUMBER = (
    r'("[^"]*")|\b((?:label|name)\s+(?=[-+0-9])|\w+[ \t]+(?=[-+]?(?:Inf|NaN)\b))([^\s\]]+)'
)
_UNREAD = {
    r"\s*(\{\s*\"|\[\s*[\[{\"])": "JSON",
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
    if _XML.match(data[:1000].replace(b"\0", b"")):
        return _xml(path, data, name)
    text = decoded(data, path)
    del data
    head = text[:20_000]
    if re.match(r"(?i)\s*%+ ?MatrixMarket", head):
        return _matrix_market(path, text, name)
    if re.search(r"(?im)^[ \t]*\*vertices\s", head):
        return _pajek(path, text, name)
    if _GML.search(head):
        return _gml(path, text, name)
    for pattern, kind in _UNREAD.items():
        if re.match(pattern, head):
            raise InputError(f"{quoted(path)} is {kind}; give an edge list, GraphML or GML")
    if ".adjlist" in path.suffixes:
        raise InputError(f"{quoted(path)} is an adjacency list; list one edge in each row")
    from .edge_list import read_edge_list

    return read_edge_list(path, text, name)


def _matrix_market(path: Path, text: str, name: str) -> FiniteGraph:
    from scipy import io as formats
    from scipy.sparse import coo_array

    banner, _, rest = text.lstrip().partition("\n")
    # Network Repository writes the banner with one %, and SciPy wants no comment among entries.
    rows = re.sub(r"\n\s*(%.*)?(?=\n)", "", f"\n{rest}\n")
    content = f"%%MatrixMarket {' '.join(banner.lstrip('% ').lower().split()[1:])}{rows}".encode()
    try:
        height, width, entries, *_ = formats.mminfo(io.BytesIO(content))
        if max(height, width) > MAX_VERTICES or entries > len(content):
            raise ValueError("its size line is past the limit, or promises more than it holds")
        matrix = coo_array(formats.mmread(io.BytesIO(content)))
    except (ValueError, OverflowError, IndexError) as error:
        raise _malformed(path, "Matrix Market", error) from None
    vertices, ends, notes = matrix_listing(matrix)
    return FiniteGraph.listed(name, [str(v + 1) for v in vertices], ends, notes)


def _gml(path: Path, text: str, name: str) -> FiniteGraph:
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
        raise _malformed(path, "GML", error) from None
    names = {str(v): data.get("label", data.get("name")) for v, data in graph.nodes(data=True)}
    weighted = any(set(data) - {"id"} for *_, data in graph.edges(data=True))
    edges = [(str(u), str(v)) for u, v in graph.edges()]
    return _assembled(path, name, names, edges, graph.is_directed(), weighted)


def _quote_number(match: re.Match[str]) -> str:
    return match[1] or f'{match[2]}"{match[3]}"'


def _xml(path: Path, data: bytes, name: str) -> FiniteGraph:
    """GraphML and GEXF. networkx would refuse mixed directions, and data that is not needed."""
    try:
        root = ElementTree.fromstring(data.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise _malformed(path, "XML", error) from None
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
    return _assembled(path, name, names, pairs, bool(ways & {"directed", "true"}), weighted)


def _pajek(path: Path, text: str, name: str) -> FiniteGraph:
    """networkx misreads lists of neighbours, unlisted vertices and repeated labels."""
    names: dict[str, str | None] = {}
    edges: list[tuple[str, str]] = []
    section, sections, row, first_mode, weighted = "", [], 0, 0, False
    for number, line in enumerate(text.split("\n"), 1):
        if not (words := line.split()) or words[0][0] in "%#":
            continue
        words = words[len(words) > 1 and words[0].endswith(":") :]  # the number of a relation
        try:
            if words[0][0] == "*":
                sections.append(section := words[0].lower())
                row = 0
                if names and section in ("*partition", "*vector", "*permutation", "*cluster"):
                    break
                if section == "*vertices":
                    if names or int(words[1]) > MAX_VERTICES:
                        raise ValueError("a second network, or too many vertices")
                    names = dict.fromkeys(map(str, range(1, int(words[1]) + 1)))
                    first_mode = int(words[2]) if words[2:] and words[2].isdecimal() else 0
            elif section == "*vertices":
                if (vertex := str(int(words[0]))) not in names:
                    raise ValueError("a vertex beyond the stated number")
                label = re.match(r'\s*\S+\s*(?:"(.*?)"(?=\s+[-\d]|\s*$)|"(.*?)"|(\S*))', line)
                names[vertex] = html.unescape("".join(label.groups("")) if label else "")
            elif section in ("*edges", "*arcs"):
                edges.append((str(int(words[0])), str(int(words[1]))))
                weighted |= words[2:] not in ([], ["1"], ["1.0"])
            elif section in ("*edgeslist", "*arcslist"):
                edges += [(str(int(words[0])), str(abs(int(word)))) for word in words[1:]]
            elif section == "*matrix" and len(words) == len(names) - first_mode:
                row, entries = row + 1, list(map(float, words))
                edges += [(str(row), str(k)) for k, x in enumerate(entries, first_mode + 1) if x]
                weighted |= not set(entries) <= {0, 1}
            elif names:
                raise ValueError(f"not understood under {quoted(section)}")
        except (ValueError, IndexError) as error:
            cause = (
                "expected numbers" if "literal" in str(error) or "index" in str(error) else error
            )
            raise _malformed(path, "Pajek", f"line {number}, {quoted(line)}: {cause}") from None
    directed = any(section.startswith("*arcs") for section in sections)
    if sections[-1] == "*matrix":
        if row != (first_mode or len(names)):
            raise _malformed(path, "Pajek", f"its matrix has {row} rows")
        directed |= not first_mode and set(edges) != {(v, u) for u, v in edges}
    return _assembled(path, name, names, edges, directed, weighted)


def _assembled(
    path: Path,
    name: str,
    names: Mapping[str, Any],
    edges: Sequence[tuple[Any, Any]],
    directed: bool,
    weighted: bool,
) -> FiniteGraph:
    """Vertices go by their names if those tell them apart, and otherwise by their ids."""
    index = {v: i for i, v in enumerate(names)}
    try:
        ends = np.array([index[end] for edge in edges for end in edge], np.int64).reshape(-1, 2)
    except KeyError as error:
        end = quoted(error.args[0])
        raise InputError(f"an edge of {quoted(path)} ends at {end}, which it never lists") from None
    ids = list(names)
    labels = [visible(str(text or v)) for v, text in names.items()]
    notes = [DIRECTED] * directed + [WEIGHTED] * weighted
    if len(set(labels)) < len(labels):
        labels = ids
        notes.append("Some vertices share a name, so all go by their ids.")
    # An id also finds its vertex, unless it could be mistaken for another's name.
    renamed = {v: label for v, label in zip(ids, labels, strict=True) if v != label}
    aliases = renamed if renamed.keys().isdisjoint(labels) else None
    return FiniteGraph.listed(name, labels, ends, notes, aliases)


def _malformed(path: Path, kind: str, cause: object) -> InputError:
    reason = "it is nested too deep" if isinstance(cause, RecursionError) else str(cause)
    return InputError(f"{quoted(path)} is not valid {kind}: {repr(reason[:200])[1:-1]}")
