"""Counterexamples to statements of Sridhar and Poor that need an argument besides arithmetic.

Each docstring gives the argument, and the code evaluates its inequalities.
"""

from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import isqrt
from typing import Any

import sympy as sp
from flint import arb, fmpq, fmpz_poly

from ....theory import Evidence, parse
from ....theory.exact.balls import enclose
from ....theory.exact.precision import working_precision
from ...verdict import Verdict, weakest
from .optimal_values import (
    GAUSSIAN,
    TESTING,
    channel,
    evaluate,
    rounded_down,
    rounded_up,
    topology,
    whole_above,
)
from .small_cases import Q0, Q1, ball
from .stopping_rules import Setting

TWINS = "lattice:1 strong complete:2"


def heavy_tailed_channel(thorough: bool, value: str, limit: str) -> Verdict:
    """The uniform MSPRT on tree:3, with alpha = 1 and log n = 4^m, stops by about time m.

    On j = 1, 2, ... let Q1(j) = 2^-j, and let Q0(j) be proportional to Q1(j) exp(-4^j). Then
    log L(j) >= max(-1, 4^j - 5). By Markov's inequality no rival's own signals sum to more than
    2 log n + t, except with chance exp(-t) / n. So the test has stopped by t if each of the
    source's three branches shows a large enough j among its 2^(t-1) vertices at depth t. One
    branch fails to with a chance of at most exp(-2^(t-j)).
    """
    f = topology("tree:3").f
    # The first term of Q0's normalising sum bounds it below.
    log_scale = (arb(-4).exp() / 2).log()
    # Take j = max(m, ceil(t/2)) + 2, and M = max(4^m, 2^t) >= 16. Then 4^j >= 16 M, against a need
    # of 4 log n + f(t) + t + 5, where log n <= M + 1.
    t = sp.Symbol("t", integer=True, nonnegative=True)
    f_is_small = sp.expand(6 * 2**t - f.closed_form.subs(f.variable, t)).is_positive
    enough = f_is_small and log_scale > -5 and log_scale + 4 > -1
    # Past time m + 2, t - j takes each value from 0 at most three times.
    failures = sum((arb(-(2**i)).exp() for i in range(8)), 2 * arb(-(2**8)).exp())
    excess = whole_above(2 + 9 * failures + 0.001) + (value == "bayes")
    rows = [
        (f"4^{m}", m + excess, 2 * m, rounded_up(fmpq(m + excess, 2 * m))) for m in (10, 50, 1000)
    ]
    table = [("log n", f"{value} value at most", "log log n / log 2", "ratio at most"), *rows]
    m = sp.Symbol("m", positive=True)
    ratio = sp.limit((m + excess) * sp.log(2) / (m * sp.log(4)).expand(), m, sp.oo).simplify()
    if not (enough and ratio < parse(limit)):
        return Verdict(Evidence.UNDECIDED, f"our bound leaves room for {limit}", table=table)
    witness = {
        "on": "tree:3",
        "channel": "Q1(j) = 2^-j and Q0(j) proportional to 2^-j exp(-4^j), for j = 1, 2, ...",
        "n": "ceil(exp(4^m)), m >= 2",
        f"{value} value at most": f"m + {excess}",
        "lower limit of the ratio at most": str(ratio),
    }
    reason = "the uniform MSPRT with alpha = 1 stops in half the claimed time"
    return Verdict(Evidence.REFUTED, reason, witness, table)


def _twin(graph: Any, v: Any) -> Any:
    """A twin of v, if a neighbour is one from radius 1 on. Twins' balls are eventually equal."""
    own = ball(graph.neighbors, v, 1)
    return next((u for u in graph.neighbors(v) if ball(graph.neighbors, u, 1) == own), None)


def twins_are_infeasible(thorough: bool, alpha: str) -> Verdict:
    """On this graph only two signals, at time 0, tell twins apart.

    Any answer misses one twin by at least 1. So from one of them the mean error is at least the
    error of the best test between the two laws of those signals.
    """
    graph = topology(TWINS)
    shared = sum(min(Q1[a] * Q0[b], Q0[a] * Q1[b]) for a, b in product(Q0, repeat=2))
    error = Fraction(shared, 2 * 20**2)
    if _twin(graph, graph.center) is None or error <= Fraction(alpha):
        return Verdict(Evidence.UNDECIDED, f"an error of at least {error} leaves room for alpha")
    witness = {"on": TWINS, "channel": TESTING, "alpha": alpha, "error at least": str(error)}
    reason = "once V_n holds two twins, no rule meets alpha, so the minimax value is infinite"
    return Verdict(Evidence.REFUTED, reason, witness)


def level_msprt_never_stops(thorough: bool, with_twins: bool) -> Verdict:
    """If no candidate is tested at time 0, each ties with its twin for ever."""
    graphs = ["lattice:1", "lattice:2", "tree:3"] + ([TWINS] if with_twins else [])
    return weakest(*map(_ties_for_ever, graphs))


