"""What the theory suggests for the Bayes rule's stopping time at a given n.

None of these is a bound at that n, so each is undecided as a statement about the stopping time.
"""

import math
from dataclasses import dataclass
from typing import Any

import sympy as sp

from ...theory import Channel, Evidence, InputError, Lattice, RegularTree, Topology
from ...theory.channels.base import Formula
from ...theory.exact.balls import to_float
from ...theory.exact.decimals import Scalar
from ...theory.exact.quadrature import resolved
from ...theory.series.inverse import Inverse
from ..core.digits import Value, certify
from .problem import Size


@dataclass(frozen=True)
class Prediction:
    """The time F(coefficient * log n). With no coefficient, it is the leading term of F(log n)."""

    key: str
    label: str
    meaning: str
    F: Inverse
    coefficient: Formula | None = None
    evidence: Evidence = Evidence.UNDECIDED

    def at(self, n: Scalar | Size) -> int | Value:
        """The time as an exact integer, or the leading term to four certified digits."""
        log_n = (n if isinstance(n, Size) else Size.read(n)).log
        if self.coefficient is None:
            return certify(self._scale(log_n), 4)
        return self.F(self.coefficient * log_n)

    def data(self, n: Scalar | Size) -> dict[str, Any]:
        """The prediction at this n, as it appears in JSON."""
        return {
            "formula": self.label,
            "value": self.at(n),
            "evidence": self.evidence,
            "meaning": self.meaning,
        }

    def curve(self, log_ns: list[float]) -> list[float]:
        """Floats at each value of log n, for a plot."""
        if self.coefficient is None:
            lead, log_rate = self.F.sequence.lead, math.log(to_float(self.F.sequence.lead.rate))
            return [
                math.log(L) / log_rate if log_rate else L ** (1 / int(lead.degree)) for L in log_ns
            ]
        coefficient = to_float(self.coefficient)
        if coefficient > 1e250:
            raise InputError("this channel's stopping times are too large to plot")
        return [float(self.F(math.ceil(coefficient * log_n))) for log_n in log_ns]

    def _scale(self, log_n: Formula) -> Formula:
        """F's leading term at log n. The theorem gives no constant for a power, so none is used."""
        lead = self.F.sequence.lead
        return log_n ** (1 / lead.degree) if lead.rate == 1 else sp.log(log_n) / sp.log(lead.rate)


def predictions(topology: Topology, channel: Channel) -> list[Prediction]:
    """The predictions for a topology and a channel without symbols."""
    F = topology.F
    basis = ", from a fitted f" if topology.f.fit else ""
    if topology.f.known is not None:
        return []
    refined = Prediction(
        "refined", "F(log n / KL(Q1||Q0))", f"heuristic{basis}", F, 1 / channel.kl_10
    )
    if not isinstance(topology, RegularTree | Lattice):
        lead = F.sequence.lead
        rate = certify(lead.rate, 4)
        scale = f"(log n)^(1/{lead.degree})" if lead.rate == 1 else f"log log n / log {rate}"
        return [refined, Prediction("first_order", scale, f"Conjecture 3.7's order{basis}", F)]
    if isinstance(topology, RegularTree):
        scale, sense = f"log log n / log {topology.degree - 1}", "first-order term"
        a1, a1_name = channel.a1(topology.degree), "a_1"
    else:
        scale, sense = f"(log n)^(1/{F.sequence.lead.degree})", "order, no constant"
        a1, a1_name = channel.a1_prime, "a_1'"
    found = [
        refined,
        Prediction("first_order", scale, f"Theorem 3.5's {sense}", F),
        Prediction("early", f"F({a1_name} log n)", "Lemma 5.2: too early, for large n", F, a1),
        Prediction("late", "F(a_2 log n)", "Lemma 5.3: late enough, for large n", F, channel.a2),
    ]
    # An infinite lambda makes a_1 vanish, and Lemma 5.2 with it.
    return [p for p in found if p.key != "early" or resolved(a1) != 0]
