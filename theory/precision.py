"""The one loop that raises the working precision of ball arithmetic."""

import time
from collections.abc import Callable
from typing import TypeVar

from flint import ctx

T = TypeVar("T")

SPARE_BITS = 1 << 16
SECONDS = 10.0


def refine(attempt: Callable[[], T | None], bits: int = 64, spare: int = SPARE_BITS) -> T | None:
    """Run `attempt` at doubling precision until it answers; None if the budget ends first.

    No new attempt starts after `SECONDS`, since some special functions slow down abruptly.
    """
    deadline, most = time.monotonic() + SECONDS, 2 * bits + spare
    while bits <= most and time.monotonic() < deadline:
        with ctx.workprec(bits):
            answer = attempt()
        if answer is not None:
            return answer
        bits *= 2
    return None
