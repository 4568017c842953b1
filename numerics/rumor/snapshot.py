"""`snapshot` and `spread`: the SI model of Matsuta and Uyematsu, observed once."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ...theory import Evidence, InputError, Lattice, RegularTree
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import choice, whole_number
from ...theory.topologies.base import MAX_LISTED_VERTICES, Symmetric, Topology
from ..core.arrays import MAX_COUNT
from ..core.estimates import histogram
from ..core.memory import workers_that_fit
from ..core.releases import Releases
from ..core.results import Result, Table, plus_minus, proportion, short
from ..core.runner import Plan, Run, read_seed, run_notes, run_trials
from ..inputs.graphs import ErdosRenyi, as_graph, fingerprint
from ..inputs.spellings import as_vertex
from ..networks.explored_graph import Atlas
from ..networks.finite import FiniteGraph
from .spreading import infect
from .trials import Spreads, Urns

MAX_SEARCHED = 200_000
_BYTES_EACH = 150


@dataclass(frozen=True, repr=False)
class Snapshot(Result):
    """`counts[d]` trials had their rumor centre at distance d from the source."""

    topology: Any
    n: int
    method: str
    trials: int
    seed: int
    partial: bool
    counts: tuple[int, ...]
    unfinished: int
    """Trials in which the source's component had fewer than n vertices."""
    mean_distance: float | None
    se_distance: float | None
    notes: tuple[str, ...]
    seconds: float
    releases: Releases = field(hash=False)
    evidence: Evidence = Evidence.SUPPORTED

    def tables(self) -> list[Table]:
        share = partial(proportion, trials=sum(self.counts))
        rows = [
            (d, count, share(count), share(sum(self.counts[: d + 1])))
            for d, count in enumerate(self.counts)
        ]
        title = (
            f"Distance from the source to the rumor centre on {self.topology}, n = {short(self.n)}"
        )
        title += f" ({self.evidence}{', partial' * self.partial})"
        mean = f"Mean distance {plus_minus(self.mean_distance, self.se_distance)}."
        return [Table(title, ("d", "trials", "P(= d)", "P(<= d)"), rows, (mean, *self.notes))]

    def _data(self) -> dict[str, Any]:
        return dict(vars(self))


