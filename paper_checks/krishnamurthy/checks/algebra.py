"""Krishnamurthy's assumptions and filters, in exact arithmetic."""

import math
import random
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import pairwise, product

from flint import arb, fmpq

from ....theory import Evidence
from ....theory.social.conditions import assumptions, negative_minor
from ....theory.social.examples import THREE_THRESHOLDS
from ....theory.social.model import SocialModel, Vector, column, dot
from ....theory.social.no_change import no_change_value
from ....theory.social.regions import regions
from ...entries.cases import Case, survey
from ...verdict import Verdict
from .models import FIVE, NO_CHANGE, drawn, law


def observation_sets(thorough: bool, least: int) -> Verdict:
    """At least `least` observations lead to the first decision, at every belief."""
    cases = (
        (
            r.decisions.count(0) >= least,
            {"q from": r.low, "q to": r.high, "observations in the set": r.decisions.count(0)},
        )
        for r in regions(THREE_THRESHOLDS)
    )
    return survey(cases, "the polytopes of the triple-threshold model")


def matrix_count(thorough: bool, most: Callable[[int], int]) -> Verdict:
    """With Y observations, there are at most `most(Y)` decision likelihood matrices."""
    cases = (
        (len({r.decisions for r in regions(model)}) <= most(Y), {"model": model})
        for Y in range(2, 6)
        for X in (2, 3)
        for model in drawn(100 if thorough else 12, X, Y)
    )
    return survey(cases, "every belief of seeded models with 2 decisions and 2 to 5 observations")


def sufficient_for_a3(thorough: bool, slack: int) -> Verdict:
    def cases() -> Iterator[Case]:
        for model in (m for X in (3, 4) for m in drawn(1000 if thorough else 100, X)):
            for d, f in product((model.d, model.d / 8), (model.f, (model.f[0], *model.f[:0:-1]))):
                onward = [model.rho * dot(row, f) for row in model.P[1:]]
                pairs = list(zip(f[1:], onward, strict=True))
                steps = all(g - e + slack >= y - x for (e, x), (g, y) in pairwise(pairs))
                if steps and all(e >= max(1, x - d) for e, x in pairs):
                    changed = model.changed(d=d, f=f)
                    yield bool(assumptions(changed)["A3"]), {"model": changed}

    return survey(cases(), "seeded models with 3 and 4 states that meet the condition")


def two_states(thorough: bool, states: int) -> Verdict:
    found = ((assumptions(m), m) for m in drawn(1000 if thorough else 60, states))
    cases = ((bool(a["A2"] and a["A3"]), {"model": model}) for a, model in found)
    return survey(cases, f"seeded models with {states} states")


def tridiagonal(thorough: bool, factor: int) -> Verdict:
    def cases() -> Iterator[Case]:
        n = 4 if thorough else 3
        places = [(i, j) for i in range(n) for j in range(n) if abs(i - j) <= 1]
        for entries in product(map(Fraction, range(3)), repeat=len(places)):
            at = dict(zip(places, entries, strict=True))
            P = tuple(tuple(at.get((i, j), Fraction(0)) for j in range(n)) for i in range(n))
            claimed = all(
                P[i][i] * P[j][j] >= factor * P[i][j] * P[j][i] for i, j in pairwise(range(n))
            )
            yield claimed == (negative_minor(P) is None), {"matrix before its rows are scaled": P}

    return survey(cases(), "small tridiagonal matrices with rows in proportions of 0, 1 and 2")


def submodular(thorough: bool, converse: bool) -> Verdict:
    def cases() -> Iterator[Case]:
        for a, b, c, d in product(range(5 if thorough else 3), repeat=4):
            s = bool(assumptions(THREE_THRESHOLDS.changed(c=[[a, b], [c, d]]))["S"])
            falls = b - a >= d - c
            yield (s or not falls) if converse else (falls or not s), {"c": [[a, b], [c, d]]}

    return survey(cases(), "local costs that are small whole numbers")


