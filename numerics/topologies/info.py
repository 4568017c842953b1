"""The result of `info`: what was read from a network file."""

import math
from dataclasses import dataclass
from os.path import isfile
from pathlib import Path
from typing import Any

from ...theory.evidence import Evidence
from ..core.results import Result, Table
from ..network_files.read_graph import read_network
from ..network_files.table_options import Columns, TableOptions, options_of, with_options
from ..networks.finite import FiniteGraph

_SHOWN_LABELS = 4
_LABEL_LENGTH = 40


@dataclass(frozen=True, repr=False)
class Info(Result):
    """The counts of the simple undirected graph. `notes` says what was merged or ignored."""

    name: str
    vertices: int
    edges: int
    components: int
    largest_component: int
    labels: tuple[str, ...]
    """A few labels, to show how the vertices are spelt."""
    notes: tuple[str, ...]
    evidence: Evidence = Evidence.VERIFIED

    def tables(self) -> list[Table]:
        keys = ("vertices", "edges", "components", "largest_component")
        rows = [(key.replace("_", " "), self.evidence, f"{getattr(self, key):,}") for key in keys]
        notes = [f"Labels include {', '.join(map(repr, self.labels))}.", *self.notes]
        title = f"{self.name}, as a simple undirected graph"
        return [Table(title, ("count", "known", "value"), rows, notes)]

    def _data(self) -> dict[str, Any]:
        return dict(vars(self))


def info(
    network: Any,
    *,
    layout: str | None = None,
    columns: Columns | None = None,
    header: bool | None = None,
    missing: str | None = None,
) -> Info:
    """Count a network's vertices, edges and components.

    Parameters
    ----------
    network
        A file, or a graph from Python.
    layout, columns, header, missing
        How to read a table, as for `read_graph`.

    Returns
    -------
    Info
        The counts, and notes on how the file was read.

    Examples
    --------
    >>> import networkx as nx
    >>> info(nx.petersen_graph()).edges
    15
    """
    network = with_options(network, TableOptions.read(layout, columns, header, missing))
    if isinstance(network, str | Path) and isfile(network):
        network = read_network(Path(network), options_of(network))
    if not isinstance(network, FiniteGraph):
        from ..inputs.graphs import as_network

        network = as_network(network, None, "info")
    sizes, labels = network.component_sizes, network.vertices
    step = math.ceil(len(labels) / _SHOWN_LABELS)
    return Info(
        name=network.name,
        vertices=len(labels),
        edges=network.edge_count,
        components=len(sizes),
        largest_component=int(sizes[0]),
        labels=tuple(str(v)[:_LABEL_LENGTH] for v in labels[::step]),
        notes=network.notes,
    )