def snapshot(
    topology: Any,
    n: Scalar,
    *,
    method: str | None = None,
    source: str | None = None,
    vertex: Hashable | None = None,
    trials: Scalar | None = None,
    se: Scalar | None = None,
    seed: Scalar = 0,
    workers: Scalar | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Snapshot:
    """Spread a rumor to n vertices, and measure how far the rumor centre is from the source.

    The `method` is "urns", the default on a regular tree, or "spread". On a finite graph the source
    is `vertex` if that is given, or else "uniform" on the largest component or its "center".
    On an infinite graph it is `vertex` or the centre, and "uniform" needs all vertices to be alike.
    The other options are those of `simulate`, and `se` refers to the mean distance.
    """
    plan = Plan.read(trials, seed, se, workers, scheduler, progress)
    study = SnapshotStudy.read(topology, n, method, source, vertex)
    return study.result(plan, run_trials(study.job, plan))


def spread(
    topology: Any, n: Scalar, *, vertex: Hashable | None = None, seed: Scalar = 0
) -> list[Any]:
    """One rumor's first n vertices, in the order of their infection, from the centre or `vertex`.

    >>> spread([("a", "b"), ("b", "c"), ("c", "d")], 3, vertex="d")
    ['d', 'c', 'b']
    """
    graph, rng = (
        as_graph(topology),
        np.random.default_rng(read_seed(seed)),
    )
    if isinstance(graph, ErdosRenyi):
        raise InputError(f"{graph} is a law and not one graph; use `snapshot`, or pass a graph")
    if isinstance(graph, FiniteGraph):
        size, labels = whole_number(n, "n", 1, len(graph.vertices)), graph.vertices
        source = graph.component[0] if vertex is None else graph.number(vertex)
        order = infect(graph.adjacency, source, size, rng)
    else:
        size, atlas = whole_number(n, "n", 1, MAX_LISTED_VERTICES), Atlas(graph)
        order = infect(
            atlas, 0 if vertex is None else atlas.number(as_vertex(graph, vertex)), size, rng
        )
        labels = atlas.vertices
    if len(order) < size:
        raise InputError(f"the source's component has {len(order):,} vertices, fewer than {size:,}")
    return list(map(labels.__getitem__, order.tolist()))


@dataclass(frozen=True)
class SnapshotStudy:
    """The checked inputs of `snapshot`."""

    job: Urns | Spreads

    @classmethod
    def read(
        cls,
        topology: Any,
        n: Scalar,
        method: str | None = None,
        source: str | None = None,
        vertex: Hashable | None = None,
    ) -> "SnapshotStudy":
        graph = as_graph(topology, vertex)
        on_tree = isinstance(graph, RegularTree)
        usual = "urns" if on_tree else "spread"
        method = choice(usual if method is None else method, "the method", ["urns", "spread"])
        if source is None:
            uniform = vertex is None
        else:
            uniform = choice(source, "the source", ["uniform", "center"]) == "uniform"
            if uniform and _needs_a_fixed_source(graph):
                raise InputError(
                    f"no source is uniform on {graph}, which is infinite and may have several "
                    "kinds of vertex; leave it out to start from the centre, or choose a vertex"
                )
        size = whole_number(n, "a snapshot's n", 1, MAX_COUNT)
        if method == "urns":
            if not on_tree:
                raise InputError(f"the urns describe regular trees only, and not {graph}")
            return cls(Urns(graph, size))
        if isinstance(graph, ErdosRenyi):
            whole_number(size, f"n on {graph}", 1, graph.size)
            fit = workers_that_fit(graph.bytes_needed, graph.size, "a number of vertices")
        else:
            if isinstance(graph, FiniteGraph):
                whole_number(size, "n in the source's component", 1, len(graph.component))
            fit = workers_that_fit(lambda n: _BYTES_EACH * n, size)
        if not _is_tree(graph):  # With cycles, the centre costs a search from each vertex.
            whole_number(size, "n, on a graph that may have cycles,", 1, MAX_SEARCHED)
        return cls(Spreads(graph, size, uniform, fit))

    @property
    def method(self) -> str:
        return "urns" if isinstance(self.job, Urns) else "spread"

    def settings(self) -> dict[str, Any]:
        """All that the law of a trial depends on."""
        job = self.job
        uniform = isinstance(job, Spreads) and job.uniform
        return {
            **{"model": "snapshot", "topology": fingerprint(job.graph), "n": job.n},
            **{"method": self.method, "uniform": uniform},
        }

    def result(self, plan: Plan, run: Run) -> Snapshot:
        job, distance = self.job, self.job.estimate(run.tally)
        counts, mean, error = histogram(job.sample(run.tally)), distance.mean, distance.error
        how = "drawn from the urns" if isinstance(job, Urns) else "spread vertex by vertex"
        notes = [f"{run.trials:,} trials, seed {plan.seed}, {how}.", *run_notes(plan, run, error)]
        if isinstance(job.graph, ErdosRenyi):
            notes.append("Each trial draws a new graph, and a source in its largest component.")
        if isinstance(job, Spreads) and isinstance(job.graph, FiniteGraph):
            where = "uniform on the component of " * job.uniform
            notes.append(f"The source is {where}{job.graph.center!r}.")
            notes += job.graph.notes
        if isinstance(job.graph, Topology) and _needs_a_fixed_source(job.graph):
            notes.append(
                f"The source is {job.graph.center!r}. Another vertex may give another law."
            )
        if not _is_tree(job.graph):
            notes.append("With cycles, the centre depends on the order of a breadth-first search.")
        if unfinished := run.trials - sum(counts):
            notes.append(
                f"In {unfinished:,} trials the source's component had fewer than n vertices. "
                "The figures are conditioned on reaching n."
            )
        return Snapshot(
            *(job.graph, job.n, self.method, run.trials, plan.seed, run.partial, counts),
            *(unfinished, mean, error, tuple(notes), run.seconds, run.releases),
        )


def _needs_a_fixed_source(graph: Topology | FiniteGraph | ErdosRenyi) -> bool:
    """On an infinite graph, a uniform source has a meaning only if all vertices are alike."""
    if not isinstance(graph, Topology) or isinstance(graph, Symmetric):
        return False
    return not (graph.knows_every_class and len(graph.vertex_classes) == 1)


def _is_tree(graph: Any) -> bool:
    if isinstance(graph, FiniteGraph):
        return graph.is_tree
    return isinstance(graph, RegularTree) or graph == Lattice(1)
