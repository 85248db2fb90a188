"""A part is a bounded piece of the corpus, counted on its own."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.segments import Array, narrowed
from bowcli.arrays.shelf import Held, Shelf, Stored
from bowcli.arrays.strings import Strings
from bowcli.model import Rows, StoredRows, Vocabulary


class Terms(Struct):
    """Terms in code-point order, each ended by a zero byte, with their statistics."""

    text: bytes
    document_frequency: Array
    count: Array

    @classmethod
    def concatenate(cls, pieces: Sequence[Terms]) -> Terms:
        return cls(
            b"".join(piece.text for piece in pieces),
            np.concatenate([piece.document_frequency for piece in pieces]),
            np.concatenate([piece.count for piece in pieces]),
        )

    def term_at(self, place: int) -> bytes:
        """The term that has this byte of the text."""
        return self.text[self.text.rfind(0, 0, place) + 1 : self.text.index(0, place)]

    def place_after(self, bound: bytes) -> int:
        """Where the first term above the bound starts."""
        return bisect_right(range(len(self.text)), bound, key=self.term_at)

    def between(self, low: bytes | None, high: bytes | None) -> Terms:
        """Those above `low`, up to and including `high`."""
        start = 0 if low is None else self.place_after(low)
        stop = len(self.text) if high is None else self.place_after(high)
        text = np.frombuffer(self.text, np.uint8)
        first, last = (end - np.count_nonzero(text[:end]) for end in (start, stop))
        return Terms(
            self.text[start:stop], self.document_frequency[first:last], self.count[first:last]
        )

    def stored(self) -> StoredTerms:
        text = np.frombuffer(self.text, np.uint8)
        return StoredTerms(Held(text), Held(self.document_frequency), Held(self.count))

    def split_at(self, place: int) -> tuple[Terms, Terms]:
        """`place` is the start of a term in `text`."""
        before = len(self.count) - self.text.count(0, place)
        return (
            Terms(self.text[:place], self.document_frequency[:before], self.count[:before]),
            Terms(self.text[place:], self.document_frequency[before:], self.count[before:]),
        )


class StoredTerms(Struct):
    """`Terms` on a shelf, from which they can be read a slice at a time."""

    text: Stored
    document_frequency: Stored
    count: Stored

    @classmethod
    def of(cls, terms: Strings, frequency: Array, count: Array, shelf: Shelf) -> StoredTerms:
        return cls(*map(shelf.put, (terms.packed(), narrowed(frequency), narrowed(count))))

    def __len__(self) -> int:
        return len(self.count)

    def read(self, place: int, first: int, size: int) -> Terms:
        """The whole terms in `size` bytes, and at least one. Term `first` starts at `place`."""
        text = self.text.read(place, min(place + size, len(self.text)))
        terms = len(text) - int(np.count_nonzero(text))  # each ends with a zero
        if not terms:
            return self.read(place, first, 2 * size)
        data, span = text.tobytes(), (first, first + terms)
        whole = data[: data.rindex(0) + 1]
        return Terms(whole, self.document_frequency.read(*span), self.count.read(*span))

    def whole(self) -> Terms:
        return Terms(self.text.read().tobytes(), self.document_frequency.read(), self.count.read())

    def select(self, chosen: Array, shelf: Shelf) -> StoredTerms:
        statistics = self.document_frequency.read()[chosen], self.count.read()[chosen]
        return self.of(Strings.split(self.text.read())[chosen], *statistics, shelf)


class Part(Struct):
    blocks: list[StoredRows]
    terms: StoredTerms | None  # None where the columns were fixed, and so are final
    documents: int
    words: int  # the sum of the documents' lengths

    def spelled_rows(self) -> Iterator[tuple[Rows, Strings]]:
        """Each block, with the term of each of its values."""
        assert self.terms is not None
        terms = Strings.split(self.terms.text.read())
        return ((rows, terms[rows.columns]) for rows in map(StoredRows.load, self.blocks))


class Statistics:
    """Document frequencies and counts, gathered from blocks of counts."""

    def __init__(self, width: int) -> None:
        self.frequency, self._repeats = np.zeros(width, np.int64), np.zeros(width, np.int64)
        self.documents = self.words = 0

    @property
    def count(self) -> Array:
        return self.frequency + self._repeats

    def add(self, rows: Rows) -> None:
        columns = rows.columns.astype(np.intp)
        np.add.at(self.frequency, columns, 1)
        if rows.values.dtype.kind != "f":  # of weights, only a term's presence is known
            repeated = np.flatnonzero(rows.values != 1)
            repeats = np.abs(rows.values[repeated], dtype=np.int64) - 1
            np.add.at(self._repeats, columns[repeated], repeats)
        self.documents += len(rows.sizes)
        self.words += int(rows.lengths.sum())

    def absorb(self, other: Statistics) -> None:
        self.frequency += other.frequency
        self._repeats += other._repeats
        self.documents += other.documents
        self.words += other.words

    def fill(self, vocabulary: Vocabulary) -> Vocabulary:
        totals = {"documents": self.documents, "words": self.words}
        return replace(vocabulary, document_frequency=self.frequency, count=self.count, **totals)
