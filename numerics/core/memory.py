"""Refusing a job that is too large for memory, before it starts."""

from bisect import bisect_right
from collections.abc import Callable

from ...theory import InputError
from .machine import free_memory

_ALWAYS_FITS = 1 << 26


def available() -> float:
    """The bytes that a job may plan on. A fifth is left for what the estimates miss."""
    return 0.8 * free_memory()


def afford(needed: float) -> None:
    """For needs that show only as a simulation goes on."""
    if needed > _ALWAYS_FITS and needed > (free := available()):
        raise InputError(
            f"one round of this simulation needs {_shortage(needed, free)}; "
            "use a smaller n, a stronger channel or a time limit"
        )


def workers_that_fit(need: Callable[[int], float], size: int, name: str = "n") -> int:
    """How many workers fit, if each takes need(size) bytes. With none, name a size that fits."""
    free = available()
    if (needed := need(size)) <= free:
        return int(free // max(needed, 1))
    fits = bisect_right(range(1, min(size, 10**15)), free, key=need)
    scale = 10 ** max(len(str(fits)) - 2, 0)
    remedy = (
        f"{name} up to {fits // scale * scale:,} would fit" if fits > 1 else "no size would fit"
    )
    raise InputError(f"this job needs {_shortage(needed, free)}; {remedy}")


def _shortage(needed: float, free: float) -> str:
    return f"about {min(needed, 1e300) / 1e9:.3g} GB of memory, and {free / 1e9:.3g} GB is free"
