"""The ways in which pandas, networkx, NumPy and the csv module write a graph, by default.

Each takes a networkx graph and a file.
"""

import csv

import networkx as nx
import numpy as np
import pandas as pd


def _rows(rows, file):
    with open(file, "w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)


def _edges(graph):
    return [(u, v, *data.values()) for u, v, data in graph.edges(data=True)]


def _contacts(graph):
    return [(20 * (k // 2 + 1), u, v) for k, (u, v) in enumerate(graph.edges)]


def _matrix_rows(graph):
    rows = nx.to_numpy_array(graph, dtype=int).tolist()
    return [["", *graph], *([v, *row] for v, row in zip(graph, rows, strict=True))]


def _pairs(graph):
    return pd.DataFrame(list(graph.edges))


EDGES = {
    "networkx": nx.write_edgelist,
    "networkx, no data": lambda g, f: nx.write_edgelist(g, f, data=False),
    "networkx, commas": lambda g, f: nx.write_edgelist(g, f, delimiter=","),
    "networkx, weighted": nx.write_weighted_edgelist,
    "pandas": lambda g, f: nx.to_pandas_edgelist(g).to_csv(f),
    "pandas, no index": lambda g, f: nx.to_pandas_edgelist(g).to_csv(f, index=False),
    "pandas, no header": lambda g, f: nx.to_pandas_edgelist(g).to_csv(f, header=False),
    "pandas, no names": lambda g, f: pd.DataFrame(_edges(g)).to_csv(f),
    "pandas, no names or index": lambda g, f: pd.DataFrame(_edges(g)).to_csv(f, index=False),
    "pandas, two rows": lambda g, f: _pairs(g).T.to_csv(f),
    "pandas, contacts": lambda g, f: pd.DataFrame(_contacts(g)).to_csv(f),
    "csv": lambda g, f: _rows(_edges(g), f),
    "csv, header": lambda g, f: _rows([("from", "to"), *g.edges], f),
    "csv, contacts": lambda g, f: _rows(_contacts(g), f),
    "csv, two rows": lambda g, f: _rows(zip(*g.edges, strict=True), f),
    "print": lambda g, f: f.write_text("".join(f"{edge}\n" for edge in g.edges)),
}
# These keep the vertices that have no edge.
WHOLE = {
    "networkx, adjacency": nx.write_adjlist,
    "networkx, adjacency on several lines": nx.write_multiline_adjlist,
    "networkx, adjacency, commas": lambda g, f: nx.write_adjlist(g, f, delimiter=","),
    "networkx, adjacency, bare": lambda g, f: f.write_text("\n".join(nx.generate_adjlist(g))),
    "csv, adjacency": lambda g, f: _rows([(v, *g[v]) for v in g], f),
    "csv, matrix": lambda g, f: _rows(_matrix_rows(g), f),
    "pandas, matrix": lambda g, f: nx.to_pandas_adjacency(g).to_csv(f),
    "pandas, matrix, no index": lambda g, f: nx.to_pandas_adjacency(g).to_csv(f, index=False),
    "pandas, matrix, no header": lambda g, f: nx.to_pandas_adjacency(g).to_csv(f, header=False),
    "pandas, matrix of booleans": lambda g, f: (nx.to_pandas_adjacency(g) > 0).to_csv(f),
    "pandas, stacked matrix": lambda g, f: nx.to_pandas_adjacency(g).stack().to_csv(f),
}
# These need plain labels, and the second group needs the labels 0, 1, ...
LISTS = {
    "csv, dict of lists": lambda g, f: _rows(nx.to_dict_of_lists(g).items(), f),
    "print, dict of lists": lambda g, f: f.write_text("".join(f"{v}: {list(g[v])}\n" for v in g)),
    "pandas, adjacency": lambda g, f: pd.DataFrame({v: pd.Series(list(g[v])) for v in g}).T.to_csv(
        f
    ),
}
NUMPY = {
    "numpy": lambda g, f: np.savetxt(f, _edges(g)),
    "numpy, two rows": lambda g, f: np.savetxt(f, np.transpose(list(g.edges))),
    "numpy, contacts": lambda g, f: np.savetxt(f, _contacts(g)),
    "numpy, matrix": lambda g, f: np.savetxt(f, nx.to_numpy_array(g)),
    "numpy, matrix, commas": lambda g, f: np.savetxt(f, nx.to_numpy_array(g), "%d", ","),
}
WRITERS = EDGES | WHOLE | LISTS | NUMPY


def random_graph(seed, labels, weights):
    """A graph with at least five edges."""
    rng = np.random.default_rng(seed)
    n = int(rng.choice([6, 8, 12, 30]))
    graph = [
        nx.gnm_random_graph(n, int(rng.integers(n, 2 * n)), seed=seed),
        nx.random_labeled_tree(n, seed=seed),
        nx.random_regular_graph(int(rng.integers(2, 5)), n, seed=seed),
        nx.barabasi_albert_graph(n, 2, seed=seed),
    ][seed % 4]
    ordered = nx.empty_graph(n)
    ordered.add_edges_from(graph.edges)
    for *_, data in ordered.edges(data=True):
        if weights == "whole":
            data["weight"] = int(rng.integers(1, 10))
        elif weights == "real":
            data["weight"] = 1 + round(rng.random(), 3)
    spelling = {
        "from 0": lambda v: v,
        "from 1": lambda v: v + 1,
        "ids": lambda v: 1000 + 7 * v,
        "text": lambda v: f"n{v}",
        "tuples": lambda v: divmod(v, 3),
    }
    return nx.relabel_nodes(ordered, spelling[labels])


def can_write(writer, labels):
    if writer in NUMPY:
        return labels == "from 0" or (labels in ("from 1", "ids") and "matrix" not in writer)
    return labels != "tuples" or (writer not in LISTS and "stacked" not in writer)


def as_written(writer, graph):
    """The vertices and edges that the file holds, as text."""
    keeps_all = writer in WHOLE | LISTS or "matrix" in writer
    vertices = {str(v) for v in graph if keeps_all or graph.degree(v)}
    return vertices, {frozenset(map(str, edge)) for edge in graph.edges}
