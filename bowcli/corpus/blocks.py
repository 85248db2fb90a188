"""Cuts a text into blocks of whole lines or paragraphs, without looking at each."""

import os
import re
from collections.abc import Callable, Iterator

import numpy as np
from msgspec import Struct

from bowcli.corpus.opening import OpenInput
from bowcli.corpus.reading import Origin, Parsed, Reading
from bowcli.corpus.verbatim import LineEnds
from bowcli.formats.text import unreadable
from bowcli.model import Batch


class Block(Struct):
    line: int  # the number of its first
    lines: int
    offset: int | None  # in the text, if these are its bytes
    data: bytes


class Span(Struct):
    """Bytes that a worker reads from the file itself."""

    path: str
    offset: int
    size: int

    def __len__(self) -> int:
        return self.size

    def read(self, origin: Origin, reading: Reading) -> bytes:
        try:
            with open(self.path, "rb") as file:
                file.seek(self.offset)
                data = file.read(self.size)
                reading.check_unchanged(origin, file)
        except OSError as error:
            raise unreadable(self.path, error) from error
        return data


class Lines(Struct):
    """A piece that is a block, and the function that finds its documents."""

    parse: Callable[[bytes, "Lines", Reading, Batch], None]
    origin: Origin
    line: int
    lines: int
    content: bytes | Span
    line_ends: LineEnds

    @property
    def size(self) -> int:
        return len(self.content)

    @property
    def cargo(self) -> int:
        return 0 if isinstance(self.content, Span) else self.size

    def read(self, reading: Reading, batch: Batch) -> int:
        content = self.content
        data = content.read(self.origin, reading) if isinstance(content, Span) else content
        self.parse(data, self, reading, batch)
        return self.size


class Division(Struct):
    """A line or a paragraph."""

    end: bytes  # a pattern
    after_last: Callable[[bytes], int]  # zero if none ends in these bytes


def _after_last_paragraph(chunk: bytes) -> int:
    match = re.match(rb"(?s).*" + PARAGRAPH.end, chunk)
    return match.end() if match else 0


LINE = Division(rb"\n", lambda chunk: chunk.rfind(b"\n") + 1)
PARAGRAPH = Division(rb"\n[ \t]*+\n", _after_last_paragraph)


def blocks(
    opened: OpenInput, reading: Reading, division: Division = LINE, limit: int | None = None
) -> Iterator[Block | Parsed]:
    """A `Parsed` stands for a line or paragraph that was too large, and is never held whole."""
    held: list[memoryview] = []  # the start of a line or paragraph, and its `size`
    line, offset, size, is_skipping = 1, 0, 0, False
    for chunk in opened.text():
        if size > (limit or reading.limit):
            reading.reject_large(rejected := Batch(), f"{opened.origin.name}:{line}")
            yield Parsed(rejected, 0)
            line, offset = line + sum(map(_line_ends, held)), offset + size
            held, size, is_skipping = [], 0, True
        if is_skipping:
            end = re.search(division.end, chunk)
            skipped, is_skipping = end.end() if end else len(chunk), end is None
            line, offset, chunk = (
                line + _line_ends(chunk[:skipped]),
                offset + skipped,
                chunk[skipped:],
            )
        if stop := division.after_last(chunk):
            data = b"".join([*held, memoryview(chunk)[:stop]])
            yield Block(line, lines := _line_ends(data), offset, data)
            held, line, offset, size = [], line + lines, offset + len(data), 0
        held.append(memoryview(chunk)[stop:])
        size += len(chunk) - stop
    if size:
        data = b"".join(held)
        yield Block(line, _line_ends(data) + 1, offset, data)


def _line_ends(data: bytes | memoryview) -> int:
    """Faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def line_pieces(
    opened: OpenInput,
    found: Iterator[Block | Parsed],
    parse: Callable[[bytes, Lines, Reading, Batch], None],
) -> Iterator[Lines | Parsed]:
    path = os.path.abspath(opened.origin.path)
    for block in found:
        if isinstance(block, Parsed):
            yield block
            continue
        content: bytes | Span = block.data
        if opened.is_verbatim and block.offset is not None:
            content = Span(path, block.offset, len(block.data))
        line_ends = opened.line_ends.around(block.line, block.lines)
        yield Lines(parse, opened.origin, block.line, block.lines, content, line_ends)
