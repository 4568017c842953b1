"""Claims for every admissible value: a search for a counterexample, and an attempt at a proof."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import sympy as sp

from ..theory import Evidence, InputError, Undecided
from .deadline import OutOfTime, deadline
from .domain import SIGNS, Domain
from .language import Comparison
from .nodes import Optimal
from .numbers import decimal, sign_at, substitute
from .proofs import Goal, prove
from .scope import as_sign
from .verdict import Verdict

MAX_EXHAUSTED = 20_000
_FIRST_POINTS, _MORE_POINTS = 40, 1000


def decide(claim: Comparison, domain: Domain, seconds: float) -> Verdict:
    search = _Search(claim, domain)
    few = 4 if search.g.has(Optimal) else _FIRST_POINTS
    with suppress(OutOfTime), deadline(seconds / 4):
        search.run(domain.points(few))
    if len(domain.ranges) == 1 and not search.g.has(Optimal):  # Cheaper than a proof that fails.
        with suppress(OutOfTime), deadline(seconds / 100):
            search.run(islice(_far_points(domain), 0, 120, 7))
    if search.failure is None and search.passed and not (domain.size <= few and search.complete):
        with suppress(OutOfTime, RecursionError), deadline(seconds / 2):
            if how := prove(search.goal()):
                return Verdict(Evidence.PROVED, f"{how}, for every {domain}")
    if search.failure is None and not search.g.has(Optimal):
        with suppress(OutOfTime), deadline(seconds / 4):
            search.run(_far_points(domain))
        with suppress(OutOfTime), deadline(seconds / 4 if domain.size > MAX_EXHAUSTED else seconds):
            search.run(
                domain.points(MAX_EXHAUSTED if domain.size <= MAX_EXHAUSTED else _MORE_POINTS)
            )
    if search.failure is not None:
        with suppress(OutOfTime), deadline(seconds / 4):
            search.shrink()
    return search.verdict()


class _Search:
    def __init__(self, claim: Comparison, domain: Domain) -> None:
        self.claim, self.domain, (self.g, self.relation) = claim, domain, as_sign(*claim)
        self.failure: dict[Any, Any] | None = None
        self.passed = 0
        self._by_sign: dict[int | None, dict[Any, Any]] = {}
        """A point for each sign of g that was seen."""
        self._settled: set[tuple[Any, ...]] = set()
        """The points at which it holds, or which are not admissible."""

    @property
    def complete(self) -> bool:
        return len(self._settled) == self.domain.size

    def goal(self) -> Goal:
        """What to prove. The prover knows no !=, so that takes the one sign seen, or a square."""
        if self.relation != "!=":
            return Goal(self.g, self.relation, self.domain)
        seen = [side for side in self._by_sign if side]
        return Goal(seen[0] * self.g if len(seen) == 1 else self.g**2, ">", self.domain)

    def run(self, points: Iterable[dict[Any, Any]]) -> None:
        for point in points:
            if self.failure is not None or self._fails(point):
                return
        if self.relation == "!=" and [x.is_integer for x in self.domain.ranges] == [True]:
            self._seek_zero(*self.domain.ranges)

    def _seek_zero(self, x: Any) -> None:
        """Bisect between whole numbers at which g has opposite signs."""
        ends = self._by_sign
        while 1 in ends and -1 in ends and abs(ends[1][x] - ends[-1][x]) > 1:
            middle = {x: (ends[1][x] + ends[-1][x]) // 2}
            if self._fails(middle) or not (side := sign_at(self.g, middle)):
                return
            ends[side] = middle

    def shrink(self) -> None:
        """Move each whole-number variable down, by bisection, while the claim still fails."""
        for x, own in self.domain.ranges.items():
            assert self.failure is not None
            if x.is_integer and own.low != -sp.oo:
                low = own.low - 1
                while (high := self.failure[x]) - low > 1:
                    if not self._fails(self.failure | {x: (middle := (low + high) // 2)}):
                        low = middle
                for value in range(own.low, min(self.failure[x], own.low + 200)):
                    if self._fails(self.failure | {x: sp.Integer(value)}):
                        break

    def _fails(self, point: dict[Any, Any]) -> bool:
        if (key := tuple(point.values())) in self._settled:
            return False
        admitted = self.domain.admits(point)
        side = sign_at(self.g, point) if admitted else None
        if admitted is False or side in SIGNS[self.relation]:
            self.passed += bool(admitted)
            self._by_sign[side] = point
            self._settled.add(key)
        elif side is not None:
            self.failure = point
            return True
        return False

    def verdict(self) -> Verdict:
        domain = self.domain
        if self.failure is not None:
            witness = {str(x): decimal(value) for x, value in self.failure.items()}
            at = "at " + ", ".join(f"{x} = {value}" for x, value in witness.items())
            with suppress(InputError, Undecided):
                sides = {"left side": self.claim.left, "right side": self.claim.right}
                witness |= {name: decimal(substitute(e, self.failure)) for name, e in sides.items()}
            return Verdict(
                Evidence.REFUTED, f"it fails {at}" if self.failure else "it is false", witness
            )
        if self.complete and not self.passed:
            raise InputError("no value satisfies the assumptions where both sides are defined")
        if self.complete:
            how = (
                f"by checking every {domain}"
                if domain.ranges
                else "by exact or interval arithmetic"
            )
            return Verdict(Evidence.PROVED, how)
        if box := self._checked_box():
            return Verdict(Evidence.VERIFIED, f"no proof was found; it holds for every {box}")
        if self.passed:
            return Verdict(
                Evidence.UNDECIDED, f"no proof was found, nor a failure at {self.passed:,} points"
            )
        return Verdict(
            Evidence.UNDECIDED, "no admissible point was found at which the sides can be told apart"
        )

    def _checked_box(self) -> Domain | None:
        """The largest cube of whole numbers, from their least values, that was checked in full."""
        ranges, box = self.domain.ranges, None
        if not (
            self.passed and all(x.is_integer and own.low != -sp.oo for x, own in ranges.items())
        ):
            return None
        reach = sorted(
            max(value - own.low for value, own in zip(key, ranges.values(), strict=True))
            for key in self._settled
        )
        for count, side in enumerate(reach, 1):
            cube = Domain(
                {
                    x: own._replace(high=min(own.high, own.low + side), high_open=False)
                    for x, own in ranges.items()
                }
            )
            box = cube if cube.size == count and side > 0 else box
        return box


def _far_points(domain: Domain) -> Iterator[dict[Any, Any]]:
    """Each variable in turn goes towards the ends of its range, with simple values for the rest."""
    steps = [sp.Integer(int(1.3**k)) for k in range(12, 60)] + [
        sp.Integer(10) ** int(1.3**k) for k in range(8, 24)
    ]
    for step in steps:
        for base in domain.points(1 if len(domain.ranges) == 1 else 4):
            for x, own in domain.ranges.items():
                for end, other, side in ((own.high, own.low, 1), (own.low, own.high, -1)):
                    if end.is_infinite:
                        start = other if other.is_finite else 0
                        yield from (base | {x: start + side * (step + i)} for i in (0, 1))
                    elif not x.is_integer and own.low != own.high:
                        yield base | {
                            x: end - side * (own.high - own.low if own.is_bounded else 1) / step
                        }
