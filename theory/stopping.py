"""The time t_n after which the proofs of Section 8 bound the MSPRT's tail."""

from typing import Any

import sympy as sp
from sympy.utilities.iterables import ordered_partitions

from .balls import floor, sign
from .channel import Channel
from .errors import InputError, quoted
from .formula import number
from .inputs import Scalar, whole_number
from .lattice import Lattice
from .topology import MAX_SEPARATION, Topology, numeric


def error_level(alpha: Scalar) -> Any:
    """The bound alpha on the worst-case expected error."""
    level = number(alpha, "alpha")
    if sign(level) <= 0:
        raise InputError(f"alpha must be positive, not {quoted(alpha)}")
    return level


def t_n(topology: Topology, channel: Channel, n: Scalar, alpha: Scalar = "0.1") -> int:
    """The exact integer t_n: of Section 8.2 on a tree, and of Section 8.3 on a lattice.

    On a tree it is F1(log(n^2/alpha) / C). On a lattice, with K = (log n)^(1/l), it is the larger
    of F1(log(2 K |N(K)| / alpha) / C) and F_vu(log(2 n^2 / alpha) / C) at any offset beyond K.
    """
    n, alpha = whole_number(n, "n", 2), error_level(alpha)
    if channel.symbols:
        raise InputError("t_n needs numbers for the channel's parameters")
    log_ratio = 2 * sp.log(n) - sp.log(alpha)
    if not isinstance(topology, Lattice):
        return topology.F1(log_ratio / channel.C)
    l = numeric(topology.dimension)
    K = sp.log(n) ** sp.Rational(1, l)
    near = topology.F1(sp.log(2 * K * topology.ball(floor(K)) / alpha) / channel.C)
    z, d = (sp.log(2) + log_ratio) / channel.C, floor(K) + 1
    if 2 * topology.F(z) < d:  # The two balls are still disjoint, so f_vu = f.
        return max(near, topology.F(z))
    if d > MAX_SEPARATION:
        raise InputError(f"with so weak a channel, t_n needs K below {MAX_SEPARATION:,}; lower n")
    # f_vu grows with each coordinate of the offset, so the slowest is among the shortest.
    offsets = (sides for m in range(1, min(l, d) + 1) for sides in ordered_partitions(d, m))
    return max(near, *(topology.F_vu(sides)(z) for sides in offsets))
