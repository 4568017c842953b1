"""The functions and constants of the claim language that belong to the three papers."""

import math
from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter, methodcaller
from typing import Any

import sympy as sp
from flint import arb, fmpq

from ...theory import Channel, InputError, Lattice, RegularTree, Topology
from ...theory.errors import quoted
from ...theory.exact.balls import enclose
from ...theory.rumor_urns import MAX_DISTANCE, enclose_tails
from ...theory.series.sequence import GrowthSequence
from ..symbolic.deadline import no_deadline
from ..symbolic.model import Model, specialised
from ..symbolic.nodes import OfTopology, Optimal, Term, Time, bracket, distance_tail
from ..symbolic.numbers import Formula
from .arithmetic import Unsure, Value, as_int, ball, floor, need, sign
from .case_builder import CaseBuilder
from .functions import ClaimFunction, Place

_LARGEST_EXACT_TIME, _LARGEST_DIMENSION, _LONGEST_ARGUMENT_BITS = 2000, 40, 40_000
_ARGUMENT = sp.Dummy("the argument", real=True)


class Growth(ClaimFunction):
    """A function that counts vertices of the topology, or inverts such a count."""

    is_never_negative = True

    def parameters(self, model: Model) -> list[str]:
        model.graph_for(self.name)
        return [model.parameter.name] if model.parameter else []

    def _node(
        self, case: CaseBuilder, kind: type[OfTopology], name: str, pick: Callable[..., Any]
    ) -> Formula:
        if name not in case.shared.nodes:
            graph = case.model.graph_for(name)
            case.shared.nodes[name] = node = kind.named(name, graph, pick)
            with no_deadline():  # The topology's search or proof has a budget of its own.
                found = node.pick(graph)
            case.shared.sequences.append(getattr(found, "sequence", found))
        return case.shared.nodes[name]

    def _require_whole_from(self, case: CaseBuilder, argument: Formula, least: int) -> None:
        if not case.is_whole(argument):
            raise InputError(
                f"{self.name} takes a whole number, and not {quoted(argument)}; use floor"
            )
        case.require(argument - least, ">=", f"an argument of at least {least}")


class Count(Growth):
    """sphere, ball, f or f1."""

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        (t,) = arguments
        self._require_whole_from(case, t, 0)
        return self._node(case, Term, self.name, attrgetter(self.name))(t, *case.parameters)

    def value(self, place: Place, *arguments: Value) -> Value:
        return _term(getattr(_graph_at(place), self.name), *arguments)


class PairCount(Growth):
    """f_vu. Its first arguments are a distance on a tree, or an offset on a lattice."""

    arity = range(2, 8)

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        *offset, t = arguments
        if not all(a.is_Integer for a in offset):
            raise InputError("f_vu takes a separation in whole numbers, and then t")
        self._require_whole_from(case, t, 0)
        separation = _separation([int(a) for a in offset])
        node = self._node(case, Term, f"f_vu[{separation}]", methodcaller("f_vu", separation))
        return node(t, *case.parameters)

    def value(self, place: Place, *arguments: Value) -> Value:
        *offset, t = arguments
        separation = _separation([as_int(a) for a in offset])
        return _term(_pair_counts(_graph_at(place), separation), t)


class FirstTime(Growth):
    """F or F1."""

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        node = self._node(case, Time, self.name, attrgetter(self.name))
        return node(*arguments, *case.parameters)

    def value(self, place: Place, *arguments: Value) -> Value:
        (z,) = arguments
        inverse = getattr(_graph_at(place), self.name)
        ends = (z.lower(), z.upper()) if isinstance(z, arb) else (z,)
        times = {inverse(_short(-floor(-end))) for end in ends}
        return fmpq(min(times)) if len(times) == 1 else arb(min(times)).union(arb(max(times)))


class Radius(FirstTime):
    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        self._require_whole_from(case, arguments[0], 1)
        return super().formula(case, *arguments)

    def value(self, place: Place, *arguments: Value) -> Value:
        need(sign(arguments[0]) > 0)
        return super().value(place, *arguments)


class OfChannel(ClaimFunction):
    is_costly = True

    def parameters(self, model: Model) -> list[str]:
        model.channel_for(self.name)
        return list(model.channel_symbols)


class ChannelConstant(OfChannel):
    arity, is_never_negative = (0,), True

    def __init__(self, name: str, attribute: str = "") -> None:
        super().__init__(name)
        self.attribute = attribute or name

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        return case.of_channel(getattr(case.model.channel, self.attribute))

    def value(self, place: Place, *arguments: Value) -> Value:
        return channel_value(getattr(place.model.channel, self.attribute), place)


class FirstConstant(ChannelConstant):
    """Lemma 5.2's a1, which on a tree depends on the degree."""

    def parameters(self, model: Model) -> list[str]:
        own = super().parameters(model)
        if not isinstance(model.graph, RegularTree | Lattice):
            raise InputError("a1 is defined only with --on tree:K or --on lattice:L")
        if isinstance(model.graph, RegularTree) and model.parameter:
            return [*own, model.parameter.name]
        return own

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        graph, on_lattices = case.model.graph, super().formula(case)
        if not isinstance(graph, RegularTree):
            return on_lattices
        return on_lattices / (6 * (case.parameters[0] if case.parameters else graph.degree))

    def value(self, place: Place, *arguments: Value) -> Value:
        on_lattices = super().value(place)
        if not isinstance(place.model.graph, RegularTree):
            return on_lattices
        return on_lattices / (6 * _graph_at(place).sphere.integer_at(1))


