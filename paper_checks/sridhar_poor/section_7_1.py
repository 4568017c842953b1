"""Sridhar and Poor, Section 7.1: the posterior's moments and tails."""

from flint import fmpq

from ..entries.entry import Computed, Correction, Entry, Typed
from .checks import posterior as posterior
from .checks import tails as tails

_MODEL = (
    "A regular tree or a lattice, and distinct, mutually absolutely continuous $Q_0$ and $Q_1$."
)
_MOMENTS = (
    r"A regular tree or a lattice, and distinct $Q_0$ and $Q_1$ with finite $\lambda$ and $D$."
)


ENTRIES = [
    Entry(
        "sp-eq-7.3",
        "(7.3)",
        "The posterior odds of $v$ against $u$ are the product of $L = dQ_1/dQ_0$ "
        "over the signals that only $v$ has reached, divided by the product over those that only "
        "$u$ has reached.",
        _MODEL,
        Computed(
            posterior.posterior_ratio, {"first_round": 0, "cancelled": True}, {"first_round": 1}
        ),
        "verified",
    ),
    Entry(
        "sp-eq-7.4",
        "(7.4)",
        r"$\pi_v(t)/\pi_u(t) = X_v(t)/X_u(t)$, where $X_v(t)$ multiplies $L(y_w(s))$ "
        r"over $s \leq t$ and $w \in N_v(s)$.",
        _MODEL,
        Computed(
            posterior.posterior_ratio, {"first_round": 0, "cancelled": False}, {"first_round": 1}
        ),
        "verified",
    ),
    Entry(
        "sp-lemma-7.1",
        "Lemma 7.1",
        r"$E_v[X_u(t)] = \beta^m$, where $\beta = E_{Q_1}[L]$ and "
        r"$m = \sum_{s=0}^{t} |N_v(s) \cap N_u(s)|$. This takes in (7.5) to (7.7).",
        _MOMENTS,
        Computed(posterior.mean_of_likelihood, {"moment": 2}, {"moment": 3}),
        "verified",
    ),
    Entry(
        "sp-lemma-7.1-beta",
        "Lemma 7.1",
        r"$\beta > 1$.",
        r"Mutually absolutely continuous $Q_0 \neq Q_1$.",
        Typed(
            "beta > 1",
            "beta > 3",
            channel=("gaussian:0,mu", "poisson:a,b", "testing:0.5,0.1", "testing:0.5,0.2"),
            covers="every Gaussian shift, every pair of Poisson laws and the two testing channels "
            "of Section 4",
        ),
        "verified",
    ),
    Entry(
        "sp-lemma-7.2",
        "Lemma 7.2",
        "Under any source, $X_u(t)$ and $X_w(t)$ are uncorrelated if $d(u,w) > 2t$. "
        r"Otherwise their covariance is at most $\lambda^{f(t)}$, with "
        r"$\lambda = \max(E_{Q_0}[L^2], E_{Q_1}[L^2])$.",
        _MOMENTS,
        Computed(posterior.covariance, {"moment": 3}, {"moment": 1}),
        "verified",
    ),
    Entry(
        "sp-lemma-7.2-finite",
        "Lemma 7.2",
        r"The lemma's constant $\lambda$ is finite, so that $X_v(0)$ has a finite variance under "
        "source $v$.",
        _MODEL,
        Computed(
            tails.variance_is_finite,
            {"assumes_third_moment": False},
            {"assumes_third_moment": True},
        ),
        "refuted",
        defect="unstated hypothesis",
        reading=r"The authors treat $\beta$, $\lambda$ and $D$ as finite throughout, as they are "
        "for every finite alphabet and for Gaussian and Poisson signals. The hypothesis that they "
        "state, mutual absolute continuity, does not ensure it.",
        correction=Correction(
            "Assume that $E_{Q_0}[L^3]$ is finite. The bound on the covariances then holds.",
            Computed(posterior.covariance, {"moment": 3}, {"moment": 1}),
            "verified",
        ),
        consequence="Only the paper's proof of Lemma 5.2 needs this moment, and the main theorems "
        r"do not. By a written argument in docs/bounds.md, it suffices that $Q_0 \neq Q_1$ and "
        "that the Kullback-Leibler divergence of $Q_1$ from $Q_0$ is finite.",
        affects="lemma",
    ),
    Entry(
        "sp-lemma-7.3",
        "Lemma 7.3",
        r"If $t \leq F(\log n / (4 \log \max(\beta, \lambda)))$, then $P_v(|Y(t) - n| "
        r"\geq \epsilon n) \leq 4/(\epsilon^2 \sqrt{n})$ for every source $v$ and $\epsilon > 0$, "
        "where $Y(t)$ sums $X_u(t)$ over $V_n$. This is (7.8).",
        _MOMENTS,
        Computed(
            tails.normaliser_concentration,
            {"constant": 4},
            {"constant": 6},
            rests_on="a lower bound on the probability by Jensen's inequality",
        ),
        "refuted",
        defect="unstated hypothesis",
        reading="The proof takes $t$ large, and so $n$ too, but the statement does not say so. Our "
        "example has a very weak channel and only 201 candidates. Its $f(t)$ is below the argument "
        "of $F$, so it does not depend on how $F$ is rounded.",
        correction=Correction(
            "Add that $n$ is large. "
            r"The bound holds if $f(t) \leq \log n / (4 \log \lambda)$ and "
            r"$|N(2t)|^4 \leq n$. The first condition implies the second once "
            r"$n \geq n_0(G, Q_0, Q_1)$.",
            Computed(
                tails.normaliser_concentration_for_large_n,
                {"ball_power": 4},
                {"ball_power": 1},
                rests_on="Chebyshev's inequality, with the moments of Lemmas 7.1 and 7.2",
            ),
            "verified",
        ),
        consequence=r"The main theorems stand: they use the lemma only as $n \to \infty$ with "
        "the channel fixed.",
        affects="lemma",
    ),
    Entry(
        "sp-eq-7.9",
        "(7.9)",
        r"$P_v(|Y(t) - n| \geq \epsilon n) \leq 4 \mathrm{Var}_v(Y(t)) / (\epsilon "
        "n)^2$.",
        r"$E_v[Y(t)] - n \leq \epsilon n / 2$, which the proof arranges first.",
        Computed(posterior.normaliser_deviation, {"factor": fmpq(4)}, {"factor": fmpq(1, 10)}),
        "verified",
    ),
    Entry(
        "sp-lemma-7.3-balls",
        "Lemma 7.3",
        r"In the proof: $|N(2t)| \leq f(2t) \leq 2 f(t)^2$.",
        "A regular tree or a lattice.",
        Typed(
            "ball(2*t) <= f(2*t) <= 2*f(t)^2",
            "ball(2*t) <= f(2*t) <= 2*f(t)",
            on=("tree:3", "tree:4", "tree:7", "lattice:1", "lattice:2", "lattice:3", "lattice:4"),
            covers="trees of degree 3, 4 and 7 and lattices of dimension 1 to 4",
        ),
        "verified",
    ),
    Entry(
        "sp-lemma-7.4",
        "Lemma 7.4",
        "For $x > 0$, the rate $I(x)$ of (7.11) is positive, and under source $v$ "
        r"the odds $\pi_v(t)/\pi_u(t)$ are at most $e^{(D - x) f_{vu}(t)}$ with probability at "
        "most $e^{-I(x) f_{vu}(t)}$. This is (7.12).",
        _MOMENTS,
        Computed(
            tails.chernoff_bound,
            {"rate_factor": fmpq(1)},
            {"rate_factor": fmpq(2)},
            rests_on=tails.PRODUCT_LAW,
        ),
        "verified",
    ),
    Entry(
        "sp-eq-7.13",
        "(7.13)",
        r"$|W^{\lambda} - 1| / \lambda \leq 1 + W$ for $0 < \lambda \leq 1$.",
        "$W = L(B)/L(A)$ is any positive number.",
        Computed(
            tails.difference_quotient,
            {"dominating": lambda W: 1 + W},
            {"dominating": lambda W: 1 + W + 1 / W},
        ),
        "refuted",
        defect="gap",
        reading=r"The two ends of the display. Its middle differentiates $W^{\lambda}$ in "
        r"$W$, where the derivative in $\lambda$, which is $W^{\lambda} \log W$, is needed.",
        correction=Correction(
            r"$|W^{\lambda} - 1| / \lambda \leq |\log W| + W$, which is integrable "
            "when $D$ is finite.",
            Computed(
                tails.difference_quotient,
                {"dominating": lambda W: abs(W.log()) + W},
                {"dominating": lambda W: abs(W.log())},
            ),
            "verified",
        ),
        consequence="Lemma 7.4 and the main theorems stand when $D$ is finite.",
        affects="proof",
    ),
    Entry(
        "sp-eq-7.14",
        "(7.14)",
        "$L(B)/L(A)$ has mean 1, and so is integrable.",
        r"Independent $A \sim Q_1$ and $B \sim Q_0$, for mutually absolutely continuous laws.",
        Computed(
            posterior.mean_of_ratio,
            {"ratio": lambda L_A, L_B: L_B / L_A},
            {"ratio": lambda L_A, L_B: L_A / L_B},
        ),
        "verified",
    ),
    Entry(
        "sp-eq-7.15",
        "(7.15)",
        r"Under source $v$, $\pi_v(t)/\pi_u(t)$ is distributed as a product of "
        r"$f_{vu}(t)$ independent copies of (7.16)'s $L(A)/L(B)$, with $A \sim Q_1$ and "
        r"$B \sim Q_0$.",
        _MODEL,
        Computed(posterior.law_of_ratio, {"extra_factors": 0}, {"extra_factors": 1}),
        "verified",
    ),
]
