"""One input as bytes, decompressed, and as UTF-8 with plain line ends. It is read once."""

import os
import re
import select
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from typing import IO
lazy import fcntl

from msgspec import Struct

from bowcli.arrays.segments import steps
from bowcli.corpus.compression import decompress
from bowcli.corpus.reading import Origin, Reading
from bowcli.corpus.verbatim import LineEnds
from bowcli.errors import DataError
from bowcli.formats.signatures import OWN_HEAD
from bowcli.formats.text import MARKS, as_utf8, open_bytes, unreadable, with_unix_lines
from bowcli.settings.locations import is_url
lazy from bowcli.formats.remote import can_seek

PATIENCE = 0.2  # seconds of silence on a pipe, after which what has come is worked on


class Layout(Struct):
    """What a CSV file's header showed."""

    names: list[str]
    separator: str


class Window(Struct):
    """Some whole documents of a plain UTF-8 file."""

    start: int
    stop: int
    line: int  # the number of its first line
    layout: Layout | None = None


class OpenInput:
    """`new_path` names a temporary file, for an input that cannot be read from its end."""

    def __init__(
        self,
        origin: Origin,
        reading: Reading,
        new_path: Callable[[], str] = str,
        window: Window | None = None,
    ) -> None:
        self._new_path, self.window = new_path, window
        self.origin, self._reading, self._encoding = origin, reading, reading.input.encoding
        self.is_paused = False  # whether the last chunk was cut short by a silent pipe
        self.header = b""  # of a table, once its reader has found it
        self.first_line = window.line if window else 1
        self.line_ends = LineEnds(self.first_line)  # noted only if records are kept
        try:
            self._file = open_bytes(origin.path, window.stop if window else None)
            self._plain = self._file if window else decompress(self._file)
        except OSError as error:
            raise unreadable(origin.path, error) from error
        self.is_compressed = self._plain is not self._file
        if window:
            self._file.seek(window.start)
            if not window.start and self._file.peek(1).startswith(BOM_UTF8):
                self._file.seek(len(BOM_UTF8))
        elif origin.is_pipe:
            _widen_pipe(self._file.fileno())
        self.head = b"" if window else self._read(OWN_HEAD)
        self._is_utf8 = self._encoding == "utf-8" and not self.head.startswith(MARKS)

    @property
    def has_windows(self) -> bool:
        """Whether others can read any part of its text straight from the file."""
        is_marked = self._encoding == "utf-8" and self.head.startswith(BOM_UTF8)
        return (self._is_utf8 or is_marked) and self.can_seek

    @cached_property
    def can_seek(self) -> bool:
        if self.origin.size is None or self.is_compressed:
            return False
        if not is_url(self.origin.path):
            return True
        return can_seek(self.origin.path)

    def start_of_line(self, number: int) -> int | None:
        """The byte at which a line starts, or None if that lies beyond the head."""
        ends = (match.end() for match in re.finditer(rb"\r\n|\n|\r(?=.)", self.head))
        return next(islice(chain([0], ends), number - 1, None), None)

    def close(self) -> None:
        self._plain.close()
        self._file.close()

    def keep_encoding(self) -> None:
        """For a format whose documents each declare their own."""
        self._is_utf8 = not self.head.startswith(MARKS)

    def whole(self, limit: int) -> bytes:
        """Its bytes, or if there are more than `limit`, only a little more than that."""
        data = bytearray()
        for chunk in self.chunks():
            data += chunk
            if len(data) > limit:
                break
        return bytes(data)

    def chunks(self) -> Iterator[bytes]:
        size = self._reading.batch_bytes
        first = (self.head[step] for step in steps(len(self.head), size))
        return chain(first, iter(lambda: self._read(size), b""))

    def text_head(self) -> bytes:
        return self.head if self._is_utf8 else b"".join(self._recoded(iter([self.head])))

    def text(self) -> Iterator[bytes]:
        chunks = self.chunks() if self._is_utf8 else self._recoded(self.chunks())
        for chunk in _with_whole_line_ends(chunks):
            if self._reading.keeps_records:
                self.line_ends.note(chunk)
            yield with_unix_lines(chunk)

    def seekable(self) -> str:
        """The path of these bytes as a plain file, for the formats that are read from the end."""
        if self.can_seek:
            return self.origin.path
        path = self._new_path()
        with open(path, "wb") as copy:
            copy.writelines(self.chunks())
        return path

    def _recoded(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        try:
            yield from as_utf8(chunks, self._encoding)
        except UnicodeError as error:
            raise DataError(
                f"{self.origin.name}: not {self._encoding}: {error}.\n"
                "Name its --encoding exactly, such as utf-16-le."
            ) from error

    def _read(self, size: int) -> bytes:
        try:
            return self._read_decompressed(size)
        finally:  # if the file has changed, that is the cause of any error
            self._reading.check_unchanged(self.origin, self._file)

    def _read_decompressed(self, size: int) -> bytes:
        try:
            if self.window:
                return self._file.read(min(size, self.window.stop - self._file.tell()))
            if self.origin.is_pipe and not self.is_compressed and os.name == "posix":
                return self._read_until_silence(size)
            return self._plain.read(size)
        except DataError, MemoryError:
            raise
        except Exception as error:  # each decompressor has errors of its own
            if isinstance(error, OSError) and error.errno:
                raise unreadable(self.origin.path, error) from error
            cause = f"the compressed data is truncated or damaged ({error})"
            raise DataError(f"{self.origin.name}: {cause}.\nFetch or make it again.") from error

    def _read_until_silence(self, size: int) -> bytes:
        pieces, self.is_paused = [], False
        while size > 0 and (piece := self._file.read1(size)):
            pieces.append(piece)
            size -= len(piece)
            if size > 0 and b"\n" in piece and _stays_silent(self._file):
                self.is_paused = True
                break
        return b"".join(pieces)


def _with_whole_line_ends(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Moves a CR that ends a chunk to the next, which may start with its LF."""
    held = b""
    for chunk in chunks:
        chunk, held = held + chunk, b""
        if chunk.endswith(b"\r"):
            chunk, held = chunk[:-1], b"\r"
        yield chunk
    if held:
        yield held


def _stays_silent(pipe: IO[bytes]) -> bool:
    return not select.select([pipe], [], [], PATIENCE)[0]


def _widen_pipe(descriptor: int) -> None:
    """Lets the writer run ahead while this process is busy, where the system allows it."""
    with suppress(ImportError, AttributeError, OSError):
        fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, 1 << 20)
