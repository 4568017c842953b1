import gzip

import networkx as nx
import numpy as np
import pytest
from scipy import io, sparse

from cascadelab.numerics import FiniteGraph, info, read_graph
from cascadelab.numerics.network_files import read_graph as graph_files
from cascadelab.theory import InputError


@pytest.fixture
def read(tmp_path):
    def read(content, name="graph.txt"):
        (file := tmp_path / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return read_graph(file)

    return read


def edges(graph):
    return {frozenset((v, w)) for v in graph.vertices for w in graph.neighbors(v)}


def pairs(text):
    return {frozenset(pair.split("-")) for pair in text.split(",")}


@pytest.mark.parametrize(
    ("name", "vertices", "count"),
    [
        ("power.gml", 4941, 6594),
        ("out.opsahl-powergrid", 4941, 6594),
        ("usairports_2010.csv", 755, 4623),
        ("facebook_combined.txt", 4039, 88234),
        ("wiki-Vote.txt", 7115, 100762),
        ("chesapeake.mtx", 39, 170),
        ("lesmis.graphml", 77, 254),
    ],
)
def test_published_counts(shared, name, vertices, count):
    found = info(shared / "data/networks" / name)
    assert (found.vertices, found.edges) == (vertices, count)


AWKWARD = "source,target\n007,NA\nNA,a#1\na#1,São Paulo\n"


@pytest.mark.parametrize(
    "content",
    [
        AWKWARD,
        AWKWARD.partition("\n")[2],
        AWKWARD.replace(",", ";").upper().replace("A#1", "a#1").replace("SÃO PAULO", "São Paulo"),
        AWKWARD.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        AWKWARD.replace(",", " | ").replace("\n", "\r").encode("utf-8-sig"),
        AWKWARD.replace("ã", "a\u0303").replace("\n", ",\n,,\n\n"),
        gzip.compress(AWKWARD.encode(), mtime=0),
        AWKWARD.encode("cp1252"),
        AWKWARD + "a#1\u200b,São\u00a0Paulo\n",
        "007,NA,n/a\nNA,a#1,2\na#1,São Paulo,3\n",
        "sep=,\nFlights, by route\nExported,2020-01-31\n\n" + AWKWARD + AWKWARD,
        "Flights\n" + AWKWARD.partition("\n")[2],
        'Id,Target,Source,Note\n0,NA,007,"a,\nb"\n1,NA,a#1,\n2,"São Paulo",a#1,x\n',
        '# a comment\n% another\n007 NA # inline\n\n  NA \t a#1\na#1 "São Paulo"',
        "007 NA {}\nNA a#1 {'weight': 2, 'kind': 'x'}\na#1 \"São Paulo\" {}\n",
        "a;b;strength\n007;NA;0,5\nNA;a#1;1\na#1;São Paulo;2,25\n",
        "007\tNA\nNA\ta#1\na#1\tSão Paulo\n",
        "# time\tfrom\tto\n1\t007\tNA\n2\tNA\ta#1\n3\ta#1\tSão Paulo\n",
    ],
)
def test_labels_stay_as_typed(read, content):
    assert edges(read(content)) == pairs("007-NA,NA-a#1,a#1-São Paulo")


@pytest.mark.parametrize(
    "content",
    [
        "1 2\n2 3\n3 4",
        "# Nodes: 4 Edges: 3\n#FromNodeId ToNodeId\n1\t2\n2\t3\n#9\t9\n3\t4\n",
        "# Edges run from source to target\n1 2\n2 3\n3 4",
        "% sym unweighted\n% 3 4 4\n1 2\t1 99\n2 3\t1 98\n3 4\t-1 97\n",
        "1 2 0,5\n2 3 1,5\n3 4 2,5\n",
        "4 4 3\n1 2\n2 3\n3 4\n",
        "4\n1 2\n2 3\n3 4\n",
        "boss worker\n1 2\n2 3\n3 4\n",
        "A path of four\nMade in 2020\n\n1 2\n2 3\n3 4\n",
        "u,v\n1,2\n2,3\n3,4\n",
        ",ego,alter\n0,1,2\n1,2,3\n2,3,4\n",
        ",0,1\n0,1,2\n1,2,3\n2,3,4\n",
        '"ego" "alter"\n"1" 1 2\n"2" 2 3\n"3" 3 4\n',
        '"from" "to"\n"1" "1" "2"\n"2" "2" "3"\n"3" "3" "4"\n',
        "1 2\n2\t3\n3\t4\n",
        "time,x,y\n7,1,2\n8,2,3\n9,3,4\n",
        "start,end,u,v\n7,8,1,2\n7,8,2,3\n7,9,3,4\n",
        "src,dst,source\n1,2,x\n2,3,x\n3,4,x\n",
        "source_name,source_id,target_id,target_name\nA,1,2,B\nB,2,3,C\nC,3,4,D\n",
        "% from node to node\n1 2 1 100\n2 3 1 200\n3 4 1 300\n",
        "(1, 2)\n(2, 3)\n(3, 4)\n",
        "1 2;\n2 3;\n3 4;\n",
        "*Vertices 4\n*Arcs\n1: 1 2\n2: 2 3\n1: 3 4\n",
        "node_1,node_2\n1,2\n2,3\n3,4\n",
        ",source,target\n0,1,2\n1,2,3\n2,3,4\n",
        "Start,End,Source,Target\n7,8,1,2\n7,8,2,3\n7,9,3,4\n",
        "%MatrixMarket matrix coordinate real general\n\n4 4 4\n1 2 1\n% c\n3 2 -2\n3 4 1\n1 4 0\n",
        "*Vertices 4\n*Arcslist\n2 1 3\n*Edges\n3 4 2.5\n",
        "% note\n*Network x\n*vertices 4\n*Matrix\n0 1 0 0\n0 0 1 0\n0 0 0 1\n0 0 0 0\n",
        "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ] node [ id 4 ] edge [ source 1 target 2 ]"
        " edge [ source 2 target 1 ] edge [ source 2 target 3 ] edge [ source 3 target 4 ] ]",
        '<graphml><graph><node id="1"/><node id="2"/><node id="3"/><node id="4"/><edge source="1" '
        'target="2" directed="true"/><edge source="2" target="3"/><edge source="4" target="3"/>'
        "</graph></graphml>",
    ],
)
def test_no_header_or_size_line_becomes_an_edge(read, content):
    graph = read(content)
    assert (graph.vertices, edges(graph)) == (list("1234"), pairs("1-2,2-3,3-4"))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("u v\nv w\n", "u-v,v-w"),
        ("v u\nx u\n", "u-v,u-x"),
        ("t y 2\ny k 1\n", "t-y,y-k"),
        ("node1 node2\nnode2 node3\n", "node1-node2,node2-node3"),
        ("v1,v2\nv3,v4\n", "v1-v2,v3-v4"),
        ("a b\nc d\nd e\n", "a-b,c-d,d-e"),
        ("JFK,LAX\nBOS,EWR\n", "JFK-LAX,BOS-EWR"),
        ("Source,Target\nAldi,Target\n", "Aldi-Target"),
        ("from,to\n#a,#b\n#b,c\n", "#a-#b,#b-c"),
        ("hub 1\nhub 2\n1 2\n", "hub-1,hub-2,1-2"),
        ("hub 0\nhub 1\nhub 2\n", "hub-0,hub-1,hub-2"),
        ("0,1\nAnn,Bob\nBob,Cy\n", "Ann-Bob,Bob-Cy"),
        ("a b 0,5\nb c 1,5\n", "a-b,b-c"),
        ("*Vertices 4 2\n*Matrix\n1 0\n1 1\n", "1-3,2-3,2-4"),
        ('*Vertices 2\n1 "x "y" z" 0.1\n2 "a &#34;b" ic Red\n*Edges\n1 2\n', 'x "y" z-a "b'),
        ("graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 w -Inf ] ]", "1-2"),
        ("Ann,Bob", "Ann-Bob"),
        ("3 2\n7 8\n8 9\n", "3-2,7-8,8-9"),
        ("% bip unweighted\n1 1\n1 2\n2 2\n", "L1-R1,L1-R2,L2-R2"),
        ('"Doe, J","Roe, K"\n"Roe, K",Poe\n', None),
    ],
)
def test_no_edge_is_taken_for_something_else(read, content, expected):
    named = {frozenset(("Doe, J", "Roe, K")), frozenset(("Roe, K", "Poe"))}
    assert edges(read(content)) == (pairs(expected) if expected else named)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        ("source,target\n", "no edges"),
        ("4 3\n1 2\n2 3\n2 4\n", "Row 1 .* numbers of vertices and edges"),
        ("5 5 3\n1 2 1\n2 3 1\n3 4 1\n", "Row 1 .* numbers of vertices and edges"),
        ("id,name,age\n1,Ann,30\n2,Bob,41\n", "which columns"),
        ("a b\nb c\nd\nb a\n", "row 3 .* no second end"),
        ("1.23457E+11,1\n1,2\n", "rounded when it was saved"),
        (",a,b,c\na,0,5,2\nb,5,0,q\nc,2,7,0\n", "As a matrix, row 3 .* 'q'"),
        ("0 1 0 0 0\n1 0 1 0 0\n0 1 0 1 0\n", "5 cells"),
        (b"a,b\nb,\x81\x8d\n", "not text in UTF-8"),
        ("a,b\nb,c\n".encode("utf-16-le"), "byte order mark"),
        ("boss,worker\nann,bobby\nbobby,carl\n", "Row 1 .* or a header"),
        ("Nodes: 4\n1 2\n2 3\n3 4\n", "Row 1 .* a title"),
        ("from,to\nto,a\na,from\n", "Row 1 .* header or an edge"),
        ("a b\nSão Paulo b\nb c\n", "row 2 .* more than the 2 cells"),
        ("DEP,ARR\nJFK,LAX\nLAX,SFO\n", "Row 1 .* a header"),
        ("nodes 4\nedges 3\n1 2\n2 3\n3 4\n", "Row 1 .* a title"),
        ("A B\nB C\nStart End\nC End\n", "Row 3 .* above it look like edges"),
        ("# a\nb 1\nc 2\n# b\nc 3\n", "LGL"),
        ("0.0 1.0 2.5\n1.0 0.0 0.0\n2.5 0.0 0.0\n", "adjacency matrix"),
        ("p edge 3 2\ne 1 2\ne 2 3\n", "DIMACS"),
        ("1 -- 2\n2 -- 3\n", "between the two ends"),
        ("#a,b\n#a,c\nb,c\n", "row 1 .* comment or an edge"),
        ("New York\tBoston\nBoston\tRome\nLos Angeles\nRome\tOslo\n", "row 3 .* no second end"),
        ("*Vertices 3\n*Matrix\n0 5 0\n0 0 1\n", "2 rows"),
        ("a pp b\nb pp c\n", "unclear which"),
        ("1,2\n2,3\nTotal,2\n", "row 3 .* total"),
        ("a b\n#b c\nb d\n", "row 2 .* comment or an edge"),
        ("1,2\n#N/A,3\n2,3\n", "row 2 .* spreadsheet"),
        ("0,1,0\n1,0,1\n0,1,0\n", "adjacency matrix"),
        ('a,b\nb,"c\nc,d\nd,e\n', 'row 2 .* "'),
        ('a,b\nb,"c\nc,d"\nd,e\n', "row 2 .* line break"),
        ("a,b\nb,c\0d\n", "line 2 .* NUL"),
        (gzip.compress(b"1 2\n" * 99)[:-9], "cut short"),
        (b"PK\x03\x04...", "damaged"),
        ('{"nodes": []}', "JSON"),
        ("digraph G {\na -> b\n}", "Graphviz"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 3\n", "square"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 3\n", "Matrix Market"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 99999999999\n", "promises"),
        ("*Vertices 2\n*Edges\n1 3\n", "ends at '3'"),
        ("*Vertices 2\n*Edges\n1 b\n", "line 3"),
        ("*Vertices 99999999999\n", "too many"),
        ("graph [ node [ id 1 ]", "GML"),
        ("graph [ " + "a [ " * 5000, "nested"),
        ("<graphml><graph><node id='a'/>", "XML"),
        ("<graphml><graph/><graph/></graphml>", "exactly one"),
        ("<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
    ],
    ids=lambda value: ascii(value)[:40] if isinstance(value, str) else "bytes",
)
def test_refusals_name_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_the_limit_holds_for_unpacked_size(read, monkeypatch):
    monkeypatch.setattr(graph_files, "MAX_MEGABYTES", 1)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(gzip.compress(b"1 2\n" * 300_000))


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("form", ["gml", "graphml", "gexf", "pajek"])
def test_what_networkx_writes(tmp_path, form, suffix):
    original = nx.gnm_random_graph(12, 14, seed=3, directed=True)
    names = {0: "007", 1: "a#1", 2: "NA", 3: "São Paulo"}
    original = nx.relabel_nodes(original, lambda v: names.get(v, str(v)))
    original.add_node("alone")
    getattr(nx, f"write_{form}")(original, file := tmp_path / f"g{suffix}")
    graph = read_graph(file)
    assert (set(graph.vertices), edges(graph)) == (
        set(original),
        set(map(frozenset, original.edges)),
    )
    assert "Direction was ignored." in graph.notes


