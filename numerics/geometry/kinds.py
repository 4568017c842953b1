"""Which kind simulates which class of graph. A new kind is one line in `KINDS`."""

from typing import Any

from ...theory import Lattice, RegularTree, Topology
from ..inputs.spellings import Graph
from ..networks.finite import FiniteGraph
from ..networks.random_graphs import Ensemble
from .ensemble import RandomKind
from .explored import ExploredKind
from .finite import FiniteKind
from .kind import GraphKind
from .lattice import LatticeKind
from .tree import TreeKind

KINDS: dict[type, type[GraphKind[Any]]] = {
    RegularTree: TreeKind,
    Lattice: LatticeKind,
    Topology: ExploredKind,
    FiniteGraph: FiniteKind,
    Ensemble: RandomKind,
}


def kind_of(graph: Graph) -> GraphKind[Graph]:
    """The kind that is listed for the graph's class, or else for its nearest base class."""
    listed = next(base for base in type(graph).__mro__ if base in KINDS)
    return KINDS[listed](graph)
