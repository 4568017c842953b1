"""The rumor centre of a list of infected vertices, with a confidence radius where one is proved."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..theory import Evidence, InputError, RegularTree, Topology
from ..theory.errors import quoted
from ..theory.inputs import Scalar
from .centrality import rumor_centrality
from .delimited import Sheet, has_data, named
from .files import read_text, visible
from .finite import FiniteGraph
from .graphs import as_graph, as_network
from .report import Result, Table, some
from .rumor_report import distance_law
from .runner import read_seed
from .signal_table import MAX_MEGABYTES, VERTEX, columns
from .spellings import as_vertex

MODEL = (
    "Model: from one source, the rumor crosses each edge after an exponential wait, and the "
    "infected are seen once, all of them and without error."
)
_LONGEST_RADIUS = 20  # Its coverage is beyond every level that is allowed.
_NAMES = (*VERTEX[:-1], f"{VERTEX[-1]}|infected|x")
_STATUS = "(is)?(infected|sick)|.*status|state|value|result|outcome|test|positive|recovered"
_HEALTHY = {"0", "no", "n", "false", "negative", "neg", "-", "healthy", "susceptible"}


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
    rng = np.random.default_rng(read_seed(seed))
    if not isinstance(graph := as_graph(network), Topology):
        graph = as_network(graph, None, "locating a source")
    mask = getattr(infected, "dtype", None) == np.dtype(bool)
    if mask or isinstance(infected, Mapping) or not isinstance(infected, Path | Iterable):
        raise InputError("the infected must be a file, or a collection of just those vertices")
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
    sheet = Sheet(path, text, partial(columns, wanted=(_NAMES,)))
    if sheet.columns and _vertex(graph, sheet.header[sheet.columns[0]]) is None:
        if sheet.width > 1:
            cells = sheet.read(sheet.header_line, range(sheet.width))
            for i, name in enumerate(sheet.header):
                words = {cell.strip().lower() for cell in cells[i]} - {""}
                status = named([name.lower()], _STATUS) or (len(words) < 4 and words & _HEALTHY)
                if status and name and i != sheet.columns[0]:
                    raise InputError(
                        f"{quoted(path)} has the column {quoted(name)}, so not every row may be "
                        "infected; list the infected vertices alone"
                    )
            return _vertices(path, graph, enumerate(cells[sheet.columns[0]], sheet.header_line + 1))
        text = "\n" * sheet.header_line + "".join(text.split("\n", sheet.header_line)[-1:])
    rows = [(k, line) for k, line in enumerate(text.split("\n"), 1) if has_data(line)]
    if len(rows) == 1 and _vertex(graph, rows[0][1]) is None:
        number, line = rows[0]
        rows = [(number, cell) for cell in Sheet(path, line, lambda _: None).cells(line)]
    return _vertices(path, graph, rows)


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
