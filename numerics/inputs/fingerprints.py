"""Fingerprints, by which a sweep's file identifies the inputs of each stored point.

No finite part of an infinite graph identifies it, so a fingerprint covers the graph's definition.
Where that is the user's code, it covers the code and every value that the code can reach. Equal
graphs may get different fingerprints, which only costs a rerun. Unequal ones must never share one.
"""

import dis
import hashlib
import re
import secrets
from collections.abc import Iterator
from functools import cached_property
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

import numpy as np
import sympy as sp

from ...theory import (
    Cartesian,
    Channel,
    ConeTree,
    FreeProduct,
    Hyperbolic,
    ImplicitGraph,
    PeriodicGraph,
    SmallGraph,
    Strong,
    Topology,
)
from ...theory.topologies.groups import _Group
from ...theory.topologies.parametric import Parametric
from ..networks.adjacency import Adjacency
from ..networks.explored_graph import Atlas
from ..networks.finite import FiniteGraph
from ..networks.random_graphs import Ensemble, RandomGraph

UNIDENTIFIED = "unidentified:"
"""Starts the fingerprint of code that may read data from outside Python. It matches no other."""

_PROBED_VERTICES = 1000
# What these libraries compute depends on its arguments alone, so a name identifies it.
_PLAIN_LIBRARIES = re.compile(
    r"_?(abc|bisect|blake2|builtins|cascadelab|c?math|collections|copy|copyreg|dataclasses|decimal"
    r"|enum|flint|fractions|functools|hashlib|heapq|itertools|mpmath|networkx|numbers|numpy|operator"
    r"|random|re|scipy|string|struct|sympy|types|typing|zlib)(\..*)?"
)
# These are the exceptions. They read a file, or look up a name that the code does not show.
_OUTSIDE = re.compile(
    r"open\w*|load\w*|\w{0,2}read(_\w+|lines?)?|fromfile|genfromtxt|memmap|input|eval|exec|globals|__import__"
)
_SEARCH_STATE = ("budget", "_counts", "_seconds_spent")


def network_fingerprint(graph: FiniteGraph) -> str:
    """A checksum of all the edges, and of the centre."""
    return _of_arrays(graph.adjacency, graph.component[0])


def topology_fingerprint(graph: Topology) -> str:
    """A tree's or a lattice's spelling, or else a checksum of the graph's definition."""
    if isinstance(graph, Parametric) and _is_built_in(graph):
        return str(graph)
    # The vertices near the centre also tell apart code that draws unseeded random numbers.
    return definition_fingerprint(graph, probe(graph)[0])


def ensemble_fingerprint(graph: Ensemble) -> str:
    """A spelling such as "er:100,5", or else a checksum of the code that draws the graphs."""
    if not isinstance(graph, RandomGraph):
        return str(graph) if _is_built_in(graph) else definition_fingerprint(graph)
    if not graph.is_reproducible:  # Something other than its code and the seed decides the draws.
        return _unidentified()
    # The pilots also tell apart two releases of a library whose model has changed.
    pilots = [(len(pilot.vertices), pilot.numbered_edges.tobytes()) for pilot in graph.pilots]
    return definition_fingerprint(type(graph), graph.function, pilots)


def channel_fingerprint(channel: Channel) -> str:
    """The channel's spelling where that fixes it, and otherwise a checksum of its definition."""
    if _is_built_in(channel) and not _scipy_laws(channel):
        return str(channel)
    return definition_fingerprint(channel)


def _scipy_laws(channel: Channel) -> tuple[object, ...]:
    """The two distributions of a pair. Its text may not fix them, as with two histograms."""
    return getattr(channel, "laws", ())


def probe(graph: Topology) -> tuple[str, list[int]]:
    """A checksum of the first 1,000 vertices, and the sizes of the balls that lie among them.

    The checksum was release 0.1.0's whole fingerprint, so it must not change.
    """
    atlas, balls, ball = Atlas(graph), [], 1
    for v in range(_PROBED_VERTICES):
        if v == len(atlas.vertices):
            break
        atlas.expand(v)
        if v + 1 == ball:
            balls.append(ball)
            ball = len(atlas.vertices)
    return _of_arrays(atlas.adjacency, 0), balls


def _of_arrays(adjacency: Adjacency, center: int) -> str:
    start, stop, target = adjacency
    arrays = (stop - start, target, np.int64(center))
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:32]


def definition_fingerprint(*values: object) -> str:
    """A checksum of these values, with their code and everything that the code can reach."""
    try:
        return "definition:" + _Reader().digest(values)
    except (_Unreadable, RecursionError):
        return _unidentified()


def _unidentified() -> str:
    return UNIDENTIFIED + secrets.token_hex(16)


def _is_built_in(value: object) -> bool:
    return type(value).__module__.startswith("cascadelab.")


def _is_plain(module: str | None) -> bool:
    return bool(_PLAIN_LIBRARIES.fullmatch(module or ""))


def _definition(graph: Topology) -> object:
    """What fixes a built-in topology, apart from its class and its centre."""
    match graph:
        case Parametric() | Hyperbolic() | _Group():
            return str(graph)
        case SmallGraph():
            return {v: graph.neighbors(v) for v in graph.vertices}
        case PeriodicGraph():
            return graph.labels, graph.numbered_edges
        case ConeTree():
            return graph._children
        case Cartesian() | Strong() | FreeProduct():
            return graph.factors
        case ImplicitGraph():
            return graph._neighbors, graph._distance
    return _lasting_state(graph, vars(graph))


