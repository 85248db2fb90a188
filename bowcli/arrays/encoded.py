"""Many strings that stay in JSON until they are needed, since most often only a few are."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

import msgspec


class EncodedStrings(Sequence[str]):
    def __init__(self, blocks: Sequence[tuple[bytes, int]]) -> None:
        """Each block is a JSON list, and the number of its strings."""
        self._blocks: list[bytes | list[str]] = [encoded for encoded, _ in blocks]
        self._starts = [0, *accumulate(size for _, size in blocks)]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice) or not 0 <= place < len(self):
            return self.decoded[place]
        number = bisect_right(self._starts, place) - 1
        return self._block(number)[place - self._starts[number]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.decoded)

    @cached_property
    def decoded(self) -> list[str]:
        return list(chain.from_iterable(map(self._block, range(len(self._blocks)))))

    def _block(self, number: int) -> list[str]:
        block = self._blocks[number]
        if isinstance(block, bytes):
            block = self._blocks[number] = msgspec.json.decode(block, type=list[str])
        return block
