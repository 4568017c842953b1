"""Asymptotic claims of Sridhar and Poor about optimal values, against finite-n brackets."""

from collections.abc import Callable, Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from functools import cache
from itertools import pairwise, product
from math import ulp
from typing import Any

from flint import arb

from ....numerics.core.rounding import to_decimal
from ....theory import Evidence, Lattice, RegularTree, parse
from ....theory.exact.balls import enclose
from ...verdict import Verdict

TESTING, GAUSSIAN = "testing:0.5,0.1", "gaussian:0,1"
Case = tuple[str, str]
"""A topology and a channel."""
Row = tuple[str, str, Any, float, float]
"""A case, a size, and the two ends of a ratio."""

_LOG_SIZES = (10**3, 10**6, 10**9)


@cache
def topology(spelling: str) -> Any:
    from ....numerics import as_topology

    return as_topology(spelling)


@cache
def channel(spelling: str) -> Any:
    from ....numerics import as_channel

    return as_channel(spelling)


def evaluate(formula: str, on: Case | None = None, **values: Any) -> arb:
    """A claimed formula. It may name k, l, the constants of the paper's proofs, and `values`."""
    expr = parse(formula)

    def value(name: str) -> arb:
        if name in values:
            return arb(values[name])
        assert on is not None, f"{name} has no value"
        graph, law = topology(on[0]), channel(on[1])
        if name in ("k", "l"):
            return arb(graph.degree if name == "k" else graph.dimension)
        if name == "l_factorial":
            return arb.fac_ui(graph.dimension)
        if name == "a1":
            return enclose(law.a1(graph.degree) if isinstance(graph, RegularTree) else law.a1_prime)
        return enclose(getattr(law, name))

    return enclose(expr, {symbol: value(symbol.name) for symbol in expr.free_symbols})


def whole_above(x: arb) -> int:
    return int(x.upper().ceil().upper().fmpz())


def rounded_down(x: Any, digits: int = 6) -> float:
    """Rounded down, so that a lower bound in a table is still one."""
    return _rounded(arb(x).lower(), Context(digits, ROUND_FLOOR))


def rounded_up(x: Any, digits: int = 6) -> float:
    upper = arb(x).upper()
    rounded = _rounded(upper, Context(digits, ROUND_CEILING))
    return max(rounded, ulp(0)) if upper > 0 else rounded  # A float may underflow to 0.


def _rounded(point: arb, context: Context) -> float:
    return float(to_decimal(point, context) if point.is_finite() else point)


def support(holds: bool, finding: str, table: Sequence[Sequence[Any]]) -> Verdict:
    """Figures at finite n can support a claim, but their failure to do so refutes nothing."""
    if holds:
        return Verdict(Evidence.SUPPORTED, finding, table=table)
    return Verdict(Evidence.UNDECIDED, f"the figures do not show that {finding}", table=table)


def cases(family: str, thorough: bool) -> list[Case]:
    usual, more = {
        "tree": (
            [("tree:3", TESTING), ("tree:7", GAUSSIAN)],
            [("tree:3", GAUSSIAN), ("tree:4", "poisson:1,3"), ("tree:5", TESTING)],
        ),
        "lattice": (
            [("lattice:2", GAUSSIAN), ("lattice:4", TESTING)],
            [("lattice:1", GAUSSIAN), ("lattice:2", TESTING), ("lattice:3", "poisson:1,3")],
        ),
    }[family]
    return usual + more * thorough


def settles(rows: Sequence[Row], tolerance: float = 0.1) -> bool:
    """Whether both ends of a ratio have stopped moving between the last two sizes."""
    pairs = zip(rows[-2][3:], rows[-1][3:], strict=True)
    return all(old > 0 and abs(new / old - 1) < tolerance for old, new in pairs)


@cache
def bracket(case: Case, value: str, log_n: int, alpha: str = "0.1") -> tuple[float, float]:
    found = getattr(_bounds(case, log_n, alpha), value)
    return float(found.lower), float(found.upper if found.upper is not None else "inf")


@cache
def _bounds(case: Case, log_n: int, alpha: str) -> Any:
    from ....numerics import bounds

    return bounds(topology(case[0]), channel(case[1]), log_n=log_n, alpha=alpha)


def _ratios(
    case: Case, value: str, scale: Callable[[int], Any], sizes: Sequence[int], alpha: str = "0.1"
) -> list[Row]:
    rows = []
    for log_n in sizes:
        (low, high), unit = bracket(case, value, log_n, alpha), float(scale(log_n))
        rows.append((*case, log_n, rounded_down(low / unit), rounded_up(high / unit)))
    return rows


def _ratios_to(formula: str, case: Case, value: str) -> list[Row]:
    return _ratios(case, value, lambda L: evaluate(formula, case, n=arb(L).exp()), _LOG_SIZES)


def _table(blocks: Sequence[Sequence[Row]]) -> list[Sequence[Any]]:
    header = ("topology", "channel", "log n", "ratio at least", "ratio at most")
    return [header, *(row for rows in blocks for row in rows)]


def tree_value(thorough: bool, value: str, scale: str, lower_only: bool = False) -> Verdict:
    blocks = [_ratios_to(scale, case, value) for case in cases("tree", thorough)]
    return _near_one(blocks, value, scale, lower_only)


def _near_one(
    blocks: Sequence[Sequence[Row]], value: str, scale: str, lower_only: bool = False
) -> Verdict:
    holds = all(rows[-1][3] > 0.9 and (lower_only or rows[-1][4] < 1.1) for rows in blocks)
    where = "above 0.9" if lower_only else "between 0.9 and 1.1"
    finding = f"at log n = 1e9 the {value} value over {scale} is {where} in each case"
    return support(holds, finding, _table(blocks))


