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
from ...numerics.inputs.spellings import as_channel, as_topology
from ...theory import Channel, Evidence, InputError, Topology, Undecided
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ...theory.series.sequence import GrowthSequence
from ...theory.topologies.base import Symmetric
from ..language.arithmetic import Undefined
from ..language.claim import Claim, read
from ..language.grammar import Relation, as_typed
from ..language.translation import Case, EmptyDomain, translate
from ..language.typeset import latex
from ..symbolic.deadline import OutOfTime, deadline
from ..symbolic.model import Model
from ..verdict import Verdict, together
from . import challenge, limits
from . import for_all as everywhere

_LONG_INTEGER = re.compile(r"[0-9]{61,}")
_POINTS_AFTER_A_PROOF, _POINTS_IN_A_SEARCH = 120, 2000


class Disagreement(RuntimeWarning):
    """The prover and the evaluator contradict each other, so one of them has a fault."""


def verify(
    statement: str,
    *,
    on: Topology | str | None = None,
    channel: Channel | str | None = None,
    as_: str | None = None,
    assume: str = "",
    seconds: Scalar = 20,
) -> Verdict:
    """Decide a claim for every admissible value, or as one variable tends to infinity.

    Parameters
    ----------
    statement
        The claim, such as "f1(t) >= t + 1".
    on, channel
        The topology and the channel that give names such as f and kl_10 their meaning.
    as_
        The variable that tends to infinity, while the others stay fixed.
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
    graph = None if on is None else _named(on) if _is_a_name(on) else as_topology(on)
    law = None if channel is None else as_channel(channel)
    with any_digits():  # sympy prints formulas even to sort them.
        claim = read(statement, Model(graph, law), as_, assume)
        found = _verdict(claim, allowed)
    if law is not None and law.evidence is Evidence.UNDECIDED and found.verdict is not law.evidence:
        reason = f"it rests on quadrature, by which it is {found.verdict}"
        found = Verdict(Evidence.UNDECIDED, reason, left_out=found.left_out)
    setting = [f" on {graph}" if graph else "", f" with {law}" if law else ""]
    setting += [
        f" as {claim.limit} -> inf" if claim.limit else "",
        f", given {as_typed(assume)}" if as_typed(assume) else "",
    ]
    return replace(
        found,
        reason=_LONG_INTEGER.sub(lambda m: f"{m[0][:10]}...({len(m[0]):,} digits)", found.reason),
        statement=" ".join((as_typed(statement) + "".join(setting)).split()),
        latex=latex(claim),
        variables={name: claim.domain.describe(name) for name in claim.domain.variables},
        fixed=claim.fixed,
    )


def _verdict(claim: Claim, seconds: float) -> Verdict:
    try:
        with deadline(seconds):
            translation = translate(claim)
    except (OutOfTime, RecursionError):
        return Verdict(Evidence.UNDECIDED, f"reading the claim passed the limit of {seconds} s")
    except Undecided as reason:
        return Verdict(Evidence.UNDECIDED, str(reason))
    except EmptyDomain as empty:
        raise _empty_domain(claim, list(empty.args)) from None

    verdicts = []
    for relation, cases in zip(claim.relations, translation.parts, strict=True):
        try:
            if claim.limit is None:
                verdicts.append(_everywhere(claim, relation, cases, seconds))
            else:
                verdicts.append(_in_the_limit(claim, relation, cases, translation.limit, seconds))
        except Undecided as reason:
            verdicts.append(Verdict(Evidence.UNDECIDED, str(reason)))
        except EmptyDomain:
            raise _empty_domain(claim, list(translation.shared.left_out)) from None

    found, sequences = together(*verdicts), translation.shared.sequences
    if any(sequence.fit for sequence in sequences):
        found = _from_a_fit(found)
    if place := _place(claim.vocabulary.model.graph, sequences):
        found = replace(found, reason=f"{found.reason}; {place}")
    return replace(found, left_out=tuple(translation.left_out))


def _everywhere(claim: Claim, relation: Relation, cases: list[Case], seconds: float) -> Verdict:
    found, failure = everywhere.decide(cases, seconds)
    if failure is not None:
        if _rejects_the_counterexample(claim, relation, failure):
            return _disagreement(f"the prover found that {found.reason}, and the evaluator did not")
        return found
    point = None
    with suppress(OutOfTime), deadline(seconds / (20 if found else 8)):
        points = _POINTS_AFTER_A_PROOF if found else _POINTS_IN_A_SEARCH
        point = challenge.counterexample(claim, relation, points)
    if point is None:
        return found or _failure_in_a_limit(cases, seconds / 8, otherwise=found)
    values, sides = challenge.witness(claim, relation, point)
    at = ", ".join(f"{name} = {value}" for name, value in values.items())
    reason = f"it fails at {at}" if at else "it is false"
    if found:
        return _disagreement(f"the prover found a proof, and the evaluator that {reason}")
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


def _failure_in_a_limit(cases: list[Case], seconds: float, otherwise: Verdict) -> Verdict:
    """A claim may first fail beyond any number that can be written down."""
    if cases[0].comparison.relation != "!=":
        with suppress(OutOfTime, RecursionError), deadline(seconds):
            for x in cases[0].region.ranges:
                found = limits.decide(cases, x)
                if found is not None and found.verdict is Evidence.REFUTED:
                    return found
    return otherwise


def _in_the_limit(
    claim: Claim, relation: Relation, cases: list[Case], limit: sp.Symbol, seconds: float
) -> Verdict:
    try:
        with deadline(seconds):
            found = limits.decide(cases, limit)
    except (OutOfTime, RecursionError):
        return Verdict(Evidence.UNDECIDED, f"the expansion passed the limit of {seconds} s")
    if found is None:
        raise EmptyDomain
    if found:
        with suppress(OutOfTime), deadline(seconds / 20):
            if (point := challenge.failure_far_out(claim, relation)) is not None:
                at = "".join(f", with {name} = {value}" for name, value in point.items())
                return _disagreement(
                    f"the prover found a proof, and the evaluator that it fails far out{at}"
                )
    return found


def _disagreement(what: str) -> Verdict:
    reason = f"two methods disagree, so please report this claim: {what}"
    warnings.warn(reason, Disagreement, stacklevel=2)
    return Verdict(Evidence.UNDECIDED, reason)


def _empty_domain(claim: Claim, needs: list[str]) -> InputError:
    """With all that was understood, since a default is a likely cause."""
    facts = [f"{name} is {claim.domain.describe(name)}" for name in claim.domain.variables]
    facts += [f"{name} = {size}, from the topology" for name, size in claim.fixed.items()]
    problem = "no value satisfies the assumptions where both sides are defined"
    if claim.limit:
        problem = f"{claim.limit} cannot tend to infinity, since for large {claim.limit} {problem}"
    details = "; ".join([*facts, *needs])
    return InputError(f"{problem}. Here {details}" if details else problem)


def _is_a_name(on: Any) -> bool:
    """A file may change between claims."""
    return (
        isinstance(on, str)
        and re.fullmatch(r"(tree|lattice|net|hyperbolic|group):\S+", on) is not None
    )


@lru_cache(maxsize=16)
def _named(spelling: str) -> Any:
    """Many claims on one topology share its proofs."""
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
