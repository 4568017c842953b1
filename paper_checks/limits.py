"""Claims as one variable tends to infinity, decided in every regime of the other variables."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import sympy as sp

from ..theory import Evidence, InputError, Undecided
from ..theory.implicit import Implicit
from ..theory.inverse import Radius
from ..theory.monomials import over_roots, periodic
from ..theory.stopping import limiting_constant
from .deadline import OutOfTime, deadline
from .domain import Domain, Range
from .language import Comparison, as_sign
from .nodes import Optimal, Term, Time, distance_tail, remainder, spread
from .numbers import certain_sign, decimal, substitute
from .residues import on_residue, period
from .signs import is_zero, signs
from .transseries import Expander, TooShort, Unknown
from .verdict import Verdict

_LENGTHS = (3, 6, 12)
_MOST_REGIMES, _FIRST_SAMPLES, _MORE_SAMPLES = 60, 6, 400
_SECOND_OPINION_SECONDS = 0.7
_LOG_SIZES = (10**2, 10**4, 10**6, 10**9)


class Outcome(NamedTuple):
    holds: bool
    behaviour: Any
    """The leading term of left / right, or for an inequality, of its claimed margin."""
    residue: str = ""


class _Split(Exception):
    """A coefficient's sign depends on the parameters."""


def decide(claim: Comparison, n: Any, domain: Domain) -> Verdict:
    if domain.ranges[n].high != sp.oo:
        raise InputError(
            f"{n} cannot tend to infinity, since it is at most {domain.ranges[n].high}"
        )
    tied = [c for c in domain.conditions if n in c[0].free_symbols]
    others = domain.without(n)
    exhaustive = others.size <= _MOST_REGIMES
    samples = others.samples(_MORE_SAMPLES)
    trouble = None
    for point in itertools.islice(samples, _MOST_REGIMES if exhaustive else _FIRST_SAMPLES):
        try:
            if not (found := _at(claim, n, point, tied)).holds:
                return _refuted(claim, n, point, found, None if exhaustive else others)
        except Unknown as reason:
            trouble = reason
    if exhaustive:
        if trouble or not all(others.admits(p) is not None for p in others.points(_MOST_REGIMES)):
            return Verdict(Evidence.UNDECIDED, str(trouble or "a case is out of reach"))
        regimes = [others]
    else:
        try:
            outcomes = list(_by_regime(claim, n, others))
        except Unknown as reason:
            outcomes, trouble = [(others, None)], reason
        for regime in (regime for regime, found in outcomes if not (found and found.holds)):
            for point in itertools.islice(regime.samples(_MORE_SAMPLES), 20):
                with suppress(Unknown):
                    if not (found := _at(claim, n, point, tied)).holds:
                        return _refuted(claim, n, point, found, others)
            trouble = trouble or "a regime in which it would fail may be empty"
            return Verdict(Evidence.UNDECIDED, f"no counterexample was found, and {trouble}")
        regimes = [regime for regime, _ in outcomes]
    points = [
        point for regime in regimes for point in itertools.islice(regime.samples(_MORE_SAMPLES), 1)
    ]
    if not points:
        return Verdict(Evidence.UNDECIDED, "no admissible value of the parameters was found")
    if (claim.left - claim.right).has(Optimal):
        return _supported(claim, n, points[0])
    for point in points:
        try:
            holds = _at(claim, n, point, tied).holds
        except Unknown:
            holds = False
        if not holds or _sympy_disagrees(claim, n, point):
            return Verdict(Evidence.UNDECIDED, f"a second method does not confirm it at {point}")
    where = f", for {others}" if others.ranges else ""
    cases = f", in each of {len(regimes)} regimes" if len(regimes) > 1 else ""
    return Verdict(Evidence.PROVED, f"by expanding both sides as {n} -> inf{where}{cases}")


def eventual_sign(expr: Any, n: Any) -> int:
    """For a formula in n alone."""
    found = _outcome(Comparison(expr, ">=", sp.S.Zero), n, Domain())
    return 0 if found.behaviour == 0 else 1 if found.holds else -1


def _at(claim: Comparison, n: Any, point: dict[Any, Any], tied: list[Any]) -> Outcome:
    try:
        left, right = (substitute(side, point) for side in (claim.left, claim.right))
        found = _outcome(Comparison(left, claim.relation, right), n, Domain())
        for expr, relation in tied if not found.holds else ():
            # A counterexample counts only if large n is admissible.
            large = Comparison(
                substitute(expr, point) ** (1 + (relation == "!=")),
                relation.replace("!=", ">"),
                sp.S.Zero,
            )
            if not _outcome(large, n, Domain()).holds:
                raise Unknown(f"large {n} is not always admissible")
        return found
    except (InputError, Undecided) as reason:
        raise Unknown(str(reason)) from None


