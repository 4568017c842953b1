"""Claims as one variable tends to infinity, decided in every regime of the other variables."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sympy as sp

from ..theory import Evidence, InputError, Undecided
from ..theory.implicit import Implicit
from .deadline import OutOfTime, deadline
from .domain import Domain
from .language import Comparison
from .leading import LOG_SIZES, Outcome, Setting, Split, eventual_sign, optimal_scale, outcome_of
from .nodes import Optimal, Term
from .numbers import decimal, substitute
from .residues import period
from .scope import as_sign
from .transseries import Unknown
from .verdict import Verdict

_MOST_REGIMES, _FIRST_SAMPLES, _MORE_SAMPLES = 60, 6, 400
_SECOND_OPINION_SECONDS = 0.7


def decide(claim: Comparison, n: Any, domain: Domain) -> Verdict:
    if domain.ranges[n].high != sp.oo:
        raise InputError(
            f"{n} cannot tend to infinity, since it is at most {decimal(domain.ranges[n].high)}"
        )
    tied = [c for c in domain.conditions if n in c[0].free_symbols]
    others = domain.without(n)
    exhaustive = others.size <= _MOST_REGIMES
    samples = others.samples(_MORE_SAMPLES)
    trouble = None
    for point in itertools.islice(samples, _MOST_REGIMES if exhaustive else _FIRST_SAMPLES):
        try:
            if not (found := _at(claim, n, point, tied)).holds:
                return _refuted(claim, n, point, found, None if exhaustive else others)
        except Unknown as reason:
            trouble = reason
    if exhaustive:
        if trouble or not all(others.admits(p) is not None for p in others.points(_MOST_REGIMES)):
            return Verdict(Evidence.UNDECIDED, str(trouble or "a case is out of reach"))
        regimes = [others]
    else:
        try:
            outcomes = list(_by_regime(claim, n, others))
        except Unknown as reason:
            outcomes, trouble = [(others, None)], reason
        for regime in (regime for regime, found in outcomes if not (found and found.holds)):
            for point in itertools.islice(regime.samples(_MORE_SAMPLES), 20):
                with suppress(Unknown):
                    if not (found := _at(claim, n, point, tied)).holds:
                        return _refuted(claim, n, point, found, others)
            trouble = trouble or "a regime in which it would fail may be empty"
            return Verdict(Evidence.UNDECIDED, f"no counterexample was found, and {trouble}")
        regimes = [regime for regime, _ in outcomes]
    points = [
        point for regime in regimes for point in itertools.islice(regime.samples(_MORE_SAMPLES), 1)
    ]
    if not points:
        return Verdict(Evidence.UNDECIDED, "no admissible value of the parameters was found")
    if (claim.left - claim.right).has(Optimal):
        return _supported(claim, n, points[0])
    for point in points:
        try:
            holds = _at(claim, n, point, tied).holds
        except Unknown:
            holds = False
        if not holds or _sympy_disagrees(claim, n, point):
            return Verdict(Evidence.UNDECIDED, f"a second method does not confirm it at {point}")
    where = f", for {others}" if others.ranges else ""
    cases = f", in each of {len(regimes)} regimes" if len(regimes) > 1 else ""
    return Verdict(Evidence.PROVED, f"by expanding both sides as {n} -> inf{where}{cases}")


def _at(claim: Comparison, n: Any, point: dict[Any, Any], tied: list[Any]) -> Outcome:
    try:
        left, right = (substitute(side, point) for side in (claim.left, claim.right))
        found = outcome_of(Comparison(left, claim.relation, right), n, Domain())
        for expr, relation in tied if not found.holds else ():
            # A counterexample counts only if large n is admissible.
            large = Comparison(
                substitute(expr, point) ** (1 + (relation == "!=")),
                relation.replace("!=", ">"),
                sp.S.Zero,
            )
            if not outcome_of(large, n, Domain()).holds:
                raise Unknown(f"large {n} is not always admissible")
        return found
    except (InputError, Undecided) as reason:
        raise Unknown(str(reason)) from None


def _by_regime(claim: Comparison, n: Any, domain: Domain) -> Iterator[tuple[Domain, Outcome]]:
    pending = [domain]
    for count, regime in enumerate(pending):
        if count > 3 * _MOST_REGIMES:
            raise Unknown("the parameters have too many regimes")
        fixed = {x: own.low for x, own in regime.ranges.items() if own.low == own.high}
        try:
            left, right = (substitute(side, fixed) for side in (claim.left, claim.right))
            yield regime, outcome_of(Comparison(left, claim.relation, right), n, regime)
        except Split as split:
            factor, possible = split.args
            cases = (
                regime.where(s * factor, ">") if s else regime.where(factor, "=") for s in possible
            )
            pending += [case for case in cases if not case.is_plainly_empty]
        except (InputError, Undecided) as reason:
            raise Unknown(str(reason)) from None


def _supported(claim: Comparison, n: Any, point: dict[Any, Any]) -> Verdict:
    """The limit that the claim follows from is shown beside brackets that must close in on it."""
    node = min(substitute(claim.left - claim.right, point).atoms(Optimal), key=str)
    rows: list[Any] = [("log n", f"{node} at least", "at most", "lower / limit", "upper / limit")]
    gaps = []
    for log_n in LOG_SIZES:
        ends = node.ends(node.args[1:], log_n=log_n)
        scale = optimal_scale(node, n).xreplace({sp.log(n): sp.Integer(log_n)})
        ratios = [float(decimal(end / scale)) for end in ends]
        rows.append(
            (f"{log_n:.0e}", *(f"{float(end):.6g}" for end in ends), *(f"{r:.4f}" for r in ratios))
        )
        gaps.append(max(abs(ratio - 1) for ratio in ratios))
    if gaps[-1] > max(min(gaps[:-1]), 0.1) or gaps[-1] > 0.35:
        return Verdict(
            Evidence.UNDECIDED, "the brackets do not yet close in on the limit", table=rows
        )
    limit = f"{node} ~ {_readable(optimal_scale(node, n))}"
    return Verdict(
        Evidence.SUPPORTED, f"it follows from {limit}, on which the brackets close in", table=rows
    )


def _refuted(
    claim: Comparison, n: Any, point: Any, found: Outcome, domain: Domain | None
) -> Verdict:
    witness = {str(x): decimal(value) for x, value in point.items()}
    behaviour = found.behaviour
    if domain:
        with suppress(Unknown, OutOfTime), deadline(1):
            # Give the constant for all parameters, if one formula serves.
            general = [outcome for _, outcome in _by_regime(claim, n, domain)]
            if len(general) == 1 and not general[0].holds:
                behaviour = general[0].behaviour
    along = f" along {found.residue}" if found.residue else ""
    if behaviour.atoms(sp.Dummy) & behaviour.free_symbols or behaviour in (sp.nan, sp.zoo):
        return Verdict(Evidence.REFUTED, f"it fails for all large {n}{along}", witness)
    if claim.relation not in ("~", "O", "o", "Theta"):
        larger = "left - right" if "<" not in claim.relation else "right - left"
        witness[larger] = _readable(behaviour)
        return Verdict(
            Evidence.REFUTED,
            f"for large {n}{along}, {larger} is like {_readable(behaviour)}",
            witness,
        )
    if n in behaviour.free_symbols:
        grows = eventual_sign(substitute(found.behaviour, point) ** 2 - 1, n) > 0
        witness |= {"limit": "inf" if grows else "0", "ratio": _readable(behaviour)}
        return Verdict(
            Evidence.REFUTED, f"left / right is like {_readable(behaviour)}{along}", witness
        )
    witness["limit"] = _readable(behaviour)
    reason = f"left / right tends to {witness['limit']}{along}"
    if claim.relation == "~" and behaviour != 0 and not along:
        witness["constant"] = witness["limit"]
        reason += ", so the right side needs that factor"
    return Verdict(Evidence.REFUTED, reason, witness)


def _readable(expr: Any) -> str:
    """With digits for the constants that have no closed form."""
    number, rest = expr.as_independent(*expr.free_symbols, as_Add=False)
    if not number.has(Implicit):
        return str(expr)
    return decimal(number) + (f"*{rest}" if rest != 1 else "")


def _sympy_disagrees(claim: Comparison, n: Any, point: dict[Any, Any]) -> bool:
    """Gruntz's algorithm, with numbers for the parameters, where it applies and answers in time."""
    x = sp.Dummy("x", positive=True)
    with suppress(OutOfTime, Exception), deadline(_SECOND_OPINION_SECONDS):
        sides: Any = sp.Tuple(*(substitute(side, point) for side in (claim.left, claim.right)))
        sides = sides.replace(lambda e: isinstance(e, Term), Setting(n, Domain(), 3).closed)
        if period(sides, n) > 1 or any(
            not isinstance(f, sp.exp | sp.log) for f in sides.atoms(sp.Function)
        ):
            return False
        left, right = sides.xreplace({n: x})
        if claim.relation not in ("~", "O", "o", "Theta"):
            limit = sp.gruntz(as_sign(left, claim.relation, right)[0], x, sp.oo)
            return bool(limit.is_extended_negative)
        limit = sp.gruntz(left / right, x, sp.oo)
        tests = {
            "~": (limit - 1).is_zero,
            "o": limit.is_zero,
            "O": limit.is_finite,
            "Theta": limit.is_nonzero,
        }
        return tests[claim.relation] is False
    return False
