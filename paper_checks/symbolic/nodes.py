"""The toolkit's quantities as sympy functions, which take their values at numbers."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, ClassVar

import sympy as sp
from flint import arb, fmpz_poly

from ...theory import InputError, RegularTree, Topology, Undecided
from ...theory.exact.balls import complex_roots, enclose, real_roots
from ...theory.exact.implicit import Implicit
from ...theory.exact.precision import working_precision
from ...theory.rumor import in_log_2
from ...theory.rumor_urns import MAX_DISTANCE, cubic_tails, enclose_tails, exact_tails
from ...theory.series.expansion import MAX_SYMBOLIC_TERMS
from ...theory.series.inverse import Inverse, Radius
from ...theory.series.monomials import over_roots, periodic, rational
from ...theory.stopping_times import limiting_constant
from .model import parameter_of, specialised
from .numbers import Formula, floor
from .orders import Expandable, LimitView, remainder

_LARGEST_EXACT_N, _LARGEST_EXACT_BITS = 2000, 300_000
LOG_SIZES = (10**2, 10**4, 10**6, 10**9)
"""The values of log n at which brackets are shown beside a limit of the optimal values."""


class Quantity(Expandable):
    """It takes its value as soon as its arguments are numbers."""

    @classmethod
    def eval(cls, *arguments: Formula) -> Formula:  # pyright: ignore[reportIncompatibleMethodOverride]
        return None if any(a.free_symbols for a in arguments) else cls.value(*arguments)

    @classmethod
    def value(cls, *arguments: Formula) -> Formula:
        raise NotImplementedError


class OfTopology(Quantity):
    """The arguments after the first are the topology's symbolic parameter, if it has one."""

    is_integer = takes_whole_values = True
    graph: ClassVar[Topology]
    pick: ClassVar[Callable[[Topology], Any]]

    @classmethod
    def named(cls, name: str, graph: Topology, pick: Callable[[Topology], Any]) -> Formula:
        return type(name, (cls,), {"graph": graph, "pick": staticmethod(lru_cache(64)(pick))})

    @classmethod
    def at(cls, *parameters: Any) -> Formula:
        """The sequence or inverse, and what to put for its own symbol."""
        if not parameters:
            return cls.pick(cls.graph), {}
        if parameters[0].is_Integer:
            return cls.pick(specialised(type(cls.graph), int(parameters[0]))), {}
        return cls.pick(cls.graph), {parameter_of(cls.graph): parameters[0]}

    def _need_a_fixed_topology(self, limit: LimitView) -> None:
        """The remainders of its expansions are not uniform in the degree or the dimension."""
        if any(size.has(limit.n) for size in self.args[1:]):
            limit.give_up(f"no expansion of {self} is known as the topology itself grows")

    def _sympystr(self, printer: Any) -> str:
        return f"{type(self).__name__}({printer._print(self.args[0])})"


class Term(OfTopology):
    """A term of sphere, ball, f, f1 or f_vu."""

    @classmethod
    def eval(cls, *arguments: Formula) -> Formula:
        t, *parameters = arguments
        if t.free_symbols:
            return None
        sequence, symbols = cls.at(*parameters)
        is_far = not symbols and sequence.known is None and t.is_Integer and t > 1000
        if is_far and t * math.log2(float(enclose(sequence.lead.rate))) > _LARGEST_EXACT_BITS:
            raise Undecided(f"{sequence.name} is too large to write out there")
        if symbols and not (t.is_Integer and t < 30):
            return None
        return sp.S(sequence(t)).xreplace(symbols)

    @property
    def has_closed_form(self) -> bool:
        return self.at(*self.args[1:])[0].series.is_rational

    @property
    def valid_from(self) -> int:
        return self.at(*self.args[1:])[0].valid_from

    @property
    def closed_form(self) -> Formula:
        """It holds where the argument is at least `valid_from`."""
        sequence, symbols = self.at(*self.args[1:])
        return sequence.closed_form.xreplace(symbols | {sequence.variable: self.args[0]})

    def in_the_limit(self, limit: LimitView, length: int) -> Formula:
        t = self.args[0]
        if self.has_closed_form and limit.sign(t - self.valid_from) >= 0:
            return self.closed_form
        self._need_a_fixed_topology(limit)
        sequence, symbols = self.at(*self.args[1:])
        found = sequence.expansion(min(length, MAX_SYMBOLIC_TERMS))
        formula = found.expr + remainder(found.error)
        return formula.xreplace(symbols | {sequence.variable: self._large(limit, t)})

    @property
    def is_smooth(self) -> bool:
        """Whether it has a closed form that takes real arguments too."""
        return self.has_closed_form and Inverse("F", self.at(*self.args[1:])[0]).is_smooth

    def inverted(self, target: Formula, length: int) -> Formula:
        """The real argument at which it reaches a large target."""
        sequence, symbols = self.at(*self.args[1:])
        return _real_inverse(Inverse("F", sequence), symbols, target, length)


