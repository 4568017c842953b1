"""The first whole number at which a lasting property holds."""

from collections.abc import Callable


def first_true(holds: Callable[[int], bool], guess: int = 0, limit: int | None = None) -> int:
    """Find the least t >= 0 at which `holds(t)`, given that it then holds at every later t.

    The search moves from `guess` in steps that double, and then bisects. If `limit` is given and
    the property fails at every t below it, the answer is `limit`.

    >>> first_true(lambda t: t * t >= 10**40), first_true(lambda t: False, limit=50)
    (100000000000000000000, 50)
    """

    def reached(t: int) -> bool:
        return t >= 0 and ((limit is not None and t >= limit) or holds(t))

    step = 1
    if reached(guess):
        low, high = guess - 1, guess
        while reached(low):
            step *= 2
            low, high = low - step, low
    else:
        low, high = guess, guess + 1
        while not reached(high):
            step *= 2
            low, high = high, high + step
    while high - low > 1:
        middle = (low + high) // 2
        if reached(middle):
            high = middle
        else:
            low = middle
    return high
