"""Simulating on a fixed network, where the candidates are in the centre's component."""

import numpy as np

from ...theory.exact.decimals import Scalar
from ..inputs.fingerprints import network_fingerprint
from ..inputs.graphs import candidate_count
from ..networks.adjacency import search
from ..networks.finite import FiniteGraph
from .base import Geometry
from .general import GraphGeometry
from .kind import Demands, GraphKind, mean_time_and_ball, searched_bytes

_USUAL_SHARE = 0.99  # A thousand trials meet any larger part of the network about ten times.
_SAMPLED_SOURCES = 64


class FiniteKind(GraphKind[FiniteGraph]):
    def candidates(self, n: Scalar | None) -> int:
        return candidate_count(self.graph, n)

    def geometry(self, n: int) -> Geometry:
        return GraphGeometry.of_component(self.graph.adjacency, self.graph.component, n)

    @property
    def size(self) -> float:
        return len(self.graph.component)

    def remoteness(self, n: int | None = None) -> int:
        nearest_first = self.graph.component[:n]
        # The centre will not do, since a long thin branch draws it away from most of the network.
        usual = int(nearest_first[len(nearest_first) // 2])
        depths = np.sort(search(self.graph.adjacency, usual)[1][nearest_first])
        return int(depths[-1] - depths[int(_USUAL_SHARE * len(depths))])

    def bytes_needed(self, n: int, demands: Demands) -> float:
        return searched_bytes(n, len(self.graph.vertices))

    def fingerprint(self) -> str:
        return network_fingerprint(self.graph)

    def notes(self, n: int | None) -> list[str]:
        center = self.graph.center
        note = f"The centre is {center!r}, and its component has {self.size:,} vertices."
        return [note, *self.graph.notes]

    def time_and_ball(self, signals: float, n: int, uniform: bool) -> tuple[float, float]:
        sources = self.graph.sample_balls(n, _SAMPLED_SOURCES if uniform else 1)
        return mean_time_and_ball(sources, signals)

    @property
    def growth_basis(self) -> str:
        return "from the graph's balls"
