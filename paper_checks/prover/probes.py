"""The points at which the evaluator tries a claim. They come from the domain as it was typed.

Each variable takes simple values, values at and beside each end that is stated for it, and values
that are far out. Whether a point is admissible is decided later, from the same typed assumptions.
"""

import random
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeAlias

from flint import arb, fmpq

from ...theory.exact.precision import working_precision
from ...theory.exact.syntax import Node
from ..language.arithmetic import Undefined, Unsure, Value, two_to_the
from ..language.domain import Domain
from ..language.evaluator import evaluate

Point: TypeAlias = dict[str, Value]
"""Exact values of the variables that no assumption defines."""

_SIMPLE = [
    fmpq(p, q) for p, q in ((1, 1), (2, 1), (1, 2), (3, 1), (5, 1), (7, 4), (1, 10), (10, 1))
]
_NEAR = [fmpq(0), fmpq(1), fmpq(1, 2), fmpq(2), fmpq(1, 1000), fmpq(1, 10**12), fmpq(7)]
_LARGE = [fmpq(x) for x in (31, 32, 101, 1000, 10**6 + 1, 10**20, 10**100 + 1)]
_FAR_EXPONENTS = [1024, 2**16, 2**64, 2**256, 2**1024]


def probes(domain: Domain, *, fixing: Point | None = None, simple: bool = False) -> Iterator[Point]:
    """Without end, unless there is at most one variable. The same domain gives the same points."""
    fixing = fixing or {}
    names = [x for x in domain.variables if x not in domain.definitions and x not in fixing]
    if len(names) <= 1:
        columns = ([{x: v} for v in _values(domain, x, fixing, simple)] for x in names)
        yield from (fixing | point for point in next(columns, [{}]))
        return
    rng = random.Random(0)
    while True:
        point = dict(fixing)
        for name in rng.sample(names, len(names)):
            values = _values(domain, name, point, simple)
            # The first values are the likeliest to matter, and the cheapest.
            point[name] = values[int(len(values) * rng.random() ** 2)] if values else fmpq(0)
        yield point


def with_definitions(domain: Domain, point: Point) -> Point:
    """The point with the defined variables too, at the working precision."""
    values = dict(point)

    def define(name: str) -> None:
        if name not in values and name in domain.definitions:
            formula = domain.definitions[name].right
            for other in domain.vocabulary.variables([formula]):
                define(other)
            values[name] = evaluate(formula, domain.vocabulary, values)

    for name in domain.definitions:
        define(name)
    return values


def _values(domain: Domain, name: str, known: Point, simple: bool) -> list[Value]:
    is_whole = domain.variables[name].is_whole
    lows, highs, marks = _ends(domain, name, known)
    found: list[fmpq] = []
    steps = _NEAR[:4] if simple else _NEAR
    for step in steps:
        found += [end + side * step for end in (*lows, *highs, *marks) for side in (1, -1)]
    for share in (fmpq(1, 2), fmpq(1, 3), fmpq(9, 10), fmpq(1, 10)):
        found += [low + share * (high - low) for low in lows for high in highs]
    found += [fmpq(0), *(side * x for x in _SIMPLE for side in (1, -1))]
    if not simple:
        found += [start + side * x for x in _LARGE for start in lows or [0] for side in (1, -1)]
        found += [side / x for x in _LARGE for side in (1, -1)]
    if is_whole:
        found = [fmpq(rounded) for x in found for rounded in (x.floor(), x.ceil())]
    values = [*dict.fromkeys(found), *([] if simple else _far_values(is_whole))]
    return [x for x in values if all(low <= x for low in lows) and all(x <= high for high in highs)]


def _far_values(is_whole: bool) -> list[Any]:
    exponents = _FAR_EXPONENTS if is_whole else [s * k for k in _FAR_EXPONENTS for s in (1, -1)]
    return [x for k in exponents for x in (two_to_the(k), -two_to_the(k))]


def _ends(domain: Domain, name: str, known: Point) -> tuple[list[fmpq], list[fmpq], list[fmpq]]:
    """Its stated lower and upper ends, and the other numbers that it is compared with."""
    lows, highs, marks = [], [], []
    for left, sign, right in domain.conditions:
        for own, other, from_below in ((left, right, ">" in sign), (right, left, "<" in sign)):
            if name not in own.names or (end := _number(other, domain, known)) is None:
                continue
            if own.text != name or sign in ("=", "!="):
                marks.append(end)
            else:
                (lows if from_below else highs).append(end)
    return lows, highs, marks


def _number(formula: Node, domain: Domain, known: Point) -> fmpq | None:
    """Its value, or a fraction close to it, if the variables in it are known."""
    if any(name not in known for name in domain.vocabulary.variables([formula])):
        return None
    with suppress(Undefined, Unsure), working_precision(64):
        value = evaluate(formula, domain.vocabulary, known)
        if isinstance(value, arb) and abs(value.mid().man_exp()[1]) < 100_000:
            return value.mid().fmpq()
        if isinstance(value, fmpq):
            return value
    return None
