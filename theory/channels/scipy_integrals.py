"""The moments of L for two scipy.stats laws, by adaptive quadrature or summation in doubles.

The support is cut into panels that double in width towards each end. A panel is halved until
Gauss's rule and Lobatto's agree on it. Discrete laws are summed term by term near their medians,
and their far tails are integrated. Whether a moment diverges is judged from the way in which its
integrand decays at the last points that doubles can reach. Nothing here is certified.
"""

import math
from typing import NamedTuple

import numpy as np
import sympy as sp
from flint import arb
from numpy.polynomial import legendre

from ..errors import InputError, Undecided
from ..exact.balls import Point, enclose
from ..exact.quadrature import Moment
from .base import Formula
from .moments import EstimatedMoments
from .scipy_laws import Doubles, Law

MAX_TERMS = 2_000_000
MOST_DIGITS = 9
_SUMMED_BEYOND_MEDIANS = 2**16
_QUANTILES = (0.001, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 0.999)
_DOUBLINGS = 330  # The tails are followed to 1e100 times the width of the laws.
_NEAREST_TO_AN_END = 2.0**-46  # Relative to the end. Nearer than this, the nodes round onto it.
_LOWEST_LOG_DENSITY = -1e7  # Below this, log L is lost in the rounding of the two logarithms.
_ROUNDING_OF_A_LOG = 1e-9  # A generous share of a log density that may be rounding error.
_SUBNORMAL = (-746, -700)  # A density with a logarithm in this range may have lost its digits.
_HALVINGS, _MOST_PANELS = 60, 20_000
_PANEL_TOLERANCE = 1e-13
_TOLERANCE = 1e-10
"""The share of a moment that may lie beyond the last point, or be in doubt between the rules."""
_TILT_GRID = 2**30
_LOG_OF_NOTHING, _TINY = -1e12, 1e-300  # Finite, since 0 times infinity would be NaN.
_LEVEL = 0.9999  # A tail whose next panel holds this share of the one before does not decay.


def _rules() -> tuple[Doubles, Doubles, Doubles]:
    """The nodes on [-1, 1] of Gauss's 10-point and Lobatto's 11-point rule, and each one's weights.

    Lobatto's rule includes the ends, so it notices a jump that lies outside Gauss's nodes.
    """
    gauss, gauss_weights = legendre.leggauss(10)
    polynomial = legendre.Legendre.basis(10)
    lobatto = np.r_[-1, polynomial.deriv().roots(), 1]
    lobatto_weights = 2 / (110 * polynomial(lobatto) ** 2)
    return (
        np.r_[gauss, lobatto],
        np.r_[gauss_weights, np.zeros(11)],
        np.r_[np.zeros(10), lobatto_weights],
    )


_NODES, _GAUSS, _LOBATTO = _rules()


class _Terms(NamedTuple):
    """Points of a sum or an integral: the logarithms of their masses under Q0 and Q1, and log L."""

    before: Doubles
    after: Doubles
    log_ratio: Doubles

    @classmethod
    def weighted(cls, log_densities: Doubles, log_weights: Doubles | float) -> "_Terms":
        """A point at which a density is 0 or infinite counts for nothing."""
        usable = np.isfinite(log_densities).all(axis=0) & np.isfinite(log_weights)
        before, after = np.where(usable, log_densities, 0)
        log_weights = np.where(usable, log_weights, _LOG_OF_NOTHING)
        return cls(before + log_weights, after + log_weights, after - before)

    def log_sizes(self, s: float, order: int) -> Doubles:
        """The logarithm of the size of each point's share of E_Q0[L^s (log L)^order]."""
        size = np.maximum(np.abs(self.log_ratio), _TINY)
        # Written with log L, this would cancel wherever one tail is far lighter than the other.
        return (1 - s) * self.before + s * self.after + order * np.log(size)

    def largest(self, s: float, order: int) -> float:
        return float(self.log_sizes(s, order).max(initial=-np.inf))

    def values(self, s: float, order: int, log_unit: float) -> Doubles:
        """Those shares with their signs, in multiples of exp(log_unit)."""
        return np.exp(self.log_sizes(s, order) - log_unit) * np.sign(self.log_ratio) ** order


