"""The result of `growth`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import sympy as sp

from ...theory import Evidence, InputError, PeriodicGraph, Topology, Undecided
from ...theory.exact.decimals import Scalar
from ...theory.exact.formula import number
from ...theory.exact.inputs import whole_number
from ...theory.series.expansion import Expansion
from ...theory.series.guessed import search_note
from ...theory.series.inverse import Inverse
from ...theory.series.rational import weakest
from ...theory.series.sequence import MAX_LISTED, GrowthSequence
from ...theory.topologies.conjecture import Conjecture, conjecture
from ...theory.topologies.parametric import Parametric
from ..core.digits import DEFAULT_DIGITS, Value, certify
from ..core.results import Table, TabularResult, brief, is_brief, named_rate, short, sides
from ..inputs.spellings import GraphLike, as_subject, as_vertex
from .survey import columns_by_time, conjecture_table, listed, survey_data, survey_tables

if TYPE_CHECKING:
    from ...theory.topologies.hypotheses import Survey
    from .network_growth import NetworkGrowth

_DIGITS = 10
_MOST_EXTRA_DIGITS = 15
_LABELS = {
    "F_real": "real inverse of f",
    "r_n": "r_n",
    "sum_d1_n": "sum of d(w, centre) over V_n",
    "sum_d2_n": "sum of its square",
}


@dataclass(frozen=True, repr=False)
class Growth(TabularResult):
    """A topology's growth: first terms, formulas, and the inverses at z and n if given.

    `to_frame()` has one row for each t, and one column for each sequence.
    """

    topology: Topology
    terms: dict[str, list[Any]]
    """The first terms of each sequence, by name. Without a formula, as many as are known."""
    sequences: tuple[GrowthSequence, ...]
    inverses: tuple[Inverse, ...]
    order: int | None
    z: Any
    n: int | None
    values: dict[str, int | Value]
    """F, F1, F_vu and F_real at z; r_n, sum_d1_n and sum_d2_n at n."""
    survey: Survey | None
    """The classes of vertices and edges, and the hypotheses. Trees and lattices need none."""
    conjecture: Conjecture | None
    notes: tuple[str, ...]
    """Why a value that was asked for is missing."""

    @property
    def evidence(self) -> Evidence:
        return self.topology.evidence

    @property
    def sphere(self) -> list[Any]:
        """The first sphere sizes, from t = 0. They are integers, unless the graph has a symbol."""
        return self.terms["sphere"]

    @property
    def ball(self) -> list[Any]:
        """The first ball sizes."""
        return self.terms["ball"]

    @property
    def f(self) -> list[Any]:
        """The first values of f(t), the sum of the ball sizes up to radius t."""
        return self.terms["f"]

    @property
    def f1(self) -> list[Any]:
        """The first values of f1(t), which is f_vu(t) for two neighbours."""
        return self.terms["f1"]

    @cached_property
    def growth_type(self) -> dict[str, Any] | None:
        """The ball is `constant` t^`degree` `rate`^t on average, and F(log n) is about `scale`."""
        if (found := self.topology.ball_lead) is None:
            return None
        (lead, evidence), log_n = found, sp.log(sp.Symbol("n"))
        if lead.rate == 1:
            power = lead.degree + 1
            scale = sp.Pow(sp.combsimp(power / lead.coefficient) * log_n, 1 / power, evaluate=False)
        else:
            scale = sp.log(log_n) / sp.log(lead.rate)
        return {
            "kind": "polynomial" if lead.rate == 1 else "exponential",
            "degree": lead.degree,
            "constant": lead.coefficient,
            "rate": lead.rate,
            "scale": scale,
            "evidence": evidence,
            "constant_decimal": certify(lead.coefficient, _DIGITS).decimal,
            "rate_decimal": certify(lead.rate, _DIGITS).decimal,
        }

    def tables(self) -> list[Table]:
        tables = [self.formula_table()]
        if self.order and self.topology.sphere.has_formula:
            tables.append(self._expansion_table(self.order))
        if rows := list(zip(*columns_by_time(self.terms, gap="").values(), strict=True)):
            known = ", ".join(dict.fromkeys(sequence.evidence for sequence in self.sequences))
            tables.append(Table(f"First terms ({known})", ("t", *self.terms), rows))
        if self.values or self.notes:
            tables.append(self._value_table())
        return tables + self.comparison_tables()

    def comparison_tables(self) -> list[Table]:
        tables = survey_tables(self.survey, self.z) if self.survey else []
        if self.conjecture:
            tables.append(conjecture_table(self.conjecture, self.n or 0))
        return tables

    def formula_table(self) -> Table:
        sphere, rows = self.topology.sphere, []
        if sphere.has_formula:
            rows.append(("sphere series", self.evidence, ("= ", brief(sphere.generating_function))))
        rows += [(f"{s.name}(t)", s.evidence, _formula(s)) for s in self.sequences]
        for inverse in self._with_formulas(self.inverses):
            name = f"{inverse.name}({inverse.variable})"
            rows.append((name, inverse.evidence, ("~ ", _as_one_root(inverse))))
        if found := self.growth_type:
            scale = named_rate(found["scale"], self.topology.ball)
            rows.append(("F(log n)", found["evidence"], ("~ ", scale)))
            rows.append(("growth", found["evidence"], _growth_type(found, self.topology.ball)))
        notes = ["f(t) is the sum of the ball sizes up to radius t."]
        notes += ["f1(t) is the same sum, without the vertices in a neighbour's ball."]
        notes += ["F and F1 are their inverses; r(n) is the radius of the largest ball in V_n."]
        if "sum_d1" in self.terms:
            notes += [
                "sum_d1 and sum_d2 sum the distances to the centre, or their squares, in a ball."
            ]
        header = ("quantity", "known", "formula")
        return Table(f"Growth of {self.topology}", header, rows, notes + self._methods())

    def _methods(self) -> list[str]:
        graph, notes = self.topology, []
        if not self.survey:
            return notes
        v, u = graph.edge_classes[0]
        notes.append(f"The centre is {graph.center!r}, and f1 is for v = {v!r} and u = {u!r}.")
        if graph.evidence is Evidence.PROVED:
            notes.append(f"The series is proved by {graph.proof}.")
        for sequence in self.sequences:
            if sequence.fit and sequence.name in ("sphere", "f1", "f_vu"):
                notes.append(
                    f"Not proved: the recurrence behind {sequence.name} was fitted to "
                    f"{sequence.fit.used} exact terms, and predicted {sequence.fit.predicted} more."
                )
        if fit := weakest(*(sequence.fit for sequence in self.sequences)):
            notes.append(search_note(fit))
        if any(sequence.evidence is not Evidence.PROVED for sequence in self.sequences):
            notes.append(f"The search had a budget of {graph.budget}.")
        if found := self.growth_type:
            for root in found["rate"].atoms(sp.CRootOf):
                notes.append(f"rho is the largest real root of {root.expr}.")
        return notes

    def _value_table(self) -> Table:
        inverses = {inverse.name: inverse.evidence for inverse in self.inverses}
        rows = [
            (
                _LABELS.get(name, f"{name}(z)"),
                getattr(value, "evidence", inverses.get(name, self.evidence)),
                value,
            )
            for name, value in self.values.items()
        ]
        given = {"z": self.z, "n": self.n}
        at = " and ".join(
            f"{name} = {short(int(value)) if sp.S(value).is_Integer else value}"
            for name, value in given.items()
            if value is not None
        )
        return Table(f"Values at {at}", ("quantity", "known", "value"), rows, self.notes)

    def _expansion_table(self, order: int) -> Table:
        rows: list[Any] = [
            (f"{s.name}(t)", s.evidence, ("= ", _with_rho(s.expansion(order), s)))
            for s in self.sequences
            if s.has_formula
        ]
        for inverse in self._with_formulas(self.inverses):
            name = f"{inverse.name}({inverse.variable})"
            if inverse.is_smooth:
                name = f"real {name}"
            expansion = inverse.expansion(order)
            rows.append((name, inverse.evidence, ("= ", _with_rho(expansion, inverse.sequence))))
            if inverse.closed_form not in (None, expansion.expr):
                rows.append(("", "", ("= ", inverse.closed_form)))
        note = "F is the ceiling of its real inverse, and r(n) is the floor of its real inverse."
        return Table("Expansions", ("quantity", "known", "expansion"), rows, [note])

    @staticmethod
    def _with_formulas(inverses: tuple[Inverse, ...]) -> list[Inverse]:
        return [F for F in inverses if F.sequence.has_formula and not F.sequence.is_bounded]

    def _formula_data(self, item: GrowthSequence | Inverse, **extra: int) -> dict[str, object]:
        data = {
            "closed_form": item.closed_form,
            "leading_term": item.leading_term,
            "evidence": item.evidence,
            **extra,
        }
        if self.order:
            data["expansion"] = item.expansion(self.order)
        return data

    def _frame_data(self) -> dict[str, list[Any]]:
        return columns_by_time(self.terms)

    def _data(self) -> dict[str, Any]:
        sphere, sequences = self.topology.sphere, [s for s in self.sequences if s.has_formula]
        formulas = {s.name: self._formula_data(s, valid_from=s.valid_from) for s in sequences}
        for inverse in self._with_formulas(self.inverses):
            formulas[inverse.name] = self._formula_data(inverse)
        count = len(self.terms["sphere"])
        return {
            "topology": self.topology,
            **self.terms,
            "F": None,
            "r_n": None,
            **self.values,
            "evidence": self.evidence,
            "fit": sphere.fit and sphere.fit._asdict(),
            "searched_to": sphere.fit and sphere.fit.reach,
            "generating_function": sides(sphere.series),
            "formulas": {
                "sphere_series": sphere.generating_function if sphere.has_formula else None,
                **formulas,
            },
            "growth_type": self.growth_type,
            "conjecture": self.conjecture,
            "notes": self.notes,
            **(survey_data(self.survey, count, self.z) if self.survey else {}),
        }


@overload
def growth(
    topology: Topology,
    terms: Scalar = 8,
    *,
    inverse: Scalar | None = None,
    n: Scalar | None = None,
    separation: Any = None,
    order: Scalar | None = None,
    sums: bool = False,
) -> Growth: ...
@overload
def growth(
    topology: GraphLike,
    terms: Scalar = 8,
    *,
    inverse: Scalar | None = None,
    n: Scalar | None = None,
    separation: Any = None,
    order: Scalar | None = None,
    sums: bool = False,
) -> Growth | NetworkGrowth: ...
def growth(
    topology: GraphLike,
    terms: Scalar = 8,
    *,
    inverse: Scalar | None = None,
    n: Scalar | None = None,
    separation: Any = None,
    order: Scalar | None = None,
    sums: bool = False,
) -> Growth | NetworkGrowth:
    """Count a graph's spheres and balls, and derive their formulas and inverses.

    Parameters
    ----------
    topology
        An infinite graph or a finite network, or its spelling or file.
    terms
        How many terms of each sequence to list, from t = 0.
    inverse
        A number z at which to evaluate the inverses F and F1.
    n
        A number of candidates. It adds r_n, Appendix B's sums of distances over V_n, and the
        right sides of Conjecture 3.7.
    separation
        Where a second vertex u lies, which adds f_vu. It is a distance on a tree, an offset on a
        lattice, and a vertex on any other graph.
    order
        Add asymptotic expansions with this many terms.
    sums
        Add the formulas for Appendix B's sums of distances over a ball.

    Returns
    -------
    Growth or NetworkGrowth
        The second is for a finite network, which has exact counts but no formulas.

    Examples
    --------
    >>> result = growth("lattice:2", terms=4, inverse=100)
    >>> result.ball, result.F
    ([1, 5, 13, 25], 5)
    """
    graph, count = as_subject(topology), whole_number(terms, "the number of terms", 0, MAX_LISTED)
    if not isinstance(graph, Topology):
        from ..inputs.graphs import as_network
        from .network_growth import network_growth

        if order is not None or sums:
            raise InputError("a finite network has no formulas, so leave out --order and --sums")
        return network_growth(as_network(graph, None, "growth"), count, inverse, n, separation)
    if graph.is_symbolic and (inverse is not None or n is not None):
        raise InputError(f"values at z or n need a number in {graph}; expansions work with symbols")
    z = None if inverse is None else number(inverse, "z")
    size = None if n is None else whole_number(n, "n", 1)
    plain = isinstance(graph, Parametric)
    if separation is not None and not plain:
        separation = as_vertex(graph, separation)
    elif isinstance(separation, str) and "," in separation:
        separation = separation.split(",")
    sequences, inverses = [graph.sphere, graph.ball, graph.f, graph.f1], [graph.F, graph.F1]
    if separation is not None:
        sequences.append(graph.f_vu(separation))
        inverses.append(Inverse("F_vu", sequences[-1]))
    if sums:
        sequences += [graph.ball_distance_sum(1), graph.ball_distance_sum(2)]
    values: dict[str, Any] = {}
    notes = list(graph.notes) if isinstance(graph, PeriodicGraph) else []

    def add(name: str, value: Callable[..., Any], *arguments: Any) -> None:
        try:
            values[name] = value(*arguments)
        except Undecided as reason:
            if plain:
                raise
            notes.append(f"No {_LABELS.get(name, name)}: {reason}.")

    if z is not None:
        for F in inverses:
            if F.sequence.is_bounded and z > F.sequence.lead.coefficient:
                notes.append(f"No {F.name}: {F.sequence.name} never reaches z.")
            else:
                add(F.name, F, z)
        if graph.F.is_smooth and values["F"] > graph.f.valid_from:
            add("F_real", _real_inverse, graph.F, z, values["F"])
    if size is not None:
        add("r_n", graph.r, size)
        if "r_n" in values:
            add("sum_d1_n", graph.distance_sum, size, 1)
            add("sum_d2_n", graph.distance_sum, size, 2)
        add("Conjecture 3.7", conjecture, graph, size)
    return Growth(
        topology=graph,
        terms={s.name: listed(s, count) for s in sequences},
        sequences=tuple(sequences),
        inverses=(*inverses, graph.r),
        order=None if order is None else graph.f.expansion_length(order),
        z=z,
        n=size,
        conjecture=values.pop("Conjecture 3.7", None),
        values=values,
        survey=None if plain else _survey(graph),
        notes=tuple(notes),
    )


def _survey(graph: Topology) -> Survey:
    from tqdm import tqdm

    from ...theory.topologies.hypotheses import Survey

    # Run the searches now, so that printing the result is quick.
    survey, places = Survey(graph), [*zip(graph.vertex_classes), *graph.edge_classes]
    for roots in tqdm(places, "classes", leave=False, delay=2, disable=None):
        graph.spheres_around(*roots)
    _ = survey.findings
    return survey


def _real_inverse(F: Inverse, z: Any, whole: int) -> Value:
    """Certify the real inverse, with enough digits to show its fractional part."""
    value = certify(F.real(z), DEFAULT_DIGITS + min(whole.bit_length() // 3, _MOST_EXTRA_DIGITS))
    return replace(value, evidence=F.evidence) if F.sequence.fit else value


def _formula(sequence: GrowthSequence) -> Any:
    if sequence.known is not None:
        return f"no formula; the terms are known up to t = {sequence.known - 1:,}"
    form, lead = (named_rate(e, sequence) for e in (sequence.closed_form, sequence.leading_term))
    start = f"  for t >= {sequence.valid_from}" if sequence.valid_from else ""
    if is_brief(form) or sequence.series.symbols:
        return ("= ", form, start, *(("  ~ ", lead) if lead != form else ()))
    average = () if is_brief(lead) or len(sequence.series.dominant) == 1 else (" on average",)
    lead = named_rate(sequence.lead.expr, sequence) if average else lead
    return ("~ ", brief(lead), *average, "  (closed form in JSON)")


def _with_rho(expansion: Expansion, sequence: GrowthSequence) -> Expansion:
    *terms, error = (named_rate(term, sequence) for term in (*expansion.terms, expansion.error))
    return replace(expansion, terms=tuple(terms), error=error)


def _growth_type(found: dict[str, Any], ball: GrowthSequence) -> Any:
    def both(key: str) -> tuple[Any, ...]:
        exact, decimal = found[key], found[f"{key}_decimal"]
        shown = brief(named_rate(exact, ball))
        return (shown,) if exact.is_Integer or decimal is None else (shown, f" = {decimal}")

    if found["kind"] == "polynomial":
        return ("polynomial of degree ", found["degree"], ", constant ", *both("constant"))
    power = f" times t^{found['degree']}" if found["degree"] else ""
    average = " on average" if len(ball.series.dominant) > 1 else ""
    return ("exponential at rate ", *both("rate"), power, ", constant ", *both("constant"), average)


def _as_one_root(inverse: Inverse) -> Any:
    """Write the leading term as one root, such as (3 z/2)^(1/3), which sympy would split up."""
    lead = inverse.sequence.lead
    if lead.rate != 1 or lead.degree == 1:
        return named_rate(inverse.leading_term, inverse.sequence)
    return sp.Pow(inverse.variable / lead.coefficient, 1 / lead.degree, evaluate=False)
