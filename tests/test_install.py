import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SCRIPT = """
from cascadelab.figures import figure
from cascadelab.numerics import info
from cascadelab.paper_checks import verify

figure("growth", "figures", on="tree:3", format="png")
open("edges.csv", "w").write("source,target\\na,b\\nb,c")
print(verify("exp(x) >= 1 + x").verdict, info("edges.csv").edges)
"""


@pytest.mark.slow
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_main_job_runs_outside_the_checkout(route, tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout

    uv = shutil.which("uv", path=Path(sys.executable).parent) or "uv"
    source = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        run("git", "clone", ROOT, "clone")
        run(uv, "build", "--wheel", "--out-dir", "dist", "clone")
        (source,) = (tmp_path / "dist").glob("*.whl")
    run(uv, "venv", "--python", sys.executable, "env")
    run(uv, "pip", "install", "--python", "env", source)
    (tmp_path / "theory.py").write_text("raise SystemExit('the user has a theory.py too')")
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/__init__.py").write_text("raise SystemExit('and a figures package')")
    (tmp_path / "mine.py").write_text(SCRIPT)
    assert run(tmp_path / "env/bin/python", "mine.py").split() == [b"proved", b"2"]
    assert (tmp_path / "figures/growth.csv").exists()
    for topology in ("tree:3", "lattice:2"):
        job = f"analyze {topology} --channel testing:0.5,0.1 --n 2000 --json"
        result = json.loads(run(tmp_path / "env/bin/cascadelab", *job.split()))
        assert 1.8 < result["simulate"]["mean_time"] < 2.3
        assert (tmp_path / result["files"][0]).stat().st_size > 10_000
