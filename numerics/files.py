"""Reading a file as text, and keeping labels plain."""

import gzip
import json
import re
import unicodedata
import zlib
from pathlib import Path

from ..theory.errors import InputError, quoted

_INVISIBLE = str.maketrans("\u00a0\u2007\u202f", "   ", "\u00ad\u200b\u200e\u200f\u2060\ufeff")
_PACKED = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "a workbook or a zip file; save it as CSV or unpack it",
    (b"BZh91AY", b"\xfd7zXZ", b"7z\xbc\xaf"): "an archive; unpack it",
}


def read_bytes(path: Path, megabytes: int) -> bytes:
    """A file's content, which may be gzipped."""
    limit = megabytes * 10**6
    too_large = InputError(f"{quoted(path)} is larger than the limit of {megabytes:,} MB")
    try:
        if not path.is_file():
            raise InputError(f"{quoted(path)} must be an existing file")
        if path.stat().st_size > limit:
            raise too_large
        if (data := path.read_bytes()).startswith(b"\x1f\x8b"):
            with gzip.open(path) as packed:
                # Measured before it is held, so that a small file cannot fill the memory.
                if packed.seek(limit + 1) > limit:
                    raise too_large
            data = gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "its gzip data is damaged or cut short"
        raise InputError(f"cannot read {quoted(path)}: {cause}") from None
    for marks, kind in _PACKED.items():
        if data.startswith(marks):
            raise InputError(f"{quoted(path)} is {kind}")
    return data


def decoded(data: bytes, path: Path) -> str:
    """Unicode text, with one kind of line end and one spelling for each accent."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"line {line} of {quoted(path)} is not UTF-8 or UTF-16 text, and other encodings "
            "cannot be told apart; save it as UTF-8"
        ) from None
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def read_text(path: Path, megabytes: int) -> str:
    return decoded(read_bytes(path, megabytes), path)


def visible(label: str) -> str:
    """Labels that look the same are the same: one kind of space and accent, and no hidden marks."""
    return unicodedata.normalize("NFC", label.translate(_INVISIBLE)).strip()


def as_cell(value: object) -> str:
    """Text for a CSV file, which a spreadsheet will not run as a formula."""
    return "'" + text if re.match(r"[=@+\t\r']|-(?![0-9.]+$)", text := str(value)) else text
