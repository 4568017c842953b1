"""From text such as "tree:3 x lattice:1", or a file's name, to a topology or a channel.

Nothing here runs the user's code, so the text may come from a claims file or any other data.
"""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Hashable, Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union, cast

from ... import theory
from ...theory.errors import InputError, quoted
from ..files.unpacking import content_suffix
from ..network_files.table_options import TableOptions, options_of
from .registry import CHANNELS, TOPOLOGIES

if TYPE_CHECKING:  # They import NumPy, which the formulas for a topology do not need.
    from ..networks.finite import FiniteGraph
    from ..networks.random_graphs import Ensemble

Graph: TypeAlias = Union["theory.Topology", "FiniteGraph", "Ensemble"]
"""Anything that can be simulated: an infinite topology, a finite network or a random graph."""
GraphLike: TypeAlias = Graph | str | Path | Iterable[Any]
"""The same, or a spelling, a file, a networkx graph, a sparse matrix or a list of edges."""
ChannelLike: TypeAlias = Union["theory.Channel", str, Sequence[object]]
"""A channel, a spelling, or a pair of frozen scipy.stats distributions."""

MAX_LENGTH, MAX_NESTING = 1000, 10
NET_FILES = (".arc", ".cgd", ".pgr", ".cif")  # The net reader explains why it refuses CIF.
OBJECT_IN_FILE = re.compile(r"(?P<file>.+\.py):(?P<name>[^\W\d]\w*)", re.IGNORECASE)
"""FILE.py:NAME, which only the command line accepts."""
# The sign of each product of graphs, from the one that binds most loosely to the tightest.
_PRODUCTS = {
    "Cartesian": r"\s+[xX]\s+|\s*[\u00d7\u25a1]\s*",
    "Strong": r"\s+(?i:strong)\s+|\s*\u22a0\s*",
    "FreeProduct": r"\s*\*\s*(?=\(?\w+:)|\s+\*\s+",
}


def as_topology(
    spelling: GraphLike,
    *,
    net: str | None = None,
    vertex: Hashable | None = None,
    budget: theory.Budget | None = None,
) -> theory.Topology:
    """Build the infinite graph that a spelling or a file describes.

    Parameters
    ----------
    spelling
        Text such as "tree:3" or "net:kagome x lattice:1", a file of nets, or a topology itself.
    net
        The record to read, from a file that holds several nets.
    vertex
        The centre.
    budget
        The memory and time that searches of the graph may take.

    Returns
    -------
    Topology
        A finite or random graph is refused, since it has no formulas.

    Examples
    --------
    >>> as_topology("tree:3").ball.integer_at(2)
    10
    """
    graph = as_subject(spelling, net, vertex, budget)
    if not isinstance(graph, theory.Topology):
        raise InputError(
            f"{graph} is finite or random, and so has no formulas for this; "
            "analyze, simulate and snapshot take it"
        )
    return graph


def as_subject(
    given: GraphLike,
    net: str | None = None,
    vertex: Hashable | None = None,
    budget: theory.Budget | None = None,
) -> Graph:
    """Like `as_topology`, but the graph may also be finite or random."""
    if isinstance(given, str | Path):
        given = _spelled_graph(given, net)
    elif net is not None:
        raise _not_a_net_file(given)
    if not isinstance(given, theory.Topology) or isinstance(given, theory.SmallGraph):
        graph = _finite_or_random(given)
        return graph if vertex is None else graph.around(vertex)
    topology = given if budget is None else given.within(budget)
    return topology if vertex is None else topology.around(as_vertex(topology, vertex))


def as_vertex(graph: theory.Topology, value: object) -> Hashable:
    """The vertex that the user means. Text such as "2,0,1" stands for that tuple."""
    if isinstance(value, str) and not isinstance(graph.center, str) and len(value) <= MAX_LENGTH:
        text = value
        try:
            value = ast.literal_eval(text.strip())
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            label, *cell = text.split(",")
            if cell and all(re.fullmatch(r"\s*-?[0-9]+\s*", a) for a in cell):
                value = (label.strip(), *map(int, cell))
    return graph.vertex(value)


def as_channel(spelling: ChannelLike) -> theory.Channel:
    """Build the channel that a spelling describes.

    Parameters
    ----------
    spelling
        Text such as "testing:0.5,0.1" or "gaussian:0,mu", a channel itself, or a pair (Q0, Q1) of
        frozen scipy.stats distributions.

    Returns
    -------
    Channel

    Examples
    --------
    >>> as_channel("gaussian:0,2").kl_10
    2
    """
    if isinstance(spelling, theory.Channel):
        return spelling
    if isinstance(spelling, str):
        _refuse_code(spelling)
        return cast("theory.Channel", CHANNELS.build(spelling))
    if isinstance(spelling, tuple | list) and len(spelling) == 2:
        from ...theory.channels.pairs import channel_of_pair

        return channel_of_pair(*spelling)
    raise InputError(
        f"{quoted(spelling)} is not a channel; use a spelling such as gaussian:0,1, a Channel, "
        "or a pair (Q0, Q1) of frozen scipy.stats distributions"
    )


def is_distribution_pair(values: Sequence[object]) -> bool:
    """Whether these are two scipy.stats distributions, which make one channel and not two."""
    return len(values) == 2 and all(hasattr(each, "rvs") for each in values)


