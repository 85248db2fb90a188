"""Adds up what falls in each cell of a batch's rows. One sort both orders and finds the repeats."""

import numpy as np

from bowcli.arrays.segments import (
    Array,
    equal_runs,
    look_up,
    sizes_between,
    sort_each,
    stable_order,
)
from bowcli.counting.streams import Stream


def add_up(stream: Stream, width: int, amounts: Array | None = None) -> tuple[Array, Array, Array]:
    """Row sizes, columns and values from a stream of columns, each worth 1 or its amount."""
    rows, bits = len(stream.sizes), max(width - 1, 0).bit_length()
    dtype = "u4" if (rows + 1) << bits < 1 << 32 else "u8"  # the narrow sort is faster
    row_keys = np.arange(rows + 1, dtype=dtype) << bits
    cells = row_keys[:-1].repeat(stream.sizes)
    cells |= stream.ids.astype(np.int32, copy=False).view("u4")
    if amounts is None:
        sort_each(cells, stream.sizes)
        runs = equal_runs(cells)
        cells, values = look_up(cells, runs[:-1]), sizes_between(runs)
    else:
        order = stable_order(cells)
        firsts = equal_runs(cells[order])[:-1]
        values = np.add.reduceat(amounts[order], firsts, dtype=np.int64)
        filled = np.flatnonzero(values)  # signs can cancel
        cells, values = cells[order[firsts[filled]]], values[filled]
    sizes = sizes_between(cells.searchsorted(row_keys))
    cells &= (1 << bits) - 1
    return sizes, cells.astype(np.int32), values
