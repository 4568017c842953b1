"""A small linear program, solved exactly. HiGHS searches in floats, and fractions check it.

A basis is a set of as many constraints as there are unknowns. It is optimal if the point at which
they are tight meets every constraint, and the objective is a nonnegative mixture of their rows.
"""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mat

Row = Sequence[Fraction]


def least_sum(rows: Sequence[Row], limits: Row) -> list[Fraction] | None:
    """The x >= 0 of least sum with rows x <= limits, or None if there is no such x.

    >>> least_sum([[Fraction(-3), Fraction(-1)]], [Fraction(-1)])
    [Fraction(1, 3), Fraction(0, 1)]
    """
    size = len(rows[0])
    # Every constraint is written as g x >= h. The first ones say that x >= 0.
    G = [[fmpq(int(i == j)) for j in range(size)] for i in range(size)]
    G += [[-_exact(entry) for entry in row] for row in rows]
    h = [fmpq(0)] * size + [-_exact(limit) for limit in limits]
    ones = [fmpq(1)] * size
    basis = _suggested_basis(G, h)
    if basis is None or min(_mixture(G, basis, ones)) < 0:
        basis = list(range(size))
    # Where rounding misled the search, the dual simplex method goes on. It always takes the first
    # constraint that will do, which is Bland's rule, and so cannot cycle.
    while True:
        point = fmpq_mat([G[i] for i in basis]).solve(fmpq_mat([[h[i]] for i in basis]))
        sides = (fmpq_mat(G) * point).entries()
        broken = next((i for i, side in enumerate(sides) if side < h[i]), None)
        if broken is None:
            return [Fraction(int(x.p), int(x.q)) for x in point.entries()]
        shares = zip(_mixture(G, basis, ones), _mixture(G, basis, G[broken]), basis, strict=True)
        ratios = [(price / share, i) for price, share, i in shares if share > 0]
        if not ratios:  # Every point that meets the basis breaks this constraint too.
            return None
        basis[basis.index(min(ratios)[1])] = broken


def _exact(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def _mixture(G: list[list[fmpq]], basis: list[int], row: list[fmpq]) -> list[fmpq]:
    """The multiples of the basis's rows that add up to this row."""
    columns = fmpq_mat([G[i] for i in basis]).transpose()
    return columns.solve(fmpq_mat([[entry] for entry in row])).entries()


def _suggested_basis(G: list[list[fmpq]], h: list[fmpq]) -> list[int] | None:
    """Return independent constraints that HiGHS finds tight, or None if it fails.

    Those with the largest dual price come first.
    """
    import numpy as np
    from scipy.optimize import linprog

    size = len(G[0])
    try:
        rows, limits = -np.array(G, float), -np.array(h, float)
    except OverflowError:
        return None
    found = linprog(np.ones(size), rows, limits, bounds=(None, None), method="highs")
    if not found.success:
        return None
    basis: list[int] = []
    for i in np.lexsort((found.ineqlin.residual, found.ineqlin.marginals)).tolist():
        if fmpq_mat([G[j] for j in (*basis, i)]).rank() > len(basis):
            basis.append(i)
    return basis
