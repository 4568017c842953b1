"""The share of the machine that this process may use.

A container or a batch system limits a process through Linux's control groups. The limit may be on
the process's own group or on any group above it, and joblib and Dask do not look at them all.
"""

import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

_MEMBERSHIP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# Each row names the file of a limit, the file of the current use, and the prefix in memory.stat.
_MEMORY_FILES = (
    ("memory.max", "memory.current", ""),  # version 2
    ("memory.high", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),  # version 1
)


def cores() -> int:
    """How many threads can run at once, given the CPU affinity and any quota of CPU time."""
    count = os.cpu_count() or 1
    if hasattr(psutil.Process, "cpu_affinity"):
        count = len(psutil.Process().cpu_affinity() or range(count))
    for group in _groups("cpu"):
        version_1 = _words(group / "cpu.cfs_quota_us") + _words(group / "cpu.cfs_period_us")
        match _words(group / "cpu.max") or version_1:
            case [quota, period] if quota.isdigit():  # Without a quota it is "max" or "-1".
                count = min(count, math.ceil(int(quota) / int(period)))
    return count


def free_memory() -> int:
    """The bytes that this process can still take."""
    free = psutil.virtual_memory().available
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        if (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            free = min(free, cap - process.memory_info().vms)
    for group in _groups("memory"):
        for limit_file, use_file, prefix in _MEMORY_FILES:
            match _words(group / limit_file):
                case [limit] if limit.isdigit():
                    free = min(free, int(limit) - _memory_in_use(group, use_file, prefix))
    return max(free, 0)


def _memory_in_use(group: Path, use_file: str, prefix: str) -> int:
    """The group's bytes in use. Cached files do not count, since the kernel can drop them."""
    words = _words(group / "memory.stat")
    totals = dict(zip(words[::2], words[1::2], strict=False))
    cached = sum(int(totals.get(prefix + kind, 0)) for kind in ("active_file", "inactive_file"))
    return max(sum(map(int, _words(group / use_file))) - cached, 0)


def _groups(controller: str) -> Iterator[Path]:
    """The folders of the process's group and of those above it. Not all of them need exist."""
    for line in _text(_MEMBERSHIP).splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # Version 2 names none.
            own = PurePosixPath(name.lstrip("/"))
            for group in (own, *own.parents):
                yield _GROUPS / controllers / group


def _words(file: Path) -> list[str]:
    return _text(file).split()


def _text(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return ""
