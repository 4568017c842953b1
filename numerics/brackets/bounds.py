"""`bounds`: brackets on the optimal Bayes and minimax values of Sridhar and Poor, at any n."""

import math
from dataclasses import dataclass, replace
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import Any

from flint import arb

from ...theory import Channel, Evidence, InputError, Topology
from ...theory.channels.base import Formula
from ...theory.errors import quoted
from ...theory.exact.balls import enclose, sign, to_float
from ...theory.exact.decimals import Scalar
from ...theory.exact.precision import working_precision
from ...theory.stopping_times import error_level, limiting_constant
from ...theory.topologies.parametric import Parametric
from ..core.digits import Value, certify, decimals
from ..core.results import Table, TabularResult
from ..core.rounding import to_decimal
from ..inputs.spellings import ChannelLike, as_channel, as_topology
from .from_the_paper import Stated, stated_bounds
from .lower import Converse, Curve, mean_at_least
from .prediction import Prediction, predictions
from .problem import Problem, Size
from .upper import Procedure, bayes_upper, minimax_upper

MIN_STRENGTH, MAX_STRENGTH = 1e-15, 1e15
_BITS = 192
_DIGITS = 7
_UNLUCKY = "0.05"  # the share of cascades that the 95% rows leave out
_LIMIT_ARGUMENT = "the limit under polynomial growth, in docs/bounds.md"
_LABELS = {
    "bayes": "Bayes value, the least mean of T + error",
    "minimax": "minimax value, the least worst-case mean T",
    "rounds": "mean rounds of signals, T + 1",
    "affected": "mean affected vertices at T",
    "rounds_95": "rounds that suffice in 95% of cascades",
    "affected_95": "affected vertices by then",
}


@dataclass(frozen=True)
class Bracket:
    """Decimals that are rounded outwards. `upper` is None where no upper bound is proved."""

    lower: Decimal
    upper: Decimal | None

    @classmethod
    def of(cls, lower: arb | int, upper: arb | int | None) -> "Bracket":
        high = None if upper is None else _decimal(arb(upper).upper(), ROUND_CEILING)
        bracket = cls(_decimal(arb(lower).lower(), ROUND_FLOOR), high)
        assert high is None or bracket.lower <= high, "the two bounds contradict each other"
        return bracket

    @property
    def ratio(self) -> Decimal | None:
        """upper / lower, rounded up."""
        if self.upper is None or not self.lower:
            return None
        return Context(5, ROUND_CEILING).divide(self.upper, self.lower)

    def __contains__(self, value: float | Decimal) -> bool:
        return self.lower <= value and (self.upper is None or value <= self.upper)

    def _data(self) -> dict[str, Any]:
        return {"lower": self.lower, "upper": self.upper, "ratio": self.ratio}


@dataclass(frozen=True)
class PaperBound:
    """A bound from one of the paper's proofs, and how it is known to hold at this n."""

    label: str
    statement: str
    value: Value | None
    applies_from: str
    evidence: Evidence

    def _data(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True, repr=False)
