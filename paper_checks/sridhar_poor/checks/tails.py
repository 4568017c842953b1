"""Claims about tail probabilities and stopping times, checked in interval arithmetic."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count, product
from typing import Any

import sympy as sp
from flint import arb, fmpq

from ....numerics.inputs.spellings import as_channel
from ....theory import Channel, Lattice
from ....theory.exact.balls import enclose
from ...entries.cases import Case, at_most, surveyed
from .small_graphs import (
    SMALL_GRAPHS,
    Graph,
    ball,
    f,
    f1,
    f_vu,
    lattice,
    separation,
    small_graphs,
    sources,
    tree,
)

_CHANNELS = ("testing:0.5,0.1", "gaussian:0,1", "gaussian:0,0.1", "gaussian:0,3")
_NAMED = "the channels " + ", ".join(_CHANNELS)

PRODUCT_LAW = "the law (7.15) of the likelihood ratio, as a product of f_vu(t) independent factors"
UNION_BOUND = "a union bound over the rivals, with the law (7.15) for each"


@cache
def _channel(spelling: str) -> Channel:
    return as_channel(spelling)


@cache
def _constant(spelling: str, name: str) -> arb:
    return enclose(getattr(_channel(spelling), name))


@cache
def _tail(spelling: str, m: int, level: sp.Expr) -> arb:
    """P(Z <= level), where Z sums m independent copies of log L(A) - log L(B)."""
    from ....numerics.channels.tails import lower_tail

    return lower_tail(_channel(spelling), m, level)()


@cache
def _theta_times(spelling: str, signals: int) -> sp.Expr:
    return _channel(spelling).theta * signals


@cache
def _rate(spelling: str, shortfall: Any) -> arb:
    channel = _channel(spelling)
    return enclose(channel.I(shortfall * channel.D))


@surveyed("exponential signals of rate 1 against 3/5, 3/4, 9/10 and 2, at t = 0 with u = w = v")
def variance_is_finite(thorough: bool, assumes_third_moment: bool) -> Iterator[Case]:
    for rate in ("3/5", "3/4", "9/10", "2"):
        channel = _channel(f"exponential:1,{rate}")
        if assumes_third_moment and not channel.has_moment(3):
            continue
        # X_v(0) is one likelihood ratio under Q1, with mean beta and mean square lambda_1.
        variance = channel.lambda_1 - channel.beta**2
        yield bool(variance.is_finite), {"channel": channel, "t": 0, "variance": variance}


@surveyed("Z with n = 201, N(0, 1) against N(1/10000, 1), t = 6646")
def normaliser_concentration(thorough: bool, constant: int) -> Iterator[Case]:
    """By Jensen's inequality, Y/n is at least exp(G), where G is the average of the log X_u.

    With Gaussian signals G is normal, and its mean and variance are counted exactly. So the chance
    that G exceeds log(1 + epsilon) is a lower bound on the probability in (7.8).
    """
    half, shift, t, epsilon = 100, arb(fmpq(1, 10_000)), 6646, 2
    n = 2 * half + 1
    # lambda = exp(3 shift^2) exceeds beta. The test is on f, so no rounding of F comes in.
    if not (t + 1) ** 2 < arb(n).log() / (12 * shift**2):
        return
    # Each signal has the weight c/n in G, where c candidates have reached it.
    all_c = affected_c = squared_c = 0
    for width in range(1, 2 * t + 2, 2):
        low, high, near = min(width, n), max(width, n), min(width, half)
        all_c += n * width
        affected_c += (2 * near + 1) * width - near * (near + 1)
        squared_c += (low - 1) * low * (2 * low - 1) // 3 + (high - low + 1) * low**2
    mean = shift**2 * (2 * affected_c - all_c) / (2 * n)
    deviation = shift * arb(squared_c).sqrt() / n
    at_least = ((arb(1 + epsilon).log() - mean) / deviation / arb(2).sqrt()).erfc() / 2
    bound = constant / (epsilon**2 * arb(n).sqrt())
    values = {"on": "lattice:1", "channel": "gaussian:0,0.0001", "source": "centre", "n": n, "t": t}
    values |= {"epsilon": epsilon, "probability_at_least": at_least, "claimed_bound": bound}
    # A lower bound on the probability can refute the lemma, but never confirm it.
    yield (False if at_least > bound else None), values


@surveyed(
    f"by Chebyshev and Lemmas 7.1 and 7.2, every epsilon and admissible n, t <= 40, {SMALL_GRAPHS},"
    f" {_NAMED} and gaussian:0,0.0001",
    "also t <= 80",
    only_sufficient=True,
)
def normaliser_concentration_for_large_n(thorough: bool, ball_power: int) -> Iterator[Case]:
    """By Chebyshev's inequality, (7.8) holds for every epsilon if E(Y - n)^2 <= 4 n^(3/2).

    By Lemma 7.2 the variance of Y is at most n |N(2t)| lambda^f(t), and by Lemma 7.1 its mean is
    within |N(2t)| beta^f(t) of n.
    """
    spellings = (*_CHANNELS, "gaussian:0,0.0001")
    for graph, spelling, t in product(small_graphs(), spellings, range(81 if thorough else 41)):
        signals, near = graph.f.integer_at(t), graph.ball.integer_at(2 * t)
        log_beta, log_lambda = (_constant(spelling, name).log() for name in ("beta", "lambda_"))
        # E(Y - n)^2 / n^(3/2) is at most the sum below, which falls with n: take the least n.
        log_n = (4 * signals * log_lambda).max(ball_power * arb(near).log())
        variance = near * (signals * log_lambda - log_n / 2).exp()
        squared_bias = near**2 * (2 * signals * log_beta - 3 * log_n / 2).exp()
        yield at_most(variance + squared_bias, 4, on=graph, channel=spelling, t=t)


_TAIL_CHANNELS = ("testing:0.5,0.1", "bernoulli:0.1,0.8", "gaussian:0,0.1", "poisson:1,3")
_SHORTFALLS = (sp.Rational(1, 10), sp.S.Half, sp.S.One, sp.Rational(3, 2))
_TAIL_SCOPE = f"x/D = 1/10, 1/2, 1 and 3/2, the channels {', '.join(_TAIL_CHANNELS)}"


def _chernoff_cases(sizes: list[int], rate_factor: fmpq) -> Iterator[Case]:
    for spelling, shortfall in product(_TAIL_CHANNELS, _SHORTFALLS):
        rate, where = _rate(spelling, shortfall), {"channel": spelling, "x_over_D": shortfall}
        yield (True if rate > 0 else None), {**where, "I": rate}
        for m in sizes:
            bound = (-rate * rate_factor * m).exp()
            level = (1 - shortfall) * _channel(spelling).D * m
            yield at_most(_tail(spelling, m, level), bound, f_vu=m, **where)


@surveyed(f"exact tails for f_vu(t) from 1 to 10 and at 100, {_TAIL_SCOPE}", "also up to 50")
def chernoff_bound(thorough: bool, rate_factor: fmpq) -> Iterator[Case]:
    """By (7.15), the log odds are a sum of f_vu(t) independent terms, whose tail is computed."""
    return _chernoff_cases([*range(1, 51 if thorough else 11), 100], rate_factor)


@surveyed(f"exact tails for neighbours at t <= 3 on {SMALL_GRAPHS}, {_TAIL_SCOPE}", "also t = 4")
def chernoff_bound_on_graphs(thorough: bool, rate_factor: fmpq) -> Iterator[Case]:
    """By (7.15), Z_vu(t) is a sum of f_vu(t) independent terms, whose tail is computed."""
    sizes = {f1(graph, t) for graph in small_graphs() for t in range(4 + thorough)}
    return _chernoff_cases(sorted(sizes), rate_factor)


@surveyed("W = 3^j for |j| <= 12, and lambda = 1/2, 1/4, 3/4, 1 and 1/1000")
def difference_quotient(thorough: bool, dominating: Callable[[arb], arb]) -> Iterator[Case]:
    steps = (fmpq(1, 2), fmpq(1, 4), fmpq(3, 4), fmpq(1), fmpq(1, 1000))
    # 1/81 comes first, since the channel testing:0.5,0.1 takes that value.
    for step, power in product(steps, sorted(range(-12, 13), key=lambda j: abs(j + 4))):
        W = fmpq(3) ** power
        quotient = abs(arb(W) ** arb(step) - 1) / arb(step)
        yield at_most(quotient, dominating(arb(W)), **{"W": W, "lambda": step})


@surveyed("the 3-regular tree at t = 0, balls of radius 1 to 8, the channel testing:0.5,0.1")
def tail_at_time_zero(
    thorough: bool, prefactor: Callable[[int], int], union: bool
) -> Iterator[Case]:
    """Take the centre for both u and the source. If every candidate tests negative, X_w(0) = 1/9.

    The check confirms that S_u is then below the level, so the event has a positive probability.
    """
    k, graph = 3, tree(3)
    # The largest n comes first, since the paper speaks of large n.
    for radius in range(8, 0, -1):
        depths = ball(graph, radius).values()
        n = len(depths)
        if arb(fmpq(sum(depths), 9)) < n * arb(n).log() / (2 * k * arb(k - 1).log()):
            chance = arb(fmpq(1, 20)) * arb(fmpq(9, 20)) ** (n - 1)
            decay = k * arb(n) ** arb(fmpq(-1, 12 * k)) if union else 1 / arb(n)
            bound = prefactor(0) * _constant("testing:0.5,0.1", "lambda_") * k**2 * decay
            values = {"on": graph, "channel": "testing:0.5,0.1", "n": n, "t": 0}
            values |= {"probability_at_least": chance, "claimed_bound": bound}
            yield (False if chance > bound else None), values


_RIVALS = f"t <= 3, n = 2, 8 and 20 with every source, {SMALL_GRAPHS}, {_NAMED}"


def _rivals(thorough: bool) -> Iterator[tuple[Graph, int, int, Counter[tuple[int, int]], Any]]:
    """The graph, n, t, how many rivals have each distance and f_vu(t), and the source."""
    for graph in small_graphs():
        for candidates, v in sources(graph, (2, 8, 20, 60) if thorough else (2, 8, 20)):
            apart = [(graph.distance(u, v), separation(graph, u, v)) for u in candidates if u != v]
            for t in range(4):
                rivals = Counter((d, f_vu(graph, offset, t)) for d, offset in apart)
                yield graph, len(candidates), t, rivals, v


@surveyed(_RIVALS, "also n = 60")
def error_sum(thorough: bool, near: bool, rate_factor: fmpq) -> Iterator[Case]:
    """(7.27) for the rivals within 2t, and (7.29) for the rest."""
    for (graph, n, t, rivals, v), spelling in product(_rivals(thorough), _CHANNELS):
        theta = _constant(spelling, "theta")
        terms = (c * d * (-theta * m).exp() for (d, m), c in rivals.items() if (d <= 2 * t) == near)
        size, signals = (
            (2 * t * len(ball(graph, 2 * t)), f1(graph, t)) if near else (n * n, f(graph, t))
        )
        bound = size * (-theta * rate_factor * signals).exp()
        yield at_most(sum(terms, arb(0)), bound, on=graph, channel=spelling, n=n, t=t, v=v)


@surveyed(f"sums of exact tails, {_RIVALS}", "also n = 60", only_sufficient=True)
def bad_event(thorough: bool, rate_factor: fmpq) -> Iterator[Case]:
    """The chance that some E_vw fails is at most the sum of their chances of failing.

    By (7.15), each is the tail of a sum of f_vw(t) independent terms, which is computed.
    """
    for (graph, n, t, rivals, v), spelling in product(_rivals(thorough), _CHANNELS):
        rate = _constant(spelling, "I_theta") * rate_factor
        union = arb(0)
        for (_, m), number in rivals.items():
            union += number * _tail(spelling, m, _theta_times(spelling, m))
        bound = len(ball(graph, 2 * t)) * (-rate * f1(graph, t)).exp()
        bound += n * (-rate * f(graph, t)).exp()
        yield at_most(union, bound, on=graph, channel=spelling, n=n, t=t, v=v)


@surveyed(
    "sums of exact tails for t <= 3, n = 2, 8 and 20 with every source, on trees of degree 3 and 4 "
    f"or on lattices of dimension 1 to 3 with K = 1, 2 and 4, {_NAMED}",
    "also n = 60",
    only_sufficient=True,
)
def tails_at_neighbours_level(
    thorough: bool, on_lattice: bool, rate_factor: fmpq
) -> Iterator[Case]:
    """The tails at the level theta f_1(t) are computed from (7.15), and summed.

    The sum is over every rival on a tree, and over the rivals within K on a lattice.
    """
    for (graph, n, t, rivals, v), spelling in product(_rivals(thorough), _CHANNELS):
        if isinstance(graph, Lattice) != on_lattice:
            continue
        level = _theta_times(spelling, f1(graph, t))
        each = (-_constant(spelling, "I_theta") * rate_factor * f1(graph, t)).exp()
        tails = [(d, number * _tail(spelling, m, level)) for (d, m), number in rivals.items()]
        where = {"on": graph, "channel": spelling, "n": n, "t": t, "v": v}
        if not on_lattice:
            yield at_most(sum((tail for _, tail in tails), arb(0)), n * each, **where)
            continue
        for K in (1, 2, 4):
            near = sum((tail for d, tail in tails if d <= K), arb(0))
            yield at_most(near, len(ball(graph, K)) * each, K=K, **where)


_QUICK_CHANNELS = ("testing:0.5,0.1", "gaussian:0,1", "gaussian:0,3")


@surveyed(
    "sums of exact tails at the first two admissible t, in dimensions 1 to 3, for n = 12 and 40 "
    "with the first and the last candidate as the source, K = 1 and 2, alpha = 1/10, and the "
    f"channels {', '.join(_QUICK_CHANNELS)}",
    "also alpha = 1 and 1/1000",
    only_sufficient=True,
)
def tails_at_thresholds(thorough: bool, with_near: bool, rate_factor: fmpq) -> Iterator[Case]:
    """The test for v is still running only if some rival is below its threshold, as in (8.7).

    Each rival's chance of that is computed from (7.15), and the chances are summed. The rivals
    within K count in (8.12), and not in (8.11).
    """
    alphas = [sp.Rational(1, denominator) for denominator in ((10, 1, 1000) if thorough else (10,))]
    graphs = [lattice(1), lattice(2), lattice(3)]
    for graph, n, K, alpha, spelling in product(graphs, (12, 40), (1, 2), alphas, _QUICK_CHANNELS):
        candidates, C = graph.candidates(n), _constant(spelling, "C")
        rate = _constant(spelling, "I_theta") * rate_factor
        near_size = len(ball(graph, K))
        near_level, far_level = sp.log(2 * K * near_size / alpha), sp.log(2 * n**2 / alpha)
        for v in (candidates[0], candidates[-1]):
            near = [separation(graph, u, v) for u in candidates if 0 < graph.distance(u, v) <= K]
            far = [separation(graph, u, v) for u in candidates if graph.distance(u, v) > K]
            if not far:
                continue
            start = max(_first_time(partial(f_vu, graph, u), enclose(far_level) / C) for u in far)
            if with_near:
                start = max(start, _first_time(partial(f1, graph), enclose(near_level) / C))
            for t in (start, start + 1):
                union = sum((_tail(spelling, f_vu(graph, u, t), far_level) for u in far), arb(0))
                bound = n * (-rate * min(f_vu(graph, u, t) for u in far)).exp()
                if with_near:
                    union += sum(_tail(spelling, f_vu(graph, u, t), near_level) for u in near)
                    bound += near_size * (-rate * f1(graph, t)).exp()
                where = {"on": graph, "channel": spelling, "n": n, "K": K, "alpha": alpha}
                yield at_most(union, bound, v=v, t=t, **where)


_Signals = Callable[[int], int]
_STOPPING = f"n = 10, 1000 and 10^9, alpha = 1/100, 1/10 and 1, {_NAMED}"
_STOPPING_GRAPHS = "trees of degree 3, 4 and 10, or lattices of dimension 1 to 3"


@cache
def _least_signals(dimension: int, distance: int) -> _Signals:
    """The least f_vu over the offsets of one length. A longer offset has a larger f_vu."""
    graph = lattice(dimension)
    rim = (u for u, depth in ball(graph, distance).items() if depth == distance)
    sequences = [graph.f_vu(u) for u in {separation(graph, u, graph.center) for u in rim}]
    return cache(lambda t: min(sequence.integer_at(t) for sequence in sequences))


def _groups(graph: Graph, n: int, alpha: arb) -> dict[str, tuple[int, arb, _Signals]]:
    """For each group of rivals: its size, its log threshold and its least f_vu."""
    if not isinstance(graph, Lattice):
        return {"all": (n, (n * n / alpha).log(), graph.f1.integer_at)}
    dimension = len(graph.center)
    K = arb(n).log().root(dimension)
    radius = next(r for r in count() if r + 1 > K)
    near = len(ball(graph, radius))
    return {
        "near": (near, (2 * K * near / alpha).log(), graph.f1.integer_at),
        "far": (n, (2 * n * n / alpha).log(), _least_signals(dimension, radius + 1)),
    }


def _first_time(signals: _Signals, level: arb) -> int:
    early, late = -1, 1
    while not signals(late) >= level:
        early, late = late, 2 * late
    while late - early > 1:
        middle = (early + late) // 2
        early, late = (early, middle) if signals(middle) >= level else (middle, late)
    return late


def _designs(thorough: bool, on_lattice: bool) -> Iterator[tuple[dict[str, Any], Any]]:
    graphs = [lattice(1), lattice(2), lattice(3)] if on_lattice else [tree(3), tree(4), tree(10)]
    sizes = (10, 1000, 10**9, 10**20) if thorough else (10, 1000, 10**9)
    for graph, n, alpha in product(graphs, sizes, (fmpq(1, 100), fmpq(1, 10), fmpq(1))):
        groups = _groups(graph, n, arb(alpha))
        for spelling in _CHANNELS:
            yield {"on": graph, "channel": spelling, "n": n, "alpha": alpha}, groups


@surveyed(f"at the first admissible t, on {_STOPPING_GRAPHS}, {_STOPPING}", "also n = 10^20")
def thresholds_are_met(thorough: bool, part: str, divisor: str) -> Iterator[Case]:
    """`divisor` names the channel's constant under the logarithm in the definition of t_n."""
    for where, groups in _designs(thorough, on_lattice=part != "all"):
        size, threshold, signals = groups[part]
        t = _first_time(signals, threshold / _constant(where["channel"], divisor))
        theta, rate = (_constant(where["channel"], name) for name in ("theta", "I_theta"))
        yield at_most(threshold, theta * signals(t), t=t, **where)
        yield at_most(arb(size).log(), rate * signals(t), t=t, **where)


@surveyed(
    f"the series of tail bounds from t_n on, on {_STOPPING_GRAPHS}, {_STOPPING}",
    "also n = 10^20",
    only_sufficient=True,
)
def mean_stopping_time(thorough: bool, on_lattice: bool, divisor: str) -> Iterator[Case]:
    """The mean time is at most t_n plus the sum, from t_n on, of the chance of still running.

    That chance is bounded by (8.5) on a tree and by (8.12) on a lattice. The check sums those
    bounds, with Lemma 8.1 for all but the first terms.
    """
    for where, groups in _designs(thorough, on_lattice):
        scale, rate = (_constant(where["channel"], name) for name in (divisor, "I_theta"))
        t_n = max(_first_time(signals, level / scale) for _, level, signals in groups.values())
        geometric, series = 1 / (1 - (-rate).exp()), arb(0)
        for size, _, signals in groups.values():
            *first, last = (size * (-rate * signals(t_n + s)).exp() for s in range(6))
            series += sum(first, last * geometric)
        yield at_most(series, geometric, t_n=t_n, **where)
