"""Sorts strings by their bytes, which for UTF-8 is code-point order."""

from itertools import pairwise

import numpy as np

from bowcli.arrays.segments import Array
from bowcli.arrays.strings import Strings

FEW_TIES = 200  # below this, or past DEEP bytes, Python's sort beats another round
DEEP = 96


def distinct(strings: Strings, *, presorted: bool = False) -> tuple[Strings, Array]:
    """The distinct strings in order, and each string's place among them.

    `presorted` only picks the faster sort for strings that come in a few sorted runs.
    """
    order, is_first = _sorted(strings, presorted)
    places = np.empty(len(order), np.int32)
    places[order] = np.cumsum(is_first, dtype=np.int32) - 1
    return strings[order[is_first]], places


def _sorted(strings: Strings, presorted: bool) -> tuple[Array, Array]:
    """The sorting order, and which of its places hold the first of a set of equal strings."""
    order = np.arange(len(strings))
    is_first = order == 0
    tied, done = order.copy(), 0  # places whose strings agree with a neighbour's for `done` bytes
    while len(tied) > FEW_TIES and done < DEEP:
        members = order[tied]
        keys, compared = _next_keys(strings[members], np.cumsum(is_first[tied]) - 1, done)
        better = np.argsort(keys, kind="stable" if presorted else None)
        order[tied], keys = members[better], keys[better]
        starts = np.concatenate([[True], keys[1:] != keys[:-1], [True]])
        is_first[tied] = starts[:-1]
        unfinished = keys.astype(np.uint8) != 0
        tied = tied[np.flatnonzero(unfinished & ~(starts[:-1] & starts[1:]))]
        done += compared
    spelled = strings[order[tied]].tobytes()
    by_bytes = sorted(range(len(tied)), key=spelled.__getitem__)
    order[tied] = order[tied][by_bytes]
    is_first[tied[1:]] = [spelled[a] != spelled[b] for a, b in pairwise(by_bytes)]
    return order, is_first


def _next_keys(strings: Strings, groups: Array, done: int) -> tuple[Array, int]:
    """Keys made of the group and as many further bytes as fit beside it, and how many did."""
    compared = (64 - int(groups[-1]).bit_length()) // 8
    rest = Strings(strings.buffer, strings.starts + done, strings.lengths - done)
    keys = rest.keys(1)[:, 0].byteswap(inplace=True)
    if compared < 8:
        keys >>= 64 - 8 * compared
        keys |= groups.view(np.uint64) << 8 * compared
    return keys, compared
