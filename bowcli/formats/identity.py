"""Tells whether two names are one file, and whether a file is still as it was."""

import os
import stat
from typing import IO

from msgspec import Struct

from bowcli.settings.locations import is_url, on_disk, shown

type Identity = tuple[int, int] | str


class Stamp(Struct, frozen=True, gc=False):
    """What changes when a file is written to or replaced."""

    size: int
    modified: int
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> Stamp:
        return cls(status.st_size, status.st_mtime_ns, status.st_ino)

    def fits(self, file: IO[bytes], *, by_inode: bool) -> bool:
        """A file at a URL brings its own stamp, where `modified` stands for its ETag, if any."""
        if hasattr(raw := getattr(file, "raw", file), "stamp"):
            now: Stamp = raw.stamp or self
            if now.modified and self.modified and now.modified != self.modified:
                return False
            return now.size == self.size
        inode = self.inode if by_inode else 0
        return is_as_found(os.fstat(file.fileno()), self.size, self.modified, inode)


def is_as_found(status: os.stat_result, size: int, modified: int, inode: int) -> bool:
    """An inode of zero is not compared."""
    return status.st_size == size and status.st_mtime_ns == modified and inode in (0, status.st_ino)


def identity_of(file: str | int, status: os.stat_result) -> Identity:
    """What all names of a file or folder have in common. Some file systems number no inodes."""
    if status.st_ino or isinstance(file, int):
        return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(file))


def identity(file: str | int) -> Identity | None:
    """None for anything but a regular file or a URL."""
    if isinstance(file, str) and is_url(file):
        local = on_disk(file)
        return identity(local) if local else shown(file)
    try:
        status = os.stat(file)
    except OSError:
        return None
    return identity_of(file, status) if stat.S_ISREG(status.st_mode) else None
