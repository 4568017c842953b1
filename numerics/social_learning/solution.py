"""`social`: the optimal policy and its cost, beside those of classical detection."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

from ...theory import Evidence, InputError
from ...theory.exact.decimals import Scalar
from ...theory.social.conditions import Condition, assumptions, policy_conditions
from ...theory.social.model import SocialModel, rational
from ...theory.social.regions import Region, regions
from ..core.results import Result, Table
from .decision_tree import rounded_down, rounded_up
from .model_file import as_social_model
from .solver import DEFAULT_BUDGET, Interval, StoppingRule, stopping_rule


@dataclass(frozen=True, repr=False)
class SocialSolution(Result):
    """`rule` solves the model's own problem. With sensing modes there is no `classical` one."""

    rule: StoppingRule
    classical: StoppingRule | None
    conditions: dict[str, Condition]
    regions: tuple[Region, ...]
    extras: dict[str, Result] = field(default_factory=dict)

    def beside(self, **results: Result) -> "SocialSolution":
        """With further results to print, each under its own key in JSON."""
        return replace(self, extras=self.extras | results)

    @property
    def partial(self) -> bool:
        return any(getattr(result, "partial", False) for result in self.extras.values())

    @property
    def value(self) -> Interval:
        return self.rule.value

    @property
    def classical_value(self) -> Interval | None:
        return self.classical and self.classical.value

    @property
    def cost_of_social_learning(self) -> Interval | None:
        """The excess over classical detection. Decisions garble observations, so it is >= 0."""
        if self.classical is None:
            return None
        lower, upper = difference(self.value, self.classical.value)
        return Interval(max(lower, 0.0), upper)

    def tables(self) -> list[Table]:
        own = "social learning" if self.classical else "adaptive sensing"
        rules = {own: self.rule} | ({"classical": self.classical} if self.classical else {})
        costs = [(name, *outward(rule.value), rule.action) for name, rule in rules.items()]
        if excess := self.cost_of_social_learning:
            costs.append(("difference", *outward(excess), ""))
        notes = [f"{Evidence.VERIFIED}: every bound allows for rounding."]
        notes += [
            f"The {name} bounds are wider than asked: raise the budget, unless the actions tie."
            for name, rule in rules.items()
            if not rule.converged
        ]
        at = f"Optimal cost at the belief ({_listed(self.rule.belief)})"
        along = f", on the beliefs (1 - p, p w) with w = ({_listed(self.rule.w)})"
        ray = "p = P(no change)" + along * (len(self.rule.w) > 1)
        conditions = [
            (c.name, c.meaning, "holds" if c else f"fails: {c.witness}")
            for c in self.conditions.values()
        ]
        polytopes = [
            (
                f"{'(['[r.has_low]}{r.low}, {r.high}{')]'[r.has_high]}",
                " ".join(str(a + 1) for a in r.decisions),
                "cascade" if r.cascade else "learning",
            )
            for r in self.regions
        ]
        header = ("q", "decision by observation" if self.classical else "mode", "")
        sufficient = "Those after S are reconstructed, and sufficient but not necessary."
        return [
            Table(at, ("problem", "lower", "upper", "action"), costs, notes),
            *(
                Table(f"Policy, {name}, by {ray}", ("from", "to", ""), _ranges(rule))
                for name, rule in rules.items()
            ),
            Table("Polytopes, by q = P(no change after one more step)", header, polytopes),
            Table("Conditions, decided exactly", ("name", "meaning", ""), conditions, [sufficient]),
            *(table for result in self.extras.values() for table in result.tables()),
        ]

    def _data(self) -> dict[str, Any]:
        keys = ("value", "action", "stop_intervals", "thresholds", "undecided", "converged")
        return {
            **{"belief": self.rule.belief, "w": self.rule.w, "evidence": Evidence.VERIFIED},
            **{key: getattr(self.rule, key) for key in keys},
            **{f"classical_{key}": getattr(self.classical, key, None) for key in keys},
            "cost_of_social_learning": self.cost_of_social_learning,
            "C": self.rule.model.C,
            "regions": [{**vars(r), "cascade": r.cascade} for r in self.regions],
            "conditions": self.conditions,
            **self.extras,
        }


