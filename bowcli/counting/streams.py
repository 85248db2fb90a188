"""Documents as one array of ids."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
from msgspec import Struct

from bowcli.arrays.segments import Array, Ids, Mask, count_within, look_up, offsets, spread
from bowcli.arrays.strings import Strings
from bowcli.report import Tally

GAP = 0
"""The id of the empty string. It is never a term, and no n-gram crosses it."""


class Stream(Struct):
    ids: Ids
    sizes: Array  # ids in each document

    @classmethod
    def interleave(cls, streams: Sequence[Stream]) -> Stream:
        """For each document, its ids in the first stream, then those in the second, and so on."""
        if len(streams) == 1:
            return streams[0]
        sizes = sum((stream.sizes for stream in streams[1:]), streams[0].sizes)
        bounds = offsets(sizes)
        ids, starts = np.empty(bounds[-1], streams[0].ids.dtype), bounds[:-1]
        for stream in streams:
            ids[spread(starts, stream.sizes)] = stream.ids
            starts = starts + stream.sizes
        return cls(ids, sizes)

    def without(self, unwanted: Mask) -> Stream:
        if not unwanted.any():
            return self
        kept = np.flatnonzero(~unwanted)
        return Stream(look_up(self.ids, kept), count_within(kept, self.sizes))

    def through(self, table: Array) -> Stream:
        return Stream(look_up(table, self.ids), self.sizes)


class Scanner(Protocol):
    """A front end: takes in texts, and then gives them as units, which are words or characters."""

    @property
    def memory(self) -> int:
        """About how many bytes `finish` will need."""

    def add(self, texts: Sequence[str]) -> None: ...

    def finish(self, tally: Tally) -> tuple[Strings, Iterator[Stream]]:
        """The units, and a stream of them for each call of `add`.

        They are in code-point order, unless the scanner was told not to sort them.
        """
