"""Columns that are fixed before counting starts: a hash's, or a given vocabulary's."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat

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

MOST_ONE_BY_ONE = 500  # more terms are found faster as an array


class Placement(Struct):
    """Where each of some terms goes."""

    columns: Array  # MISSING for a term that has none
    width: int
    signs: Array | None = None

    def __getitem__(self, terms: Array) -> Placement:
        signs = None if self.signs is None else self.signs[terms]
        return Placement(self.columns[terms], self.width, signs)

    @classmethod
    def concatenate(cls, pieces: Sequence[Placement]) -> Placement:
        signs = [piece.signs for piece in pieces if piece.signs is not None]
        columns = np.concatenate([piece.columns for piece in pieces])
        return cls(columns, pieces[0].width, np.concatenate(signs) if signs else None)

    def move(self, rows: Rows) -> Rows:
        """Counts of these terms, as counts in their columns."""
        rows = rows.where(self.columns[rows.columns] != MISSING)
        placed = self[rows.columns]
        amounts = rows.values if placed.signs is None else rows.values * placed.signs
        sizes, columns, values = add_up(Stream(placed.columns, rows.sizes), self.width, amounts)
        return replace(rows, sizes=sizes, columns=columns, values=values)

    def count(self, streams: Sequence[Stream]) -> tuple[Array, Array, Array]:
        """Row sizes, columns and counts from streams of these terms."""
        placed = (stream.through(self.columns) for stream in streams)
        present = Stream.interleave([stream.without(stream.ids == MISSING) for stream in placed])
        if self.signs is None:
            return add_up(present, self.width)
        signs = Stream.interleave([stream.through(self.signs) for stream in streams])
        return add_up(present, self.width, signs.ids)


class FixedColumns:
    """Each of its two indexes is built when it is first needed, and is not pickled."""

    def __init__(self, terms: Strings, hashing: Hashing | None) -> None:
        self._terms, self._hashing = terms, hashing

    def __reduce__(self) -> tuple[type, tuple[Strings, Hashing | None]]:
        return FixedColumns, (self._terms, self._hashing)

    @cached_property
    def _index(self) -> StringIndex:
        return StringIndex(self._terms)

    @cached_property
    def by_term(self) -> dict[str, int]:
        return dict(zip(self._terms.tolist(), range(len(self._terms)), strict=True))

    def place(self, terms: Strings) -> Placement:
        if self._hashing is None:
            return Placement(self._index.find(terms), len(self._terms))
        hashes = np.empty(len(terms), np.int64)
        for step in steps(len(terms), STEP):
            hashes[step] = _hashes(terms[step].tobytes())
        return _by_hash(hashes, self._hashing)

    def place_few(self, terms: list[str]) -> Placement:
        if self._hashing:
            return _by_hash(_hashes(terms), self._hashing)
        if not terms:
            return Placement(np.zeros(0, np.int32), len(self._terms))
        if len(terms) > MOST_ONE_BY_ONE:
            return self.place(Strings.of(terms))
        columns = map(self.by_term.get, terms, repeat(MISSING))
        return Placement(np.fromiter(columns, np.int32, len(terms)), len(self._terms))


def _hashes(terms: Sequence[str | bytes]) -> Array:
    """As 64-bit numbers, since the absolute value of -2^31 does not fit in 32."""
    return np.fromiter(map(mmh3.hash, terms), np.int64, len(terms))


def _by_hash(hashes: Array, hashing: Hashing) -> Placement:
    columns = (np.abs(hashes) % hashing.width).astype(np.int32)
    signs = np.where(hashes < 0, -1, 1).astype(np.int8) if hashing.signed else None
    return Placement(columns, hashing.width, signs)
