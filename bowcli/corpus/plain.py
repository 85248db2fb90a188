"""Plain text: a document is a file, a paragraph or a line."""

import os
import re
from collections.abc import Iterator

from msgspec import Struct

from bowcli.arrays.segments import steps
from bowcli.corpus.admission import is_admitted
from bowcli.corpus.blocks import PARAGRAPH, Block, Lines, blocks, line_pieces
from bowcli.corpus.opening import OpenInput
from bowcli.corpus.reading import Origin, Parsed, Piece, Reading
from bowcli.errors import DataError
from bowcli.formats.signatures import HEAD
from bowcli.formats.text import is_utf8, recode, with_unix_lines
from bowcli.model import Batch
from bowcli.report import Event
from bowcli.settings.shared import Input

FILE_WEIGHT = 1000  # opening a file takes about as long as counting this many bytes


class TextFile(Struct, gc=False):
    """A piece that is one uncompressed file, which only its worker opens."""

    origin: Origin
    folder: str  # where a relative path starts; a cluster's workers stand elsewhere

    @property
    def size(self) -> int:
        return (self.origin.size or 0) + FILE_WEIGHT

    @property
    def cargo(self) -> int:
        return 0

    def read(self, reading: Reading, batch: Batch) -> int:
        origin = self.origin
        try:
            data = _read_up_to(os.path.join(self.folder, origin.path), origin, reading)
        except OSError as error:
            reading.reject(batch, origin.name, f"cannot read it: {error.strerror}")
            return 0
        text = recode(data, reading.input.encoding)
        if is_admitted(origin, data, text, reading, batch):
            batch.tally.add(Event.TEXT_FILE)
            is_large = (origin.size or 0) > reading.limit
            _add_file(None if is_large else with_unix_lines(text), origin, reading, batch)
        return len(data)


def _read_up_to(path: str, origin: Origin, reading: Reading) -> bytes:
    with open(path, "rb", buffering=0) as file:
        data = file.read(HEAD) if (origin.size or 0) > reading.limit else file.readall()
        reading.check_unchanged(origin, file)
    return data


def whole(opened: OpenInput, reading: Reading) -> Iterator[Piece]:
    """A pipe or a compressed file as one document."""
    data = bytearray()
    for chunk in opened.text():
        data += chunk
        if len(data) > reading.limit:
            break
    batch = Batch()
    _add_file(None if len(data) > reading.limit else bytes(data), opened.origin, reading, batch)
    yield Parsed(batch, len(data) if batch.texts else 0)


def _add_file(data: bytes | None, origin: Origin, reading: Reading, batch: Batch) -> None:
    if data is None:
        reading.reject_large(batch, origin.name)
    elif (text := reading.decode(data, batch, origin.name, 1)) is not None:
        _add(text, origin.name, origin, batch)
        if reading.keeps_records:
            is_piped = origin.path == "-"
            batch.records.append(data if is_piped else listed_name(origin.path, reading.input))


def listed_name(name: str, settings: Input) -> bytes:
    """A path or an id as an entry of a list, such as --files-from and xargs read."""
    if "\n" in name and not settings.null:
        raise DataError(f"{name!r} holds a line break, so it would be read as two.\nAdd -0.")
    return os.fsencode(name) + (b"\0" if settings.null else b"\n")


def lines(opened: OpenInput, reading: Reading) -> Iterator[Piece]:
    return line_pieces(opened, _without_blank_end(blocks(opened, reading), reading), _parse_lines)


def paragraphs(opened: OpenInput, reading: Reading) -> Iterator[Piece]:
    return line_pieces(opened, blocks(opened, reading, PARAGRAPH), _parse_paragraphs)


def _without_blank_end(
    found: Iterator[Block | Parsed], reading: Reading
) -> Iterator[Block | Parsed]:
    """Holds blank lines back until a later line shows that they are not the file's end."""
    first = blanks = 0
    for block in found:
        if isinstance(block, Block) and block.data.isspace():
            first, blanks = first if blanks else block.line, blanks + block.lines
            continue
        for step in steps(blanks, reading.batch_bytes):
            number = step.stop - step.start
            yield Block(first + step.start, number, None, b"\n" * number)
        blanks = 0
        if isinstance(block, Block):
            stop = block.data.find(b"\n", len(block.data.rstrip())) + 1 or len(block.data)
            blanks = block.data.count(b"\n", stop)
            first = block.line + block.lines - blanks
            block = Block(block.line, block.lines - blanks, block.offset, block.data[:stop])
        yield block


def _parse_lines(data: bytes, piece: Lines, reading: Reading, batch: Batch) -> None:
    found, origin = data.removesuffix(b"\n").split(b"\n"), piece.origin
    if len(data) > reading.limit or reading.keeps_records or not is_utf8(data):
        for number, line in enumerate(found, piece.line):
            _add_lines(line, number, piece, reading, batch)
        return
    batch.texts += map(bytes.decode, found)
    batch.ids += [
        f"{origin.name}:{number}" for number in range(piece.line, piece.line + len(found))
    ]
    batch.labels += [origin.label] * len(found)


def _parse_paragraphs(data: bytes, piece: Lines, reading: Reading, batch: Batch) -> None:
    line, counted = piece.line, 0
    for match in re.finditer(rb"(?m)^(?:[ \t]*+[^ \t\n].*+(?:\n|\Z))++", data):
        line, counted = line + data.count(b"\n", counted, match.start()), match.start()
        _add_lines(match[0].removesuffix(b"\n"), line, piece, reading, batch, gap=b"\n")


def _add_lines(
    data: bytes, line: int, piece: Lines, reading: Reading, batch: Batch, gap: bytes = b""
) -> None:
    """`gap` follows the record: the blank line that ends a paragraph."""
    origin = piece.origin
    if len(data) > reading.limit:
        reading.reject_large(batch, f"{origin.name}:{line}")
    elif (text := reading.decode(data, batch, origin.name, line)) is not None:
        _add(text, f"{origin.name}:{line}", origin, batch)
        if reading.keeps_records:
            batch.records.append(piece.line_ends.restore(data + gap, line))


def _add(text: str, id: str, origin: Origin, batch: Batch) -> None:
    batch.texts.append(text)
    batch.ids.append(id)
    batch.labels.append(origin.label)