def social(
    model: SocialModel | str | Path,
    belief: Any = None,
    *,
    tolerance: Scalar = "1e-9",
    budget: Scalar = DEFAULT_BUDGET,
) -> SocialSolution:
    """Solve a model, and its classical counterpart, each within the budget."""
    model = as_social_model(model)

    def solved(classical: bool) -> StoppingRule:
        return stopping_rule(model, belief, classical=classical, tolerance=tolerance, budget=budget)

    own, classical = solved(False), solved(True) if model.B else None
    if classical and classical.value.lower > own.value.upper:
        raise ArithmeticError("social learning beat classical detection: a fault in cascadelab")
    conditions = assumptions(model) | policy_conditions(model)
    return SocialSolution(own, classical, conditions, regions(model))


@dataclass(frozen=True, repr=False)
class SmallChange(Result):
    """For each chance of a change, bounds on the optimal cost and its excess over that at 0."""

    limit: Interval
    values: dict[Fraction, Interval]

    @property
    def slopes(self) -> dict[Fraction, Interval]:
        """The excess over eps. It stays bounded as eps falls if the excess is O(eps)."""
        return {eps: difference(value, self.limit, eps) for eps, value in self.values.items()}

    def tables(self) -> list[Table]:
        rows = [(e, *outward(v), *outward(self.slopes[e], 6)) for e, v in self.values.items()]
        header = ("eps", "lower", "upper", "excess / eps from", "to")
        note = f"{Evidence.VERIFIED} at these eps. The excess need not be O(eps) near a jump."
        rows.append((Fraction(0), *outward(self.limit), "", ""))
        return [Table("Optimal cost as the chance of a change falls", header, rows, [note])]

    def _data(self) -> dict[str, Any]:
        rows = [{"eps": e, "value": v, "slope": self.slopes[e]} for e, v in self.values.items()]
        return {"limit": self.limit, "values": rows, "evidence": Evidence.VERIFIED}


def small_change(
    model: SocialModel | str | Path,
    belief: Any = None,
    chances: Iterable[Scalar] = ("1e-2", "1e-3", "1e-4", "1e-5"),
) -> SmallChange:
    """The two-state model with P = [[1, 0], [eps, 1 - eps]] for each eps, against eps = 0."""
    model = as_social_model(model)
    if model.states != 2 or model.rho == 1:
        raise InputError("the small-change limit needs two states and rho below 1")
    listed = [rational(eps, "eps") for eps in chances]
    if not all(0 < eps <= 1 for eps in listed):
        raise InputError("each eps must be above 0 and at most 1")

    def value(eps: Fraction) -> Interval:
        return stopping_rule(model.changed(P=[[1, 0], [eps, 1 - eps]]), belief).value

    return SmallChange(value(Fraction(0)), {eps: value(eps) for eps in listed})


def difference(a: Interval, b: Interval, unit: Fraction = Fraction(1)) -> Interval:
    """(a - b) / unit, rounded outwards."""
    lower, upper = Fraction(a.lower) - Fraction(b.upper), Fraction(a.upper) - Fraction(b.lower)
    return Interval(rounded_down(lower / unit), rounded_up(upper / unit))


def outward(span: Interval, digits: int = 11) -> tuple[str, str]:
    return _decimal(span.lower, digits, ROUND_FLOOR), _decimal(span.upper, digits, ROUND_CEILING)


def _decimal(x: float, digits: int, rounding: str) -> str:
    return f"{Context(digits, rounding).plus(Decimal(x)):g}"


def _listed(numbers: Iterable[Fraction]) -> str:
    return ", ".join(map(str, numbers))


def _ranges(rule: StoppingRule) -> list[tuple[str, str, str]]:
    """The ranges of unknown action are rounded outwards, and the others are what remains."""
    unknown = [(t.bracket, "threshold") for t in rule.thresholds]
    unknown += [(span, "undecided") for span in rule.undecided]
    stops = {span.lower for span in rule.stop_intervals}
    rows, reached, shown = [], 0.0, "0"
    for span, word in sorted(unknown):
        low, high = outward(span)
        if Decimal(shown) < Decimal(low):
            rows.append((shown, low, "stop" if reached in stops else "continue"))
        rows.append((low, high, word))
        reached, shown = span.upper, high
    if Decimal(shown) < 1:
        rows.append((shown, "1", "stop" if reached in stops else "continue"))
    return rows
