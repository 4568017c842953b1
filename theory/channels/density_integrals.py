"""A pair of densities with no closed form: where they live, and their moments by quadrature."""

from functools import cmp_to_key, reduce
from itertools import pairwise
from typing import Any

import sympy as sp
from flint import arb

from ..errors import InputError, Undecided
from ..exact.balls import enclose, sign
from ..exact.precision import working_precision
from ..exact.quadrature import Divergent, Moment, node

_PROBE_BITS = 80


class Integrated:
    """`pieces` are the intervals on which both densities are positive and smooth."""

    def __init__(self, q0: Any, q1: Any, y: Any, support: Any, points: list[Any]) -> None:
        self.q0, self.q1, self.variable, self.support = q0, q1, y, support
        self.pieces = self._occupied(self._cuts(points))

    def psi(self, s: Any) -> Any:
        return sp.log(self._moment(s, 0))

    def finite_where(self, s: Any) -> list[Any]:
        finite = s.free_symbols or self.mass(s).is_finite()
        return [] if finite else [sp.S.Zero]

    def mass(self, s: Any) -> arb:
        """E_Q0[L^s], which is the integral of q0 at s = 0 and of q1 at s = 1."""
        return _estimate(self._moment(s, 0))

    def slope(self, s: int, direction: int) -> Any:
        mean = self._moment(s, 1)
        return direction * mean if _estimate(mean).is_finite() else Divergent()

    def differ(self) -> bool:
        return any(abs(b / a - 1) > 0 for piece in self.pieces for a, b, _ in self._probe(piece))

    def is_beyond_range(self, excess: Any) -> bool:
        """Whether log L is bounded, and its largest and least values differ by less than this."""
        near, far = (self._log_ratio_range(reach) for reach in (40, 80))
        # A range that has stopped growing is bounded. The margin covers peaks between probes.
        return far < near * 1.000001 and _estimate(excess) > far * 1.05

    def at(self, piece: Any, v: arb) -> tuple[arb, arb, arb, arb]:
        """q0, q1, y and dy/dv, as a real v sweeps y over the piece."""
        y, derivative = node(enclose(piece[0]), enclose(piece[1]), v)
        q0, q1 = (enclose(q, {self.variable: y}) for q in (self.q0, self.q1))
        return q0, q1, y, derivative

    def _moment(self, s: Any, order: int) -> Any:
        return Moment(sp.Lambda(self.variable, (self.q0, self.q1)), self.pieces, s, order)

    def _log_ratio_range(self, reach: int) -> arb:
        logs = [(q1 / q0).log() for piece in self.pieces for q0, q1, _ in self._probe(piece, reach)]
        return reduce(arb.max, logs) - reduce(arb.min, logs)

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
        with working_precision(4 * _PROBE_BITS):
            steps = sorted(range(-8 * reach, 8 * reach), key=abs)
            return [self.at(piece, arb(i + 0.37) / 8)[:3] for i in steps]


def _estimate(integral: Any) -> arb:
    with working_precision(_PROBE_BITS):
        value = enclose(integral)
    if value.is_nan():
        raise Undecided("an integral of these densities is undefined, or too near to diverging")
    return value