def _ties_for_ever(on: str) -> Verdict:
    from ....numerics import bounds

    graph, alpha = topology(on), 3
    candidates = ball(graph.neighbors, graph.center, 5)
    n = len(candidates)
    # The threshold against a twin is least at K = 1, or else at K = 0.
    least_tau = min(Fraction(2 * graph.ball(1), alpha), Fraction(2 * n**2, alpha))
    if least_tau <= 1 or any(_twin(graph, v) not in candidates for v in candidates):
        return Verdict(Evidence.UNDECIDED, "not every candidate has a twin that it must beat")
    best = bounds(graph, TESTING, n, alpha=alpha).minimax.upper
    if best is None:
        return Verdict(Evidence.UNDECIDED, "no rule is shown to be feasible")
    witness = {
        "on": on,
        "channel": TESTING,
        "alpha": alpha,
        "n": n,
        "chance of never stopping at least": str(Fraction(Q0[0], 20) ** n),
        "minimax value at most": float(best),
    }
    reason = "for every K and every whole ball V_n the mean time is infinite, yet other rules stop"
    return Verdict(Evidence.REFUTED, reason, witness)


def tree_and_ray(v: Any) -> list[Any]:
    """The ray's vertices are 1, 2, ..., and it hangs from the centre of tree:3."""
    if isinstance(v, int):
        return [v - 1 or (), v + 1]
    return topology("tree:3").neighbors(v) + [1] * (v == ())


def tree_with_ray(thorough: bool, order: str) -> Verdict:
    """With V_n the ball of radius r, an MSPRT stops in time O(log r) from every source.

    Ray vertices must pass 4 r^2 / alpha, and tree vertices 4 r n / alpha, which meets (6.7). Two
    balls of radius s differ in 2^s vertices if either centre is in the tree, since the tree forks
    on the far side of that centre. Otherwise they differ in at least one. With B the Bhattacharyya
    distance, P(T > t) <= n sqrt(4 r n / alpha) exp(-B 2^t) + r sqrt(4 r^2 / alpha) exp(-B t).
    """
    depth = 5 if thorough else 3
    for s in range(depth + 1):
        balls = {v: ball(tree_and_ray, v, s) for v in ball(tree_and_ray, (), depth)}
        for u, v in combinations(balls, 2):
            on_ray = isinstance(u, int) and isinstance(v, int)
            if len(balls[u] ^ balls[v]) < (1 if on_ray else 2**s):
                return Verdict(Evidence.UNDECIDED, "a search contradicts the argument's counts")
    r = sp.Symbol("r", positive=True)
    B, log_alpha = channel(TESTING).bhattacharyya, -sp.log(10)
    log_n = (r + 2) * sp.log(2)  # an upper bound, as 2^r <= n <= 2^(r+2)
    forked = sp.log((3 * log_n + sp.log(4 * r) - log_alpha) / (2 * B)) / sp.log(2)
    straight = (sp.log(2 * r**2) - log_alpha / 2) / B
    # By the sum of those two times, both terms are below 1 and fall geometrically.
    time = forked + straight + 1 + 2 / (1 - sp.exp(-B))
    rows = []
    for radius in (10**5, 10**7, 10**9):
        # The end of the ray has f_v(t) = (t + 1)^2 up to t = r.
        largest = isqrt(whole_above(radius * arb(2).log()) - 1)
        rows.append((radius, rounded_up(enclose(time, {r: arb(radius)})), largest))
    table = [("r", "minimax value at most", "largest F_v(log n) at least"), *rows]
    claimed = parse(order)
    claimed = claimed.xreplace(dict.fromkeys(claimed.free_symbols, r * sp.log(2)))
    if any(sp.limit(term / claimed, r, sp.oo) != 0 for term in sp.Add.make_args(time)):
        return Verdict(Evidence.UNDECIDED, "our bound is not of a smaller order", table=table)
    witness = {
        "on": "tree:3 with a one-way infinite path joined to its centre",
        "channel": TESTING,
        "alpha": "1/10",
        "limit of the value over the claimed order": 0,
    }
    reason = "an MSPRT with lower thresholds on the path stops in time O(log log n)"
    return Verdict(Evidence.REFUTED, reason, witness, table)


