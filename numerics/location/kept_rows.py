"""The option `keep`, which picks rows of a table of observations, and tables of several runs."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ...theory.errors import InputError, quoted
from ..files.tables import named
from ..networks.finite import counted

_RUN = (
    "(run|trial|rep|replicate|replication|repetition|sim|simulation|cascade|outbreak|epidemic"
    "|experiment|reali[sz]ation|iter|iteration|episode|scenario|seed)"
    "(id|no|nr|num|number|index|idx|name)?"
)
_MOST_SHOWN = 6


@dataclass(frozen=True)
class Condition:
    """The rows that have one of `values` in `column`."""

    column: str
    values: tuple[str, ...]

    def position(self, header: Sequence[str]) -> int:
        """Where the column is among these."""
        found = [i for i, name in enumerate(header) if as_word(name) == as_word(self.column)]
        if len(found) != 1:
            raise InputError(
                f"--keep needs one column named {quoted(self.column)}; "
                f"it can choose from: {some_of(header) or 'none'}"
            )
        return found[0]

    def matches(self, cells: Iterable[object]) -> list[bool]:
        """Whether each cell has one of the values. A value that no cell has may be a slip."""
        words = list(map(as_word, cells))
        if not self.values:
            raise InputError(f"give --keep the values too, as in {self.column}=VALUE")
        if absent := set(self.values).difference(words):
            raise InputError(
                f"no row has {some_of(absent)} in the column {quoted(self.column)}, "
                f"which holds {some_of(words)}"
            )
        return [word in self.values for word in words]


@dataclass(frozen=True)
class Keep:
    """The conditions that a row must meet, and whether all such rows are read with no question."""

    conditions: tuple[Condition, ...] = ()
    every_row: bool = False

    @classmethod
    def read(cls, given: str | Sequence[str] | None) -> "Keep":
        """From one or more of: all, COLUMN, and COLUMN=VALUE,VALUE."""
        if given is None:
            return cls()
        conditions, every_row = [], False
        for text in given if isinstance(given, list | tuple) else [given]:
            if not isinstance(text, str) or not text.strip():
                raise InputError(f"--keep must be all or COLUMN=VALUE,VALUE, not {quoted(text)}")
            if as_word(text) == "all":
                every_row = True
            else:
                column, equals, values = text.partition("=")
                words = tuple(map(as_word, values.split(","))) if equals else ()
                conditions.append(Condition(column.strip(), words))
        return cls(tuple(conditions), every_row)


def left_out(kept: Sequence[bool], column: str) -> str:
    """The note that says how many rows a column has removed."""
    return f"{counted(kept.count(False), 'row')} left out, by the column {quoted(column)}."


def as_word(cell: object) -> str:
    """A cell in lower case, with spaces between its words, and 1 for 1.0."""
    word = re.sub(r"(?<=[a-z])[-_ ]+(?=[a-z])", " ", str(cell).strip().lower())
    return re.sub(r"^(-?[0-9]+)\.0*$", r"\1", word)


def some_of(words: Iterable[str]) -> str:
    """The first few of the different words, for a message."""
    distinct = list(dict.fromkeys(words))
    shown = ", ".join(map(quoted, distinct[:_MOST_SHOWN]))
    return f"{shown}, ..." if len(distinct) > _MOST_SHOWN else shown


def refers_to_run(name: str) -> bool:
    return bool(named([name.lower()], _RUN))


def refuse_several_runs(header: Sequence[str], cells: Callable[[int], Iterable[object]]) -> None:
    """The model has one cascade. `cells` gives the column at a position of the header."""
    for i in named([name.lower() for name in header], _RUN):
        runs = [as_word(cell) for cell in dict.fromkeys(cells(i))]
        if len(set(runs)) > 1:
            raise InputError(
                f"the column {quoted(header[i])} holds {some_of(runs)}, so the table may have "
                f"several cascades; choose one with --keep {quoted(f'{header[i]}={runs[0]}')}, "
                "or give --keep all to read every row as part of one cascade"
            )