def test_names_and_ids(read):
    graph = read('*Vertices 3\n1 "Ann Lee" 0.1 0.2\n2 Bob\n3 "O\'Neil"\n*Edges\n1 2\n')
    assert graph.vertices == ["Ann Lee", "Bob", "O'Neil"]
    assert graph.number("2") == graph.number("Bob")
    shifted = read("graph [ node [ id 0 label 1 ] node [ id 1 label 02 ] ]")
    assert (shifted.vertices, shifted.find("0")) == (["02", "1"], -1)
    shared = read('*Vertices 2\n1 "Ann"\n2 "Ann"\n*Edges\n1 2\n')
    assert edges(shared) == pairs("1-2")
    assert "share a name" in shared.notes[0]


def test_what_is_merged_is_said_once(read):
    graph = read("Source,Target,Type\na,b,Directed\nb,a,Directed\nb,b,Directed\nc,c,Directed\n")
    found = info(graph)
    assert (found.vertices, found.edges, found.components) == (3, 1, 2)
    text = str(found)
    assert [text.count(w) for w in ("Direction", "2 loops", "1 repeated", "Weights")] == [1] * 4


def test_letter_case_counts_and_is_pointed_out(read):
    graph = read("from,to\nAnn,Bob\nBOB,Carl\n")
    assert graph.vertices == ["Ann", "BOB", "Bob", "Carl"]
    assert "'BOB' and 'Bob' are read as two" in graph.notes[1]


def test_graphs_from_python(tmp_path):
    original = nx.gnm_random_graph(20, 18, seed=1)
    matrix, expected = nx.to_scipy_sparse_array(original), set(map(frozenset, original.edges))
    for given in (original, matrix, sparse.triu(matrix), sparse.csr_matrix(matrix)):
        graph = FiniteGraph(given)
        assert (graph.vertices, edges(graph)) == (list(range(20)), expected)
        assert info(given).components == nx.number_connected_components(original)
    assert FiniteGraph(matrix).notes == ()
    for written in (matrix, matrix.toarray()):
        io.mmwrite(tmp_path / "g.mtx", written)
        one_based = {frozenset(str(v + 1) for v in edge) for edge in expected}
        assert edges(read_graph(tmp_path / "g.mtx")) == one_based
    with pytest.raises(InputError, match="sparse matrix"):
        FiniteGraph(np.ones((3, 3)))
