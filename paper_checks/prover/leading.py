"""Comparing the leading terms of two sides, in one regime of the parameters."""

from typing import Any, NamedTuple

import sympy as sp

from ...theory import RegularTree
from ...theory.exact.implicit import Implicit
from ...theory.series.inverse import Radius
from ...theory.series.monomials import over_roots, periodic
from ...theory.stopping_times import limiting_constant
from ..language.grammar import ASYMPTOTIC
from ..symbolic.nodes import OfTopology, Optimal, Term, Time, distance_tail, remainder, spread
from ..symbolic.numbers import Floor, certain_sign
from ..symbolic.region import SIGNS, Comparison, Range, Region, as_sign
from ..symbolic.residues import on_residue, period
from ..symbolic.signs import factors_of, is_zero, signs
from .transseries import Expander, TooShort, Unknown

_LENGTHS = (3, 6, 12)

LOG_SIZES = (10**2, 10**4, 10**6, 10**9)


class Outcome(NamedTuple):
    holds: bool
    behaviour: Any
    """The leading term of left / right, or for an inequality, of its claimed margin."""
    residue: str = ""


class Split(Exception):
    """A coefficient's sign depends on the parameters."""


def eventual_sign(expr: Any, n: Any) -> int:
    """For a formula in n alone."""
    found = outcome_of(Comparison(expr, ">=", sp.S.Zero), n, Region())
    return 0 if found.behaviour == 0 else 1 if found.holds else -1


def outcome_of(claim: Comparison, n: Any, region: Region) -> Outcome:
    if claim.left.is_infinite or claim.right.is_infinite:
        return _with_an_infinite_side(claim)
    reason = None
    for length in _LENGTHS:
        try:
            return Setting(n, region, length).outcome(claim)
        except TooShort as short:
            reason = short
    if claim.relation in ("=", ">=", "<=", "~") and is_zero(
        claim.left - claim.right, region.having(n, Range(sp.S.One, low_open=False))
    ):
        return Outcome(True, sp.S.Zero)
    raise Unknown(str(reason))


def _with_an_infinite_side(claim: Comparison) -> Outcome:
    if claim.relation not in ASYMPTOTIC:
        gap, relation = as_sign(*claim)
        return Outcome(certain_sign(gap) in SIGNS[relation], gap * sp.oo if gap else gap)
    if claim.left.is_infinite:
        return Outcome(False, sp.oo)
    return Outcome(claim.relation in ("O", "o"), sp.S.Zero)


