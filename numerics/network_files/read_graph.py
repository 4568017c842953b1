"""A network from a file, whose format is told by its content and not by its name."""

import re
from pathlib import Path

from ...theory.errors import InputError, quoted
from ..files.unpacking import decoded, is_workbook, read_bytes
from ..networks.finite import FiniteGraph
from .gml import is_gml, read_gml
from .graph_xml import is_xml, read_xml
from .matrix_market import is_matrix_market, read_matrix_market
from .node_link import is_json, read_node_link
from .pajek import is_pajek, read_pajek
from .table_options import Columns, TableOptions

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
    r"(?:[0-9]+ [^0-9\s].*\n)+#\n[0-9]+ [0-9]": "in the Trivial Graph Format",
    r"(?s).{257}ustar": "a tar archive",
}


def read_graph(
    file: str | Path,
    *,
    layout: str | None = None,
    columns: Columns | None = None,
    header: bool | None = None,
    missing: str | None = None,
) -> FiniteGraph:
    """Read a network from a table, Matrix Market, GML, GraphML, GEXF, Pajek or node-link JSON.

    The keywords are for a table. They are needed only if it can be read in several ways, and the
    error then shows each way.

    Parameters
    ----------
    file
        Its format is told from its content. It may be a workbook, or gzip, bz2, xz or zip.
    layout
        "edges", "matrix", "adjacency" (each row is a vertex and its neighbours), or "rows" (two
        rows, with one edge in each column).
    columns
        The two columns that hold the ends of the edges, by name or by number from 1.
    header
        Whether the table's first row is a header.
    missing
        The words that stand for a missing end, such as "NA" or "NA,unknown". An empty cell then
        does too, and with "" nothing else does.

    Returns
    -------
    FiniteGraph
        Its labels are text, and its `notes` say how the file was read.

    Examples
    --------
    >>> read_graph("examples/towns.csv")
    <towns.csv (24 vertices, 29 edges)>
    """
    return read_network(Path(file), TableOptions.read(layout, columns, header, missing))


def read_network(path: Path, options: TableOptions) -> FiniteGraph:
    data, name = read_bytes(path, MAX_MEGABYTES), repr(path.name)[1:-1]
    if data.startswith(b"\x93NUMPY"):
        raise InputError(f"{quoted(path)} is a binary NumPy array; save it with numpy.savetxt")
    if is_xml(data):
        options.refuse(path)
        return read_xml(path, data, name)
    if is_workbook(data):
        from ..files.tables import table_text
        from .edge_header import end_columns

        text = table_text(path, data, end_columns)
    else:
        text = decoded(data, path)
    del data
    for fits, read in _TEXT_FORMATS:
        if fits(text.content):
            options.refuse(path)
            graph = read(path, text.content, name)
            graph.notes = (*text.notes, *graph.notes)
            return graph
    for pattern, kind in _UNREAD.items():
        if options.layout is None and re.match(pattern, text.content[:20_000]):
            raise InputError(f"{quoted(path)} is {kind}; give an edge list, GraphML or GML")
    from .network_tables import read_network_table

    return read_network_table(path, text, name, options)
