"""Adds up what falls in each cell of a batch's rows. One sort both orders and finds the repeats."""

from collections.abc import Sequence

import numpy as np

from bowcli.arrays.segments import Array, equal_runs, look_up, sizes_between, stable_order
from bowcli.counting.streams import Stream


def add_up(
    streams: Sequence[Stream], width: int, amounts: Array | None = None
) -> tuple[Array, Array, Array]:
    """Row sizes, columns and values from streams of columns, each worth 1 or its amount."""
    rows, bits = len(streams[0].sizes), max(width - 1, 0).bit_length()
    dtype = "u4" if (rows + 1) << bits < 1 << 32 else "u8"  # the narrow sort is faster
    row_keys = np.arange(rows + 1, dtype=dtype) << bits
    cells = np.concatenate([row_keys[:-1].repeat(s.sizes) | s.ids.view("u4") for s in streams])
    if amounts is None:
        cells.sort()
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
