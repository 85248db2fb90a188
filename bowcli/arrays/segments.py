"""Flat arrays that hold many short sequences one after another, described by their sizes."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

type Array = np.ndarray[Any, np.dtype[Any]]
type Bytes = Array  # of uint8, whose arithmetic wraps around
type Mask = Array  # of booleans
type Ids = Array  # of integers that stand for strings


def look_up(table: Array, places: Array) -> Array:
    """`table[places]`, where a place past either end gives that end.

    NumPy then has no error to check for, which makes it much faster.
    """
    return table.take(places, axis=0, mode="clip")


def offsets(sizes: Array) -> Array:
    """Where each segment starts, and then where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=bounds[1:])
    return bounds


def sizes_between(bounds: Array) -> Array:
    """The inverse of `offsets`. On a few values it takes a fifth of the time of `np.diff`."""
    return np.asarray(bounds[1:] - bounds[:-1])


def owners(sizes: Array) -> Array:
    """The segment that each element belongs to."""
    return np.repeat(np.arange(len(sizes)), sizes)


def spread(starts: Array, sizes: Array) -> Array:
    """The ranges `start..start+size`, one after another."""
    bounds = offsets(sizes)
    places: Array = np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])
    return places


def mask_of(starts: Array, stops: Array, length: int) -> Mask:
    """Which of so many places lie in these ranges, which are in order and do not overlap."""
    edges = np.column_stack([starts, stops]).ravel()
    is_inside = np.zeros(len(edges) + 1, bool)
    is_inside[1::2] = True
    return is_inside.repeat(np.diff(edges, prepend=0, append=length))


def count_within(places: Array, sizes: Array) -> Array:
    """How many of the sorted `places` fall in each segment."""
    return sizes_between(places.searchsorted(offsets(sizes)))


def reduce_each(operation: np.ufunc, values: Array, sizes: Array) -> Array:
    """Reduces each segment, such as to its sum or its maximum. An empty one gives zero."""
    results = np.zeros(len(sizes), values.dtype)
    (filled,) = sizes.nonzero()
    results[filled] = operation.reduceat(values, offsets(sizes)[filled])
    return results


def true_runs(mask: Mask) -> tuple[Array, Array]:
    """The start and length of each run of True in a mask that begins and ends with False."""
    (edges,) = (mask[1:] != mask[:-1]).nonzero()
    return edges[::2] + 1, edges[1::2] - edges[::2]


def equal_runs(values: Array) -> Array:
    """Where each run of equal values starts, and then where the last one ends."""
    changes = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    return changes.nonzero()[0]


def steps(length: int, step: int) -> Iterator[slice]:
    return (slice(start, min(start + step, length)) for start in range(0, length, step))


def portions(sizes: Array, limit: int) -> Iterator[slice]:
    """Consecutive segments that hold up to `limit` elements together, or one larger segment."""
    bounds, start = offsets(sizes), 0
    while start < len(sizes):
        stop = max(start + 1, int(np.searchsorted(bounds, bounds[start] + limit, "right")) - 1)
        yield slice(start, stop)
        start = stop


def regroup(pieces: Iterator[Array], sizes: Iterable[int]) -> Iterator[Array]:
    """The same elements, in pieces of other sizes."""
    rest = next(pieces)
    for size in sizes:
        held, length = [rest], len(rest)
        while length < size:
            held.append(next(pieces))
            length += len(held[-1])
        joined = np.concatenate(held) if len(held) > 1 else rest
        yield joined[:size]
        rest = joined[size:]


def sort_each(keys: Array, sizes: Array) -> None:
    """Sorts, in place, keys whose segments are in order among themselves.

    NumPy sorts 256 values within the processor's registers, which can be ten times as fast as one
    large sort. Two passes of such windows, half a window apart, finish every short segment.
    """
    window = 256
    if len(keys) < 4 * window:
        keys.sort()
        return
    for start in (0, window // 2):
        stop = start + (len(keys) - start) // window * window
        keys[start:stop].reshape(-1, window).sort()
    keys[-window:].sort()
    long = np.flatnonzero(sizes > window // 2)
    for start, size in zip(offsets(sizes)[long].tolist(), sizes[long].tolist(), strict=True):
        keys[start : start + size].sort()


def stable_order(keys: Array) -> Array:
    """A stable argsort of non-negative integers, by the much faster plain sort."""
    bits, key_bits = len(keys).bit_length(), int(keys.max(initial=0)).bit_length()
    if key_bits <= 16:  # for which NumPy has a radix sort
        return np.argsort(keys.astype(np.uint16), kind="stable")
    if key_bits + bits > 64:  # no room for the places, so the low half goes first
        low_bits = key_bits // 2
        order = stable_order(keys & (1 << low_bits) - 1)
        return look_up(order, stable_order(look_up(keys, order) >> low_bits))
    packed = keys.astype(np.uint64)
    packed <<= bits
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= (1 << bits) - 1
    return packed.view(np.int64)


def largest(values: Array, number: int) -> Array:
    """The places of the largest values, largest first, ties in order of place."""
    contenders = np.arange(len(values))
    if 0 < number < len(values):
        contenders = np.flatnonzero(values >= np.partition(values, -number)[-number])
    return contenders[np.argsort(-values[contenders], kind="stable")[:number]]


def largest_in_each(values: Array, sizes: Array, number: int) -> Array:
    """The places of each segment's largest values, largest first, ties in order of place."""
    order = np.lexsort((-values, owners(sizes)))
    return order[spread(offsets(sizes)[:-1], np.minimum(sizes, number))]


def narrowed(values: Array) -> Array:
    """Non-negative integers in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(int(values.max(initial=0))), copy=False)


def unique(values: Array) -> Array:
    """For sorted values. `np.unique` imports masked arrays, which a small run would notice."""
    return values[equal_runs(values)[:-1]]
