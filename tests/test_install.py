import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import cascadelab as cl
from cascadelab.theory import caches

ROOT = Path(__file__).resolve().parents[1]
SCRIPT = """
import cascadelab as cl
from cascadelab.figures import figure
from cascadelab.numerics import info

assert cl.__version__[0].isdigit()
figure("growth", "figures", on="tree:3", format="png")
open("edges.csv", "w").write("source,target\\na,b\\nb,c")
print(cl.verify("exp(x) >= 1 + x").verdict, info("edges.csv").edges)
"""
TYPED_SCRIPT = """
from typing import assert_type

import cascadelab as cl

assert_type(cl.__version__, str)
assert_type(cl.certify("pi") * 2, cl.Value)
assert_type(cl.info("edges.csv").edges, int)
assert_type(cl.verify("1 < 2"), cl.Verdict)
assert_type(cl.RegularTree(3), cl.theory.RegularTree)
"""


def test_importing_the_package_loads_no_large_library():
    script = "import sys, cascadelab as cl; dir(cl); print(cl.__version__, *sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    version, *modules = printed.split()
    assert version == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert not {"sympy", "numpy", "numba", "pandas", "flint", "matplotlib"} & set(modules)


def test_the_package_gives_every_public_name():
    packages = (cl.theory, cl.numerics, cl.paper_checks, cl.figures)
    # No name is in two packages, and none is hidden by a sub-package of the same name.
    assert sorted(name for package in packages for name in package.__all__) == cl.__all__
    assert [name for name in cl.__all__ if not callable(getattr(cl, name))] == ["rumor"]
    assert cl.simulate is cl.numerics.simulate
    assert not hasattr(cl, "simulated")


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
    (tmp_path / "typed.py").write_text(TYPED_SCRIPT)
    run(sys.executable, "-m", "pyright", "--pythonpath", "env/bin/python", "typed.py")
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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("prelude", "cached"),
    [("", True), ("import numba", True), ("import os; os.geteuid = lambda: 2**31", False)],
    ids=["plain", "numba first", "no private folder"],
)
def test_it_runs_from_a_read_only_install_with_no_home(tmp_path, prelude, cached):
    # A file in a folder's place stops even root, who may write anywhere.
    for part in ("theory", "numerics", "figures", "paper_checks", "cli"):
        copy = tmp_path / "site/cascadelab" / part
        shutil.copytree(ROOT / part, copy, ignore=shutil.ignore_patterns("__pycache__"))
        (copy / "__pycache__").touch()
    shutil.copy(ROOT / "cli/top_level/__init__.py", tmp_path / "site/cascadelab")
    (tmp_path / "home").touch()
    script = f"""{prelude}
import cascadelab.theory.caches as caches
assert caches.__file__.startswith({str(tmp_path)!r})
caches._TEMPORARY_FOLDERS = ()
from cascadelab.numerics import spread
print(len(spread("lattice:2", 5)))
"""
    if cached:
        script += "from cascadelab.figures import figure; figure('tails', format='svg')"
    places = {"HOME": tmp_path / "home", "TMPDIR": tmp_path, "PYTHONPATH": tmp_path / "site"}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=places, capture_output=True, text=True
    )
    assert (done.stdout, done.returncode) == ("5\n", 0), done.stderr
    assert "MPLCONFIGDIR" not in done.stderr
    assert bool(list(tmp_path.glob("cascadelab-cache-*/numba/*/*.nbi"))) == cached


@pytest.mark.parametrize("flaw", [None, "open to others", "a link", "another's", "open parent"])
def test_a_cache_folder_must_be_this_user_s_alone(tmp_path, monkeypatch, flaw):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(caches, "_TEMPORARY_FOLDERS", ())
    if flaw == "another's":
        monkeypatch.setattr(os, "geteuid", lambda: 2**31)
    folder = tmp_path / f"cascadelab-cache-{os.geteuid()}"
    if flaw == "open to others":
        folder.mkdir()
        folder.chmod(0o777)
    elif flaw == "a link":
        folder.symlink_to(tmp_path)
    elif flaw == "open parent":
        tmp_path.chmod(0o777)
    assert caches._private_folder() == (None if flaw else folder)
