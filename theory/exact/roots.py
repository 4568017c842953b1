"""Certified zeros of increasing functions."""

from collections.abc import Callable

from flint import arb, ctx


def enclose_zero(g: Callable[[arb], arb], low: arb, high: arb) -> arb:
    """Enclose the point in [low, high] at which g passes from negative to positive.

    The search is heuristic, and only the final change of sign certifies the ball. Where none is
    found the result is NaN. A NaN from g means "to the right of g's domain".
    """
    x = _approximate_zero(g, low, high)
    radius = (abs(x) + arb(2) ** -ctx.prec) * arb(2) ** (4 - ctx.prec)
    while radius < high - low:
        left, right = (x - radius).mid(), (x + radius).mid()
        if g(left) < 0 < g(right):
            return left.union(right)
        radius *= 2 ** (ctx.prec // 16)
    return arb.nan()


def _approximate_zero(g: Callable[[arb], arb], low: arb, high: arb) -> arb:
    """Take secant steps while they shrink fast enough, and bisect otherwise (Brent's rule)."""
    last, g_last = low, g(low).mid()
    x = ((low + high) / 2).mid()
    step = step_before = high - low
    for _ in range(4 * ctx.prec):
        value = g(x)
        if value.is_finite() and value.contains(0):
            break
        low, high = (x, high) if value < 0 else (low, x)
        guess = (x - value.mid() * (x - last) / (value.mid() - g_last)).mid()
        # Every comparison with NaN is false, which sends it to bisection.
        if not (guess == x or (low < guess < high and abs(guess - x) < step_before / 2)):
            guess = ((low + high) / 2).mid()
        if guess == x:
            break
        step, step_before = abs(guess - x), step
        last, g_last, x = x, value.mid(), guess
    return x
