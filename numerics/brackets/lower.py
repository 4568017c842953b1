"""Lower bounds on the cost of every procedure. docs/bounds.md derives each inequality.

A curve maps some times t to a lower bound on P(T > t), or on P(T + error > t), for a uniform
source. The bound at t holds at every earlier time too.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from flint import arb

from ..channels.walks import NEGLIGIBLE, most
from .problem import Problem, maximum, sample_where_it_falls

Curve = dict[int, arb]

_LIGHT_RIVALS = 1e-5
"""The chance d that the distant candidates' total likelihood ratio is below its bound w."""
_SURE = 1 - 10 * NEGLIGIBLE


class _Block(NamedTuple):
    """The outcomes with T in a run of times that ends at `t`, and an error of at most `radius`."""

    t: int
    radius: int


def mean_at_least(curve: Curve, h: Callable[[int], int] = int) -> arb:
    """A lower bound on the mean of h(T) for an increasing h, from the curve of T."""
    total, before = arb(h(0)), -1
    for t, chance in curve.items():
        total, before = total + chance * (h(t + 1) - h(before + 1)), t
    return most(total)


class Converse:
    """The lower bounds for one problem."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._distant_weight = cache(self._bound_distant_weight)

    def bayes(self) -> arb:
        """A lower bound on the optimal Bayes value."""
        plain = mean_at_least(self._cost_curve(None))
        # A procedure whose mean error is above this costs more than this.
        error = (1.5 * plain + 1).upper()
        return most(plain, error.min(mean_at_least(self._cost_curve(error))))

    def minimax(self, alpha: arb) -> tuple[arb, Curve]:
        """A lower bound on the minimax value at the error level alpha, and the curve of T."""
        curve = _sampled(lambda t: self._still_running(t, alpha))
        return most(mean_at_least(curve), mean_at_least(self._cost_curve(alpha)) - alpha), curve

    def _cost_curve(self, error: arb | None) -> Curve:
        """The curve of T + error, for any procedure whose mean error is at most `error`."""

        def beyond(c: int) -> arb:
            best = self._chance_outside([_Block(c, c)], error)
            # Late stops leave little room for error, so they pass a higher threshold.
            lag = 1
            while lag <= c and best < _SURE:
                blocks = [_Block(c - lag, c), _Block(c, lag - 1)]
                chance = self._chance_outside(blocks, error)
                if (best > 0 and chance <= best) or self._no_block_helps(c, error):
                    break
                best, lag = max(best, chance), 3 * lag
            return best

        return _sampled(beyond, self.problem.rough)

    def _no_block_helps(self, c: int, error: arb | None) -> bool:
        return self._chance_outside([_Block(c, 0)], error) == 0

    def _still_running(self, t: int, alpha: arb) -> arb:
        """A lower bound on P(T > t), for any procedure whose mean error is at most alpha."""
        best = self._neighbour_not_ruled_out(t, alpha)
        for error in (None, alpha):
            # Markov's inequality: the error is K or more with a chance of at most alpha / K.
            K = int(float(alpha)) + 1
            while (
                best < 1 - 1e-7
                and (outside := self._chance_outside([_Block(t, K - 1)], error)) > best
            ):
                best = most(best, outside - alpha / K)
                if alpha / K < NEGLIGIBLE:
                    break
                K *= 2 if K < 64 else 8
        return best

    def _neighbour_not_ruled_out(self, t: int, alpha: arb) -> arb:
        """A lower bound on P(T > t), from the need to tell the source from a neighbour."""
        if not alpha < 0.5:
            return arb(0)
        signals, pair = self.problem.largest_f1(t), self.problem.pair
        room = -alpha.log()
        return most(_best_over_guesses(lambda log_g: pair.overlap(signals, log_g + room)) - alpha)

    def _chance_outside(self, blocks: list[_Block], error: arb | None) -> arb:
        """Bound from below the chance of an outcome in no block, given the mean `error`."""
        problem, levels = self.problem, []
        for t, radius in blocks:
            room = problem.n
            if error is not None:
                room = most(
                    self._distant_weight(t) * most(problem.half_radius + 1 - radius) / error
                )
            if room == 0:
                return arb(0)
            levels.append((problem.f(t), (room / problem.ball(radius)).log()))
        lost = len(blocks) * arb(0 if error is None else _LIGHT_RIVALS) + (len(blocks) - 1)
        overlap = problem.walk.overlap
        return _best_over_guesses(
            lambda log_g: sum((overlap(m, log_g + y) for m, y in levels), -lost)
        )

    def _bound_distant_weight(self, t: int) -> arb:
        """The bound w: the sum of X_u(t) over candidates beyond `half_radius` is rarely less."""
        problem = self.problem
        if not problem.half_radius >= 2 * t:
            return arb(0)
        signals, reach = problem.f(t), float(problem.n.log())
        gain = (1 - arb(-1).exp()) * problem.n / 2
        loss = -arb(_LIGHT_RIVALS).log() * problem.ball(2 * t)

        def weight(y: float) -> arb:
            return (gain * problem.walk.overlap(signals, arb(y), 0) - loss * arb(y).exp()).lower()

        return most(maximum(weight, -reach, reach, 0.5))


def _best_over_guesses(overlap: Callable[[float], arb]) -> arb:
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
    """Sample a bound on a falling chance, and raise each value to the largest later one."""
    curve, later = sample_where_it_falls(chance, rough=rough), arb(0)
    for t in reversed(curve):
        curve[t] = later = max(curve[t], later)
    return curve
