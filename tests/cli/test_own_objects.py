"""FILE.py:NAME loads the user's object on the command line, and nowhere else."""

import json
import sys
from importlib.metadata import version

import pytest

MINE = """
from __future__ import annotations
from dataclasses import dataclass
import networkx as nx
from cascadelab.numerics import RandomGraph
from cascadelab.theory import Gaussian, RegularTree

print("loading")
with open("loads.txt", "a") as log:
    log.write("x")

@dataclass
class AtTime:
    t: int
    def __call__(self, now):
        return now.posterior.argmax(1) if now.t >= self.t else [-1] * len(now.posterior)

tree, noise, path = RegularTree(3), Gaussian(0, 2), nx.path_graph(9)
edges = [(0, 1), (1, 2)]
at_two, nothing = AtTime(2), None
broken = RandomGraph(lambda rng: 1 / 0)

def least(infected):
    return min(infected)

if __name__ == "__main__":
    raise SystemExit("run as a script")
"""


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text(MINE)


def test_objects_give_what_their_spellings_give(data, tmp_path):
    own = data("simulate mine.py:tree --channel mine.py:noise --n 30 --trials 40")
    spelled = data("simulate tree:3 --channel gaussian:0,2 --n 30 --trials 40")
    assert own | {"seconds": 0} == spelled | {"seconds": 0}
    assert (tmp_path / "loads.txt").read_text() == "x"
    assert data("growth mine.py:tree") == data("growth tree:3")
    assert data("info mine.py:path")["edges"] == 8
    assert data("info mine.py:edges")["edges"] == 2
    assert data("verify 'f(1) = 5' --on mine.py:tree")["verdict"] in ("proved", "verified")


def test_estimators(data):
    options = "--channel gaussian:0,2 --estimator mine.py:at_two --trials 20"
    assert data(f"simulate tree:3 --n 10 {options}")["time_counts"] == [0, 0, 20]
    assert [r["mean_time"] for r in data(f"sweep tree:3 --n 5,10 {options}")["results"]] == [2, 2]
    snapshot = "snapshot mine.py:path --n 9 --vertex 7 --trials 5 --estimator"
    assert data(f"{snapshot} mine.py:least")["mean_distance"] == 7
    assert data(f"{snapshot} jordan")["mean_distance"] == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("growth absent.py:tree", "there is no file 'absent.py'"),
        ("growth mine.py:tre", "try 'tree'"),
        ("growth mine.py", "FILE.py:NAME"),
        ("growth mine.py:noise", "a graph must be"),
        ("growth mine.py:least", "RandomGraph(function)"),
        ("growth mine.py:tree --layout edges", "--layout is for"),
        ("growth 'mine.py:tree x lattice:1'", "whole argument"),
        ("channel mine.py:tree", "not a channel"),
        ("snapshot tree:3 --n 5 --estimator mine.py:nothing", "is None"),
        ("snapshot mine.py:broken --n 5", "of 'mine.py' raised 'ZeroDivisionError"),
        ("growth typo.py:a", "line 2 of 'typo.py' raised"),
        ("growth leaves.py:a", "line 1 of 'leaves.py' raised 'SystemExit"),
        ("sweep mine.py:tree --n 5 --file mine.py --force", "is an input"),
    ],
)
def test_mistakes_name_their_cause(run, tmp_path, line, cause):
    (tmp_path / "typo.py").write_text("a = 1\nb = (\n")
    (tmp_path / "leaves.py").write_text("raise SystemExit(0)")
    code, out, err = run(line)
    assert (code, out) == (2, "")
    assert cause in err
    assert (tmp_path / "mine.py").read_text() == MINE


@pytest.mark.parametrize("setting", ['on = "mine.py:tree"', 'channel = "mine.py:noise"'])
def test_a_claims_file_never_loads_code(run, tmp_path, setting):
    (tmp_path / "claims.toml").write_text(f'[[claim]]\nid = "a"\nstatement = "1 < 2"\n{setting}\n')
    code, out, err = run("check claims.toml")
    assert code != 0
    assert "names Python code" in " ".join((out + err).split())
    assert not (tmp_path / "loads.txt").exists()


def test_a_sweep_s_file_never_loads_code(data, tmp_path):
    line = "sweep tree:3 --n 5 --channel gaussian:0,2 --trials 5 --file s.json"
    data(line)
    document = json.loads((file := tmp_path / "s.json").read_text())
    named = {"topology": "mine.py:tree", "channel": "mine.py:noise", "estimator": "mine.py:at_two"}
    document["runs"][0]["settings"] |= named
    file.write_text(json.dumps(document))
    data(line)
    assert len(json.loads(file.read_text())["runs"]) == 2
    assert not (tmp_path / "loads.txt").exists()


def test_a_sweep_reuses_points_until_the_code_changes(data, tmp_path):
    line = "sweep tree:3 --n 5 --channel gaussian:0,2 --estimator mine.py:at_two --file s.json"
    assert data(line) == data(line)
    (tmp_path / "mine.py").write_text(MINE.replace("AtTime(2)", "AtTime(1)"))
    assert data(line)["results"][0]["mean_time"] == 1


def test_version(run):
    assert run("--version") == (0, f"cascadelab {version('cascadelab')}\n", "")


def test_two_files_never_share_a_neighbour_by_its_name(run, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for folder, size in (("x", 3), ("y", 4)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "namesake.py").write_text(f"SIZE = {size}")
        text = "from namesake import SIZE\ngraph, channel = f'tree:{SIZE}', f'poisson:1,{SIZE}'"
        (tmp_path / folder / "own.py").write_text(text)
    code, _, error = run("simulate x/own.py:graph --n 20 --channel y/own.py:channel")
    sys.modules.pop("namesake")
    assert code == 2 and "both hold namesake.py" in error
