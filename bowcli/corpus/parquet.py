"""Parquet, through pyarrow. Only the wanted columns are read."""

import json
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import pairwise
from mmap import ACCESS_READ, mmap
from typing import IO, Any

import numpy as np
lazy import pyarrow
lazy from pyarrow.parquet import ParquetFile

from bowcli.arrays.segments import Array, offsets, steps
from bowcli.corpus.arrow_cells import is_plain, is_usable, rows_as_json, values_of
from bowcli.corpus.reading import (
    BYTES_A_DOCUMENT,
    USUAL_COMPRESSION,
    Bundle,
    Crew,
    Origin,
    Parsed,
    Piece,
    Reading,
)
from bowcli.corpus.records import (
    WHOLE,
    Records,
    add_records,
    find_columns,
    missing_text,
    note_fields,
)
from bowcli.errors import DataError, require_extra
from bowcli.formats.text import open_bytes
from bowcli.model import Batch

SEAM = b"\0PAR1PAR1\x15"  # the end of one file, and the start of the next
MOST_RANGES_A_GROUP = 4  # to reach its range, a worker decodes the earlier rows of its row group
type Columns = dict[str, str]  # the name of each wanted key's column


class RowRange(Bundle):
    """Some rows of a file, which a worker reads for itself."""

    origin: Origin
    columns: Columns
    rows: range

    def pieces(self, reading: Reading) -> Iterator[Piece]:
        with _opened(self.origin.path, self.origin, reading) as file:
            yield from _read(file, self.origin, self.columns, self.rows, reading)


def parquet(path: str, origin: Origin, reading: Reading, crew: Crew | None) -> Iterator[Piece]:
    """`path` is that of the origin or, for a pipe or a compressed file, of a plain copy."""
    with _opened(path, origin, reading) as file:
        names, noted = file.schema_arrow.names, Batch()
        columns = {key: names[i] for key, i in find_columns(names, reading, origin.name).items()}
        fields = reading.input.text_field
        if not any(field in columns or field.partition(".")[0] in columns for field in fields):
            reading.reject(noted, origin.name, *missing_text(reading.input, names))
            yield Parsed(noted, 0)
            return
        note_fields(names, noted)
        yield Parsed(noted, 0)
        group_rows, _ = _row_groups(file)  # some writers leave the footer's own total at zero
        ranges = []
        if crew and crew.can_read(origin) and path == origin.path:
            ranges = _ranges(file, origin, columns, crew)
        yield from ranges or _read(file, origin, columns, range(group_rows.sum()), reading)


@contextmanager
def _opened(path: str, origin: Origin, reading: Reading) -> Iterator[Any]:
    require_extra("parquet", "pyarrow", "Reading Parquet")
    try:
        with open_bytes(path) as stream:
            if path != origin.path:
                _refuse_joined_files(stream, origin)
            try:
                yield ParquetFile(
                    stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
                )
            finally:  # if the file has changed, that is the cause of any error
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


def _row_groups(file: Any) -> tuple[Array, Array]:
    """The number of rows in each row group, and its size once decompressed."""
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    sizes = [(group.num_rows, group.total_byte_size) for group in groups]
    table = np.array(sizes, np.int64).reshape(-1, 2)
    return table[:, 0], table[:, 1]


def _ranges(file: Any, origin: Origin, columns: Columns, crew: Crew) -> list[RowRange]:
    """Ranges of about equal size, or none if the row groups are too large to share out."""
    group_rows, group_sizes = _row_groups(file)
    weight = (origin.size or 0) * USUAL_COMPRESSION
    # A range above `large_piece` would be taken for one document, and no other task would run.
    ranges_a_task = math.ceil(crew.task_bytes / crew.large_piece)
    range_weight = math.ceil(crew.task_bytes / ranges_a_task)
    range_size = group_sizes.sum() * range_weight / weight
    largest_group = group_sizes.max(initial=0)
    if not 0 < largest_group <= min(MOST_RANGES_A_GROUP * range_size, crew.large_piece):
        return []
    shares = list(steps(weight, range_weight))
    starts = np.arange(1, len(shares)) * range_size
    first_rows = np.interp(starts, offsets(group_sizes), offsets(group_rows)).astype(int)
    bounds = [0, *first_rows.tolist(), int(group_rows.sum())]
    origin = origin.from_anywhere(os.getcwd())
    return [
        RowRange(share.stop - share.start, origin, columns, range(first, stop))
        for share, (first, stop) in zip(shares, pairwise(bounds), strict=True)
    ]


def _read(
    file: Any, origin: Origin, columns: Columns, rows: range, reading: Reading
) -> Iterator[Parsed]:
    group_rows, group_sizes = _row_groups(file)
    bounds = offsets(group_rows)
    needed = np.flatnonzero((bounds[:-1] < rows.stop) & (bounds[1:] > rows.start)).tolist()
    if not needed:
        return
    row_bytes = int(np.max(group_sizes // group_rows.clip(1)))
    step = reading.batch_bytes // (row_bytes + BYTES_A_DOCUMENT) + 1
    needs_all = reading.keeps_records or reading.keeps_all_fields
    wanted = None if needs_all else list(dict.fromkeys(columns.values()))
    first = int(bounds[needed[0]])
    for table in file.iter_batches(step, needed, wanted, use_threads=False):
        own = range(max(first, rows.start), min(first + len(table), rows.stop))
        if own:
            numbers = range(own.start + 1, own.stop + 1)
            part = table.slice(own.start - first, len(own))
            yield Parsed(_as_batch(part, origin, columns, numbers, reading), part.nbytes)
        first += len(table)
        if first >= rows.stop:
            return


def _as_batch(
    table: Any, origin: Origin, columns: Columns, numbers: range, reading: Reading
) -> Batch:
    batch = Batch()
    cells = {key: values_of(table[name]) for key, name in columns.items()}
    needs_all = reading.keeps_records or reading.keeps_all_fields
    if not needs_all and table.nbytes <= reading.limit and all(map(is_plain, cells.values())):
        add_records(Records.of_columns(origin, cells, numbers), reading, batch)
        return batch
    records = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    kept = [
        index
        for index, record in enumerate(records)
        if is_usable(record, origin.name, numbers[index], reading, batch)
    ]
    records = [records[index] for index in kept]
    kept_numbers = [numbers[index] for index in kept]
    as_json = cache(partial(rows_as_json, table, kept, reading.input.encoding))
    if reading.keeps_all_fields:
        for record, row in zip(records, as_json(), strict=True):
            record[WHOLE] = json.loads(row)
    found = Records.of_dicts(origin, records, kept_numbers, lambda index: as_json()[index])
    add_records(found, reading, batch)
    return batch
