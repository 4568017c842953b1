"""Three groups with their usual generators, as examples of `CayleyGraph`."""

from typing import Any

from .cayley import CayleyGraph
from .errors import unknown

Element = tuple[int, ...]


def _heisenberg(g: Element, h: Element) -> Element:
    """(a, b, c) is the matrix [[1, a, c], [0, 1, b], [0, 0, 1]]."""
    return g[0] + h[0], g[1] + h[1], g[2] + h[2] + g[0] * h[1]


def _lamplighter(g: Element, step: Element) -> Element:
    """(lamps, cursor). Bits 0, 1, 2, ... are the lamps at 0, -1, 1, ...; `step` is a generator."""
    lamps, cursor = g
    return lamps ^ step[0] << (2 * cursor if cursor >= 0 else -2 * cursor - 1), cursor + step[1]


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
    return (a, b, c, d) if (a or b) > 0 else (-a, -b, -c, -d)


_GROUPS: dict[str, Any] = {
    "heisenberg": ((0, 0, 0), [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)], _heisenberg),
    "lamplighter": ((0, 0), [(1, 0), (0, 1), (0, -1)], _lamplighter, _lamplighter_distance),
    "psl2z": ((1, 0, 0, 1), [(0, 1, -1, 0), (1, 1, 0, 1), (1, -1, 0, 1)], _modular),
}


def group(name: str) -> CayleyGraph:
    """heisenberg by a and b; lamplighter by a toggle and a step; psl2z by S and T."""
    key = "".join(filter(str.isalnum, name.lower())).replace("modular", "psl2z")
    if key not in _GROUPS:
        raise unknown("group", name, _GROUPS)
    return CayleyGraph(*_GROUPS[key], name=f"group:{key}")
