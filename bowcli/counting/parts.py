"""A part is a bounded piece of the corpus, counted on its own."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.segments import Array, narrowed, offsets
from bowcli.arrays.shelf import Shelf, Stored
from bowcli.arrays.strings import Strings
from bowcli.model import Rows, StoredRows, Vocabulary

PAGE = 256  # terms; a merge reads whole pages


class StoredTerms(Struct):
    """Terms in code-point order with their statistics, readable a few pages at a time."""

    text: Stored
    page_starts: Stored  # in `text`, and then its end
    page_heads: Stored  # each page's first term
    document_frequency: Stored
    count: Stored

    @classmethod
    def of(cls, terms: Strings, frequency: Array, count: Array, shelf: Shelf) -> "StoredTerms":
        bounds = offsets(terms.lengths + 1)
        page_starts = np.append(bounds[:-1:PAGE], bounds[-1])
        arrays = terms.packed(), page_starts, terms[::PAGE].packed()
        return cls(*map(shelf.put, (*arrays, narrowed(frequency), narrowed(count))))

    def __len__(self) -> int:
        return len(self.count)

    def read(self, first: int, last: int) -> tuple[Array, Array, Array]:
        """The packed terms, frequencies and counts of the pages from `first` up to `last`."""
        starts = self.page_starts.read(first, last + 1)
        terms = min(first * PAGE, len(self)), min(last * PAGE, len(self))
        text = self.text.read(int(starts[0]), int(starts[-1]))
        return text, self.document_frequency.read(*terms), self.count.read(*terms)


class Part(Struct):
    blocks: list[StoredRows]
    terms: StoredTerms | None  # None where the columns were fixed, and so are final
    documents: int
    words: int  # the sum of the documents' lengths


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
            np.add.at(
                self._repeats, columns[repeated], np.abs(rows.values[repeated], dtype="i8") - 1
            )
        self.documents += len(rows.sizes)
        self.words += int(rows.lengths.sum())

    def fill(self, vocabulary: Vocabulary) -> Vocabulary:
        totals = {"documents": self.documents, "words": self.words}
        return replace(vocabulary, document_frequency=self.frequency, count=self.count, **totals)
