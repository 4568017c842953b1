"""Claims as one variable tends to infinity, decided in every regime of the other variables."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy as sp

from ...theory import Evidence, InputError, Undecided
from ...theory.exact.implicit import Implicit
from ..language.grammar import ASYMPTOTIC
from ..language.translation import Case
from ..symbolic.deadline import OutOfTime, deadline
from ..symbolic.nodes import Optimal
from ..symbolic.numbers import decimal, exactly, substitute, written
from ..symbolic.region import OPPOSITE, Comparison, Condition, Region
from ..verdict import Verdict, weakest
from .leading import (
    LOG_SIZES,
    Outcome,
    Split,
    eventual_sign,
    optimal_argument,
    optimal_scale,
    outcome_of,
)
from .transseries import Unknown

_MOST_REGIMES, _FIRST_SAMPLES, _MORE_SAMPLES = 60, 6, 400


def decide(cases: list[Case], n: Any) -> Verdict | None:
    """None if no large value of n is admissible."""
    verdicts = []
    for case in cases:
        if case.region.ranges[n].high == sp.oo and (found := _Limit(case, n).decide()) is not None:
            optimal = _growing_optima(case.comparison, n)
            if found.verdict is not Evidence.UNDECIDED:
                found = replace(found, rests_on=tuple(set(map(optimal_argument, optimal))))
            if found.verdict is Evidence.REFUTED:
                return found
            verdicts.append(found)
    if len(verdicts) > 1 and all(verdicts):
        reason = f"by expanding both sides as {n} -> inf, in each of {len(verdicts)} cases"
        return Verdict(Evidence.PROVED, reason)
    return weakest(*verdicts) if verdicts else None


class _Limit:
    """One case of a claim. An outcome of None says that large n is outside the case."""

    def __init__(self, case: Case, n: Any) -> None:
        self.claim, self.n = case.comparison, n
        self.tied = [c for c in case.region.conditions if n in c[0].free_symbols]
        self.others = case.region.without(n)

    def decide(self) -> Verdict | None:
        others = self.others
        exhaustive = others.size <= _MOST_REGIMES
        samples = others.samples(_MORE_SAMPLES)
        trouble = None
        for point in itertools.islice(samples, _MOST_REGIMES if exhaustive else _FIRST_SAMPLES):
            try:
                if (found := self._at(point)) and not found.holds:
                    return self._refuted(point, found, in_general=not exhaustive)
            except Unknown as reason:
                trouble = reason
        if exhaustive:
            if trouble or any(others.admits(p) is None for p in others.points(_MOST_REGIMES)):
                return Verdict(Evidence.UNDECIDED, str(trouble or "a case is out of reach"))
            points = [point for point in others.samples(_MOST_REGIMES) if self._at(point)]
            return self._confirmed(points[:1], regimes=1) if points else None
        try:
            outcomes = [(regime, found) for regime, found in self._by_regime() if found]
            doubtful = [regime for regime, found in outcomes if not found.holds]
        except Unknown as reason:
            outcomes, doubtful, trouble = [], [others], reason
        for regime in doubtful:
            for point in itertools.islice(regime.samples(_MORE_SAMPLES), 20):
                with suppress(Unknown):
                    if (found := self._at(point)) and not found.holds:
                        return self._refuted(point, found, in_general=True)
        if doubtful:
            trouble = trouble or "a regime in which it would fail may be empty"
            return Verdict(Evidence.UNDECIDED, f"no counterexample was found, and {trouble}")
        if not outcomes:
            return None
        firsts = (itertools.islice(regime.samples(_MORE_SAMPLES), 1) for regime, _ in outcomes)
        return self._confirmed(list(itertools.chain(*firsts)), regimes=len(outcomes))

    def _confirmed(self, points: list[dict[Any, Any]], regimes: int) -> Verdict:
        """It holds in every regime. Repeat that at numbers, which also shows that some exist."""
        if not points:
            return Verdict(Evidence.UNDECIDED, "no admissible value of the parameters was found")
        for point in points:
            try:
                found = self._at(point)
            except Unknown as reason:
                return Verdict(Evidence.UNDECIDED, f"at {point}, {reason}")
            if not (found and found.holds):
                return Verdict(Evidence.UNDECIDED, f"it is not confirmed at {point}")
        if _growing_optima(self.claim, self.n):
            return _supported(self.claim, self.n, points[0])
        where = f", for {self.others}" if self.others.ranges else ""
        cases = f", in each of {regimes} regimes" if regimes > 1 else ""
        return Verdict(Evidence.PROVED, f"by expanding both sides as {self.n} -> inf{where}{cases}")

    def _at(self, point: dict[Any, Any], regime: Region | None = None) -> Outcome | None:
        regime = regime or Region()
        try:
            # Large n is outside the case if any one condition says so, whatever the others do.
            doubt = None
            for expr, relation in self.tied:
                try:
                    if not self._is_met_in_the_end((substitute(expr, point), relation), regime):
                        return None
                except Unknown as reason:
                    doubt = reason
            if doubt:
                raise doubt
            left, right = (substitute(side, point) for side in self.claim[::2])
            return outcome_of(Comparison(left, self.claim.relation, right), self.n, regime)
        except (InputError, Undecided) as reason:
            raise Unknown(str(reason)) from None

    def _is_met_in_the_end(self, condition: Condition, regime: Region) -> bool:
        """True or False only if that is so for all large n."""

        def always(expr: Any, relation: str) -> bool:
            if relation == "!=":
                expr, relation = expr**2, ">"
            return outcome_of(Comparison(expr, relation, sp.S.Zero), self.n, regime).holds

        if always(*condition):
            return True
        side, opposite = OPPOSITE[condition[1]]
        if always(side * condition[0], opposite):
            return False
        raise Unknown(f"only some large values of {self.n} are admissible")

    def _by_regime(self) -> Iterator[tuple[Region, Outcome | None]]:
        pending = [self.others]
        for count, regime in enumerate(pending):
            if count > 3 * _MOST_REGIMES:
                raise Unknown("the parameters have too many regimes")
            fixed = {x: own.low for x, own in regime.ranges.items() if own.low == own.high}
            try:
                yield regime, self._at(fixed, regime)
            except Split as split:
                factor, possible = split.args
                parts = (
                    regime.where(s * factor, ">") if s else regime.where(factor, "=")
                    for s in possible
                )
                pending += [part for part in parts if not part.is_plainly_empty]

    def _refuted(self, point: dict[Any, Any], found: Outcome, *, in_general: bool) -> Verdict:
        behaviour = found.behaviour
        if in_general:
            with suppress(Unknown, OutOfTime), deadline(1):
                # Give the constant for all parameters, if one formula serves.
                general = [outcome for _, outcome in self._by_regime() if outcome]
                if len(general) == 1 and not general[0].holds:
                    behaviour = general[0].behaviour
        return _refutation(self.claim, self.n, point, found, behaviour)


def _growing_optima(claim: Comparison, n: Any) -> list[Any]:
    nodes = sp.Tuple(claim.left, claim.right).atoms(Optimal)
    return sorted((node for node in nodes if n in node.free_symbols), key=str)


def _supported(claim: Comparison, n: Any, point: dict[Any, Any]) -> Verdict:
    """The limit that the claim follows from is shown beside brackets that must close in on it."""
    node = substitute(_growing_optima(claim, n)[0], point)
    node = node.func(n, *node.args[1:])  # The limit is shown for the value at n itself.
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


def _refutation(claim: Comparison, n: Any, point: Any, found: Outcome, behaviour: Any) -> Verdict:
    witness = {str(x): exactly(value) for x, value in point.items()}
    along = f" along {found.residue}" if found.residue else ""
    if behaviour.atoms(sp.Dummy) & behaviour.free_symbols or behaviour in (sp.nan, sp.zoo):
        return Verdict(Evidence.REFUTED, f"it fails for all large {n}{along}", witness)
    if claim.relation not in ASYMPTOTIC:
        larger = "left - right" if "<" not in claim.relation else "right - left"
        witness[larger] = _readable(behaviour)
        return Verdict(
            Evidence.REFUTED,
            f"for large {n}{along}, {larger} is like {_readable(behaviour)}",
            witness,
        )
    if n in behaviour.free_symbols:
        grows = eventual_sign(substitute(found.behaviour, point) ** 2 - 1, n) > 0
        is_negative = eventual_sign(substitute(found.behaviour, point), n) < 0
        ending = "0" if not grows else "-inf" if is_negative else "inf"
        witness |= {"limit": ending, "ratio": _readable(behaviour)}
        return Verdict(
            Evidence.REFUTED, f"left / right is like {_readable(behaviour)}{along}", witness
        )
    witness["limit"] = _readable(behaviour)
    reason = f"left / right tends to {witness['limit']}{along}"
    if claim.relation == "~" and behaviour not in (0, sp.oo) and not along:
        witness["constant"] = witness["limit"]
        reason += ", so the right side needs that factor"
    return Verdict(Evidence.REFUTED, reason, witness)


def _readable(expr: Any) -> str:
    """With digits for the constants that have no closed form."""
    number, rest = expr.as_independent(*expr.free_symbols, as_Add=False)
    if not number.has(Implicit):
        return written(expr)
    return decimal(number) + (f"*{written(rest)}" if rest != 1 else "")
