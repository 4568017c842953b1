"""The Bayes rule of Sridhar and Poor."""

import math

import numpy as np

from ..core.arrays import Floats
from ..geometry.base import NOWHERE, Geometry
from . import batch_kernels as lanes
from .base import Estimator
from .rules import TOLERANCE, Answers, Round, Rule, WeighedAnswers, lane_groups

_SCREENING_LEADS = (2, 6)  # Candidates are counted within these log-likelihoods of the leader.
_ROOM_FOR_ROUNDING = 1.001


class BayesEstimator(Estimator):
    """It has no options and no thresholds."""

    name = "bayes"
    title = "Bayes rule"
    largest_risk = 1

    def rule(self, graph: object, geometry: Geometry) -> Rule:
        return Bayes()

    def may_stop_at_once(self, radius: int) -> bool:
        """It answers the centre at once if all candidates are beside it."""
        return radius == 1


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
        # A lane with too many candidates close to its leader cannot stop, so it needs no risks.
        for gap in {round(lead / now.unit) for lead in _SCREENING_LEADS}:
            most = _most_contenders(now.geometry, math.exp(-gap * now.unit))
            possible &= lanes.count_from(now.scores, top - float(gap)) <= most
        answers, stopping = [NOWHERE], [NOWHERE]
        least: list[Floats] = [np.zeros(0)]
        for group in lane_groups(np.flatnonzero(possible), now.geometry):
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
    budget = _ROOM_FOR_ROUNDING / weight
    count, d = geometry.candidates_within(1), 2
    while count < geometry.n:
        shell = geometry.candidates_within(d) - count
        if shell * (d - 1) >= budget:
            break
        budget -= shell * (d - 1)
        count += shell
        d += 1
    return count + budget / (d - 1)
