"""The audit of Krishnamurthy, on quickest detection with social learning.

The available text has no displayed equations or theorem statements. So each entry says whether it
is stated there or reconstructed, and every formula and example is a reconstruction.
"""

from ..entries.entry import Computed, Correction, Entry
from .checks import algebra as algebra
from .checks import policies as policies
from .checks.models import FIVE, SENSING

_STATED, _REBUILT = "[stated in the available text]", "[reconstructed]"
_MODEL = f"{_REBUILT} The model's equations are derived from the paper's prose."
_OUR_OWN = f"{_MODEL} The statement is ours, and is not a claim of the paper."
_THEOREM_UNSEEN = f"{_MODEL} We have seen the paper's summary of this result, not its statement."


ENTRIES = [
    Entry(
        "k-1",
        "Fig. 1",
        f"{_STATED} The policy can have three thresholds, with a value that jumps and is not "
        f"concave. {_REBUILT} An example has three at a discount of 0.98, and five at 0.99.",
        _MODEL,
        Computed(
            policies.triple_threshold,
            {
                "three": "0.707807 0.739292 0.747089",
                "five": "0.786154 0.818815 0.848619 0.861910 0.875044",
            },
            {"three": "0.707807"},
        ),
        "verified",
    ),
    Entry(
        "k-2",
        "Theorem 1",
        f"{_STATED} Social learning costs at least as much as classical detection.",
        f"{_THEOREM_UNSEEN} Its footnote 7 allows the two costs to be equal.",
        Computed(policies.costs_more, {"dearer": "social"}, {"dearer": "classical"}),
        "verified",
    ),
    Entry(
        "k-3",
        "Classical problem",
        f"{_STATED} The classical value is concave, and its stopping set is convex.",
        _MODEL,
        Computed(policies.concave, {"classical": True}, {"classical": False}),
        "verified",
    ),
    Entry(
        "k-4",
        "Decision likelihoods",
        f"{_STATED} The 2^Y - 1 possible decision likelihood matrices are indexed by the "
        "non-empty sets of observations.",
        _MODEL,
        Computed(algebra.observation_sets, {"least": 1}, {"least": 0}),
        "refuted",
        defect="misprint",
        reading="The count holds, and only the indexing slips. The set is that of the observations "
        "which lead to the first of two decisions. It is empty in the cascade where every agent "
        "takes the second.",
        correction=Correction(
            "Allow the empty set as an index. With two decisions and Y >= 2, there are still at "
            "most 2^Y - 1 matrices.",
            Computed(
                algebra.matrix_count, {"most": lambda Y: 2**Y - 1}, {"most": lambda Y: 2**Y - 2}
            ),
            "verified",
        ),
        consequence="None that we can see: the text goes on to use Y + 1 polytopes.",
        affects="discussion",
    ),
    Entry(
        "k-5",
        "Theorem 2",
        f"{_STATED} Under A1, A2 and S there are at most Y + 1 decision likelihood matrices. "
        f"{_REBUILT} With two decisions, our models meet the bound without these assumptions too.",
        _THEOREM_UNSEEN,
        Computed(algebra.matrix_count, {"most": lambda Y: Y + 1}, {"most": lambda Y: Y}),
        "verified",
    ),
    Entry(
        "k-6",
        "(A3)",
        f"{_STATED} A3 holds if f(i) >= max(1, rho (Pf)(i) - d) and f(j) - f(i) >= "
        "rho ((Pf)(j) - (Pf)(i)) for j >= i >= 2.",
        _MODEL,
        Computed(algebra.sufficient_for_a3, {"slack": 0}, {"slack": 1}),
        "verified",
    ),
    Entry(
        "k-7",
        "(A2) and (A3)",
        f"{_STATED} A2 and A3 always hold with two states.",
        _MODEL,
        Computed(algebra.two_states, {"states": 2}, {"states": 3}),
        "verified",
    ),
    Entry(
        "k-8",
        "(A2)",
        f"{_STATED} A tridiagonal P is TP2 just when P(i,i) P(i+1,i+1) >= P(i,i+1) P(i+1,i) for "
        "every i.",
        _MODEL,
        Computed(algebra.tridiagonal, {"factor": 1}, {"factor": 2}),
        "verified",
    ),
    Entry(
        "k-9",
        "(S)",
        f"{_STATED} Assumption S makes the local cost submodular.",
        _MODEL,
        Computed(algebra.submodular, {"converse": False}, {"converse": True}),
        "verified",
    ),
    Entry(
        "k-10",
        "Finite stopping",
        f"{_STATED} The reason given for a finite stopping time is that the costs are bounded and "
        "not negative.",
        _MODEL,
        Computed(
            policies.stops_in_finite_time,
            {"assumes_transience": False},
            {"assumes_transience": True},
        ),
        "refuted",
        defect="gap",
        reading="We test whether that reason is enough by itself, for the optimal policy. Our "
        "example has no change, which the paper's earlier assumption of transient states excludes. "
        "So it tells against the reason, and not against the conclusion.",
        correction=Correction(
            "Appeal to transience. A change is then certain to come, and the optimal policy stops "
            "once it is likely enough.",
            Computed(
                policies.stops_near_certainty,
                {"factor": 1},
                {"factor": 3},
                rests_on="the convergence of the belief to certainty of a change",
            ),
            "verified",
        ),
        consequence="None: under the paper's assumptions the optimal policy stops in finite time.",
        affects="discussion",
    ),
    Entry(
        "k-11",
        "No change: thresholds",
        f"{_STATED} With no change, the policy can have several thresholds. {_REBUILT} An example "
        "has five.",
        _THEOREM_UNSEEN,
        Computed(
            policies.thresholds,
            {"model": FIVE, "near": "0.70804 0.71429 0.76126 0.82278 0.84034"},
            {"near": "0.70804 0.71429 0.76126"},
        ),
        "verified",
    ),
    Entry(
        "k-12",
        "No change: values",
        f"{_REBUILT} With no change, a cascade is a fixed point of cost min(f p, d (1-p)/(1-rho)). "
        "For symmetric B, opposite signals cancel and the value is concave on four ranges.",
        _OUR_OWN,
        Computed(algebra.fixed_state, {"power": 1}, {"power": 2}),
        "verified",
    ),
    Entry(
        "k-13",
        "Corollary 1",
        f"{_STATED} With a small chance eps of a change, the optimal cost is within O(eps) of the "
        f"cost with no change. {_REBUILT} In an example the difference is at most 50 eps at two "
        "fixed beliefs. The constant is not uniform in the belief, and the available text does not "
        "claim that it is.",
        _THEOREM_UNSEEN,
        Computed(
            policies.small_chance,
            {"constant": 50, "f": "2"},
            {"constant": 1},
            rests_on="the cost of one simple policy, for the lack of uniformity",
        ),
        "verified",
    ),
    Entry(
        "k-14",
        "Theorem 4",
        f"{_STATED} Under conditions that we have not seen, the policy is myopic, and with two "
        f"states has the classical threshold. {_REBUILT} Both hold if no private filter leaves the "
        "set C'pi >= 0.",
        f"{_THEOREM_UNSEEN} The condition that we check is our own, and may not be the paper's.",
        Computed(policies.myopic, {"condition": "shiryaev"}, {"condition": "myopic"}),
        "verified",
    ),
    Entry(
        "k-15",
        "No switching curve",
        f"{_REBUILT} A1, A2, A3 and S alone give no single switching curve: a three-state model "
        "meets all four and has three thresholds on an edge of the simplex.",
        f"{_OUR_OWN} It is no objection to the paper's Theorem 5, whose conditions we have not "
        "seen.",
        Computed(
            policies.no_switching_curve,
            {"near": "0.748707 0.777874 0.889680"},
            {"near": "0.748707"},
        ),
        "verified",
    ),
    Entry(
        "k-16",
        "Structure",
        f"{_REBUILT} The law of the state given no change ignores what is heard. The stopping set "
        "holds the set d pi(1) >= f'pi, and lies within C'pi >= 0. Under our switching condition "
        "it meets a ray in one range.",
        _OUR_OWN,
        Computed(policies.structure, {"factor": 1}, {"factor": 3}),
        "verified",
    ),
    Entry(
        "k-17",
        "Adaptive sensing",
        f"{_STATED} Adaptive sensing has a policy like that of social learning. {_REBUILT} An "
        "example has three thresholds.",
        _THEOREM_UNSEEN,
        Computed(
            policies.thresholds,
            {"model": SENSING, "near": "0.3871 0.4211 0.4596"},
            {"near": "0.3871"},
        ),
        "verified",
    ),
]
