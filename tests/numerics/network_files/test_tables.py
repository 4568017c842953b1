"""Networks in tables: each is read rightly, or gets a question whose options then read it so."""

import bz2
import gzip
import io
import itertools
import lzma
import re
import shlex
import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

from cascadelab.numerics import as_topology, info, locate, read_graph
from cascadelab.numerics.network_files import read_graph as graph_files
from cascadelab.theory import InputError
from paths import DATA
from table_writers import WRITERS, as_written, can_write, random_graph

FILES = DATA / "tables"
PATH = "source,target\nOrléans,b\nb,c\n"


@pytest.fixture
def file(tmp_path):
    def file(content, name="graph.txt"):
        (path := tmp_path / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return path

    return file


def contents(graph):
    edges = {frozenset((v, w)) for v in graph.vertices for w in graph.neighbors(v)}
    return set(graph.vertices), edges


def counts(graph):
    return len(graph.vertices), graph.edge_count


def offered(path):
    """The graph of each reading in the question, by its options. The counts shown must be true."""
    with pytest.raises(InputError, match="Give the options") as question:
        read_graph(path)
    graphs = {}
    for typed, *shown in re.findall(r"(?m)^  (--.*?): (\d+) \w+ and (\d+)", str(question.value)):
        words, keywords = iter(shlex.split(typed)), {}
        for word in words:
            if word.endswith("header"):
                keywords["header"] = word == "--header"
            else:
                keywords[word[2:]] = next(words)
        graphs[typed] = read_graph(path, **keywords)
        assert counts(graphs[typed]) == tuple(map(int, shown))
    return graphs


def check_round_trips(writer, path, cases):
    for seed, labels, weights in cases:
        if not can_write(writer, labels):
            continue
        graph = random_graph(seed, labels, weights)
        WRITERS[writer](graph, path)
        try:
            found = [read_graph(path)]
        except InputError:
            # A writer that marks its layout must never be asked about.
            assert re.search("no header|no names or|contacts|stacked|^csv$", writer)
            found = offered(path).values()
        assert as_written(writer, graph) in map(contents, found), (seed, labels, weights)


LABELS, WEIGHTS = ["from 0", "from 1", "ids", "text", "tuples"], [None, "whole", "real"]


@pytest.mark.parametrize("writer", WRITERS)
def test_round_trip(tmp_path, writer):
    check_round_trips(writer, tmp_path / "g", zip(range(5), LABELS, WEIGHTS * 2, strict=False))


@pytest.mark.slow
@pytest.mark.parametrize("writer", WRITERS)
def test_many_round_trips(tmp_path, writer):
    cases = itertools.product(LABELS, WEIGHTS, range(4))
    check_round_trips(writer, tmp_path / "g", [(i, *case[:2]) for i, case in enumerate(cases)])


@pytest.mark.parametrize(
    ("name", "expected", "said"),
    [
        ("matrix.csv", (6, 5), "adjacency matrix"),
        ("matrix_bare.txt", (6, 5), "numbered from 0"),
        ("r_na.csv", (5, 3), "2 rows were missing an end"),
        ("petersen.txt", (10, 15), "adjacency list"),
        ("names.adjlist", (6, 5), "adjacency list"),
        ("floats.csv", (4, 3), "whole numbers"),
        ("out.dynamic", (3, 2), "1 edge was removed"),
        ("cp1252.csv", (3, 2), "Windows-1252"),
        ("e.xlsx", (6, 5), "edge list"),
        ("e.csv.zip", (6, 5), "edge list"),
        ("e.csv.bz2", (6, 5), "edge list"),
        ("edge_index.csv", (6, 5), "two rows"),
        ("grid.edgelist", (6, 7), "no header"),
        ("infector.csv", (4, 3), "columns 1 and 2"),
        ("tij5.dat", (3, 2), "columns 2 and 3"),
        ("r_table.txt", (4, 3), "columns 2 and 3"),
    ],
)
def test_files_as_people_save_them(name, expected, said):
    graph = read_graph(FILES / name)
    assert counts(graph) == expected
    assert said in " ".join(graph.notes)


def test_commas_inside_the_quotes_of_r():
    path = nx.path_graph(["ash", "birch", "cedar", "dock"])
    assert contents(read_graph(FILES / "r_table.txt")) == as_written("csv", path)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ((FILES / "tij.dat").read_text(), {"--columns 1,2": (8, 5), "--columns 2,3": (4, 3)}),
        ((FILES / "pandas01.csv").read_text(), {"--header": (6, 5), "--no-header": (8, 6)}),
        ("1 101 102\n1 101 103\n2 101 104\n", {"--columns 1,2": (3, 2), "--columns 2,3": (4, 3)}),
        ("0 1 0\n1 0 1\n0 1 0\n", {"--layout edges": (2, 1), "--layout matrix": (3, 2)}),
        ("1 2 3\n2 4\n3 5 6\n", {"--layout edges": (5, 3), "--layout adjacency": (6, 5)}),
        ("1 2 3\n2 4 5\n3 6 7\n", {"--layout edges": (5, 3), "--layout adjacency": (7, 6)}),
        ("from to\n1 1 2\n2 2 3\n3 3 4\n", {"--columns 2,3": (4, 3)}),
        ("0 1 2\n1 2 3\n", {"--layout edges": (3, 2), "--layout rows": (4, 3)}),
        ("from,to\nNA,p\np,q\nNA,r\n", {"--missing ''": (4, 3), "--missing NA": (3, 1)}),
        ("id,parent\n1,0\n2,1\n3,1\n4,0\n", {"--missing ''": (5, 4), "--missing 0": (4, 2)}),
        ("from,to\na,b\n,c\nb,d\n", {"--missing ''": (4, 2)}),
        ("from,to,w\na,b,1\na,c,0\nb,c,1\n", {"--layout edges": (3, 3), "--layout matrix": (3, 2)}),
        ("0,1\n1,2\n2,3\n", {"--header": (3, 2), "--no-header": (4, 3)}),
        ("0\t1\n1\t2\n1\t3\n", {"--header": (3, 2), "--no-header": (4, 3)}),
        ("0\t1\n0\t3\n1\t2\n", {"--header": (4, 2), "--no-header": (4, 3)}),
        ("0 1\n1 2\n1 3\n", {"--header": (3, 2), "--no-header": (4, 3)}),
        ("0 1\n" + "".join(f"{v} 50\n" for v in range(50)), {"--header": (51, 50)}),
        ("id,friend,calls\n1,2,3\n1,3,2\n2,4,1\n4,5,2\n", {"--columns 1,2": (5, 4)}),
        ("id,name,infected_by\n1,A1,\n2,B2,A1\n3,C3,B2\n", {"--columns 3,2": (3, 2)}),
        ("case_id,infected,infector\n1,yes,\n2,yes,1\n3,yes,2\n", {"--columns 3,1": (3, 2)}),
        ("case_id,infector\nA,imported\nB,A\nC,imported\n", {"--missing imported": (3, 1)}),
        ("case_id,infector\n1,market\n2,1\n3,market\n", {"--missing market": (3, 1)}),
        ("case_id,infector\n1,999\n2,1\n3,999\n", {"--missing 999": (3, 1)}),
        ("from,to\n-99,1\n1,2\n-99,3\n", {"--missing -99": (3, 1)}),
        (
            "p,q,from,to\na,b,2020-01-01,2020-01-03\nb,c,2020-01-02,2020-01-05\n",
            {"--columns 1,2": (3, 2)},
        ),
        ("p,q,start,end\n1,2,10,20\n2,3,30,45\n", {"--columns 1,2": (3, 2)}),
        ("V1,V2,V3\n20,1301,1426\n40,1426,1350\n60,1301,1350\n", {"--columns 2,3": (3, 3)}),
        ("1 -> 7\n1 -> 8\n2 -> 8\n", {"--columns 1,3": (4, 3)}),
        ("id,x,y,z\na,1,0,0\nb,0,1,1\n", {"--layout matrix": (5, 3)}),
    ],
)
def test_the_question_shows_each_reading(file, content, expected):
    found = {typed: counts(graph) for typed, graph in offered(file(content)).items()}
    assert expected.items() <= found.items()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('"a" "b" "c"\n"a" 0 1 0\n"b" 1 0 1\n"c" 0 1 0\n', "a-b b-c"),
        ('"V1" "V2" "V3"\n"1" 0 1 0\n"2" 1 0 1\n"3" 0 1 0\n', "1-2 2-3"),
        (";a;b;c\na;0;0,5;0\nb;0,5;0;1\nc;0;1;0\n", "a-b b-c"),
        ("Friends\n\nId,c,a,b\na,,,1\nb,1,1,\nc,,,1\n", "a-b b-c"),
        ("```csv\nfrom,to\na,b\n```\n", "a-b"),
        ("9f3a77c1 0be4d2a8\n5c1e90ab 77d0e3f2\n", "9f3a77c1-0be4d2a8 5c1e90ab-77d0e3f2"),
        ("a: b, c\nb: d\n", "a-b a-c b-d"),
        ("node,neighbours\na,b;c\nb,d\n", "a-b a-c b-d"),
        ("source,1,2,3\ntarget,2,3,4\n", "1-2 2-3 3-4"),
        ("case_id,infector,onset\n1,,7\n2,1.0,8\n3,1.0,8\n4,,9\n", "1-2 1-3 4"),
        ("source,target\n,p\np,q\n,r\n", "p-q r"),
        ("NA,1\n1,2\nNA,3\n", "1-2 3"),
        ("from,to\nNA,ZA\nDE,ZA\n", "NA-ZA DE-ZA"),
        ('"from","to"\n"NA","p"\n"p","NA"\n', "NA-p"),
        ('"from","to"\n"1",1e+05,2\n"2",3,100000\n', "100000-2 100000-3"),
        ("1.1 1.10\n1.10 2.0\n", "1.1-1.10 1.10-2.0"),
        ("2020-01-01,ann,bob\n2020-01-02,bob,cy\n", "ann-bob bob-cy"),
        ("ann,bob,friend\nbob,cy,foe\ncy,ann,foe\n", "ann-bob bob-cy ann-cy"),
        (",0,1\n0,0,1\n1,1,2\n2,2,3\n", "0-1 1-2 2-3"),
        ("0 1\n1 2\n2 3\n", "0-1 1-2 2-3"),
        ("0 1\n0 3\n1 2\n2 3\n", "0-1 1-2 2-3 0-3"),
        ("0\t1\n0\t2\n1\t3\n", "0-1 0-2 1-3"),
        (",0,1\n7,5,6\n3,6,8\n9,8,5\n", "5-6 6-8 5-8"),
        ("| from | to |\n|:---|---:|\n| a | b |\n| b | c |\n", "a-b b-c"),
        ("from  to\n----  ---\na     b\nb     c\n", "a-b b-c"),
        (" src | dst\n-----+-----\n   1 |   2\n   2 |   3\n(2 rows)\n", "1-2 2-3"),
        ("row,col,data\n1,2,1\n1,3,2\n3,4,1\n", "1-2 1-3 3-4"),
        ("start,end,caller,callee\n10,20,a,b\n30,45,b,c\n", "a-b b-c"),
        ("block,from_address,to_address\n1,p,q\n1,q,r\n", "p-q q-r"),
        ("id,boss,worker\n1,ann,bob\n2,bob,cy\n3,ann,cy\n", "ann-bob bob-cy ann-cy"),
        ("id,infector,infectee\n1,1,2\n2,1,3\n3,1,4\n", "1-2 1-3 1-4"),
        ("case_id,infector\n1,.\n2,1\n3,UNKNOWN\n", "1-2 3"),
        ("case_id,infector\nP2,P1\nP3,P1\n", "P1-P2 P1-P3"),
        ("userId,movieId,rating\n1,1,4.5\n1,2,3\n2,1,5\n", "L1-R1 L1-R2 L2-R1"),
        ("user,item\n1,101\n2,101\n", "1-101 2-101"),
        ("from,to\n007,7\n7,007\n7,8\n", "007-7 7-8"),
        ("V1,V2,V3\n1,2,0.5\n2,3,0.1\n", "1-2 2-3"),
        ("% sym dynamic\n1 2 +1 9\n2 1 -1 5\n1 2 +1 1\n2 3 +1 2\n3 2 -1 3\n", "1-2 3"),
        ("% asym dynamic\n1 2 +1 1\n2 1 +1 2\n1 2 -1 3\n", "1-2"),
        ("% sym signed\n1 2 -1 1\n", "1-2"),
    ],
)
def test_one_reading_fits(file, content, expected):
    items = [item.split("-") for item in expected.split()]
    edges = {frozenset(item) for item in items if len(item) == 2}
    assert contents(read_graph(file(content))) == ({v for item in items for v in item}, edges)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("case_id,infector\n1,\n2,1\n3,1;2\n", "'1;2' may list several vertices"),
        ('from,to\nann,"bob, cy"\nbob,cy\n', "'bob, cy' may list several vertices"),
        ("case_id,infector\n001,\n002,1\n003,1\n", "has '1' and the other has '001'"),
        ("case_id,infector\n1,\n2,1.0\nX3,1.0\n", "has '1.0' and the other has '1'"),
        ("1 Ann\n2 Bob\n#\n1 2\n", "Trivial Graph Format"),
        (b"\x93NUMPY\x01\x00", "numpy.savetxt"),
    ],
)
def test_no_false_vertex_is_made(file, content, cause):
    with pytest.raises(InputError, match=cause):
        read_graph(file(content))


