"""Topologies and channels as they are typed: tree:3, testing:0.5,0.1."""

from __future__ import annotations

import difflib
import os
from importlib import import_module
from pathlib import Path
from typing import Any

from .. import theory
from ..theory.errors import InputError, quoted

_TOPOLOGIES = {"tree": ("RegularTree", "K"), "lattice": ("Lattice", "L")}
_CHANNELS = {
    "testing": ("NoisyTesting", "P,EPS"),
    "bernoulli": ("Bernoulli", "P0,P1"),
    "gaussian": ("Gaussian", "MU0,MU1[,SIGMA]"),
    "poisson": ("Poisson", "L0,L1"),
    "exponential": ("Exponential", "RATE0,RATE1"),
    "discrete": ("Discrete", "P,P,...:P,P,..."),
}


def as_topology(spelling: theory.Topology | str) -> theory.Topology:
    """The topology that a spelling such as "tree:3" or "lattice:l" names."""
    if isinstance(spelling, theory.Topology):
        return spelling
    if not isinstance(spelling, str) or _kind(spelling) == "er" or os.path.isfile(spelling):
        raise InputError(
            f"{quoted(spelling)} has no formulas, so only simulate, snapshot and sweep take it"
        )
    return _build(spelling, "topology", _TOPOLOGIES)


def spelled_graph(spelling: str | Path) -> Any:
    """The same for a simulation, which also takes "er:2000,5" and the name of an edge list."""
    if (
        isinstance(spelling, Path)
        or (":" not in spelling and "." in spelling)
        or os.path.isfile(spelling)
    ):
        from .edge_list import read_edge_list

        return read_edge_list(Path(spelling))
    return _build(spelling, "topology", _TOPOLOGIES | {"er": ("ErdosRenyi", "N,DEGREE")})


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
