"""Parquet, through pyarrow. Only the wanted columns are read."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from bowcli.corpus.reading import BYTES_A_DOCUMENT, Origin, Parsed, Piece, Reading
from bowcli.corpus.records import Record, Records, add_records, find_columns, missing_text
from bowcli.errors import DataError, require_extra
from bowcli.model import Batch


def parquet(path: str, origin: Origin, reading: Reading) -> Iterator[Piece]:
    require_extra("parquet", "pyarrow", "Reading Parquet")
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        with open(path, "rb") as stream:
            yield from _pieces(ParquetFile(stream, buffer_size=1 << 20), origin, reading)
            if path == origin.path:
                reading.check_unchanged(origin, stream)
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise DataError(f"{origin.name}: not a readable Parquet file: {cause}.") from error


def _pieces(file: Any, origin: Origin, reading: Reading) -> Iterator[Piece]:
    names = file.schema_arrow.names
    columns = {key: names[i] for key, i in find_columns(names, reading.input, origin.name).items()}
    if not any(f in columns or f.partition(".")[0] in columns for f in reading.input.text_field):
        reading.reject(rejected := Batch(), origin.name, *missing_text(reading.input, names))
        yield Parsed(rejected, 0)
        return
    groups = [file.metadata.row_group(number) for number in range(file.num_row_groups)]
    row_bytes = max((g.total_byte_size // max(g.num_rows, 1) for g in groups), default=0)
    wanted = None if reading.keeps_records else list(dict.fromkeys(columns.values()))
    first, step = 1, reading.batch_bytes // (row_bytes + BYTES_A_DOCUMENT) + 1
    for table in file.iter_batches(step, columns=wanted, use_threads=False):
        batch, numbers = Batch(), range(first, first + len(table))
        cells = [table[name].to_pylist() for name in columns.values()]
        records = [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]
        kept = [
            index
            for index, record in enumerate(records)
            if _is_usable(record, origin.name, numbers[index], reading, batch)
        ]
        found = [records[i] for i in kept], [numbers[i] for i in kept]
        add_records(Records(origin, *found, partial(_as_json, table, kept)), reading, batch)
        yield Parsed(batch, table.nbytes)
        first = numbers.stop


def _is_usable(record: Record, name: str, number: int, reading: Reading, batch: Batch) -> bool:
    """Checks sizes, and decodes the text that older writers store as bytes."""
    for key, value in record.items():
        if isinstance(value, str | bytes) and len(value) > reading.limit:
            reading.reject_large(batch, f"{name}:{number}")
            return False
        if isinstance(value, bytes):
            record[key] = reading.decode(value, batch, name, number)
            if record[key] is None:
                return False
    return True


def _as_json(table: Any, kept: list[int], index: int) -> bytes:
    row = table.slice(kept[index], 1).to_pylist()[0]
    return json.dumps(row, ensure_ascii=False, default=str).encode()