class Setting:
    """One regime. A rounding becomes a symbol in [0, 1], and an unknown o(1) a vanishing symbol."""

    def __init__(self, n: Any, region: Region, length: int) -> None:
        self.n, self.region, self.length = n, region, length
        self._roundings: dict[Any, Any] = {}
        self._vanishing: dict[Any, Any] = {}
        self._signs: dict[Any, int | None] = {}
        self._wandering: set[Any] = set()
        self.expander = Expander(n, self.sign, self._wandering, length)

    def outcome(self, claim: Comparison) -> Outcome:
        n, sides = self.n, sp.Tuple(claim.left, claim.right)
        sides: Any = sides.replace(
            lambda e: e.is_Function and issubclass(e.func, Term) and e.args[0].is_polynomial(n),
            self.closed,
        )
        length, found = period(sides, n), None
        for residue in range(length):
            left, right = (
                on_residue(side, n, length, residue) if length > 1 else side for side in sides
            )
            found = self._compare(self._smooth(left), claim.relation, self._smooth(right))
            behaviour = found.behaviour.xreplace({n: (n - residue) / length})
            found = Outcome(found.holds, behaviour, f"{n} = {residue} mod {length}" * (length > 1))
            if not found.holds:
                break
        assert found
        return found

    def _compare(self, left: Any, relation: str, right: Any) -> Outcome:
        x = self.expander
        if relation not in ASYMPTOTIC:
            gap, relation = as_sign(left, relation, right)
            if (lead := x.lead(x.of(gap))) is None:
                return Outcome(relation != ">", sp.S.Zero)
            return Outcome(relation != "=" and self.sign(lead[1]) == 1, self._shown(*lead))
        if (bottom := x.lead(x.of(right))) is None:
            return Outcome(x.lead(x.of(left)) is None, sp.zoo)
        # Something small must be shown small, and only its leading term shows that it is not.
        small = x.of(left - right if relation == "~" else left)
        terms = x.nonzero(small)
        top = terms[0][0] if terms else small.error
        order = -1 if top is None else x.compare(top, bottom[0])
        if order == 0 and terms and self.sign(terms[0][1].xreplace(self._zeros)) == 0:
            order = -1
        if relation != "Theta" and order < (relation == "O"):
            return Outcome(True, sp.S.One)
        if (lead := x.lead(small)) and relation == "~":
            try:
                lead = x.lead(x.of(left))
            except Unknown:
                return Outcome(False, sp.nan)
        ratio = (
            self._shown(x.times(lead[0], bottom[0], -1), lead[1] / bottom[1]) if lead else sp.S.Zero
        )
        return Outcome(relation == "Theta" and order == 0, ratio)

    def _shown(self, scale: Any, coefficient: Any) -> Any:
        coefficient = coefficient.xreplace(self._zeros)
        tidy = coefficient if coefficient.has(Implicit) else sp.simplify(coefficient)
        return tidy * self.expander.written(scale)

    @property
    def _zeros(self) -> dict[Any, Any]:
        return dict.fromkeys(self._vanishing.values(), sp.S.Zero)

    def sign(self, c: Any) -> int | None:
        if c not in self._signs:
            self._signs[c] = self._find_sign(c)
        return self._signs[c]

    def _find_sign(self, c: Any) -> int | None:
        if not c.free_symbols:
            if (side := certain_sign(c)) is None:
                raise Unknown("a coefficient is too near 0 to tell its sign")
            return side
        if c.free_symbols & set(self._vanishing.values()):
            return self.sign(c.xreplace(self._zeros)) or (0 if sp.expand(c) == 0 else None)
        region = self.region
        for rounding in c.free_symbols & self._wandering:
            region = region.having(rounding, Range(sp.S.Zero, sp.S.One, False, False))
        if len(possible := signs(c, region)) == 1:
            return min(possible)
        if is_zero(c, region):
            return 0
        factors = factors_of(c)
        if len(factors) > 1:
            sides = [self.sign(factor) for factor in factors]
            return 0 if 0 in sides else None if None in sides else (-1) ** sides.count(-1)
        if factors[0].is_Pow and factors[0].exp.is_Integer:
            return (side := self.sign(factors[0].base)) and side ** (factors[0].exp.p % 2 + 2)
        if c.free_symbols & self._wandering:
            return None
        raise Split(c, sorted(possible))

    def _smooth(self, expr: Any) -> Any:
        """With remainders and wandering symbols in place of the toolkit's quantities."""
        if self.n not in expr.free_symbols or expr.is_Symbol or isinstance(expr, Implicit):
            return expr
        self._need_a_fixed_topology(expr)
        if isinstance(expr, Term):
            return self._smooth(self.closed(expr))
        if isinstance(expr, periodic | over_roots):
            main, rest = spread(expr)
            return self._smooth(main) + remainder(self._smooth(rest))
        if expr.is_Pow and not expr.base.free_symbols and certain_sign(expr.base) == -1:
            return remainder((-expr.base) ** self._smooth(expr.exp))
        first, *rest = map(self._smooth, expr.args)
        if isinstance(expr, Floor):
            return first - self._symbol(self._roundings, expr)
        if isinstance(expr, Time):
            return self._inverse(expr, self._large(first))
        if isinstance(expr, Optimal) and not any(self.n in a.free_symbols for a in rest):
            return optimal_scale(expr, self._large(first)) * (
                1 + self._symbol(self._vanishing, expr)
            )
        if (
            isinstance(expr, distance_tail)
            and rest[1:]
            and not expr.args[0].has(self.n)
            and not rest[0].has(self.n)
        ):
            self._large(rest[1])
            return distance_tail(first, rest[0]) + self._symbol(self._vanishing, expr)
        if isinstance(expr, Optimal | distance_tail):
            raise Unknown(f"no expansion of {type(expr).__name__} is known in that argument")
        return expr.func(
            first, *rest, **({"evaluate": False} if isinstance(expr, sp.Max | sp.Min) else {})
        )

    def closed(self, node: Any) -> Any:
        (sequence, symbols), t = node.at(*node.args[1:]), node.args[0]
        if self.n not in t.free_symbols:
            return node
        if not sequence.series.is_rational:
            self._need_a_fixed_topology(node)
        self._large(self._smooth(t))
        formula = (
            sequence.closed_form
            if sequence.series.is_rational
            else _with_error(sequence.expansion(self.length))
        )
        return formula.xreplace(symbols | {sequence.variable: t})

    def _inverse(self, node: Any, z: Any) -> Any:
        inverse, symbols = node.at(*node.args[1:])
        if inverse.sequence.is_bounded:
            raise Unknown(f"{inverse.name} is infinite for large arguments")
        formula = _with_error(inverse.expansion(min(self.length, 6)))
        rounding = self._symbol(self._roundings, node) * (-1 if isinstance(inverse, Radius) else 1)
        return formula.xreplace(symbols | {inverse.variable: z}) + rounding

    def _need_a_fixed_topology(self, node: Any) -> None:
        """The remainders of its expansions are not uniform in the degree or the dimension."""
        if isinstance(node, OfTopology) and any(size.has(self.n) for size in node.args[1:]):
            raise Unknown(f"no expansion of {node} is known as the topology itself grows")

    def _large(self, argument: Any) -> Any:
        if not self.expander.tends_to_infinity(argument):
            raise Unknown("an argument does not tend to infinity")
        return argument

    def _symbol(self, known: dict[Any, Any], node: Any) -> Any:
        self._wandering.add(symbol := known.setdefault(node, sp.Dummy("u", real=True)))
        return symbol


def _with_error(expansion: Any) -> Any:
    return expansion.expr + (remainder(expansion.error) if expansion.error != 0 else 0)


def optimal_scale(node: Any, n: Any) -> Any:
    """What the optimal value is asymptotic to, by the argument that `optimal_argument` names."""
    graph, channel = node.setting
    node.ends(node.args[1:], log_n=LOG_SIZES[0])  # It refuses where the hypotheses fail.
    if not channel.has_rate_function:
        raise Unknown("the optimal values have no known limit when D is infinite")
    lead = graph.f.lead
    if lead.rate != 1:
        return sp.log(sp.log(n)) / sp.log(lead.rate)
    return limiting_constant(graph, channel) * sp.log(n) ** (1 / lead.degree)


def optimal_argument(node: Any) -> str:
    graph, _ = node.setting
    if isinstance(graph, RegularTree):
        return "the limit on trees, in docs/bounds.md"
    if graph.f.lead.rate != 1:
        return "the limit on trees, in docs/bounds.md, carried over to any exponential growth"
    return "the limit under polynomial growth, in docs/bounds.md"
