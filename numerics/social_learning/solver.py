"""Guaranteed bounds on the optimal cost and the stopping set, along the ray through a belief."""

from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from ...theory import InputError
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ...theory.social.model import Belief, SocialModel, Vector, rational
from ...theory.social.regions import regions
from .bellman import CONTINUE, STOP, UNDECIDED
from .cells import Cells
from .decision_tree import rounded_down, rounded_up, value_at
from .model_file import as_social_model

DEFAULT_BUDGET, MAX_BUDGET = 20_000_000, 10**11
ACTIONS = {STOP: "stop", CONTINUE: "continue", UNDECIDED: "undecided"}


class Interval(NamedTuple):
    """A lower and an upper bound."""

    lower: float
    upper: float

    @property
    def width(self) -> float:
        return self.upper - self.lower


@dataclass(frozen=True)
class Threshold:
    """A range of p inside which the optimal action changes. `below` is the action to its left."""

    bracket: Interval
    below: str

    def _data(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class StoppingRule:
    """The optimal policy and its cost, on the ray of beliefs (1 - p, p w).

    All ranges are of p, the probability of no change. w is the law of the state given no change.
    """

    model: SocialModel = field(repr=False)
    classical: bool
    belief: Vector
    w: Vector
    value: Interval
    """Bounds on the optimal cost at the belief."""
    action: str
    stop_intervals: tuple[Interval, ...]
    """The ranges throughout which stopping is optimal."""
    thresholds: tuple[Threshold, ...]
    undecided: tuple[Interval, ...]
    """The ranges, other than the thresholds' brackets, in which the action is not known."""
    converged: bool
    """Whether the value and every range of unknown action are as narrow as was asked."""
    cells: Cells = field(repr=False, compare=False)

    def value_at(self, p: Scalar) -> Interval:
        """Bounds on the optimal cost at any p. They are tight only with ``everywhere=True``."""
        if not 0 <= (x := rational(p, "p")) <= 1:
            raise InputError("p must be from 0 to 1")
        lower, upper = self.cells.value(x)
        return Interval(rounded_down(lower), rounded_up(upper))


def read_effort(tolerance: Scalar, budget: Scalar) -> tuple[float, int]:
    if not Fraction(1, 10**13) <= (gap := rational(tolerance, "the tolerance")) <= 1:
        raise InputError("the tolerance must be from 1e-13 to 1")
    return float(gap), whole_number(budget, "the budget", 1, MAX_BUDGET)


def stopping_rule(
    model: SocialModel | str | Path,
    belief: Belief | None = None,
    *,
    classical: bool = False,
    tolerance: Scalar = "1e-9",
    budget: Scalar = DEFAULT_BUDGET,
    everywhere: bool = False,
) -> StoppingRule:
    """Bound the optimal policy and its cost, along the ray through one belief.

    Parameters
    ----------
    model
        A `SocialModel`, or the path of its TOML file.
    belief
        The probability of each state. By default, the last state has probability 1.
    classical
        Solve the classical problem, in which the observations themselves are public.
    tolerance
        The gap to aim for between the bounds on the cost. For thresholds, the aim is 10 times that.
    budget
        The most work, counted in updates of cells.
    everywhere
        Also bring the mean gap along the whole ray within the tolerance.

    Returns
    -------
    StoppingRule
        Its bounds hold even if the budget ran out before the tolerance was met.

    Examples
    --------
    >>> rule = stopping_rule("examples/triple_threshold.toml")
    >>> rule.action, round(rule.thresholds[0].bracket.lower, 4)
    ('continue', 0.7078)
    """
    model = as_social_model(model)
    pi, (gap, steps) = model.belief(belief), read_effort(tolerance, budget)
    p = 1 - pi[0]
    w = tuple(x / p for x in pi[1:]) if p else model.belief()[1:]
    polytopes = regions(model, classical=classical)
    cells = Cells(model, polytopes, [w], gap)
    cells.refine(steps, 0.8 * gap, at=p, width=8 * gap, everywhere=everywhere)
    lower, upper, action = value_at(model, polytopes, cells, p, w, gap)
    if lower > upper:
        raise ArithmeticError("the bounds cross, which is a fault in cascadelab")

    runs = [(a, Interval(*cells.x[[i, j - 1], [0, 1]].tolist())) for a, i, j in cells.runs()]
    sides = [UNDECIDED, *(a for a, _ in runs), UNDECIDED]
    thresholds, undecided = [], []
    for (own, span), before, after in zip(runs, sides, sides[2:], strict=False):
        if own == UNDECIDED and {before, after} == {STOP, CONTINUE}:
            thresholds.append(Threshold(span, ACTIONS[before]))
        elif own == UNDECIDED:
            undecided.append(span)
    narrow = all(span.width <= 10 * gap for own, span in runs if own == UNDECIDED)
    return StoppingRule(
        model=model,
        classical=classical,
        belief=pi,
        w=w,
        value=Interval(rounded_down(lower), rounded_up(upper)),
        action=ACTIONS[action],
        stop_intervals=tuple(span for own, span in runs if own == STOP),
        thresholds=tuple(thresholds),
        undecided=tuple(undecided),
        converged=narrow and upper - lower <= gap,
        cells=cells,
    )
