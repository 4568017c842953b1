"""The result of `locate` on signals."""

import math
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from ...theory import Channel, Evidence, InputError
from ...theory.errors import quoted
from ...theory.exact.balls import to_float
from ...theory.exact.decimals import Scalar
from ...theory.exact.formula import number
from ..core.results import Table, TabularResult, some
from ..networks.finite import FiniteGraph

MODEL = "Model: one cascade starts at time 0 and spreads one hop a step."
_FINEST, _COARSEST = 1e-300, 1e-5


@dataclass(frozen=True)
class Stop:
    """When a stopping rule stopped, and the vertex that it answered."""

    time: int
    estimate: Any


@dataclass(frozen=True, repr=False)
class Location(TabularResult):
    """What the signals up to `time` say about the source."""

    network: FiniteGraph
    channel: Channel
    time: int
    signals: int
    posterior: dict[Any, float] = field(hash=False)
    """From the highest probability down."""
    estimate: Any
    """The candidate of least posterior mean distance from the source, or one of the `ties`."""
    ties: tuple[Any, ...]
    expected_error: float
    least_error: float | None
    """If the search for the estimate was cut short, a lower bound on every candidate's error."""
    credible_set: tuple[Any, ...]
    credible_mass: float
    level: float
    stops: dict[str, Stop | None] = field(hash=False)
    alpha: float
    log_evidence: float
    """The log of the Bayes factor of a cascade against none."""
    rounding: float
    """A bound on the relative error of each probability above 1e-300, and of their means."""
    apart: int | None
    """The distance that is counted between components."""
    top: int
    input_notes: tuple[str, ...] = ()
    rounding_note: str | None = None
    """What `rounding` assumes about a log L that SciPy or the user's own code computes."""

    @property
    def ranking(self) -> list[Any]:
        return list(islice(self.posterior, self.top))

    @property
    def stop_time(self) -> int | None:
        """When the Bayes rule stopped, or None if it would go on."""
        return stop.time if (stop := self.stops["bayes"]) else None

    @property
    def evidence(self) -> Evidence:
        """How the probabilities are known, given the model."""
        is_bounded = self.rounding < _COARSEST and not self._has_uncertified_densities
        return Evidence.VERIFIED if is_bounded else Evidence.UNDECIDED

    @property
    def _has_uncertified_densities(self) -> bool:
        """Whether log L comes from a scipy.stats density of which nothing more is known."""
        return self.rounding_note is not None and self.channel.evidence is Evidence.UNDECIDED

    @property
    def estimate_evidence(self) -> Evidence:
        return self.evidence if self.least_error is None else Evidence.UNDECIDED

    @property
    def notes(self) -> list[str]:
        n, notes = len(self.posterior), [MODEL]
        everywhere = n == len(self.network.vertices)
        where = "vertices" if everywhere else f"vertices nearest {self.network.center!r}"
        notes[0] += f" The prior is uniform on the {n:,} {where}, and signals are independent."
        if self.apart:
            notes.append(f"Vertices in different components count as {self.apart} hops apart.")
        if len(self.ties) > 1:
            notes.append(f"The estimate is drawn at random from a tie: {some(self.ties)}.")
        if self.least_error is not None:
            notes.append(
                "The posterior is too spread out to search every candidate. This is the best "
                f"found, and none has an error below {math.floor(100 * self.least_error) / 100}."
            )
        if self.log_evidence < 0 and self.signals:
            notes.append(
                "These signals are more likely with no cascade at all than under this model (log "
                f"Bayes factor {self.log_evidence:.3g}). Check the channel and the starting time."
            )
        notes.append(f"Rounding moves each probability by less than {2 * self.rounding:.0e} of it.")
        if self.rounding_note is not None:
            notes[-1] += f" {self.rounding_note}"
        if self._has_uncertified_densities:
            notes.append("Uncertified: the error of SciPy's densities has no proved bound.")
        return [*notes, *self.input_notes, *self.network.notes]

    def tables(self) -> list[Table]:
        known, credible = self.evidence, f"{100 * self.level:.10g}% credible set"
        rows = [
            ("Bayes estimate", self.estimate_evidence, repr(self.estimate)),
            ("its expected error, in hops", known, _shown(self.expected_error)),
            (credible, known, some(self.credible_set, 5)),
            ("its probability", known, _shown(self.credible_mass)),
        ]
        title = (
            f"Source on {self.network} with {self.channel}, "
            f"from {self.signals:,} signals up to time {self.time}"
        )
        ranked = [(i, repr(v), _shown(self.posterior[v])) for i, v in enumerate(self.ranking, 1)]
        stops = [
            (name, stop.time, repr(stop.estimate)) if stop else (name, "not yet", "")
            for name, stop in self.stops.items()
        ]
        promise = (
            f"The last three rules keep the mean error at most {self.alpha:g} from any "
            "source. A rule that never answers counts as making no error."
        )
        return [
            Table(title, ("quantity", "known", "value"), rows, self.notes),
            Table(f"Posterior ({known})", ("rank", "vertex", "probability"), ranked),
            Table(f"Stopping rules ({known})", ("rule", "stops at", "answer"), stops, [promise]),
        ]

    def _frame_data(self) -> dict[str, list[object]]:
        credible = set(self.credible_set)
        return {
            "vertex": list(self.posterior),
            "probability": list(self.posterior.values()),
            "credible": [v in credible for v in self.posterior],
        }

    def _data(self) -> dict[str, Any]:
        omitted = ("top", "input_notes", "rounding_note")
        plain = {key: value for key, value in vars(self).items() if key not in omitted}
        return plain | {
            "estimate": str(self.estimate),
            "ranking": [str(v) for v in self.ranking],
            "ties": [str(v) for v in self.ties],
            "credible_set": [str(v) for v in self.credible_set],
            "posterior": {str(v): p for v, p in self.posterior.items()},
            "stop_time": self.stop_time,
            "stops": {
                name: stop and {"time": stop.time, "estimate": str(stop.estimate)}
                for name, stop in self.stops.items()
            },
            "evidence": self.evidence,
            "estimate_evidence": self.estimate_evidence,
            "notes": self.notes,
        }


def confidence(level: Scalar) -> float:
    """Read the level of a credible set or a confidence radius."""
    if not 0 < (value := to_float(number(level, "the level"))) <= 1 - 1e-6:
        raise InputError(f"the level must be above 0 and at most 0.999999, not {quoted(level)}")
    return value


def _shown(value: float) -> str:
    return f"{value:#.4g}" if value > _FINEST else f"< {_FINEST:g}"
