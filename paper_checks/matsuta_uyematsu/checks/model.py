"""The rumor model from its definition. No formula of Matsuta and Uyematsu is used here.

A vertex is the tuple of turns that leads to it from the source. By symmetry one vertex stands for
all those at distance d: the marked vertex, (0,) * d.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from flint import arb, fmpq, fmpz_poly

from ....theory import rumor_urns as urns
from ...entries.cases import precise

Vertex = tuple[int, ...]
Infected = frozenset[Vertex]
Times = tuple[int, ...]
"""The places in the order of infection of the marked vertices at distance 1, 2, and so on."""


def largest_sizes(thorough: bool) -> dict[int, int]:
    """For each degree, the largest n at which every outbreak is listed."""
    return {3: 9, 4: 7, 5: 5, 7: 5, 12: 4} if thorough else {3: 8, 4: 6, 5: 5, 7: 4, 12: 3}


def small_outbreaks(thorough: bool) -> Iterator[tuple[int, int]]:
    for degree, largest in largest_sizes(thorough).items():
        for n in range(1, largest + 1):
            yield degree, n


def enumerated(thorough: bool) -> str:
    ranges = (f"{n} at degree {degree}" for degree, n in largest_sizes(thorough).items())
    return "every outbreak with n up to " + ", ".join(ranges)


@cache
def neighbours(degree: int, vertex: Vertex) -> tuple[Vertex, ...]:
    """The one towards the source comes last, as in the paper."""
    if not vertex:
        return tuple((turn,) for turn in range(degree))
    return (*((*vertex, turn) for turn in range(degree - 1)), vertex[:-1])


def boundary(degree: int, infected: Infected) -> list[Vertex]:
    return [w for v in infected for w in neighbours(degree, v) if w not in infected]


@cache
def histories(degree: int, n: int) -> dict[tuple[Infected, Times], fmpq]:
    """The joint law of the infected set and the marked times, summed over infection orders."""
    if n == 1:
        return {(frozenset({()}), ()): fmpq(1)}
    law: dict[tuple[Infected, Times], fmpq] = defaultdict(fmpq)
    for (infected, times), chance in histories(degree, n - 1).items():
        exposed = boundary(degree, infected)
        share = chance / len(exposed)
        for vertex in exposed:
            law[infected | {vertex}, times if any(vertex) else (*times, n)] += share
    return dict(law)


@cache
def snapshots(degree: int, n: int) -> dict[Infected, fmpq]:
    law: dict[Infected, fmpq] = defaultdict(fmpq)
    for (infected, _), chance in histories(degree, n).items():
        law[infected] += chance
    return dict(law)


@cache
def marked_times(degree: int, n: int) -> dict[Times, fmpq]:
    law: dict[Times, fmpq] = defaultdict(fmpq)
    for (_, times), chance in histories(degree, n).items():
        law[times] += chance
    return dict(law)


@cache
def likelihoods(degree: int, infected: Infected) -> dict[Vertex, fmpq]:
    """P(this set | v is the source) for each v, by cases on the leaf that was infected last."""
    if len(infected) == 1:
        return dict.fromkeys(infected, fmpq(1))
    found: dict[Vertex, fmpq] = defaultdict(fmpq)
    for last in infected:
        if len(infected.intersection(neighbours(degree, last))) == 1:
            before = infected - {last}
            choices = len(boundary(degree, before))
            for source, chance in likelihoods(degree, before).items():
                found[source] += chance / choices
    return dict(found)


def estimates(degree: int, infected: Infected) -> list[Vertex]:
    """The vertices of greatest likelihood."""
    likelihood = likelihoods(degree, infected)
    best = max(likelihood.values())
    return [vertex for vertex in infected if likelihood[vertex] == best]


@cache
def enumerated_law(degree: int, n: int) -> list[fmpq]:
    """D_n(d) for d = 0, ..., n."""
    law = [fmpq(0)] * (n + 1)
    for infected, chance in snapshots(degree, n).items():
        tied = estimates(degree, infected)
        for vertex in tied:
            law[len(vertex)] += chance / len(tied)
    return law


def branches(degree: int, infected: Infected, vertex: Vertex) -> tuple[int, ...]:
    """X_1, ..., X_degree: how many are infected behind each neighbour of an infected vertex."""
    sizes, depth = [0] * degree, len(vertex)
    for other in infected - {vertex}:
        sizes[other[depth] if other[:depth] == vertex else -1] += 1
    return tuple(sizes)


@cache
def marked_branches(degree: int, n: int, d: int) -> dict[tuple[int, tuple[int, ...]], fmpq]:
    """P(the marked vertex is the k-th infected and its branches are x), by (k, x)."""
    law: dict[tuple[int, tuple[int, ...]], fmpq] = defaultdict(fmpq)
    for (infected, times), chance in histories(degree, n).items():
        if len(times) >= d:
            law[times[d - 1], branches(degree, infected, (0,) * d)] += chance
    return dict(law)


def enumerated_arrival(degree: int, d: int, k: int) -> fmpq:
    """P(the marked vertex at distance d is the k-th infected)."""
    law = marked_times(degree, k)
    return sum((law[times] for times in law if times[d - 1 : d] == (k,)), fmpq(0))


# Larger outbreaks, by recursions that keep only what matters.


def arrival(degree: int, d: int, k: int) -> fmpq:
    """The same as `enumerated_arrival`, following only how far the marked path is infected."""
    reached, exposed = _path_progress(degree, k - 1)
    return reached[d - 1] / exposed if d <= len(reached) else fmpq(0)


@cache
def _path_progress(degree: int, n: int) -> tuple[list[fmpq], int]:
    if n == 1:
        return [fmpq(1)], degree
    reached, exposed = _path_progress(degree, n - 1)
    pairs = zip([*reached, fmpq(0)], [fmpq(0), *reached], strict=True)
    after = [(same * (exposed - 1) + behind) / exposed for same, behind in pairs]
    return after, exposed - 1 + (degree - 1)


@cache
def urn(first: int, second: int, added: int, draws: int) -> fmpz_poly:
    """The coefficient of x^y counts the ways to draw the first colour y times."""
    ways = fmpz_poly([1])
    for draw in range(draws):
        hits = first * ways + added * ways.derivative().left_shift(1)
        ways = hits.left_shift(1) + (first + second + added * draw) * ways - hits
    return ways


def urn_cdf(first: int, second: int, added: int, draws: int, most: int) -> fmpq:
    ways = urn(first, second, added, draws)
    return fmpq(ways.truncate(max(most + 1, 0))(1), ways(1))


def branch_is_small(degree: int, n: int, k: int, *, to_source: bool, strict: bool) -> fmpq:
    """P(one branch of the k-th infected vertex ends below n/2, or at most n/2 if not strict)."""
    size = k - 1 if to_source else 0
    exposed = 1 + size * (degree - 2)
    elsewhere = _path_progress(degree, k)[1] - exposed
    most = (n - 1) // 2 if strict else n // 2
    return urn_cdf(exposed, elsewhere, degree - 2, n - k, most - size)


# The toolkit's distance law, which follows subtree sizes and not the time of infection.


@cache
def exact_law(degree: int, n: int) -> list[fmpq]:
    """D_n(d) for d = 0, ..., n."""
    tails = urns.exact_tails(degree, n, n + 1)
    return [tails[d] - tails[d + 1] for d in range(n + 1)]


@cache
@precise
def enclosed_law(degree: int, n: int | None, depth: int) -> list[arb]:
    """D_n(d) for d = 0, ..., depth. n = None gives the limit."""
    tails = urns.enclose_tails(degree, n, depth + 1)
    return [tails[d] - tails[d + 1] for d in range(depth + 1)]
