"""The solution of an equation as a limit is taken. It is a guess, which the caller must prove."""

from contextlib import suppress

import sympy as sp

from ..symbolic.deadline import OutOfTime, deadline
from ..symbolic.nodes import Term, with_closed_forms
from ..symbolic.numbers import SAFELY, Formula, substitute, summands
from ..symbolic.orders import remainder
from .limit import Limit
from .series import Unknown

_MOST_STEPS = 6


def solution(gap: Formula, t: sp.Symbol, limit: Limit, count: int) -> Formula:
    """A root t of `gap`, to about `count` terms and a remainder.

    A root that tends to infinity is preferred, then one that falls to 0, and then any other.
    """
    for function, target in separated(gap, t, limit.n):
        if isinstance(function, Term) and function.args[0] == t and limit.tends_to_infinity(target):
            return function.inverted(target, count + 1)
    gap = with_closed_forms(gap)
    s = sp.Dummy("s", positive=True)
    for function, target in separated(gap, t, limit.n):
        for form in (s, 1 / s):
            with suppress(Unknown):
                root = _inverse(substitute(function, {t: form}), s, target, limit, count)
                return substitute(form, {s: root})
    for start in exact_roots(limit.known_value(gap) if limit.n in gap.free_symbols else gap, t):
        with suppress(Unknown):
            return _improved(gap, t, start, limit, count)
    raise Unknown("no solution of the equation was found near the limit")


def exact_roots(gap: Formula, t: sp.Symbol) -> list[Formula]:
    """sympy's guesses, the largest first where they are numbers."""
    with suppress(OutOfTime, Exception), deadline(3):
        free = sp.Dummy("t")
        roots = sp.solve(gap.xreplace({t: free}), free, check=False)
        return [root for root in reversed(roots) if not root.has(sp.I, sp.CRootOf)]
    return []


def separated(gap: Formula, t: sp.Symbol, n: sp.Symbol) -> list[tuple[Formula, Formula]]:
    """The equation as a function of t that equals a function of n, if it can be put so."""
    without_t, with_t = gap.as_independent(t, as_Add=True)
    factor, function = sp.factor_terms(with_t).as_independent(t, as_Add=False)
    if n not in function.free_symbols and without_t != 0:
        return [(function, -without_t / factor)]
    if len(terms := summands(gap)) == 2:
        factor, function = (-terms[0] / terms[1]).as_independent(t, as_Add=False)
        return [] if n in function.free_symbols else [(function, 1 / factor)]
    return []


def _inverse(function: Formula, s: sp.Symbol, target: Formula, limit: Limit, count: int) -> Formula:
    """The large s at which the function equals the target."""
    own = limit.inner(s)
    end = limit.known_value(target)
    if own.known_value(function) != end:
        raise Unknown("the two sides have different limits")
    if not end.is_infinite:
        function, target = 1 / (function - end), 1 / (target - end)
    if (side := own.sign(function)) != limit.sign(target):
        raise Unknown("the two sides have different signs")
    function, target = side * function, side * target
    # Newton's method needs a function that grows like a power.
    for _ in range(_MOST_STEPS):
        power = own.known_value(sp.log(function) / sp.log(s))
        if not power.is_infinite:
            break
        function, target = sp.log(function), sp.log(target)
    else:
        raise Unknown("the function grows too fast to invert")
    if limit.sign(power) == 0:
        return SAFELY[sp.exp](
            _inverse(substitute(function, {s: sp.exp(s)}), s, target, limit, count + 3)
        )
    guess = target ** (1 / power)
    for _ in range(_MOST_STEPS):
        lead = limit.leading(guess)
        assert lead is not None
        shortfall = target / substitute(function, {s: lead.term})
        if (ratio := limit.known_value(shortfall)) == 1 or (
            ratio.is_finite and limit.sign(ratio - 1) == 0
        ):
            return _improved(function - target, s, lead.term, limit, count)
        guess = lead.term * shortfall ** (1 / power)
    raise Unknown("no leading term of the solution was found")


def _improved(gap: Formula, t: sp.Symbol, root: Formula, limit: Limit, count: int) -> Formula:
    """Each step of Newton's method adds the leading term of its correction."""
    slope = gap.diff(t)
    for step in range(count + 1):
        here = {t: root}
        correction = limit.leading(-substitute(gap, here) / substitute(slope, here), loose=True)
        if correction is None:
            break
        if step == count or not correction.is_known:
            return root + remainder(correction.scale)
        root += sp.expand(correction.coefficient) * correction.scale
    return root
