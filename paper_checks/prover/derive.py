"""`derive`: find an expansion, a closed form, a value or a solution, and have `verify` prove it."""

import re
from contextlib import suppress

import sympy as sp

from ...numerics.core.results import any_digits
from ...theory import Channel, Evidence, InputError, Topology, Undecided
from ...theory.errors import quoted, unknown
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..asymptotics.constants import Periodic
from ..asymptotics.series import Unknown
from ..language.claim import Claim, read
from ..language.from_sympy import from_sympy
from ..language.grammar import ClaimParser
from ..language.quantities import ChannelConstant
from ..language.translation import EmptyDomain
from ..language.typeset import latex_formula
from ..language.vocabulary import ARITIES, CONSTANTS, Vocabulary
from ..symbolic.deadline import OutOfTime, deadline
from ..symbolic.model import Model
from ..symbolic.numbers import Floor, Formula
from ..verdict import Verdict
from .answers import Answer, Problem, certified_digits, formula_text, sum_text
from .derivation import Derivation
from .verify import empty_domain, heading, model_of, verify

MAX_TERMS, MAX_DIGITS = 30, 1000
_HOLDS = (Evidence.PROVED, Evidence.SUPPORTED, Evidence.FITTED)


def derive(
    expression: str | sp.Basic,
    *,
    on: Topology | str | None = None,
    channel: Channel | str | None = None,
    as_: str | sp.Symbol | None = None,
    for_: str | sp.Symbol | None = None,
    assume: str | sp.Basic = "",
    terms: Scalar = 3,
    digits: Scalar = 15,
    seconds: Scalar = 20,
) -> Derivation:
    """Find an expansion, a closed form, a certified value, or the solution of an equation.

    Parameters
    ----------
    expression
        A formula in the claim language, or with `for_`, an equation.
    on, channel, assume, seconds
        As in `verify`.
    as_
        The limit in which to expand. Without it, the answer is exact.
    for_
        The variable to solve for.
    terms
        The most terms that an expansion has.
    digits
        The significant digits of a value.

    Returns
    -------
    Derivation
        The answer, with a claim that `verify` has proved. If none is proved, Undecided is raised.

    Examples
    --------
    >>> found = derive("harmonic(n)", as_="n")
    >>> found.formula, found.error
    ('log(n) + euler_gamma + 1/(2*n)', 'n^(-2)')
    """
    allowed = whole_number(seconds, "the seconds", 1, 10**6)
    count = whole_number(terms, "the number of terms", 1, MAX_TERMS)
    precision = whole_number(digits, "the number of digits", 1, MAX_DIGITS)
    model = model_of(on, channel)
    text, limit, assumptions = from_sympy(expression, as_, assume)
    wanted = None if for_ is None else str(for_).strip()
    with any_digits():
        claims = read(text, model, limit, assumptions, is_formula=wanted is None)
        asked = heading(text if wanted is None else f"{wanted} in {text}", claims, assumptions)
        claim = claims[0]
        if wanted is not None:
            claim = _equation(claim, wanted, text, limit, assumptions)
        reason = "no answer was found"
        try:
            with deadline(allowed):
                answers = list(Problem.of(claim, wanted, count, precision).answers())
        except EmptyDomain as empty:
            raise empty_domain(claim, list(empty.args)) from None
        except (OutOfTime, RecursionError):
            raise Undecided(f"no answer was found within the limit of {allowed} s") from None
        except Periodic:
            raise Undecided("the answer is periodic, and differs from residue to residue") from None
        except Unknown as trouble:
            raise Undecided(str(trouble)) from None
        for answer in answers:
            try:
                setting = {"on": model.graph, "channel": model.channel, "seconds": allowed}
                proof = verify(
                    answer.claim, as_=limit, assume=_without(wanted, assumptions), **setting
                )
            except InputError as error:
                reason = f"the answer cannot be put as a claim: {error}"
                continue
            if proof.verdict in _HOLDS:
                return _derivation(asked, answer, proof, model, precision)
            reason = f"the answer {quoted(sum_text(answer.terms))} was not proved: {proof.reason}"
    raise Undecided(reason)


def _equation(claim: Claim, wanted: str, text: str, limit: str | None, assumptions: str) -> Claim:
    if [relation.sign for relation in claim.relations] != ["="]:
        raise InputError('to solve for a variable, give one equation, such as "f(t) = n"')
    if wanted not in claim.variables or (claim.approach and wanted == claim.approach.variable):
        raise unknown(
            "variable for --for", wanted, set(claim.variables) - {claim.limit} or ["none"]
        )
    model = claim.vocabulary.model
    constants = [f for f in claim.functions if isinstance(f, ChannelConstant)]
    is_named = any(name in model.channel_symbols for node in claim.nodes for name in node.names)
    if is_named or any(
        f.parameters(model) and f not in constants for f in claim.functions if f.is_costly
    ):
        return claim
    # A channel's constants keep their names in the solution, where their formulas would hide it.
    positive = [f"{constant.name} > 0" for constant in constants]
    return read(text, Model(model.graph), limit, ", ".join([assumptions, *positive]))[0]


def _without(wanted: str | None, assumptions: str) -> str:
    """The assumptions that the claim about a solution still needs."""
    if wanted is None:
        return assumptions
    parts = (part.strip() for part in assumptions.split(","))
    return ", ".join(part for part in parts if not re.search(rf"\b{wanted}\b", part))


def _derivation(
    asked: str, answer: Answer, proof: Verdict, model: Model, digits: int
) -> Derivation:
    total: Formula = sp.Add(*answer.terms)
    formula = answer.digits or sum_text(answer.terms)
    error = None if answer.error is None else formula_text(answer.error)
    value = answer.digits
    if (
        value is None
        and not total.free_symbols
        and total.is_finite
        and error is None
        and not total.is_Integer
    ):
        with suppress(Unknown):
            value = certified_digits(total, digits)[0]
    whole = formula if error is None else f"{formula} + {answer.order}({error})"
    vocabulary = Vocabulary(model, assumed=CONSTANTS)
    typeset = latex_formula(ClaimParser(whole, ARITIES).formula(), vocabulary)
    plain = total.xreplace({x: sp.Symbol(x.name) for x in total.free_symbols})
    expression = (
        sp.Float(answer.digits, digits) if answer.digits else plain.replace(Floor, sp.floor)
    )
    return Derivation(
        asked,
        formula,
        error,
        typeset,
        expression,
        answer.claim,
        proof,
        value,
        answer.notes,
        answer.order,
    )
