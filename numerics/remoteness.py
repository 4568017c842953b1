"""A finite network may have a few remote vertices, which a uniform source seldom falls on."""

from .adjacency import search
from .finite import FiniteGraph

_USUAL_SHARE = 0.99  # A thousand trials meet any larger part of the network about ten times.


def remoteness(graph: object, candidates: int | None = None) -> int:
    """How much farther from the centre the farthest source is than all but a few. 0 if infinite.

    A trial from there may take as many more rounds, or give an answer as much farther off.
    """
    if not isinstance(graph, FiniteGraph):
        return 0
    nearest_first = graph.component[:candidates]
    depths = search(graph.adjacency, int(nearest_first[0]))[1][nearest_first]
    return int(depths[-1] - depths[int(_USUAL_SHARE * len(depths))])
