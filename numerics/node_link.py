"""A network from node-link JSON."""

import re
from pathlib import Path

from ..theory.errors import InputError, quoted
from .finite import FiniteGraph


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(\{\s*"|\[\s*[\[{"])', text))


def read_node_link(path: Path, text: str, name: str) -> FiniteGraph:
    raise InputError(f"{quoted(path)} is JSON; give an edge list, GraphML or GML")
