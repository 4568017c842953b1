"""Splitting a whole-number variable by its residue, so that periodic parts become smooth."""

import math

import sympy as sp

from ...theory.series.monomials import periodic
from .numbers import SAFELY, Floor, Formula, certain_sign, is_whole
from .region import linear_slope

MAX_PERIOD = 120


def period(expr: Formula, t: Formula) -> int:
    """1 if nothing is periodic in t, or if the period is too long."""
    lengths = []
    for node in expr.atoms(periodic, Floor, sp.Pow) if t.is_integer else ():
        index = node.exp if node.is_Pow else node.args[0]
        if (slope := linear_slope(index, t)) and slope.is_Rational:
            if isinstance(node, periodic):
                lengths.append((slope / (len(node.args) - 1)).q)
            elif not node.is_Pow:
                lengths.append(slope.q)
            elif _is_negative(node.base):
                lengths.append((slope / 2).q)
    return total if (total := math.lcm(*lengths)) <= MAX_PERIOD else 1


def on_residue(expr: Formula, t: Formula, length: int, residue: int) -> Formula:
    """With length * t + residue for t."""
    if t not in expr.free_symbols:
        return expr
    if expr == t:
        return length * t + residue
    if not (expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Function):
        return expr.xreplace({t: length * t + residue})
    parts = [on_residue(part, t, length, residue) for part in expr.args]
    if isinstance(expr, periodic):
        whole, rest = sp.expand(parts[0]).as_coeff_Add()
        if is_whole(sp.expand(rest / (len(parts) - 1))) and whole.is_Integer:
            return periodic(whole, *parts[1:])
    if expr.is_Pow and _is_negative(parts[0]) and is_whole(parts[1]):
        return sp.S.NegativeOne ** sp.expand(parts[1]) * SAFELY[sp.Pow](-parts[0], parts[1])
    if isinstance(expr, Floor):
        parts = [sp.expand_mul(parts[0])]
    return SAFELY.get(expr.func, expr.func)(*parts)


def _is_negative(base: Formula) -> bool:
    return not base.free_symbols and certain_sign(base) == -1
