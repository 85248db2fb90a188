"""Reads several sorted lists of terms side by side, a range of the alphabet at a time."""

from collections.abc import Iterator, Sequence

import numpy as np

from bowcli.counting.parts import StoredTerms, Terms


def common_ranges(lists: Sequence[Sequence[StoredTerms]], size: int) -> Iterator[list[Terms]]:
    """For each range, every list's terms in it: about `size` bytes of text in all.

    A list comes in consecutive pieces. There is always a range, even if it has no term.
    """
    sizes = [sum(len(piece.text) for piece in pieces) for pieces in lists]
    # Each list is read in proportion to its size, so that all get about as far in the alphabet.
    shares = [size * own // max(sum(sizes), 1) + 1 for own in sizes]
    cursors = list(map(_Cursor, lists, shares, strict=True))
    while True:
        reaches = [reach for cursor in cursors if (reach := cursor.read_ahead()) is not None]
        bound = min(reaches, default=None)
        yield [cursor.take(bound) for cursor in cursors]
        if bound is None:
            return


class _Cursor:
    def __init__(self, pieces: Sequence[StoredTerms], size: int) -> None:
        self._size, self._held = size, Terms(b"", *np.zeros((2, 0), np.uint8))
        self._pieces = [piece for piece in reversed(pieces) if len(piece)]
        self._bytes_read = self._terms_read = 0  # of the last of `_pieces`

    def read_ahead(self) -> bytes | None:
        """Gives the last term at hand, or None once no term is left to read."""
        while self._pieces and len(self._held.text) <= self._size // 2:
            piece, wanted = self._pieces[-1], self._size - len(self._held.text)
            more = piece.read(self._bytes_read, self._terms_read, wanted)
            self._held = Terms.concatenate([self._held, more])
            self._bytes_read += len(more.text)
            self._terms_read += len(more.count)
            if self._terms_read == len(piece):
                self._pieces.pop()
                self._bytes_read = self._terms_read = 0
        return self._held.term_at(len(self._held.text) - 1) if self._pieces else None

    def take(self, bound: bytes | None) -> Terms:
        """The terms at hand up to and including `bound`; without one, all."""
        stop = len(self._held.text) if bound is None else self._held.place_after(bound)
        taken, self._held = self._held.split_at(stop)
        return taken
