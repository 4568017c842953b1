"""A limit on symbolic work. It counts calls, so that a slow machine reaches the same verdict."""

import inspect
import math
import sys
import time
from types import FrameType
from typing import Any

from sympy.ntheory.multinomial import multinomial_coefficients

_CALLS_A_SECOND, _CALLS_BETWEEN_LOOKS = 1_500_000, 2000
_SLOWEST_MACHINE = 3
_MULTINOMIAL, _MOST_TERMS = multinomial_coefficients.__code__, 100_000
_CLEANING_UP = ("__exit__", "__del__")


class OutOfTime(BaseException):
    """Not an Exception, which sympy would catch in places."""


class deadline:
    """Raises OutOfTime at a function call, after about this much work in this thread.

    The parser and `numbers` keep each single operation on integers short.
    """

    def __init__(self, seconds: float) -> None:
        self._calls, self._looks = 0, seconds * _CALLS_A_SECOND / _CALLS_BETWEEN_LOOKS
        self._end = time.thread_time() + _SLOWEST_MACHINE * seconds
        self._before = sys.gettrace()

    def __enter__(self) -> None:
        sys.settrace(self._trace)

    def __exit__(self, *_: Any) -> None:
        sys.settrace(self._before)

    def _trace(self, frame: FrameType, *_: Any) -> None:
        self._calls += 1
        if frame.f_code is _MULTINOMIAL:  # Its loop makes no calls, so judge it by its size.
            m, n = frame.f_locals["m"], frame.f_locals["n"]
            if math.comb(m + n - 1, n) > _MOST_TERMS:
                raise OutOfTime
        if self._calls > _CALLS_BETWEEN_LOOKS:
            code = frame.f_code
            # Python would swallow an exception in a generator that is being closed.
            if not (code.co_flags & inspect.CO_GENERATOR or code.co_name in _CLEANING_UP):
                self._calls = 0
                self._look()

    def _look(self) -> None:
        self._looks -= 1
        if isinstance(outer := getattr(self._before, "__self__", None), deadline):
            outer._look()
        if self._looks < 0 or time.thread_time() > self._end:
            raise OutOfTime
