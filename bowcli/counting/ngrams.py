"""Gives every n-gram an id. Its key is its units' ids, packed side by side from the high bits."""

from collections.abc import Iterator

import numpy as np

from bowcli.arrays.hash_tables import DirectTable, KeyTable
from bowcli.arrays.ordering import distinct
from bowcli.arrays.segments import Array, Mask, count_within, look_up, offsets, stable_order
from bowcli.arrays.strings import Strings, join
from bowcli.counting.screen import Screen, slots_of, unit_hashes
from bowcli.counting.streams import GAP, Stream
from bowcli.settings.shared import Analysis

# Measured peaks while a part closes, which decide when it must.
BYTES_A_GRAM = 130
BYTES_A_GRAM_BYTE = 2


def ngram_starts(stream: Stream, longest: int) -> Iterator[Mask]:
    """For n = 1, 2 and so on, where an n-gram starts. None crosses a gap or a document's end."""
    starts = stream.ids != GAP
    yield starts
    if longest > 1:
        follows = np.concatenate([starts, np.zeros(longest, bool)])
        follows[offsets(stream.sizes)] = False
        for place in range(1, longest):
            starts = starts & follows[place:][: len(starts)]
            yield starts


class NGrams:
    """Where single units are terms, they keep their ids, and longer terms follow them."""

    def __init__(self, units: Strings, analysis: Analysis, screen: Screen | None = None) -> None:
        self._units, self._screen = units, screen
        self._hashes = unit_hashes(units if screen else units[:0])
        self._low, self._high = analysis.ngrams
        self._separator = b" " if analysis.analyzer == "word" else b""
        self._has_fillers = analysis.analyzer == "char-wb" and self._low > 3
        self._bits = len(units).bit_length()
        self._units_a_word = min(64 // self._bits, self._high)
        self._key_words = 1 << ((self._high - 1) // self._units_a_word).bit_length()
        key_bits = self._bits * self._high
        is_narrow = key_bits <= DirectTable.MOST_BITS  # as for three ASCII letters
        self._table = DirectTable(key_bits) if is_narrow else KeyTable(self._key_words)
        self._singles = len(units) if self._low == 1 else 1
        self._gram_bytes = self._high * (float(units.lengths.mean()) + 1)

    @property
    def memory(self) -> float:
        each = BYTES_A_GRAM + BYTES_A_GRAM_BYTE * self._gram_bytes + 40 * (self._key_words - 1)
        return self._table.size * each

    def add(self, stream: Stream) -> tuple[list[Stream], Array]:
        """For each n, the n-grams that pass the screen, in order; and each document's length."""
        all_starts = ngram_starts(stream, self._high)
        starts = next(all_starts)
        grams = [stream.without(~starts)] if self._low == 1 else []
        lengths = grams[0].sizes if grams else np.zeros(len(stream.sizes), np.int64)
        if self._high == 1:
            return grams, lengths
        padding = np.zeros(self._high, np.uint8)
        units = np.concatenate([stream.ids, padding], dtype=np.uint64, casting="unsafe")
        keys = np.zeros((len(starts), self._key_words), np.uint64)
        passing = self._passing(stream)
        for place, (word, shift) in enumerate(self._fields()):
            keys[:, word] |= units[place:][: len(starts)] << shift
            if not place:
                continue
            starts, passes = next(all_starts), next(passing, None)
            if place + 1 >= self._low:
                places = np.flatnonzero(starts)
                sizes = count_within(places, stream.sizes)
                lengths = lengths + sizes
                if passes is not None:
                    places = np.flatnonzero(starts & passes)
                    sizes = count_within(places, stream.sizes)
                ids = self._table.ids(look_up(keys, places)) + (self._singles - 1)
                grams.append(Stream(ids, sizes))
        return grams, lengths

    def _passing(self, stream: Stream) -> Iterator[Mask]:
        if self._screen:
            hashes = stream.through(self._hashes).ids
            slots = slots_of(hashes, self._high, self._screen.bits)
            yield from map(self._screen.lets_through, slots)

    def terms(self) -> tuple[Strings, Array]:
        """The terms in their units' order, and each id's place among them. Some may never occur."""
        if self._high == 1:
            return self._units, np.arange(len(self._units), dtype=np.int32)
        keys = np.zeros((self._singles - 1 + self._table.size, self._key_words), np.uint64)
        keys[: self._singles, 0] = np.arange(self._singles, dtype=np.uint64) << self._fields()[0][1]
        keys[self._singles :] = self._table.keys[1:]
        del self._table
        order = stable_order(keys[:, 0])
        terms = self._spelled(keys.take(order, axis=0))
        ranks = np.arange(len(order), dtype=np.int32)
        if not self._is_key_order_enough():
            terms, ranks = distinct(terms, presorted=True)
        places = np.empty(len(order), np.int32)
        places[order] = ranks
        return terms, places

    def _fields(self) -> list[tuple[int, int]]:
        """The key's word and the shift for each of an n-gram's units."""
        places = (divmod(place, self._units_a_word) for place in range(self._high))
        return [(word, (self._units_a_word - 1 - within) * self._bits) for word, within in places]

    def _spelled(self, keys: Array) -> Strings:
        later = join(self._separator, self._units)
        later.lengths[GAP] = 0
        ids = [
            (keys[:, word] >> shift & (1 << self._bits) - 1).view("i8")
            for word, shift in self._fields()
        ]
        terms = join(self._units[ids[0]], *(later[own] for own in ids[1:]), b"\0")
        terms.lengths -= 1  # each zero stays in the buffer, which makes `packed` quick
        return terms

    def _is_key_order_enough(self) -> bool:
        """Whether sorted keys give sorted terms. Wide keys, fillers and inner spaces prevent it."""
        if self._key_words > 1:
            return False
        if not self._separator:
            return not self._has_fillers
        return bool(self._units.packed(b"!").min() > ord(" "))
