"""The rumor centre of a list of infected vertices, with a confidence radius where one is proved."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ...theory import Evidence, InputError, RegularTree, Topology
from ...theory.exact.decimals import Scalar
from ..core.digits import Value
from ..core.results import Table, TabularResult, some
from ..core.runner import read_seed
from ..inputs.graphs import as_graph, as_network
from ..inputs.spellings import GraphLike
from ..networks.finite import FiniteGraph
from ..rumor.centrality import rumor_centrality
from ..rumor.distance_law import distance_law
from .infected_files import Graph, read_infected
from .kept_rows import Keep

MODEL = (
    "Model: from one source, the rumor crosses each edge after an exponential wait, and the "
    "infected are seen once, all of them and without error."
)
_LONGEST_RADIUS = 20  # Its coverage exceeds the highest level that can be asked for.


@dataclass(frozen=True, repr=False)
class RumorCenter(TabularResult):
    """The result of `locate` on a list of infected vertices."""

    network: Graph
    estimate: Any
    """The vertex of greatest rumor centrality R, or one of the `ties`."""
    ties: tuple[Any, ...]
    log_centrality: dict[Any, float] = field(hash=False)
    """log R, from the highest down. These are doubles; the `ties` are compared exactly."""
    radius: int | None
    """The source is within this of the estimate, with probability `coverage`."""
    coverage: Value | None
    level: float
    top: int
    notes: tuple[str, ...]
    evidence: Evidence = Evidence.VERIFIED

    @property
    def ranking(self) -> list[Any]:
        return list(islice(self.log_centrality, self.top))

    def tables(self) -> list[Table]:
        radius = "none" if self.radius is None else f"{self.radius}, which covers {self.coverage}"
        known = Evidence.UNDECIDED if self.radius is None else self.evidence
        rows = [
            ("rumor centre", self.evidence, repr(self.estimate)),
            (f"{100 * self.level:.10g}% confidence radius", known, radius),
        ]
        logs = self.log_centrality
        ranked = [
            (i, repr(v), f"{logs[v] - logs[self.estimate]:z.3f}")
            for i, v in enumerate(self.ranking, 1)
        ]
        title = f"Source on {self.network}, from {len(logs):,} infected vertices"
        header = ("rank", "vertex", "log(R / the centre's R)")
        return [
            Table(title, ("quantity", "known", "value"), rows, self.notes),
            Table("Ranking by rumor centrality R (doubles, not certified)", header, ranked),
        ]

    def _frame_data(self) -> dict[str, list[object]]:
        logs = self.log_centrality
        return {"vertex": list(logs), "log_centrality": list(logs.values())}

    def _data(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "top"} | {
            "estimate": str(self.estimate),
            "ranking": [str(v) for v in self.ranking],
            "ties": [str(v) for v in self.ties],
            "log_centrality": {str(v): log for v, log in self.log_centrality.items()},
            "stop_time": None,
        }


def rumor_center(
    network: GraphLike,
    infected: Any,
    header: bool | None,
    keep: Keep,
    level: float,
    top: int,
    seed: Scalar,
) -> RumorCenter:
    """Find the rumor centre of the infected. The arguments are those of `locate`."""
    rng = np.random.default_rng(read_seed(seed))
    if not isinstance(graph := as_graph(network), Topology):
        graph = as_network(graph, None, "locating a source")
    mask = getattr(infected, "dtype", None) == np.dtype(bool)
    if mask or isinstance(infected, Mapping) or not isinstance(infected, Path | Iterable):
        raise InputError("the infected must be a file, or a collection of just those vertices")
    if isinstance(infected, str | Path):
        listed, input_notes = read_infected(Path(infected), graph, header, keep)
    elif keep.conditions:
        raise InputError("--keep picks the rows of a table, and the infected are no file")
    else:
        listed, input_notes = infected, []
    found = rumor_centrality(graph, listed)
    estimate = found.centers[rng.integers(len(found.centers))]
    ranked = [estimate, *found.centers, *sorted(found.values, key=lambda v: -found.values[v])]
    notes, radius, coverage = [MODEL], None, None
    if len(found.centers) > 1:
        notes.append(f"The estimate is drawn at random from a tie: {some(found.centers)}.")
    if not found.is_tree:
        notes.append("The infected part has cycles, so each R is that of a breadth-first tree.")
    if isinstance(degree := _regular_degree(graph, list(found.values)), str):
        notes.append(f"The distance law gives no radius here, since {degree}.")
    else:
        law = distance_law(degree, len(found.values), _LONGEST_RADIUS, 15)
        radius = next(d for d, p in enumerate(law.cdf) if float(p) >= level)
        coverage = distance_law(degree, len(found.values), radius, 6).cdf[radius]
        notes.append(
            f"The radius is from the distance law at degree {degree}, which is exact here."
        )
    return RumorCenter(
        network=graph,
        estimate=estimate,
        ties=found.centers,
        log_centrality={v: found.values[v] for v in ranked},
        radius=radius,
        coverage=coverage,
        level=level,
        top=min(top, len(found.values)),
        notes=(*notes, *input_notes, *getattr(graph, "notes", ())),
    )


def _regular_degree(graph: Graph, infected: list[Any]) -> int | str:
    """The degree, if the rumor has so far spread as on a regular tree; or else why it has not."""
    if isinstance(graph, RegularTree):
        return graph.degree
    if not isinstance(graph, FiniteGraph):
        return "the graph is not a regular tree"
    tree = graph.around(infected[0])
    degrees = tree.adjacency.stop - tree.adjacency.start
    inner = set(degrees[tree.component].tolist()) - {1}
    if not tree.is_tree:
        return "the network has cycles"
    if len(inner) != 1 or min(inner) < 3:
        return "the tree's inner vertices do not share one degree of 3 or more"
    if degrees[list(map(graph.number, infected))].min() == 1:
        return "the rumor has reached a leaf"
    return min(inner)
