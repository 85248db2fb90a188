"""The merge step: parts become one vocabulary, and their rows take its columns.

It goes by ranges of terms and prunes each, so the unpruned vocabulary is never in memory.
Terms are sorted in the parts and in the result, so rows need no second sort.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.ordering import distinct
from bowcli.arrays.segments import Array, narrowed, offsets, unique
from bowcli.arrays.shelf import Shelf, Stored
from bowcli.arrays.strings import PADDING, Strings
from bowcli.arrays.tables import MISSING
from bowcli.arrays.threads import Lazy
from bowcli.counting.parts import PAGE, Part, StoredTerms
from bowcli.counting.pruning import Highest, within
from bowcli.errors import DataError
from bowcli.model import Limits, Rows, StoredRows, Vocabulary
from bowcli.report import PRUNED_TERMS, Tally
from bowcli.settings.values import format_size

RANGE_TERMS = 1 << 17  # small enough for the cache
PAGES_A_PART = 32  # in a range, if memory allows: each part costs a range some fixed time
BYTES_IN_A_RANGE = 150  # for each term, beside a few copies of its text
BYTES_IN_A_VOCABULARY = 40  # for each term, beside its text: place, length, statistics and idf


class _Range(Struct):
    """The terms of one range that are within the limits on document frequency."""

    text: Stored
    frequency: Stored
    count: Stored
    places: Stored  # for each part in turn, its terms' places here, or MISSING
    part_starts: Array  # in `places`
    tally: Tally
    first_column: int = 0


class Merge:
    def __init__(self, parts: Sequence[Part], shelf: Shelf, memory: int, threads: int) -> None:
        self._parts, self._shelf, self._memory, self._threads = parts, shelf, memory, threads
        self._terms = [part.terms for part in parts if part.terms is not None]
        self._ranges: list[_Range] = []
        self.tally = Tally()

    def vocabulary(self, blank: Vocabulary, limits: Limits, *, by_frequency: bool) -> Vocabulary:
        """`blank`, filled in. With `by_frequency`, `max_features` ranks by documents."""
        plans = Lazy[tuple[Strings, Array]](self._plans(), self._threads)
        self._ranges = list(plans.map(lambda plan: self._merge(*plan, limits)))
        for merged in self._ranges:
            self.tally.absorb(merged.tally)
        if limits.max_features is not None:
            ranks = [r.frequency if by_frequency else r.count for r in self._ranges]
            highest = Highest(limits.max_features, (rank.read() for rank in ranks))
            for merged, rank in zip(self._ranges, ranks, strict=True):
                self._narrow(merged, highest.choose(rank.read(), self.tally))
        terms, frequency, count = self._assemble()
        is_pruned = any(self.tally[event] for event in PRUNED_TERMS)
        return replace(
            blank,
            terms=terms,
            documents=sum(part.documents for part in self._parts),
            words=sum(part.words for part in self._parts),
            document_frequency=frequency,
            count=count,
            pruned=blank.pruned or is_pruned,
            limits=limits if is_pruned else blank.limits,
        )

    def blocks(self) -> Lazy[Rows]:
        """The parts' rows, in the columns of the vocabulary just made."""
        is_pruned = any(self.tally[event] for event in PRUNED_TERMS)

        def moved(block: tuple[StoredRows, Array]) -> Rows:
            rows = block[0].load()
            rows.columns = block[1].take(rows.columns, mode="clip")
            return rows.where(rows.columns != MISSING) if is_pruned else rows

        return Lazy(self._blocks_and_columns(), self._threads, moved)

    def _blocks_and_columns(self) -> Iterator[tuple[StoredRows, Array]]:
        for number, part in enumerate(self._parts):
            pieces = []
            for merged in self._ranges:
                places = merged.places.read(*merged.part_starts[number : number + 2].tolist())
                pieces.append(np.where(places == MISSING, places, places + merged.first_column))
            columns = np.concatenate(pieces)
            yield from ((block, columns) for block in part.blocks)

    def _plans(self) -> Iterator[tuple[Strings, Array]]:
        """Each range's lower and upper bound, and the pages of each part that may hold it."""
        heads = [terms.page_heads.read() for terms in self._terms]
        ordered, ranks = distinct(Strings.split(np.concatenate(heads)), presorted=True)
        pages = offsets(np.array([len(terms.page_starts) - 1 for terms in self._terms]))
        cuts = unique(np.sort(ranks)[:: self._pages_a_range()])
        if not len(cuts):
            ordered, cuts = Strings.of([""]), np.zeros(1, np.int32)
        by_part = [ranks[start:stop] for start, stop in pairwise(pages)]
        firsts = np.array([np.searchsorted(own, cuts, "right") - 1 for own in by_part]).clip(0)
        lasts = np.array([np.searchsorted(own, [*cuts[1:], len(ordered)]) for own in by_part])
        for number in range(len(cuts)):
            yield ordered[cuts[number : number + 2]], np.c_[firsts[:, number], lasts[:, number]]

    def _pages_a_range(self) -> int:
        mean_length = sum(len(t.text) for t in self._terms) / max(sum(map(len, self._terms)), 1)
        affordable = self._memory / (self._threads + 1) / (BYTES_IN_A_RANGE + 4 * mean_length)
        wanted = max(RANGE_TERMS // PAGE, PAGES_A_PART * len(self._terms))
        return max(1, min(wanted, int(affordable) // PAGE - len(self._terms)))

    def _merge(self, bounds: Strings, pages: Array, limits: Limits) -> _Range:
        read = [own.read(*span) for own, span in zip(self._terms, pages.tolist(), strict=True)]
        texts, frequencies, counts = zip(*read, strict=True)
        everything = Strings.split(np.concatenate([*texts, bounds.packed()]))
        terms, places = distinct(everything, presorted=True)
        places, (low, *high) = places[: -len(bounds)], places[-len(bounds) :].tolist()
        # Whole pages were read, so some of their terms belong to the neighbouring ranges.
        inside = (places >= low) & (places < (high[0] if high else len(terms)))
        frequency, count = (
            np.bincount(places, np.concatenate(numbers) * inside, len(terms)).astype(np.int64)
            for numbers in (frequencies, counts)
        )
        present, tally = np.flatnonzero(frequency), Tally()
        kept = present[within(limits, frequency[present], tally)]
        kept = kept[count[kept] >= limits.min_count]
        columns = np.full(len(terms), MISSING, np.int32)
        columns[kept] = np.arange(len(kept))
        own = np.flatnonzero(inside)
        part_starts = np.searchsorted(own, offsets(np.array([*map(len, counts)])))
        arrays = terms[kept].packed(), narrowed(frequency[kept]), narrowed(count[kept])
        text, frequency_kept, count_kept = map(self._shelf.put, arrays)
        stored = self._shelf.put(columns[places[own]])
        return _Range(text, frequency_kept, count_kept, stored, part_starts, tally)

    def _narrow(self, merged: _Range, chosen: Array) -> None:
        put = self._shelf.put
        merged.text = put(Strings.split(merged.text.read())[chosen].packed())
        merged.frequency = put(merged.frequency.read()[chosen])
        merged.count = put(merged.count.read()[chosen])
        columns = np.append(np.where(chosen, np.cumsum(chosen) - 1, MISSING), MISSING)
        merged.places = put(columns.astype(np.int32)[merged.places.read()])

    def _assemble(self) -> tuple[Strings, Array, Array]:
        width, size = (sum(len(getattr(r, f)) for r in self._ranges) for f in ("count", "text"))
        self._check_fit(width, size)
        terms = Strings(
            np.zeros(size + PADDING, np.uint8), np.empty(width, np.int64), np.empty(width, np.int32)
        )
        frequency, count = np.empty((2, width), np.int64)
        column = place = 0
        for merged in self._ranges:
            text, merged.first_column = merged.text.read(), column
            own, span = Strings.split(text), slice(column, column + len(merged.count))
            terms.buffer[place : place + len(text)] = text
            terms.starts[span], terms.lengths[span] = own.starts + place, own.lengths
            frequency[span], count[span] = merged.frequency.read(), merged.count.read()
            column, place = span.stop, place + len(text)
        return terms, frequency, count

    def _check_fit(self, width: int, text_size: int) -> None:
        needed = text_size + width * BYTES_IN_A_VOCABULARY
        if needed > self._memory or width >= 1 << 31:
            raise DataError(
                f"The vocabulary of {width:,} terms needs {format_size(needed)}, and the memory "
                f"budget leaves it {format_size(self._memory)}.\n"
                "Raise --min-df or --memory, set --max-features, or use bowcli hash."
            )


def as_part(vocabulary: Vocabulary, blocks: list[StoredRows], shelf: Shelf) -> Part:
    """A finished result, to be merged or pruned again."""
    statistics = vocabulary.document_frequency, vocabulary.count
    terms = StoredTerms.of(vocabulary.terms, *statistics, shelf)
    return Part(blocks, terms, vocabulary.documents, vocabulary.words)
