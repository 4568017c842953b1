"""The runner that every simulation uses. Its outcome depends on the seed, and not on the workers.

Trials run in chunks whose size depends on the inputs alone. Each chunk has its own random stream
and returns a tally, and tallies are added in the chunks' order.
"""

import itertools
import math
import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Event
from typing import Any, Protocol

import numpy as np
from tqdm import tqdm

from ...theory import InputError
from ...theory.errors import quoted
from ...theory.exact.balls import to_float
from ...theory.exact.decimals import Scalar
from ...theory.exact.formula import number
from ...theory.exact.inputs import whole_number
from .cluster import ClusterLost, results_in_order
from .estimates import Estimate
from .machine import cores
from .releases import Releases, with_installed

MAX_TRIALS = 10**10
MAX_WORKERS = 1024
MAX_SEED = 10**39
DEFAULT_TRIALS = 1000
_FEWEST_FOR_SE = 200  # A standard error from fewer trials is itself too uncertain to stop on.
_MOST_TO_FIND_FINISHED = 50 * _FEWEST_FOR_SE  # If nearly no trial finishes, more will not help.
_SMALLEST_SE = 1e-300
_LARGEST_SE_RATIO = 1e9  # This keeps the ratio's square within the range of a float.
_QUIET_SECONDS = 2  # A run that is shorter than this shows no progress bar.
_POLL_SECONDS = 0.5
_QUEUED_PER_WORKER = 4

Tally = Counter[tuple[Any, ...]]
"""Counts or sums over trials. A key is the name of a quantity, followed by its outcome."""


class Job(Protocol):
    """What a simulation must provide to be run by `run_trials`."""

    @property
    def most_workers(self) -> int:
        """The number of workers that fit in memory."""
        ...

    def chunk(self, trials: int) -> int:
        """Choose the number of trials in a chunk, for a run of about this many trials."""
        ...

    def warm_up(self) -> None:
        """Load the compiled code, so that the clock times the trials alone."""
        ...

    def run(self, trials: int, rng: np.random.Generator, cancelled: Event) -> Tally:
        """Run one chunk. It may stop early once `cancelled` is set, as its tally is then unused."""
        ...

    def estimate(self, tally: Tally) -> Estimate:
        """Estimate the mean to which a requested standard error refers."""
        ...


@dataclass(frozen=True)
class Plan:
    """How many trials to run, and where."""

    trials: int
    seed: int
    se: float | None
    workers: int | None
    scheduler: str | None
    progress: bool

    @classmethod
    def read(
        cls,
        trials: Scalar | None = None,
        seed: Scalar = 0,
        se: Scalar | None = None,
        workers: Scalar | None = None,
        scheduler: str | None = None,
        progress: bool = True,
    ) -> "Plan":
        """Check the user's arguments, and fill in the default number of trials."""
        target = None if se is None else to_float(number(se, "the standard error"))
        if target is not None and not target >= _SMALLEST_SE:
            raise InputError(
                f"the standard error must be positive (at least {_SMALLEST_SE}), not {quoted(se)}"
            )
        if trials is None:
            trials = DEFAULT_TRIALS if se is None else MAX_TRIALS
        return cls(
            trials=whole_number(trials, "the number of trials", 2, MAX_TRIALS),
            seed=read_seed(seed),
            se=target,
            workers=None if workers is None else whole_number(workers, "workers", 1, MAX_WORKERS),
            scheduler=scheduler,
            progress=progress,
        )


@dataclass(frozen=True)
class Run:
    """The chunks of a plan that have been completed so far. A partial run can be resumed."""

    tally: Tally = field(default_factory=Counter)
    chunks: int = 0
    trials: int = 0
    seconds: float = 0.0
    partial: bool = True
    failure: str | None = None
    """What went wrong with the cluster, if that is why the run is partial."""
    releases: Releases = field(default_factory=dict)


