"""The antiderivative or antidifference of a function of one large variable, term by term.

Each step guesses the primitive M of the leading monomial m, and subtracts its exact derivative or
difference. What is left at the end is O(m), so by the rules of l'Hopital and of Stolz and Cesaro
its primitive is a constant plus O(M).
"""

from typing import NamedTuple

import sympy as sp

from ..symbolic.numbers import Formula, multiplicands, substitute
from ..symbolic.orders import remainder
from .limit import Limit
from .series import Unknown

_MOST_LOGARITHMS = 5


class Primitive(NamedTuple):
    """Up to a constant, the primitive is `main` plus O(`error`)."""

    variable: sp.Symbol
    main: Formula
    error: Formula
    converges: bool
    """If so, both parts tend to 0."""

    def at(self, point: Formula) -> Formula:
        main, error = (substitute(e, {self.variable: point}) for e in (self.main, self.error))
        return main if error == 0 else main + remainder(error)


def antiderivative(integrand: Formula, limit: Limit, count: int) -> Primitive:
    x, main, converges = limit.n, sp.S.Zero, True
    waves = [f for f in multiplicands(integrand) if f.func in (sp.sin, sp.cos)]
    if len(waves) == 1 and limit.value(waves[0].args[0]).is_infinite:
        amplitude, wave, speed = integrand / waves[0], waves[0], waves[0].args[0].diff(x)
        if amplitude.atoms(sp.Function) <= amplitude.atoms(sp.exp, sp.log):
            # Integrate by parts, since only the oscillation makes the primitive small.
            for _ in range(count + 1):
                amplitude, wave = amplitude / speed, _integrated(wave)
                main += amplitude * wave
                converges &= limit.value(amplitude) == 0
                amplitude = sp.together(-amplitude.diff(x))
            integrand = amplitude * wave
    rest = _by_leading_terms(integrand, limit, count, is_sum=False, alternates=False)
    return Primitive(x, main + rest.main, rest.error, converges and rest.converges)


def _integrated(wave: Formula) -> Formula:
    """A multiple of a sine or a cosine, integrated with respect to its angle."""
    factor, function = wave.as_coeff_Mul()
    angle = function.args[0]
    return -factor * sp.cos(angle) if function.func is sp.sin else factor * sp.sin(angle)


def antidifference(term: Formula, limit: Limit, count: int, *, alternates: bool) -> Primitive:
    """For the sum up to the variable, of the term or, if it alternates, of (-1)^i times it."""
    return _by_leading_terms(term, limit, count, is_sum=True, alternates=alternates)


def _by_leading_terms(
    rest: Formula, limit: Limit, count: int, *, is_sum: bool, alternates: bool
) -> Primitive:
    x, main, converges = limit.n, sp.S.Zero, True

    def change(primitive: Formula) -> Formula:
        if not is_sum:
            return primitive.diff(x)
        earlier = substitute(primitive, {x: x - 1})
        return primitive + earlier if alternates else primitive - earlier

    for step in range(count + 1):
        if (lead := limit.leading(rest, loose=True)) is None:
            return Primitive(x, main, sp.S.Zero, converges)
        is_last = step == count or not lead.is_known
        if is_last:
            # The rest is only known to be O(m), so its signs may not alternate.
            alternates = False
        guess = _guess(lead.scale, limit, is_sum=is_sum, alternates=alternates)
        ratio = limit.known_value(change(guess) / lead.scale)
        if ratio.is_infinite or not limit.sign(ratio):
            raise Unknown("no primitive of a leading term was found")
        converges &= limit.value(guess) == 0
        if is_last:
            return Primitive(x, main, guess, converges)
        main += lead.coefficient / ratio * guess
        rest -= lead.coefficient / ratio * change(guess)
    raise AssertionError("the last step returns")


def _guess(m: Formula, limit: Limit, *, is_sum: bool, alternates: bool) -> Formula:
    """A monomial of the size of the primitive of the monomial m."""
    x = limit.n
    if is_sum:
        ratio = limit.known_value(substitute(m, {x: x - 1}) / m)
        if ratio.is_infinite:
            return substitute(m, {x: x + 1})
        if alternates or limit.sign(ratio - 1):
            return m
    # In the variable log_k(x), for the first k at which m dx is not a slowly varying multiple of
    # the reciprocal, the primitive is h / (log h)'.
    h, logarithm = m * x, sp.log(x)
    for _ in range(_MOST_LOGARITHMS):
        if (size := limit.leading(h)) is None or size.growth == 0:
            return logarithm
        slope = h.diff(x) / h
        rate = limit.known_value(slope / logarithm.diff(x))
        if rate.is_infinite or limit.sign(rate):
            found = limit.leading(m / slope)
            assert found is not None
            return found.scale
        h, logarithm = h * logarithm, sp.log(logarithm)
    raise Unknown("no primitive of a leading term was found")
