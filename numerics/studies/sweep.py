"""`sweep`: simulations over sizes and channels, saved as they go so that a killed run resumes."""

import math
import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from inspect import signature
from itertools import islice
from pathlib import Path
from typing import Any, overload

from ...theory import InputError, Topology
from ...theory.errors import quoted
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..core.arrays import MAX_COUNT
from ..core.cluster import ClusterLost
from ..core.results import Table, TabularResult, plus_minus, short
from ..core.runner import Plan, Run, run_trials
from ..inputs.fingerprints import UNIDENTIFIED, channel_fingerprint, probe
from ..inputs.graphs import as_graph
from ..inputs.spellings import ChannelLike, Graph, GraphLike, as_channel, is_distribution_pair
from ..rumor.snapshot import Snapshot, SnapshotStudy
from ..simulation.result import UNRESOLVED, Simulation
from ..simulation.simulate import CascadeStudy
from .sweep_file import Settings, SweepFile

MAX_POINTS = 10_000
_FINGERPRINTED = ("topology", "channel", "estimator")
_GROWING_GRAPH = re.compile(r"\s*er:\s*n\s*,(?P<degree>.*)", re.IGNORECASE)

Study = CascadeStudy | SnapshotStudy
Point = Simulation | Snapshot
Channels = Iterable[ChannelLike] | ChannelLike | None


@dataclass(frozen=True, repr=False)
class Sweep(TabularResult):
    """A sequence of results: all the sizes for the first channel, then for the next, and so on."""

    results: tuple[Any, ...]
    """Each is a `Simulation`, or in a sweep without channels a `Snapshot`."""
    partial: bool
    """Whether the sweep was cut short, so that some trials or points are missing."""
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Any]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    @overload
    def __getitem__(self, index: int) -> Point: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Point, ...]: ...
    def __getitem__(self, index: int | slice) -> Point | tuple[Point, ...]:
        return self.results[index]

    def tables(self) -> list[Table]:
        first, notes = self.results[0], ["Each value is a mean +- its standard error."]
        if isinstance(first, Simulation):
            title, keys = first.rule_title, ("time", "error", "cost", "affected")
            header = ("channel", "T", "error", "cost", "affected")
            cells = [(r.channel, *map(r.estimate, keys)) for r in self.results]
        else:
            title, header = first.title, ("distance",)
            cells = [(plus_minus(r.mean_distance, r.se_distance),) for r in self.results]
        rows = [
            (r.topology, short(r.n), *row, r.trials, r.unfinished)
            for r, row in zip(self.results, cells, strict=True)
        ]
        if any(r.unfinished for r in self.results):
            notes.append("The means leave out the unfinished trials.")
        simulations = [r for r in self.results if isinstance(r, Simulation)]
        if any(r.error_at_most is not None for r in simulations):
            notes.append(UNRESOLVED)
        if any(r.first_reported for r in simulations):
            notes.append(
                "Release 0.1.0 stored some of these points. Their error bars missed rare outcomes, "
                "and are worked out again here. `first_reported` keeps the old figures."
            )
        notes += self.notes
        header = ("topology", "n", *header, "trials", "unfinished")
        return [Table(f"{title} ({first.evidence})", header, rows, notes)]

    def _data(self) -> dict[str, object]:
        return dict(vars(self))

    def _frame_data(self) -> list[dict[str, object]]:
        return [_frame_row(point) for point in self.results]


def _frame_row(point: Point) -> dict[str, object]:
    row: dict[str, object] = {"topology": str(point.topology), "n": point.n}
    if isinstance(point, Simulation):
        row["channel"] = str(point.channel)
        means = ("time", "error", "cost", "affected")
    else:
        means = ("distance",)
    for name in means:
        for key in (f"mean_{name}", f"se_{name}"):
            row[key] = getattr(point, key)
    if isinstance(point, Simulation):
        row["error_at_most"] = point.error_at_most
    return row | {"trials": point.trials, "unfinished": point.unfinished}


def sweep(
    topology: GraphLike,
    sizes: Iterable[Scalar] | Scalar,
    channels: Channels = None,
    *,
    file: str | Path | None = None,
    force: bool = False,
    trials: Scalar | None = None,
    se: Scalar | None = None,
    seed: Scalar = 0,
    workers: Scalar | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    **options: Any,
) -> Sweep:
    """Run `simulate` for each channel and each n, or without channels, `snapshot`.

    Parameters
    ----------
    topology
        As for `simulate`. In "er:n,5", n is the size of the graph too.
    sizes, channels
        The values of n, and one or more channels.
    file
        Progress is saved here, and a later call resumes from it. Several sweeps may use one file
        at once.
    force
        Replace `file` if it is not a sweep's.
    trials, se, seed, workers, scheduler, progress, **options
        As for `simulate` or `snapshot`.

    Returns
    -------
    Sweep
        Each point is what `simulate` or `snapshot` gives with the same options.

    Examples
    --------
    >>> sweep("tree:3", [10, 100], trials=50).to_frame()["n"].tolist()
    [10, 100]
    """
    plan = Plan.read(trials, seed, se, workers, scheduler, progress)
    studies = deque(_studies(topology, sizes, channels, options))
    points = len(studies)
    store = None if file is None else SweepFile(file, force)
    results, notes, failure = [], [], None
    try:
        while studies:
            study = studies.popleft()  # This frees each point's arrays before the next are made.
            run = _run_point(study, plan, store, notes)
            results.append(study.result(plan, run))
            if run.partial:
                failure = run.failure
                break
    except KeyboardInterrupt:
        if not results:
            raise
    except ClusterLost as error:
        if not results:
            raise
        failure = str(error)
    finally:
        if store is not None:
            store.save()
    if unfinished := len(results) < points or results[-1].partial:
        cause = failure or "it was interrupted"
        notes.append(f"The sweep is partial, since {cause}. With a file, it resumes.")
    return Sweep(tuple(results), unfinished, tuple(dict.fromkeys(notes)))


