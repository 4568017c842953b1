"""One simulated cascade on a finite network, with every signal kept."""

import csv
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ...theory import Channel, InputError
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..channels.observed_signals import Readings
from ..core.arrays import Floats
from ..core.runner import read_seed
from ..files.output import Output
from ..files.text import as_cell
from ..inputs.graphs import as_network
from ..inputs.spellings import as_channel
from ..networks.adjacency import search
from ..networks.finite import FiniteGraph

MAX_SIGNALS = 2 * 10**7


@dataclass(frozen=True)
class Trial:
    source: Any
    rounds: tuple[dict[Any, float], ...] = field(repr=False, hash=False)
    """From time 0, the value at each tested vertex, as `Locator.observe` takes it."""

    def save(self, file: str | Path, *, force: bool = False) -> None:
        """Write the table that `locate` reads.

        Parameters
        ----------
        file
            A new file, or one that holds an earlier saved trial and has not been changed since.
        force
            Replace the file whatever it holds.
        """
        self._write(Output("simulate", file, force=force))

    def _write(self, output: Output) -> None:
        with output.drafts() as (draft,), draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(("time", "vertex", "value"))
            if not any(self.rounds):  # A table with no row would look like a failed export.
                writer.writerow((0, as_cell(self.source), "NA"))
            for t, signals in enumerate(self.rounds):
                writer.writerows(
                    (t, as_cell(v), repr(y).removesuffix(".0")) for v, y in signals.items()
                )


def draw_signals(
    network: Any,
    channel: Channel | str,
    rounds: Scalar,
    *,
    source: Hashable | None = None,
    seed: Scalar = 0,
) -> Trial:
    """A cascade's first rounds, from `source` or a random vertex of the largest component.

    >>> trial = draw_signals([("a", "b"), ("b", "c")], "bernoulli:1e-9,0.999999999", 2, source="a")
    >>> trial.rounds
    ({'a': 1.0, 'b': 0.0, 'c': 0.0}, {'a': 1.0, 'b': 1.0, 'c': 0.0})
    """
    graph, readings = as_network(network, None, "drawing signals"), Readings(as_channel(channel))
    rng = np.random.default_rng(read_seed(seed))
    count = whole_number(rounds, "the number of rounds", 1)
    _afford(graph, count)
    origin = int(rng.choice(graph.component)) if source is None else graph.number(source)
    drawn = islice(_rounds(graph, readings, origin, rng), count)
    return Trial(graph.vertices[origin], tuple(_tested(graph, values) for values in drawn))


def record_trial(
    job: Any,
    channel: Channel,
    seed: int,
    file: Path,
    *,
    force: bool = False,
    inputs: Iterable[object] = (),
) -> dict[str, Any]:
    """Follow one more trial of a simulation until its rule stops, and write its signals."""
    from .locator import Locator

    output = Output("simulate", file, force=force, inputs=inputs)
    graph, name = as_network(job.graph, None, "writing signals"), job.design.estimator
    locator = Locator(graph, channel, n=job.n, seed=seed)
    locator._follow([job.design])
    rng = np.random.default_rng([seed, 1 << 40])  # apart from the runner's streams
    origin = int(graph.component[rng.integers(job.n) if job.uniform else 0])
    last = min(job.max_time, max(locator._geometry.reach, job.design.horizon or 0))
    rounds = []
    for t, values in enumerate(islice(_rounds(graph, locator._readings, origin, rng), last + 1)):
        rounds.append(_tested(graph, values))
        locator._add_round(t, np.arange(len(values)), values)
        if locator.stops[name]:
            break
    Trial(graph.vertices[origin], tuple(rounds))._write(output)
    stop = locator.stops[name]
    return {
        **{"file": str(file), "source": str(graph.vertices[origin])},
        **{"stop_time": stop and stop.time, "estimate": stop and str(stop.estimate)},
    }


def _rounds(
    graph: FiniteGraph, readings: Readings, origin: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """Every vertex's signal at the times 0, 1, ..."""
    distance = search(graph.adjacency, origin)[1]
    for t in range(MAX_SIGNALS + 1):
        _afford(graph, t + 1)
        yield readings.family.draw(rng, (0 <= distance) & (distance <= t))


def _tested(graph: FiniteGraph, values: Any) -> dict[Any, float]:
    return {v: y for v, y in zip(graph.vertices, values.tolist(), strict=True) if y == y}


def _afford(graph: FiniteGraph, rounds: int) -> None:
    if rounds * len(graph.vertices) > MAX_SIGNALS:
        raise InputError(f"one trial may have {MAX_SIGNALS:,} signals at most")
