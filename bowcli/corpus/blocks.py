"""Cuts a text into blocks of whole lines or paragraphs, without looking at each."""

import re
from collections.abc import Callable, Iterator

import numpy as np
from msgspec import Struct

from bowcli.corpus.opening import OpenInput
from bowcli.corpus.reading import Origin, Parsed, Reading
from bowcli.corpus.verbatim import LineEnds
from bowcli.model import Batch


class Block(Struct):
    line: int  # the number of its first line
    lines: int
    data: bytes


class Lines(Struct):
    """A piece that is a block, and the function that finds its documents."""

    parse: Callable[[bytes, Lines, Reading, Batch], None]
    origin: Origin
    line: int
    lines: int
    content: bytes
    line_ends: LineEnds

    @property
    def size(self) -> int:
        return len(self.content)

    @property
    def cargo(self) -> int:
        return self.size

    def read(self, reading: Reading, batch: Batch) -> int:
        self.parse(self.content, self, reading, batch)
        return self.size


class Division(Struct):
    """A line or a paragraph."""

    end: bytes  # the pattern that ends one
    after_last: Callable[[bytes], int]  # where the last one in these bytes ends, or zero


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
    line, size, is_skipping = opened.first_line, 0, False
    for chunk in opened.text():
        if size > (limit or reading.limit):
            rejected = Batch()
            reading.reject_large(rejected, f"{opened.origin.name}:{line}")
            yield Parsed(rejected, 0)
            line += sum(map(count_lines, held))
            held, size, is_skipping = [], 0, True
        if is_skipping:
            end = re.search(division.end, chunk)
            is_skipping = end is None
            skipped = end.end() if end else len(chunk)
            line += count_lines(chunk[:skipped])
            chunk = chunk[skipped:]
        if stop := division.after_last(chunk):
            is_whole = not size and stop == len(chunk)
            data = chunk if is_whole else b"".join([*held, memoryview(chunk)[:stop]])
            lines = count_lines(data)
            yield Block(line, lines, data)
            held, line, size = [], line + lines, 0
        held.append(memoryview(chunk)[stop:])
        size += len(chunk) - stop
    if size:
        data = b"".join(held)
        yield Block(line, count_lines(data) + 1, data)


def count_lines(data: bytes | memoryview) -> int:
    """Faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def line_pieces(
    opened: OpenInput,
    found: Iterator[Block | Parsed],
    parse: Callable[[bytes, Lines, Reading, Batch], None],
) -> Iterator[Lines | Parsed]:
    for block in found:
        if isinstance(block, Parsed):
            yield block
            continue
        line_ends = opened.line_ends.around(block.line, block.lines)
        yield Lines(parse, opened.origin, block.line, block.lines, block.data, line_ends)
