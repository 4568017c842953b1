"""Matsuta and Uyematsu's statements about finite outbreaks, against the model itself."""

from collections.abc import Callable, Iterator
from itertools import combinations, pairwise
from math import comb, prod

from flint import fmpq

from ...entries.cases import Sides, all_at_most, all_equal, listed
from ...verdict import Verdict
from . import model as model
from . import printed as printed

_DEGREES = (3, 4, 5, 7, 12, 1000)


def _marked(thorough: bool) -> Iterator[tuple[int, int, int]]:
    """Each degree, n and distance d >= 1 that an enumerated outbreak can reach."""
    return ((degree, n, d) for degree, n in model.small_outbreaks(thorough) for d in range(1, n))


def _mass(degree: int, n: int, d: int, event: Callable[[int, int], bool]) -> fmpq:
    """The chance of an event in the marked vertex's time k and its largest branch."""
    law = model.marked_branches(degree, n, d)
    return sum((law[k, x] for k, x in law if event(k, max(x))), fmpq(0))


def centre_rule(thorough: bool, tie: fmpq) -> Verdict:
    def cases() -> Iterator[Sides]:
        for degree, n in model.small_outbreaks(thorough):
            seen = set()
            for infected in model.snapshots(degree, n):
                tied = model.estimates(degree, infected)
                for vertex in infected:
                    largest = max(model.branches(degree, infected, vertex))
                    seen.add((largest, len(tied) if vertex in tied else 0))
            for largest, rivals in sorted(seen):
                claimed = tie if 2 * largest == n else int(2 * largest < n)
                where = {"degree": degree, "n": n, "largest branch": largest}
                yield where, fmpq(1, rivals) if rivals else fmpq(0), claimed

    return all_equal(
        cases(), f"likelihoods summed over infection orders, {model.enumerated(thorough)}"
    )


def local_centres(thorough: bool, share: fmpq) -> Verdict:
    """Each property concerns one neighbour at a time, so single neighbours cover every subset."""

    def cases() -> Iterator[Sides]:
        for degree, n in model.small_outbreaks(thorough):
            failures = 0
            for infected in model.snapshots(degree, n):
                likelihood = model.likelihoods(degree, infected)
                for child in infected - {()}:
                    below = {v for v in infected if v[: len(child)] == child}
                    parent = child[:-1]
                    for v, w, behind in ((parent, child, below), (child, parent, infected - below)):
                        own, small = likelihood[v], len(behind) <= share * n
                        failures += (own >= likelihood[w]) != small
                        failures += (own == likelihood[w]) != (len(behind) == share * n)
                        failures += small and any(likelihood[u] >= own for u in behind - {w})
            yield {"degree": degree, "n": n, "quantity": "violations"}, failures, 0

    return all_equal(cases(), f"violations counted at each edge of {model.enumerated(thorough)}")


def law_by_largest_branch(thorough: bool, tie: fmpq) -> Verdict:
    def claimed(degree: int, n: int, d: int) -> fmpq:
        below = _mass(degree, n, d, lambda _, largest: 2 * largest < n)
        tied = _mass(degree, n, d, lambda _, largest: 2 * largest == n)
        return printed.sphere(degree, d) * (below + tie * tied)

    cases = (
        (
            {"degree": degree, "n": n, "d": d},
            model.enumerated_law(degree, n)[d],
            claimed(degree, n, d),
        )
        for degree, n, d in _marked(thorough)
    )
    return all_equal(cases, model.enumerated(thorough))


