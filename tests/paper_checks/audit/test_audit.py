import json
import re
import sys
from collections import Counter
from dataclasses import replace

import pytest

from cascadelab.cli.main import main
from cascadelab.paper_checks import check
from cascadelab.paper_checks.audit.finding import PAPERS, Finding, by_consequence, entries_of
from cascadelab.paper_checks.audit.page import _typeset, page
from cascadelab.paper_checks.audit.run import Audit
from cascadelab.paper_checks.entries.entry import AFFECTED, DEFECTS, Computed, OutOfReach, Typed
from cascadelab.paper_checks.verdict import Verdict
from cascadelab.theory import Evidence, InputError
from paths import EXAMPLES, ROOT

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


def recorded_audit():
    """The audit as it is when every check gives its recorded verdict, without the wait."""

    def verdict(part):
        return part and Verdict(Evidence(part.recorded), "as recorded")

    return Audit(
        tuple(
            Finding(paper, entry, verdict(entry), verdict(entry.correction), False)
            for paper in PAPERS
            for entry in entries_of(paper)
        )
    )


def test_the_entries_are_complete():
    assert len({entry.id for entry in ENTRIES}) == len(ENTRIES) >= 100
    for entry in ENTRIES:
        assert entry.defect or entry.recorded != "refuted", entry.id
        if entry.defect:
            assert entry.defect in DEFECTS and entry.affects in AFFECTED, entry.id
            assert entry.reading and entry.consequence, entry.id
            assert entry.correction or entry.defect == "not reproduced", entry.id
            assert entry.recorded == "refuted" or entry.defect != "false", entry.id
            assert entry.recorded in ("refuted", "undecided"), entry.id
        if entry.correction:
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


def test_a_proof_for_some_graphs_or_channels_is_not_called_proved():
    for entry in ENTRIES:
        for part in filter(None, (entry, entry.correction)):
            if isinstance(part.check, Typed) and part.recorded == "proved":
                assert not re.search(r":\d", f"{part.check.on} {part.check.channel}"), entry.id
    whole = Typed("f1(t) >= t + 1", on="tree:3")
    partial = replace(whole, covers="the tree of degree 3").run()
    assert whole.run().verdict == "proved"
    assert partial.verdict == "verified" and "only for the tree of degree 3" in partial.reason
    assert replace(whole, statement="f1(t) <= t", covers="one tree").run().verdict == "refuted"
    argued = replace(whole, rests_on="an induction").run()
    assert (argued.verdict, argued.rests_on) == ("supported", ("an induction",))


def test_every_written_argument_is_written_down():
    for entry in ENTRIES:
        for part in filter(None, (entry, entry.correction)):
            if isinstance(part.check, Computed) and part.check.rests_on:
                assert part.check.argument, entry.id


def test_the_page_of_findings_matches_the_entries():
    text, audit = (ROOT / "docs/audit.md").read_text(), recorded_audit()
    rows = [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("| ")]
    counts = {paper.authors: Counter() for paper in PAPERS.values()}
    for row in rows:
        if row[0] == "Paper":
            words = row[1:]
        elif row[0] in counts:
            counts[row[0]].update(dict(zip(words, map(int, row[1:]), strict=True)))
    assert counts == audit.counts

    findings = by_consequence(audit.claims)
    listed = [(row[0], row[1], "†" in row[2]) for row in rows if re.search(r" `(sp|k)-", row[0])]
    assert listed == [
        (f"{c.entry.label} `{c.entry.id}`", c.outcome, bool(c.entry.check.rests_on))
        for group in findings.values()
        for c in group
    ]
    assert re.findall(r"(?m)^### (.*)", text) == list(findings)
    assert set(re.findall(r"`((?:sp|mu|k)-\S+?)`", text)) <= {e.id for e in ENTRIES}
    assert all(f"`{e.id}`" in text for e in ENTRIES if e.recorded == "undecided")
    assert f"each of {len(ENTRIES)} statements" in text
    assert all(paper.standing in " ".join(text.split()) for paper in PAPERS.values())


def test_only_a_false_statement_is_counted_as_refuted():
    audit = recorded_audit()
    data = json.loads(audit.to_json())
    false = [entry.id for entry in ENTRIES if entry.defect == "false"]
    for key in ("verdict", "outcome", "recorded"):
        assert [claim["id"] for claim in data["claims"] if claim[key] == "refuted"] == false
    assert {claim["verdict"] for claim in data["claims"]} <= set(Evidence)
    total = sum(map(Counter, data["counts"].values()), Counter())
    kinds = Counter(entry.defect for entry in ENTRIES if entry.defect)
    assert total["refuted"] == kinds.pop("false") and total.total() == len(ENTRIES)
    assert {kind: total[kind] for kind in kinds} == kinds


@pytest.mark.parametrize("form", [str, Audit.to_latex, lambda audit: page(audit.claims)])
def test_the_report_opens_with_what_stands_and_orders_the_findings(form):
    text = " ".join(form(recorded_audit()).split())
    marks = [
        "What stands",
        "The main theorems, 3.5 and 3.6, stand",
        "refuted",
        "sp-theorem-3.5-any-channel",
        "sp-conjecture-3.7-minimax-ray",
        "sp-lemma-5.1",
        "sp-lemma-5.2-last-displays",
        "sp-section-4-tree-size",
        "sp-remark-2.1",
    ]
    body = text.rpartition("</style>")[2]
    assert sorted(marks, key=body.index) == marks


def test_a_paper_is_said_to_stand_only_after_a_whole_check_with_no_surprise():
    first, *rest = recorded_audit().claims
    surprise = replace(first, found=Verdict(Evidence.REFUTED, "it fails"))
    for claims in (rest, [surprise, *rest]):
        assert "The main theorems" not in str(Audit(tuple(claims)))
    assert next(iter(by_consequence([*rest, surprise]).values())) == [surprise]


def test_a_misprint_shows_its_witness_and_is_never_headed_refuted():
    audit = check("sp", only="sp-section-4-tree-size")
    (claim,) = json.loads(audit.to_json())["claims"]
    assert (claim["outcome"], claim["verdict"]) == ("misprint", "undecided")
    assert claim["as_printed"] == "refuted" and claim["witness"]["depth 12"] == 12286
    for text in (str(audit), audit.to_latex(), page(audit.claims).partition("<article")[2]):
        assert "12286" in text and "misprint" in text and "refuted" not in text


def test_a_written_argument_is_named_in_every_form():
    one = check("sp", only="sp-conjecture-3.7-minimax-twins")
    two = Audit((*one.claims, *check("sp", only="sp-remark-2.1").claims))
    (name,) = json.loads(one.to_json())["claims"][0]["rests_on"]
    for text in (str(one), str(two), two.to_latex(), page(two.claims)):
        assert name in " ".join(text.split())


QUICK = [entry for entry in ENTRIES[::20] if "section-4" not in entry.id]  # Those simulate.


@pytest.mark.parametrize(
    "entry",
    [e if e in QUICK else pytest.param(e, marks=pytest.mark.slow) for e in ENTRIES],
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
    assert run("verify", "x^2 != 2")[0] == 3
    assert run("verify", "t +")[0] == run("check", "nobody")[0] == 2


def test_the_example_file():
    assert check(EXAMPLES / "claims.toml")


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
