"""Proved bounds on the walk S_m, a sum of m independent copies of log L.

Everything that the finite-n bounds need is one function, the overlap of the two laws at a level y:

    E_1 min(1, exp(y - S_m))  =  P_1(S_m < y) + exp(y) P_0(S_m >= y).

P_s is the law under which each step is tilted by L^s, so P_0 is Q0 and P_1 is Q1. Under a tilt that
centres S_m on y, Berry and Esseen's inequality bounds the overlap from both sides, however far out
y is. A subclass that knows the exact tails sharpens that. All results are exact numbers.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from flint import arb

NEGLIGIBLE = 1e-9
_WORTH_EXACT = 1e-4
_BERRY_ESSEEN = "0.4748"  # Shevtsova's constant for identically distributed terms

Cumulants = tuple[arb, arb, arb, arb]
"""psi(s), and its first, second and fourth derivatives."""


class Tilt(NamedTuple):
    """One step under P_s."""

    s: float
    psi: arb
    mean: arb
    variance: arb
    roughness: arb
    """The distribution function of S_m is within roughness / sqrt(m) of the normal one."""


class Errors(NamedTuple):
    """Upper bounds on a test's chance of a miss, its priced false alarms, and their sum."""

    miss: arb
    alarm: arb
    total: arb


def least(*balls: arb) -> arb:
    """An upper bound on a number that is below each of these. A NaN is ignored."""
    return min((ball.upper() for ball in balls if ball.is_finite()), default=arb.pos_inf())


def most(*balls: arb) -> arb:
    """A lower bound on a number that is above 0 and each of these."""
    return max([arb(0), *(ball.lower() for ball in balls if ball.is_finite())])


