"""The parts of `growth` that compare places in a graph: classes, hypotheses and Conjecture 3.7."""

from __future__ import annotations

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from ...theory import InputError, Undecided
from ...theory.series.inverse import Inverse
from ...theory.series.sequence import GrowthSequence
from ...theory.topologies.conjecture import Conjecture
from ..core.results import Table, brief, named_rate, short, sides
from ..core.rounding import round_down, round_up

if TYPE_CHECKING:
    from ...theory.topologies.hypotheses import Kind, Survey

_SHOWN_TERMS = 7
_DECIMAL_PLACES = 6
_LONG_DENOMINATOR = 10**7


def listed(sequence: GrowthSequence, count: int) -> list[Any]:
    """List the first `count` terms, or as many of them as are known."""
    return sequence.terms(min(count, sequence.known or count))


def columns_by_time(terms: Mapping[str, list[Any]], gap: str | None = None) -> dict[str, list[Any]]:
    """Put sequences beside a column of times, with `gap` for each term that is not known."""
    count = max(map(len, terms.values()))
    padded = {name: [*values, *[gap] * (count - len(values))] for name, values in terms.items()}
    return {"t": list(range(count)), **padded}


def survey_tables(survey: Survey, z: Any) -> list[Table]:
    tables = []
    for kinds, name, place in (
        (survey.vertices, "f", "vertex v"),
        (survey.edges, "f1", "edge v - u"),
    ):
        if len(kinds) > 1:
            header = [place, "known", f"{name} from t = 0", f"{name}(t) ~"]
            if z is not None:
                header.append(f"{name.upper()}(z)")
            notes = ["A row may stand for several classes."]
            if not survey.graph.knows_every_class:
                notes = ["These are near the centre, and other places may differ from them all."]
            rows = [_row(kind, z) for kind in kinds]
            tables.append(Table(f"{name} at each class of {place.split()[0]}", header, rows, notes))
    rows = [(f.statement, f.evidence, f.reason) for f in survey.findings.values()]
    return [*tables, Table("The papers' hypotheses", ("hypothesis", "known", "why"), rows)]


def survey_data(survey: Survey, count: int, z: Any) -> dict[str, Any]:
    def entry(kind: Kind) -> dict[str, Any]:
        sequence = kind.sequence
        return {
            "at": [place[0] if len(place) == 1 else place for place in kind.places],
            sequence.name: listed(sequence, count),
            sequence.name.upper(): _time(sequence, z),
            "evidence": sequence.evidence,
            "fit": sequence.fit and sequence.fit._asdict(),
            "leading_term": sequence.leading_term if sequence.has_formula else None,
            "generating_function": sides(sequence.series),
        }

    return {
        "vertex_classes": list(map(entry, survey.vertices)),
        "edge_classes": list(map(entry, survey.edges)),
        "every_class_listed": survey.graph.knows_every_class,
        "hypotheses": survey.findings,
    }


def conjecture_table(found: Conjecture, n: int) -> Table:
    rows = [
        ("Bayes value", "mean of F_v(log n) over V_n", found.evidence, _between(*found.mean)),
        ("minimax value", "largest F_v(log n) in V_n", found.evidence, _between(*found.largest)),
    ]
    note = "Conjectured to agree up to a constant factor. `analyze` shows both sides."
    header = ("left side", "right side", "known", "value")
    return Table(f"Conjecture 3.7 at n = {short(n)}", header, rows, [note])


def _row(kind: Kind, z: Any) -> list[Any]:
    sequence = kind.sequence
    terms = ", ".join(map(str, listed(sequence, _SHOWN_TERMS)))
    lead = brief(named_rate(sequence.leading_term, sequence)) if sequence.has_formula else "unknown"
    row = [" - ".join(map(repr, kind.places[0])), sequence.evidence, terms, lead]
    if z is not None:
        time = _time(sequence, z)
        missing = "never" if sequence.is_bounded else "unknown"
        row.append(missing if time is None else time)
    return row


def _time(sequence: GrowthSequence, z: Any) -> int | None:
    try:
        return None if z is None else Inverse("F", sequence)(z)
    except (InputError, Undecided):  # The sequence never reaches z, or its known terms do not.
        return None


def _between(low: Fraction | int, high: Fraction | int) -> str:
    """Show an exact value as a fraction if that is short, or else a range rounded outwards."""
    if low == high and Fraction(low).denominator < _LONG_DENOMINATOR:
        return str(low)
    digits = Decimal(int(high)).adjusted() + 1 + _DECIMAL_PLACES
    ends = (f"{round_down(low, digits):f}", f"{round_up(high, digits):f}")
    return " to ".join(end.rstrip("0").rstrip(".") if "." in end else end for end in ends)
