"""A stopping rule that the user writes as a function of a batch of posteriors."""

from collections.abc import Callable
from copy import copy
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...theory import Channel, InputError
from ...theory.errors import quoted
from ..core.arrays import Floats, Integers, Scores
from ..geometry.base import NOWHERE, Geometry
from . import batch_kernels as lanes
from .base import Estimator, Settings
from .rules import Answers, Round, Rule, lane_groups
from .user_function import UserFunction

GO_ON = -1


class Posteriors:
    """What a user's stopping rule sees: some trials that are still running, all at one time.

    Each array has a row for each trial and a column for each candidate, and is valid only during
    the call. The trials change from one call to the next.

    Attributes
    ----------
    t : int
        The time, which counts from 0. The signals of round t have been seen.
    posterior : ndarray
        The probability that each candidate is the source, under a uniform prior.
    log_likelihood : ndarray
        log X_v, the log-likelihood ratio of source v against no cascade.
    """

    def __init__(self, now: Round, top: Scores, trials: Integers) -> None:
        self._now, self._top, self._trials = now, top, trials
        self.only_posterior_was_read = True

    @property
    def t(self) -> int:
        self.only_posterior_was_read = False
        return self._now.t

    @cached_property
    def posterior(self) -> Floats:
        return lanes.posterior_rows(self._now.scores, self._top, self._trials, self._now.unit)

    @cached_property
    def log_likelihood(self) -> Floats:
        self.only_posterior_was_read = False
        now = self._now
        return lanes.log_likelihood_rows(now.scores, now.common, self._trials, now.unit)


RuleFunction = Callable[[Posteriors], ArrayLike]
"""For each trial, it returns the column of the candidate to answer, or -1 to go on."""


class UserRule(Rule):
    """Nothing is assumed about its errors, so their mean comes from the realised distances."""

    needs_common = True
    error_bound = None

    def __init__(self, function: UserFunction[Posteriors]) -> None:
        self._function = function

    def answers(self, now: Round) -> Answers:
        answers, stopping = [NOWHERE], [NOWHERE]
        top = lanes.highest(now.scores)
        for trials in lane_groups(np.flatnonzero(now.running), now.geometry):
            returned = self._function(Posteriors(now, top, trials))
            decisions = self._checked(returned, len(trials), now)
            stops = decisions != GO_ON
            answers.append(decisions[stops])
            stopping.append(trials[stops])
        return np.concatenate(answers), np.concatenate(stopping)

    def waits_in_vain(self, now: Round) -> bool:
        """Once every ball is the whole graph, the posterior stays as it is.

        A function that reads nothing else will then go on for ever. One that reads the time or
        the likelihood may still stop, and so may one that has a memory or draws random numbers.
        """
        purity = self._function.purity
        if not (purity.is_plain and now.geometry.saturated(now.t)):
            return False
        top, arrays_before = lanes.highest(now.scores), purity.checksums()
        for trials in lane_groups(np.flatnonzero(now.running), now.geometry):
            seen = Posteriors(now, top, trials)
            decisions = self._checked(self._function(seen), len(trials), now)
            if not seen.only_posterior_was_read or (decisions != GO_ON).any():
                return False
        return purity.checksums() == arrays_before

    def _checked(self, returned: object, trials: int, now: Round) -> Integers:
        def refusal(fault: str) -> InputError:
            return InputError(
                f"at time {now.t} the estimator {self._function.name} returned {fault}; it must "
                f"return one integer for each trial, in an array of shape ({trials},): the column "
                f"of its answer, from 0 to {now.geometry.n - 1}, or -1 to go on"
            )

        try:
            decisions = np.asarray(returned)
        except ValueError:
            raise refusal("sequences of unequal lengths") from None
        if np.ma.is_masked(returned):
            raise refusal("an array with masked entries")
        if decisions.ndim == 0:
            raise refusal(f"the single value {quoted(returned)}")
        if decisions.shape != (trials,):
            raise refusal(f"an array of shape {decisions.shape}")
        if not np.issubdtype(decisions.dtype, np.integer):
            raise refusal(f"values of type {decisions.dtype}")
        outside = (decisions < GO_ON) | (decisions >= now.geometry.n)
        if outside.any():
            raise refusal(f"the value {decisions[outside][0]}")
        return decisions.astype(np.int64, copy=False)


class UserEstimator(Estimator):
    """The user's function, which may stop at any time and with any answer."""

    is_predictable = False

    def __init__(self, channel: Channel, alpha: float, function: RuleFunction) -> None:
        super().__init__(channel, alpha)
        self._function = UserFunction(function)
        self.name = self._function.label
        self.title = f"Rule {self._function.name}"

    def rule(self, graph: object, geometry: Geometry) -> Rule:
        return UserRule(self._function)

    def settings(self) -> Settings:
        return super().settings() | {"estimator": self._function.fingerprint(), "alpha": None}

    def notes(self, thresholds: dict[str, float], bound: float | None, uniform: bool) -> list[str]:
        notes = super().notes(thresholds, bound, uniform)
        notes.append(
            "Nothing is proved about this rule. The error bars allow for rare answers at any "
            "distance, and for rare trials about twice as long as the longest seen (one round "
            "longer, for the affected vertices)."
        )
        if not uniform:
            notes.append(
                "The source is always the same candidate, so a rule that breaks ties by column, "
                "as argmax does, may favour it or avoid it. A uniform source has no such bias."
            )
        return notes

    def may_stop_at_once(self, radius: int) -> bool:
        return True

    def for_warm_up(self) -> Estimator:
        """The user's function may rely on the number of candidates, so another takes its place."""
        stand_in = copy(self)
        stand_in._function = UserFunction(_most_likely)
        return stand_in


def _most_likely(now: Posteriors) -> Integers:
    """A rule that reads both arrays, so that the code for each is loaded."""
    return np.minimum(now.posterior.argmax(axis=1), now.log_likelihood.argmax(axis=1))
