"""The walk of each kind of channel, with its exact tails where those are affordable."""

import math
from functools import cache, lru_cache
from itertools import accumulate, product

import numpy as np
import sympy as sp
from flint import arb, arb_poly, ctx

from ...theory import Channel, Evidence, Exponential, Poisson, Undecided
from ...theory.exact.balls import enclose, sign
from ...theory.exact.precision import working_precision
from ..core.arrays import Floats
from . import exact_tails
from .walks import Cumulants, Pair, Walk

_LONGEST_TABLE, _FINEST_GRID = 4096, 100
_SHORT_TABLE = 32
# No product underflows, and all that is dropped is far below one rounding of a trusted sum.
_DROPPED, _SMALLEST_TRUSTED = 1e-150, 1e-110
_MOST_PAIRED_LETTERS = 12
_LARGEST_SHAPE = 20_000
_MOST_PAIR_TERMS = 300
_QUADRATURE_BITS = 40
_CACHED_TAILS = 4096


class FormulaWalk(Walk):
    """The walk of any channel, from the derivatives of its psi."""

    def __init__(self, channel: Channel, *, is_normal: bool = False) -> None:
        super().__init__()
        self.channel, self.is_normal = channel, is_normal
        self._s, self._bits = sp.Dummy("s", real=True), ctx.prec
        psi = channel.finite_psi(self._s)
        self._derivatives = [psi.diff(self._s, order) for order in (0, 1, 2, 4)]
        if channel.evidence is Evidence.UNDECIDED:  # Each new tilt costs five integrals.
            self.finest_tilt, self._bits = 2.0**-5, _QUADRATURE_BITS
        self._cumulants = cache(self._evaluate)

    def cumulants(self, s: float) -> Cumulants:
        return self._cumulants(s)

    def _evaluate(self, s: float) -> Cumulants:
        try:
            if 0 <= s <= 1 or self.channel.has_moment(sp.Rational(s)):
                with working_precision(self._bits):
                    at = {self._s: arb(s)}
                    psi, mean, variance, fourth = (enclose(d, at) for d in self._derivatives)
                    return psi, mean, variance, fourth
        except Undecided:
            pass
        return arb.nan(), arb.nan(), arb.nan(), arb.nan()


class _ArrivalWalk(FormulaWalk):
    """S_m is linear in a Poisson count, or in the time of the m-th arrival."""

    def __init__(self, channel: Poisson | Exponential) -> None:
        super().__init__(channel)
        self.slope, self.shift = enclose(channel.slope), enclose(channel.shift)
        self.rates = [enclose(rate) for rate in channel.parameters]

    def _edge(self, m: int, y: arb, above: bool) -> tuple[arb, bool]:
        """The sum of m signals at which S_m = y, and whether the wanted tail has larger sums."""
        return (y - m * self.shift) / self.slope, above == (self.slope > 0)


class WaitWalk(_ArrivalWalk):
    """The walk of the exponential channel."""

    def __init__(self, channel: Exponential) -> None:
        super().__init__(channel)
        self._waits = channel

    def exact(self, m: int, y: arb, s: float, *, above: bool) -> arb | None:
        before, after = self.rates
        edge, larger = self._edge(m, y, above)
        return _gamma_tail(m, edge * (before + s * (after - before)), larger)

    def pair(self) -> Walk:
        return _WaitPair(self, self._waits)


class CountWalk(_ArrivalWalk):
    """The walk of the Poisson channel."""

    def __init__(self, channel: Poisson) -> None:
        super().__init__(channel)
        self._counts = channel
        self._count_tail = lru_cache(_CACHED_TAILS)(self._sum_counts)

    def exact(self, m: int, y: arb, s: float, *, above: bool) -> arb | None:
        edge, larger = self._edge(m, y, above)
        if (count := edge.ceil().unique_fmpz()) is None or edge.contains(count):
            return None
        return self._count_tail(m, int(count), s, larger)

    def _sum_counts(self, m: int, count: int, s: float, larger: bool) -> arb | None:
        # There are at least `count` arrivals when the last of them comes early.
        return _gamma_tail(count, m * self.rates[0] * (s * self.slope).exp(), not larger)

    def pair(self) -> Walk:
        return _CountPair(self, self._counts)


def _is_error_of_a_test(s: float, above: bool) -> bool:
    """Whether this is the lower tail under P_1, or its mirror image, the upper tail under P_0."""
    return (s, above) in ((1, False), (0, True))


