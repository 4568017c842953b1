"""Draws of log L for a user's own densities."""

import math
from functools import cache

import numpy as np
import sympy as sp
from flint import arb

from ...theory import Densities, Undecided
from ...theory.channels.base import Formula
from ...theory.channels.density_closed_forms import Kernel
from ...theory.channels.density_integrals import Integrated
from ...theory.exact.balls import to_float
from ...theory.exact.precision import working_precision
from ...theory.exact.quadrature import resolved
from ..core.arrays import Floats
from .draws import FiniteLaw, fill_normal
from .sums import OneByOne, Sampler

_MOST_CELLS = 60_000
_TOLERANCE = 1e-5
_BITS = 400
_FIRST_WIDTH, _FIRST_CELLS = 1 / 16, 96  # The first cells run from u = -6 to u = 6.
_OFFSET = 0.0123  # Keeps the cells' ends off round numbers, where a density may be 0/0.
_NARROWEST = 1e-9
_LARGEST_MASS, _LARGEST_ROUGHNESS = 1e-3, 3e-7  # A cell with more of either is halved.
_NEGLIGIBLE_MASS = 1e-25


def density_sampler(channel: Densities) -> Sampler:
    """Exact draws where the densities have a closed form, and draws from a table otherwise."""
    moments = channel.moments
    return KernelSampler(moments) if isinstance(moments, Kernel) else _Cells(channel, moments)


class KernelSampler(OneByOne):
    """Exact draws of log L = c + a A(y) + b B(y), for normal, gamma-type and beta laws."""

    def __init__(self, kernel: Kernel) -> None:
        self.family, p = kernel.family, kernel.power
        c, a, b = (v - u for u, v in zip(kernel.before, kernel.after, strict=True))
        self.laws = []
        # The laws are standardised in exact arithmetic, where nothing cancels.
        for _, first, second in (kernel.before, kernel.after):
            if self.family == "normal":  # y = mean + deviation * z
                mean, deviation = -first / (2 * second), (-2 * second) ** (-sp.S.Half)
                slope = (a + 2 * b * mean) * deviation
                law = (c + a * mean + b * mean**2, slope, b * deviation**2, 0, 0)
            elif self.family == "gamma":  # y^p = G / rate
                law = (c - a / p * sp.log(-second), a / p, -b / second, (first + 1) / p, 0)
            else:
                law = (c, a, b, first + 1, second + 1)
            self.laws.append([to_float(sp.sympify(x, strict=True)) for x in law])

    def _draw(self, rng: np.random.Generator, affected: bool, size: int) -> Floats:
        c, a, b, shape, other_shape = self.laws[affected]
        if self.family == "normal":
            fill_normal(rng, 0.0, 1.0, z := np.empty(size))
            return c + z * (a + b * z)
        log_g = _log_gamma(rng, shape, size)
        if self.family == "gamma":
            return c + a * log_g + b * np.exp(log_g)
        log_h = _log_gamma(rng, other_shape, size)
        return c + a * log_g + b * log_h - (a + b) * np.logaddexp(log_g, log_h)


def _log_gamma(rng: np.random.Generator, shape: float, size: int) -> Floats:
    """The logarithms of gamma draws. The draws themselves underflow if the shape is small."""
    return np.log(rng.standard_gamma(shape + 1, size)) - rng.standard_exponential(size) / shape


class _Cells(OneByOne):
    """The support is cut into small cells. Within one, log L is uniform around its true mean."""

    caveat = (
        "These densities are sampled from a fine table, which is checked to hold both "
        f"KL divergences to {_TOLERANCE:g} of their size. It is not exact."
    )

    def __init__(self, channel: Densities, pair: Integrated) -> None:
        scale = math.sqrt(min(to_float(channel.bhattacharyya), 1))
        cells = np.array([cell for piece in pair.pieces for cell in _cut(pair, piece, scale)])
        logs, self.widths = cells[:, :, 2], np.abs(cells[:, 2, 2] - cells[:, 0, 2])
        self.laws, self.means = [], []
        for affected, divergence in enumerate((-channel.kl_01, channel.kl_10)):
            weights = cells[:, :, affected] + 1e-300
            masses = weights.sum(axis=1)
            means = (weights * logs).sum(axis=1) / masses
            expected = to_float(divergence) if resolved(divergence).is_finite is not False else None
            error = abs(masses @ means / masses.sum() / expected - 1) if expected else 0
            if not max(abs(masses.sum() - 1), error) < _TOLERANCE:
                raise Undecided("no accurate table of these densities was found to sample from")
            self.laws.append(FiniteLaw(np.arange(len(cells), dtype=np.uint16), masses))
            self.means.append(means)

    def _draw(self, rng: np.random.Generator, affected: bool, size: int) -> Floats:
        self.laws[affected].fill(rng, cell := np.empty(size, np.uint16))
        return self.means[affected][cell] + self.widths[cell] * (rng.random(size) - 0.5)


def _cut(pair: Integrated, piece: Formula, scale: float) -> list[Floats]:
    """Cut one piece of the support into cells on which the densities and log L are nearly linear.

    A cell has a row for each of its ends and its middle. The row holds Simpson's weight under Q0,
    that under Q1, and log L.
    """

    @cache
    def at(u: float) -> tuple[float, float, float]:
        with working_precision(_BITS):
            q0, q1, _, derivative = pair.at(piece, arb(u).sinh())
            derivative *= arb(u).cosh()
            values = float(q0 * derivative), float(q1 * derivative), float((q1 / q0).log())
        return values if all(map(math.isfinite, values)) else (0.0, 0.0, 0.0)

    cells = []
    open_cells = [
        (i * _FIRST_WIDTH + _OFFSET, _FIRST_WIDTH) for i in range(-_FIRST_CELLS, _FIRST_CELLS)
    ]
    while open_cells:
        if at.cache_info().currsize * len(pair.pieces) > 2 * _MOST_CELLS:
            raise Undecided("these densities are too irregular to sample")
        u, width = open_cells.pop()
        cell = np.array([at(round(u + width * share, 14)) for share in (0, 0.5, 1)])
        bend = np.abs(cell[0] - 2 * cell[1] + cell[2])
        cell[:, :2] *= np.array([[1], [4], [1]]) * width / 6
        mass, size = cell[:, :2].sum(), max(scale, abs(cell[1, 2]))
        spread = min(np.ptp(cell[:, 2]) / size, 2)
        rough = width * bend[:2].sum() + mass * (min(bend[2] / size, 2) + spread**3)
        if width > _NARROWEST and (mass > _LARGEST_MASS or rough > _LARGEST_ROUGHNESS):
            open_cells += [(u, width / 2), (u + width / 2, width / 2)]
        elif mass > _NEGLIGIBLE_MASS:
            cells.append(cell)
    return cells
