"""Sridhar and Poor, Sections 2 to 4: the model, the main results and the simulations."""

from ..entries.entry import Computed, Correction, Entry, Typed
from .checks import conjecture as conjecture
from .checks import counterexamples as counter
from .checks import optimal_values as values
from .checks import simulations as figures
from .checks import small_cases as exact

TREE = r"The $k$-regular tree, $k \geq 3$. "
LATTICE = r"The lattice $Z^\ell$, $\ell \geq 1$. "
EITHER = "A regular tree or a lattice. "
MODEL = r"Assumptions 3.1 and 3.4, $Q_0 \neq Q_1$, and finite $\lambda$ and $D$."
_ANY_GRAPH = "An infinite, locally finite graph, with Assumptions 3.1 and 3.4."
_FIGURES = r"The testing channel with $p = 1/2$. The paper gives no $\alpha$."

TREE_SCALE, LATTICE_SCALE = "log(log(n))/log(k-1)", "log(n)^(1/(l+1))"


def _on_trees(value: str) -> Computed:
    claimed = {"value": value, "scale": TREE_SCALE}
    return Computed(values.tree_value, claimed, {"scale": "log(log(n))/log(k)"})


def _on_lattices(value: str) -> Computed:
    claimed = {"value": value, "scale": LATTICE_SCALE}
    return Computed(values.lattice_value, claimed, {"scale": "log(n)^(1/l)"})


def _theorem(number: str, value: str, symbol: str, fixed: str = "") -> list[Entry]:
    label, limit = f"Theorem {number}", rf"${symbol} \sim \log \log n / \log (k-1)$"
    return [
        Entry(
            f"sp-theorem-{number}-tree",
            label,
            f"The optimal {value.replace('bayes', 'Bayes')} value satisfies {limit}.",
            TREE + MODEL + fixed,
            _on_trees(value),
            "supported",
        ),
        Entry(
            f"sp-theorem-{number}-lattice",
            label,
            rf"For large $n$, ${symbol}$ lies between two constant multiples of "
            r"$(\log n)^{1/(\ell+1)}$.",
            LATTICE + MODEL + fixed,
            _on_lattices(value),
            "supported",
        ),
        Entry(
            f"sp-theorem-{number}-any-channel",
            label,
            f"The theorem states {limit} with no condition on the moments of the likelihood ratio.",
            TREE + "Two signal laws with the same null sets." + fixed,
            Computed(
                counter.heavy_tailed_channel,
                {"value": value, "limit": "1"},
                {"limit": "1/2"},
                rests_on="a bound on the uniform MSPRT's mean time for a heavy-tailed channel",
            ),
            "refuted",
            defect="unstated hypothesis",
            reading=r"Section 2 asks only that the two laws have the same null sets, but the "
            r"authors treat $\beta$, $\lambda$ and $D$ as finite throughout. Our channel has an "
            "infinite Kullback-Leibler divergence, so it is outside what they intend.",
            correction=Correction(
                r"Assume that $Q_0 \neq Q_1$, and that $KL(Q_1 \| Q_0)$ is finite. Only the "
                r"paper's proof needs more, namely a finite $\lambda$ and $D$.",
                Computed(
                    values.values_without_moments,
                    {"value": value, "scale": TREE_SCALE},
                    {"scale": "log(log(n))/log(k)"},
                    rests_on="the limit on trees, in docs/bounds.md",
                ),
                "supported",
            ),
            consequence="The theorem stands with that hypothesis. Every channel on a finite "
            "alphabet meets it, as does a Gaussian shift.",
            affects="main theorem",
        ),
    ]


def _conjectured(value: str, graphs: dict[str, str]) -> Computed:
    claimed = {"value": value, "graphs": graphs, "power": 1}
    return Computed(values.conjectured_order, claimed, {"power": 1.5})


_MINIMAX_ORDER = r"$val_M^*(V_n, \alpha)$ has the order of the largest $F_v(\log n)$ over $V_n$"

