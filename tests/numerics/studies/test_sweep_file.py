"""A sweep's file loses no point, and gives each point to one graph only."""

import functools
import json
import os
import shutil
import subprocess
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from cascadelab import theory
from cascadelab.numerics import as_channel, as_topology, simulate, sweep
from cascadelab.numerics.geometry.kinds import kind_of
from cascadelab.numerics.inputs.fingerprints import (
    UNIDENTIFIED,
    channel_fingerprint,
    probe,
)
from cascadelab.numerics.studies import sweep as sweeping
from cascadelab.theory import CayleyGraph, ImplicitGraph
from paths import DATA

FAR = 5000


@pytest.fixture
def file(tmp_path):
    return tmp_path / "s.json"


def fingerprint(graph):
    return kind_of(graph).fingerprint()


def runs(file):
    return json.loads(file.read_text())["runs"]


def test_sweeps_that_share_a_file_lose_no_point(file):
    (link := file.with_name("link.json")).symlink_to(file)

    def run(seed):
        sweep("tree:3", range(5, 15), file=(file, link)[seed % 2], trials=2, seed=seed)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(4)))
    assert [run["partial"] for run in runs(file)] == [False] * 40
    assert link.is_symlink()


@pytest.mark.slow
def test_processes_that_share_a_file_lose_no_point(file):
    script = (
        "import sys; from cascadelab.numerics import sweep; print(flush=True); input();"
        f"sweep('tree:3', range(5, 45), file={str(file)!r}, trials=2, seed=sys.argv[1])"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", script, s], **pipes) for s in "123"]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        os.write(process.stdin.fileno(), b"\n")
    for process in processes:
        process.communicate()
    assert [run["partial"] for run in runs(file)] == [False] * 120


def test_a_finished_file_may_be_read_only_and_keeps_what_the_user_added(file):
    first = sweep("tree:3", [5], file=file, trials=9)
    document = json.loads(file.read_text()) | {"remark": "for the paper"}
    document["runs"][0]["remark"] = "checked"
    file.write_text(json.dumps(document))
    sweep("tree:3", [6], file=file, trials=9, force=True)
    assert json.loads(file.read_text()) | {"runs": runs(file)[:1]} == document
    file.chmod(0o444)
    assert sweep("tree:3", [5], file=file, trials=9).to_json() == first.to_json()


@pytest.mark.slow
def test_graphs_that_agree_near_the_centre_get_their_own_rows(file):
    for graph in ("lattice:1 x cycle:60", "lattice:1 x cycle:200"):
        (row,) = sweep(graph, [20000], "gaussian:0,0.3", trials=30, file=file)
        alone = simulate(graph, "gaussian:0,0.3", 20000, trials=30)
        assert (row.mean_time, row.mean_affected) == (alone.mean_time, alone.mean_affected)


def ray(v, end):
    """A path from 0, which ends far beyond the probed vertices."""
    return [w for w in (v - 1, v + 1) if 0 <= w <= end]


def from_source(source, **names):
    module = types.ModuleType("mine")
    vars(module).update(names, ray=ray, np=np)
    exec(source, vars(module))
    return module


class Ray(theory.Topology):
    center = 0

    def __init__(self, end):
        self.end = end

    def neighbors(self, v):
        return ray(v, self.end)


def by_function(source, **names):
    return ImplicitGraph(0, from_source(source, **names).f)


def with_a_long_tail(k):
    edges = [(0, 1, (0,)), *((i, i + 1, (0,)) for i in range(1, 1500 + k)), (1500, 1500, (1,))]
    return theory.PeriodicGraph(edges)


def cycle_with_a_chord(k):
    return [*((i, (i + 1) % 200) for i in range(200)), (99, 101 + k)]


# Each gives two graphs, for k = 0 and 1, that agree on their first 1,000 vertices.
FAMILIES = {
    "product": lambda k: as_topology(f"lattice:1 x cycle:{60 + k}"),
    "unnamed factor": lambda k: theory.Cartesian(theory.Lattice(1), cycle_with_a_chord(k)),
    "strong": lambda k: theory.Strong(theory.Lattice(1), theory.cycle_graph(60 + k)),
    "free": lambda k: as_topology(f"cycle:{30 + k} * cycle:30"),
    "hyperbolic": lambda k: theory.Hyperbolic(40 + k, 5),
    "periodic": with_a_long_tail,
    "cones": lambda k: theory.ConeTree({i: [i + 1] * 2 for i in range(20)} | {20: [0] * (1 + k)}),
    "centre": lambda k: ImplicitGraph(FAR + k, functools.partial(ray, end=2 * FAR)),
    "closure": lambda k: ImplicitGraph(0, lambda v: ray(v, FAR + k)),
    "default": lambda k: ImplicitGraph(0, lambda v, end=FAR + k: ray(v, end)),
    "partial": lambda k: ImplicitGraph(0, functools.partial(ray, end=FAR + k)),
    "constant": lambda k: by_function(f"f = lambda v: ray(v, {FAR + k})"),
    "operator": lambda k: by_function(f"f = lambda v: ray(v, N {'+-'[k]} 1)", N=FAR),
    "global": lambda k: by_function("g = lambda: N\nf = lambda v: ray(v, g())", N=FAR + k),
    "array": lambda k: by_function("f = lambda v: ray(v, np.max(N))", N=np.arange(FAR + k)),
    "set": lambda k: by_function("f = lambda v: ray(v, max(N))", N={1, FAR + k}),
    "module": lambda k: by_function("f = lambda v: ray(v, m.N)", m=from_source(f"N = {FAR + k}")),
    "class": lambda k: by_function(f"class C: N = {FAR + k}\nf = lambda v: ray(v, C.N)"),
    "cached": lambda k: ImplicitGraph(0, functools.cache(lambda v: ray(v, FAR + k))),
    "method": lambda k: ImplicitGraph(0, nx.path_graph(1100 + k).neighbors),
    "distance": lambda k: ImplicitGraph(0, Ray(FAR).neighbors, lambda u, v: abs(u - v) + k),
    "subclass": lambda k: Ray(FAR + k),
    "group": lambda k: CayleyGraph(0, [1, FAR + k - 1], lambda g, s: (g + s) % (FAR + k)),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_fingerprint_covers_the_whole_definition(family):
    graph, again, other = map(FAMILIES[family], (0, 0, 1))
    assert probe(again) == probe(other)
    assert fingerprint(graph) == fingerprint(again) != fingerprint(other)


PINNED = {
    "tree:3": "tree:3",
    "net:kagome": "cefe11c4ccdd",
    "hyperbolic:4,5": "d4169c82174d",
    "biregular:3,4": "041909e7d5ec",
    "group:heisenberg": "4d146b40faa2",
    "lattice:1 x cycle:5": "e42d1d055c90",
    "cycle:3 * cycle:4": "e069db706a03",
}


def test_built_in_graphs_keep_their_fingerprints():
    """Stored points are found by these, so a change needs a migration."""
    assert {name: fingerprint(as_topology(name))[-12:] for name in PINNED} == PINNED


@pytest.mark.slow
def test_a_function_s_points_are_reused_by_another_process(file):
    script = f"""
from cascadelab.numerics import sweep
from cascadelab.theory import ImplicitGraph
STEPS, WORDS = (1, -1), {{"a", "b", "c"}}
graph = ImplicitGraph(0, lambda v: [v + s for s in STEPS if WORDS])
print(sweep(graph, [5, 9], "gaussian:0,2", trials=9, file={str(file)!r}).to_json())
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert (first, len(runs(file))) == (second, 2)


@pytest.mark.parametrize(
    "end", ["int(open(path).read())", "np.loadtxt(path)", "int(path.read_text())", "os.getpid()"]
)
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_code_that_reads_outside_data_is_never_reused(file, end):
    (path := file.with_name("end.txt")).write_text("9")
    graph = by_function(f"f = lambda v: ray(v, min({end}, 9))", path=path, os=os)
    for _ in range(2):
        assert "never reused" in str(sweep(graph, [3], trials=2, file=file))
    assert [run["settings"]["topology"].startswith(UNIDENTIFIED) for run in runs(file)] == [
        True
    ] * 2


def test_channels_that_print_alike_get_their_own_points(file):
    class Mine(theory.Gaussian):
        def __str__(self):
            return "gaussian:0,1"

    channels = ["gaussian:0,1", Mine(0, 2), Mine(0, 3), Mine(0, 3)]
    times = [row.mean_time for row in sweep("tree:3", [20], channels, trials=50, file=file)]
    assert times[0] > times[1] > times[2] == times[3]
    assert len(runs(file)) == 3


def test_points_of_release_0_1_0_are_kept_and_reused_where_they_must_be_right(file, monkeypatch):
    shutil.copy(DATA / "sweep_v1_graphs.json", file)
    old, options = runs(file), {"file": file, "trials": 8}
    with monkeypatch.context() as patch:
        patch.setattr(sweeping, "run_trials", None)
        rows = [
            *sweep("net:kagome", [20], "gaussian:0,2", **options),
            *sweep("net:kagome", [9], **options),
            *sweep("cycle:30", [9], **options),
        ]
    assert [row.seconds for row in rows] == [old[i]["seconds"] for i in (0, 1, 3)]
    # The third point ran on cycle:60, and went beyond what the two graphs share.
    result = sweep("lattice:1 x cycle:200", [3000], "gaussian:0,2", **options)
    assert "may be of another graph" in str(result)
    assert (runs(file)[:4], len(runs(file))) == (old, 5)


def histogram(*counts):
    return stats.rv_histogram((counts, np.arange(9)), density=False)()


def test_pairs_of_laws_are_told_apart_by_more_than_their_text():
    flat = histogram(2, 2, 2, 2, 2, 2, 2, 2)
    # These two have the same quartiles.
    one, other = histogram(1, 3, 2, 2, 2, 2, 2, 2), histogram(3, 1, 2, 2, 2, 2, 2, 2)
    first = channel_fingerprint(as_channel((flat, one)))
    flat.rvs()  # This moves the default generator on.
    assert first == channel_fingerprint(as_channel((flat, one)))
    assert first != channel_fingerprint(as_channel((flat, other)))


def test_a_pair_is_one_channel_and_a_sweep_is_a_sequence(file):
    pair = (stats.binom(4, 0.1), stats.binom(4, 0.6))
    result = sweep("tree:3", [5, 9], pair, trials=20, file=file)
    assert (len(result), result[-1].n, result[:1]) == (2, 9, (result.results[0],))
    assert result.to_frame()["mean_time"].tolist() == [point.mean_time for point in result]
    again = sweep("tree:3", [5, 9], [(stats.binom(4, 0.1), pair[1])], trials=20, file=file)
    assert again.to_json() == result.to_json()
