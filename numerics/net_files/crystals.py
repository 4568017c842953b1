"""A periodic graph from a crystal: a few nodes and edges, which a space group repeats.

Positions are floats, but the graph is discrete. Each decision on the way to it needs a clear
margin, and the graph must have the coordination numbers that the crystal states.
"""

import itertools
import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ...theory import InputError, PeriodicGraph
from ...theory.errors import quoted
from ...theory.nets.periodic import check_cell_size
from ...theory.nets.pieces import Edge, Shift, arcs_of, first_spheres, reverse
from ..core.arrays import Floats, Integers
from .space_groups import Setting, settings

# Distances in fractions of the cell's sides. Up to the first, two places are always one, which
# covers coordinates of three digits. Two vertices must be at least the second apart.
_SAME_PLACE, _APART = 0.0016, 0.004
# Relative errors: of a cell's shape, and between two lengths that count as equal.
_CELL_ERROR, _SAME_LENGTH = 0.02, 0.001
# Half a unit of the last digit, with a little to spare.
_HALF = 0.55
# Among this many vertices near an edge centre, no other pair may have it as its midpoint.
_RIVAL_ENDS = 12
_MAX_NEARBY_POINTS = 2 * 10**6


class Point(NamedTuple):
    """Coordinates on a line of the file, with a unit of each one's last digit, or 0 if exact."""

    line: int
    place: Floats
    rounding: Floats


class Node(NamedTuple):
    name: int | str
    coordination: int
    point: Point


@dataclass
class Crystal:
    """A CRYSTAL block. `sequences` are the coordination sequences of the first nodes.

    `gram` has the scalar products of the cell's sides, scaled so that the longest side is 1.
    """

    group: str
    gram: Floats | None
    nodes: list[Node]
    edges: list[tuple[Point, Point]]
    edge_centres: list[Point]
    sequences: list[list[int]]


def crystal_graph(crystal: Crystal, name: str) -> PeriodicGraph:
    """The net in a primitive cell. If the symbol has two settings, the crystal must decide."""
    named = settings(crystal.group, len(crystal.nodes[0].point.place))
    possible = [setting for setting in named if _fits_cell(setting, crystal.gram)]
    if not possible:
        raise InputError("its CELL does not have the symmetry of its group")
    graphs: dict[str, PeriodicGraph] = {}
    faults: dict[str, InputError] = {}
    for setting in possible:
        try:
            graphs[setting.symbol] = PeriodicGraph(_Cell(crystal, setting).edges(), name)
        except InputError as fault:
            if len(possible) == 1:
                raise
            faults[setting.symbol] = fault
    usual = possible[0].symbol
    # Listed edges that all end at nodes show the setting. Nearest neighbours often fit by chance.
    if usual in faults and not (graphs and crystal.edges):
        advice = "".join(f". It does fit {symbol}; if that is meant, write it" for symbol in graphs)
        raise InputError(f"in {usual}, which Systre would assume, {faults[usual]}{advice}")
    (symbol, graph), *rivals = graphs.items()
    for other_symbol, other in rivals:
        if not graph.resembles(other):
            raise InputError(
                f"it is one net in {symbol}, which Systre would assume, and another in "
                f"{other_symbol}; write one of them after GROUP"
            )
    if symbol != named[0].symbol:
        graph.notes += (f"The group was read as {symbol}, since only that setting fits.",)
    return graph


def _fits_cell(setting: Setting, gram: Floats | None) -> bool:
    if gram is None:
        return True
    sides = np.sqrt(np.diag(gram))
    return bool((abs(setting.symmetric(gram) - gram) <= _CELL_ERROR * np.outer(sides, sides)).all())


