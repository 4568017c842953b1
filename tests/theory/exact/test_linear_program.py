import itertools
import random
from fractions import Fraction

import pytest

from cascadelab.theory import SocialModel, assumptions, false_alarm_costs
from cascadelab.theory.exact import linear_program


def least_vertex(rows, limits):
    """Try every point at which two constraints are tight."""
    every = [*zip(rows, limits, strict=True), ([-1, 0], 0), ([0, -1], 0)]
    sums = []
    for ((a, b), e), ((c, d), f) in itertools.combinations(every, 2):
        if determinant := Fraction(a * d - b * c):
            x, y = (e * d - b * f) / determinant, (a * f - e * c) / determinant
            if all(u * x + v * y <= limit for (u, v), limit in every):
                sums.append(x + y)
    return min(sums, default=None)


@pytest.mark.parametrize("search", [True, False])
def test_ties_that_floats_cannot_see_are_settled_exactly(search, monkeypatch):
    if not search:
        monkeypatch.setattr(linear_program, "_suggested_basis", lambda *_: None)
    rng, feasible = random.Random(0), set()

    def entry():
        return rng.randint(-2, 2) + Fraction(rng.randint(-1, 1), 10**30)

    for _ in range(100):
        rows, limits = [[entry(), entry()] for _ in range(4)], [entry() for _ in range(4)]
        found = linear_program.least_sum(rows, limits)
        assert (found and sum(found)) == least_vertex(rows, limits)
        feasible.add(found is not None)
    assert feasible == {True, False}


def test_a_degenerate_program_for_false_alarm_costs_ends():
    P = [
        [1, 0, 0, 0, 0, 0],
        [0.6, 0.3, 0.1, 0, 0, 0],
        [0.3, 0, 0.2, 0.2, 0, 0.3],
        [0.5, 0, 0.2, 0.1, 0, 0.2],
        [0, 0, 0.5, 0.1, 0.1, 0.3],
        [0.2, 0.4, 0.1, 0.3, 0, 0],
    ]
    model = SocialModel(P=P, B=[[0.9, 0.1], [0.1, 0.9]], c=[[0, 1], [1, 0]], f=1, d=1, rho=0.5)
    f = false_alarm_costs(model)
    assert f[1] == 1 and list(f) == sorted(f)
    assert assumptions(model.changed(f=f))["A3"]
