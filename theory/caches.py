"""Somewhere for numba and matplotlib to keep their caches, where the usual places are read-only.

numba refuses to compile a cached function without a folder to write in. It also runs what it finds
there, so the folder must be one that no other user can change.
"""

import os
import stat
import sys
from pathlib import Path

_TEMPORARY_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm")


def provide_caches() -> None:
    """Changes nothing where both libraries already have a folder that they can write."""
    if os.name != "posix":
        return
    if not _numba_has_folder():
        if folder := _private_folder():
            os.environ["NUMBA_CACHE_DIR"] = str(folder / "numba")
            if config := sys.modules.get("numba.core.config"):  # It has read the variable already.
                config.reload_config()
        else:  # numba has no setting that turns its cache off.
            from numba.core.dispatcher import Dispatcher

            Dispatcher.enable_caching = lambda self: None
    if not _matplotlib_has_folders() and (folder := _private_folder()):
        os.environ["MPLCONFIGDIR"] = str(folder / "matplotlib")


def _numba_has_folder() -> bool:
    if (chosen := os.environ.get("NUMBA_CACHE_DIR")) and _is_writable(os.path.abspath(chosen)):
        return True
    package = Path(__file__).parents[1]
    if all(_is_writable(package / part / "__pycache__") for part in ("theory", "numerics")):
        return True
    if sys.platform == "darwin":
        return _is_writable("~/Library/Caches/numba")
    return _is_writable(Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "numba"))


def _matplotlib_has_folders() -> bool:
    if chosen := os.environ.get("MPLCONFIGDIR"):
        return _is_writable(os.path.abspath(chosen))
    if sys.platform == "darwin":
        return _is_writable("~/.matplotlib")
    config = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return all(_is_writable(Path(base, "matplotlib")) for base in (config, cache))


def _is_writable(folder: str | Path) -> bool:
    """Whether it can be written, or made. It stays relative for a user who has no home."""
    path = Path(os.path.expanduser(folder))
    if not path.is_absolute():
        return False
    nearest = next(each for each in (path, *path.parents) if os.path.exists(each))
    return os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)


def _private_folder() -> Path | None:
    """A folder among the temporary files that is this user's alone, and serves later runs too."""
    user = os.geteuid()
    for base in filter(None, (os.environ.get("TMPDIR"), *_TEMPORARY_FOLDERS)):
        folder = Path(os.path.realpath(base), f"cascadelab-cache-{user}")
        try:
            if not all(_keeps_others_out(parent.stat(), user) for parent in folder.parents):
                continue
            folder.mkdir(mode=0o700, exist_ok=True)
            status = folder.lstat()
        except OSError:
            continue
        is_private = status.st_uid == user and not status.st_mode & 0o077
        if stat.S_ISDIR(status.st_mode) and is_private and _is_writable(folder):
            return folder
    return None


def _keeps_others_out(parent: os.stat_result, user: int) -> bool:
    """Whether no other user can rename what this user has in the folder."""
    is_shared = parent.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return parent.st_uid in (0, user) and (not is_shared or bool(parent.st_mode & stat.S_ISVTX))
