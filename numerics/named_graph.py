"""What the readers of GML, GraphML, GEXF, Pajek and JSON share."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..theory.errors import InputError, quoted
from .files import visible
from .finite import DIRECTED, WEIGHTED, FiniteGraph


def assembled(
    path: Path,
    name: str,
    names: Mapping[str, Any],
    edges: Sequence[tuple[Any, Any]],
    directed: bool,
    weighted: bool,
) -> FiniteGraph:
    """Vertices go by their names if those tell them apart, and otherwise by their ids."""
    index = {v: i for i, v in enumerate(names)}
    try:
        ends = np.array([index[end] for edge in edges for end in edge], np.int64).reshape(-1, 2)
    except KeyError as error:
        end = quoted(error.args[0])
        raise InputError(f"an edge of {quoted(path)} ends at {end}, which it never lists") from None
    ids = list(names)
    labels = [visible(str(text or v)) for v, text in names.items()]
    notes = [DIRECTED] * directed + [WEIGHTED] * weighted
    if len(set(labels)) < len(labels):
        labels = ids
        notes.append("Some vertices share a name, so all go by their ids.")
    # An id also finds its vertex, unless it could be mistaken for another's name.
    renamed = {v: label for v, label in zip(ids, labels, strict=True) if v != label}
    aliases = renamed if renamed.keys().isdisjoint(labels) else None
    return FiniteGraph.listed(name, labels, ends, notes, aliases)


def malformed(path: Path, kind: str, cause: object) -> InputError:
    reason = "it is nested too deep" if isinstance(cause, RecursionError) else str(cause)
    return InputError(f"{quoted(path)} is not valid {kind}: {repr(reason[:200])[1:-1]}")
