"""Claims for every admissible value: a search for a counterexample, and an attempt at a proof."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial, reduce
from itertools import islice
from typing import Any

import sympy as sp

from ...theory import Evidence, InputError, Undecided
from ..language.translation import Case, EmptyDomain
from ..symbolic.deadline import OutOfTime, deadline
from ..symbolic.digits import both_sides
from ..symbolic.nodes import Optimal
from ..symbolic.numbers import Formula, decimal, exactly, sign_at, substitute
from ..symbolic.region import SIGNS, Range, Region, as_sign
from ..verdict import Verdict
from .proofs import NO_SUCH_CASE, Goal, prove

MAX_EXHAUSTED = 20_000
_FIRST_POINTS, _MORE_POINTS = 40, 1000
_COSTLY_STEPS = [10**3, 10**10, 10**100, 10**1000, 10**10000]

Point = dict[Formula, Formula]


def decide(cases: list[Case], seconds: float) -> tuple[Verdict, dict[str, Any] | None]:
    """The verdict, and for a refuted claim, each variable's exact value at the counterexample."""
    search = _Search(cases)
    region = search.region
    is_costly = any(gap.has(Optimal) for gap, _ in search.gaps)
    few = 4 if is_costly else _FIRST_POINTS
    with suppress(OutOfTime), deadline(seconds / 4):
        search.run(search.points(few))
    if len(region.ranges) == 1 and not is_costly:  # This is cheaper than a proof that fails.
        with suppress(OutOfTime), deadline(seconds / 100):
            search.run(islice(_far_points(region, _steps()), 0, 120, 7))
    if search.failure is None and search.passed and not (region.size <= few and search.complete):
        with suppress(OutOfTime, RecursionError), deadline(seconds / 2):
            if how := _proof(search):
                return Verdict(Evidence.PROVED, f"{how}, for every {search.describe(region)}"), None
    with suppress(OutOfTime), deadline(seconds / 4):
        search.run(_far_points(region, _COSTLY_STEPS if is_costly else _steps()))
    if not is_costly:
        is_small = region.size <= MAX_EXHAUSTED
        with suppress(OutOfTime), deadline(seconds if is_small else seconds / 4):
            search.run(search.points(MAX_EXHAUSTED if is_small else _MORE_POINTS))
        if search.failure is not None:
            with suppress(OutOfTime), deadline(seconds / 4):
                search.shrink()
    return search.refutation() if search.failure is not None else (search.verdict(), None)


def _proof(search: "_Search") -> str | None:
    methods = []
    for index in range(len(search.cases)):
        if not (how := prove(search.goal(index))):
            return None
        methods += [how] if how != NO_SUCH_CASE else []
    if len(methods) > 1:
        return f"in each of {len(methods)} cases, {' or '.join(dict.fromkeys(methods))}"
    return methods[0] if methods else None


