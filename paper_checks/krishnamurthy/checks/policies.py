"""Krishnamurthy's statements about optimal policies, against the solver's guaranteed bounds."""

import random
from collections.abc import Iterator
from fractions import Fraction

from ....numerics.social_learning.solution import small_change
from ....numerics.social_learning.solver import StoppingRule, stopping_rule
from ....theory import Evidence
from ....theory.social.conditions import assumptions, policy_conditions
from ....theory.social.examples import THREE_STATES, THREE_THRESHOLDS
from ....theory.social.model import SocialModel, dot
from ....theory.social.regions import regions
from ...entries.cases import Case, survey, surveyed
from ...verdict import Verdict, together, weakest
from .algebra import not_uniformly_close, reduction, stops_with_no_change
from .models import NO_CHANGE, SINGLE, SWITCHING, drawn, law

_SLACK = Fraction(1, 10**7)


def thresholds(thorough: bool, model: SocialModel, near: str) -> Verdict:
    """The thresholds round to the listed decimals."""
    rule, listed = stopping_rule(model), near.split()
    found = [t.bracket for t in rule.thresholds]
    cases: list[Case] = [(None if rule.undecided else len(found) == len(listed), {"found": found})]
    for (lower, upper), text in zip(found, listed, strict=False):
        x, half = Fraction(text), Fraction(1, 2 * 10 ** len(text.partition(".")[2]))
        cases.append((x - half <= lower and upper <= x + half, {"claimed": text, "found": found}))
    return survey(cases, "guaranteed brackets, outside which the action is known at every p")


def triple_threshold(thorough: bool, three: str, five: str) -> Verdict:
    """V rises across the preimage of a polytope's edge, while a concave V with V(0) = 0 falls."""
    jump = regions(THREE_THRESHOLDS)[1].high / THREE_THRESHOLDS.P[1][1]
    at, past = (
        stopping_rule(THREE_THRESHOLDS, (1 - p, p)).value
        for p in (jump, jump + Fraction(1, 10**30))
    )
    step = (past.lower - at.upper > 0.1, {"p": jump, "value": at, "value at p + 1e-30": past})
    return weakest(
        survey([step], "the thresholds' brackets, and a rise of over 0.1 within 1e-30 of p"),
        thresholds(thorough, THREE_THRESHOLDS, three),
        thresholds(thorough, THREE_THRESHOLDS.changed(rho=0.99), five),
    )


def costs_more(thorough: bool, dearer: str) -> Verdict:
    """`dearer` names the problem, "social" or "classical", that costs at least as much."""

    def cases() -> Iterator[Case]:
        for model in (THREE_THRESHOLDS, SINGLE, THREE_STATES):
            for k in range(0, 21, 1 if thorough else 5):
                pi = model.belief([1 - Fraction(k, 20), *[0] * (model.states - 2), Fraction(k, 20)])
                social, classical = (stopping_rule(model, pi, classical=c) for c in (False, True))
                dear, cheap = (social, classical) if dearer == "social" else (classical, social)
                where = {"belief": pi, "social": social.value, "classical": classical.value}
                if dear.value.upper < cheap.value.lower:
                    yield False, where
                elif dear.value.lower >= cheap.value.upper or dear.action == "stop":
                    # No optimal cost exceeds that of stopping, which the two problems share.
                    yield True, where
                else:
                    yield None, where

    return survey(cases(), "guaranteed bounds at evenly spaced beliefs of three models")


def concave(thorough: bool, classical: bool) -> Verdict:
    def cases() -> Iterator[Case]:
        count = 200 if thorough else 40
        for model in (THREE_THRESHOLDS, SINGLE):
            rule = stopping_rule(model, classical=classical, everywhere=True)
            yield len(rule.stop_intervals) == 1, {"stops on": rule.stop_intervals}
            values = [rule.value_at(Fraction(k, count)) for k in range(count + 1)]
            for k, (a, b, c) in enumerate(zip(values, values[1:], values[2:], strict=False), 1):
                yield a.upper + c.upper <= 2 * b.lower + _SLACK, {"p": Fraction(k, count)}

    return survey(cases(), "two stopping sets, and second differences on a grid to within 1e-7")


