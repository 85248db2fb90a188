"""Arranges vectors for the search loop."""

import numpy as np

from bowcli.arrays.segments import (
    Array,
    look_up,
    offsets,
    order_within,
    owners,
    reduce_each,
    spread,
    stable_order,
)
from bowcli.similarity.kernel import BANDS, COSINE, EUCLIDEAN, Index, Side
from bowcli.similarity.vectors import Vectors, squares

HEAD_SHARE = 0.04  # of a typical row's sum of squares; a larger head bounds too loosely
RAREST_IN_HEAD = 0.01  # share of documents; a rarer column is cheap to add up


def arrange(corpus: Vectors, queries: Vectors, metric: int, width: int) -> tuple[Side, Index, Side]:
    frequency = np.bincount(corpus.rows.columns, minlength=width)
    if queries is corpus:
        is_shared = frequency > 1
    else:
        is_shared = (frequency > 0) & (np.bincount(queries.rows.columns, minlength=width) > 0)
    shared = np.flatnonzero(is_shared)
    shared = shared[stable_order(frequency[shared])]
    numbers = np.zeros(width, np.uint32)
    numbers[shared] = np.arange(len(shared))
    side = _side(corpus, is_shared, numbers, metric)
    index = _index(side, frequency[shared], metric)
    return side, index, side if queries is corpus else _side(queries, is_shared, numbers, metric)


def _side(vectors: Vectors, is_shared: Array, numbers: Array, metric: int) -> Side:
    sizes, columns, values, outside = vectors.within(is_shared)
    columns = look_up(numbers, columns)
    order = order_within(columns, sizes)
    whole = squares(values, sizes) + outside
    scales = np.ones(len(sizes))
    if metric == COSINE:
        np.divide(1, np.sqrt(whole), out=scales, where=whole > 0)
    cells = look_up(columns, order), look_up(values, order)
    return Side(offsets(sizes), *cells, whole, outside, scales)


def _index(side: Side, frequency: Array, metric: int) -> Index:
    sizes = np.diff(side.bounds)
    weights = (side.values * np.repeat(side.scales, sizes)).astype(np.float32)
    head, bands = _head_and_bands(side, sizes, frequency)
    cells = owners(sizes) * (BANDS + 1) + look_up(bands, side.columns)
    by_band = np.bincount(cells, np.square(weights, dtype="f8"), len(sizes) * (BANDS + 1))
    by_band = by_band.reshape(-1, BANDS + 1)  # the last is the head
    head_norms, norms = np.sqrt(by_band[:, BANDS]).astype(np.float32), np.sqrt(by_band.sum(axis=1))
    rows = stable_order(~head_norms.view(np.uint32))  # positive floats sort as their bits do
    profiles = np.column_stack([head_norms, norms, side.squares, np.sqrt(by_band[:, :BANDS])])
    by_document = spread(side.bounds[rows], sizes[rows])
    by_column = stable_order(look_up(side.columns, by_document))
    by_square = np.argsort(side.squares, kind="stable") if metric == EUCLIDEAN else rows[:0]
    rising = side.squares[by_square]
    return Index(
        starts=offsets(frequency),
        documents=look_up(np.arange(len(rows), dtype=np.uint32).repeat(sizes[rows]), by_column),
        weights=look_up(look_up(weights, by_document), by_column),
        rows=rows,
        profiles=look_up(profiles.astype(np.float32), rows),
        bands=bands,
        by_square=by_square,
        next_square=np.searchsorted(rising, rising, "right"),
        head=head,
        largest_norm=float(norms.max(initial=0)),
        least_square=float(side.squares[sizes > 0].min(initial=side.squares.max())),
    )


def _head_and_bands(side: Side, sizes: Array, frequency: Array) -> tuple[int, Array]:
    """The head's first column, and each column's band, which is `BANDS` for the head."""
    shares = np.square(side.values) / np.repeat(side.squares, sizes)
    weights = np.bincount(side.columns, shares, len(frequency))
    light = len(frequency) - np.searchsorted(np.cumsum(weights[::-1]), HEAD_SHARE * len(sizes))
    head = int(max(light, np.searchsorted(frequency, RAREST_IN_HEAD * len(sizes))))
    bands, before = np.full(len(frequency), BANDS, np.uint8), np.append(0, weights[:head].cumsum())
    bands[:head] = np.minimum(before[:-1] * BANDS / (before[-1] or 1), BANDS - 1)
    return head, bands


def steps_of(queries: Side, index: Index) -> Array:
    """About how many postings each query will visit; it reads little of the head."""
    postings = np.diff(index.starts)
    postings[index.head :] //= 8
    return reduce_each(np.add, postings[queries.columns], np.diff(queries.bounds))
