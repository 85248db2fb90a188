"""Tells whether two names are one file, and whether a file is still as it was."""

import os
import stat

from msgspec import Struct

Identity = tuple[int, int] | str


class Stamp(Struct, frozen=True, gc=False):
    """What changes when a file is written to or replaced."""

    size: int
    modified: int
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_size, status.st_mtime_ns, status.st_ino)

    def fits(self, status: os.stat_result, *, by_inode: bool) -> bool:
        if by_inode and self.inode and self.inode != status.st_ino:
            return False
        return (self.size, self.modified) == (status.st_size, status.st_mtime_ns)


def identity_of(file: str | int, status: os.stat_result) -> Identity:
    """What all names of a file or folder have in common. Some file systems number no inodes."""
    if status.st_ino or isinstance(file, int):
        return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(file))


def identity(file: str | int) -> Identity | None:
    """None for anything but a regular file."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    return identity_of(file, status) if stat.S_ISREG(status.st_mode) else None
