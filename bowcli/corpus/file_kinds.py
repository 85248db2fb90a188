"""What the names of files say. There may be millions, so each distinct ending is read once."""

from collections.abc import Callable, Iterable

import numpy as np
from msgspec import Struct

from bowcli.arrays.segments import Array
from bowcli.corpus.recognition import is_packed, stated_format
from bowcli.settings.shared import Input


class FileKind(Struct):
    format: str | None  # None where the content decides
    is_packed: bool


class FileKinds:
    def __init__(self, names: Iterable[str], settings: Input) -> None:
        # An ending is all after the first dot, so that it has both parts of .jsonl.gz.
        endings = [name.rpartition("/")[2].partition(".")[2] for name in names]
        numbers = {ending: number for number, ending in enumerate(set(endings))}
        self._numbers = np.fromiter(map(numbers.get, endings), np.intp)
        self._kinds = [
            FileKind(stated_format(f".{ending}", settings), is_packed(f".{ending}"))
            for ending in numbers
        ]

    def __getitem__(self, place: int) -> FileKind:
        return self._kinds[int(self._numbers[place])]

    def each(self, ask: Callable[[FileKind], object], dtype: type) -> Array:
        """The answer for each file."""
        answers: Array = np.array(list(map(ask, self._kinds)), dtype)
        return answers[self._numbers]
