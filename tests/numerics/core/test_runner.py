import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from dataclasses import dataclass

import networkx as nx
import pytest

from cascadelab.numerics import simulate, snapshot, sweep
from cascadelab.numerics.core.runner import Plan, run_trials
from cascadelab.numerics.studies import sweep as sweeping
from cascadelab.theory import ImplicitGraph, InputError, Lattice
from paths import DATA


def figures(result):
    return json.loads(result.to_json()) | {"seconds": 0}


@pytest.mark.parametrize(
    "topology",
    [
        "tree:3",
        "lattice:2",
        "er:60,4",
        nx.karate_club_graph(),
        ImplicitGraph((0, 0), Lattice(2).neighbors),
    ],
    ids=str,
)
def test_the_seed_alone_fixes_the_result(topology):
    def outcomes(seed, workers):
        options = {"trials": 150, "seed": seed, "workers": workers}
        results = (
            simulate(topology, "gaussian:0,1", 30, trace=1, **options),
            snapshot(topology, 20, **options),
        )
        return [figures(result) | {"seed": 0, "notes": 0} for result in results]

    first, second, other = outcomes(7, 1), outcomes(7, 3), outcomes(8, 3)
    assert first == second
    assert all(a != b for a, b in zip(first, other, strict=True))


def test_a_run_stops_at_the_requested_standard_error():
    one, three = (simulate("tree:3", "gaussian:0,1", 50, se=0.005, workers=w) for w in (1, 3))
    assert figures(one) == figures(three)
    assert 0.0047 < one.se_time <= 0.005
    assert 0.009 < snapshot("tree:3", 50, se=0.01).se_distance <= 0.01
    capped = simulate("tree:3", "gaussian:0,1", 50, se=0.005, trials=300)
    assert (capped.trials, capped.partial) == (300, False)
    assert "has not reached" in str(capped)
    # Every trial stops at t = 0 here, which a few hundred trials could not establish.
    assert simulate("tree:3", "gaussian:0,1", 2, se=1e-4).trials >= 10_000


@dataclass
class Dice:
    interrupt_at: int | None = None
    most_workers = 1
    calls = 0

    def chunk(self, trials):
        return 10

    def warm_up(self):
        pass

    def run(self, trials, rng, cancelled):
        self.calls += 1
        if self.calls == self.interrupt_at:
            raise KeyboardInterrupt
        return Counter(("face", face) for face in rng.integers(6, size=trials).tolist())


def test_an_interrupted_run_is_partial_and_resumes_to_the_same_result():
    plan = Plan.read(95)
    partial = run_trials(Dice(4), plan)
    assert (partial.partial, partial.trials, partial.tally.total()) == (True, 30, 30)
    resumed, whole = run_trials(Dice(), plan, partial), run_trials(Dice(), plan)
    assert (resumed.partial, resumed.trials, resumed.tally) == (False, 95, whole.tally)
    with pytest.raises(KeyboardInterrupt):
        run_trials(Dice(1), plan)


CHANNELS = ["testing:0.5,0.1", "gaussian:0,1"]


def test_a_sweep_is_its_single_runs_and_does_not_repeat_them(tmp_path, monkeypatch):
    options = {"estimator": "msprt", "trials": 200, "seed": 3, "trace": 1}
    first = sweep("lattice:2", [10, 20], CHANNELS, file=tmp_path / "s.json", **options)
    singles = [simulate("lattice:2", c, n, **options) for c in CHANNELS for n in (10, 20)]
    assert list(map(figures, first)) == list(map(figures, singles))
    other = sweep("lattice:2", [10], CHANNELS, file=tmp_path / "s.json", alpha=1, **options)
    assert other.results[0].mean_time < first.results[0].mean_time
    monkeypatch.setattr(sweeping, "run_trials", None)
    again = sweep("lattice:2", [10, 20], CHANNELS, file=tmp_path / "s.json", **options)
    assert again.to_json() == first.to_json()


@pytest.mark.parametrize("wrap", [lambda g: g, lambda g: ImplicitGraph(0, g.neighbors)])
def test_a_sweep_tells_apart_graphs_of_one_name(tmp_path, wrap):
    star, path = (
        sweep(wrap(graph), [5], file=tmp_path / "s.json", trials=100).results[0]
        for graph in (nx.star_graph(4), nx.path_graph(5))
    )
    assert len(star.counts) < len(path.counts)


def test_a_version_1_file_resumes(tmp_path):
    file = tmp_path / "s.json"
    file.write_bytes((DATA / "sweep_v1.json").read_bytes())
    (stored,) = sweep("tree:3", [20], "gaussian:0,1", file=file, trials=8)
    assert (stored.time_counts, stored.seconds) == ((0, 5, 3), 1.5)
    (resumed,) = sweep("tree:3", [20], file=file, trials=8)
    assert (sum(resumed.counts), resumed.counts[9]) == (8, 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("my notes", "not a sweep's file"),
        ("[1]", "not a sweep's file"),
        ('{"format": "cascadelab sweep", "version": 1, "runs": [{}]}', "damaged"),
        ('{"format": "cascadelab sweep", "version": 3}', "upgrade"),
    ],
)
def test_a_sweep_never_overwrites_another_file(tmp_path, content, cause):
    (file := tmp_path / "mine.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        sweep("tree:3", [5], file=file)
    assert file.read_text() == content


@pytest.mark.slow
def test_a_killed_sweep_resumes_to_the_same_result(tmp_path):
    file, arguments = tmp_path / "s.json", ("tree:3", [10, 2000], "gaussian:0,1")
    script = (
        f"import cascadelab.numerics as c; c.sweep(*{arguments}, file={str(file)!r}, trials=6e4)"
    )

    def saved():
        return json.loads(file.read_text())["runs"] if file.exists() else []

    with subprocess.Popen([sys.executable, "-c", script]) as process:
        while len(saved()) < 2 and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    assert [run["partial"] for run in saved()] == [False, True]
    resumed, whole = sweep(*arguments, file=file, trials=60_000), sweep(*arguments, trials=60_000)
    assert list(map(figures, resumed)) == list(map(figures, whole))


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_result_with_a_worker_killed():
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        address = cluster.scheduler_address
        small = {"trials": 60, "trace": 1, "estimator": "msprt-levels"}
        for topology in (
            "tree:3",
            "er:50,3",
            nx.karate_club_graph(),
            ImplicitGraph(0, lambda v: (v + 1, v - 1)),
        ):
            here, there = (
                simulate(topology, "testing:.5,.1", 9, scheduler=s, **small)
                for s in (None, address)
            )
            assert figures(here) == figures(there)
        here, there = (snapshot("tree:4", 99, se=0.01, scheduler=s) for s in (None, address))
        assert figures(here) == figures(there)

        victim, pid = next(iter(client.run(os.getpid).items()))
        busy = []

        def kill_once_busy():
            time.sleep(1)
            while not (tasks := client.processing().get(victim)):
                time.sleep(0.01)
            os.kill(pid, signal.SIGKILL)
            busy.extend(tasks)

        threading.Thread(target=kill_once_busy, daemon=True).start()
        arguments, trials = ("lattice:2", "gaussian:0,1", 2000), 100_000
        there = simulate(*arguments, trials=trials, scheduler=address)
        assert busy
        assert pid not in client.run(os.getpid).values()
    assert figures(there) == figures(simulate(*arguments, trials=trials))


@pytest.mark.parametrize("address", ["nonsense://x", "no port"])
def test_a_malformed_scheduler_address_is_refused(address):
    with pytest.raises(InputError, match="no Dask scheduler"):
        snapshot("tree:3", 10, scheduler=address)
