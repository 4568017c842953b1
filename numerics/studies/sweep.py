"""`sweep`: simulations over sizes and channels, saved as they go so that a killed run resumes."""

import math
import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from inspect import signature
from itertools import islice
from pathlib import Path
from typing import Any

from ...theory import Channel, InputError, Topology
from ...theory.errors import quoted
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..core.arrays import MAX_COUNT
from ..core.cluster import ClusterLost
from ..core.results import Result, Table, plus_minus, short
from ..core.runner import Plan, Run, run_trials
from ..inputs.fingerprints import UNIDENTIFIED, channel_fingerprint, probe
from ..inputs.graphs import as_graph
from ..inputs.spellings import as_channel
from ..rumor.snapshot import SnapshotStudy
from ..simulation.result import RULES, UNRESOLVED, Simulation
from ..simulation.simulate import CascadeStudy
from .sweep_file import Settings, SweepFile

MAX_POINTS = 10_000

Study = CascadeStudy | SnapshotStudy


@dataclass(frozen=True, repr=False)
class Sweep(Result):
    """One result for each channel and size, with the sizes innermost."""

    results: tuple[Any, ...]
    partial: bool
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Any]:
        return iter(self.results)

    def tables(self) -> list[Table]:
        first, notes = self.results[0], ["Each value is a mean +- its standard error."]
        if isinstance(first, Simulation):
            title, keys = RULES[first.estimator], ("time", "error", "cost", "affected")
            header = ("channel", "T", "error", "cost", "affected")
            cells = [(r.channel, *map(r.estimate, keys)) for r in self.results]
        else:
            title, header = "Distance from the source to the rumor centre", ("distance",)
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

    def _data(self) -> dict[str, Any]:
        return dict(vars(self))


def sweep(
    topology: Any,
    sizes: Iterable[Scalar],
    channels: Iterable[Channel | str] | Channel | str | None = None,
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
        Progress is saved here, and a later call takes up what it finds. Several sweeps may use
        one file at once.
    force
        Replace `file` if it is not a sweep's.
    trials, se, seed, workers, scheduler, progress, **options
        As for the single call.

    Returns
    -------
    Sweep
        For each point, what the single call gives with the same options.
    """
    plan = Plan.read(trials, seed, se, workers, scheduler, progress)
    studies = deque(_studies(topology, sizes, channels, options))
    points = len(studies)
    store = None if file is None else SweepFile(file, force)
    results, notes, failure = [], [], None
    try:
        while studies:
            study = studies.popleft()  # so that its arrays are freed before the next one's are made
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


def _studies(topology: Any, sizes: Any, channels: Any, options: dict[str, Any]) -> list[Any]:
    """Every input is checked before any trial runs."""
    listed = sizes.split(",") if isinstance(sizes, str) else sizes
    listed = list(islice(listed, MAX_POINTS + 1)) if isinstance(listed, Iterable) else [listed]
    laws = [channels] if isinstance(channels, str | Channel) else list(channels or [])
    if not 1 <= len(listed) * max(len(laws), 1) <= MAX_POINTS:
        raise InputError(f"a sweep needs from 1 to {MAX_POINTS:,} points")
    ns = [whole_number(n, "each n", 1, MAX_COUNT) for n in listed]
    if isinstance(topology, str) and (growing := re.fullmatch(r"(?i)\s*er:\s*n\s*(,.*)", topology)):
        graphs = [f"er:{n}{growing[1]}" for n in ns]
    else:
        graphs = [as_graph(topology, options.pop("vertex", None) if laws else None)] * len(ns)
    points = list(zip(graphs, ns, strict=True))
    study = CascadeStudy if laws else SnapshotStudy
    if unknown := set(options) - set(signature(study.read).parameters):
        setting = "with" if laws else "without"
        raise InputError(f"a sweep {setting} a channel has no option {quoted(min(unknown))}")
    if not laws:
        return [SnapshotStudy.read(graph, n, **options) for graph, n in points]
    laws = map(as_channel, laws)
    return [CascadeStudy.read(graph, law, n, **options) for law in laws for graph, n in points]


def _run_point(study: Study, plan: Plan, store: SweepFile | None, notes: list[str]) -> Run:
    """Take up what the file has of this point. Adds a note where the file cannot serve it."""
    if store is None:
        return run_trials(study.job, plan)
    settings = study.settings() | {"trials": plan.trials, "se": plan.se, "seed": str(plan.seed)}
    if isinstance(study, CascadeStudy):
        settings["channel"] = channel_fingerprint(study.channel)
    if any(str(settings.get(key)).startswith(UNIDENTIFIED) for key in ("topology", "channel")):
        notes.append(
            "The code of this graph or channel may read data from outside Python, so the file "
            "cannot tell whether it has changed. Its points are saved, and never reused."
        )
    run = store.find(settings) or _stored_under_probe(study, settings, store, notes) or Run()
    if run.partial:
        store.prepare_to_write()
        run = run_trials(study.job, plan, run, partial(store.record, settings))
    return run


def _stored_under_probe(
    study: Study, settings: Settings, store: SweepFile, notes: list[str]
) -> Run | None:
    """A point from release 0.1.0, which knew an infinite graph by 1,000 vertices alone.

    If its trials stayed among those vertices, they are trials on this graph, whichever graph
    they ran on.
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
    elif settings["estimator"] in ("bayes", "msprt"):  # The others' thresholds look farther out.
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
