"""Anything that can be simulated: an infinite topology, a finite graph or a random one."""

from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...theory import InputError, Lattice, RegularTree, SmallGraph, Topology
from ...theory.errors import quoted
from ...theory.exact.balls import sign, to_float
from ...theory.exact.decimals import Scalar
from ...theory.exact.formula import number
from ...theory.exact.inputs import whole_number
from ...theory.topologies.parametric import numeric
from ..core.arrays import Integers
from ..core.memory import workers_that_fit
from ..networks.adjacency import Adjacency, largest_component, random_graph
from ..networks.finite import FiniteGraph
from .fingerprints import fingerprint as fingerprint
from .spellings import as_vertex, spelled_graph


@dataclass(frozen=True, init=False)
class ErdosRenyi:
    """G(size, mean_degree / size), drawn anew for each trial. Only its largest component counts."""

    size: int
    mean_degree: float

    def __init__(self, size: Scalar, mean_degree: Scalar) -> None:
        vertices = whole_number(size, "the number of vertices", 2, 10**9)
        degree = number(mean_degree, "the mean degree")
        if sign(degree * 10**9 - 1) < 0 or sign(degree - vertices) > 0:
            raise InputError(
                f"the mean degree must be from 1e-9 to {vertices:,}, not {quoted(mean_degree)}"
            )
        object.__setattr__(self, "size", vertices)
        object.__setattr__(self, "mean_degree", to_float(degree))

    def __str__(self) -> str:
        return f"er:{self.size},{self.mean_degree:.15g}"

    def draw(self, rng: np.random.Generator) -> tuple[Adjacency, Integers]:
        """A graph, and its largest component in breadth-first order from a random vertex of it."""
        graph = random_graph(self.size, self.mean_degree / self.size, rng)
        return graph, largest_component(graph)

    def one(self, seed: int) -> FiniteGraph:
        """A single draw, with the vertices 0, 1, ..."""
        workers_that_fit(
            lambda size: 5 * self.bytes_needed(size), self.size, "a number of vertices"
        )
        start, stop, target = self.draw(np.random.default_rng(seed))[0]
        ends = np.c_[np.repeat(np.arange(self.size), stop - start), target]
        labels, name = list(range(self.size)), f"one draw of {self}"
        return FiniteGraph.listed(name, labels, ends[ends[:, 0] < ends[:, 1]])

    def bytes_needed(self, size: int) -> float:
        return size * (100 + 30 * self.mean_degree)


def candidate_count(graph: FiniteGraph, n: Scalar | None) -> int:
    size = len(graph.component)
    return size if n is None else whole_number(n, "n in the centre's component", 1, size)


def as_graph(topology: Any, vertex: Hashable | None = None) -> Any:
    """Anything that can be simulated, from a spelling, a networkx graph or an object."""
    graph = spelled_graph(topology) if isinstance(topology, str | Path) else topology
    if isinstance(graph, RegularTree | Lattice):
        numeric(graph.degree if isinstance(graph, RegularTree) else graph.dimension)
    elif isinstance(graph, SmallGraph):
        edges = {frozenset((v, w)) for v in graph.vertices for w in graph.neighbors(v)}
        graph = FiniteGraph(edges, str(graph))
    elif not isinstance(graph, ErdosRenyi | FiniteGraph | Topology):
        graph = FiniteGraph(graph)
    if vertex is None:
        return graph
    if isinstance(graph, ErdosRenyi):
        raise InputError(f"{graph} is drawn anew for each trial, so no vertex can be chosen on it")
    return graph.around(as_vertex(graph, vertex) if isinstance(graph, Topology) else vertex)


def as_network(topology: Any, vertex: Hashable | None, purpose: str) -> FiniteGraph:
    """The same, where only one finite graph will do."""
    if not isinstance(graph := as_graph(topology, vertex), FiniteGraph):
        kind = "is a law and not one graph" if isinstance(graph, ErdosRenyi) else "is infinite"
        raise InputError(f"{purpose} needs a finite network, such as a file, and {graph} {kind}")
    return graph
