"""Makes a search smaller without changing its results, so that it may need no machine code."""

import numpy as np
from msgspec.structs import replace

from bowcli.arrays.segments import Array, largest, look_up, offsets, reduce_each, unique
from bowcli.model import Search, Sparse
from bowcli.similarity.vectors import Vectors, squares

MOST_QUERIES = 3  # for more, an index is quicker than a pass over the corpus for each
MARGIN = 1e-6  # scores that are this close may be equal once they are rounded


def suits_shortlist(corpus: Vectors, queries: Vectors, search: Search) -> bool:
    """With negative values, the order of adding up could change a score by more than the margin."""
    if len(queries) > MOST_QUERIES or not search.top or search.metric not in ("cosine", "dot"):
        return False
    return all(side.rows.values.min(initial=0) >= 0 for side in (corpus, queries))


def shortlist(corpus: Vectors, queries: Vectors, width: int, search: Search) -> Array:
    """The rows that may be among some query's results, in order. There is at least one."""
    rows, top, norms = corpus.rows, search.top or 1, np.ones(len(corpus))
    if search.metric == "cosine":
        norms = np.sqrt(squares(rows.values, rows.sizes) + corpus.outside).clip(1e-300)
    is_listed, bounds = np.zeros(len(corpus), bool), offsets(queries.rows.sizes)
    for own in map(slice, bounds[:-1], bounds[1:]):
        query = np.zeros(width)
        query[queries.rows.columns[own]] = queries.rows.values[own]
        products = look_up(query, rows.columns) * rows.values
        scores = reduce_each(np.add, products, rows.sizes) / norms
        if len(positive := scores[scores > 0]):
            is_listed |= scores >= positive[largest(positive, top)[-1]] * (1 - MARGIN)
    is_listed[0] = True
    return np.flatnonzero(is_listed)


def only_rows(vectors: Vectors, rows: Array) -> Vectors:
    return Vectors(Sparse.of([vectors.rows.as_rows().take(rows)]), vectors.outside[rows])


def in_used_columns(corpus: Vectors, queries: Vectors) -> tuple[Vectors, Vectors, int]:
    """Numbers anew the columns that hold a value, and gives their number too."""
    used = unique(np.sort(np.concatenate([corpus.rows.columns, queries.rows.columns])))

    def renumbered(side: Vectors) -> Vectors:
        columns = used.searchsorted(side.rows.columns).astype(np.int32)
        return replace(side, rows=replace(side.rows, columns=columns))

    narrow = renumbered(corpus)
    return narrow, narrow if queries is corpus else renumbered(queries), len(used)
