"""A channel from a pair (Q0, Q1) of frozen scipy.stats distributions.

A pair that is a built-in family, a small alphabet or a family with a closed form for psi keeps
certified values. Any other pair is integrated or summed numerically, and its results say so.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import sympy as sp

from ..errors import InputError
from ..exact.powers import bit_size, log, power
from .base import MAX_PARAMETER_DIGITS, SAME_LAWS, Channel, Formula
from .density_closed_forms import Kernel, KernelChannel, beta_kernel, gamma_kernel, normal_kernel
from .discrete import MAX_LETTERS, Bernoulli, Discrete
from .families import Exponential, Gaussian, Poisson
from .moments import FromMoments, Moments
from .scipy_integrals import MOST_DIGITS, ScipyIntegrals
from .scipy_laws import Doubles, Frozen, Law

_MOST_COUNTED_LETTERS = 64
_HIGHEST_ROOT = 100  # Exact algebra with higher roots is slower than quadrature.
_DIGITS_OF_PSI = 13
_LEAST_DISTANCE = 1e-9


def channel_of_pair(before: Frozen, after: Frozen) -> Channel:
    """The channel whose signals have the law `before` until the cascade arrives, and then `after`.

    Parameters
    ----------
    before, after
        Frozen scipy.stats distributions with the same support, both discrete or both continuous.

    Returns
    -------
    Channel
        Its `evidence` is `proved` if psi has a closed form, and `undecided` if psi is numerical.

    Examples
    --------
    >>> from scipy import stats
    >>> channel_of_pair(stats.poisson(1), stats.poisson(3))
    <channel poisson:1,3>
    >>> channel_of_pair(stats.gamma(1), stats.gamma(2)).beta
    2
    """
    q0, q1 = Law(before, "Q0"), Law(after, "Q1")
    _require_one_support(q0, q1)
    if (channel := _built_in(q0, q1) or _small_alphabet(q0, q1)) is not None:
        return channel
    if (kernel := _kernel(q0, q1)) is not None:
        return KernelPair(q0, q1, kernel)
    if q0.family and str(q0) == str(q1):
        raise InputError(SAME_LAWS)
    return Pair(q0, q1, _counts(q0, q1) or ScipyIntegrals(q0, q1))


class _ReadByScipy(Channel):
    """A channel whose signals SciPy draws and evaluates."""

    _q0: Law
    _q1: Law

    @property
    def laws(self) -> tuple[Frozen, Frozen]:
        """Q0 and Q1 as they were given."""
        return self._q0.frozen, self._q1.frozen

    def __str__(self) -> str:
        return f"{self._q0} against {self._q1}"

    def sample(self, rng: np.random.Generator, affected: bool, size: int) -> Doubles:
        return (self._q1 if affected else self._q0).sample(rng, size)

    def log_ratio(self, signals: Doubles) -> Doubles:
        with np.errstate(invalid="ignore"):
            return self._q1.log_density(signals) - self._q0.log_density(signals)


class Pair(_ReadByScipy, FromMoments):
    """Two scipy.stats laws, with a closed form or a numerical method for their psi."""

    parameters = ()

    def __init__(self, q0: Law, q1: Law, moments: Moments) -> None:
        self._q0, self._q1 = q0, q1
        super().__init__()
        self._use(moments)
        if not moments.is_exact:
            # Doubles hold psi to a fixed absolute error, so a weak channel has fewer digits.
            if not (distance := float(self.bhattacharyya.evalf())) > _LEAST_DISTANCE:
                raise InputError(
                    "Q0 and Q1 are the same law, or too close for numerical integration to tell "
                    f"apart: their Bhattacharyya distance is below {_LEAST_DISTANCE:g}"
                )
            self.most_digits = min(MOST_DIGITS, _DIGITS_OF_PSI + math.floor(math.log10(distance)))


class KernelPair(Pair, KernelChannel):
    """Two laws whose signals are normal, gamma-type or beta after one change of variable."""

    def __init__(self, q0: Law, q1: Law, kernel: Kernel) -> None:
        self.kernel = kernel
        super().__init__(q0, q1, kernel)
        self._require_a_difference(kernel.differences[1:])


class AlphabetPair(_ReadByScipy, Discrete):
    """Two laws on a few signals, with exact probabilities."""

    def __init__(self, q0: Law, q1: Law, laws: list[dict[float, Formula]]) -> None:
        self._q0, self._q1 = q0, q1
        self._signals = sorted(laws[0].keys() | laws[1].keys())
        super().__init__(*([law.get(signal, 0) for signal in self._signals] for law in laws))

    def _letter(self, index: int) -> str:
        return f"the signal {self._signals[index]:g}"


def _require_one_support(q0: Law, q1: Law) -> None:
    if q0.is_discrete != q1.is_discrete:
        discrete, continuous = ("Q0", "Q1") if q0.is_discrete else ("Q1", "Q0")
        difference = f"{discrete} is discrete and {continuous} is continuous"
    elif q0.support != q1.support:
        spans = (
            f"{q.label} runs from {q.support[0]:.17g} to {q.support[1]:.17g}" for q in (q0, q1)
        )
        difference = " and ".join(spans)
    elif q0.is_discrete and not (q0.table or q1.table) and (q0["loc"] - q1["loc"]) % 1:
        difference = "their values differ by a fraction"
    else:
        return
    raise InputError(
        f"the supports of Q0 and Q1 differ, so they are not mutually absolutely continuous: "
        f"{difference}"
    )


def _built_in(q0: Law, q1: Law) -> Channel | None:
    """The named channel that has exactly these signals, if there is one."""
    family = q0.family if q0.family == q1.family else None
    if family == "norm" and q0["scale"] == q1["scale"]:
        return Gaussian(q0["loc"], q1["loc"], q0["scale"])
    if q0.support[0] != 0:
        return None
    if family == "poisson":
        return Poisson(q0["mu"], q1["mu"])
    if family == "expon":
        return Exponential(1 / q0["scale"], 1 / q1["scale"])
    if family == "bernoulli":
        return Bernoulli(q0["p"], q1["p"])
    return None


_PROBABILITY_OF: dict[str, Callable[[Law, int], Formula]] = {
    "bernoulli": lambda q, k: q["p"] if k else 1 - q["p"],
    "binom": lambda q, k: sp.binomial(q["n"], k) * q["p"] ** k * (1 - q["p"]) ** (q["n"] - k),
    "randint": lambda q, k: 1 / (q["high"] - q["low"]),
    "hypergeom": lambda q, k: (
        sp.binomial(q["n"], k)
        * sp.binomial(q["M"] - q["n"], q["N"] - k)
        / sp.binomial(q["M"], q["N"])
    ),
    "betabinom": lambda q, k: (
        sp.binomial(q["n"], k)
        * sp.rf(q["a"], k)
        * sp.rf(q["b"], q["n"] - k)
        / sp.rf(q["a"] + q["b"], q["n"])
    ),
}
"""The exact probability of the count k, for the families that have finitely many values."""


def _small_alphabet(q0: Law, q1: Law) -> Channel | None:
    before, after = _probabilities(q0), _probabilities(q1)
    return AlphabetPair(q0, q1, [before, after]) if before and after else None


def _probabilities(q: Law) -> dict[float, Formula] | None:
    """Each signal's probability, if the signals are few and their probabilities known exactly."""
    if q.table is not None:
        return q.table if len(q.table) <= MAX_LETTERS else None
    low, high = q.support
    if q.family not in _PROBABILITY_OF or high - low > _MOST_COUNTED_LETTERS:
        return None
    shift = float(q["loc"])
    counts = range(round(low - shift), round(high - shift) + 1)
    law = {k + shift: _PROBABILITY_OF[q.family](q, k) for k in counts}
    too_long = max(map(bit_size, law.values())) > MAX_PARAMETER_DIGITS * math.log2(10)
    return None if too_long else law


