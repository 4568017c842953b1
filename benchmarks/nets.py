"""Periodic graphs: speed against the prototype and networkx, or with --all, coverage.

Both read ../shared.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the prototype does

import statistics
import sys
import time
from pathlib import Path

import networkx as nx

from cascadelab.numerics import read_nets
from cascadelab.theory import Budget, PeriodicGraph, net

SHARED = Path(__file__).resolve().parents[2] / "shared"
ARCHIVES = ["rcsr_gavrog.arc", "zeolites_crystalnets.arc"]


def timed(work, *arguments):
    start = time.perf_counter()
    answer = work(*arguments)
    return time.perf_counter() - start, answer


def prove(d, edges):
    return PeriodicGraph(edges).sphere


def against_the_prototype():
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(SHARED / "prototypes"))
    import fan_certificate as prototype

    def theirs(d, edges):
        return prototype.prove(prototype.Net(d, edges), 3e6)

    print("| Nets | Count | Median | Prototype's median | Ratio | Median of the ratios | Target |")
    print("|---" * 7 + "|")
    for archive, step in zip(ARCHIVES, (10, 6), strict=True):
        records = list(prototype.arc(archive).values())[3::step]
        for record in {d: (d, edges) for d, edges in records}.values():  # to load compiled code
            prove(*record), theirs(*record)
        pairs = []
        for record in records:
            (ours, sphere), (other, found) = timed(prove, *record), timed(theirs, *record)
            assert not found["ok"] or sphere.series.sides == (found["num"], found["den"])
            pairs.append((ours, other))
        ours, other = (statistics.median(times) for times in zip(*pairs, strict=True))
        each = statistics.median(b / a for a, b in pairs)
        print(
            f"| `{archive}`, one in {step} | {len(pairs)} | {ours * 1000:.1f} ms | "
            f"{other * 1000:.1f} ms | {other / ours:.1f} | {each:.1f} | 2 |"
        )


def against_networkx():
    print("\n| Search | Vertices | cascadelab | networkx | Ratio | Target |")
    print("|---" * 6 + "|")
    for name in ("kagome", "3.12.12", "diamond", "fcc"):
        for size in (30_000, 300_000):
            graph = net(name)
            radius = graph.r(size)
            ball = graph.candidates(graph.ball(radius))
            numbers = {v: i for i, v in enumerate(ball)}
            patch = nx.Graph(
                (numbers[v], numbers[w]) for v in ball for w in graph.neighbors(v) if w in numbers
            )
            ours, spheres = min(timed(graph.search, radius) for _ in range(3))
            other, theirs = min(
                timed(lambda patch=patch: list(map(len, nx.bfs_layers(patch, 0)))) for _ in range(3)
            )
            assert spheres == theirs
            print(
                f"| `net:{name}` | {len(ball):,} | {ours * 1000:.2f} ms | {other * 1000:.0f} ms | "
                f"{other / ours:.0f} | 50 |"
            )


def coverage():
    for archive in ARCHIVES:
        times, left = [], []
        for graph in read_nets(SHARED / "data/nets" / archive):
            seconds, evidence = timed(getattr, graph, "evidence")
            times.append(seconds)
            constant = graph.ball_constant
            if evidence == "proved":
                assert graph.ball.lead.coefficient == constant
            else:
                left.append(graph)
        print(
            f"{archive}: {len(times) - len(left):,} of {len(times):,} proved within {Budget()}, in "
            f"{sum(times):.0f} s; the slowest took {max(times):.0f} s"
        )
        for graph in left:
            larger = graph.within(Budget(4000, 600))
            seconds, evidence = timed(getattr, larger, "evidence")
            print(f"  {graph}: {evidence} within {larger.budget}, in {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    if "--all" in sys.argv:
        coverage()
    else:
        against_the_prototype()
        against_networkx()
