"""Parquet, through pyarrow. Only the wanted columns are read."""

import json
import re
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from mmap import ACCESS_READ, mmap
from typing import IO, Any

from bowcli.corpus.reading import BYTES_A_DOCUMENT, Origin, Parsed, Piece, Reading
from bowcli.corpus.records import (
    WHOLE,
    Record,
    Records,
    add_records,
    find_columns,
    missing_text,
    note_fields,
)
from bowcli.errors import DataError, require_extra
from bowcli.formats.text import open_bytes, recode
from bowcli.model import Batch

SEAM = b"\0PAR1PAR1\x15"  # the end of one file, and the start of the next


def parquet(path: str, origin: Origin, reading: Reading) -> Iterator[Piece]:
    require_extra("parquet", "pyarrow", "Reading Parquet")
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        with open_bytes(path) as stream:
            if path != origin.path:
                _refuse_joined_files(stream, origin)
            file = ParquetFile(stream, buffer_size=1 << 20, page_checksum_verification=True)
            yield from _pieces(file, origin, reading)
            if path == origin.path:
                reading.check_unchanged(origin, stream)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise DataError(f"{origin.name}: not a readable Parquet file: {cause}.") from error


def _refuse_joined_files(stream: IO[bytes], origin: Origin) -> None:
    """Of several files in one pipe, the last one's footer would be used to read the first."""
    with mmap(stream.fileno(), 0, access=ACCESS_READ) as content:
        if content.find(SEAM) >= 0:
            raise DataError(
                f"{origin.name}: several Parquet files, joined.\nName each as an input."
            )


def _pieces(file: Any, origin: Origin, reading: Reading) -> Iterator[Piece]:
    names = file.schema_arrow.names
    columns = {key: names[i] for key, i in find_columns(names, reading, origin.name).items()}
    if not any(f in columns or f.partition(".")[0] in columns for f in reading.input.text_field):
        reading.reject(rejected := Batch(), origin.name, *missing_text(reading.input, names))
        yield Parsed(rejected, 0)
        return
    note_fields(names, noted := Batch())
    yield Parsed(noted, 0)
    groups = [file.metadata.row_group(number) for number in range(file.num_row_groups)]
    row_bytes = max((g.total_byte_size // max(g.num_rows, 1) for g in groups), default=0)
    needs_all = reading.keeps_records or reading.keeps_all_fields
    wanted = None if needs_all else list(dict.fromkeys(columns.values()))
    first, step = 1, reading.batch_bytes // (row_bytes + BYTES_A_DOCUMENT) + 1
    for table in file.iter_batches(step, columns=wanted, use_threads=False):
        batch, numbers = Batch(), range(first, first + len(table))
        cells = [_values(table[name]) for name in columns.values()]
        if not needs_all and table.nbytes <= reading.limit and all(map(_is_plain, cells)):
            add_records(
                Records.of_columns(origin, dict(zip(columns, cells, strict=True)), numbers),
                reading,
                batch,
            )
            yield Parsed(batch, table.nbytes)
            first = numbers.stop
            continue
        records = [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]
        kept = [
            index
            for index, record in enumerate(records)
            if _is_usable(record, origin.name, numbers[index], reading, batch)
        ]
        found = [records[i] for i in kept], [numbers[i] for i in kept]
        rows = cache(partial(_rows_as_json, table, kept, reading.input.encoding))
        if reading.keeps_all_fields:
            for record, row in zip(found[0], rows(), strict=True):
                record[WHOLE] = json.loads(row)
        add_records(Records.of_dicts(origin, *found, partial(_item_of, rows)), reading, batch)
        yield Parsed(batch, table.nbytes)
        first = numbers.stop


def _is_plain(cells: list[Any]) -> bool:
    """Whether none needs decoding or measuring."""
    return set(map(type, cells)) <= {str, int, float, bool, type(None)}


def _values(array: Any) -> list[Any]:
    """Python has no type for nanoseconds, nor for a string that is not valid UTF-8."""
    if "[ns" not in str(array.type):
        with suppress(UnicodeDecodeError):
            return list(array.to_pylist())
    return list(map(_value, array))


def _value(scalar: Any) -> Any:
    import pyarrow

    if not scalar.is_valid:
        return None
    if isinstance(scalar, pyarrow.StructScalar):
        return {name: _value(inner) for name, inner in scalar.items()}
    if isinstance(scalar, pyarrow.ListScalar):
        return _values(scalar.values)
    if isinstance(scalar, pyarrow.DictionaryScalar):
        return _value(scalar.value)
    if getattr(scalar.type, "unit", None) == "ns":
        return _as_python_writes_times(scalar.cast("string").as_py())
    try:
        return scalar.as_py()
    except UnicodeDecodeError:
        return scalar.as_buffer().to_pybytes()


def _as_python_writes_times(text: str) -> str:
    text = re.sub(r"\.0{9}|(?<=\.\d{6})000", "", text.replace("Z", "+0000"))
    return re.sub(r"([-+]\d\d)(\d\d)$", r"\1:\2", text) if ":" in text else text


class _Skipped(Exception):
    """A document's bytes are not text, and the tally says so."""


def _is_usable(record: Record, name: str, number: int, reading: Reading, batch: Batch) -> bool:
    """Checks sizes, and decodes the text that older writers store as bytes."""

    def decoded(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(decoded, value))
        if isinstance(value, dict):
            return {key: decoded(inner) for key, inner in value.items()}
        if not isinstance(value, bytes):
            return value
        data = recode(value, reading.input.encoding)
        if (text := reading.decode(data, batch, name, number, by_line=False)) is None:
            raise _Skipped
        return text

    for key, value in record.items():
        if _size(value) > reading.limit:
            reading.reject_large(batch, f"{name}:{number}")
            return False
        try:
            record[key] = value if type(value) is str else decoded(value)
        except _Skipped:
            return False
    return True


def _size(value: Any) -> int:
    if isinstance(value, str | bytes):
        return len(value)
    if isinstance(value, dict):
        return sum(map(_size, value.values()))
    return sum(map(_size, value)) if isinstance(value, list | tuple) else 0


def _rows_as_json(table: Any, kept: list[int], encoding: str) -> list[bytes]:
    def spell(value: Any) -> str:
        if not isinstance(value, bytes):
            return str(value)
        try:
            return recode(value, encoding).decode()
        except UnicodeDecodeError:  # such as a picture
            return b64encode(value).decode()

    columns = dict(zip(table.schema.names, map(_values, table.columns), strict=True))
    rows = ({name: values[index] for name, values in columns.items()} for index in kept)
    return [json.dumps(row, ensure_ascii=False, default=spell).encode() + b"\n" for row in rows]


def _item_of(rows: Callable[[], list[bytes]], index: int) -> bytes:
    return rows()[index]
