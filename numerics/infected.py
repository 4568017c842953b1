"""The rumor centre of a list of infected vertices, with a confidence radius where one is proved."""

import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..theory import Evidence, InputError, RegularTree, Topology
from ..theory.errors import quoted
from ..theory.inputs import Scalar, whole_number
from .centrality import rumor_centrality
from .delimited import Sheet, has_data, named
from .files import read_text, visible
from .finite import FiniteGraph
from .graphs import as_graph, as_network
from .report import Result, Table, some
from .rumor_report import distance_law
from .runner import MAX_SEED
from .signal_table import MAX_MEGABYTES, VERTEX, column
from .spellings import as_vertex

MODEL = (
    "Model: from one source, the rumor crosses each edge after an exponential wait, and the "
    "infected are seen once, all of them and without error."
)
_LONGEST_RADIUS = 20  # Its coverage is beyond every level that is allowed.
_STATUS = "(is)?infected|status|state|value|result|positive|recovered"


@dataclass(frozen=True, repr=False)
class RumorCenter(Result):
    network: Any
    estimate: Any
    """The vertex of greatest rumor centrality R, or one of the `ties`."""
    ties: tuple[Any, ...]
    log_centrality: dict[Any, float] = field(hash=False)
    """log R, from the highest down. These are doubles; the `ties` are compared exactly."""
    radius: int | None
    """The source is within this of the estimate, with probability `coverage`."""
    coverage: Any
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

    def _data(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "top"} | {
            "estimate": str(self.estimate),
            **{key: list(map(str, getattr(self, key))) for key in ("ranking", "ties")},
            "log_centrality": {str(v): log for v, log in self.log_centrality.items()},
            "stop_time": None,
        }


def rumor_center(network: Any, infected: Any, level: float, top: int, seed: Scalar) -> RumorCenter:
    rng = np.random.default_rng(whole_number(seed, "the seed", 0, MAX_SEED))
    if not isinstance(graph := as_graph(network), Topology):
        graph = as_network(graph, None, "locating a source")
    listed = _read(Path(infected), graph) if isinstance(infected, str | Path) else infected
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
        *(graph, estimate, found.centers, {v: found.values[v] for v in ranked}),
        *(radius, coverage, level, min(top, len(found.values))),
        (*notes, *getattr(graph, "notes", ())),
    )


def _regular_degree(graph: Any, infected: list[Any]) -> int | str:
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


def _read(path: Path, graph: Any) -> list[Any]:
    """One label on each line, or all on one line, or a table with a column of vertices."""
    text = read_text(path, MAX_MEGABYTES)
    sheet = Sheet(path, text, _vertex_column)
    if sheet.columns and _vertex(graph, sheet.header[sheet.columns[0]]) is None:
        cells = [cell.lower() for cell in sheet.header]
        if status := [i for i in named(cells, _STATUS) if i != sheet.columns[0]]:
            raise InputError(
                f"{quoted(path)} has the column {quoted(sheet.header[status[0]])}, so not every "
                "row may be infected; list the infected vertices alone"
            )
        if len(cells) > 1:
            labels = sheet.read(sheet.header_line, sheet.columns)[sheet.columns[0]]
            return _vertices(path, graph, enumerate(labels, sheet.header_line + 1))
        text = "\n" * sheet.header_line + "".join(text.split("\n", sheet.header_line)[-1:])
    rows = [(k, line) for k, line in enumerate(text.split("\n"), 1) if line.strip(" \t,;|")]
    if len(rows) == 1 and _vertex(graph, rows[0][1]) is None:
        rows = [(rows[0][0], cell) for cell in sheet.cells(rows[0][1])]
    return _vertices(path, graph, rows)


def _vertex_column(cells: list[str]) -> list[int] | None:
    found = column(cells, (*VERTEX, "infected(vertex|vertices|nodes?)?"))
    return None if found is None else [found]


def _vertices(path: Path, graph: Any, rows: Any) -> list[Any]:
    found = []
    for number, label in rows:
        if (vertex := _vertex(graph, label)) is not None:
            found.append(vertex)
        elif has_data(label):
            finite = isinstance(graph, FiniteGraph)
            cause = graph.lacks(label) if finite else f"{quoted(label)} is not a vertex of {graph}"
            raise InputError(f"row {number} of {quoted(path)} names an unknown vertex: {cause}")
    return found


def _vertex(graph: Any, label: str) -> Any:
    bare = visible(re.sub(r'^"(.*)"$', r"\1", label.strip(" \t,;|")).replace('""', '"'))
    if isinstance(graph, FiniteGraph):
        found = next((i for i in map(graph.find, (label, bare)) if i >= 0), None)
        return None if found is None else graph.vertices[found]
    try:
        return as_vertex(graph, bare)
    except InputError:
        return None