def stops_with_no_change() -> Case:
    """In a cascade with no change the belief never moves, so the policy stops at once or never."""
    p = Fraction(9, 10)
    pi = NO_CHANGE.belief([1 - p, p])
    cascade = next(r for r in regions(NO_CHANGE) if p in r).cascade
    value, stop = no_change_value(NO_CHANGE, pi), dot(NO_CHANGE.f, pi)
    where = {"p, a fixed point": p, "cost of never stopping": value, "cost of stopping": stop}
    return (value == stop if cascade else None), where


def fixed_state(thorough: bool, power: int) -> Verdict:
    def cases() -> Iterator[Case]:
        count = 40 if thorough else 8
        for model in (NO_CHANGE, FIVE):
            (c11, c12), (c21, c22) = model.c
            kappa, ratio = (c12 - c11) / (c21 - c22), model.B[0][0] / model.B[1][0]
            ends = [0, *(r / (1 + r) for r in (kappa / ratio, kappa, kappa * ratio)), 1]
            for piece, (low, high) in enumerate(pairwise(ends)):
                points = [low + (high - low) * Fraction(k, count) for k in range(1, count + 1)]
                values = [no_change_value(model, (1 - p, p)) for p in points]
                for p, a, b, c in zip(points[1:], values, values[1:], values[2:], strict=False):
                    yield 2 * b >= a + c, {"not concave at": p}
                for p, value in zip(points, values, strict=True):
                    pi, (a, b) = (1 - p, p), {1: (1, 0), 2: (0, 1)}.get(piece, (piece // 3,) * 2)
                    back = model.social_filter(model.social_filter(pi, a), b)
                    yield back == pi, {"not a fixed point of two steps": p}
                    never = model.d * (1 - p) / (1 - model.rho) ** power
                    if a == b:
                        yield value == min(model.f[1] * p, never), {"p": p, "value": value}

    return survey(cases(), "exact values on the four ranges of two symmetric models with P = I")


def not_uniformly_close(f: str) -> Verdict:
    """Just above the upper cascade's edge, any chance of a change lets learning start again."""
    model = NO_CHANGE.changed(f=f)
    exact = (regions(model)[1].high, model.f[1], model.d, model.rho, *model.B[0], *model.B[1])
    edge, alarm, d, rho, _, u2, v1, v2 = (arb(fmpq(x.numerator, x.denominator)) for x in exact)
    eps = arb(0).union(arb("1e-3"))
    p = edge * (1 + eps / 2)  # in the cascade, while q = p (1 - eps) is below its edge
    q = p * (1 - eps)
    # Hear one decision. Stop after the first, and never after the second.
    never = d * (u2 * (1 - q) / (1 - rho) + v2 * q * eps * rho / (1 - rho) ** 2)
    saving = (alarm * p).min(d * (1 - p) / (1 - rho)) - d * (1 - p) - rho * (alarm * v1 * q + never)
    if not saving > 0:
        return Verdict(Evidence.UNDECIDED, "this policy saves nothing over the cost with no change")
    return Verdict(
        Evidence.VERIFIED,
        f"at p = {exact[0]} (1 + eps/2), ball arithmetic shows that the costs differ by over "
        f"{math.floor(float(saving.lower()) * 100) / 100} for all 0 < eps <= 1e-3 at once",
    )


def reduction(model: SocialModel, rng: random.Random) -> Case:
    """Whatever is heard, the law of the state given no change moves as if nothing were."""

    def given_no_change(pi: Vector) -> Vector:
        return tuple(x / (1 - pi[0]) for x in pi[1:])

    pi = law(rng, model.states)
    R = model.decision_likelihoods(pi)
    heard = {given_no_change(model.social_filter(pi, a)) for a in (0, 1) if any(column(R, a))}
    return heard == {given_no_change(model.predict(pi))}, {"model": model, "belief": pi}
