"""Finds the strings of a JSON list in place, without an object for each."""

import msgspec
import numpy as np

from bowcli.arrays.segments import unique
from bowcli.arrays.strings import Strings, padded
from bowcli.formats.text import is_utf8


def spelled_strings(array: bytes) -> Strings:
    """What stands between each pair of quotes. The array must be valid JSON."""
    masked = array
    if b"\\" in array:  # with these masked, every quote opens or closes a string
        masked = array.replace(b"\\\\", b"\\_").replace(b'\\"', b"\\_")
    quotes = np.flatnonzero(np.frombuffer(masked, np.uint8) == ord('"'))
    strings = Strings(padded(array), quotes[::2] + 1, quotes[1::2] - quotes[::2] - 1)
    expected = max(int(strings.lengths.sum()) + 3 * len(strings) + 1, 2)  # with quotes and commas
    if len(array) != expected and (compact := msgspec.json.format(array, indent=-1)) != array:
        return spelled_strings(compact)
    if len(array) != expected or not array.startswith(b"[") or not is_utf8(array):
        raise ValueError("its terms or ids are not a list of text")
    return strings


def decoded_strings(array: bytes) -> Strings:
    """Only those with an escape are decoded."""
    strings = spelled_strings(array)
    if b"\\" not in array:
        return strings
    escapes = np.flatnonzero(strings.buffer == ord("\\"))
    odd = unique(np.searchsorted(strings.starts, escapes, "right") - 1)
    decoded = Strings.of([msgspec.json.decode(b'"%b"' % own) for own in strings[odd].tobytes()])
    if len(decoded) != len(odd):
        raise ValueError("a term holds a zero character")
    return strings.replaced(odd, decoded)


def as_list(spelled: Strings) -> bytes:
    """The JSON list of one or more consecutive `spelled_strings`."""
    stop = spelled.starts[-1] + spelled.lengths[-1] + 1
    return b"[%b]" % spelled.buffer[spelled.starts[0] - 1 : stop].tobytes()
