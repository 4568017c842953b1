"""Reading the graph of a simulation, which may be infinite, finite or random."""

from collections.abc import Hashable

from ...theory import InputError, Topology
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..networks.finite import FiniteGraph
from .spellings import Graph, GraphLike, as_subject


def as_graph(topology: GraphLike, vertex: Hashable | None = None) -> Graph:
    """Anything that can be simulated, from a spelling, a file, a networkx graph or an object."""
    graph = as_subject(topology, vertex=vertex)
    if isinstance(graph, Topology) and graph.is_symbolic:
        symbol = min(map(str, graph.sphere.series.symbols))
        raise InputError(f"this needs a number in place of the symbol {symbol!r}")
    return graph


def as_network(topology: GraphLike, vertex: Hashable | None, purpose: str) -> FiniteGraph:
    """The same, for a `purpose` that needs one finite graph."""
    graph = as_graph(topology, vertex)
    if not isinstance(graph, FiniteGraph):
        problem = "is infinite" if isinstance(graph, Topology) else "is a random graph"
        raise InputError(f"{purpose} needs a finite network, such as a file, and {graph} {problem}")
    return graph


def candidate_count(graph: FiniteGraph, n: Scalar | None) -> int:
    """The number of candidates on a network. By default they are the centre's whole component."""
    size = len(graph.component)
    return size if n is None else whole_number(n, "n in the centre's component", 1, size)
