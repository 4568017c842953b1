"""A finite network may have a few remote vertices, which a uniform source seldom falls on."""

import numpy as np

from .adjacency import search
from .finite import FiniteGraph

_USUAL_SHARE = 0.99  # A thousand trials meet any larger part of the network about ten times.


def remoteness(graph: object, candidates: int | None = None) -> int:
    """How much farther from a usual source the farthest is than all but a few. 0 if infinite.

    A trial from there may take as many more rounds, or give an answer as much farther off.
    """
    if not isinstance(graph, FiniteGraph):
        return 0
    nearest_first = graph.component[:candidates]
    # The centre will not do, since a long thin branch draws it away from most of the network.
    usual = int(nearest_first[len(nearest_first) // 2])
    depths = np.sort(search(graph.adjacency, usual)[1][nearest_first])
    return int(depths[-1] - depths[int(_USUAL_SHARE * len(depths))])
