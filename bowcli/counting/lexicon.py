"""Counts a few texts in fixed columns, as a service does many times a second.

Analysing, sorting and spelling the distinct words is most of a small count. A lexicon spares that:
it remembers each chunk's finished words, and their columns, between calls. The word rule, the
filters, the places of n-grams and the adding up are those of any other count.
"""

from threading import Lock

import numpy as np

from bowcli.analysis.markup import without_markup
from bowcli.analysis.rules import rule_for
from bowcli.arrays.hash_tables import DictionaryTable, StringTable
from bowcli.arrays.segments import Array, count_within, offsets, sizes_between, spread
from bowcli.arrays.strings import Strings
from bowcli.counting.columns import FixedColumns, Placement
from bowcli.counting.ngrams import ngram_starts
from bowcli.counting.streams import GAP, Stream
from bowcli.counting.word_scanner import Fates
from bowcli.model import NAMELESS, Rows
from bowcli.report import Tally
from bowcli.settings.shared import Analysis

MOST_WORDS = 1 << 18  # with their chunks, about 50 MB; after that it starts again
MOST_CHUNK_BYTES = 1 << 22
NO_WORDS, ONLY_GAP = Strings.of([]), Strings.of([""])


class Lexicon:
    """Safe across threads, which take turns."""

    def __init__(
        self, analysis: Analysis, columns: FixedColumns, table: type[DictionaryTable | StringTable]
    ) -> None:
        self._analysis, self._rule, self._columns = analysis, rule_for(analysis), columns
        self._new_table, self._lock = table, Lock()
        self._is_sound = False  # so that the first count sets up the tables

    @staticmethod
    def suits(analysis: Analysis) -> bool:
        """Phrases and character n-grams span chunks."""
        return analysis.analyzer == "word" and not analysis.phrases

    def count(self, texts: list[str]) -> Rows:
        chunks, sizes = self._rule.chunks(without_markup(texts, self._analysis))
        with self._lock:
            if not self._is_sound or self._is_full():
                self._forget()
            self._is_sound = False  # in case Ctrl-C leaves a chunk half learnt
            stream = self._stream(chunks, sizes)
            self._is_sound = True
            grams, placement = self._ngrams(stream)
        lengths = sum((gram.sizes for gram in grams[1:]), grams[0].sizes)
        return Rows(*placement.count(grams), lengths, NAMELESS)

    def _is_full(self) -> bool:
        return len(self._words) > MOST_WORDS or self._chunks.text_size > MOST_CHUNK_BYTES

    def _forget(self) -> None:
        self._chunks = self._new_table()
        self._bounds = np.zeros(2, np.int64)  # each chunk's words are numbered consecutively
        self._words: list[str] = []  # an empty one is a gap
        self._is_word = np.zeros(0, bool)
        self._placement = self._columns.place_few([])

    def _stream(self, chunks: Strings, sizes: Array) -> Stream:
        known = self._chunks.size
        ids = self._chunks.ids(chunks)
        if self._chunks.size > known:
            (places,) = (ids >= known).nonzero()
            examples = np.empty(self._chunks.size - known, np.int64)
            examples[ids[places] - known] = places
            self._learn(chunks[examples], known)
        firsts = self._bounds.take(ids)
        words = self._bounds[1:].take(ids) - firsts
        if (words == 1).all():
            return Stream(firsts, sizes)
        return Stream(spread(firsts, words), sizes_between(offsets(words)[offsets(sizes)]))

    def _ngrams(self, stream: Stream) -> tuple[list[Stream], Placement]:
        """For each length, a stream of n-grams that are numbered as in the placement."""
        shortest, longest = self._analysis.ngrams
        is_word = self._is_word.take(stream.ids)
        if longest == 1:
            return [stream.without(~is_word)], self._placement
        words = list(map(self._words.__getitem__, stream.ids.tolist()))
        grams, placements, first = [], [], 0
        for n, starts in enumerate(ngram_starts(Stream(is_word, stream.sizes), longest), 1):
            if n < shortest:
                continue
            (places,) = starts.nonzero()
            if n == 1:
                placements.append(self._placement[stream.ids[places]])
            else:
                terms = map(" ".join, zip(*(words[later:] for later in range(n)), strict=False))
                placements.append(self._columns.place_few(list(terms))[places])
            ids = np.arange(first, first + len(places))
            first += len(places)
            grams.append(Stream(ids, count_within(places, stream.sizes)))
        return grams, Placement.concatenate(placements)

    def _learn(self, chunks: Strings, first_chunk: int) -> None:
        words = chunks = Strings.split(b"\0".join([*chunks.tobytes(), b""]))
        sizes = np.ones(len(chunks), np.int64)
        if not self._rule.is_word(chunks).all():
            words, sizes = self._rule.words(chunks)
        fates = Fates(Strings.concatenate([ONLY_GAP, words]), NO_WORDS, self._rule)
        ids = np.where(words.lengths > 0, np.arange(1, len(words) + 1), GAP)
        stream = fates.apply(Stream(ids, sizes), Tally())
        first = len(self._words)
        finished = fates.units[stream.ids].tolist()
        placed = self._columns.place_few(finished)
        self._words += finished
        self._bounds = _put(self._bounds, first_chunk, first + offsets(stream.sizes))
        self._is_word = _put(self._is_word, first, stream.ids != GAP)
        self._placement.columns = _put(self._placement.columns, first, placed.columns)
        if self._placement.signs is not None and placed.signs is not None:
            self._placement.signs = _put(self._placement.signs, first, placed.signs)


def _put(array: Array, start: int, values: Array) -> Array:
    """Writes the values from `start` on, into a larger copy if they do not fit."""
    stop = start + len(values)
    if stop > len(array):
        array = np.resize(array, 2 * stop)
    array[start:stop] = values
    return array
