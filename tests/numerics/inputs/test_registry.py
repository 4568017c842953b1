"""One table of spellings serves the parser, its messages and the help."""

import pytest

from cascadelab.numerics import as_channel, as_topology
from cascadelab.numerics.inputs.registry import CHANNELS, TOPOLOGIES, Spelling
from cascadelab.numerics.inputs.spellings import is_built_in_name
from cascadelab.theory import InputError


def test_a_new_spelling_is_one_line():
    line = Spelling("bethe", "K", "theory:RegularTree", example="4")
    TOPOLOGIES.spellings.append(line)
    try:
        assert as_topology("Bethe:4 x lattice:1").sphere.integer_at(1) == 6
        assert "bethe:4" in TOPOLOGIES.help()
        with pytest.raises(InputError, match=r"use bethe:K$"):
            as_topology("bethee:4")
        with pytest.raises(InputError, match="the form bethe:K"):
            as_topology("bethe:4,5")
    finally:
        TOPOLOGIES.spellings.remove(line)


def test_the_help_shows_every_spelling_and_its_examples_work(run):
    _, shown, _ = run("simulate --help")
    for registry in (TOPOLOGIES, CHANNELS):
        for spelling in registry.spellings:
            assert f"{spelling.name}:" in shown
            if spelling.example:
                assert registry.build(f"{spelling.name}:{spelling.example}") is not None


def test_a_name_reads_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["tree:3", " net:kagome ", "(cycle:3 * cycle:4) x lattice:1", "er:100,2.5"]
    assert all(map(is_built_in_name, names))
    others = ["a.cgd", "tree:3 x a.csv", "(a.arc)", "a.py:b", "edges", "", None, tmp_path]
    assert not any(map(is_built_in_name, others))
    (tmp_path / "cycle:3").write_text("a b\n")
    assert not is_built_in_name(names[2])


@pytest.mark.parametrize("read", [as_topology, as_channel])
def test_text_in_python_never_loads_code(read, tmp_path):
    (file := tmp_path / "mine.py").write_text("raise SystemExit('it ran')")
    with pytest.raises(InputError, match="names Python code"):
        read(f"{file}:thing")