class _Tail(NamedTuple):
    """The last three points towards one end of the support, weighted with their panels' lengths."""

    terms: _Terms
    doublings: np.ndarray
    """How often the distance doubles from each point to the next."""
    underflows: bool
    """Whether the points end only because SciPy's density underflows."""
    remote: _Terms
    """Points still farther out, where doubles give only the order of magnitude of a term."""

    def rest(self, s: float, order: int) -> tuple[float, float]:
        """The log of the size of the moment's part beyond these points, and that part's sign.

        The first is infinite if the moment diverges, and NaN if that cannot be told.
        """
        log_rest, sign = self._extrapolated(s, order)
        # The lighter tail may win only far out, as exp(x^1.1) overtakes exp(10 x) at x = 1e10.
        sizes = self.remote.log_sizes(s, 0)
        scale = np.abs((1 - s) * self.remote.before) + np.abs(s * self.remote.after)
        clear = np.abs(sizes) > _ROUNDING_OF_A_LOG * scale
        if 0 <= s <= 1 or np.count_nonzero(clear) < 2:
            return log_rest, sign
        sizes = sizes[clear]
        if sizes[-1] > max(sizes[-2], 0):
            return math.inf, math.copysign(1, self.remote.log_ratio[clear][-1]) ** order
        turns_back = clear[-1] and sizes[-1] < min(sizes[-2], 0)
        if sizes.max() > log_rest or (log_rest == math.inf and turns_back):
            return math.nan, sign  # Much of the moment lies where it cannot be computed.
        return log_rest, sign

    def _extrapolated(self, s: float, order: int) -> tuple[float, float]:
        """The same, on the assumption that the tail goes on as it does at the three points."""
        log_ratio = self.terms.log_ratio
        # Adding 1 keeps a log L that passes through 0 from looking like decay or growth.
        sizes = self.terms.log_sizes(s, 0) + order * np.log1p(np.abs(log_ratio))
        earlier, rise = np.diff(sizes) / self.doublings
        sign = math.copysign(1, log_ratio[-1]) ** order
        if rise < math.log(_LEVEL):  # The rest is taken to be a geometric series.
            return float(sizes[-1] - math.log(-math.expm1(rise))), sign
        # Growth like a power or an exponential goes on. Any other may turn just out of sight.
        is_steady = abs(rise - earlier) < 0.02 * (1 + abs(earlier)) or rise > 1.98 * earlier
        # Between 0 and 1 every moment is finite.
        diverges = (is_steady or not self.underflows) and not 0 < s < 1
        return (math.inf if diverges else math.nan), sign


