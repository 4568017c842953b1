"""Ball arithmetic on sympy expressions, and the exact decisions that rest on it."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import sympy as sp
from flint import arb, fmpq, fmpz, fmpz_poly

from ..errors import InputError, Undecided, quoted
from .precision import refine

Point = Mapping[Any, arb]
"""A ball for each symbol."""

_FULLY_FACTORED_BELOW = 10**30
_TRIAL_DIVISORS = 1000

_CONSTANTS: dict[Any, Callable[[], arb]] = {
    sp.pi: arb.pi,
    sp.E: arb.const_e,
    sp.EulerGamma: arb.const_euler,
    sp.oo: arb.pos_inf,
    -sp.oo: arb.neg_inf,
    sp.nan: arb.nan,
    sp.zoo: arb.nan,
    sp.I: arb.nan,
}
_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    sp.Add: lambda *terms: reduce(operator.add, terms),
    sp.Mul: lambda *factors: reduce(operator.mul, factors),
    sp.Min: lambda *values: reduce(arb.min, values),
    sp.Max: lambda *values: reduce(arb.max, values),
    sp.Pow: operator.pow,
    sp.Abs: abs,
    sp.sign: arb.sgn,
    sp.Heaviside: lambda x, _: (x.sgn() + 1) / 2,
    sp.ceiling: arb.ceil,
    sp.factorial: lambda x: (x + 1).gamma(),
    sp.beta: lambda a, b: a.gamma() * b.gamma() / (a + b).gamma(),
    sp.loggamma: arb.lgamma,
    sp.zeta: arb.zeta,
    sp.Ei: arb.ei,
    sp.polygamma: lambda k, x: (
        x.digamma() if k == 0 else -((-1) ** k) * (k + 1).gamma() * (k + 1).zeta(x)
    ),
    sp.LambertW: lambda x, branch=0: x.lambertw(int(arb(branch).fmpz())),
    sp.betainc_regularized: lambda a, b, low, high: (
        high.beta_lower(a, b, regularized=True) - low.beta_lower(a, b, regularized=True)
    ),
    sp.exp: arb.exp,
    sp.log: arb.log,
    sp.floor: arb.floor,
    sp.gamma: arb.gamma,
    sp.erf: arb.erf,
    sp.erfc: arb.erfc,
    sp.sin: arb.sin,
    sp.cos: arb.cos,
    sp.tan: arb.tan,
    sp.cot: arb.cot,
    sp.atan: arb.atan,
    sp.sinh: arb.sinh,
    sp.cosh: arb.cosh,
    sp.tanh: arb.tanh,
    sp.sech: arb.sech,
    sp.asinh: arb.asinh,
}


def enclose(expr: Any, at: Point | None = None) -> arb:
    """Enclose a real expression at the working precision, with symbols valued by `at`.

    The ball is NaN where the expression is undefined or the precision too low to tell.
    A node with an `enclose` method of its own evaluates itself.
    """
    return _enclose(expr, dict(at or {}))


def _enclose(expr: Any, known: dict[Any, arb]) -> arb:
    if expr not in known:
        known[expr] = _enclose_node(expr, known)
    return known[expr]


def _enclose_node(expr: Any, known: dict[Any, arb]) -> arb:
    if expr.is_Rational:
        return arb(fmpq(expr.p, expr.q))
    if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0:
        base = _enclose(expr.base, known)
        if base.is_finite() and base.contains(0):  # FLINT's power of such a ball is NaN.
            return arb(0, base.abs_upper() ** expr.exp.p)
    if expr.func in _FUNCTIONS:
        return _FUNCTIONS[expr.func](*(_enclose(argument, known) for argument in expr.args))
    if expr in _CONSTANTS:
        return _CONSTANTS[expr]()
    if hasattr(expr, "enclose"):
        return expr.enclose({key: ball for key, ball in known.items() if key.is_Symbol})
    if isinstance(expr, sp.CRootOf):
        root: Any = expr
        return real_roots(fmpz_poly([int(a) for a in root.poly.all_coeffs()[::-1]]))[root.index]
    if expr.is_Piecewise:
        for value, condition in expr.args:
            if (holds := _holds(condition, known)) is not False:
                return _enclose(value, known) if holds else arb.nan()
        return arb.nan()
    if expr.is_Symbol:
        raise InputError(f"a number is needed in place of the symbol {quoted(expr)}")
    raise InputError(f"cannot evaluate the function {quoted(expr.func.__name__)}")


def real_roots(polynomial: fmpz_poly) -> list[arb]:
    """Enclose the polynomial's distinct real roots, in increasing order."""
    return sorted((z.real for z in complex_roots(polynomial) if z.imag.is_zero()), key=arb.mid)


