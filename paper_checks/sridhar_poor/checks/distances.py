"""Claims about balls and sums of distances, checked by counting."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count, product
from typing import Any

from flint import arb, fmpq, fmpz

from ....theory import Evidence
from ....theory.exact.precision import working_precision
from ...entries.cases import Case, at_most, equal, plain, surveyed
from ...verdict import Verdict
from .small_graphs import (
    SMALL_GRAPHS,
    Graph,
    ball,
    f,
    f1,
    f_vu,
    lattice,
    separations,
    small_graphs,
    sources,
    tree,
)

_PAIRS = f"every pair within distance 9 and t <= 4, on {SMALL_GRAPHS}"


def _pairs(thorough: bool) -> Iterator[tuple[Graph, Any, int, int]]:
    for graph in small_graphs():
        for (u, d), t in product(separations(graph, 9), range(7 if thorough else 5)):
            yield graph, u, d, t


@surveyed(_PAIRS, "also t <= 6")
def far_pairs(thorough: bool, margin: int) -> Iterator[Case]:
    for graph, u, d, t in _pairs(thorough):
        if d >= 2 * t + margin:
            yield equal(f_vu(graph, u, t), f(graph, t), on=graph, separation=u, t=t)


@surveyed(_PAIRS, "also t <= 6")
def neighbours_differ_least(thorough: bool, margin: int) -> Iterator[Case]:
    for graph, u, _, t in _pairs(thorough):
        yield at_most(f1(graph, t) + margin, f_vu(graph, u, t), on=graph, separation=u, t=t)


@surveyed(_PAIRS, "also t <= 6")
def steady_growth(thorough: bool, slope: int) -> Iterator[Case]:
    for graph, u, _, late in _pairs(thorough):
        for early in range(late):
            gain = f_vu(graph, u, late) - f_vu(graph, u, early)
            yield at_most(slope * (late - early), gain, on=graph, separation=u, t1=early, t2=late)


@surveyed(f"every pair within distance 8 and every admissible z, on {SMALL_GRAPHS}")
def inverses_agree(thorough: bool, largest_z: Callable[[Graph, int], int]) -> Iterator[Case]:
    """Both inverses are constant between whole numbers, so whole z are all that need testing."""
    for graph in small_graphs():
        for u, d in separations(graph, 8):
            for z in range(largest_z(graph, d), 0, -1):
                F = next(t for t in count() if f(graph, t) >= z)
                F_vu = next(t for t in count() if f_vu(graph, u, t) >= z)
                yield F == F_vu, {"on": graph, "separation": u, "z": z, "F": F, "F_vu": F_vu}


@surveyed("dimensions 1 to 4 and t from 1 to 7, against listed spheres", "also t <= 12")
def sphere_by_support(thorough: bool, signs: int) -> Iterator[Case]:
    for l, t in product(range(1, 5), range(1, 13 if thorough else 8)):
        sizes = Counter(l - x.count(0) for x, d in ball(lattice(l), t).items() if d == t)
        for j in range(1, l + 1):
            claimed = signs**j * math.comb(l, j) * math.comb(t - 1, j - 1)
            yield equal(sizes[j], claimed, l=l, t=t, nonzero=j)


def _tree_ball(k: int, radius: int) -> int:
    return tree(k).ball.integer_at(radius)


def _depth_sum(graph: Graph, radius: int) -> int:
    return _depth_sums(graph).integer_at(radius)


@cache
def _depth_sums(graph: Graph) -> Any:
    return graph.ball_distance_sum()


@surveyed("both ends of each range of n with r_n <= 60, so every such n, for k from 3 to 12")
def tree_radius(thorough: bool, subtracted: int) -> Iterator[Case]:
    for k, radius in product(range(3, 13), range(61)):
        for n in (_tree_ball(k, radius), _tree_ball(k, radius + 1) - 1):
            inside = fmpq(k - 2, k) * (n - subtracted) + 1
            floor_of_log = next(j for j in count(-1) if (k - 1) ** (j + 1) > inside)
            yield equal(radius, floor_of_log, k=k, n=n)


_TREE_BALLS = "every vertex of the balls of radius 1 to 3 for k from 3 to 5, and 4 and 5 for k = 3"


def _tree_vertices(thorough: bool) -> Iterator[tuple[int, int, Any]]:
    shapes = [*product(range(3, 6), range(1, 4)), (3, 4), (3, 5), *[(4, 4), (6, 3)] * thorough]
    for k, radius in shapes:
        for v in ball(tree(k), radius):
            yield k, radius, v


_WIDER_TREES = "also radius 4 for k = 4, and 3 for k = 6"


@cache
def _distances(graph: Graph, radius: int, v: Any) -> list[int]:
    return [graph.distance(w, v) for w in ball(graph, radius)]


@cache
def _branches(k: int, radius: int, v: Any) -> list[tuple[int, Any]]:
    """The size of each branch at v with the neighbour that leads to it, largest first."""
    own = _distances(tree(k), radius, v)
    sizes = [
        (sum(a < b for a, b in zip(_distances(tree(k), radius, u), own, strict=True)), u)
        for u in tree(k).neighbors(v)
    ]
    return sorted(sizes, reverse=True)


@surveyed(_TREE_BALLS, _WIDER_TREES)
def tree_centre_is_median(thorough: bool, margin: int) -> Iterator[Case]:
    for k, radius, v in _tree_vertices(thorough):
        central, other = (sum(_distances(tree(k), radius, u)) for u in ((), v))
        yield at_most(central + margin, other, k=k, r=radius, v=v)


@surveyed(_TREE_BALLS, _WIDER_TREES)
def only_centroid(thorough: bool, share: fmpq) -> Iterator[Case]:
    for k, radius, v in _tree_vertices(thorough):
        is_centroid = _branches(k, radius, v)[0][0] <= share * len(ball(tree(k), radius))
        yield equal(is_centroid, v == (), k=k, r=radius, v=v)


@surveyed(_TREE_BALLS + ", which include balls of odd size", _WIDER_TREES)
def largest_branch(thorough: bool, excess: int) -> Iterator[Case]:
    for k, radius, v in _tree_vertices(thorough):
        largest, *others = (size for size, _ in _branches(k, radius, v))
        if 2 * largest > len(ball(tree(k), radius)):
            yield at_most(sum(others) + excess, largest, k=k, r=radius, v=v)


@surveyed(_TREE_BALLS, _WIDER_TREES)
def step_to_neighbour(thorough: bool, constant: int) -> Iterator[Case]:
    for k, radius, v in _tree_vertices(thorough):
        (largest, neighbour), *others = _branches(k, radius, v)
        here, there = (sum(_distances(tree(k), radius, u)) for u in (v, neighbour))
        claimed = there + constant + largest - sum(size for size, _ in others)
        yield equal(here, claimed, k=k, r=radius, v=v)


@surveyed("k from 3 to 12, at the largest n with each r_n from 1 to 60, which is the worst")
def lower_bound_step(
    thorough: bool, side: str, bound: Callable[[int, int, int], fmpq]
) -> Iterator[Case]:
    """The bound is compared with the sum of the distances from the centre.

    That sum is over the outermost "sphere" or over the whole "ball", as `side` says.
    """
    # The largest n comes first, since the lemma speaks of large n.
    for k, radius in product(range(3, 13), range(60, 0, -1)):
        n = _tree_ball(k, radius + 1) - 1
        found = _depth_sum(tree(k), radius) - (side == "sphere") * _depth_sum(tree(k), radius - 1)
        yield at_most(bound(k, radius, n), found, k=k, n=n, r_n=radius)


def _least_sums(graph: Graph, largest_radius: int) -> Iterator[tuple[int, int]]:
    """The sum of distances from a vertex to the n nearest, at both ends of each range of r_n."""
    for radius in range(largest_radius + 1):
        inner, outer = (graph.ball.integer_at(r) for r in (radius, radius + 1))
        for n in (max(inner, 2), outer - 1):
            yield n, _depth_sum(graph, radius) + (n - inner) * (radius + 1)


@surveyed("every V_n and v with n >= 2 and r_n <= 100, for k from 3 to 12")
def tree_distance_sum(thorough: bool, divisor: Callable[[int], int]) -> Iterator[Case]:
    """No n vertices have a smaller sum of distances from v than the n nearest to v.

    While r_n is fixed that least sum is linear in n, and the bound is convex in n. So the bound
    holds throughout a range of n if it holds at both ends.
    """
    for k in range(3, 13):
        for n, least in _least_sums(tree(k), 100):
            bound = n * arb(n).log() / (divisor(k) * arb(k - 1).log())
            yield at_most(bound, arb(least), k=k, n=n)


def squares_from_outside(k: int, radius: int) -> int:
    """The sum of d(w, v)^2 over a ball of the tree, for v just outside it."""
    total = 0
    for shared in range(radius + 1):  # the depth at which w's path from the centre leaves v's
        up, side_branches = radius + 1 - shared, k - 1 if shared == 0 else k - 2
        total += up**2
        for down in range(1, radius - shared + 1):
            total += side_branches * (k - 1) ** (down - 1) * (up + down) ** 2
    return total


def tree_squared_distances(thorough: bool, constant: int) -> Verdict:
    """A claim for large n needs infinitely many failures, so the limit decides.

    Let V_n be a ball of radius r with one more vertex v, and let k = 7. Over the ball, the mean
    depth is r - 1/(k-2) + o(1), and the path from the centre leaves that to v at a mean depth of
    (k-1)/(k(k-2)) + o(1). So the mean distance from v is 2r + 1 - 1/(k-2) - 2(k-1)/(k(k-2)) + o(1).
    The root of the mean square is no smaller. (B.6) allows it to be 2 log n / log(k-1), which is
    2r + 2 log(k/(k-2)) / log(k-1) + o(1). The check shows that the first constant is the larger,
    and also sums the squares exactly at six radii.
    """
    k = 7
    with working_precision(128):
        log_base, rows = arb(k - 1).log(), []
        for radius in (1, 2, 3, 10, 30, 100):
            n = _tree_ball(k, radius) + 1
            total, bound = (
                squares_from_outside(k, radius),
                constant * n * (arb(n).log() / log_base) ** 2,
            )
            rows.append((radius, n, total, bound))
        offset = arb(1 - fmpq(1, k - 2) - fmpq(2 * (k - 1), k * (k - 2)))
        margin = offset - arb(constant).sqrt() * arb(fmpq(k, k - 2)).log() / log_base
        table = [
            ("r", "sum over bound"),
            *((r, (s / b).str(8, radius=False)) for r, _, s, b in rows),
        ]
        if not (constant <= 4 and margin > 0 and all(s > b for _, _, s, b in rows)):
            reason = "a ball plus one vertex gives no lasting violation at k = 7"
            return Verdict(Evidence.UNDECIDED, reason, table=table)
        _, n, total, bound = rows[0]
        witness = {"k": k, "n": n, "sum": total, "claimed_bound": bound, "limiting_margin": margin}
        reason = (
            "let V_n be a ball of radius r and one more vertex v. The mean distance from v exceeds "
            "the root of the allowed mean square by a margin with a positive limit, so the bound "
            "fails for every large r"
        )
        return Verdict(Evidence.REFUTED, reason, plain(witness), table)


_LISTED = "every v in the breadth-first V_n, n from 2 to 30, k = 3, 4, 7 and 12"


def _tree_sums(thorough: bool) -> Iterator[tuple[int, int, Any, list[int]]]:
    for k in (3, 4, 7, 12):
        for candidates, v in sources(tree(k), range(2, 56 if thorough else 31)):
            yield k, len(candidates), v, [tree(k).distance(w, v) for w in candidates]


@surveyed(_LISTED, "also n <= 55")
def squares_by_diameter(thorough: bool, added: int) -> Iterator[Case]:
    for k, n, v, distances in _tree_sums(thorough):
        radius = next(r for r in count() if _tree_ball(k, r + 1) > n)
        yield at_most(sum(d * d for d in distances), n * (2 * radius + added) ** 2, k=k, n=n, v=v)


@surveyed(
    f"the ratio of distance sums in (7.19), for {_LISTED}", "also n <= 55", only_sufficient=True
)
def ratio_of_sums(thorough: bool, constant: fmpq) -> Iterator[Case]:
    """By (B.5), the level in (7.20) is at most half the sum of the distances, so (7.19) applies.

    Its right side is lambda^f(t) |N(2t)| (1 + 2t) times the ratio that is bounded here.
    """
    for k, n, v, distances in _tree_sums(thorough):
        ratio = fmpq(4 * sum(d * d for d in distances), sum(distances) ** 2)
        yield at_most(ratio, constant * k**2 / n, k=k, n=n, v=v)


@surveyed(
    "the size of the union, for k from 3 to 12 and every n with r_n from 24k to 24k + 30",
    only_sufficient=True,
)
def inner_ball(thorough: bool, saving: int) -> Iterator[Case]:
    """The least S_u is small only if one of them is, so (7.20) is multiplied by |N(m)|."""
    for k in range(3, 13):
        for radius in range(24 * k, 24 * k + 31):
            # As n grows with r_n fixed, m falls and the bound rises.
            log_n = arb(_tree_ball(k, radius)).log()
            reach = radius + 1 - log_n / (6 * k * arb(k - 1).log())
            m = int(reach.upper().ceil().fmpz())
            bound = 2 * k * (log_n * (1 - arb(fmpq(1, saving * k)))).exp()
            yield at_most(arb(_tree_ball(k, m)), bound, k=k, r_n=radius)


@surveyed("dimensions 1 to 3, r from 1 to 4, and every v within r + 2", "also r <= 7")
def lattice_centre_is_median(thorough: bool, margin: int) -> Iterator[Case]:
    for l, radius in product(range(1, 4), range(1, 8 if thorough else 5)):
        graph = lattice(l)
        for v, _ in [(graph.center, 0), *separations(graph, radius + 2)]:
            central, other = (sum(_distances(graph, radius, u)) for u in (graph.center, v))
            yield at_most(central + margin, other, l=l, r=radius, v=v)


@surveyed("dimensions 1 to 3, every v in the breadth-first V_n for n <= 30", "also n <= 55")
def lattice_sum_is_positive(thorough: bool, smallest_n: int) -> Iterator[Case]:
    """No positive constant can serve where the sum is 0."""
    for l in range(1, 4):
        for candidates, v in sources(lattice(l), range(smallest_n, 56 if thorough else 31)):
            total = sum(lattice(l).distance(w, v) for w in candidates)
            yield total > 0, {"l": l, "n": len(candidates), "sum_of_distances": total}


@surveyed("every V_n and v with n >= 2 and r_n <= 200, in dimensions 1 to 4")
def lattice_distance_sum(thorough: bool, c3: fmpq) -> Iterator[Case]:
    """No n vertices have a smaller sum of distances from v than the n nearest to v.

    That sum is linear in n while r_n is fixed, so the two ends decide the convex c_3 n^(1 + 1/l).
    """
    for l in range(1, 5):
        for n, least in _least_sums(lattice(l), 200):
            yield at_most(c3**l * n ** (l + 1), least**l, l=l, n=n)


@surveyed(
    "by the diameter, every V_n and v with r_n <= 200, in dimensions 1 to 4", only_sufficient=True
)
def lattice_squared_distances(thorough: bool, root_of_c4: Callable[[int], int]) -> Iterator[Case]:
    """No two candidates are more than 2 r_n + 2 apart, so the sum is at most n (2 r_n + 2)^2.

    While r_n is fixed, the least n is the hardest case.
    """
    for l, radius in product(range(1, 5), range(201)):
        n = lattice(l).ball.integer_at(radius)
        yield at_most((2 * radius + 2) ** l, root_of_c4(l) ** l * n, l=l, n=n)


@surveyed(
    "a grid of cubes, with c_3 = 1/5, for every n with r_n <= 200 or r_n = 10^3, ..., 10^12, in "
    "dimensions 1 to 4",
    only_sufficient=True,
)
def bounded_cover(thorough: bool, per_axis: Callable[[int], int]) -> Iterator[Case]:
    """The candidates lie in a cube of side 2 r_n + 3, which is cut into small cubes.

    Each vertex is within c_3 n^(1/l) / 6 of the middle of its small cube, so the middles serve as
    S_n. While r_n is fixed, the least n needs the most cubes.
    """
    for l, radius in product(range(1, 5), [*range(201), *(10**j for j in range(3, 13))]):
        n = lattice(l).ball.integer_at(radius)
        # A cube of this half-side lies within n^(1/l) / 30 of its middle.
        half_side = int(fmpz(n).root(l)) // (30 * l)
        cubes = -(-(2 * radius + 3) // (2 * half_side + 1))
        yield at_most(cubes**l, per_axis(l) ** l, l=l, n=n)


@surveyed("greedy packings for m <= 3 and n <= 60, in dimensions 1 to 3", "also n <= 150")
def packing_volume(thorough: bool, spacing: int) -> Iterator[Case]:
    for l, m in product(range(1, 4), range(4)):
        graph, packing = lattice(l), []
        for n, v in enumerate(graph.candidates(150 if thorough else 60), start=1):
            if all(graph.distance(u, v) > spacing * m for u in packing):
                packing.append(v)
            size = graph.ball.integer_at
            radius = next(r for r in count() if size(r + 1) > n)
            yield at_most(len(packing) * size(m), size(radius + 1 + m), l=l, m=m, n=n)
