"""Trials of the noisy cascade: it spreads one step a round, and every vertex emits a signal."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import repeat
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..channels.samplers import Sampler
from ..core.arrays import Floats, Integers, Scores, scratch
from ..core.estimates import Estimate, count_mean
from ..core.memory import afford
from ..core.runner import Tally
from ..estimators import batch_kernels as lanes
from ..estimators.base import Estimator
from ..estimators.rules import Round, Rule, posterior_errors
from ..geometry.base import BATCH_CELLS, Geometry
from ..geometry.kind import GraphKind
from ..inputs.spellings import Graph

VECTOR = 16  # 16-bit lanes in one instruction
_CACHED_CELLS = 1 << 21
_CHUNK_WORK = 3 * 10**7
_LARGEST_SHORT = np.iinfo(np.int16).max
_WORTH_COMPACTING = 0.6  # Stopped lanes are dropped once at most this share would be left.
_ALWAYS_WEIGHED = 256  # A batch of the default number of trials is no wider.


@dataclass(frozen=True)
class Cascades:
    """A job for the runner. A trial is weighed if its answer's posterior risk was computed.

    The tally has these keys. A trial under neither of the first two was cut off at `max_time`.

    - ("stopped", T, error, affected) counts the trials that ended so.
    - ("never",) counts the trials that can never stop.
    - ("posterior", t, power) sums that power of the posterior error at time t.
    - ("risk", T, power) sums that power of the risk, over the weighed trials that stopped at T.
    - ("bound", b) and ("rare risk", x) record the rule's error bound and the risk to allow for.
    - ("radius", r) and ("vertices", m) record a random graph's radius and size.

    Of each of the last four, only the largest value is used.
    """

    kind: GraphKind[Graph]
    n: int
    n_is_given: bool
    """If it is not, a random graph's candidates are its whole component, however large."""
    sampler: Sampler
    estimator: Estimator
    uniform: bool
    max_time: int
    trace: int
    """The last time at which to record the posterior error, or -1."""
    work: float
    most_workers: int

    @property
    def graph(self) -> Graph:
        return self.kind.graph

    def __getstate__(self) -> dict[str, Any]:
        """Another machine builds its own geometry, which is quicker than sending it."""
        return {key: value for key, value in vars(self).items() if key != "setting"}

    @cached_property
    def setting(self) -> tuple[Geometry, Rule]:
        """The geometry and the rule, on a fixed graph. A random graph has new ones each trial."""
        geometry = self.kind.geometry(self.n)
        return geometry, self.estimator.rule(self.graph, geometry)

    @property
    def lanes(self) -> int:
        """Trials in a batch: enough to fill the vectors, and then as many as suit the cache."""
        if self.kind.is_random:
            return 1
        most = max(_CACHED_CELLS // self.n, min(4 * VECTOR, BATCH_CELLS // (2 * self.n)))
        return _whole_vectors(int(min(most, 30 * _CHUNK_WORK / self.work, 1 << 13)))

    def chunk(self, trials: int) -> int:
        share = _whole_vectors(math.ceil(trials / 4))  # A short run still uses several cores.
        batches = min(int(_CHUNK_WORK / (self.work * self.lanes)), trials // (32 * self.lanes))
        return min(max(batches, 1) * self.lanes, share)

    def warm_up(self) -> None:
        if not self.kind.is_random:
            _ = self.setting
        job = replace(
            self,
            kind=self.kind.for_warming_up(),
            n=min(self.n, 3),
            estimator=self.estimator.for_warm_up(),
            max_time=min(self.max_time, 1),
            trace=-1,
        )
        job.run(2 * VECTOR, np.random.default_rng(0), Event())

    def run(self, trials: int, rng: np.random.Generator, cancelled: Event) -> Tally:
        tally: Tally = Counter()
        for done in range(0, trials, self.lanes):
            if self.kind.is_random:
                most = self.n if self.n_is_given else None
                geometry, vertices = self.kind.draw_geometry(most, rng)
                rule = self.estimator.rule(self.graph, geometry)
                tally["radius", geometry.radius] = 1
                tally["vertices", vertices] = 1
            else:
                geometry, rule = self.setting
            size = min(self.lanes, trials - done)
            sources = np.full(size, geometry.center)
            if self.uniform:
                sources = rng.integers(geometry.n, size=size)
            batch = _Batch(self, geometry, rule, sources, rng, tally)
            scores = np.zeros((geometry.n, size), np.int16)
            batch.follow(_Lanes(np.arange(size), scores, np.zeros(size)), 0, 0.0, cancelled)
            batch.count_answers()
            if rule.error_bound is not None:
                tally["bound", float(rule.error_bound)] = 1
        return tally

    def estimate(self, tally: Tally) -> Estimate:
        """The mean stopping time."""
        times = ((key[1], count) for key, count in tally.items() if key[0] == "stopped")
        return count_mean(times, self.lateness(tally))

    def lateness(self, tally: Tally) -> int:
        """How many rounds after the longest trial seen a rare trial is allowed for."""
        if self.estimator.is_predictable:
            return self.remoteness
        longest = max((key[1] for key in tally if key[0] == "stopped"), default=0)
        return min(self.remoteness + longest + 1, self.max_time - longest)

    @cached_property
    def remoteness(self) -> int:
        return self.kind.remoteness(self.n) if self.uniform else 0


@dataclass
class _Lanes:
    """The trials of a batch that are still in its arrays. Some may have stopped."""

    trials: Integers
    scores: Scores
    common: Floats

    def only(self, columns: Integers) -> "_Lanes":
        return _Lanes(self.trials[columns], lanes.keep(self.scores, columns), self.common[columns])


class _Batch:
    """Trials that move through time together, one in each lane."""

    def __init__(
        self,
        job: Cascades,
        geometry: Geometry,
        rule: Rule,
        sources: Integers,
        rng: np.random.Generator,
        tally: Tally,
    ) -> None:
        self.job, self.geometry, self.rule = job, geometry, rule
        self.sources, self.rng, self.tally = sources, rng, tally
        self.running = np.ones(len(sources), np.bool_)
        self.answers: list[tuple[int, Integers, Integers]] = []
        # The posterior is the law of the source only if the source is uniform.
        self.rare_risk = rule.rare_risk(geometry) if job.uniform else None
        self.weighs = self.rare_risk is not None and geometry.knows_distances
        self.risks = np.full(len(sources), np.nan)
        # A risk costs about as much as a round, so a wide batch asks for only some.
        self.wanted = np.arange(len(sources)) < max(_ALWAYS_WEIGHED, len(sources) // 4)

    def follow(self, live: _Lanes, start: int, reach: float, cancelled: Event) -> None:
        """Run from time `start` to the end. No score is yet larger in size than `reach`."""
        job, geometry = self.job, self.geometry
        for t in range(start, max(job.max_time, job.trace) + 1):
            width = len(live.trials)
            if cancelled.is_set():
                return
            if width > 1 and geometry.rows(t) * width > 2 * BATCH_CELLS:
                for half in np.array_split(np.arange(width), 2):
                    self.follow(live.only(half), t, reach, cancelled)
                return
            reach += job.sampler.largest_step * geometry.ball_bound(t)
            if reach >= _LARGEST_SHORT:
                live.scores = live.scores.astype(np.float64, copy=False)
            self._observe(t, live)
            running = self._decide(t, live)
            if t >= job.trace:
                if not (left := int(np.count_nonzero(running))):
                    return
                # Drop stopped lanes once that repays the copy. A few stay to fill the last vector.
                kept = VECTOR * math.ceil(left / VECTOR) if width > VECTOR else left
                if kept <= _WORTH_COMPACTING * width:
                    live = live.only(np.sort(np.argsort(~running, kind="stable")[:kept]))

    def count_answers(self) -> None:
        """Where a rule gave a trial several answers, take one at random."""
        if not self.answers:
            return
        rounds, answers, trials = zip(*self.answers, strict=True)
        times = np.repeat(rounds, list(map(len, trials)))
        shuffled = self.rng.permutation(len(times))
        stopped, first = np.unique(np.concatenate(trials)[shuffled], return_index=True)
        times, sources = times[shuffled[first]], self.sources[stopped]
        errors = self.geometry.distances(np.concatenate(answers)[shuffled[first]], sources)
        affected = self.geometry.affected_counts(times, sources)
        outcomes = (column.tolist() for column in (times, errors, affected))
        self.tally.update(zip(repeat("stopped"), *outcomes, strict=False))
        risks = self.risks[stopped]
        if (weighed := ~np.isnan(risks)).any():
            self._count_risks(times[weighed], risks[weighed])

    def _count_risks(self, times: Integers, risks: Floats) -> None:
        distinct, which = np.unique(times, return_inverse=True)
        for power in (0, 1, 2):
            sums = np.bincount(which, risks**power).tolist()
            for t, total in zip(distinct.tolist(), sums, strict=True):
                self.tally["risk", t, power] += total
        largest = max(self.rare_risk or 0.0, risks.max())
        self.tally["rare risk", float(f"{largest:.1e}")] = 1  # Two digits keep the marks few.

    def _observe(self, t: int, live: _Lanes) -> None:
        """Draw every cell under Q0, and then the few affected ones again under Q1."""
        geometry, width, dtype = self.geometry, len(live.trials), live.scores.dtype
        fill = partial(self.job.sampler.fill, self.rng)
        afford(geometry.rows(t) * width * dtype.itemsize)
        signals = scratch("round", (geometry.rows(t) * width,), dtype)
        for start, stop, count, affected in geometry.cells(t, self.sources[live.trials]):
            if count:
                fill(False, count, signals[start * width : stop * width])
                fill(True, count, redrawn := np.empty(len(affected), dtype))
                signals[affected] = redrawn
            else:
                signals[start * width : stop * width] = 0
        geometry.add_ball_sums(t, signals.reshape(-1, width), live.scores)
        if self.rule.needs_common and (count := geometry.common(t)):
            fill(True, count, common := np.empty(width))
            live.common += common

    def _decide(self, t: int, live: _Lanes) -> NDArray[np.bool_]:
        """Apply the rule, and return which lanes are still running."""
        job, running = self.job, self.running[live.trials]
        now = Round(t, self.geometry, job.sampler.unit, live.scores, live.common, running)
        if t <= job.trace:
            errors = posterior_errors(now)
            self.tally.update({("posterior", t, k): float((errors**k).sum()) for k in (1, 2)})
        if t <= job.max_time:
            if self.weighs:
                answers, stopping, risks = self.rule.weighed_answers(now, self.wanted[live.trials])
                self.risks[live.trials[stopping]] = risks
            else:
                answers, stopping = self.rule.answers(now)
            if len(stopping):
                self.answers.append((t, answers, live.trials[stopping]))
                running[stopping] = False
            if running.any() and self.rule.waits_in_vain(now):
                self.tally["never",] += int(running.sum())
                running[:] = False
            self.running[live.trials] = running
        return running


def _whole_vectors(trials: int) -> int:
    return max(trials // VECTOR * VECTOR if trials > VECTOR else trials, 1)
