"""The symmetry operations of a space group or a plane group, from its Hermann-Mauguin symbol."""

import itertools
import math
import re
from dataclasses import dataclass

import numpy as np
from flint import fmpz_mat

from ...theory.errors import InputError, quoted
from ..core.arrays import Floats

# gemmi has no plane groups. Each is what a space group that keeps z does to x and y.
_PLANE_GROUPS = {
    "p1": "P1",
    "p2 p211": "P112",
    "pm p1m1": "Pm11",
    "pg p1g1": "Pb11",
    "cm c1m1": "Cm11",
    "p2mm pmm": "Pmm2",
    "p2mg pmg": "Pma2",
    "p2gg pgg": "Pba2",
    "c2mm cmm": "Cmm2",
    "p4": "P4",
    "p4mm p4m": "P4mm",
    "p4gm p4g": "P4bm",
    "p3": "P3",
    "p3m1": "P3m1",
    "p31m": "P31m",
    "p6": "P6",
    "p6mm p6m": "P6mm",
}
# The same groups with their axes exchanged.
_PLANE_GROUPS |= {"p11m": "P1m1", "p11g": "P1a1", "c11m": "C1m1", "p2gm": "Pbm2"}


@dataclass(frozen=True)
class Setting:
    """A group with a choice of origin and axes, acting on the coordinates of its usual cell.

    Operation i takes the column x to rotations[i] @ x + translations[i]. There is one for each
    element of the point group. The rows of `primitive` generate all pure translations, which in a
    centred cell include fractional ones.
    """

    symbol: str
    rotations: Floats
    translations: Floats
    primitive: Floats

    def images(self, point: Floats) -> Floats:
        return self.rotations @ point + self.translations

    @property
    def centrings(self) -> Floats:
        """The pure translations within the usual cell, zero first. Each has order 1, 2 or 3."""
        steps = np.array(list(itertools.product(range(3), repeat=len(self.primitive))))
        return np.unique(np.rint(6 * steps @ self.primitive) % 6, axis=0) / 6

    def symmetric(self, gram: Floats) -> Floats:
        """The mean of a cell's Gram matrix over the point group, which keeps it."""
        return np.mean(self.rotations.transpose(0, 2, 1) @ gram @ self.rotations, axis=0)

    def only_shape(self) -> Floats | None:
        """The Gram matrix, if the group allows cells of one shape only, as a cubic group does."""
        # The character of the action on symmetric matrices counts those that are kept.
        traces = np.einsum("nii->n", self.rotations)
        traces_of_squares = np.einsum("nij,nji->n", self.rotations, self.rotations)
        if not math.isclose(np.mean(traces**2 + traces_of_squares) / 2, 1):
            return None
        gram = self.symmetric(np.eye(len(self.primitive)))
        return gram / gram.max()


def settings(symbol: str, dimension: int) -> list[Setting]:
    """Every setting that a symbol may mean: two if it leaves the origin or the axes open."""
    import gemmi

    name, _, choice = re.sub(r"[\s_()\"]", "", symbol).partition(":")
    if dimension == 2:
        matches = (space for names, space in _PLANE_GROUPS.items() if name.lower() in names.split())
        name = next(matches, "")
    # A number alone would leave the axes open in too many ways.
    group = gemmi.find_spacegroup_by_name(name) if re.fullmatch(r"[A-Za-z][!-~]+", name) else None
    if group is None:
        kind = "plane group, such as p4mm" if dimension == 2 else "space group, such as Fd-3m:2"
        raise InputError(
            f"its nodes have {dimension} coordinates, and {quoted(symbol)} is not the symbol of a "
            f"{kind}"
        )
    # Systre's own preference comes first: the second origin, and hexagonal axes.
    choices = {"1": "21", "2": "21", "H": "HR", "R": "HR"}.get(group.ext, "")
    if choice and choices:
        if choice.upper() not in list(choices):
            options = " or ".join(f":{letter}" for letter in choices)
            raise InputError(f"the group {quoted(symbol)} may end only in {options}")
        choices = choice.upper()
    elif choice not in ("", "1", "2"):
        raise InputError(f"the group {quoted(name)} has no setting {quoted(choice)}")
    symbols = [f"{group.hm}:{letter}" for letter in choices] or [group.hm]
    return [_setting(full, dimension) for full in symbols]


def _setting(symbol: str, d: int) -> Setting:
    import gemmi

    operations, unit = gemmi.SpaceGroup(symbol).operations(), gemmi.Op.DEN
    rotations = np.array([op.rot for op in operations.sym_ops])[:, :d, :d]
    translations = np.array([op.tran for op in operations.sym_ops])[:, :d]
    generators = np.r_[unit * np.eye(d, dtype=int), np.array(operations.cen_ops)[:, :d]]
    primitive = np.array(fmpz_mat(generators.tolist()).hnf().tolist()[:d], dtype=int)
    return Setting(symbol.replace(" ", ""), rotations / unit, translations / unit, primitive / unit)
