"""The sampler that a simulation uses for a channel."""

from functools import lru_cache

from ...theory import Channel, InputError
from ...theory.exact.balls import to_float
from ...theory.exact.quadrature import resolved
from .families import sampling_family_of
from .sums import Sampler

# Between these, doubles hold the differences between log-likelihoods to nine digits or more.
MIN_DIVERGENCE, MAX_DIVERGENCE = 1e-9, 1e6


@lru_cache(maxsize=4)
def sampler(channel: Channel) -> Sampler:
    """The sampler of a channel whose parameters are numbers."""
    if channel.symbols:
        raise InputError("a simulation needs numbers for the channel's parameters")
    # An infinite D comes from rare huge values, and then the Bhattacharyya distance sets the scale.
    strength = to_float(resolved(channel.D if channel.has_rate_function else channel.bhattacharyya))
    if not MIN_DIVERGENCE <= strength <= MAX_DIVERGENCE:
        raise InputError(
            f"a simulation needs D between {MIN_DIVERGENCE:g} and {MAX_DIVERGENCE:g}, "
            f"and {channel} is too {'weak' if strength < 1 else 'strong'}"
        )
    return sampling_family_of(channel).sampler()
