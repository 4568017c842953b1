"""Entries for Section IV of Matsuta and Uyematsu: the proofs."""

from functools import partial

from flint import fmpq

from ..entries.entry import Computed, Entry
from .checks import finite as finite
from .checks import limits as limits
from .checks import printed as printed

MARKED = (
    r"$\delta \geq 3$. $v$ is a fixed vertex at distance $d \geq 1$ from the source, and $V_k$ is "
    r"the $k$-th vertex infected, with $k \geq d + 1$."
)
BRANCHES = (
    r" $X_j$ counts the infected vertices behind the $j$-th neighbour of $v$, and $X_\delta$ "
    "includes the source."
)
SHAPE = r" $a = 1/(\delta - 2)$."
_STIRLING = r" $s(k, l)$ is the signed Stirling number of the first kind."
_SIGMA = r" $\sigma_{k,d} = \frac{(-1)^{d+k}}{(k-1)!} \sum_{l=1}^{d} s(k, l)$."
CUBIC_TERMS = _STIRLING + _SIGMA


def _neighbour_arrival(degree: int, d: int, k: int, *, lag: int) -> fmpq:
    a = fmpq(1, degree - 2)
    return 2 * a * printed.rising(a, k - lag) / printed.rising(2 * a, k)


def _cubic_arrival(degree: int, d: int, k: int, *, shift: int) -> fmpq:
    return fmpq(2, k * (k + 1)) * printed.zeta(k - 2, d - 1, fmpq(shift))


