"""The stopping rules of Sridhar and Poor, each applied to a batch of trials.

The score of a candidate v is log X_v(t), the sum of log L over its balls so far, in the sampler's
unit. Z_vu(t) is the difference of two scores, and the posterior is proportional to X_v(t).
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Integers, Scores
from ..geometry.base import NOWHERE, Geometry
from . import batch_kernels as lanes

# Finite alphabets make exact ties, among risks and with thresholds, which rounding must not break.
TOLERANCE = 1e-9
_CACHED_WEIGHTS = 1 << 18
_LEAST_RESOLVED = 1e-20  # far above the faintest posterior weight that is computed

Answers = tuple[Integers, Integers]
"""Candidates and their lanes. A lane that appears stops, and answers one of its own at random."""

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


class Rule(ABC):
    needs_common = False
    error_bound: float | None
    """A proved bound on the mean error, whichever candidate is the source."""

    @abstractmethod
    def answers(self, now: Round) -> Answers: ...

    def rare_risk(self, geometry: Geometry) -> float | None:
        """The risk that an unlucky trial may stop with. None if the rule does not limit it."""
        return None

    def weighed_answers(self, now: Round, wanted: np.ndarray) -> WeighedAnswers:
        """A risk may be NaN in a lane where it is not wanted. It needs `knows_distances`."""
        answers, stopping = self.answers(now)
        risks = np.full(len(answers), np.nan)
        if len(chosen := np.flatnonzero(wanted[stopping])):
            top = lanes.highest(now.scores)
            for group in _groups(chosen, now.geometry):
                weights = lanes.posterior(now.scores, top, stopping[group], now.unit)
                risks[group] = _small_risks(now.geometry, weights, answers[group])
        return answers, stopping, risks

    def waits_in_vain(self, geometry: Geometry, t: int) -> bool:
        """Whether a trial that is running after time t will never stop."""
        return geometry.saturated(t)


def _groups(columns: Integers, geometry: Geometry) -> list[Integers]:
    """As many lanes at a time as keep their weights in the cache."""
    size = max(_CACHED_WEIGHTS // geometry.n, 32)
    return [columns[start : start + size] for start in range(0, len(columns), size)]


def _small_risks(geometry: Geometry, weights: Floats, answers: Integers) -> Floats:
    """The answer's own weight is set aside, since the others would be lost in its rounding."""
    own = answers, np.arange(len(answers))
    own_weights = weights[own]
    weights[own] = np.finfo(float).tiny  # The weights must not all be 0.
    rest = weights.sum(axis=0)
    risks = geometry.risks_at(weights, answers) * rest / (rest + own_weights)
    return np.maximum(risks, 0)


def _one_rival_at(threshold: float, distance: int) -> float:
    """The risk that is due to one rival, which the answer has only just beaten."""
    return distance * max(math.exp(-threshold), _LEAST_RESOLVED)


class Bayes(Rule):
    """(3.5)-(3.6): answer the candidate of least posterior mean distance, once it is at most 1."""

    error_bound = None

    def rare_risk(self, geometry: Geometry) -> float:
        return min(1.0, geometry.radius)

    def answers(self, now: Round) -> Answers:
        answers, stopping, _ = self.weighed_answers(now, now.running)
        return answers, stopping

    def weighed_answers(self, now: Round, wanted: np.ndarray) -> WeighedAnswers:
        """The rule needs every risk itself, so it gives them all."""
        top, possible = lanes.highest(now.scores), now.running.copy()
        for gap in {round(2 / now.unit), round(6 / now.unit)}:
            most = _most_contenders(now.geometry, math.exp(-gap * now.unit))
            possible &= lanes.count_from(now.scores, top - float(gap)) <= most
        answers, stopping = [NOWHERE], [NOWHERE]
        least: list[Floats] = [np.zeros(0)]
        for group in _groups(np.flatnonzero(possible), now.geometry):
            weights = lanes.posterior(now.scores, top, group, now.unit)
            risks = now.geometry.risks(weights, 1 + 2 * TOLERANCE)
            vertices, columns, their_risks = lanes.minimisers(risks, 1, TOLERANCE)
            answers.append(vertices)
            stopping.append(group[columns])
            least.append(their_risks)
        return np.concatenate(answers), np.concatenate(stopping), np.concatenate(least)


def _most_contenders(geometry: Geometry, weight: float) -> float:
    """How many candidates can have this share of the top weight, if some risk is at most 1.

    A risk of at most 1 at v means that the sum of w(u) (d(u, v) - 1) over u != v is at most w(v).
    The count is largest when they are as near to v as the graph allows.
    """
    budget, count, d = 1.001 / weight, geometry.candidates_within(1), 2
    while (
        count < geometry.n and (shell := geometry.candidates_within(d) - count) * (d - 1) < budget
    ):
        budget, count, d = budget - shell * (d - 1), count + shell, d + 1
    return count + budget / (d - 1)


