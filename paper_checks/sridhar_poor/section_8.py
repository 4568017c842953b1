"""Sridhar and Poor, Section 8: the upper bounds for the MSPRT."""

from flint import fmpq

from ..entries.entry import Computed, Correction, Entry, Typed
from .checks import distances as distances
from .checks import posterior as posterior
from .checks import tails as tails
from .checks.small_graphs import f

_MOMENTS = (
    r"A regular tree or a lattice, and distinct $Q_0$ and $Q_1$ with finite $\lambda$ and $D$."
)
_GRAPH = "A regular tree or a lattice."
_LATTICES = ("lattice:1", "lattice:2", "lattice:3", "lattice:4")
_TREE = r"A $k$-regular tree with $k \geq 3$."
_LATTICE = "The lattice of dimension $l$."
_UNIFORM = r"A regular tree, uniform weights, finite $D$, and $n$ so large that $n \geq \alpha$."
_LEVELS = r"A lattice, $K$-level weights, finite $D$, and $n$ so large that $K \geq \alpha$."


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
        "A regular tree or a lattice, and $z > 0$.",
        Typed(
            "F1(z) <= z",
            "F1(z) <= z - 1",
            on=("tree:k", *_LATTICES),
            covers="trees of every degree and lattices of dimension 1 to 4",
        ),
        "verified",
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
        reading="The lemma holds when $z$ is one of the values $f(t)$, but the paper applies it "
        "to other $z$ too. At an even distance $2m$ the two balls of radius $m$ meet, so "
        "$f_{vu}(m) < f(m)$. For $z$ strictly between these the inverses differ, whether they are "
        "rounded up, rounded down or interpolated. The check rounds up. The condition is off by "
        "at most one step of time.",
        correction=Correction(
            r"$F_{vu}(z) = F(z)$ whenever $z \leq f(\lfloor (d(u,v) - 1)/2 \rfloor)$.",
            Computed(
                distances.inverses_agree,
                {"largest_z": lambda graph, d: f(graph, (d - 1) // 2)},
                {"largest_z": lambda graph, d: f(graph, d // 2)},
            ),
            "verified",
        ),
        consequence=r"Theorem 6.7 stands: (8.15) has a factor of order $(\log n)^{1/l}$ to "
        "spare.",
        affects="lemma",
    ),
    Entry(
        "sp-lemma-8.4",
        "Lemma 8.4",
        r"For $x > 0$, $I(x) > 0$ and $P_v(Z_{vu}(t) \leq (D - x) f_{vu}(t)) \leq "
        "e^{-I(x) f_{vu}(t)}$.",
        _MOMENTS,
        Computed(
            tails.chernoff_bound_on_graphs,
            {"rate_factor": fmpq(1)},
            {"rate_factor": fmpq(2)},
            rests_on=tails.PRODUCT_LAW,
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
            tails.tails_at_neighbours_level,
            {"on_lattice": False, "rate_factor": fmpq(1)},
            {"rate_factor": fmpq(4)},
            rests_on=tails.PRODUCT_LAW,
        ),
        "verified",
    ),
    Entry(
        "sp-eq-8.6",
        "(8.6)",
        r"$E_v[T_n(v)] \leq t_n + 1/(1 - e^{-I(\theta)})$.",
        _UNIFORM,
        Computed(
            tails.mean_stopping_time,
            {"on_lattice": False, "divisor": "C"},
            {"divisor": "theta"},
            rests_on="the tail bound (8.5), summed over time",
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
            tails.tails_at_neighbours_level,
            {"on_lattice": True, "rate_factor": fmpq(1)},
            {"rate_factor": fmpq(4)},
            rests_on=tails.PRODUCT_LAW,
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
            tails.tails_at_thresholds,
            {"with_near": False, "rate_factor": fmpq(1)},
            {"rate_factor": fmpq(8)},
            rests_on=tails.PRODUCT_LAW,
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
            tails.tails_at_thresholds,
            {"with_near": True, "rate_factor": fmpq(1)},
            {"rate_factor": fmpq(8)},
            rests_on=tails.UNION_BOUND,
        ),
        "verified",
    ),
    Entry(
        "sp-eq-8.13",
        "(8.13)",
        r"$E_v[T_n(v)] \leq t_n + 1/(1 - e^{-I(\theta)})$.",
        _LEVELS + r" The last step needs $e^{A_n} + e^{B_n} \leq 1$, a little more than the "
        r"printed $A_n, B_n \leq 0$. It holds, since the sum is at most "
        r"$\alpha/(2K) + \alpha/(2n)$.",
        Computed(
            tails.mean_stopping_time,
            {"on_lattice": True, "divisor": "C"},
            {"divisor": "theta"},
            rests_on="the tail bound (8.12), summed over time",
        ),
        "verified",
    ),
    Entry(
        "sp-eq-8.14",
        "(8.14)",
        r"$t_{n,1} = F_1(\log(2K |N(K)| / \alpha) / C)$ is $O(\log \log n)$.",
        _LATTICE + r" $K$ is $(\log n)^{1/l}$ rounded to a whole number, so $\log K$ has the "
        r"order of $\log \log n$. The check writes $m$ for $K$, $a$ for $\alpha$ and $c$ for $C$.",
        Typed(
            "F1(log(2*m*ball(m)/a)/c) = O(log(m))",
            "F1(log(2*m*ball(m)/a)/c) = O(1)",
            on="lattice:l",
            as_="m",
            assume="a > 0, c > 0",
        ),
        "proved",
    ),
    Entry(
        "sp-eq-8.15",
        "(8.15)",
        r"$f(K/2)$ is of order $(\log n)^{1 + 1/l}$, and for large $n$ it is at least "
        r"$\log(2n^2/\alpha) / C$.",
        _LATTICE + r" $K = (\log n)^{1/l}$, and $K/2$ is rounded down. The check writes $a$ for "
        r"$\alpha$ and $c$ for $C$.",
        Typed(
            "log(2*n^2/a)/c <= f(floor(log(n)^(1/l)/2)) = Theta(log(n)^(1 + 1/l))",
            "log(2*n^2/a)/c <= f(floor(log(n)^(1/l)/2)) = Theta(log(n))",
            on="lattice:l",
            as_="n",
            assume="a > 0, c > 0",
        ),
        "proved",
    ),
    Entry(
        "sp-eq-8.16",
        "(8.16)",
        r"$F(\log(2n^2/\alpha) / C)$ is of order $(\log n)^{1/(l+1)}$.",
        _LATTICE + " That this is $t_{n,2}$ is a use of Lemma 8.3, which has its own entry. The "
        r"check writes $a$ for $\alpha$ and $c$ for $C$.",
        Typed(
            "F(log(2*n^2/a)/c) = Theta(log(n)^(1/(l+1)))",
            "F(log(2*n^2/a)/c) = Theta(log(n)^(1/l))",
            on="lattice:l",
            as_="n",
            assume="a > 0, c > 0",
        ),
        "proved",
    ),
]
