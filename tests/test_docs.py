"""The examples in docstrings, the README, docs/ and examples/ all run, and print what they show."""

import doctest
import importlib
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

from cascadelab.cli.main import app, main

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ["theory", "numerics", "figures", "paper_checks", "cli"]
SOURCES = sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    example
    for page in PAGES
    for example in re.findall(r"^\$ (?:uv run )?(cascadelab .*)\n([^`$]*)", page.read_text(), re.M)
]


@pytest.fixture(autouse=True)
def elsewhere(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")


@pytest.mark.parametrize(
    "path", [p for p in SOURCES if ">>>" in p.read_text()], ids=lambda p: p.name
)
def test_docstrings(path):
    name = ".".join(("cascadelab", *path.relative_to(ROOT).with_suffix("").parts))
    name = name.removesuffix(".cli.top_level.__init__")
    result = doctest.testmod(importlib.import_module(name))
    assert result.attempted > result.failed == 0


@pytest.mark.parametrize("page", [p for p in PAGES if ">>>" in p.read_text()], ids=lambda p: p.name)
def test_python_examples(page):
    text = page.read_text().replace("```", "")
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    result = doctest.DocTestRunner().run(test)
    assert result.attempted > result.failed == 0


@pytest.mark.parametrize(("command", "shown"), EXAMPLES, ids=[command for command, _ in EXAMPLES])
def test_command_examples(command, shown, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", shlex.split(command))
    with pytest.raises(SystemExit, match=r"^0$"):
        main()
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(shown or "...", capsys.readouterr().out, flags)


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda p: p.name)
def test_scripts(script, tmp_path):
    runpy.run_path(str(script), run_name="__main__")
    assert list(tmp_path.glob("*.pdf"))


@pytest.mark.slow
def test_the_notebook():
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    nbclient.execute(notebook)
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    text = "\n".join(data.get("text/plain", "") for data in shown)
    assert sum("image/png" in data for data in shown) == 1
    for expected in (
        "proved:",
        "refuted:",
        r"f\(t\) +proved .* ~ t\*\*3",
        "estimate +verified +'Valjean'",
    ):
        assert re.search(expected, text)


def test_the_reference_lists_every_public_name_and_command():
    sections = (ROOT / "docs/api.md").read_text().split("## `cascadelab.")[1:]
    assert len(sections) == 4
    for section in sections:
        listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\| (`.*?) \|", section)))
        package = importlib.import_module("cascadelab." + section.partition("`")[0])
        assert sorted(listed) == sorted(package.__all__)
    commands = (ROOT / "docs/commands.md").read_text()
    assert all(f"`{command.callback.__name__} " in commands for command in app.registered_commands)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
