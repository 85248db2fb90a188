"""The front end for words. Arrays remember the analysis of each distinct chunk and word."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from bowcli.analysis import filters
from bowcli.analysis.rules import Rule
from bowcli.arrays.hash_tables import StringTable
from bowcli.arrays.ordering import distinct
from bowcli.arrays.segments import Array, count_within, look_up, offsets, portions, spread, steps
from bowcli.arrays.strings import STEP, Strings
from bowcli.counting.phrase_finder import PhraseFinder
from bowcli.counting.streams import GAP, Stream
from bowcli.report import Event, Tally

RULE_BYTES = 1 << 18  # of chunks given to the word rule at a time
# Measured peaks while a part closes, which decide when it must.
BYTES_A_CHUNK = 130
BYTES_A_CHUNK_BYTE = 6
BYTES_A_WIDE_CHARACTER = 120  # one of three or four bytes, which may start a new pair


class WordScanner:
    """Without `sorts`, the units come in any order, and one may come twice."""

    def __init__(self, rule: Rule, *, sorts: bool) -> None:
        self._rule, self._sorts = rule, sorts
        self._chunks = StringTable()
        self._streams: deque[Stream] = deque()
        self._stream_bytes = 0

    @property
    def memory(self) -> int:
        table = self._chunks.size * BYTES_A_CHUNK + self._chunks.text_size * BYTES_A_CHUNK_BYTE
        return table + self._stream_bytes

    def add(self, texts: Sequence[str]) -> None:
        chunks, sizes = self._rule.chunks(texts)
        self._streams.append(Stream(self._chunks.ids(chunks), sizes))
        wide = int(np.count_nonzero(chunks.buffer >= 0xE0))
        self._stream_bytes += 4 * len(chunks) + sizes.nbytes + wide * BYTES_A_WIDE_CHARACTER

    def finish(self, tally: Tally) -> tuple[Strings, Iterator[Stream]]:
        chunks = self._chunks.strings()
        del self._chunks
        words, expansion = _analyse(chunks, self._rule, sorts=self._sorts)
        phrases = PhraseFinder(self._rule.analysis.phrases, words, self._rule.finish)
        fates = Fates(words, phrases.terms, self._rule)

        def streams() -> Iterator[Stream]:
            while self._streams:
                stream = expansion.apply(self._streams.popleft())
                tally.add(Event.WORD, np.count_nonzero(stream.ids))
                yield fates.apply(phrases.apply(stream), tally)

        return fates.units, streams()


class _Expansion(Struct):
    """Each chunk's words."""

    only_word: Array  # for each chunk its word, or ~place if it is one of the chunks below
    sizes: Array  # words in each chunk that has none or several
    firsts: Array  # where they start in `words`
    words: Array

    def apply(self, chunks: Stream) -> Stream:
        stream = chunks.through(self.only_word)
        odd = np.flatnonzero(stream.ids < 0)
        if not len(odd):
            return stream
        which = ~stream.ids[odd]
        sizes = self.sizes[which]
        inner = self.words[spread(self.firsts[which], sizes)]
        added = offsets(sizes - 1)  # how far the ids after each odd chunk move
        is_inner = np.zeros(len(stream.ids) + added[-1], bool)
        places = spread(odd + added[:-1], sizes)
        is_inner[places] = True
        ids = np.empty(len(is_inner), np.int32)
        ids[places], ids[~is_inner] = inner, stream.ids[stream.ids >= 0]
        growth = np.diff(added[offsets(count_within(odd, stream.sizes))])
        return Stream(ids, stream.sizes + growth)


def _analyse(chunks: Strings, rule: Rule, *, sorts: bool) -> tuple[Strings, _Expansion]:
    """The chunks' words, the empty one first, and each chunk's among them."""
    is_word = np.concatenate([rule.is_word(chunks[some]) for some in steps(len(chunks), STEP)])
    is_word[GAP] = True
    plain, rest = np.flatnonzero(is_word), np.flatnonzero(~is_word)
    table, others = StringTable(), chunks[rest]
    found_ids, found_sizes = [np.zeros(0, np.int32)], [np.zeros(0, np.int64)]
    for portion in portions(others.lengths, RULE_BYTES):
        found, sizes = rule.words(others[portion])
        found_ids.append(table.ids(found))
        found_sizes.append(sizes)
    words = Strings.concatenate([chunks[plain], table.strings()])
    if sorts:
        words, places = distinct(words)
    else:
        places = np.where(words.lengths, np.arange(len(words), dtype=np.int32), GAP)
    inner = look_up(places[len(plain) :], np.concatenate(found_ids))
    sizes = np.concatenate(found_sizes)
    firsts, single = offsets(sizes)[:-1], sizes == 1
    only_word = np.empty(len(chunks), np.int32)
    only_word[plain] = places[: len(plain)]
    only_word[rest] = ~np.arange(len(rest))
    only_word[rest[single]] = inner[firsts[single]]
    return words, _Expansion(only_word, sizes, firsts, inner)


class Fates:
    """Drops and stems words. Phrases are numbered after the words, and are never stemmed."""

    def __init__(self, words: Strings, phrases: Strings, rule: Rule) -> None:
        analysis = rule.analysis
        self._leaves_gaps = analysis.break_at_punctuation
        known = Strings.concatenate([words, phrases]) if len(phrases) else words
        reasons = filters.reasons_to_drop(rule.finish(known), analysis)
        self._events = list(reasons)
        # For each word its unit, or ~n if reason n drops it.
        self._fates = np.zeros(len(known), np.int32)
        for number, is_dropped in reversed(list(enumerate(reasons.values()))):
            self._fates[is_dropped] = ~number
        self._fates[GAP] = GAP
        kept = np.flatnonzero(self._fates == 0)
        self.units, places = known[kept], np.arange(len(kept))
        if analysis.stem:
            plain = np.flatnonzero(kept < len(words))
            stems = rule.finish(filters.stems(self.units[plain], analysis.stem))
            self.units = self.units.replaced(plain, stems)
        if analysis.stem or len(phrases):
            self.units, places = distinct(self.units, presorted=True)
        self._fates[kept] = places
        self._changes_words = not np.array_equal(self._fates, np.arange(len(known)))

    def apply(self, words: Stream, tally: Tally) -> Stream:
        if not self._changes_words:
            return words
        units = words.through(self._fates)
        dropped = units.ids < 0
        if not dropped.any():
            return units
        for number, event in enumerate(self._events):
            tally.add(event, np.count_nonzero(units.ids == ~number))
        if self._leaves_gaps:
            return Stream(np.maximum(units.ids, GAP), units.sizes)
        return units.without(dropped)
