"""`verify`: decide one typed claim, and have the evaluator check the prover's answer."""

import re
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import fmpq

from ...numerics.core.results import any_digits
from ...numerics.inputs.spellings import as_channel, as_topology, is_built_in_name
from ...theory import Channel, Evidence, InputError, Topology, Undecided
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ...theory.series.sequence import GrowthSequence
from ...theory.topologies.base import Symmetric
from ..language.arithmetic import Undefined
from ..language.case_builder import Shared
from ..language.claim import Claim, in_words, read
from ..language.from_sympy import from_sympy
from ..language.grammar import Relation, as_typed
from ..language.translation import Case, Direction, EmptyDomain, translate
from ..language.typeset import latex, plain
from ..symbolic.deadline import OutOfTime, deadline
from ..symbolic.model import Model
from ..verdict import Verdict, together
from . import challenge, far_out, limits
from . import for_all as everywhere

_LONG_INTEGER = re.compile(r"[0-9]{61,}")
_POINTS_AFTER_A_PROOF, _POINTS_IN_A_SEARCH = 120, 2000


class Disagreement(RuntimeWarning):
    """The prover and the evaluator contradict each other, so one of them has a fault."""


def verify(
    statement: str | sp.Basic,
    *,
    on: Topology | str | None = None,
    channel: Channel | str | None = None,
    as_: str | sp.Symbol | None = None,
    assume: str | sp.Basic = "",
    seconds: Scalar = 20,
) -> Verdict:
    """Decide a claim for every admissible value, or as one variable tends to infinity.

    Parameters
    ----------
    statement
        The claim, such as "f1(t) >= t + 1". It may also be LaTeX, or a sympy relation.
    on, channel
        The topology and the channel that give names such as f and kl_10 their meaning.
    as_
        The variable that tends to infinity, or a limit such as "x -> 0+".
    assume
        The variables' kinds and ranges, such as "0 < p < 1, s integer".
    seconds
        Reading the claim, and the work on each comparison, stop after about this long.

    Returns
    -------
    Verdict
        It is true only if the claim is proved, and it says what was understood.

    Examples
    --------
    >>> verify("2^t >= t^2", assume="t >= 1").witness
    {'t': '3', 'left side': '8', 'right side': '9'}
    >>> assert verify("F(log(n)) ~ log(log(n))/log(k-1)", on="tree:k", as_="n")
    """
    allowed = whole_number(seconds, "the seconds", 1, 10**6)
    model = model_of(on, channel)
    text, limit, assumptions = from_sympy(statement, as_, assume)
    with any_digits():  # sympy prints formulas even to sort them.
        claims = read(text, model, limit, assumptions)
        found = _on_every_side(claims, allowed)
    claim, law = claims[0], model.channel
    if law is not None and law.evidence is Evidence.UNDECIDED and found.verdict is not law.evidence:
        reason = f"it rests on quadrature, by which it is {found.verdict}"
        found = Verdict(Evidence.UNDECIDED, reason, left_out=found.left_out)
    return replace(
        found,
        reason=_LONG_INTEGER.sub(lambda m: f"{m[0][:10]}...({len(m[0]):,} digits)", found.reason),
        statement=heading(text, claims, assumptions),
        reading=plain(claim),
        latex=latex(claim),
        variables=claim.variables,
        fixed=claim.fixed,
    )


def model_of(on: Topology | str | None, channel: Channel | str | None) -> Model:
    graph = (
        None
        if on is None
        else _named(on)
        if isinstance(on, str) and is_built_in_name(on)
        else as_topology(on)
    )
    return Model(graph, None if channel is None else as_channel(channel))


def heading(text: str, claims: list[Claim], assumptions: str) -> str:
    """What was typed, with its setting."""
    model, words = claims[0].vocabulary.model, [as_typed(text)]
    words += [f"on {model.graph}"] if model.graph else []
    words += [f"with {model.channel}"] if model.channel else []
    if approach := claims[0].approach:
        words.append(f"as {in_words(approach._replace(sides=(1, -1)) if claims[1:] else approach)}")
    given = f", given {as_typed(assumptions)}" if assumptions.strip() else ""
    return " ".join((" ".join(words) + given).split())


def _on_every_side(claims: list[Claim], seconds: float) -> Verdict:
    verdicts, left_out, needs = [], [], []
    for claim in claims:
        try:
            verdicts.append(found := _verdict(claim, seconds))
        except EmptyDomain as empty:
            needs += empty.args
            left_out += (
                [f"no value is admissible as {in_words(claim.approach)}"] if claim.approach else []
            )
            continue
        left_out += found.left_out
        if found.verdict is Evidence.REFUTED:
            break
    if not verdicts:
        raise empty_domain(claims[0], needs)
    return replace(together(*verdicts), left_out=tuple(dict.fromkeys(left_out)))


def _verdict(claim: Claim, seconds: float) -> Verdict:
    try:
        with deadline(seconds):
            translation = translate(claim)
    except (OutOfTime, RecursionError):
        return Verdict(Evidence.UNDECIDED, f"reading the claim passed the limit of {seconds} s")
    except Undecided as reason:
        return Verdict(Evidence.UNDECIDED, str(reason))

    verdicts = []
    for relation, cases in zip(claim.relations, translation.parts, strict=True):
        try:
            if translation.direction is None:
                verdicts.append(_everywhere(claim, relation, cases, translation.shared, seconds))
            else:
                verdicts.append(
                    _in_the_limit(claim, relation, cases, translation.direction, seconds)
                )
        except Undecided as reason:
            verdicts.append(Verdict(Evidence.UNDECIDED, str(reason)))
        except EmptyDomain:
            raise EmptyDomain(*translation.shared.left_out) from None

    found, sequences = together(*verdicts), translation.shared.sequences
    if any(sequence.fit for sequence in sequences):
        found = _from_a_fit(found)
    if place := _place(claim.vocabulary.model.graph, sequences):
        found = replace(found, reason=f"{found.reason}; {place}")
    return replace(found, left_out=tuple(translation.left_out))


