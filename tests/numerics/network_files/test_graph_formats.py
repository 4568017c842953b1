"""The formats that list their vertices: GML, GraphML, GEXF, Pajek, Matrix Market and JSON."""

import json
import random

import networkx as nx
import numpy as np
import pytest
from scipy import io, sparse

from cascadelab.numerics import read_graph
from cascadelab.numerics.core import memory
from cascadelab.theory import InputError

AWKWARD = [
    *["007", "7", "7.0", "-1", "1e5", "NA", "NaN", "None", "a#1", "# b", "%c", "*d", "São Paulo"],
    *["東京", "😀", "R&copy", "x&lt", "a & b", "<e>", "O'Neil", "Doe, J", "[f]", "graph [", "id"],
    *['5" disk', 'the "big" one', "a\\b", "(0, 1)", "*Vertices 2", "{g}"],
]
MARKET = "%%MatrixMarket matrix "
YED = (
    '<data key="d6"><y:ShapeNode xmlns:y="http://www.yworks.com/xml/graphml">'
    "<y:NodeLabel> </y:NodeLabel><y:NodeLabel>{}</y:NodeLabel></y:ShapeNode></data>"
)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (file := tmp_path / "graph").write_text(text, encoding="utf-8")
        return read_graph(file)

    return read


def shape(graph):
    edges = {frozenset((v, w)) for v in graph.vertices for w in graph.neighbors(v)}
    return set(graph.vertices), edges


def simple(graph):
    """The same of a networkx graph."""
    return set(map(str, graph)), {frozenset((str(u), str(v))) for u, v in graph.edges() if u != v}


def spelled(text):
    """The same of "a-b,b-c,d"."""
    parts = [part.split("-") for part in text.split(",")]
    return {v for part in parts for v in part}, {frozenset(p) for p in parts if len(p) == 2}


def random_graph(seed, labels=AWKWARD):
    rng = random.Random(seed)
    graph = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph][seed % 4]()
    graph.add_nodes_from(vertices := rng.sample(labels, rng.randint(2, len(labels))))
    for _ in range(len(vertices)):
        data = {"weight": rng.choice([0.5, -2.0, 1e-9])} if seed % 3 == 0 else {}
        graph.add_edge(rng.choice(vertices), rng.choice(vertices), **data)
    return graph


def json_writer(key):
    return lambda graph, file: file.write_text(json.dumps(nx.node_link_data(graph, edges=key)))


@pytest.mark.parametrize(
    "write",
    [
        nx.write_gml,
        nx.write_graphml,
        nx.write_gexf,
        nx.write_pajek,
        json_writer("links"),
        json_writer("edges"),
    ],
    ids=["gml", "graphml", "gexf", "pajek", "links", "edges"],
)
def test_round_trip_with_networkx(tmp_path, write):
    for seed in range(12):
        write(original := random_graph(seed), file := tmp_path / "graph")
        graph = read_graph(file)
        assert shape(graph) == simple(original)
        assert ("Direction was ignored." in graph.notes) == original.is_directed()
        if not original.is_multigraph():  # GEXF keeps a multigraph's keys as data.
            assert any("Weights" in note for note in graph.notes) == (seed % 3 == 0)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("form", ["gml", "graphml", "pajek"])
def test_round_trip_with_igraph(tmp_path, form):
    igraph = pytest.importorskip("igraph")
    for seed in range(12):
        original = random_graph(seed)
        written = igraph.Graph.from_networkx(original, vertex_attr_hashable="name")
        written.write(str(file := tmp_path / "graph"), format=form)
        assert shape(read_graph(file)) == simple(original)


@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric", "hermitian"])
@pytest.mark.parametrize("dense", [False, True])
def test_round_trip_with_scipy(tmp_path, symmetry, dense):
    rng = np.random.default_rng(1)
    for size, unit in [(2, 1), (5, 1), (9, 0.25), (12, 1j)]:
        matrix = unit * rng.integers(-3, 4, (size, size)) * (rng.random((size, size)) < 0.3)
        mirror = {"symmetric": matrix.T, "skew-symmetric": -matrix.T, "hermitian": matrix.T.conj()}
        matrix = matrix + mirror.get(symmetry, 0)
        file = tmp_path / "graph.mtx"
        io.mmwrite(file, matrix if dense else sparse.coo_array(matrix), symmetry=symmetry)
        expected = nx.empty_graph(range(1, size + 1))
        expected.add_edges_from((np.argwhere(matrix) + 1).tolist())
        assert shape(read_graph(file)) == simple(expected)


def test_tuples_and_numbers_as_json_ids(read):
    for original in (nx.grid_2d_graph(2, 3), nx.Graph([(2, 0), (0, 1), (1, 3)])):
        text = json.dumps(nx.node_link_data(original, edges="links"))
        assert shape(read(text)) == simple(original)


