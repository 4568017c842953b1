"""An audit as one HTML page. The mathematics is MathML, which browsers typeset by themselves."""

import inspect
import re
from collections.abc import Iterator
from html import escape
from importlib.metadata import version

from latex2mathml.converter import convert

from ..numerics.report import Table
from ..theory import Evidence
from .audit import PAPERS, Audit, Finding, title
from .entry import Computed
from .verdict import Verdict

_MEANINGS = {
    "proved": "a symbolic argument, or a finite check, covers the whole stated range",
    "verified": "exact or interval arithmetic, on the finite range that is given",
    "fitted": "true of a recurrence that was guessed from exact terms",
    "supported": "simulation, or finite values that close in on a limit",
    "refuted": "a counterexample or a different limit is shown",
    "undecided": "none of these, for the reason given",
}
_DEFECTS = {"false": "false as stated", "gap": "a gap in a proof", "misprint": "a misprint"}
_STYLE = """
body { font: 16px/1.5 Georgia, serif; color: #1a1a1a; background: #fff; max-width: 52rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1, h2, h3, th, dt, .tag { font-family: system-ui, sans-serif }
h3 { font-size: 1.05rem; margin: 0 0 .3rem }
article { border-top: 1px solid #ccc; padding: .9rem 0; break-inside: avoid; overflow-x: auto }
article > p { margin: .3rem 0 }
dl { display: grid; grid-template-columns: 8.5rem minmax(0, 1fr); gap: .15rem .8rem;
  margin: .4rem 0 }
dt { color: #555; font-size: .85rem; padding-top: .15rem } dd { margin: 0 }
table { border-collapse: collapse; margin: .4rem 0; font-size: .92rem; overflow-wrap: normal }
th, td { border-bottom: 1px solid #ddd; padding: .15rem 1rem .15rem 0 }
h4:empty { display: none } code { font-size: .85rem }
.tag { font-size: .78rem; font-weight: 600; padding: .1rem .45rem; border-radius: .3rem;
  background: #e8e8e8; white-space: nowrap }
.proved, .verified { background: #d7f0e3 } .supported { background: #dbe9f7 }
.refuted { background: #fbd9c8 }
@media (max-width: 36rem) { dl { display: block } }
"""


def page(audit: Audit) -> str:
    sources = ", and ".join(audit.counts())
    faulty = [c for c in audit.claims if c.found.verdict is Evidence.REFUTED or c.entry.defect]
    order = [None, *_DEFECTS]
    faulty.sort(
        key=lambda c: (c.found.verdict is not Evidence.REFUTED, order.index(c.entry.defect))
    )
    body = [f"<h1>A check of {escape(sources)}</h1>", audit.summary().html()]
    used = {claim.found.verdict for claim in audit.claims}
    body.append(
        _terms((_tag(word), meaning) for word, meaning in _MEANINGS.items() if word in used)
    )
    if faulty:
        links = (f'<a href="#{escape(c.entry.id)}">{escape(c.entry.label)}</a>' for c in faulty)
        body += ["<h2>Refuted claims and other defects</h2>", f"<p>{' · '.join(links)}</p>"]
        body += map(_article, faulty)
    for paper in dict.fromkeys(claim.paper for claim in audit.claims):
        if rest := [
            c for c in audit.claims if c.paper == paper and not any(c is f for f in faulty)
        ]:
            body += [f"<h2>{escape(title(paper))}</h2>", *map(_article, rest)]
    body.append(f"<p>Computed by cascadelab {version('cascadelab')}.</p>")
    if any(claim.paper in PAPERS for claim in audit.claims):
        body.append("<p>The papers' statements are model-written restatements, not quotations.</p>")
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>A check of {escape(sources)}</title><style>{_STYLE}</style>\n"
        + "\n".join(body)
        + "</html>\n"
    )


def _article(claim: Finding) -> str:
    entry, ours = claim.entry, claim.paper in PAPERS
    text = _typeset if ours else escape
    tags = _tag(claim.found.verdict) + (f" {_tag(_DEFECTS[entry.defect])}" if entry.defect else "")
    if not claim.as_recorded:
        tags += " " + _tag(f"expected: {entry.recorded}")
    rows = [("Hypotheses", text(entry.hypotheses)), ("Reading", text(entry.reading))]
    rows += [("Checked as", f"<code>{escape(claim.typed)}</code>")] if claim.typed else []
    rows += _evidence(claim.found, "How it is known")
    if entry.defect and isinstance(entry.check, Computed):
        rows.append(("Argument", escape(inspect.getdoc(entry.check.function) or "")))
    if entry.correction and claim.corrected is not None:
        rows.append(
            ("Correction", f"{text(entry.correction.statement)} {_tag(claim.corrected.verdict)}")
        )
        rows += _evidence(claim.corrected, "Its check")
    rows += [
        ("Consequence", text(entry.consequence)),
        ("Repeat with", f"<code>{escape(claim.command)}</code>"),
    ]
    source = f"{title(claim.paper)}, " if ours and entry.defect else ""
    statement = text(entry.statement) if ours else _user_claim(claim)
    return (
        f'<article id="{escape(entry.id)}"><h3>{escape(source + entry.label)} {tags}</h3>'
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
    if found.table:
        yield "Figures", Table("", found.table[0], found.table[1:]).html()


def _typeset(text: str) -> str:
    """Our own text, with LaTeX between dollar signs."""
    return "".join(
        _mathml(part) if i % 2 else escape(part) for i, part in enumerate(text.split("$"))
    )


def _mathml(latex: str) -> str:
    """With the spacing that TeX gives to a relation and after a function's name."""
    markup = (
        convert(latex)
        .replace("<mi>&#x0007E;</mi>", "<mo>&#x223C;</mo>")
        .replace("<mi>~</mi>", "<mo>&#x223C;</mo>")
    )
    return re.sub(r"<mi>(log|ln|exp)</mi>", r'<mo lspace="0.1em" rspace="0.1em">\1</mo>', markup)


def _terms(rows: Iterator[tuple[str, str]]) -> str:
    return f"<dl>{''.join(f'<dt>{name}</dt><dd>{value}</dd>' for name, value in rows)}</dl>"


def _tag(word: str) -> str:
    return f'<span class="tag {word if word in _MEANINGS else ""}">{escape(word)}</span>'
