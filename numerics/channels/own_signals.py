"""Channels that draw and evaluate their own signals, by the methods `sample` and `log_ratio`."""

import math

import numpy as np

from ...theory import Channel, InputError
from ...theory.channels.base import HasSignals
from ...theory.exact.balls import to_float
from ..core.arrays import Floats
from .sums import OneByOne

_CHECKED_GROUPS, _GROUP_SIZE = 5, 4_000
_STANDARD_ERRORS = 6


class OwnSampler(OneByOne):
    """Draws each signal, and then evaluates its log L."""

    def __init__(self, channel: Channel, signals: HasSignals) -> None:
        check_against_psi(channel, signals)
        self._signals = signals

    def _draw(self, rng: np.random.Generator, affected: bool, size: int) -> Floats:
        return _drawn_log_ratios(self._signals, rng, affected, size)


def check_against_psi(channel: Channel, signals: HasSignals) -> None:
    """Refuse a channel whose draws plainly contradict its psi, as when log L has the wrong sign.

    The mean of L^(1/2) under Q0, and that of L^(-1/2) under Q1, are both exp(psi(1/2)). Both have
    the second moment 1, so their standard error is known however heavy the tails are.
    """
    distance = to_float(channel.bhattacharyya)
    expected, variance = math.exp(-distance), -math.expm1(-2 * distance)
    rng = np.random.default_rng(0)
    for affected, exponent in ((False, 0.5), (True, -0.5)):
        logs = _drawn_log_ratios(signals, rng, affected, _CHECKED_GROUPS * _GROUP_SIZE)
        with np.errstate(over="ignore"):
            # The median of several means is not moved by one rare, huge value.
            found = np.median(np.exp(exponent * logs).reshape(_CHECKED_GROUPS, -1).mean(axis=1))
        if abs(found - expected) > _STANDARD_ERRORS * math.sqrt(variance / _GROUP_SIZE):
            raise InputError(
                f"the methods sample and log_ratio of {channel} do not agree with its psi: under "
                f"Q{affected:d} the mean of L^{exponent} is about {found:.4g}, and psi(1/2) makes "
                f"it {expected:.4g}"
            )


def _drawn_log_ratios(
    channel: HasSignals, rng: np.random.Generator, affected: bool, size: int
) -> Floats:
    signals = np.asarray(channel.sample(rng, affected, size), float)
    if signals.shape != (size,):
        raise InputError(f"the method sample of {channel} must return `size` numbers in one array")
    with np.errstate(all="ignore"):
        logs = np.asarray(channel.log_ratio(signals), float)
    if logs.shape != (size,):
        raise InputError(f"the method log_ratio of {channel} must return a number for each signal")
    if not (finite := np.isfinite(logs)).all():
        raise InputError(
            f"{channel} drew the signal {signals[finite.argmin()]:g} from Q{affected:d}, but its "
            "log L there is not a finite number"
        )
    return logs
