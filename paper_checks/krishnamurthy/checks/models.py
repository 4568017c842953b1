"""The models on which the claims about social learning are tried."""

import random
from collections.abc import Iterator
from fractions import Fraction

from ....theory.social.examples import THREE_STATES, THREE_THRESHOLDS
from ....theory.social.model import SocialModel, Vector

SINGLE = THREE_THRESHOLDS.changed(f=2, d=1.8, rho=0.8)
NO_CHANGE = SINGLE.changed(P=[[1, 0], [0, 1]])
FIVE = NO_CHANGE.changed(B=[[0.65, 0.35], [0.35, 0.65]], c=[[0, 1], [0.4, 0]], f=1.9, d=1, rho=0.9)
SWITCHING = THREE_STATES.changed(c=[[0, 500], [1, 0]])
SENSING = THREE_THRESHOLDS.changed(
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
