"""What the simulator needs to know about V_n and the graph around it.

Arrays have one row for each trial. A cell is a set of vertices whose signals are drawn as one sum,
because every candidate is equally far from all of them.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..theory import InputError

Floats = NDArray[np.floating]
Integers = NDArray[np.int64]

MAX_CELLS = 50_000_000
MAX_COUNT = 10**15  # Doubles count exactly this far.


class Geometry(Protocol):
    """Candidates are numbered in any order; `center` is the number of v_0."""

    n: int
    center: int

    def blocks(self, t: int) -> list[tuple[int, int]]:
        """The cells that matter at time t, in runs of (how many cells, vertices in each)."""
        ...

    def affected(self, t: int, sources: Integers) -> NDArray[np.bool_]:
        """Whether each cell is within distance t of the source."""
        ...

    def add_ball_sums(self, t: int, signals: Floats, scores: Floats) -> None:
        """Add to each candidate's score the signals of the cells within distance t of it."""
        ...

    def risks(self, weights: Floats) -> Floats:
        """Each candidate's mean distance from a vertex drawn in proportion to the weights."""
        ...

    def distances(self, u: Integers, v: Integers) -> Integers: ...


def afford(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(
            f"one round of this simulation needs more than {MAX_CELLS:,} cells of memory; "
            "use a smaller n or a stronger channel"
        )
