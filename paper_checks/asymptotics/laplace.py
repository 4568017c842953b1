"""Laplace's method: sums and integrals that come almost wholly from near one point."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import sympy as sp

from ..symbolic.deadline import OutOfTime, deadline
from ..symbolic.numbers import SAFELY, Formula, multiplicands, substitute, summands
from ..symbolic.orders import remainder
from ..symbolic.region import Range
from .accumulation import Accumulation
from .closed_integrals import is_smooth, moment
from .series import Unknown

_POSITIVE = Range(sp.S.Zero)


def by_watson(a: Accumulation) -> Formula | None:
    """A full expansion of the integral of A(u) exp(X(n) h(u)) between fixed ends.

    On each piece where h is monotone, the integrand is expanded about the end where h is largest,
    and integrated term by term. The error has the size of the first term left out (Erdelyi).
    """
    u, n = a.variable, a.n
    if a.low.has(n) or a.high.has(n) or (found := _amplitude_and_phase(a)) is None:
        return None
    amplitude, large, h = found
    slope = h.diff(u)
    total = sp.S.Zero
    for low, high in pairwise([a.low, *_roots(slope, a, ordered=True), a.high]):
        piece = replace(a, low=low, high=high)
        rising = piece.signs_within(slope) - {0}
        if len(rising) != 1 or not is_smooth(amplitude * sp.exp(h), u, piece.sign_within):
            return None
        side = min(rising)
        peak, foot = (high, low) if side > 0 else (low, high)
        if peak.is_infinite or not piece.converges_at(amplitude * sp.exp(1000 * h), foot, -side):
            return None
        total += _near_a_peak(a, amplitude, large, h, peak, -side)
    return total


def _amplitude_and_phase(a: Accumulation) -> tuple[Formula, Formula, Formula] | None:
    """A, X and h, where X tends to infinity."""
    u, n = a.variable, a.n
    amplitude, exponents = sp.S.One, {}
    for factor in multiplicands(a.body):
        base, exponent = factor.as_base_exp()
        if n not in factor.free_symbols:
            amplitude *= factor
            continue
        if n in base.free_symbols or a.sign_within(base) != 1:
            return None
        for term in summands(sp.expand_mul(exponent)):
            rest, large = term.as_independent(n, as_Add=False)
            if u in large.free_symbols:
                return None
            if large == 1:
                amplitude *= base**rest
            else:
                exponents[large] = exponents.get(large, 0) + rest * SAFELY[sp.log](base)
    if len(exponents) != 1:
        return None
    ((large, h),) = exponents.items()
    return (amplitude, large, h) if a.limit.tends_to_infinity(large) else None


def _near_a_peak(
    a: Accumulation, amplitude: Formula, large: Formula, h: Formula, peak: Formula, direction: int
) -> Formula:
    """Put u = peak + direction y / w, where w^power = X makes the exponent of order 1."""
    u, w, y = a.variable, sp.Dummy("w", positive=True), sp.Dummy("y", positive=True)
    inner = a.towards(w, {y: _POSITIVE})
    top = inner.known_value(substitute(h, {u: peak + direction / w}))
    fall = (
        None if top.is_infinite else inner.leading(top - substitute(h, {u: peak + direction / w}))
    )
    if fall is None or (1 / fall.scale).as_base_exp()[0] != w:
        raise Unknown("the exponent of an integral does not fall as a power from its peak")
    # Term-by-term integration needs an amplitude that is like an integrable power at the peak.
    size = inner.leading(substitute(amplitude, {u: peak + direction / w}))
    degree = sp.oo if size is None else inner.known_value(sp.log(size.scale) / sp.log(w))
    if degree.is_infinite or inner.sign(1 - degree) != 1:
        raise Unknown("the integrand is not like an integrable power at its peak")
    power = (1 / fall.scale).as_base_exp()[1]
    c, near = fall.coefficient, {u: peak + direction * y / w}
    correction = sp.exp(w**power * (substitute(h, near) - top) + c * y**power)
    terms = inner.terms(substitute(amplitude, near) * correction / w, a.length + 1)
    total = sp.S.Zero
    for index, term in enumerate(terms):
        size = term.scale.xreplace({w: large ** (1 / power)})
        if y in size.free_symbols:
            raise Unknown("the integrand is not like a power at its peak")
        moments: list[Formula] = [
            moment(part, y, c, power) for part in summands(sp.expand(term.coefficient))
        ]
        if index == a.length or not term.is_known or None in moments:
            total += remainder(size)
            break
        total += sp.Add(*moments) * size
    if len(terms) <= a.length:  # Then only the exponentially small rest of the range is missing.
        total += remainder(terms[0].scale.xreplace({w: large ** (1 / power)}) * large**-a.length)
    return SAFELY[sp.exp](large * top) * total


def by_concavity(
    a: Accumulation, exactly: Callable[[Accumulation], Formula | None]
) -> Formula | None:
    """The leading term, if the logarithm of the body is concave.

    Around a centre p and on a scale s, that logarithm tends to a profile. Concave functions that
    converge pointwise are dominated, so the sum or integral converges to that of the profile.
    """
    i = sp.Dummy("i", real=True)
    a = replace(a, body=a.at(i), variable=i)
    weights = [factor for factor in multiplicands(a.body) if a.is_sum and _is_a_weight(a, factor)]
    for kept_apart in [[], weights] if weights else [[]]:
        peaked = replace(a, body=a.body / sp.Mul(*kept_apart))
        if (found := _by_profile(peaked, kept_apart, exactly)) is not None:
            return found * (1 + remainder(sp.S.One, "o"))
    return None


def _is_a_weight(a: Accumulation, factor: Formula) -> bool:
    """Whether it is a fixed power of a linear function, and stays between two powers of n."""
    base, exponent = factor.as_base_exp()
    if exponent.has(a.variable, a.n) or base.diff(a.variable).has(a.variable, a.n):
        return False
    if a.low.is_infinite or a.high.is_infinite or a.sign_within(base) != 1:
        return False
    sizes = (sp.log(base.xreplace({a.variable: end})) for end in (a.low, a.high))
    return not any(a.limit.value(size / sp.log(a.n)).is_infinite for size in sizes)


def _by_profile(
    a: Accumulation, weights: list[Formula], exactly: Callable[[Accumulation], Formula | None]
) -> Formula | None:
    i = a.variable
    if (log_body := _logarithm(a)) is None:
        return None
    slope = log_body.diff(i)
    if not _bends(a, log_body) <= {-1, 0}:
        return None
    roughly: Formula = slope.replace(sp.polygamma, lambda _, z: sp.log(z))
    for centre in [*_roots(roughly, a, ordered=False), a.high, a.low]:
        if not centre.is_infinite:
            with suppress(Unknown):
                if (found := _around(a, log_body, centre, weights, exactly)) is not None:
                    return found * sp.Mul(*weights).xreplace({i: centre})
    return None


def by_convexity(a: Accumulation) -> Formula | None:
    """A sum whose terms have a convex logarithm. Those in the middle are below the nearest ends."""
    i = sp.Dummy("i", real=True)
    smooth = replace(a, body=a.at(i), variable=i)
    if a.low.is_infinite or a.high.is_infinite or not a.limit.tends_to_infinity(a.high - a.low):
        return None
    if (log_body := _logarithm(smooth)) is None or not _bends(smooth, log_body) <= {0, 1}:
        return None
    *outer, inner = [a.at(a.low + k) + a.at(a.high - k) for k in range(a.length + 2)]
    return sp.Add(*outer) + remainder((a.high - a.low) * inner)


def by_oscillation(a: Accumulation) -> Formula | None:
    """The integral of A(u) sin(X(n) u + c) between fixed ends, by parts."""
    u = a.variable
    amplitude, wave = a.body.as_independent(a.n, as_Add=False)
    if wave.func not in (sp.sin, sp.cos) or any(
        end.has(a.n, sp.oo, -sp.oo) for end in (a.low, a.high)
    ):
        return None
    frequency = wave.args[0].diff(u)
    if u in frequency.free_symbols or not a.limit.value(frequency).is_infinite:
        return None
    if not is_smooth(amplitude, u, lambda expr: a.sign_within(expr, closed=True)):
        return None
    primitive = sp.S.Zero
    for _ in range(a.length):
        wave = -wave.diff(u) / frequency**2
        primitive, amplitude = primitive + amplitude * wave, -amplitude.diff(u)
    ends = substitute(primitive, {u: a.high}) - substitute(primitive, {u: a.low})
    return ends + remainder(frequency ** (-a.length - 1))


def _bends(a: Accumulation, log_body: Formula) -> frozenset[int]:
    """The signs of the terms of its second derivative."""
    grouped: dict[Formula, Formula] = {}
    for term in summands(sp.expand_mul(log_body.diff(a.variable, 2), deep=False)):
        factor, shape = term.as_independent(a.variable, as_Add=False)
        grouped[shape] = grouped.get(shape, 0) + factor
    return frozenset().union(*(a.signs_within(factor * shape) for shape, factor in grouped.items()))


def _logarithm(a: Accumulation) -> Formula | None:
    total = sp.S.Zero
    for factor in multiplicands(a.body):
        base, exponent = factor.as_base_exp()
        if base.func in (sp.factorial, sp.gamma):
            argument = base.args[0] + (1 if base.func is sp.factorial else 0)
            base, logarithm = argument, sp.loggamma(argument)
        else:
            logarithm = SAFELY[sp.log](base)
        if a.sign_within(base) != 1 or not is_smooth(base + exponent, a.variable, a.sign_within):
            return None
        total += exponent * logarithm
    return total


def _around(
    a: Accumulation,
    log_body: Formula,
    centre: Formula,
    weights: list[Formula],
    exactly: Callable[[Accumulation], Formula | None],
) -> Formula | None:
    i, limit = a.variable, a.limit
    first, second = (substitute(log_body.diff(i, k), {i: centre}) for k in (1, 2))
    if (steepness := limit.leading(sp.Abs(first) + sp.sqrt(sp.Abs(second)))) is None:
        return None
    is_discrete = a.is_sum and steepness.growth >= 0
    if is_discrete and centre not in (a.low, a.high):
        return None
    scale = sp.S.One if is_discrete else 1 / steepness.scale
    for weight in weights:
        # It is steady over a power of n times the scale, beyond which the rest is negligible.
        room = weight.as_base_exp()[0].xreplace({i: centre}) / scale
        if limit.sign(limit.known_value(sp.log(room) / sp.log(a.n))) != 1:
            return None
    total = sp.S.One if is_discrete else sp.S.Zero
    y = sp.Dummy("y", positive=True, integer=is_discrete or None)
    for end, direction in ((a.low, -1), (a.high, 1)):
        reach = sp.oo if end.is_infinite else limit.known_value(direction * (end - centre) / scale)
        if reach == 0:
            continue
        if reach != sp.oo and (reach == -sp.oo or limit.sign(reach) != 1 or is_discrete):
            return None
        moved = limit.inner(a.n, {y: Range(sp.S.Zero, reach)})
        there = substitute(log_body, {i: centre + direction * scale * y})
        profile = moved.known_value(there - substitute(log_body, {i: centre}))
        if profile == -sp.oo and is_discrete:
            continue
        if profile.is_infinite:
            return None
        start = sp.S.One if is_discrete else sp.S.Zero
        body = SAFELY[sp.exp](sp.expand(profile))
        part = exactly(Accumulation(body, y, start, reach, is_discrete, limit, a.length))
        if part is None:
            return None
        total += part
    return None if total == 0 else a.at(centre) * scale * total


def _roots(expr: Formula, a: Accumulation, *, ordered: bool) -> list[Formula]:
    """Guesses at its zeros within the range. Nothing rests on their being right, or complete."""
    inside = [
        root
        for root in _solutions(expr, a.variable)
        if all(
            end.is_infinite or a.sign(side * (end - root)) == 1
            for end, side in ((a.low, -1), (a.high, 1))
        )
    ]
    if ordered:
        return sorted(inside, key=lambda root: sum(a.sign(root - other) == 1 for other in inside))
    return inside


def _solutions(expr: Formula, u: sp.Symbol) -> Iterator[Formula]:
    found: list[Formula] = []
    with suppress(OutOfTime, Exception), deadline(1):
        free = sp.Dummy("u")
        equation = expr.xreplace({u: free})
        if equation.has(sp.log):
            equation = sp.exp(sp.expand(equation), evaluate=True).expand() - 1
        found = sp.solve(equation, free, check=False)
    return (root for root in found if not root.has(sp.I, sp.LambertW, sp.CRootOf))
