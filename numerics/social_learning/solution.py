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
from ...theory.social.model import Belief, SocialModel, rational
from ...theory.social.regions import Region, regions
from ..core.results import Result, Table, TabularResult
from .decision_tree import rounded_down, rounded_up
from .model_file import as_social_model
from .solver import DEFAULT_BUDGET, Interval, StoppingRule, stopping_rule


@dataclass(frozen=True, repr=False)
class SocialSolution(TabularResult):
    """The optimal policy and its cost, as `social` returns them.

    ``to_frame()`` has one row for each range of p = P(no change), with the action in that range.

    Attributes
    ----------
    rule
        The solution of the model's own problem.
    classical
        The solution when observations are public. It is None for a model with sensing modes.
    conditions
        Whether each of the paper's assumptions, and each sufficient condition, holds.
    regions
        The polytopes of beliefs.
    """

    rule: StoppingRule
    classical: StoppingRule | None
    conditions: dict[str, Condition]
    regions: tuple[Region, ...]
    extras: dict[str, Result] = field(default_factory=dict)

    def beside(self, **results: Result) -> "SocialSolution":
        """A copy that also holds these results, which it prints and puts in JSON by name."""
        return replace(self, extras=self.extras | results)

    @property
    def partial(self) -> bool:
        return any(getattr(result, "partial", False) for result in self.extras.values())

    @property
    def value(self) -> Interval:
        """Bounds on the optimal cost at the belief."""
        return self.rule.value

    @property
    def classical_value(self) -> Interval | None:
        return self.classical and self.classical.value

    @property
    def cost_of_social_learning(self) -> Interval | None:
        """Bounds on the optimal cost minus the classical one.

        It is never negative, since a decision tells no more than the observation behind it.
        """
        if self.classical is None:
            return None
        lower, upper = difference(self.value, self.classical.value)
        return Interval(max(lower, 0.0), upper)

    @property
    def _rules(self) -> dict[str, StoppingRule]:
        if self.classical is None:
            return {"adaptive sensing": self.rule}
        return {"social learning": self.rule, "classical": self.classical}

    def tables(self) -> list[Table]:
        rules = self._rules
        costs = [(name, *outward(rule.value), rule.action) for name, rule in rules.items()]
        if excess := self.cost_of_social_learning:
            costs.append(("difference", *outward(excess), ""))
        notes = [f"{Evidence.VERIFIED}: every bound allows for rounding."]
        notes += [
            f"The {name} bounds are wider than asked. A larger budget narrows them, except where "
            "stopping and continuing cost the same."
            for name, rule in rules.items()
            if not rule.converged
        ]
        at = f"Optimal cost at the belief ({_listed(self.rule.belief)})"
        ray = "p = P(no change)"
        if len(self.rule.w) > 1:
            ray += f", on the beliefs (1 - p, p w) with w = ({_listed(self.rule.w)})"
        conditions = [
            (c.name, c.meaning, "holds" if c else f"fails: {c.witness}")
            for c in self.conditions.values()
        ]
        polytopes = [
            (
                f"{'[' if r.has_low else '('}{r.low}, {r.high}{']' if r.has_high else ')'}",
                " ".join(str(a + 1) for a in r.decisions),
                "cascade" if r.cascade else "learning",
            )
            for r in self.regions
        ]
        header = ("q", "decision by observation" if self.classical else "mode", "")
        sufficient = (
            "The conditions below S are reconstructed, and are sufficient but not necessary."
        )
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
            "belief": self.rule.belief,
            "w": self.rule.w,
            "evidence": Evidence.VERIFIED,
            **{key: getattr(self.rule, key) for key in keys},
            **{f"classical_{key}": getattr(self.classical, key, None) for key in keys},
            "cost_of_social_learning": self.cost_of_social_learning,
            "C": self.rule.model.C,
            "regions": [{**vars(r), "cascade": r.cascade} for r in self.regions],
            "conditions": self.conditions,
            **self.extras,
        }

    def _frame_data(self) -> list[dict[str, object]]:
        return [
            {"problem": name, "lower": float(lower), "upper": float(upper), "action": action}
            for name, rule in self._rules.items()
            for lower, upper, action in _ranges(rule)
        ]


def social(
    model: SocialModel | str | Path,
    belief: Belief | None = None,
    *,
    tolerance: Scalar = "1e-9",
    budget: Scalar = DEFAULT_BUDGET,
) -> SocialSolution:
    """Bound the optimal policy and cost under social learning, and under classical detection.

    Parameters
    ----------
    model
        A `SocialModel`, or the path of its TOML file.
    belief
        The probability of each state. By default, the last state has probability 1.
    tolerance
        The gap to aim for between the bounds on the cost. For thresholds, the aim is 10 times that.
    budget
        The most work for each of the two problems, counted in updates of cells.

    Returns
    -------
    SocialSolution
        Its bounds hold even if the budget ran out before the tolerance was met.

    Examples
    --------
    >>> solution = social("examples/triple_threshold.toml")
    >>> len(solution.thresholds), len(solution.classical_thresholds)
    (3, 1)
    """
    model = as_social_model(model)

    def solved(classical: bool) -> StoppingRule:
        return stopping_rule(model, belief, classical=classical, tolerance=tolerance, budget=budget)

    own, classical = solved(False), solved(True) if model.B else None
    if classical and classical.value.lower > own.value.upper:
        raise ArithmeticError("social learning beat classical detection: a fault in cascadelab")
    conditions = assumptions(model) | policy_conditions(model)
    return SocialSolution(own, classical, conditions, regions(model))


@dataclass(frozen=True, repr=False)
class SmallChange(TabularResult):
    """The optimal cost for several probabilities eps of a change, one row of ``to_frame()`` each.

    Attributes
    ----------
    limit
        Bounds on the optimal cost at eps = 0.
    values
        Bounds on the optimal cost for each eps.
    """

    limit: Interval
    values: dict[Fraction, Interval]

    @property
    def slopes(self) -> dict[Fraction, Interval]:
        """Bounds on (cost at eps - cost at 0) / eps, for each eps."""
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

    def _frame_data(self) -> list[dict[str, object]]:
        slopes = self.slopes
        return [
            {
                "eps": float(eps),
                "lower": value.lower,
                "upper": value.upper,
                "slope_lower": slopes[eps].lower,
                "slope_upper": slopes[eps].upper,
            }
            for eps, value in self.values.items()
        ]


def small_change(
    model: SocialModel | str | Path,
    belief: Belief | None = None,
    chances: Iterable[Scalar] = ("1e-2", "1e-3", "1e-4", "1e-5"),
) -> SmallChange:
    """Compare the optimal cost when a change is rare with the cost when there is none.

    Parameters
    ----------
    model
        A model with two states and rho below 1, or the path of its file. Its P is replaced by
        [[1, 0], [eps, 1 - eps]].
    belief
        The probability of each state. By default, the last state has probability 1.
    chances
        The values of eps, the probability of a change at each step.

    Returns
    -------
    SmallChange
        Bounds on the cost for each eps, and for eps = 0.

    Examples
    --------
    >>> result = small_change("examples/triple_threshold.toml", [0.99, 0.01], ["0.01"])
    >>> round(result.limit.upper, 6)
    0.03
    """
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
    """The ranges of p in order, each with its action.

    A range of unknown action is rounded outwards, so the printed action holds throughout the rest.
    """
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
