"""The digits of a counterexample: enough of them, and all correct, to show that it is one."""

import math
from collections.abc import Callable

from flint import arb

from ...theory.exact.precision import refine, working_precision

DIGITS, _MOST_DIGITS = 10, 80


def shown(enclosure: Callable[[], arb], digits: int = DIGITS, *, is_costly: bool = False) -> str:
    """Correct digits, or the ends of the interval where no digit can be had."""
    wanted = math.ceil(digits * math.log2(10)) + 10

    def attempt() -> arb | None:
        return ball if (ball := enclosure()).rel_accuracy_bits() >= wanted else None

    ball = refine(attempt, wanted + 100, spare=0 if is_costly else 1 << 15)
    with working_precision(wanted + 100):
        if ball is not None:
            return ball.str(digits, radius=False)
        ends = enclosure().lower(), enclosure().upper()
        return "between " + " and ".join(end.str(7, radius=False) for end in ends)


def both_sides(
    left: Callable[[int], str], right: Callable[[int], str], difference: Callable[[], str]
) -> dict[str, str]:
    """Each side is printed to some digits. Close sides get more, and their difference."""

    def printed(digits: int) -> dict[str, str]:
        return {"left side": left(digits), "right side": right(digits)}

    def look_alike(found: dict[str, str]) -> bool:
        try:
            with working_precision(4 * _MOST_DIGITS + 50):
                a, b = (arb(text) for text in found.values())
                return not abs(a - b) > abs(a) * arb(10) ** (2 - digits)
        except ValueError:  # A fraction, an interval or an infinity.
            return False

    digits = DIGITS
    first = found = printed(digits)
    if not look_alike(found) or (gap := difference()) == "0":
        return found
    while look_alike(found) and digits < _MOST_DIGITS:
        found = printed(digits := 2 * digits)
    return (first if look_alike(found) else found) | {"left - right": gap}
