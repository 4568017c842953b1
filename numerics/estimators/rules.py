"""A stopping rule at work: what it sees of a batch of trials, and what it answers.

A batch's arrays have a row for each candidate, and a column, called a lane, for each trial.
The score of a candidate v is log X_v(t), the sum of log L over its balls so far, in the sampler's
unit. Z_vu(t) is the difference of two scores, and the posterior is proportional to X_v(t).
"""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Integers, Scores
from ..geometry.base import Geometry
from . import batch_kernels as lanes

# Finite alphabets make exact ties, among risks and with thresholds, which rounding must not break.
TOLERANCE = 1e-9
_CACHED_WEIGHTS = 1 << 18
_FEWEST_IN_A_GROUP = 32

Answers = tuple[Integers, Integers]
"""Candidates, and the lane of each. A listed lane stops. If it has several, one is drawn."""

WeighedAnswers = tuple[Integers, Integers, Floats]
"""The same, with the risk of each: its posterior mean distance from the source."""


class Round(NamedTuple):
    """What a rule sees at time t."""

    t: int
    geometry: Geometry
    unit: float
    scores: Scores
    common: Floats
    """The part of each lane's scores that all candidates share, if the rule asks for it."""
    running: np.ndarray
    """For each lane, whether its trial has yet to stop."""


class Rule(ABC):
    """A stopping rule whose thresholds are fixed for one set of candidates."""

    needs_common = False
    """Whether it reads the likelihoods themselves, and not only their ratios."""
    error_bound: float | None
    """A proved bound on the mean error, whichever candidate is the source."""

    @abstractmethod
    def answers(self, now: Round) -> Answers:
        """The answers of the running trials that stop now."""

    def thresholds(self) -> dict[str, float]:
        """Its thresholds by name, for the result."""
        return {}

    def rare_risk(self, geometry: Geometry) -> float | None:
        """The risk that an unlucky trial may stop with. None if the rule does not limit it."""
        return None

    def weighed_answers(self, now: Round, wanted: np.ndarray) -> WeighedAnswers:
        """The answers with their risks, which may be NaN in the lanes that are not `wanted`.

        The geometry must have `knows_distances`.
        """
        answers, stopping = self.answers(now)
        risks = np.full(len(answers), np.nan)
        if len(chosen := np.flatnonzero(wanted[stopping])):
            top = lanes.highest(now.scores)
            for group in lane_groups(chosen, now.geometry):
                weights = lanes.posterior(now.scores, top, stopping[group], now.unit)
                risks[group] = _small_risks(now.geometry, weights, answers[group])
        return answers, stopping, risks

    def waits_in_vain(self, now: Round) -> bool:
        """Whether a trial that is still running after this round will never stop."""
        return now.geometry.saturated(now.t)


def lane_groups(columns: Integers, geometry: Geometry) -> list[Integers]:
    """The lanes, in groups so small that a group's weights fit the processor's cache."""
    size = max(_CACHED_WEIGHTS // geometry.n, _FEWEST_IN_A_GROUP)
    return [columns[start : start + size] for start in range(0, len(columns), size)]


def _small_risks(geometry: Geometry, weights: Floats, answers: Integers) -> Floats:
    """Each answer's risk, accurate even when it is tiny.

    The answer's own weight is set aside, since the others would be lost in its rounding.
    """
    own = answers, np.arange(len(answers))
    own_weights = weights[own]
    weights[own] = np.finfo(float).tiny  # The weights must not all be 0.
    rest = weights.sum(axis=0)
    risks = geometry.risks_at(weights, answers) * rest / (rest + own_weights)
    return np.maximum(risks, 0)


def posterior_errors(now: Round) -> Floats:
    """Each lane's least posterior mean distance: the quantity of Lemmas 5.2 and 5.3."""
    every = np.arange(len(now.running))
    weights = lanes.posterior(now.scores, lanes.highest(now.scores), every, now.unit)
    return now.geometry.risks(weights, math.inf).min(axis=0)