def lattice_value(thorough: bool, value: str, scale: str, lower_only: bool = False) -> Verdict:
    blocks = [_ratios_to(scale, case, value) for case in cases("lattice", thorough)]
    if lower_only:
        holds, trend = all(rows[-1][3] > 0.9 * rows[-2][3] > 0 for rows in blocks), "falls"
    else:
        holds, trend = all(map(settles, blocks)), "moves"
    finding = f"the {value} value over {scale} {trend} by under 10% from log n = 1e6 to 1e9"
    return support(holds, finding, _table(blocks))


def value_beyond_early_time(thorough: bool, value: str, signals: str) -> Verdict:
    """The lower bounds (5.8) and (6.5), which wait until f(t) reaches `signals`."""
    blocks = []
    for case in cases("tree", thorough) + cases("lattice", thorough):

        def early(log_n: int, case: Case = case) -> int:
            needed = whole_above(evaluate(signals, case, n=arb(log_n).exp()))
            return max(topology(case[0]).F(needed), 1)  # so that there is a ratio

        blocks.append(_ratios(case, value, early, _LOG_SIZES))
    holds = all(row[3] >= 1 for rows in blocks for row in rows)
    finding = f"the {value} value is at least F({signals}) at log n = 1e3, 1e6 and 1e9"
    return support(holds, finding, _table(blocks))


def values_without_moments(thorough: bool, value: str, scale: str) -> Verdict:
    """A finite KL(Q1||Q0) is enough, whatever lambda and D are.

    Inequality (1) of docs/bounds.md and the weak law of large numbers give the lower bound, and
    Bhattacharyya's bound gives the upper one. The brackets are for two channels whose lambda is
    infinite.
    """
    heavy = [("tree:3", "exponential:1,0.6"), ("tree:4", "exponential:1,0.4")]
    return _near_one([_ratios_to(scale, case, value) for case in heavy], value, scale)


def weaker_channels(thorough: bool, at_least: str) -> Verdict:
    """The constants of both values on lattices, against a formula in the Gaussian shift mu."""
    rows, log_n = [], 10**4
    shifts = ("1", "1/4", "1/16", "1/64")[: 3 + thorough]
    for on, shift, value in product(("lattice:2", "lattice:3"), shifts, ("bayes", "minimax")):
        case = (on, f"gaussian:0,{shift}")
        scale = evaluate("L^(1/(l+1))", case, L=log_n)
        constant = rounded_down(bracket(case, value, log_n)[0] / scale)
        rows.append(
            (*case, value, constant, rounded_up(evaluate(at_least, case, mu=evaluate(shift))))
        )
    finding = (
        f"at log n = 1e4, both values over (log n)^(1/(l+1)) are at least {at_least} for each "
        "Gaussian shift mu in the table"
    )
    header = ("topology", "channel", "value", "ratio at least", "claimed")
    return support(all(row[3] >= row[4] for row in rows), finding, [header, *rows])


def extreme_error_levels(thorough: bool, loose: str, strict: Sequence[str]) -> Verdict:
    rows, holds = [], True
    for on in ("tree:3", "lattice:2"):
        own = [(on, a, *bracket((on, GAUSSIAN), "minimax", 5, a)) for a in (loose, *strict)]
        rises = all(new[2] > old[3] + 1 for old, new in pairwise(own))
        holds = holds and own[0][3] == 0 and rises
        rows += own
    finding = (
        f"with {GAUSSIAN} and n = 148, the value is 0 at alpha = {loose} and rises by over a round "
        "at each smaller alpha"
    )
    header = ("topology", "alpha", "value at least", "value at most")
    return support(holds, finding, [header, *rows])


def conjectured_order(
    thorough: bool, value: str, graphs: Mapping[str, str], power: float
) -> Verdict:
    """Conjecture 3.7 where f is the same at every vertex, so that both sides are F(log n).

    `graphs` gives each topology its alpha.
    """
    blocks = []
    for spelling, alpha in graphs.items():
        inverse, sizes = topology(spelling).F, (10**3, 10**4, 10**5)[not thorough :]

        def scale(log_n: int, inverse: Any = inverse) -> float:
            return inverse(log_n) ** power

        blocks.append(_ratios((spelling, GAUSSIAN), value, scale, sizes, alpha))
    finding = (
        f"on {' and '.join(graphs)}, the {value} value over the conjectured order moves by under "
        "10% from log n = 1e4 to 1e5"
    )
    return support(all(map(settles, blocks)), finding, _table(blocks))


def initial_error(thorough: bool, tree: str, lattice: str) -> Verdict:
    """On a whole ball the centre is a median, and no error exceeds the diameter.

    One test for each candidate moves no posterior weight by more than a factor of 9 * 9.
    """
    blocks = []
    for case in cases("tree", thorough) + cases("lattice", thorough):
        graph, rows = topology(case[0]), []
        for radius in (10, 100, 1000):
            n = graph.ball(radius)
            unit = evaluate(lattice if isinstance(graph, Lattice) else tree, case, n=n)
            prior = arb(graph.ball_distance_sum(1)(radius)) / n
            ends = (rounded_down(prior / 81 / unit), rounded_up(2 * radius / unit))
            rows.append((case[0], TESTING, radius, *ends))
        blocks.append(rows)
    table = _table(blocks)
    table[0] = ("topology", "channel", "radius of V_n", *table[0][3:])
    finding = "bounds on the error over the claimed order move by under 10% from radius 100 to 1000"
    return support(all(map(settles, blocks)), finding, table)
