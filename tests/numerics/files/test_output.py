"""No command loses a file: the one writer, and each command's use of it."""

import json
import os
import shutil
import stat
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure
from PIL import Image

from cascadelab import figures, numerics, paper_checks
from cascadelab.numerics.files import output
from cascadelab.numerics.files.output import Output
from cascadelab.numerics.studies import sweep_file
from cascadelab.numerics.topologies import certificates
from cascadelab.theory import InputError, PeriodicGraph
from paths import EXAMPLES

OBSERVED = "time,vertex,value\n0,Ashby,1\n"
SIGNALS = "simulate towns.csv --channel testing:0.5,0.1 --trials 2 --save-signals"
SCALING = "figure scaling --channel gaussian:0,2 --n 3 --trials 9 --format svg --on"
slow = pytest.mark.slow
# A command, one of its files, and the function that does its long work
WRITERS = [
    (f"{SIGNALS} s.csv", "s.csv", (numerics, "simulate")),
    ("prove net:square --out p.json", "p.json", (PeriodicGraph, "proved")),
    ("check one.toml --report r.html", "r.html", (paper_checks, "check")),
    pytest.param(f"{SCALING} towns.csv", "scaling.csv", (numerics, "sweep"), marks=slow),
    pytest.param(f"{SCALING} towns.csv", "scaling.json", (numerics, "sweep"), marks=slow),
    pytest.param(f"{SCALING} towns.csv", "scaling.svg", (numerics, "sweep"), marks=slow),
    pytest.param(
        "analyze towns.csv --channel gaussian:0,2 --n 5 --trials 9",
        "analyze_towns.csv_gaussian_0_2_n5.png",
        (numerics, "analyze"),
        marks=slow,
    ),
    pytest.param(
        "social triple_threshold.toml --tolerance 1e-3 --out .",
        "triple_threshold_cost.png",
        (numerics, "social"),
        marks=slow,
    ),
]


