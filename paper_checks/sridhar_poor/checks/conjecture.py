"""The Bayes half of Sridhar and Poor's Conjecture 3.7, on graphs whose f varies with the vertex."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, count

from flint import arb

from ....theory.exact.balls import enclose
from ...verdict import Verdict
from .optimal_values import TESTING, channel, rounded_down, rounded_up, support, whole_above

BallSize = Callable[[int], int]
"""The size of one vertex's ball, as a function of the radius."""
Classes = list[tuple[int, BallSize]]
"""The vertices of V_n in classes: how many each holds, and the balls of its members."""


def _tree_ball(radius: int) -> int:
    return 3 * 2**radius - 2


def tree_with_ray_classes(radius: int, horizon: int) -> Classes:
    """tree:3 with a ray at its centre, for a V_n of this radius and balls up to `horizon`."""

    def in_tree(depth: int) -> BallSize:
        return lambda s: _tree_ball(s) + max(s - depth, 0)

    def on_ray(height: int) -> BallSize:
        return lambda s: s + min(s, height) + _tree_ball(max(s - height, 0))

    near = min(horizon, radius)
    classes = [(1, in_tree(0))]
    for depth in range(1, near + 1):
        classes += [(3 * 2 ** (depth - 1), in_tree(depth)), (1, on_ray(depth))]
    if radius > near:  # These balls do not reach past the joint.
        classes.append((_tree_ball(radius) - _tree_ball(near), in_tree(horizon)))
        classes.append((radius - near, on_ray(horizon)))
    return classes


def comb_classes(radius: int, horizon: int) -> Classes:
    """Z with a ray at every vertex, for a V_n of this radius and balls up to `horizon`."""

    def at(height: int) -> BallSize:
        def size(s: int) -> int:
            along_spine = max(s - height, 0)
            return 1 + s + min(s, height) + along_spine * (along_spine + 1)

        return size

    near = min(horizon, radius)
    classes = [(2 * (radius - height) + 1, at(height)) for height in range(near + 1)]
    if radius > near:
        classes.append(((radius - near) ** 2, at(horizon)))
    return classes


@dataclass(frozen=True)
class _Candidates:
    classes: Classes

    @property
    def n(self) -> int:
        return sum(members for members, _ in self.classes)

    def times(self, signals: arb) -> Iterator[int]:
        """F_v(signals) for each class."""
        needed = whole_above(signals)
        for _, ball in self.classes:
            yield next(t for t, f in enumerate(accumulate(map(ball, count()))) if f >= needed)

    def mean_time(self, signals: arb) -> arb:
        pairs = zip(self.classes, self.times(signals), strict=True)
        return arb(sum(members * time for (members, _), time in pairs)) / self.n


def bayes_order(thorough: bool, over_vertices: str) -> Verdict:
    """Two bounds on the Bayes value hold on every graph.

    Upper: stop once some X_u reaches n^2, and answer u. Until the cascades from u and from the
    source v meet, X_u is a martingale of mean 1, so by Ville's inequality the error is above 2 T
    with a chance of at most 1/n. With B the Bhattacharyya distance, P_v(T > t) is at most
    n exp(-B f_v(t)). So the value is at most 1 + 3 (mean F_v(log n / B) + 1 / (1 - exp(-B))).

    Lower: let z = log n / (2 log beta), and let A_v be the event that T and the error are both
    below F_v(z) / 2. One answer serves at most z sources, since they lie in a ball of the slowest
    of them. By the Cauchy-Schwarz inequality, P_v(A_v) is at most sqrt(beta^z P_0(A_v)), and its
    mean over v at most sqrt(z) n^(-1/4). So the value is at least
    (mean F_v(z) - z^(3/2) n^(-1/4)) / 2.

    On the tree with a ray the mean of F_v has the order of its least value, and on the comb that of
    its largest. So the two graphs together tell the mean from either.
    """
    law = channel(TESTING)
    B, beta = enclose(law.bhattacharyya), enclose(law.beta)
    rows, holds = [], True
    for name in ("tree:3 with a ray", "comb"):
        ratios = []
        for size in (10**3, 10**4, 10**5)[not thorough :]:  # about log2 n
            # Every ball grows, so f_v(t) > t^2 / 2 and no time below is past this horizon.
            horizon = whole_above((2 * (size + 2) / B).sqrt())
            if name == "comb":
                candidates = _Candidates(comb_classes(2 ** (size // 2), horizon))
            else:
                candidates = _Candidates(tree_with_ray_classes(size, horizon))
            log_n = arb(candidates.n).log()
            z = log_n / (2 * beta.log())
            lower = (candidates.mean_time(z) - z * z.sqrt() * (-log_n / 4).exp()) / 2
            upper = 1 + 3 * (candidates.mean_time(log_n / B) - 1 / (-B).expm1())
            if over_vertices == "mean":
                claimed = candidates.mean_time(log_n)
            else:
                claimed = {"least": min, "largest": max}[over_vertices](candidates.times(log_n))
            ratios.append((rounded_down(lower / claimed), rounded_up(upper / claimed)))
            rows.append((name, round(float(log_n)), *ratios[-1]))
        (old_low, old_high), (low, high) = ratios[-2:]
        holds = holds and low > 0.9 * old_low > 0 and high < 1.1 * old_high
    finding = (
        f"with {TESTING} on two graphs whose f varies with the vertex, bounds on the Bayes value "
        f"over the {over_vertices} F_v(log n) widen by under 10% as log n grows tenfold"
    )
    return support(holds, finding, [("graph", "log n", "ratio at least", "ratio at most"), *rows])
