"""What the simulators need from a graph, whether it is infinite, finite or random.

`kinds.kind_of(graph)` wraps a graph in the `GraphKind` that suits it. The simulators then ask the
kind, and never test the graph's class.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np

from ...theory import Evidence, InputError, Topology
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..core.arrays import Integers
from ..core.memory import workers_that_fit
from ..inputs.fingerprints import topology_fingerprint
from .base import BATCH_CELLS, Geometry

# Work is counted in updates of one cell, each of which takes about a nanosecond.
ROUND_WORK = 100
"""One trial's share of the fixed cost of a round."""
BALL_WORK = 100
"""A guess at the size of a ball, on a graph that has no formulas."""
MOST_WORK = 1e300
"""Estimates are cut off here, so that they stay floats."""
SPARE_ROUNDS = 200
_BYTES_A_CELL, _BYTES_A_VERTEX = 24, 100
_MOST_CELLS_A_CANDIDATE = 10**4
_MAX_CANDIDATES = 10**15

_Graph_co = TypeVar("_Graph_co", covariant=True)
_Topology_co = TypeVar("_Topology_co", bound=Topology, covariant=True)


class Demands(Protocol):
    """What a channel and a stopping rule will ask of the graph in one trial."""

    @property
    def trace(self) -> int:
        """The last time at which the posterior error is recorded, or -1."""
        ...

    @property
    def sums_at_once(self) -> bool:
        """Whether the channel draws a sum of many signals as quickly as one signal."""
        ...

    def rounds(self, n: int) -> int:
        """On an infinite graph, a guess at the number of rounds."""
        ...

    def fewest_listed(self, n: int) -> int:
        """On an infinite graph, a low guess at the number of vertices that the balls reach."""
        ...


@dataclass(frozen=True)
class GraphKind(ABC, Generic[_Graph_co]):
    """One way of simulating on a graph. The defaults suit a graph whose balls are searched."""

    graph: _Graph_co
    is_random: ClassVar[bool] = False
    """Whether each trial has a new graph."""
    knows_telling_signals: ClassVar[bool] = False
    """Whether `fewest_telling_signals` gives more than 0, and so can narrow the error bars."""

    # The candidates and their geometry

    @abstractmethod
    def candidates(self, n: Scalar | None) -> int:
        """The number of candidates, after checking the user's n or supplying its default."""

    @abstractmethod
    def geometry(self, n: int) -> Geometry:
        """The n candidates nearest the centre. A random kind has `draw_geometry` instead."""

    def draw_geometry(self, n: int | None, rng: np.random.Generator) -> tuple[Geometry, int]:
        """For a random kind: up to n candidates in a new graph, and that graph's size."""
        raise NotImplementedError(f"{self.graph} is not random")

    @property
    def size(self) -> float:
        """The most vertices that a cascade can reach."""
        return math.inf

    def remoteness(self, n: int | None = None) -> int:
        """How much farther from a usual source the farthest candidate is than all but a few.

        A trial from there may take that many more rounds, so error bars must allow for it.
        """
        return 0

    def large_ball(self, t: int) -> float:
        """For a random kind: the size of ball at time t that error bars must allow for."""
        raise NotImplementedError(f"{self.graph} is not random")

    def fewest_telling_signals(self, distance: int, t: int) -> int:
        """A proved lower bound on f_vu(t), for any v and u at least this far apart."""
        return 0

    # The cost

    def work(self, n: int, demands: Demands) -> float:
        """Roughly the nanoseconds that a trial takes."""
        return BALL_WORK * n + ROUND_WORK + max(demands.trace + 1, 0) * n * n

    def bytes_needed(self, n: int, demands: Demands) -> float:
        """For one worker: a batch of modest size, or a single trial if that is larger."""
        return searched_bytes(n, vertices=n)

    def most_workers(self, n: int, demands: Demands) -> int:
        """How many workers fit in memory. It raises InputError if the job is too large for one."""
        return workers_that_fit(lambda size: self.bytes_needed(size, demands), n)

    def usual_time_limit(self, n: int) -> int:
        """The default for `max_time`."""
        return 100_000

    def patient_time_limit(self, n: int, demands: Demands) -> float:
        """A time well past what the evidence needs, for a rule that might never stop."""
        return self.size + SPARE_ROUNDS  # By then every ball has long been the whole graph.

    def for_warming_up(self) -> Self:
        """A kind that uses the same compiled code, and on which a tiny job is quick."""
        return self

    # What is stored and reported

    @abstractmethod
    def fingerprint(self) -> str:
        """Text for a sweep's file that no other graph, and no other centre of this one, has."""

    def notes(self, n: int | None) -> list[str]:
        """What a reader should know about the graph. n is None if the user left it out."""
        return []

    @abstractmethod
    def time_and_ball(self, signals: float, n: int, uniform: bool) -> tuple[float, float]:
        """The first time t at which a usual source has f(t) >= signals, and its ball's size."""

    @property
    @abstractmethod
    def growth_basis(self) -> str:
        """What `time_and_ball` is worked out from, in words. It is empty if that is proved."""


class InfiniteKind(GraphKind[_Topology_co]):
    """What all infinite graphs share."""

    def candidates(self, n: Scalar | None) -> int:
        if n is None:
            raise InputError(f"{self.graph} is infinite, so give the number of candidates with --n")
        return whole_number(n, "a simulation's n", 1, _MAX_CANDIDATES)

    def fingerprint(self) -> str:
        return topology_fingerprint(self.graph)

    def time_and_ball(self, signals: float, n: int, uniform: bool) -> tuple[float, float]:
        t = self.graph.F(max(math.ceil(signals), 1))
        return t, self.graph.ball.integer_at(t)

    @property
    def growth_basis(self) -> str:
        return "from a fitted f" if self.graph.f.evidence is Evidence.FITTED else ""


def batch_bytes(n: int) -> int:
    """The memory for a batch of trials of modest size."""
    return _BYTES_A_CELL * min(BATCH_CELLS, _MOST_CELLS_A_CANDIDATE * n)


def searched_bytes(n: int, vertices: int) -> int:
    """The memory for a batch of trials, and for searching a graph with this many vertices."""
    return batch_bytes(n) + _BYTES_A_VERTEX * vertices


def mean_time_and_ball(sources: list[Integers], signals: float) -> tuple[float, float]:
    """`time_and_ball` as a mean over sources, each given by the sizes of its balls."""
    time, ball = np.mean([_time_and_ball(balls, signals) for balls in sources], axis=0)
    return float(time), float(ball)


def _time_and_ball(balls: Integers, signals: float) -> tuple[int, float]:
    f, last = np.cumsum(balls), len(balls) - 1
    if f[last] < signals:  # The last ball is the whole component, and stays the same for ever.
        return last + math.ceil((signals - f[last]) / balls[last]), balls[last]
    t = int(np.searchsorted(f, signals))
    return t, balls[t]
