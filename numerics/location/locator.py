"""`Locator`: the source of a cascade, from the user's signals as they arrive."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from ...theory import InputError
from ...theory.errors import quoted
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..channels.observed_signals import Readings
from ..core.runner import read_seed
from ..estimators.registry import ESTIMATORS, read_estimator
from ..inputs.graphs import as_network, candidate_count
from ..inputs.spellings import ChannelLike, GraphLike, as_channel
from .timestamps import MAX_TIME
from .tracker import Tracker


class Locator(Tracker):
    """Take one round of signals at a time, and keep the posterior of the source.

    The cascade starts at time 0 and spreads one hop a step.

    Parameters
    ----------
    network
        A file, or a graph from Python.
    channel
        A spelling, a `Channel`, or a pair of frozen scipy.stats distributions.
    vertex, n
        With either, the prior is uniform on V_n, the n vertices nearest to `vertex`. With neither,
        it is uniform on all vertices.
    alpha
        The mean error that the thresholds of the stopping rules allow.
    seed
        Breaks ties.

    Examples
    --------
    >>> locator = Locator([("a", "b"), ("b", "c")], "bernoulli:0.1,0.9")
    >>> locator.observe({"a": 1, "b": 0})
    >>> {v: round(p, 3) for v, p in locator.posterior.items()}
    {'a': 0.89, 'c': 0.099, 'b': 0.011}
    """

    def __init__(
        self,
        network: GraphLike,
        channel: ChannelLike,
        *,
        vertex: Hashable | None = None,
        n: Scalar | None = None,
        alpha: Scalar = "0.1",
        seed: Scalar = 0,
    ) -> None:
        readings = Readings(as_channel(channel))
        estimators = [read_estimator(name, readings.channel, alpha) for name in ESTIMATORS]
        tie_seed = read_seed(seed)
        graph = as_network(network, vertex, "locating a source from signals")
        near_center = graph.has_chosen_center or n is not None
        candidates = candidate_count(graph, n) if near_center else None
        super().__init__(graph, readings, estimators, candidates, tie_seed)

    def observe(self, signals: Mapping[Any, Any], time: Scalar | None = None) -> None:
        """Add one round of signals.

        Parameters
        ----------
        signals
            The value at each tested vertex. A vertex that is left out, or None, was not tested.
        time
            The time of the round, which must be later than the last. By default it is the next.
        """
        if not hasattr(signals, "items"):
            raise InputError("a round of signals must map each tested vertex to its value")
        t = self.time + 1 if time is None else whole_number(time, "time", self.time + 1, MAX_TIME)
        pairs = list(signals.items())
        labels, values = [label for label, _ in pairs], [value for _, value in pairs]
        vertices = np.fromiter(map(self.network.number, labels), np.int64)
        if (counts := np.bincount(vertices, minlength=1)).max() > 1:
            twice = self.network.vertices[counts.argmax()]
            raise InputError(f"{quoted(twice)} has two signals in one round")
        y = self.readings.numbers(values)
        if (wrong := ~np.isnan(y) & np.isnan(self.readings.log_ratios(y)[0])).any():
            i = int(wrong.argmax())
            raise InputError(
                self.readings.impossible(f"{quoted(values[i])} at {quoted(labels[i])}")
            )
        self.add_round(t, vertices, y)
