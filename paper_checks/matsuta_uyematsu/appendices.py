"""Entries for the appendices of Matsuta and Uyematsu."""

from flint import fmpq

from ..entries.entry import Computed, Entry, OutOfReach
from .checks import finite as finite
from .checks import limits as limits
from .section_4 import CUBIC_TERMS, SHAPE

_PATH = (
    r"The first $i - 1$ vertices of a fixed path from the source were infected at steps "
    r"$j_1 < \cdots < j_{i-1}$, with $j_0 = 1$. Its next vertex is $w$, and $B_l$ is as in (5)."
)
_MARTINGALE = "the martingale convergence theorem, for the almost sure convergence"
_URN = (
    "An urn starts with $b_1$ and $b_2$ balls of two colours, and each draw adds $m$ balls of the "
    "colour drawn. All three numbers are positive."
)


def _branch_limit(number: int, event: str, limit: str, *, to_source: bool, strict: bool) -> Entry:
    claimed = {"to_source": to_source, "strict": (strict,), "lag": 1}
    return Entry(
        f"mu-eq-{number}",
        f"({number})",
        rf"As $n \to \infty$, $P_k({event})$ tends to ${limit}$.",
        "As in (16), with $k$ fixed." + SHAPE,
        Computed(limits.branch_limit, claimed, {"lag": 0}),
        "supported",
    )


_AWAY, _SOURCE = "1 - I_{1/2}(k + a, a)", "I_{1/2}(k - 1 + a, 1 + a)"

