"""A limit on symbolic work. It counts calls, so that a slow machine reaches the same verdict."""

import inspect
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from ...theory.exact.powers import bit_size

_CALLS_A_SECOND, _CALLS_BETWEEN_LOOKS = 1_500_000, 2000
_SLOWEST_MACHINE = 3
_MOST_TERMS, _MOST_BITS = 100_000, 4000
_CLEANING_UP = ("__exit__", "__del__")
# These steps of sympy can run for ever without a call, so they are judged by their arguments.
_TOO_LARGE: dict[str, Callable[[dict[str, Any]], bool]] = {
    "multinomial_coefficients": lambda a: math.comb(a["m"] + a["n"] - 1, a["n"]) > _MOST_TERMS,
    "dmp_from_dict": lambda a: any(_degree(key) > _MOST_TERMS for key in a["f"]),
    "_is_strong_prp": lambda a: int(a["n"]).bit_length() > _MOST_BITS,
    "_sort_gens": lambda a: any(bit_size(gen) > _MOST_BITS for gen in a["gens"]),
}


def _degree(powers: int | tuple[int, ...]) -> int:
    return max(powers, default=0) if isinstance(powers, tuple) else powers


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
        code = frame.f_code
        if code.co_name in _TOO_LARGE and _TOO_LARGE[code.co_name](frame.f_locals):
            raise OutOfTime
        # Python would swallow an exception in a generator that is being closed.
        if self._calls > _CALLS_BETWEEN_LOOKS and not (
            code.co_flags & inspect.CO_GENERATOR or code.co_name in _CLEANING_UP
        ):
            self._calls = 0
            self._look()

    def _look(self) -> None:
        self._looks -= 1
        if isinstance(outer := getattr(self._before, "__self__", None), deadline):
            outer._look()
        if self._looks < 0 or time.thread_time() > self._end:
            raise OutOfTime

    def extend(self, seconds: float) -> None:
        self._end += seconds
        if isinstance(outer := getattr(self._before, "__self__", None), deadline):
            outer.extend(seconds)


@contextmanager
def no_deadline() -> Iterator[None]:
    """Work that counts towards no enclosing deadline."""
    tracer, start = sys.gettrace(), time.thread_time()
    sys.settrace(None)
    try:
        yield
    finally:
        if isinstance(running := getattr(tracer, "__self__", None), deadline):
            running.extend(time.thread_time() - start)
        sys.settrace(tracer)
