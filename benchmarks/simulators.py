"""Time the simulators beside hand-written ones, and print Markdown tables.

    uv run --extra benchmarks python benchmarks/simulators.py

The baselines are in baselines/. Each pair is checked to agree. Run it on a quiet machine.
"""

import importlib.util
import math
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import EoN
import networkx as nx
import numpy as np
from scipy.sparse import csgraph, eye_array

from cascadelab.numerics import FiniteGraph, simulate, snapshot, spread

BASELINES = Path(__file__).resolve().parent / "baselines"
N, THRESHOLD = 2000, math.log(2000**2 / 0.1)
GRAPHS = [("tree", 3), ("lattice", 1), ("lattice", 2), ("lattice", 3)]


def load(name):
    spec = importlib.util.spec_from_file_location(name, BASELINES / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def best(job, repeats=3):
    """The last result, and the least wall time."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - began)
    return result, min(times)


def table(*header):
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")


def row(*cells):
    shown = (f"{float(f'{c:.3g}'):,.10g}" if isinstance(c, float) else str(c) for c in cells)
    print(f"| {' | '.join(shown)} |", flush=True)


def gaussian_baseline(sequential, kind, size, estimator, trials):
    """The baseline's sparse balls and distance matrix, with N(0, 1) against N(1, 1)."""
    patch, rng, times = sequential.Patch(kind, size, N), np.random.default_rng(0), []
    for _ in range(trials // 256):
        scores, t = np.zeros((N, 256), np.float32), 0
        while scores.size:
            balls = patch.ball(t)
            means = np.float32(np.array(patch.depth[: balls.shape[1]]) <= t) - 0.5
            noise = rng.standard_normal((len(means), scores.shape[1]), np.float32)
            scores += balls @ (noise + means[:, None])
            stops = stopping(estimator, scores, patch.distance)
            times += [t] * stops.sum()
            scores, t = scores[:, ~stops], t + 1
    return np.array(times)


def stopping(estimator, scores, distance):
    if estimator == "msprt":
        return np.diff(np.partition(scores, -2, axis=0)[-2:], axis=0)[0] >= THRESHOLD
    weights = np.exp((scores - scores.max(axis=0)).clip(-60))
    return (distance @ weights).min(axis=0) <= weights.sum(axis=0)


def random_graph_baseline(estimator, trials):
    """The same on a new graph for each trial. Only the Bayes rule pays for the distances."""
    rng, times = np.random.default_rng(0), []
    for seed in range(trials):
        edges = nx.to_scipy_sparse_array(nx.fast_gnp_random_graph(N, 5 / N, seed), dtype=np.float32)
        labels = csgraph.connected_components(edges)[1]
        giant = np.flatnonzero(labels == np.bincount(labels).argmax())
        edges, n = edges[giant][:, giant], len(giant)
        distance = csgraph.shortest_path(edges, unweighted=True) if estimator == "bayes" else None
        balls, scores = eye_array(n, format="csr"), np.zeros((n, 1))
        source = rng.integers(n)
        for t in range(12):
            positive = np.where(balls[[source]].toarray().T, 0.45, 0.05)
            u = rng.random((n, 1))
            scores += math.log(9) * (balls @ (2.0 * (u < positive) - (u < 0.5)))
            if stopping(estimator, scores, distance)[0]:
                times.append(t)
                break
            balls = (balls + balls @ edges).sign()
    return np.array(times)


def compare(topology, channel, estimator, trials, theirs, their_trials, target):
    source = "uniform" if topology.startswith("er") else "center"
    options = {"estimator": estimator, "source": source, "trials": trials, "progress": False}
    ours = partial(simulate, topology, channel, N, **options)
    ours(trials=2)
    (result, seconds), (_, alone) = best(ours), best(partial(ours, workers=1))
    times, their_seconds = best(partial(theirs, their_trials), 2)
    spread = math.hypot(result.se_time, times.std() / math.sqrt(len(times)))
    assert abs(result.mean_time - times.mean()) < 5 * spread, (topology, channel, estimator)
    rate, their_rate = trials / seconds, their_trials / their_seconds
    cells = (rate, their_rate, rate / their_rate, target, f"{alone / seconds:.2f}")
    row(f"`{topology}`", f"`{channel}`", estimator, *cells)


def cascade_rows():
    sequential = load("sequential")
    table("Topology", "Channel", "Rule", "Trials/s", "Baseline", "Ratio", "Target", "Two workers")
    for estimator in ("bayes", "msprt"):
        for eps in (0.1, 0.2):
            for kind, size in GRAPHS:

                def theirs(trials, setting=(kind, size, N, estimator, 0.5, eps)):
                    return sequential.run(*setting, trials)[0]

                compare(f"{kind}:{size}", f"testing:0.5,{eps}", estimator, 10**5, theirs, 10240, 20)
        for kind, size in GRAPHS:
            theirs = partial(gaussian_baseline, sequential, kind, size, estimator)
            compare(f"{kind}:{size}", "gaussian:0,1", estimator, 20_000, theirs, 10240, 5)
        theirs = partial(random_graph_baseline, estimator)
        compare("er:2000,5", "testing:0.5,0.1", estimator, 600, theirs, 20, 5)


_LARGE = """
import resource, sys
from cascadelab.numerics import simulate
topology, channel, n = sys.argv[1], sys.argv[2], int(sys.argv[3])
run = simulate(topology, channel, n, trials=8 * 10**7 // n, progress=False)
steps = run.trials * (run.mean_time + 1)
print(run.seconds / steps / n * 1e9, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)
"""


def scale_rows():
    table("Bayes rule", "ns a candidate a step at n = 1e5", "1e6", "1e7", "GB at 1e7")
    for topology in ("tree:3", "lattice:2"):
        for channel in ("testing:0.5,0.1", "gaussian:0,1"):
            command = [sys.executable, "-c", _LARGE, topology, channel]
            found = [subprocess.check_output([*command, str(10**e)]).split() for e in (5, 6, 7)]
            row(f"`{topology}`, `{channel}`", *(float(ns) for ns, _ in found), float(found[-1][1]))
    table("`tree:10`, n = 2,000", "Mean T", "Mean affected", "Microseconds a step")
    weak = [f"gaussian:0,{mean}" for mean in (1, 0.01, 0.0001)]
    for channel in weak + [f"testing:0.5,{eps}" for eps in (0.1, 0.49, 0.499, 0.4999)]:
        run = simulate("tree:10", channel, N, trials=2000, progress=False)
        step = run.seconds / 2000 / (run.mean_time + 1) * 1e6
        row(f"`{channel}`", run.mean_time, run.mean_affected, step)


def snapshot_rows():
    table("Work", "cascadelab, microseconds", "Alternative", "Ratio", "Target", "Two workers")
    counts = load("snapshot").distance_counts
    counts(3, 4, 1)
    theirs, their_seconds = best(lambda: counts(3, 1000, 100_000))
    for n, method, trials, target in (
        (1000, "urns", 4 * 10**6, 20),
        (10**15, "urns", 4 * 10**6, "a third of the above"),
        (1000, "spread", 10**5, ""),
    ):
        ours = partial(snapshot, "tree:3", n, method=method, trials=trials, progress=False)
        (result, seconds), (_, alone) = best(ours), best(partial(ours, workers=1))
        assert abs(result.mean_distance - theirs @ np.arange(1000) / 100_000) < 0.03
        each, their_each = seconds / trials * 1e6, their_seconds * 10
        work = f"Distance on `tree:3`, n = {n:.4g}, by {method}"
        row(work, each, their_each, their_each / each, target, f"{alone / seconds:.2f}")

    for name, graph, source in (
        ("200 x 200 grid", nx.grid_2d_graph(200, 200), (100, 100)),
        ("G(1e5, 5/1e5)", nx.fast_gnp_random_graph(10**5, 5e-5, seed=1), 0),
    ):
        finite = FiniteGraph(graph)
        sir = partial(EoN.fast_SIR, graph, 1, 0, initial_infecteds=[source], return_full_data=True)
        epidemic, whole = best(sir, 2)
        # fast_SIR stops at a time and not at a size, so it is also given the right time to stop.
        _, stopped = best(partial(sir, tmax=epidemic.t()[999]), 5)
        _, ours = best(
            lambda g=finite, v=source: [spread(g, 1000, vertex=v, seed=s) for s in range(500)]
        )
        for label, theirs in (("a whole run", whole), ("a run cut off in time", stopped)):
            row(
                f"SI to 1,000 on the {name}; {label}",
                ours * 2e3,
                theirs * 1e6,
                theirs / ours * 500,
                500,
                "",
            )
        ours = partial(snapshot, finite, 1000, vertex=source, trials=400, progress=False)
        (_, seconds), (_, alone) = best(ours), best(partial(ours, workers=1))
        row(
            "The same with its rumor centre",
            seconds / 400 * 1e6,
            "",
            "",
            "",
            f"{alone / seconds:.2f}",
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or ("cascade", "scale", "snapshot"):
        globals()[f"{name}_rows"]()
