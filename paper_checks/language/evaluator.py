"""A formula as it was typed, at one point, in exact or ball arithmetic.

It walks the parser's tree. It shares nothing else with the prover, and never simplifies.
"""

from collections.abc import Mapping
from typing import Any

from flint import arb, fmpq

from ...theory import InputError, Undecided
from ...theory.exact.syntax import Node, Number, Power, Product, Sum
from . import arithmetic
from .arithmetic import Unsure, Value
from .functions import Place
from .grammar import Bound, Relation
from .vocabulary import Vocabulary

_ORDERS_THAT_HOLD = {"<": {-1}, "<=": {-1, 0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


def evaluate(
    node: Node, vocabulary: Vocabulary, values: Mapping[Any, Value], *, may_estimate: bool = False
) -> Value:
    """At the working precision. Raises Undefined or Unsure where it has no answer."""

    def inner(part: Node, more: Mapping[Any, Value] | None = None) -> Value:
        known = {**values, **more} if more else values
        return evaluate(part, vocabulary, known, may_estimate=may_estimate)

    if node in values:
        return values[node]
    function = vocabulary.function(node)
    parts: list[Any]
    if function and function.binds_a_variable:
        body, variable, *ends = node.parts
        parts = [
            lambda x: inner(body, {(Bound, variable.text): x}),
            variable.text,
            *map(inner, ends),
        ]
    else:
        parts = [inner(part) for part in node.parts]
    result: Value
    if isinstance(node, Number):
        result = fmpq(node.value.numerator, node.value.denominator)
    elif isinstance(node, Sum):
        result = fmpq(0)
        for term, subtracted in zip(parts, node.subtracted, strict=True):
            result = arithmetic.add(result, -term if subtracted else term)
    elif isinstance(node, Product):
        result = fmpq(1)
        for factor, divides in zip(parts, node.divides, strict=True):
            result = (arithmetic.divide if divides else arithmetic.multiply)(result, factor)
    elif isinstance(node, Power):
        result = arithmetic.power(*parts)
    elif isinstance(node, Bound):
        result = values[Bound, node.text]
    elif function:
        if not function.takes_infinity and any(isinstance(part, float) for part in parts):
            raise Unsure
        try:
            result = function.value(Place(vocabulary.model, values, may_estimate), *parts)
        except (InputError, Undecided):  # The point is past what the toolkit can compute.
            raise Unsure from None
    elif size := vocabulary.fixed(node.text):
        result = fmpq(size)
    else:
        result = values[node.text]
    if isinstance(result, arb) and not result.is_finite():
        raise Unsure
    return result


def sides(
    relation: Relation, vocabulary: Vocabulary, values: Mapping[str, Value]
) -> tuple[Value, Value]:
    return evaluate(relation.left, vocabulary, values), evaluate(relation.right, vocabulary, values)


def holds(left: Value, sign: str, right: Value) -> bool:
    return arithmetic.order(left, right) in _ORDERS_THAT_HOLD[sign]
