"""The evaluator's attempts to break a claim as it was typed. They use nothing of the prover's."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, pairwise

from flint import arb, fmpq

from ...theory.exact.precision import working_precision
from ..language import arithmetic
from ..language.arithmetic import Undefined, Unsure, Value, ball, two_to_the
from ..language.claim import Claim
from ..language.evaluator import evaluate, holds, sides
from ..language.functions import Place
from ..language.grammar import ASYMPTOTIC, Relation
from ..language.quantities import channel_value
from ..symbolic.witness import both_sides, shown
from .probes import Point, probes, with_definitions

_BITS, _MORE_BITS, _COSTLY_BITS = 128, 5000, 256
_LADDER = [2**6, 2**7, 2**8, 2**9, 2**10, 2**16, 2**32, 2**64, 2**128, 2**256]
"""The limit's variable takes 2 to each of these powers."""
_SETTINGS_IN_A_LIMIT = 4


def counterexample(claim: Claim, relation: Relation, points: int) -> Point | None:
    """A point of the domain at which the relation certainly fails."""
    for point in islice(probes(claim.domain), points):
        with suppress(Undefined):
            if truth_at(claim, relation, point) is False:
                return point
    return None


def truth_at(claim: Claim, relation: Relation, point: Point) -> bool | None:
    """None if the balls cannot tell. Raises Undefined if the point is not admissible."""
    for bits in (_BITS, _most_bits(claim)):
        with suppress(Unsure), working_precision(bits):
            left, right = _admissible_sides(claim, relation, point)
            return holds(left, relation.sign, right)
    return None


def witness(
    claim: Claim, relation: Relation, point: Point
) -> tuple[dict[str, str], dict[str, str]]:
    """The variables' values and the two sides, for a reader."""
    is_costly = _most_bits(claim) == _COSTLY_BITS

    def printed(name: str, digits: int = 10) -> str:
        def value() -> Value:
            left, right = _admissible_sides(claim, relation, point)
            named = {"left side": left, "right side": right}
            if name == "left - right":
                return arithmetic.add(left, -right)
            return (with_definitions(claim.domain, point) | named)[name]

        def enclosure() -> arb:
            try:
                return ball(value())
            except Unsure:
                return arb.nan()

        with working_precision(_most_bits(claim)):
            found = value()
        if isinstance(found, float) or (isinstance(found, fmpq) and found.height_bits() < 80):
            return str(found)
        return shown(enclosure, digits, is_costly=is_costly)

    values = {
        name: _exactly(point[name]) if name in point else printed(name)
        for name in claim.domain.variables
    }
    names = ("left side", "right side", "left - right")
    if any(printed(name).endswith("inf") for name in names[:2]):
        return values, {name: printed(name) for name in names[:2]}
    return values, both_sides(*(partial(printed, name) for name in names))


def failure_far_out(claim: Claim, relation: Relation) -> Point | None:
    """Values of the other variables at which a limit has plainly settled on the wrong side.

    No finite value can refute a limit, so this only casts doubt on a proof.
    """
    assert claim.limit is not None
    if _has_an_extreme_constant(claim):
        return None  # The limit may set in beyond the ladder.
    settings = probes(claim.domain, fixing={claim.limit: two_to_the(_LADDER[0])}, simple=True)
    tried = 0
    for setting in islice(settings, 10 * _SETTINGS_IN_A_LIMIT):
        misses = list(_misses(claim, relation, setting))
        if len(misses) >= 3 and _has_settled_wrongly(relation.sign, misses[-3:]):
            return {name: value for name, value in setting.items() if name != claim.limit}
        if misses and (tried := tried + 1) == _SETTINGS_IN_A_LIMIT:
            break
    return None


def _misses(claim: Claim, relation: Relation, setting: Point) -> Iterator[arb]:
    """At each rung that can be computed, how far the sides are from the relation."""
    for exponent in _LADDER:
        bits = min(_BITS + 3 * min(exponent, 1024), _most_bits(claim))
        with suppress(Undefined, Unsure), working_precision(bits):
            point = setting | {str(claim.limit): two_to_the(exponent)}
            miss = _miss(relation.sign, *_admissible_sides(claim, relation, point))
            if miss.is_exact() or miss.rel_accuracy_bits() > 60:
                yield miss


def _miss(sign: str, left: Value, right: Value) -> arb:
    """It is 0 or tends to 0 if the claim is true. For O and Theta it need only be bounded."""
    if sign not in ASYMPTOTIC:
        if holds(left, sign, right):
            return arb(0)
        if (
            isinstance(left, float)
            or isinstance(right, float)
            or arithmetic.order(left, right) == 0
        ):
            return arb.pos_inf()
        return abs(ball(left) - ball(right)) / abs(ball(left)).min(abs(ball(right)))
    ratio = arithmetic.divide(left, right)
    if isinstance(ratio, float) or (sign == "Theta" and arithmetic.sign(ratio) == 0):
        return arb.pos_inf()
    size = abs(ball(ratio))
    return abs(ball(ratio) - 1) if sign == "~" else size.max(1 / size) if sign == "Theta" else size


def _has_settled_wrongly(sign: str, misses: list[arb]) -> bool:
    if all(miss == math.inf for miss in misses):
        return True
    steps = list(pairwise(misses))
    if misses[-1] > 10**6 and all(after > 2**20 * before for before, after in steps):
        return True
    has_converged = all(abs(after - before) < after / 10**15 for before, after in steps)
    return has_converged and sign not in ("O", "Theta")


def _has_an_extreme_constant(claim: Claim) -> bool:
    for node in claim.nodes:
        if not claim.vocabulary.variables([node]):
            with suppress(Undefined, Unsure), working_precision(_BITS):
                size = abs(ball(evaluate(node, claim.vocabulary, {})))
                if size > 10**6 or 0 < size < 1e-2 or 0 < abs(size - 1) < 1e-2:
                    return True
    return False


def _admissible_sides(claim: Claim, relation: Relation, point: Point) -> tuple[Value, Value]:
    """Raises Undefined outside the domain, and wherever any part of the claim is undefined."""
    domain, vocabulary = claim.domain, claim.vocabulary
    values = with_definitions(domain, point)
    for name, variable in domain.variables.items():
        arithmetic.need(not isinstance(values[name], float))
        arithmetic.need(not variable.is_whole or arithmetic.is_whole(values[name]))
    defining = [{left, right} for left, _, right in domain.definitions.values()]
    for condition in domain.conditions:
        if {condition.left, condition.right} not in defining:
            left, right = sides(condition, vocabulary, values)
            arithmetic.need(holds(left, condition.sign, right))
    if domain.has_channel_parameters:
        place = Place(vocabulary.model, values)
        for left, sign, right in vocabulary.model.channel_conditions:
            arithmetic.need(holds(channel_value(left, place), sign, channel_value(right, place)))
    return {other: sides(other, vocabulary, values) for other in claim.relations}[relation]


def _most_bits(claim: Claim) -> int:
    return _COSTLY_BITS if any(function.is_costly for function in claim.functions) else _MORE_BITS


def _exactly(x: Value) -> str:
    """A probe's value. The far ones are powers of 2."""
    if isinstance(x, fmpq) and (x.height_bits() < 1000 or not arb(x).is_exact()):
        return str(x)
    mantissa, exponent = ball(x).man_exp()
    size = abs(int(exponent))
    if abs(mantissa) != 1:
        return str(x)
    written = f"2^{size.bit_length() - 1}" if size.bit_count() == 1 else str(size)
    return f"{'-' if mantissa < 0 else ''}2^({'-' if exponent < 0 else ''}{written})"
