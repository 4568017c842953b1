"""The mark by which a command knows its own earlier output.

A mark names the command and holds the checksum of what it wrote, as in
"cascadelab prove sha256:9f86...". So it fits no other file, and no longer fits after an edit.
It stands inside the file, in a place that the format's readers skip.
"""

import hashlib
import re
import zlib
from collections.abc import Callable
from typing import NamedTuple

_TAIL = 1000  # Every format below has its mark within so many bytes of the end.


class _Format(NamedTuple):
    start: bytes
    """What a file of this format starts with."""
    end: bytes
    """The mark goes just before the last occurrence of this."""
    wrapped: Callable[[bytes], bytes]


def _png_text(mark: bytes) -> bytes:
    text = b"Source\0" + mark
    chunk = b"tEXt" + text
    return len(text).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)


_FORMATS = (
    _Format(b"\x89PNG", b"\0\0\0\0IEND", _png_text),
    _Format(b"%PDF", b"startxref", lambda mark: b"%% %s\n" % mark),
    _Format(b"<", b"</", lambda mark: b"<!-- %s -->\n" % mark),
    _Format(b"{\n", b"\n}", lambda mark: b',\n  "written_by": "%s"' % mark),
    _Format(b'{"', b"}", lambda mark: b',"written_by":"%s"' % mark),
)


def mark_of(content: bytes, command: str) -> str:
    return f"cascadelab {command} sha256:{hashlib.sha256(content).hexdigest()}"


def with_mark(content: bytes, command: str) -> bytes | None:
    """The content with its mark inside, or None if its format has no place for one, as CSV."""
    for form in _FORMATS:
        if content.startswith(form.start):
            before, end, after = content.rpartition(form.end)
            return before + form.wrapped(mark_of(content, command).encode()) + end + after
    return None


def has_mark(content: bytes, command: str) -> bool:
    """Whether this is exactly what `with_mark` gave for some content, and this command."""
    marks = re.findall(rb"cascadelab \w+ sha256:[0-9a-f]{64}", content[-_TAIL:])
    for form in _FORMATS:
        if marks and content.startswith(form.start):
            before, _, after = content.rpartition(form.wrapped(marks[-1]))
            return with_mark(before + after, command) == content
    return False
