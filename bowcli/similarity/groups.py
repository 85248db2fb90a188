"""Near-duplicates: in input order, a document is kept unless it matches one already kept."""

from collections.abc import Callable, Iterator

import numpy as np

from bowcli.arrays.segments import Array, offsets
from bowcli.similarity.search import Neighbours
from bowcli.similarity.shingles import KEPT

LARGEST_ROUND = 8192


def near_duplicates(
    find: Callable[[Array], Iterator[Neighbours]],
    sign: int,
    documents: int,
    progress: Callable[[int], None],
) -> tuple[Array, Array]:
    """Each document's closest kept match, or KEPT, and its score.

    Only kept documents search, so many copies of one cost one search. To keep threads busy, a
    round searches ahead with those still unmatched; it shrinks when that work is wasted.
    """
    matches = np.full(documents, KEPT)
    closeness = np.full(documents, -np.inf, np.float32)
    start, size = 0, 1
    while start < documents:
        window = matches[start : start + LARGEST_ROUND]
        queries = start + np.flatnonzero(window == KEPT)[:size]
        start = int(queries[-1]) + 1 if len(queries) == size else start + len(window)
        wasted = 0
        for found in find(queries) if len(queries) else ():
            bounds = offsets(found.sizes)
            for place in np.flatnonzero(found.sizes).tolist():
                own, query = slice(bounds[place], bounds[place + 1]), found.queries[place]
                if matches[query] != KEPT:
                    wasted += found.sizes[place]
                    continue
                rows, closer = found.rows[own], found.scores[own] * sign
                better = closer > closeness[rows]
                matches[rows[better]], closeness[rows[better]] = query, closer[better]
        size = max(size // 4, 1) if wasted > 16 * size else min(size * 2, LARGEST_ROUND)
        progress(start)
    return matches, closeness * np.float32(sign) + np.float32(0)  # adding zero turns -0.0 into 0.0


def copies_among(rows: Array, digests: bytes) -> tuple[Array, Array]:
    """The rows that repeat an earlier row's text, and their originals. Blank texts do not count."""
    hashes = np.frombuffer(digests, "S16")
    rows = rows[hashes[rows] != b""] if digests else rows[:0]
    _, firsts, which = np.unique(hashes[rows], return_index=True, return_inverse=True)
    originals = rows[firsts[which]]
    return rows[originals != rows], originals[originals != rows]
