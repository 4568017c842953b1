"""What the names in a claim mean."""

from difflib import get_close_matches
from typing import Any

import sympy as sp

from ..theory import InputError, Lattice, RegularTree
from ..theory.errors import quoted
from .nodes import OfTopology, Optimal, Term, parameter_of

_WHOLE_FROM = {"t": 0, "d": 0, "i": 0, "j": 0, "m": 0, "n": 1}

_AS_NAMED = (
    "kl_10 kl_01 D beta lambda_0 lambda_1 theta C I_theta a1_prime a2 b2 bhattacharyya chernoff"
)
CONSTANTS = {name: name for name in _AS_NAMED.split()} | {"lambda": "lambda_", "a1": "a1_prime"}
"""A channel's constants, and the attribute that holds each."""


def as_sign(left: Any, relation: str, right: Any) -> tuple[Any, str]:
    """The same as a relation to 0, with no < in it."""
    return (
        (right - left, relation.replace("<", ">")) if "<" in relation else (left - right, relation)
    )


class Scope:
    """What the names mean, and the conditions that their use has imposed."""

    def __init__(self, graph: Any, channel: Any, kinds: dict[str, bool], assumed: set[str]) -> None:
        self.graph, self.channel, self.kinds, self.assumed = graph, channel, kinds, assumed
        self.symbols: dict[str, Any] = {}
        self.conditions: list[tuple[Any, str]] = []
        self.sequences: list[Any] = []
        self._nodes: dict[Any, Any] = {}
        self._parameter = parameter_of(graph).name if graph and graph.is_symbolic else None
        # The papers' k and l, where the topology gives them a value.
        sizes = {"k": getattr(graph, "degree", None), "l": getattr(graph, "dimension", None)}
        self.fixed = {name: size for name, size in sizes.items() if isinstance(size, int)}

    def require(self, expr: Any, relation: str) -> None:
        self.conditions.append((expr, relation))

    def symbol(self, name: str) -> Any:
        if name not in self.symbols:
            theirs = {x.name: x for x in (self.channel.symbols if self.channel else ())}
            least = None if name in theirs else _WHOLE_FROM.get(name)
            if name == self._parameter:
                least = 3 if isinstance(self.graph, RegularTree) else 1
            whole = name == self._parameter or self.kinds.get(name, least is not None)
            self.symbols[name] = x = sp.Symbol(name, **{"integer" if whole else "real": True})
            if least is not None:
                self.require(x - least, ">=")
            elif name in theirs:
                self._restrict_channel(x, theirs[name])
            elif name == "z":
                self.require(x, ">")
        return self.symbols[name]

    def refuse_if_misspelt(self, name: str) -> None:
        """A slip in a constant's name would make a free variable, and so a false refutation."""
        if self.channel is None or name in self.assumed or len(name) < 3:
            return
        alike = {known.lower(): known for known in CONSTANTS if known[0].lower() == name[0].lower()}
        if near := get_close_matches(name.lower(), alike, n=1, cutoff=0.75):
            raise InputError(
                f"unknown constant {quoted(name)}; try {quoted(alike[near[0]])}, "
                f'or make it a variable with --assume "{name} real"'
            )

    def _restrict_channel(self, x: Any, theirs: Any) -> None:
        if theirs.is_nonnegative:
            self.require(x, ">" if theirs.is_positive else ">=")
        for condition in self.channel.assumptions:
            relation = condition.rel_op.replace("==", "=")
            self.require(*as_sign(self.ours(condition.lhs), relation, self.ours(condition.rhs)))

    def ours(self, expr: Any) -> Any:
        """In the claim's own symbols."""
        return expr.xreplace(
            {x: self.symbol(x.name) for x in self.channel.symbols & expr.free_symbols}
        )

    def constant(self, name: str) -> Any:
        value = self.ours(getattr(self.need_channel(name), CONSTANTS[name]))
        if name == "a1" and not isinstance(self.graph, Lattice):
            if not isinstance(self.graph, RegularTree):
                raise InputError("a1 is defined only with --on tree:K or --on lattice:L")
            value /= 6 * (self.parameters[0] if self.parameters else self.graph.degree)
        return value

    def is_whole(self, expr: Any) -> bool:
        natural = [x for name, x in self.symbols.items() if x.is_integer and name in _WHOLE_FROM]
        known = {x: sp.Dummy(integer=True, nonnegative=True) for x in natural}
        known |= {x: sp.Dummy(integer=True) for x in expr.atoms(sp.floor, sp.ceiling)}
        return bool(expr.xreplace(known).is_integer)

    def need_channel(self, name: str) -> Any:
        if self.channel is None:
            raise InputError(
                f'{name} belongs to a channel: give --channel, or use --assume "{name} real"'
            )
        return self.channel

    @property
    def parameters(self) -> list[Any]:
        return [self.symbol(self._parameter)] if self._parameter else []

    def of_topology(self, kind: type[OfTopology], name: str, pick: Any, argument: Any) -> Any:
        if self.graph is None:
            raise InputError(f"{name} belongs to a topology: give one with --on")
        if name not in self._nodes:
            self._nodes[name] = kind.named(name, self.graph, pick)
            found = self._nodes[name].pick(self.graph)
            self.sequences.append(getattr(found, "sequence", found))
        if kind is Term or name == "r":
            if not self.is_whole(argument):
                raise InputError(
                    f"{name} takes a whole number, and not {quoted(argument)}; use floor"
                )
            self.require(argument - int(name == "r"), ">=")
        return self._nodes[name](argument, *self.parameters)

    def optimal(self, name: str, n: Any, *alpha: Any) -> Any:
        if self.graph is None or self.parameters or self.need_channel(name).symbols:
            raise InputError(f"{name} needs --on and --channel, with numbers for their parameters")
        if not self.is_whole(n):
            raise InputError(f"{name} takes a whole number of candidates, and not {quoted(n)}")
        self.require(n - 2, ">=")
        self.conditions += [(level, ">") for level in alpha]
        node = type(name, (Optimal,), {"setting": (self.graph, self.channel)})
        return self._nodes.setdefault(name, node)(n, *alpha)