def test_labels_that_networkx_split_at_their_spaces(tmp_path):
    graph, path = nx.path_graph(["Ann Lee", "Bob Roe", "Cy"]), tmp_path / "g.adjlist"
    nx.write_adjlist(graph, path)
    with pytest.raises(InputError, match="split at their spaces"):
        read_graph(path)
    nx.write_adjlist(graph, path, delimiter=",")
    assert contents(read_graph(path)) == as_written("csv", graph)


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("first", [0, 1])
def test_the_header_of_pandas_is_no_edge(file, separator, first):
    for seed in range(10):
        edges = np.array(nx.gnm_random_graph(12, 20, seed).edges) + first
        path = file(pd.DataFrame(edges).to_csv(sep=separator, index=False))
        try:
            graph = read_graph(path)
        except InputError:
            graph = offered(path)["--header"]
        assert graph.edge_count == 20


@pytest.mark.parametrize("seed", range(8))
def test_weighted_edge_lists_need_no_option(file, seed):
    rng = np.random.default_rng(seed)
    parents = [(v, int(rng.integers(v))) for v in range(1, 20)]
    graphs = [
        nx.path_graph(9),
        nx.cycle_graph(9),
        nx.star_graph(12),
        nx.gnm_random_graph(12, 25, seed),
    ]
    for edges in [parents, *(list(graph.edges) for graph in graphs)]:
        rows = [(u + seed % 2, v + seed % 2, rng.integers(1, 10)) for u, v in edges]
        if rows[0] == (0, 1, 2):  # This is also the header that pandas writes.
            rows[0] = (0, 1, 3)
        text = "".join(" ,"[seed // 4].join(map(str, row)) + "\n" for row in rows)
        assert read_graph(file(text)).edge_count == len(edges)


def test_a_label_far_longer_than_those_sampled_is_kept_whole(file):
    long = "é" * 50
    rows = [f"n{i},n{i + 1}\n" for i in range(200)]
    graph = read_graph(file("".join([*rows[:100], f"n1,{long}a\nn2,{long}b\n", *rows[100:]])))
    assert {long + "a", long + "b"} < set(graph.vertices)


def test_tables_wider_than_an_edge_list_may_be(tmp_path):
    graph = nx.path_graph(30_000)
    np.savetxt(tmp_path / "rows", np.transpose(list(graph.edges)), "%d", ",")
    assert counts(read_graph(tmp_path / "rows")) == (30_000, 29_999)
    rows = ("0," * i + "0,1" + ",0" * (1099 - i) for i in range(1100))
    (tmp_path / "matrix").write_text("\n".join([*rows, "0" + ",0" * 1100]))
    assert counts(read_graph(tmp_path / "matrix")) == (1101, 1100)


def zipped(**members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "bz2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zip": lambda data: zipped(**{"net/e.csv": data, "__MACOSX/._e.csv": "x", "README": "y"}),
    "workbook": lambda data: workbook(e=[row.split(",") for row in data.decode().split()]),
}


@pytest.mark.parametrize("packer", PACKERS)
def test_packed_tables(file, monkeypatch, packer):
    pack = PACKERS[packer]
    packed = pack(PATH.encode())
    assert read_graph(file(packed)).vertices == ["Orléans", "b", "c"]
    with pytest.raises(InputError, match="cut short"):
        read_graph(file(packed[:-12]))
    large = pack(b"".join(b"%d,%s\n" % (i, b"x" * 30_000 + b"%d" % i) for i in range(40)))
    assert len(large) < 10**6
    monkeypatch.setattr(graph_files, "MAX_MEGABYTES", 1)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_graph(file(large))


def test_a_packed_net_is_no_table(file):
    block = b"PERIODIC_GRAPH\nID square\nEDGES\n1 1 1 0\n1 1 0 1\nEND\n"
    assert as_topology(file(gzip.compress(block), "square.cgd.gz")).ball(2) == 13


def test_the_sheet_or_member_is_never_guessed(file):
    nodes, edges = [["id", "label"], [1, "Ann"]], [[], ["Source", "Target"], [1, 2.0], [2, "007"]]
    graph = read_graph(file(workbook(nodes=nodes, links=edges)))
    assert graph.vertices == ["007", "1", "2"]
    assert "row 2" in graph.notes[0]
    assert "'links'" in graph.notes[1]
    with pytest.raises(InputError, match="'May', 'June'"):
        read_graph(file(workbook(May=edges, June=edges)))
    with pytest.raises(InputError, match="2 files, 'a', 'b'"):
        read_graph(file(zipped(a=PATH, b=PATH)))
    with pytest.raises(InputError, match=r"row 5 .* spreadsheet's error"):
        read_graph(file(workbook(links=[*edges, ["#N/A", 1]])))


def test_a_matrix_in_a_workbook(tmp_path):
    graph = nx.gnm_random_graph(7, 9, seed=1)
    frame = nx.to_pandas_adjacency(graph)
    with pd.ExcelWriter(tmp_path / "m.xlsx") as book:
        frame.to_excel(book, startrow=2, startcol=1)
    assert contents(read_graph(tmp_path / "m.xlsx")) == as_written("csv, matrix", graph)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_odd_labels_do_not_change_the_encoding(file, encoding):
    for label in ("\u00d7", "€", "½", "ñ", "São", "O\u2019Neil"):
        graph = read_graph(file(f"{label};1\n1;{label}\n".encode(encoding)))
        assert graph.vertices == ["1", label]
        assert ("Windows-1252" in " ".join(graph.notes)) == (encoding == "cp1252")


def test_keywords(file):
    path = file("when,who,whom\nx,a,b\ny,b,c\n")
    assert info(path, columns=("WHO", "whom")).labels == ("a", "b", "c")
    assert info(path, columns=(2, 3), header=True).vertices == 3
    assert info(path, columns="2,3", header=False).vertices == 5
    assert locate(path, infected=list("abc"), columns="who,whom").estimate == "b"
    assert info(FILES / "petersen.txt", layout="edges").edges == 9
    for keywords, cause in [
        ({"layout": "matrx"}, "try 'matrix'"),
        ({"layout": "matrix"}, "no number"),
        ({"columns": "2,2"}, "two different"),
        ({"columns": "2,4"}, "only 3 columns"),
        ({"columns": "who,what"}, "no header with both"),
        ({"layout": "matrix", "columns": "1,2"}, "belong to the layout edges"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_graph(path, **keywords)
    for other in ([(1, 2)], "tree:3", file("*Vertices 2\n*Edges\n1 2\n", "g.net")):
        with pytest.raises(InputError, match="--header is for a network's table"):
            info(other, header=True)


@pytest.mark.parametrize(
    "command",
    [
        "info {}",
        "locate {} --infected i",
        "growth {}",
        "growth '{} x lattice:1'",
        "analyze {} --channel gaussian:0,1",
        "simulate {} --channel gaussian:0,1",
        "snapshot {} --n 2",
        "sweep {} --n 2",
        "bounds '{} x lattice:1' --channel gaussian:0,1 --n 9",
        "channel gaussian:0,1 --on '{} x lattice:1'",
        "verify 'f(t) > 0' --on '{} x lattice:1'",
        "figure scaling --on {} --channel gaussian:0,1 --n 2,3",
    ],
)
def test_every_command_passes_the_options_on(run, file, command):
    file((FILES / "tij.dat").read_text(), "tij.dat")
    code, _, message = run(command.format("tij.dat") + " --columns 2,4")
    assert (code, message) == (2, "cascadelab: 'tij.dat' has only 3 columns\n")


def test_the_question_and_its_answer_at_the_command_line(run, data):
    code, out, message = run(f"info {FILES / 'tij.dat'}")
    assert (code, out) == (2, "")
    assert "--columns 2,3: 4 vertices and 3 edges" in message
    assert data(f"info {FILES / 'tij.dat'} --columns 2,3 --no-header")["edges"] == 3
