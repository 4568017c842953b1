"""The first steps from one belief, in exact rationals, with the cells' bounds used after them.

If a belief lands exactly on a jump of the cost, no refinement can tighten the cell around it. Exact
arithmetic shows to which side of the jump it belongs.
"""

import math
from collections import defaultdict
from fractions import Fraction

from ...theory.social.model import SocialModel, Vector, dot
from ...theory.social.regions import Region, successors
from .bellman import CONTINUE, STOP, UNDECIDED
from .cells import Cells

MAX_NODES, MAX_BITS = 3000, 4000


def rounded_down(x: Fraction) -> float:
    near = float(x)
    return near if near <= x else math.nextafter(near, -math.inf)


def rounded_up(x: Fraction) -> float:
    return 0.0 - rounded_down(-x)


def value_at(
    model: SocialModel,
    polytopes: tuple[Region, ...],
    cells: Cells,
    p: Fraction,
    w: Vector,
    tolerance: float,
) -> tuple[Fraction, Fraction, int]:
    """Bounds on the optimal cost at (1 - p, p w), and the best action there."""
    levels, frontier, nodes = [], {p: 1.0}, 0
    deepest = len(cells.layers) - 1 or MAX_NODES
    while frontier:
        step, predicted = len(levels), model.predict((Fraction(0), *w))
        survival, bounds, branches = 1 - predicted[0], {}, {}
        onward: dict[Fraction, float] = defaultdict(float)
        for x, weight in sorted(frontier.items(), key=lambda item: -item[1]):
            lower, upper = bounds[x] = cells.value(x, step)
            bits = max(x.denominator.bit_length(), survival.denominator.bit_length())
            affordable = nodes < MAX_NODES and step < deepest and bits < MAX_BITS
            if step == 0 or (affordable and weight * (upper - lower) > tolerance / 4):
                branches[x] = successors(polytopes, x * survival)
                nodes += len(branches[x])
                for sigma, y in branches[x]:
                    onward[y] += weight * float(model.rho * sigma)
        levels.append((dot(w, model.f[1:]), bounds, branches))
        frontier, w = onward, tuple(x / survival for x in predicted[1:]) if survival else w

    below: dict[Fraction, tuple[Fraction, Fraction]] = {}
    action = UNDECIDED
    for alarm, bounds, branches in reversed(levels):
        for x, branch in branches.items():
            lower, upper = (
                model.d * (1 - x) + model.rho * sum(sigma * below[y][side] for sigma, y in branch)
                for side in (0, 1)
            )
            stop = alarm * x
            action = STOP if stop <= lower else CONTINUE if upper < stop else UNDECIDED
            lower, upper = Fraction(rounded_down(lower)), Fraction(rounded_up(upper))
            bounds[x] = max(bounds[x][0], min(stop, lower)), min(bounds[x][1], stop, upper)
        below = bounds
    return below[p][0], below[p][1], action or int(cells.action[cells.cell(p)])