def is_built_in_name(text: object) -> bool:
    """Whether this is text that describes a graph by spellings alone, and reads no file.

    Such text always means the same graph, so what is known about the graph may be cached under it.

    >>> is_built_in_name("(tree:3 x cycle:4) x net:kagome"), is_built_in_name("tree:3 x mine.cgd")
    (True, False)
    """
    # A subclass of str carries options for a file.
    return type(text) is str and len(text) <= MAX_LENGTH and _has_only_names(text, depth=0)


def _has_only_names(text: str, depth: int) -> bool:
    if depth > MAX_NESTING or os.path.isfile(text):
        return False
    if parts := _split(text.strip())[1]:
        return all(_has_only_names(part, depth + 1) for part in parts)
    return not _is_file_name(text.strip()) and TOPOLOGIES.find(text) is not None


def _spelled_graph(spelling: str | Path, net: str | None) -> Graph:
    if isinstance(spelling, str) and len(spelling) > MAX_LENGTH:
        raise InputError(f"a topology's spelling may have {MAX_LENGTH:,} characters at most")
    if net is not None and not any(suffix in str(spelling).lower() for suffix in NET_FILES):
        raise _not_a_net_file(spelling)
    return _read(spelling, net, options_of(spelling), depth=0)


def _read(spelling: str | Path, net: str | None, options: TableOptions, depth: int) -> Graph:
    if depth > MAX_NESTING:
        raise InputError(f"a topology may be nested {MAX_NESTING} deep at most")
    if isinstance(spelling, str) and not os.path.isfile(spelling):
        spelling = spelling.strip()
        product, parts = _split(spelling)
        if parts:
            factors = [_read(part, net, options, depth + 1) for part in parts]
            return factors[0] if product is None else _product(product, factors)
        if not _is_file_name(spelling):
            _refuse_code(spelling)
            if depth == 0:
                options.refuse(spelling)
            return cast("Graph", TOPOLOGIES.build(spelling))
    if content_suffix(Path(spelling)) in NET_FILES:
        from ..net_files.read_nets import read_net

        return read_net(Path(spelling), net)
    from ..network_files.read_graph import read_network

    return read_network(Path(spelling), options)


def _is_file_name(text: str) -> bool:
    """A name with a dot and no colon counts even if the file is missing, so the error says so."""
    return os.path.isfile(text) or ("." in text and ":" not in text)


def _split(text: str) -> tuple[str | None, list[str]]:
    """The outermost product and its factors.

    Text in brackets has no product and one factor, and a single name has neither.
    """
    outside = _outside_brackets(text)
    for product, sign in _PRODUCTS.items():
        if signs := [found for found in re.finditer(sign, text) if outside[found.start()]]:
            starts = [0] + [found.end() for found in signs]
            stops = [found.start() for found in signs] + [len(text)]
            return product, [text[start:stop] for start, stop in zip(starts, stops, strict=True)]
    if text.startswith("(") and text.endswith(")") and not any(outside):
        return None, [text[1:-1]]
    return None, []


def _outside_brackets(text: str) -> list[bool]:
    depth, outside = 0, []
    for letter in text:
        if letter == "(":
            depth += 1
        outside.append(depth == 0)
        if letter == ")":
            depth -= 1
    return outside


def _product(kind: str, graphs: list[Graph]) -> theory.Topology:
    factors = [_as_factor(graph) for graph in graphs]
    if kind == "Strong":
        return reduce(theory.Strong, factors)
    return getattr(theory, kind)(*factors)


def _as_factor(graph: Graph) -> theory.Topology:
    if isinstance(graph, theory.Topology):
        return graph
    from ..networks.finite import FiniteGraph

    if not isinstance(graph, FiniteGraph):
        raise InputError(f"{graph} is a random graph, so it cannot be a factor of a product")
    # The loop at each vertex keeps an isolated one in the list.
    edges = [(v, w) for v in graph.vertices for w in [v, *graph.neighbors(v)]]
    return theory.SmallGraph(edges, graph.name)


def _finite_or_random(given: object) -> FiniteGraph | Ensemble:
    from ..networks.finite import FiniteGraph
    from ..networks.random_graphs import Ensemble

    if isinstance(given, FiniteGraph):
        return given
    if isinstance(given, Ensemble):
        return given.for_new_run()
    if isinstance(given, theory.SmallGraph):
        edges = {frozenset((v, w)) for v in given.vertices for w in given.neighbors(v)}
        return FiniteGraph(edges, str(given))
    if callable(given) and not isinstance(given, Iterable):
        raise InputError(
            "a function or a class is not a graph; use RandomGraph(function) if it draws graphs, "
            "or ImplicitGraph(center, function) if it lists a vertex's neighbours"
        )
    return FiniteGraph(given)


def _not_a_net_file(given: object) -> InputError:
    return InputError(f"--net picks a record of an .arc, .cgd or .pgr file, not of {quoted(given)}")


def _refuse_code(text: str) -> None:
    if OBJECT_IN_FILE.fullmatch(text.strip()):
        raise InputError(
            f"{quoted(text)} names Python code, which is loaded only when it is a whole argument "
            "on the command line; in Python, pass the object itself"
        )
