"""Sridhar and Poor, Appendix B: sums of distances."""

from flint import fmpq

from ..entries.entry import Computed, Correction, Entry
from .checks import distances as distances

_BALL = r"A ball of radius $r \geq 1$ around $v_0$ in the $k$-regular tree, $k \geq 3$."
_TREE = "A $k$-regular tree, $V_n$ as in Assumption 3.4, and large $n$."
_LATTICE = "The lattice of dimension $l$, and $V_n$ as in Assumption 3.4."
_NEAREST = "a reduction to the n nearest vertices, at both ends of each range of n"


ENTRIES = [
    Entry(
        "sp-lemma-B.1",
        "Lemma B.1",
        "No vertex of the ball has a smaller sum of distances to the ball than $v_0$ has.",
        _BALL,
        Computed(distances.tree_centre_is_median, {"margin": 0}, {"margin": 1}),
        "verified",
    ),
    Entry(
        "sp-eq-B.3",
        "(B.3)",
        "At a vertex that is no centroid, the largest branch has at least 3 more "
        "vertices than the other branches together.",
        _BALL + " When the ball's size is odd the printed count gives 2, which is enough for "
        "Lemma B.1.",
        Computed(distances.largest_branch, {"excess": 3}, {"excess": 4}),
        "verified",
    ),
    Entry(
        "sp-proposition-B.2",
        "Proposition B.2",
        "$v_0$ is the only centroid in the sense of (B.2): the only vertex at which "
        "no branch holds more than half of the ball.",
        _BALL,
        Computed(distances.only_centroid, {"share": fmpq(1, 2)}, {"share": fmpq(3, 4)}),
        "verified",
    ),
    Entry(
        "sp-eq-B.4",
        "(B.4)",
        "A step from $v$ into its largest branch $S_1$ lowers the sum of distances "
        r"by $|S_1| - \sum_{i \geq 2} |S_i| - 1$.",
        _BALL,
        Computed(distances.step_to_neighbour, {"constant": -1}, {"constant": 0}),
        "verified",
    ),
    Entry(
        "sp-lemma-B.3",
        "Lemma B.3",
        "Step (b) in the proof of (B.5): "
        r"$r_n k (k-1)^{r_n - 1} \geq r_n k ((k-2)(n-1)/k + 1)/(k-2)^2$.",
        _TREE + " The lemma's two bounds, (B.5) and (B.6), have their own entries.",
        Computed(
            distances.lower_bound_step,
            {
                "side": "sphere",
                "bound": lambda k, r, n: r * k * (fmpq(k - 2, k) * (n - 1) + 1) / (k - 2) ** 2,
            },
            {"bound": lambda k, r, n: r * k * (fmpq(k - 2, k) * (n - 1) + 1) / (k - 1) ** 2},
        ),
        "refuted",
        defect="gap",
        reading="The step as printed. For $k = 3$ its right side is at least twice its left "
        r"at every $n \geq 4$. Corollary A.2 gives the denominator $(k-1)^2$, but step (c) would "
        r"then need $k (k-2) \geq (k-1)^2$.",
        correction=Correction(
            "Sum over the whole ball of radius $r_n$, and not only its rim. The "
            "distances from $v_0$ then total at least $(r_n - 1)(n - 1)/(k - 1)$, which gives "
            "(B.5) for large $n$.",
            Computed(
                distances.lower_bound_step,
                {"side": "ball", "bound": lambda k, r, n: fmpq((r - 1) * (n - 1), k - 1)},
                {"bound": lambda k, r, n: fmpq(r * (n - 1), k - 1)},
            ),
            "verified",
        ),
        consequence="(B.5) and the main theorems stand.",
        affects="proof",
    ),
    Entry(
        "sp-eq-B.5",
        "(B.5)",
        r"For each $v \in V_n$, "
        r"$\sum_{w \in V_n} d(w,v) \geq n \log n / (k \log(k-1))$.",
        _TREE,
        Computed(
            distances.tree_distance_sum,
            {"divisor": lambda k: k},
            {"divisor": lambda k: 1},
            rests_on=_NEAREST,
        ),
        "verified",
    ),
    Entry(
        "sp-eq-B.6",
        "(B.6)",
        r"For each $v \in V_n$, $\sum_{w \in V_n} d(w,v)^2 \leq 4 n (\log n / "
        r"\log(k-1))^2$.",
        _TREE,
        Computed(
            distances.tree_squared_distances,
            {"constant": 4},
            {"constant": 5},
            rests_on="the limit of the mean distance from a vertex just outside a ball",
        ),
        "refuted",
        defect="false",
        reading="For all large $n$, as Lemma B.3 says. The proof shows only that an upper "
        "bound is asymptotic to the right side. In our example the ratio of the two sides tends "
        "to 1 from above, so only the constant 4 is at fault.",
        correction=Correction(
            "The sum is at most $n (2 r_n + 2)^2$. By Corollary A.2, (B.6) therefore "
            "holds for large $n$ with any constant above 4.",
            Computed(distances.squares_by_diameter, {"added": 2}, {"added": 0}),
            "verified",
        ),
        consequence="Lemma 5.2 and the main theorems stand, since they need only the order of "
        "the sum.",
        affects="lemma",
    ),
    Entry(
        "sp-lemma-B.4",
        "Lemma B.4",
        "No vertex of the lattice has a smaller sum of distances to a ball than the "
        "ball's centre has. This is (B.7).",
        r"A lattice, and a radius $r \geq 1$.",
        Computed(distances.lattice_centre_is_median, {"margin": 0}, {"margin": 1}),
        "verified",
    ),
    Entry(
        "sp-lemma-B.5",
        "Lemma B.5",
        "Some $c_3 > 0$ that depends only on $l$ has "
        r"$\sum_{w \in V_n} d(w,v) \geq c_3 n^{1 + 1/l}$ for every $v \in V_n$. This is (B.8). "
        "The lemma's other half, (B.9), has its own entry.",
        _LATTICE,
        Computed(distances.lattice_sum_is_positive, {"smallest_n": 1}, {"smallest_n": 2}),
        "refuted",
        defect="unstated hypothesis",
        reading="The proof is for large $n$, but unlike Lemma B.3 the statement does not say so. "
        "Only the trivial case $n = 1$ fails.",
        correction=Correction(
            r"The bound holds for $n \geq 2$. In dimensions 1 to 4 we check it with "
            "$c_3 = 1/5$.",
            Computed(
                distances.lattice_distance_sum,
                {"c3": fmpq(1, 5)},
                {"c3": fmpq(1, 4)},
                rests_on=_NEAREST,
            ),
            "verified",
        ),
        consequence="The main theorems concern large $n$, and are unaffected.",
        affects="lemma",
    ),
    Entry(
        "sp-eq-B.9",
        "(B.9)",
        r"For each $v \in V_n$, $\sum_{w \in V_n} d(w,v)^2 \leq c_4 n^{1 + 2/l}$, "
        "where $c_4$ depends only on $l$. We check it with $c_4 = (l + 2)^2$.",
        _LATTICE,
        Computed(
            distances.lattice_squared_distances,
            {"root_of_c4": lambda l: l + 2},
            {"root_of_c4": lambda l: 1},
            rests_on="a bound on each distance by the diameter",
        ),
        "verified",
    ),
]
