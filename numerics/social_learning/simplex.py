"""Bounds at every belief of a three-state model, from wedges that meet at the first state."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...theory import Evidence, InputError
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ...theory.social.model import Belief, SocialModel
from ...theory.social.regions import regions
from ..core.results import Result, Table
from .bellman import STOP, Floats, Integers
from .cells import Cells
from .decision_tree import rounded_down, rounded_up
from .model_file import as_social_model
from .solver import ACTIONS, DEFAULT_BUDGET, Interval, read_effort

MAX_WEDGES = 4096


class _CellSummary(NamedTuple):
    """Each cell's share of the simplex's area, its largest gap, and its action."""

    area: Floats
    gap: Floats
    action: Integers


@dataclass(frozen=True, repr=False)
class SimplexSolution(Result):
    """Bounds on the optimal cost, and the optimal action, at every belief of three states.

    With p the probability of no change, wedge k of n holds the beliefs pi for which pi[2] / p lies
    between k / n and (k + 1) / n.
    """

    model: SocialModel
    classical: bool
    wedges: tuple[Cells, ...]

    def value(self, belief: Belief) -> Interval:
        """Bounds on the optimal cost at this belief."""
        wedge, p, t = self._locate(belief)
        lower, upper = wedge.value(p, 0, t)
        return Interval(rounded_down(lower), rounded_up(upper))

    def action(self, belief: Belief) -> str:
        """The optimal action at this belief: "stop", "continue" or "undecided"."""
        wedge, p, _ = self._locate(belief)
        return ACTIONS[int(wedge.action[wedge.cell(p)])]

    @property
    def shares(self) -> dict[str, float]:
        """The part of the simplex's area that each action takes."""
        area, _, action = self._cells
        return {word: float(area[action == code].sum()) for code, word in ACTIONS.items()}

    @property
    def median_gap(self) -> float:
        """The median distance between the two bounds, weighted by area."""
        return self._median_gap(np.arange(len(self._cells.gap)))

    @property
    def median_gap_continuing(self) -> float:
        """The same median, over the beliefs at which stopping is not known to be optimal."""
        return self._median_gap(np.flatnonzero(self._cells.action != STOP))

    @property
    def largest_gap(self) -> float:
        """The largest distance between the two bounds."""
        return float(self._cells.gap.max())

    def _median_gap(self, kept: NDArray[np.intp]) -> float:
        area, gap, _ = self._cells
        if not kept.size:
            return 0.0
        return float(np.quantile(gap[kept], 0.5, weights=area[kept], method="inverted_cdf"))

    def tables(self) -> list[Table]:
        notes = [
            f"{Evidence.VERIFIED} at every belief. The median gap between the bounds is "
            f"{self.median_gap:.1e}, and {self.median_gap_continuing:.1e} outside the "
            f"stopping region. The largest is {self.largest_gap:.1e}."
        ]
        rows = [(word, f"{share:.2%}") for word, share in self.shares.items()]
        return [Table("Policy on the whole simplex", ("action", "area"), rows, notes)]

    def _data(self) -> dict[str, Any]:
        return {
            "shares": self.shares,
            "evidence": Evidence.VERIFIED,
            "median_gap": self.median_gap,
            "median_gap_continuing": self.median_gap_continuing,
            "largest_gap": self.largest_gap,
        }

    @cached_property
    def _cells(self) -> _CellSummary:
        x = np.concatenate([wedge.x for wedge in self.wedges])
        gaps = -np.concatenate([wedge.bound.sum(1) * wedge.scale for wedge in self.wedges])
        gap = (gaps[:, :2] + x * np.maximum(gaps[:, 2:], 0)).max(1)
        action = np.concatenate([wedge.action for wedge in self.wedges])
        return _CellSummary((x[:, 1] ** 2 - x[:, 0] ** 2) / len(self.wedges), gap, action)

    def _locate(self, belief: Belief) -> tuple[Cells, Fraction, Fraction]:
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
    """Bound the optimal cost, and find the optimal action, at every belief of three states.

    Parameters
    ----------
    model
        A `SocialModel` with three states, or the path of its TOML file.
    classical
        Solve the classical problem, in which the observations themselves are public.
    wedges
        The number of wedges into which the beliefs are cut. More wedges leave a narrower band in
        which the action is undecided.
    tolerance
        The mean gap to aim for between the bounds.
    budget
        The most work for all wedges together, counted in updates of cells.

    Returns
    -------
    SimplexSolution

    Examples
    --------
    >>> solved = solve_simplex("examples/three_states.toml", wedges=4, budget=20_000)
    >>> solved.action([0.99, 0.005, 0.005])
    'stop'
    """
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