@pytest.fixture(autouse=True)
def inputs(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in ("towns.csv", "triple_threshold.toml"):
        shutil.copy(EXAMPLES / name, name)
    Path("one.toml").write_text('version = 1\n[[claim]]\nid = "a"\nstatement = "1 < 2"\n')


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(("line", "name", "work"), WRITERS)
def test_a_command_replaces_only_its_own_unchanged_file(run, monkeypatch, line, name, work):
    def assert_refused_before_the_work():
        before = everything()
        with monkeypatch.context() as patch:
            patch.setattr(*work, None)
            code, out, err = run(line)
        assert (code, out, name in err, "--force" in err) == (2, "", True, True)
        assert everything() == before

    (file := Path(name)).write_text(OBSERVED)
    assert_refused_before_the_work()
    file.unlink()
    assert [run(line)[0], run(f"{line} --json")[0]] == [0, 0]
    file.write_bytes(file.read_bytes() + b"9,Ashby,1\n")
    assert_refused_before_the_work()


@pytest.mark.parametrize(("line", "name", "work"), WRITERS)
def test_force_replaces_any_file(run, line, name, work):
    Path(name).write_text(OBSERVED)
    assert run(f"{line} --force")[0] == 0
    assert Path(name).read_bytes() != OBSERVED.encode()


def test_a_saved_trial_is_a_plain_table_and_spares_observations():
    trial = numerics.draw_signals([("a", "b")], "bernoulli:1e-9,0.999999999", 1, source="a")
    Path("s.csv").write_text(OBSERVED)
    with pytest.raises(InputError, match="something other than"):
        trial.save("s.csv")
    trial.save("s.csv", force=True)
    trial.save("s.csv")
    assert Path("s.csv").read_text() == "time,vertex,value\n0,a,1\n0,b,0\n"


def test_commands_spare_each_other_s_files(run):
    sweep, prove = "sweep tree:3 --n 5 --trials 2 --file", "prove net:square --out"
    assert [run(f"{sweep} s.json")[0], run(f"{prove} p.json")[0]] == [0, 0]
    Path("p.txt").write_bytes(Path("p.json").read_bytes())
    before = everything()
    for line in (f"{prove} s.json", f"{prove} towns.csv", f"{sweep} p.json", f"{SIGNALS} p.txt"):
        code, _, err = run(line)
        assert (code, "--force" in err) == (2, True)
    assert everything() == before
    assert run(f"{sweep} p.json --force")[0] == 0
    assert json.loads(Path("p.json").read_text())["format"] == sweep_file.FORMAT
    assert run(f"{prove} s.json --force")[0] == 0
    assert json.loads(Path("s.json").read_text())["format"] == certificates.FORMAT


def test_a_figure_spares_its_input_and_all_checks_every_file_first(run):
    shutil.copy("towns.csv", "scaling.csv")
    Path("social-simplex.json").write_text("{}")
    before = everything()
    assert "is an input" in run(f"{SCALING} scaling.csv")[2]
    assert "social-simplex.json" in run("figure all")[2]
    assert everything() == before


@pytest.mark.parametrize("given", ["a.csv", Path("link.csv"), "(./a.csv x lattice:1)"])
def test_an_input_is_spared_even_if_the_command_wrote_it(given):
    Output("simulate", "a.csv").write("a,b\n")
    Path("link.csv").symlink_to("a.csv")
    with pytest.raises(InputError, match="is an input"):
        Output("simulate", "a.csv", inputs=[given])


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_a_marked_image_is_valid_and_any_change_shows(suffix):
    axes = Figure(figsize=(1, 1)).add_axes((0, 0, 1, 1))
    content = (file := figures.save(axes, f"a.{suffix}")).read_bytes()
    assert figures.save(axes, file).read_bytes() == content
    if suffix == "png":
        with Image.open(file) as image:
            image.verify()
    elif suffix == "svg":
        ElementTree.parse(file)
    else:
        *_, keyword, offset, end = content.split()
        assert (keyword, content[int(offset) :][:4], end) == (b"startxref", b"xref", b"%%EOF")
    with pytest.raises(InputError, match="something other than"):
        Output("analyze", file)
    for i in [*range(0, len(content), 97), *range(len(content) - 150, len(content))]:
        file.write_bytes(content[:i] + bytes([content[i] ^ 1]) + content[i + 1 :])
        with pytest.raises(InputError, match="something other than"):
            figures.save(axes, file)
    assert figures.save(axes, file, force=True).read_bytes() == content


@pytest.mark.parametrize("text", ["a,{}\n", '{{"a":{}}}'], ids=["csv", "json"])
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_links_and_permissions_are_kept(link, text):
    (real := Path("elsewhere/real").absolute()).parent.mkdir()
    real.touch(0o600)
    link(name := Path("name"), real)
    for value in (123456789, 7):
        Output("prove", name).write(text.format(value))
        assert name.samefile(real)
        assert real.read_text().startswith(text.format(value)[:-1])
        assert stat.S_IMODE(real.stat().st_mode) == 0o600
    assert "789" not in real.read_text()[:20]


def test_a_failed_write_through_a_hard_link_is_undone(monkeypatch):
    old = Output("prove", "a").write('{"a":1}').read_bytes()
    os.link("a", "b")

    def fail_on_the_new_content(_):
        if Path("a").read_bytes() != old:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(output.os, "fsync", fail_on_the_new_content)
    with pytest.raises(InputError, match="No space"):
        Output("prove", "a").write('{"a":2}')
    assert Path("b").read_bytes() == old


def test_a_file_that_appears_during_the_work_stops_the_whole_set():
    planned = Output("figure", "a.json", "b.json")
    Path("b.json").write_text("mine")
    before = everything()
    with pytest.raises(InputError, match="something other than"), planned.drafts() as drafts:
        for draft in drafts:
            draft.write_text('{"a":1}')
    assert everything() == before


def test_a_read_only_file_needs_force_and_a_pipe_is_never_replaced():
    (file := Output("prove", "a").write('{"a":1}')).chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        Output("prove", file)
    Output("prove", file, force=True).write('{"a":2}')
    assert (json.loads(file.read_text())["a"], stat.S_IMODE(file.stat().st_mode)) == (2, 0o444)
    os.mkfifo("pipe")
    with pytest.raises(InputError, match="pipe"):
        Output("prove", "pipe", force=True)
