"""The interface of a stopping rule, from the user's options to the lines that report on it.

To add a rule, write a file with an `Estimator` and the `Rule` that it builds, and list the
estimator in `registry.ESTIMATORS`.
"""

import math
from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from ...theory import Channel
from ..geometry.base import Geometry
from .rules import Rule

USUAL_ALPHA = 0.1
_LEAD_OVER_A_NEIGHBOR = 3  # A lead of 3 in log-likelihood leaves a rival 5% of the weight.

Settings = dict[str, str | float | None]


class Leads(NamedTuple):
    """Roughly how far the source's log-likelihood must lead its rivals' before a rule stops."""

    over_far_rivals: float
    over_neighbors: float


class Estimator(ABC):
    """A stopping rule with the options that the user chose, before it meets a graph.

    The constructor of a subclass takes each of its `options` as a keyword, and checks it.
    """

    name: str
    """What `estimator=` and the result call it."""
    title: str
    """Its name in a heading."""
    options: ClassVar[tuple[str, ...]] = ()
    uses_alpha: ClassVar[bool] = False
    is_predictable: ClassVar[bool] = True
    """Whether it is known to stop once the evidence is strong, so that late stops are very rare."""
    largest_risk: ClassVar[float | None] = None
    """No answer has a larger posterior mean distance from the source, if the rule ensures that."""
    horizon: int | None = None
    """A time by which every trial stops, if the user set one."""

    def __init__(self, channel: Channel, alpha: float) -> None:
        self.alpha = alpha

    @abstractmethod
    def rule(self, graph: object, geometry: Geometry) -> Rule:
        """The rule, with its thresholds worked out for these candidates."""

    def settings(self) -> Settings:
        """Everything that the rule's decisions depend on, by which a sweep's file knows a point.

        Stored points have all these keys, so an option that the rule lacks is given as None.
        """
        return {
            "estimator": self.name,
            "alpha": self.alpha,
            "log_tau": None,
            "log_gamma": None,
            "K": None,
            "horizon": self.horizon,
        }

    def notes(self, thresholds: dict[str, float], bound: float | None, uniform: bool) -> list[str]:
        """The rule's lines in a report, given its thresholds and its proved bound on the error."""
        if self.alpha == USUAL_ALPHA:
            return []
        return ["This rule has no error level, so alpha plays no part."]

    def leads_needed(self, n: int) -> Leads:
        """A guess from which the cost of a trial with n candidates is estimated."""
        return Leads(math.log(n), _LEAD_OVER_A_NEIGHBOR if n > 3 else 0)

    def may_stop_at_once(self, radius: int) -> bool:
        """Whether weak signals may let it stop at time 0, on a V_n of this radius."""
        return False

    def for_warm_up(self) -> "Estimator":
        """An estimator that runs the same compiled code, and is safe to try on a tiny graph."""
        return self
