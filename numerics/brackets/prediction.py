"""What the theory suggests for the Bayes rule's stopping time at a given n.

None of these is a bound at that n, so each is undecided as a statement about the stopping time.
"""

import math
from dataclasses import dataclass
from typing import Any

import sympy as sp

from ...theory import Channel, Evidence, InputError, Lattice, RegularTree, Topology
from ...theory.exact.balls import to_float
from ...theory.exact.decimals import Scalar
from ...theory.exact.quadrature import resolved
from ...theory.series.inverse import Inverse
from ..core.digits import certify
from .problem import Size


@dataclass(frozen=True)
class Prediction:
    """F(coefficient * log n), or without a coefficient, the scale of F(log n)."""

    key: str
    label: str
    meaning: str
    F: Inverse
    coefficient: Any = None
    evidence: Evidence = Evidence.UNDECIDED

    def at(self, n: Scalar | Size) -> Any:
        """The exact integer, or the scale to four certified digits."""
        log_n = (n if isinstance(n, Size) else Size.read(n)).log
        if self.coefficient is None:
            return certify(self._scale(log_n), 4)
        return self.F(self.coefficient * log_n)

    def data(self, n: Scalar | Size) -> dict[str, Any]:
        known = {"evidence": self.evidence, "meaning": self.meaning}
        return {"formula": self.label, "value": self.at(n), **known}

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

    def _scale(self, log_n: Any) -> Any:
        """F's leading term at log n. A power's constant is not the theorem's, so it is dropped."""
        lead = self.F.sequence.lead
        return log_n ** (1 / lead.degree) if lead.rate == 1 else sp.log(log_n) / sp.log(lead.rate)


def predictions(topology: Topology, channel: Channel) -> list[Prediction]:
    """The predictions for a topology and a channel without symbols."""
    F, basis = topology.F, ", from a fitted f" * bool(topology.f.fit)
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