NODES = "node [ id 1 ] node [ id 2 ] "
GML = {
    f'graph [ {NODES} node [ id 3 ] edge [ source 1 target 2 ]\n# the 5" link\n'
    'edge [ source 2 target 3 ] comment "x" ]': "1-2,2-3",
    'graph [ comment "a\n\nb" node [ id 1 label "x" ] node [ id 2 ] edge [ source 1 target 2 ]]': (
        "x-2"
    ),
    f'Creator "graph [ on\n*Vertices 2" Version 1 graph\n[ {NODES}]': "1,2",
    f"# {'long ' * 9000}\ngraph # here\n[ edge[source 01 target +2.0]{NODES}]": "1-2",
    f'graph [ {NODES} comment "edge [ source 1 target 2 ]" ] # edge [ ]': "1,2",
    'graph [ node [ id "a" label "" ] node [ id b label "&#233;&amp;&lt&no;" ] '
    'edge [ source "a" target b w 1e-5 v -Inf ] ]': "a-é&&lt&no;",
    'graph [ node [ id 0 label "x" name "a" graphics [ id 5 label "y" ] ] '
    'node [ id 1 label "x" name "b" ] ]': "a,b",
    f'graph [ {NODES} node [ id 3 label "Group" isGroup 1 ] ]': "1,2",
}
XML = {
    '<g:graphml xmlns:g="http://graphml.graphdrawing.org/xmlns"><g:graph><g:node id="a"/>'
    '<g:node id="b"/><g:edge source="a" target="b"/></g:graph></g:graphml>': "a-b",
    '<graphml><key id="d6" for="node" yfiles.type="nodegraphics"/><graph><node id="n0"><graph>'
    f'<node id="a">{YED.format("Ann")}</node><node id="b">{YED.format("Bob")}</node>'
    '<edge source="a" target="b"/></graph></node></graph></graphml>': "Ann-Bob",
    '<graphml><graph><node id="g"><graph><node id="a"/></graph></node><node id="b"/>'
    '<edge source="g" target="b"/></graph></graphml>': "g-b,a",
    '<graphml><graph><node id="a"><data key="x"><node id="z"/></data></node></graph></graphml>': (
        "a"
    ),
    '<graphml><key id="p" attr.name="label"/><key id="q" attr.name="label"/><graph><node id="a">'
    '<data key="p">1</data></node><node id="b"><data key="q">x</data></node></graph></graphml>': (
        "1,x"
    ),
    '<gexf><graph><nodes><node id="0" label="All"><nodes><node id="1" label="a"/><node id="2"/>'
    '</nodes></node></nodes><edges><edge source="1" target="2"/></edges></graph></gexf>': "a-2",
}
PAJEK = {
    '*Vertices 2\n1 "a" ellipse ic Red l "foo"\n2 "b" box ic Blue\n*Edges\n1 2\n': "a-b",
    '*Vertices 2\n1 "R&copy"\n2 "x&lt"\n*Edges\n1 2\n': "R&copy-x&lt",
    '*Vertices 2\n1 "a" 0.1 0.2 l "x" font "y"\n2 "say \\"b\\" c"\n': 'a,say "b" c',
    '*Vertices 3\n*Arcs :1 "likes"\n1 2 1 [1-4]\n*Edges:2 "knows"\n2 3\n': "1-2,2-3",
    "*Vertices 3\n*Matrix :1\n0 1\n0\n0 0 0\n0 0 0\n*Matrix :2\n0 0 0\n0 0 1\n0 1 0\n": "1-2,2-3",
    "*Partition p\n*Vertices 2\n1\n1\n*Network n\n*Vertices 2\n*Edges\n1 2\n"
    "*Vector v\n*Vertices 2\n0.5\n2\n": "1-2",
    "*Vertices 2\n*Links 1\n1 2\n": "1-2",
}
MATRICES = {
    MARKET + "coordinate pattern symmetric\n3 3 1 % size\n2 1 0.5": "1-2,3",
    MARKET + "coordinate real general\n2 2 0\n": "1,2",
    MARKET + "coordinate integer general\n2 2 1\n1 2 0.5\n": "1-2",
    MARKET + "array real skew-symmetric\n1 1\n": "1",
}
JSON = {
    '{"nodes": [{"name": "a"}, {"name": "b"}, {"name": "c"}], '
    '"links": [{"source": 0, "target": 2, "value": 1}]}': "a-c,b",
    '{"nodes": [{"id": "b"}, {"id": "a"}], "links": [{"source": 0, "target": 1}]}': "a-b",
    '{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": "a", "target": "b"}]}': "a-b",
    '{"nodes": [{}, {}], "links": [{"source": {"index": 0}, "target": {"index": 1}}]}': "0-1",
    '{"nodes": ["a", "b"], "links": [{"source": {"id": "a"}, "target": "b"}]}': "a-b",
    '{"nodes": [{"id": 5, "label": 0}, {"id": 6.0}], "edges": [{"from": 5, "to": 6}]}': "0-6",
    json.dumps(nx.cytoscape_data(nx.Graph([(2, 1), (1, 3)]))): "2-1,1-3",
}


def short(value):
    return ascii(value)[:50]


