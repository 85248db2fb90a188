"""Bytes to text. A byte-order mark beats the stated encoding, and nothing is guessed."""

import codecs
from collections.abc import Iterable, Iterator
from io import BufferedReader
from itertools import chain

from bowcli.errors import DataError
from bowcli.settings.locations import is_url, is_web, shown
lazy from bowcli.formats.remote import open_remote

PIECE = 1 << 16  # bytes
MARKED = {  # UTF-32's mark starts with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
MARKS = tuple(MARKED)

# An undecodable byte stays undecodable in UTF-8, so that one place reports it, with its line.
codecs.register_error("bowcli.keep", lambda error: ("\udcff", error.end))


def encoding_of(head: bytes, stated: str) -> tuple[str, bytes]:
    """The encoding, and the byte-order mark that the text starts with."""
    for mark, name in MARKED.items():
        if head.startswith(mark):
            return name, mark
    return stated, b""


def as_utf8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    rest = iter(chunks)
    head = next(rest, b"")
    encoding, mark = encoding_of(head, encoding)
    unmarked = chain([head[len(mark) :]], rest)
    if encoding == "utf-8":  # recoding would change any bytes that are not valid
        return unmarked
    decoded = codecs.iterdecode(unmarked, encoding, "bowcli.keep")
    return (chunk.encode("utf-8", "surrogateescape") for chunk in decoded)


def recode(data: bytes, encoding: str) -> bytes:
    """Whole content as UTF-8."""
    if encoding == "utf-8" and not data.startswith(MARKS):
        return data
    return b"".join(as_utf8([data], encoding))


def with_unix_lines(data: bytes) -> bytes:
    if ord("\r") not in data:  # on a short text, looking for b"\r" takes several times as long
        return data
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def open_bytes(path: str, stop: int | None = None) -> BufferedReader:
    """A file, a URL or standard input. Give `stop` if nothing from there on will be read."""
    if is_url(path):
        return open_remote(path, stop)
    return open(0 if path == "-" else path, "rb", closefd=path != "-")


def read_bytes(path: str, most: int = -1) -> bytes:
    try:
        with open_bytes(path, most if most > 0 and not is_web(path) else None) as file:
            return file.read(most)
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: str, error: OSError) -> DataError:
    return DataError(f"{shown(path)}: cannot read it: {error.strerror}.")


def decode_file(data: bytes, path: str) -> str:
    """A configuration, word list or vocabulary."""
    data = with_unix_lines(recode(data, "utf-8"))
    try:
        return data.replace(b"\0", b"\xff").decode()  # so that a zero byte fails too
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DataError(f"{shown(path)}:{line}: not UTF-8 text.\nSave it as UTF-8.") from error


def is_utf8(data: bytes) -> bool:
    """Decodes a piece at a time, since one emoji would make all of it take four times the room."""
    if data.isascii():
        return True
    pieces = (data[start : start + PIECE] for start in range(0, len(data), PIECE))
    try:
        for _ in codecs.iterdecode(pieces, "utf-8"):
            pass
    except UnicodeDecodeError:
        return False
    return True
