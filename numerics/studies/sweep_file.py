"""The file in which a sweep stores each run under its settings. Several sweeps may share one."""

import json
import os
import stat
import time
from collections import Counter
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from ...theory import InputError
from ...theory.errors import quoted
from ..core.releases import UNRECORDED
from ..core.runner import Run
from ..files.output import REMEDY, Output, resolved

FORMAT, VERSION = "cascadelab sweep", 2
_SAVE_SECONDS = 1.0
_OUTCOMES = ("stopped", "never", "distance")

Settings = dict[str, Any]
Entry = dict[str, Any]
"""A run and its settings, as the file holds them."""


class SweepFile:
    """Reads and saves runs. Any other runs and keys in the file are kept as they are.

    `force` starts afresh on a file that is not a sweep's.
    """

    def __init__(self, file: str | Path, force: bool) -> None:
        self._path, self._force = Path(file), force
        self._entries = self._read()[1]
        self._output: Output | None = None
        self._next_save = 0.0
        self._unsaved = False

    def find(self, settings: Settings) -> Run | None:
        entry = self._entries.get(_canonical(settings))
        return None if entry is None else _run(entry)

    def prepare_to_write(self) -> None:
        """Check that the file can be written. A file with every point is never checked."""
        if self._output is None:
            self._output = Output("sweep", self._path, force=self._force, marked=False)
            self._unsaved = True
            self.save()

    def record(self, settings: Settings, run: Run) -> None:
        """Save a finished run at once, and a partial one every second."""
        self._entries[_canonical(settings)] = {
            "settings": settings,
            "tally": [[*outcome, count] for outcome, count in run.tally.items()],
            "chunks": run.chunks,
            "trials": run.trials,
            "seconds": run.seconds,
            "partial": run.partial,
            "releases": run.releases,
        }
        self._unsaved = True
        if not run.partial or time.monotonic() > self._next_save:
            self.save()

    def save(self) -> None:
        """Merge with what other sweeps have saved meanwhile."""
        if self._output is None or not self._unsaved:
            return
        try:
            with self._lock():
                document, entries = self._read()
                for key, entry in self._entries.items():
                    entries[key] = max(entries.get(key, entry), entry, key=_progress)
                document |= {"version": VERSION, "runs": list(entries.values())}
                self._output.write(json.dumps(document))
        except OSError as error:
            raise InputError(f"cannot lock {quoted(self._path)}: {error.strerror}") from None
        self._entries, self._unsaved = entries, False
        self._next_save = time.monotonic() + _SAVE_SECONDS

    def _lock(self) -> BaseFileLock:
        """One lock for the file and all symbolic links to it, with the file's own permissions."""
        target = resolved(self._path)
        target.parent.mkdir(parents=True, exist_ok=True)
        lock_file = target.with_name(f".{target.name}.lock")
        if not target.exists():
            return FileLock(lock_file)
        return FileLock(lock_file, mode=stat.S_IMODE(target.stat().st_mode) | 0o600)

    def _read(self) -> tuple[dict[str, Any], dict[str, Entry]]:
        """The whole document, and its runs by their settings."""
        try:
            content = self._path.read_bytes() if os.path.isfile(self._path) else b""
        except OSError as error:
            raise InputError(f"cannot read {quoted(self._path)}: {error.strerror}") from None
        try:
            if content:
                return _parse(content, self._path)
        except InputError:
            if not self._force:
                raise
        return {"format": FORMAT, "version": VERSION}, {}


def _canonical(settings: Settings) -> str:
    return json.dumps(settings, sort_keys=True)


def _progress(entry: Entry) -> tuple[bool, int]:
    """Of two entries with the same settings, the one that is further on has the larger value."""
    return not entry["partial"], entry["trials"]


def _parse(content: bytes, path: Path) -> tuple[dict[str, Any], dict[str, Entry]]:
    try:
        document = json.loads(content)
        if document["format"] != FORMAT:
            raise KeyError("format")
        if document["version"] in (1, VERSION):  # Version 2 only adds to what a run may hold.
            entries: dict[str, Entry] = {}
            for entry in document["runs"]:
                _run(entry)  # This raises an error if the numbers are impossible.
                key = _canonical(entry["settings"])
                entries[key] = max(entries.get(key, entry), entry, key=_progress)
            return document, entries
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{quoted(path)} is not a sweep's file, or is damaged; {REMEDY}") from None
    raise InputError(
        f"{quoted(path)} has format version {quoted(document['version'])}; upgrade cascadelab"
    )


def _run(entry: Entry) -> Run:
    tally = Counter({tuple(row[:-1]): row[-1] for row in entry["tally"]})
    numbers = (entry["chunks"], entry["trials"], entry["seconds"])
    outcomes = sum(count for key, count in tally.items() if key[0] in _OUTCOMES)
    tallied = [x for row in entry["tally"] for x in row[1:]]
    if min(*numbers, *tallied) < 0 or outcomes > entry["trials"]:
        raise ValueError
    releases = {
        str(name): str(text) for name, text in dict(entry.get("releases", UNRECORDED)).items()
    }
    return Run(tally, *numbers, partial=bool(entry["partial"]), releases=releases)
