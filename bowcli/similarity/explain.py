"""The shared terms that contribute most to a pair's score."""

import numpy as np

from bowcli.arrays.segments import (
    Array,
    count_within,
    largest_in_each,
    offsets,
    owners,
    portions,
    spread,
)
from bowcli.model import Sparse

TERMS = 5
STEP = 1 << 18  # values compared at a time


class Explainer:
    def __init__(self, corpus: Sparse, queries: Sparse) -> None:
        self._corpus, self._queries = corpus, queries
        self._query_starts = offsets(queries.sizes)
        self._cells = np.append(owners(corpus.sizes) << 32 | corpus.columns, np.iinfo(np.int64).max)

    def columns(self, queries: Array, rows: Array) -> tuple[Array, Array]:
        """For each pair, the columns with the largest products, and how many it has."""
        columns, numbers = [rows[:0]], [rows[:0]]
        for pairs in portions(self._queries.sizes[queries], STEP):
            sizes = self._queries.sizes[queries[pairs]]
            own = spread(self._query_starts[queries[pairs]], sizes)
            wanted = np.repeat(rows[pairs].astype(np.int64) << 32, sizes)
            wanted |= self._queries.columns[own]
            theirs = np.searchsorted(self._cells, wanted)
            shared = np.flatnonzero(self._cells[theirs] == wanted)
            own, sizes = own[shared], count_within(shared, sizes)
            products = self._queries.values[own].astype(float) * self._corpus.values[theirs[shared]]
            columns.append(self._queries.columns[own[largest_in_each(products, sizes, TERMS)]])
            numbers.append(np.minimum(sizes, TERMS))
        return np.concatenate(columns), np.concatenate(numbers)
