"""One way to read a table as a network, and how strongly the file supports it."""

from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np

from ..core.arrays import Integers
from ..files.tables import renamed, tidy
from ..networks.labels import without_floats
from .table_options import TableOptions


class Support(IntEnum):
    NONE = 0
    """The table fits, but nothing suggests this reading. Only an option picks it."""
    POSSIBLE = 1
    """It is offered if there is nothing better."""
    SUSPECTED = 2
    """There is enough evidence that the user must be asked, and too little to go on unasked."""
    LIKELY = 3
    """It is used if it has no rival."""
    CERTAIN = 4
    """The file says so itself, or could not look as it does by chance."""


@dataclass(frozen=True)
class Reading:
    """Each row of `ends` is an edge, as two indices into `labels`."""

    description: str
    support: Support
    labels: list[str]
    ends: Integers
    notes: tuple[str, ...] = ()
    options: TableOptions = field(default_factory=TableOptions)
    """The options that pick this reading."""

    def with_whole_numbers(self) -> "Reading":
        """The same, with labels such as 2.0 restored to the whole numbers that they were."""
        ends, labels = renamed(self.ends, self.labels, without_floats(self.labels))
        if labels is self.labels:
            return self
        note = "Labels written as floats, such as 2.0, were read as whole numbers."
        return replace(self, labels=labels, ends=ends, notes=(*self.notes, note))


class Ambiguous(Exception):
    """A reader met a choice that the file does not settle. Each of `choices` would settle it."""

    def __init__(
        self, reason: str, choices: list[TableOptions], support: Support = Support.SUSPECTED
    ) -> None:
        self.reason, self.choices, self.support = reason, choices, support


def either_header(reason: str, options: TableOptions) -> Ambiguous:
    return Ambiguous(reason, [replace(options, header=False), replace(options, header=True)])


def indexed(cells: list[str]) -> tuple[Integers, list[str]]:
    """Each cell as an index into the distinct labels."""
    numbers: dict[str, int] = {}
    codes = np.array([numbers.setdefault(cell, len(numbers)) for cell in cells], np.int64)
    return renamed(codes, list(numbers), tidy(list(numbers)))


def is_column_numbers(cells: list[str]) -> bool:
    """Whether these are the names 0, 1, ... that pandas gives to columns that have none."""
    return len(cells) > 1 and all(cell == str(i) for i, cell in enumerate(cells))