_MODEL_AND_RESULTS = [
    Entry(
        "sp-remark-2.1",
        "Remark 2.1",
        r"A test taken with chance $p$ and wrong with chance $\epsilon$ gives the laws "
        r"$Q_0 = (p(1-\epsilon), p\epsilon, 1-p)$ and $Q_1 = (p\epsilon, p(1-\epsilon), 1-p)$, "
        "which have the same null sets.",
        r"$0 < p < 1$ and $0 < \epsilon < 1$.",
        Computed(
            exact.testing_laws,
            {"before": ("p*(1-e)", "p*e", "1-p"), "after": ("p*e", "p*(1-e)", "1-p")},
            {"after": ("p*e/2", "p*(1-e/2)", "1-p")},
        ),
        "proved",
    ),
    Entry(
        "sp-eq-2.4-extremes",
        "(2.4)",
        r"The minimax time is 0 for a large enough $\alpha$, and grows without bound as $\alpha$ "
        "falls to 0.",
        EITHER + MODEL,
        Computed(
            values.extreme_error_levels,
            {"loose": "100", "strict": ("0.1", "1e-30", "1e-300")},
            {"loose": "1"},
        ),
        "supported",
    ),
    Entry(
        "sp-eq-3.1-tree",
        "(3.1)",
        r"The radius of $V_n$ satisfies $r_n \sim \log n / \log (k-1)$.",
        TREE + "Assumption 3.4.",
        Typed("r(n) ~ log(n)/log(k-1)", "r(n) ~ log(n)/log(k)", on="tree:k", as_="n"),
        "proved",
    ),
    Entry(
        "sp-eq-3.1-lattice",
        "(3.1)",
        r"The radius of $V_n$ satisfies $r_n \sim (\ell! \, n / 2^\ell)^{1/\ell}$.",
        LATTICE + "Assumption 3.4.",
        Typed(
            "r(n) ~ (factorial(l)*n/2^l)^(1/l)",
            "r(n) ~ (factorial(l)*n)^(1/l)",
            on="lattice:l",
            as_="n",
        ),
        "proved",
    ),
    *_theorem("3.5", "bayes", "val_B^*(V_n)"),
    Entry(
        "sp-theorem-3.5-weak-channels",
        "Theorem 3.5",
        r"On a lattice, the constants in (3.3) and (3.8) grow without bound as $Q_1$ approaches "
        r"$Q_0$. For a Gaussian shift $\mu$ we check the rate $\mu^{-2/(\ell+1)}$.",
        LATTICE + MODEL,
        Computed(values.weaker_channels, {"at_least": "mu^(-2/(l+1))"}, {"at_least": "mu^(-2/l)"}),
        "supported",
    ),
    Entry(
        "sp-eq-3.4",
        "(3.4)",
        r"Whichever vertex is the source, $f(t) = \sum_{s=0}^{t} |N(s)|$ signals up to time $t$ "
        r"have the law $Q_1$.",
        EITHER + "Assumption 3.1.",
        Computed(exact.affected_signals, {"lag": 0}, {"lag": 1}),
        "verified",
    ),
    *_theorem("3.6", "minimax", r"val_M^*(V_n, \alpha)", r" A fixed $\alpha > 0$."),
    Entry(
        "sp-conjecture-3.7-bayes",
        "Conjecture 3.7",
        r"$val_B^*(V_n)$ has the order of the mean of $F_v(\log n)$ over $V_n$, where $F_v$ "
        r"inverts $f_v$.",
        _ANY_GRAPH,
        Computed(
            conjecture.bayes_order,
            {"over_vertices": "mean"},
            {"over_vertices": "largest"},
            rests_on="a threshold rule and a change of measure, which bound the value on any graph",
        ),
        "supported",
    ),
    Entry(
        "sp-conjecture-3.7-minimax-twins",
        "Conjecture 3.7",
        _MINIMAX_ORDER + r", however small the fixed $\alpha > 0$ is.",
        _ANY_GRAPH,
        Computed(
            counter.twins_are_infeasible,
            {"alpha": "1/10"},
            {"alpha": "1/4"},
            rests_on="the least error of a test between two twins",
        ),
        "refuted",
        defect="false",
        reading="As printed, for every graph and every positive error level. Twins are vertices "
        "whose balls are eventually equal. With no feasible rule, the infimum in (2.4) is "
        "infinite.",
        correction=Correction(
            r"On this graph the order is right at $\alpha = 3$, which forgives a wrong twin.",
            _conjectured("minimax", {counter.TWINS: "3"}),
            "supported",
        ),
        consequence="Theorem 3.6 stands: regular trees and lattices have no twins.",
        affects="conjecture",
    ),
    Entry(
        "sp-conjecture-3.7-minimax-ray",
        "Conjecture 3.7",
        _MINIMAX_ORDER + ", at least where some rule is feasible.",
        _ANY_GRAPH,
        Computed(
            counter.tree_with_ray,
            {"order": "sqrt(L)"},
            {"order": "log(L)"},
            rests_on="a bound on the mean time of an MSPRT on a tree with a ray",
        ),
        "refuted",
        defect="false",
        reading=r"As printed, on a graph with no twins. The few slow vertices need only be told "
        r"from each other, which takes far less than $\log n$ signals.",
        correction=Correction(
            r"Conjecture it only for graphs with the same $f_v$ at every vertex, and with no two "
            "vertices whose balls are eventually equal.",
            _conjectured("minimax", {"net:honeycomb": "0.1"}),
            "supported",
        ),
        consequence="Theorem 3.6 stands, and the Bayes half of the conjecture is not touched.",
        affects="conjecture",
    ),
]

_NO_THEOREM = "No theorem depends on it."
_UNSEEN = "The sentence describes a figure that we have not seen, from runs that we cannot repeat. "
_OUR_INFECTIONS = {
    ("bayes", "0.1"): (15, 30),
    ("bayes", "0.2"): (30, 50),
    ("msprt", "0.1"): (30, 50),
    ("msprt", "0.2"): (85, 130),
}


def _infections_under(most: int) -> dict[tuple[str, str], tuple[int, int]]:
    return dict.fromkeys(_OUR_INFECTIONS, (0, most))


