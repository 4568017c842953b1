"""A channel from a user's own pair of densities."""

from collections.abc import Iterable
from functools import cached_property

import sympy as sp

from ..errors import InputError, quoted
from ..exact.balls import is_provably_zero, sign
from ..exact.decimals import Scalar
from ..exact.formula import number
from .base import (
    SAME_LAWS,
    Formula,
    parameter,
    with_real_symbols,
    with_symbols,
)
from .density_closed_forms import Kernel, recognise
from .density_integrals import Integrated
from .moments import FromMoments

_MASS_TOLERANCE = 1e-14


class Densities(FromMoments):
    """Signals with two densities that are given as formulas.

    A normal, gamma-type or beta pair gets closed forms and certified values. Any other pair is
    integrated numerically, and everything derived from it is marked uncertified.

    Parameters
    ----------
    q0, q1
        The density before the cascade arrives, and after, as sympy expressions or text.
    variable
        The signal's symbol. By default it is the only symbol, or else y.
    support
        The interval on which the signals lie.
    points
        Narrow peaks, for the quadrature. It finds the kinks of Abs and Piecewise by itself.

    Examples
    --------
    >>> Densities("exp(-y)", "y*exp(-y)", support=(0, "inf")).beta
    2
    """

    moments: Kernel | Integrated  # pyright: ignore[reportIncompatibleVariableOverride]

    def __init__(
        self,
        q0: Scalar,
        q1: Scalar,
        variable: Formula = None,
        support: tuple[Scalar, Scalar] = ("-inf", "inf"),
        points: Iterable[Scalar] = (),
    ) -> None:
        low, high = self.support = _interval(support)
        densities = [parameter(q, name) for q, name in ((q0, "Q0"), (q1, "Q1"))]
        self.variable = y = _variable(densities, variable)
        self.q0, self.q1 = (with_symbols(q, {y}) for q in densities)
        self.parameters = (self.q0, self.q1)
        super().__init__()
        # Only for a real variable can sympy find the kinks of a density.
        y = sp.Symbol(y.name, real=True)
        q0, q1 = (with_symbols(q, {y}) for q in densities)
        if kernel := recognise(q0, q1, y, low, high):
            self._use(kernel)
            self._check_exactly(kernel)
            return
        if self.symbols:
            raise InputError(
                f"densities in {y} may hold other symbols, such as {min(map(str, self.symbols))}, "
                "only if both are normal, gamma-type or beta; substitute numbers"
            )
        peaks = [number(p, "a point") for p in points]
        integrated = Integrated(q0, q1, y, self.support, peaks)
        self._use(integrated)
        self._check_numerically(integrated)

    def __str__(self) -> str:
        return f"{self.q0} against {self.q1} on {self.support}"

    @cached_property
    def symbols(self) -> set[Formula]:
        return sp.Tuple(*self.parameters).free_symbols - {self.variable}

    def _check_exactly(self, kernel: Kernel) -> None:
        for s, name in enumerate(("Q0", "Q1")):
            for quantity in kernel.finite_where(s):
                self._require(sp.Gt, quantity, self._not_normalised(name, "infinity"))
            scale = self.parameters[s].as_independent(self.variable, as_Add=False)[0]
            if scale.free_symbols:
                self._require(sp.Gt, scale, f"the density of {name} is negative")
            log_mass = kernel.psi(s).replace(sp.loggamma, lambda z: sp.log(sp.gamma(z)))
            if not is_provably_zero(sp.expand_log(sp.expand_func(log_mass), force=True)):
                mass = sp.simplify(sp.exp(with_real_symbols(log_mass)))
                if mass != 1:
                    raise InputError(self._not_normalised(name, quoted(mass)))
        self._require_a_difference(kernel.differences[1:])

    def _check_numerically(self, pair: Integrated) -> None:
        for s, name in enumerate(("Q0", "Q1")):
            mass = pair.mass(s)
            if not abs(mass - 1) < _MASS_TOLERANCE:
                found = mass.str(15, radius=False) if mass.is_finite() else "infinity"
                hint = "; if it has a narrow peak, list that in `points`"
                raise InputError(self._not_normalised(name, found) + hint)
        if not pair.differ():
            raise InputError(SAME_LAWS)

    def _not_normalised(self, name: str, mass: str) -> str:
        return f"the density of {name} integrates to {mass} on the support {self.support}, not 1"


def _variable(densities: list[Formula], given: Formula) -> Formula:
    names = {v.name for q in densities for v in q.free_symbols}
    name = str(given or (min(names) if len(names) == 1 else "y"))
    if names and name not in names:
        raise InputError(f"neither density depends on {quoted(name)}; name the `variable`")
    namesakes = (v for q in densities for v in q.free_symbols if v.name == name)
    return next(namesakes, sp.Symbol(name))


def _interval(support: Formula) -> tuple[Formula, Formula]:
    ends: Formula = (support.start, support.end) if isinstance(support, sp.Interval) else support
    if not isinstance(ends, tuple | list) or len(ends) != 2:
        raise InputError(f"the support must be a pair (low, high), not {quoted(support)}")
    infinite = {"inf": sp.oo, "oo": sp.oo, "-inf": -sp.oo, "-oo": -sp.oo}
    low, high = (infinite.get(str(end)) or number(end, "an end of the support") for end in ends)
    if low == high or sign(high - low) <= 0:
        raise InputError(f"the support {quoted(support)} is empty")
    return low, high
