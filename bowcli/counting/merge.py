"""The merge step: parts become one vocabulary, and their rows take its columns.

It goes by ranges of terms and prunes each, so the unpruned vocabulary is never in memory. Where
there are more parts than memory lets it read side by side, it merges groups of them first.
Terms are sorted in the parts and in the result, so rows need no second sort.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.hash_tables import MISSING
from bowcli.arrays.ordering import distinct
from bowcli.arrays.segments import Array, look_up, offsets, regroup, steps
from bowcli.arrays.shelf import Shelf, Stored
from bowcli.arrays.strings import PADDING, Strings
from bowcli.arrays.threads import Lazy
from bowcli.counting.parts import Part, StoredTerms, Terms
from bowcli.counting.pruning import Highest, histogram_of, within
from bowcli.counting.ranges import common_ranges
from bowcli.errors import DataError
from bowcli.model import Limits, Rows, StoredRows, Vocabulary
from bowcli.report import PRUNED_TERMS, Tally
from bowcli.settings.values import format_size

RANGE_TERMS = 1 << 17  # small enough for the cache
TERMS_A_PART = 8192  # in a range, if memory allows: each part costs a range some fixed time
FEWEST_TERMS_A_PART = 1024  # with fewer, merging in levels is quicker
BYTES_IN_A_RANGE = 150  # for each term, beside a few copies of its text
BYTES_IN_A_VOCABULARY = 40  # for each term, beside its text: place, length, statistics and idf
NO_LIMITS = Limits(1, 1 << 62)


class _Range(Struct):
    """The merged terms of one range, and where each member's terms went."""

    terms: StoredTerms
    places: Stored  # for each member in turn, its terms' places here, or MISSING
    member_starts: Array  # in `places`
    tally: Tally
    first_column: int = 0

    def columns_of(self, member: int) -> Array:
        places = self.places.read(*self.member_starts[member : member + 2].tolist())
        return np.where(places == MISSING, places, places + self.first_column)

    def renumber(self, columns: Array, shelf: Shelf) -> _Range:
        """`columns` has each term's new place, or MISSING."""
        places = np.append(columns, MISSING).astype(np.int32)[self.places.read()]
        return replace(self, places=shelf.put(places))


class _Group(Struct):
    """Parts, or groups of parts, and their merged terms."""

    members: Sequence[Part | _Group]
    ranges: list[_Range]


