"""Whether an asymptotic relation holds, in one regime of the parameters."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import sympy as sp

from ..symbolic.numbers import SAFELY, Formula, certain_sign, floor, written
from ..symbolic.orders import Order
from ..symbolic.region import SIGNS, Comparison, Range, as_sign
from ..symbolic.residues import MAX_PERIOD, on_residue, period
from ..symbolic.signs import is_zero
from .constants import Periodic, Phase
from .expander import Expander
from .limit import Limit
from .series import Indefinite, TooShort, Unknown

_SHARES_OF_A_PERIOD = [sp.Rational(p, q) for p, q in ((1, 4), (3, 4), (1, 2), (1, 50), (49, 50))]
_FLIPPED = {"=": "=", "<=": ">=", ">=": "<="}


class Outcome(NamedTuple):
    holds: bool
    subject: str = ""
    """For a failure, the quantity that shows it."""
    behaviour: Formula | None = None
    """Its leading term, where that is known."""
    limit: Formula | None = None
    along: str = ""
    """The subsequence on which it fails, if not all."""


HOLDS = Outcome(True)
RATIO, LEFT, NEEDED = "left / right", "the left side", "the O-term's value"


def outcome_of(claim: Comparison, limit: Limit) -> Outcome:
    """Raises Split if it depends on the parameters, and Unknown if it cannot be decided."""
    n, sides = limit.n, sp.Tuple(claim.left, claim.right)
    length = period(sides, n)
    while length <= MAX_PERIOD:
        try:
            return _on_each_residue(claim, limit, length)
        except Periodic as finer:
            length *= finer.args[0]
    raise Unknown(f"it is periodic in {n}, with a period above {MAX_PERIOD}")


def _on_each_residue(claim: Comparison, limit: Limit, length: int) -> Outcome:
    if length == 1:
        return _with_subsequences(claim, limit)
    n = limit.n
    for residue in range(length):
        left, right = (on_residue(side, n, length, residue) for side in claim[::2])
        found = _with_subsequences(Comparison(left, claim.relation, right), limit)
        if not found.holds:
            behaviour = found.behaviour
            return found._replace(
                behaviour=None
                if behaviour is None
                else behaviour.xreplace({n: (n - residue) / length}),
                along=f"{n} = {residue} mod {length}"
                + (", on a subsequence" if found.along else ""),
            )
    return HOLDS


def _with_subsequences(claim: Comparison, limit: Limit) -> Outcome:
    try:
        return _decide(claim, limit)
    except TooShort:
        region = limit.region.having(limit.n, Range(sp.S.One, low_open=False))
        if claim.relation in ("=", ">=", "<=", "~") and is_zero(claim.left - claim.right, region):
            return HOLDS
        raise
    except Unknown:
        # An O-term on the left stands for every function of its order.
        if examples := {t: t.example(limit.n, extreme=True) for t in claim.left.atoms(Order)}:
            with suppress(Unknown):
                found = _decide(claim._replace(left=claim.left.xreplace(examples)), limit)
                if not found.holds:
                    chosen = ", ".join(
                        f"{written(e)} for {written(t)}" for t, e in examples.items()
                    )
                    return found._replace(along=f"the choice of {chosen}")
        for phase, value in _attainable(limit):
            with suppress(Unknown):
                found = _decide(claim, Limit(limit.n, limit.region, {phase: value}))
                if not found.holds:
                    quantity, modulus = written(phase.quantity), written(phase.period)
                    where = f"{quantity} mod {modulus} tends to {written(value)}"
                    return found._replace(along=f"a subsequence on which {where}")
        raise


def _attainable(limit: Limit) -> Iterator[tuple[Phase, Formula]]:
    """Phases that come arbitrarily near every value, each with a few values to try.

    On whole numbers that is Boshernitzan's theorem: it holds for an exp-log function of polynomial
    growth, unless that is within a bounded distance of a polynomial with rational coefficients.
    """
    for phase in list(limit.constants.phases)[:3]:
        lead = limit.leading(phase.quantity / phase.period)
        if lead is None or lead.growth <= 0:
            continue
        if limit.n.is_integer:
            degree = limit.value(sp.log(lead.scale) / sp.log(limit.n))
            if degree.is_infinite:
                continue
            may_be_whole = degree.free_symbols or certain_sign(degree - floor(degree)) != 1
            is_a_power = limit.value(lead.scale / limit.n**degree) not in (0, sp.oo)
            if may_be_whole and is_a_power and lead.coefficient.is_rational is not False:
                continue
        yield from ((phase, share * phase.period) for share in _SHARES_OF_A_PERIOD)


def _decide(claim: Comparison, limit: Limit) -> Outcome:
    left, relation, right = claim
    if relation == "->":
        return _tends_to(left, right, limit)
    if left.is_infinite or right.is_infinite:
        return _with_an_infinite_side(claim)
    if terms := sorted(right.atoms(Order), key=str):
        return _with_o_terms(claim, terms, limit)
    if relation in Order.KINDS or relation == "~":
        return limit.run(lambda at: _compare_sizes(at, left, relation, right, limit))
    gap, relation = as_sign(left, relation, right)
    if limit.sign(gap) in SIGNS[relation]:
        return HOLDS
    lead = limit.leading(gap)
    subject = "right - left" if "<" in claim.relation else "left - right"
    return Outcome(False, subject, sp.S.Zero if lead is None else _if_known(lead.term, limit))


def _tends_to(expr: Formula, target: Formula, limit: Limit) -> Outcome:
    def decide(at: Expander) -> Outcome:
        found = expr if expr.is_infinite else at.limit(at.in_basis(expr))
        if found.is_infinite or target.is_infinite:
            holds = found == target
        elif (side := at.constants.sign(found - at.in_basis(target))) is None:
            raise Indefinite
        else:
            holds = side == 0
        known = _if_known(found, limit)
        return HOLDS if holds else Outcome(False, LEFT, known, known)

    return limit.run(decide)


def _with_an_infinite_side(claim: Comparison) -> Outcome:
    left, relation, _ = claim
    if relation in Order.KINDS or relation == "~":
        ratio = sp.oo if left.is_infinite else sp.S.Zero
        allowed = ("Omega", "omega") if left.is_infinite else ("O", "o")
        return HOLDS if relation in allowed else Outcome(False, RATIO, ratio, ratio)
    gap, sign = as_sign(*claim)
    subject = "right - left" if "<" in relation else "left - right"
    return Outcome(certain_sign(gap) in SIGNS[sign], subject, gap * sp.oo if gap else gap)


def _compare_sizes(
    at: Expander, left: Formula, relation: str, right: Formula, limit: Limit
) -> Outcome:
    top, bottom = at.in_basis(left), at.in_basis(right)
    if at.lead(bottom) is None:
        holds = relation in ("Omega", "omega") or at.lead(top) is None
        return HOLDS if holds else Outcome(False, RATIO, sp.oo, sp.oo)
    if top == bottom and relation in ("~", "O", "Theta", "Omega"):
        return HOLDS
    monomial, c = at.definite_lead(bottom)
    size = at.formula_of(monomial)
    # What must be small need not have a leading term that can be found.
    if relation in ("~", "O", "o"):
        end = at.limit((top - bottom if relation == "~" else top) / size)
        if not end.is_infinite:
            side = 0 if relation == "O" else at.constants.sign(end)
            if side == 0:
                return HOLDS
            if side is None:
                raise Indefinite
    if (lead := at.lead(top)) is None:
        return Outcome(False, RATIO, sp.S.Zero, sp.S.Zero)
    growth = at.compare(lead.monomial, monomial)
    is_small = growth < 0 or (growth == 0 and at.constants.in_the_end(lead.coefficient) == 0)
    if not is_small:
        at.definite_lead(top)
        if growth in {"Theta": (0,), "Omega": (0, 1), "omega": (1,)}.get(relation, ()):
            return HOLDS
    ratio = at.constants.in_the_end(lead.coefficient / c)
    behaviour = _if_known(ratio * at.in_terms_of_n(at.formula_of(lead.monomial) / size), limit)
    ending = (
        sp.S.Zero if is_small else at.constants.sign(ratio) * sp.oo if growth > 0 else behaviour
    )
    return Outcome(False, RATIO, behaviour, ending)


def _if_known(expr: Formula, limit: Limit) -> Formula | None:
    return None if limit.constants.is_unknown(expr) else expr


def _with_o_terms(claim: Comparison, terms: list[Order], limit: Limit) -> Outcome:
    """The claim is that some functions of the stated orders make the relation true."""
    left, right = claim.left, claim.right
    relation = claim.relation if claim.relation in _FLIPPED else claim.relation + "="
    trouble: Unknown = Unknown("its O-terms cannot be solved for")
    for term in terms:
        # It is enough that one of them can make up the difference, with examples for the others.
        examples = {other: other.example(limit.n) for other in terms if other != term}
        try:
            found, is_exact = _solved_for(term, left, relation, right.xreplace(examples), limit)
        except Unknown as reason:
            trouble = reason
            continue
        if found.holds or (is_exact and len(terms) == 1):
            return found
    if all(term.order in ("O", "o") for term in terms):
        # It fails if the sides differ the wrong way whatever the O-terms are.
        with suppress(Unknown):
            side = limit.sign(left - right)
            if side and side != {"=": 0, "<=": -1, ">=": 1}[relation]:
                lead = limit.leading(left - right)
                return Outcome(False, "left - right", lead and _if_known(lead.term, limit))
    raise trouble


def _solved_for(
    term: Order, value: Formula, relation: str, expr: Formula, limit: Limit
) -> tuple[Outcome, bool]:
    """Undo the operations around the O-term. The flag says whether every step was reversible."""
    is_exact = True
    while expr != term:
        inner, *others = sorted(expr.args, key=lambda part: not part.has(term)) or [expr]
        if not inner.has(term) or any(part.has(term) for part in others):
            raise Unknown("an O-term cannot be solved for")
        if expr.is_Add:
            value -= sp.Add(*others)
        elif expr.is_Mul:
            if (side := limit.sign(factor := sp.Mul(*others))) == 0:
                return _decide(Comparison(value, relation, sp.S.Zero), limit), is_exact
            value, relation = value / factor, relation if side > 0 else _FLIPPED[relation]
        elif isinstance(expr, sp.log):
            value = SAFELY[sp.exp](value)
        elif isinstance(expr, sp.exp) or expr.is_Pow:
            base, exponent = expr.as_base_exp()
            if not _is_positive(base, limit):
                if not base.has(term):
                    raise Unknown("an O-term is the exponent of a base that is not positive")
                is_exact = False
            if limit.sign(value) <= 0:
                return Outcome(relation == "<=", "the left side's sign"), is_exact
            if base.has(term):
                value, inner = SAFELY[sp.Pow](value, 1 / exponent), base
                side = limit.sign(exponent)
                if side == 0:
                    raise Unknown("an O-term is raised to the power 0")
                relation = relation if side > 0 else _FLIPPED[relation]
            else:
                value, inner = SAFELY[sp.log](value), exponent * SAFELY[sp.log](base)
        else:
            raise Unknown(f"an O-term inside {type(expr).__name__} cannot be solved for")
        expr = inner
    return _against(value, relation, term, limit), is_exact


def _is_positive(expr: Formula, limit: Limit) -> bool:
    """Whatever the O-terms in it are."""
    sizes = {t: Order.of("Theta", t.size) for t in expr.atoms(Order) if t.order not in ("O", "o")}
    if expr.is_Add and sizes:  # Such a term may outgrow the others.
        return all(_is_positive(part, limit) for part in expr.args)
    try:
        return limit.sign(expr.xreplace(sizes)) == 1
    except Indefinite:
        return False


def _against(value: Formula, relation: str, term: Order, limit: Limit) -> Outcome:
    """Whether the value has this relation to some function of the term's order."""

    def is_of_order(kind: str) -> Outcome:
        if _decide(Comparison(value, kind, term.size), limit).holds:
            return HOLDS
        lead = limit.leading(value)
        return Outcome(False, NEEDED, sp.S.Zero if lead is None else _if_known(lead.term, limit))

    kind = term.order
    if relation == "<=" and kind in ("Omega", "omega"):
        return HOLDS
    if kind in ("O", "o") or relation == "<=":
        if relation != "=":
            with suppress(Indefinite):
                if limit.sign(value) != (1 if relation == "<=" else -1):
                    return HOLDS
        found = is_of_order("o" if kind == "o" else "O")
        if not found.holds and relation != "=":
            limit.sign(value)  # It fails only if it is certainly on the wrong side.
        return found
    # Within a formula, as in exp(-Omega(n)), these orders are usually meant to be positive.
    found = is_of_order("Omega" if relation == ">=" and kind == "Theta" else kind)
    if found.holds and limit.sign(value) * limit.sign(term.size) < 0:
        raise Unknown(f"it holds only if {written(term)} may be negative; put a minus before it")
    return found
