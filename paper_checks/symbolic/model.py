"""The topology and the channel that a claim is about."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import sympy as sp

from ...theory import Channel, InputError, RegularTree, Topology


@dataclass(frozen=True, eq=False)
class Model:
    graph: Topology | None = None
    channel: Channel | None = None

    @cached_property
    def parameter(self) -> sp.Symbol | None:
        """The symbol in the topology, such as the k of tree:k."""
        if self.graph is None or not self.graph.is_symbolic:
            return None
        return parameter_of(self.graph)

    @property
    def least_parameter(self) -> int:
        """The topology's formulas hold from this value of its parameter on."""
        return 3 if isinstance(self.graph, RegularTree) else 1

    @cached_property
    def sizes(self) -> dict[str, int]:
        """The papers' k and l, where the topology gives them a value."""
        found = {"k": getattr(self.graph, "degree", None)}
        found["l"] = getattr(self.graph, "dimension", None)
        return {name: size for name, size in found.items() if isinstance(size, int)}

    @cached_property
    def channel_symbols(self) -> dict[str, sp.Symbol]:
        symbols = self.channel.symbols if self.channel else ()
        return {symbol.name: symbol for symbol in sorted(symbols, key=str)}

    @cached_property
    def channel_conditions(self) -> list[tuple[sp.Expr, str, sp.Expr]]:
        """The relations between its parameters that make the channel valid."""
        relations: Any = self.channel.conditions if self.channel else ()
        return [(c.lhs, c.rel_op.replace("==", "="), c.rhs) for c in relations]

    def graph_for(self, name: str) -> Topology:
        if self.graph is None:
            raise InputError(f"{name} belongs to a topology: give one with --on")
        return self.graph

    def channel_for(self, name: str) -> Channel:
        if self.channel is None:
            raise InputError(
                f'{name} belongs to a channel: give --channel, or use --assume "{name} real"'
            )
        return self.channel


def parameter_of(graph: Topology) -> sp.Symbol:
    return next(iter(graph.sphere.series.symbols))


@lru_cache(maxsize=256)
def specialised(family: type, parameter: int) -> Topology:
    """The tree of this degree, or the lattice of this dimension."""
    return family(parameter)
