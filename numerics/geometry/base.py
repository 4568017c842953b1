"""What the simulator needs to know about V_n and the graph around it.

Arrays have one column, or lane, for each trial. A cell is a set of vertices whose signals are
drawn as one sum, because each candidate's ball holds all of them or none.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Integers, Scores


class Cells(NamedTuple):
    """A run of rows in the array of signals, each a cell of `size` vertices."""

    start: int
    stop: int
    size: int
    affected: Integers
    """The flat indices, in the whole array, of the cells that the cascade has reached."""


NOWHERE = np.zeros(0, np.int64)
"""The value of `affected` for cells that the cascade has not reached."""
BATCH_CELLS = 1 << 24
"""About the most cells that the trials of one batch have together."""


class Geometry(ABC):
    """The n candidates, with their balls and the distances between them."""

    n: int
    center: int
    """The number of v_0. Candidates are numbered from 0 in any order."""
    radius: int
    """No candidate is farther than this from the centre."""
    diameter: int
    """No two candidates are farther apart than this."""

    @abstractmethod
    def ball_bound(self, t: int) -> int:
        """No candidate's ball of radius t has more vertices than this."""

    def candidates_within(self, r: int) -> int:
        """No candidate has more candidates than this within r of it."""
        return self.ball_bound(r)

    def ball_sizes(self, t: int, vertices: Integers) -> Floats:
        """|N_v(t)| for each of these candidates."""
        return np.full(len(vertices), float(self.ball_bound(t)))

    def largest_ball(self, t: int) -> float:
        """The size of the largest candidate's ball of radius t."""
        return float(self.ball_bound(t))

    def affected_counts(self, times: Integers, sources: Integers) -> Floats:
        """The size of each source's ball at its own time."""
        counts = np.empty(len(times))
        for t in set(times.tolist()):
            counts[times == t] = self.ball_sizes(t, sources[times == t])
        return counts

    def common(self, t: int) -> int:
        """How many vertices are left out of the cells because every candidate's ball has them."""
        return 0

    def saturated(self, t: int) -> bool:
        """Whether every ball is the whole graph, so that no later signal tells candidates apart."""
        return False

    @abstractmethod
    def rows(self, t: int) -> int:
        """The height of the array of signals at time t."""

    @abstractmethod
    def cells(self, t: int, sources: Integers) -> Iterator[Cells]:
        """The runs of rows that make up the signals. Rows of size 0 are working space, set to 0."""

    @abstractmethod
    def add_ball_sums(self, t: int, signals: Scores, scores: Scores) -> None:
        """Add to each candidate's score the cells within t of it. May overwrite the signals."""

    @abstractmethod
    def risks(self, weights: Floats, limit: float) -> Floats:
        """Each candidate's mean distance from a vertex drawn in proportion to the weights.

        To save work, a risk above `limit` may be overstated. So may a risk that is less than all
        the others, if it stays below a finite limit. May overwrite the weights.
        """

    @property
    def knows_distances(self) -> bool:
        """Whether all distances between candidates are at hand, so that small risks are exact."""
        return True

    def risks_at(self, weights: Floats, answers: Integers) -> Floats:
        """The risk of one candidate in each lane. It needs `knows_distances`."""
        return self.risks(weights, np.inf)[answers, np.arange(len(answers))]

    @abstractmethod
    def distances(self, u: Integers, v: Integers) -> Integers:
        """The distance from u[i] to v[i], for each i."""
