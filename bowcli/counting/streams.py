"""Documents as one array of ids."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from msgspec import Struct

from bowcli.arrays.segments import Array, count_within
from bowcli.arrays.strings import Strings
from bowcli.report import Tally

GAP = 0
"""The id of the empty string. It is never a term, and no n-gram crosses it."""


class Stream(Struct):
    ids: Array
    sizes: Array  # ids in each document

    def without(self, unwanted: Array) -> "Stream":
        if not unwanted.any():
            return self
        kept = np.flatnonzero(~unwanted)
        return Stream(self.ids.take(kept, mode="clip"), count_within(kept, self.sizes))

    def through(self, table: Array) -> "Stream":
        return Stream(table.take(self.ids, mode="clip"), self.sizes)


class Scanner(Protocol):
    """A front end: takes in texts, and then gives them as units, which are words or characters."""

    @property
    def memory(self) -> int:
        """About how many bytes `finish` will need."""

    def add(self, texts: list[str]) -> None: ...

    def finish(self, tally: Tally) -> tuple[Strings, Iterator[Stream]]:
        """The units in code-point order, and a stream of them for each call of `add`."""