def posterior_errors(now: Round) -> Floats:
    """Each lane's least posterior mean distance: the quantity of Lemmas 5.2 and 5.3."""
    every = np.arange(len(now.running))
    weights = lanes.posterior(now.scores, lanes.highest(now.scores), every, now.unit)
    return now.geometry.risks(weights, math.inf).min(axis=0)


@dataclass(frozen=True)
class Msprt(Rule):
    """Definition 6.2: answer v once Z_vu >= log tau(v, u) for every other candidate u.

    log tau(v, u) is near[u] within distance K, and `far` beyond. All are positive, so v must lead.
    """

    far: float
    error_bound: float | None
    K: int = 0
    near: Floats | None = None

    def answers(self, now: Round) -> Answers:
        scores, geometry = now.scores, now.geometry
        top = lanes.highest(scores).astype(float)

        def short_of(threshold: float) -> Floats:
            """The least score that the leader does not beat by the threshold."""
            return top - (threshold - TOLERANCE) / now.unit

        least, most = self._extremes
        alone = now.running & (lanes.count_from(scores, short_of(least)) == 1)
        if not alone.any():
            return NOWHERE, NOWHERE
        if self.near is None:
            return lanes.where_from(scores, np.where(alone, top, np.inf))
        leaders, stopping = lanes.where_from(scores, np.where(alone, top, np.inf))
        leader = np.zeros(len(top), np.int64)
        leader[stopping] = leaders
        u, lane = lanes.where_from(scores, np.where(alone, short_of(most), np.inf))
        d = geometry.distances(u, leader[lane])
        needed = np.where(d <= self.K, self.near[u], self.far) - TOLERANCE
        alone[lane[(d > 0) & (now.unit * (top[lane] - scores[u, lane]) < needed)]] = False
        return leader[alone], np.flatnonzero(alone)

    def rare_risk(self, geometry: Geometry) -> float:
        near = _one_rival_at(self._extremes[0], self.K)
        return max(near, _one_rival_at(self.far, geometry.diameter))

    @cached_property
    def _extremes(self) -> tuple[float, float]:
        near = [] if self.near is None else [float(self.near.min()), float(self.near.max())]
        return min([self.far, *near]), max([self.far, *near])


@dataclass(frozen=True)
class Threshold(Rule):
    """Answer v once X_v >= gamma, and Z_vu >= log tau for every other u within 2 `horizon` of v.

    If several qualify, the highest is the answer. At the horizon it is the highest of all.
    """

    log_gamma: float
    log_tau: float
    horizon: float
    error_bound: float | None
    needs_common = True

    def waits_in_vain(self, geometry: Geometry, t: int) -> bool:
        return self.horizon == math.inf and geometry.saturated(t)

    def rare_risk(self, geometry: Geometry) -> float | None:
        return _one_rival_at(self.log_tau, geometry.diameter) if self.horizon == math.inf else None

    def answers(self, now: Round) -> Answers:
        scores, geometry = now.scores, now.geometry
        top, slack = lanes.highest(scores).astype(float), TOLERANCE / now.unit
        if now.t >= self.horizon:
            return lanes.where_from(scores, np.where(now.running, top - slack, np.inf))
        level, margin = (
            self.log_gamma / now.unit - now.common - slack,
            self.log_tau / now.unit - slack,
        )
        ready = now.running & (top >= level)
        if not ready.any():
            return NOWHERE, NOWHERE
        if 2 * self.horizon >= geometry.diameter:  # Every pair is near.
            ready &= lanes.count_from(scores, top - margin) == 1
            return lanes.where_from(scores, np.where(ready, top, np.inf))
        u, lane = lanes.where_from(scores, np.where(ready, level - margin, np.inf))
        score = scores[u, lane].astype(float)
        # Try each lane's highest untried candidate. One that fails rules out all those near it.
        untried, answers = score >= level[lane], [NOWHERE]
        answered = np.full(len(top), -np.inf)
        while len(order := np.flatnonzero(untried)):
            order = order[np.argsort(-score[order], kind="stable")]
            tried = order[np.unique(lane[order], return_index=True)[1]]
            champion = np.full(len(top), -1)
            champion[lane[tried]] = tried
            rivals = np.flatnonzero(champion[lane] >= 0)
            own = champion[lane[rivals]]
            near = geometry.distances(u[rivals], u[own]) <= 2 * self.horizon
            blocked = own[near & (rivals != own) & (score[own] - score[rivals] < margin)]
            passed = np.setdiff1d(tried, blocked)
            answers.append(passed)
            answered[lane[passed]] = score[passed]
            untried[rivals[near]] = False
            untried &= score >= answered[lane] - slack
        chosen = np.concatenate(answers)
        return u[chosen], lane[chosen]
