"""A channel from a user's own pair of densities."""

from collections.abc import Iterable
from functools import cached_property, cmp_to_key, reduce
from itertools import pairwise
from typing import Any

import sympy as sp
from flint import arb, ctx

from .balls import enclose, is_provably_zero, sign
from .channel import SAME_LAWS, Channel, collect_logs, parameter, with_symbols
from .errors import InputError, Undecided, quoted
from .evidence import Evidence
from .formula import number
from .inputs import Scalar
from .kernels import recognise
from .quadrature import Divergent, Moment, node

_PROBE_BITS = 80
_MASS_TOLERANCE = 1e-14


class Densities(Channel):
    """Two densities in `variable`, as sympy expressions or text, on the interval `support`.

    The variable defaults to the only symbol, or else to y.
    A normal, gamma-type or beta pair gets closed forms and certified values. Any other pair is
    integrated numerically, and everything derived from it is marked uncertified. `points` lists
    narrow peaks for the quadrature; it finds the kinks of Abs and Piecewise by itself.

    >>> Densities("exp(-y)", "y*exp(-y)", support=(0, "inf")).beta
    2
    """

    def __init__(
        self,
        q0: Scalar,
        q1: Scalar,
        variable: Any = None,
        support: tuple[Scalar, Scalar] = ("-inf", "inf"),
        points: Iterable[Scalar] = (),
    ) -> None:
        low, high = self.support = _interval(support)
        densities = [parameter(q, name, real=True) for q, name in ((q0, "Q0"), (q1, "Q1"))]
        self.variable = y = _variable(densities, variable)
        self.q0, self.q1 = (with_symbols(q, {y}) for q in densities)
        self.parameters = (self.q0, self.q1)
        super().__init__()
        self._kernel = recognise(self.q0, self.q1, y, low, high)
        if self._kernel is not None:
            self._check_exactly(self._kernel)
            return
        if self.symbols:
            raise InputError(
                f"densities in {y} may hold other symbols, such as {min(map(str, self.symbols))}, "
                "only if both are normal, gamma-type or beta; substitute numbers"
            )
        self.evidence, self._infinity = Evidence.UNDECIDED, Divergent()
        self._pieces = self._occupied(self._cuts([number(p, "a point") for p in points]))
        self._check_numerically()

    def __str__(self) -> str:
        return f"{self.q0} against {self.q1} on {self.support}"

    @cached_property
    def symbols(self) -> set[Any]:
        return sp.Tuple(*self.parameters).free_symbols - {self.variable}

    def _psi(self, s: Any) -> Any:
        if self._kernel is not None:
            return self._kernel.psi(s)
        return sp.log(self._moment_integral(s, 0))

    def _finite_where(self, s: Any) -> list[Any]:
        if self._kernel is not None:
            return self._kernel.finite_where(s)
        finite = s.free_symbols or _estimate(self._moment_integral(s, 0)).is_finite()
        return [] if finite else [sp.S.Zero]

    def _slope(self, s: int, direction: int) -> Any:
        if self._kernel is not None:
            return super()._slope(s, direction)
        mean = self._moment_integral(s, 1)
        return direction * mean if _estimate(mean).is_finite() else self._infinity

    def _rate(self, x: Any) -> Any:
        if self._kernel is None and x.is_number:
            near, far = (self._log_ratio_range(reach) for reach in (40, 80))
            # A range that has stopped growing is bounded. The margin covers peaks between probes.
            if far < near * 1.000001 and _estimate(x - self.D) > far * 1.05:
                return self._infinity
        return super()._rate(x)

    def _log_ratio_range(self, reach: int) -> arb:
        logs = [
            (q1 / q0).log() for piece in self._pieces for q0, q1, _ in self._probe(piece, reach)
        ]
        return reduce(arb.max, logs) - reduce(arb.min, logs)

    def _tidy(self, expr: Any) -> Any:
        return expr if self._kernel is None else collect_logs(expr)

    def _largest_log_ratio(self, direction: int) -> Any:
        raise Undecided("the supremum of L is not computed for a pair of densities")

    def _moment_integral(self, s: Any, order: int) -> Any:
        return Moment(sp.Lambda(self.variable, self.parameters), self._pieces, s, order)

    def _check_exactly(self, kernel: Any) -> None:
        for s, name in enumerate(("Q0", "Q1")):
            for quantity in kernel.finite_where(s):
                self._require(sp.Gt, quantity, self._not_normalised(name, "infinity"))
            log_mass = kernel.psi(s).replace(sp.loggamma, lambda z: sp.log(sp.gamma(z)))
            if not is_provably_zero(sp.expand_log(sp.expand_func(log_mass), force=True)):
                mass = sp.simplify(sp.exp(log_mass))
                if mass != 1:
                    raise InputError(self._not_normalised(name, quoted(mass)))
        differences = [v - u for u, v in zip(kernel.before[1:], kernel.after[1:], strict=True)]
        self._require(sp.Ne, sum(d**2 for d in differences), SAME_LAWS)

    def _check_numerically(self) -> None:
        for s, name in enumerate(("Q0", "Q1")):
            mass = _estimate(self._moment_integral(s, 0))
            if not abs(mass - 1) < _MASS_TOLERANCE:
                found = mass.str(15, radius=False) if mass.is_finite() else "infinity"
                hint = "; if it has a narrow peak, list that in `points`"
                raise InputError(self._not_normalised(name, found) + hint)
        if not any(abs(b / a - 1) > 0 for piece in self._pieces for a, b, _ in self._probe(piece)):
            raise InputError(SAME_LAWS)

    def _not_normalised(self, name: str, mass: str) -> str:
        return f"the density of {name} integrates to {mass} on the support {self.support}, not 1"

    def _cuts(self, points: list[Any]) -> list[Any]:
        """The ends of the support and every point inside it where a density may not be smooth."""
        both: Any = sp.Tuple(self.q0, self.q1)
        y = self.variable
        switches = [f.args[0] for f in both.atoms(sp.Abs, sp.sign, sp.Heaviside)]
        switches += [r.lhs - r.rhs for r in both.atoms(sp.core.relational.Relational)]
        switches += [a - b for f in both.atoms(sp.Min, sp.Max) for a, b in pairwise(f.args)]
        for switch in switches:
            zeros = sp.solveset(switch, y, sp.S.Reals)
            points += list(zeros) if isinstance(zeros, sp.FiniteSet) else []
        low, high = self.support
        inside = {p for p in [*points, sp.S.Zero] if sign(p - low) > 0 < sign(high - p)}
        return [low, *sorted(inside, key=cmp_to_key(lambda a, b: sign(a - b))), high]

    def _occupied(self, cuts: list[Any]) -> Any:
        """The pieces on which the densities are positive, after probing that they agree on that."""
        pieces = []
        for piece in pairwise(cuts):
            probes = self._probe(piece)
            for q0, q1, y in probes:
                where = f"at {self.variable} = {y.str(6, radius=False)}"
                if q0 < 0 or q1 < 0:
                    raise InputError(
                        f"the density of {'Q0' if q0 < 0 else 'Q1'} is negative {where}"
                    )
                if (q0.is_zero() and q1 > 0) or (q1.is_zero() and q0 > 0):
                    raise InputError(
                        f"Q0 and Q1 are not mutually absolutely continuous: {where} "
                        "one density is 0 and the other is not"
                    )
            if not any(q0.is_finite() and q1.is_finite() for q0, q1, _ in probes):
                raise InputError(f"the densities are not real on {piece}; state their `support`")
            if any(not q0.is_zero() for q0, _, _ in probes):
                pieces.append(sp.Tuple(*piece))
        return sp.Tuple(*pieces)

    def _probe(self, piece: Any, reach: int = 20) -> list[tuple[arb, arb, arb]]:
        """(q0, q1, y) at points that come within exp(-reach) of the ends, middle ones first."""
        with ctx.workprec(4 * _PROBE_BITS):
            low, high = map(enclose, piece)
            ys = [
                node(low, high, arb(i + 0.37) / 8)[0]
                for i in sorted(range(-8 * reach, 8 * reach), key=abs)
            ]
            at = self.variable
            return [(enclose(self.q0, {at: y}), enclose(self.q1, {at: y}), y) for y in ys]


def _estimate(integral: Any) -> arb:
    with ctx.workprec(_PROBE_BITS):
        value = enclose(integral)
    if value.is_nan():
        raise Undecided("an integral of these densities is undefined, or too near to diverging")
    return value


def _variable(densities: list[Any], given: Any) -> Any:
    names = {v.name for q in densities for v in q.free_symbols}
    name = str(given or (min(names) if len(names) == 1 else "y"))
    if names and name not in names:
        raise InputError(f"neither density depends on {quoted(name)}; name the `variable`")
    return sp.Symbol(name, real=True)


def _interval(support: Any) -> tuple[Any, Any]:
    ends: Any = (support.start, support.end) if isinstance(support, sp.Interval) else support
    if not isinstance(ends, tuple | list) or len(ends) != 2:
        raise InputError(f"the support must be a pair (low, high), not {quoted(support)}")
    infinite = {"inf": sp.oo, "oo": sp.oo, "-inf": -sp.oo, "-oo": -sp.oo}
    low, high = (infinite.get(str(end)) or number(end, "an end of the support") for end in ends)
    if low == high or sign(high - low) <= 0:
        raise InputError(f"the support {quoted(support)} is empty")
    return low, high