def run_trials(
    job: Job, plan: Plan, run: Run | None = None, save: Callable[[Run], None] | None = None
) -> Run:
    """Carry out the plan, from the start or from a partial run.

    After Ctrl-C or the loss of the cluster, it returns the chunks that were completed. If there
    are none, it raises the error. `save` is called after each chunk.
    """
    run = run or Run()
    releases = with_installed(run.releases)
    size = job.chunk(plan.trials if plan.se is None else min(plan.trials, 2 * DEFAULT_TRIALS))
    sizes = (min(size, plan.trials - done) for done in range(run.trials, plan.trials, size))
    execute = _on_threads if plan.scheduler is None else _on_dask
    with closing(execute(job, plan, enumerate(sizes, run.chunks))) as tallies:
        try:
            next(tallies)  # The workers are ready.
            began = time.perf_counter() - run.seconds
            with _progress_bar(plan, run.trials) as bar:
                while run.partial:
                    while (part := next(tallies)) is None:
                        bar.update(0)
                    tally, trials = run.tally + part, min(run.trials + size, plan.trials)
                    needed = min(plan.trials, _trials_needed(job, plan, tally, trials))
                    seconds = time.perf_counter() - began
                    run = Run(
                        tally, run.chunks + 1, trials, seconds, trials < needed, releases=releases
                    )
                    bar.total = max(needed, trials)
                    bar.update(trials - bar.n)
                    if save:
                        save(run)
        except KeyboardInterrupt:
            if not run.trials:
                raise
        except ClusterLost as error:
            if not run.trials:
                raise
            run = replace(run, failure=str(error))
    return run


def read_seed(seed: Scalar) -> int:
    return whole_number(seed, "the seed", 0, MAX_SEED)


def run_notes(plan: Plan, run: Run, error: float | None) -> list[str]:
    """Describe any way in which the run fell short of the plan."""
    if run.failure:
        return [f"This result is partial, since {run.failure}."]
    if run.partial:
        return ["The run was interrupted, so this result is partial."]
    if plan.se is not None and (error is None or error > plan.se):
        return [f"The standard error has not reached the requested {plan.se:g}."]
    return []


def _trials_needed(job: Job, plan: Plan, tally: Tally, trials: int) -> int:
    """Estimate the total number of trials needed. The run may stop if that is at most `trials`."""
    if plan.se is None:
        return plan.trials
    estimate = job.estimate(tally)
    if estimate.error is None or estimate.trials < _FEWEST_FOR_SE:
        enough_finished = trials * _FEWEST_FOR_SE // max(estimate.trials, 1) + 1
        return min(enough_finished, _MOST_TO_FIND_FINISHED)
    ratio = min(estimate.error / plan.se, _LARGEST_SE_RATIO)
    return math.ceil(min(trials * ratio**2, MAX_TRIALS))


def _progress_bar(plan: Plan, done: int) -> tqdm:
    return tqdm(
        total=plan.trials,
        initial=done,
        unit=" trials",
        unit_scale=True,
        delay=_QUIET_SECONDS,
        mininterval=0.2 if sys.stderr.isatty() else 5,
        miniters=0,
        leave=False,
        disable=not plan.progress,
    )


def _run_chunk(
    job: Job, seed: int, index: int, trials: int, cancelled: Event | None = None
) -> Tally:
    stream = np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(index,)))
    return job.run(trials, np.random.Generator(stream), cancelled or Event())


def _on_threads(
    job: Job, plan: Plan, chunks: Iterable[tuple[int, int]]
) -> Generator[Tally | None, None, None]:
    """Yield each chunk's tally in order. Yield None once when ready, and regularly while waiting.

    Threads run in parallel here, because the compiled kernels release the GIL.
    """
    job.warm_up()
    workers = min(plan.workers or cores(), job.most_workers)
    pool, cancelled = ThreadPoolExecutor(workers), Event()
    try:
        yield None
        futures = (pool.submit(_run_chunk, job, plan.seed, *chunk, cancelled) for chunk in chunks)
        waiting = deque(itertools.islice(futures, _QUEUED_PER_WORKER * workers))
        while waiting:
            while not wait([waiting[0]], timeout=_POLL_SECONDS).done:
                yield None
            yield waiting.popleft().result()
            waiting.extend(itertools.islice(futures, 1))
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


def _on_dask(
    job: Job, plan: Plan, chunks: Iterable[tuple[int, int]]
) -> Generator[Tally | None, None, None]:
    """Do as `_on_threads` does, on a cluster. Each task holds the job, so a worker may be lost."""
    task = partial(_run_chunk, job, plan.seed)
    return results_in_order(str(plan.scheduler), task, chunks, plan.workers)
