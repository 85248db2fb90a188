"""Puts back what reading took from a record: its line ends, encoding and byte-order mark."""

import codecs
import re
from collections.abc import Iterable, Iterator

from msgspec import Struct, field

from bowcli.formats.text import encoding_of

ENDS = {end: end for end in (b"\r\n", b"\r", b"\n")}  # so that equal ends are one object


class LineEnds(Struct):
    """How each line ended, from the line numbered `first`."""

    first: int = 1
    ends: list[bytes] = field(default_factory=list)

    def note(self, chunk: bytes) -> None:
        self.ends += map(ENDS.__getitem__, re.findall(b"|".join(ENDS), chunk))

    def around(self, line: int, lines: int) -> LineEnds:
        """The ends of some lines, and of the line before, for a last line that has none."""
        start = max(line - 1 - self.first, 0)
        return LineEnds(self.first + start, self.ends[start : line + lines - self.first])

    def restore(self, record: bytes, line: int) -> bytes:
        """`record` starts at `line`, and has plain line breaks but no last line end."""
        lines, start = record.split(b"\n"), line - self.first
        ends = self.ends[start : start + len(lines)]
        ends += (self.ends[-1:] or [b"\n"]) * (len(lines) - len(ends))
        return b"".join(map(bytes.__add__, lines, ends, strict=True))


class Encoding(Struct, frozen=True):
    name: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def of(cls, head: bytes, stated: str) -> Encoding:
        return cls(*encoding_of(head, stated))

    def encode(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """The chunks, which are whole records in UTF-8, without the mark."""
        if self.name == "utf-8":
            return iter(chunks)
        texts = (chunk.decode(errors="replace") for chunk in chunks)
        return codecs.iterencode(texts, self.name, "replace")
