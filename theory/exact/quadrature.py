"""Double-exponential quadrature. Its error is estimated, not bounded: nothing here is certified."""

import math
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, reduce
from itertools import pairwise
from operator import mul
from typing import Any

import sympy as sp
from flint import arb, ctx

from ..errors import Undecided
from .balls import Point, enclose
from .implicit import Implicit
from .precision import working_precision

MAX_BITS = 500
_FIRST_STEPS = 16  # nodes for each unit of u on the first pass
_HALVINGS = 7
_REACH_PER_BIT = (
    2.75  # Nodes go out to sinh(u) = 2.75 bits, which is about 2^(-4 bits) from an end.
)
_SLOWEST_DECAY = 0.999  # An integrand whose outermost terms fall more slowly is taken to diverge.
_USABLE_BITS = 8
_NEGLIGIBLE_RADIUS = 1e-300
_OFFSET = 3239 / 2**18  # keeps the nodes off round numbers, where an integrand may be 0/0

Term = Callable[[float], arb]


class Divergent(Implicit):
    """An infinity for which quadrature is the only evidence. It marks formulas that use it."""

    def _sympystr(self, printer: Any) -> str:
        return "oo"

    def _latex(self, printer: Any) -> str:
        return r"\infty"


def resolved(expr: Any) -> Any:
    """The expression with each divergent integral taken as infinite."""
    return expr.xreplace({Divergent(): sp.oo})


def is_certifiable(expr: Any) -> bool:
    """Whether the expression can be evaluated without quadrature."""
    return not expr.has(Moment, Divergent)


class Moment(Implicit):
    """Moment(densities, pieces, s, order): E_Q0[L^s (log L)^order], infinite if it diverges.

    `densities` maps a point to (q0, q1), and `pieces` lists the intervals to integrate over.
    """

    def _compute(self, at: Point) -> arb:
        densities, pieces, s, order = self._parts
        bits = ctx.prec
        if bits > MAX_BITS:
            raise Undecided("quadrature cannot settle this value; it reaches 50 digits at best")
        # Nodes come within 2^(-4 bits) of the ends, and must not round onto them.
        with working_precision(5 * bits):
            tilt, total = enclose(s, at), arb(0)
            for piece in pieces:

                def term(u: float, nodes: Any = _nodes(densities, piece, bits)) -> arb:  # noqa: B008
                    weight, log_ratio = nodes(u)
                    return reduce(mul, [log_ratio] * order, weight * (tilt * log_ratio).exp())

                total += _integral(term, bits)
            return total

    @property
    def _parts(self) -> Any:
        return self.args

    def _eval_derivative(self, x: Any) -> Any:
        densities, pieces, s, order = self._parts
        return s.diff(x) * Moment(densities, pieces, s, order + 1)

    def _written(self) -> Any:
        _, _, s, order = self._parts
        L = sp.Symbol("L", positive=True)
        return L**s * sp.log(L) ** order

    def _sympystr(self, printer: Any) -> str:
        return f"E_Q0[{printer._print(self._written())}]"

    def _latex(self, printer: Any) -> str:
        return rf"\mathbb{{E}}_{{Q_0}}\left[{printer._print(self._written())}\right]"


@lru_cache(maxsize=32)
def _nodes(densities: Any, piece: Any, bits: int) -> Callable[[float], tuple[arb, arb]]:
    """Each node's weight under Q0 and its log L, which every moment shares."""
    low, high = map(enclose, piece)

    @cache
    def at(u: float) -> tuple[arb, arb]:
        y, derivative = node(low, high, arb(u).sinh())
        q0, q1 = (enclose(q, {densities.variables[0]: y}) for q in densities.expr)
        return q0 * derivative * arb(u).cosh(), (q1 / q0).log()

    return at


def node(low: arb, high: arb, v: arb) -> tuple[arb, arb]:
    """Map a real v into (low, high), of which one end is finite: the point and its derivative."""
    e = v.exp()
    if low.is_finite() and high.is_finite():
        return low + (high - low) * e / (1 + e), (high - low) * e / ((1 + e) * (1 + e))
    return (low + e if low.is_finite() else high - e), e


def _integral(term: Term, bits: int) -> arb:
    """Integrate over all real u by the trapezoid rule, halving the step until the sum settles."""
    reach = math.asinh(_REACH_PER_BIT * bits)
    found = sorted(
        [*_walk(term, 0, 1, reach), *_walk(term, -1, -1, reach)], key=lambda pair: pair[0]
    )
    if len(found) < 4:
        return arb.nan()
    size = sum((value.abs_upper() for _, value in found), arb(0))
    for (u, last), (u_before, before) in (found[:2], found[:-3:-1]):
        if last.abs_upper() > size * arb(2) ** -bits:
            # The mass in each further factor of e is not falling off, or is falling too slowly.
            if abs(last) / arb(u).cosh() > _SLOWEST_DECAY * abs(before) / arb(u_before).cosh():
                return arb.pos_inf() if last > 0 else arb.neg_inf()
            return arb.nan()

    step = 1 / _FIRST_STEPS
    total = sum((value for _, value in found), arb(0)) * step
    negligible = size * arb(2) ** (-2 * bits)
    cells = [
        u
        for (u, left), (_, right) in pairwise(found)
        if left.abs_upper() + right.abs_upper() > negligible
    ]
    tolerance = size * step * arb(2) ** (-3 * bits // 4)
    for halving in range(_HALVINGS):
        step /= 2
        fresh = (term(u + (2 * i + 1) * step) for u in cells for i in range(2**halving))
        total, previous = total / 2 + sum(fresh, arb(0)) * step, total
        change = (total.mid() - previous.mid()).abs_upper()
        if not change > tolerance:
            return total + arb(0, change + size * arb(2) ** -bits)
    raise Undecided(
        "quadrature does not settle; list any kinks, jumps or narrow peaks of the densities "
        "in `points`"
    )


def _walk(term: Term, start: int, direction: int, reach: float) -> Iterator[tuple[float, arb]]:
    """Yield the terms of the first pass, moving outwards until they lose their accuracy."""
    for i in range(start, direction * int(reach * _FIRST_STEPS), direction):
        u = i / _FIRST_STEPS + _OFFSET
        value = term(u)
        is_accurate = value.rel_accuracy_bits() > _USABLE_BITS or value.rad() < _NEGLIGIBLE_RADIUS
        if not (value.is_finite() and is_accurate):
            return
        yield u, value
