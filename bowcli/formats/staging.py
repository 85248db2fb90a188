"""Outputs appear whole or not at all: each is written beside its place, then all are renamed."""

import errno
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, Literal

from bowcli.errors import DataError, UsageError
from bowcli.settings.values import text

STOPPING_SIGNALS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def is_stream(path: str) -> bool:
    """Standard output, a pipe or a device, which is written in place."""
    if path == "-" or path.startswith(("/dev/fd/", "/dev/stdout", "/dev/stderr", "/proc/self/")):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


class Destination:
    def __init__(self, path: str) -> None:
        self.path, self.name = path, "standard output" if path == "-" else text(path)
        self.final = os.path.realpath(path)  # through a link, not over it
        self.temporary = None
        if not is_stream(path):
            folder = os.path.dirname(self.final)
            self.temporary = os.path.join(folder, f".bowcli-{os.urandom(6).hex()}.tmp")

    def open(self) -> None:
        with self._failure_named():
            if self.temporary:
                self._check_replaceable()
            target = self.temporary or (os.dup(1) if self.path == "-" else self.path)
            mode: Literal["xb", "ab"] = "xb" if self.temporary else "ab"
            self._file = open(target, mode)  # noqa: SIM115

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
        with self._failure_named():
            yield self._file
            self._file.close()

    def rename(self) -> None:
        if self.temporary:
            with self._failure_named():
                os.replace(self.temporary, self.final)

    def discard(self) -> None:
        with suppress(OSError, AttributeError):
            self._file.raw.close()  # without flushing, which could fail or block again
        if self.temporary:
            with suppress(OSError):
                os.unlink(self.temporary)

    @contextmanager
    def _failure_named(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            raise DataError(f"{self.name}: cannot write it: {error.strerror}.") from error


class Staging:
    def __init__(self) -> None:
        self.destinations: list[Destination] = []

    @property
    def files(self) -> list[Destination]:
        return [destination for destination in self.destinations if destination.temporary]

    def add(self, path: str) -> Destination:
        """Opens it at once, so that an unwritable output is found before the work starts."""
        destination = Destination(path)
        if destination.temporary and any(destination.final == other.final for other in self.files):
            raise UsageError(f"{destination.name}: two outputs have this name.")
        self.destinations.append(destination)
        destination.open()
        return destination

    def withdraw(self, destination: Destination) -> None:
        destination.discard()
        self.destinations.remove(destination)

    def commit(self) -> None:
        with signals_held():
            for destination in reversed(self.files):
                destination.rename()
            # Renaming dates the folder, which Make may hold to be a dependency of these files.
            for destination in self.files:
                os.utime(destination.final)

    def discard(self) -> None:
        for destination in self.destinations:
            destination.discard()


@contextmanager
def signals_held() -> Iterator[None]:
    """Puts off Ctrl-C and its like until the block is done."""
    caught: list[int] = []
    handlers = {
        s: signal.signal(s, lambda number, _: caught.append(number)) for s in STOPPING_SIGNALS
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])
