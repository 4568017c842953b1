"""The step that every reader of a TOML file shares: its syntax, version and title."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...theory.errors import InputError, quoted
from .text import read_text

VERSION = 1
HEADER_KEYS = ("version", "title")


def read_toml(
    path: Path, megabytes: int, *, parse_float: Callable[[str], Any] = float, hint: str = ""
) -> dict[str, Any]:
    """The file's keys, less HEADER_KEYS. `hint` follows an error of syntax."""
    text = read_text(path, megabytes)
    try:
        document = tomllib.loads(text, parse_float=parse_float)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cause = f"{error}; {hint}" if hint else error
        raise InputError(f"{quoted(path)} is not TOML: {cause}") from None
    except ValueError:
        raise InputError(f"{quoted(path)} holds an integer with too many digits") from None
    for key, version in document.items():
        if key.lower() == "version" and version not in (VERSION, str(VERSION)):
            raise InputError(
                f"{quoted(path)} has version {quoted(version)}, and this release reads {VERSION}"
            )
    return {key: value for key, value in document.items() if key.lower() not in HEADER_KEYS}
