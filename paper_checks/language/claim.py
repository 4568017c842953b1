"""A claim as it was typed, with its domain. The prover and the evaluator both start from this."""

from dataclasses import dataclass

from ...theory.errors import InputError, unknown
from ...theory.exact.syntax import MAX_LENGTH, Node
from ..symbolic.model import Model
from .domain import Domain
from .functions import ClaimFunction
from .grammar import ASYMPTOTIC, ClaimParser, Relation
from .vocabulary import FUNCTIONS, Vocabulary


@dataclass(frozen=True)
class Claim:
    relations: list[Relation]
    domain: Domain
    limit: str | None
    """The variable that tends to infinity, if one does."""

    @property
    def vocabulary(self) -> Vocabulary:
        return self.domain.vocabulary

    @property
    def nodes(self) -> list[Node]:
        """Every part of every formula, in the claim and in its assumptions."""
        formulas = _formulas([*self.relations, *self.domain.assumptions])
        return [node for formula in formulas for node in formula.walk()]

    @property
    def functions(self) -> list[ClaimFunction]:
        return list(dict.fromkeys(filter(None, map(self.vocabulary.function, self.nodes))))

    @property
    def fixed(self) -> dict[str, int]:
        """The letters in it that the topology gave a value."""
        sizes = {node.text: self.vocabulary.fixed(node.text) for node in self.nodes}
        return {name: size for name, size in sizes.items() if size}


def read(text: str, model: Model, limit: str | None, assume: str) -> Claim:
    if not isinstance(text, str) or not isinstance(assume, str):
        raise InputError("a claim and its assumptions must be text")
    if len(text) + len(assume) > MAX_LENGTH:
        raise InputError(f"a claim may have at most {MAX_LENGTH:,} characters")
    arities = {name: function.arity for name, function in FUNCTIONS.items()}
    relations = ClaimParser(text, arities).claim()
    kinds, assumptions = ClaimParser(assume, arities).assumptions()
    assumed = {name for assumption in assumptions for name in assumption.names}
    limit = None if limit is None else str(limit).strip()
    vocabulary = Vocabulary(model, kinds, assumed)

    names = vocabulary.variables(_formulas([*relations, *assumptions]))
    for name in names:
        vocabulary.refuse_if_misspelt(name)
    if any(name in model.channel_symbols for name in names):
        # The channel is valid or not by all its parameters together.
        names = list(dict.fromkeys([*names, *model.channel_symbols]))
    if unused := set(kinds) - set(names):
        raise unknown("variable", min(unused), names or ["none"])

    signs = {relation.sign for relation in relations}
    if limit is None and signs & set(ASYMPTOTIC):
        raise InputError("say which variable tends to infinity, as in --as n")
    if limit is not None and "!=" in signs:
        raise InputError("a claim with --as cannot use !=; use < or >")
    if limit is not None and limit not in names:
        raise unknown("variable for --as", limit, sorted(names) or ["none"])
    return Claim(relations, Domain.stated(vocabulary, names, kinds, assumptions, limit), limit)


def _formulas(relations: list[Relation]) -> list[Node]:
    return [side for relation in relations for side in (relation.left, relation.right)]
