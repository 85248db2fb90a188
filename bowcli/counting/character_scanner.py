"""The front end for character n-grams. A character's id is its code point plus one."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from bowcli.analysis.characters import code_points, without_punctuation
from bowcli.analysis.folding import folder
from bowcli.analysis.rules import without_zeros
from bowcli.arrays.segments import (
    Array,
    count_within,
    look_up,
    narrowed,
    offsets,
    true_runs,
)
from bowcli.arrays.strings import Strings, padded
from bowcli.counting.streams import GAP, Stream
from bowcli.report import Event, Tally
from bowcli.settings.shared import Analysis

FILLER = 1  # spelled as nothing; pads a short word to the shortest n-gram, so that it counts once
SPACE = ord(" ") + 1
LAST_SPACE = 0x3000


class CharacterScanner:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._fold = analysis, folder(analysis)
        self._is_space = np.array([*(chr(c).isspace() for c in range(LAST_SPACE + 1)), False])
        self._streams: deque[Stream] = deque()
        self._words = 0
        self._largest_id = SPACE
        self.memory = 0

    def add(self, texts: Sequence[str]) -> None:
        joined = "\0".join(["", *texts, ""])
        if joined.count("\0") > len(texts) + 1:  # some text has a zero character of its own
            joined = "\0".join(["", *map(without_zeros, texts), ""])
        points = code_points(self._fold(joined))
        if self._analysis.strip_punctuation:
            points = without_punctuation(points)
        ends = points == 0
        sizes = np.diff(np.flatnonzero(ends), append=len(points))  # with the zero before each
        space = look_up(self._is_space, points)
        in_word = ~(space | ends)
        self._words += int(np.count_nonzero(in_word[1:] > in_word[:-1]))
        stream = Stream(points + np.uint32(1), sizes)
        if self._analysis.analyzer == "char-wb":
            stream = _padded_words(stream, in_word, self._analysis.ngrams[0])
        elif self._analysis.compat:
            stream = _spaced_as_sklearn(stream, space, ends)
        else:
            stream = _singly_spaced(stream, in_word)
        self._largest_id = max(self._largest_id, int(stream.ids.max(initial=0)))
        self._streams.append(Stream(narrowed(stream.ids), stream.sizes[:-1]))
        self.memory += self._streams[-1].ids.nbytes + sizes.nbytes

    def finish(self, tally: Tally) -> tuple[Strings, Iterator[Stream]]:
        tally.add(Event.WORD, self._words)
        points = np.arange(1, self._largest_id, dtype="<u4")
        data = str(points.data, "utf-32-le", "surrogatepass").encode("utf-8", "surrogatepass")
        lengths = np.r_[0, 0, 1 + np.searchsorted([0x80, 0x800, 0x10000], points, "right")]
        units = Strings(padded(data), offsets(lengths)[:-1], lengths)
        return units, (self._streams.popleft() for _ in range(len(self._streams)))


def _singly_spaced(stream: Stream, in_word: Array) -> Stream:
    """One space between words, and none around the document."""
    starts, _ = true_runs(in_word)
    opens_document = np.zeros(len(starts) + 1, bool)
    opens_document[np.searchsorted(starts, offsets(stream.sizes))] = True
    between = starts[~opens_document[:-1]] - 1
    stream.ids[between] = SPACE
    unwanted = ~in_word
    unwanted[between] = False
    return stream.without(unwanted)


def _spaced_as_sklearn(stream: Stream, space: Array, ends: Array) -> Stream:
    """A run of two or more spaces becomes one; a lone tab or line break stays as it is."""
    repeated = np.append(False, space[1:] & space[:-1])
    stream.ids[np.flatnonzero(repeated) - 1] = SPACE
    return stream.without(repeated | ends)


def _padded_words(stream: Stream, in_word: Array, shortest: int) -> Stream:
    """Each word between spaces, and then a gap."""
    starts, lengths = true_runs(in_word)
    bounds = offsets(np.maximum(lengths + 2, shortest) + 1)
    ids = np.full(bounds[-1], FILLER, np.uint32)
    places = np.flatnonzero(in_word)
    ids[places + (bounds[:-1] + 1 - starts).repeat(lengths)] = look_up(stream.ids, places)
    ids[bounds[:-1]] = ids[bounds[:-1] + lengths + 1] = SPACE
    ids[bounds[1:] - 1] = GAP
    return Stream(ids, np.diff(bounds[offsets(count_within(starts, stream.sizes))]))
