"""The named nets, built from their geometry: points that repeat, joined where they are nearest."""

import cmath
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import unknown
from .periodic import PeriodicGraph

Vectors = Sequence[Sequence[float]]
_R2, _R3 = math.sqrt(2), math.sqrt(3)
_SIXTH = cmath.rect(1, math.pi / 3)


class _Geometry(NamedTuple):
    lattice: Vectors
    points: Vectors
    reach: float = 1
    """Points this near are joined."""


def _tiling(across: complex, turn: complex, points: list[complex], reach: float = 1) -> _Geometry:
    def plane(numbers: list[complex]) -> Vectors:
        return [(z.real, z.imag) for z in numbers]

    return _Geometry(plane([across, across * turn]), plane(points), reach)


def _polygon(sides: int, degrees: float = 0) -> list[complex]:
    """With unit sides, one of which faces along the real axis before it is turned."""
    half = math.pi / sides
    angles = ((2 * k + 1) * half + math.radians(degrees) for k in range(sides))
    return [cmath.rect(0.5 / math.sin(half), angle) for angle in angles]


_FCC = [(0, 2, 2), (2, 0, 2), (2, 2, 0)]
_HCP = [(1, 0, 0), (0.5, _R3 / 2, 0), (0, 0, math.sqrt(8 / 3))]
# The first name is shown. A tiling also goes by its vertex figure, and each net by its RCSR symbol.
_NETS = {
    "square 4.4.4.4 sql": _tiling(1, 1j, [0]),
    "triangular 3.3.3.3.3.3 hxl": _tiling(1, _SIXTH, [0]),
    "honeycomb hexagonal 6.6.6 hcb": _tiling(_R3, _SIXTH, _polygon(6)),
    "kagome trihexagonal 3.6.3.6 kgm": _tiling(2, _SIXTH, _polygon(6, 30)),
    "4.8.8 truncated-square fes": _tiling(1 + _R2, 1j, _polygon(8)),
    "3.12.12 truncated-hexagonal star hca": _tiling(2 + _R3, _SIXTH, _polygon(12)),
    "3.4.6.4 rhombitrihexagonal ruby htb": _tiling(1 + _R3, _SIXTH, _polygon(6)),
    "4.6.12 truncated-trihexagonal fxt": _tiling(3 + _R3, _SIXTH, _polygon(12)),
    "3.3.3.3.6 snub-hexagonal maple-leaf fsz": _tiling(2 + _SIXTH, _SIXTH, _polygon(6, 30)),
    "3.3.4.3.4 snub-square tts": _tiling(math.sqrt(2 + _R3), 1j, _polygon(4, 15)),
    "3.3.3.4.4 elongated-triangular cem": _tiling(1, 1j + _SIXTH, [0, 1j]),
    "king kings": _tiling(1, 1j, [0], _R2),
    "cubic pcu": _Geometry([(1, 0, 0), (0, 1, 0), (0, 0, 1)], [(0, 0, 0)]),
    "diamond dia": _Geometry(_FCC, [(0, 0, 0), (1, 1, 1)], _R3),
    "fcc fcu": _Geometry(_FCC, [(0, 0, 0)], 2 * _R2),
    "bcc bcu": _Geometry([(-1, 1, 1), (1, -1, 1), (1, 1, -1)], [(0, 0, 0)], _R3),
    "hcp": _Geometry(_HCP, [(0, 0, 0), (0.5, _R3 / 6, math.sqrt(2 / 3))]),
}


def net(name: str) -> PeriodicGraph:
    """Build a named tiling or crystal net.

    Parameters
    ----------
    name
        A name such as "kagome" or "diamond", a vertex figure such as "4.8.8", or the RCSR symbol of
        one of these nets, such as "dia".

    Returns
    -------
    PeriodicGraph
        Its labels are 1, 2, and so on.

    Examples
    --------
    >>> net("kagome").ball.leading_term
    9*t**2/4
    """
    key = "-".join(name.lower().replace("'", "").replace("_", " ").split()).replace("é", "e")
    for names, geometry in _NETS.items():
        if key in names.split():
            return PeriodicGraph(_edges(*geometry), f"net:{names.split()[0]}")
    shown = [names.split()[0] for names in _NETS]
    raise unknown("net", name, " ".join(_NETS).split(), shown)


def _edges(
    lattice: Vectors, points: Vectors, reach: float
) -> list[tuple[int, int, tuple[int, ...]]]:
    shifts = {
        shift: [
            sum(k * a for k, a in zip(shift, axis, strict=True))
            for axis in zip(*lattice, strict=True)
        ]
        for shift in itertools.product((0, 1, -1, 2, -2), repeat=len(lattice))
    }

    def gaps(p: Sequence[float], q: Sequence[float]) -> dict[tuple[int, ...], float]:
        offset = [a - b for a, b in zip(p, q, strict=True)]
        return {shift: math.dist(offset, vector) for shift, vector in shifts.items()}

    cell: list[Sequence[float]] = []
    for point in points:
        if all(min(gaps(point, other).values()) > 1e-9 for other in cell):
            cell.append(point)
    return [
        (u, v, shift)
        for (u, p), (v, q) in itertools.product(enumerate(cell, 1), repeat=2)
        for shift, gap in gaps(p, q).items()
        if 1e-9 < gap < reach + 1e-9
    ]
