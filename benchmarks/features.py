"""Time every command on a small and a large input: cold, warm, and in a running process.

    uv run python benchmarks/features.py [WORD ...]

Cold means that no compiled code is on disk. In a running process the time is that of the API's call
and of printing its result. Words pick the rows that hold them. Run it on a quiet machine.
"""

import contextlib
import io
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import networkx as nx
from run import timed

from cascadelab.cli.main import app
from cascadelab.numerics import draw_signals, spread

PROGRAM = Path(sys.executable).with_name("cascadelab")
TESTING = "--channel testing:0.5,0.1"
LINES = [
    "--help",
    f"analyze tree:3 {TESTING} --n 2000",
    "analyze lattice:3 --channel gaussian:0,1 --n 1e100",
    "analyze net:4.8.8 --channel poisson:1,2 --n 5000",
    f"analyze examples/towns.csv {TESTING}",
    f"analyze large.txt {TESTING}",
    "growth tree:3 --inverse 1e1000 --n 1e1000",
    "growth net:4.6.12 --n 1e100",
    "growth group:lamplighter",
    "growth large.txt",
    "prove net:hcp --out hcp.json",
    "recheck hcp.json",
    "channel testing:0.5,0.1",
    "channel discrete:0.5,0.3,0.2:0.1,0.3,0.6 --digits 1000",
    f"bounds tree:4 {TESTING} --n 500",
    f"bounds lattice:2 {TESTING} --n 1e1000",
    "rumor --degree 5 --n 1e6",
    "rumor --degree 4 --digits 5000",
    f"simulate tree:3 {TESTING} --n 2000",
    "simulate lattice:2 --channel gaussian:0,1 --n 1e5",
    f"simulate er:2000,4 {TESTING}",
    "snapshot tree:3 --n 1e15 --trials 1e6",
    "snapshot lattice:2 --n 500",
    f"sweep tree:4 {TESTING} --n 100,1000,10000",
    "info examples/towns.csv",
    "info large.txt",
    f"locate examples/towns.csv --signals examples/tests.csv {TESTING}",
    f"locate large.txt --signals large.csv {TESTING}",
    "locate large.txt --infected infected.txt",
    "verify 'F(log(n)) ~ log(log(n))/log(k-1)' --on tree:k --as n",
    "check examples/claims.toml",
    "check",
    "social examples/triple_threshold.toml",
    "social examples/three_states.toml --simplex",
    f"figure scaling --on tree:4 {TESTING} --n 100,1000,10000",
    "figure all",
]


def as_command(words, **environment):
    began = time.perf_counter()
    subprocess.run([PROGRAM, *words], env=os.environ | environment, capture_output=True, check=True)
    return time.perf_counter() - began


def in_process(words):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        app(words, standalone_mode=False)


def write_inputs():
    shutil.copytree(Path(__file__).resolve().parents[1] / "examples", "examples")
    nx.write_edgelist(nx.powerlaw_cluster_graph(20_000, 3, 0.2, seed=4), "large.txt", data=False)
    draw_signals("large.txt", "testing:0.5,0.1", 5).save("large.csv")
    Path("infected.txt").write_text("\n".join(spread("large.txt", 5000)))


if __name__ == "__main__":
    print("| Command | Cold | Warm | Running |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_inputs()
        for i, line in enumerate(LINES):
            if all(word in line for word in sys.argv[1:]):
                words, cache = shlex.split(line), f"{folder}/compiled{i}"
                cold, warm = (as_command(words, NUMBA_CACHE_DIR=cache) for _ in range(2))
                running = f"{timed(lambda w=words: in_process(w), 2)[1]:.2g} s" if warm < 15 else ""
                print(f"| `{line}` | {cold:.2f} s | {warm:.2f} s | {running} |", flush=True)
