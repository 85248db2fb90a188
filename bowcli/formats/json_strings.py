"""Finds the strings of a JSON list in place, without an object for each."""

import msgspec
import numpy as np

from bowcli.arrays.segments import unique
from bowcli.arrays.strings import Strings, padded
from bowcli.formats.text import is_utf8


def spelled_strings(array: bytes) -> Strings:
    """What stands between each pair of quotes, escapes and all. The array must be valid JSON."""
    masked = array
    if b"\\" in array:  # with these masked, every quote opens or closes a string
        masked = array.replace(b"\\\\", b"\\_").replace(b'\\"', b"\\_")
    quotes = np.flatnonzero(np.frombuffer(masked, np.uint8) == ord('"'))
    opening, closing = quotes[::2], quotes[1::2]
    strings = Strings(padded(array), opening + 1, closing - opening - 1)
    # A list of strings adds only quotes, commas and two brackets. Anything else makes it longer.
    commas = max(len(strings) - 1, 0)
    expected = int(strings.lengths.sum()) + len(quotes) + commas + 2
    if len(array) != expected:
        compact = msgspec.json.format(array, indent=-1)
        if compact != array:
            return spelled_strings(compact)
    if len(array) != expected or not array.startswith(b"[") or not is_utf8(array):
        raise ValueError("its terms or ids are not a list of text")
    return strings


def decoded_strings(array: bytes) -> Strings:
    """The strings that the array stands for. Only those with an escape need decoding."""
    strings = spelled_strings(array)
    if b"\\" not in array:
        return strings
    escapes = np.flatnonzero(strings.buffer == ord("\\"))
    escaped = unique(np.searchsorted(strings.starts, escapes, "right") - 1)
    decoded = Strings.of([msgspec.json.decode(b'"%b"' % own) for own in strings[escaped].tobytes()])
    if len(decoded) != len(escaped):
        raise ValueError("a term holds a zero character")
    return strings.replaced(escaped, decoded)


def as_list(spelled: Strings) -> bytes:
    """The JSON list of one or more consecutive `spelled_strings`."""
    stop = spelled.starts[-1] + spelled.lengths[-1] + 1
    return b"[%b]" % spelled.buffer[spelled.starts[0] - 1 : stop].tobytes()
