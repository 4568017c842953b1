"""Exact values of integrals. sympy proposes an antiderivative, which is then checked."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

import sympy as sp

from ..symbolic.deadline import OutOfTime, deadline
from ..symbolic.numbers import SAFELY, Formula, multiplicands, substitute
from .closed_sums import Sign
from .limit import Limit
from .series import Unknown

_SECONDS_FOR_A_GUESS = 1.5
_ENTIRE = (sp.exp, sp.sin, sp.cos, sp.atan, sp.erf, sp.erfc)


def is_smooth(expr: Formula, u: sp.Symbol, sign_within: Sign) -> bool:
    """Whether every part of it is analytic in u, wherever `sign_within` ranges."""
    for node in expr.atoms(sp.Function, sp.Pow):
        if isinstance(node, _ENTIRE) or (u not in node.free_symbols and not node.is_Pow):
            continue
        if node.is_Pow and node.exp.is_integer:
            is_fine = (
                node.exp.is_nonnegative or sign_within(node.base) or sign_within(node.exp) == 1
            )
        elif node.is_Pow or isinstance(node, sp.log | sp.gamma | sp.loggamma):
            is_fine = sign_within(node.args[0]) == 1
        elif isinstance(node, sp.tan):
            is_fine = sign_within(sp.cos(*node.args))
        else:
            is_fine = isinstance(node, sp.Ei) and sign_within(node.args[0])
        if not is_fine:
            return False
    return True


def closed_integral(
    integrand: Formula,
    u: sp.Symbol,
    ends: tuple[Formula, Formula],
    sign_within: Sign,
    towards: Callable[[sp.Symbol], Limit],
) -> Formula | None:
    """`towards` makes a limit in a new variable. None unless a finite value is found."""
    if not is_smooth(integrand, u, sign_within) or (found := _antiderivative(integrand, u)) is None:
        return None
    # log(-x) has the derivative of log(x).
    negative = [
        e for e in found.atoms(sp.log) if u in e.free_symbols and sign_within(e.args[0]) == -1
    ]
    found = found.xreplace({e: sp.log(-e.args[0]) for e in negative})
    if not is_smooth(found, u, sign_within):
        return None
    values = []
    for end, side in zip(ends, (-1, 1), strict=True):
        w = sp.Dummy("w", positive=True)
        near = side * w if end.is_infinite else end - side / w
        try:
            values.append(towards(w).known_value(substitute(found, {u: near})))
        except Unknown:
            return None
    return None if any(value.is_infinite for value in values) else values[1] - values[0]


def moment(term: Formula, y: sp.Symbol, c: Formula, power: Formula) -> Formula | None:
    """The integral of term * exp(-c y^power) over y > 0, if the term is a power of y."""
    factor, exponent = _as_power(term, y)
    if factor is None:
        return None
    s = (exponent + 1) / power
    return factor * SAFELY[sp.gamma](s) / (power * SAFELY[sp.Pow](c, s))


def mellin_transform(integrand: Formula, u: sp.Symbol, sign: Sign) -> Formula | None:
    """The integral over u > 0 of u^a g(c u^p), where g is exp(-x), sin, cos or (1 + x)^-b."""
    for kernel in multiplicands(integrand):
        is_binomial = kernel.is_Pow and kernel.base.is_Add and u not in kernel.exp.free_symbols
        if not (is_binomial or kernel.func in (sp.exp, sp.sin, sp.cos)):
            continue
        inner = kernel.base - 1 if is_binomial else kernel.args[0]
        (factor, a), (c, p) = _as_power(integrand / kernel, u), _as_power(inner, u)
        if factor is None or c is None or sign(p) != 1:
            continue
        s, c = (a + 1) / p, -c if isinstance(kernel, sp.exp) else c
        if isinstance(kernel, sp.exp):
            needs, value = [s], SAFELY[sp.gamma](s)
        elif is_binomial:
            b = -kernel.exp
            needs = [s, b - s]
            value = SAFELY[sp.gamma](s) * SAFELY[sp.gamma](b - s) / SAFELY[sp.gamma](b)
        else:
            # By the reflection formula, in forms that are regular wherever the integral converges.
            is_sine = isinstance(kernel, sp.sin)
            needs = [s + 1 if is_sine else s, 1 - s]
            other = sp.cos(sp.pi * s / 2) if is_sine else sp.sin(sp.pi * s / 2)
            value = sp.pi / (2 * SAFELY[sp.gamma](1 - s) * other)
        if all(sign(quantity) == 1 for quantity in (c, *needs)):
            return factor * value / (p * SAFELY[sp.Pow](c, s))
    return None


def _as_power(expr: Formula, y: sp.Symbol) -> tuple[Formula | None, Formula]:
    """As c y^a, with None for c if it is not one."""
    factor, shape = expr.as_independent(y, as_Add=False)
    powers = [part.as_base_exp() for part in multiplicands(shape) if part != 1]
    is_power = all(base == y and y not in exponent.free_symbols for base, exponent in powers)
    return factor if is_power else None, sp.Add(*(exponent for _, exponent in powers))


@lru_cache(maxsize=256)
def _antiderivative(integrand: Formula, u: sp.Symbol) -> Formula | None:
    # Positive symbols give the simplest guess. The check is made with the real ones.
    positive = {x: sp.Dummy(positive=True) for x in integrand.free_symbols}
    with suppress(OutOfTime, Exception), deadline(_SECONDS_FOR_A_GUESS):
        plain = integrand.xreplace(positive)
        guess: Formula = sp.integrate(plain, positive[u], conds="none", meijerg=False)
        guess = guess.replace(sp.exp_polar, sp.exp)
        guess = guess.xreplace({dummy: x for x, dummy in positive.items()})
        guess = guess.replace(sp.li, lambda x: sp.Ei(sp.log(x)))
        guess = guess.replace(sp.asin, lambda x: sp.atan(x / sp.sqrt(1 - x**2)))
        guess = guess.replace(sp.asinh, lambda x: sp.log(x + sp.sqrt(1 + x**2)))
        guess = guess.replace(sp.acosh, lambda x: sp.log(x + sp.sqrt(x**2 - 1)))
        known = (*_ENTIRE, sp.log, sp.tan, sp.Ei)
        is_real = not guess.has(sp.I, sp.Integral, sp.RootSum)
        if is_real and all(isinstance(f, known) for f in guess.atoms(sp.Function) if f.has(u)):
            return guess if sp.simplify(guess.diff(u) - integrand) == 0 else None
    return None
