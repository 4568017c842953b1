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
from ..core.estimates import histogram, share_of
from ..core.memory import workers_that_fit
from ..core.releases import Releases
from ..core.results import Table, TabularResult, plus_minus, proportion, short
from ..core.runner import Plan, Run, read_seed, run_notes, run_trials
from ..geometry.kinds import kind_of
from ..inputs.graphs import as_graph
from ..inputs.spellings import Graph, GraphLike, as_vertex
from ..networks.explored_graph import Atlas
from ..networks.finite import FiniteGraph
from ..networks.random_graphs import Ensemble
from .estimators import GraphFunction, SourceEstimator, read_source_estimator
from .spreading import infect
from .trials import Spreads, Urns

MAX_SEARCHED = 200_000


@dataclass(frozen=True, repr=False)
class Snapshot(TabularResult):
    """How far an estimator's answers were from the source. `to_frame` gives the law."""

    topology: Graph
    n: int
    estimator: str
    """A built-in estimator's name, or "function:NAME" for the user's own."""
    title: str
    """What was measured, for a heading."""
    method: str
    trials: int
    seed: int
    partial: bool
    counts: tuple[int, ...]
    """How many answers were 0, 1, ... steps from the source."""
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
        known = f"{self.evidence}, partial" if self.partial else self.evidence
        title = f"{self.title} on {self.topology}, n = {short(self.n)} ({known})"
        mean = f"Mean distance {plus_minus(self.mean_distance, self.se_distance)}."
        return [Table(title, ("d", "trials", "P(= d)", "P(<= d)"), rows, (mean, *self.notes))]

    def _data(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "title"}

    def _frame_data(self) -> list[dict[str, float | None]]:
        finished = sum(self.counts)
        shares = [share_of(count, finished) for count in self.counts]
        return [
            {"distance": d, "trials": self.counts[d], "probability": share.mean, "se": share.error}
            for d, share in enumerate(shares)
        ]


