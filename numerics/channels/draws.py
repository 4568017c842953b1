"""Bulk draws from a finite law and from the normal law. They are most of a simulation's time.

NumPy spends a whole 64-bit word and a function call on each draw. These kernels step its SFC64
generator in registers, from a state that the caller's generator supplies, and spend as few as four
bits on a draw. A draw that those bits leave open takes more, so no law is rounded.
"""

import math
from typing import Any

import numpy as np
from numba import float64, int64, njit, uint64
from numpy.typing import NDArray

from ..core.arrays import Floats, Scores

_SLOTS = 1 << 16
_OPEN = _SLOTS - 1  # marks a slot that more than one atom shares
_MOST_PACKED_ATOMS = 5
_LAYERS = 1024
_LARGEST_PLAIN_COUNT = 10**9
_State = tuple[Any, Any, Any, Any]


class FiniteLaw:
    """Draws from a law with fewer than 65,535 atoms, by inverting its distribution function."""

    def __init__(self, values: NDArray, masses: Floats) -> None:
        self._packed = None
        if values.dtype == np.int16 and len(values) <= _MOST_PACKED_ATOMS:
            # Four small integers fill one word, which is then one draw from the product law.
            fours = np.indices((len(values),) * 4).reshape(4, -1).T
            words = np.ascontiguousarray(values[fours]).view(np.uint64).ravel()
            self._packed = FiniteLaw(words, masses[fours].prod(axis=1))
        self._values = _as_words(values)
        ends = np.cumsum(masses)
        self._ends = ends = ends / ends[-1] * _SLOTS
        slots = np.diff(np.ceil(ends), prepend=0).astype(np.int64)
        self._atom_of = np.repeat(np.arange(len(values), dtype=np.uint16), slots)
        self._atom_of[ends[ends % 1 > 0].astype(np.int64)] = _OPEN

    def fill(self, rng: np.random.Generator, out: NDArray) -> None:
        if self._packed is not None:
            whole = len(out) // 4 * 4
            self._packed.fill(rng, out[:whole].view(np.uint64))
            out = out[whole:]
        if len(out):
            state = rng.bit_generator.random_raw(4)
            _invert(state, self._atom_of, self._ends, self._values, _as_words(out))


def fill_normal(rng: np.random.Generator, mean: float, deviation: float, out: Scores) -> None:
    _ziggurat(rng.bit_generator.random_raw(4), _EDGES, mean, deviation, out)


def poisson(rng: np.random.Generator, means: Floats) -> NDArray[np.int64]:
    """A Poisson count for each mean. NumPy's own lose their law to rounding when it is huge."""
    huge = means > _LARGEST_PLAIN_COUNT
    if not huge.any():
        return rng.poisson(means)
    # Wait for the first arrivals of a Poisson process, and count the rest in the time that is left.
    # They are so few that they come late with a chance below 1e-32.
    first = np.where(huge, means - 12 * np.sqrt(means), 0).astype(np.int64)
    return first + rng.poisson(means - rng.standard_gamma(first))


def multinomial(rng: np.random.Generator, count: int, law: Floats, size: int) -> NDArray[np.int64]:
    """How often each letter comes up in `count` draws, with one row for each of `size` repeats.

    NumPy works with 1 - p, which loses a rare letter's chance to rounding when the count is huge.
    """
    if count <= _LARGEST_PLAIN_COUNT:
        return rng.multinomial(count, law, size)
    found, left = np.empty((size, len(law)), np.int64), np.full(size, count)
    rarest_first = np.argsort(law)
    for i, letter in enumerate(rarest_first):
        chance = law[letter] / law[rarest_first[i:]].sum()
        # Poisson's law differs from the binomial one by less than the chance.
        is_rare = chance < 1 / _LARGEST_PLAIN_COUNT
        found[:, letter] = rng.poisson(left * chance) if is_rare else rng.binomial(left, chance)
        left -= found[:, letter]
    return found


def _as_words(array: NDArray) -> NDArray:
    """Inversion only copies bits, so doubles and packed integers can share one compiled kernel."""
    return array.view(np.uint64) if array.dtype == np.float64 else array


@njit(cache=True, nogil=True)
def _word(state: _State) -> tuple[int, _State]:
    """One step of SFC64."""
    a, b, c, counter = state
    word = a + b + counter
    turned = (c << uint64(24)) | (c >> uint64(40))
    return word, (b ^ (b >> uint64(11)), c + (c << uint64(3)), turned + word, counter + uint64(1))


@njit(cache=True, nogil=True)
def _uniform(state: _State) -> tuple[float, _State]:
    word, state = _word(state)
    return int64(word >> uint64(11)) * 2.0**-53, state


@njit(cache=True, nogil=True)
def _invert(seed: NDArray, atom_of: NDArray, ends: Floats, values: NDArray, out: NDArray) -> None:
    state, word = (seed[0], seed[1], seed[2], seed[3]), uint64(0)
    for i in range(len(out)):
        if i % 4 == 0:
            word, state = _word(state)
        slot, word = word & uint64(_SLOTS - 1), word >> uint64(16)
        atom = uint64(atom_of[slot])
        if atom == _OPEN:
            within, state = _uniform(state)
            atom = uint64(np.searchsorted(ends[:-1], float64(slot) + within, side="right"))
        out[i] = values[atom]


def _ziggurat_edges() -> Floats:
    """The widths of the layers of equal area under exp(-x^2/2). The lowest holds the tail."""
    r = 4.0388498461095045  # the tail's start for which the top layer ends at 0
    area = r * math.exp(-r * r / 2) + math.sqrt(math.pi / 2) * math.erfc(r / math.sqrt(2))
    edges = [area * math.exp(r * r / 2), r]
    while len(edges) < _LAYERS:
        edges.append(math.sqrt(-2 * math.log(math.exp(-(edges[-1] ** 2) / 2) + area / edges[-1])))
    return np.array([*edges, 0.0])


_EDGES = _ziggurat_edges()


@njit(cache=True, nogil=True)
def _ziggurat(seed: NDArray, edges: Floats, mean: float, deviation: float, out: Floats) -> None:
    state = (seed[0], seed[1], seed[2], seed[3])
    for i in range(len(out)):
        while True:
            word, state = _word(state)
            layer = word & uint64(_LAYERS - 1)
            wide, narrow = edges[layer], edges[layer + uint64(1)]
            x = ((int64(word) >> 11) + 0.5) * 2.0**-52 * wide
            if abs(x) < narrow:
                break
            u, state = _uniform(state)
            if layer == 0:
                while True:
                    v, state = _uniform(state)
                    excess = -math.log(1 - u) / narrow
                    if excess * excess < -2 * math.log(1 - v):
                        break
                    u, state = _uniform(state)
                x = math.copysign(narrow + excess, x)
                break
            low, high = math.exp(-wide * wide / 2), math.exp(-narrow * narrow / 2)
            if low + u * (high - low) < math.exp(-x * x / 2):
                break
        out[i] = mean + deviation * x
