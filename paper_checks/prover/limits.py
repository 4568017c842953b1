"""Claims about a limit, decided in every regime of the other variables."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy as sp

from ...theory import Evidence, InputError, Undecided
from ...theory.exact.implicit import Implicit
from ..asymptotics.constants import Split
from ..asymptotics.relations import LEFT, NEEDED, RATIO, Outcome, outcome_of
from ..asymptotics.series import Unknown
from ..language.translation import Case, Direction
from ..symbolic.deadline import OutOfTime, deadline
from ..symbolic.nodes import LOG_SIZES, Optimal
from ..symbolic.numbers import Formula, decimal, exactly, substitute, tidied, written
from ..symbolic.region import OPPOSITE, Comparison, Condition, Region, as_sign
from ..verdict import Verdict, weakest
from .proofs import Goal, prove

_MOST_REGIMES, _FIRST_SAMPLES, _MORE_SAMPLES = 60, 3, 400
Point = dict[sp.Symbol, Formula]


def decide(cases: list[Case], direction: Direction) -> Verdict | None:
    """None if no value that is near the limit is admissible."""
    n, verdicts = direction.symbol, []
    for case in cases:
        if (
            case.region.ranges[n].high != sp.oo
            or (found := _Case(case, direction).decide()) is None
        ):
            continue
        if found.verdict is not Evidence.UNDECIDED:
            arguments = {node.argument for node in _growing_optima(case.comparison, n)}
            found = replace(found, rests_on=tuple(arguments))
        if found.verdict is Evidence.REFUTED:
            return found
        verdicts.append(found)
    if len(verdicts) > 1 and all(verdicts):
        reason = f"by expanding both sides as {direction}, in each of {len(verdicts)} cases"
        return Verdict(Evidence.PROVED, reason)
    return weakest(*verdicts) if verdicts else None


class _Case:
    """An outcome of None says that the values near the limit are outside this case."""

    def __init__(self, case: Case, direction: Direction) -> None:
        self.case, self.direction = case, direction
        self.claim, self.n = case.comparison, direction.symbol
        self.tied = [c for c in case.region.conditions if self.n in c[0].free_symbols]
        self.others = case.region.without(self.n)

    def decide(self) -> Verdict | None:
        others = self.others
        if others.size <= _MOST_REGIMES:
            return self._at_every_point()
        # A false claim usually fails at the first numbers, and those are quick.
        for point in itertools.islice(others.samples(_MORE_SAMPLES), _FIRST_SAMPLES):
            with suppress(Unknown):
                if (found := self._at(point)) and not found.holds:
                    return self._refuted(point, found, in_general=True)
        trouble: Any = "a regime in which it would fail may be empty"
        outcomes, doubtful = [], []
        for regime, found in self._by_regime():
            if isinstance(found, Unknown):
                trouble = found
            if found is not None:
                (outcomes if isinstance(found, Outcome) and found.holds else doubtful).append(
                    regime
                )
        for regime in doubtful:
            for point in itertools.islice(regime.samples(_MORE_SAMPLES), 20 // len(doubtful) + 2):
                with suppress(Unknown):
                    if (found := self._at(point)) and not found.holds:
                        return self._refuted(point, found, in_general=True)
        if doubtful:
            return self._undecided(f"no counterexample was found, and {trouble}")
        firsts = (itertools.islice(regime.samples(_MORE_SAMPLES), 1) for regime in outcomes)
        return self._confirmed(list(itertools.chain(*firsts)), len(outcomes)) if outcomes else None

    def _at_every_point(self) -> Verdict | None:
        trouble, passed = None, []
        for point in self.others.points(_MOST_REGIMES):
            try:
                if (is_admitted := self.others.admits(point)) is None:
                    raise Unknown("a case is out of reach")
                found = self._at(point) if is_admitted else None
            except Unknown as reason:
                trouble = reason
                continue
            if found and not found.holds:
                return self._refuted(point, found, in_general=False)
            passed += [point] if found else []
        if trouble:
            return self._undecided(str(trouble))
        return self._holds(passed[0], regimes=1) if passed else None

    def _undecided(self, reason: str) -> Verdict:
        """An inequality that no expansion settles may still hold for every value."""
        left, relation, right = self.claim
        if relation in ("<", "<=", ">", ">=", "=") and not self.tied:
            with suppress(OutOfTime), deadline(1):
                has_a_point = next(self.others.samples(_MORE_SAMPLES), None) is not None
                how = prove(Goal(*as_sign(left, relation, right), self.case.region))
                if how and has_a_point:
                    return Verdict(Evidence.PROVED, f"{how}, for every {self.case.region}")
        return Verdict(Evidence.UNDECIDED, reason)

    def _confirmed(self, points: list[Point], regimes: int) -> Verdict:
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
        return self._holds(points[0], regimes)

    def _holds(self, point: Point, regimes: int) -> Verdict:
        if optima := _growing_optima(self.claim, self.n):
            return _supported(substitute(optima[0], point), self.n)
        where = f", for {self.others}" if self.others.ranges else ""
        cases = f", in each of {regimes} regimes" if regimes > 1 else ""
        return Verdict(
            Evidence.PROVED, f"by expanding both sides as {self.direction}{where}{cases}"
        )

    def _at(self, point: Point, regime: Region | None = None) -> Outcome | None:
        limit = self.direction.limit(regime or Region())
        try:
            # It is outside the case if any one condition says so, whatever the others do.
            doubt = None
            for expr, relation in self.tied:
                try:
                    if not self._is_met_in_the_end((substitute(expr, point), relation), limit):
                        return None
                except Unknown as reason:
                    doubt = reason
            if doubt:
                raise doubt
            left, right = (substitute(side, point) for side in self.claim[::2])
            return outcome_of(Comparison(left, self.claim.relation, right), limit)
        except (InputError, Undecided) as reason:
            raise Unknown(str(reason)) from None

    def _is_met_in_the_end(self, condition: Condition, limit: Any) -> bool:
        """True or False only if that is so for all values near the limit."""

        def always(expr: Formula, relation: str) -> bool:
            if relation == "!=":
                expr, relation = expr**2, ">"
            return outcome_of(Comparison(expr, relation, sp.S.Zero), limit).holds

        if always(*condition):
            return True
        side, opposite = OPPOSITE[condition[1]]
        if always(side * condition[0], opposite):
            return False
        raise Unknown(f"only some values are admissible as {self.direction}")

    def _by_regime(self) -> Iterator[tuple[Region, Outcome | Unknown | None]]:
        pending: list[tuple[Region, Region, Point]] = [(self.others, self.others, {})]
        for count, (regime, reduced, solved) in enumerate(pending):
            if count > 3 * _MOST_REGIMES:
                yield self.others, Unknown("the parameters have too many regimes")
                return
            # An equation between the parameters removes one, so that its zeros are plain to see.
            while equation := reduced.solved():
                x, value = equation
                solved = {y: substitute(e, {x: value}) for y, e in solved.items()} | {x: value}
                reduced = reduced.putting(x, value)
            if reduced.is_plainly_empty:
                continue
            try:
                yield regime, self._at(solved, reduced)
            except Unknown as reason:
                yield regime, reason
            except Split as split:
                factor, possible = split.args
                for condition in ((s * factor, ">") if s else (factor, "=") for s in possible):
                    pending.append((regime.where(*condition), reduced.where(*condition), solved))

    def _refuted(self, point: Point, found: Outcome, *, in_general: bool) -> Verdict:
        if in_general:
            with suppress(OutOfTime), deadline(0.5):
                # Give the constant for all parameters, if one formula serves.
                general = [
                    outcome for _, outcome in itertools.islice(self._by_regime(), 4) if outcome
                ]
                if len(general) == 1 and isinstance(general[0], Outcome) and not general[0].holds:
                    found = general[0]
        witness = {str(x): exactly(value) for x, value in point.items()}
        along = f" along {found.along}" if found.along else ""
        when = f"as {self.direction}{along}"
        if found.behaviour is None:
            if found.limit is not None:
                witness["limit"] = written(found.limit)
            return Verdict(Evidence.REFUTED, f"it fails {when}", witness)
        term = _readable(self.direction.as_stated(found.behaviour, point))
        if found.subject not in (RATIO, LEFT):
            key = "O-term" if found.subject == NEEDED else found.subject
            verb = "would have to be" if found.subject == NEEDED else "is"
            subject = "the O-term" if found.subject == NEEDED else found.subject
            return Verdict(
                Evidence.REFUTED, f"{when}, {subject} {verb} like {term}", witness | {key: term}
            )
        if self.n in found.behaviour.free_symbols:
            witness |= {"limit": written(found.limit), "ratio": term}
            return Verdict(Evidence.REFUTED, f"{found.subject} is like {term} {when}", witness)
        witness["limit"] = term
        reason = f"{found.subject} tends to {term} {when}"
        if self.claim.relation == "~" and found.behaviour not in (0, sp.oo) and not along:
            witness["constant"] = term
            reason += ", so the right side needs that factor"
        return Verdict(Evidence.REFUTED, reason, witness)


def _growing_optima(claim: Comparison, n: sp.Symbol) -> list[Formula]:
    nodes = sp.Tuple(claim.left, claim.right).atoms(Optimal)
    return sorted((node for node in nodes if n in node.free_symbols), key=str)


def _supported(optimum: Any, n: sp.Symbol) -> Verdict:
    """The limit that the claim follows from is shown beside brackets that must close in on it."""
    node = optimum.func(n, *optimum.args[1:])
    rows: list[Formula] = [
        ("log n", f"{node} at least", "at most", "lower / limit", "upper / limit")
    ]
    gaps = []
    for log_n in LOG_SIZES:
        ends = node.ends(node.args[1:], log_n=log_n)
        scale = node.scale.xreplace({sp.log(n): sp.Integer(log_n)})
        ratios = [float(decimal(end / scale)) for end in ends]
        rows.append(
            (f"{log_n:.0e}", *(f"{float(end):.6g}" for end in ends), *(f"{r:.4f}" for r in ratios))
        )
        gaps.append(max(abs(ratio - 1) for ratio in ratios))
    if gaps[-1] > max(min(gaps[:-1]), 0.1) or gaps[-1] > 0.35:
        reason = "the brackets do not yet close in on the limit"
        return Verdict(Evidence.UNDECIDED, reason, table=rows)
    reason = f"it follows from {node} ~ {_readable(node.scale)}, on which the brackets close in"
    return Verdict(Evidence.SUPPORTED, reason, table=rows)


def _readable(expr: Formula) -> str:
    """Simplified, and with digits for the constants that have no closed form."""
    number, rest = expr.as_independent(*expr.free_symbols, as_Add=False)
    if number.has(Implicit):
        return decimal(number) + (f"*{written(rest)}" if rest != 1 else "")
    return written(tidied(expr))
