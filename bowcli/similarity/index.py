"""Arranges vectors for the search loop."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bowcli.arrays.hash_tables import MIXER
from bowcli.arrays.segments import Array, largest, offsets
from bowcli.arrays.threads import in_background
from bowcli.similarity import arranging
from bowcli.similarity.arranging import MARKED, UNMARKED
from bowcli.similarity.layout import (
    COSINE,
    DOT,
    EUCLIDEAN,
    GRADES,
    HEADS,
    LEVELS,
    PAIRS,
    TILE,
    TILE_STEPS,
    Documents,
    Heads,
    Index,
    Side,
    Strangers,
)
from bowcli.similarity.vectors import Vectors

RAREST_IN_TILES = 50  # one document in this many; a tile makes the search sweep over all totals
WORTH_SORTING = 10  # queries
TYPICAL = 0.85  # the share of the documents whose heads are no larger than a typical one
STEPS_A_SCORE, STEPS_A_VALUE = 200, 3  # an exact score fetches its row from memory

type Runner = Callable[[Callable[..., int]], Callable[..., int]]
"""Gives a loop as it is, or compiled."""


class Arranged(NamedTuple):
    corpus: Side
    documents: Documents
    columns: Index
    heads: Heads
    strangers: Strangers


def side_of(vectors: Vectors, width: int, run: Runner) -> tuple[Side, Array]:
    """The vectors as the loops take them, and each column's number of rows."""
    rows, size = vectors.rows, len(vectors)
    bounds, squares = offsets(rows.sizes), np.empty(size)
    side = Side(size, bounds, rows.columns, rows.values, squares, vectors.outside)
    frequency = np.zeros(width, np.int64)
    run(arranging.measure_rows)(side, frequency)
    return side, frequency


def arrange(
    corpus: Vectors, queries: Vectors, width: int, metric: int, run: Runner, threads: int
) -> Arranged:
    side, frequency = side_of(corpus, width, run)
    fewest_rows = 2 if queries is corpus else 1  # that must have a column for a pair to share it
    ranks = (frequency >= fewest_rows).astype(np.uint8) * np.uint8(UNMARKED)
    shared = np.flatnonzero(ranks)
    marked = shared[largest(frequency[shared], MARKED)]
    ranks[marked] = MARKED + 1 - np.arange(len(marked))

    grades = np.zeros(width, np.uint8)
    grades[shared] = 2 * np.log2(frequency[shared], dtype=np.float32) + 1

    rows, is_copy = np.arange(side.size), np.zeros(side.size, bool)
    if len(queries) >= WORTH_SORTING:
        rows = _sort_rows(side, ranks, is_copy, run)
    documents = _documents(side, rows, is_copy, metric)
    wait_for_heads = in_background(lambda: _heads(side, documents, grades, run), threads)
    index = _index(side, grades, documents, run)
    heads = wait_for_heads()
    strangers = _strangers(side, documents.leaders[: documents.size if metric == EUCLIDEAN else 0])
    if metric == COSINE:  # the product of two rows' weights is their score already
        ones = np.ones(documents.size)
        documents = documents._replace(norms=ones, least_norm=1.0, largest_norm=1.0)
    return Arranged(side, documents, index, heads, strangers)


def steps_of(index: Index) -> Array:
    """The work of adding up each column."""
    return np.asarray(np.diff(index.starts[:-1]) + TILE_STEPS * np.diff(index.tile_starts))


def _sort_rows(side: Side, ranks: Array, is_copy: Array, run: Runner) -> Array:
    """Orders rows by their frequent columns, so that those of one language fill the same tiles.

    It marks each place whose row is a copy of the one before.
    """
    marks, signatures = np.empty(side.size, np.int64), np.empty(side.size)
    run(arranging.sign_rows)(side, ranks, marks, signatures)
    # Keys of sixteen bits are sorted by radix, which is far quicker.
    scattered = signatures.view(np.uint64) * np.uint64(MIXER)
    digits = scattered >> 48, scattered >> 32, *(marks >> bit for bit in range(0, 64, 16))
    rows = np.lexsort([digit.astype(np.uint16) for digit in digits])
    is_copy[1:] = (np.diff(signatures[rows]) == 0) & (np.diff(side.squares[rows]) == 0)
    run(arranging.confirm_copies)(side, ranks, rows, is_copy.view(np.uint8))
    return rows


def _documents(side: Side, rows: Array, is_copy: Array, metric: int) -> Documents:
    firsts = np.flatnonzero(np.append(~is_copy, True))
    leaders, size = rows[firsts[:-1]], len(firsts) - 1
    norms = np.sqrt(side.squares[leaders])
    most = float(norms.max()) or 1.0
    least = most if metric == DOT else float(norms[norms > 0].min(initial=most))
    return Documents(
        size=size,
        places=(size // TILE + 1) * TILE,
        firsts=firsts,
        rows=rows,
        leaders=leaders,
        norms=np.maximum(norms, least),
        least_norm=least,
        largest_norm=most,
        scoring_steps=STEPS_A_SCORE + STEPS_A_VALUE * len(side.values) // side.size,
    )


def _index(side: Side, grades: Array, documents: Documents, run: Runner) -> Index:
    """Room that stays unused is never touched, and so takes no memory."""
    width, values = len(grades), len(side.values)
    index = Index(
        peaks=np.zeros(width),
        grades=grades,
        starts=np.zeros(width + 2, np.int64),
        documents=np.empty(values, np.int32),
        levels=np.empty(values, np.uint8),
        tile_starts=np.zeros(width + 1, np.int64),
        tile_places=np.empty(values // TILE_STEPS, np.int32),
        tile_levels=np.zeros(values // TILE_STEPS * PAIRS, np.uint16),
    )
    norms = np.zeros(side.size)
    norms[documents.leaders] = documents.norms
    run(arranging.measure_columns)(side, norms, index)
    np.cumsum(index.starts, out=index.starts)
    run(arranging.fill_postings)(side, documents, index)
    run(arranging.make_tiles)(index, width, max(documents.size // RAREST_IN_TILES, PAIRS))
    return index


def _heads(side: Side, documents: Documents, grades: Array, run: Runner) -> Heads:
    levels = np.zeros((HEADS, documents.places), np.uint16)
    grade = max(int(grades.max(initial=0)) + 1 - HEADS, 0)
    heads = Heads(grade, levels.ravel(), np.empty(HEADS))
    levels[0] = LEVELS << 8
    run(arranging.measure_heads)(side, documents, grades, heads, np.zeros(GRADES))
    sample = np.sort(levels[:, : documents.size : documents.size // 1000 + 1])
    heads.typical[:] = sample[:, int(sample.shape[1] * TYPICAL)] / (LEVELS << 8)
    return heads


def _strangers(side: Side, leaders: Array) -> Strangers:
    by_square = np.lexsort((leaders, side.squares[leaders]))
    rising = side.squares[leaders[by_square]]
    return Strangers(len(leaders), by_square, np.searchsorted(rising, rising, "right"))
