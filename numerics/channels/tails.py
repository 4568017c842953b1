"""The exact lower tail of the log-likelihood ratio Z_vu, beside Lemma 7.4's bound.

Under source v, Z_vu(t) is a sum of m = f_vu(t) independent copies of log L(A) - log L(B), with A
from Q1 and B from Q0. The lemma bounds P(Z <= (D - x) m) by exp(-I(x) m).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sympy as sp
from flint import arb

from ...theory import Channel, Evidence, InputError
from ...theory.channels.base import Formula
from ...theory.exact.decimals import Scalar
from ...theory.exact.formula import number
from ...theory.exact.inputs import whole_number
from ..core.digits import MAX_DIGITS, Value, certify, decimals, digit_count
from ..core.results import Result, Table, short
from ..inputs.spellings import ChannelLike, as_channel
from .exact_tails import NoExactTail


@dataclass(frozen=True, repr=False)
class Tail(Result):
    """P(Z_vu <= (D - x) m) and its bound. Where `exact` is None, `reason` says why."""

    channel: Channel
    signals: int
    x: Formula
    exact: Value | None
    bound: Value
    reason: str | None = None

    def tables(self) -> list[Table]:
        exact = (
            (self.exact.evidence, self.exact) if self.exact else (Evidence.UNDECIDED, self.reason)
        )
        rows = [("exact", *exact), ("Lemma 7.4: exp(-I(x) m)", self.bound.evidence, self.bound)]
        title = f"P(Z_vu <= (D - x) m) at m = f_vu(t) = {short(self.signals)} and x = {self.x}"
        return [Table(title, ("tail", "known", "value"), rows)]

    def _data(self) -> dict[str, Any]:
        evidence = self.exact.evidence if self.exact else Evidence.UNDECIDED
        return {
            "signals": self.signals,
            "x": self.x,
            "exact": self.exact,
            "bound": self.bound,
            "reason": self.reason,
            "evidence": {"exact": evidence, "bound": self.bound.evidence},
        }


def tail(
    channel: ChannelLike, signals: Scalar, x: Scalar | None = None, digits: Scalar = 15
) -> Tail:
    """Compute the chance that Z_vu is at most (D - x) m, and Lemma 7.4's bound on it.

    Parameters
    ----------
    channel
        A spelling, a `Channel`, or a pair of frozen scipy.stats distributions.
    signals
        The number m of terms in Z_vu.
    x
        How far the mean of the terms falls short of D. The default is theta.
    digits
        The number of significant digits.

    Returns
    -------
    Tail

    Examples
    --------
    >>> tail("gaussian:0,1", 100, digits=3).exact
    0.000203  [verified]
    """
    law, m = as_channel(channel), whole_number(signals, "the number of signals", 1, 10**100)
    if law.symbols:
        raise InputError("a tail needs numbers for the channel's parameters")
    digits = min(digit_count(digits), law.most_digits or MAX_DIGITS)
    shortfall = law.theta if x is None else number(x, "x")
    rate = law.I_theta if x is None else law.I(shortfall)
    bound = certify(sp.S.Zero if rate == sp.oo else sp.exp(-m * rate, evaluate=False), digits)
    try:
        probability = lower_tail(law, m, (law.D - shortfall) * m)
    except NoExactTail as reason:
        return Tail(law, m, shortfall, None, bound, str(reason))
    (decimal,) = decimals(lambda: [probability()], digits, lambda: "the tail")
    return Tail(law, m, shortfall, Value(decimal, Evidence.VERIFIED), bound)


def lower_tail(channel: Channel, m: int, level: Formula) -> Callable[[], arb]:
    """A function that encloses P(Z <= level) at the working precision."""
    from .families import family_of  # It loads NumPy, which the constants do not need.

    return family_of(channel).lower_tail(m, level)
