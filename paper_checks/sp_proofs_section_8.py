"""Sridhar and Poor, Section 8: the upper bounds for the MSPRT."""

from flint import fmpq

from . import sp_proofs_distances as distances
from . import sp_proofs_posterior as posterior
from . import sp_proofs_tails as tails
from .entry import Computed, Correction, Entry, Typed
from .sp_graphs import f

_MOMENTS = (
    r"A regular tree or a lattice, and distinct $Q_0$ and $Q_1$ with finite $\lambda$ and $D$."
)
_GRAPH = "A regular tree or a lattice."
_LATTICES = ("lattice:1", "lattice:2", "lattice:3", "lattice:4")
_TREE = r"A $k$-regular tree with $k \geq 3$."
_LATTICE = "The lattice of dimension $l$."
_UNIFORM = r"A regular tree, uniform weights, finite $D$ and $\alpha \leq n$."
_LEVELS = r"A lattice, $K$-level weights, finite $D$ and $\alpha \leq K \leq n$."


ENTRIES = [
    Entry(
        "sp-eq-8.1",
        "(8.1)",
        r"$F_1(z) \sim \log z / \log(k-1)$.",
        _TREE,
        Typed("F1(z) ~ log(z)/log(k-1)", "F1(z) ~ log(z)/log(k)", on="tree:k", as_="z"),
        "proved",
    ),
    Entry(
        "sp-eq-8.2-ball",
        "(8.2)",
        "$|N(t)|$ is of order $t^l$.",
        _LATTICE,
        Typed("ball(t) = Theta(t^l)", "ball(t) = Theta(t^(l+1))", on="lattice:l", as_="t"),
        "proved",
    ),
    Entry(
        "sp-eq-8.2-growth",
        "(8.2)",
        "$f(t)$ is of order $t^{l+1}$.",
        _LATTICE,
        Typed("f(t) = Theta(t^(l+1))", "f(t) = Theta(t^l)", on="lattice:l", as_="t"),
        "proved",
    ),
    Entry(
        "sp-eq-8.2-inverse",
        "(8.2)",
        "$F(z)$ is of order $z^{1/(l+1)}$.",
        _LATTICE,
        Typed("F(z) = Theta(z^(1/(l+1)))", "F(z) = Theta(z^(1/l))", on="lattice:l", as_="z"),
        "proved",
    ),
    Entry(
        "sp-lemma-8.1",
        "Lemma 8.1",
        r"For $u \neq v$ and $t_2 \geq t_1 \geq 0$, "
        r"$f_{vu}(t_2) - f_{vu}(t_1) \geq t_2 - t_1$.",
        _GRAPH,
        Computed(distances.steady_growth, {"slope": 1}, {"slope": 2}),
        "verified",
    ),
    Entry(
        "sp-lemma-8.2",
        "Lemma 8.2",
        r"$F_1(z) \leq z$.",
        "A regular tree or a lattice, and $z > 0$. Checked for every degree, and in "
        "dimensions 1 to 4.",
        Typed(
            "F1(z) <= z",
            "F1(z) <= z - 1",
            on=("tree:k", "lattice:1", "lattice:2", "lattice:3", "lattice:4"),
        ),
        "proved",
    ),
    Entry(
        "sp-lemma-8.3",
        "Lemma 8.3",
        "$F_{vu}(z) = F(z)$ whenever $z < f(d(u,v)/2)$.",
        _GRAPH,
        Computed(
            distances.inverses_agree,
            {"largest_z": lambda graph, d: f(graph, d // 2) - 1},
            {"largest_z": lambda graph, d: f(graph, (d - 1) // 2)},
        ),
        "refuted",
        defect="false",
        reading="At an even distance $2m$, where $f(m)$ needs no interpolation. The two "
        "balls of radius $m$ meet, so $f_{vu}(m) < f(m)$. For $z$ strictly between these the "
        "inverses differ, whether they are rounded up, rounded down or interpolated. The check "
        "rounds up.",
        correction=Correction(
            r"$F_{vu}(z) = F(z)$ whenever $z \leq f(\lfloor (d(u,v) - 1)/2 \rfloor)$.",
            Computed(
                distances.inverses_agree,
                {"largest_z": lambda graph, d: f(graph, (d - 1) // 2)},
                {"largest_z": lambda graph, d: f(graph, d // 2)},
            ),
            "verified",
        ),
        consequence=r"Theorem 6.7 survives: (8.15) has a factor of order $(\log n)^{1/l}$ to "
        "spare.",
    ),
    Entry(
        "sp-lemma-8.4",
        "Lemma 8.4",
        r"For $x > 0$, $I(x) > 0$ and $P_v(Z_{vu}(t) \leq (D - x) f_{vu}(t)) \leq "
        "e^{-I(x) f_{vu}(t)}$.",
        _MOMENTS,
        Computed(
            tails.chernoff_bound_on_graphs, {"rate_factor": fmpq(1)}, {"rate_factor": fmpq(2)}
        ),
        "verified",
    ),
    Entry(
        "sp-eq-8.3",
        "(8.3)",
        "$P_v(T_n(v) > t)$ is at most the sum, over the rivals $u$, of the chance "
        "that $Z_{vu}(t)$ is below the threshold.",
        "One threshold for every pair.",
        Computed(
            posterior.running_chance,
            {"factor": fmpq(1), "near_threshold": fmpq(1)},
            {"factor": fmpq(1, 2)},
        ),
        "verified",
    ),
    Entry(
        "sp-eq-8.4",
        "(8.4)",
        r"From $t_n = F_1(\log(n^2/\alpha) / C)$ on, "
        r"$\log(n^2/\alpha) \leq \theta f_1(t)$ and $\log n \leq I(\theta) f_1(t)$. Here "
        r"$C = \min(\theta, I(\theta))$.",
        _UNIFORM,
        Computed(tails.thresholds_are_met, {"part": "all", "divisor": "C"}, {"divisor": "theta"}),
        "verified",
    ),
    Entry(
        "sp-eq-8.5",
        "(8.5)",
        r"$\sum_{u \neq v} P_v(Z_{vu}(t) < \theta f_1(t)) \leq n e^{-I(\theta) "
        "f_1(t)}$.",
        _UNIFORM,
        Computed(
            tails.union_of_tails,
            {"parts": ("all",), "rate_factor": fmpq(1)},
            {"rate_factor": fmpq(4)},
        ),
        "verified",
    ),
    Entry(
        "sp-eq-8.6",
        "(8.6)",
        r"$E_v[T_n(v)] \leq t_n + 1/(1 - e^{-I(\theta)})$.",
        _UNIFORM,
        Computed(
            tails.mean_stopping_time, {"on_lattice": False, "divisor": "C"}, {"divisor": "theta"}
        ),
        "verified",
    ),
    Entry(
        "sp-eq-8.6-limit",
        "(8.6)",
        r"After (8.6): $t_n \sim \log \log n / \log(k-1)$.",
        r"A $k$-regular tree, with any fixed $\alpha > 0$ and any fixed $c > 0$ for "
        "the constant $C$.",
        Typed(
            "F1(log(n^2/a)/c) ~ log(log(n))/log(k-1)",
            "F1(log(n^2/a)/c) ~ 2*log(log(n))/log(k-1)",
            on="tree:k",
            as_="n",
            assume="a > 0, c > 0",
        ),
        "proved",
    ),
    Entry(
        "sp-eq-8.7",
        "(8.7)",
        "The union bound (8.3) also holds when the rivals within $K$ have a lower "
        "threshold than the rest.",
        "Checked with $K = 1$ and a near threshold of a third of the far one.",
        Computed(
            posterior.running_chance,
            {"factor": fmpq(1), "near_threshold": fmpq(1, 3)},
            {"factor": fmpq(1, 2)},
        ),
        "verified",
    ),
    Entry(
        "sp-eq-8.8",
        "(8.8)",
        r"From $t_{n,1} = F_1(\log(2K |N(K)| / \alpha) / C)$ on, "
        r"$\log(2K |N(K)| / \alpha) \leq \theta f_1(t)$ and $\log |N(K)| \leq I(\theta) f_1(t)$.",
        _LEVELS,
        Computed(tails.thresholds_are_met, {"part": "near", "divisor": "C"}, {"divisor": "theta"}),
        "verified",
    ),
    Entry(
        "sp-eq-8.9",
        "(8.9)",
        r"Over the rivals within $K$, the chances $P_v(Z_{vu}(t) \leq \theta f_1(t))$ "
        r"sum to at most $|N(K)| e^{-I(\theta) f_1(t)}$.",
        _LEVELS,
        Computed(
            tails.union_of_tails,
            {"parts": ("near",), "rate_factor": fmpq(1)},
            {"rate_factor": fmpq(4)},
        ),
        "verified",
    ),
    Entry(
        "sp-eq-8.10",
        "(8.10)",
        "From $t_{n,2}$ on, each rival beyond $K$ has "
        r"$\log(2n^2/\alpha) \leq \theta f_{vu}(t)$ and $\log n \leq I(\theta) f_{vu}(t)$. Here "
        r"$t_{n,2}$ is their largest $F_{vu}(\log(2n^2/\alpha) / C)$.",
        _LEVELS,
        Computed(tails.thresholds_are_met, {"part": "far", "divisor": "C"}, {"divisor": "theta"}),
        "verified",
    ),
    Entry(
        "sp-eq-8.11",
        "(8.11)",
        r"From $t_{n,2}$ on, the rivals beyond $K$ add at most $n e^{-I(\theta) m}$ "
        "to (8.7), where $m$ is their least $f_{vu}(t)$.",
        _LEVELS,
        Computed(
            tails.union_of_tails,
            {"parts": ("far",), "rate_factor": fmpq(1)},
            {"rate_factor": fmpq(4)},
        ),
        "verified",
    ),
    Entry(
        "sp-eq-8.12",
        "(8.12)",
        r"From $t_n = \max(t_{n,1}, t_{n,2})$ on, $P_v(T_n(v) > t)$ is at most the "
        "sum of the bounds (8.9) and (8.11).",
        _LEVELS,
        Computed(
            tails.union_of_tails,
            {"parts": ("near", "far"), "rate_factor": fmpq(1)},
            {"rate_factor": fmpq(4)},
        ),
        "verified",
    ),
    Entry(
        "sp-eq-8.13",
        "(8.13)",
        r"$E_v[T_n(v)] \leq t_n + 1/(1 - e^{-I(\theta)})$. The reason printed for the "
        "last step gives only twice this fraction, but "
        r"$e^{A_n} + e^{B_n} \leq \alpha/(2K) + \alpha/(2n) \leq 1$ gives it as stated.",
        _LEVELS,
        Computed(
            tails.mean_stopping_time, {"on_lattice": True, "divisor": "C"}, {"divisor": "theta"}
        ),
        "verified",
    ),
    Entry(
        "sp-eq-8.14",
        "(8.14)",
        r"$F_1(\log \log n / C)$, which has the order of $t_{n,1}$, is "
        r"$O(\log \log n)$.",
        "A lattice, with any fixed $c > 0$ for the constant $C$. Checked in dimensions 1 to 4.",
        Typed(
            "F1(log(log(n))/c) = O(log(log(n)))",
            "F1(log(log(n))/c) = O(1)",
            on=_LATTICES,
            as_="n",
            assume="c > 0",
        ),
        "proved",
    ),
    Entry(
        "sp-eq-8.15",
        "(8.15)",
        r"$f(K/2)$ is of order $K^{l+1} = (\log n)^{1 + 1/l}$, and so it overtakes "
        r"$\log(2n^2/\alpha) / C$.",
        r"The lattice of dimension $l$, $K = (\log n)^{1/l}$, and $K/2$ rounded down. "
        "The check writes $z$ for $K$.",
        Typed(
            "f(floor(z/2)) = Theta(z^(l+1))", "f(floor(z/2)) = Theta(z^l)", on="lattice:l", as_="z"
        ),
        "proved",
    ),
    Entry(
        "sp-eq-8.16",
        "(8.16)",
        r"$F(\log(2n^2/\alpha) / C)$, which is $t_{n,2}$ for large $n$, is of order "
        r"$(\log n)^{1/(l+1)}$.",
        r"Checked for $l = 2$; (8.2) gives every $l$. Any fixed $\alpha > 0$. The "
        r"check writes $z$ for $\log n$, $a$ for $\log(2/\alpha)$ and $c$ for $C$.",
        Typed(
            "F((2*z + a)/c) = Theta(z^(1/3))",
            "F((2*z + a)/c) = Theta(z^(1/2))",
            on="lattice:2",
            as_="z",
            assume="c > 0",
        ),
        "proved",
    ),
]
