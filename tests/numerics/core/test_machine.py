"""Limits that a container or a batch system sets, and clusters that fail."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from cascadelab.numerics import simulate, snapshot, sweep
from cascadelab.numerics.core import cluster, machine, runner
from cascadelab.numerics.studies import sweep_file
from cascadelab.theory import ImplicitGraph, InputError

MB = 10**6


@pytest.fixture
def groups(tmp_path, monkeypatch):
    def lay_out(membership, files):
        for name, text in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
        monkeypatch.setattr(machine, "_GROUPS", tmp_path)

    return lay_out


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": 90 * MB, "memory.current": 40 * MB}),
        (
            "0::/job/step",
            {
                "job/step/memory.max": "max",
                "job/memory.max": 90 * MB,
                "job/memory.current": 80 * MB,
                "job/memory.stat": f"anon 1\nactive_file {10 * MB}\ninactive_file {30 * MB}",
            },
        ),
        (
            "4:memory:/docker/abc\n1:cpu:/\n0::/",
            {
                "memory/memory.limit_in_bytes": 90 * MB,
                "memory/memory.usage_in_bytes": 70 * MB,
                "memory/memory.stat": f"inactive_file 0\ntotal_inactive_file {30 * MB}",
            },
        ),
        (
            "4:memory:/slurm/job",
            {
                "memory/memory.limit_in_bytes": 2**63 - 4096,
                "memory/slurm/job/memory.limit_in_bytes": 50 * MB,
            },
        ),
    ],
)
def test_the_memory_guard_respects_control_groups(groups, membership, files):
    groups(membership, files)
    assert machine.free_memory() == 50 * MB
    with pytest.raises(InputError, match=r"0\.04 GB is free; n up to"):
        simulate("tree:3", "gaussian:0,1", 10**7)


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {}, 6),
        ("0::/", {"cpu.max": "max 100000"}, 6),
        ("0::/", {"cpu.max": "900000 100000"}, 6),
        ("0::/a/b", {"a/cpu.max": "250000 100000", "a/b/cpu.max": "400000 100000"}, 3),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 10}, 6),
        (
            "1:cpu,cpuacct:/a",
            {"cpu,cpuacct/a/cpu.cfs_quota_us": 5, "cpu,cpuacct/a/cpu.cfs_period_us": 10},
            1,
        ),
    ],
)
def test_workers_respect_affinity_and_quota(groups, monkeypatch, membership, files, expected):
    groups(membership, files)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda _: list(range(6)), raising=False)
    pools, pool = [], runner.ThreadPoolExecutor
    monkeypatch.setattr(runner, "ThreadPoolExecutor", lambda size: pools.append(size) or pool(size))
    snapshot("tree:3", 5, trials=2)
    assert pools == [expected]


@pytest.fixture
def local_cluster(tmp_path, monkeypatch):
    """Starts a scheduler and so many workers, each a process on this machine."""
    processes = []

    def launch(*arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *map(str, arguments), *local]
        processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path))

    def start(workers):
        from distributed import Client

        launch("scheduler", "--port", 0, "--scheduler-file", file := tmp_path / "scheduler.json")
        while not file.exists():
            assert processes[0].poll() is None
            time.sleep(0.1)
        with Client(scheduler_file=str(file), set_as_default=False) as client:
            for _ in range(workers):
                launch("worker", client.scheduler.address, "--nthreads", 1, "--no-nanny")
            if workers:
                client.wait_for_workers(workers, timeout=120)
            return client.scheduler.address, processes

    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 3)
    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.mark.slow
def test_a_scheduler_with_no_workers_gives_a_message(local_cluster, run):
    address, _ = local_cluster(workers=0)
    code, out, err = run(f"snapshot tree:3 --n 9 --scheduler {address}")
    assert (code, out, "had no workers" in err) == (2, "", True)
    sweep("tree:3", [5], file="s.json")
    code, out, _ = run(f"sweep tree:3 --n 5,6 --file s.json --scheduler {address}")
    assert (code, "tree:3    5" in out, "had no workers" in out) == (130, True, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("victim", "how", "cause"),
    [
        (0, "SIGKILL", "was lost"),
        (0, "SIGTERM", "was lost"),
        (0, "SIGSTOP", "was lost"),
        (1, "SIGKILL", "had no workers"),
    ],
)
def test_a_cluster_lost_mid_run_gives_the_partial_result(
    local_cluster, monkeypatch, tmp_path, victim, how, cause
):
    address, processes = local_cluster(workers=1)
    record = sweep_file.SweepFile.record

    def record_and_fail(store, settings, run):
        record(store, settings, run)
        if run.chunks == 2:
            processes[victim].send_signal(getattr(signal, how))

    options = {"trials": 10**6, "file": tmp_path / "s.json"}
    with monkeypatch.context() as patch:
        patch.setattr(sweep_file.SweepFile, "record", record_and_fail)
        result = sweep("tree:3", [99], scheduler=address, **options)
    (point,) = result
    assert result.partial and point.partial and 0 < point.trials < 10**6
    assert cause in str(result) and cause in str(point)
    (resumed,) = sweep("tree:3", [99], **options)
    assert resumed.counts == snapshot("tree:3", 99, trials=10**6).counts


@pytest.mark.slow
def test_an_error_in_a_task_is_not_taken_for_a_lost_cluster(local_cluster):
    address, _ = local_cluster(workers=1)

    def neighbors(v):
        if v > 3:
            raise FileNotFoundError("the user's own")
        return [v - 1, v + 1]

    with pytest.raises(FileNotFoundError, match="own"):
        snapshot(ImplicitGraph(0, neighbors), 50, scheduler=address)
