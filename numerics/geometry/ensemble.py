"""Simulating on a random graph, where the candidates are in each draw's largest component."""

from dataclasses import replace
from typing import NoReturn, Self

import numpy as np

from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..core.memory import workers_that_fit
from ..inputs.fingerprints import ensemble_fingerprint
from ..networks.random_graphs import Ensemble, ErdosRenyi
from .base import Geometry
from .general import GraphGeometry
from .kind import BALL_WORK, Demands, GraphKind, mean_time_and_ball

_SETUP_WORK = 10**6  # Python builds a geometry and a rule for each trial.


class RandomKind(GraphKind[Ensemble]):
    is_random = True

    def candidates(self, n: Scalar | None) -> int:
        size = self.graph.size
        return size if n is None else whole_number(n, f"n on {self.graph}", 1, size)

    def geometry(self, n: int) -> NoReturn:
        raise NotImplementedError(f"{self.graph} has a new geometry in each trial")

    def draw_geometry(self, n: int | None, rng: np.random.Generator) -> tuple[Geometry, int]:
        graph, component = self.graph.draw(rng)
        count = len(component) if n is None else min(n, len(component))
        return GraphGeometry.of_component(graph, component, count), len(graph.start)

    @property
    def size(self) -> float:
        return self.graph.size

    def large_ball(self, t: int) -> float:
        return self.graph.large_ball(t)

    def work(self, n: int, demands: Demands) -> float:
        # A lone trial in a batch costs about ten times as much for each cell.
        return self.graph.drawing_work + 10 * BALL_WORK * n + _SETUP_WORK

    def most_workers(self, n: int, demands: Demands) -> int:
        return workers_that_fit(self.graph.bytes_needed, self.graph.size, "a number of vertices")

    def for_warming_up(self) -> Self:
        return replace(self, graph=ErdosRenyi(3, 3))

    def fingerprint(self) -> str:
        return ensemble_fingerprint(self.graph)

    def notes(self, n: int | None) -> list[str]:
        if n is None or (n == self.graph.size and not self.graph.size_may_vary):
            candidates = "its largest component"
        else:
            candidates = (
                f"the {n:,} vertices nearest the centre of its largest component, "
                "or all of that component if it is smaller"
            )
        return [f"Each trial draws a new graph, and V_n is {candidates}.", *self.graph.notes]

    def time_and_ball(self, signals: float, n: int, uniform: bool) -> tuple[float, float]:
        return mean_time_and_ball(self.graph.usual_balls(), signals)

    @property
    def growth_basis(self) -> str:
        return f"from {self.graph.balls_basis}"