def decay_on_a_short_line(thorough: bool, signals: str, decay: str) -> Verdict:
    """With a weak channel, the posterior on 11 points of Z is still nearly flat at (5.5)'s start.

    If every |Z_vu| is at most half the logarithm of the prior's error, the posterior error is at
    least 1. Each Z_vu is Gaussian, with mean mu^2 f_vu(t) and twice that variance.
    """
    case, half = ("lattice:1", "gaussian:0,1e-5"), 5
    graph, n = topology(case[0]), 2 * half + 1
    with working_precision(200):
        t = graph.F(whole_above(evaluate(signals, case, n=n)))
        allowed = (-evaluate(decay, case) * t).exp()
        room, chance = (arb(graph.distance_sum(n)) / n).log() / 2, arb(1)
        for distance in range(1, half + 1):
            mean = enclose(channel(case[1]).D) * graph.f_vu(distance)(t)
            chance -= 2 * ((room - mean) / (4 * mean).sqrt()).erfc()
        if not chance > allowed:
            return Verdict(Evidence.UNDECIDED, "our bound on the chance does not pass the claim")
        witness = {
            "on": case[0],
            "channel": case[1],
            "n": n,
            "source": "the centre",
            "t": t,
            "chance at least": rounded_down(chance, 9),
            "claimed at most": rounded_up(allowed, 9),
        }
    return Verdict(Evidence.REFUTED, "the posterior error is very likely still 1 or more", witness)


def time_cost_sides(thorough: bool, cost: str) -> Verdict:
    """On Z, f(t) = (t + 1)^2, so F(a log n) is within 1 of sqrt(a log n).

    The limit of the ratio of the remark's two bounds follows from that.
    """
    law, x, h = channel(GAUSSIAN), sp.Symbol("x", positive=True), parse(cost)

    def at(t: Any) -> Any:
        return h.xreplace(dict.fromkeys(h.free_symbols, t))

    # With log n = x^2, F(a log n) lies between sqrt(a) x - 1 and sqrt(a) x.
    early, late = (sp.sqrt(sp.simplify(a)) * x for a in (law.a1_prime, law.a2))
    least = sp.limit(at(late - 1) / at(early), x, sp.oo)
    most = sp.limit(at(late) / at(early - 1), x, sp.oo)
    if least == sp.oo and sp.limit(sp.log(at(x)) / x, x, sp.oo) == 0:
        witness = {"on": "lattice:1", "channel": GAUSSIAN, "h(t)": cost, "limit of the ratio": "oo"}
        return Verdict(Evidence.REFUTED, "the upper bound outgrows the lower one", witness)
    if least == most and most.is_finite:
        return Verdict(Evidence.PROVED, f"the ratio of the two sides tends to {most}")
    return Verdict(Evidence.UNDECIDED, "the ratio of the two sides has no known limit")


@cache
def _votes(wrong: int, signals: int) -> list[Any]:
    return (fmpz_poly([wrong, 10, 10 - wrong]) ** (2 * signals)).coeffs()


def _short_of(level: int, wrong: int, signals: int) -> arb:
    """P(Z_vu is below `level` steps), with p = 1/2, eps = wrong / 10 and f_vu = `signals`."""
    count = sum(_votes(wrong, signals)[: 2 * signals + level])
    return arb(fmpq(count, 20 ** (2 * signals)))


def noise_multiplies_time(thorough: bool, factor: str) -> Verdict:
    """Bound the uniform MSPRT's mean time on tree:3 above at eps = 1/5, and below at 1/10.

    It has stopped once the source beats every rival. It cannot stop until the source beats a given
    neighbour, unless it errs, which has a chance of at most alpha / n <= 1/100.
    """
    graph, exact_until = topology("tree:3"), 7
    noisy, rows, worst = Setting(("tree:3", "testing:0.5,0.2"), 5), [], arb(0)
    for level in range(5, 21):  # 9^(level - 1) < n^2 / alpha <= 9^level
        tau, n = 9**level, min(3**level, 16_383)
        noisy_level = next(steps for steps in range(2 * level) if 4**steps >= tau)
        upper = noisy.rivals(exact_until, lambda _, tau=tau: arb(tau)) / -(-noisy.rate).expm1()
        lower, stopped = arb(0), arb(1) / 100
        for t in range(exact_until):
            rivals = [(graph.sphere(d), graph.least_f_vu(d, t)) for d in range(1, 2 * t + 1)]
            rivals.append((n, graph.f(t)))
            upper += sum((many * _short_of(noisy_level, 2, m) for many, m in rivals), arb(0)).min(1)
            stopped += 1 - _short_of(level, 1, graph.f1(t))
            lower += (1 - stopped).max(0)
        rows.append(
            (f"9^{level}", rounded_down(lower), rounded_up(upper), rounded_up(upper / lower))
        )
        worst = worst.max(upper / lower)
    header = ("n^2/alpha up to", "E T at 0.1, at least", "E T at 0.2, at most", "ratio at most")
    if not worst < evaluate(factor):
        return Verdict(Evidence.UNDECIDED, "our bounds allow that factor", table=[header, *rows])
    witness = {"on": "tree:3", "ratio of mean times at most": rounded_up(worst, 3)}
    reason = (
        "in our model the ratio is smaller for every n from 100 to 16,383 and every alpha from "
        "1e-10 to 1"
    )
    return Verdict(Evidence.REFUTED, reason, witness, [header, *rows])
