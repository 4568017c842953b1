"""The polytopes of beliefs on which what the public hears has a constant law.

States before the change share their rows of B and c, so a local decision depends on the belief
only through q = 1 - (P' pi)[0], the predicted chance of no change. Each polytope is a range of q.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, pairwise

from .model import SocialModel, Vector


@dataclass(frozen=True)
class Region:
    """The beliefs with q from `low` to `high`."""

    low: Fraction
    high: Fraction
    has_low: bool
    has_high: bool
    decisions: tuple[int, ...]
    """The decision for each observation. With adaptive sensing, the one mode."""
    signals: tuple[tuple[Fraction, Fraction], ...]
    """For each thing the public can hear, its chance after the change and before it."""

    def __contains__(self, q: Fraction) -> bool:
        ends = (self.has_low and q == self.low) or (self.has_high and q == self.high)
        return self.low < q < self.high or ends

    @property
    def cascade(self) -> bool:
        """Whether the public learns nothing about the state at these beliefs."""
        return all(after == before for after, before in self.signals)


def regions(model: SocialModel, *, classical: bool = False) -> tuple[Region, ...]:
    """Divide the beliefs into polytopes, in each of which the agents decide in the same way.

    Parameters
    ----------
    model
        The model of social learning.
    classical
        Make the observations themselves public. There is then only one polytope.

    Returns
    -------
    tuple of Region
        The non-empty polytopes, in order of q, the probability of no change after one more step.

    Examples
    --------
    >>> model = SocialModel(P=[[1, 0], [0.05, 0.95]], B=[[0.9, 0.1], [0.1, 0.9]],
    ...                     c=[[0, 1], [1, 0]], f=3, d=1.25, rho=0.98)
    >>> [(str(region.high), region.cascade) for region in regions(model)]
    [('1/10', True), ('9/10', False), ('1', True)]
    """
    zero, one = Fraction(0), Fraction(1)
    if classical:
        heard = tuple(range(len(model.observations[0])))
        return (Region(zero, one, True, True, heard, _pooled(model.B[0], model.B[1], heard)),)
    # A mode is chosen before observing, as if after an observation that says nothing.
    likelihoods = list(zip(*model.B[:2], strict=True)) if model.B else [(one, one)]
    choosers = [_chooser(model, u, v) for u, v in likelihoods]
    cuts = sorted({zero, one}.union(*(switches for switches, _ in choosers)))
    pieces = [(zero, zero)] + [x for a, b in pairwise(cuts) for x in ((a, b), (b, b))]
    found: list[Region] = []
    for low, high in pieces:
        q, point = (low + high) / 2, low == high
        chosen = tuple(_choice(q, switches, choices) for switches, choices in choosers)
        if found and found[-1].decisions == chosen:
            found[-1] = replace(found[-1], high=high, has_high=point)
            continue
        B = model.B or model.modes[chosen[0]]
        heard = chosen if model.B else tuple(range(len(B[0])))
        found.append(Region(low, high, point, point, chosen, _pooled(B[0], B[1], heard)))
    return tuple(found)


def successors(polytopes: tuple[Region, ...], q: Fraction) -> list[tuple[Fraction, Fraction]]:
    """The chance of each possible signal, and the chance of no change once it is heard."""
    region = next(region for region in polytopes if q in region)
    chances = ((u * (1 - q) + v * q, v * q) for u, v in region.signals)
    return [(sigma, unchanged / sigma) for sigma, unchanged in chances if sigma]


def _chooser(model: SocialModel, u: Fraction, v: Fraction) -> tuple[list[Fraction], list[int]]:
    """The q at which one observation's decision changes, and the decision on and between them."""
    lines = [(u * a, v * b - u * a) for a, b in zip(*model.c[:2], strict=True)]

    def best(q: Fraction) -> int:
        return min(range(len(lines)), key=lambda a: lines[a][0] + lines[a][1] * q)

    crossings = {(b - a) / (s - t) for (a, s), (b, t) in combinations(lines, 2) if s != t}
    points = [Fraction(0), *sorted(q for q in crossings if 0 < q < 1), Fraction(1)]
    switches, choices = [points[0]], [best(points[0])]
    for a, b in pairwise(points):
        between, at = best((a + b) / 2), best(b)
        if len(switches) > 1 and choices[-2:] == [between, between]:
            del switches[-1], choices[-2:]
        switches.append(b)
        choices += [between, at]
    return switches, choices


def _choice(q: Fraction, switches: list[Fraction], choices: list[int]) -> int:
    passed = sum(s < q for s in switches)
    return choices[2 * passed - (switches[passed] != q)]


def _pooled(
    after: Vector, before: Vector, heard: tuple[int, ...]
) -> tuple[tuple[Fraction, Fraction], ...]:
    totals: dict[int, tuple[Fraction, Fraction]] = {}
    for a, u, v in zip(heard, after, before, strict=True):
        so_far = totals.get(a, (0, 0))
        totals[a] = (so_far[0] + u, so_far[1] + v)
    return tuple(totals[a] for a in sorted(totals) if any(totals[a]))
