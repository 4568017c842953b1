"""Sridhar and Poor, Section 6: the minimax problem."""

from ..entries.entry import Computed, Correction, Entry, Typed
from .checks import counterexamples as counter
from .checks import msprt as msprt
from .checks import optimal_values as values
from .checks import small_cases as exact
from .checks import stopping_rules as rules
from .sections_2_to_4 import EITHER, LATTICE, LATTICE_SCALE, MODEL, TREE, TREE_SCALE

_FIXED = MODEL + r" A fixed $\alpha > 0$."
_ANY_MSPRT = r"An MSPRT as in Definition 6.2, on any graph."
_LEVEL_MSPRT = Computed(
    rules.level_msprt,
    {"radius": "log(n)^(1/l)", "scale": LATTICE_SCALE},
    {"radius": "1/2"},
    rests_on=rules.BHATTACHARYYA,
)

ENTRIES = [
    Entry(
        "sp-theorem-6.1-tree",
        "Theorem 6.1",
        r"(6.1): $val_M^*(V_n, \alpha) \geq (1 - o(1)) \log \log n / \log (k-1)$.",
        TREE + _FIXED,
        Computed(
            values.tree_value,
            {"value": "minimax", "scale": TREE_SCALE, "lower_only": True},
            {"scale": f"2*{TREE_SCALE}"},
        ),
        "supported",
    ),
    Entry(
        "sp-theorem-6.1-lattice",
        "Theorem 6.1",
        r"(6.2): for large $n$, $val_M^*(V_n, \alpha)$ is at least a constant multiple of "
        r"$(\log n)^{1/(\ell+1)}$.",
        LATTICE + _FIXED,
        Computed(
            values.lattice_value,
            {"value": "minimax", "scale": LATTICE_SCALE, "lower_only": True},
            {"scale": "log(n)^(1/l)"},
        ),
        "supported",
    ),
    Entry(
        "sp-eq-6.5",
        "(6.5)",
        r"With (6.3) and (6.4): every feasible rule has a worst mean time of at least "
        r"$(1 - o(1)) F(a \log n)$, with Lemma 5.2's $a$.",
        EITHER + _FIXED,
        Computed(
            values.value_beyond_early_time,
            {"value": "minimax", "signals": "a1*log(n)"},
            {"signals": "a2*log(n)"},
        ),
        "supported",
    ),
    Entry(
        "sp-eq-6.6",
        "(6.6)",
        r"The likelihood is a product over signals. So $Z_{vu}(t)$ is the sum of $\log dQ_1/dQ_0$ "
        r"over the signals that only $v$ affects, less that over those that only $u$ affects.",
        EITHER + "Assumption 3.1.",
        Computed(exact.likelihood_ratio, {"rival_sign": -1}, {"rival_sign": 0}),
        "verified",
    ),
    Entry(
        "sp-definition-6.2-finite",
        "Definition 6.2",
        "The MSPRT stops and gives an answer, also on the finite networks to which Sections 3 "
        "and 4 apply it.",
        "A finite, connected graph.",
        Computed(msprt.chance_of_stopping, {"at_least": "1"}, {"at_least": "1/1000"}),
        "refuted",
        defect="unstated hypothesis",
        reading="The theory is for infinite graphs. Section 4 knows of the difficulty and leaves "
        "such runs out, but calls their stopping time extremely large. Once every ball is the "
        "whole graph, it is infinite.",
        correction=Correction(
            "Keep to infinite graphs, or force an answer at the time that equals the diameter. No "
            "test stops from then on.",
            Computed(msprt.no_late_answer, {"past_diameter": 0}, {"past_diameter": -1}),
            "verified",
        ),
        consequence="The theorems stand, since their graphs are infinite.",
        affects="discussion",
    ),
    Entry(
        "sp-lemma-6.3",
        "Lemma 6.3",
        r"With source $v$, the MSPRT answers another vertex $u$ with a chance of at most "
        r"$1 / \tau(u, v)$.",
        _ANY_MSPRT,
        Computed(msprt.wrong_answer_chance, {"bound": "1/tau_uv"}, {"bound": "1/tau_vu"}),
        "verified",
    ),
    Entry(
        "sp-eq-6.7",
        "(6.7)",
        r"With source $v$, the MSPRT's mean error is at most $\sum_u d(u, v) / \tau(u, v)$. So it "
        r"is enough to keep each such sum at most $\alpha$.",
        _ANY_MSPRT + " A run that never stops adds no error.",
        Computed(msprt.error_within_sum, {"term": "d/tau_uv"}, {"term": "d/tau_uv^2"}),
        "verified",
    ),
    Entry(
        "sp-eq-6.8",
        "(6.8)",
        r"The uniform thresholds $\tau = n^2 / \alpha$ of Definition 6.4 meet (6.7).",
        EITHER + "Assumption 3.4.",
        Computed(
            msprt.weights_on_regular_graphs,
            {"near": "n^2", "far": "n^2", "largest_K": 0},
            {"far": "n"},
        ),
        "verified",
    ),
    Entry(
        "sp-theorem-6.5",
        "Theorem 6.5",
        r"The uniform MSPRT has a worst mean time of at most "
        r"$(1 + o(1)) \log \log n / \log (k-1)$.",
        TREE + _FIXED,
        Computed(
            rules.uniform_msprt_on_trees,
            {"scale": TREE_SCALE},
            {"scale": "log(log(n))/log(k)"},
            rests_on=rules.BHATTACHARYYA,
        ),
        "supported",
    ),
    Entry(
        "sp-section-6.2-neighbours-tree",
        "Section 6.2",
        r"Even for neighbours $v$ and $u$, the number $f_1(t)$ of signals that only $v$ affects "
        r"has the order $(k-1)^t$.",
        TREE.strip(),
        Typed("f1(t) = Theta((k-1)^t)", "f1(t) = Theta(k^t)", on="tree:k", as_="t"),
        "proved",
    ),
    Entry(
        "sp-section-6.2-neighbours-lattice",
        "Section 6.2",
        r"For neighbours $v$ and $u$, the number $f_1(t)$ of signals that only $v$ affects has "
        r"the order $t^\ell$, and no more.",
        LATTICE.strip(),
        Typed("f1(t) = Theta(t^l)", "f1(t) = Theta(t^(l+1))", on="lattice:l", as_="t"),
        "proved",
    ),
    Entry(
        "sp-section-6.2-uniform-lattice",
        "Section 6.2",
        r"On a lattice the uniform MSPRT is too slow: its mean time has the order "
        r"$(\log n)^{1/\ell}$.",
        LATTICE + _FIXED,
        Computed(
            rules.uniform_msprt_on_lattices,
            {"scale": "log(n)^(1/l)"},
            {"scale": LATTICE_SCALE},
            rests_on=f"Doob's inequality for a neighbour, and {rules.BHATTACHARYYA}",
        ),
        "supported",
    ),
    Entry(
        "sp-definition-6.6",
        "Definition 6.6",
        r"The thresholds $2K |N(K)| / \alpha$ within distance $K$, and $2n^2 / \alpha$ beyond it, "
        "meet (6.7).",
        EITHER + r"Assumption 3.4, and an integer $K \geq 0$.",
        Computed(
            msprt.weights_on_regular_graphs,
            {"near": "2*K*N", "far": "2*n^2", "largest_K": 4},
            {"near": "2*K"},
        ),
        "verified",
    ),
    Entry(
        "sp-theorem-6.7",
        "Theorem 6.7",
        r"With $K = (\log n)^{1/\ell}$, the $K$-level MSPRT has a worst mean time of "
        r"$O((\log n)^{1/(\ell+1)})$.",
        LATTICE + _FIXED,
        _LEVEL_MSPRT,
        "supported",
    ),
    Entry(
        "sp-remark-6.8-weights",
        "Remark 6.8",
        r"On any graph, $\tau(v, u) = 2K |N_v(K)| / \alpha$ within distance $K$, and "
        r"$2n^2 / \alpha$ beyond it, extend Definition 6.6 and so meet (6.7).",
        r"A connected $V_n$.",
        Computed(msprt.weights_on_any_graph, {"ball_of": "answer"}, {"ball_of": "rival"}),
        "refuted",
        defect="misprint",
        reading=r"As in Definition 6.2, $v$ is the vertex answered, and the weights are meant to "
        "meet (6.7). It is that condition which fails; we do not show that the error itself is "
        r"above $\alpha$.",
        correction=Correction(
            r"Take the ball of the rival: $\tau(v, u) = 2K |N_u(K)| / \alpha$.",
            Computed(msprt.weights_on_any_graph, {"ball_of": "rival"}, {"ball_of": "answer"}),
            "verified",
        ),
        consequence="Theorem 6.7 stands: on a lattice the two balls have one size.",
        affects="discussion",
    ),
    Entry(
        "sp-remark-6.8-optimal",
        "Remark 6.8",
        r"The authors expect that on a general graph, some $K$ makes the $K$-level MSPRT optimal "
        "in order.",
        r"An infinite, locally finite graph, and an $\alpha$ that some rule meets.",
        Computed(
            counter.level_msprt_never_stops,
            {"with_twins": True},
            {"with_twins": False},
            rests_on="the tie between twins whose first signals are missing",
        ),
        "refuted",
        defect="false",
        reading="It is an expectation and claims no proof. We take it for the graphs of "
        "Conjecture 3.7.",
        correction=Correction(
            "Keep to lattices, as Theorem 6.7 does. A wider claim must at least exclude twins, "
            "whose balls are eventually equal.",
            _LEVEL_MSPRT,
            "supported",
        ),
        consequence="Theorems 3.6 and 6.7 stand: regular trees and lattices have no twins.",
        affects="discussion",
    ),
]
