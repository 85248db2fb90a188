"""Runs the loops of `shingles` over a whole corpus, a block of documents at a time."""

from collections.abc import Callable

import numpy as np

from bowcli.arrays.hash_tables import MIXER
from bowcli.arrays.segments import Array, portions, sort_each
from bowcli.arrays.threads import Lazy
from bowcli.similarity import shingles
from bowcli.similarity.index import Runner
from bowcli.similarity.shingles import ENTRY, KEPT, SKETCH_BITS, Matches, Prefixes, Slots, Text

BLOCK = 1 << 19  # shingles
DOCUMENT_SURCHARGE = 32  # shingles; it leaves a block so few rows that their numbers fit in a key
MOST_SAMPLED = 1 << 24  # shingles
BYTES_A_DOCUMENT, BYTES_AN_ENTRY, BYTES_A_SHINGLE = 60, 24, 80


def memory_for(lengths: Array, ngrams: tuple[int, int], threshold: float, threads: int) -> int:
    """The bytes that the search needs. `lengths` are the documents' numbers of words."""
    most = _most_shingles(lengths, ngrams)
    index = BYTES_AN_ENTRY * _most_entries(most, threshold) + BYTES_A_DOCUMENT * len(lengths)
    keys = 8 * min((threads + 2) * BLOCK, int(most.sum()))
    slots = (threads + 1) * BYTES_A_SHINGLE * int(most.max())
    return 4 * int(lengths.sum()) + index + keys + slots + (2 << SKETCH_BITS)


def near_duplicate_sets(
    text: Text, threshold: float, run: Runner, threads: int, progress: Callable[[int], None]
) -> Matches:
    """In input order, a document is kept unless it matches one already kept."""
    most = _most_shingles(np.diff(text.bounds), (text.shortest, text.longest))
    blocks = list(portions(most + DOCUMENT_SURCHARGE, BLOCK))
    documents = len(most)
    matches = Matches(
        threshold=threshold,
        sizes=np.zeros(documents, np.int32),
        tried_by=np.zeros(documents, np.int32),
        kept=np.full(documents, KEPT),
        scores=np.zeros(documents, np.float32),
    )
    sketch = np.zeros(1 << SKETCH_BITS, np.uint16)
    sample = _sample(most)
    run(shingles.count_shingles)(text, len(sample), sample, sketch)

    def sorted_keys(block: slice) -> Array:
        keys, slots = np.empty(most[block].sum(), np.int64), _slots(text, block)
        size = run(shingles.list_keys)(
            text, block.start, block.stop, sketch, slots, matches.sizes, keys
        )
        sort_each(keys[:size], matches.sizes[block])
        return keys

    entries = _most_entries(most, threshold)
    buckets = 1 << max(entries.bit_length() - 1, 1)
    prefixes = Prefixes(
        mask=buckets - 1,
        buckets=np.zeros(2 * buckets, np.int32),
        entries=np.zeros(ENTRY * (entries + 1), np.int32),
        used=np.zeros(1, np.int64),
    )
    for block, keys in zip(blocks, Lazy(blocks, threads, sorted_keys), strict=True):
        room = _slots(text, block), np.empty(most[block].max() + 1, np.int64)
        run(shingles.match_in_order)(text, block.start, block.stop, keys, prefixes, matches, *room)
        progress(block.stop)
    return matches


def _sample(most: Array) -> Array:
    """Enough documents to show the frequent shingles.

    A hash chooses them, since a regular step could fall in with a pattern in the corpus.
    """
    one_in = int(most.sum()) // MOST_SAMPLED + 1
    scattered = np.arange(len(most), dtype=np.uint64) * np.uint64(MIXER) >> 32
    return np.flatnonzero(scattered % one_in == 0)


def _most_shingles(lengths: Array, ngrams: tuple[int, int]) -> Array:
    """Each document's number of shingles, if none of them repeats."""
    shortest, longest = ngrams
    most = np.zeros_like(lengths)
    for n in range(shortest, longest + 1):
        most = most + np.maximum(lengths - n + 1, 0)
    return most


def _most_entries(most: Array, threshold: float) -> int:
    return int(np.minimum(most * (1 - threshold * (1 - 2e-6)) + 2, most).sum()) + 1


def _slots(text: Text, block: slice) -> Slots:
    words = int(np.diff(text.bounds[block.start : block.stop + 1]).max())
    size = 4 << (words * (text.longest - text.shortest + 1) // 2).bit_length()
    return Slots(np.empty(size, np.int64), np.empty(size, np.int32), np.empty(size, np.int32))
