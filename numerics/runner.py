"""The seeded trial runner. The seed alone fixes the outcome, whatever the number of workers."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np

from ..theory.inputs import Scalar, whole_number
from .geometry import Integers

MAX_TRIALS = 10**8
MAX_WORKERS = 1024
MAX_SEED = 10**39

Batch = Callable[[int, np.random.Generator, Event], Integers]
"""batch(trials, rng, cancelled): a row of outcomes for each trial. It may give up if cancelled."""


def trial_count(trials: Scalar) -> int:
    return whole_number(trials, "the number of trials", 2, MAX_TRIALS)


def seed_and_workers(seed: Scalar, workers: Scalar | None) -> tuple[int, int | None]:
    entropy = whole_number(seed, "the seed", most=MAX_SEED)
    return entropy, None if workers is None else whole_number(workers, "workers", 1, MAX_WORKERS)


def run_trials(batch: Batch, trials: int, chunk: int, seed: int, workers: int | None) -> Integers:
    """Run the trials in chunks of a fixed size, each with a random stream of its own."""

    def run_chunk(index: int) -> Integers:
        rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(index,)))
        return batch(min(chunk, trials - index * chunk), rng, cancelled)

    pool, cancelled = ThreadPoolExecutor(workers or os.cpu_count()), Event()
    try:
        return np.concatenate(list(pool.map(run_chunk, range(-(-trials // chunk)))))
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