def _by_regime(claim: Comparison, n: Any, domain: Domain) -> Iterator[tuple[Domain, Outcome]]:
    pending = [domain]
    for count, regime in enumerate(pending):
        if count > 3 * _MOST_REGIMES:
            raise Unknown("the parameters have too many regimes")
        fixed = {x: own.low for x, own in regime.ranges.items() if own.low == own.high}
        try:
            left, right = (substitute(side, fixed) for side in (claim.left, claim.right))
            yield regime, _outcome(Comparison(left, claim.relation, right), n, regime)
        except _Split as split:
            factor, possible = split.args
            cases = (
                regime.where(s * factor, ">") if s else regime.where(factor, "=") for s in possible
            )
            pending += [case for case in cases if not case.is_plainly_empty]
        except (InputError, Undecided) as reason:
            raise Unknown(str(reason)) from None


def _outcome(claim: Comparison, n: Any, domain: Domain) -> Outcome:
    reason = None
    for length in _LENGTHS:
        try:
            return _Setting(n, domain, length).outcome(claim)
        except TooShort as short:
            reason = short
    if claim.relation in ("=", ">=", "<=", "~") and is_zero(
        claim.left - claim.right, domain.having(n, Range(sp.S.One, low_open=False))
    ):
        return Outcome(True, sp.S.Zero)
    raise Unknown(str(reason))