class Bounds(TabularResult):
    """Brackets on the optimal Bayes and minimax values, with the paper's bounds beside them.

    `planning` brackets what the best procedure with a mean error of at most alpha needs: the
    rounds of signals, and the number of vertices that are affected by then.
    """

    topology: Topology
    channel: Channel
    size: Size
    alpha: Formula
    bayes: Bracket
    minimax: Bracket
    planning: dict[str, Bracket]
    paper: tuple[PaperBound, ...]
    predictions: tuple[Prediction, ...]
    limit: Value | None
    """Where balls grow like t^l, the limit of the values over (log n)^(1/(l+1))."""
    notes: tuple[str, ...]
    evidence: Evidence

    @property
    def rests_on(self) -> tuple[str, ...]:
        """The written arguments, which no program checks, behind the `supported` results."""
        return () if self.limit is None else (_LIMIT_ARGUMENT,)

    def tables(self) -> list[Table]:
        return [*self.bracket_tables(), *self._comparisons()]

    def bayes_at(self, log_n: float, *, rough: bool = False) -> Bracket:
        """The Bayes bracket at another n, given by its logarithm. `rough` is quicker and wider."""
        return bayes_bracket(self.topology, self.channel, Size.read(None, log_n), rough)

    def bracket_tables(self) -> list[Table]:
        def rows(brackets: dict[str, Bracket]) -> list[tuple[object, ...]]:
            return [
                (_LABELS[key], self.evidence, b.lower, *(_or_none(x) for x in (b.upper, b.ratio)))
                for key, b in brackets.items()
            ]

        header = ("quantity", "known", "at least", "at most", "ratio")
        title = f"Optimal values on {self.topology} with {self.channel}, n = {self.size.label}"
        values = rows({"bayes": self.bayes, "minimax": self.minimax})
        plan = f"Planning: the best procedure with a mean error of at most {self._alpha}"
        return [
            Table(title, header, values, self.notes),
            Table(plan, header, rows(self.planning), ["Each is for the worst source."]),
        ]

    @property
    def _alpha(self) -> str:
        return f"{to_float(self.alpha):.6g}"

    def _comparisons(self) -> list[Table]:
        tables = []
        if self.predictions:
            rows = [(p.label, p.evidence, p.at(self.size), p.meaning) for p in self.predictions]
            notes = ["None of these is a bound at this n."]
            if self.limit:
                power = f"(log n)^(1/{self.topology.f.lead.degree})"
                notes.append(
                    f"As n grows, the Bayes value over {power} tends to {self.limit} "
                    f"({self.limit.evidence}). So does the minimax value, unless there are twins, "
                    "whose balls are eventually equal."
                )
                notes.append(f"That limit rests on a written argument: {_LIMIT_ARGUMENT}.")
            tables.append(Table("Predictions", ("term", "known", "value", "what"), rows, notes))
        if self.paper:
            rows = [
                (p.label, p.evidence, (p.statement, p.value or ""), p.applies_from)
                for p in self.paper
            ]
            header = ("from", "known", "bound at this n", "its proof applies from")
            note = (
                "A bound is verified here if the bracket implies it, "
                "even where n is too small for its proof."
            )
            tables.append(Table("The paper's own bounds", header, rows, [note]))
        return tables

    def _frame_data(self) -> list[dict[str, object]]:
        brackets = {"bayes": self.bayes, "minimax": self.minimax} | self.planning
        return [
            {
                "quantity": key,
                "lower": bracket.lower,
                "upper": bracket.upper,
                "ratio": bracket.ratio,
                "evidence": str(self.evidence),
            }
            for key, bracket in brackets.items()
        ]

    def _data(self) -> dict[str, Any]:
        return {
            **{key: value for key, value in vars(self).items() if key != "size"},
            "n": self.size.label,
            "log_n": certify(self.size.log),
            "limit_evidence": None if self.limit is None else self.limit.evidence,
            "rests_on": self.rests_on,
            "predictions": {p.key: p.data(self.size) for p in self.predictions},
        }


def bounds(
    topology: Topology | str,
    channel: ChannelLike,
    n: Scalar | None = None,
    *,
    log_n: Scalar | None = None,
    alpha: Scalar = "0.1",
) -> Bounds:
    """Bracket the optimal Bayes value, and the optimal minimax value at the error level `alpha`.

    Parameters
    ----------
    topology
        An infinite graph whose growth is proved, and is the same at every vertex.
    channel
        A spelling, a `Channel`, or a pair of frozen scipy.stats distributions.
    n, log_n
        The number of candidates, or its logarithm. Give exactly one. With `log_n`, n is the
        integer nearest to its exponential.
    alpha
        The mean error that the minimax procedure may have.

    Returns
    -------
    Bounds

    Examples
    --------
    >>> print(bounds("tree:3", "gaussian:0,1", "1e1000").bayes.ratio)
    1.0001
    """
    graph, law, size = as_topology(topology), as_channel(channel), Size.read(n, log_n)
    law.require_unchanged()
    level = error_level(alpha)
    if sign(level * 10**300 - 1) < 0 or sign(level - 10**100) > 0:
        raise InputError(f"bounds need alpha from 1e-300 to 1e100, not {quoted(alpha)}")
    bayes = bayes_bracket(graph, law, size)
    with working_precision(_BITS):
        problem, ball = Problem(graph, law, size), enclose(level)
        lower, curve = Converse(problem).minimax(ball)
        procedure = minimax_upper(problem, ball)
        upper = procedure and procedure.mean_at_most()
        minimax = Bracket.of(lower, upper)
        planning = {"rounds": Bracket.of(lower + 1, None if upper is None else upper + 1)}
        planning |= _planning(graph, curve, procedure)

    certified = law.evidence is not Evidence.UNDECIDED
    brackets = {"bayes": bayes, "minimax": minimax}
    paper = [
        _judged(stated, brackets[stated.value], size, certified)
        for stated in stated_bounds(graph, law, size.log, level)
    ]
    predicted = predictions(graph, law) if law.has_rate_function else []
    has_limit = law.has_rate_function and graph.f.lead.rate == 1
    notes = [
        f"The minimax value keeps the mean error at most {to_float(level):.6g}. T counts from 0."
    ]
    if minimax.upper is None:
        notes.append(
            f"No upper bound on the minimax value: the lower bound on f_vu that is proved for "
            f"{graph} is too small for this channel and alpha. `growth` looks for twins."
        )
    if not certified:
        notes.append("Uncertified: these rest on quadrature, whose error is only estimated.")
    return Bounds(
        topology=graph,
        channel=law,
        size=size,
        alpha=level,
        bayes=bayes,
        minimax=minimax,
        planning=planning,
        paper=tuple(paper),
        predictions=tuple(p for p in predicted if p.key not in ("early", "late")),
        limit=_limit(graph, law) if has_limit else None,
        notes=tuple(notes),
        evidence=Evidence.VERIFIED if certified else Evidence.UNDECIDED,
    )


