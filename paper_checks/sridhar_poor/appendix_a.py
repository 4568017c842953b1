"""Sridhar and Poor, Appendix A: the sizes of neighbourhoods."""

from ..entries.entry import Computed, Correction, Entry, Typed
from .checks import distances as distances

_TREE = r"A $k$-regular tree with $k \geq 3$."
_LATTICE = "The lattice of dimension $l$."


ENTRIES = [
    Entry(
        "sp-lemma-A.1",
        "Lemma A.1",
        "In the proof: $f(t) = k ((k-1)^{t+1} - 1)/(k-2)^2 - 2(t+1)/(k-2)$.",
        _TREE + " The lemma's six formulas, (A.1) to (A.6), have their own entries.",
        Typed(
            "f(t) = k*((k-1)^(t+1) - 1)/(k-2)^2 - 2*(t+1)/(k-2)",
            "f(t) = k*((k-1)^(t+1) - 1)/(k-2)^2 - 2*t/(k-2)",
            on="tree:k",
        ),
        "proved",
    ),
    Entry(
        "sp-lemma-A.1-neighbours",
        "Lemma A.1",
        "In the proof: $f_1(t) = ((k-1)^{t+1} - 1)/(k-2)$.",
        _TREE,
        Typed("f1(t) = ((k-1)^(t+1) - 1)/(k-2)", "f1(t) = ((k-1)^t - 1)/(k-2)", on="tree:k"),
        "proved",
    ),
    Entry(
        "sp-eq-A.1",
        "(A.1)",
        r"For $t \geq 1$, the sphere of radius $t$ has $k (k-1)^{t-1}$ vertices.",
        _TREE,
        Typed("sphere(t) = k*(k-1)^(t-1)", "sphere(t) = k*(k-1)^t", on="tree:k", assume="t >= 1"),
        "proved",
    ),
    Entry(
        "sp-eq-A.2",
        "(A.2)",
        "$|N(t)| = 1 + k ((k-1)^t - 1)/(k-2)$.",
        _TREE,
        Typed(
            "ball(t) = 1 + k*((k-1)^t - 1)/(k-2)",
            "ball(t) = 1 + k*((k-1)^t - 1)/(k-1)",
            on="tree:k",
        ),
        "proved",
    ),
    Entry(
        "sp-eq-A.3",
        "(A.3)",
        r"$f_1(t) \sim (k-1)^{t+1}/(k-2)$.",
        _TREE,
        Typed("f1(t) ~ (k-1)^(t+1)/(k-2)", "f1(t) ~ (k-1)^t/(k-2)", on="tree:k", as_="t"),
        "proved",
    ),
    Entry(
        "sp-eq-A.4",
        "(A.4)",
        r"$f(t) \sim k (k-1)^{t+1}/(k-2)^2$.",
        _TREE,
        Typed("f(t) ~ k*(k-1)^(t+1)/(k-2)^2", "f(t) ~ (k-1)^(t+2)/(k-2)^2", on="tree:k", as_="t"),
        "proved",
    ),
    Entry(
        "sp-eq-A.5",
        "(A.5)",
        r"$F_1(z) \sim \log n / \log(k-1)$.",
        _TREE,
        Typed(
            "F1(z) ~ log(n)/log(k-1)",
            "F1(z) ~ log(z)/log(k-1)",
            on="tree:k",
            as_="z",
            assume="n >= 2",
        ),
        "refuted",
        defect="misprint",
        reading=r"To the letter, with $z \to \infty$ and $n$ fixed. The lemma has no $n$, and "
        "(8.1) quotes the formula with $z$.",
        correction=Correction(
            r"$F_1(z) \sim \log z / \log(k-1)$.",
            Typed("F1(z) ~ log(z)/log(k-1)", "F1(z) ~ log(z)/log(k)", on="tree:k", as_="z"),
            "proved",
        ),
        consequence="Nothing else is affected.",
        affects="lemma",
    ),
    Entry(
        "sp-eq-A.6",
        "(A.6)",
        r"$F(z) \sim \log z / \log(k-1)$.",
        _TREE,
        Typed("F(z) ~ log(z)/log(k-1)", "F(z) ~ log(z)/log(k)", on="tree:k", as_="z"),
        "proved",
    ),
    Entry(
        "sp-corollary-A.2",
        "Corollary A.2",
        r"$r_n = \lfloor \log((k-2)(n-1)/k + 1) / \log(k-1) \rfloor$.",
        _TREE,
        Computed(distances.tree_radius, {"subtracted": 1}, {"subtracted": 0}),
        "verified",
    ),
    Entry(
        "sp-corollary-A.2-limit",
        "Corollary A.2",
        r"$r_n \sim \log n / \log(k-1)$.",
        _TREE,
        Typed("r(n) ~ log(n)/log(k-1)", "r(n) ~ log(n)/log(k)", on="tree:k", as_="n"),
        "proved",
    ),
    Entry(
        "sp-lemma-A.3",
        "Lemma A.3",
        r"In the proof: the points of norm $t \geq 1$ with $j$ nonzero coordinates number "
        r"$2^j \binom{l}{j} \binom{t-1}{j-1}$.",
        _LATTICE + " The lemma's four formulas, (A.7) to (A.10), have their own entries.",
        Computed(distances.sphere_by_support, {"signs": 2}, {"signs": 1}),
        "verified",
    ),
    Entry(
        "sp-eq-A.7",
        "(A.7)",
        "The sphere of radius $t$ has $(1 + o(1)) 2^l t^{l-1}/(l-1)!$ vertices. "
        "(A.11) repeats this.",
        _LATTICE,
        Typed(
            "sphere(t) ~ 2^l*t^(l-1)/factorial(l-1)",
            "sphere(t) ~ 2^(l-1)*t^(l-1)/factorial(l-1)",
            on="lattice:l",
            as_="t",
        ),
        "proved",
    ),
    Entry(
        "sp-eq-A.8",
        "(A.8)",
        r"$|N(t)| \sim 2^l t^l / l!$.",
        _LATTICE,
        Typed(
            "ball(t) ~ 2^l*t^l/factorial(l)",
            "ball(t) ~ 2^l*t^l/factorial(l+1)",
            on="lattice:l",
            as_="t",
        ),
        "proved",
    ),
    Entry(
        "sp-eq-A.9",
        "(A.9)",
        r"$f(t) \sim 2^l t^{l+1}/(l+1)!$.",
        _LATTICE,
        Typed(
            "f(t) ~ 2^l*t^(l+1)/factorial(l+1)",
            "f(t) ~ 2^l*t^(l+1)/factorial(l)",
            on="lattice:l",
            as_="t",
        ),
        "proved",
    ),
    Entry(
        "sp-eq-A.10",
        "(A.10)",
        r"$F(z) \sim ((l+1)! z / 2^l)^{1/(l+1)}$.",
        _LATTICE,
        Typed(
            "F(z) ~ (factorial(l+1)*z/2^l)^(1/(l+1))",
            "F(z) ~ (factorial(l)*z/2^l)^(1/(l+1))",
            on="lattice:l",
            as_="z",
        ),
        "proved",
    ),
    Entry(
        "sp-corollary-A.4",
        "Corollary A.4",
        r"$r_n \sim (l! n / 2^l)^{1/l}$.",
        _LATTICE,
        Typed(
            "r(n) ~ (factorial(l)*n/2^l)^(1/l)",
            "r(n) ~ (factorial(l)*n)^(1/l)",
            on="lattice:l",
            as_="n",
        ),
        "proved",
    ),
]
