"""`verify`: decide one typed claim."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..numerics.spellings import as_channel, as_topology
from ..theory import Channel, Evidence, Topology, Undecided
from ..theory.inputs import Scalar, whole_number
from . import everywhere, limits
from .deadline import OutOfTime, deadline
from .language import Claim, Comparison, read
from .verdict import Verdict, weakest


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
    try:
        claim = read(statement, graph, law, as_, assume)
        found = _together([_decide(part, claim, limit) for part in claim.comparisons])
    except Undecided as reason:
        claim, found = None, Verdict(Evidence.UNDECIDED, str(reason))
    if law is not None and law.evidence is Evidence.UNDECIDED and found.verdict is not law.evidence:
        found = Verdict(
            Evidence.UNDECIDED, f"it rests on quadrature, by which it is {found.verdict}"
        )
    if claim and any(sequence.fit for sequence in claim.sequences):
        found = _from_a_fit(found)
    setting = [f" on {graph}" if graph else "", f" with {law}" if law else ""]
    setting += [
        f" as {as_} -> inf" if as_ else "",
        f", given {assume.strip()}" if assume.strip() else "",
    ]
    return replace(
        found,
        latex=claim.latex if claim else "",
        statement=" ".join((statement + "".join(setting)).split()),
    )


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


def _together(parts: list[Verdict]) -> Verdict:
    found = weakest(*parts)
    if found and len(parts) > 1:
        return replace(found, reason="; ".join(dict.fromkeys(part.reason for part in parts)))
    return found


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
