"""From a file to its bytes, unpacked, and from bytes to text."""

import io
import os
import unicodedata
import zlib
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from ...theory.errors import InputError, quoted

_COMPRESSED = {b"\x1f\x8b": "gzip", b"\xfd7zXZ": "lzma"} | {
    b"BZh%d1AY" % level: "bz2" for level in range(1, 10)
}
_ZIP, _OLD_WORKBOOK, _SEVEN_ZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"7z\xbc\xaf"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
_MOST_LAYERS = 3


class Text(NamedTuple):
    """A file's text, and what a result should say about how it was got."""

    content: str
    notes: tuple[str, ...] = ()


def read_bytes(path: Path, megabytes: int) -> bytes:
    """A file's content, unpacked from gzip, bz2, xz or zip. A workbook stays as it is."""
    if not os.path.isfile(path):
        raise InputError(f"{quoted(path)} must be an existing file")
    try:
        _check_size(path, path.stat().st_size, megabytes)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {quoted(path)}: {error.strerror}") from None
    if data.startswith(_SEVEN_ZIP):
        raise InputError(f"{quoted(path)} is a 7z archive; unpack it")
    for _ in range(_MOST_LAYERS + 1):
        if not data.startswith((*_COMPRESSED, _ZIP)):
            return data
        if (unpacked := _unpacked(path, data, megabytes)) is None:
            return data
        data = unpacked
    raise InputError(f"{quoted(path)} is packed more than {_MOST_LAYERS} times over")


def content_suffix(path: Path) -> str:
    """The suffix in lower case, or the one before it if that only names the packing."""
    packed = path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip")
    return Path(path.stem if packed else path.name).suffix.lower()


def is_workbook(data: bytes) -> bool:
    """Whether what `read_bytes` gave is a workbook. It has unpacked every other zip file."""
    return data.startswith((_ZIP, _OLD_WORKBOOK))


def decoded(data: bytes, path: Path) -> Text:
    """Unicode text, with one kind of line end and one spelling for each accent."""
    from charset_normalizer import from_bytes

    # Labels are not prose, so the library must not judge how natural they look: it would take some
    # valid UTF-8 for Windows-1252. With a sample of one character, the first that decodes is best.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=100.0,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(f"{quoted(path)} is not text in UTF-8, UTF-16 or Windows-1252")
    content = unicodedata.normalize("NFC", str(match).replace("\r\n", "\n").replace("\r", "\n"))
    if match.encoding == "cp1252":
        return Text(
            content, (f"{quoted(path.name)} is not Unicode, and was read as Windows-1252.",)
        )
    return Text(content)


def _unpacked(path: Path, data: bytes, megabytes: int) -> bytes | None:
    """The content of one layer of packing, or None for a workbook."""
    from lzma import LZMAError
    from zipfile import BadZipFile

    try:
        if data.startswith(_ZIP):
            return _only_member(path, data, megabytes)
        module = next(name for mark, name in _COMPRESSED.items() if data.startswith(mark))
        packed: IO[bytes] = import_module(module).open(io.BytesIO(data))
        # Measured before it is held, so that a small file cannot fill the memory.
        _check_size(path, packed.seek(megabytes * 10**6 + 1), megabytes)
        packed.seek(0)
        return packed.read()
    except InputError:
        raise
    except (OSError, EOFError, ValueError, zlib.error, LZMAError, BadZipFile):
        raise InputError(f"cannot unpack {quoted(path)}: it is damaged or cut short") from None
    except RuntimeError:
        raise InputError(
            f"cannot unpack {quoted(path)}: it has a password or an unusual compression"
        ) from None


def _only_member(path: Path, data: bytes, megabytes: int) -> bytes | None:
    from zipfile import ZipFile

    archive = ZipFile(io.BytesIO(data))
    if _WORKBOOK_PARTS & set(archive.namelist()):
        _check_size(path, sum(member.file_size for member in archive.infolist()), megabytes)
        return None
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir()
        and not PurePosixPath(member.filename.lower()).name.startswith((".", "readme", "licen"))
    ]
    if len(members) != 1:
        names = "".join(f", {quoted(member.filename)}" for member in members[:5])
        raise InputError(
            f"{quoted(path)} holds {len(members)} files{names}; unpack the one that you mean"
        )
    _check_size(path, members[0].file_size, megabytes)
    with archive.open(members[0]) as member:
        return member.read(members[0].file_size + 1)


def _check_size(path: Path, size: int, megabytes: int) -> None:
    if size > megabytes * 10**6:
        raise InputError(f"{quoted(path)} is larger than the limit of {megabytes:,} MB, unpacked")
