import pytest

from cascadelab.numerics.edge_list import read_edge_list
from cascadelab.theory import InputError


def read(tmp_path, content):
    (file := tmp_path / "graph.txt").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    graph = read_edge_list(file)
    return {v: sorted(graph.neighbors(v)) for v in graph.vertices}


@pytest.mark.parametrize(
    "content",
    [
        "007 NA\nNA a#1",
        "# FromNodeId\tToNodeId\n% sym\n\n  007   NA \r\nNA\ta#1\r\nNA\t007\r\n".replace(
            "   ", "\t"
        ),
        '\ufeffSource,Target\n"007", "NA"\n,\nNA,a#1,\n',
        "node 1;node 2\n007;NA\nNA;NA\na#1;NA\n",
    ],
)
def test_ordinary_files(tmp_path, content):
    assert read(tmp_path, content) == {"007": ["NA"], "NA": ["007", "a#1"], "a#1": ["NA"]}


def test_labels_may_hold_spaces_and_look_like_a_header(tmp_path):
    assert read(tmp_path, "from,to\nto,São Paulo\n")["to"] == ["São Paulo", "from"]


def test_an_accent_is_the_same_however_it_is_encoded(tmp_path):
    assert read(tmp_path, "a S\u00e3o\nb Sa\u0303o\n")["São"] == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no edges"),
        ("a b 0.5\n", "line 1"),
        ("My network\na,b\n", "line 1"),
        ("a,b\nc\n", "line"),
        ("a,b\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_refusals(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)
