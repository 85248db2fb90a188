"""Counts a few texts in fixed columns, as a service does many times a second.

Sorting and spelling arrays of terms has a fixed cost of a millisecond or two. A lexicon spares
that: it remembers each chunk's finished words between calls, and looks terms up one by one. The
word rule, the filters, the places of n-grams and the adding up are those of any other count.
"""

from collections import defaultdict
from itertools import islice, pairwise
from threading import Lock

import numpy as np

from bowcli.analysis.markup import without_markup
from bowcli.analysis.rules import rule_for
from bowcli.arrays.segments import Array, count_within, offsets
from bowcli.arrays.strings import Strings
from bowcli.counting.columns import FixedColumns, Placement
from bowcli.counting.ngrams import ngram_starts
from bowcli.counting.streams import GAP, Stream
from bowcli.counting.word_scanner import Fates
from bowcli.model import Documents, Rows
from bowcli.report import Tally
from bowcli.settings.shared import Analysis

MOST_WORDS = 1 << 18  # with its chunks, about 50 MB; after that it starts again
MOST_CHUNK_BYTES = 1 << 22
NO_WORDS, ONLY_GAP = Strings.of([]), Strings.of([""])
NAMELESS = Documents(b"[]", b"")


class Lexicon:
    """Safe across threads, which take turns."""

    def __init__(self, analysis: Analysis, columns: FixedColumns) -> None:
        self._analysis, self._rule, self._columns = analysis, rule_for(analysis), columns
        self._lock = Lock()
        self._forget()

    @staticmethod
    def suits(analysis: Analysis) -> bool:
        """Phrases and character n-grams span chunks."""
        return analysis.analyzer == "word" and not analysis.phrases

    def count(self, texts: list[str]) -> Rows:
        chunks, sizes = self._rule.chunks(without_markup(texts, self._analysis))
        with self._lock:
            if len(self._words) > MOST_WORDS or self._chunk_bytes > MOST_CHUNK_BYTES:
                self._forget()
            grams, placement = self._ngrams(self._stream(chunks.tobytes(), sizes))
        lengths = sum((gram.sizes for gram in grams[1:]), grams[0].sizes)
        return Rows(*placement.count(grams), lengths, NAMELESS)

    def _forget(self) -> None:
        # Each chunk's word ids, as int32. Looking up a new chunk leaves a blank to be filled in.
        self._known: defaultdict[bytes, bytes | bytearray] = defaultdict(bytearray)
        self._learnt = 0
        self._words, self._placement = [""], self._columns.place_few([]).resized(1)  # by id
        self._chunk_bytes = 0

    def _stream(self, chunks: list[bytes], sizes: Array) -> Stream:
        found = list(map(self._known.__getitem__, chunks))
        if new := list(islice(reversed(self._known), len(self._known) - self._learnt)):
            for chunk, ids in zip(new, self._learn(new), strict=True):
                blank, self._known[chunk] = self._known[chunk], ids
                if isinstance(blank, bytearray):  # unless an interrupted call got this far
                    blank[:] = ids
            self._learnt = len(self._known)
        spans = pairwise(offsets(sizes).tolist())
        documents = [b"".join(found[start:stop]) for start, stop in spans]
        sizes = np.array([len(ids) // 4 for ids in documents])
        return Stream(np.frombuffer(b"".join(documents), np.int32), sizes)

    def _ngrams(self, stream: Stream) -> tuple[list[Stream], Placement]:
        """For each length, a stream of n-grams that are numbered as in the placement."""
        shortest, longest = self._analysis.ngrams
        if longest == 1:
            return [stream.without(stream.ids == GAP)], self._placement
        words = list(map(self._words.__getitem__, stream.ids.tolist()))
        grams, placements, first = [], [], 0
        for n, starts in enumerate(ngram_starts(stream, longest), 1):
            if n < shortest:
                continue
            (places,) = starts.nonzero()
            if n == 1:
                placements.append(self._placement[stream.ids[places]])
            else:
                terms = map(" ".join, zip(*(words[later:] for later in range(n)), strict=False))
                placements.append(self._columns.place_few(list(terms))[places])
            ids = np.arange(first, first := first + len(places))
            grams.append(Stream(ids, count_within(places, stream.sizes)))
        return grams, Placement.concatenate(placements)

    def _learn(self, new: list[bytes]) -> list[bytes]:
        chunks = Strings.split(b"\0".join([*new, b""]))
        words, sizes = chunks, np.ones(len(new), np.int64)
        if not self._rule.is_word(chunks).all():
            words, sizes = self._rule.words(chunks)
        fates = Fates(Strings.concatenate([ONLY_GAP, words]), NO_WORDS, self._analysis)
        ids = np.where(words.lengths > 0, np.arange(1, len(words) + 1), GAP)
        stream = fates.apply(Stream(ids, sizes), Tally())
        first = self._add_words(fates.units.tolist())
        packed = np.where(stream.ids == GAP, GAP, stream.ids + first).astype(np.int32).tobytes()
        spans = pairwise((4 * offsets(stream.sizes)).tolist())
        self._chunk_bytes += len(chunks.buffer) + 8 * len(new)
        return [packed[start:stop] for start, stop in spans]

    def _add_words(self, words: list[str]) -> int:
        """Gives the first one's id."""
        first = len(self._words)
        self._words += words
        if len(self._words) > len(self._placement.columns):
            self._placement = self._placement.resized(2 * len(self._words))
        self._placement[first : len(self._words)] = self._columns.place_few(words)
        return first
