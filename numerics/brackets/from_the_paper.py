"""The bounds that Sridhar and Poor's own proofs give, and the n from which those proofs apply."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

from flint import arb

from ...theory import Channel, InputError, Lattice, RegularTree, Topology
from ...theory.channels.base import Formula
from ...theory.exact.balls import enclose, to_float
from ...theory.exact.quadrature import resolved
from ...theory.stopping_times import t_at_log_n


@dataclass(frozen=True)
class Stated:
    """A bound on the "bayes" or "minimax" value. Without a formula, `remark` says why."""

    label: str
    value: str
    is_upper: bool
    formula: Callable[[], arb] | None
    from_log_n: float
    """From here on, the inequalities that the proof displays for large n hold."""
    remark: str = ""


def stated_bounds(
    graph: Topology, channel: Channel, log_n: Formula, alpha: Formula
) -> list[Stated]:
    """The paper proves bounds only on trees and lattices, and only for a finite D."""
    if not isinstance(graph, RegularTree | Lattice) or not channel.has_rate_function:
        return []
    return [
        _lemma_5_2(graph, channel, log_n),
        _lemma_5_3(graph, channel, log_n),
        _section_8(graph, channel, log_n, alpha),
    ]


def _lemma_5_2(graph: RegularTree | Lattice, channel: Channel, log_n: Formula) -> Stated:
    """(5.7), with the chance of an early success from the end of Section 7.2."""
    a = channel.a1(graph.degree) if isinstance(graph, RegularTree) else channel.a1_prime
    if resolved(a) == 0:
        return Stated("Lemma 5.2", "bayes", False, None, math.inf, "lambda is infinite")
    t, a = graph.F(a * log_n), to_float(a)
    if isinstance(graph, RegularTree):
        k = graph.degree
        factor, decay = 1, 30 * k

        def needed(L: float) -> float:  # the display after (7.22)
            return 120 * k * (3 * math.log(k * L) + math.log(200 * math.log(L) / math.log(k - 1)))

    else:
        l = graph.dimension
        factor, decay = 20, 2
        # (7.24), with the limits of Lemma B.5's constants and of the covering in (7.25).
        log_constant = math.log(12 * (1 + 1 / l) ** 2) + l * math.log(13 + 12 / l)

        def needed(L: float) -> float:
            t = max(graph.F(math.ceil(a * L)), 1)
            return 4 * (log_constant + math.log(t * graph.ball.integer_at(2 * t)))

    start = 1e120
    while (lower := needed(start)) < start * (
        1 - 1e-9
    ):  # This descends to the largest fixed point.
        start = lower

    def bound() -> arb:
        return (t * (1 - factor * t * (-enclose(log_n) / decay).exp())).max(0)

    return Stated("Lemma 5.2", "bayes", False, bound, start)


def _lemma_5_3(graph: RegularTree | Lattice, channel: Channel, log_n: Formula) -> Stated:
    """The display before (5.9), from the time at which (7.27) to (7.30) imply (5.5)."""
    t, b = graph.F(channel.a2 * log_n), channel.b2
    C, theta = arb(to_float(channel.C)), arb(to_float(channel.theta))

    def implied(t: int) -> bool:
        f, f1, near = (
            s.enclose_at(x) for s, x in ((graph.f, t), (graph.f1, t), (graph.ball, 2 * t))
        )
        log_n = C * f / 4  # the largest at which (5.5) speaks of this t
        error = 2 * t * near * (-theta * f1).exp() + (2 * log_n - theta * f).exp()
        chance = near * (-C * f1).exp() + (log_n - C * f).exp()
        return error.max(chance) < (-C * t / 2).exp()

    first = _from_then_on(implied)
    start = float(graph.f.enclose_at(first - 1) * C / 4) if first else 0.0

    def bound() -> arb:
        return 1 + t + (-enclose(b) * t).exp() / enclose(b)

    return Stated("Lemma 5.3", "bayes", True, bound, start)


def _from_then_on(holds: Callable[[int], bool]) -> int:
    """The first time from which a condition holds, given that it holds at all late times."""
    late = next(t for t in (2**i for i in range(1000)) if holds(t) and holds(2 * t))
    step = max(late >> 30, 1)
    return bisect_left(range(0, late, step), True, key=holds) * step


def _section_8(
    graph: RegularTree | Lattice, channel: Channel, log_n: Formula, alpha: Formula
) -> Stated:
    """Step (f) needs alpha <= n on a tree, and alpha <= K on a lattice."""
    if isinstance(graph, RegularTree):
        label, start = "(8.6)", float(enclose(alpha).log())
    else:
        label, start = "(8.13)", float(enclose(alpha) ** graph.dimension)
    try:
        time = t_at_log_n(graph, channel, log_n, alpha)
    except InputError:
        return Stated(label, "minimax", True, None, start, "t_n is too costly to compute")
    return Stated(label, "minimax", True, lambda: time - 1 / enclose(-channel.C).expm1(), start)
