"""`sweep`: simulations over sizes and channels, saved as they go so that a killed run resumes."""

import json
import os
import re
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from inspect import signature
from itertools import islice
from pathlib import Path
from typing import Any

from ..theory import Channel, InputError
from ..theory.errors import quoted
from ..theory.inputs import Scalar, whole_number
from .arrays import MAX_COUNT
from .graphs import as_graph
from .output import REMEDY, Output
from .report import Result, Table, plus_minus, short
from .runner import Plan, Run, run_trials
from .simulation import CascadeStudy
from .simulation_report import RULES, Simulation
from .snapshot_report import SnapshotStudy
from .spellings import as_channel

FORMAT, VERSION = "cascadelab sweep", 1
MAX_POINTS = 10_000
_SAVE_SECONDS = 1.0


@dataclass(frozen=True, repr=False)
class Sweep(Result):
    """One result for each channel and size, with the sizes innermost."""

    results: tuple[Any, ...]
    partial: bool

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
        if self.partial:
            notes.append("The sweep was interrupted, so it is partial. With a file, it resumes.")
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
    """`simulate` for each channel and each n in `sizes`, or without channels, `snapshot`.

    Each result is what the single call gives with the same options. In "er:n,5", n is the size of
    the graph too. Progress is saved in `file`, and a later call takes up what it finds there.
    """
    plan = Plan.read(trials, seed, se, workers, scheduler, progress)
    studies = deque(_studies(topology, sizes, channels, options))
    points = len(studies)
    output = None
    if file is not None:
        output = Output("sweep", file, force=force, inputs=[topology], marked=False)
    store, results = _Store(output, force), []
    try:
        while studies:
            study = studies.popleft()  # so that its arrays are freed before the next one's are made
            key = study.settings() | {"trials": plan.trials, "se": plan.se, "seed": str(plan.seed)}
            run = store.find(key)
            if run.partial:
                run = run_trials(study.job, plan, run, partial(store.record, key))
            results.append(study.result(plan, run))
            if run.partial:
                break
    except KeyboardInterrupt:
        if not results:
            raise
    finally:
        store.write()
    return Sweep(tuple(results), len(results) < points or results[-1].partial)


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


class _Store:
    """Runs by their settings. A file's other runs are kept, and never mixed in."""

    def __init__(self, output: Output | None, force: bool) -> None:
        self.output, self._force, self._due = output, force, 0.0
        self.runs = self._stored()
        self._changed = not self.runs
        self.write()  # A folder that cannot be written should cost no trials.

    def find(self, settings: dict[str, Any]) -> Run:
        return self.runs.get(_canonical(settings), Run())

    def record(self, settings: dict[str, Any], run: Run) -> None:
        self.runs[_canonical(settings)], self._changed = run, True
        if not run.partial or time.monotonic() > self._due:
            self.write()

    def write(self) -> None:
        if self.output is None or not self._changed:
            return
        for key, run in self._stored().items():  # Another sweep may share the file.
            self.runs[key] = max(self.runs.get(key, run), run, key=lambda run: run.trials)
        runs = [
            {
                "settings": json.loads(key),
                **vars(run),
                "tally": [[*k, v] for k, v in run.tally.items()],
            }
            for key, run in self.runs.items()
        ]
        self.output.write(json.dumps({"format": FORMAT, "version": VERSION, "runs": runs}))
        self._due, self._changed = time.monotonic() + _SAVE_SECONDS, False

    def _stored(self) -> dict[str, Run]:
        if self.output is None or not os.path.isfile(path := self.output.paths[0]):
            return {}
        try:
            return _read(path) if path.stat().st_size else {}
        except InputError:
            if self._force:
                return {}
            raise


def _canonical(settings: dict[str, Any]) -> str:
    return json.dumps(settings, sort_keys=True)


def _read(path: Path) -> dict[str, Run]:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT:
            raise KeyError("format")
        if stored["version"] == VERSION:
            return {_canonical(entry["settings"]): _run(entry) for entry in stored["runs"]}
    except OSError as error:
        raise InputError(f"cannot read {quoted(path)}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{quoted(path)} is not a sweep's file, or is damaged; {REMEDY}") from None
    raise InputError(
        f"{quoted(path)} has format version {quoted(stored['version'])}; upgrade cascadelab"
    )


def _run(entry: dict[str, Any]) -> Run:
    tally = Counter({tuple(row[:-1]): row[-1] for row in entry["tally"]})
    numbers = (entry["chunks"], entry["trials"], entry["seconds"])
    outcomes = sum(count for key, count in tally.items() if key[0] not in ("bound", "posterior"))
    if (
        min(*numbers, *(x for row in entry["tally"] for x in row[1:])) < 0
        or outcomes > entry["trials"]
    ):
        raise ValueError
    return Run(tally, *numbers, partial=bool(entry["partial"]))
