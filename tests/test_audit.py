import json
import re
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from cascadelab.cli.main import main
from cascadelab.paper_checks import check
from cascadelab.paper_checks.audit import PAPERS, Audit, entries_of
from cascadelab.paper_checks.entry import OutOfReach
from cascadelab.paper_checks.page import _typeset
from cascadelab.theory import InputError

ENTRIES = [entry for paper in PAPERS for entry in entries_of(paper)]
FILE = """
on = "tree:3"

[[claim]]
id = "<script>"
statement = "f1(t) >= t + 1"

[[claim]]
statement = "f(t) ~ 2^t"
as = "t"
expect = "refuted"
"""


def test_the_entries_are_complete():
    assert len({entry.id for entry in ENTRIES}) == len(ENTRIES) >= 100
    for entry in ENTRIES:
        assert entry.defect or entry.recorded != "refuted", entry.id
        if entry.defect:
            assert entry.reading and entry.consequence and entry.correction, entry.id
            assert entry.correction.recorded in ("proved", "verified", "supported"), entry.id
        texts = [entry.statement, entry.hypotheses, entry.reading, entry.consequence]
        for text in [*texts, *([entry.correction.statement] if entry.correction else [])]:
            assert text.count("$") % 2 == 0 and "\\" not in _typeset(text), entry.id


def test_every_named_result_has_an_entry(shared):
    for paper in ("sridhar-poor", "matsuta-uyematsu"):  # The third text has lost its statements.
        text = (shared / f"papers/{paper}.txt").read_text()
        kinds = "Theorem|Lemma|Corollary|Proposition|Remark|Conjecture"
        named = set(re.findall(rf"^(?:{kinds}) [\dAB]+(?:\.\d+)?", text, re.M))
        assert len(named) > 5 and named <= {entry.label for entry in entries_of(paper)}


def test_the_page_of_findings_matches_the_entries():
    page = (Path(__file__).parents[1] / "docs/audit.md").read_text()
    rows = [line.strip("| ").split(" | ") for line in page.splitlines() if line.startswith("| ")]
    (header,) = (row for row in rows if row[0] == "Paper")
    for paper in PAPERS:
        entries = entries_of(paper)
        (row,) = (row for row in rows if row[0] == PAPERS[paper].authors)
        counts = Counter(dict(zip(header[1:], map(int, row[1:]), strict=True)))
        assert counts == Counter(e.recorded for e in entries) + Counter(Entries=len(entries))
    listed = [(row[0], row[1]) for row in rows if len(row) == 5 and row[0] != "Statement"]
    assert listed == [(f"{e.label} `{e.id}`", e.defect) for e in ENTRIES if e.defect]
    assert set(re.findall(r"`((?:sp|mu|k)-\S+?)`", page)) <= {e.id for e in ENTRIES}
    assert all(f"`{e.id}`" in page for e in ENTRIES if e.recorded == "undecided")
    assert f"each of {len(ENTRIES)} statements" in page


@pytest.mark.parametrize(
    "entry",
    [e if i % 20 == 0 else pytest.param(e, marks=pytest.mark.slow) for i, e in enumerate(ENTRIES)],
    ids=lambda entry: entry.id,
)
def test_each_verdict_is_computed_and_can_change(entry):
    for part in filter(None, (entry, entry.correction)):
        found = part.check.run()
        assert found.verdict == part.recorded, found
        assert found.witness or found.verdict != "refuted"
        if not isinstance(part.check, OutOfReach):
            assert part.check.perturb().run().verdict != found.verdict


def test_a_changed_verdict_fails_the_audit():
    (claim,) = check("sp", only="sp-eq-B.6").claims
    assert Audit((claim,)).exit_code == 0
    assert Audit((replace(claim, entry=replace(claim.entry, recorded="proved")),)).exit_code == 1
    assert Audit((replace(claim, corrected=claim.found),)).exit_code == 1


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["cascadelab", *words])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().out

    return run


def test_exit_codes(run):
    assert run("verify", "-t <= 0")[0] == 0
    code, out = run("verify", "2^t >= t^2", "--json")
    assert (code, json.loads(out)["verdict"], json.loads(out)["witness"]["t"]) == (
        1,
        "refuted",
        "3",
    )
    assert run("verify", "2^floor(log(n)/log(2)) ~ n", "--as", "n")[0] == 3
    assert run("verify", "t +")[0] == run("check", "nobody")[0] == 2


def test_the_example_file():
    assert check(Path(__file__).parents[1] / "examples/claims.toml")


def test_a_file_of_claims(run, tmp_path):
    (tmp_path / "c.toml").write_text(FILE)
    code, out = run("check", "c.toml", "--json", "--report", "r.html")
    assert code == 0 and [c["verdict"] for c in json.loads(out)["claims"]] == ["proved", "refuted"]
    page = (tmp_path / "r.html").read_text()
    assert "<script>" not in page and "<math" in page and "src=" not in page
    assert page.index("<h3>2 ") < page.index("<h3>&lt;script")
    assert "tabular" in run("check", "c.toml", "--latex")[1]
    (tmp_path / "c.toml").write_text(FILE.replace('expect = "refuted"', ""))
    assert run("check", "c.toml")[0] == 1 and not check(tmp_path / "c.toml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs from 1"),
        ("[[claim]\n", "line 1"),
        ("version = 2\n" + FILE, "version"),
        (FILE.replace("expect", "exepct"), "claim 2.*try 'expect'"),
        (FILE.replace('as = "t"', "as = 3"), "as must be text"),
        (FILE + 'id = "<script>"', "already taken"),
        (FILE.replace("2^t", "2^"), "claim '2': expected"),
        ("[[claim]]\nid = 1", "no statement"),
        pytest.param(FILE + "id = " + "9" * 5000, "too many digits", id="long decimal"),
        pytest.param(FILE + "id = 0x" + "9" * 5000, "id must be text", id="long hexadecimal"),
    ],
)
def test_bad_files(text, cause, tmp_path):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        check(tmp_path / "c.toml")
