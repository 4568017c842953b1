"""Upper bounds, from the cost of one threshold procedure. docs/bounds.md derives them.

At chosen times, called looks, the procedure seeks a candidate that passes one test against the
distant candidates, and one against each near rival. The thresholds follow from a price: the number
of rounds of delay that one unit of error is worth. At the last look, the horizon, it answers the
likeliest candidate. The bounds hold from every source.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count, pairwise

from flint import arb

from ..channels.walks import NEGLIGIBLE, Errors, least
from .problem import Problem, sample_where_it_falls

_CLASSES_EACH_DOUBLING = 4
_OFF_THE_ATOMS = 1e-9
_PRICE_STEPS = 12


@dataclass(frozen=True)
class Procedure:
    """Bounds for one procedure. `running` maps each look t to a bound on P(T > t)."""

    running: dict[int, arb]
    error: arb
    cost: arb
    """A bound on the mean of T plus the priced error."""

    def mean_at_most(self, h: Callable[[int], int] = int) -> arb:
        """An upper bound on the mean of an increasing h(T)."""
        steps = ((h(b) - h(a)) * self.running[a] for a, b in pairwise(self.running))
        return least(sum(steps, arb(h(0))))


def bayes_upper(problem: Problem) -> arb:
    """An upper bound on the optimal Bayes value."""
    best, tolerance, worse = arb.pos_inf(), 0, 0
    while worse < 2 and tolerance <= problem.diameter and tolerance < best:
        found = Looks(problem, tolerance, arb(NEGLIGIBLE)).procedure(0.0)
        # Give up once larger tolerances only add about their own size to the cost.
        worse = worse + 1 if tolerance / 3 < found.cost - best < 2 * tolerance else 0
        larger = 4 * tolerance if problem.rough else 3 * tolerance // 2
        best, tolerance = least(best, found.cost), max(tolerance + 1, larger)
    if (n := problem.size.n) is not None and problem.radius < 2 * best + 2:
        return least(best, problem.graph.distance_sum(n) / problem.n)  # Answer the centre at once.
    return best


def minimax_upper(problem: Problem, alpha: arb) -> Procedure | None:
    """A quick procedure whose mean error is at most alpha, from every source, if one is found."""
    if alpha >= problem.radius:
        return Procedure({0: arb(0)}, problem.radius, problem.radius)
    tolerance = int((alpha / 2).lower().floor().fmpz())
    looks = Looks(problem, tolerance, (alpha - tolerance) * NEGLIGIBLE)
    if not tolerance + looks.error_of_likeliest(looks.horizon) < alpha:
        return None
    # The error falls about as fast as its price rises. Close in on the price that just meets alpha.
    log_price, best = -float((alpha - tolerance).log()), None
    cheap, dear = -math.inf, math.inf  # log prices that are known to be too low, and high enough
    for step in range(10 * _PRICE_STEPS):
        found = looks.procedure(log_price)
        if found.error <= alpha:
            best, dear = min(best or found, found, key=Procedure.mean_at_most), log_price
        else:
            cheap = log_price
        excess = float(((found.error - tolerance) / (alpha - tolerance)).log().mid())
        if best and (step >= _PRICE_STEPS or dear - cheap < 0.05 or -0.05 < excess <= 0):
            break
        log_price += max(min(excess + 0.02, 20), -5)
        if not cheap < log_price < dear:
            log_price = (cheap + dear) / 2
    return best


class Looks:
    """Procedures that do not test against rivals within the distance `tolerance`."""

    def __init__(self, problem: Problem, tolerance: int, error_at_horizon: arb) -> None:
        self.problem, self.tolerance = problem, tolerance
        self._rivals = cache(lambda t: list(self._near_rivals(t)))
        self.horizon = self._first_horizon(error_at_horizon)

    def procedure(self, log_price: float) -> Procedure:
        """The procedure for this price of a unit of error."""
        price = arb(log_price).exp()
        look = cache(lambda t, wait: self.look(t, price / wait))
        # Late looks are spread out, by about this much.
        times = sample_where_it_falls(
            lambda t: least(look(t, 1 + t // 256).total, arb(1)), self.horizon, self.problem.rough
        )
        running, miss = {}, arb(1)
        error = self.tolerance + self.error_of_likeliest(self.horizon)
        cost = price * error
        for t, later in pairwise(times):
            wait = later - t
            errors = look(t, wait)
            if errors.total < miss:  # Otherwise this look would cost more than it saves.
                miss = errors.miss
                cost, error = cost + wait * errors.total, error + wait * errors.alarm / price
            else:
                cost += wait * miss
            running[t] = miss
        return Procedure(running | {self.horizon: arb(0)}, least(error), least(cost))

    def look(self, t: int, price: arb) -> Errors:
        """The chance that the source fails at t, and the priced error of another that passes."""
        found = self._far_test(t, price)
        for rivals, distance, signals in self._rivals(t):
            if not found.total < 1:
                break
            found = _add(
                found, rivals, self._test_against_one(signals, price * (distance - self.tolerance))
            )
        return Errors(*(least(part, found.total) for part in found))

    def _test_against_one(self, signals: int, stake: arb) -> Errors:
        pair = self.problem.pair
        if (quick := stake.sqrt() * (signals * pair.tilt(0.5).psi).exp()) < NEGLIGIBLE**3:
            return Errors(quick, quick, quick)
        return pair.errors(signals, _above(stake.log()))

    def _far_test(self, t: int, price: arb) -> Errors:
        """The best of three ways to beat the candidates whose balls do not meet the source's."""
        problem, none = self.problem, Errors(arb(0), arb(0), arb(0))
        if problem.diameter <= max(2 * t, self.tolerance):
            return none
        walk, m, rivals = problem.walk, problem.f(t), problem.n - 1
        stake, log_rivals = price * (problem.diameter - self.tolerance), rivals.log()
        tests = [walk.errors(m, _above(stake.log() + log_rivals))]
        if NEGLIGIBLE < tests[0].total:
            if log_rivals < 10:
                tests.append(_add(none, rivals, self._test_against_one(m, stake)))
            # Forney's test: beat the best distant rival too, and so pass a lower threshold.
            tilt = walk.search(m, lambda t: not m * (t.s * t.mean - t.psi) < log_rivals, 0, 1)
            level = _above(stake.log() + (log_rivals + m * tilt.psi) / tilt.s)
            _, alarm, total = walk.errors(m, level, tilt.s)
            tests.append(Errors(total, alarm, total))
        return min(tests, key=lambda errors: errors.total.upper())

    def _near_rivals(self, t: int) -> Iterator[tuple[arb, int, int]]:
        """Rivals within 2t in groups: each group's size, largest distance and least f_vu(t)."""
        problem, low = self.problem, self.tolerance + 1
        last = 2 * t if problem.diameter > 2 * t else int(problem.diameter.floor().fmpz())
        ball = problem.graph.ball.integer_at
        classes = 1 if problem.rough else _CLASSES_EACH_DOUBLING
        while low <= last:
            high = min(low + (low - self.tolerance) // classes, last)
            signals = problem.graph.least_f_vu(low, t)
            yield (problem.n - 1).min(ball(high) - ball(low - 1)), high, signals
            low = high + 1

    def error_of_likeliest(self, t: int, near: bool = True) -> arb:
        """The mean error beyond the tolerance, by Bhattacharyya's bound for each rival."""
        problem, rate = self.problem, self.problem.pair.tilt(0.5).psi
        far = (problem.n, problem.diameter, problem.f(t))
        rivals = [far] if problem.diameter > max(2 * t, self.tolerance) else []
        if near:
            rivals += self._rivals(t)
        return sum((n * (d - self.tolerance) * (m * rate).exp() for n, d, m in rivals), arb(0))

    def _first_horizon(self, error: arb) -> int:
        def suffices(t: int) -> bool:
            # Once the bound on f_vu has settled, waiting helps against distant rivals only.
            return self.error_of_likeliest(t, t < self.problem.graph.least_f_vu_settles) < error

        late = next(t for t in (2**i for i in count()) if suffices(t))
        # The exact first time is not needed, so the search takes coarse steps.
        times = range(late // 2, late + 1, max(late // 64, 1))
        return times[bisect_left(times, True, key=suffices)]


def _add(errors: Errors, times: arb, more: Errors) -> Errors:
    return Errors(*(a + times * b for a, b in zip(errors, more, strict=True)))


def _above(level: arb) -> arb:
    """Raise a threshold slightly, which is always valid, so that it meets no atom of the walk."""
    return (level + _OFF_THE_ATOMS).upper()
