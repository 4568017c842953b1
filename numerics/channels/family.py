"""Everything that the numerical code needs to know about one family of channels."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np
from flint import arb
from numpy.typing import NDArray

from ...theory import Channel, InputError
from ...theory.channels.base import Formula, HasSignals
from ..core.arrays import Floats
from .channel_walks import FormulaWalk
from .exact_tails import NoExactTail
from .walks import Walk

if TYPE_CHECKING:
    from .sums import Sampler

ChannelT = TypeVar("ChannelT", bound=Channel)

_ASSUMED_ERROR = 1e-12
_SIZE_OF_ASSUMED_ERROR = _ASSUMED_ERROR * 2**52 / 8  # `Locator` allows 8 roundings of a size.


class Family(Generic[ChannelT]):
    """The numerical methods for one channel whose parameters are numbers.

    The defaults serve any channel. They use its psi for the walk, and its own `sample` and
    `log_ratio` methods for the signals. A subclass overrides what it can do faster or exactly, and
    is listed in `families.FAMILIES`. Samplers are imported on use, since they load numba.
    """

    possible_values = "the signals at which its log L is finite"
    """The signals that the channel can give, in words for an error message."""
    reads_test_results = False
    """Whether words such as "positive" and "negative" stand for the signals 1 and 0."""
    rounding_note: str | None = (
        f"That takes the channel's own log L to be right to {_ASSUMED_ERROR:g} (1 + |log L|)."
    )
    """What the bound on the rounding of a posterior assumes about `log_ratios`, if anything."""

    def __init__(self, channel: ChannelT) -> None:
        self.channel = channel

    def sampler(self) -> "Sampler":
        """Draws of sums of log L, for a simulation."""
        from .own_signals import OwnSampler

        return OwnSampler(self.channel, self._own_signals("a simulation"))

    def check_readable(self) -> None:
        """Raise InputError if this channel's observed signals cannot be read."""
        from .own_signals import check_against_psi

        check_against_psi(self.channel, self._own_signals("reading or drawing signals"))

    def log_ratios(self, signals: Floats) -> tuple[Floats, Floats]:
        """log L, or NaN for an impossible signal; and the size that its error is relative to."""
        logs, finite = np.full(len(signals), np.nan), np.isfinite(signals)
        with np.errstate(all="ignore"):
            logs[finite] = self._own_signals("reading").log_ratio(signals[finite].astype(float))
        logs[np.isinf(logs)] = np.nan
        return logs, _SIZE_OF_ASSUMED_ERROR * (1 + abs(logs))

    def draw(self, rng: np.random.Generator, affected: NDArray[np.bool_]) -> Floats:
        """One signal for each entry: from Q1 where it is true, and from Q0 elsewhere."""
        own, signals = self._own_signals("drawing signals"), np.empty(len(affected))
        for law, chosen in ((False, ~affected), (True, affected)):
            if count := int(chosen.sum()):
                signals[chosen] = own.sample(rng, law, count)
        return signals

    def lower_tail(self, m: int, level: Formula) -> Callable[[], arb]:
        """A function that encloses P(Z_vu <= level) for m signals, at the working precision."""
        raise NoExactTail("the law of a sum of log L is not known for this channel")

    def walk(self) -> Walk:
        """The walk of log L, for the finite-n bounds."""
        return FormulaWalk(self.channel)

    def _own_signals(self, purpose: str) -> HasSignals:
        if isinstance(self.channel, HasSignals):
            return self.channel
        methods = {"sample": "sample(rng, affected, size)", "log_ratio": "log_ratio(signals)"}
        lacking = [form for name, form in methods.items() if not hasattr(self.channel, name)]
        state = "gives only psi" if len(lacking) == len(methods) else "is incomplete"
        raise InputError(
            f"the channel {self.channel} {state}, and {purpose} needs its signals; define "
            f"{' and '.join(lacking)} in its class"
        )
