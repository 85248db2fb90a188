"""Numbers as text: the shortest decimal that reads back as the same value."""

import msgspec
import numpy as np

from bowcli.arrays.segments import Array
from bowcli.arrays.strings import Strings


def number_strings(values: Array) -> Strings:
    if values.dtype == np.float32:
        values = _shortest(values)
    elif values.dtype.kind in "iu" and len(values):
        low, high = int(values.min()), int(values.max())
        if high - low < len(values) // 2:  # counts repeat, so spell each once
            return number_strings(np.arange(low, high + 1))[values.astype(np.intp) - low]
    return Strings.split(msgspec.json.encode(values.tolist())[1:-1] + b",", b",")[: len(values)]


def _shortest(values: Array) -> Array:
    """The float64 with the fewest digits that rounds to each float32, which needs nine at most."""
    exact = values.astype(np.float64)
    magnitudes = np.floor(np.log10(np.abs(exact), where=exact != 0, out=np.zeros(len(exact))))
    scale = (10.0 ** np.arange(-40, 60)).take(45 - magnitudes.astype(np.intp))  # for six digits
    shortest, open_ = exact.copy(), np.ones(len(exact), bool)
    for _ in range(4):
        rounded = np.rint(exact * scale) / scale
        fits = open_ & (rounded.astype(np.float32) == values)
        np.copyto(shortest, rounded, where=fits)
        open_ &= ~fits
        scale *= 10
    return shortest
