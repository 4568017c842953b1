"""Finite-n bounds on the posterior error and on the paper's own stopping rules.

They hold for every source and every V_n, on a regular tree or a lattice. Sizes are n = 10^digits.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import count, pairwise
from typing import Any

from flint import arb

from ....theory import Evidence, Lattice
from ....theory.exact.balls import enclose
from ....theory.exact.precision import working_precision
from ...verdict import Verdict
from .optimal_values import (
    GAUSSIAN,
    Case,
    cases,
    channel,
    evaluate,
    rounded_down,
    rounded_up,
    settles,
    support,
    topology,
    whole_above,
)

BHATTACHARYYA = "a union bound over the rivals, with Bhattacharyya's bound on each"
SECOND_MOMENT = "a second-moment bound on the posterior mass of any ball"

_BITS = 400
_ALPHA = "1/10"
_DIGITS = (10**3, 10**6, 10**9)


class Setting:
    """One case at one n. Use it at one precision."""

    def __init__(self, case: Case, digits: int) -> None:
        self.case, self.digits, self.n = case, digits, arb(10) ** digits
        self.graph, self.law = topology(case[0]), channel(case[1])
        self.rate = 2 * enclose(self.law.bhattacharyya)

    def value(self, formula: str) -> arb:
        return evaluate(formula, self.case, n=self.n, alpha=evaluate(_ALPHA))

    def time_for(self, signals: str) -> int:
        return self.graph.F(whole_above(self.value(signals)))

    def rivals(self, t: int, stake: Callable[[arb], arb], beyond: int = 0) -> arb:
        """A bound on the sum of sqrt(stake(d)) E_v sqrt(X_u / X_v) over u farther than `beyond`.

        Each mean is exp(-rate f_vu(t)), so the sum falls by exp(-rate) or more in every round.
        `stake` must not decrease.
        """
        graph, low = self.graph, beyond + 1
        total = self.n * stake(self.n).sqrt() * (-self.rate * graph.f.integer_at(t)).exp()
        while low <= 2 * t:
            high = min(2 * low - 1, 2 * t)
            many = graph.ball.integer_at(high) - graph.ball.integer_at(low - 1)
            fading = (-self.rate * graph.least_f_vu(low, t)).exp()
            total, low = total + many * stake(arb(high)).sqrt() * fading, high + 1
        return total

    def bayes_running(self, t: int) -> arb:
        """P(posterior error >= 1): that error is at most the sum of d(u, v) X_u / X_v."""
        return self.rivals(t, lambda distance: distance)

    def mean_time(self, running: Callable[[int], arb]) -> arb:
        """A bound on E T, from a bound on P(T > t) that is built of `rivals`."""
        t = _first(lambda t: running(t) < 0.001)
        return t + running(t) / -(-self.rate).expm1()

    def early_success(self, t: int, error: arb) -> arb:
        """A bound on the chance that the posterior error is at most `error` at some time up to t.

        Half the posterior then lies in a ball of radius 2 `error`. With no cascade each X_u has
        mean 1, so Chebyshev's inequality makes that rare. Cauchy-Schwarz carries this to source v.
        """
        graph = self.graph
        if isinstance(graph, Lattice):
            # Each such ball lies in a cube of 9 cells a side, on a grid of 8 cells to its width.
            held, sharing = (9 * ((4 * error + 1) / 8 + 1)) ** graph.dimension, 9**graph.dimension
        else:
            held = sharing = graph.ball.enclose_at(whole_above(2 * error))
        margin = (self.n - 2 * held) / 3
        if not margin > 0:
            return arb(1)
        square = enclose(self.law.beta) ** graph.f.integer_at(t)
        variance = self.n * graph.ball.integer_at(2 * t) * square
        return (square * (t + 1) * (1 + sharing) * variance / margin**2).sqrt().upper().min(1)


def _first(holds: Callable[[int], bool]) -> int:
    late = next(t for t in (2**i for i in count()) if holds(t))
    return bisect_left(range(late), True, lo=late // 2, key=holds)


def _blocks(
    chosen: Sequence[Case], sizes: Sequence[int], figures: Callable[[Setting], Sequence[Any]]
) -> list[list[Any]]:
    with working_precision(_BITS):
        return [
            [(*case, f"{digits:g}", *figures(Setting(case, digits))) for digits in sizes]
            for case in chosen
        ]


def _rows(blocks: Sequence[Sequence[Any]]) -> Iterator[Any]:
    return (row for rows in blocks for row in rows)


def _table(blocks: Sequence[Sequence[Any]], *columns: str) -> list[Sequence[Any]]:
    return [("topology", "channel", "log10 n", *columns), *_rows(blocks)]


def _cases(family: str, thorough: bool) -> list[Case]:
    if family == "both":
        return _cases("tree", thorough) + _cases("lattice", thorough)
    line = [("lattice:1", GAUSSIAN)] * (family == "lattice" and not thorough)
    return cases(family, thorough) + line


def error_stays_large(thorough: bool, family: str, signals: str, error: str) -> Verdict:
    """If the posterior error is at most e, half the posterior lies in a ball of radius 2 e.

    With no cascade each X_u has mean 1, so Chebyshev's inequality makes that rare. The
    Cauchy-Schwarz inequality carries the bound over to any source.
    """

    def figures(at: Setting) -> tuple[int, float]:
        t = at.time_for(signals)
        return t, rounded_up(at.early_success(t, at.value(error)).log_base(10))

    blocks = _blocks(_cases(family, thorough), (100, 1000, 10**4), figures)
    holds = all(b[4] < 5 * a[4] < 0 for rows in blocks for a, b in pairwise(rows))
    finding = "a bound on the chance, for every source, falls like a power of n up to n = 1e10000"
    return support(holds, finding, _table(blocks, "last time", "log10 chance at most"))


def error_decays(thorough: bool, signals: str, decay: str, weak_line: int | None = None) -> Verdict:
    """The posterior error is at most the sum of d(u, v) X_u / X_v over the rivals u of v.

    The mean square root of each ratio is exp(-2 B f_vu(t)), with B the Bhattacharyya distance, so
    Markov's inequality bounds the chance. That is compared with (5.5) at its first time. From there
    on the bound falls faster than (5.5) asks.
    """

    def figures(at: Setting) -> tuple[int, float, float, bool]:
        t, b = at.time_for(signals), at.value(decay)
        chance = at.bayes_running(t) * (b * t / 2).exp()
        holds = chance <= (-b * t).exp() and 2 * at.rate >= 3 * b
        return t, rounded_up(chance.log()), rounded_down(-b * t), holds

    sizes = (3, 10, 100, *(10**3, 10**6) * thorough)
    blocks = _blocks(_cases("both", thorough), sizes, figures)
    if weak_line is not None:
        blocks += _blocks([("lattice:1", "gaussian:0,1e-5")], [weak_line], figures)
    table = _table([[row[:-1] for row in _rows(blocks)]], "t", "log chance at most", "log allowed")
    if all(row[-1] for row in _rows(blocks)):
        reason = "in ball arithmetic for the cases and sizes of the table, every source and later t"
        return Verdict(Evidence.VERIFIED, reason, table=table)
    return Verdict(Evidence.UNDECIDED, "our bound on the chance is above the claim", table=table)


def bayes_rule_cost(thorough: bool, signals: str) -> Verdict:
    """The rule runs on only while the sum of d(u, v) X_u / X_v over the rivals u is above 1.

    Bhattacharyya's bound on each term gives a bound on P(T > t) that falls geometrically.
    """

    def figures(at: Setting) -> tuple[float]:
        return (rounded_up((1 + at.mean_time(at.bayes_running)) / at.time_for(signals)),)

    blocks = _blocks(_cases("both", thorough), _DIGITS, figures)
    finding = f"a bound on the rule's cost is below F({signals}) at the largest n of each case"
    holds = all(rows[-1][3] <= 1 for rows in blocks)
    return support(holds, finding, _table(blocks, "ratio at most"))


def time_cost_between(
    thorough: bool, costs: Sequence[str], early: str, late: str, errors: Sequence[str]
) -> Verdict:
    """Stopping by the early time costs Lemma 5.2's error A, and going on costs h.

    The rule (3.6) gives the upper bound, since its chance of running on falls geometrically and
    these costs are log-concave.
    """
    tree_error, lattice_error = errors
    rows = []
    for cost in costs:

        def figures(at: Setting, cost: str = cost) -> tuple[float, float]:
            def h(t: int) -> arb:
                return evaluate(cost, t=t)

            error = at.value(lattice_error if isinstance(at.graph, Lattice) else tree_error)
            first = at.time_for(early)
            lower = (1 - at.early_success(first, error)) * error.min(h(first)) / h(first)
            half = (at.rate / 2).exp()
            t = _first(lambda t: t > 0 and at.bayes_running(t) < 0.001 and h(t + 1) < half * h(t))
            upper = 1 + h(t) * (1 + at.bayes_running(t) * half / (1 - 1 / half))
            return rounded_down(lower), rounded_up(upper / h(at.time_for(late)))

        blocks = _blocks(_cases("both", thorough), [10**15], figures)
        rows += [(*row, cost) for row in _rows(blocks)]
    holds = all(row[3] > 0.99 and row[4] < 1.01 for row in rows)
    finding = "both inequalities hold within 1% at log10 n = 1e15, for each cost in the table"
    columns = ("value / left side, at least", "value / right side, at most", "h(t)")
    return support(holds, finding, _table([rows], *columns))


def _uniform_msprt_time(at: Setting) -> arb:
    threshold = at.value("n^2/alpha")
    return at.mean_time(lambda t: at.rivals(t, lambda _: threshold))


def uniform_msprt_on_trees(thorough: bool, scale: str) -> Verdict:
    """The test has stopped once the source beats every rival.

    Bhattacharyya's bound on each rival gives a bound on P(T > t) that falls geometrically.
    """

    def figures(at: Setting) -> tuple[float]:
        return (rounded_up(_uniform_msprt_time(at) / at.value(scale)),)

    blocks = _blocks(cases("tree", thorough), (10, 10**4, 10**15, 10**60), figures)
    holds = all(rows[-1][3] < 1.03 for rows in blocks)
    finding = f"a bound on the worst mean time over {scale} is under 1.03 at log10 n = 1e60"
    return support(holds, finding, _table(blocks, "ratio at most"))


def uniform_msprt_on_lattices(thorough: bool, scale: str) -> Verdict:
    """Bhattacharyya's bound on each rival bounds the mean time above.

    Unless it errs, the test runs until the source beats a neighbour. exp(Z_vu) is a submartingale,
    so Doob's inequality bounds the mean time below.
    """

    def figures(at: Setting) -> tuple[float, float]:
        growth, threshold = enclose(at.law.psi(2) + at.law.psi(-1)), at.value("n^2/alpha")
        t = at.graph.F1(whole_above((threshold.log() - 10) / growth)) - 1
        stopped = ((growth * at.graph.f1.integer_at(t)).exp() + at.n) / threshold
        unit = at.value(scale)
        return rounded_down((t + 1) * (1 - stopped) / unit), rounded_up(
            _uniform_msprt_time(at) / unit
        )

    blocks = _blocks(_cases("lattice", thorough), _DIGITS, figures)
    finding = f"bounds on the mean time over {scale} move by under 10% from log10 n = 1e6 to 1e9"
    table = _table(blocks, "ratio at least", "ratio at most")
    return support(all(map(settles, blocks)), finding, table)


def level_msprt(thorough: bool, radius: str, scale: str) -> Verdict:
    """The test has stopped once the source beats every rival, each at its own threshold.

    Bhattacharyya's bound on each rival gives a bound on P(T > t) that falls geometrically.
    """

    def figures(at: Setting) -> tuple[float]:
        K = at.value(radius)
        whole = whole_above(K) - 1
        near = 2 * K * at.graph.ball.integer_at(whole) / at.value("alpha")
        far = at.value("2*n^2/alpha")

        def running(t: int) -> arb:
            return at.rivals(t, lambda _: near) + at.rivals(t, lambda _: far, beyond=whole)

        return (rounded_up(at.mean_time(running) / at.value(scale)),)

    blocks = _blocks(_cases("lattice", thorough), (10**3, 10**9, 10**15), figures)
    holds = all(rows[-1][3] < 1.1 * rows[-2][3] for rows in blocks)
    finding = (
        f"a bound on the worst mean time over {scale} rises by under 10% from log10 n = 1e9 to 1e15"
    )
    return support(holds, finding, _table(blocks, "ratio at most"))
