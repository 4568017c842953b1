"""The exact optimal cost when the state never changes. The results are reconstructed.

A belief in a cascade then never moves. With two symmetric observations, opposite decisions cancel,
so only finitely many beliefs can be reached, and the Bellman equation is a finite system.
"""

from fractions import Fraction

from flint import fmpq, fmpq_mat

from ..errors import InputError, Undecided
from .model import Belief, SocialModel
from .regions import regions, successors

MAX_ORBIT = 64


def no_change_value(model: SocialModel, belief: Belief) -> Fraction:
    """Compute the exact optimal cost of a model whose state never changes.

    Parameters
    ----------
    model
        A model with P = [[1, 0], [0, 1]].
    belief
        The probabilities of the two states.

    Returns
    -------
    Fraction

    Raises
    ------
    Undecided
        If more than 64 beliefs can be reached from this one.

    Examples
    --------
    >>> model = SocialModel(P=[[1, 0], [0, 1]], B=[[0.9, 0.1], [0.1, 0.9]],
    ...                     c=[[4.57, 5.57], [2.57, 0]], f=2, d=1.8, rho=0.8)
    >>> no_change_value(model, [0.3, 0.7])
    Fraction(217, 250)
    """
    if model.P != ((1, 0), (0, 1)):
        raise InputError("the case with no change needs P = [[1, 0], [0, 1]]")
    polytopes, orbit, moves = regions(model), [model.belief(belief)[1]], []
    for p in orbit:
        moves.append(successors(polytopes, p))
        orbit += [x for x in dict.fromkeys(x for _, x in moves[-1]) if x not in orbit]
        if len(orbit) > MAX_ORBIT:
            raise Undecided(f"the filter reaches over {MAX_ORBIT} beliefs; `social` gives bounds")

    # Policy iteration from stopping everywhere: the set that continues only grows.
    value, continuing = {p: model.f[1] * p for p in orbit}, set()
    while better := {
        p
        for p, move in zip(orbit, moves, strict=True)
        if model.d * (1 - p) + model.rho * sum(sigma * value[x] for sigma, x in move) < value[p]
    }:
        continuing |= better
        system, costs = [], []
        for p, move in zip(orbit, moves, strict=True):
            onward = move if p in continuing else []
            chances = (sum(sigma for sigma, x in onward if x == y) for y in orbit)
            system.append([(p == y) - model.rho * s for y, s in zip(orbit, chances, strict=True)])
            costs.append([model.d * (1 - p) if p in continuing else model.f[1] * p])
        solved = _flint(system).solve(_flint(costs)).entries()
        value = {p: Fraction(int(x.p), int(x.q)) for p, x in zip(orbit, solved, strict=True)}
    return value[orbit[0]]


def _flint(rows: list[list[Fraction]]) -> fmpq_mat:
    return fmpq_mat([[fmpq(x.numerator, x.denominator) for x in row] for row in rows])
