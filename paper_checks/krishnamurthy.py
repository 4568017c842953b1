"""The audit of Krishnamurthy, on quickest detection with social learning.

The available text has no displayed equations or theorem statements. So each entry says whether it
is stated there or reconstructed, and every formula and example is a reconstruction.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from . import k_algebra as algebra
from . import k_policies as policies
from .entry import Computed, Correction, Entry
from .k_models import FIVE, SENSING
from .verdict import Verdict

_STATED, _REBUILT = "[stated in the available text]", "[reconstructed]"
_MODEL = f"{_REBUILT} The model's equations are derived from the paper's prose."


def _check(
    function: Callable[..., Verdict], key: str, claimed: Any, other: Any, **rest: Any
) -> Computed:
    return Computed(function, {key: claimed, **rest}, {key: other})


def _entry(number: int, label: str, statement: str, check: Computed, **defect: Any) -> Entry:
    recorded = "refuted" if defect else "verified"
    return Entry(f"k-{number}", label, statement, _MODEL, check, recorded, **defect)


ENTRIES: list[Entry] = [
    _entry(
        1,
        "Fig. 1",
        f"{_STATED} The policy can have three thresholds, with a value that jumps and is not "
        f"concave. {_REBUILT} An example has three at a discount of 0.98, and five at 0.99.",
        _check(
            policies.triple_threshold,
            *("three", "0.707807 0.739292 0.747089", "0.707807"),
            five="0.786154 0.818815 0.848619 0.861910 0.875044",
        ),
    ),
    _entry(
        2,
        "Theorem 1",
        f"{_STATED} Social learning costs at least as much as classical detection. {_REBUILT} The "
        "costs are equal where the classical policy stops, so the inequality is not strict.",
        _check(policies.costs_more, "margin", 0, 1e-6),
    ),
    _entry(
        3,
        "Classical problem",
        f"{_STATED} The classical value is concave, and its stopping set is convex.",
        _check(policies.concave, "classical", True, False),
    ),
    _entry(
        4,
        "Decision likelihoods",
        f"{_STATED} There are 2^Y - 1 possible decision likelihood matrices, one for each "
        "non-empty set of observations.",
        _check(algebra.observation_sets, "least", 1, 0),
        defect="false",
        reading="The set is that of the observations which lead to the first of two decisions. It "
        "is empty in the cascade where every agent takes the second.",
        correction=Correction(
            "The empty set occurs too. With two decisions, at most Y + 1 of the 2^Y sets occur.",
            _check(algebra.matrix_count, "extra", 1, 0),
            "verified",
        ),
        consequence="None that we can see: the text goes on to use Y + 1 polytopes. For Y >= 2 "
        "the number 2^Y - 1 is still an upper bound in this model.",
    ),
    _entry(
        5,
        "Theorem 2",
        f"{_STATED} Under A1, A2 and S there are at most Y + 1 decision likelihood matrices. "
        f"{_REBUILT} With two decisions, the bound needs none of the three.",
        _check(algebra.matrix_count, "extra", 1, 0),
    ),
    _entry(
        6,
        "(A3)",
        f"{_STATED} A3 holds if f(i) >= max(1, rho (Pf)(i) - d) and f(j) - f(i) >= "
        "rho ((Pf)(j) - (Pf)(i)) for j >= i >= 2.",
        _check(algebra.sufficient_for_a3, "slack", 0, 1),
    ),
    _entry(
        7,
        "(A2) and (A3)",
        f"{_STATED} A2 and A3 always hold with two states.",
        _check(algebra.two_states, "states", 2, 3),
    ),
    _entry(
        8,
        "(A2)",
        f"{_STATED} A tridiagonal P is TP2 just when P(i,i) P(i+1,i+1) >= P(i,i+1) P(i+1,i) for "
        "every i.",
        _check(algebra.tridiagonal, "factor", 1, 2),
    ),
    _entry(
        9,
        "(S)",
        f"{_STATED} Assumption S makes the local cost submodular.",
        _check(algebra.submodular, "converse", False, True),
    ),
    _entry(
        10,
        "Finite stopping",
        f"{_STATED} Since the costs are bounded and not negative, the stopping time is finite.",
        _check(algebra.always_stops, "p", "0.9", "0.8"),
        defect="gap",
        reading="We test the reason as given, on the optimal policy with no change. The text "
        "assumes transient states earlier, which excludes this case, but does not appeal to that.",
        correction=Correction(
            "The optimal policy stops once a change is likely enough. With transient states that "
            "happens in finite time.",
            _check(policies.stops_near_certainty, "factor", 1, 3),
            "verified",
        ),
        consequence="None when a change is certain to come.",
    ),
    _entry(
        11,
        "No change: thresholds",
        f"{_REBUILT} With no change, the policy can have five thresholds.",
        _check(
            policies.thresholds,
            *("near", "0.70804 0.71429 0.76126 0.82278 0.84034", "0.70804 0.71429 0.76126"),
            model=FIVE,
        ),
    ),
    _entry(
        12,
        "No change: values",
        f"{_REBUILT} With no change, a cascade is a fixed point of cost min(f p, d (1-p)/(1-rho)). "
        "For symmetric B, opposite signals cancel and the value is concave on four ranges.",
        _check(algebra.fixed_state, "power", 1, 2),
    ),
    _entry(
        13,
        "Corollary 1",
        f"{_STATED} With a small chance eps of a change, the optimal cost is within O(eps) of the "
        f"cost with no change. {_REBUILT} So it is at a fixed belief whose orbit keeps away from "
        "the polytopes' boundaries, with a discount below 1. It is not so uniformly in the belief, "
        "which the available text does not claim.",
        _check(policies.small_chance, "constant", 50, 1, f="2"),
    ),
    _entry(
        14,
        "Theorem 4",
        f"{_STATED} Under conditions that we have not seen, the policy is myopic, and with two "
        f"states has the classical threshold. {_REBUILT} Both follow if no private filter leaves "
        "the set C'pi >= 0. If only the social filter stays in it, the thresholds can differ.",
        _check(policies.myopic, "condition", "shiryaev", "myopic"),
    ),
    _entry(
        15,
        "No switching curve",
        f"{_REBUILT} A1, A2, A3 and S alone give no single switching curve: a three-state model "
        "meets all four and has three thresholds on an edge of the simplex.",
        _check(policies.no_switching_curve, "near", "0.748707 0.777874 0.889680", "0.748707"),
    ),
    _entry(
        16,
        "Structure",
        f"{_REBUILT} The law of the state given no change ignores what is heard. The stopping set "
        "lies between d pi(1) >= f'pi and C'pi >= 0. Under the switching condition it meets a ray "
        "in one range. A linear policy whose last slope is the largest is monotone.",
        _check(policies.structure, "last", Fraction(1), Fraction(0)),
    ),
    _entry(
        17,
        "Adaptive sensing",
        f"{_STATED} Adaptive sensing has a policy like that of social learning. {_REBUILT} An "
        "example has three thresholds.",
        _check(policies.thresholds, "near", "0.3871 0.4211 0.4596", "0.3871", model=SENSING),
    ),
]