_NORMAL: dict[str, Callable[[Law], tuple[Formula, Formula]]] = {
    "norm": lambda q: (q["loc"], q["scale"]),
    "lognorm": lambda q: (log(q["scale"]), q["s"]),
}
"""The mean and the standard deviation of the signal, or of its logarithm."""

_GAMMA_TYPE: dict[str, Callable[[Law], tuple[Formula, Formula, Formula]]] = {
    "expon": lambda q: (1, 1, 1),
    "gamma": lambda q: (q["a"], 1, 1),
    "erlang": lambda q: (q["a"], 1, 1),
    "chi2": lambda q: (q["df"] / 2, 1, sp.S.Half),
    "chi": lambda q: (q["df"] / 2, 2, sp.S.Half),
    "halfnorm": lambda q: (sp.S.Half, 2, sp.S.Half),
    "rayleigh": lambda q: (1, 2, sp.S.Half),
    "maxwell": lambda q: (sp.Rational(3, 2), 2, sp.S.Half),
    "nakagami": lambda q: (q["nu"], 2, q["nu"]),
    "weibull_min": lambda q: (1, q["c"], 1),
    "gengamma": lambda q: (q["a"], q["c"], 1),
    "invgamma": lambda q: (q["a"], -1, 1),
}
"""(shape, p, rate), such that at scale 1 the signal's p-th power has that gamma law."""

