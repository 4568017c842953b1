"""The values that a claim is made for, as the user stated them.

Some letters have a default kind and a default lower end. The lower end stays only while the user
says nothing about it: `t <= 9` keeps t >= 0, while `t >= -3`, `t < 0` and `t real` replace it.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq

from ...theory.errors import InputError
from ...theory.exact.precision import working_precision
from ...theory.exact.syntax import Call, Name, Node, Number, Power, Product, Sum
from .arithmetic import Undefined, Unsure
from .evaluator import holds, sides
from .grammar import Relation
from .vocabulary import Vocabulary

MAX_VARIABLES = 8
_WHOLE_FROM = {"t": 0, "d": 0, "i": 0, "j": 0, "m": 0, "n": 1}
_STEPS = [fmpq(1, 10**30), fmpq(1, 2), *map(fmpq, (1, 2, 3, 10, 1000, 10**30))]


@dataclass(frozen=True)
class Variable:
    name: str
    is_whole: bool
    default: Relation | None
    """Its default lower end, unless it has none or the user has replaced it."""


@dataclass(frozen=True)
class Domain:
    vocabulary: Vocabulary
    variables: dict[str, Variable]
    assumptions: list[Relation]
    definitions: dict[str, Relation]
    """The assumptions that give one variable as a formula, which is then their right side."""

    @classmethod
    def stated(
        cls,
        vocabulary: Vocabulary,
        names: list[str],
        kinds: dict[str, bool],
        assumptions: list[Relation],
        limit: str | None,
    ) -> "Domain":
        """`kinds` says whether a name is whole, and `limit` is the one that tends to infinity."""
        if sum(name.isidentifier() for name in names) > MAX_VARIABLES:
            raise InputError(f"a claim may have at most {MAX_VARIABLES} variables")
        whole, defaults = {}, {}
        for name in sorted(names):
            whole[name], default = _defaults(name, kinds.get(name), vocabulary)
            if default and not any(
                _reaches_below(assumption, default, whole[name], vocabulary)
                for assumption in assumptions
            ):
                defaults[name] = default
        _drop_those_bounded_by_others(defaults, assumptions, vocabulary)
        variables = {name: Variable(name, whole[name], defaults.get(name)) for name in whole}
        return cls(vocabulary, variables, assumptions, _definitions(assumptions, vocabulary, limit))

    @property
    def conditions(self) -> list[Relation]:
        """The default ends that remain, and then the assumptions."""
        defaults = [variable.default for variable in self.variables.values() if variable.default]
        return [*defaults, *self.assumptions]

    @property
    def has_channel_parameters(self) -> bool:
        return any(name in self.variables for name in self.vocabulary.model.channel_symbols)

    @property
    def typed(self) -> list[Relation]:
        """The assumptions, without the one that moves a limit to infinity."""
        return [a for a in self.assumptions if all(name.isidentifier() for name in a.names)]

    def describe(self, name: str) -> str:
        """Its kind and range, in words that can follow "x is"."""
        variable = self.variables[name]
        ends = [f"{variable.default} (by default)"] if variable.default else []
        ends += [str(assumption) for assumption in self.typed if name in assumption.names]
        if not ends:
            return "any integer" if variable.is_whole else "any real number"
        kind = "an integer" if variable.is_whole else "a real number"
        return f"{kind} with {' and '.join(ends)}"


def _defaults(
    name: str, is_whole: bool | None, vocabulary: Vocabulary
) -> tuple[bool, Relation | None]:
    """Whether it is whole, and its default lower end. A stated kind replaces both defaults."""

    def from_below(sign: str, least: int) -> Relation:
        return Relation(Name(name, ()), sign, Number(str(least), (), Fraction(least)))

    model = vocabulary.model
    if model.parameter and name == model.parameter.name:
        if is_whole is False:
            raise InputError(f"{name} cannot be real, since {model.graph} needs a whole number")
        return True, from_below(">=", model.least_parameter)
    if is_whole is not None or name in model.channel_symbols:
        return bool(is_whole), None
    if name in _WHOLE_FROM:
        return True, from_below(">=", _WHOLE_FROM[name])
    return False, from_below(">", 0) if name == "z" else None


def _reaches_below(
    assumption: Relation, default: Relation, is_whole: bool, vocabulary: Vocabulary
) -> bool:
    """Whether the assumption shows that the user thinks of values below the default end."""
    name, formulas = default.left.text, (assumption.left, assumption.right)
    nodes = [node for formula in formulas for node in formula.walk()]
    sizes = [node for node in nodes if isinstance(node, Call) and node.function == "abs"]
    if any(vocabulary.variables([size]) == [name] for size in sizes):
        return True
    if vocabulary.variables(formulas) != [name]:
        return False
    if any(bounded == name and name not in end.names for bounded, end in _lower_bounds(assumption)):
        return True

    def is_met(value: fmpq) -> bool | None:
        with suppress(Undefined, Unsure), working_precision(128):
            left, right = sides(assumption, vocabulary, {name: value})
            return holds(left, assumption.sign, right)

    end = fmpq(int(default.right.text))
    typed = [fmpq(n.value.numerator, n.value.denominator) for n in nodes if isinstance(n, Number)]
    probes = [end, *typed, *(-x for x in typed), *(end + s * x for x in _STEPS for s in (1, -1))]
    probes = [x for x in probes if x.q == 1 or not is_whole]
    below = [x for x in probes if not holds(x, default.sign, end)]
    above = [x for x in probes if x > end]
    return any(is_met(x) is False for x in below) or all(is_met(x) is False for x in above)


def _drop_those_bounded_by_others(
    defaults: dict[str, Relation], assumptions: list[Relation], vocabulary: Vocabulary
) -> None:
    """`-n <= m` replaces the default of m, while `m <= n` only puts two letters in order."""
    bounds = [pair for assumption in assumptions for pair in _lower_bounds(assumption)]
    alone = [
        (side.text, bound)
        for assumption in assumptions
        for side, bound in _larger_sides(assumption)
    ]

    def is_never_negative(node: Node, seen: frozenset[str]) -> bool:
        if vocabulary.is_variable(node):
            own = [bound for name, bound in alone if name == node.text and name not in seen]
            more = seen | {node.text}
            return node.text in defaults or any(is_never_negative(bound, more) for bound in own)
        if (function := vocabulary.function(node)) and function.is_never_negative:
            return True
        if isinstance(node, Sum) and any(node.subtracted):
            return False
        if isinstance(node, Call) and node.function not in ("floor", "ceil", "min", "max"):
            return False
        parts = node.parts[:1] if isinstance(node, Power) else node.parts
        return all(is_never_negative(part, seen) for part in parts)

    for _ in range(len(defaults)):  # Dropping one default can let another bound be negative.
        for name, bound in bounds:
            if not is_never_negative(bound, frozenset()):
                defaults.pop(name, None)
    for assumption in assumptions:  # Nobody would assume m + n >= 0 if both were at least 0.
        names = [name for name, bound in _lower_bounds(assumption) if bound.text == "0"]
        if assumption.sign != "=" and all(name in defaults for name in names):
            for name in names:
                del defaults[name]


def _larger_sides(assumption: Relation) -> Iterator[tuple[Node, Node]]:
    """The larger side with the other. Of an equation, that is the name which it gives a value."""
    left, sign, right = assumption
    if ">" in sign or (sign == "=" and isinstance(left, Name)):
        yield left, right
    elif "<" in sign or (sign == "=" and isinstance(right, Name)):
        yield right, left


def _lower_bounds(assumption: Relation) -> Iterator[tuple[str, Node]]:
    """Each name that the larger side adds or multiplies, with the smaller side."""

    def rising(node: Node) -> list[str]:
        if isinstance(node, Sum | Product):
            inverted = node.subtracted if isinstance(node, Sum) else node.divides
            kept = [part for part, inverts in zip(node.parts, inverted, strict=True) if not inverts]
            return list(dict.fromkeys(name for part in kept for name in rising(part)))
        return [node.text] if isinstance(node, Name) else []

    for side, bound in _larger_sides(assumption):
        is_ordering = isinstance(side, Sum) and any(side.subtracted) and len(side.names) > 1
        yield from ((name, bound) for name in ([] if is_ordering else rising(side)))


def _definitions(
    assumptions: list[Relation], vocabulary: Vocabulary, limit: str | None
) -> dict[str, Relation]:
    found: dict[str, Relation] = {}

    def depends_on(formula: Node, name: str) -> bool:
        return any(
            other == name or (other in found and depends_on(found[other].right, name))
            for other in vocabulary.variables([formula])
        )

    for left, sign, right in assumptions:
        for target, formula in ((left, right), (right, left)):
            name = target.text
            is_free = vocabulary.is_variable(target) and name != limit and name not in found
            if sign == "=" and is_free and not depends_on(formula, name):
                found[name] = Relation(target, "=", formula)
                break
    return found