def _studies(
    topology: GraphLike,
    sizes: Iterable[Scalar] | Scalar,
    channels: Channels,
    options: dict[str, Any],
) -> Sequence[Study]:
    """One study for each point, so that every input is checked before any trial runs."""
    typed_sizes, laws = _listed_sizes(sizes), _listed_channels(channels)
    if not 1 <= len(typed_sizes) * max(len(laws), 1) <= MAX_POINTS:
        raise InputError(f"a sweep needs from 1 to {MAX_POINTS:,} points")
    ns = [whole_number(n, "each n", 1, MAX_COUNT) for n in typed_sizes]
    points: list[tuple[Graph | str, int]]
    if isinstance(topology, str) and (growing := _GROWING_GRAPH.fullmatch(topology)):
        points = [(f"er:{n},{growing['degree']}", n) for n in ns]
    else:
        # A snapshot reads `vertex` itself, since there it also fixes the source.
        graph = as_graph(topology, options.pop("vertex", None) if laws else None)
        points = [(graph, n) for n in ns]
    study = CascadeStudy if laws else SnapshotStudy
    if unknown := set(options) - set(signature(study.read).parameters):
        setting = "with" if laws else "without"
        raise InputError(f"a sweep {setting} a channel has no option {quoted(min(unknown))}")
    if not laws:
        return [SnapshotStudy.read(graph, n, **options) for graph, n in points]
    return [
        CascadeStudy.read(graph, channel, n, **options)
        for channel in map(as_channel, laws)
        for graph, n in points
    ]


def _listed_sizes(sizes: Iterable[Scalar] | Scalar) -> Sequence[Scalar]:
    if isinstance(sizes, str):
        return sizes.split(",")
    if isinstance(sizes, Iterable):
        return list(islice(sizes, MAX_POINTS + 1))  # It may have no end.
    return [sizes]


def _listed_channels(channels: Channels) -> list[Any]:
    if channels is None:
        return []
    if isinstance(channels, str) or not isinstance(channels, Iterable):
        return [channels]
    listed = list(channels)
    return [tuple(listed)] if is_distribution_pair(listed) else listed


def _run_point(study: Study, plan: Plan, store: SweepFile | None, notes: list[str]) -> Run:
    """Run the trials that the file lacks. If stored trials cannot be reused, a note says why."""
    if store is None:
        return run_trials(study.job, plan)
    settings = study.settings() | {"trials": plan.trials, "se": plan.se, "seed": str(plan.seed)}
    if isinstance(study, CascadeStudy):
        settings["channel"] = channel_fingerprint(study.channel)
    if any(str(settings.get(key)).startswith(UNIDENTIFIED) for key in _FINGERPRINTED):
        notes.append(
            "The code of this graph, channel or estimator may depend on something that the file "
            "cannot check, such as another file or unseeded random numbers. Its points are saved, "
            "and never reused."
        )
    run = store.find(settings) or _stored_under_probe(study, settings, store, notes) or Run()
    if run.partial:
        store.prepare_to_write()
        run = run_trials(study.job, plan, run, partial(store.record, settings))
    return run


def _stored_under_probe(
    study: Study, settings: Settings, store: SweepFile, notes: list[str]
) -> Run | None:
    """A point stored by release 0.1.0, which identified an infinite graph by 1,000 vertices.

    Another graph may share those vertices. The point is reused only if its trials cannot have
    left them, since the rest of the graph then made no difference.
    """
    graph, n = study.job.graph, study.job.n
    if not isinstance(graph, Topology) or settings["topology"] == str(graph):
        return None
    checksum, balls = probe(graph)
    if (run := store.find(settings | {"topology": checksum})) is None:
        return None
    reach = math.inf
    if isinstance(study, SnapshotStudy):
        reach = n - 1
    elif settings["estimator"] in ("bayes", "msprt"):  # Other rules' thresholds use wider balls.
        stops = [(key[1], count) for key, count in run.tally.items() if key[0] == "stopped"]
        if stops and sum(count for _, count in stops) == run.trials:
            radius, last = bisect_left(balls, n), max(max(stops)[0], settings["trace"])
            # A shortest path between two candidates stays within twice their radius.
            reach = radius + max(last, radius)
    if reach < len(balls):
        return run
    notes.append(
        f"The file has a point at n = {short(n)} from release 0.1.0 that may be of another graph. "
        "It is kept, and the point was run again."
    )
    return None
