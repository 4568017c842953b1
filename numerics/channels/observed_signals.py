"""Signals as they are observed: which values a channel can give, and their log L."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from ...theory import (
    Channel,
    InputError,
)
from ..core.arrays import Floats
from .families import signal_family_of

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
        self.channel, self.family = channel, signal_family_of(channel)
        self.family.check_readable()

    def numbers(self, values: Collection[object]) -> Floats:
        """The values as doubles: NaN for an untested vertex, and infinity for a non-number."""
        if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
            return values.astype(float)
        return np.fromiter(map(self._number, values), float, len(values))

    def log_ratios(self, y: Floats) -> tuple[Floats, Floats]:
        """log L, or NaN where y is impossible; and the size that its error is relative to."""
        return self.family.log_ratios(y)

    def impossible(self, value: object) -> str:
        """The message for a value that the channel cannot give."""
        possible = self.family.possible_values
        return f"{value} is impossible under {self.channel}, which gives {possible}"

    def _number(self, value: Any) -> float:
        word = str(value).strip().lower().replace("\u2212", "-")
        if word[:1].isalpha():  # not_detected, non-reactive
            word = " ".join(word.replace("_", " ").replace("-", " ").split())
        if word in _UNTESTED:
            return math.nan
        if self.family.reads_test_results and word in OUTCOMES:
            return OUTCOMES[word]
        try:
            return float(word if isinstance(value, str) else value)
        except (TypeError, ValueError, OverflowError):
            return math.inf