class _WaitPair(Pair):
    def __init__(self, single: WaitWalk, channel: Exponential) -> None:
        super().__init__(single)
        self._below = lru_cache(_CACHED_TAILS)(
            lambda m, level: exact_tails.exponential(channel, m, level)()
        )

    def exact(self, m: int, y: arb, s: float, *, above: bool) -> arb | None:
        if not _is_error_of_a_test(s, above) or m >= _MOST_PAIR_TERMS:
            return None
        mantissa, exponent = map(int, y.man_exp())
        level = mantissa * sp.Integer(2) ** exponent
        return self._below(m, -level if above else level)


class _CountPair(Pair):
    def __init__(self, single: CountWalk, channel: Poisson) -> None:
        super().__init__(single)
        self._below = lru_cache(_CACHED_TAILS)(
            lambda m, level: exact_tails.poisson(channel, m, level)()
        )
        self._spacing = abs(single.slope)
        self._exact_spacing = channel.slope * sign(channel.slope)
        low, high = sorted(single.rates, key=arb.mid)
        self._lead = lru_cache(_CACHED_TAILS)(
            lambda m, most: _lead_at_most(most, m * low, m * high)
        )
        self._terms_each = low + high

    def exact(self, m: int, y: arb, s: float, *, above: bool) -> arb | None:
        if not _is_error_of_a_test(s, above) or not m * self._terms_each < _MOST_PAIR_TERMS:
            return None
        count = (y / self._spacing).ceil().unique_fmpz()
        if count is None or abs(count) > _MOST_PAIR_TERMS:
            return None
        most = -int(count) if above else int(count) - 1
        if (chance := self._lead(m, most)) is not None:
            return chance
        # Any level between the same two atoms will do.
        level = (int(count) - sp.S.Half) * self._exact_spacing
        return self._below(m, -level if above else level)


def _lead_at_most(most: int, small: arb, large: arb) -> arb | None:
    """P(A - B <= most) in doubles, where A and B are Poisson with means below 300."""
    # By Bernstein's inequality, the chance of a longer count is below exp(-300).
    j = np.arange(1, float(large) + 30 * math.sqrt(float(large)) + 202).astype(int)
    a, b = (np.append(float((-x).exp()), float(x) / j).cumprod() for x in (large, small))
    at_most = np.append(0, a.cumsum())
    chance = float(b @ at_most[np.clip(np.arange(len(b)) + most + 1, 0, len(a))])
    return arb(chance, chance * len(a) * 2.0**-48) if chance > _SMALLEST_TRUSTED else None


def _gamma_tail(shape: int, x: arb, upper: bool) -> arb | None:
    """The chance that a gamma variable is above x, or below it, to a small relative error."""
    if shape <= 0 or x <= 0:
        return arb(upper == (shape > 0))
    if shape > _LARGEST_SHAPE or x.rel_accuracy_bits() < 54:
        return None
    # Sum the smaller Poisson tail outwards from its first term. FLINT's own can take a second.
    late, count, near = x > shape, 8 * math.isqrt(shape) + 40, float(x)
    if late:
        j, ratios = shape - 1, np.arange(shape - 1, max(shape - 1 - count, -1), -1) / near
    else:
        j, ratios = shape, near / np.arange(shape + 1, shape + 1 + count)
    terms = ratios.cumprod()
    # The ratios fall, so a geometric series bounds the rest. All terms are positive, and each of
    # them adds under 8 rounding errors of 2^-53, counting that of x.
    total, rest = 1 + float(terms.sum()), 2 * float(terms[-1] / (1 - ratios[-1]))
    tail = arb(total, rest + total * count * 2.0**-50)
    tail *= (j * x.log() - x - arb(j + 1).lgamma()).exp()
    return tail if upper == late else 1 - tail