class Merge:
    def __init__(self, parts: Sequence[Part], shelf: Shelf, memory: int, threads: int) -> None:
        self._parts, self._shelf, self._threads = parts, shelf, threads
        terms = [own for part in parts for own in _terms_of(part)]
        self._term_bytes = sum(len(own.text) for own in terms) / max(sum(map(len, terms)), 1)
        affordable = memory / (threads + 1) / (BYTES_IN_A_RANGE + 4 * self._term_bytes)
        self._most_terms = int(affordable)  # in one range
        self.tally = Tally()

    def terms(self, limits: Limits, *, by_frequency: bool = False) -> list[StoredTerms]:
        """In consecutive pieces. With `by_frequency`, `max_features` ranks by documents."""
        self._whole = self._merge_in_levels(limits)
        for merged in self._whole.ranges:
            self.tally.absorb(merged.tally)
        if limits.max_features is not None:
            self._keep_highest(limits.max_features, by_frequency)
        column = 0
        for merged in self._whole.ranges:
            merged.first_column = column
            column += len(merged.terms)
        return [merged.terms for merged in self._whole.ranges]

    def blocks(self) -> Lazy[Rows]:
        """The parts' rows, in the columns of the terms just merged."""
        move = partial(in_new_columns, is_pruned=has_pruned(self.tally))
        return Lazy(self._blocks_and_columns(self._whole), self._threads, lambda pair: move(*pair))

    def _blocks_and_columns(self, group: _Group) -> Iterator[tuple[StoredRows, Array]]:
        """The group's places are final columns, which it passes down to its members."""
        for number, member in enumerate(group.members):
            pieces = (merged.columns_of(number) for merged in group.ranges)
            if isinstance(member, Part):
                columns = np.concatenate(list(pieces))
                yield from ((block, columns) for block in member.blocks)
                continue
            by_range = regroup(pieces, [len(merged.terms) for merged in member.ranges])
            ranges = [merged.renumber(next(by_range), self._shelf) for merged in member.ranges]
            yield from self._blocks_and_columns(_Group(member.members, ranges))

    def _merge_in_levels(self, limits: Limits) -> _Group:
        members: Sequence[Part | _Group] = self._parts
        most = max(2, self._most_terms // FEWEST_TERMS_A_PART)
        while len(members) > most:
            size = math.ceil(len(members) / math.ceil(len(members) / most))
            members = [self._merge(members[some], NO_LIMITS) for some in steps(len(members), size)]
        return self._merge(members, limits)

    def _merge(self, members: Sequence[Part | _Group], limits: Limits) -> _Group:
        terms = min(max(RANGE_TERMS, TERMS_A_PART * len(members)), self._most_terms)
        ranges = common_ranges(list(map(_terms_of, members)), int(terms * self._term_bytes))
        merged = Lazy(ranges, self._threads, lambda slices: self._merge_range(slices, limits))
        return _Group(members, list(merged))

    def _merge_range(self, slices: list[Terms], limits: Limits) -> _Range:
        together = Terms.concatenate(slices)
        terms, places = distinct(Strings.split(together.text), presorted=True)
        frequency = np.bincount(places, together.document_frequency, len(terms)).astype(np.int64)
        count = np.bincount(places, together.count, len(terms)).astype(np.int64)
        present, tally = np.flatnonzero(frequency), Tally()
        kept = present[within(limits, frequency[present], tally)]
        kept = kept[count[kept] >= limits.min_count]
        columns = np.full(len(terms), MISSING, np.int32)
        columns[kept] = np.arange(len(kept))
        stored = StoredTerms.of(terms[kept], frequency[kept], count[kept], self._shelf)
        starts = offsets(np.array([len(own.count) for own in slices]))
        return _Range(stored, self._shelf.put(columns[places]), starts, tally)

    def _keep_highest(self, most: int, by_frequency: bool) -> None:
        ranges = self._whole.ranges
        ranks = [r.terms.document_frequency if by_frequency else r.terms.count for r in ranges]
        highest = Highest(most, (histogram_of(rank.read()) for rank in ranks))
        for number, (merged, rank) in enumerate(zip(ranges, ranks, strict=True)):
            chosen = highest.choose(rank.read(), self.tally)
            columns = np.where(chosen, np.cumsum(chosen) - 1, MISSING)
            ranges[number] = merged.renumber(columns, self._shelf)
            ranges[number].terms = merged.terms.select(chosen, self._shelf)


def in_new_columns(block: StoredRows, columns: Array, *, is_pruned: bool) -> Rows:
    rows = block.load()
    rows.columns = look_up(columns, rows.columns)
    return rows.where(rows.columns != MISSING) if is_pruned else rows


def has_pruned(tally: Tally) -> bool:
    return any(tally[event] for event in PRUNED_TERMS)


def assemble(
    blank: Vocabulary, pieces: Iterable[StoredTerms], width: int, size: int, memory: int
) -> Vocabulary:
    """`blank`, with these `width` terms of `size` bytes in all, and their statistics."""
    needed = size + width * BYTES_IN_A_VOCABULARY
    if needed > memory or width >= 1 << 31:
        raise DataError(
            f"The vocabulary of {width:,} terms needs {format_size(needed)}, and the memory "
            f"budget leaves it {format_size(memory)}.\n"
            "Raise --min-df or --memory, set --max-features, or use bowcli hash."
        )
    terms = Strings(
        np.zeros(size + PADDING, np.uint8), np.empty(width, np.int64), np.empty(width, np.int32)
    )
    frequency, count = np.empty((2, width), np.int64)
    column = place = 0
    for piece in pieces:
        text = piece.text.read()
        own, span = Strings.split(text), slice(column, column + len(piece))
        terms.buffer[place : place + len(text)] = text
        terms.starts[span], terms.lengths[span] = own.starts + place, own.lengths
        frequency[span], count[span] = piece.document_frequency.read(), piece.count.read()
        column, place = span.stop, place + len(text)
    return replace(blank, terms=terms, document_frequency=frequency, count=count)


def with_totals(
    blank: Vocabulary, documents: int, words: int, limits: Limits, tally: Tally
) -> Vocabulary:
    """It records the limits only if the merge, whose tally this is, pruned something."""
    blank = replace(blank, documents=documents, words=words)
    return replace(blank, pruned=True, limits=limits) if has_pruned(tally) else blank


def _terms_of(member: Part | _Group) -> list[StoredTerms]:
    if isinstance(member, _Group):
        return [merged.terms for merged in member.ranges]
    return [] if member.terms is None else [member.terms]


def as_part(vocabulary: Vocabulary, blocks: list[StoredRows], shelf: Shelf) -> Part:
    """A finished result, to be merged or pruned again."""
    statistics = vocabulary.document_frequency, vocabulary.count
    terms = StoredTerms.of(vocabulary.terms, *statistics, shelf)
    return Part(blocks, terms, vocabulary.documents, vocabulary.words)
