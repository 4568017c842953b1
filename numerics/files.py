"""Writing a file whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..theory import InputError
from ..theory.errors import quoted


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
