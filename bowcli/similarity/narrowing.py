"""Makes a search smaller without changing its results, so that it may need no machine code."""

from functools import partial
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from bowcli.arrays.segments import Array, largest, look_up, offsets, owners, unique
from bowcli.model import Search, Sparse
from bowcli.similarity.vectors import Vectors

MOST_QUERIES = 3  # for more, an index is quicker than a pass over the corpus for each
MARGIN = 1e-6  # scores that are this close may be equal once they are rounded


def suits_shortlist(corpus: Vectors, queries: Vectors, search: Search) -> bool:
    if len(queries) > MOST_QUERIES or not search.top or search.metric not in ("cosine", "dot"):
        return False
    # Negative values can cancel, and extreme ones can round to a tie, by more than the margin.
    values = corpus.rows.values, queries.rows.values
    return all(own.min(initial=1) > 1e-8 and own.max(initial=1) < 1e8 for own in values)


def shortlist(corpus: Vectors, queries: Vectors, width: int, search: Search) -> Array:
    """The rows that may be among some query's results, in order. There is at least one."""
    rows, top = corpus.rows, search.top or 1
    # Only the queries' columns are left, and on rows so short this is quicker than `reduce_each`.
    sum_each = partial(np.bincount, owners(rows.sizes), minlength=len(corpus))
    norms = np.ones(len(corpus))  # a query's own norm changes no rank, and is left out
    if search.metric == "cosine":
        squares = sum_each(np.square(rows.values, dtype=np.float64))
        norms = np.sqrt(squares + corpus.outside).clip(1e-300)
    is_listed = np.zeros(len(corpus), bool)
    for start, stop in pairwise(offsets(queries.rows.sizes)):
        query = np.zeros(width)
        query[queries.rows.columns[start:stop]] = queries.rows.values[start:stop]
        scores = sum_each(look_up(query, rows.columns) * rows.values) / norms
        positive = scores[scores > 0]
        if len(positive):
            last_result = positive[largest(positive, top)[-1]]
            is_listed |= scores >= last_result * (1 - MARGIN)
    is_listed[0] = True  # an index cannot be empty
    return np.flatnonzero(is_listed)


def only_rows(vectors: Vectors, rows: Array) -> Vectors:
    return Vectors(Sparse.of([vectors.rows.as_rows().take(rows)]), vectors.outside[rows])


def in_used_columns(corpus: Vectors, queries: Vectors) -> tuple[Vectors, Vectors, int]:
    """Both sides without the columns that hold no value, and how many columns are left."""
    used = unique(np.sort(np.concatenate([corpus.rows.columns, queries.rows.columns])))

    def renumbered(side: Vectors) -> Vectors:
        columns = used.searchsorted(side.rows.columns).astype(np.int32)
        return replace(side, rows=replace(side.rows, columns=columns))

    narrow = renumbered(corpus)
    return narrow, narrow if queries is corpus else renumbered(queries), len(used)
