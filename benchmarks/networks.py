"""Time reading networks, f_v at every vertex, and `locate`, beside networkx and igraph.

    uv run --extra benchmarks python benchmarks/networks.py

The real networks are read from ../shared. Run it on a quiet machine.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
from run import row

from cascadelab.numerics import FiniteGraph, draw_signals, growth, read_graph

NETWORKS = Path(__file__).resolve().parents[2] / "shared/data/networks"
PROGRAM = Path(sys.executable).with_name("cascadelab")
CHANNEL = "gaussian:0,1"


def ready(file):
    """Read, and indexed for searches, as networkx's graph is."""
    graph = read_graph(file)
    _ = graph.adjacency
    return graph


def same_size(ours, theirs):
    loops = nx.number_of_selfloops(theirs)
    return (len(ours.vertices), ours.edge_count) == (len(theirs), theirs.size() - loops)


def reading_rows(folder):
    rng, file = np.random.default_rng(1), folder / "edges.txt"
    # Drawn from 1e7 labels, nine ends in ten are new.
    for label, vertices in itertools.product(("%d", "user_%d"), (10**7, 10**6, 10**5)):
        np.savetxt(file, rng.integers(vertices, size=(10**6, 2)), label)
        work = f"Read 1e6 edges on {vertices:,} labels like {label % 7}"
        row(work, lambda: ready(file), lambda: nx.read_edgelist(file), same_size, "3")
    script = "import networkx as nx, sys; g = nx.read_edgelist(sys.argv[1]); print(len(g))"
    row(
        "The last as a command, `info`",
        lambda: json.loads(subprocess.check_output([PROGRAM, "info", file, "--json"]))["vertices"],
        lambda: int(subprocess.check_output([sys.executable, "-c", script, file])),
        int.__eq__,
    )
    graph = nx.gnm_random_graph(20_000, 100_000, seed=1)
    for form in ("graphml", "gexf", "gml", "pajek"):
        getattr(nx, f"write_{form}")(graph, file)
        theirs = getattr(nx, f"read_{form}")
        row(f"Read 1e5 edges of {form}", lambda: ready(file), lambda f=theirs: f(file), same_size)


def growth_rows(name):
    graph = read_graph(NETWORKS / name)
    edges = [(v, w) for v in graph.vertices for w in graph.neighbors(v) if v < w]
    theirs, compiled = nx.Graph(edges), igraph.Graph.TupleList(edges)
    terms = compiled.diameter() + 1

    def ours():
        return growth(
            FiniteGraph.listed(name, graph.vertices, np.transpose(graph._edges)), terms
        ).f_v

    def by_networkx():
        lengths = nx.all_pairs_shortest_path_length(theirs)
        spheres = {v: np.bincount(list(d.values()), minlength=terms) for v, d in lengths}
        return {v: sphere.cumsum().cumsum().tolist() for v, sphere in spheres.items()}

    def by_igraph():
        balls = [compiled.neighborhood_size(order=t) for t in range(terms)]
        return dict(zip(compiled.vs["name"], np.cumsum(balls, axis=0).T.tolist(), strict=True))

    def last_ball(f_v, sizes):
        return [f_v[v][-1] - f_v[v][-2] for v in compiled.vs["name"]] == sizes

    row(f"f_v on {name}, against networkx", ours, by_networkx, dict.__eq__, "50")
    row("The same, against igraph", ours, by_igraph, dict.__eq__, "2")
    one_call = lambda: compiled.neighborhood_size(order=terms - 1)  # noqa: E731
    row("The same, against igraph's last radius alone", ours, one_call, last_ball)


def locate_row(folder, name, ends):
    edges, signals = folder / "edges.txt", folder / "signals.csv"
    np.savetxt(edges, ends, "%d")
    trial = draw_signals(edges, CHANNEL, 5, seed=1)
    trial.save(signals)
    source = trial.source
    del trial
    # A fresh parent, since a child's peak memory starts from its parent's.
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [PROGRAM, "locate", edges, "--signals", signals, "--channel", CHANNEL, "--json"]
    began = time.perf_counter()
    result, peak = subprocess.check_output([sys.executable, "-c", script, *command]).splitlines()
    seconds, found = time.perf_counter() - began, json.loads(result)
    print(
        f"| {name} | {found['signals']:,} | {seconds:.1f} s | {int(peak) / 1e6:.2f} GB | "
        f"{found['estimate_evidence']} | {found['estimate'] == source} |",
        flush=True,
    )


def sparse_graphs(n):
    rng, side = np.random.default_rng(2), round(n**0.5)
    yield f"Random, {n:,} vertices, degree 6", rng.integers(n, size=(3 * n, 2))
    grid = np.arange(side**2).reshape(side, side)
    rows, columns = (np.c_[g[:-1].ravel(), g[1:].ravel()] for g in (grid, grid.T))
    yield f"Grid, {side**2:,} vertices", np.r_[rows, columns]
    yield f"Preferential, {n:,} vertices, degree 4", igraph.Graph.Barabasi(n, 2).get_edgelist()


if __name__ == "__main__":
    parts = sys.argv[1:] or ["read", "growth", "locate"]
    print(f"{os.cpu_count()} cores\n\n| Work | cascadelab | Alternative | Ratio | Target |")
    with tempfile.TemporaryDirectory() as temporary:
        if "read" in parts:
            reading_rows(Path(temporary))
        for network in ("power.gml", "facebook_combined.txt") * ("growth" in parts):
            growth_rows(network)
        print("\n| Graph | Signals | Time | Memory | Estimate | Is the source |")
        for size in (10**5, 10**6) * ("locate" in parts):
            for title, pairs in sparse_graphs(size):
                locate_row(Path(temporary), title, pairs)
