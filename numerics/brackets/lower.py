"""What no procedure can beat. docs/bounds.md derives each inequality.

A curve maps some times t to a lower bound on P(T > t), or on P(T + error > t), for a uniform
source. It holds for every earlier time too.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from flint import arb

from ..channels.walks import NEGLIGIBLE, most
from .problem import Problem, maximum, telling_times

Curve = dict[int, arb]

_NO_CROWD = 1e-5
"""The chance that the distant candidates weigh less than their bound."""
_SURE = 1 - 10 * NEGLIGIBLE


class _Block(NamedTuple):
    """The outcomes with T in a run of times that ends at `t`, and an error of at most `radius`."""

    t: int
    radius: int


def mean_at_least(curve: Curve, h: Callable[[int], int] = int) -> arb:
    """A lower bound on the mean of an increasing h, from the curve."""
    total, before = arb(h(0)), -1
    for t, chance in curve.items():
        total, before = total + chance * (h(t + 1) - h(before + 1)), t
    return most(total)


class Converse:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._crowd = cache(self._weigh_crowd)

    def bayes(self) -> arb:
        """A lower bound on the optimal Bayes value."""
        plain = mean_at_least(self._cost_curve(None))
        # A procedure whose mean error is above this costs more than this.
        error = (1.5 * plain + 1).upper()
        return most(plain, error.min(mean_at_least(self._cost_curve(error))))

    def minimax(self, alpha: arb) -> tuple[arb, Curve]:
        """The same for the minimax value, and the curve of T for a mean error of at most alpha."""
        curve = _sampled(lambda t: self._still_running(t, alpha))
        return most(mean_at_least(curve), mean_at_least(self._cost_curve(alpha)) - alpha), curve

    def _cost_curve(self, error: arb | None) -> Curve:
        def beyond(c: int) -> arb:
            best = self._escapes([_Block(c, c)], error)
            # Late stops leave little room for error, so they pass a higher threshold.
            lag = 1
            while lag <= c and best < _SURE:
                blocks = [_Block(c - lag, c), _Block(c, lag - 1)]
                if (chance := self._escapes(blocks, error)) <= best > 0 or self._hopeless(c, error):
                    break
                best, lag = max(best, chance), 3 * lag
            return best

        return _sampled(beyond, self.problem.rough)

    def _hopeless(self, c: int, error: arb | None) -> bool:
        return self._escapes([_Block(c, 0)], error) == 0

    def _still_running(self, t: int, alpha: arb) -> arb:
        best = self._neighbours_confused(t, alpha)
        for error in (None, alpha):
            # Markov's inequality: the error is K or more with a chance of at most alpha / K.
            K = int(float(alpha)) + 1
            while best < 1 - 1e-7 and (escape := self._escapes([_Block(t, K - 1)], error)) > best:
                best = most(best, escape - alpha / K)
                if alpha / K < NEGLIGIBLE:
                    break
                K *= 2 if K < 64 else 8
        return best

    def _neighbours_confused(self, t: int, alpha: arb) -> arb:
        """P(T > t), since by then the source must be told from a neighbour."""
        if not alpha < 0.5:
            return arb(0)
        signals, pair = self.problem.largest_f1(t), self.problem.pair
        room = -alpha.log()
        return most(_best_escape(lambda log_g: pair.overlap(signals, log_g + room)) - alpha)

    def _escapes(self, blocks: list[_Block], error: arb | None) -> arb:
        """The chance of an outcome in none of the blocks, given a bound on the mean `error`."""
        problem, levels = self.problem, []
        for t, radius in blocks:
            room = problem.n
            if error is not None:
                room = most(self._crowd(t) * most(problem.half_radius + 1 - radius) / error)
            if room == 0:
                return arb(0)
            levels.append((problem.f(t), (room / problem.ball(radius)).log()))
        lost = len(blocks) * arb(0 if error is None else _NO_CROWD) + (len(blocks) - 1)
        overlap = problem.walk.overlap
        return _best_escape(lambda log_g: sum((overlap(m, log_g + y) for m, y in levels), -lost))

    def _weigh_crowd(self, t: int) -> arb:
        """A bound that the sum of X_u(t) over the candidates beyond `half_radius` rarely misses."""
        problem = self.problem
        if not problem.half_radius >= 2 * t:
            return arb(0)
        signals, reach = problem.f(t), float(problem.n.log())
        gain = (1 - arb(-1).exp()) * problem.n / 2
        loss = -arb(_NO_CROWD).log() * problem.ball(2 * t)

        def weight(y: float) -> arb:
            return (gain * problem.walk.overlap(signals, arb(y), 0) - loss * arb(y).exp()).lower()

        return most(maximum(weight, -reach, reach, 0.5))


def _best_escape(overlap: Callable[[float], arb]) -> arb:
    """The maximum of overlap(log g) - g, where g is the chance of a lucky guess."""

    def value(log_g: float) -> arb:
        return (overlap(log_g) - arb(log_g).exp()).lower()

    smallest = math.log(NEGLIGIBLE)
    if (top := overlap(0.0)) < NEGLIGIBLE:
        return arb(0)
    if top > _SURE and (sure := value(smallest)) > _SURE:
        return sure
    return most(maximum(value, smallest, 0, 0.1))


def _sampled(chance: Callable[[int], arb], rough: bool = False) -> Curve:
    curve, later = telling_times(chance, rough=rough), arb(0)
    for t in reversed(curve):
        curve[t] = later = max(curve[t], later)
    return curve
