"""Many UTF-8 strings in one buffer, so that no step needs a Python object for each.

No string holds a zero byte: zero pads keys and ends packed strings.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from msgspec import Struct

from bowcli.arrays.segments import (
    Array,
    Bytes,
    equal_runs,
    look_up,
    narrowed,
    offsets,
    reduce_each,
    steps,
)

PADDING = 32  # spare bytes after the last string, so that a whole key can be read at any start
FEW = 256  # for fewer strings, a Python loop beats setting up the arrays
STEP = 1 << 16  # strings handled at a time, which keeps the working arrays in cache


class Strings(Struct, eq=False):
    buffer: Bytes
    starts: Array
    lengths: Array

    @classmethod
    def split(cls, data: bytes | Array, end: bytes = b"\0") -> Strings:
        """The strings in `data`, each of which is followed by the byte `end`."""
        buffer = padded(data)
        (ends,) = (buffer[: len(data)] == ord(end)).nonzero()
        lengths = ends.copy()
        lengths[1:] -= ends[:-1] + 1
        return cls(buffer, ends - lengths, lengths)

    @classmethod
    def of(cls, texts: Sequence[str]) -> Strings:
        return cls.split("\0".join([*texts, ""]).encode())

    @classmethod
    def concatenate(cls, groups: Sequence[Strings]) -> Strings:
        bases = offsets(np.array([len(group.buffer) for group in groups]))
        return cls(
            np.concatenate([group.buffer for group in groups]),
            np.concatenate([group.starts + bases[place] for place, group in enumerate(groups)]),
            np.concatenate([group.lengths for group in groups]),
        )

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: Array | slice) -> Strings:
        if isinstance(chosen, np.ndarray) and chosen.dtype == np.int32:
            chosen = chosen.astype(np.intp)  # NumPy indexes far slower by int32
        return Strings(self.buffer, self.starts[chosen], self.lengths[chosen])

    def replaced(self, places: Array, others: Strings) -> Strings:
        chosen = np.arange(len(self))
        chosen[places] = len(self) + np.arange(len(others))
        return Strings.concatenate([self, others])[chosen]

    def packed(self, end: bytes = b"\0") -> Array:
        """The inverse of `split`."""
        stops = self.starts + self.lengths
        if len(end) == 1 and len(self) and np.array_equal(stops[:-1] + 1, self.starts[1:]):
            # They lie one byte apart already, so a single copy will do.
            packed = self.buffer[self.starts[0] : stops[-1] + 1].copy()
            packed[stops - self.starts[0]] = ord(end)
            return packed
        return join(self, end).buffer[:-PADDING]

    def text(self) -> bytes:
        """All of a `join`'s strings, which lie in order with nothing between them."""
        return self.buffer[:-PADDING].tobytes()

    def tolist(self) -> list[str]:
        if len(self) < FEW:
            return list(map(bytes.decode, self.tobytes()))
        return str(self.packed().data, "utf-8").split("\0")[:-1]

    def tobytes(self) -> list[bytes]:
        if len(self) < FEW:
            data = self.buffer.data
            spans = zip(self.starts.tolist(), (self.starts + self.lengths).tolist(), strict=True)
            return [data[start:stop].tobytes() for start, stop in spans]
        return self.packed().tobytes().split(b"\0")[:-1]

    def same_as(self, other: Strings) -> bool:
        return len(self) == len(other) and np.array_equal(self.packed(), other.packed())

    def characters(self) -> Array:
        """Each string's length in code points."""
        leads = (self.packed(b"") & 0xC0) != 0x80
        return reduce_each(np.add, leads.astype(np.int32), self.lengths)

    def keys(self, words: int, *, longer: bool = True) -> Array:
        """Each string's first `8 * words` bytes, padded with zeros, as a row of uint64.

        Without `longer`, the row of a string that does not fit is all zero.
        """
        keys = windows(self.buffer, 8 * words)[self.starts].view(np.uint64).reshape(-1, words)
        keys &= look_up(_masks(words, longer), self.lengths)
        return keys

    def copy_to(self, target: Array, places: Array) -> None:
        """Copies all strings of one length in one move."""
        for step in steps(len(self), STEP):
            order = np.argsort(narrowed(self.lengths[step]), kind="stable")
            lengths, starts = self.lengths[step][order], self.starts[step][order]
            destinations = places[step][order]
            for first, last in pairwise(equal_runs(lengths).tolist()):
                if size := int(lengths[first]):
                    moved = windows(self.buffer, size)[starts[first:last]]
                    windows(target, size)[destinations[first:last]] = moved


def join(*pieces: Strings | bytes) -> Strings:
    """Joins the pieces element by element; bytes go into every string. Leaves no gaps."""
    sizes = [len(piece) if isinstance(piece, bytes) else piece.lengths for piece in pieces]
    lengths = np.asarray(sum(sizes))
    bounds = offsets(lengths)
    buffer, places = np.zeros(bounds[-1] + PADDING, np.uint8), bounds[:-1].copy()
    for piece, size in zip(pieces, sizes, strict=True):
        if isinstance(piece, Strings):
            piece.copy_to(buffer, places)
        elif piece.strip(b"\0"):  # zeros are there already
            repeated = windows(np.frombuffer(piece, np.uint8), len(piece))
            windows(buffer, len(piece))[places] = repeated
        places += size
    return Strings(buffer, bounds[:-1], lengths)


def join_each(pieces: Sequence[Strings | bytes], sizes: Array, separator: bytes) -> Strings:
    """Joins the pieces element by element, and then each segment of elements into one string."""
    items = join(*pieces, separator)
    bounds = offsets(items.lengths)[offsets(sizes)]
    return Strings(items.buffer, bounds[:-1], np.maximum(np.diff(bounds) - len(separator), 0))


def padded(data: bytes | Array) -> Array:
    return np.concatenate([np.frombuffer(data, np.uint8), np.zeros(PADDING, np.uint8)])


def windows(buffer: Array, size: int) -> Array:
    """A view whose element i is the `size` bytes from place i."""
    dtype = np.uint64 if size == 8 else f"V{size}"
    return np.ndarray((len(buffer) - size + 1,), dtype, buffer, strides=(1,))


@cache
def _masks(words: int, longer: bool) -> Array:
    """Row n keeps the first n bytes; the last row serves every longer string."""
    masks = np.tri(8 * words + 2, 8 * words, -1, np.uint8) * np.uint8(0xFF)
    if not longer:
        masks[-1] = 0
    return masks.view(np.uint64)
