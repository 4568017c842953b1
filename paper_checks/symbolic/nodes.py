"""The toolkit's quantities as sympy functions, which take their values at numbers."""

import itertools
import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, ClassVar

import sympy as sp
from flint import arb, fmpz_poly

from ...theory import InputError, Topology, Undecided
from ...theory.exact.balls import complex_roots, enclose, real_roots
from ...theory.exact.implicit import Implicit
from ...theory.exact.precision import working_precision
from ...theory.rumor import in_log_2
from ...theory.rumor_urns import MAX_DISTANCE, cubic_tails, enclose_tails, exact_tails
from ...theory.series.monomials import over_roots, periodic, rational
from .model import parameter_of, specialised

_LARGEST_EXACT_N, _LARGEST_EXACT_BITS = 2000, 300_000
_REMAINDERS = itertools.count()


class BigO(sp.Function):
    """A remainder of at most the size of its first argument."""

    is_real = True


def remainder(size: Any) -> Any:
    """Each has its own number, or sympy would cancel one against another."""
    return BigO(size, next(_REMAINDERS))


class Quantity(sp.Function):
    is_real = True

    @classmethod
    def eval(cls, *arguments: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        return None if any(a.free_symbols for a in arguments) else cls.value(*arguments)

    @classmethod
    def value(cls, *arguments: Any) -> Any:
        raise NotImplementedError


class OfTopology(Quantity):
    """The arguments after the first are the topology's symbolic parameter, if it has one."""

    is_integer = takes_whole_values = True
    graph: ClassVar[Topology]
    pick: ClassVar[Callable[[Topology], Any]]

    @classmethod
    def named(cls, name: str, graph: Topology, pick: Callable[[Topology], Any]) -> Any:
        return type(name, (cls,), {"graph": graph, "pick": staticmethod(lru_cache(64)(pick))})

    @classmethod
    def at(cls, *parameters: Any) -> Any:
        """The sequence or inverse, and what to put for its own symbol."""
        if not parameters:
            return cls.pick(cls.graph), {}
        if parameters[0].is_Integer:
            return cls.pick(specialised(type(cls.graph), int(parameters[0]))), {}
        return cls.pick(cls.graph), {parameter_of(cls.graph): parameters[0]}

    def _sympystr(self, printer: Any) -> str:
        return f"{type(self).__name__}({printer._print(self.args[0])})"


class Term(OfTopology):
    """A term of sphere, ball, f, f1 or f_vu."""

    @classmethod
    def eval(cls, *arguments: Any) -> Any:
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


class Time(OfTopology):
    """A value of F, F1 or r."""

    @classmethod
    def eval(cls, *arguments: Any) -> Any:
        z, *parameters = arguments
        if z.free_symbols or (found := cls.at(*parameters))[1]:
            return None
        return sp.Integer(found[0](z))


class Optimal(Quantity):
    """val_B(n), or val_M(n, alpha)."""

    setting: ClassVar[tuple[Any, Any]]

    @classmethod
    def value(cls, *arguments: Any) -> Any:
        return Between(*cls.ends(n=arguments[0], alpha=arguments[1:]), *arguments)

    @classmethod
    def ends(cls, alpha: tuple[Any, ...], **size: Any) -> tuple[Any, Any]:
        found = bracket(*cls.setting, alpha, size.get("n"), size.get("log_n"))
        if found.upper is None:
            raise Undecided("no upper bound on the minimax value is known there")
        return sp.Rational(str(found.lower)), sp.Rational(str(found.upper))


class Between(Implicit):
    """A number that is known only to lie between the first two arguments. The rest name it."""

    def _compute(self, at: Any) -> arb:
        return enclose(self.args[0]).union(enclose(self.args[1]))


class distance_tail(Quantity):
    """The chance that the rumor centre is at least d from the source: (degree, d[, n])."""

    @classmethod
    def value(cls, *arguments: Any) -> Any:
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


class _Tail(Implicit):
    def _compute(self, at: Any) -> arb:
        degree, d, *n = (int(a) for a in self.args)  # pyright: ignore[reportArgumentType]
        return enclose_tails(degree, n[0] if n else None, d)[d]


class _LargestRoot(Implicit):
    """Of the polynomial with these coefficients. sympy is slow with its own kind of root."""

    def _compute(self, at: Any) -> arb:
        return real_roots(fmpz_poly([int(a) for a in self.args]))[-1]  # pyright: ignore[reportArgumentType]


def spread(node: Any) -> tuple[Any, Any]:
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
def bracket(graph: Any, channel: Any, alpha: tuple[Any, ...], n: Any, log_n: Any) -> Any:
    from ...numerics.brackets.bounds import bayes_bracket, bounds
    from ...numerics.brackets.problem import Size

    if alpha:
        return bounds(graph, channel, n, log_n=log_n, alpha=alpha[0]).minimax
    return bayes_bracket(graph, channel, Size.read(n, log_n))
