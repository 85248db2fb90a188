"""Plain text: a document is a file, a paragraph or a line."""

import os
import re
from collections.abc import Callable, Iterator

from bowcli.arrays.segments import steps
from bowcli.corpus.blocks import PARAGRAPH, Block, Lines, blocks, line_pieces
from bowcli.corpus.opening import OpenInput
from bowcli.corpus.reading import Origin, Parsed, Piece, Reading
from bowcli.errors import DataError
from bowcli.formats.text import is_utf8
from bowcli.model import Batch
from bowcli.settings.shared import Input

PARAGRAPH_TEXT = r"\S.*(?:\n[^\S\n]*\S.*)*"
type Parser = Callable[[bytes, Lines, Reading, Batch], None]


def add_file(data: bytes, origin: Origin, reading: Reading, batch: Batch) -> None:
    """`data` is the whole text, as UTF-8."""
    if (text := reading.decode(data, batch, origin.name, 1)) is not None:
        add_whole(text, origin, reading, batch)


def add_whole(text: str, origin: Origin, reading: Reading, batch: Batch) -> None:
    add_document(text, origin.name, origin, batch)
    if reading.keeps_records:
        is_piped = origin.path == "-"
        batch.records.append(text.encode() if is_piped else listed_name(origin.path, reading.input))


def add_parts(text: str, name: str, origin: Origin, reading: Reading, batch: Batch) -> None:
    """The paragraphs of an extracted text, or its lines that are not blank."""
    is_by_line = reading.input.split == "line"
    for number, part in enumerate(re.findall(r"\S.*" if is_by_line else PARAGRAPH_TEXT, text), 1):
        add_document(part, f"{name}:{number}", origin, batch)
        if reading.keeps_records:
            batch.records.append(part.encode() + (b"\n" if is_by_line else b"\n\n"))


def listed_name(name: str, settings: Input) -> bytes:
    """A path or an id as an entry of a list, such as --files-from and xargs read."""
    if "\n" in name and not settings.null:
        raise DataError(f"{name!r} holds a line break, so it would be read as two.\nAdd -0.")
    return os.fsencode(name) + (b"\0" if settings.null else b"\n")


def lines(opened: OpenInput, reading: Reading, parse: Parser | None = None) -> Iterator[Piece]:
    found = _without_blank_end(blocks(opened, reading), reading)
    return line_pieces(opened, found, parse or parse_lines)


def paragraphs(opened: OpenInput, reading: Reading) -> Iterator[Piece]:
    return line_pieces(opened, blocks(opened, reading, PARAGRAPH), _parse_paragraphs)


def _without_blank_end(
    found: Iterator[Block | Parsed], reading: Reading
) -> Iterator[Block | Parsed]:
    """Holds blank lines back until a later line shows that they are not the file's end."""
    first = blanks = 0
    for block in found:
        if isinstance(block, Block) and block.data.isspace():
            if not blanks:
                first = block.line
            blanks += block.lines
            continue
        for step in steps(blanks, reading.batch_bytes):
            number = step.stop - step.start
            yield Block(first + step.start, number, b"\n" * number)
        blanks = 0
        if isinstance(block, Block):
            stop = block.data.find(b"\n", len(block.data.rstrip())) + 1 or len(block.data)
            blanks = block.data.count(b"\n", stop)
            first = block.line + block.lines - blanks
            block = Block(block.line, block.lines - blanks, block.data[:stop])
        yield block


def parse_lines(data: bytes, piece: Lines, reading: Reading, batch: Batch) -> None:
    found, origin = data.removesuffix(b"\n").split(b"\n"), piece.origin
    if len(data) > reading.limit or reading.keeps_records or not is_utf8(data):
        for number, line in enumerate(found, piece.line):
            _add_lines(line, number, piece, reading, batch)
        return
    batch.text_list().extend(map(bytes.decode, found))
    numbers = range(piece.line, piece.line + len(found))
    batch.ids += [f"{origin.name}:{number}" for number in numbers]
    batch.labels += [origin.label] * len(found)


def _parse_paragraphs(data: bytes, piece: Lines, reading: Reading, batch: Batch) -> None:
    line, counted = piece.line, 0
    for match in re.finditer(rb"(?m)^(?:[ \t]*+[^ \t\n].*+(?:\n|\Z))++", data):
        line += data.count(b"\n", counted, match.start())
        counted = match.start()
        _add_lines(match[0].removesuffix(b"\n"), line, piece, reading, batch, gap=b"\n")


def _add_lines(
    data: bytes, line: int, piece: Lines, reading: Reading, batch: Batch, gap: bytes = b""
) -> None:
    """`gap` follows the record: the blank line that ends a paragraph."""
    origin = piece.origin
    if len(data) > reading.limit:
        reading.reject_large(batch, f"{origin.name}:{line}")
    elif (text := reading.decode(data, batch, origin.name, line)) is not None:
        add_document(text, f"{origin.name}:{line}", origin, batch)
        if reading.keeps_records:
            batch.records.append(piece.line_ends.restore(data + gap, line))


def add_document(text: str, id: str, origin: Origin, batch: Batch) -> None:
    batch.text_list().append(text)
    batch.ids.append(id)
    batch.labels.append(origin.label)
