"""A claim as it was typed, with its domain. The prover and the evaluator both start from this."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from ...theory.errors import InputError, quoted, unknown
from ...theory.exact.syntax import MAX_LENGTH, Name, Node, Number, Product, Sum
from ..symbolic.model import Model
from .domain import Domain
from .functions import ClaimFunction
from .grammar import ASYMPTOTIC, Approach, ClaimParser, Relation, as_typed, order_terms
from .pasted_latex import from_latex, is_latex
from .vocabulary import ARITIES, CONSTANTS, FUNCTIONS, Vocabulary

_ZERO, _ONE = (Number(str(k), (), Fraction(k)) for k in (0, 1))


@dataclass(frozen=True)
class Claim:
    relations: list[Relation]
    domain: Domain
    limit: str | None = None
    """The variable that tends to infinity. For any other limit it is a new one, as 1/(x - a)."""
    approach: Approach | None = None
    """The limit as it was stated, with just the side that this claim is for."""

    @property
    def vocabulary(self) -> Vocabulary:
        return self.domain.vocabulary

    @cached_property
    def nodes(self) -> list[Node]:
        """Every part of every formula, in the claim and in its assumptions."""
        formulas = _formulas([*self.relations, *self.domain.assumptions])
        return [node for formula in formulas for node in formula.walk()]

    @cached_property
    def functions(self) -> list[ClaimFunction]:
        return list(dict.fromkeys(filter(None, map(self.vocabulary.function, self.nodes))))

    @property
    def fixed(self) -> dict[str, int]:
        """The letters in it that the topology gave a value."""
        names = (node.text for node in self.nodes if isinstance(node, Name))
        return {name: size for name in names if (size := self.vocabulary.fixed(name))}

    @property
    def variables(self) -> dict[str, str]:
        """The kind and range of each variable that the user named."""
        named = (name for name in self.domain.variables if name.isidentifier())
        return {name: self.domain.describe(name) for name in named}


def in_words(approach: Approach) -> str:
    variable, point, sides = approach
    if point is None:
        return f"{variable} -> {'inf' if sides == (1,) else '-inf'}"
    side = "" if len(sides) == 2 else "+" if sides[0] > 0 else "-"
    return f"{variable} -> {point.text}{side}"


def read(
    text: str, model: Model, limit: str | None, assume: str, *, is_formula: bool = False
) -> list[Claim]:
    """One claim for each side from which its limit is approached.

    If `is_formula`, the text is a formula alone, and it becomes the left side of a claim.
    """
    if not all(isinstance(part, str) for part in (text, assume, limit or "")):
        raise InputError("a claim, its limit and its assumptions must be text")
    if len(text) + len(assume) + len(limit or "") > MAX_LENGTH:
        raise InputError(f"a claim may have at most {MAX_LENGTH:,} characters")
    has_latex_gamma = re.search(r"\\gamma(?![A-Za-z_])", text)
    (text, named_limit), (assume, _) = _plain(text), _plain(assume)
    if named_limit and limit:
        raise InputError(r"the claim's \lim already names its limit, so leave out --as")
    limit = named_limit or (None if limit is None else _plain(limit)[0])

    letters = re.findall(
        r"\b([A-Za-z]\w*)\b(?!\s*\()", re.sub(r"(?<!\w)[0-9.]+", " ", f"{text}, {assume}, {limit}")
    )
    parser = ClaimParser(text, ARITIES, [*letters, "pi"])
    relations = [Relation(parser.formula(), "=", _ZERO)] if is_formula else parser.claim()
    kinds, assumptions = ClaimParser(assume, ARITIES, letters).assumptions()
    approach = None if limit is None else ClaimParser(limit, ARITIES).approach()
    assumed = {name for assumption in assumptions for name in assumption.names}
    if has_latex_gamma and "gamma" not in {*assumed, *kinds}:
        raise InputError(
            r"\gamma has two readings: for Euler's constant write \mathrm{euler_gamma}, and for "
            'a variable add --assume "gamma real"'
        )
    vocabulary = Vocabulary(model, kinds, assumed)
    names = _variables(vocabulary, [*relations, *assumptions], approach)
    if unused := set(kinds) - set(names):
        raise unknown("variable", min(unused), names or ["none"])
    _check_relations(relations, approach, vocabulary)
    if approach is None:
        return [Claim(relations, Domain.stated(vocabulary, names, kinds, assumptions, None))]
    return [
        _approaching(
            approach._replace(sides=(side,)), relations, vocabulary, names, kinds, assumptions
        )
        for side in approach.sides
    ]


def _plain(text: str) -> tuple[str, str | None]:
    text = as_typed(text)
    return from_latex(text, [*FUNCTIONS, *CONSTANTS]) if is_latex(text) else (text, None)


def _variables(
    vocabulary: Vocabulary, relations: list[Relation], approach: Approach | None
) -> list[str]:
    point = [approach.point] if approach and approach.point else []
    names = vocabulary.variables([*_formulas(relations), *point])
    for name in names:
        vocabulary.refuse_if_misspelt(name)
        if approach and name.endswith(f"_{approach.variable}") and name not in vocabulary.declared:
            raise InputError(
                f"{name} looks like a sequence, but would be a fixed number. Write out its "
                f'formula, such as harmonic({approach.variable}), or add --assume "{name} real"'
            )
    symbols = vocabulary.model.channel_symbols
    if any(name in symbols for name in names):
        # The channel is valid or not by all its parameters together.
        names = list(dict.fromkeys([*names, *symbols]))
    if approach and approach.variable not in names:
        raise unknown("variable for --as", approach.variable, sorted(names) or ["none"])
    return names


def _check_relations(
    relations: list[Relation], approach: Approach | None, vocabulary: Vocabulary
) -> None:
    for left, sign, right in relations:
        if approach is None:
            if sign in ASYMPTOTIC or order_terms(left) or order_terms(right):
                raise InputError("say which variable tends to a limit, as in --as n")
        elif sign == "!=":
            raise InputError("a claim with --as cannot use !=; use < or >")
        elif sign in ASYMPTOTIC and order_terms(right):
            raise InputError(f"an O-term may follow =, < or >, and {quoted(right.text)} does not")
        elif sign == "->" and approach.variable in vocabulary.variables([right]):
            raise InputError(
                f"the limit {quoted(right.text)} depends on {approach.variable}. Write A ~ B if "
                "the ratio tends to 1, or A = B + o(1) if the difference tends to 0"
            )


def _approaching(
    approach: Approach,
    relations: list[Relation],
    vocabulary: Vocabulary,
    names: list[str],
    kinds: dict[str, bool],
    assumptions: list[Relation],
) -> Claim:
    """Any limit becomes one at infinity, by an assumption such as x = a + 1/w."""
    x, point, (side,) = approach
    if point is None and side > 0:
        return Claim(
            relations, Domain.stated(vocabulary, names, kinds, assumptions, x), x, approach
        )
    is_whole = Domain.stated(vocabulary, names, kinds, assumptions, x).variables[x].is_whole
    if point is None:
        w = Name(f"|{x}|", ())
        formula = Sum(f"-{w.text}", (w,), (True,))
    elif x in vocabulary.variables([point]) or kinds.get(x):
        raise InputError(
            f"{x} can tend to {quoted(point.text)} only as a real number, to a fixed one"
        )
    else:
        w, is_whole = Name(f"(1/|{x} - {point.text}|)", ()), False
        step = Product(f"|{x} - {point.text}|", (_ONE, w), (False, True))
        formula = Sum(point.text, (point, step), (False, side < 0))
    definition = Relation(Name(x, ()), "=", formula)
    kinds = kinds | dict.fromkeys((x, w.text), is_whole)
    domain = Domain.stated(vocabulary, [*names, w.text], kinds, [definition, *assumptions], w.text)
    return Claim(relations, domain, w.text, approach)


def _formulas(relations: list[Relation]) -> list[Node]:
    return [side for relation in relations for side in (relation.left, relation.right)]
