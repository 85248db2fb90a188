"""Texts that stay in UTF-8 unless they are asked for, since words are found in bytes anyway."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import repeat
from operator import contains
from typing import Any

import numpy as np

from bowcli.arrays.segments import Array, Bytes
from bowcli.arrays.strings import PADDING


class PackedTexts(Sequence[str]):
    """Each text is valid UTF-8 with one zero byte, at its end."""

    def __init__(self, data: Bytes, number: int) -> None:
        self.data, self._number = data, number

    def __len__(self) -> int:
        return self._number

    def __getitem__(self, place: Any) -> Any:
        return self.decoded[place]

    def __iter__(self) -> Iterator[str]:
        return iter(self.decoded)

    @cached_property
    def decoded(self) -> list[str]:
        return str(self.data.data, "utf-8").split("\0")[:-1]


def any_holds(texts: Sequence[str], character: str) -> bool:
    if not isinstance(texts, PackedTexts):
        return any(map(contains, texts, repeat(character)))
    *lead, last = character.encode()
    places = np.flatnonzero(texts.data == last)
    for back, byte in enumerate(reversed(lead), 1):
        places = places[texts.data[places - back] == byte]
    return bool(len(places))


def spaced(texts: Iterable[str]) -> tuple[Bytes, Array]:
    """The texts' bytes with a space around each, and how many bytes each takes up.

    Packed texts keep their zeros instead, which separate words just as spaces do.
    """
    pieces: Sequence[bytes | memoryview]
    if isinstance(texts, PackedTexts):
        pieces, sizes = [texts.data.data], np.diff(np.flatnonzero(texts.data == 0), prepend=-1)
    else:
        pieces = list(map(str.encode, texts))
        sizes = np.fromiter(map(len, pieces), np.int64, len(pieces)) + 1
    return np.frombuffer(bytearray(b" ").join([b"", *pieces, b" " * PADDING]), np.uint8), sizes
