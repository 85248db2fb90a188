"""Spares the work of spelling n-grams that are too rare to be kept, which most are.

A first pass counts the n-grams' hashes in a table. A slot's count is at least that of each n-gram
in it, so the screen errs only towards keeping, and all that follows it stays exact.
"""

import math
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from bowcli.arrays.hash_tables import MIXER
from bowcli.arrays.segments import Array, Mask, equal_runs, look_up, sizes_between, steps
from bowcli.arrays.strings import STEP, Strings
from bowcli.counting.pruning import limits_for
from bowcli.settings.shared import Analysis, Pruning

MOST_COUNTED = 255
WORTH_SCREENING = 16 << 20  # bytes of text
MOST_BITS = 28  # one process fills the table, and a larger one costs as much as it saves
BYTES_A_WORD, BYTES_A_DOCUMENT = 7, 1000  # guesses, which only size the screen


def screen_bits(size: int, analysis: Analysis, pruning: Pruning, memory: int) -> int:
    """The size of a screen for so many bytes of text, or zero where none would pay or fit."""
    least = limits_for(pruning, size // BYTES_A_DOCUMENT, analysis).min_df
    lengths = analysis.ngrams[1] - max(analysis.ngrams[0], 2) + 1
    if size < WORTH_SCREENING or least < 2 or lengths < 1 or analysis.analyzer != "word":
        return 0
    wanted = (lengths * size // BYTES_A_WORD * (2 if least < 4 else 1)).bit_length()
    bits = min(wanted, (memory // 12).bit_length() - 1, MOST_BITS)
    return bits if bits >= wanted - 1 else 0


def unit_hashes(units: Strings) -> Array:
    """Hashes their spelling, so that all parts agree. Long units that start alike may collide."""
    hashes = units.lengths.astype(np.uint64)
    for word in units.keys(4).T:
        hashes += word
        hashes *= np.uint64(MIXER)
        hashes ^= hashes >> 32
    return hashes.astype(np.uint32)


def slots_of(hashes: Array, longest: int, bits: int) -> Iterator[Array]:
    """For n = 2, 3 and so on, the slot of the n-gram at each place. `hashes` are a stream's."""
    mixed, padded = hashes.copy(), np.append(hashes, np.zeros(longest, np.uint32))
    for place in range(1, longest):
        mixed *= np.uint32(MIXER & 0xFFFFFFFF)
        mixed += padded[place:][: len(hashes)]
        yield (mixed * np.uint32(MIXER >> 32 | 1)) >> (32 - bits)


class Screen(Struct):
    bits: int
    passes: Array  # a bit for each slot

    def lets_through(self, slots: Array) -> Mask:
        passes = look_up(self.passes, slots >> 3) >> (slots.astype(np.uint8) & np.uint8(7))
        return (passes & np.uint8(1)).view(bool)  # type: ignore[no-any-return]


def filled_slots(slots: Array) -> tuple[Array, Array]:
    """The distinct ones in order, and how often each occurs. It sorts `slots` in place."""
    slots.sort()
    runs = equal_runs(slots)
    return look_up(slots, runs[:-1]), np.minimum(sizes_between(runs), MOST_COUNTED).astype(np.uint8)


class Sketch:
    def __init__(self, bits: int) -> None:
        self._bits, self._counts = bits, np.zeros(1 << bits, np.uint8)

    def add(self, slots: Array, counts: Array) -> None:
        """Takes what `filled_slots` gave. Slots in order are reached several times as fast."""
        for some in steps(len(slots), STEP):
            places = slots[some].astype(np.intp)
            before = look_up(self._counts, places)
            self._counts[places] = before + np.minimum(counts[some], MOST_COUNTED - before)

    def screen(self, least: int) -> Screen:
        passes = np.packbits(self._counts >= min(least, MOST_COUNTED), bitorder="little")
        return Screen(self._bits, passes)

    def distinct(self) -> int:
        """About how many n-grams there are, from how many slots stayed empty."""
        size = len(self._counts)
        return round(size * math.log(size / max(size - int(np.count_nonzero(self._counts)), 1)))
