"""Three groups with their usual generators, as examples of `CayleyGraph`.

Each multiplication also takes arrays of entries, so that a search can step a whole sphere at once.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ..errors import InputError, quoted, unknown
from .cayley import CayleyGraph
from .search import ALWAYS_ALLOWED

Element = tuple[Any, ...]

MAX_ENTRY = 10**6
_SAFE_ENTRY = 2**60
"""One step at most quadruples the largest entry, so below this it cannot overflow 64 bits."""


def _heisenberg(g: Element, h: Element) -> Element:
    """(a, b, c) is the matrix [[1, a, c], [0, 1, b], [0, 0, 1]]."""
    return g[0] + h[0], g[1] + h[1], g[2] + h[2] + g[0] * h[1]


def _lamplighter(g: Element, step: Element) -> Element:
    """(lamps, cursor). Bits 0, 1, 2, ... are the lamps at 0, -1, 1, ...; `step` is a generator."""
    lamps, cursor = g
    return lamps ^ step[0] << abs(2 * cursor + (cursor < 0)), cursor + step[1]


def _lamplighter_distance(g: Element, h: Element) -> int:
    """Toggle each lamp that differs, on a walk that visits one end of them and then the other."""
    bits = g[0] ^ h[0]
    lamps = [-(i + 1) // 2 if i % 2 else i // 2 for i in range(bits.bit_length()) if bits >> i & 1]
    places = [*lamps, g[1], h[1]]
    return len(lamps) + 2 * (max(places) - min(places)) - abs(g[1] - h[1])


def _modular(g: Element, h: Element) -> Element:
    """A matrix by rows, with the sign that makes its first nonzero entry positive."""
    a, b = g[0] * h[0] + g[1] * h[2], g[0] * h[1] + g[1] * h[3]
    c, d = g[2] * h[0] + g[3] * h[2], g[2] * h[1] + g[3] * h[3]
    sign = 2 * (a + (a == 0) * b > 0) - 1
    return sign * a, sign * b, sign * c, sign * d


class _Kind(NamedTuple):
    identity: Element
    generators: list[Element]
    multiply: Callable[[Element, Element], Element]
    form: str
    holds: Callable[..., bool] = lambda *_: True
    distance: Callable[[Element, Element], int] | None = None


_GROUPS = {
    "heisenberg": _Kind(
        (0, 0, 0), [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)], _heisenberg, "a,b,c"
    ),
    "lamplighter": _Kind(
        (0, 0),
        [(1, 0), (0, 1), (0, -1)],
        _lamplighter,
        "lamps,cursor with lamps >= 0 and the cursor from -1,000 to 1,000",
        lambda lamps, cursor: lamps >= 0 and abs(cursor) <= 1000,
        _lamplighter_distance,
    ),
    "psl2z": _Kind(
        (1, 0, 0, 1),
        [(0, 1, -1, 0), (1, 1, 0, 1), (1, -1, 0, 1)],
        _modular,
        "a,b,c,d with ad - bc = 1 and the first nonzero one positive",
        lambda a, b, c, d: a * d - b * c == 1 and (a or b) > 0,
    ),
}


class _Group(CayleyGraph):
    def __init__(self, key: str) -> None:
        kind, self._key = _GROUPS[key], key
        super().__init__(
            kind.identity, kind.generators, kind.multiply, kind.distance, name=f"group:{key}"
        )

    def vertex(self, value: object) -> Element:
        kind = _GROUPS[self._key]
        entries = tuple(value) if isinstance(value, list | tuple) else ()
        whole = all(type(a) is int and abs(a) <= MAX_ENTRY for a in entries)
        if not (whole and len(entries) == len(kind.identity) and kind.holds(*entries)):
            raise InputError(
                f"{quoted(value)} is not an element of {self}; give the integers {kind.form}, "
                f"each up to {MAX_ENTRY:,} in size"
            )
        return super().vertex(entries)

    def _tallies(
        self, roots: Iterable[Element], marks: dict[Element, int], deadline: float
    ) -> Iterator[Mapping[int, int]]:
        kind = _GROUPS[self._key]
        if any(root != kind.identity for root in roots):  # Its entries may be of any size.
            return super()._tallies(roots, marks, deadline)
        bits = [marks.get(step, 0) for step in kind.generators]
        return _tallies(kind, bits, self.budget.vertices, deadline)


def _tallies(kind: _Kind, bits: list[int], most: int, deadline: float) -> Iterator[dict[int, int]]:
    """Count the spheres around the identity by mark, as `search.shells` would, but in arrays.

    Each column of an array holds the entries of one element, followed by its mark.
    """
    import numpy as np

    shell = np.array([[*kind.identity, 0]]).T
    inner, met = shell[:, :0], 1
    while met <= most and np.abs(shell).max() < _SAFE_ENTRY:
        yield {mark: k for mark, k in enumerate(np.bincount(shell[-1]).tolist()) if k}
        if met > ALWAYS_ALLOWED and time.monotonic() > deadline:
            return
        steps = (
            np.array([*kind.multiply(tuple(shell[:-1]), step), shell[-1] | bit * (met == 1)])
            for step, bit in zip(kind.generators, bits, strict=True)
        )
        every = np.hstack([inner, shell, *steps])
        order = np.lexsort(every[:-1])  # It is stable, so an element that was met comes first.
        every = every[:, order]
        firsts = np.flatnonzero(np.r_[True, np.diff(every[:-1]).any(axis=0)])
        every[-1, firsts] = np.bitwise_or.reduceat(every[-1], firsts)
        inner, shell = shell, every[:, firsts[order[firsts] >= inner.shape[1] + shell.shape[1]]]
        met += shell.shape[1]


def group(name: str) -> CayleyGraph:
    """Build the Cayley graph of a named group. Its growth is fitted to a search.

    Parameters
    ----------
    name
        "heisenberg", with its two usual generators; "lamplighter", generated by toggling a lamp and
        by taking a step; or "psl2z", the modular group with the generators S and T.

    Returns
    -------
    CayleyGraph

    Examples
    --------
    >>> group("heisenberg").distance((0, 0, 0), (0, 0, 1))
    4
    """
    key = "".join(filter(str.isalnum, name.lower())).replace("modular", "psl2z")
    if key not in _GROUPS:
        raise unknown("group", name, _GROUPS)
    return _Group(key)
