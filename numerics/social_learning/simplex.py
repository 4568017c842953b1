"""Bounds at every belief of a three-state model, from wedges that meet at the first state."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...theory import Evidence, InputError
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ...theory.social.model import SocialModel
from ...theory.social.regions import regions
from ..core.results import Result, Table
from .bellman import STOP, Floats, Integers
from .cells import Cells
from .decision_tree import rounded_down, rounded_up
from .model_file import as_social_model
from .solver import ACTIONS, DEFAULT_BUDGET, Interval, read_effort

MAX_WEDGES = 4096


@dataclass(frozen=True, repr=False)
class SimplexSolution(Result):
    """Wedge k of n holds the beliefs whose share pi[2] / p is from k / n to (k + 1) / n."""

    model: SocialModel
    classical: bool
    wedges: tuple[Cells, ...]

    def value(self, belief: Any) -> Interval:
        wedge, p, t = self._locate(belief)
        lower, upper = wedge.value(p, 0, t)
        return Interval(rounded_down(lower), rounded_up(upper))

    def action(self, belief: Any) -> str:
        wedge, p, _ = self._locate(belief)
        return ACTIONS[int(wedge.action[wedge.cell(p)])]

    @property
    def shares(self) -> dict[str, float]:
        """The part of the simplex's area that each action takes."""
        area, _, action = self._cells
        return {word: float(area[action == code].sum()) for code, word in ACTIONS.items()}

    def median_gap(self, *, continuing: bool = False) -> float:
        """By area, over the simplex, or over the part in which stopping is not known to be best."""
        area, gap, action = self._cells
        kept = np.flatnonzero((action != STOP) | (not continuing))
        if not kept.size:
            return 0.0
        return float(np.quantile(gap[kept], 0.5, weights=area[kept], method="inverted_cdf"))

    def tables(self) -> list[Table]:
        notes = [
            f"{Evidence.VERIFIED} at every belief. The median gap between the bounds is "
            f"{self.median_gap():.1e}, and {self.median_gap(continuing=True):.1e} outside the "
            f"stopping region. The largest is {self._cells[1].max():.1e}."
        ]
        rows = [(word, f"{share:.2%}") for word, share in self.shares.items()]
        return [Table("Policy on the whole simplex", ("action", "area"), rows, notes)]

    def _data(self) -> dict[str, Any]:
        return {
            **{"shares": self.shares, "evidence": Evidence.VERIFIED},
            "median_gap": self.median_gap(),
            "median_gap_continuing": self.median_gap(continuing=True),
            "largest_gap": float(self._cells[1].max()),
        }

    @cached_property
    def _cells(self) -> tuple[Floats, Floats, Integers]:
        """Each cell's share of the area, its largest gap, and its action."""
        x = np.concatenate([wedge.x for wedge in self.wedges])
        gaps = -np.concatenate([wedge.bound.sum(1) * wedge.scale for wedge in self.wedges])
        gap = (gaps[:, :2] + x * np.maximum(gaps[:, 2:], 0)).max(1)
        action = np.concatenate([wedge.action for wedge in self.wedges])
        return (x[:, 1] ** 2 - x[:, 0] ** 2) / len(self.wedges), gap, action

    def _locate(self, belief: Any) -> tuple[Cells, Fraction, Fraction]:
        pi, count = self.model.belief(belief), len(self.wedges)
        p = 1 - pi[0]
        place = count * pi[2] / p if p else Fraction(0)
        k = min(int(place), count - 1)
        return self.wedges[k], p, place - k


def solve_simplex(
    model: SocialModel | str | Path,
    *,
    classical: bool = False,
    wedges: Scalar = 96,
    tolerance: Scalar = "1e-5",
    budget: Scalar = DEFAULT_BUDGET,
) -> SimplexSolution:
    """The wedges share the budget. More of them narrow the undecided band."""
    model = as_social_model(model)
    if model.states != 3:
        raise InputError(f"the whole simplex needs a model with 3 states, not {model.states}")
    count = whole_number(wedges, "wedges", 1, MAX_WEDGES)
    (gap, steps), polytopes = read_effort(tolerance, budget), regions(model, classical=classical)
    rays = [(1 - Fraction(k, count), Fraction(k, count)) for k in range(count + 1)]
    solved = []
    for k in range(count):
        cells = Cells(model, polytopes, rays[k : k + 2], gap)
        cells.refine(steps // count, gap, width=0.2 / count, everywhere=True)
        cells.keep_first_layer()
        solved.append(cells)
    return SimplexSolution(model, classical, tuple(solved))
