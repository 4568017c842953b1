"""The result of `growth`."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from ..theory import Evidence, InputError, Topology
from ..theory.formula import number
from ..theory.inputs import Scalar, whole_number
from ..theory.inverse import Inverse
from ..theory.sequence import GrowthSequence
from .report import Result, Table, short
from .spellings import as_topology
from .values import Value, certify


@dataclass(frozen=True, repr=False)
class Growth(Result):
    """A topology's growth: first terms, formulas, and the inverses at z and n if given."""

    topology: Topology
    terms: dict[str, list[Any]]
    """The first terms of each sequence, by name."""
    sequences: tuple[GrowthSequence, ...]
    inverses: tuple[Inverse, ...]
    order: int | None
    z: Any
    n: int | None
    values: dict[str, int | Value]
    """F, F1, F_vu and F_real at z; r_n, sum_d1_n and sum_d2_n at n."""

    @property
    def evidence(self) -> Evidence:
        return self.topology.evidence

    def tables(self) -> list[Table]:
        tables = [self.formula_table()]
        if self.order:
            tables.append(self._expansion_table(self.order))
        rows = [(t, *row) for t, row in enumerate(zip(*self.terms.values(), strict=True))]
        if rows:
            tables.append(Table(f"First terms ({self.evidence})", ("t", *self.terms), rows))
        return [*tables, self.value_table()] if self.values else tables

    def formula_table(self) -> Table:
        series = self.topology.sphere.generating_function
        rows: list[Any] = [("sphere series", self.evidence, ("= ", series))]
        for sequence in self.sequences:
            start = f"  for t >= {sequence.valid_from}" if sequence.valid_from else ""
            formula = ("= ", sequence.closed_form, start)
            if sequence.leading_term != sequence.closed_form:
                formula += ("  ~ ", sequence.leading_term)
            rows.append((f"{sequence.name}(t)", sequence.evidence, formula))
        for inverse in self.inverses:
            name = f"{inverse.name}({inverse.variable})"
            rows.append((name, inverse.evidence, ("~ ", _as_one_root(inverse))))
        notes = ["f sums the balls up to radius t, and f1 what a ball has beyond its neighbour's."]
        notes += ["F and F1 are their inverses; r(n) is the radius of the largest ball in V_n."]
        if "sum_d1" in self.terms:
            notes += ["sum_d1 and sum_d2 add distances from the centre, and squares, over a ball."]
        return Table(f"Growth of {self.topology}", ("quantity", "known", "formula"), rows, notes)

    def value_table(self) -> Table:
        labels = {"F_real": "real inverse of f", "r_n": "r_n"}
        labels |= {"sum_d1_n": "sum of d(w, centre) over V_n", "sum_d2_n": "sum of its square"}
        rows = [
            (labels.get(name, f"{name}(z)"), getattr(value, "evidence", self.evidence), value)
            for name, value in self.values.items()
        ]
        given = {"z": self.z, "n": self.n}
        at = " and ".join(
            f"{name} = {short(int(value)) if sp.S(value).is_Integer else value}"
            for name, value in given.items()
            if value is not None
        )
        return Table(f"Values at {at}", ("quantity", "known", "value"), rows)

    def _expansion_table(self, order: int) -> Table:
        rows: list[Any] = [(f"{s.name}(t)", ("= ", s.expansion(order))) for s in self.sequences]
        for inverse in self.inverses:
            name = f"real {inverse.name}({inverse.variable})"
            expansion = inverse.expansion(order)
            rows.append((name, ("= ", expansion)))
            if inverse.closed_form not in (None, expansion.expr):
                rows.append(("", ("= ", inverse.closed_form)))
        note = "F is the ceiling of its real inverse, and r(n) is the floor of its own."
        return Table(f"Expansions ({self.evidence})", ("quantity", "expansion"), rows, [note])

    def _data(self) -> dict[str, Any]:
        series = self.topology.sphere.series
        sides = (
            {"numerator": series.numerator, "denominator": series.denominator}
            if series.is_rational
            else {}
        )
        formulas = {
            item.name: {
                "closed_form": item.closed_form,
                "leading_term": item.leading_term,
                **({"valid_from": item.valid_from} if isinstance(item, GrowthSequence) else {}),
                **({"expansion": item.expansion(self.order)} if self.order else {}),
            }
            for item in (*self.sequences, *self.inverses)
        }
        return {
            "topology": self.topology,
            **self.terms,
            "F": None,
            "r_n": None,
            **self.values,
            "evidence": self.evidence,
            "generating_function": {
                side: [int(c) if c.is_Integer else c for c in polynomial.all_coeffs()[::-1]]
                for side, polynomial in sides.items()
            }
            or None,
            "formulas": {"sphere_series": series.expr, **formulas},
        }


def growth(
    topology: Topology | str,
    terms: Scalar = 8,
    *,
    inverse: Scalar | None = None,
    n: Scalar | None = None,
    separation: Any = None,
    order: Scalar | None = None,
    sums: bool = False,
) -> Growth:
    """Gather a topology's growth formulas.

    `inverse` adds F and F1 at that z, and `n` adds r_n and Appendix B's sums over V_n.
    `separation` adds f_vu, `order` adds expansions with that many terms, and `sums` adds the
    formulas for Appendix B's sums over a ball.
    """
    graph = as_topology(topology)
    sequences, inverses = [graph.sphere, graph.ball, graph.f, graph.f1], [graph.F, graph.F1]
    if separation is not None:
        sequences.append(graph.f_vu(separation))
        inverses.append(Inverse("F_vu", sequences[-1]))
    if sums:
        sequences += [graph.ball_distance_sum(1), graph.ball_distance_sum(2)]
    if graph.is_symbolic and (inverse is not None or n is not None):
        raise InputError(f"values at z or n need a number in {graph}; expansions work with symbols")
    values: dict[str, int | Value] = {}
    z = None if inverse is None else number(inverse, "z")
    if z is not None:
        times = {F.name: F(z) for F in inverses}
        values |= times
        if times["F"] > 0:
            # Enough digits to show the fractional part.
            values["F_real"] = certify(graph.F.real(z), 15 + min(times["F"].bit_length() // 3, 15))
    size = None if n is None else whole_number(n, "n", 1)
    if size is not None:
        values["r_n"] = graph.r(size)
        values |= {f"sum_d{power}_n": graph.distance_sum(size, power) for power in (1, 2)}
    return Growth(
        topology=graph,
        terms={sequence.name: sequence.terms(terms) for sequence in sequences},
        sequences=tuple(sequences),
        inverses=(*inverses, graph.r),
        order=None if order is None else graph.f.expansion_length(order),
        z=z,
        n=size,
        values=values,
    )


def _as_one_root(inverse: Inverse) -> Any:
    """(3 z/2)^(1/3), which sympy would spread over three roots."""
    lead = inverse.sequence.lead
    if lead.rate != 1 or lead.degree == 1:
        return inverse.leading_term
    return sp.Pow(inverse.variable / lead.coefficient, 1 / lead.degree, evaluate=False)
