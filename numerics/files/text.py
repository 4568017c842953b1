"""Reading a file as text, and keeping labels plain."""

import re
import unicodedata
from pathlib import Path

from ...theory.errors import InputError, quoted
from .unpacking import decoded, is_workbook, read_bytes

_INVISIBLE = str.maketrans("\u00a0\u2007\u202f", "   ", "\u00ad\u200b\u200e\u200f\u2060\ufeff")


def read_text(path: Path, megabytes: int) -> str:
    """The text of a format that must be Unicode, such as TOML or JSON. It may be packed."""
    if is_workbook(data := read_bytes(path, megabytes)):
        raise InputError(f"{quoted(path)} is a workbook, and only a table can be read from one")
    text = decoded(data, path)
    if text.notes:
        raise InputError(f"{quoted(path)} is not UTF-8 or UTF-16 text; save it as UTF-8")
    return text.content


def visible(label: str) -> str:
    """Labels that look the same are the same: one kind of space and accent, and no hidden marks."""
    return unicodedata.normalize("NFC", label.translate(_INVISIBLE)).strip()


def as_cell(value: object) -> str:
    """Text for a CSV file, which a spreadsheet will not run as a formula."""
    text = str(value)
    starts_a_formula = re.match(r"[=@+\t\r']|-(?![0-9.]+$)", text)
    return "'" + text if starts_a_formula else text
