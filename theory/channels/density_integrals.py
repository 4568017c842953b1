"""A pair of densities with no closed form: where they live, and their moments by quadrature."""

from functools import cmp_to_key, reduce
from itertools import pairwise

import sympy as sp
from flint import arb

from ..errors import InputError
from ..exact.balls import enclose, sign
from ..exact.precision import working_precision
from ..exact.quadrature import Moment, node
from .base import Formula
from .moments import PROBE_BITS, EstimatedMoments


class Integrated(EstimatedMoments):
    """Moments by quadrature over `pieces`, on which both densities are positive and smooth."""

    def __init__(
        self, q0: Formula, q1: Formula, y: Formula, support: Formula, points: list[Formula]
    ) -> None:
        self.q0, self.q1, self.variable, self.support = q0, q1, y, support
        self.pieces = self._occupied(self._cuts(points))

    def differ(self) -> bool:
        """Whether the two densities differ at one of the probed points."""
        return any(abs(b / a - 1) > 0 for piece in self.pieces for a, b, _ in self._probe(piece))

    def log_ratio_ranges(self) -> tuple[arb, arb]:
        return self._log_ratio_range(reach=40), self._log_ratio_range(reach=80)

    def at(self, piece: Formula, v: arb) -> tuple[arb, arb, arb, arb]:
        """q0, q1, y and dy/dv, as a real v sweeps y over the piece."""
        y, derivative = node(enclose(piece[0]), enclose(piece[1]), v)
        q0, q1 = (enclose(q, {self.variable: y}) for q in (self.q0, self.q1))
        return q0, q1, y, derivative

    def moment(self, s: Formula, order: int) -> Formula:
        return Moment(sp.Lambda(self.variable, (self.q0, self.q1)), self.pieces, s, order)

    def _log_ratio_range(self, reach: int) -> arb:
        logs = [(q1 / q0).log() for piece in self.pieces for q0, q1, _ in self._probe(piece, reach)]
        return reduce(arb.max, logs) - reduce(arb.min, logs)

    def _cuts(self, points: list[Formula]) -> list[Formula]:
        """The ends of the support and every point inside it where a density may not be smooth."""
        both: Formula = sp.Tuple(self.q0, self.q1)
        y = self.variable
        switches = [f.args[0] for f in both.atoms(sp.Abs, sp.sign, sp.Heaviside)]
        switches += [r.lhs - r.rhs for r in both.atoms(sp.core.relational.Relational)]
        switches += [a - b for f in both.atoms(sp.Min, sp.Max) for a, b in pairwise(f.args)]
        for switch in switches:
            zeros = sp.solveset(switch, y, sp.S.Reals)
            points += list(zeros) if isinstance(zeros, sp.FiniteSet) else []
        low, high = self.support
        inside = {p for p in [*points, sp.S.Zero] if sign(p - low) > 0 and sign(high - p) > 0}
        return [low, *sorted(inside, key=cmp_to_key(lambda a, b: sign(a - b))), high]

    def _occupied(self, cuts: list[Formula]) -> Formula:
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

    def _probe(self, piece: Formula, reach: int = 20) -> list[tuple[arb, arb, arb]]:
        """(q0, q1, y) at points that come within exp(-reach) of the ends, middle ones first."""
        with working_precision(4 * PROBE_BITS):
            steps = sorted(range(-8 * reach, 8 * reach), key=abs)
            return [self.at(piece, arb(i + 0.37) / 8)[:3] for i in steps]
