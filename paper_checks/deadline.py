"""A limit on the time that symbolic work may take."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_CALLS_BETWEEN_LOOKS = 2000


class OutOfTime(BaseException):
    """Not an Exception, which sympy would catch in places."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Raise OutOfTime at a function call, once this thread has computed for so long.

    The parser and `numbers` keep each single operation on integers short.
    """
    end, calls, before = time.thread_time() + seconds, 0, sys.gettrace()

    def look(*_: Any) -> None:
        nonlocal calls
        calls += 1
        if calls % _CALLS_BETWEEN_LOOKS == 0 and time.thread_time() > end:
            raise OutOfTime

    sys.settrace(look)
    try:
        yield
    finally:
        sys.settrace(before)
