"""The options that say how a table lists a network, for a file that can be read in several ways."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ...theory.errors import InputError, quoted, unknown

LAYOUTS = ("edges", "matrix", "adjacency", "rows")
Columns = str | Sequence[str | int]
_Network = TypeVar("_Network")


@dataclass(frozen=True)
class TableOptions:
    """What is None is worked out from the file. `read_graph` describes each."""

    layout: str | None = None
    columns: tuple[str, str] | None = None
    header: bool | None = None
    missing: str | None = None

    @classmethod
    def read(
        cls, layout: str | None, columns: Columns | None, header: bool | None, missing: str | None
    ) -> TableOptions:
        if layout is not None and layout not in LAYOUTS:
            raise unknown("layout", str(layout), LAYOUTS)
        if header not in (None, True, False):
            raise InputError("header must be True, False or None")
        if (columns is not None or missing is not None) and layout not in (None, "edges"):
            raise InputError(f"columns and missing ends belong to the layout edges, not {layout}")
        pair = None if columns is None else _two_columns(columns)
        return cls(layout, pair, header, None if missing is None else str(missing))

    def refuse(self, subject: object) -> None:
        """For what is no table: an option that would be ignored is an error."""
        if words := self.words():
            given = "none was given" if subject is None else f"{quoted(subject)} is not one"
            raise InputError(f"{words[0]} is for a network's table in a file, and {given}")

    def words(self) -> list[str]:
        """The options as they are typed on the command line."""
        words = []
        if self.layout is not None:
            words += ["--layout", self.layout]
        if self.columns is not None:
            words += ["--columns", ",".join(self.columns)]
        if self.header is not None:
            words.append("--header" if self.header else "--no-header")
        if self.missing is not None:
            words += ["--missing", self.missing]
        return words


class SpellingWithOptions(str):
    """A topology's spelling or a file's name, with the options for the tables that it names.

    It is still that text, so a command can record it and keep its file from being overwritten.
    """

    options = TableOptions()


def with_options(network: _Network, options: TableOptions) -> _Network | SpellingWithOptions:
    """What to pass on in place of `network`, so that its file is read with these options."""
    if options == TableOptions():
        return network
    if not isinstance(network, str | Path):
        options.refuse(network)
    spelling = SpellingWithOptions(network)
    spelling.options = options
    return spelling


def options_of(network: object) -> TableOptions:
    return network.options if isinstance(network, SpellingWithOptions) else TableOptions()


def _two_columns(columns: Columns) -> tuple[str, str]:
    parts = columns.split(",") if isinstance(columns, str) else columns
    names = [str(part).strip() for part in parts] if isinstance(parts, Sequence) else []
    if len(names) != 2 or not all(names) or names[0].lower() == names[1].lower():
        raise InputError(
            "the columns must be two different names, or numbers from 1, such as from,to or 2,3"
        )
    return names[0], names[1]
