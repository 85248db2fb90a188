"""Outputs appear whole or not at all: each is written beside its place, then all are renamed."""

import errno
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from io import BufferedWriter, FileIO
from threading import Lock
from typing import Any, BinaryIO

from bowcli.errors import DataError, UsageError
from bowcli.settings.locations import is_url, shown
lazy from bowcli.formats.shards import ShardFolder
lazy from bowcli.formats.uploads import Upload

STANDARD_OUTPUT = "standard output"


def is_folder(path: str) -> bool:
    """Whether an output is to be a folder of shards."""
    return shown(path).endswith(("/", os.sep))


def is_stream(path: str) -> bool:
    """Standard output, a pipe or a device, which is written in place."""
    if path == "-" or path.startswith(("/dev/fd/", "/dev/stdout", "/dev/stderr", "/proc/self/")):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


@contextmanager
def failure_named(path: str) -> Iterator[None]:
    """Names the output in an error from writing it. A reader that left early is no failure."""
    try:
        yield
    except OSError as error:
        if isinstance(error, BrokenPipeError) and is_stream(path):
            raise
        name = STANDARD_OUTPUT if path == "-" else shown(path)
        raise DataError(f"{name}: cannot write it: {error.strerror}.") from error


class _Stream(FileIO):
    """A reader that leaves early ends the run, unless files are still to be written."""

    has_files: Callable[[], bool]

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            if not self.has_files():
                raise
            return memoryview(data).nbytes


class Destination:
    def __init__(self, path: str) -> None:
        self.path = path
        self.name = STANDARD_OUTPUT if path == "-" else shown(path)
        self.final = os.path.realpath(path)  # through a link, not over it
        self.temporary = None
        if not is_stream(path):
            folder = os.path.dirname(self.final)
            self.temporary = os.path.join(folder, f".bowcli-{os.urandom(6).hex()}.tmp")

    def open_stream(self, has_files: Callable[[], bool]) -> None:
        with failure_named(self.path):
            stream = _Stream(os.dup(1) if self.path == "-" else self.path, "a")
        stream.has_files = has_files
        self._file: BufferedWriter = BufferedWriter(stream)

    def open_file(self, temporary: str) -> None:
        with failure_named(self.path):
            self._check_replaceable()
            is_new = not os.path.exists(self.final)
            mode = 0o666 if is_new else 0o600  # private until it has the old file's access
            self._file = open(temporary, "xb", opener=partial(os.open, mode=mode))  # noqa: SIM115
            if not is_new:
                _copy_access(self.final, temporary)

    def _check_replaceable(self) -> None:
        if self.path.endswith((os.sep, "/")):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        with suppress(FileNotFoundError):  # fails on a folder, a long name or a read-only file
            os.close(os.open(self.final, os.O_WRONLY))

    @property
    def is_terminal(self) -> bool:
        return self._file.isatty()

    @contextmanager
    def writing(self) -> Iterator[BinaryIO]:
        with failure_named(self.path):
            yield self._file
            self._file.close()

    def rename(self) -> None:
        if self.temporary:
            with failure_named(self.path):
                os.replace(self.temporary, self.final)

    def discard(self) -> None:
        with suppress(OSError, AttributeError):
            self._file.raw.close()  # without flushing, which could fail or block again
        if self.temporary:
            with suppress(OSError):
                os.unlink(self.temporary)


def _copy_access(old: str, new: str) -> None:
    """The old file's permissions and, as far as this user may, its owner and group."""
    status = os.stat(old)
    if hasattr(os, "chown"):
        for owner in (-1, status.st_uid):
            with suppress(OSError):
                os.chown(new, owner, status.st_gid)
    with suppress(OSError):  # some file systems have no permissions
        shutil.copystat(old, new)
        if os.stat(new).st_gid != status.st_gid:  # another group must not gain the old one's rights
            os.chmod(new, stat.S_IMODE(status.st_mode) & ~stat.S_IRWXG)


class Staging:
    """`discard` can come from another thread, and never finds a commit half done."""

    def __init__(self) -> None:
        self.destinations: list[Destination | ShardFolder] = []
        self.outdated: list[str] = []  # files that describe what the commit replaces
        self._lock, self._is_discarded = Lock(), False

    @property
    def files(self) -> list[Destination | ShardFolder]:
        return [destination for destination in self.destinations if destination.temporary]

    def add(self, path: str) -> Destination:
        """Opens it at once, so that an unwritable output is found before the work starts."""
        destination = Destination(path)
        if is_url(path):
            destination = Upload(path)
        if destination.temporary is None:
            destination.open_stream(lambda: bool(self.files))  # a named pipe can keep this waiting
            self.destinations.append(destination)
            return destination
        self._open(destination, partial(destination.open_file, destination.temporary))
        return destination

    def add_folder(self, path: str) -> ShardFolder:
        folder = ShardFolder(path)
        self._open(folder, folder.open)
        return folder

    def _open(self, destination: Destination | ShardFolder, open_it: Callable[[], None]) -> None:
        if any(destination.final == other.final for other in self.files):
            raise UsageError(f"{destination.name}: two outputs have this name.")
        with self._lock:
            if self._is_discarded:
                raise DataError("The run was stopped.")
            self.destinations.append(destination)
            open_it()

    def withdraw(self, destination: Destination) -> None:
        destination.discard()
        self.destinations.remove(destination)

    def commit(self) -> None:
        with self._lock:
            for destination in reversed(self.files):
                destination.rename()
            for path in self.outdated:
                os.unlink(path)
            # Renaming dates the folder, which Make may hold to be a dependency of these files.
            for destination in self.files:
                if not is_url(destination.final):
                    os.utime(destination.final)

    def discard(self) -> None:
        with self._lock:
            self._is_discarded = True
            for destination in self.destinations:
                destination.discard()