ENTRIES = [
    Entry(
        "mu-eq-21",
        "(21)",
        r"The chance that $w$ is infected at step $j_i$ is the product of (23) and of (22) for "
        r"$j_{i-1} < l < j_i$.",
        _PATH,
        Computed(finite.path_factor, {"factor": "whole", "lag": 2}, {"lag": 3}),
        "verified",
    ),
    Entry(
        "mu-eq-22",
        "(22)",
        "If $w$ is healthy before step $l$, that step misses it with probability $(B_l - 1)/B_l$.",
        _PATH,
        Computed(finite.path_factor, {"factor": "miss", "lag": 2}, {"lag": 3}),
        "verified",
    ),
    Entry(
        "mu-eq-23",
        "(23)",
        "If $w$ is healthy before step $j_i$, that step infects it with probability $1/B_{j_i}$.",
        _PATH,
        Computed(finite.path_factor, {"factor": "hit", "lag": 2}, {"lag": 3}),
        "verified",
    ),
    Entry(
        "mu-eq-24",
        "(24)",
        r"The double series of $\frac{k-1}{k!} s(k-1, l) u^l z^k$ may be summed in either order, "
        "because of the majorant "
        r"$\sum_{k,l} \frac{k}{k!} |s(k-1, l) u^l z^k| = |z| (1 - |z|)^{-|u|}$.",
        "$|z| < 1$, $u$ is real and $s(-1, l) = 0$. The check is of the majorant's closed form.",
        Computed(
            limits.majorant,
            {"sign": -1},
            {"sign": 1},
            rests_on="the rearrangement of an absolutely convergent series",
        ),
        "verified",
    ),
    Entry(
        "mu-appendix-B",
        "Appendix B",
        r"With $L = \ln(1 + z)$, the series $\sum_k \frac{k-1}{k!} s(k-1, l) z^k$ equals "
        r"$z \frac{L^l}{l!} + (-1)^l (1 - (1 + z) \sum_{m=0}^{l} \frac{(-L)^m}{m!})$.",
        r"$|z| < 1$ and $l \geq 0$.",
        Computed(limits.generating_function, {"constant": 1}, {"constant": 2}),
        "verified",
    ),
    Entry(
        "mu-appendix-B-value",
        "Appendix B, last line",
        r"$\sum_{k=l}^{\infty} \frac{k}{k+1} \frac{(-1/2)^k}{k!} s(k, l) = "
        r"(-1)^l (\frac{(\ln 2)^l}{l!} - 2 + \sum_{m=0}^{l} \frac{(\ln 2)^m}{m!})$.",
        r"$l \geq 1$.",
        Computed(limits.series_at_half, {"logarithm_of": 2}, {"logarithm_of": 3}),
        "verified",
    ),
    Entry(
        "mu-appendix-C",
        "Appendix C",
        "A vertex is at least as likely a source as its neighbour just when that neighbour's "
        "branch holds at most $n/2$ vertices, with a tie just at $n/2$. It is then strictly more "
        "likely than the rest of that branch.",
        "Both vertices are infected. On a regular tree, likelihood is proportional to rumor "
        "centrality.",
        Computed(finite.local_centres, {"share": fmpq(1, 2)}, {"share": fmpq(1, 3)}),
        "verified",
    ),
    Entry(
        "mu-appendix-D",
        "Appendix D",
        r"$\zeta_k^d(1) = \zeta_{k+1}^d(0) - \zeta_k^{d-1}(1)$.",
        r"$1 \leq d \leq k$. $\zeta$ is as in (7), with $\zeta_k^0 = 1$.",
        Computed(limits.zeta_shift, {"step": 1}, {"step": 0}),
        "verified",
    ),
    Entry(
        "mu-lemma-2",
        "Lemma 2",
        r"Dominated convergence for series: $\lim_n \sum_k f_n(k) = \sum_k \lim_n f_n(k)$.",
        r"Each $f_n(k)$ converges in $n$, and $|f_n(k)| \leq g(k)$ for a summable $g$.",
        OutOfReach(
            "a textbook theorem about arbitrary sequences; "
            "its uses are checked in (15), (25), (30) and (31)"
        ),
        "undecided",
    ),
    Entry(
        "mu-eq-25",
        "(25)",
        "Each term of (25): the chance that a fixed vertex at distance $d$ is both the $k$-th "
        r"infected and the estimate tends to $\frac{\sigma_{k,d}}{2^k (k + 1)}$.",
        r"$\delta = 3$ and $k > d \geq 1$, with $k$ fixed. The whole sum is (15), which has its "
        "own entry." + CUBIC_TERMS,
        Computed(limits.cubic_terms, {"offset": 1}, {"offset": 2}),
        "supported",
    ),
    Entry(
        "mu-theorem-4",
        "Theorem 4",
        "The first colour's share of the balls converges almost surely, and the limit has the beta "
        "law with parameters $b_1/m$ and $b_2/m$.",
        _URN,
        Computed(
            limits.urn_limit, {"count_balls": True, "extra": 0}, {"extra": 1}, rests_on=_MARTINGALE
        ),
        "supported",
    ),
    Entry(
        "mu-corollary-2",
        "Corollary 2",
        "The first colour's share of the draws has the same almost sure limit as in Theorem 4.",
        _URN,
        Computed(
            limits.urn_limit, {"count_balls": False, "extra": 0}, {"extra": 1}, rests_on=_MARTINGALE
        ),
        "supported",
    ),
    _branch_limit(26, "X_1 < n/2", _AWAY, to_source=False, strict=True),
    _branch_limit(27, r"X_1 \leq n/2", _AWAY, to_source=False, strict=False),
    _branch_limit(28, r"X_\delta < n/2", _SOURCE, to_source=True, strict=True),
    _branch_limit(29, r"X_\delta \leq n/2", _SOURCE, to_source=True, strict=False),
    Entry(
        "mu-eq-30",
        "(30)",
        r"Summed over the vertices at distance $d$, the lower bound (16) tends to the series (20). "
        r"So $\liminf D_n(d)$ is at least that series.",
        r"$\delta \geq 3$ and $d \geq 1$.",
        Computed(limits.bound_limit, {"lower": True, "less": 1}, {"less": 2}),
        "supported",
    ),
    Entry(
        "mu-eq-31",
        "(31)",
        r"Summed over the vertices at distance $d$, the upper bound (17) tends to the series (20). "
        r"So $\limsup D_n(d)$ is at most that series.",
        r"$\delta \geq 3$ and $d \geq 1$.",
        Computed(limits.bound_limit, {"lower": False, "less": 1}, {"less": 0}),
        "supported",
    ),
]
