"""`verify`: decide one typed claim."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..numerics.report import any_digits
from ..numerics.spellings import as_channel, as_topology
from ..theory import Channel, Evidence, Topology, Undecided
from ..theory.inputs import Scalar, whole_number
from ..theory.topology import Symmetric
from . import everywhere, limits
from .deadline import OutOfTime, deadline
from .language import Claim, Comparison, as_typed, read
from .verdict import Verdict, together

_LONG_INTEGER = re.compile(r"[0-9]{61,}")


def verify(
    statement: str,
    *,
    on: Topology | str | None = None,
    channel: Channel | str | None = None,
    as_: str | None = None,
    assume: str = "",
    seconds: Scalar = 20,
) -> Verdict:
    """Decide a claim for every admissible value, or as the variable `as_` tends to infinity.

    Symbolic work stops after about `seconds` of computing.

    >>> verify("2^t >= t^2", assume="t >= 1").witness
    {'t': '3', 'left side': '8', 'right side': '9'}
    >>> assert verify("F(log(n)) ~ log(log(n))/log(k-1)", on="tree:k", as_="n")
    """
    limit = whole_number(seconds, "the seconds", 1, 10**6)
    graph = None if on is None else _named(on) if _is_a_name(on) else as_topology(on)
    law = None if channel is None else as_channel(channel)
    with any_digits():  # sympy prints formulas even to sort them.
        try:
            found = _verdict(read(statement, graph, law, as_, assume), graph, limit)
        except Undecided as reason:
            found = Verdict(Evidence.UNDECIDED, str(reason))
    if law is not None and law.evidence is Evidence.UNDECIDED and found.verdict is not law.evidence:
        reason = f"it rests on quadrature, by which it is {found.verdict}"
        found = Verdict(Evidence.UNDECIDED, reason, latex=found.latex)
    setting = [f" on {graph}" if graph else "", f" with {law}" if law else ""]
    setting += [
        f" as {as_} -> inf" if as_ else "",
        f", given {as_typed(assume)}" if as_typed(assume) else "",
    ]
    return replace(
        found,
        reason=_LONG_INTEGER.sub(lambda m: f"{m[0][:10]}...({len(m[0]):,} digits)", found.reason),
        statement=" ".join((as_typed(statement) + "".join(setting)).split()),
    )


def _verdict(claim: Claim, graph: Topology | None, seconds: float) -> Verdict:
    found = together(*(_decide(part, claim, seconds) for part in claim.comparisons))
    if any(sequence.fit for sequence in claim.sequences):
        found = _from_a_fit(found)
    if graph and (place := _place(graph, claim)):
        found = replace(found, reason=f"{found.reason}; {place}")
    return replace(found, latex=claim.latex)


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


def _decide(part: Comparison, claim: Claim, seconds: float) -> Verdict:
    if claim.variable is None:
        return everywhere.decide(part, claim.domain, seconds)
    try:
        with deadline(seconds):
            return limits.decide(part, claim.variable, claim.domain)
    except (OutOfTime, RecursionError):
        return Verdict(Evidence.UNDECIDED, f"the expansion passed the limit of {seconds} s")


def _place(graph: Topology, claim: Claim) -> str:
    """Where growth may differ from place to place, the verdict covers only one."""
    names = {sequence.name for sequence in claim.sequences}
    if not names or isinstance(graph, Symmetric):
        return ""
    known = graph.knows_every_class
    if "f1" in names and not (known and len(graph.edge_classes) == 1):
        v, u = graph.edge_classes[0]
        return f"this is for the edge from the centre {v} to {u}, and other edges may differ"
    if not (known and len(graph.vertex_classes) == 1):
        return f"this is around the centre {graph.center}, and other vertices may differ"
    return ""


def _from_a_fit(found: Verdict) -> Verdict:
    if found.verdict is Evidence.REFUTED:
        return replace(
            found, verdict=Evidence.UNDECIDED, reason=f"by a fitted series, {found.reason}"
        )
    if found.verdict is Evidence.UNDECIDED:
        return found
    return replace(
        found, verdict=Evidence.FITTED, reason=f"if the fitted series is right: {found.reason}"
    )