@pytest.mark.parametrize(
    ("text", "expected"), (GML | XML | PAJEK | MATRICES | JSON).items(), ids=short
)
def test_files_as_tools_write_them(read, text, expected):
    assert shape(read(text)) == spelled(expected)


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("*Vertices 2\n*Arcs\n*Edges\n1 2\n", ()),
        ("*Vertices 2\n*Matrix\n0 1\n1 0\n", ()),
        (f"graph [ {NODES} edge [ source 1 target 2 directed 1 ] ]", ("Direction was ignored.",)),
        (f"graph [ {NODES} node [ id 3 isGroup 1 ] ]", ("1 node was left out",)),
    ],
)
def test_notes_say_only_what_happened(read, text, notes):
    found = read(text).notes
    assert len(found) == len(notes) and all(map(str.startswith, found, notes))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"graph [ {NODES} ] graph [ {NODES} ]", "exactly one graph"),
        (f"graph [ {NODES} ]\nedge [ source 1 target 2 ]", "line 2.*directly in the graph"),
        (f"graph [ {NODES} node [ id 01 ] ]", "node '1' twice"),
        (f"graph [ {NODES} edge [ source 1 target 2 target 1 ] ]", "a second target"),
        (f"graph [ {NODES} edge [ source 1 ] ]", "edge 1 .* lacks"),
        ('graph [\nnode [ id 1 label "a ]\n]', "line 2.*a key and its value"),
        (f"graph [ {NODES} ] ]", "closes nothing"),
        ("<graphml><graph><node id='a'><locator/></node></graph></graphml>", "another file"),
        ("<graphml><graph><node/></graph></graphml>", "no id"),
        ("*Vertices 1\n*Network b\n*Vertices 2\n", "line 3.*second network"),
        ("*Vertices 1\n*Vector v\n*Vertices 1\n2\n*Network b\n*Vertices 2\n", "second network"),
        ("*Vertices 2\n1 a\n2 b\n1 2\n", "line 4.*listed before"),
        ("*Vertices 2\n0 a\n1 b\n", "line 2.*from 1 to 2"),
        ('*Vertices 1\n1 "a b\n', "not closed"),
        ("*Vertices 2\n*Matrix\n0 1 0\n1\n", "line 3.*2 entries"),
        (MARKET + "array real general\n0 0\n", "no vertices"),
        (MARKET + "array pattern general\n1 1\n", "first line"),
        (MARKET + "coordinate real general\n", "size line"),
        (MARKET + "coordinate real general\n2 2 1\n1 2 1\n2 1 1\n", "promises 1 entries, not 2"),
        (MARKET + "coordinate real general\n2 2 1\n0 1 1\n", r"entry 1 is at \(0, 1\)"),
        (MARKET + "coordinate real general\n2 2 1\n1 1.5 1\n", "line 3"),
        (MARKET + "coordinate real general\n2 2 1\n1 2 0,5\n", "line 3"),
        (MARKET + "coordinate real general\n2 2 1\n1 2 nan\n", "line 3"),
        ('{"nodes": [], "adjacency": []}', "not a node-link graph"),
        ('{"nodes": ["a"], "links": [], "edges": []}', "one list"),
        ('{"nodes": [1, 2, 3], "links": [{"source": 0, "target": 1}]}', "ids .* or their places"),
        ('{"nodes": ["1", "0"], "links": [{"source": 0, "target": 0}]}', "or their places"),
        ('{"nodes": ["a"], "links": [{"source": "a", "target": "b"}]}', "ends at 'b'"),
        ('{"nodes": ["a"], "links": [{"source": 0, "target": -1}]}', "never lists"),
        ('{"nodes": [1, "1"], "links": []}', "twice"),
        ('{"nodes": ["\\ud800"], "links": []}', "not valid JSON"),
        ('// mine\n{"directed": false, "nodes": [1, 2], "links": []}', "not valid JSON.*line 1"),
        ('{"nodes": [', "not valid JSON"),
        ("[" * 10**5, "nested too deep"),
    ],
    ids=short,
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "text", ["*Vertices 40000000\n", MARKET + "coordinate real general\n40000000 40000000 0\n"]
)
def test_a_short_file_cannot_fill_the_memory(read, monkeypatch, text):
    monkeypatch.setattr(memory, "available", lambda: 10**9)
    with pytest.raises(InputError, match="free memory"):
        read(text)


@pytest.mark.parametrize("samples", [GML, XML, PAJEK, MATRICES, JSON], ids=len)
def test_a_damaged_file_is_read_or_refused(read, samples):
    rng, refused = random.Random(0), 0
    for text in rng.choices([text for text in samples if len(text) < 1000], k=150):
        cut = rng.randrange(len(text) // 3, len(text))
        damage = rng.choice(["", "0", "-1", "1e999", '"', "[", "]", "\n", "*", " ", "null"])
        try:
            assert read(text[:cut] + damage + text[cut + rng.randrange(4) :]).vertices
        except InputError:
            refused += 1
    assert refused > 20
