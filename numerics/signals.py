"""Draws of log L, summed over any number of independent signals in one go, exactly in law."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..theory import Channel, Discrete, Exponential, Gaussian, InputError, Poisson
from ..theory.balls import to_float
from .geometry import MAX_COUNT, Floats

Draw = Callable[[np.random.Generator, bool, int, int], Floats]
"""draw(rng, affected, count, size): `size` independent sums of `count` copies of log L."""

# Between these, doubles hold the differences between log-likelihoods to nine digits or more.
MIN_DIVERGENCE, MAX_DIVERGENCE = 1e-9, 1e6
_MAX_TABLE = 2_000
_GUIDE = 2_048


def sampler(channel: Channel) -> Draw:
    """The sampler of a channel whose parameters are numbers."""
    if channel.symbols:
        raise InputError("a simulation needs numbers for the channel's parameters")
    if not isinstance(channel, Discrete | Gaussian | Poisson | Exponential):
        raise InputError("a user's own densities cannot be simulated; use a named channel")
    if not MIN_DIVERGENCE <= to_float(channel.D) <= MAX_DIVERGENCE:
        raise InputError(
            f"a simulation needs D between {MIN_DIVERGENCE:g} and {MAX_DIVERGENCE:g}, "
            f"and {channel} is too {'weak' if to_float(channel.D) < 1 else 'strong'}"
        )
    if isinstance(channel, Discrete):
        return _discrete(channel)
    if isinstance(channel, Gaussian):
        return _gaussian(to_float(channel.D))
    return _poisson(channel) if isinstance(channel, Poisson) else _exponential(channel)


def _gaussian(variance: float) -> Draw:
    def draw(rng: np.random.Generator, affected: bool, count: int, size: int) -> Floats:
        mean = count * variance / 2
        return rng.normal(mean if affected else -mean, np.sqrt(count * variance), size)

    return draw


def _poisson(channel: Poisson) -> Draw:
    slope, shift, *rates = map(to_float, (channel.slope, channel.shift, *channel.parameters))

    def draw(rng: np.random.Generator, affected: bool, count: int, size: int) -> Floats:
        if count * rates[affected] > MAX_COUNT:
            raise InputError(f"a simulation's Poisson counts must stay below {MAX_COUNT:.0e}")
        return slope * rng.poisson(count * rates[affected], size) + count * shift

    return draw


def _exponential(channel: Exponential) -> Draw:
    shift = to_float(channel.shift)
    slopes = [to_float(channel.slope / rate) for rate in channel.parameters]

    def draw(rng: np.random.Generator, affected: bool, count: int, size: int) -> Floats:
        return slopes[affected] * rng.standard_gamma(count, size) + count * shift

    return draw


def _discrete(channel: Discrete) -> Draw:
    logs = np.array([to_float(atom.log_ratio) for atom in channel.atoms])
    laws = np.array([[to_float(atom.q0), to_float(atom.q1)] for atom in channel.atoms]).T.copy()
    resolution = 1e-12 * np.abs(logs).min(where=logs != 0, initial=np.inf)

    @cache
    def law_of_sum(affected: bool, count: int) -> tuple[Floats, Floats] | None:
        """The values and probabilities of a sum, while they are few enough to tabulate."""
        if count == 1:
            return logs, laws[int(affected)]
        left, right = law_of_sum(affected, count // 2), law_of_sum(affected, (count + 1) // 2)
        if left is None or right is None or len(left[0]) * len(right[0]) > 50 * _MAX_TABLE:
            return None
        values = np.add.outer(left[0], right[0]).ravel()
        _, first, group = np.unique(np.rint(values / resolution), True, True)
        masses = np.bincount(group, np.outer(left[1], right[1]).ravel()).astype(float)
        return (values[first], masses) if len(first) <= _MAX_TABLE else None

    @cache
    def table(affected: bool, count: int) -> tuple[Floats, Floats, NDArray[np.intp]] | None:
        if (law := law_of_sum(affected, count)) is None:
            return None
        cdf = np.cumsum(law[1])
        cdf /= cdf[-1]
        return law[0], cdf, np.searchsorted(cdf, np.arange(_GUIDE) / _GUIDE, side="right")

    def draw(rng: np.random.Generator, affected: bool, count: int, size: int) -> Floats:
        if (found := table(affected, count)) is not None:
            return _invert(rng.random(size), *found)
        return rng.multinomial(count, laws[int(affected)], size).astype(float) @ logs

    return draw


@njit(cache=True, nogil=True)
def _invert(uniforms: Floats, values: Floats, cdf: Floats, guide: NDArray[np.intp]) -> Floats:
    """Replace each uniform by its quantile. The guide starts the search next to the answer."""
    for i, u in enumerate(uniforms):
        atom = guide[int(u * len(guide))]
        while cdf[atom] <= u:
            atom += 1
        uniforms[i] = values[atom]
    return uniforms
