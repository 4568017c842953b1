"""What the first line of a KONECT file says about its edges: two sides, or edges that go."""

import re

import numpy as np

from ...theory.errors import InputError, quoted
from ..core.arrays import Integers
from ..files.tables import Column, Sheet, as_floats

KONECT = re.compile(r"\s*% *(sym|asym|bip)\b[ \t]*(\w*)")


def two_sides(ends: Integers, labels: list[str]) -> tuple[Integers, list[str]]:
    """KONECT numbers each side of a bipartite graph from 1."""
    (left, first), (right, second) = (np.unique(side, return_inverse=True) for side in ends.T)
    names = [f"L{labels[i]}" for i in left] + [f"R{labels[i]}" for i in right]
    return np.c_[first, second + len(left)], names


def surviving(
    sheet: Sheet, ends: Integers, events: list[Column], directed: bool
) -> tuple[Integers, int]:
    """The edges that the last event adds (+1) and does not remove (-1), and how many it removes.

    `events` has the column of signs, and that of times if there is one.
    """
    signs, *times = map(as_floats, events)
    time = times[0] if times else np.zeros(len(ends))
    if signs is None or time is None:
        raise InputError(f"{quoted(sheet.path)} is dynamic, so it needs +1 or -1 and then a time")
    latest_first = np.argsort(time, kind="stable")[::-1]
    keys = (ends if directed else np.sort(ends, axis=1)) @ [1 << 32, 1]
    last = latest_first[np.unique(keys[latest_first], return_index=True)[1]]
    removed = signs[last] < 0
    return ends[last[~removed]], int(removed.sum())
