"""Writing output files: whole or not at all, and never over a file that something else wrote."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ...theory.errors import InputError, quoted
from .marks import has_mark, mark_of, with_mark

REMEDY = "choose another name, or replace it with --force (force=True in Python)"
_NOUNS = {"simulate": "signals", "prove": "a certificate", "check": "a report"}
_LARGEST_OUTPUT = 2 * 10**9  # A larger file is not ours, and is not read to find that out.


class Output:
    """The files that a command is about to write. Make it before the work, since it may refuse.

    Parameters
    ----------
    command
        One word. An existing file is replaced only if it is empty, or if this command wrote it
        and it has not changed since.
    *files
        They are written together: none takes its place until all are complete.
    force
        Replace them whatever they hold.
    inputs
        The command's arguments that may name files. Those files are never replaced.
    receipt
        The one of `files` into which the caller puts the mark of a CSV file, which has no place
        for its own. By default that mark goes into a hidden file beside it.
    marked
        False if the caller reads the old content and keeps it all, so that no mark is needed.
    check_folder
        False if the work is worth doing even where its files cannot be written.
    """

    def __init__(
        self,
        command: str,
        *files: str | Path,
        force: bool = False,
        inputs: Iterable[object] = (),
        receipt: Path | None = None,
        marked: bool = True,
        check_folder: bool = True,
    ) -> None:
        self.command, self.paths = command, [Path(file) for file in files]
        self._force, self._receipt, self._marked = force, receipt, marked
        self._inputs = [name for value in inputs for name in _file_names(value)]
        self._check_files()
        if check_folder:
            for path in self.paths:
                _check_folder(path)

    @contextmanager
    def drafts(self) -> Iterator[list[Path]]:
        """One draft for each file. They take the files' places if the block ends without error."""
        with _explained(self.paths[0]), ExitStack() as folders:
            targets = [resolved(path) for path in self.paths]
            drafts = []
            for path, target in zip(self.paths, targets, strict=True):
                target.parent.mkdir(parents=True, exist_ok=True)
                folder = tempfile.TemporaryDirectory(prefix=".draft", dir=target.parent)
                drafts.append(Path(folders.enter_context(folder), path.name))
            yield drafts
            moves = list(zip(drafts, targets, strict=True))
            if self._marked:
                moves += self._add_marks(moves)
            for draft, _ in moves:
                with draft.open("rb+") as written:
                    os.fsync(written.fileno())
            self._check_files()  # A file may have come or changed during the work.
            for draft, target in moves:
                _put_in_place(draft, target)

    def write(self, text: str) -> Path:
        """Write the only file."""
        with self.drafts() as (draft,):
            draft.write_text(text, encoding="utf-8", newline="")
        return self.paths[0]

    def _add_marks(self, moves: list[tuple[Path, Path]]) -> list[tuple[Path, Path]]:
        """Mark each draft. Returns the drafts and targets of the hidden files that this needs."""
        hidden = []
        for draft, target in moves:
            content = draft.read_bytes()
            if (marked := with_mark(content, self.command)) is not None:
                draft.write_bytes(marked)
            elif self._receipt is None:
                receipt = _hidden_receipt(draft)
                receipt.write_text(mark_of(content, self.command) + "\n", encoding="utf-8")
                hidden.append((receipt, _hidden_receipt(target)))
        return hidden

    def _check_files(self) -> None:
        targets = [resolved(path) for path in self.paths]
        for path, target in zip(self.paths, targets, strict=True):
            if targets.count(target) > 1:
                raise InputError(f"{quoted(path)} and another output are links to the same file")
            with _explained(path):
                self._check_file(path)

    def _check_file(self, path: Path) -> None:
        try:
            status = path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a device or a pipe"
            raise InputError(f"{quoted(path)} is {kind}; give the name of a file")
        if self._force:
            return
        if any(os.path.isfile(name) and path.samefile(name) for name in self._inputs):
            raise InputError(f"{quoted(path)} is an input of this command; {REMEDY}")
        if self._marked and status.st_size and not self._is_own(path):
            raise InputError(
                f"{quoted(path)} holds something other than {_NOUNS.get(self.command, 'a figure')} "
                f"that `{self.command}` wrote, or has been changed since; {REMEDY}"
            )
        if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
            raise InputError(f"{quoted(path)} is read-only; {REMEDY}")

    def _is_own(self, path: Path) -> bool:
        if path.stat().st_size > _LARGEST_OUTPUT:
            return False
        content = path.read_bytes()
        if has_mark(content, self.command):
            return True
        receipt = self._receipt or _hidden_receipt(resolved(path))
        if not os.path.isfile(receipt):
            return False
        return mark_of(content, self.command).encode() in receipt.read_bytes()


def resolved(path: Path) -> Path:
    """The file that a write to `path` reaches, past all symbolic links."""
    return Path(os.path.realpath(path))


def _hidden_receipt(path: Path) -> Path:
    return path.with_name(f".{path.name}.cascadelab")


def _file_names(argument: object) -> list[str | Path]:
    """In a spelling such as "comb.csv x lattice:1", any word may name a file."""
    if isinstance(argument, str):
        return [argument, *re.split(r"[\s()*]+", argument)]
    return [argument] if isinstance(argument, Path) else []


def _check_folder(path: Path) -> None:
    nearest = next(folder for folder in resolved(path).parents if os.path.exists(folder))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise InputError(f"cannot write in {quoted(path.parent)}; choose another folder")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {quoted(path)}: {error.strerror or error}") from None


def _put_in_place(draft: Path, target: Path) -> None:
    """Rename the draft, which is atomic, unless that would lose a hard link or the owner."""
    if target.is_file() and not target.is_symlink():
        old = target.stat()
        if hasattr(os, "chown"):
            with suppress(OSError):  # Only an administrator may give a file away.
                os.chown(draft, old.st_uid, old.st_gid)
        new = draft.stat()
        same_owner = (new.st_uid, new.st_gid) == (old.st_uid, old.st_gid)
        if (old.st_nlink > 1 or not same_owner) and os.access(target, os.W_OK):
            _overwrite(target, draft.read_bytes())
            return
        with suppress(PermissionError):  # Some file systems have no permissions to keep.
            shutil.copystat(target, draft)  # This takes access lists too, and the old time.
            os.utime(draft)
    os.replace(draft, target)


def _overwrite(target: Path, content: bytes) -> None:
    """Write into the file itself, and put the old content back if that fails."""

    def fill(data: bytes) -> None:
        with target.open("rb+") as file:
            file.write(data)
            file.truncate()
            os.fsync(file.fileno())

    old = target.read_bytes()
    try:
        fill(content)
    except BaseException:
        fill(old)
        raise