class _Cell:
    """The vertices of one primitive cell. Vertex i is at places[i], and is an image of nodes[i]."""

    def __init__(self, crystal: Crystal, setting: Setting) -> None:
        self.crystal, self.setting = crystal, setting
        self._to_primitive = np.linalg.inv(setting.primitive)
        self.gram = (
            setting.only_shape() if crystal.gram is None else setting.symmetric(crystal.gram)
        )
        self._node_rounding = max(node.point.rounding.max() for node in crystal.nodes)
        self.nodes: list[Node] = []
        self.labels: list[int | str] = []
        self._firsts: list[int] = []
        orbits = []
        for node in crystal.nodes:
            orbits.append(orbit := self._orbit(node.point))
            self._firsts.append(len(self.nodes))
            self.nodes += [node] * len(orbit)
            self.labels += [node.name, *(f"{node.name}:{k}" for k in range(2, len(orbit) + 1))]
            check_cell_size(len(self.nodes), 0)
        if len(set(self.labels)) < len(self.labels):
            raise InputError("a node's name is that of another's image; leave out the colon")
        self.places = np.concatenate(orbits)
        # The usual cell has a copy of each vertex for each centring vector.
        self._copies = _wrapped(np.concatenate([self.places + c for c in setting.centrings]))
        self._tree = KDTree(self._copies, boxsize=1)
        self._check_apart()

    def edges(self) -> list[Edge]:
        """Every edge of the cell, with those of the first node first."""
        if self.crystal.edges:
            pairs = [(self._vertex_at(p), self._vertex_at(q)) for p, q in self.crystal.edges]
        elif self.crystal.edge_centres:
            pairs = [self._ends_around(centre) for centre in self.crystal.edge_centres]
        else:
            pairs = [pair for first in self._firsts for pair in self._nearest_pairs(first)]
        numbered: set[tuple[int, int, Shift]] = set()
        for p, q in pairs:
            starts, start_cells = self._addresses(self.setting.images(p))
            stops, stop_cells = self._addresses(self.setting.images(q))
            shifts = map(tuple, (stop_cells - start_cells).tolist())
            for u, v, shift in zip(starts.tolist(), stops.tolist(), shifts, strict=True):
                if u == v and not any(shift):
                    raise InputError(f"an edge joins {_named(self.nodes[u])} to itself")
                numbered.add(min((u, v, shift), (v, u, reverse(shift))))
            check_cell_size(0, len(numbered))
        self._check_stated_counts(sorted(numbered))
        return [(self.labels[u], self.labels[v], shift) for u, v, shift in sorted(numbered)]

    def _offsets(self, differences: Floats) -> Floats:
        """What is left of each difference after the nearest translation."""
        steps = np.rint(differences @ self._to_primitive)
        return differences - steps @ self.setting.primitive

    def _orbit(self, point: Point) -> Floats:
        """The distinct images of a point, which is first moved onto its special position."""
        offsets = self._offsets(self.setting.images(point.place) - point.place)
        moves = self.setting.rotations - np.eye(len(point.place))
        tolerances = np.maximum(_SAME_PLACE, _HALF * abs(moves) @ point.rounding)
        staying = (abs(offsets) <= tolerances).all(axis=1)
        images = self.setting.images(point.place + offsets[staying].mean(axis=0))
        same = abs(self._offsets(images[:, None] - images)).max(axis=2) < 1e-9
        return images[~np.tril(same, -1).any(axis=1)]

    def _check_apart(self) -> None:
        distances, nearest = self._tree.query(self._copies[: len(self.places)], 2, p=np.inf)
        distances, nearest = np.asarray(distances), np.asarray(nearest)
        if distances[worst := distances[:, 1].argmin(), 1] < _APART:
            u, v = (self.nodes[i % len(self.nodes)] for i in sorted(nearest[worst]))
            other = "its own image" if u is v else f"an image of {_named(v)}"
            raise InputError(
                f"{_named(u)} is too near {other} to tell whether they are one vertex; list one "
                "node of each kind, with more digits"
            )

    def _vertex_at(self, point: Point) -> Floats:
        """The exact place of the vertex that an end of an edge means."""
        distances, nearest = map(np.asarray, self._tree.query(_wrapped(point.place), 2, p=np.inf))
        node = self.nodes[nearest[0] % len(self.nodes)]
        where = f"the edge on line {point.line} ends at {tuple(point.place.tolist())}"
        # A coordinate of the node's image, such as x - y, may add up two errors of rounding.
        rounding = point.rounding.max() + 2 * node.point.rounding.max()
        if distances[0] > max(_SAME_PLACE, _HALF * rounding):
            raise InputError(f"{where}, where there is no node")
        if distances[1] < 3 * distances[0]:
            raise InputError(f"{where}, which may be either of two nodes; give more digits")
        copy = self._copies[nearest[0]]
        return copy + np.rint(point.place - copy)

    def _addresses(self, places: Floats) -> tuple[Integers, Integers]:
        """The vertex at each of these exact places, and its primitive cell."""
        vertices = np.asarray(self._tree.query(_wrapped(places))[1]) % len(self.places)
        cells = (places - self.places[vertices]) @ self._to_primitive
        return vertices, np.rint(cells).astype(np.int64)

    def _nearest_pairs(self, vertex: int) -> list[tuple[Floats, Floats]]:
        node, place = self.nodes[vertex], self.places[vertex]
        if node.coordination == 0:
            return []
        # The nearest of all is the vertex itself.
        offsets, lengths = self._nearest(place, node.coordination + 2)
        if lengths[1] < lengths[-2] / 10:
            raise InputError(
                f"{_named(node)} nearly meets another vertex; give more digits, or add EDGE lines"
            )
        if self._are_tied(lengths[-2], lengths[-1], node.point):
            raise InputError(
                f"{_named(node)} has no clear {node.coordination} nearest neighbours, since the "
                "next is about as near; add EDGE lines"
            )
        return [(place, place + offset) for offset in offsets[1:-1]]

    def _ends_around(self, centre: Point) -> tuple[Floats, Floats]:
        """The two nearest vertices. The edge may bend at its centre, as at a zeolite's oxygen."""
        place = self._orbit(centre)[0]
        offsets, lengths = self._nearest(place, _RIVAL_ENDS)
        tolerance = max(_SAME_PLACE, 4 * _HALF * centre.rounding.max())
        opposite = abs(offsets[:, None] + offsets).max(axis=2) <= tolerance
        halves_another_pair = opposite.any() and not opposite[0, 1]
        if halves_another_pair or self._are_tied(lengths[1], lengths[2], centre):
            raise InputError(
                f"the edge centre on line {centre.line} may belong to several pairs of nodes; "
                "add EDGE lines"
            )
        return place + offsets[0], place + offsets[1]

    def _are_tied(self, shorter: float, longer: float, point: Point) -> bool:
        """Whether rounding could have decided between two lengths, in units of the longest side."""
        rounding = max(point.rounding.max(), self._node_rounding)
        return bool(longer - shorter <= _SAME_LENGTH * shorter + 2 * rounding)

    def _nearest(self, place: Floats, count: int) -> tuple[Floats, Floats]:
        """The offsets and distances from a place to its nearest vertices, in order."""
        if self.gram is None:
            raise InputError("it has no EDGE lines, and needs a CELL to find nearest neighbours")
        d, axes = len(place), np.linalg.cholesky(self.gram)
        heights = 1 / np.sqrt(np.diag(np.linalg.inv(self.gram)))
        around = self._copies - place
        around -= np.rint(around)
        radius = (np.prod(np.diag(axes)) * count / len(around)) ** (1 / d) / 2
        while True:
            # These cells hold every vertex within the radius.
            reach = [int(radius / height + 0.5) for height in heights]
            if math.prod(2 * r + 1 for r in reach) * len(around) > _MAX_NEARBY_POINTS:
                raise InputError("its CELL is too flat to search for neighbours; add EDGE lines")
            cells = np.array(list(itertools.product(*(range(-r, r + 1) for r in reach))))
            offsets = (cells[:, None] + around).reshape(-1, d)
            lengths = np.linalg.norm(offsets @ axes, axis=1)
            if (lengths < radius).sum() >= count:
                break
            radius *= 1.5
        order = np.argsort(lengths)[:count]
        return offsets[order], lengths[order]

    def _check_stated_counts(self, edges: list[tuple[int, int, Shift]]) -> None:
        degrees = Counter(end for u, v, _ in edges for end in (u, v))
        for vertex, node in enumerate(self.nodes):
            if degrees[vertex] != node.coordination:
                raise InputError(
                    f"{_named(node)} states {node.coordination} neighbours, and has "
                    f"{degrees[vertex]}"
                )
        arcs = arcs_of(edges)
        for vertex, stated in zip(self._firsts, self.crystal.sequences, strict=False):
            found = list(first_spheres(arcs, vertex)) if vertex in arcs else [0]
            if stated[:2] == [1, found[0]]:  # It starts at radius 0.
                stated = stated[1:]
            if any(map(int.__ne__, stated, found)):
                raise InputError(
                    f"{_named(self.nodes[vertex])} has the coordination sequence "
                    f"{' '.join(map(str, found[: len(stated)]))}, and not the stated one"
                )


def _wrapped(places: Floats) -> Floats:
    """Into [0, 1). One remainder would round a tiny negative number up to 1."""
    return places % 1 % 1


def _named(node: Node) -> str:
    return f"the node {quoted(node.name)} on line {node.point.line}"