class Time(OfTopology):
    """A value of F, F1 or r."""

    @classmethod
    def eval(cls, *arguments: Formula) -> Formula:
        z, *parameters = arguments
        if z.free_symbols or (found := cls.at(*parameters))[1]:
            return None
        return sp.Integer(found[0](z))

    def in_the_limit(self, limit: LimitView, length: int) -> Formula:
        """F is the ceiling of the real inverse, and r is its floor."""
        self._need_a_fixed_topology(limit)
        inverse, symbols = self.at(*self.args[1:])
        if inverse.sequence.is_bounded:
            limit.give_up(f"{inverse.name} is infinite for large arguments")
        real = _real_inverse(inverse, symbols, self._large(limit, self.args[0]), min(length + 1, 6))
        return floor(real) if isinstance(inverse, Radius) else -floor(-real)


def _real_inverse(
    inverse: Inverse, symbols: dict[Formula, Formula], target: Formula, length: int
) -> Formula:
    found = inverse.expansion(min(length, MAX_SYMBOLIC_TERMS))
    return (found.expr + remainder(found.error)).xreplace(symbols | {inverse.variable: target})


def with_closed_forms(expr: Formula) -> Formula:
    """For each count of vertices that has one."""
    counts = [node for node in expr.atoms(Term) if node.has_closed_form]
    return expr.xreplace({node: node.closed_form for node in counts})


class Optimal(Quantity):
    """val_B(n), or val_M(n, alpha)."""

    setting: ClassVar[tuple[Formula, Formula]]

    @classmethod
    def value(cls, *arguments: Formula) -> Formula:
        return Between(*cls.ends(n=arguments[0], alpha=arguments[1:]), *arguments)

    @classmethod
    def ends(cls, alpha: tuple[Any, ...], **size: Formula) -> tuple[Formula, Formula]:
        found = bracket(*cls.setting, alpha, size.get("n"), size.get("log_n"))
        if found.upper is None:
            raise Undecided("no upper bound on the minimax value is known there")
        return sp.Rational(str(found.lower)), sp.Rational(str(found.upper))

    @property
    def scale(self) -> Formula:
        """What it is asymptotic to, by the written argument that `argument` names."""
        (graph, channel), n = self.setting, self.args[0]
        lead = graph.f.lead
        if lead.rate != 1:
            return sp.log(sp.log(n)) / sp.log(lead.rate)
        return limiting_constant(graph, channel) * sp.log(n) ** (1 / lead.degree)

    @property
    def argument(self) -> str:
        graph, _ = self.setting
        if isinstance(graph, RegularTree):
            return "the limit on trees, in docs/bounds.md"
        if graph.f.lead.rate != 1:
            return "the limit on trees, in docs/bounds.md, carried over to any exponential growth"
        return "the limit under polynomial growth, in docs/bounds.md"

    def in_the_limit(self, limit: LimitView, length: int) -> Formula:
        n, *alpha = self.args
        if any(level.free_symbols for level in alpha):
            limit.give_up("no limit of val_M is known with a variable error level")
        self._large(limit, n)
        self.ends(tuple(alpha), log_n=LOG_SIZES[0])  # It refuses where the hypotheses fail.
        if not self.setting[1].has_rate_function:
            limit.give_up("the optimal values have no known limit when D is infinite")
        return self.scale * (1 + remainder(sp.S.One, "o"))


