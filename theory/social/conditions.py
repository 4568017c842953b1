"""The assumptions A1, A2, A3 and S, and sufficient conditions for a simple policy, decided exactly.

The four assumptions are the paper's. The myopic and switching-curve conditions are reconstructed,
and may differ from those of its Theorems 4 and 5.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any

from ..errors import InputError
from ..exact.decimals import Scalar
from ..exact.linear_program import least_sum
from .model import Matrix, SocialModel, Vector, dot, rational
from .regions import Region, regions

MAX_PROGRAM_STATES = 20


@dataclass(frozen=True)
class Condition:
    """A condition on a model. It counts as true when it holds.

    Otherwise `witness` shows how it fails, with rows, columns and states numbered from 1.
    """

    name: str
    meaning: str
    witness: str | None

    @property
    def holds(self) -> bool:
        return self.witness is None

    def __bool__(self) -> bool:
        return self.holds

    def _data(self) -> dict[str, Any]:
        return {**vars(self), "holds": self.holds}


def negative_minor(matrix: Matrix) -> str | None:
    """Describe a negative 2 by 2 minor, or return None if there is none: the matrix is TP2."""
    for (i, top), (j, bottom) in combinations(enumerate(matrix, 1), 2):
        # The ratio bottom / top must not fall along the columns in which it is defined, so it is
        # enough to compare neighbouring ones.
        used = [k for k in range(len(top)) if top[k] or bottom[k]]
        for k, l in pairwise(used):
            if (minor := top[k] * bottom[l] - top[l] * bottom[k]) < 0:
                return f"rows {i}, {j} and columns {k + 1}, {l + 1} have the minor {minor}"
    return None


def assumptions(model: SocialModel) -> dict[str, Condition]:
    """Decide exactly whether the paper's four assumptions hold.

    Parameters
    ----------
    model
        The model to test.

    Returns
    -------
    dict
        A condition under each name. "A1" and "A2" say that B and P have no negative 2 by 2 minor.
        "A3" says that the entries of C do not increase. "S" says that there are two decisions, and
        each is the cheaper one in its own state.

    Examples
    --------
    >>> model = SocialModel(P=[[1, 0], [0.05, 0.95]], B=[[0.1, 0.9], [0.9, 0.1]],
    ...                     c=[[0, 1], [1, 0]], f=3, d=1.25, rho=0.98)
    >>> assumptions(model)["A1"].witness
    'rows 1, 2 and columns 1, 2 have the minor -4/5'
    """
    named = {f"in mode {a}, ": B for a, B in enumerate(model.modes, 1)} or {"": model.B}
    minors = (where + found for where, B in named.items() if (found := negative_minor(B[:2])))
    steps = enumerate(pairwise(model.C), 1)
    rises = (f"C({i}) = {a} < C({i + 1}) = {b}" for i, (a, b) in steps if a < b)
    found = [
        Condition("A1", "B is TP2", next(minors, None)),
        Condition("A2", "P is TP2", negative_minor(model.P)),
        Condition("A3", "C does not increase", next(rises, None)),
        Condition("S", "each state prefers its own decision", _against_s(model.c)),
    ]
    return {condition.name: condition for condition in found}


def policy_conditions(model: SocialModel) -> dict[str, Condition]:
    """Decide exactly three conditions, each of which implies a simple optimal policy.

    They concern the set D of beliefs pi with C' pi >= 0, which contains the stopping set.

    Parameters
    ----------
    model
        The model to test.

    Returns
    -------
    dict
        A condition under each name. "myopic": a public belief in D never leaves it, so D is the
        stopping set. "shiryaev": no private observation leads out of D, so D is the classical
        stopping set too; a model with sensing modes has no such entry. "switching": the stopping
        set is convex, and the action switches once along each segment of beliefs that starts at
        the first state or ends at the last.

    Examples
    --------
    >>> model = SocialModel(P=[[1, 0], [0.5, 0.5]], B=[[0.6, 0.4], [0.4, 0.6]],
    ...                     c=[[0, 1], [1, 0]], f=1, d=10, rho=0.9)
    >>> policy_conditions(model)["myopic"].holds
    True
    """
    polytopes, D = regions(model), _vertices(model.C)
    first, edge = polytopes[0], tuple(polytopes[0].high - 1 + row[0] for row in model.P)
    private = {(u, v) for B in model.modes or [model.B] for u, v in zip(*B[:2], strict=True)}
    leaves_private = _leaves(model, D, model.C, sorted(private))
    # D holds e_1, where q = 0, so only the first polytope can hold all of it.
    outside = next((_outside(v) for v in D if not _within(model, v, first)), None)
    leaves = leaves_private and (outside or _leaves(model, D, model.C, first.signals))
    failed = [name for name, condition in assumptions(model).items() if not condition]
    escapes = leaves and _leaves(model, _vertices(edge), edge, first.signals, not first.has_high)
    switching = f"{failed[0]} fails" if failed else outside or escapes
    found = [
        Condition("myopic", "stop just when C'pi >= 0", leaves),
        Condition("shiryaev", "so does the classical policy", leaves_private),
        Condition("switching", "one switching curve", switching),
    ]
    return {c.name: c for c in found if model.B or c.name != "shiryaev"}


def false_alarm_costs(model: SocialModel, least: Scalar = 1) -> Vector:
    """Find the smallest false alarm costs under which assumption A3 holds.

    Parameters
    ----------
    model
        Its P, d and rho are used, and its f is ignored.
    least
        The least allowed cost of a false alarm in the second state.

    Returns
    -------
    tuple of Fraction
        The increasing f with the least sum. The linear program for it is solved exactly.

    Examples
    --------
    >>> model = SocialModel(P=[[1, 0], [0.05, 0.95]], B=[[0.9, 0.1], [0.1, 0.9]],
    ...                     c=[[0, 1], [1, 0]], f=3, d=1.25, rho=0.98)
    >>> false_alarm_costs(model, least=2)
    (Fraction(0, 1), Fraction(2, 1))
    """
    if (floor := rational(least, "the least cost")) < 0:
        raise InputError("the least cost must not be negative")
    if (X := model.states) > MAX_PROGRAM_STATES:
        raise InputError(f"the linear program takes at most {MAX_PROGRAM_STATES} states")
    unit = [[Fraction(i == j) for j in range(1, X)] for i in range(X)]
    C = [[model.rho * model.P[i][j] - (i == j) for j in range(1, X)] for i in range(X)]
    rows, limits = [[-x for x in unit[1]]], [-floor]
    for i in range(X - 1):
        rows += [_minus(C[i + 1], C[i]), _minus(unit[i], unit[i + 1])]
        limits += [model.d * (i == 0), Fraction(0)]
    if (f := least_sum(rows, limits)) is None:
        raise InputError(f"no increasing f from {floor} satisfies A3 for this model")
    return (Fraction(0), *f)


def _minus(u: Sequence[Fraction], v: Sequence[Fraction]) -> list[Fraction]:
    return [x - y for x, y in zip(u, v, strict=True)]


def _against_s(c: Matrix) -> str | None:
    if len(c[0]) != 2:
        return f"it needs 2 local decisions, and c has {len(c[0])}"
    if c[0][1] <= c[0][0]:
        return f"c(1,2) = {c[0][1]} <= c(1,1) = {c[0][0]}"
    return f"c(2,1) = {c[1][0]} <= c(2,2) = {c[1][1]}" if c[1][0] <= c[1][1] else None


def _vertices(normal: Vector) -> list[Vector]:
    """The corners of the set of beliefs with normal' pi >= 0."""
    states = range(len(normal))
    found = [tuple(Fraction(k == i) for k in states) for i in states if normal[i] >= 0]
    for (i, a), (j, b) in combinations(enumerate(normal), 2):
        if a * b < 0:
            found.append(tuple((b * (k == i) - a * (k == j)) / (b - a) for k in states))
    return found


def _within(model: SocialModel, vertex: Vector, region: Region) -> bool:
    return 1 - dot(vertex, (row[0] for row in model.P)) in region


def _outside(vertex: Vector) -> str:
    return f"the local decisions at {_shown(vertex)} differ from those at the first state"


def _leaves(
    model: SocialModel,
    vertices: list[Vector],
    normal: Vector,
    signals: Iterable[tuple[Fraction, Fraction]],
    strictly: bool = False,
) -> str | None:
    """A vertex that some signal takes out of normal' pi >= 0, or if `strictly`, out of > 0."""
    onward = [dot(row[1:], normal[1:]) for row in model.P]
    changes = [row[0] for row in model.P]

    def witnesses() -> Iterator[str]:
        for vertex in vertices:
            changed, rest = dot(vertex, changes), dot(vertex, onward)
            for u, v in signals:
                margin = u * changed * normal[0] + v * rest
                if margin < 0 or (strictly and margin == 0):
                    yield f"a signal of chances {u} and {v} leads out from {_shown(vertex)}"

    return next(witnesses(), None)


def _shown(vertex: Vector) -> str:
    return f"({', '.join(map(str, vertex))})"
