"""Gives every n-gram an id. Its key is its units' ids, packed side by side."""

import numpy as np

from bowcli.arrays.ordering import distinct
from bowcli.arrays.segments import Array, offsets
from bowcli.arrays.strings import Strings, join
from bowcli.arrays.tables import KeyTable
from bowcli.counting.streams import GAP, Stream
from bowcli.settings.shared import Analysis

# Measured peaks while a part closes, which decide when it must.
BYTES_A_GRAM = 130
BYTES_A_GRAM_BYTE = 3


class NGrams:
    def __init__(self, units: Strings, analysis: Analysis) -> None:
        low, high = analysis.ngrams
        self._units, self._sizes = units, range(low, high + 1)
        self._separator = b" " if analysis.analyzer == "word" else b""
        self._bits = len(units).bit_length()
        self._units_a_word = 64 // self._bits
        self._tables = {n: KeyTable(self._key_words(n)) for n in self._sizes if n > 1}
        self._unit_bytes = float(units.lengths.mean()) + 1

    @property
    def memory(self) -> float:
        return sum(
            table.size * (BYTES_A_GRAM + BYTES_A_GRAM_BYTE * n * self._unit_bytes)
            for n, table in self._tables.items()
        )

    def add(self, stream: Stream) -> list[Stream]:
        """For each n, the stream's n-grams in order."""
        whole = stream.ids != GAP  # whether an n-gram starts here, for the n at hand
        if not self._tables:
            return [stream.without(~whole)]
        follows = np.concatenate([whole, np.zeros(self._sizes.stop, bool)])
        follows[offsets(stream.sizes)] = False  # never across documents
        units = np.zeros(len(follows), np.uint64)
        units[: len(whole)] = stream.ids
        grams = []
        for n in range(1, self._sizes.stop):
            if n > 1:
                whole &= follows[n - 1 :][: len(whole)]
            if n in self._sizes:
                ids = stream.ids if n == 1 else self._tables[n].ids(self._keys(units, n, whole))
                grams.append(Stream(ids, stream.sizes).without(~whole))
        return grams

    def terms(self) -> tuple[Strings, list[Array]]:
        """All terms in code-point order and, for each n, each id's place among them."""
        if not self._tables:
            return self._units, [np.arange(len(self._units), dtype=np.int32)]
        spelled, orders = zip(*map(self._spelled, self._sizes), strict=True)
        self._tables.clear()
        terms, places = distinct(Strings.concatenate(spelled), presorted=True)
        by_id = [np.empty(len(order), np.int32) for order in orders]
        for table, order, start in zip(
            by_id, orders, offsets(np.array([*map(len, orders)]))[:-1], strict=True
        ):
            table[order] = places[start : start + len(order)]
        return terms, by_id

    def _key_words(self, n: int) -> int:
        return 1 << ((n - 1) // self._units_a_word).bit_length()

    def _field(self, place: int) -> tuple[int, int]:
        """The word and the shift of an n-gram's unit; earlier units take higher bits."""
        word, within = divmod(place, self._units_a_word)
        return word, (self._units_a_word - 1 - within) * self._bits

    def _keys(self, units: Array, n: int, whole: Array) -> Array:
        keys = np.zeros((len(whole), self._key_words(n)), np.uint64)
        for place in range(n):
            word, shift = self._field(place)
            keys[:, word] |= units[place:][: len(whole)] << shift
        keys[np.flatnonzero(~whole)] = GAP
        return keys

    def _spelled(self, n: int) -> tuple[Strings, Array]:
        """The n-grams and their ids, ordered by key, which is close to code-point order."""
        if n == 1:
            return self._units, np.arange(len(self._units))
        order = np.argsort(self._tables[n].keys[:, 0])
        keys = self._tables[n].keys.take(order, axis=0)
        pieces: list[Strings | bytes] = []
        for word, shift in map(self._field, range(n)):
            ids = (keys[:, word] >> shift & (1 << self._bits) - 1).view(np.int64)
            pieces += [self._separator, self._units[ids]]
        return join(*pieces[1:]), order
