"""Apply an exact function of one number to each entry of an array."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard, Union

from ..exact.decimals import Scalar

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from pandas import Series

Array: TypeAlias = Union[Sequence[Any], "NDArray[Any]", "Series"]

_INT64_LIMIT = 2**63


def is_array(argument: object) -> TypeGuard[Array]:
    """Whether the argument is a list, a tuple, a range, or a NumPy or pandas array."""
    return isinstance(argument, list | tuple | range) or getattr(argument, "ndim", 0) > 0


def elementwise(function: Callable[[Scalar], object], arguments: Array) -> NDArray[Any]:
    """Return the function's values in an array of the same shape.

    The array has 64-bit integers if every value fits in one. Otherwise it holds Python objects,
    so that long integers stay exact and fitted values keep their label.
    """
    import numpy as np

    entries = np.asarray(arguments, dtype=object)
    values = [function(entry) for entry in entries.flat]
    fits = all(type(value) is int and abs(value) < _INT64_LIMIT for value in values)
    return np.array(values, dtype=np.int64 if fits else object).reshape(entries.shape)