def _everywhere(
    claim: Claim, relation: Relation, cases: list[Case], shared: Shared, seconds: float
) -> Verdict:
    found, failure = everywhere.decide(cases, seconds)
    if failure is not None:
        if _rejects_the_counterexample(claim, relation, failure):
            return _disagreement(f"the prover found that {found.reason}, and the evaluator did not")
        return found
    point = None
    with suppress(OutOfTime), deadline(seconds / (20 if found else 8)):
        points = _POINTS_AFTER_A_PROOF if found else _POINTS_IN_A_SEARCH
        point = challenge.counterexample(claim, relation, points, may_estimate=bool(found))
    if point is None:
        return found or _failure_in_a_limit(cases, shared, seconds / 8, otherwise=found)
    if found:
        at = "".join(f", at {name} = {value}" for name, value in point.items())
        return _disagreement(f"the prover found a proof, and the evaluator a failure{at}")
    values, sides = challenge.witness(claim, relation, point)
    at = ", ".join(f"{name} = {value}" for name, value in values.items())
    reason = f"it fails at {at}" if at else "it is false"
    return Verdict(Evidence.REFUTED, reason, values | sides)


def _rejects_the_counterexample(claim: Claim, relation: Relation, failure: dict[str, Any]) -> bool:
    free = {name: x for name, x in failure.items() if name not in claim.domain.definitions}
    if not all(x.is_Rational for x in free.values()):
        return False
    try:
        point = {name: fmpq(x.p, x.q) for name, x in free.items()}
        return challenge.truth_at(claim, relation, dict(point)) is True
    except Undefined:
        return True


def _failure_in_a_limit(
    cases: list[Case], shared: Shared, seconds: float, otherwise: Verdict
) -> Verdict:
    """A claim may first fail beyond any number that can be written down."""
    if cases[0].comparison.relation != "!=":
        with suppress(OutOfTime, RecursionError), deadline(seconds):
            for x in cases[0].region.ranges:
                found = limits.decide(cases, Direction(x, shared))
                if found is not None and found.verdict is Evidence.REFUTED:
                    return found
    return otherwise


def _in_the_limit(
    claim: Claim, relation: Relation, cases: list[Case], direction: Direction, seconds: float
) -> Verdict:
    try:
        with deadline(seconds):
            found = limits.decide(cases, direction)
    except (OutOfTime, RecursionError):
        return Verdict(Evidence.UNDECIDED, f"the expansion passed the limit of {seconds} s")
    if found is None:
        raise EmptyDomain
    if found:
        with suppress(OutOfTime), deadline(seconds / 20):
            if (point := far_out.failure(claim, relation)) is not None:
                at = "".join(f", with {name} = {value}" for name, value in point.items())
                return _disagreement(
                    f"the prover found a proof, and the evaluator that it fails far out{at}"
                )
    return found


def _disagreement(what: str) -> Verdict:
    reason = f"two methods disagree, so please report this claim: {what}"
    warnings.warn(reason, Disagreement, stacklevel=2)
    return Verdict(Evidence.UNDECIDED, reason)


def empty_domain(claim: Claim, needs: list[str]) -> InputError:
    """With all that was understood, since a default is a likely cause."""
    facts = [f"{name} is {meaning}" for name, meaning in claim.variables.items()]
    facts += [f"{name} = {size}, from the topology" for name, size in claim.fixed.items()]
    problem = "no value satisfies the assumptions where both sides are defined"
    if claim.approach:
        x, point = in_words(claim.approach).split(" -> ")
        problem = f"{x} cannot tend to {point}, since near there {problem}"
    details = "; ".join([*facts, *needs])
    return InputError(f"{problem}. Here {details}" if details else problem)


@lru_cache(maxsize=16)
def _named(spelling: str) -> Any:
    """Many claims on one topology share its proofs. A file is read anew, since it may change."""
    return as_topology(spelling)


def _place(graph: Topology | None, sequences: list[GrowthSequence]) -> str:
    """Where growth may differ from place to place, the verdict covers only one."""
    names = {sequence.name for sequence in sequences}
    if graph is None or not names or isinstance(graph, Symmetric):
        return ""
    known = graph.knows_every_class
    if "f1" in names and not (known and len(graph.edge_classes) == 1):
        v, u = graph.edge_classes[0]
        return f"this is for the edge from the centre {v} to {u}, and other edges may differ"
    if not (known and len(graph.vertex_classes) == 1):
        return f"this is around the centre {graph.center}, and other vertices may differ"
    return ""


def _from_a_fit(found: Verdict) -> Verdict:
    if found.verdict in (Evidence.REFUTED, Evidence.UNDECIDED):
        reason = f"by a fitted series, {found.reason}"
        return replace(found, verdict=Evidence.UNDECIDED, reason=reason, held=None)
    return replace(
        found, verdict=Evidence.FITTED, reason=f"if the fitted series is right: {found.reason}"
    )
