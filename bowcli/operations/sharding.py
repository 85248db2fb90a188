"""Writes a matrix as shards, each where its rows lie."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from bowcli.arrays.shelf import Shelf, in_memory
from bowcli.formats.manifest import Shard
from bowcli.formats.npz import column_members
from bowcli.formats.vocabulary import vocabulary_json
from bowcli.model import Matrix, Rows
from bowcli.operations.passes import fold
from bowcli.runtime.resources import Runtime
lazy from bowcli.formats.shards import ShardFolder, write_shard


class Census:
    """What has been written. With a width, it notes the columns in use. Safe across threads."""

    def __init__(self, width: int) -> None:
        self.occupied = np.zeros(width, bool)
        self.shards: list[Shard] = []
        self._sizes: list[tuple[int, int]] = []

    @property
    def totals(self) -> tuple[int, int]:
        """Rows and values."""
        return sum(rows for rows, _ in self._sizes), sum(values for _, values in self._sizes)

    def add(self, rows: Rows) -> Rows:
        self._sizes.append((len(rows.sizes), len(rows.values)))
        if len(self.occupied):
            self.occupied[rows.columns] = True
        return rows

    def absorb(self, other: Census) -> None:
        self.occupied |= other.occupied
        self.shards += other.shards
        self._sizes.append(other.totals)


def write_shards(
    matrix: Matrix,
    folder: ShardFolder,
    dtype: str,
    compress: bool,
    census: Census,
    runtime: Runtime,
) -> None:
    new = partial(Census, len(census.occupied))
    write = partial(_write_shard, folder.temporary, matrix.vocabulary.width, dtype, compress)
    census.absorb(fold(matrix.blocks, new, write, "Writing", runtime))
    encoded = partial(map, in_memory().put, vocabulary_json(matrix.vocabulary))
    folder.finish(matrix, dtype, census.shards, column_members(matrix, encoded))


def _write_shard(
    folder: str,
    width: int,
    dtype: str,
    compress: bool,
    census: Census,
    number: int,
    blocks: Iterable[Rows],
    shelf: Shelf,
) -> None:
    held = [census.add(rows).onto(shelf) for rows in blocks]
    census.shards.append(write_shard(folder, number, held, width, dtype, compress))
