"""The verdict on a list of cases, for the audit of every paper."""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from itertools import pairwise
from typing import Any, ParamSpec, TypeVar

from flint import arb, fmpq

from ...theory import Evidence
from ...theory.exact.precision import working_precision
from ..verdict import Verdict

Case = tuple[bool | None, dict[str, Any]]
"""Whether the claim holds (None if the bounds cannot tell), and the case's values."""
Sides = tuple[dict[str, Any], Any, Any]
"""The parameters, and two values to compare, which are exact or balls."""

_BITS = 320
_DIGITS = 30
_P = ParamSpec("_P")
_T = TypeVar("_T")


def precise(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Work at one precision, so that cached balls do not depend on the caller's."""

    @wraps(function)
    def wrapped(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        with working_precision(_BITS):
            return function(*args, **kwargs)

    return wrapped


def at_most(left: Any, right: Any, **where: Any) -> Case:
    """The case left <= right. It is unsettled if the two are intervals that overlap."""
    values = {**where, "claimed_smaller": left, "claimed_larger": right}
    if left <= right:
        return True, values
    if left > right:
        return False, values
    return None, values


def equal(found: Any, claimed: Any, **where: Any) -> Case:
    """Balls count as equal once they agree to _DIGITS digits."""
    values = {**where, "found": found, "claimed": claimed}
    if not _in_balls(found, claimed):
        return found == claimed, values
    if not (gap := found - claimed).contains(0):
        return False, values
    return abs(gap) * 10**_DIGITS < abs(arb(found)) or None, values


def _in_balls(*values: Any) -> bool:
    return any(isinstance(value, arb) for value in values)


@precise
def survey(cases: Iterable[Case], scope: str, *, only_sufficient: bool = False) -> Verdict:
    """The verdict on a claim from its cases: verified if all hold, and refuted if one fails.

    `scope` describes the cases. With `only_sufficient`, they test a condition that merely implies
    the claim, so a failure leaves the claim undecided.
    """
    count, unsettled = 0, None
    for holds, values in cases:
        count += 1
        if not (holds or holds is None or only_sufficient):
            reason = f"it fails in the case shown, from a search of: {scope}"
            return Verdict(Evidence.REFUTED, reason, plain(values))
        if not holds and unsettled is None:
            unsettled = plain(values)
    if unsettled is not None:
        return Verdict(Evidence.UNDECIDED, f"the computed bound does not settle {unsettled}")
    if count == 0:
        return Verdict(Evidence.UNDECIDED, "no case in the range meets the hypotheses")
    counted = "1 case" if count == 1 else f"{count:,} cases"
    return Verdict(Evidence.VERIFIED, f"{counted} in exact or interval arithmetic: {scope}")


def surveyed(
    scope: str, thorough_scope: str = "", *, only_sufficient: bool = False
) -> Callable[[Callable[..., Iterable[Case]]], Callable[..., Verdict]]:
    """Turn a generator of cases into a check. `thorough_scope` says what a thorough run adds."""

    def decorate(cases: Callable[..., Iterable[Case]]) -> Callable[..., Verdict]:
        @wraps(cases)
        def check(thorough: bool, **claimed: Any) -> Verdict:
            covered = f"{scope}; {thorough_scope}" if thorough and thorough_scope else scope
            return survey(cases(thorough, **claimed), covered, only_sufficient=only_sufficient)

        return check

    return decorate


@precise
def all_equal(rows: Iterable[Sides], scope: str) -> Verdict:
    """Check that in each row the computed value (left) equals the claimed one (right)."""
    rows = list(rows)
    if any(_in_balls(*sides) for _, *sides in rows):
        scope += f"; equal to {_DIGITS} digits"
    return survey((equal(left, right, **where) for where, left, right in rows), scope)


def all_at_most(rows: Iterable[Sides], scope: str) -> Verdict:
    return survey((at_most(left, right, **where) for where, left, right in rows), scope)


@precise
def closing_in(
    sizes: Sequence[int], cases: Callable[[int], Iterable[Sides]], scope: str, variable: str = "n"
) -> Verdict:
    """Check that the values at finite sizes (left) approach the claimed limits (right).

    Finitely many values can neither prove nor refute a limit, so this is supported or undecided.
    """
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


def plain(values: dict[str, Any]) -> dict[str, Any]:
    """The values in a form that JSON can hold."""

    def one(value: object) -> Any:
        if isinstance(value, arb) or (isinstance(value, fmpq) and value.height_bits() > 100):
            return arb(value).str(8, radius=False)
        if isinstance(value, list | tuple):
            return [one(item) for item in value]
        return value if isinstance(value, int) else str(value)

    return {name: one(value) for name, value in values.items()}


def listed(values: Iterable[int]) -> str:
    return ", ".join(map(str, values))
