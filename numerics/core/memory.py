"""Refusing a job that is too large for memory, before it starts."""

from bisect import bisect_right
from collections.abc import Callable

from ...theory import InputError
from .machine import free_memory

_ALWAYS_FITS = 1 << 26  # bytes
_USABLE_SHARE = 0.8
_LARGEST_SUGGESTED_SIZE = 10**15


def available() -> float:
    """The bytes that a job may plan on. A fifth is left for what the estimates miss."""
    return _USABLE_SHARE * free_memory()


def afford(needed: float) -> None:
    """Raise InputError unless this many bytes are free. Use it for needs that arise mid-run."""
    if needed > _ALWAYS_FITS and needed > (free := available()):
        raise InputError(
            f"one round of this simulation needs {_shortage(needed, free)}; "
            "use a smaller n, a stronger channel or a time limit"
        )


def workers_that_fit(need: Callable[[int], float], size: int, name: str = "n") -> int:
    """Count the workers that fit in memory, if each takes `need(size)` bytes.

    If not even one fits, raise an InputError that suggests a smaller size.
    """
    free = available()
    if (needed := need(size)) <= free:
        return int(free // max(needed, 1))
    fits = bisect_right(range(1, min(size, _LARGEST_SUGGESTED_SIZE)), free, key=need)
    # The suggestion is rounded down to two significant digits.
    scale = 10 ** max(len(str(fits)) - 2, 0)
    remedy = (
        f"{name} up to {fits // scale * scale:,} would fit" if fits > 1 else "no size would fit"
    )
    raise InputError(f"this job needs {_shortage(needed, free)}; {remedy}")


def _shortage(needed: float, free: float) -> str:
    return f"about {min(needed, 1e300) / 1e9:.3g} GB of memory, and {free / 1e9:.3g} GB is free"