class Between(Implicit):
    """A number that is known only to lie between the first two arguments. The rest name it."""

    def _compute(self, at: Any) -> arb:
        return enclose(self.args[0]).union(enclose(self.args[1]))


class distance_tail(Quantity):
    """The chance that the rumor centre is at least d from the source: (degree, d[, n])."""

    @classmethod
    def value(cls, *arguments: Formula) -> Formula:
        if not all(a.is_Integer for a in arguments):
            raise InputError("the distance law takes whole numbers")
        degree, d, *n = map(int, arguments)
        if not (
            3 <= degree <= 10**100 and 0 <= d <= MAX_DISTANCE and all(1 <= m <= 10**1000 for m in n)
        ):
            raise InputError(
                f"the distance law needs a degree from 3 to 1e100, d from 0 to {MAX_DISTANCE - 1}, "
                "and n from 1 to 1e1000"
            )
        if n and n[0] <= _LARGEST_EXACT_N:
            return rational(exact_tails(degree, n[0], max(d, 1))[d])
        if d == 0 or (degree == 3 and not n):
            return in_log_2(cubic_tails(max(d, 1))[d])
        return _Tail(*arguments)

    def in_the_limit(self, limit: LimitView, length: int) -> Formula:
        degree, d, *n = self.args
        if degree.has(limit.n) or d.has(limit.n):
            limit.give_up("the distance law has a known limit only in its third argument")
        self._large(limit, *n)
        return distance_tail(degree, d) + remainder(sp.S.One, "o")


class _Tail(Implicit):
    def _compute(self, at: Any) -> arb:
        degree, d, *n = (int(a) for a in self.args)  # pyright: ignore[reportArgumentType]
        return enclose_tails(degree, n[0] if n else None, d)[d]


class _LargestRoot(Implicit):
    """Of the polynomial with these coefficients. sympy is slow with its own kind of root."""

    def _compute(self, at: Any) -> arb:
        return real_roots(fmpz_poly([int(a) for a in self.args]))[-1]  # pyright: ignore[reportArgumentType]


def spread(node: Formula) -> tuple[Formula, Formula]:
    """For a periodic table or a sum over roots: a main part, and a bound on the rest."""
    index, *rest = node.args
    if isinstance(node, periodic):
        return sp.S.Zero, max(map(abs, rest))
    assert isinstance(node, over_roots)
    p, c = [int(a) for a in rest[0]], rest[1]
    with working_precision(200):
        top, *others = roots = sorted(
            complex_roots(fmpz_poly(p)), key=lambda r: (-abs(r).mid(), -r.real.mid())
        )
        main = sp.S.Zero
        if top.imag.is_zero() and top.real > abs(others[0]):
            rate, roots = (
                _LargestRoot(*p),
                others,
            )
            main = sp.Add(*(a * rate**k for k, a in enumerate(c))) * rate**index
        size = sum(abs(sum(enclose(a) * r**k for k, a in enumerate(c))) for r in roots)
        size, rate = (
            sp.Rational(int(float(b.upper()) * 10**6) + 2, 10**6)
            for b in (arb(size), abs(roots[0]))
        )
    return main, size * rate**index


@lru_cache(maxsize=256)
def bracket(graph: Any, channel: Any, alpha: tuple[Any, ...], n: Formula, log_n: Any) -> Formula:
    from ...numerics.brackets.bounds import bayes_bracket, bounds
    from ...numerics.brackets.problem import Size

    if alpha:
        return bounds(graph, channel, n, log_n=log_n, alpha=alpha[0]).minimax
    return bayes_bracket(graph, channel, Size.read(n, log_n))