ENTRIES = [
    Entry(
        "mu-lemma-1",
        "Lemma 1",
        "An infected vertex is the estimate with probability 1, $1/2$ or 0, according as its "
        "largest branch holds fewer than, exactly, or more than $n/2$ infected vertices.",
        r"$\delta \geq 3$, and $n \geq 1$ vertices are infected.",
        Computed(finite.centre_rule, {"tie": fmpq(1, 2)}, {"tie": fmpq(1, 3)}),
        "verified",
    ),
    Entry(
        "mu-eq-3",
        "(3)",
        r"$D_n(d) = \delta (\delta - 1)^{d-1} (P(M < n/2) + \frac{1}{2} P(M = n/2))$.",
        r"$d \geq 1$. $M$ is the largest branch of a fixed vertex at distance $d$, and both "
        "events require that vertex to be infected.",
        Computed(finite.law_by_largest_branch, {"tie": fmpq(1, 2)}, {"tie": fmpq(1)}),
        "verified",
    ),
    Entry(
        "mu-eq-4",
        "(4)",
        r"Splitting by the step $k$ at which the vertex is infected, only "
        r"$d + 1 \leq k \leq \lceil n/2 \rceil$ adds to $P(M < n/2)$, and only "
        r"$d + 1 \leq k \leq \lfloor n/2 \rfloor + 1$ adds to $P(M = n/2)$.",
        "As in (3).",
        Computed(finite.range_of_times, {"beyond": 0}, {"beyond": -1}),
        "verified",
    ),
    Entry(
        "mu-eq-5",
        "(5)",
        r"Each healthy neighbour of the first $n - 1$ infected vertices comes next with "
        r"probability $1/B_n$, where $B_n = (n - 1) \delta - 2 (n - 2)$.",
        r"$n \geq 2$. Exponential delays make the choice uniform. The check counts the choices.",
        Computed(finite.next_infection, {"lag": 2}, {"lag": 1}),
        "verified",
    ),
    Entry(
        "mu-eq-6",
        "(6)",
        r"$P(V_k = v)$ is the sum, over $1 = j_0 < j_1 < \cdots < j_d = k$, of "
        r"$\prod_{i=1}^{d} \frac{1}{B_{j_i}} \prod_{l=j_{i-1}+1}^{j_i-1} (1 - \frac{1}{B_l})$.",
        MARKED + " $B_l$ is as in (5).",
        Computed(finite.arrival_by_paths, {"lag": 2}, {"lag": 3}),
        "verified",
    ),
    Entry(
        "mu-eq-7",
        "(7)",
        r"$P(V_k = v) = p_1(\delta, d, k) = 2 a^d \frac{(a)_{k-1}}{(2a)_k} \zeta_{k-2}^{d-1}(a)$.",
        MARKED + SHAPE + r" $(x)_k$ is the rising factorial, and $\zeta_k^d(x)$ sums "
        r"$\prod_i 1/(j_i + x)$ over $1 \leq j_1 < \cdots < j_d \leq k$.",
        Computed(
            finite.arrival_formula, {"formula": printed.p1}, {"formula": partial(printed.p1, lag=1)}
        ),
        "verified",
    ),
    Entry(
        "mu-eq-8",
        "(8)",
        r"A fixed neighbour of the source is infected $k$-th with probability "
        r"$2 a (a)_{k-1} / (2a)_k$.",
        r"$\delta \geq 3$ and $k \geq 2$." + SHAPE,
        Computed(
            finite.arrival_formula,
            {"formula": partial(_neighbour_arrival, lag=1), "only_neighbours": True},
            {"formula": partial(_neighbour_arrival, lag=0)},
        ),
        "verified",
    ),
    Entry(
        "mu-eq-9",
        "(9)",
        r"In $n - k$ draws from the urn, each colour $j$ appears $y_j$ times with probability "
        r"$\frac{(n-k)!}{\prod_{i=0}^{n-k-1} (b + i m)} "
        r"\prod_j \frac{\prod_{i=0}^{y_j-1} (b_j + i m)}{y_j!}$.",
        r"Each draw adds $m = \delta - 2$ balls of its colour. At first $b_j = 1$ for "
        r"$j < \delta$, $b_\delta = (k - 1) m + 1$, and $b$ is the total.",
        Computed(finite.urn_formula, {"extra": 1}, {"extra": 2}),
        "verified",
    ),
    Entry(
        "mu-eq-10",
        "(10)",
        r"Given $V_k = v$, the vector $(X_1, \ldots, X_{\delta-1}, X_\delta - k + 1)$ has the "
        "law (9).",
        MARKED + BRANCHES,
        Computed(finite.branches_from_urn, {"head_start": 1}, {"head_start": 0}),
        "verified",
    ),
    Entry(
        "mu-eq-11",
        "(11)",
        r"$P(V_k = v) = \frac{2}{k (k + 1)} \zeta_{k-2}^{d-1}(1)$.",
        r"As in (7), with $\delta = 3$.",
        Computed(
            finite.arrival_formula,
            {"formula": partial(_cubic_arrival, shift=1), "degrees": (3,)},
            {"formula": partial(_cubic_arrival, shift=0)},
        ),
        "verified",
    ),
    Entry(
        "mu-eq-12",
        "(12)",
        r"Given $V_k = v$, the branches have sizes $(x_1, x_2, x_3)$ with probability "
        r"$\binom{x_3}{k-1} / \binom{n+1}{k+1}$.",
        r"As in (10), with $\delta = 3$, $k \leq n$ and $x_1 + x_2 + x_3 = n - 1$.",
        Computed(finite.cubic_branches, {"lag": 1}, {"lag": 0}),
        "verified",
    ),
    Entry(
        "mu-eq-13",
        "(13)",
        r"$D_n(d) = 3 \cdot 2^d \sum_{k=d+1}^{(n+1)/2} \frac{\sigma_{k,d}}{k+1} "
        r"\binom{(n+3)/2}{k+1} / \binom{n+1}{k+1}$.",
        r"$\delta = 3$, $d \geq 1$, and $n \geq 3$ is odd." + CUBIC_TERMS,
        Computed(
            finite.cubic_law,
            {"formula": printed.cubic_odd, "first": 3},
            {"formula": partial(printed.cubic_odd, offset=1)},
        ),
        "verified",
    ),
    Entry(
        "mu-eq-14",
        "(14)",
        r"$D_n(d) = 3 \cdot 2^d \sum_{k=d+1}^{n/2+1} \frac{\sigma_{k,d}}{k+1} "
        r"(\binom{n/2+1}{k+1} + \frac{n}{2(n+2)} \binom{n/2+1}{k}) / \binom{n+1}{k+1}$.",
        r"$\delta = 3$, $d \geq 1$, and $n \geq 2$ is even." + CUBIC_TERMS,
        Computed(
            finite.cubic_law,
            {"formula": printed.cubic_even, "first": 2},
            {"formula": partial(printed.cubic_even, offset=1)},
        ),
        "verified",
    ),
    Entry(
        "mu-eq-15",
        "(15)",
        r"$D_n(d)$ tends to "
        r"$3 \cdot 2^{d-1} \sum_{k=d+1}^{\infty} \frac{\sigma_{k,d}}{2^k (k + 1)}$.",
        r"$\delta = 3$ and $d \geq 1$." + CUBIC_TERMS,
        Computed(limits.cubic_series, {"offset": 1}, {"offset": 2}, rests_on=limits.LIMIT_LAW),
        "verified",
    ),
    Entry(
        "mu-eq-16",
        "(16)",
        r"The chance that $v$ is the estimate is at least $\sum_{k=d+1}^{\lceil n/2 \rceil} "
        r"P(V_k = v) (P_k(X_\delta < n/2) - (\delta - 1) P_k(X_1 \geq n/2))$.",
        MARKED + BRANCHES + " $P_k$ is conditional on $V_k = v$.",
        Computed(finite.finite_bound, {"lower": True, "less": 1}, {"less": 2}),
        "verified",
    ),
    Entry(
        "mu-eq-17",
        "(17)",
        r"The chance that $v$ is the estimate is at most $\sum_{k=d+1}^{\lfloor n/2 \rfloor + 1} "
        r"P(V_k = v) (P_k(X_\delta \leq n/2) - (\delta - 1) P_k(X_1 > n/2))$.",
        "As in (16).",
        Computed(finite.finite_bound, {"lower": False, "less": 1}, {"less": 0}),
        "verified",
    ),
    Entry(
        "mu-eq-18",
        "(18)",
        r"$P_k(X_1 < n/2)$ and $P_k(X_1 \leq n/2)$ share the limit $1 - I_{1/2}(k + a, a)$.",
        "As in (16), with $k$ fixed." + SHAPE,
        Computed(
            limits.branch_limit, {"to_source": False, "strict": (True, False), "lag": 1}, {"lag": 0}
        ),
        "supported",
    ),
    Entry(
        "mu-eq-19",
        "(19)",
        r"$P_k(X_\delta < n/2)$ and $P_k(X_\delta \leq n/2)$ share the limit "
        r"$I_{1/2}(k - 1 + a, 1 + a)$.",
        "As in (16), with $k$ fixed." + SHAPE,
        Computed(
            limits.branch_limit, {"to_source": True, "strict": (True, False), "lag": 1}, {"lag": 0}
        ),
        "supported",
    ),
    Entry(
        "mu-eq-20",
        "(20)",
        r"$D_n(d)$ tends to $\delta (\delta - 1)^{d-1} \sum_{k=d+1}^{\infty} p_1(\delta, d, k) "
        r"(I_{1/2}(k - 1 + a, 1 + a) - (\delta - 1) I_{1/2}(k + a, a))$.",
        r"$\delta \geq 3$ and $d \geq 1$. $p_1$ is as in (7)." + SHAPE,
        Computed(limits.general_series, {"less": 1}, {"less": 2}, rests_on=limits.LIMIT_LAW),
        "verified",
    ),
    Entry(
        "mu-theorem-3-term-bound",
        "Proof of Theorem 3, term bound",
        r"$I_{1/2}(l - 1 + a, 1 + a) \leq 4 e^2 l (l + 1) 2^{1-l}$.",
        r"$\delta \geq 3$ and $l \geq 1$." + SHAPE,
        Computed(limits.beta_bound, {"factor": fmpq(4)}, {"factor": fmpq(1, 25)}),
        "verified",
    ),
    Entry(
        "mu-theorem-3-tail-sum",
        "Proof of Theorem 3, tail sum",
        r"The terms $4 e^2 l (l + 1) 2^{1-l}$ with $l > m$ sum to $\epsilon_m$.",
        r"$m \geq 0$, and $\epsilon_m$ is as in Theorem 3. The check divides by $e^2$, and proves "
        r"that $\epsilon_m - \epsilon_{m+1}$ is the term at $l = m + 1$ and that $\epsilon_m$ "
        "tends to 0.",
        Computed(
            limits.tail_sum,
            {"epsilon": "(8 + 5*{m} + {m}^2)*2^(3 - {m})"},
            {"epsilon": "(7 + 5*{m} + {m}^2)*2^(3 - {m})"},
        ),
        "proved",
    ),
]
