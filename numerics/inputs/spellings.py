"""Topologies and channels as they are typed: tree:3, testing:0.5,0.1."""

from __future__ import annotations

import ast
import difflib
import os
import re
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from ... import theory
from ...theory.errors import InputError, quoted
from ..files.unpacking import content_suffix
from ..network_files.table_options import TableOptions, options_of

MAX_LENGTH, MAX_NESTING = 1000, 10
_TOPOLOGIES = {
    "tree": ("RegularTree", "K"),
    "lattice": ("Lattice", "L"),
    "net": ("net", "NAME"),
    "hyperbolic": ("Hyperbolic", "P,Q"),
    "biregular": ("biregular_tree", "A,B"),
    "group": ("group", "NAME"),
    "complete": ("complete_graph", "N"),
    "cycle": ("cycle_graph", "N"),
    "path": ("path_graph", "N"),
}
# From the loosest to the tightest.
_PRODUCTS = {
    "Cartesian": r"\s+[xX]\s+|\s*[\u00d7\u25a1]\s*",
    "Strong": r"\s+(?i:strong)\s+|\s*\u22a0\s*",
    "FreeProduct": r"\s*\*\s*(?=\(?\w+:)|\s+\*\s+",
}
NET_FILES = (".arc", ".cgd", ".pgr", ".cif")  # The net reader explains why it refuses CIF.
_CHANNELS = {
    "testing": ("NoisyTesting", "P,EPS"),
    "bernoulli": ("Bernoulli", "P0,P1"),
    "gaussian": ("Gaussian", "MU0,MU1[,SIGMA]"),
    "poisson": ("Poisson", "L0,L1"),
    "exponential": ("Exponential", "RATE0,RATE1"),
    "discrete": ("Discrete", "P,P,...:P,P,..."),
}


def as_topology(
    spelling: theory.Topology | str | Path,
    *,
    net: str | None = None,
    vertex: Any = None,
    budget: theory.Budget | None = None,
) -> theory.Topology:
    """The topology that a spelling such as "tree:3", "net:kagome x lattice:1" or a file names.

    `net` picks a record of a file, `vertex` is the centre, and `budget` limits the searches.
    """
    graph = as_subject(spelling, net, vertex, budget)
    if not isinstance(graph, theory.Topology):
        raise InputError(
            f"{graph} is finite or random, and so has no formulas for this; "
            "analyze, simulate and snapshot take it"
        )
    return graph


def as_subject(
    spelling: Any, net: str | None = None, vertex: Any = None, budget: theory.Budget | None = None
) -> Any:
    """The same, or a finite or random graph. Only those load the compiled searches."""
    graph = spelled_graph(spelling, net) if isinstance(spelling, str | Path) else spelling
    if not isinstance(graph, theory.Topology) or isinstance(graph, theory.SmallGraph):
        from .graphs import as_graph

        return as_graph(graph, vertex)
    graph = graph if budget is None else graph.within(budget)
    return graph if vertex is None else graph.around(as_vertex(graph, vertex))


def as_vertex(graph: theory.Topology, value: Any) -> Any:
    """Text such as "2,0,1" stands for that tuple."""
    if isinstance(value, str) and not isinstance(graph.center, str) and len(value) <= MAX_LENGTH:
        try:
            value = ast.literal_eval(value.strip())
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            label, *cell = value.split(",")
            if cell and all(re.fullmatch(r"\s*-?[0-9]+\s*", a) for a in cell):
                value = (label.strip(), *map(int, cell))
    return graph.vertex(value)


def spelled_graph(spelling: str | Path, net: str | None = None) -> Any:
    """Whatever a spelling or a file's name stands for, as it comes."""
    if isinstance(spelling, str) and len(spelling) > MAX_LENGTH:
        raise InputError(f"a topology's spelling may have {MAX_LENGTH:,} characters at most")
    if net is not None and not any(suffix in str(spelling).lower() for suffix in NET_FILES):
        raise InputError(
            f"--net picks a record of an .arc, .cgd or .pgr file, not of {quoted(spelling)}"
        )
    return _read(spelling, net, options_of(spelling), 0)


def _read(spelling: str | Path, net: str | None, options: TableOptions, depth: int) -> Any:
    if depth > MAX_NESTING:
        raise InputError(f"a topology may be nested {MAX_NESTING} deep at most")
    if isinstance(spelling, str) and not os.path.isfile(spelling):
        spelling = spelling.strip()
        outside = _outside_brackets(spelling)
        for product, sign in _PRODUCTS.items():
            if cuts := [m for m in re.finditer(sign, spelling) if outside[m.start()]]:
                ends = [0, *(end for cut in cuts for end in cut.span()), len(spelling)]
                parts = (spelling[a:b] for a, b in zip(ends[::2], ends[1::2], strict=True))
                return _product(product, [_read(part, net, options, depth + 1) for part in parts])
        if spelling[:1] + spelling[-1:] == "()" and not any(outside):
            return _read(spelling[1:-1], net, options, depth + 1)
        if not os.path.isfile(spelling) and (":" in spelling or "." not in spelling):
            if depth == 0:
                options.refuse(spelling)
            return _build(spelling, "topology", _TOPOLOGIES | {"er": ("ErdosRenyi", "N,DEGREE")})
    if content_suffix(Path(spelling)) in NET_FILES:
        from ..net_files.read_nets import read_net

        return read_net(Path(spelling), net)
    from ..network_files.read_graph import read_network

    return read_network(Path(spelling), options)


def _outside_brackets(text: str) -> list[bool]:
    depth, outside = 0, []
    for letter in text:
        depth += letter == "("
        outside.append(depth == 0)
        depth -= letter == ")"
    return outside


def _product(kind: str, factors: list[Any]) -> theory.Topology:
    for i, factor in enumerate(factors):
        if not isinstance(factor, theory.Topology):
            if not hasattr(factor, "vertices"):
                raise InputError(f"{factor} is a law and not one graph, so it cannot be a factor")
            edges = [(v, w) for v in factor.vertices for w in [v, *factor.neighbors(v)]]
            factors[i] = theory.SmallGraph(edges, factor.name)
    if kind == "Strong":
        return reduce(theory.Strong, factors)
    return getattr(theory, kind)(*factors)


def as_channel(spelling: theory.Channel | str) -> theory.Channel:
    """The channel that a spelling such as "testing:0.5,0.1" or "gaussian:0,mu" names."""
    if isinstance(spelling, theory.Channel):
        return spelling
    return _build(spelling, "channel", _CHANNELS)


def _kind(spelling: str) -> str:
    return str(spelling).partition(":")[0].strip().lower()


def _build(spelling: str, what: str, kinds: dict[str, tuple[str, str]]) -> Any:
    name, rest = _kind(spelling), str(spelling).partition(":")[2]
    if name not in kinds:
        close = difflib.get_close_matches(name, kinds, n=1)
        forms = " or ".join(f"{kind}:{kinds[kind][1]}" for kind in close or kinds)
        raise InputError(f"unknown {what} {quoted(spelling)}; use {forms}")
    constructor, form = kinds[name]
    if ":" in form:
        arguments = [law.split(",") for law in rest.split(":")]
        fits = len(arguments) == 2
    else:
        arguments = rest.split(",") if rest.strip() else []
        fits = form.partition("[")[0].count(",") < len(arguments) <= form.count(",") + 1
    if not fits:
        raise InputError(f"{quoted(spelling)} does not have the form {name}:{form}")
    home = import_module(".graphs", __package__) if name == "er" else theory
    return getattr(home, constructor)(*arguments)