_SIMULATIONS = [
    Entry(
        "sp-section-4-flat",
        "Section 4",
        r"On $Z^2$ the mean time of both rules changes little from $n = 100$ to $n = 2000$. We "
        "read that as less than one round. The number affected is shown, and not judged.",
        _FIGURES,
        Computed(figures.flat_curves, {"rounds": 1}, {"rounds": 0.25}),
        "supported",
    ),
    Entry(
        "sp-section-4-bayes-first",
        "Section 4",
        r"On $Z^2$ and the 3-regular tree, the Bayes rule stops sooner than the MSPRT on average, "
        "and with fewer vertices affected.",
        _FIGURES,
        Computed(figures.bayes_stops_first, {"lead": 0}, {"lead": 2}),
        "supported",
    ),
    Entry(
        "sp-section-4-infections-saved",
        "Section 4",
        r"On $Z^2$ with $\epsilon = 0.2$ and $n = 2000$, the Bayes rule stops with close to 100 "
        "fewer vertices affected than the MSPRT does.",
        _FIGURES,
        Computed(figures.infections_prevented, {"least": 80, "most": 100}, {"least": 10}),
        "undecided",
        defect="not reproduced",
        reading=_UNSEEN + r"We read it as 80 to 100 vertices. The saving depends on $\alpha$, and "
        r"an $\alpha$ near $10^{-12}$ would give the paper's figure.",
        correction=Correction(
            r"At a usual $\alpha$ we find a saving of 10 to 35 vertices.",
            Computed(figures.infections_prevented, {"least": 10, "most": 35}, {"most": 15}),
            "supported",
        ),
        consequence=_NO_THEOREM,
        affects="discussion",
    ),
    Entry(
        "sp-section-4-tree-size",
        "Section 4",
        "A balanced 3-regular tree has 16,383 vertices at some depth.",
        "Definition 3.2.",
        Computed(exact.ball_of_size, {"size": 16_383, "root_degree": 3}, {"size": 12_286}),
        "refuted",
        defect="misprint",
        reading="The tree of Definition 3.2, whose root has three neighbours.",
        correction=Correction(
            "That is the size of a balanced binary tree, whose root has two neighbours.",
            Computed(exact.ball_of_size, {"size": 16_383, "root_degree": 2}, {"size": 16_384}),
            "proved",
        ),
        consequence=_NO_THEOREM,
        affects="discussion",
    ),
    Entry(
        "sp-section-4-noise-doubles-time",
        "Section 4",
        r"On the 3-regular tree, for many $n$, raising $\epsilon$ from 0.1 to 0.2 multiplies the "
        "mean time of the uniform MSPRT by more than 2.",
        r"The testing channel with $p = 1/2$, and the source at the centre.",
        Computed(
            counter.noise_multiplies_time,
            {"factor": "2"},
            {"factor": "5/4"},
            rests_on="bounds on the MSPRT's mean time, by a union bound and by one neighbour",
        ),
        "refuted",
        defect="not reproduced",
        reading=_UNSEEN + r"We test it as a claim about the model, on the tree of Definition 3.2. "
        r"The paper gives no $\alpha$, so we cover $10^{-10} \leq \alpha \leq 1$.",
        correction=Correction(
            "We find a factor of about 1.3. The mean number of affected vertices about doubles.",
            Computed(figures.noise_slows_the_test, {"least": 1.2, "most": 1.45}, {"least": 1.4}),
            "supported",
        ),
        consequence=_NO_THEOREM,
        affects="discussion",
    ),
    Entry(
        "sp-section-4-random-graph-infections",
        "Section 4",
        r"On $G(2000, 5/2000)$, with moderate noise, the estimators locate the source before 40 "
        "vertices are affected, as Section 1.1 reports.",
        _FIGURES,
        Computed(
            figures.random_graph_infections,
            {"ranges": _infections_under(40)},
            {"ranges": _infections_under(200)},
        ),
        "undecided",
        defect="not reproduced",
        reading=_UNSEEN + "We read it as the mean, for both rules at both noise levels of Section "
        "4. The authors may mean only some of these, and do not say how they chose the source.",
        correction=Correction(
            r"We find it for the Bayes rule at $\epsilon = 0.1$. The mean is about 40 for that "
            "rule at 0.2 and for the MSPRT at 0.1, and over 85 for the MSPRT at 0.2.",
            Computed(
                figures.random_graph_infections,
                {"ranges": _OUR_INFECTIONS},
                {"ranges": _infections_under(85)},
            ),
            "supported",
        ),
        consequence=_NO_THEOREM,
        affects="discussion",
    ),
    Entry(
        "sp-section-4-random-graph-overruns",
        "Section 4",
        r"On $G(n, 5/n)$ about one run in 100, or fewer, is still going when the cascade has "
        r"filled the graph. For the MSPRT at $n = 100$ and $\epsilon = 0.2$ it is 12 in 100.",
        _FIGURES + " We count the runs that never stop, at $n = 100$ and 200.",
        Computed(
            figures.random_graph_overruns, {"exception": 12, "otherwise": 1}, {"exception": 4}
        ),
        "supported",
    ),
]

ENTRIES = _MODEL_AND_RESULTS + _SIMULATIONS
