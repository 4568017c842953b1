"""The evaluator's attempts to break a claim as it was typed. They use nothing of the prover's."""

from contextlib import suppress
from functools import partial
from itertools import islice

from flint import arb, fmpq

from ...theory.exact.precision import working_precision
from ..language import arithmetic
from ..language.arithmetic import Undefined, Unsure, Value, ball
from ..language.claim import Claim
from ..language.evaluator import evaluate, holds, sides
from ..language.functions import Place
from ..language.grammar import Relation
from ..language.quantities import channel_value
from ..symbolic.digits import both_sides, shown
from .probes import Point, probes, with_definitions

_BITS, _MORE_BITS, _COSTLY_BITS = 128, 5000, 256


def counterexample(
    claim: Claim, relation: Relation, points: int, *, may_estimate: bool
) -> Point | None:
    """A point of the domain at which the relation fails. That is certain, unless `may_estimate`."""
    # Quadrature can miss the narrow peaks that extreme parameters make.
    simple = may_estimate and any(function.binds_a_variable for function in claim.functions)
    for point in islice(probes(claim.domain, simple=simple), points):
        with suppress(Undefined):
            if truth_at(claim, relation, point, may_estimate=may_estimate) is False:
                return point
    return None


def truth_at(
    claim: Claim, relation: Relation, point: Point, *, may_estimate: bool = False
) -> bool | None:
    """None if the balls cannot tell. Raises Undefined if the point is not admissible."""
    for bits in (_BITS, most_bits(claim)):
        with suppress(Unsure), working_precision(bits):
            left, right = _admissible_sides(claim, relation, point, may_estimate=may_estimate)
            return holds(left, relation.sign, right)
    return None


def witness(
    claim: Claim, relation: Relation, point: Point
) -> tuple[dict[str, str], dict[str, str]]:
    """The variables' values and the two sides, for a reader."""
    is_costly = most_bits(claim) == _COSTLY_BITS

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

        with working_precision(most_bits(claim)):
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


def _admissible_sides(
    claim: Claim, relation: Relation, point: Point, *, may_estimate: bool = False
) -> tuple[Value, Value]:
    """Raises Undefined outside the domain, and wherever any part of the claim is undefined."""
    values = admitted(claim, point)
    found = {
        side: evaluate(side, claim.vocabulary, values, may_estimate=may_estimate)
        for other in claim.relations
        for side in (other.left, other.right)
    }
    return found[relation.left], found[relation.right]


def admitted(claim: Claim, point: Point) -> Point:
    """With the variables that assumptions define. Raises Undefined outside the domain."""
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
    return values


def most_bits(claim: Claim) -> int:
    is_costly = any(function.is_costly or function.binds_a_variable for function in claim.functions)
    return _COSTLY_BITS if is_costly else _MORE_BITS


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
