"""Draws of log L, summed over any number of independent signals in one go, exactly in law."""

import math
from abc import ABC, abstractmethod

import numpy as np

from ...theory import Discrete, Exponential, Gaussian, InputError, Poisson
from ...theory.exact.balls import sign, to_float
from ..core.arrays import MAX_COUNT, Floats, Scores
from .draws import FiniteLaw, fill_normal, multinomial, poisson

_BLOCK = 1 << 18  # the number of single draws that are held at once
_MOST_ATOMS = 2_000
_MOST_STEPS = 16  # Values of log L up to this multiple of the least are drawn as integers.
_LARGEST_TABULATED_MEAN = 500
_NEGLIGIBLE = 1e-30  # far below the rounding of the other probabilities


class Sampler(ABC):
    """Draws of sums of log L for one channel."""

    unit = 1.0
    """A draw times this unit is the sum of log L."""
    largest_step: float = math.inf
    """If finite, every draw of one signal is an integer of at most this size."""
    sums_at_once = True
    """False if a sum of m signals costs m draws."""
    caveat: str | None = None
    """A note for the result, if the draws are not exact in law."""

    @abstractmethod
    def fill(self, rng: np.random.Generator, affected: bool, count: int, out: Scores) -> None:
        """Fill a flat array with independent sums of `count` copies of log L."""


class OneByOne(Sampler):
    """A sampler that knows no law for a sum, and so adds up single draws."""

    sums_at_once = False

    @abstractmethod
    def _draw(self, rng: np.random.Generator, affected: bool, size: int) -> Floats:
        """Draw log L for `size` single signals."""

    def fill(self, rng: np.random.Generator, affected: bool, count: int, out: Scores) -> None:
        out[:] = 0
        layers = _BLOCK // (len(out) + 1) + 1
        for done in range(0, count if len(out) else 0, layers):
            size = min(layers, count - done) * len(out)
            out += self._draw(rng, affected, size).reshape(-1, len(out)).sum(axis=0)


class NormalSums(Sampler):
    """For the Gaussian channel, a sum of log L is normal."""

    def __init__(self, channel: Gaussian) -> None:
        self.variance = to_float(channel.D)

    def fill(self, rng: np.random.Generator, affected: bool, count: int, out: Scores) -> None:
        variance = count * self.variance
        fill_normal(rng, variance / 2 if affected else -variance / 2, math.sqrt(variance), out)


class WaitSums(Sampler):
    """For the exponential channel, a sum of log L is linear in a gamma variable."""

    def __init__(self, channel: Exponential) -> None:
        self.shift = to_float(channel.shift)
        self.slopes = [to_float(channel.slope / rate) for rate in channel.parameters]

    def fill(self, rng: np.random.Generator, affected: bool, count: int, out: Scores) -> None:
        rng.standard_gamma(count, out=out)
        out *= self.slopes[affected]
        out += count * self.shift


class _Tabulated(Sampler):
    """Sums come from a table of their law while that is short, and from NumPy after that."""

    def __init__(self) -> None:
        self._tables: dict[tuple[bool, int, np.dtype], FiniteLaw | None] = {}

    @abstractmethod
    def _law(self, affected: bool, count: int) -> tuple[Floats, Floats] | None:
        """The values and probabilities of a sum, or None if they are too many."""

    @abstractmethod
    def _draw(self, rng: np.random.Generator, affected: bool, count: int, size: int) -> Floats:
        """Draw `size` sums of `count` copies of log L, without a table."""

    def fill(self, rng: np.random.Generator, affected: bool, count: int, out: Scores) -> None:
        if (key := (affected, count, out.dtype)) not in self._tables:
            law = self._law(affected, count)
            self._tables[key] = None if law is None else FiniteLaw(law[0].astype(out.dtype), law[1])
        if table := self._tables[key]:
            table.fill(rng, out)
        else:
            out[:] = self._draw(rng, affected, count, len(out))


class CountSums(_Tabulated):
    """For the Poisson channel, a sum of log L is linear in a Poisson count."""

    def __init__(self, channel: Poisson) -> None:
        super().__init__()
        numbers = (channel.slope, channel.shift, *channel.parameters)
        self.slope, self.shift, *self.rates = map(to_float, numbers)

    def _law(self, affected: bool, count: int) -> tuple[Floats, Floats] | None:
        if not _NEGLIGIBLE < (mean := count * self.rates[affected]) < _LARGEST_TABULATED_MEAN:
            return None
        k = np.arange(int(2 * mean) + 100)
        return self.slope * k + count * self.shift, np.cumprod(np.r_[1, mean / k[1:]])

    def _draw(self, rng: np.random.Generator, affected: bool, count: int, size: int) -> Floats:
        if count * self.rates[affected] > MAX_COUNT:
            raise InputError(f"a simulation's Poisson counts must stay below {MAX_COUNT:.0e}")
        counts = poisson(rng, np.full(size, count * self.rates[affected]))
        return self.slope * counts + count * self.shift


class LetterSums(_Tabulated):
    """On a finite alphabet, a sum of log L depends only on how often each letter comes up."""

    def __init__(self, channel: Discrete) -> None:
        super().__init__()
        atoms = channel.atoms
        self.logs = np.array([to_float(atom.log_ratio) for atom in atoms])
        self.laws = np.array([[to_float(atom.q0), to_float(atom.q1)] for atom in atoms]).T.copy()
        least = int(np.where(self.logs != 0, np.abs(self.logs), np.inf).argmin())
        steps = np.rint(self.logs / self.logs[least])
        if np.abs(steps).max() <= _MOST_STEPS and all(
            sign(atom.ratio - atoms[least].ratio ** int(step)) == 0
            for atom, step in zip(atoms, steps, strict=True)
        ):
            self.unit, self.largest_step = abs(self.logs[least]), np.abs(steps).max()
            self.logs = np.rint(self.logs / self.unit)
        self._resolution = 1e-12 * abs(self.logs[least])
        self._sums: dict[tuple[bool, int], tuple[Floats, Floats] | None] = {}

    def _law(self, affected: bool, count: int) -> tuple[Floats, Floats] | None:
        if count == 1:
            return self.logs, self.laws[int(affected)]
        if (affected, count) not in self._sums:
            left, right = self._law(affected, count // 2), self._law(affected, (count + 1) // 2)
            self._sums[affected, count] = left and right and self._convolved(left, right)
        return self._sums[affected, count]

    def _convolved(
        self, left: tuple[Floats, Floats], right: tuple[Floats, Floats]
    ) -> tuple[Floats, Floats] | None:
        if len(left[0]) * len(right[0]) > 50 * _MOST_ATOMS:
            return None
        values = np.add.outer(left[0], right[0]).ravel()
        _, first, group = np.unique(
            np.rint(values / self._resolution), return_index=True, return_inverse=True
        )
        masses = np.bincount(group, np.outer(left[1], right[1]).ravel()).astype(float)
        kept = masses > _NEGLIGIBLE
        return (values[first][kept], masses[kept]) if kept.sum() <= _MOST_ATOMS else None

    def _draw(self, rng: np.random.Generator, affected: bool, count: int, size: int) -> Floats:
        return np.einsum("ij,j", multinomial(rng, count, self.laws[int(affected)], size), self.logs)
