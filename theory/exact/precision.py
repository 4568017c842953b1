"""The working precision of ball arithmetic, and the one loop that raises it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from flint import ctx

T = TypeVar("T")

SPARE_BITS = 1 << 16
"""How far `refine` may raise the precision beyond twice its starting value."""
SECONDS = 10.0

_PRECISION_IN_USE = threading.RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Set the precision for a block. All threads share flint's setting, so they take turns."""
    with _PRECISION_IN_USE, ctx.workprec(bits):
        yield


def refine(attempt: Callable[[], T | None], bits: int = 64, spare: int = SPARE_BITS) -> T | None:
    """Run `attempt` at doubling precision until it answers; None if the budget ends first.

    No new attempt starts after `SECONDS`, since some special functions slow down abruptly.
    """
    deadline, most = time.monotonic() + SECONDS, 2 * bits + spare
    while bits <= most and time.monotonic() < deadline:
        with working_precision(bits):
            answer = attempt()
        if answer is not None:
            return answer
        bits *= 2
    return None
