"""Topologies and channels as they are typed: tree:3, testing:0.5,0.1."""

from __future__ import annotations

import difflib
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
    return _build(spelling, "topology", _TOPOLOGIES)


def as_channel(spelling: theory.Channel | str) -> theory.Channel:
    """The channel that a spelling such as "testing:0.5,0.1" or "gaussian:0,mu" names."""
    if isinstance(spelling, theory.Channel):
        return spelling
    return _build(spelling, "channel", _CHANNELS)


def _build(spelling: str, what: str, kinds: dict[str, tuple[str, str]]) -> Any:
    name, _, rest = str(spelling).partition(":")
    name = name.strip().lower()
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
    return getattr(theory, constructor)(*arguments)
