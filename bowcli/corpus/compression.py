"""Unpacks gzip, bzip2, xz and zstd. Every byte of the input is either read or an error."""

import re
from collections.abc import Callable
from io import BufferedReader, RawIOBase
from typing import IO, Any
lazy from bz2 import BZ2Decompressor
lazy from lzma import FORMAT_XZ, LZMADecompressor

lazy from xopen import xopen

SIGNATURES = {
    "gz": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",  # a block, or the end of an empty stream
    "xz": rb"\xfd7zX",
    "zst": rb"\x28\xb5\x2f\xfd|[P-_]\*M\x18",  # pzstd starts with a frame to be skipped
}
READ_BYTES = 1 << 16


def decompress(file: BufferedReader) -> IO[bytes]:
    """The file's content, which is the file itself unless its first bytes show compression."""
    head = file.peek(10)
    format = next((name for name, start in SIGNATURES.items() if re.match(start, head)), None)
    if format is None:
        return file
    if format == "bz2":
        return BufferedReader(_JoinedStreams(file, BZ2Decompressor))
    if format == "xz":
        return BufferedReader(_JoinedStreams(file, lambda: LZMADecompressor(FORMAT_XZ)))
    return xopen(file, "rb", threads=0, format=format)


class _JoinedStreams(RawIOBase):
    """Reads every stream. `bz2.open` and `lzma.open` stop quietly at padding or at later damage."""

    def __init__(self, file: BufferedReader, new_decompressor: Callable[[], Any]) -> None:
        self._file, self._new_decompressor = file, new_decompressor
        self._decompressor = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while (packed := self._next_input()) is not None:
            if plain := self._decompressor.decompress(packed, len(buffer)):
                buffer[: len(plain)] = plain
                return len(plain)
        return 0

    def _next_input(self) -> bytes | None:
        """None at the end of the last stream."""
        if self._decompressor.eof:
            return self._start_next_stream()
        if not self._decompressor.needs_input:
            return b""
        if packed := self._file.read1(READ_BYTES):
            return packed
        raise EOFError("it ends in the middle of a stream")

    def _start_next_stream(self) -> bytes | None:
        packed: bytes = self._decompressor.unused_data
        while not (packed := packed.lstrip(b"\0")):  # zeros may pad a stream
            if not (packed := self._file.read1(READ_BYTES)):
                return None
        self._decompressor = self._new_decompressor()
        return packed
