"""Saving a periodic graph's certificate, and checking a saved one."""

import json
import operator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from ...theory import Evidence, InputError, PeriodicGraph, Topology
from ...theory.errors import quoted
from ...theory.nets.checker import Certificate, Rejected, check
from ...theory.series.rational import RationalSeries
from ..core.results import Result, Table, brief, sides
from ..files.output import Output
from ..files.text import read_text
from ..inputs.spellings import NET_FILES, as_topology, as_vertex

FORMAT, VERSION = "cascadelab growth certificate", 1
MAX_MEGABYTES = 500
_TERMS = 10


@dataclass(frozen=True, repr=False)
class Checked(Result):
    """What the certificate in `file` proves. `topology` is the graph it was compared with."""

    file: Path
    certificate: Certificate
    series: RationalSeries
    topology: PeriodicGraph | None
    evidence: Evidence = Evidence.PROVED

    def tables(self) -> list[Table]:
        proof = self.certificate
        rows = [
            ("spheres", self.evidence, ", ".join(map(str, self.series.coefficients(_TERMS)))),
            ("their series", self.evidence, brief(self.series.expr)),
        ]
        roots = " and ".join(f"vertex {v} of cell {tuple(c)}" for v, *c in proof.roots.tolist())
        notes = [
            f"Around {roots}, numbered from 0, with {len(proof.edges):,} edges in a cell.",
            f"Its edges are those of {self.topology}."
            if self.topology
            else "To confirm which graph that is, give the topology too.",
            f"The check covered {len(proof.cones):,} cones and {len(proof.table):,} distances.",
        ]
        return [
            Table(f"Certificate {quoted(self.file)}", ("quantity", "known", "value"), rows, notes)
        ]

    def _data(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "topology": self.topology,
            "evidence": self.evidence,
            "roots": self.certificate.roots.tolist(),
            "sphere": self.series.coefficients(_TERMS),
            "generating_function": sides(self.series),
        }


def prove(
    topology: Topology | str, file: str | Path, *, beside: Any = None, force: bool = False
) -> Checked:
    """Save a certificate that proves a periodic graph's growth.

    Parameters
    ----------
    topology
        A periodic graph, or its spelling.
    file
        A new file, or an earlier certificate that has not been changed since.
    beside
        A second root. The spheres are then those around the centre and this vertex.
    force
        Replace the file whatever it holds.

    Returns
    -------
    Checked
        The certificate, and the series of the spheres that it proves.

    Examples
    --------
    >>> prove("net:kagome", "kagome.json").sphere[:5]
    [1, 4, 8, 14, 18]
    """
    graph = _periodic(topology)
    if Path(file).suffix.lower() in NET_FILES:  # It may be the very file that holds the net.
        raise InputError(f"{quoted(file)} is a name for a file of nets; end it in .json instead")
    output = Output("prove", file, force=force, inputs=[topology])
    others = [] if beside is None else [as_vertex(graph, beside)]
    certificate, series = graph.proved(graph.center, *others)
    parts = {key: np.asarray(value).tolist() for key, value in vars(certificate).items()}
    document = {"format": FORMAT, "version": VERSION, **(sides(series) or {}), **parts}
    output.write(json.dumps(document, separators=(",", ":")) + "\n")
    return Checked(Path(file), certificate, series, graph)


def recheck(file: str | Path, topology: Topology | str | None = None) -> Checked:
    """Check a saved certificate, without repeating the search that found it.

    Parameters
    ----------
    file
        A certificate that `prove` wrote.
    topology
        If given, also check that the certificate is for this periodic graph.

    Returns
    -------
    Checked
        The certificate, and the series of the spheres that it proves.

    Examples
    --------
    >>> saved = prove("net:square", "square.json")
    >>> print(recheck(saved.file, "net:square").evidence)
    proved
    """
    certificate, claimed = _read(Path(file))
    series = RationalSeries(*check(certificate))
    if sides(series) != claimed:
        raise Rejected("the certificate is rejected: it proves another series than it states")
    graph = None if topology is None else _periodic(topology)
    if graph and certificate.edges.tolist() != graph.numbered_edges:
        raise Rejected(f"the certificate is rejected: its edges are not those listed for {graph}")
    return Checked(Path(file), certificate, series, graph)


def _read(file: Path) -> tuple[Certificate, dict[str, Any]]:
    """Read a certificate and the series that it states. `check` validates its arrays later."""
    text = read_text(file, MAX_MEGABYTES)
    try:
        document = json.loads(text)
        if (version := (document["format"], document["version"])) == (FORMAT, VERSION):
            parts: Any = {part.name: np.array(document[part.name]) for part in fields(Certificate)}
            certificate = Certificate(**parts | {"scale": operator.index(document["scale"])})
            return certificate, {side: document[side] for side in ("numerator", "denominator")}
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InputError(f"{quoted(file)} is not a whole certificate from `prove`") from None
    raise InputError(
        f"{quoted(file)} has the format {quoted(version)}, which this release cannot read"
    )


def _periodic(topology: Topology | str) -> PeriodicGraph:
    if not isinstance(graph := as_topology(topology), PeriodicGraph):
        raise InputError(
            f"certificates are for periodic graphs, such as net:kagome, and not {graph}"
        )
    return graph