def snapshot(
    topology: GraphLike,
    n: Scalar,
    *,
    estimator: str | GraphFunction = "rumor",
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
    """Spread a rumor to n vertices, and measure how far an estimate of its source is from it.

    Parameters
    ----------
    topology
        The graph, as for `simulate`.
    n
        The number of infected vertices.
    estimator
        "rumor" for the rumor centre, "jordan" for the Jordan centre, or your own function from the
        infected networkx graph to one of its vertices. That graph lists its vertices in a random
        order. They keep their labels on a fixed network, and are 0, ..., n - 1 on any other graph.
    method
        "urns" draws the rumor centre's distance on a regular tree directly, and is the default
        there. "spread" infects one vertex at a time.
    source
        On a finite graph, "uniform" on the largest component, which is the default, or "center".
        On an infinite graph the source is the centre, and "uniform" needs all vertices to be alike.
    vertex
        A fixed source, by its label.
    trials, se, seed, workers, scheduler, progress
        As for `simulate`. Here `se` refers to the mean distance.

    Returns
    -------
    Snapshot
        The number of trials at each distance, and the mean distance with its standard error.

    Examples
    --------
    >>> snapshot([(1, 2), (2, 3)], 3, estimator="jordan", vertex=1, trials=10).counts
    (0, 10)
    """
    plan = Plan.read(trials, seed, se, workers, scheduler, progress)
    study = SnapshotStudy.read(
        topology, n, estimator=estimator, method=method, source=source, vertex=vertex
    )
    return study.result(plan, run_trials(study.job, plan))


def spread(
    topology: GraphLike, n: Scalar, *, vertex: Hashable | None = None, seed: Scalar = 0
) -> list[Hashable]:
    """List the first n vertices of one rumor, in the order of their infection.

    Parameters
    ----------
    topology
        A fixed graph, finite or infinite.
    n
        The number of vertices to infect.
    vertex
        The source. The default is the graph's centre.
    seed
        The same seed gives the same rumor.

    Returns
    -------
    list
        The vertices' labels, starting with the source.

    Examples
    --------
    >>> spread([("a", "b"), ("b", "c"), ("c", "d")], 3, vertex="d")
    ['d', 'c', 'b']
    """
    graph = as_graph(topology)
    rng = np.random.default_rng(read_seed(seed))
    if isinstance(graph, Ensemble):
        raise InputError(f"{graph} is a random graph; use `snapshot`, or pass a fixed graph")
    if isinstance(graph, FiniteGraph):
        size, labels = whole_number(n, "n", 1, len(graph.vertices)), graph.vertices
        source = graph.component[0] if vertex is None else graph.number(vertex)
        order = infect(graph.adjacency, source, size, rng)
    else:
        size, atlas = whole_number(n, "n", 1, MAX_LISTED_VERTICES), Atlas(graph)
        source = 0 if vertex is None else atlas.number(as_vertex(graph, vertex))
        order = infect(atlas, source, size, rng)
        labels = atlas.vertices
    if len(order) < size:
        raise InputError(f"the source's component has {len(order):,} vertices, fewer than {size:,}")
    return [labels[v] for v in order.tolist()]


@dataclass(frozen=True)
class SnapshotStudy:
    """The checked inputs of `snapshot`."""

    job: Urns | Spreads
    estimator: SourceEstimator

    @classmethod
    def read(
        cls,
        topology: GraphLike,
        n: Scalar,
        *,
        estimator: str | GraphFunction = "rumor",
        method: str | None = None,
        source: str | None = None,
        vertex: Hashable | None = None,
    ) -> "SnapshotStudy":
        graph = as_graph(topology, vertex)
        chosen = read_source_estimator(estimator)
        usual = "urns" if isinstance(graph, RegularTree) and chosen.has_urns else "spread"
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
            if not isinstance(graph, RegularTree):
                raise InputError(f"the urns describe regular trees only, and not {graph}")
            if not chosen.has_urns:
                raise InputError(f"the urns describe the rumor centre only, and not {chosen.title}")
            return cls(Urns(graph, size), chosen)
        if isinstance(graph, Ensemble):
            if not graph.size_may_vary:
                whole_number(size, f"n on {graph}", 1, graph.size)
            fit = workers_that_fit(graph.bytes_needed, graph.size, "a number of vertices")
        else:
            if isinstance(graph, FiniteGraph):
                whole_number(size, "n in the source's component", 1, len(graph.component))
            fit = workers_that_fit(lambda n: chosen.bytes_per_vertex * n, size)
        if not _is_tree(graph):  # With cycles, a centre may cost a search from each vertex.
            whole_number(size, "n, on a graph that may have cycles,", 1, MAX_SEARCHED)
        return cls(Spreads(graph, size, uniform, fit, chosen), chosen)

    @property
    def method(self) -> str:
        return "urns" if isinstance(self.job, Urns) else "spread"

    def settings(self) -> dict[str, Any]:
        """All that the law of a trial depends on."""
        job = self.job
        uniform = isinstance(job, Spreads) and job.uniform
        return {
            "model": "snapshot",
            "topology": kind_of(job.graph).fingerprint(),
            "n": job.n,
            "method": self.method,
            "uniform": uniform,
            **self.estimator.settings(),
        }

    def result(self, plan: Plan, run: Run) -> Snapshot:
        job, distance = self.job, self.job.estimate(run.tally)
        counts, mean, error = histogram(job.sample(run.tally)), distance.mean, distance.error
        how = "drawn from the urns" if isinstance(job, Urns) else "spread vertex by vertex"
        notes = [f"{run.trials:,} trials, seed {plan.seed}, {how}.", *run_notes(plan, run, error)]
        if isinstance(job.graph, Ensemble):
            notes.append("Each trial draws a new graph, and a source in its largest component.")
            notes += job.graph.notes
        if isinstance(job, Spreads) and isinstance(job.graph, FiniteGraph):
            where = "uniform on the component of " if job.uniform else ""
            notes.append(f"The source is {where}{job.graph.center!r}.")
            notes += job.graph.notes
        if isinstance(job.graph, Topology) and _needs_a_fixed_source(job.graph):
            notes.append(
                f"The source is {job.graph.center!r}. Another vertex may give another law."
            )
        notes += self.estimator.notes(on_tree=_is_tree(job.graph))
        if unfinished := run.trials - sum(counts):
            notes.append(
                f"In {unfinished:,} trials the source's component had fewer than n vertices. "
                "The figures are conditioned on reaching n."
            )
        return Snapshot(
            topology=job.graph,
            n=job.n,
            estimator=self.estimator.name,
            title=f"Distance from the source to {self.estimator.title}",
            method=self.method,
            trials=run.trials,
            seed=plan.seed,
            partial=run.partial,
            counts=counts,
            unfinished=unfinished,
            mean_distance=mean,
            se_distance=error,
            notes=tuple(notes),
            seconds=run.seconds,
            releases=run.releases,
        )


def _needs_a_fixed_source(graph: Graph) -> bool:
    """On an infinite graph, a uniform source has a meaning only if all vertices are alike."""
    if not isinstance(graph, Topology) or isinstance(graph, Symmetric):
        return False
    return not (graph.knows_every_class and len(graph.vertex_classes) == 1)


def _is_tree(graph: Graph) -> bool:
    if isinstance(graph, FiniteGraph):
        return graph.is_tree
    return isinstance(graph, RegularTree) or graph == Lattice(1)
