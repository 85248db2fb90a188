"""How much of the machine this process may use, a container's limits included."""

import ctypes
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
lazy import psutil

CGROUPS = Path("/sys/fs/cgroup")
M_ARENA_MAX = -8
MEMORY = Path("/proc/meminfo")
MEMBERSHIP = Path("/proc/self/cgroup")
MOUNTS = Path("/proc/self/mounts")
# For versions 2 and 1: the controller, the limit, the usage, and the start of the statistics' keys.
MEMORY_FILES = (
    ("", "memory.max", "memory.current", ""),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)
RECLAIMABLE = ("active_file", "inactive_file")  # page cache, which counts as used


def temporary_root() -> str | None:
    """Where to keep temporary files, if not in the usual place: a tmpfs is memory too."""
    if any(map(os.environ.get, ("TMPDIR", "TEMP", "TMP"))) or not _is_in_memory("/tmp"):
        return None
    folders = ("/var/tmp", os.path.expanduser("~/.cache"))
    return next((f for f in folders if os.access(f, os.W_OK) and not _is_in_memory(f)), None)


def _is_in_memory(folder: str) -> bool:
    words, place = _words(MOUNTS), Path(folder).resolve()
    kinds = dict(zip(map(Path, words[1::6]), words[2::6], strict=False))
    mount = next((path for path in (place, *place.parents) if path in kinds), None)
    return mount is not None and kinds[mount] in ("tmpfs", "ramfs")


def available_cores() -> int:
    cores = os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    quotas = [_words(group / "cpu.max") for group in _groups("")]
    for group in _groups("cpu"):
        quotas.append(_words(group / "cpu.cfs_quota_us") + _words(group / "cpu.cfs_period_us"))
    for quota in quotas:
        if len(quota) == 2 and quota[0].isdigit():
            allowed, period = map(int, quota)
            cores = min(cores, math.ceil(allowed / period))
    return cores


def available_memory() -> int:
    limits = [_free_in_system()]
    for controller, limit_file, usage_file, prefix in MEMORY_FILES:
        for group in _groups(controller):
            limit, usage = _words(group / limit_file), _words(group / usage_file)
            if limit and usage and limit[0].isdigit():
                stat = _words(group / "memory.stat")
                amounts = dict(zip(stat[::2], stat[1::2], strict=True))
                cache = sum(int(amounts.get(prefix + key, 0)) for key in RECLAIMABLE)
                limits.append(int(limit[0]) - int(usage[0]) + cache)
    return min(limits)


def keep_freed_memory(size: int) -> None:
    """Spares a page fault for each fresh 4 KB of every working array, a tenth of the run time.

    Once glibc has freed a block this large, it serves smaller ones from its heap and keeps twice
    as much. NumPy asks for huge pages for the next two blocks, and the heap keeps those too.
    """
    with suppress(AttributeError, OSError, TypeError):  # not glibc
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)  # so that threads use that heap too
    np.empty(size, np.uint8)
    blocks = [np.empty(size * 9 // 10, np.uint8) for _ in range(2)]
    blocks.clear()


def _free_in_system() -> int:
    words = _words(MEMORY)
    if "MemAvailable:" in words:  # on Linux, this is quicker than importing psutil
        return int(words[words.index("MemAvailable:") + 1]) << 10
    return int(psutil.virtual_memory().available)


def _groups(controller: str) -> Iterator[Path]:
    """This process's control group and those above it, whose limits hold too."""
    for line in _words(MEMBERSHIP):
        _, controllers, path = [*line.split(":", 2), "", ""][:3]
        if controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            yield from (CGROUPS / controller / group for group in (own, *own.parents))


def _words(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8", "surrogateescape").split()
    except OSError:
        return []
