"""Verdicts from lists of cases, for the audit of Matsuta and Uyematsu."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from itertools import pairwise
from typing import Any, ParamSpec, TypeVar

from flint import arb, ctx, fmpq

from ..theory import Evidence
from .verdict import Verdict

Case = tuple[dict[str, Any], Any, Any]
"""The parameters and the two sides, which are exact or balls."""

_BITS = 320
_DIGITS = 30
_P = ParamSpec("_P")
_T = TypeVar("_T")


def precise(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Work at one precision, so that cached balls do not depend on the caller's."""

    @wraps(function)
    def wrapped(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        with ctx.workprec(_BITS):
            return function(*args, **kwargs)

    return wrapped


@precise
def equal(cases: Iterable[Case], scope: str) -> Verdict:
    """The true value, on the left, is the claimed one, on the right."""

    def decide(true: Any, claimed: Any) -> bool | None:
        gap = true - claimed
        if not isinstance(gap, arb):
            return gap == 0
        if not gap.contains(0):
            return False
        return True if abs(gap) * 10**_DIGITS < abs(arb(true)) else None

    cases = list(cases)
    in_balls = any(isinstance(side, arb) for case in cases for side in case[1:])
    how = f"equal to {_DIGITS} digits in interval arithmetic" if in_balls else "exactly equal"
    return _decide_all(cases, decide, ("true", "claimed"), how, scope)


@precise
def at_most(cases: Iterable[Case], scope: str) -> Verdict:
    def decide(small: Any, large: Any) -> bool | None:
        slack = large - small
        return True if slack >= 0 else False if slack < 0 else None

    names = ("claimed smaller", "claimed larger")
    return _decide_all(list(cases), decide, names, "holds, by exact or interval arithmetic,", scope)


@precise
def closing_in(
    sizes: Sequence[int], cases: Callable[[int], Iterable[Case]], scope: str, variable: str = "n"
) -> Verdict:
    """Finite values, on the left, approach the limits on the right. They cannot refute a limit."""
    gaps, table = [], []
    for size in sizes:
        where, value, limit = max(cases(size), key=lambda case: float(abs(case[1] - case[2])))
        gaps.append(float(abs(value - limit)))
        place = ", ".join(f"{name} = {number}" for name, number in where.items())
        table.append((size, place, *(f"{float(x):.6g}" for x in (value, limit, gaps[-1]))))
    table.insert(0, (variable, "worst case", "value", "claimed limit", "gap"))
    # Every true gap here is of order 1/size, while the gap to a wrong limit levels off.
    steps = zip(pairwise(sizes), pairwise(gaps), strict=True)
    if all(after <= before * (small / large) ** 0.8 for (small, large), (before, after) in steps):
        reason = f"the largest gap falls about as 1/{variable}, to {gaps[-1]:.2g}: {scope}"
        return Verdict(Evidence.SUPPORTED, reason, table=table)
    return Verdict(Evidence.UNDECIDED, f"the values do not close in: {scope}", table=table)


def _decide_all(
    cases: list[Case],
    decide: Callable[[Any, Any], bool | None],
    names: tuple[str, str],
    how: str,
    scope: str,
) -> Verdict:
    outcomes = [decide(left, right) for _, left, right in cases]
    if False in outcomes:
        where, *sides = cases[outcomes.index(False)]
        witness = where | dict(zip(names, map(_shown, sides), strict=True))
        return Verdict(Evidence.REFUTED, f"a counterexample was found: {scope}", witness)
    if None in outcomes or not cases:
        return Verdict(Evidence.UNDECIDED, f"not every case could be decided: {scope}")
    count = "1 case" if len(cases) == 1 else f"{len(cases)} cases"
    return Verdict(Evidence.VERIFIED, f"{how} in {count}: {scope}")


def _shown(value: Any) -> str:
    if isinstance(value, fmpq) and value.height_bits() > 100:
        value = arb(value)
    return value.str(20) if isinstance(value, arb) else str(value)


def listed(values: Iterable[int]) -> str:
    return ", ".join(map(str, values))