class _Setting:
    """One regime. A rounding becomes a symbol in [0, 1], and an unknown o(1) a vanishing symbol."""

    def __init__(self, n: Any, domain: Domain, length: int) -> None:
        self.n, self.domain, self.length = n, domain, length
        self._roundings: dict[Any, Any] = {}
        self._vanishing: dict[Any, Any] = {}
        self._signs: dict[Any, int | None] = {}
        self._wandering: set[Any] = set()
        self.expander = Expander(n, self.sign, self._wandering, length)

    def outcome(self, claim: Comparison) -> Outcome:
        n, sides = self.n, sp.Tuple(claim.left, claim.right)
        sides: Any = sides.replace(
            lambda e: isinstance(e, Term) and sp.S(e.args[0]).is_polynomial(n), self._closed
        )
        length, found = period(sides, n), None
        for residue in range(length):
            left, right = (
                on_residue(side, n, length, residue) if length > 1 else side for side in sides
            )
            found = self._compare(self._smooth(left), claim.relation, self._smooth(right))
            behaviour = found.behaviour.xreplace({n: n / length})
            found = Outcome(found.holds, behaviour, f"{n} = {residue} mod {length}" * (length > 1))
            if not found.holds:
                break
        assert found
        return found

    def _compare(self, left: Any, relation: str, right: Any) -> Outcome:
        x = self.expander
        if relation not in ("~", "O", "o", "Theta"):
            gap, relation = as_sign(left, relation, right)
            if (lead := x.lead(x.of(gap))) is None:
                return Outcome(relation != ">", sp.S.Zero)
            return Outcome(relation != "=" and self.sign(lead[1]) == 1, self._shown(*lead))
        if (bottom := x.lead(x.of(right))) is None:
            return Outcome(x.lead(x.of(left)) is None, sp.zoo)
        # Something small must be shown small, and only its leading term shows that it is not.
        small = x.of(left - right if relation == "~" else left)
        terms = x.nonzero(small)
        top = terms[0][0] if terms else small.error
        order = -1 if top is None else x.compare(top, bottom[0])
        if order == 0 and terms and self.sign(terms[0][1].xreplace(self._zeros)) == 0:
            order = -1
        if relation != "Theta" and order < (relation == "O"):
            return Outcome(True, sp.S.One)
        if (lead := x.lead(small)) and relation == "~":
            try:
                lead = x.lead(x.of(left))
            except Unknown:
                return Outcome(False, sp.nan)
        ratio = (
            self._shown(x.times(lead[0], bottom[0], -1), lead[1] / bottom[1]) if lead else sp.S.Zero
        )
        return Outcome(relation == "Theta" and order == 0, ratio)

    def _shown(self, scale: Any, coefficient: Any) -> Any:
        coefficient = coefficient.xreplace(self._zeros)
        tidy = coefficient if coefficient.has(Implicit) else sp.simplify(coefficient)
        return tidy * self.expander.written(scale)

    @property
    def _zeros(self) -> dict[Any, Any]:
        return dict.fromkeys(self._vanishing.values(), sp.S.Zero)

    def sign(self, c: Any) -> int | None:
        if c not in self._signs:
            self._signs[c] = self._find_sign(c)
        return self._signs[c]

    def _find_sign(self, c: Any) -> int | None:
        if not c.free_symbols:
            if (side := certain_sign(c)) is None:
                raise Unknown("a coefficient is too near 0 to tell its sign")
            return side
        if c.free_symbols & set(self._vanishing.values()):
            return self.sign(c.xreplace(self._zeros)) or (0 if sp.expand(c) == 0 else None)
        domain = self.domain
        for rounding in c.free_symbols & self._wandering:
            domain = domain.having(rounding, Range(sp.S.Zero, sp.S.One, False, False))
        if len(possible := signs(c, domain)) == 1:
            return min(possible)
        if is_zero(c, domain):
            return 0
        factors: Any = sp.Mul.make_args(sp.factor(c))
        if len(factors) > 1:
            sides = [self.sign(factor) for factor in factors]
            return 0 if 0 in sides else None if None in sides else (-1) ** sides.count(-1)
        if factors[0].is_Pow and factors[0].exp.is_Integer:
            return (side := self.sign(factors[0].base)) and side ** (factors[0].exp.p % 2 + 2)
        if c.free_symbols & self._wandering:
            return None
        raise _Split(c, sorted(possible))

    def _smooth(self, expr: Any) -> Any:
        """With remainders and wandering symbols in place of the toolkit's quantities."""
        if (
            self.n not in expr.free_symbols
            or expr.is_Symbol
            or isinstance(expr, Implicit)
            or expr.is_Piecewise
        ):
            return expr
        if isinstance(expr, Term):
            return self._smooth(self._closed(expr))
        if isinstance(expr, periodic | over_roots):
            main, rest = spread(expr)
            return self._smooth(main) + remainder(self._smooth(rest))
        if expr.is_Pow and not expr.base.free_symbols and certain_sign(expr.base) == -1:
            return remainder((-expr.base) ** self._smooth(expr.exp))
        first, *rest = map(self._smooth, expr.args)
        if isinstance(expr, sp.floor | sp.ceiling):
            return first + self._symbol(self._roundings, expr) * (
                -1 if expr.func is sp.floor else 1
            )
        if isinstance(expr, Time):
            return self._inverse(expr, self._large(first))
        if isinstance(expr, Optimal) and not any(self.n in a.free_symbols for a in rest):
            return _optimal_scale(expr, self._large(first)) * (
                1 + self._symbol(self._vanishing, expr)
            )
        if (
            isinstance(expr, distance_tail)
            and rest[1:]
            and not expr.args[0].has(self.n)
            and not rest[0].has(self.n)
        ):
            self._large(rest[1])
            return distance_tail(first, rest[0]) + self._symbol(self._vanishing, expr)
        if isinstance(expr, Optimal | distance_tail):
            raise Unknown(f"no expansion of {type(expr).__name__} is known in that argument")
        return expr.func(
            first, *rest, **({"evaluate": False} if isinstance(expr, sp.Max | sp.Min) else {})
        )

    def _closed(self, node: Any) -> Any:
        (sequence, symbols), t = node.at(*node.args[1:]), node.args[0]
        if self.n not in t.free_symbols:
            return node
        self._large(self._smooth(t))
        formula = (
            sequence.closed_form
            if sequence.series.is_rational
            else _with_error(sequence.expansion(self.length))
        )
        return formula.xreplace(symbols | {sequence.variable: t})

    def _inverse(self, node: Any, z: Any) -> Any:
        inverse, symbols = node.at(*node.args[1:])
        if inverse.sequence.is_bounded:
            raise Unknown(f"{inverse.name} is infinite for large arguments")
        formula = _with_error(inverse.expansion(min(self.length, 6)))
        rounding = self._symbol(self._roundings, node) * (-1 if isinstance(inverse, Radius) else 1)
        return formula.xreplace(symbols | {inverse.variable: z}) + rounding

    def _large(self, argument: Any) -> Any:
        if not self.expander.tends_to_infinity(argument):
            raise Unknown("an argument does not tend to infinity")
        return argument

    def _symbol(self, known: dict[Any, Any], node: Any) -> Any:
        self._wandering.add(symbol := known.setdefault(node, sp.Dummy("u", real=True)))
        return symbol


def _with_error(expansion: Any) -> Any:
    return expansion.expr + (remainder(expansion.error) if expansion.error != 0 else 0)


def _optimal_scale(node: Any, n: Any) -> Any:
    """The limit theorem of docs/bounds.md."""
    graph, channel = node.setting
    node.ends(node.args[1:], log_n=_LOG_SIZES[0])  # It refuses where the hypotheses fail.
    if not channel.has_rate_function:
        raise Unknown("the optimal values have no known limit when D is infinite")
    lead = graph.f.lead
    if lead.rate != 1:
        return sp.log(sp.log(n)) / sp.log(lead.rate)
    return limiting_constant(graph, channel) * sp.log(n) ** (1 / lead.degree)


