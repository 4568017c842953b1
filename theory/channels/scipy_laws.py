"""One scipy.stats distribution: its checks, its name, its exact parameters and its log density."""

from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from ..errors import InputError, quoted
from .base import Formula, parameter

Frozen: TypeAlias = Any
"""A frozen scipy.stats distribution. SciPy exports no type for these."""
Doubles: TypeAlias = NDArray[np.floating]

_LARGEST_DENOMINATOR = 10**4
_MOST_SHOWN_VALUES = 6
_LARGEST_DRAW = 2.0**62
_NEGLIGIBLE_CHANCE = 1e-7


class Law:
    """Q0 or Q1, as the user gave it."""

    def __init__(self, frozen: Frozen, label: str) -> None:
        if isinstance(frozen, stats.rv_continuous | stats.rv_discrete):
            if frozen.numargs:
                raise InputError(
                    f"{label} needs its parameters: write {frozen.name}({frozen.shapes})"
                )
            frozen = frozen()
        kind: Any = getattr(frozen, "dist", None)
        if not isinstance(kind, stats.rv_continuous | stats.rv_discrete):
            raise InputError(
                f"{label} must be a frozen scipy.stats distribution of one variable, such as "
                f"stats.norm(0, 1), not {quoted(frozen)}"
            )
        self.frozen, self.label = frozen, label
        self.is_discrete = isinstance(kind, stats.rv_discrete)
        self.family = str(kind.name) if type(getattr(stats, kind.name, None)) is type(kind) else ""
        """SciPy's name for the family, or "" for one that the user has defined."""
        shapes = kind.shapes.replace(",", " ").split() if kind.shapes else []
        placement = {"loc": 0} if self.is_discrete else {"loc": 0, "scale": 1}
        given = dict(zip([*shapes, *placement], frozen.args, strict=False)) | frozen.kwds
        self.arguments = {name: (placement | given)[name] for name in [*shapes, *placement]}
        ends = np.asarray(frozen.support(), float)
        if ends.shape != (2,):
            raise InputError(f"{label} must be one distribution, but its parameters are arrays")
        is_placed = all(np.isfinite(self.arguments[name]) for name in placement)
        if np.isnan(ends).any() or not is_placed:
            raise InputError(f"the parameters of {label} are not valid for {kind.name}")
        if self.table is not None:  # SciPy counts signals of probability 0 in the support.
            ends = np.array([min(self.table), max(self.table)], float)
        self.support: tuple[float, float] = tuple(ends.tolist())

    def __str__(self) -> str:
        if (table := self.table) is not None:
            if len(table) <= _MOST_SHOWN_VALUES:
                return f"rv_discrete({table})"
            # The checksum tells two long tables apart, as a stored sweep needs.
            return f"rv_discrete({len(table)} values, checksum {crc32(str(table).encode()):08x})"
        defaults = {"loc": 0, "scale": 1}
        shown = ", ".join(
            f"{name}={np.asarray(value).tolist()}"
            for name, value in self.arguments.items()
            if name not in defaults or value != defaults[name]
        )
        if self.family:
            return f"{self.family}({shown})"
        # Two histograms have the same class and no parameters, so their quartiles tell them apart.
        quartiles = ", ".join(f"{y:.10g}" for y in self.frozen.ppf([0.25, 0.5, 0.75]))
        return f"{type(self.frozen.dist).__name__}({shown}) with quartiles {quartiles}"

    def __getitem__(self, name: str) -> Formula:
        """A parameter as an exact number. The float nearest to 1/3 means 1/3."""
        value = self.arguments[name]
        if not np.isfinite(value):
            raise InputError(f"the parameter {name} of {self.label} must be finite")
        simple = Fraction(float(value)).limit_denominator(_LARGEST_DENOMINATOR)
        exact = simple if float(simple) == value else np.asarray(value).item()
        return parameter(exact, f"the parameter {name} of {self.label}")

    @cached_property
    def table(self) -> dict[float, float] | None:
        """Each possible signal with its probability, for a law made by rv_discrete(values=...)."""
        kind = self.frozen.dist
        if not hasattr(kind, "xk"):
            return None
        signals = (kind.xk + self.arguments["loc"]).tolist()
        return {y: p for y, p in zip(signals, kind.pk.tolist(), strict=True) if p > 0}

    def sample(self, rng: np.random.Generator, size: int) -> Doubles:
        """Independent draws."""
        if self._overflows:
            raise InputError(
                f"{self.label} = {self} has so heavy a tail that SciPy's 64-bit draws would cut it"
            )
        return np.asarray(self.frozen.rvs(size=size, random_state=rng), float)

    @cached_property
    def _overflows(self) -> bool:
        """Whether a count may well be too large for an integer, judged by its probability there."""
        if not self.is_discrete or self.support[1] < _LARGEST_DRAW:
            return False
        chance = np.exp(self.log_density(np.array([_LARGEST_DRAW]))[0])
        return bool(chance * _LARGEST_DRAW > _NEGLIGIBLE_CHANCE)

    def log_density(self, signals: Doubles) -> Doubles:
        """The logarithm of the density, or for a discrete law, that of the probability."""
        if self.family == "laplace":  # SciPy takes the logarithm of a density that underflows.
            centre, scale = self.arguments["loc"], self.arguments["scale"]
            return -np.abs(signals - centre) / scale - np.log(2 * scale)
        with np.errstate(all="ignore"):
            return (self.frozen.logpmf if self.is_discrete else self.frozen.logpdf)(signals)
