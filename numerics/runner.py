"""The seeded trial runner. The seed alone fixes the outcome, whatever the number of workers."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np

from .geometry import Integers

Batch = Callable[[int, np.random.Generator, Event], Integers]
"""batch(trials, rng, cancelled): a row of outcomes for each trial. It may give up if cancelled."""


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