def _supported(claim: Comparison, n: Any, point: dict[Any, Any]) -> Verdict:
    """The limit that the claim follows from is shown beside brackets that must close in on it."""
    node = min(substitute(claim.left - claim.right, point).atoms(Optimal), key=str)
    rows: list[Any] = [("log n", f"{node} at least", "at most", "lower / limit", "upper / limit")]
    gaps = []
    for log_n in _LOG_SIZES:
        ends = node.ends(node.args[1:], log_n=log_n)
        scale = _optimal_scale(node, n).xreplace({sp.log(n): sp.Integer(log_n)})
        ratios = [float(decimal(end / scale)) for end in ends]
        rows.append(
            (f"{log_n:.0e}", *(f"{float(end):.6g}" for end in ends), *(f"{r:.4f}" for r in ratios))
        )
        gaps.append(max(abs(ratio - 1) for ratio in ratios))
    if gaps[-1] > max(min(gaps[:-1]), 0.1) or gaps[-1] > 0.35:
        return Verdict(
            Evidence.UNDECIDED, "the brackets do not yet close in on the limit", table=rows
        )
    limit = f"{node} ~ {_readable(_optimal_scale(node, n))}"
    return Verdict(
        Evidence.SUPPORTED, f"it follows from {limit}, on which the brackets close in", table=rows
    )


def _refuted(
    claim: Comparison, n: Any, point: Any, found: Outcome, domain: Domain | None
) -> Verdict:
    witness = {str(x): decimal(value) for x, value in point.items()}
    behaviour = found.behaviour
    if domain:
        with suppress(Unknown, OutOfTime), deadline(1):
            # Give the constant for all parameters, if one formula serves.
            general = [outcome for _, outcome in _by_regime(claim, n, domain)]
            if len(general) == 1 and not general[0].holds:
                behaviour = general[0].behaviour
    along = f" along {found.residue}" if found.residue else ""
    if behaviour.atoms(sp.Dummy) & behaviour.free_symbols or behaviour in (sp.nan, sp.zoo):
        return Verdict(Evidence.REFUTED, f"it fails for all large {n}{along}", witness)
    if claim.relation not in ("~", "O", "o", "Theta"):
        larger = "left - right" if "<" not in claim.relation else "right - left"
        witness[larger] = _readable(behaviour)
        return Verdict(
            Evidence.REFUTED,
            f"for large {n}{along}, {larger} is like {_readable(behaviour)}",
            witness,
        )
    if n in behaviour.free_symbols:
        grows = eventual_sign(substitute(found.behaviour, point) ** 2 - 1, n) > 0
        witness |= {"limit": "inf" if grows else "0", "ratio": _readable(behaviour)}
        return Verdict(
            Evidence.REFUTED, f"left / right is like {_readable(behaviour)}{along}", witness
        )
    witness["limit"] = _readable(behaviour)
    reason = f"left / right tends to {witness['limit']}{along}"
    if claim.relation == "~" and behaviour != 0 and not along:
        witness["constant"] = witness["limit"]
        reason += ", so the right side needs that factor"
    return Verdict(Evidence.REFUTED, reason, witness)


def _readable(expr: Any) -> str:
    """With digits for the constants that have no closed form."""
    number, rest = expr.as_independent(*expr.free_symbols, as_Add=False)
    if not number.has(Implicit):
        return str(expr)
    return decimal(number) + (f"*{rest}" if rest != 1 else "")


def _sympy_disagrees(claim: Comparison, n: Any, point: dict[Any, Any]) -> bool:
    """Gruntz's algorithm, with numbers for the parameters, where it applies and answers in time."""
    x = sp.Dummy("x", positive=True)
    with suppress(OutOfTime, Exception), deadline(_SECOND_OPINION_SECONDS):
        sides: Any = sp.Tuple(*(substitute(side, point) for side in (claim.left, claim.right)))
        sides = sides.replace(lambda e: isinstance(e, Term), _Setting(n, Domain(), 3)._closed)
        if period(sides, n) > 1 or any(
            not isinstance(f, sp.exp | sp.log) for f in sides.atoms(sp.Function)
        ):
            return False
        left, right = sides.xreplace({n: x})
        if claim.relation not in ("~", "O", "o", "Theta"):
            limit = sp.gruntz(as_sign(left, claim.relation, right)[0], x, sp.oo)
            return bool(limit.is_extended_negative)
        limit = sp.gruntz(left / right, x, sp.oo)
        tests = {
            "~": (limit - 1).is_zero,
            "o": limit.is_zero,
            "O": limit.is_finite,
            "Theta": limit.is_nonzero,
        }
        return tests[claim.relation] is False
    return False