def complex_roots(polynomial: Any) -> list[Any]:
    return [root for root, _ in polynomial.complex_roots()]


def _holds(condition: Any, known: dict[Any, arb]) -> bool | None:
    """Decide a condition, or return None if the balls are too wide to tell."""
    if condition in (sp.true, sp.false):
        return bool(condition)
    if isinstance(condition, sp.And | sp.Or):
        parts = [_holds(part, known) for part in condition.args]
        decisive = isinstance(condition, sp.Or)
        if decisive in parts:
            return decisive
        return None if None in parts else not decisive
    side = ball_sign(_enclose(condition.lhs, known) - _enclose(condition.rhs, known))
    return None if side is None else bool(condition.func(side, 0))


def ball_sign(ball: arb) -> int | None:
    """Return the sign that every point of the ball has, or None if they differ."""
    if ball > 0:
        return 1
    if ball < 0:
        return -1
    return 0 if ball.is_zero() else None


def is_provably_zero(expr: Any) -> bool:
    """Whether expanding, with logarithms of rationals split into primes, leaves nothing."""
    opaque: dict[Any, Any] = defaultdict(sp.Dummy)

    def algebra(node: Any) -> Any:
        """Hide every function, since expanding inside one can take any amount of time."""
        if node.is_Atom or (node.is_Pow and node.base.is_Rational and node.exp.is_Rational):
            return node
        if node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
            return node.func(*map(algebra, node.args))
        if isinstance(node, sp.log) and node.args[0].is_Rational and node.args[0].is_positive:
            ratio: Any = node.args[0]
            powers = _factors(ratio.p) + [(factor, -power) for factor, power in _factors(ratio.q)]
            return sp.Add(*(power * opaque["log", factor] for factor, power in powers))
        return opaque[node]

    return sp.expand(algebra(expr).as_numer_denom()[0]) == 0


def _factors(n: int) -> list[tuple[int, int]]:
    """Factors and their powers. They are prime unless n is too large to split quickly."""
    if n < _FULLY_FACTORED_BELOW:
        factors = fmpz(n).factor()
    else:
        factors = fmpz(n).factor(trial_limit=_TRIAL_DIVISORS)
    return [(int(factor), int(power)) for factor, power in factors]


def sign(expr: Any) -> int:
    """The exact sign of a real number: -1, 0 or 1. Raises Undecided if it cannot be told.

    >>> sign(sp.log(6) - sp.log(2) - sp.log(3)), sign(sp.pi - sp.Rational(355, 113))
    (0, -1)
    """

    def attempt() -> int | None:
        return ball_sign(enclose(expr))

    answer = refine(attempt, spare=0)
    if answer is None:
        answer = 0 if is_provably_zero(expr) else refine(attempt)
    if answer is None:
        raise Undecided(f"cannot tell the sign of {quoted(expr)}; write it in a simpler form")
    return answer


def floor(expr: Any) -> int:
    """The exact floor of a finite real number."""
    if expr.is_Rational:
        return expr.p // expr.q

    def nearest() -> int | None:
        ball = enclose(expr)
        if ball.is_finite() and ball.rad() < 0.25:
            return int((ball.mid() + 0.5).mid().floor().fmpz())
        return None

    size = enclose(expr).abs_upper()
    bits = math.ceil(float((size + 1).log_base(2))) if size.is_finite() else 0
    integer = refine(nearest, 64 + bits)
    if integer is None:
        raise Undecided(f"cannot evaluate {quoted(expr)}")
    return integer - (sign(expr - integer) < 0)


def to_float(expr: Any) -> float:
    """The double nearest to a real number, up to its last bit."""
    return float(to_sympy_float(expr, 60))


def to_sympy_float(expr: Any, bits: int) -> Any:
    """A sympy Float that is accurate to `bits` bits."""
    if sign(expr) == 0:
        return sp.S.Zero
    ball = refine(lambda: x if (x := enclose(expr)).rel_accuracy_bits() > bits else None, bits + 40)
    if ball is None:
        raise Undecided(f"cannot evaluate {quoted(expr)}")
    mantissa, exponent = ball.mid().man_exp()
    return sp.Float(int(mantissa), precision=bits) * sp.Float(2, precision=bits) ** int(exponent)
