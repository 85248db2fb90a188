"""Arranges vectors for the search loop."""

import numpy as np

from bowcli.arrays.segments import Array, look_up, offsets, owners, reduce_each, stable_order
from bowcli.similarity.kernel import COSINE, EUCLIDEAN, Index, Side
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
    order = stable_order(owners(sizes) << int(columns.max(initial=0)).bit_length() | columns)
    whole = squares(values, sizes) + outside
    scales = np.ones(len(sizes))
    if metric == COSINE:
        np.divide(1, np.sqrt(whole), out=scales, where=whole > 0)
    return Side(offsets(sizes), columns[order], values[order], whole, outside, scales)


def _index(side: Side, frequency: Array, metric: int) -> Index:
    sizes = np.diff(side.bounds)
    weights = (side.values * np.repeat(side.scales, sizes)).astype(np.float32)
    head = _first_of_head(side, sizes, frequency)
    head_norms = np.sqrt(squares(weights * (side.columns >= head), sizes)).astype(np.float32)
    rows = stable_order(~head_norms.view(np.uint32))  # positive floats sort as their bits do
    norms = np.sqrt(squares(weights, sizes))
    profiles = np.column_stack([head_norms, norms, side.squares]).astype(np.float32)[rows]
    numbers = np.empty(len(rows), np.uint32)
    numbers[rows] = np.arange(len(rows))
    documents = np.repeat(numbers, sizes)
    order = stable_order(side.columns.astype(np.int64) << len(rows).bit_length() | documents)
    by_square = np.argsort(side.squares, kind="stable") if metric == EUCLIDEAN else rows[:0]
    rising = side.squares[by_square]
    return Index(
        starts=offsets(frequency),
        documents=documents[order],
        weights=weights[order],
        rows=rows,
        profiles=profiles,
        by_square=by_square,
        next_square=np.searchsorted(rising, rising, "right"),
        head=head,
        largest_norm=float(norms.max(initial=0)),
        least_square=float(side.squares[sizes > 0].min(initial=side.squares.max())),
    )


def _first_of_head(side: Side, sizes: Array, frequency: Array) -> int:
    shares = np.square(side.values) / np.repeat(side.squares, sizes)
    from_end = np.cumsum(np.bincount(side.columns, shares, len(frequency))[::-1])
    light = len(frequency) - np.searchsorted(from_end, HEAD_SHARE * len(sizes))
    return int(max(light, np.searchsorted(frequency, RAREST_IN_HEAD * len(sizes))))


def steps_of(queries: Side, index: Index) -> Array:
    """About how many postings each query will visit; it reads little of the head."""
    postings = np.diff(index.starts)
    postings[index.head :] //= 8
    return reduce_each(np.add, postings[queries.columns], np.diff(queries.bounds))