class ScipyIntegrals(EstimatedMoments):
    """The moments of two laws that have the same support."""

    def __init__(self, before: Law, after: Law) -> None:
        self._laws = (before, after)
        self._known: dict[tuple[float, int], tuple[float, float]] = {}
        self._log_totals = np.zeros(2)
        self._lay_out()
        # Each law is scaled to mass 1, since a weak channel's psi would drown in the difference.
        totals = [self._integrate(s, 0) for s in (0.0, 1.0)]
        for law, (total, log_unit) in zip(self._laws, totals, strict=True):
            if not abs(total * math.exp(log_unit) - 1) < 10 * _TOLERANCE:
                raise Undecided(
                    f"the total probability of {law.label} = {law} cannot be computed to nine "
                    "digits: its density is too singular or too irregular, or is not normalised"
                )
        self._log_totals = np.array([math.log(total) + log_unit for total, log_unit in totals])
        self._lay_out()

    def moment(self, s: Formula, order: int) -> Formula:
        return _ScipyMoment(_Handle(self), sp.Tuple(), s, order)

    def log_ratio_ranges(self) -> tuple[arb, arb]:
        inner = np.r_[self._summed.log_ratio, self._panel_terms.log_ratio.ravel()]
        # The range has stopped growing if log L is the same at the last points of each tail.
        growth = sum(float(np.ptp(tail.terms.log_ratio)) for tail in self._tails)
        return arb(float(np.ptp(inner))), arb(float(np.ptp(inner)) + growth)

    def value(self, s: float, order: int) -> arb:
        """E_Q0[L^s (log L)^order]. It is infinite if it diverges, and NaN if that is unclear."""
        if order == 0 and s in (0, 1):
            return arb(1)
        if (s, order) not in self._known:
            self._known[s, order] = self._integrate(s, order)
        total, log_unit = self._known[s, order]
        return arb(total) * arb(log_unit).exp() if math.isfinite(total) else arb(total)

    def _lay_out(self) -> None:
        """Choose the summed points, the first panels, and the points that probe each tail."""
        before, after = self._laws
        self._tails: list[_Tail] = []
        if before.table and after.table:
            self._summed = self._terms(np.array(sorted(before.table | after.table), float))
            self._panels = np.empty((0, 2))
        elif before.is_discrete:
            self._lay_out_counts()
        else:
            self._summed = self._terms(np.empty(0))
            self._panels = _between(self._edges())
        self._panel_terms = self._terms_in(self._panels)

    def _edges(self) -> Doubles:
        """The ends of the panels for continuous laws."""
        quantiles = np.array([law.frozen.ppf(_QUANTILES) for law in self._laws])
        inside = quantiles[(self._laws[0].support[0] < quantiles)]
        inside = inside[inside < self._laws[0].support[1]]
        centre = float(np.median(inside))
        first, last = (self._tail(centre, end) for end in self._laws[0].support)
        edges = [first, last, inside]
        # A narrow law needs narrow panels around it, however wide the other law is.
        for low, median, high in quantiles[:, 3:6]:
            steps = (high - low) * 2.0 ** np.arange(-2, 30)
            edges += [median - steps, median + steps]
        return np.unique(np.concatenate(edges).clip(first[-1], last[-1]))

    def _lay_out_counts(self) -> None:
        low, high = self._laws[0].support
        medians = [float(law.frozen.median()) for law in self._laws]
        first, last, far_tails = low, high, []
        if math.isinf(low):
            edges = self._tail(max(medians), low)
            first = max(edges[-1], min(medians) - _SUMMED_BEYOND_MEDIANS)
            far_tails.append(np.r_[edges[edges < first], first - 0.5])
        if math.isinf(high):
            edges = self._tail(min(medians), high)
            last = min(edges[-1], max(medians) + _SUMMED_BEYOND_MEDIANS)
            far_tails.append(np.r_[edges[edges > last], last + 0.5])
        if not last - first < MAX_TERMS:
            raise InputError(f"summing these two laws would take more than {MAX_TERMS:,} terms")
        self._summed = self._terms(np.arange(first, last + 1))
        self._panels = np.vstack([np.empty((0, 2)), *(_between(np.sort(e)) for e in far_tails)])

    def _tail(self, centre: float, end: float) -> Doubles:
        """Points from the centre towards an end of the support, as far as doubles can follow.

        Each doubles the distance from the centre, or halves that from a finite end. The last three
        are kept in `_tails`, weighted with the length of their panels.
        """
        if math.isfinite(end):
            distances = abs(end - centre) / 2.0 ** np.arange(1, _DOUBLINGS)
            distances = distances[distances > abs(end) * _NEAREST_TO_AN_END]
            points = end + math.copysign(1, centre - end) * distances
        else:
            spreads = [np.ptp(law.frozen.ppf([0.25, 0.75])) for law in self._laws]
            width = 1.0 if self._laws[0].is_discrete else min(spreads) / 4
            distances = width * 2.0 ** np.arange(_DOUBLINGS)
            points = centre + math.copysign(1, end) * distances
        logs = self._log_densities(points)
        computed = np.isfinite(logs).all(axis=0)
        subnormal = ((_SUBNORMAL[0] < logs) & (logs < _SUBNORMAL[1])).any(axis=0)
        reached = np.flatnonzero(computed & ~subnormal & (logs.max(axis=0) > _LOWEST_LOG_DENSITY))
        if len(reached) < 3:
            raise self._not_comparable(points[computed.argmin()] if len(points) else end)
        last = reached[-3:]
        underflows = not computed.all() and logs[:, last[-1]].min() > _SUBNORMAL[0]
        terms = _Terms.weighted(logs[:, last], np.log(distances[last]))
        farther = computed & ~subnormal & (np.arange(len(points)) > last[-1])
        remote = _Terms.weighted(logs[:, farther], np.log(distances[farther]))
        self._tails.append(_Tail(terms, np.diff(last), underflows, remote))
        return points[: reached[-1] + 1]

    def _log_densities(self, points: Doubles) -> Doubles:
        """One row for each law."""
        return np.array(
            [
                _smooth_log_density(law, points) - log_total
                for law, log_total in zip(self._laws, self._log_totals, strict=True)
            ]
        )

    def _terms(
        self,
        points: Doubles,
        log_weights: Doubles | float = 0.0,
        must_agree: np.ndarray | bool = True,
    ) -> _Terms:
        logs = self._log_densities(points)
        vanishes = logs == -np.inf
        if (differ := (vanishes[0] != vanishes[1]) & must_agree).any():
            raise self._not_comparable(points[differ][0])
        return _Terms.weighted(logs, log_weights)

    def _terms_in(self, panels: Doubles) -> _Terms:
        """One row of nodes for each panel."""
        half_widths = np.diff(panels, axis=1) / 2
        points = panels.mean(axis=1, keepdims=True) + half_widths * _NODES
        # A density may vanish at a single point, which is often the end of a panel.
        with np.errstate(divide="ignore"):
            return self._terms(points, np.log(half_widths), must_agree=_GAUSS > 0)

    def _not_comparable(self, signal: float) -> InputError:
        return InputError(
            f"at the signal {signal:.6g}, SciPy gives one of Q0 and Q1 the density 0 and not the "
            "other. Either their supports differ, or that density underflows; in the second case, "
            "write the two formulas as Densities"
        )

    def _integrate(self, s: float, order: int) -> tuple[float, float]:
        """The moment, as a multiple of a unit, and the logarithm of that unit."""
        beyond = [tail.rest(s, order) for tail in self._tails]
        for log_rest, sign in beyond:
            if log_rest == math.inf:
                return sign * math.inf, 0.0
        panels, terms = self._panels, self._panel_terms
        log_unit = max(self._summed.largest(s, order), terms.largest(s, order))
        summed = self._summed.values(s, order, log_unit)
        total, size, doubt = float(summed.sum()), float(np.abs(summed).sum()), 0.0
        for halving in range(_HALVINGS + 1):
            # A peak between the earlier nodes may be far higher than any of them.
            if (highest := terms.largest(s, order)) > log_unit:
                shrink, log_unit = math.exp(log_unit - highest), highest
                total, size, doubt = total * shrink, size * shrink, doubt * shrink
            values = terms.values(s, order, log_unit)
            sums, sizes = values @ _GAUSS, np.abs(values) @ _GAUSS
            errors = np.abs(sums - values @ _LOBATTO)
            done = errors <= _PANEL_TOLERANCE * (size + sizes.sum())
            if halving == _HALVINGS or len(panels) > _MOST_PANELS:
                done[:] = True
            total, size = total + sums[done].sum(), size + sizes[done].sum()
            doubt += errors[done].sum()
            if done.all():
                break
            panels = _halved(panels[~done])
            terms = self._terms_in(panels)
        doubt += sum(math.exp(min(log_rest - log_unit, 700)) for log_rest, _ in beyond)
        return (float(total) if doubt <= _TOLERANCE * size else math.nan), log_unit


