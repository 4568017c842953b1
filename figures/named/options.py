"""The values of a named figure's options, which may be typed or passed from Python."""

from typing import Any

import numpy as np

from ...numerics.core.arrays import MAX_COUNT
from ...theory import InputError
from ...theory.exact.inputs import whole_number


def listed(value: Any) -> list[Any]:
    """An option's values as a list. A list of edges is one graph, so it counts as one value."""
    if isinstance(value, np.ndarray) and value.ndim == 1:
        return value.tolist()
    many = isinstance(value, list | tuple | range)
    return list(value) if many and not any(isinstance(v, list | tuple) for v in value) else [value]


def several(value: Any, option: str, most: int) -> list[Any]:
    values = listed(value)
    if not 1 <= len(values) <= most:
        allowed = f"from 1 to {most:,} values" if most > 1 else "one value"
        raise InputError(f"this figure takes {allowed} of --{option}, not {len(values):,}")
    return values


def one(value: Any, option: str) -> Any:
    return several(value, option, 1)[0]


def words(value: Any) -> list[Any]:
    """An option's values as a list, with text split at its commas."""
    parts = (v.split(",") if isinstance(v, str) else [v] for v in listed(value))
    return [word for part in parts for word in part]


def sizes(value: Any, most: int, largest: int = MAX_COUNT) -> list[int]:
    return sorted({whole_number(n, "each n", 2, largest) for n in several(words(value), "n", most)})
