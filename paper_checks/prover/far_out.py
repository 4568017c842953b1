"""The evaluator's attempt to break a limit. It uses nothing of the prover's.

No finite value can refute a limit, so this only casts doubt on a proof. It climbs a ladder of
values and measures how far the sides miss the relation. There is doubt if the miss has plainly
settled on a wrong value, or grows steadily.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any

from flint import arb, fmpq

from ...theory.exact.precision import working_precision
from ...theory.exact.syntax import Call, Name, Node, Power, Product, Sum
from ..language import arithmetic
from ..language.arithmetic import Undefined, Unsure, Value, ball, two_to_the
from ..language.claim import Claim
from ..language.evaluator import evaluate, holds
from ..language.grammar import ASYMPTOTIC, Bound, Relation, order_terms
from .challenge import admitted, most_bits
from .probes import Point, probes

_FAR = [2**7, 2**8, 2**9, 2**16, 2**64, 2**128, 2**256]
_NEAR = [3, 5, 7, 9]
"""The variable takes 2 to each of these powers. The near ones are for sums and integrals."""
_BITS, _SETTINGS = 128, 3
_BOUNDED = ("O", "Theta", "Omega")


def failure(claim: Claim, relation: Relation) -> Point | None:
    """Values of the other variables at which the relation seems to fail in the limit."""
    assert claim.limit is not None
    if _has_an_extreme_constant(claim):
        return None  # The limit may set in beyond the ladder.
    is_near = any(function.binds_a_variable for function in claim.functions)
    settings = probes(claim.domain, fixing={claim.limit: two_to_the(_FAR[0])}, simple=True)
    tried = 0
    for setting in islice(settings, 10 * _SETTINGS):
        # Of several O-terms, any one may make up the difference.
        doubts = []
        for term in order_terms(relation.right) or [None]:
            misses = dict(_misses(claim, relation, term, setting, is_near=is_near))
            may_stay = (term.function if term else relation.sign) in _BOUNDED
            is_wrong = _drifts if is_near else _has_settled
            doubts.append(len(misses) >= 3 and is_wrong(misses, may_stay=may_stay))
            tried += bool(misses)
        if all(doubts):
            return {name: value for name, value in setting.items() if name != claim.limit}
        if tried >= (1 if is_near else _SETTINGS):
            break
    return None


def _misses(
    claim: Claim, relation: Relation, term: Call | None, setting: Point, *, is_near: bool
) -> Iterator[tuple[int, arb]]:
    """At each rung that can be computed."""
    for exponent in _NEAR if is_near else _FAR:
        bits = min(_BITS + 3 * min(exponent, 512), most_bits(claim))
        with suppress(Undefined, Unsure), working_precision(bits):
            values = admitted(claim, setting | {str(claim.limit): two_to_the(exponent)})
            miss = _Rung(claim, values).miss(relation, term)
            if miss.is_exact() or miss.rel_accuracy_bits() > (10 if is_near else 60):
                yield exponent, miss


class _Rung:
    def __init__(self, claim: Claim, values: Point) -> None:
        self.vocabulary = claim.vocabulary
        self.values: dict[Any, Value] = dict(values)

    def at(self, node: Node) -> Value:
        return evaluate(node, self.vocabulary, self.values, may_estimate=True)

    def miss(self, relation: Relation, term: Call | None) -> arb:
        """It is 0 or tends to 0 if the claim is true. For O, Theta and Omega it is bounded."""
        for side, full in ((relation.left, ("O", *_BOUNDED)), (relation.right, ("Theta", "Omega"))):
            for other in order_terms(side):
                is_full = other.function in full or other.function == "omega"
                self.values[other] = self.at(other.parts[0]) if is_full else fmpq(0)
        left = self.at(relation.left)
        if term is None:
            return _miss(relation.sign, left, self.at(relation.right))
        if relation.sign != "=":
            with suppress(Undefined):
                if holds(left, relation.sign, self.at(relation.right)):
                    return arb(0)
            if term.function not in ("O", "o"):
                raise Unsure
        needed = self._solved_for(term, relation.right, left)
        return _miss(term.function, needed, self.at(term.parts[0]))

    def _solved_for(self, term: Call, node: Node, value: Value) -> Value:
        """The value that the term needs for the node to have this value."""
        if node is term:
            return value
        index = next(i for i, part in enumerate(node.parts) if term in part.walk())
        others = [(i, self.at(part)) for i, part in enumerate(node.parts) if i != index]
        if isinstance(node, Sum):
            for i, other in others:
                value = arithmetic.add(value, other if node.subtracted[i] else -other)
            value = -value if node.subtracted[index] else value
        elif isinstance(node, Product):
            for i, other in others:
                value = (arithmetic.multiply if node.divides[i] else arithmetic.divide)(
                    value, other
                )
            value = arithmetic.divide(fmpq(1), value) if node.divides[index] else value
        elif isinstance(node, Power) and index == 0:
            value = arithmetic.power(value, arithmetic.divide(fmpq(1), others[0][1]))
        elif isinstance(node, Power):
            value = ball(value).log() / ball(others[0][1]).log()
        elif (
            isinstance(node, Call) and not others and node.function in ("exp", "log", "ln", "sqrt")
        ):
            inverse = {"exp": arb.log, "sqrt": lambda x: x * x}.get(node.function, arb.exp)
            value = inverse(ball(value))
        else:
            raise Unsure
        return self._solved_for(term, node.parts[index], value)


def _miss(sign: str, left: Value, right: Value) -> arb:
    if sign == "->" and isinstance(right, float):
        if arithmetic.sign(left) != arithmetic.sign(right):
            return arb.pos_inf()
        sign, left, right = "o", fmpq(1), left
    elif sign == "->":
        sign, left, right = "o", arithmetic.add(left, -right), fmpq(1)
    elif sign in ("Omega", "omega"):
        sign, left, right = "O", right, left
    if sign not in ASYMPTOTIC:
        if holds(left, sign, right):
            return arb(0)
        if math.inf in (abs(left), abs(right)) or arithmetic.order(left, right) == 0:
            return arb.pos_inf()
        return abs(ball(left) - ball(right)) / abs(ball(left)).min(abs(ball(right)))
    ratio = arithmetic.divide(left, right)
    if isinstance(ratio, float) or (sign == "Theta" and arithmetic.sign(ratio) == 0):
        return arb.pos_inf()
    size = abs(ball(ratio))
    return abs(ball(ratio) - 1) if sign == "~" else size.max(1 / size) if sign == "Theta" else size


def _has_settled(ladder: dict[int, arb], *, may_stay: bool) -> bool:
    """It is infinite, or has converged, or grows as a steady power of log n, of n or of exp(n)."""
    sizes, misses = [arb(exponent) for exponent in ladder][-3:], list(ladder.values())[-3:]
    if all(miss == math.inf for miss in misses):
        return True
    if misses[0] > 3 and misses[-1] > 10**6:
        logs = [miss.log() for miss in misses]
        scales = (([x.log() for x in sizes], logs), (sizes, logs), (sizes, [y.log() for y in logs]))
        for xs, ys in scales:
            first, second = ((ys[k + 1] - ys[k]) / (xs[k + 1] - xs[k]) for k in (0, 1))
            if first > 0 and abs(second / first - 1) < 0.02:
                return True
    return not may_stay and all(abs(b - a) < b / 10**15 for a, b in pairwise(misses))


def _drifts(ladder: dict[int, arb], *, may_stay: bool) -> bool:
    """On the near ladder: it grows as a steady power, or closes in on a value other than 0."""
    *_, a, b, c = ladder.values()
    if c > 3 * b and abs(c * a / (b * b) - 1) < 0.1:
        return True
    return not may_stay and abs(c - b) < c / 50 and abs(c - b) < abs(b - a) * 0.55


def _has_an_extreme_constant(claim: Claim) -> bool:
    def is_extreme(node: Node) -> bool:
        if any(isinstance(part, Name | Bound) for part in node.walk()) or order_terms(node):
            return any(map(is_extreme, node.parts))
        with suppress(Undefined, Unsure), working_precision(_BITS):
            size = abs(ball(evaluate(node, claim.vocabulary, {})))
            return size > 10**6 or 0 < size < 1e-2 or 0 < abs(size - 1) < 1e-2
        return False

    return any(is_extreme(side) for each in claim.relations for side in (each.left, each.right))
