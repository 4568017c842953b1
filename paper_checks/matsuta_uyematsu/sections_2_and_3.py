"""Entries for Sections II and III of Matsuta and Uyematsu: the results."""

from flint import fmpq

from ..entries.entry import Computed, Entry, OutOfReach, Typed
from .checks import limits as limits

ENTRIES = [
    Entry(
        "mu-theorem-1",
        "Theorem 1",
        r"As $n \to \infty$, the chance that the estimate is the source tends to "
        r"$\delta I_{1/2}(a, 1 + a) - (\delta - 1)$. This is the paper's (1).",
        r"Degree $\delta \geq 3$ and $a = 1/(\delta - 2)$. $I_x$ is the regularised incomplete "
        "beta function. The estimate maximises the likelihood, with ties broken at random.",
        Computed(limits.correct_detection, {"less": 1}, {"less": 2}, rests_on=limits.LIMIT_LAW),
        "verified",
    ),
    Entry(
        "mu-theorem-1-cubic",
        "Theorem 1, degree 3",
        "The estimate is the source with limiting probability $1/4$.",
        r"$\delta = 3$.",
        Typed("distance_law(3, 0) = 1/4", "distance_law(3, 0) = 3/8"),
        "proved",
    ),
    Entry(
        "mu-theorem-1-large-degree",
        "Theorem 1, large degree",
        r"The limit in Theorem 1 tends to $1 - \ln 2$, about 0.307, as $\delta \to \infty$.",
        "The limit in $n$ is taken first.",
        Computed(limits.large_degree, {"logarithm_of": fmpq(2)}, {"logarithm_of": fmpq(201, 100)}),
        "supported",
    ),
    Entry(
        "mu-theorem-2",
        "Theorem 2",
        r"The chance $D_n(d)$ that the estimate lies at distance $d$ from the source tends to "
        r"$f(d) = 3 \cdot 2^{d-1} (-1)^d (\frac{1}{4} + \sum_{l=1}^{d} c_l)$, where "
        r"$c_l = (-1)^l (\frac{(\ln 2)^l}{l!} - 2 + \sum_{m=0}^{l} \frac{(\ln 2)^m}{m!})$.",
        r"$\delta = 3$ and $d \geq 1$. The formula does not extend to $d = 0$, where the paper "
        "uses Theorem 1.",
        Computed(
            limits.cubic_limit,
            {"constant": fmpq(1, 4)},
            {"constant": fmpq(1, 5)},
            rests_on=limits.LIMIT_LAW,
        ),
        "verified",
    ),
    Entry(
        "mu-theorem-3",
        "Theorem 3",
        r"The limit of $D_n(d)$ exceeds $g(\delta, d, m)$, the series (20) cut off after $k = m$, "
        r"by between 0 and $\epsilon_m = e^2 (8 + 5m + m^2) 2^{3-m}$.",
        r"$\delta \geq 3$, $d \geq 1$ and $m \geq d + 1$.",
        # The bound is loose by a factor of over 1000, so a small change would still be true.
        Computed(limits.truncation_error, {"power": 3}, {"power": -10}, rests_on=limits.LIMIT_LAW),
        "verified",
    ),
    Entry(
        "mu-corollary-1-cubic",
        "Corollary 1, degree 3",
        r"The chance that the estimate is within distance $d$ tends to $\sum_{l=0}^{d} f(l)$.",
        r"$\delta = 3$ and $d \geq 0$, with $f(0) = 1/4$.",
        Computed(
            limits.cubic_limit,
            {"constant": fmpq(1, 4), "cumulative": True},
            {"constant": fmpq(1, 5)},
            rests_on=limits.LIMIT_LAW,
        ),
        "verified",
    ),
    Entry(
        "mu-corollary-1",
        "Corollary 1",
        r"The limiting chance that the estimate is within distance $d$ exceeds "
        r"$\sum_{l=0}^{d} g(\delta, l, m)$ by between 0 and $d \epsilon_m$.",
        r"$\delta \geq 3$, $d \geq 0$ and $m \geq d + 1$. $g(\delta, 0, m)$ is the limit in "
        "Theorem 1.",
        Computed(
            limits.truncation_error,
            {"power": 3, "cumulative": True},
            {"power": -10},
            rests_on=limits.LIMIT_LAW,
        ),
        "verified",
    ),
    Entry(
        "mu-figure-1-cubic",
        "Figure 1, degree 3",
        r"$\sum_{l=0}^{3} f(l)$ rounds to 0.968.",
        "$f$ is as in Corollary 1.",
        Computed(limits.caption, {"degree": 3, "thousandths": 968}, {"thousandths": 969}),
        "proved",
    ),
    Entry(
        "mu-figure-1-degree-6",
        "Figure 1, degree 6",
        r"$\sum_{l=0}^{3} g(6, l, 40)$ rounds to 0.985.",
        "$g$ is as in Corollary 1.",
        Computed(limits.caption, {"degree": 6, "thousandths": 985}, {"thousandths": 986}),
        "proved",
    ),
    Entry(
        "mu-figure-1-error",
        "Figure 1, error",
        r"The error bound $\epsilon_{40}$ of the plotted values is about $10^{-7}$.",
        "We read this as correct to one significant digit.",
        Typed(
            "0.95 < 10^7 * exp(2) * (8 + 5*40 + 40^2) * 2^(3 - 40) < 1.5",
            "0.95 < 10^8 * exp(2) * (8 + 5*40 + 40^2) * 2^(3 - 40) < 1.5",
        ),
        "proved",
    ),
    Entry(
        "mu-figure-2",
        "Figure 2",
        "At other degrees too, the estimate is very likely to be within distance 3 of the source.",
        "The paper gives no number. We read this as a limiting chance above 0.96.",
        Typed(
            "distance_cdf(k, 3) > 0.96",
            "distance_cdf(k, 3) > 0.97",
            assume="k integer, 3 <= k <= 30",
            covers="degrees 3 to 30",
        ),
        "verified",
    ),
    Entry(
        "mu-khim-loh",
        "Section III, comparison",
        "Khim and Loh's lower bound on the chance of a distance of at most $d$ is zero throughout "
        "the two figures.",
        "The degrees and distances that the figures plot.",
        OutOfReach("the paper cites that bound without stating it, so it was not evaluated"),
        "undecided",
    ),
]