def bayes_bracket(graph: Topology, channel: Channel, size: Size, rough: bool = False) -> Bracket:
    """Check that the bounds apply to this graph and channel, and bracket the Bayes value."""
    if graph.is_symbolic or channel.symbols:
        raise InputError("bounds need numbers for the topology's and the channel's parameters")
    if not MIN_STRENGTH <= (strength := to_float(channel.bhattacharyya)) <= MAX_STRENGTH:
        raise InputError(
            f"bounds need a Bhattacharyya distance between {MIN_STRENGTH:g} and {MAX_STRENGTH:g}, "
            f"and {channel} is too {'weak' if strength < 1 else 'strong'}"
        )
    _check_hypotheses(graph)
    with working_precision(_BITS):
        problem = Problem(graph, channel, size, rough)
        return Bracket.of(Converse(problem).bayes(), bayes_upper(problem))


def _limit(graph: Topology, channel: Channel) -> Value:
    """The constant's digits are certified, but that the values tend to it is only argued."""
    constant = certify(limiting_constant(graph, channel), _DIGITS)
    return replace(constant, evidence=Evidence.SUPPORTED) if constant.certified else constant


def _check_hypotheses(graph: Topology) -> None:
    if graph.evidence is not Evidence.PROVED:
        known = "fitted" if graph.sphere.fit else "known for its first terms only"
        raise InputError(f"bounds need proved growth, and that of {graph} is {known}")
    if not isinstance(graph, Parametric):
        from ...theory.topologies.hypotheses import Survey

        if (same := Survey(graph).same_f).evidence is not Evidence.PROVED:
            raise InputError(
                f"bounds need f to be the same at every vertex, and on {graph} that is "
                f"{same.evidence}: {same.reason}"
            )


def _planning(graph: Topology, curve: Curve, procedure: Procedure | None) -> dict[str, Bracket]:
    ball, unlucky = graph.ball.integer_at, arb(_UNLUCKY)
    early = max((t + 1 for t, chance in curve.items() if chance > unlucky), default=0)
    late = procedure and next(t for t, chance in procedure.running.items() if chance < unlucky)
    return {
        "affected": Bracket.of(
            mean_at_least(curve, ball), procedure and procedure.mean_at_most(ball)
        ),
        "rounds_95": Bracket.of(early + 1, None if late is None else late + 1),
        "affected_95": Bracket.of(ball(early), None if late is None else ball(late)),
    }


def _judged(stated: Stated, bracket: Bracket, size: Size, certified: bool) -> PaperBound:
    """Evaluate one of the paper's bounds, and see whether the bracket implies it."""
    start, name = stated.from_log_n, stated.value.replace("bayes", "Bayes")
    if (formula := stated.formula) is None:
        return PaperBound(stated.label, f"none: {stated.remark}", None, "", Evidence.UNDECIDED)
    (decimal,) = decimals(lambda: [formula()], 5, lambda: stated.label)
    value = Value(decimal, Evidence.VERIFIED if certified else Evidence.UNDECIDED)
    with working_precision(_BITS):
        if stated.is_upper:
            implied = (
                certified and bracket.upper is not None and formula() >= arb(str(bracket.upper))
            )
        else:
            implied = certified and formula() <= arb(str(bracket.lower))
    exponent = start / math.log(10)
    if start <= math.log(2):
        since = "n = 2"
    elif exponent < 6:
        since = f"about n = {math.ceil(math.exp(start)):,}"
    else:
        since = f"about n = 1e{exponent:.0f}" if exponent < 1e6 else f"about log n = {start:.3g}"
    evidence = Evidence.VERIFIED if implied else Evidence.UNDECIDED
    statement = f"{name} value {'<=' if stated.is_upper else '>='} "
    return PaperBound(stated.label, statement, value, since, evidence)


def _decimal(number: arb, rounding: str) -> Decimal:
    """An exact binary number as a decimal, rounded in the given direction."""
    if 0 < number < 1e-30:
        return Decimal("1e-29" if rounding == ROUND_CEILING else 0)
    return to_decimal(number, Context(_DIGITS, rounding, MIN_EMIN, MAX_EMAX))


def _or_none(value: Decimal | None) -> Decimal | str:
    return "none" if value is None else value
