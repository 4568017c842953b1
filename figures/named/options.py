"""The values of a named figure's options, which may be typed or passed from Python."""

from typing import Any

import numpy as np

from ...numerics.core.arrays import MAX_COUNT
from ...numerics.inputs.spellings import is_distribution_pair
from ...theory import InputError
from ...theory.exact.inputs import whole_number


def listed(value: object) -> list[Any]:
    """An option's values as a list.

    A list of edges is one graph, and a pair of scipy.stats distributions is one channel.
    """
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return value.tolist()
    if not isinstance(value, list | tuple | range) or is_distribution_pair(value):
        return [value]
    has_edges = any(isinstance(v, list | tuple) and not is_distribution_pair(v) for v in value)
    return [value] if has_edges else list(value)


def several(value: object, option: str, most: int) -> list[Any]:
    values = listed(value)
    if not 1 <= len(values) <= most:
        allowed = f"from 1 to {most:,} values" if most > 1 else "one value"
        raise InputError(f"this figure takes {allowed} of --{option}, not {len(values):,}")
    return values


def one(value: object, option: str) -> Any:
    return several(value, option, 1)[0]


def words(value: object) -> list[Any]:
    """An option's values as a list, with text split at its commas."""
    parts = (v.split(",") if isinstance(v, str) else [v] for v in listed(value))
    return [word for part in parts for word in part]


def sizes(value: object, most: int, largest: int = MAX_COUNT) -> list[int]:
    return sorted({whole_number(n, "each n", 2, largest) for n in several(words(value), "n", most)})
