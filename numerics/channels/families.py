"""The built-in families of channels, and the table that finds the family of any channel."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp
from flint import arb
from numpy.typing import NDArray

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
from ...theory.channels.base import Formula, HasSignals
from ...theory.channels.density_closed_forms import KernelChannel
from ...theory.errors import quoted
from ...theory.exact.balls import enclose, sign, to_float
from ...theory.exact.precision import working_precision
from ..core.arrays import MAX_COUNT, Floats
from . import exact_tails
from .channel_walks import CountWalk, FormulaWalk, LetterWalk, WaitWalk
from .family import ChannelT, Family
from .walks import Walk

if TYPE_CHECKING:
    from .sums import Sampler

_LARGEST_COEFFICIENT = 1e100
_DENSITY_BITS = 400


class _BuiltIn(Family[ChannelT]):
    """A family that computes log L itself, to within the rounding of doubles."""

    rounding_note = None

    def check_readable(self) -> None:
        pass


class _Linear(_BuiltIn[ChannelT], ABC):
    """A family in which log L = slope * signal + shift."""

    @abstractmethod
    def _coefficients(self) -> tuple[Formula, Formula]:
        """The exact slope and shift."""

    def _is_possible(self, signals: Floats) -> NDArray[np.bool_]:
        return np.isfinite(signals)

    @cached_property
    def _line(self) -> list[float]:
        return [to_float(coefficient) for coefficient in self._coefficients()]

    @cached_property
    def _parameters(self) -> Floats:
        return np.array([to_float(parameter) for parameter in self.channel.parameters])

    def check_readable(self) -> None:
        slope, shift = map(abs, self._line)
        if slope <= 1 / _LARGEST_COEFFICIENT or max(slope, shift) >= _LARGEST_COEFFICIENT:
            raise InputError(
                f"the parameters of {quoted(self.channel)} are too extreme for signals"
            )

    def log_ratios(self, signals: Floats) -> tuple[Floats, Floats]:
        slope, shift = self._line
        y = np.where(self._is_possible(signals), signals, np.nan)
        with np.errstate(over="ignore"):
            return slope * y + shift, abs(slope * y) + abs(shift)


class Normal(_Linear[Gaussian]):
    possible_values = "finite numbers"

    def _coefficients(self) -> tuple[Formula, Formula]:
        mean0, mean1, sigma = self.channel.parameters
        slope = (mean1 - mean0) / sigma**2
        return slope, -slope * (mean0 + mean1) / 2

    def sampler(self) -> "Sampler":
        from .sums import NormalSums

        return NormalSums(self.channel)

    def draw(self, rng: np.random.Generator, affected: NDArray[np.bool_]) -> Floats:
        mean0, mean1, sigma = self._parameters
        return rng.normal(np.where(affected, mean1, mean0), sigma)

    def lower_tail(self, m: int, level: Formula) -> Callable[[], arb]:
        return exact_tails.gaussian(self.channel, m, level)

    def walk(self) -> Walk:
        return FormulaWalk(self.channel, is_normal=True)


class Counts(_Linear[Poisson]):
    possible_values = "whole numbers from 0 up"

    def _coefficients(self) -> tuple[Formula, Formula]:
        return self.channel.slope, self.channel.shift

    def _is_possible(self, signals: Floats) -> NDArray[np.bool_]:
        return _is_count(signals)

    def sampler(self) -> "Sampler":
        from .sums import CountSums

        return CountSums(self.channel)

    def draw(self, rng: np.random.Generator, affected: NDArray[np.bool_]) -> Floats:
        from .draws import poisson

        if self._parameters.max() > MAX_COUNT:
            raise InputError("Poisson counts are drawn for means up to 1e15")
        return poisson(rng, self._parameters[affected.astype(int)]).astype(float)

    def lower_tail(self, m: int, level: Formula) -> Callable[[], arb]:
        return exact_tails.poisson(self.channel, m, level)

    def walk(self) -> Walk:
        return CountWalk(self.channel)


class Waits(_Linear[Exponential]):
    possible_values = "numbers from 0 up"

    def _coefficients(self) -> tuple[Formula, Formula]:
        return self.channel.slope, self.channel.shift

    def _is_possible(self, signals: Floats) -> NDArray[np.bool_]:
        return np.isfinite(signals) & (signals >= 0)

    def sampler(self) -> "Sampler":
        from .sums import WaitSums

        return WaitSums(self.channel)

    def draw(self, rng: np.random.Generator, affected: NDArray[np.bool_]) -> Floats:
        return rng.exponential(1 / self._parameters[affected.astype(int)])

    def lower_tail(self, m: int, level: Formula) -> Callable[[], arb]:
        return exact_tails.exponential(self.channel, m, level)

    def walk(self) -> Walk:
        return WaitWalk(self.channel)


class Letters(_BuiltIn[Discrete]):
    """A finite alphabet, whose signals are numbered from 0."""

    def __init__(self, channel: Discrete) -> None:
        super().__init__(channel)
        self._letters = list(zip(channel.q0, channel.q1, strict=True))
        last = len(self._letters) - 1
        self.possible_values = f"the signals 0 to {last}, where their probability is not 0"

    @cached_property
    def _logs(self) -> Floats:
        return np.array(
            [to_float(sp.log(q1 / q0)) if sign(q0) else math.nan for q0, q1 in self._letters]
        )

    def sampler(self) -> "Sampler":
        from .sums import LetterSums

        return LetterSums(self.channel)

    def log_ratios(self, signals: Floats) -> tuple[Floats, Floats]:
        possible = _is_count(signals) & (signals < len(self._logs))
        letters = np.where(possible, signals, 0).astype(int)
        logs = np.where(possible, self._logs[letters], np.nan)
        return logs, abs(logs)

    def draw(self, rng: np.random.Generator, affected: NDArray[np.bool_]) -> Floats:
        uniform = rng.random(len(affected))
        before, after = (
            np.searchsorted(np.cumsum([to_float(p) for p in law[:-1]]), uniform, "right")
            for law in (self.channel.q0, self.channel.q1)
        )
        letters = np.where(affected, after, before)
        return np.where(letters < len(self._logs), letters, np.nan)

    def lower_tail(self, m: int, level: Formula) -> Callable[[], arb]:
        if self.channel.spacing is None:
            return exact_tails.any_alphabet(self.channel, m, level)
        return exact_tails.evenly_spaced(self.channel, m, level)

    def walk(self) -> Walk:
        atoms = self.channel.atoms
        return LetterWalk([(enclose(atom.log_ratio), enclose(atom.q0)) for atom in atoms])


class Tests(Letters):
    """Tests that are negative or positive. A third letter is the test that was not taken."""

    reads_test_results = True

    def __init__(self, channel: Discrete) -> None:
        super().__init__(channel)
        self._letters = self._letters[:2]
        self.possible_values = "1 or positive, and 0 or negative"


class Kernels(Family[KernelChannel]):
    """A scipy.stats pair that is normal, gamma-type or beta after a change of variable."""

    def sampler(self) -> "Sampler":
        from .density_samplers import KernelSampler

        return KernelSampler(self.channel.kernel)

    def check_readable(self) -> None:
        pass  # Its psi is derived from the laws themselves, so the two cannot disagree.


class TypedDensities(_BuiltIn[Densities]):
    possible_values = "numbers at which both densities are positive"

    def sampler(self) -> "Sampler":
        from .density_samplers import density_sampler

        return density_sampler(self.channel)

    def log_ratios(self, signals: Floats) -> tuple[Floats, Floats]:
        distinct, which = np.unique(signals, return_inverse=True)
        logs = np.array([self._log_ratio(y) for y in distinct.tolist()])[which]
        return logs, abs(logs)

    def draw(self, rng: np.random.Generator, affected: NDArray[np.bool_]) -> Floats:
        raise InputError(
            "single signals cannot be drawn from Densities; give the channel as a pair of "
            "scipy.stats distributions"
        )

    def _log_ratio(self, y: float) -> float:
        channel = self.channel
        low, high = channel.support
        if not (math.isfinite(y) and low <= y <= high):
            return math.nan
        with working_precision(_DENSITY_BITS):
            q0, q1 = (enclose(q, {channel.variable: arb(y)}) for q in channel.parameters)
            return float((q1 / q0).log()) if q0 > 0 and q1 > 0 else math.nan


FAMILIES: dict[type[Channel], type[Family[Any]]] = {
    Gaussian: Normal,
    Poisson: Counts,
    Exponential: Waits,
    Discrete: Letters,
    Bernoulli: Tests,
    NoisyTesting: Tests,
    Densities: TypedDensities,
    KernelChannel: Kernels,
    Channel: Family,
}
"""A channel has the family of the nearest of its classes that is listed here."""


def family_of(channel: Channel) -> Family[Any]:
    """The numerical methods for a channel whose parameters are numbers."""
    nearest = next(kind for kind in type(channel).__mro__ if kind in FAMILIES)
    return FAMILIES[nearest](channel)


def sampling_family_of(channel: Channel) -> Family[Any]:
    """The same for a simulation, which must not ignore methods that the user has written."""
    return Family(channel) if _has_own_signal_methods(channel) else family_of(channel)


def signal_family_of(channel: Channel) -> Family[Any]:
    """The same for single signals. A channel's own `sample` and `log_ratio` come first."""
    family = sampling_family_of(channel)
    overridden = isinstance(family, _BuiltIn) and isinstance(channel, HasSignals)
    return Family(channel) if overridden else family


@lru_cache(maxsize=4)
def walks_of(channel: Channel) -> tuple[Walk, Walk]:
    """The walks of log X_v and of Z_vu."""
    walk = family_of(channel).walk()
    return walk, walk.pair()


def _has_own_signal_methods(channel: Channel) -> bool:
    own = (kind for kind in type(channel).__mro__ if not kind.__module__.startswith("cascadelab."))
    return any(name in vars(kind) for kind in own for name in ("sample", "log_ratio"))


def _is_count(signals: Floats) -> NDArray[np.bool_]:
    return np.isfinite(signals) & (signals >= 0) & (signals == np.floor(signals))
