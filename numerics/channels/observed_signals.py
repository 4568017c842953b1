"""Signals as they are observed: which values a channel can give, their log L, and draws of them."""

import math
from typing import Any

import numpy as np
import sympy as sp
from flint import arb

from ...theory import (
    Bernoulli,
    Channel,
    Densities,
    Discrete,
    Exponential,
    Gaussian,
    InputError,
    NoisyTesting,
    Poisson,
)
from ...theory.errors import quoted
from ...theory.exact.balls import enclose, sign, to_float
from ...theory.exact.precision import working_precision
from ..core.arrays import Floats
from .draws import poisson

_UNTESTED = {
    *("", "na", "n/a", "#n/a", "nan", "<na>", "none", "null", "x", "\u00d7", "?", "unknown"),
    *("untested", "not tested", "not done", "missing", "pending"),
    *("inconclusive", "indeterminate", "equivocal", "invalid", "void"),
}
_POSITIVE = "1, 1.0, positive, pos, +, +ve, true, t, yes, y, detected, reactive, present, infected"
_NEGATIVE = (
    "0, 0.0, negative, neg, -, -ve, false, f, no, n, not detected, undetected, non detected, "
    "non reactive, nonreactive, not reactive, absent, not infected, uninfected, healthy"
)
OUTCOMES: dict[str, float] = {
    word: value
    for words, value in ((_POSITIVE, 1.0), (_NEGATIVE, 0.0))
    for word in words.split(", ")
}
"""The usual words for a test's result, in lower case."""


class Readings:
    """A channel's signals as doubles. NaN is a vertex that was not tested."""

    def __init__(self, channel: Channel) -> None:
        if channel.symbols:
            raise InputError("observed signals need numbers for the channel's parameters")
        self.channel, self._binary = channel, isinstance(channel, NoisyTesting | Bernoulli)
        if isinstance(channel, Discrete):
            # The testing channel's third letter is the test that was not taken.
            letters = list(zip(channel.q0, channel.q1, strict=True))[: 2 if self._binary else None]
            self._logs = np.array(
                [to_float(sp.log(q1 / q0)) if sign(q0) else math.nan for q0, q1 in letters]
            )
            self.values = f"the signals 0 to {len(letters) - 1}, where their probability is not 0"
            if self._binary:
                self.values = "1 or positive, and 0 or negative"
        elif isinstance(channel, Gaussian):
            slope = (channel.mean1 - channel.mean0) / channel.sigma**2
            self._line = to_float(slope), to_float(-slope * (channel.mean0 + channel.mean1) / 2)
            self.values = "finite numbers"
        elif isinstance(channel, Poisson | Exponential):
            self._line = to_float(channel.slope), to_float(channel.shift)
            self.values = f"{'whole ' * isinstance(channel, Poisson)}numbers from 0 up"
        elif isinstance(channel, Densities):
            self.values = "numbers at which both densities are positive"
        else:
            raise InputError(f"{channel} has no signals to read; give it as Discrete or Densities")
        line = getattr(self, "_line", (1, 0))
        if not (1e-100 < abs(line[0]) < 1e100 and abs(line[1]) < 1e100):
            raise InputError(f"the parameters of {quoted(channel)} are too extreme for signals")

    def numbers(self, values: Any) -> Floats:
        """Infinity stands for what is no number at all."""
        if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
            return values.astype(float)
        return np.fromiter(map(self._number, values), float, len(values))

    def log_ratios(self, y: Floats) -> tuple[Floats, Floats]:
        """log L, or NaN where y is impossible; and a size that its rounding is relative to."""
        channel, possible = self.channel, np.isfinite(y)
        if isinstance(channel, Discrete | Poisson | Exponential):
            possible &= y >= 0
        if isinstance(channel, Discrete | Poisson):
            possible &= y == np.floor(y)
        if isinstance(channel, Discrete):
            possible &= y < len(self._logs)
            logs = np.where(possible, self._logs[np.where(possible, y, 0).astype(int)], np.nan)
        elif isinstance(channel, Densities):
            distinct, which = np.unique(y, return_inverse=True)
            logs = np.array([_log_ratio(channel, value) for value in distinct.tolist()])[which]
        else:
            (slope, shift), y = self._line, np.where(possible, y, np.nan)
            with np.errstate(over="ignore"):
                return slope * y + shift, abs(slope * y) + abs(shift)
        return logs, abs(logs)

    def impossible(self, value: object) -> str:
        return f"{value} is impossible under {self.channel}, which gives {self.values}"

    def draw(self, rng: np.random.Generator, affected: Any) -> Floats:
        """One signal for each entry: from Q1 where it is true, and from Q0 elsewhere."""
        channel, which = self.channel, affected.astype(int)
        if isinstance(channel, Discrete):
            laws = [np.cumsum(list(map(to_float, law[:-1]))) for law in (channel.q0, channel.q1)]
            uniform = rng.random(len(which))
            letters = np.choose(which, [np.searchsorted(law, uniform, "right") for law in laws])
            return np.where(letters < len(self._logs), letters, np.nan)
        if isinstance(channel, Densities):
            raise InputError("single signals are drawn from the named channels only")
        numbers = np.array(list(map(to_float, channel.parameters)))
        if isinstance(channel, Gaussian):
            return rng.normal(numbers[which], numbers[2])
        if isinstance(channel, Exponential):
            return rng.exponential(1 / numbers[which])
        if numbers.max() > 10**15:
            raise InputError("Poisson counts are drawn for means up to 1e15")
        return poisson(rng, numbers[which]).astype(float)

    def _number(self, value: Any) -> float:
        word = str(value).strip().lower().replace("\u2212", "-")
        if word[:1].isalpha():  # not_detected, non-reactive
            word = " ".join(word.replace("_", " ").replace("-", " ").split())
        if word in _UNTESTED:
            return math.nan
        if self._binary and word in OUTCOMES:
            return OUTCOMES[word]
        try:
            return float(word if isinstance(value, str) else value)
        except (TypeError, ValueError, OverflowError):
            return math.inf


def _log_ratio(channel: Densities, y: float) -> float:
    low, high = channel.support
    if not (math.isfinite(y) and low <= y <= high):
        return math.nan
    with working_precision(400):
        q0, q1 = (enclose(q, {channel.variable: arb(y)}) for q in channel.parameters)
        return float((q1 / q0).log()) if q0 > 0 and q1 > 0 else math.nan
