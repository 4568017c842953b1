"""A limit on symbolic work. It counts calls, so that a slow machine reaches the same verdict."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_CALLS_A_SECOND, _CALLS_BETWEEN_LOOKS = 1_500_000, 2000
_SLOWEST_MACHINE = 3


class OutOfTime(BaseException):
    """Not an Exception, which sympy would catch in places."""


class _Meter:
    def __init__(self, seconds: float, outer: Any) -> None:
        self.calls, self.looks = 0, seconds * _CALLS_A_SECOND / _CALLS_BETWEEN_LOOKS
        self.end = time.thread_time() + _SLOWEST_MACHINE * seconds
        self.outer = getattr(outer, "__self__", None)

    def trace(self, *_: Any) -> None:
        self.calls += 1
        if self.calls % _CALLS_BETWEEN_LOOKS == 0:
            self.look()

    def look(self) -> None:
        self.looks -= 1
        if isinstance(self.outer, _Meter):
            self.outer.look()
        if self.looks < 0 or time.thread_time() > self.end:
            raise OutOfTime


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Raise OutOfTime at a function call, after about this much work in this thread.

    The parser and `numbers` keep each single operation on integers short.
    """
    before = sys.gettrace()
    sys.settrace(_Meter(seconds, before).trace)
    try:
        yield
    finally:
        sys.settrace(before)
