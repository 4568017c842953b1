"""An audit as one HTML page. The mathematics is MathML, which browsers typeset by themselves."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from importlib.metadata import version

from latex2mathml.converter import convert

from ...numerics.core.results import Table
from ..verdict import Verdict
from .finding import KINDS, PAPERS, Finding, by_consequence, by_source, title
from .tables import defect_counts, verdict_counts, what_stands

_MEANINGS = {
    "proved": "a symbolic argument, or a finite check, covers the whole stated range",
    "verified": "exact or interval arithmetic, on the finite range that is given",
    "fitted": "true of a recurrence that was guessed from exact terms",
    "supported": "simulation, finite values that close in on a limit, or a written argument",
    "refuted": "a counterexample or a different limit is shown",
    "undecided": "none of these, for the reason given",
}
_STYLE = """
body { font: 16px/1.5 Georgia, serif; color: #1a1a1a; background: #fff; max-width: 52rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1, h2, h3, h4, th, dt, .tag { font-family: system-ui, sans-serif }
h2 { margin-top: 2.2rem } li { margin: .15rem 0 }
h3 { font-size: 1.05rem; margin: 1.2rem 0 .3rem } article > h3 { margin-top: 0 }
article { border-top: 1px solid #ccc; padding: .9rem 0; break-inside: avoid; overflow-x: auto }
article > p { margin: .3rem 0 }
dl { display: grid; grid-template-columns: 9.5rem minmax(0, 1fr); gap: .15rem .8rem;
  margin: .4rem 0 }
dt { color: #555; font-size: .85rem; padding-top: .15rem } dd { margin: 0 }
table { border-collapse: collapse; margin: .4rem 0; font-size: .92rem; overflow-wrap: normal }
th, td { border-bottom: 1px solid #ddd; padding: .15rem 1rem .15rem 0 }
.wide { overflow-x: auto } h4:empty { display: none } code { font-size: .85rem }
.tag { font-size: .78rem; font-weight: 600; padding: .1rem .45rem; border-radius: .3rem;
  background: #e8e8e8; white-space: nowrap }
.proved, .verified { background: #d7f0e3 } .supported { background: #dbe9f7 }
.refuted { background: #fbd9c8 } .repairable { background: #fbf0c8 }
@media (max-width: 36rem) { dl { display: block } }
"""


def page(checked: Sequence[Finding]) -> str:
    """The HTML of a page that reports these findings."""
    heading = f"A check of {escape('; '.join(map(title, by_source(checked))))}"
    of_papers = any(claim.paper in PAPERS for claim in checked)
    findings = by_consequence(checked)
    body = [f"<h1>{heading}</h1>"]
    if of_papers:
        body += ["<h2>What stands</h2>", *_paragraphs(what_stands(checked))]
    body += [_wide(verdict_counts(checked)), _legend(checked, of_papers)]
    if of_papers and findings:
        body += _contents(checked, findings)
    for group, claims in findings.items():
        body += [f"<h2>{escape(group)}</h2>", *map(_article, claims)]
    for source, claims in by_source(checked).items():
        if rest := [claim for claim in claims if not claim.is_faulty]:
            body += [f"<h2>{escape(title(source))}: the other statements</h2>"]
            body += map(_article, rest)
    body.append(f"<p>Computed by cascadelab {version('cascadelab')}.</p>")
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{heading}</title><style>{_STYLE}</style>\n" + "\n".join(body) + "</html>\n"
    )


def _legend(checked: Sequence[Finding], of_papers: bool) -> str:
    """Explain the verdicts of the first table. A paper's defects are explained by `_contents`."""
    used = {claim.outcome for claim in checked if not (of_papers and claim.is_faulty)}
    return _terms((_tag(word), meaning) for word, meaning in _MEANINGS.items() if word in used)


def _contents(checked: Sequence[Finding], findings: dict[str, list[Finding]]) -> Iterator[str]:
    yield "<h2>Findings, in order of consequence</h2>"
    yield _wide(replace(defect_counts(checked), title="", notes=()))
    yield _terms((_tag(word), escape(meaning)) for word, meaning in KINDS.items())
    for group, claims in findings.items():
        yield f"<h3>{escape(group)}</h3><ul>{''.join(map(_link, claims))}</ul>"


def _link(claim: Finding) -> str:
    name = escape(claim.entry.id)
    return f'<li>{_heading(claim)} <a href="#{name}"><code>{name}</code></a></li>'


def _heading(claim: Finding) -> str:
    source = f"{title(claim.paper)}, " if claim.entry.defect else ""
    heading = f"{escape(source + claim.entry.label)} {_tag(claim.outcome)}"
    if not claim.as_recorded:
        heading += " " + _tag(f"expected: {claim.expected}")
    return heading


def _article(claim: Finding) -> str:
    entry, ours = claim.entry, claim.paper in PAPERS
    text = _typeset if ours else escape
    rows = [("Hypotheses", text(entry.hypotheses)), ("Consequence", text(entry.consequence))]
    rows += [("Reading", text(entry.reading))]
    rows += [("Checked as", f"<code>{escape(claim.typed)}</code>")] if claim.typed else []
    rows += _evidence(claim.found, "Our check" if entry.defect else "How it is known")
    rows += [("Argument", escape(claim.argument))]
    if entry.correction and claim.corrected is not None:
        name = "What we find" if entry.defect == "not reproduced" else "Correction"
        rows.append((name, f"{text(entry.correction.statement)} {_tag(claim.corrected.verdict)}"))
        rows += _evidence(claim.corrected, "Its check")
        rows += [("Its argument", escape(claim.argument_for_correction))]
    rows += [("Repeat with", f"<code>{escape(claim.command)}</code>")]
    statement = text(entry.statement) if ours else _user_claim(claim)
    return (
        f'<article id="{escape(entry.id)}"><h3>{_heading(claim)}</h3>'
        f"<p>{statement}</p>{_terms(row for row in rows if row[1])}</article>"
    )


def _user_claim(claim: Finding) -> str:
    """Typeset from the parsed formula, so that none of the user's own text becomes markup."""
    return _mathml(claim.found.latex) if claim.found.latex else escape(claim.entry.statement)


def _evidence(found: Verdict, heading: str) -> Iterator[tuple[str, str]]:
    yield heading, escape(found.reason)
    if found.witness:
        yield (
            "Witness",
            escape("; ".join(f"{key} = {value}" for key, value in found.witness.items())),
        )
    if found.understood:
        yield "Domain", escape(" ".join(found.understood))
    for argument in found.rests_on:
        yield "Rests on", f"a written argument: {escape(argument)}"
    if found.table:
        yield "Figures", Table("", found.table[0], found.table[1:]).html()


def _typeset(text: str) -> str:
    """Our own text, with LaTeX between dollar signs."""
    return "".join(
        _mathml(part) if i % 2 else escape(part) for i, part in enumerate(text.split("$"))
    )


def _mathml(latex: str) -> str:
    """Convert to MathML, with TeX's spacing around the sign ~ and around log and exp."""
    markup = (
        convert(latex)
        .replace("<mi>&#x0007E;</mi>", "<mo>&#x223C;</mo>")
        .replace("<mi>~</mi>", "<mo>&#x223C;</mo>")
    )
    return re.sub(r"<mi>(log|ln|exp)</mi>", r'<mo lspace="0.1em" rspace="0.1em">\1</mo>', markup)


def _terms(rows: Iterator[tuple[str, str]]) -> str:
    return f"<dl>{''.join(f'<dt>{name}</dt><dd>{value}</dd>' for name, value in rows)}</dl>"


def _paragraphs(texts: list[str]) -> Iterator[str]:
    return (f"<p>{escape(text)}</p>" for text in texts)


def _wide(table: Table) -> str:
    return f'<div class="wide">{table.html()}</div>'


def _tag(word: str) -> str:
    style = word if word in _MEANINGS else "repairable" if word in KINDS else ""
    return f'<span class="tag {style}">{escape(word)}</span>'