_BETA: dict[str, Callable[[Law], tuple[Formula, Formula]]] = {
    "beta": lambda q: (q["a"], q["b"]),
    "uniform": lambda q: (1, 1),
    "arcsine": lambda q: (sp.S.Half, sp.S.Half),
    "powerlaw": lambda q: (q["a"], 1),
}
"""The two shapes of the signal, once its support is mapped to the interval from 0 to 1."""


def _kernel(q0: Law, q1: Law) -> Kernel | None:
    """The closed form for a continuous pair. A change of variable in both laws keeps that of L."""
    families = {q0.family, q1.family}
    if q0.family == q1.family and q0.family in _NORMAL:
        return normal_kernel(*(_NORMAL[q.family](q) for q in (q0, q1)))
    if families <= _BETA.keys():
        return beta_kernel(*(_BETA[q.family](q) for q in (q0, q1)))
    if families == {"pareto"} and q0["loc"] == q1["loc"]:  # Its logarithm is exponential.
        return gamma_kernel((1, q0["b"]), (1, q1["b"]))
    if families <= _GAMMA_TYPE.keys():
        (shape0, p0, rate0), (shape1, p1, rate1) = (_GAMMA_TYPE[q.family](q) for q in (q0, q1))
        scales, p = q0["scale"] / q1["scale"], sp.S(p0)  # Only their ratio matters.
        if p0 == p1 and (scales == 1 or p.q <= _HIGHEST_ROOT):
            rate1 *= power(scales, p)
            return gamma_kernel((shape0, rate0), (shape1, rate1))
    return None


@dataclass(frozen=True)
class _Binomials(Moments):
    """The number of successes in `trials` trials, each with the chance p0 or p1."""

    trials: Formula
    p0: Formula
    p1: Formula

    def psi(self, s: Formula) -> Formula:
        success, failure = _mixed(self.p0, self.p1, s), _mixed(1 - self.p0, 1 - self.p1, s)
        return self.trials * log(success + failure)


@dataclass(frozen=True)
class _NegativeBinomials(Moments):
    """The number of failures before that many `successes`, each with the chance p0 or p1."""

    successes: Formula
    p0: Formula
    p1: Formula

    def psi(self, s: Formula) -> Formula:
        log_success = (1 - s) * log(self.p0) + s * log(self.p1)
        return self.successes * (log_success - log(self.finite_where(s)[0]))

    def finite_where(self, s: Formula) -> list[Formula]:
        return [1 - _mixed(1 - self.p0, 1 - self.p1, s)]


def _mixed(p0: Formula, p1: Formula, s: Formula) -> Formula:
    """p0^(1 - s) p1^s."""
    return p0 * power(p1 / p0, s)


def _counts(q0: Law, q1: Law) -> Moments | None:
    """The closed form for two binomial, geometric or negative binomial laws."""
    if q0.family != q1.family or q0.family not in ("binom", "geom", "nbinom"):
        return None
    for q in (q0, q1):
        if q["p"] in (0, 1):
            raise InputError(f"the supports of Q0 and Q1 differ: {q.label} has only one value")
    if q0.family == "geom":
        return _NegativeBinomials(1, q0["p"], q1["p"])
    if q0["n"] != q1["n"]:
        return None
    return (_Binomials if q0.family == "binom" else _NegativeBinomials)(q0["n"], q0["p"], q1["p"])
