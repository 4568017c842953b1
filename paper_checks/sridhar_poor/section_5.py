"""Sridhar and Poor, Section 5: the Bayes problem."""

from ..entries.entry import Computed, Correction, Entry, Typed
from .checks import counterexamples as counter
from .checks import optimal_values as values
from .checks import small_cases as exact
from .checks import stopping_rules as rules
from .sections_2_to_4 import EITHER, LATTICE, MODEL, TREE

_EARLY, _LATE = "a1*log(n)", "a2*log(n)"
# The proof's b_1 log n and b_1' n^(1/l), with c_3 at its limit.
_TREE_ERROR = "log(n)/(6*k*log(k-1))"
_LATTICE_ERROR = "l/(l+1) * (l_factorial*n/2^l)^(1/l) / 6"


def _growth(number: str, family: str, statement: str, claim: str, perturbed: str) -> Entry:
    on, hypotheses = ("tree:k", TREE) if family == "tree" else ("lattice:l", LATTICE)
    check = Typed(claim, perturbed, on=on, as_="t" if claim.startswith("f") else "z")
    return Entry(
        f"sp-eq-{number}-{family}", f"({number})", statement, hypotheses.strip(), check, "proved"
    )


ENTRIES = [
    Entry(
        "sp-lemma-5.1",
        "Lemma 5.1",
        "At any stopping time, no estimator has a smaller mean error than the candidate with the "
        "least posterior mean distance. (5.1) says the same at a fixed time.",
        EITHER + r"A uniform prior on $V_n$.",
        Computed(exact.bayes_answer_is_best, {"reach": 1}, {"reach": 0}),
        "refuted",
        defect="unstated hypothesis",
        reading=r"The lemma asks only that the rival estimator be measurable, so we let it answer "
        r"any vertex. The authors evidently mean answers in $V_n$, as in (3.5).",
        correction=Correction(
            r"Say that every estimator answers in $V_n$, which makes the lemma immediate.",
            Computed(exact.bayes_answer_is_best, {"reach": 0}, {"reach": 1}),
            "verified",
        ),
        consequence="The main theorems stand under either convention. Moving an answer to the "
        "nearest candidate at most doubles its error, and the lower bounds have room for that.",
        affects="lemma",
    ),
    _growth(
        *("5.2", "tree", r"$f(t) \sim k (k-1)^{t+1} / (k-2)^2$."),
        *("f(t) ~ k*(k-1)^(t+1)/(k-2)^2", "f(t) ~ k*(k-1)^t/(k-2)^2"),
    ),
    _growth(
        *("5.2", "lattice", r"$f(t) \sim 2^\ell t^{\ell+1} / (\ell+1)!$."),
        *("f(t) ~ 2^l*t^(l+1)/factorial(l+1)", "f(t) ~ 2^l*t^(l+1)/factorial(l)"),
    ),
    _growth(
        *("5.3", "tree", r"The inverse of $f$ satisfies $F(z) \sim \log z / \log (k-1)$."),
        *("F(z) ~ log(z)/log(k-1)", "F(z) ~ log(z)/log(k)"),
    ),
    _growth(
        "5.3",
        "lattice",
        r"The inverse of $f$ satisfies $F(z) \sim ((\ell+1)! \, z / 2^\ell)^{1/(\ell+1)}$.",
        "F(z) ~ (factorial(l+1)*z/2^l)^(1/(l+1))",
        "F(z) ~ (factorial(l)*z/2^l)^(1/(l+1))",
    ),
    Entry(
        "sp-lemma-5.2-tree",
        "Lemma 5.2",
        r"From every source, the posterior error stays above $b_1 \log n$ until time "
        r"$F(a_1 \log n)$, with a chance that tends to 1. We take the proof's constants.",
        TREE + MODEL,
        Computed(
            rules.error_stays_large,
            {"family": "tree", "signals": _EARLY, "error": _TREE_ERROR},
            {"signals": _LATE},
            rests_on=rules.SECOND_MOMENT,
        ),
        "supported",
    ),
    Entry(
        "sp-lemma-5.2-lattice",
        "Lemma 5.2",
        r"From every source, the posterior error stays above $b_1' n^{1/\ell}$ until time "
        r"$F(a_1' \log n)$, with a chance that tends to 1. We take the proof's constants.",
        LATTICE + MODEL,
        Computed(
            rules.error_stays_large,
            {"family": "lattice", "signals": _EARLY, "error": _LATTICE_ERROR},
            {"error": "n^(1/l)"},
            rests_on=rules.SECOND_MOMENT,
        ),
        "supported",
    ),
    Entry(
        "sp-lemma-5.2-last-displays",
        "Proof of Lemma 5.2",
        "A union bound over the early times bounds the chance that the largest posterior error "
        "over those times is small, which is the event of the lemma.",
        EITHER + "The last display of each case in Section 7.2.",
        Computed(exact.some_error_is_small, {"extreme": max}, {"extreme": min}),
        "refuted",
        defect="misprint",
        reading="The two displays are true as printed, but weaker than the lemma, which has the "
        "least error over those times.",
        correction=Correction(
            r"Write $\min$ for $\max$. The same union bound gives it.",
            Computed(exact.some_error_is_small, {"extreme": min}, {"extreme": max}),
            "verified",
        ),
        consequence="Lemma 5.2 and the main theorems stand.",
        affects="proof",
    ),
    Entry(
        "sp-eq-5.4",
        "(5.4)",
        r"At time 0 the posterior error has the order $\log n$ on a tree, and $n^{1/\ell}$ on a "
        "lattice.",
        EITHER + r"We take a whole ball for $V_n$, and the testing channel.",
        Computed(
            values.initial_error,
            {"tree": "log(n)", "lattice": "n^(1/l)"},
            {"lattice": "n^(1/(l+1))"},
            rests_on="a comparison of the posterior at time 0 with the prior",
        ),
        "supported",
    ),
    Entry(
        "sp-lemma-5.3",
        "Lemma 5.3",
        r"From time $F(a_2 \log n)$ on, the posterior error reaches $e^{-b_2 t}$ with a chance of "
        r"at most $e^{-b_2 t}$. We take the proof's $a_2 = 4/C$ and $b_2 = C/2$, and large $n$.",
        EITHER + MODEL,
        Computed(
            rules.error_decays,
            {"signals": _LATE, "decay": "b2"},
            {"signals": _EARLY},
            rests_on=rules.BHATTACHARYYA,
        ),
        "verified",
    ),
    Entry(
        "sp-eq-5.5-small-n",
        "(5.5)",
        r"Lemma 5.3 puts no condition on $n$, and its proof takes $a_2 = 4/C$ and $b_2 = C/2$.",
        EITHER + MODEL,
        Computed(
            counter.decay_on_a_short_line,
            {"signals": _LATE, "decay": "b2"},
            {"signals": "a2^2*log(n)"},
            rests_on="a union bound on Gaussian log-likelihood ratios",
        ),
        "refuted",
        defect="unstated hypothesis",
        reading=r"We try the proof's constants at a small $n$, for which the authors do not claim "
        r"them. The lemma itself says only that some constants exist, and that is not in doubt "
        r"for large $n$.",
        correction=Correction(
            r"Add that $n$ is large enough, depending on the graph and the channel.",
            Computed(
                rules.error_decays,
                {"signals": _LATE, "decay": "b2", "weak_line": 10**13},
                {"weak_line": 1},
                rests_on=rules.BHATTACHARYYA,
            ),
            "verified",
        ),
        consequence=r"Theorem 3.5 stands: it uses the lemma only as $n$ grows.",
        affects="lemma",
    ),
    Entry(
        "sp-lemma-5.3-any-edge",
        "Proof of Lemma 5.3",
        r"$f_1$ is the same on every edge, because the graph is vertex-transitive.",
        "A vertex-transitive graph. Section 7.3 and Appendix A give this reason.",
        Computed(exact.f1_on_every_edge, {"transitive_on": "vertices"}, {"transitive_on": "arcs"}),
        "refuted",
        defect="gap",
        reading="We test the reason that is given. The conclusion is true of the paper's graphs.",
        correction=Correction(
            "Appeal to arc-transitivity, which regular trees and lattices have.",
            Computed(
                exact.f1_on_every_edge, {"transitive_on": "arcs"}, {"transitive_on": "vertices"}
            ),
            "verified",
        ),
        consequence="Lemma 5.3 and the main theorems stand.",
        affects="proof",
    ),
    Entry(
        "sp-eq-5.6",
        "(5.6)",
        r"Step (b) takes $F(a \log n) \leq A$, where $A$ has at least the order $\log n$. For "
        r"that, $F(a \log n) = o(\log n)$.",
        EITHER + r"A fixed $a > 0$.",
        Typed(
            "F(a*log(n)) = o(log(n))",
            "F(a*log(n)) = o(log(log(n)))",
            on=("tree:k", "lattice:l"),
            as_="n",
            assume="a > 0",
        ),
        "proved",
    ),
    Entry(
        "sp-eq-5.8",
        "(5.8)",
        r"The lower limit of $val_B^*(V_n) / F(a \log n)$ is at least 1, with Lemma 5.2's $a$. "
        r"(5.7) is the same bound at a finite $n$.",
        EITHER + MODEL,
        Computed(
            values.value_beyond_early_time,
            {"value": "bayes", "signals": _EARLY},
            {"signals": _LATE},
        ),
        "supported",
    ),
    Entry(
        "sp-eq-5.9",
        "(5.9)",
        r"The rule (3.6), which stops once the posterior error is at most 1, costs at most "
        r"$(1 + o(1)) F(a_2 \log n)$.",
        EITHER + MODEL,
        Computed(
            rules.bayes_rule_cost,
            {"signals": _LATE},
            {"signals": _EARLY},
            rests_on=rules.BHATTACHARYYA,
        ),
        "supported",
    ),
    Entry(
        "sp-remark-5.4",
        "Remark 5.4",
        r"With the time cost $h(T)$, the Bayes value lies between $h(F(a_1 \log n))$ and "
        r"$h(F(a_2 \log n))$, up to constant factors.",
        EITHER + MODEL + r" An increasing $h$ that every exponential outgrows.",
        Computed(
            rules.time_cost_between,
            {
                "costs": ("t^2", "exp(sqrt(t))"),
                "early": _EARLY,
                "late": _LATE,
                "errors": (_TREE_ERROR, _LATTICE_ERROR),
            },
            {"late": _EARLY},
            rests_on=f"{rules.SECOND_MOMENT}, and {rules.BHATTACHARYYA}",
        ),
        "supported",
    ),
    Entry(
        "sp-remark-5.4-near-optimal",
        "Remark 5.4",
        r"The rule (3.6) is near-optimal for every $h$ that every exponential outgrows, as the "
        "remark's two bounds show.",
        EITHER + MODEL,
        Computed(counter.time_cost_sides, {"cost": "exp(sqrt(t))"}, {"cost": "t^3"}),
        "refuted",
        defect="gap",
        reading="The paper does not define near-optimal. If it means within a constant factor, as "
        "in Theorem 3.5, the two bounds must have one order, and that is what we test. Under a "
        "looser meaning there is no gap. We do not show that the rule fails to be near-optimal.",
        correction=Correction(
            r"Ask for $h(2t) = O(h(t))$, so that the two bounds have one order.",
            Computed(
                counter.time_cost_sides,
                {"cost": "t^2"},
                {"cost": "exp(t^(1/3))"},
                covers="h(t) = t^2 on Z with a unit Gaussian shift",
            ),
            "verified",
        ),
        consequence=r"Theorem 3.5, which has $h(t) = t$, stands.",
        affects="discussion",
    ),
]
