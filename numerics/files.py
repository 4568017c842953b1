"""Reading a text file, and writing a file whole or not at all."""

import os
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..theory import InputError
from ..theory.errors import quoted


def read_text(path: Path, megabytes: int) -> str:
    try:
        if not path.is_file() or path.stat().st_size > megabytes * 10**6:
            raise InputError(f"{quoted(path)} must be an existing file of at most {megabytes:,} MB")
        return unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {quoted(path)}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{quoted(path)} is not UTF-8 text; save it as UTF-8") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` once it is complete."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft", dir=path.parent) as folder:
            yield (draft := Path(folder, path.name))
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            os.replace(draft, path)
    except OSError as error:
        raise InputError(f"cannot write in {quoted(path.parent)}: {error.strerror}") from None
