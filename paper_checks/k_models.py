"""The models on which the claims about social learning are tried, and how cases are judged."""

import random
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from ..theory import Evidence
from ..theory.social_model import SocialModel, Vector
from .verdict import Verdict

Case = tuple[bool | None, dict[str, Any]]
"""Whether the claim holds (None if the bounds cannot tell), and where."""

FIXED = [[1, 0], [0, 1]]
TRIPLE = SocialModel(
    P=[[1, 0], [0.05, 0.95]],
    B=[[0.9, 0.1], [0.1, 0.9]],
    c=[[4.57, 5.57], [2.57, 0]],
    f=3,
    d=1.25,
    rho=0.98,
)
SINGLE = TRIPLE.changed(f=2, d=1.8, rho=0.8)
NO_CHANGE = SINGLE.changed(P=FIXED)
FIVE = NO_CHANGE.changed(B=[[0.65, 0.35], [0.35, 0.65]], c=[[0, 1], [0.4, 0]], f=1.9, d=1, rho=0.9)
PHASES = TRIPLE.changed(P=[[1, 0, 0], [0.1, 0.85, 0.05], [0, 0.1, 0.9]], f=[0, 3, 5], d=2, rho=0.99)
SENSING = TRIPLE.changed(
    B=None,
    modes=[[[0.92, 0.08], [0.08, 0.92]], [[0.8, 0.2], [0.2, 0.8]]],
    c=[[0, 2], [3, 0]],
    f=3.2,
    d=1,
    rho=0.95,
)


def law(rng: random.Random, size: int) -> Vector:
    weights = [rng.randint(1, 9) for _ in range(size)]
    return tuple(Fraction(weight, sum(weights)) for weight in weights)


def drawn(count: int, states: int, observations: int = 2) -> Iterator[SocialModel]:
    """The same models on every run."""
    rng = random.Random(states * 100 + observations)
    for _ in range(count):
        yield SocialModel(
            P=[[1] + [0] * (states - 1), *(law(rng, states) for _ in range(states - 1))],
            B=[law(rng, observations) for _ in range(2)],
            c=[[rng.randint(0, 5) for _ in range(2)] for _ in range(2)],
            f=[0, *sorted(Fraction(rng.randint(1, 40), 4) for _ in range(states - 1))],
            d=Fraction(rng.randint(1, 8), 4),
            rho=Fraction(rng.randint(5, 10), 10),
        )


def every(cases: Iterable[Case], scope: str) -> Verdict:
    listed = list(cases)
    for holds, where in listed:
        if holds is not None and not holds:
            witness = {name: str(value) for name, value in where.items()}
            return Verdict(Evidence.REFUTED, f"it fails among {scope}", witness)
    if not listed or any(holds is None for holds, _ in listed):
        return Verdict(Evidence.UNDECIDED, f"the bounds do not settle it on {scope}")
    return Verdict(Evidence.VERIFIED, f"{len(listed):,} cases: {scope}")
