"""The simulators' array types, and their working space."""

import math
import threading
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.floating]
Integers = NDArray[np.int64]
Scores = NDArray[Any]
"""Sums of log L in the sampler's unit: 16-bit integers while those are exact, or else doubles."""

MAX_COUNT = 10**15  # Doubles count exactly this far.

_buffers = threading.local()


def scratch(purpose: str, shape: tuple[int, ...], dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """Return a reusable array, which is valid until this thread next asks for the same purpose.

    Allocating a fresh array of this size in every round would cost twice as much as the round.
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if len(getattr(_buffers, purpose, ())) <= size:
        setattr(_buffers, purpose, ())  # Free the old buffer before allocating the new one.
        setattr(_buffers, purpose, np.empty(size + size // 4 + 1, np.uint8))
    return getattr(_buffers, purpose)[:size].view(dtype).reshape(shape)


def with_room(array: NDArray[Any], size: int, filler: int) -> NDArray[Any]:
    """Return the array if it has `size` entries, or else a longer copy padded with `filler`."""
    if size <= len(array):
        return array
    longer = np.full(len(array) + size, filler, array.dtype)
    longer[: len(array)] = array
    return longer
