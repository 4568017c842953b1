"""One simulated cascade on a finite network, with every signal kept."""

import csv
import math
import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ...theory import Channel, InputError
from ...theory.errors import quoted
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..channels.observed_signals import Readings
from ..core.arrays import Floats
from ..core.runner import read_seed
from ..files.output import Output
from ..files.text import as_cell
from ..inputs.graphs import as_network
from ..inputs.spellings import ChannelLike, GraphLike, as_channel
from ..networks.adjacency import search
from ..networks.finite import FiniteGraph

if TYPE_CHECKING:
    from ..estimators.base import Estimator

MAX_SIGNALS = 2 * 10**7
_OWN_STREAM = 1 << 40  # Keeps a recorded trial's random numbers apart from the runner's.
_OTHER_FORMATS = re.compile(
    r"\.(xls[xmb]?|ods|gz|bz2|xz|zst|zip|7z|tar|tgz|tsv|tab|jsonl?|xml|html?|ya?ml|toml|parquet"
    r"|feather|arrow|np[yz]|pkl|pickle|h5|hdf5?|mat|rds|rdata|dta|sav|db|sqlite|png|svg|pdf)",
    re.IGNORECASE,
)


class Simulated(Protocol):
    """What `record_trial` needs to know about a simulation."""

    @property
    def graph(self) -> GraphLike: ...
    @property
    def n(self) -> int: ...
    @property
    def estimator(self) -> "Estimator": ...
    @property
    def uniform(self) -> bool: ...
    @property
    def max_time(self) -> int: ...


@dataclass(frozen=True)
class Trial:
    """The source of one simulated cascade, and all its signals."""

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
        _write(self, signals_output(file, force))


def signals_output(file: str | Path, force: bool, inputs: Iterable[object] = ()) -> Output:
    """The file for a trial's signals. Its name must not promise another format than CSV."""
    if _OTHER_FORMATS.fullmatch(suffix := Path(file).suffix):
        raise InputError(
            f"signals are written as plain CSV, but {quoted(file)} ends in {suffix}; "
            "give a name that ends in .csv"
        )
    return Output("simulate", file, force=force, inputs=inputs)


def _write(trial: Trial, output: Output) -> None:
    with output.drafts() as (draft,), draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("time", "vertex", "value"))
        if not any(trial.rounds):  # A table with no row would look like a failed export.
            writer.writerow((0, as_cell(trial.source), "NA"))
        for t, signals in enumerate(trial.rounds):
            writer.writerows(
                (t, as_cell(v), repr(y).removesuffix(".0")) for v, y in signals.items()
            )


def draw_signals(
    network: GraphLike,
    channel: ChannelLike,
    rounds: Scalar,
    *,
    source: Hashable | None = None,
    seed: Scalar = 0,
) -> Trial:
    """Simulate the first rounds of one cascade, and keep every signal.

    Parameters
    ----------
    network
        A file, or a graph from Python.
    channel
        A spelling, a `Channel`, or a pair of frozen scipy.stats distributions.
    rounds
        The number of rounds, the first of which is at time 0.
    source
        Where the cascade starts. By default it is a random vertex of the largest component.
    seed
        The same seed gives the same trial.

    Returns
    -------
    Trial

    Examples
    --------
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
    job: Simulated,
    channel: Channel,
    seed: int,
    file: Path,
    *,
    force: bool = False,
    inputs: Iterable[object] = (),
) -> dict[str, Any]:
    """Follow one more trial of a simulation until its rule stops, and write its signals."""
    from .tracker import Tracker

    output = signals_output(file, force, inputs)
    graph, estimator = as_network(job.graph, None, "writing signals"), job.estimator
    readings = Readings(channel)
    tracker = Tracker(graph, readings, [estimator], job.n, seed)
    rng = np.random.default_rng([seed, _OWN_STREAM])
    origin = int(graph.component[rng.integers(job.n) if job.uniform else 0])
    last = job.max_time
    if estimator.is_predictable:  # Signals tell it nothing new once the network is covered.
        last = min(last, max(tracker.covering_time, estimator.horizon or 0))
    rounds = []
    for t, values in enumerate(islice(_rounds(graph, readings, origin, rng), last + 1)):
        rounds.append(_tested(graph, values))
        tracker.add_round(t, np.arange(len(values)), values)
        if tracker.stops[estimator.name]:
            break
    _write(Trial(graph.vertices[origin], tuple(rounds)), output)
    stop = tracker.stops[estimator.name]
    return {
        "file": str(file),
        "source": str(graph.vertices[origin]),
        "stop_time": None if stop is None else stop.time,
        "estimate": None if stop is None else str(stop.estimate),
    }


def _rounds(
    graph: FiniteGraph, readings: Readings, origin: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """Every vertex's signal at the times 0, 1, ..."""
    distance = search(graph.adjacency, origin)[1]
    for t in range(MAX_SIGNALS + 1):
        _afford(graph, t + 1)
        yield readings.family.draw(rng, (0 <= distance) & (distance <= t))


def _tested(graph: FiniteGraph, values: Floats) -> dict[Any, float]:
    signals = zip(graph.vertices, values.tolist(), strict=True)
    return {v: y for v, y in signals if not math.isnan(y)}


def _afford(graph: FiniteGraph, rounds: int) -> None:
    if rounds * len(graph.vertices) > MAX_SIGNALS:
        raise InputError(f"one trial may have {MAX_SIGNALS:,} signals at most")
