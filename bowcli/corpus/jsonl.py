"""JSON Lines. A block is decoded in one call; only if that fails is it read line by line."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from bowcli.corpus.blocks import Lines, blocks, line_pieces
from bowcli.corpus.opening import OpenInput
from bowcli.corpus.reading import Piece, Reading
from bowcli.corpus.records import ABSENT, Record, Records, add_records, note_fields
from bowcli.formats.text import is_utf8
from bowcli.model import Batch

TOO_DEEP = "the JSON is nested too deeply"


def json_lines(opened: OpenInput, reading: Reading) -> Iterator[Piece]:
    return line_pieces(opened, blocks(opened, reading), _parse)


@cache
def _decoder(keys: tuple[str, ...], *, has_others: bool) -> msgspec.json.Decoder[Any]:
    """It builds only these fields. Any other is skipped, or without `has_others` is an error."""
    names = {_attribute(key): key for key in keys}
    fields = [(attribute, Any, ABSENT) for attribute in names]
    wanted = msgspec.defstruct(
        "Wanted", fields, rename=names, forbid_unknown_fields=not has_others, gc=False
    )
    return msgspec.json.Decoder(wanted)


def _attribute(key: str) -> str:
    return f"key_{key.encode().hex()}"


def _parse(data: bytes, piece: Lines, reading: Reading, batch: Batch) -> None:
    found = _decode_whole(data, piece, reading) or _decode_each(data, piece, reading, batch)
    if piece.line == 1 and re.match(rb'[^\n]*?"(_id|title)"', data):
        with suppress(ValueError, RecursionError, TypeError):
            note_fields(json.loads(data.partition(b"\n")[0]), batch)
    add_records(found, reading, batch)


def _decode_whole(data: bytes, piece: Lines, reading: Reading) -> Records | None:
    if len(data) > reading.limit:
        return None
    try:
        if reading.keeps_all_fields:
            records = msgspec.json.Decoder(Record).decode_lines(data)
        else:
            records = _wanted_fields(data, reading.wanted_keys)
    except msgspec.DecodeError, RecursionError, ValueError:  # bad bytes, or a key with a quote
        return None
    if len(records) != piece.lines or not _has_objects_on_every_line(data):
        return None
    lines, numbers = cache(data.splitlines), range(piece.line, piece.line + piece.lines)

    def written(index: int) -> bytes:
        return piece.line_ends.restore(lines()[index], numbers[index])

    def values_of(key: str) -> list[Any] | None:
        attribute = _attribute(key)
        return list(map(attrgetter(attribute), records)) if hasattr(records[0], attribute) else None

    if reading.keeps_all_fields:
        return Records.of_dicts(piece.origin, records, numbers, written)
    return Records(piece.origin, values_of, numbers, written)


def _wanted_fields(data: bytes, keys: tuple[str, ...]) -> list[Any]:
    """A decoder checks the UTF-8 of the fields that it builds, but not of those that it skips.

    So the first attempt skips none, which spares a separate check if all fields are wanted.
    """
    first_line = data[: data.find(b"\n") + 1]
    likely = tuple(key for key in keys if f'"{key}"'.encode() in first_line)
    with suppress(msgspec.ValidationError):
        return _decoder(likely, has_others=False).decode_lines(data)
    if not is_utf8(data):
        raise ValueError("not UTF-8")
    return _decoder(keys, has_others=True).decode_lines(data)


def _has_objects_on_every_line(data: bytes) -> bool:
    """In valid JSON, a line break between } and { can only lie between two whole records."""
    text = np.frombuffer(data, np.uint8)
    breaks = np.flatnonzero(text[:-1] == ord("\n"))
    return bool(np.all((text[breaks - 1] == ord("}")) & (text[breaks + 1] == ord("{"))))


def _decode_each(data: bytes, piece: Lines, reading: Reading, batch: Batch) -> Records:
    records, numbers, lines = [], [], []
    decode, name = msgspec.json.Decoder(Record).decode, piece.origin.name
    for number, line in enumerate(data.split(b"\n"), piece.line):
        if len(line) > reading.limit:
            reading.reject_large(batch, f"{name}:{number}")
            continue
        text = reading.decode(line, batch, name, number)
        if not text or not (text := text.lstrip("\ufeff \t")):  # joined files keep their marks
            continue
        try:
            record: Record | None = decode(text)
        except msgspec.DecodeError, RecursionError:
            record = _decode_leniently(text, f"{name}:{number}", reading, batch)
        if record is not None:
            records.append(record)
            numbers.append(number)
            lines.append(line.removeprefix(BOM_UTF8))
    restore = piece.line_ends.restore
    return Records.of_dicts(piece.origin, records, numbers, lambda i: restore(lines[i], numbers[i]))


def _decode_leniently(text: str, place: str, reading: Reading, batch: Batch) -> Record | None:
    """Python writes NaN and lone surrogates, which strict JSON does not have."""
    try:
        return as_record(json.loads(text), text, place, reading, batch)
    except json.JSONDecodeError as error:
        cause = f"malformed JSON at column {error.colno}: {error.msg.removesuffix(' at').lower()}"
    except RecursionError:
        cause = TOO_DEEP
    except ValueError:
        cause = "the JSON has a number that is too long"
    reading.reject(batch, place, cause, "Mend the line, give another --input-format")
    return None


def as_record(value: Any, text: str, place: str, reading: Reading, batch: Batch) -> Record | None:
    """The value that `text` gave, if it is an object, with lone surrogates replaced."""
    if not isinstance(value, dict):
        reading.reject(batch, place, 'a record must be a JSON object, as in {"text": "..."}')
        return None
    record: Record = value
    if "\\ud" in text or "\\uD" in text:
        spelled = json.dumps(value, ensure_ascii=False)
        record = json.loads(re.sub("[\ud800-\udfff]", "\ufffd", spelled))
    return record