@surveyed("one model, with no chance of a change and with a chance of 1/20")
def stops_in_finite_time(thorough: bool, assumes_transience: bool) -> Iterator[Case]:
    """With no change, the belief in a cascade never moves, and never stopping can cost least.

    The check computes both costs exactly at such a belief. With transient states, the chance p of
    no change tends to 0, so it is enough that the policy stops for all small p.
    """
    if not assumes_transience:
        yield stops_with_no_change()
    changing = NO_CHANGE.changed(P=[[1, 0], [0.05, 0.95]])
    first = stopping_rule(changing).stop_intervals[0]
    yield first.lower == 0 and first.upper > 0, {"model": changing, "stops on": first}


def stops_near_certainty(thorough: bool, factor: int) -> Verdict:
    """With transient states a change is certain, so the chance p of no change tends to 0.

    A policy that stops for all small p therefore stops in finite time. The check shows that the
    optimal policy stops wherever d pi(1) >= f'pi.
    """

    def cases() -> Iterator[Case]:
        for model in drawn(40 if thorough else 6, 2):
            reach = stopping_rule(model).stop_intervals[0]
            sure = factor * model.d / (model.d + model.f[1])
            yield reach.lower == 0 and reach.upper >= sure, {"model": model, "stops on": reach}

    return survey(cases(), "seeded models, which stop wherever d pi(1) >= f'pi")


def small_chance(thorough: bool, constant: int, f: str) -> Verdict:
    """The solver bounds both costs at two fixed beliefs.

    Just inside a cascade, any chance of a change lets learning start again. There, one policy
    hears a single decision, stops after the first kind and never stops after the second. Its cost
    is an upper bound on the optimal cost, and stays well below the cost with no change.
    """
    chances = [Fraction(1, 10**k) for k in range(3, 8 if thorough else 6)]
    cases = (
        (-constant <= slope.lower and slope.upper <= constant, {"p": p, "eps": eps, "ratio": slope})
        for p in (Fraction(7, 10), Fraction(9, 10))
        for eps, slope in small_change(SINGLE, (1 - p, p), chances).slopes.items()
    )
    scope = (
        f"the difference is at most {constant} eps at p = 0.7 and 0.9, for each power of ten from "
        f"eps = {chances[0]} to {chances[-1]}"
    )
    return together(survey(cases, scope), not_uniformly_close(f))


def myopic(thorough: bool, condition: str) -> Verdict:
    """Under the condition, both problems have the threshold at which C'pi changes sign."""

    def cases() -> Iterator[Case]:
        for model in (SINGLE.changed(c=[[0, 50], [1, 0]]), *drawn(100 if thorough else 15, 2)):
            found, edge = policy_conditions(model), model.C[0] / (model.C[0] - model.C[1])
            if not found[condition]:
                continue
            for classical in (False, True):
                brackets = [t.bracket for t in stopping_rule(model, classical=classical).thresholds]
                holds = len(brackets) == 1 and brackets[0].lower <= edge <= brackets[0].upper
                yield holds, {"model": model, "myopic threshold": edge, "found": brackets}

    return survey(cases(), "the guaranteed thresholds of two-state models that meet the condition")


def no_switching_curve(thorough: bool, near: str) -> Verdict:
    if not all(assumptions(THREE_STATES).values()):
        return Verdict(Evidence.UNDECIDED, "the example does not meet the four assumptions")
    return thresholds(thorough, THREE_STATES, near)


def structure(thorough: bool, factor: int) -> Verdict:
    """The stopping set holds every belief with `factor` d pi(1) >= f'pi."""

    def inclusions(rule: StoppingRule) -> Case:
        model, stops = rule.model, rule.stop_intervals
        delay = factor * model.d
        sure, end = delay / (delay + dot(rule.w, model.f[1:])), Fraction(stops[-1].upper)
        inside = dot(model.C, (1 - end, *(end * x for x in rule.w))) >= 0
        return stops[0].upper >= sure and inside, {"model": model, "stops on": stops}

    def cases() -> Iterator[Case]:
        rng = random.Random(0)
        for model in (THREE_STATES, SWITCHING, *drawn(30 if thorough else 4, 3)):
            yield reduction(model, rng)
            rule = stopping_rule(model, law(rng, 3))
            yield inclusions(rule)
            if policy_conditions(model)["switching"]:
                yield len(rule.stop_intervals) == 1, {"model": model}

    return survey(cases(), "one ray of beliefs in each of several seeded three-state models")