def _lasting_state(value: object, state: dict[str, object]) -> dict[str, object]:
    """The attributes that define the value, without those that only cache earlier work."""
    return {
        name: attribute
        for name, attribute in state.items()
        if not isinstance(getattr(type(value), name, None), cached_property)
        and not (isinstance(value, Topology) and name in _SEARCH_STATE)
        and not (_is_distribution(value) and name == "_random_state")
    }


def _is_distribution(value: object) -> bool:
    """Whether it is from scipy.stats. Its default generator is no part of its law."""
    return any(base.__module__.startswith("scipy.stats") for base in type(value).__mro__)


class _Unreadable(Exception):
    """The value may depend on a file, a connection or compiled code."""


class _Reader:
    """Computes a checksum of a value and all that it refers to. Every process gets the same."""

    def __init__(self) -> None:
        self._read: dict[int, tuple[object, str]] = {}
        """Digests by id. Each value is kept alive, so that no other gets its id."""

    def digest(self, value: object) -> str:
        if type(value) is int:
            return hex(value)
        if value is None or value is ... or type(value) in (bool, float, complex, str):
            return ascii(value)
        if type(value) is bytes:
            return hashlib.sha256(value).hexdigest()
        if id(value) not in self._read:
            # While its parts are being read, a number stands for the value, in case of a cycle.
            self._read[id(value)] = value, f"cycle {len(self._read)}"
            parts = [self.digest(part) for part in self._parts(value)]
            self._read[id(value)] = value, hashlib.sha256(ascii(parts).encode()).hexdigest()
        return self._read[id(value)][1]

    def _parts(self, value: Any) -> list[object]:
        kind = type(value)
        if kind in (tuple, list):
            return [kind.__name__, *value]
        if kind is dict:
            return ["dict", *value, *value.values()]
        if kind in (set, frozenset):  # Their order differs from one process to the next.
            return [kind.__name__, *sorted(map(self.digest, value))]
        match value:
            case Topology() if _is_built_in(value):
                return [kind.__name__, value.center, _definition(value)]
            case Channel() if _is_built_in(value):
                return [kind.__name__, str(value), *_scipy_laws(value)]
            case sp.Basic():
                return ["formula", sp.srepr(value)]
            case FunctionType():
                return _function_parts(value)
            case CodeType():
                return _code_parts(value)
            case type():
                return _class_parts(value)
            case MethodType():
                return ["method", value.__func__, value.__self__]
            case property():
                return ["property", value.fget]
            case cached_property():
                return ["property", value.func]
            case classmethod() | staticmethod():
                return [kind.__name__, value.__func__]
            case ModuleType() if _is_plain(value.__name__):
                return ["module", value.__name__]
            case ModuleType():
                return ["module", {k: v for k, v in vars(value).items() if not k.startswith("__")}]
            case BuiltinFunctionType() if isinstance(value.__self__, ModuleType):
                if not _is_plain(value.__module__) or _OUTSIDE.fullmatch(value.__name__):
                    raise _Unreadable
                return ["function", value.__name__, value.__self__]
        if hasattr(value, "cache_info") and hasattr(value, "__wrapped__"):  # functools.cache
            return ["cached", value.__wrapped__]
        return _object_parts(value)


def _function_parts(function: FunctionType) -> list[object]:
    try:
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:  # A variable that it encloses has no value yet.
        raise _Unreadable from None
    bound = [function.__defaults__, function.__kwdefaults__]
    if _is_plain(module := function.__globals__.get("__name__")):
        if _OUTSIDE.fullmatch(function.__name__):
            raise _Unreadable
        return ["function", module, function.__qualname__, enclosed, bound]
    names = sorted(set(_names(function.__code__)))
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    return ["function", function.__code__, used, enclosed, bound, vars(function)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _code_parts(code: CodeType) -> list[object]:
    imported = [step.argval for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME"]
    if any(map(_OUTSIDE.fullmatch, code.co_names)) or not all(map(_is_plain, imported)):
        raise _Unreadable
    body = [code.co_code, code.co_exceptiontable, code.co_consts, code.co_names]
    return ["code", *body, code.co_varnames, code.co_argcount, code.co_kwonlyargcount]


def _class_parts(kind: type) -> list[object]:
    if _is_plain(kind.__module__):
        return ["class", kind.__module__, kind.__qualname__]
    if any(isinstance(member, MethodDescriptorType) for member in vars(kind).values()):
        raise _Unreadable  # The class is compiled, so its code cannot be read.
    members = {
        name: member
        for name, member in vars(kind).items()
        if name not in ("_abc_impl", "__repr__")
        and (not name.startswith("__") or isinstance(member, FunctionType))
    }
    return ["class", kind.__qualname__, kind.__bases__, members]


def _object_parts(value: Any) -> list[object]:
    """What pickle would need in order to rebuild the value."""
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:  # Each class refuses in its own way.
        raise _Unreadable from None
    if isinstance(recipe, str):  # It is known by a name alone, as NumPy's functions are.
        if not _is_plain(getattr(value, "__module__", type(value).__module__)):
            raise _Unreadable
        return ["named", type(value), recipe]
    parts: list[object] = ["object"]
    for part in recipe:
        if isinstance(part, dict):
            part = _lasting_state(value, part)
        parts.append(list(part) if isinstance(part, Iterator) else part)
    return parts
