"""Stopping times from Sridhar and Poor's theory: Section 8's t_n, and the optimal cost's limit."""

from typing import Any

import sympy as sp

from .channels.base import Channel
from .errors import InputError, quoted
from .exact.balls import floor, sign
from .exact.decimals import Scalar
from .exact.formula import number
from .exact.implicit import Supremum
from .exact.inputs import whole_number
from .topologies.base import Topology
from .topologies.lattice import Lattice
from .topologies.parametric import MAX_SEPARATION, Parametric, numeric


def error_level(alpha: Scalar) -> Any:
    """Read alpha, the bound on the mean error from any source, as an exact positive number."""
    level = number(alpha, "alpha")
    if sign(level) <= 0:
        raise InputError(f"alpha must be positive, not {quoted(alpha)}")
    return level


def t_n(topology: Topology, channel: Channel, n: Scalar, alpha: Scalar = "0.1") -> int:
    """Compute t_n, the time around which Section 8 bounds the MSPRT's stopping time.

    On a tree it is F1(log(n^2/alpha) / C). On a lattice, with K = (log n)^(1/l), it is the larger
    of F1(log(2 K |N(K)| / alpha) / C) and F_vu(log(2 n^2 / alpha) / C) at any offset beyond K.
    These are the definitions of Sections 8.2 and 8.3.

    Parameters
    ----------
    topology
        A regular tree or a lattice.
    channel
        A channel whose parameters are numbers.
    n
        The number of candidates, from 2.
    alpha
        The mean error that the MSPRT allows.

    Returns
    -------
    int
        The exact value.

    Examples
    --------
    >>> from cascadelab.theory import Gaussian, RegularTree
    >>> t_n(RegularTree(3), Gaussian(0, 1), 1000)
    8
    """
    return t_at_log_n(topology, channel, sp.log(whole_number(n, "n", 2)), error_level(alpha))


def t_at_log_n(topology: Topology, channel: Channel, log_n: Any, alpha: Any) -> int:
    """t_n from an exact formula for log n, so that n may be too large to write down."""
    if channel.symbols:
        raise InputError("t_n needs numbers for the channel's parameters")
    if not isinstance(topology, Parametric):
        raise InputError(
            f"Section 8 defines t_n on regular trees and lattices, and not on {topology}"
        )
    log_ratio = 2 * log_n - sp.log(alpha)
    if not isinstance(topology, Lattice):
        return topology.F1(log_ratio / channel.C)
    l = numeric(topology.dimension)
    K = log_n ** sp.Rational(1, l)
    near = topology.F1(sp.log(2 * K * topology.ball(floor(K)) / alpha) / channel.C)
    z, d = (sp.log(2) + log_ratio) / channel.C, floor(K) + 1
    if 2 * topology.F(z) < d:  # The two balls are still disjoint, so f_vu = f.
        return max(near, topology.F(z))
    if d > MAX_SEPARATION:
        raise InputError(f"with so weak a channel, t_n needs K below {MAX_SEPARATION:,}; lower n")
    # The slowest offset is the shortest and most even. In any two axes the balls are squares in
    # x + y and x - y, so at a fixed a + b they overlap most where a - b is least.
    return max(near, topology.F_vu([(d + axis) // l for axis in range(l)])(z))


def limiting_constant(topology: Topology, channel: Channel) -> Any:
    """The limit of the Bayes and minimax values divided by (log n)^(1/(l+1)).

    The topology's balls must grow like t^l. The limit is the leading coefficient of
    the t at which f(t) = kappa log n. Here 1 / kappa is the largest (s KL - psi(s)) / (1 + s/l)
    for s between 0 and 1. docs/bounds.md has the proof.

    >>> from cascadelab.theory import Gaussian
    >>> limiting_constant(Lattice(2), Gaussian(0, 1)).evalf(6)
    1.63507
    """
    lead, u, s = topology.f.lead, sp.Dummy("u", real=True), sp.Dummy("s", real=True)
    l = lead.degree - 1
    # In u = s / (1 + s/l) the ratio is concave.
    ratio = u * channel.kl_10 - (1 - u / l) * channel.finite_psi(s).xreplace({s: u / (1 - u / l)})
    best = Supremum(sp.Lambda(u, ratio), sp.Lambda(u, l / (l + 1) - u))
    return (best * lead.coefficient) ** (-1 / lead.degree)