class ChannelFunction(OfChannel):
    """psi(s), or the rate function I(x)."""

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        (x,), channel = arguments, case.model.channel_for(self.name)
        if not x.free_symbols:
            return case.of_channel(getattr(channel, self.name)(x))
        if self.name == "I" and channel.symbols and x == case.of_channel(channel.D):
            return case.of_channel(channel.I(channel.D))
        return case.of_channel(_general_form(channel, self.name), {_ARGUMENT: x})

    def value(self, place: Place, *arguments: Value) -> Value:
        formula = _general_form(place.model.channel, self.name)
        return channel_value(formula, place, {_ARGUMENT: ball(arguments[0])})


class OptimalValue(ClaimFunction):
    """val_B(n), or val_M(n, alpha)."""

    is_never_negative = is_costly = True

    def __init__(self, name: str, count: int) -> None:
        super().__init__(name)
        self.arity = (count,)

    def parameters(self, model: Model) -> list[str]:
        if model.graph is None or model.parameter or model.channel_for(self.name).symbols:
            raise InputError(
                f"{self.name} needs --on and --channel, with numbers for their parameters"
            )
        return []

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        n, *alpha = arguments
        if not case.is_whole(n):
            raise InputError(f"{self.name} takes a whole number of candidates, and not {quoted(n)}")
        case.require(n - 2, ">=", "at least 2 candidates")
        for level in alpha:
            case.require(level, ">", "a positive error level")
        setting = (case.model.graph, case.model.channel)
        node = type(self.name, (Optimal,), {"setting": setting})
        return case.shared.nodes.setdefault(self.name, node)(*arguments)

    def value(self, place: Place, *arguments: Value) -> Value:
        n, *alpha = arguments
        need(_short(n) >= 2 and all(sign(level) > 0 for level in alpha))
        if not all(isinstance(level, fmpq) for level in alpha):
            raise Unsure
        model = place.model
        found = bracket(model.graph, model.channel, tuple(map(str, alpha)), _short(n), None)
        if found.upper is None:
            raise Unsure
        return arb(str(found.lower)).union(arb(str(found.upper)))


class DistanceLaw(ClaimFunction):
    """The chance that the rumor centre is at distance d, or if `is_cumulative`, at most d."""

    arity, is_never_negative, is_costly = (2, 3), True, True

    def __init__(self, name: str, *, is_cumulative: bool) -> None:
        super().__init__(name)
        self.is_cumulative = is_cumulative

    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        if not all(map(case.is_whole, arguments)):
            raise InputError('the distance law takes whole numbers; try --assume "k integer"')
        degree, d, *n = arguments
        case.require(degree - 3, ">=", "a degree of at least 3")
        case.require(d, ">=", "a distance of at least 0")
        for size in n:
            case.require(size - 1, ">=", "at least one infected vertex")
        at_least: Formula = 1 if self.is_cumulative else distance_tail(degree, d, *n)
        return at_least - distance_tail(degree, d + 1, *n)

    def value(self, place: Place, *arguments: Value) -> Value:
        degree, d, *n = map(_short, arguments)
        need(degree >= 3 and d >= 0 and all(size >= 1 for size in n))
        if d >= MAX_DISTANCE // 5 or degree > 10**100 or any(size > 10**1000 for size in n):
            raise Unsure
        tails = enclose_tails(degree, n[0] if n else None, d + 1)
        return (1 if self.is_cumulative else tails[d]) - tails[d + 1]


def channel_value(formula: Formula, place: Place, more: dict[Any, arb] | None = None) -> Value:
    """One of the channel's formulas, at this place's values of its parameters."""
    symbols = place.model.channel_symbols
    point = {symbol: ball(place.values[name]) for name, symbol in symbols.items()}
    found = enclose(formula, point | (more or {}))
    if found == arb.pos_inf():
        return math.inf
    if not found.is_finite():
        raise Unsure
    return found


@lru_cache(maxsize=32)
def _general_form(channel: Channel, name: str) -> Formula:
    return getattr(channel, name)(_ARGUMENT)


def _graph_at(place: Place) -> Topology:
    model = place.model
    graph = model.graph_for("growth")
    if model.parameter is None:
        return graph
    size = _short(place.values[model.parameter.name])
    if size > _LARGEST_DIMENSION and not isinstance(graph, RegularTree):
        raise Unsure
    return specialised(type(graph), size)


def _separation(offset: list[int]) -> int | tuple[int, ...]:
    return offset[0] if len(offset) == 1 else tuple(offset)


@lru_cache(maxsize=64)
def _pair_counts(graph: Topology, separation: int | tuple[int, ...]) -> GrowthSequence:
    return graph.f_vu(separation)


def _term(sequence: GrowthSequence, argument: Value) -> Value:
    t = _short(argument)
    need(t >= 0)
    if t <= _LARGEST_EXACT_TIME or sequence.known is not None or sequence.lead.rate == 1:
        return fmpq(sequence.integer_at(t))
    return sequence.enclose_at(t)


def _short(x: Value) -> int:
    if abs(found := as_int(x)).bit_length() > _LONGEST_ARGUMENT_BITS:
        raise Unsure
    return found


_AS_NAMED = (
    "kl_10 kl_01 D beta lambda_0 lambda_1 theta C I_theta a1_prime a2 b2 bhattacharyya chernoff"
)
QUANTITIES = [
    *map(Count, ("sphere", "ball", "f", "f1")),
    PairCount("f_vu"),
    FirstTime("F"),
    FirstTime("F1"),
    Radius("r"),
    *map(ChannelConstant, _AS_NAMED.split()),
    ChannelConstant("lambda", "lambda_"),
    FirstConstant("a1", "a1_prime"),
    ChannelFunction("psi"),
    ChannelFunction("I"),
    OptimalValue("val_B", 1),
    OptimalValue("val_M", 2),
    DistanceLaw("distance_law", is_cumulative=False),
    DistanceLaw("distance_cdf", is_cumulative=True),
]