class LetterWalk(Walk):
    """On a grid, the law of S_m is a power of a polynomial.

    The grid fits exactly where the atoms are evenly spaced. Otherwise each misses it by a known
    amount, and the tails are enclosed by the worst case of all m misses.
    """

    def __init__(self, atoms: list[tuple[arb, arb]]) -> None:
        """Each atom is a value of log L and its probability under Q0."""
        super().__init__()
        self.logs, self.masses = zip(*atoms, strict=True)
        self._lowest = min(self.logs, key=arb.mid)
        self._span = max(self.logs, key=arb.mid) - self._lowest
        self._places = np.array([float((x - self._lowest) / self._span) for x in self.logs])
        self._grid = cache(self._fit_grid)
        self._table = lru_cache(maxsize=256)(self._tabulate)
        self._power = lru_cache(maxsize=1024)(self._convolve)

    def cumulants(self, s: float) -> Cumulants:
        total, law = self._law(s)
        mean = sum((p * x for p, x in zip(law, self.logs, strict=True)), arb(0))
        squares = [(x - mean) * (x - mean) for x in self.logs]
        second = sum((p * d for p, d in zip(law, squares, strict=True)), arb(0))
        fourth = sum((p * d * d for p, d in zip(law, squares, strict=True)), arb(0))
        return total.log(), mean, second, fourth - 3 * second * second

    def pair(self) -> Walk:
        if len(self.logs) > _MOST_PAIRED_LETTERS:
            return super().pair()
        atoms = list(zip(self.logs, self.masses, strict=True))
        return LetterWalk([(a - b, p * q * b.exp()) for (a, p), (b, q) in product(atoms, atoms)])

    def exact(self, m: int, y: arb, s: float, *, above: bool) -> arb | None:
        if m > _LONGEST_TABLE:
            return None
        steps, spacing, misses = self._grid(min(_LONGEST_TABLE // m, _FINEST_GRID))
        if m * misses.rad() ** 2 > self.tilt(1.0).variance / 16:
            return None
        edge = ((y - m * (self._lowest + misses)) / spacing).min(m * max(steps) + 1).max(0)
        low, high = (math.ceil(float(end.ceil())) for end in (edge.lower(), edge.upper()))
        ends = max(low, 0), min(high, m * max(steps) + 1)
        if m > _SHORT_TABLE:
            # In roundings: each factor brings those of its masses, and each of at most 24
            # products and the last sum one for each of its terms.
            error = m * (len(steps) + 2 + 64 * (max(steps) + 1)) * 2.0**-53
            law = self._power(steps, m, s)
            sums = [float((law[k:] if above else law[:k]).sum()) for k in ends]
            if min(sums) > _SMALLEST_TRUSTED:
                return arb.union(*(arb(chance, 2 * error * chance) for chance in sums))
        return arb.union(*(self._table(steps, m, s)[above][k] for k in ends))

    def _law(self, s: float) -> tuple[arb, list[arb]]:
        weights = [p * (s * x).exp() for p, x in zip(self.masses, self.logs, strict=True)]
        total = sum(weights, arb(0))
        return total, [weight / total for weight in weights]

    def _fit_grid(self, most: int) -> tuple[tuple[int, ...], arb, arb]:
        """The best grid of at most this many steps: each atom's point, the spacing, the misses."""
        sizes = np.arange(1, most + 1)[:, None]
        errors = np.ptp(self._places - np.rint(self._places * sizes) / sizes, axis=1)
        size = 1 + int(np.maximum(errors, 1e-14).argmin())
        steps, spacing = tuple(round(size * float(p)) for p in self._places), self._span / size
        misses = arb(0)
        for x, step in zip(self.logs, steps, strict=True):
            misses = misses.union(x - self._lowest - step * spacing)
        return steps, spacing, misses

    def _convolve(self, steps: tuple[int, ...], m: int, s: float) -> Floats:
        """The law of m steps in doubles. Nothing is subtracted, so every error is relative."""
        if m == 1:
            law = np.bincount(steps, [float(p) for p in self._law(s)[1]]).astype(float)
        else:
            halves = [self._power(steps, k, s) for k in (m // 2, m - m // 2)]
            first = sum(int((half > 0).argmax()) for half in halves)
            a, b = map(np.trim_zeros, halves)
            middle, law = np.convolve(a, b), np.zeros(m * max(steps) + 1)
            law[first : first + len(middle)] = middle
        law[law < _DROPPED] = 0
        return law

    def _tabulate(self, steps: tuple[int, ...], m: int, s: float) -> tuple[list[arb], list[arb]]:
        """The chance of fewer than k steps of the grid, and of at least k."""
        one = arb_poly()
        for step, p in zip(steps, self._law(s)[1], strict=True):
            one[step] += p
        law, zero = (one**m).coeffs(), arb(0)
        return list(accumulate(law, initial=zero)), list(accumulate(law[::-1], initial=zero))[::-1]