def range_of_times(thorough: bool, beyond: int) -> Verdict:
    def both(degree: int, n: int, d: int) -> Iterator[Sides]:
        def case(name: str, event: Callable[[int], bool], last: int) -> Sides:
            whole = _mass(degree, n, d, lambda _, largest: event(largest))
            part = _mass(degree, n, d, lambda k, largest: event(largest) and d < k <= last)
            return {"degree": degree, "n": n, "d": d, "largest branch": name}, whole, part

        yield case("below n/2", lambda largest: 2 * largest < n, (n + 1) // 2 + beyond)
        yield case("n/2", lambda largest: 2 * largest == n, n // 2 + 1 + beyond)

    return all_equal(
        (c for where in _marked(thorough) for c in both(*where)), model.enumerated(thorough)
    )


def next_infection(thorough: bool, lag: int) -> Verdict:
    cases = (
        (
            {"degree": degree, "n": n + 1},
            fmpq(1, size),
            fmpq(1, printed.exposed(degree, n + 1, lag=lag)),
        )
        for degree, n in model.small_outbreaks(thorough)
        for size in {len(set(model.boundary(degree, each))) for each in model.snapshots(degree, n)}
    )
    return all_equal(cases, f"the boundary of {model.enumerated(thorough)}")


def arrival_by_paths(thorough: bool, lag: int) -> Verdict:
    def claimed(degree: int, d: int, k: int) -> fmpq:
        paths = (pairwise((1, *times, k)) for times in combinations(range(2, k), d - 1))
        products = (prod(printed.path_step(degree, *s, lag=lag) for s in path) for path in paths)
        return fmpq(0) + sum(products)

    cases = (
        (
            {"degree": degree, "d": d, "k": k},
            model.enumerated_arrival(degree, d, k),
            claimed(degree, d, k),
        )
        for degree, k, d in _marked(thorough)
    )
    return all_equal(cases, model.enumerated(thorough))


def arrival_formula(
    thorough: bool,
    formula: Callable[[int, int, int], fmpq],
    degrees: tuple[int, ...] = _DEGREES,
    only_neighbours: bool = False,
) -> Verdict:
    last = 70 if thorough else 30

    def cases() -> Iterator[Sides]:
        listed_up_to = model.largest_sizes(thorough)
        for degree in degrees:
            for k in range(2, last + 1):
                small = k <= listed_up_to.get(degree, 0)
                true = model.enumerated_arrival if small else model.arrival
                for d in range(1, 2 if only_neighbours else k):
                    yield (
                        {"degree": degree, "d": d, "k": k},
                        true(degree, d, k),
                        formula(degree, d, k),
                    )

    scope = f"degree {listed(degrees)} and k up to {last}, by enumeration and then by recursion"
    return all_equal(cases(), scope)


def branch_formula(
    thorough: bool,
    formula: Callable[[int, int, tuple[int, ...]], fmpq],
    only_cubic: bool = False,
) -> Verdict:
    """`formula(degree, k, x)` is the law of the branches x of the k-th infected vertex."""

    def cases() -> Iterator[Sides]:
        for degree, n, d in _marked(thorough):
            if only_cubic and degree != 3:
                continue
            law = model.marked_branches(degree, n, d)
            for k in range(d + 1, n + 1):
                arrives = model.enumerated_arrival(degree, d, k)
                for x in _compositions(n - 1, degree):
                    where = {"degree": degree, "n": n, "d": d, "k": k, "x": list(x)}
                    yield where, law.get((k, x), fmpq(0)) / arrives, formula(degree, k, x)

    cubic = f"every outbreak with n up to {model.largest_sizes(thorough)[3]}"
    return all_equal(cases(), cubic if only_cubic else model.enumerated(thorough))


def urn_formula(thorough: bool, extra: int) -> Verdict:
    """(9) against the urn drawn ball by ball. (10) ties that urn to the tree."""
    last = 7 if thorough else 5

    def cases() -> Iterator[Sides]:
        for degree in (3, 4, 5):
            for k in (1, 2, 3, 50):
                balls = [1] * (degree - 1) + [(k - 1) * (degree - 2) + 1]
                law = {(0,) * degree: fmpq(1)}
                for _ in range(last + 1):
                    after: dict[tuple[int, ...], fmpq] = {}
                    for y, chance in law.items():
                        claimed = printed.urn_law(degree, k, y, extra=extra)
                        yield {"degree": degree, "k": k, "y": list(y)}, chance, claimed
                        now = [b + (degree - 2) * drawn for b, drawn in zip(balls, y, strict=True)]
                        for j, count in enumerate(now):
                            key = (*y[:j], y[j] + 1, *y[j + 1 :])
                            after[key] = after.get(key, fmpq(0)) + chance * count / sum(now)
                    law = after

    return all_equal(
        cases(), f"degree 3, 4, 5; k = 1, 2, 3, 50; every outcome of up to {last} draws"
    )


def branches_from_urn(thorough: bool, head_start: int) -> Verdict:
    def formula(degree: int, k: int, x: tuple[int, ...]) -> fmpq:
        return printed.urn_law(degree, k, (*x[:-1], x[-1] - k + head_start))

    return branch_formula(thorough, formula)


def cubic_branches(thorough: bool, lag: int) -> Verdict:
    def formula(degree: int, k: int, x: tuple[int, ...]) -> fmpq:
        return fmpq(comb(x[2], k - lag), comb(sum(x) + 2, k + 1))

    return branch_formula(thorough, formula, only_cubic=True)


def cubic_law(thorough: bool, formula: Callable[[int, int], fmpq], first: int) -> Verdict:
    last, small = (100 if thorough else 50), model.largest_sizes(thorough)[3]
    cases = (
        (
            {"n": n, "d": d},
            (model.enumerated_law if n <= small else model.exact_law)(3, n)[d],
            formula(n, d),
        )
        for n in range(first, last + 1, 2)
        for d in range(1, n + 1)
    )
    scope = f"every d, by enumeration up to n = {small} and the toolkit's law up to n = {last}"
    return all_equal(cases, scope)


def union_bound(degree: int, n: int, d: int, *, strict: bool, less: int = 1) -> fmpq:
    """The right side of (16) if strict, and of (17) if not."""
    total = fmpq(0)
    for k in range(d + 1, ((n + 1) // 2 if strict else n // 2 + 1) + 1):
        source = model.branch_is_small(degree, n, k, to_source=True, strict=strict)
        away = model.branch_is_small(degree, n, k, to_source=False, strict=strict)
        total += model.arrival(degree, d, k) * (source - (degree - less) * (1 - away))
    return total


def finite_bound(thorough: bool, lower: bool, less: int) -> Verdict:
    last = 36 if thorough else 20

    def cases() -> Iterator[Sides]:
        for degree in _DEGREES:
            for n in range(2, last + 1):
                for d in range(1, n):
                    true = model.exact_law(degree, n)[d] / printed.sphere(degree, d)
                    bound = union_bound(degree, n, d, strict=lower, less=less)
                    where = {"degree": degree, "n": n, "d": d}
                    yield (where, bound, true) if lower else (where, true, bound)

    return all_at_most(cases(), f"degree {listed(_DEGREES)}, n up to {last} and every d < n")


def _waiting(degree: int, n: int, earlier: model.Times, until: int) -> fmpq:
    """P(the marked path has these times, and its next vertex is healthy after step `until`)."""
    law, i = model.marked_times(degree, n), len(earlier)
    fits = (t for t in law if t[:i] == earlier and (len(t) == i or t[i] > until))
    return sum((law[times] for times in fits), fmpq(0))


def path_factor(thorough: bool, factor: str, lag: int) -> Verdict:
    """Appendix A: the "whole" factor (21), one "miss" (22), or the "hit" (23)."""

    def cases() -> Iterator[Sides]:
        for degree, n in model.largest_sizes(thorough).items():
            for earlier in model.marked_times(degree, n):
                previous = earlier[-1] if earlier else 1
                start = _waiting(degree, n, earlier, previous)
                for time in range(previous + 1, n + 1):
                    before, after = (_waiting(degree, n, earlier, t) for t in (time - 1, time))
                    size = printed.exposed(degree, time, lag=lag)
                    whole = printed.path_step(degree, previous, time, lag=lag)
                    true, claimed = {
                        "whole": ((before - after) / start, whole),
                        "miss": (after / before, fmpq(size - 1, size)),
                        "hit": ((before - after) / before, fmpq(1, size)),
                    }[factor]
                    yield {"degree": degree, "earlier": list(earlier), "step": time}, true, claimed

    return all_equal(cases(), model.enumerated(thorough))


def _compositions(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    for bars in combinations(range(total + parts - 1), parts - 1):
        yield tuple(b - a - 1 for a, b in pairwise((-1, *bars, total + parts - 1)))
