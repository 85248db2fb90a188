"""A mailbox: messages one after another, each below a line that starts with "From"."""

import re
from collections.abc import Iterator

from bowcli.corpus.blocks import Division, Lines, blocks, line_pieces
from bowcli.corpus.documents.extraction import BadDocument, Extraction
from bowcli.corpus.opening import OpenInput
from bowcli.corpus.plain import add_document, add_parts
from bowcli.corpus.reading import Piece, Reading
from bowcli.model import Batch

# A header must follow, since not every program escapes a "From" in the body.
START = rb"From [^\n]*\n[!-9;-~]+:"


def _after_last_message(chunk: bytes) -> int:
    match = re.match(rb"(?s).*\n(?=%b)" % START, chunk)
    return match.end() if match else 0


def mbox(opened: OpenInput, reading: Reading) -> Iterator[Piece]:
    opened.keep_encoding()
    division = Division(rb"\n(?=%b)" % START, _after_last_message)
    return line_pieces(opened, blocks(opened, reading, division), _parse)


def _parse(data: bytes, piece: Lines, reading: Reading, batch: Batch) -> None:
    line, name = piece.line, piece.origin.name
    for message in re.split(rb"(?m)^(?=%b)" % START, data):
        if message.strip():
            try:
                unescaped = re.sub(rb"\n>(>*From )", rb"\n\1", message)
                text = Extraction(reading, batch, name, line).extract("eml", unescaped)
                _add(text, message, line, piece, reading, batch)
            except BadDocument as bad:
                bad.report(reading, batch, f"{name}:{line}")
        line += message.count(b"\n")


def _add(
    text: str, message: bytes, line: int, piece: Lines, reading: Reading, batch: Batch
) -> None:
    id = f"{piece.origin.name}:{line}"
    if reading.input.is_split:
        add_parts(text, id, piece.origin, reading, batch)
        return
    add_document(text, id, piece.origin, batch)
    if reading.keeps_records:
        batch.records.append(piece.line_ends.restore(message.removesuffix(b"\n"), line))