def _smooth_log_density(law: Law, points: Doubles) -> Doubles:
    """The log density. That of a law on the integers is interpolated between them."""
    if not law.is_discrete or law.table is not None:
        return law.log_density(points)
    share = (points - law.arguments["loc"]) % 1
    logs, between = law.log_density(points - share), share > 0
    above = law.log_density((points - share + 1)[between])
    logs[between] = (1 - share[between]) * logs[between] + share[between] * above
    return logs


def _between(edges: Doubles) -> Doubles:
    """The panels between sorted edges, one in each row."""
    return np.column_stack([edges[:-1], edges[1:]])


def _halved(panels: Doubles) -> Doubles:
    middles = panels.mean(axis=1)
    return np.column_stack([np.r_[panels[:, 0], middles], np.r_[middles, panels[:, 1]]])


class _Handle(sp.AtomicExpr):
    """Lets a sympy formula refer to the integrals of one pair."""

    integrals: ScipyIntegrals

    def __new__(cls, integrals: ScipyIntegrals) -> "_Handle":
        handle = super().__new__(cls)
        handle.integrals = integrals
        return handle

    def __getnewargs__(self) -> tuple[ScipyIntegrals]:  # pyright: ignore[reportIncompatibleMethodOverride]
        return (self.integrals,)

    def _hashable_content(self) -> tuple[int]:  # pyright: ignore[reportIncompatibleMethodOverride]
        return (id(self.integrals),)


class _ScipyMoment(Moment):
    """E_Q0[L^s (log L)^order] for the pair that the first argument refers to."""

    most_digits = MOST_DIGITS

    def _compute(self, at: Point) -> arb:
        handle, _, s, order = self._parts
        if not (tilt := enclose(s, at)).is_finite():
            return arb.nan()
        # Near each point of a fine grid the moment is taken as linear in s, so that a search for
        # a root in ball arithmetic meets a smooth function and not the rounding of doubles.
        nearest = round(float(tilt) * _TILT_GRID) / _TILT_GRID
        value = handle.integrals.value(nearest, int(order))
        if tilt == nearest or not value.is_finite():
            return value
        slope = handle.integrals.value(nearest, int(order) + 1)
        return value + (tilt - nearest) * slope if slope.is_finite() else value

    def _eval_derivative(self, x: Formula) -> Formula:
        handle, pieces, s, order = self._parts
        return s.diff(x) * _ScipyMoment(handle, pieces, s, order + 1)