class Walk(ABC):
    """The sums S_m for one law of steps. A subclass gives the cumulants of one step."""

    is_normal = False
    finest_tilt = 2.0**-40
    """A search for a tilt stops once its interval is this short."""

    def __init__(self) -> None:
        self._tilts: dict[float, Tilt] = {}

    @abstractmethod
    def cumulants(self, s: float) -> Cumulants:
        """The cumulants of one step under P_s, or NaN where psi(s) is infinite."""

    def exact(self, m: int, y: arb, s: float, *, above: bool) -> arb | None:
        """Enclose P_s(S_m >= y) or P_s(S_m < y) for an exact y, if that is affordable."""
        return None

    def pair(self) -> "Walk":
        """The walk of Z_vu, whose steps are log L(A) - log L(B), with A from Q1 and B from Q0."""
        return Pair(self)

    def tilt(self, s: float) -> Tilt:
        if s not in self._tilts:
            psi, mean, variance, fourth = self.cumulants(s)
            # Cauchy and Schwarz bound the third absolute moment by the second and the fourth.
            roughness = arb(_BERRY_ESSEEN) * (3 + fourth / (variance * variance)).sqrt()
            self._tilts[s] = Tilt(s, psi, mean, variance, arb(0) if self.is_normal else roughness)
        return self._tilts[s]

    def search(self, m: int, too_far: Callable[[Tilt], bool], low: float, high: float) -> Tilt:
        """Bisect until the exponent is nearly at its best. Any tilt gives a valid bound."""
        while True:
            tilt = self.tilt((low + high) / 2)
            slack = m * (high - low) * (self.tilt(high).mean - self.tilt(low).mean)
            if high - low <= self.finest_tilt or slack < 0.25:
                return tilt
            low, high = (low, tilt.s) if too_far(tilt) else (tilt.s, high)

    def errors(self, m: int, y: arb, s: float = 1.0) -> Errors:
        """Bound P_1(S_m < y), and E_1[exp(s (y - S_m)); S_m >= y] for an s from 0 to 1."""
        tilt = self._centred(m, y, 1 - s, 1)
        chernoff = least(self._chernoff_factor(m, y, tilt), arb(1))
        if chernoff < NEGLIGIBLE:
            return Errors(chernoff, chernoff, chernoff)
        found = [Errors(chernoff, chernoff, chernoff)]
        if chernoff > _WORTH_EXACT and (exact := self._exact_sides(m, y, s)) is not None:
            found.append(Errors(*exact, exact[0] + exact[1]))
            if all(map(_is_sharp, exact)):
                return Errors(*map(least, *found))
        for t in (tilt, self.tilt(1.0)):
            factor, slack = self._chernoff_factor(m, y, t), t.roughness / arb(m).sqrt()
            below, above = _normal_sides(m, y, t, 1 - t.s, s - 1 + t.s)
            # Each function has total variation 2, or 1 where one side of it is flat.
            variations = (1, 2, 1) if t.s == 1 else (2, 2, 2)
            sides = zip((below, above, below + above), variations, strict=True)
            found.append(Errors(*(factor * (side + k * slack) for side, k in sides)))
        return Errors(*map(least, *found))

    def overlap(self, m: int, y: arb, enough: float = NEGLIGIBLE) -> arb:
        """A lower bound on the overlap, which may be 0 where the overlap is below `enough`."""
        y = y.lower()
        tilt, source = self._centred(m, y, 0, 1), self.tilt(1.0)
        if (factor := self._chernoff_factor(m, y, tilt)) < enough:
            return arb(0)
        found = []
        if y > m * source.mean:  # (1 - exp(-x))^+ <= exp(r x) for every r >= 0
            found.append(1 - self._chernoff_factor(m, y, self._centred(m, y, 1, 9)))
            if found[-1] > 1 - NEGLIGIBLE:
                return most(*found)
        if (exact := self._exact_sides(m, y, 1.0)) is not None:
            found.append(most(exact[0]) + most(exact[1]))
            if _is_sharp(exact[0] + exact[1]):
                return most(*found)
        found.append(sum(_normal_sides(m, y, source, 0, 1), -source.roughness / arb(m).sqrt()))
        if self.is_normal and _is_sharp(found[-1]):
            return most(*found)
        # Cauchy and Schwarz: the mean of sqrt(X)^2 is that of min(X, b) max(X, b) / b.
        found.append((2 * m * self.tilt(0.5).psi).exp() / (1 + (-y).exp()))
        r, slack = 1 - tilt.s, 2 * tilt.roughness / arb(m).sqrt()
        found.append(factor * sum(_normal_sides(m, y, tilt, r, tilt.s), -slack))
        if 0 < r < 1 and not self.is_normal:
            # Far out, keep just the window in which the integrand is at least exp(-drop).
            mean, scale = m * tilt.mean - y, (2 * m * tilt.variance).sqrt()
            for drop in map(arb, (1, 2, 4, 8, 32, 256)):
                window = ((drop / tilt.s - mean) / scale).erf() + ((drop / r + mean) / scale).erf()
                found.append(factor * (-drop).exp() * (window / 2 - slack))
        return most(*found)

    def _centred(self, m: int, y: arb, low: float, high: float) -> Tilt:
        """A tilt from `low` to `high` under which the mean of S_m is near y."""
        if high == 1 and y >= m * self.tilt(1.0).mean:
            return self.tilt(1.0)
        # Searching all of 0 to 1 lets calls share their tilts.
        tilt = self.search(m, lambda t: not m * t.mean < y, float(math.floor(low)), high)
        return tilt if tilt.s >= low else self.tilt(low)

    def _chernoff_factor(self, m: int, y: arb, tilt: Tilt) -> arb:
        """Chernoff's bound: dP_1/dP_s where S_m = y."""
        return ((1 - tilt.s) * y + m * tilt.psi).exp()

    def _exact_sides(self, m: int, y: arb, s: float) -> tuple[arb, arb] | None:
        below = self.exact(m, y, 1.0, above=False)
        above = None if below is None else self.exact(m, y, 1 - s, above=True)
        if below is None or above is None:
            return None
        return below, above * (s * y + (0 if s == 1 else m * self.tilt(1 - s).psi)).exp()


class Pair(Walk):
    """The walk of Z_vu, whose cumulants follow from those of a single step."""

    def __init__(self, single: Walk) -> None:
        super().__init__()
        self.single, self.is_normal, self.finest_tilt = single, single.is_normal, single.finest_tilt

    def cumulants(self, s: float) -> Cumulants:
        a, b = self.single.cumulants(s), self.single.cumulants(1 - s)
        return a[0] + b[0], a[1] - b[1], a[2] + b[2], a[3] + b[3]


def _is_sharp(ball: arb) -> bool:
    """Whether an enclosure is so narrow that no other bound could improve on it."""
    return ball.rel_accuracy_bits() > 30


def _normal_sides(m: int, y: arb, tilt: Tilt, rise: float, fall: float) -> tuple[arb, arb]:
    """E[exp(rise x); x < 0] and E[exp(-fall x); x > 0], if x = S_m - y were normal."""
    mean, variance = m * tilt.mean - y, m * tilt.variance
    scale = (2 * variance).sqrt()

    def side(rate: float, mean: arb) -> arb:
        shift = rate * variance
        return (rate * (mean + shift / 2)).exp() * ((mean + shift) / scale).erfc() / 2

    return side(rise, mean), side(fall, -mean)
