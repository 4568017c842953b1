"""Sridhar and Poor, Sections 7.2 and 7.3: the proofs of Lemmas 5.2 and 5.3."""

from flint import fmpq

from ..entries.entry import Computed, Correction, Entry, Typed
from .checks import distances as distances
from .checks import posterior as posterior
from .checks import simulated_tails as simulated
from .checks import tails as tails

_MOMENTS = (
    r"A regular tree or a lattice, and distinct $Q_0$ and $Q_1$ with finite $\lambda$ and $D$."
)
_GRAPH = "A regular tree or a lattice."
_LATTICES = ("lattice:1", "lattice:2", "lattice:3", "lattice:4")
_TREE = r"A $k$-regular tree, large $n$, and finite $\lambda$."
_ALL_NEGATIVE = "a lower bound on the probability by the event that every candidate tests negative"


ENTRIES = [
    Entry(
        "sp-eq-7.17",
        "(7.17)",
        r"The sum $S_u = \sum_w d(u,w) X_w(t)$ over $V_n$ has mean at least "
        r"$\sum_w d(u,w)$ under every source.",
        _MOMENTS,
        Computed(posterior.weighted_mean, {"factor": fmpq(1)}, {"factor": fmpq(101, 100)}),
        "verified",
    ),
    Entry(
        "sp-eq-7.18",
        "(7.18)",
        r"$\mathrm{Var}_v(S_u) \leq \lambda^{f(t)} |N(2t)| (1 + 2t) \sum_w d(u,w)^2$.",
        _MOMENTS,
        Computed(posterior.weighted_variance, {"moment": 3}, {"moment": 1}),
        "verified",
    ),
    Entry(
        "sp-eq-7.19",
        "(7.19)",
        r"$S_u$ is at most half of $\sum_w d(u,w)$ with probability at most $4 "
        r"\lambda^{f(t)} |N(2t)| (1 + 2t) \sum_w d(u,w)^2 / (\sum_w d(u,w))^2$.",
        _MOMENTS,
        Computed(posterior.weighted_lower_tail, {"share": fmpq(1, 2)}, {"share": fmpq(2)}),
        "verified",
    ),
    Entry(
        "sp-eq-7.20",
        "(7.20)",
        r"$P_v(S_u \leq n \log n / (2k \log(k-1))) \leq 50 t \lambda^{f(t)} |N(2t)| "
        "k^2 / n$.",
        _TREE,
        Computed(
            tails.tail_at_time_zero,
            {"prefactor": lambda t: 50 * t, "union": False},
            {"prefactor": lambda t: 16 * (1 + 2 * t)},
            rests_on=_ALL_NEGATIVE,
        ),
        "refuted",
        defect="gap",
        reading=r"The last step uses $16 (1 + 2t) \leq 50 t$, which holds for every $t \geq 1$. "
        "The later union over times also includes $t = 0$. There the right side is 0, yet the "
        "event occurs when every candidate tests negative.",
        correction=Correction(
            "Keep the first line's $16 (1 + 2t)$ in place of $50 t$. That line needs "
            r"only $4 \sum_w d(u,w)^2 / (\sum_w d(u,w))^2 \leq 16 k^2 / n$, which does not rest "
            "on the constant of (B.6).",
            Computed(
                distances.ratio_of_sums,
                {"constant": fmpq(16)},
                {"constant": fmpq(1, 2)},
                rests_on="Chebyshev's inequality (7.19) and the lower bound (B.5)",
            ),
            "verified",
        ),
        consequence="Lemma 5.2 and the main theorems stand, since only a constant changes.",
        affects="proof",
    ),
    Entry(
        "sp-eq-7.21",
        "(7.21)",
        r"The least $S_u$ over $u \in N_{v_0}(m)$ is at most "
        r"$n \log n / (2k \log(k-1))$ with probability at most "
        r"$100 t \lambda^{f(t)} |N(2t)| k^3 n^{-1/(12k)}$. Here $m$ is "
        r"$r_n + 1 - \log n / (6k \log(k-1))$, rounded up.",
        _TREE,
        Computed(
            tails.tail_at_time_zero,
            {"prefactor": lambda t: 100 * t, "union": True},
            {"prefactor": lambda t: 32 * (1 + 2 * t)},
            rests_on=_ALL_NEGATIVE,
        ),
        "refuted",
        defect="gap",
        reading="This is the slip of (7.20) carried forward, and not a second one. It concerns "
        "only $t = 0$, where the right side is 0.",
        correction=Correction(
            "Put $32 (1 + 2t)$ for $100 t$. This is the corrected (7.20) summed over "
            r"$|N(m)| \leq 2k n^{1 - 1/(12k)}$ vertices.",
            Computed(
                distances.inner_ball,
                {"saving": 12},
                {"saving": 3},
                rests_on="a union bound over the corrected (7.20)",
            ),
            "verified",
        ),
        consequence="Lemma 5.2 and the main theorems stand, since only a constant changes.",
        affects="proof",
    ),
    Entry(
        "sp-eq-7.22",
        "(7.22)",
        r"After (7.22): $16/\sqrt{n} + 200 k^3 n^{-1/(24k)} (\log n)^3 \log \log n / \log(k-1)$ "
        "is at most $n^{-1/(30k)}$ for large $n$.",
        r"The degree $k \geq 3$ is fixed.",
        Typed(
            "16/sqrt(n) + 200*k^3*n^(-1/(24*k))*log(n)^3*log(log(n))/log(k-1) <= n^(-1/(30*k))",
            "16/sqrt(n) + 200*k^3*n^(-1/(24*k))*log(n)^3*log(log(n))/log(k-1) <= n^(-1/(24*k))",
            as_="n",
            assume="k integer, k >= 3",
        ),
        "proved",
    ),
    Entry(
        "sp-lemma-7.5",
        "Lemma 7.5",
        "A set whose size is bounded in terms of $l$ alone comes within "
        "$c_3 n^{1/l} / 6$ of every vertex of $V_n$. With $c_3 = 1/5$, we find that "
        "$(30 l (l + 3))^l$ vertices suffice.",
        "The lattice of dimension $l$, with $c_3$ from Lemma B.5.",
        Computed(
            distances.bounded_cover,
            {"per_axis": lambda l: 30 * l * (l + 3)},
            {"per_axis": lambda l: 10 * l},
            rests_on="a cover of the candidates by a grid of cubes",
        ),
        "verified",
    ),
    Entry(
        "sp-eq-7.23",
        "(7.23)",
        r"The least posterior mean distance from a vertex of $S_n$ is at most $c_3 n^{1/l} / 3$ "
        r"with probability at most $16/\sqrt{n} + 12 c_4 |S_n| t \lambda^{f(t)} |N(2t)| / "
        "(c_3^2 n)$.",
        r"A lattice, large $n$ and $t \leq F(\log n / (4 \log \max(\beta, \lambda)))$. $S_n$ is "
        "the set of Lemma 7.5. We take $c_3 = 1/5$, as in our check of Lemma B.5.",
        Computed(simulated.early_error_on_lattices, {"share": 1 / 3}, {"share": 3}),
        "supported",
    ),
    Entry(
        "sp-eq-7.24",
        "(7.24)",
        r"$16/\sqrt{n} + O(n^{-2/3} \log n)$ is at most $20/\sqrt{n}$ for large $n$.",
        "The check writes $c > 0$ for the constant in the $O$.",
        Typed(
            "16/sqrt(n) + c*log(n)*n^(-2/3) <= 20/sqrt(n)",
            "16/sqrt(n) + c*log(n)*n^(-2/3) <= 16/sqrt(n)",
            as_="n",
            assume="c > 0",
        ),
        "proved",
    ),
    Entry(
        "sp-lemma-7.5-radius",
        "Lemma 7.5",
        r"In the proof: with $z = c_3 n^{1/l}$ and $m = \lfloor z/8 \rfloor$, a cover "
        "of radius $2m$ has the radius $z/6$ that the lemma asks for.",
        "$z > 0$.",
        Typed("2*floor(z/8) <= z/6", "2*floor(z/8) <= z/4"),
        "refuted",
        defect="misprint",
        reading="The proof ends at the radius $z/4$ and treats the lemma as shown.",
        correction=Correction(
            r"Take $m = \lfloor z/12 \rfloor$.",
            Typed("2*floor(z/12) <= z/6", "2*floor(z/12) <= z/7"),
            "proved",
        ),
        consequence="Lemma 7.5 and the main theorems stand.",
        affects="proof",
    ),
    Entry(
        "sp-eq-7.25",
        "(7.25)",
        r"If the vertices of $S \subseteq V_n$ are more than $2m$ apart, then "
        r"$|S| |N(m)| \leq |N(r_n + 1 + m)|$.",
        "A lattice.",
        Computed(distances.packing_volume, {"spacing": 2}, {"spacing": 1}),
        "verified",
    ),
    Entry(
        "sp-eq-7.26",
        "(7.26)",
        r"Let $E_{vw}$ be the event $X_v(t)/X_w(t) \geq e^{\theta f_{vw}(t)}$. On the "
        r"union of these events over $w \neq v$, the posterior error of the Bayes estimate is at "
        r"most $\sum_w d(w,v) e^{-\theta f_{vw}(t)}$.",
        _MOMENTS,
        Computed(posterior.error_on_event, {"combine": any}, {"combine": all}),
        "refuted",
        defect="misprint",
        reading="The event as it is defined just above the display. The union bound in "
        "(7.30) shows that the intersection was meant.",
        correction=Correction(
            "The bound holds on the intersection of the events $E_{vw}$.",
            Computed(posterior.error_on_event, {"combine": all}, {"combine": any}),
            "verified",
        ),
        consequence="Lemma 5.3 and the main theorems are unaffected.",
        affects="proof",
    ),
    Entry(
        "sp-eq-7.27",
        "(7.27)",
        r"The terms of (7.26) with $d(w,v) \leq 2t$ sum to at most "
        r"$2t |N(2t)| e^{-\theta f_1(t)}$.",
        _MOMENTS,
        Computed(tails.error_sum, {"near": True, "rate_factor": fmpq(1)}, {"rate_factor": fmpq(2)}),
        "verified",
    ),
    Entry(
        "sp-eq-7.27-neighbours",
        "(7.27)",
        r"Behind (7.27), (7.30), (8.5) and (8.9): $f_1(t) \leq f_{vu}(t)$ for all "
        r"$u \neq v$.",
        _GRAPH,
        Computed(distances.neighbours_differ_least, {"margin": 0}, {"margin": 1}),
        "verified",
    ),
    Entry(
        "sp-eq-7.28",
        "(7.28)",
        "$f_{vw}(t) = f(t)$ when $d(v,w) > 2t$.",
        _GRAPH,
        Computed(distances.far_pairs, {"margin": 1}, {"margin": 0}),
        "verified",
    ),
    Entry(
        "sp-eq-7.29",
        "(7.29)",
        "The terms of (7.26) with $d(w,v) > 2t$ sum to at most "
        r"$n^2 e^{-\theta f(t)}$.",
        _MOMENTS,
        Computed(
            tails.error_sum, {"near": False, "rate_factor": fmpq(1)}, {"rate_factor": fmpq(2)}
        ),
        "verified",
    ),
    Entry(
        "sp-eq-7.30",
        "(7.30)",
        "Under source $v$, some $E_{vw}$ fails with probability at most "
        r"$|N(2t)| e^{-I(\theta) f_1(t)} + n e^{-I(\theta) f(t)}$.",
        _MOMENTS,
        Computed(
            tails.bad_event,
            {"rate_factor": fmpq(1)},
            {"rate_factor": fmpq(4)},
            rests_on=tails.UNION_BOUND,
        ),
        "verified",
    ),
    Entry(
        "sp-eq-7.31",
        "(7.31)",
        r"$f_1(t) \geq t + 1$.",
        "A lattice.",
        Typed("f1(t) >= t + 1", "f1(t) >= t + 2", on=_LATTICES, covers="dimensions 1 to 4"),
        "verified",
    ),
]
