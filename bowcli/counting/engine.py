"""The map step: turns batches of documents into parts, each within a bound on memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.analysis.markup import without_markup
from bowcli.analysis.rules import rule_for
from bowcli.arrays.segments import Array, narrowed
from bowcli.arrays.shelf import Shelf
from bowcli.arrays.strings import Strings
from bowcli.counting.cells import add_up
from bowcli.counting.character_scanner import CharacterScanner
from bowcli.counting.columns import FixedColumns, Placement
from bowcli.counting.ngrams import NGrams
from bowcli.counting.parts import Part, Statistics, StoredTerms
from bowcli.counting.screen import Screen
from bowcli.counting.streams import Scanner, Stream
from bowcli.counting.word_scanner import WordScanner
from bowcli.model import Batch, Documents, Rows
from bowcli.report import Event, Tally
from bowcli.settings.shared import Analysis

Pending = deque[tuple[Documents, list[Stream], Array]]
"""Batches whose terms have ids but no columns yet, with their documents' lengths."""
type Scanned = tuple[Strings, Iterator[tuple[Documents, Stream]]]
"""Units, and some batches as streams of them."""


class Engine(Struct):
    analysis: Analysis
    room: int  # bytes that a part may take while it is open
    columns: FixedColumns | None = None
    ordered: bool = False  # give each document's terms in order, in place of their counts
    keeps_rows: bool = True
    screen: Screen | None = None

    def parts(
        self,
        scanned: Iterable[Scanned],
        shelf: Shelf,
        tally: Tally,
        advance: Callable[[], None] = lambda: None,
    ) -> Iterator[Part]:
        """`advance` is called when a batch has its terms, and again when it is counted."""
        for units, batches in scanned:
            for first in batches:
                ngrams = NGrams(units, self.analysis, self.screen)
                pending, held = Pending(), 0
                for documents, stream in chain([first], batches):
                    pending.append((documents, *ngrams.add(stream)))
                    advance()
                    held += sum(grams.ids.nbytes for grams in pending[-1][1])
                    if held + ngrams.memory > self.room * 2 / 3:
                        break
                yield self._close(ngrams, pending, shelf, tally, advance)

    def scan(self, batches: Iterable[Batch], tally: Tally) -> Iterator[Scanned]:
        for scanner, documents in self._filled(batches):
            units, streams = scanner.finish(tally)
            yield units, zip(_emptying(documents), streams, strict=True)

    def _filled(self, batches: Iterable[Batch]) -> Iterator[tuple[Scanner, deque[Documents]]]:
        # N-grams take their share of the room only once the units are known.
        room = self.room / (1 if self.analysis.ngrams == (1, 1) else 2)
        scanner, documents, held = self._new_scanner(), deque[Documents](), 0
        for batch in batches:
            scanner.add(without_markup(batch.texts, self.analysis))
            documents.append(Documents.of(batch))
            held += len(documents[-1].ids_json) + len(documents[-1].records_msgpack)
            if held + scanner.memory > room:
                yield scanner, documents
                scanner, documents, held = self._new_scanner(), deque(), 0
        if documents:
            yield scanner, documents

    def _new_scanner(self) -> Scanner:
        analysis = self.analysis
        if analysis.analyzer != "word":
            return CharacterScanner(analysis)
        # A word that goes straight to a fixed column needs no place among the others.
        combines_words = analysis.ngrams != (1, 1) or bool(analysis.phrases or analysis.stem)
        return WordScanner(rule_for(analysis), sorts=combines_words or self.columns is None)

    def _close(
        self,
        ngrams: NGrams,
        pending: Pending,
        shelf: Shelf,
        tally: Tally,
        advance: Callable[[], None],
    ) -> Part:
        terms, places = ngrams.terms()
        if self.columns:
            placement = self.columns.place(terms)[places]
        else:
            placement = Placement(places, len(terms))
        statistics = Statistics(0 if self.columns else len(terms))
        blocks, documents, words = [], 0, 0
        while pending:
            rows = self._rows(*pending.popleft(), placement, tally)
            documents += len(rows.sizes)
            words += int(rows.lengths.sum())
            advance()
            if not self.columns:
                statistics.add(rows)
            if self.keeps_rows:
                blocks.append(_compact(rows).onto(shelf))
        if self.columns:
            return Part(blocks, None, documents, words)
        stored = StoredTerms.of(terms, statistics.frequency, statistics.count, shelf)
        return Part(blocks, stored, documents, words)

    def _rows(
        self,
        documents: Documents,
        grams: list[Stream],
        lengths: Array,
        placement: Placement,
        tally: Tally,
    ) -> Rows:
        tally.add(Event.TERM, lengths.sum())
        tally.add(Event.EMPTY, np.count_nonzero(lengths == 0))
        if self.ordered:
            placed = [stream.through(placement.columns) for stream in grams]
            columns = Stream.interleave(placed).ids
            return Rows(lengths, columns, np.ones(len(columns), np.uint8), lengths, documents)
        if not self.columns and self.analysis.ngrams == (1, 1):  # a unit's id is its column
            return Rows(*add_up(grams[0], placement.width), lengths, documents)
        sizes, columns, counts = placement.count(grams)
        if self.columns and placement.signs is None:
            tally.add(Event.UNKNOWN, lengths.sum() - counts.sum())
        return Rows(sizes, columns, counts, lengths, documents)


def _emptying(documents: deque[Documents]) -> Iterator[Documents]:
    while documents:
        yield documents.popleft()


def _compact(rows: Rows) -> Rows:
    is_signed = rows.values.min(initial=0) < 0
    values = rows.values.astype(np.int32) if is_signed else narrowed(rows.values)
    return replace(rows, values=values)
