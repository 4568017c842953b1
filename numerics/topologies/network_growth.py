"""The result of `growth` on a finite network: f_v and its inverse at every vertex."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray

from ...theory import Evidence, InputError
from ...theory.exact.balls import floor
from ...theory.exact.decimals import Scalar
from ...theory.exact.formula import number
from ...theory.topologies.conjecture import Conjecture
from ..core.arrays import Integers
from ..core.results import Table, TabularResult, short, some
from ..inputs.graphs import candidate_count
from ..networks.adjacency import Adjacency, first_times, induced, search
from ..networks.ball_search import search_steps, sphere_sizes
from ..networks.finite import FiniteGraph
from .lookalikes import FEW, Lookalikes, lookalikes
from .survey import columns_by_time, conjecture_table

MAX_Z = 10**18
_MOST_ENTRIES = 10**8
# Limits on the steps of the searches: to the end, part of the way, and for F_v.
_WHOLE_STEPS = 10**10
_PART_STEPS = 10**9
_INVERSE_STEPS = 3 * 10**10
_SHOWN = 5
_SHOWN_INVERSES = 10


class Balls:
    """The balls around every vertex, in breadth-first order with the centre's component first."""

    def __init__(self, network: FiniteGraph, terms: int) -> None:
        self.order, depths, self.reach = network.layout
        self.graph: Adjacency = induced(network.adjacency, self.order)
        self.center_spheres = np.bincount(depths).tolist()
        size, edges = len(self.order), len(self.graph.target)
        # Search to the end if that is quick. Otherwise search only as deep as the listed terms
        # need, or as deep as the smaller limit on steps allows.
        depth = min(self.reach, _MOST_ENTRIES // size - 1)
        if size * edges * min(depth, 64) > 64 * _WHOLE_STEPS or depth < self.reach:
            steps = search_steps(self.graph, depth, np.arange(size))
            if steps[-1] > _WHOLE_STEPS or depth < self.reach:
                depth = min(max(terms - 1, 1), max(int((steps <= _PART_STEPS).sum()) - 1, 1))
        spheres = sphere_sizes(self.graph, depth)
        self.is_whole = depth >= self.reach or not spheres[-1].any()
        self.spheres = spheres[: np.count_nonzero(spheres.any(axis=1))]

    def f(self, terms: int) -> NDArray[np.int64]:
        """Entry (t, v) is f_v(t), for as many of the terms as are known."""
        if self.is_whole and terms * len(self.order) > _MOST_ENTRIES:
            raise InputError(f"f_v is listed for {_MOST_ENTRIES:,} values at most; use fewer terms")
        beyond = max(terms - len(self.spheres), 0) if self.is_whole else 0
        return np.pad(self.spheres[:terms], [(0, beyond), (0, 0)]).cumsum(axis=0).cumsum(axis=0)

    def F(self, z: Any, n: int) -> Integers:
        """F_v(z) for the first n vertices."""
        if (goal := max(-floor(-z), 0)) > MAX_Z:
            raise InputError("on a finite network, z must be at most 1e18")
        edges = len(self.graph.target)
        if n * min(goal * edges / len(self.order), edges) > _INVERSE_STEPS:
            raise InputError("F_v(z) at every vertex would take too long; use a smaller z")
        return first_times(self.graph, n, goal)


@dataclass(frozen=True, repr=False)
class NetworkGrowth(TabularResult):
    """The exact growth of a finite network, around every vertex.

    `spread`, `saturation` and `lookalikes` cover V_n, the n vertices nearest the centre.
    `to_frame()` has a row for each t, with the centre's counts and the spread of f_v(t).
    """

    network: FiniteGraph
    n: int
    terms: int
    z: Any
    """The argument of F_v: `inverse`, or else log n."""
    separation: Any
    balls: Balls = field(hash=False)
    evidence: Evidence = Evidence.VERIFIED

    @cached_property
    def f_v(self) -> dict[Any, list[int]]:
        """The values of f_v(t) from t = 0, for every vertex v."""
        return dict(zip(self._labels, self.balls.f(self.terms).T.tolist(), strict=True))

    @cached_property
    def F_v(self) -> dict[Any, int]:
        return dict(zip(self._labels, self._inverses.tolist(), strict=True))

    @cached_property
    def spread(self) -> dict[str, list[int]]:
        """The `least`, the lower `median` and the `most` of f_v(t), from t = 0."""
        f = self.balls.f(self.terms)[:, : self.n]
        ends = np.partition(f, places := [0, (self.n - 1) // 2, self.n - 1])[:, places]
        return dict(zip(("least", "median", "most"), ends.T.tolist(), strict=True))

    @cached_property
    def conjecture(self) -> Conjecture:
        times = self.balls.F(sp.log(self.n), self.n)
        mean, largest = Fraction(int(times.sum()), self.n), int(times.max())
        return Conjecture((mean, mean), (largest, largest), self.evidence)

    @cached_property
    def saturation(self) -> dict[str, tuple[int, ...]]:
        """Bounds on when the `earliest` and the `latest` cascade has filled its component.

        The lower and upper bounds are equal, unless the network is too large for a full search.
        """
        if self.balls.is_whole:
            times = np.count_nonzero(self.balls.spheres[1:, : self.n], axis=0)
            return {"earliest": (int(times.min()),) * 2, "latest": (int(times.max()),) * 2}
        own = len(self.balls.center_spheres) - 1
        far = int(search(self.balls.graph, self.n - 1)[1].max())
        radius = int(np.searchsorted(np.cumsum(self.balls.center_spheres), self.n))
        latest = max(own, far)
        return {"earliest": (-(-latest // 2), min(own, far)), "latest": (latest, own + radius)}

    @property
    def lookalikes(self) -> list[Lookalikes]:
        """The pairs that at most seven signals ever tell apart, with the hardest first."""
        return self._lookalikes[0]

    @cached_property
    def _lookalikes(self) -> tuple[list[Lookalikes], bool]:
        return lookalikes(self.balls.graph, self._labels[: self.n])

    @cached_property
    def _labels(self) -> list[Any]:
        return list(map(self.network.vertices.__getitem__, self.balls.order.tolist()))

    @cached_property
    def _inverses(self) -> Integers:
        return self.balls.F(self.z, len(self.balls.order))

    @cached_property
    def _at_center(self) -> dict[str, Any]:
        spheres = self.balls.center_spheres
        sphere = np.pad(spheres, (0, self.terms))[: self.terms]
        found = {"sphere": sphere, "ball": sphere.cumsum(), "f": sphere.cumsum().cumsum()}
        if self.separation is not None:
            graph, order = self.network.adjacency, self.network.component
            own, other = (search(graph, v)[1][order] for v in (order[0], self.separation))
            # A vertex counts from when the centre's cascade reaches it until the other's does.
            ahead = (own < other) | (other < 0)
            arrivals, ends = (
                np.bincount(d[ahead & (d >= 0)], minlength=self.terms)[: self.terms]
                for d in (own, other)
            )
            found["f_vu"] = (arrivals - ends).cumsum().cumsum()
        return {name: values.tolist() for name, values in found.items()}

    def tables(self) -> list[Table]:
        known, graph = self.evidence, self.network
        own = {f"centre's {name}": values for name, values in self._at_center.items()}
        columns = own | {f"{name} f_v": values for name, values in self.spread.items()}
        rows = list(zip(*columns_by_time(columns, gap="").values(), strict=True))
        title = f"Growth of {graph}, n = {self.n} ({known})"
        times, counts = np.unique(self._inverses[: self.n], return_counts=True)
        kept = np.unique(np.r_[: min(len(times), _SHOWN_INVERSES), len(times) - 1]).tolist()
        example = [self._labels[(self._inverses == times[i]).argmax()] for i in kept]
        inverses = [(times[i], counts[i], repr(v)) for i, v in zip(kept, example, strict=True)]
        z = short(int(self.z)) if self.z.is_Integer else self.z
        saturated = [
            (f"{name} source", low if low == high else f"{low} to {high}")
            for name, (low, high) in self.saturation.items()
        ]
        return [
            Table(title, ("t", *columns), rows, self.notes),
            Table(
                f"F_v({z}) over V_n ({known})",
                ("F_v", "vertices", "such as"),
                inverses,
                ["Other values lie between the last two."] if len(kept) < len(times) else [],
            ),
            conjecture_table(self.conjecture, self.n),
            Table(
                f"Saturation: when the cascade has filled the component ({known})",
                ("from the", "time"),
                saturated,
                ["From the latest of these on, no signal tells any two candidates apart."],
            ),
            self._lookalike_table(),
        ]

    @property
    def notes(self) -> list[str]:
        graph, balls = self.network, self.balls
        notes = [f"V_n is the {self.n:,} vertices nearest the centre, {graph.center!r}."]
        if outside := len(graph.vertices) - len(graph.component):
            notes.append(
                f"The {outside:,} vertices outside its component are no candidates. "
                "Their own f_v counts their own components."
            )
        if len(balls.spheres) < self.terms and not balls.is_whole:
            notes.append(f"The network is large, so f_v stops at t = {len(balls.spheres) - 1}.")
        return [*notes, *graph.notes]

    def _lookalike_table(self) -> Table:
        found, complete = self._lookalikes
        rows = [
            (
                pair.signals,
                pair.distance,
                some(pair.first, 4),
                "one another" if pair.are_twins else some(pair.second, 4),
            )
            for pair in found[:_SHOWN]
        ]
        twins = sum(len(pair.first) for pair in found if pair.are_twins)
        note = (
            f"Pairs that at most {FEW} signals ever tell apart: {'' if complete else 'at least '}"
            f"{sum(pair.pairs for pair in found):,}. Vertices that have a twin: {twins:,}."
        )
        title = f"Pairs that can hardly be told apart ({self.evidence})"
        return Table(title, ("signals", "distance", "these", "against"), rows, [note])

    def _frame_data(self) -> dict[str, list[Any]]:
        spread = {f"{name}_f_v": values for name, values in self.spread.items()}
        return columns_by_time(self._at_center | spread)

    def _data(self) -> dict[str, Any]:
        spheres = self.balls.center_spheres
        return {
            "topology": self.network,
            "center": str(self.network.center),
            "n": self.n,
            **self._at_center,
            "f1": None,
            "z": self.z,
            "F": int(self._inverses[0]),
            "r_n": int(np.searchsorted(np.cumsum(spheres), self.n, "right")) - 1,
            "generating_function": {"numerator": spheres, "denominator": [1]},
            "f_v": {str(v): terms for v, terms in self.f_v.items()},
            "F_v": {str(v): time for v, time in self.F_v.items()},
            "saturation": {
                name: {"lower": low, "upper": high} for name, (low, high) in self.saturation.items()
            },
            "spread": self.spread,
            "conjecture": self.conjecture,
            "lookalikes": self.lookalikes,
            "every_lookalike_listed": self._lookalikes[1],
            "evidence": self.evidence,
            "notes": self.notes,
        }


def network_growth(
    network: FiniteGraph,
    terms: int,
    inverse: Scalar | None = None,
    n: Scalar | None = None,
    separation: Any = None,
) -> NetworkGrowth:
    size = candidate_count(network, n)
    z = sp.log(size) if inverse is None else number(inverse, "z")
    other = None if separation is None else network.number(separation)
    found = NetworkGrowth(network, size, terms, z, other, Balls(network, terms))
    _ = found._inverses, found.spread  # Refuse input past a limit now, not when printing.
    return found
