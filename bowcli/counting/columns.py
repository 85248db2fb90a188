"""Columns that are fixed before counting starts: a hash's, or a given vocabulary's."""

from collections.abc import Sequence
from functools import cached_property

import mmh3
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.hash_tables import MISSING, StringIndex
from bowcli.arrays.segments import Array, steps
from bowcli.arrays.strings import STEP, Strings
from bowcli.counting.cells import add_up
from bowcli.counting.streams import Stream
from bowcli.model import Hashing, Rows


class Placement(Struct):
    """Where each of some terms goes."""

    columns: Array  # MISSING for a term that has none
    width: int
    signs: Array | None = None

    def __getitem__(self, terms: Array) -> "Placement":
        signs = None if self.signs is None else self.signs[terms]
        return Placement(self.columns[terms], self.width, signs)

    def move(self, rows: Rows) -> Rows:
        """Counts of these terms, as counts in their columns."""
        rows = rows.where(self.columns[rows.columns] != MISSING)
        placed = self[rows.columns]
        amounts = rows.values if placed.signs is None else rows.values * placed.signs
        sizes, columns, values = add_up([Stream(placed.columns, rows.sizes)], self.width, amounts)
        return replace(rows, sizes=sizes, columns=columns, values=values)

    def count(self, streams: Sequence[Stream]) -> tuple[Array, Array, Array]:
        """Row sizes, columns and counts from streams of these terms."""
        placed = [stream.through(self.columns) for stream in streams]
        present = [stream.without(stream.ids == MISSING) for stream in placed]
        if self.signs is None:
            return add_up(present, self.width)
        signs = np.concatenate([stream.through(self.signs).ids for stream in streams])
        return add_up(present, self.width, signs)


class FixedColumns:
    def __init__(self, terms: Strings, hashing: Hashing | None) -> None:
        self._terms, self._hashing = terms, hashing

    @cached_property
    def _index(self) -> StringIndex:
        return StringIndex(self._terms)

    def place(self, terms: Strings) -> Placement:
        if self._hashing is None:
            return Placement(self._index.find(terms), len(self._terms))
        hashes = np.empty(len(terms), np.int64)  # wide, since -2^31 has no 32-bit absolute value
        for step in steps(len(terms), STEP):
            hashes[step] = np.fromiter(map(mmh3.hash, terms[step].tobytes()), np.int64)
        columns = (np.abs(hashes) % self._hashing.width).astype(np.int32)
        signs = np.where(hashes < 0, -1, 1).astype(np.int8) if self._hashing.signed else None
        return Placement(columns, self._hashing.width, signs)