class _Search:
    def __init__(self, cases: list[Case]) -> None:
        self.cases = cases
        self.gaps = [as_sign(*case.comparison) for case in cases]
        self.relation = self.gaps[0][1]
        self.region = reduce(Region.joined, (Region(case.region.ranges) for case in cases))
        """It holds every case."""
        self.failure: Point | None = None
        self.passed = 0
        self._by_sign: dict[int, Point] = {}
        """A point for each sign of the gap that was seen."""
        self._signs_seen: list[set[int]] = [set() for _ in cases]
        self._settled: set[tuple[Any, ...]] = set()
        """The points at which it holds, or which are not admissible."""

    @property
    def complete(self) -> bool:
        return len(self._settled) == self.region.size

    def points(self, most: int) -> Iterator[Point]:
        yield from self.region.points(most)
        for case in self.cases if len(self.cases) > 1 else ():
            yield from case.region.points(most // len(self.cases) + 1)

    def goal(self, index: int) -> Goal:
        """What to prove. The prover knows no !=, so that takes the one sign seen, or a square."""
        gap, region = self.gaps[index][0], self.cases[index].region
        if self.relation != "!=":
            return Goal(gap, self.relation, region)
        seen = self._signs_seen[index]
        return Goal(min(seen) * gap if len(seen) == 1 else gap**2, ">", region)

    def run(self, points: Iterable[Point]) -> None:
        for point in points:
            if self.failure is not None or self._fails(point):
                return
        if self.relation == "!=" and [x.is_integer for x in self.region.ranges] == [True]:
            self._seek_zero(*self.region.ranges)

    def _seek_zero(self, x: Formula) -> None:
        """Bisect between whole numbers at which the gap has opposite signs."""
        ends = self._by_sign
        while 1 in ends and -1 in ends and abs(ends[1][x] - ends[-1][x]) > 1:
            middle = {x: (ends[1][x] + ends[-1][x]) // 2}
            index = self._case_at(middle)
            if self._fails(middle) or index is None:
                return
            if not (side := sign_at(self.gaps[index][0], middle)):
                return
            ends[side] = middle

    def shrink(self) -> None:
        """Move each whole-number variable down, by bisection, while the claim still fails."""
        for x, own in self.region.ranges.items():
            assert self.failure is not None
            if x.is_integer and own.low != -sp.oo:
                low = own.low - 1
                while (high := self.failure[x]) - low > 1:
                    if not self._fails(self.failure | {x: (middle := (low + high) // 2)}):
                        low = middle
                for value in range(own.low, min(self.failure[x], own.low + 200)):
                    if self._fails(self.failure | {x: sp.Integer(value)}):
                        break

    def _case_at(self, point: Point) -> int | None:
        """The index of the case that certainly holds the point."""
        return next((i for i, case in enumerate(self.cases) if case.region.admits(point)), None)

    def _fails(self, point: Point) -> bool:
        if (key := tuple(point.values())) in self._settled:
            return False
        if (index := self._case_at(point)) is None:
            is_outside = all(case.region.admits(point) is False for case in self.cases)
            if is_outside and all(own.holds(point[x]) for x, own in self.region.ranges.items()):
                self._settled.add(key)
            return False
        side = sign_at(self.gaps[index][0], point)
        if side is None:
            return False
        if side not in SIGNS[self.relation]:
            self.failure = point
            return True
        self.passed += 1
        self._by_sign[side] = point
        self._signs_seen[index].add(side)
        self._settled.add(key)
        return False

    def describe(self, region: Region) -> str:
        is_restricted = len(self.cases) > 1 or self.cases[0].region.conditions
        return f"{region} that is admissible" if is_restricted else str(region)

    def refutation(self) -> tuple[Verdict, dict[str, Any]]:
        point = self.failure or {}
        case = self.cases[self._case_at(point) or 0]
        exact = {x.name: value for x, value in point.items()}
        exact |= {name: substitute(formula, point) for name, formula in case.defined.items()}
        witness = {name: exactly(value) for name, value in exact.items()}
        at = ", ".join(f"{name} = {value}" for name, value in witness.items())
        with suppress(InputError, Undecided):
            left, right = (substitute(side, point) for side in case.comparison[::2])
            if left.is_infinite or right.is_infinite:
                witness |= {"left side": decimal(left), "right side": decimal(right)}
            else:
                witness |= both_sides(*(partial(decimal, x) for x in (left, right, left - right)))
        reason = f"it fails at {at}" if at else "it is false"
        return Verdict(Evidence.REFUTED, reason, witness), exact

    def verdict(self) -> Verdict:
        if self.complete and not self.passed:
            raise EmptyDomain
        if self.complete and self.region.ranges:
            return Verdict(Evidence.PROVED, f"by checking every {self.describe(self.region)}")
        if self.complete:
            return Verdict(Evidence.PROVED, "by exact or interval arithmetic")
        if box := self._checked_box():
            reason = f"no proof was found, nor a failure; it holds for every {self.describe(box)}"
            return Verdict(Evidence.UNDECIDED, reason, held=self.describe(box))
        if self.passed:
            return Verdict(
                Evidence.UNDECIDED, f"no proof was found, nor a failure at {self.passed:,} points"
            )
        return Verdict(
            Evidence.UNDECIDED, "no admissible point was found at which the sides can be told apart"
        )

    def _checked_box(self) -> Region | None:
        """The largest cube of whole numbers, around their simplest values, checked in full."""
        ranges, box = self.region.ranges, None
        if not (self.passed and all(x.is_integer for x in ranges)):
            return None
        start = next(self.region.points(1))
        reach = sorted(
            max(abs(value - start[x]) for value, x in zip(key, ranges, strict=True))
            for key in self._settled
        )
        for count, side in enumerate(reach, 1):
            cube = Region({x: _around(start[x], side, own) for x, own in ranges.items()})
            box = cube if cube.size == count and side > 0 else box
        return box


def _around(middle: Formula, reach: Formula, own: Range) -> Range:
    return Range(max(own.low, middle - reach), min(own.high, middle + reach), False, False)


def _steps() -> list[int]:
    return [int(1.3**k) for k in range(12, 60)] + [10 ** int(1.3**k) for k in range(8, 24)]


def _far_points(region: Region, steps: list[int]) -> Iterator[Point]:
    """Each variable in turn goes towards the ends of its range, with simple values for the rest."""
    for step in map(sp.Integer, steps):
        for base in region.points(1 if len(region.ranges) == 1 else 4):
            for x, own in region.ranges.items():
                for end, other, side in ((own.high, own.low, 1), (own.low, own.high, -1)):
                    if end.is_infinite:
                        start = other if other.is_finite else 0
                        yield from (base | {x: start + side * (step + i)} for i in (0, 1))
                    elif not x.is_integer and own.low != own.high:
                        width = own.high - own.low if own.is_bounded else 1
                        yield base | {x: end - side * width / step}
