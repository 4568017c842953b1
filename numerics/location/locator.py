"""The posterior of the source, from signals that arrive one round at a time.

The scores, the rules and their thresholds are the simulator's, with one trial in one lane.
"""

import math
from collections.abc import Hashable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from ...theory import Channel, InputError
from ...theory.errors import quoted
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..channels.observed_signals import Readings
from ..core.arrays import Floats, Integers
from ..core.runner import read_seed
from ..estimators.rules import TOLERANCE, Round
from ..estimators.thresholds import ESTIMATORS, Design
from ..inputs.graphs import as_network, candidate_count
from ..inputs.spellings import as_channel
from .geometry import ObservedGeometry
from .result import Location, Stop, confidence
from .timestamps import MAX_TIME

MAX_STEPS = 3 * 10**11
_LARGEST_SCORE = 1e100
_EPSILON = 2.0**-52


class Locator:
    """Takes one round of signals at a time, and keeps the posterior of the source.

    The cascade starts at time 0 and spreads one hop a step. The prior is uniform on all vertices
    or, with `vertex` or `n`, on V_n. `alpha` is the mean error that the rules' thresholds allow,
    and `seed` breaks ties.

    >>> locator = Locator([("a", "b"), ("b", "c")], "bernoulli:0.1,0.9")
    >>> locator.observe({"a": 1, "b": 0})
    >>> {v: round(p, 3) for v, p in locator.posterior.items()}
    {'a': 0.89, 'c': 0.099, 'b': 0.011}
    """

    def __init__(
        self,
        network: Any,
        channel: Channel | str,
        *,
        vertex: Hashable | None = None,
        n: Scalar | None = None,
        alpha: Scalar = "0.1",
        seed: Scalar = 0,
    ) -> None:
        self.channel = as_channel(channel)
        self._readings = Readings(self.channel)
        designs = [Design.read(name, self.channel, alpha) for name in ESTIMATORS]
        self.alpha, self._seed = designs[0].alpha, read_seed(seed)
        self.network = graph = as_network(network, vertex, "locating a source from signals")
        near_center = graph.has_chosen_center or n is not None
        self._geometry = ObservedGeometry(graph, candidate_count(graph, n) if near_center else None)
        self._scores, self._rounding = np.zeros(self._geometry.n), 0.0
        self.time = -1
        """The last round's time."""
        self.signals = 0
        """How many have been observed."""
        self._follow(designs)

    def _follow(self, designs: list[Design]) -> None:
        self._rules = {d.estimator: d.rule(self.network, self._geometry) for d in designs}
        self.stops: dict[str, Stop | None] = dict.fromkeys(self._rules)
        """For each rule, when it stopped and what it answered, or None while it would go on."""

    def observe(self, signals: Mapping[Any, Any], time: Scalar | None = None) -> None:
        """Add a round, by default the next. A vertex that is left out, or None, was not tested."""
        if not hasattr(signals, "items"):
            raise InputError("a round of signals must map each tested vertex to its value")
        t = self.time + 1 if time is None else whole_number(time, "time", self.time + 1, MAX_TIME)
        labels, values = list(zip(*signals.items(), strict=True)) or ((), ())
        vertices = np.fromiter(map(self.network.number, labels), np.int64)
        if (counts := np.bincount(vertices, minlength=1)).max() > 1:
            twice = self.network.vertices[counts.argmax()]
            raise InputError(f"{quoted(twice)} has two signals in one round")
        y = self._readings.numbers(values)
        if (wrong := ~np.isnan(y) & np.isnan(self._readings.log_ratios(y)[0])).any():
            i = int(wrong.argmax())
            raise InputError(
                self._readings.impossible(f"{quoted(values[i])} at {quoted(labels[i])}")
            )
        self._add_round(t, vertices, y)

    @property
    def posterior(self) -> dict[Any, float]:
        """Each candidate's probability, from the highest down."""
        order, weights = np.argsort(-self._scores, kind="stable"), self._weights()
        return dict(zip(self._labels(order), weights[order].tolist(), strict=True))

    def result(self, level: Scalar = "0.95", top: Scalar = 10) -> Location:
        """The estimate so far, with a credible set at this level and the `top` candidates."""
        mass, shown = confidence(level), whole_number(top, "top", 1)
        geometry, scores, weights = self._geometry, self._scores, self._weights()
        risks, floor = geometry.least_risks(weights)
        best = np.flatnonzero(risks <= risks.min() + TOLERANCE)
        # The credible set takes in every candidate that ties with its last.
        ranked = np.sort(weights)[::-1]
        last = ranked[min(np.searchsorted(ranked.cumsum(), mass - TOLERANCE), geometry.n - 1)]
        credible = weights >= last * (1 - TOLERANCE)
        posterior = self.posterior
        return Location(
            *(self.network, self.channel, self.time, self.signals, posterior),
            estimate=self._one_of(best),
            ties=tuple(self._labels(best)),
            expected_error=float(risks.min()),
            least_error=floor,
            credible_set=tuple(islice(posterior, int(credible.sum()))),
            credible_mass=min(float(weights[credible].sum()), 1.0),
            level=mass,
            stops=dict(self.stops),
            alpha=self.alpha,
            log_evidence=float(scores.max() - math.log(weights.max() * geometry.n)),
            rounding=math.expm1(min(2 * self._rounding, 100)) + 1000 * _EPSILON,
            apart=geometry.diameter if geometry.is_split else None,
            top=min(shown, geometry.n),
        )

    def _add_round(self, t: int, vertices: Integers, y: Floats) -> None:
        """The network's own numbers, each once, and possible values or NaN."""
        geometry, tested = self._geometry, ~np.isnan(y)
        places = geometry.places[vertices[tested]]
        logs, sizes = self._readings.log_ratios(y[tested][places >= 0])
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
        unit = 2.0 ** (math.frexp(max(total, 1e-200))[1] - 62)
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
        """At random, and the same for the same tie."""
        return self._labels(np.random.default_rng(self._seed).choice(candidates, 1))[0]

    def _weights(self) -> Floats:
        weights = np.exp(self._scores - self._scores.max())
        return weights / weights.sum()

    def _labels(self, candidates: Integers) -> list[Any]:
        return list(
            map(self.network.vertices.__getitem__, self._geometry.order[candidates].tolist())
        )
