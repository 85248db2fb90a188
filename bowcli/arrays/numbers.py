"""Numbers as text: the shortest decimal that reads back as the same value."""

from functools import cache

import msgspec
import numpy as np

from bowcli.arrays.segments import Array, look_up
from bowcli.arrays.strings import Strings

WORTH_TABLES = 10_000


def number_strings(values: Array) -> Strings:
    if values.dtype == np.float32:
        values = _shortest(values)
        is_fraction = (values >= 0.001) & (values < 1)
        if len(values) > WORTH_TABLES and 2 * np.count_nonzero(is_fraction) > len(values):
            spelled = _fractions(values * is_fraction)
            others = np.flatnonzero(~is_fraction)
            if not len(others):
                return spelled
            return spelled.replaced(others, number_strings(values[others]))
    elif values.dtype.kind in "iu" and len(values):
        low, high = int(values.min()), int(values.max())
        if high - low < len(values) // 2:  # counts repeat, so spell each once
            return number_strings(np.arange(low, high + 1))[values.astype(np.intp) - low]
    return Strings.split(msgspec.json.encode(values.tolist())[1:-1] + b",", b",")[: len(values)]


def _fractions(values: Array) -> Strings:
    """For values below 1 with at most twelve decimals, such as weights: four digits at a time."""
    digits, lengths = _digit_tables()
    rest = np.rint(values * 1e12)
    spelled = np.empty((len(values) + 2, 4), np.uint32)  # the last two rows are the padding
    spelled[:, 0] = np.frombuffer(b"  0.", np.uint32)
    sizes = np.zeros(len(values), np.uint8)
    for place, scale in enumerate((1e8, 1e4, 1.0), 1):
        group = np.floor(rest / scale)
        rest -= group * scale
        places = group.astype(np.intp)
        spelled[:-2, place] = look_up(digits, places)
        np.maximum(sizes, look_up(lengths[place - 1], places), out=sizes)
    starts = np.arange(2, 16 * len(values), 16)
    return Strings(spelled.view(np.uint8).ravel(), starts, sizes.astype(np.int64))


@cache
def _digit_tables() -> tuple[Array, Array]:
    """Each group's digits and, for each of its three places, the length of a number it ends."""
    groups = np.arange(10_000)
    digits = (groups[:, None] // [1000, 100, 10, 1] % 10 + ord("0")).astype(np.uint8)
    used = np.sum([groups % 10**power > 0 for power in (1, 2, 3, 4)], axis=0)
    lengths = (used + np.array([[2], [6], [10]])) * (groups > 0)
    return digits.view(np.uint32)[:, 0], lengths.astype(np.uint8)


@cache
def _scales() -> Array:
    """For each exponent of a float64, the power of ten that gives it six or seven whole digits."""
    magnitudes = np.floor((np.arange(0x800) - 1023) * np.log10(2))
    return np.asarray(10.0 ** np.clip(5 - magnitudes, -40, 60))


def _shortest(values: Array) -> Array:
    """The float64 with the fewest digits that rounds to each float32, which needs nine at most."""
    exact = values.astype(np.float64)
    scale = look_up(_scales(), exact.view(np.int64) >> 52 & 0x7FF)
    for _ in range(4):
        rounded = np.rint(exact * scale) / scale
        needs_more = rounded.astype(np.float32) != values
        scale *= 1 + np.uint8(9) * needs_more  # ten or one, without a branch for each value
    return np.where(needs_more, exact, rounded)
