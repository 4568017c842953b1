"""The posterior of the source, from signals that arrive one round at a time.

The scores, the stopping rules and their thresholds are the simulator's own, run on a single trial.
"""

import math
from itertools import islice
from typing import Any

import numpy as np

from ...theory import InputError
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..channels.observed_signals import Readings
from ..core.arrays import Floats, Integers
from ..estimators.base import Estimator
from ..estimators.rules import TOLERANCE, Round
from ..networks.finite import FiniteGraph
from .geometry import ObservedGeometry
from .result import Location, Stop, confidence

MAX_STEPS = 3 * 10**11
_LARGEST_SCORE = 1e100
_EPSILON = 2.0**-52
_SUM_BITS = 62  # A round's total must fit in a signed 64-bit integer.


class Tracker:
    """Keeps the posterior, and asks each stopping rule after every round.

    It takes checked input, with the vertices by number. `Locator` reads the user's input for it.

    Attributes
    ----------
    time
        The time of the last round, or -1 before the first.
    signals
        The number of signals so far.
    stops
        For each rule, when it stopped and what it answered, or None while it would go on.
    """

    def __init__(
        self,
        network: FiniteGraph,
        readings: Readings,
        estimators: list[Estimator],
        n: int | None,
        seed: int,
    ) -> None:
        self.network, self.readings, self.channel = network, readings, readings.channel
        self.alpha, self._seed = estimators[0].alpha, seed
        self._geometry = ObservedGeometry(network, n)
        self._scores, self._rounding = np.zeros(self._geometry.n), 0.0
        self._rules = {each.name: each.rule(network, self._geometry) for each in estimators}
        self.time, self.signals = -1, 0
        self.stops: dict[str, Stop | None] = dict.fromkeys(self._rules)

    @property
    def covering_time(self) -> int:
        """By this time a cascade from any source has reached every vertex that it can."""
        return self._geometry.reach

    @property
    def posterior(self) -> dict[Any, float]:
        """Each candidate's probability, from the highest down."""
        order, weights = np.argsort(-self._scores, kind="stable"), self._weights()
        return dict(zip(self._labels(order), weights[order].tolist(), strict=True))

    def result(self, level: Scalar = "0.95", top: Scalar = 10) -> Location:
        """Estimate the source from the signals so far.

        Parameters
        ----------
        level
            The probability that the credible set must reach.
        top
            The length of the ranking.

        Returns
        -------
        Location
        """
        mass, shown = confidence(level), whole_number(top, "top", 1)
        geometry, scores, weights = self._geometry, self._scores, self._weights()
        risks, least_error = geometry.least_risks(weights)
        best = np.flatnonzero(risks <= risks.min() + TOLERANCE)
        # The credible set takes in every candidate that ties with its last.
        ranked = np.sort(weights)[::-1]
        last = ranked[min(np.searchsorted(ranked.cumsum(), mass - TOLERANCE), geometry.n - 1)]
        credible = weights >= last * (1 - TOLERANCE)
        posterior = self.posterior
        return Location(
            network=self.network,
            channel=self.channel,
            time=self.time,
            signals=self.signals,
            posterior=posterior,
            estimate=self._one_of(best),
            ties=tuple(self._labels(best)),
            expected_error=float(risks.min()),
            least_error=least_error,
            credible_set=tuple(islice(posterior, int(credible.sum()))),
            credible_mass=min(float(weights[credible].sum()), 1.0),
            level=mass,
            stops=dict(self.stops),
            alpha=self.alpha,
            log_evidence=float(scores.max() - math.log(weights.max() * geometry.n)),
            rounding=math.expm1(min(2 * self._rounding, 100)) + 1000 * _EPSILON,
            apart=geometry.diameter if geometry.is_split else None,
            top=min(shown, geometry.n),
            rounding_note=self.readings.family.rounding_note,
        )

    def add_round(self, t: int, vertices: Integers, y: Floats) -> None:
        """Add the signals y of distinct vertices, given by number. NaN means untested."""
        geometry, tested = self._geometry, ~np.isnan(y)
        places = geometry.places[vertices[tested]]
        logs, sizes = self.readings.log_ratios(y[tested][places >= 0])
        places = places[places >= 0]
        if not (total := float(sizes.sum())) < _LARGEST_SCORE:
            raise InputError(f"the signals at time {t} are far too large for {self.channel}")
        if geometry.steps(t, places) > MAX_STEPS:
            raise InputError(
                f"at time {t} the balls around {len(places):,} tested vertices would take too long "
                "to search; use the earlier rounds, or part of the network"
            )
        if self.time < 0 < t:  # A rule may stop on the prior alone.
            self._decide(0)
        # Whole multiples of a tiny unit add up exactly, so equal evidence gives equal scores.
        unit = 2.0 ** (math.frexp(max(total, 1e-200))[1] - _SUM_BITS)
        self._scores += unit * geometry.totals(t, places, np.rint(logs / unit).astype(np.int64))
        self._rounding += unit * len(logs) + _EPSILON * (8 * total + abs(self._scores).max())
        self.time, self.signals = t, self.signals + int(tested.sum())
        self._decide(t)

    def _decide(self, t: int) -> None:
        now = Round(t, self._geometry, 1.0, self._scores[:, None], np.zeros(1), np.ones(1, bool))
        for name, rule in self._rules.items():
            if self.stops[name] is None and len(answers := rule.answers(now)[0]):
                self.stops[name] = Stop(t, self._one_of(answers))

    def _one_of(self, candidates: Integers) -> Any:
        """Break a tie at random. The same tie always gets the same answer."""
        return self._labels(np.random.default_rng(self._seed).choice(candidates, 1))[0]

    def _weights(self) -> Floats:
        weights = np.exp(self._scores - self._scores.max())
        return weights / weights.sum()

    def _labels(self, candidates: Integers) -> list[Any]:
        return [self.network.vertices[v] for v in self._geometry.order[candidates].tolist()]
