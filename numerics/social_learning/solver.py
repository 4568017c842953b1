"""Guaranteed bounds on the optimal cost and the stopping set, along the ray through a belief."""

from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from ...theory import InputError
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ...theory.social.model import SocialModel, Vector, rational
from ...theory.social.regions import regions
from .bellman import CONTINUE, STOP, UNDECIDED
from .cells import Cells
from .decision_tree import rounded_down, rounded_up, value_at
from .model_file import as_social_model

DEFAULT_BUDGET, MAX_BUDGET = 20_000_000, 10**11
ACTIONS = {STOP: "stop", CONTINUE: "continue", UNDECIDED: "undecided"}


class Interval(NamedTuple):
    lower: float
    upper: float

    @property
    def width(self) -> float:
        return self.upper - self.lower


@dataclass(frozen=True)
class Threshold:
    """The action differs on the two sides of the bracket. Inside, it changes at least once."""

    bracket: Interval
    below: str

    def _data(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True)
class StoppingRule:
    """One problem's solution. Ranges are of p = P(no change), on the beliefs (1 - p, p w)."""

    model: SocialModel = field(repr=False)
    classical: bool
    belief: Vector
    w: Vector
    value: Interval
    """Holds the optimal cost at the belief."""
    action: str
    stop_intervals: tuple[Interval, ...]
    """Stopping is optimal throughout each."""
    thresholds: tuple[Threshold, ...]
    undecided: tuple[Interval, ...]
    """The ranges, other than the thresholds' brackets, in which the action is not known."""
    converged: bool
    """Whether the value and every range of unknown action are as narrow as was asked."""
    cells: Cells = field(repr=False, compare=False)

    def value_at(self, p: Scalar) -> Interval:
        """Bounds elsewhere on the ray. They are tight only if it was solved `everywhere`."""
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
    belief: Any = None,
    *,
    classical: bool = False,
    tolerance: Scalar = "1e-9",
    budget: Scalar = DEFAULT_BUDGET,
    everywhere: bool = False,
) -> StoppingRule:
    """Solve the model's own problem, or the `classical` one in which observations are public.

    It seeks the value to `tolerance`, and the thresholds to 10 times that. `budget` limits the
    steps on cells. With `everywhere`, the mean gap along the ray is also brought to the tolerance.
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
        *(model, classical, pi, w, Interval(rounded_down(lower), rounded_up(upper))),
        action=ACTIONS[action],
        stop_intervals=tuple(span for own, span in runs if own == STOP),
        thresholds=tuple(thresholds),
        undecided=tuple(undecided),
        converged=narrow and upper - lower <= gap,
        cells=cells,
    )
