"""Merges and prunes the terms that workers hold, a range of the alphabet at a time.

Sending each range its slice of every task would take tasks × ranges messages. So the alphabet is
cut into a few wide ranges, and the slices in each are merged in groups before it is cut again.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from bowcli.arrays.segments import steps
from bowcli.arrays.shelf import in_memory
from bowcli.counting.merge import NO_LIMITS, Merge
from bowcli.counting.parts import Part, StoredTerms, Terms
from bowcli.counting.pruning import Highest, histogram_of
from bowcli.model import Limits
from bowcli.report import Tally
from bowcli.runtime.executors import Executor, Kept

MOST_SLICES = 32  # that one list is cut into, and that one task merges
RANGE_BYTES = 64 << 20  # of terms, before they are merged
SAMPLED = 32  # terms of each part
MERGE_MEMORY = 256 << 20

type Sample = list[tuple[bytes, int]]
"""Some terms, each from the middle of a stretch of a sorted list, with that stretch's bytes."""


def sample_of(lists: Sequence[Terms]) -> Sample:
    return [
        (terms.term_at((some.start + some.stop) // 2), some.stop - some.start)
        for terms in lists
        for some in steps(len(terms.text), len(terms.text) // SAMPLED + 1)
    ]


def merge_on_workers(
    lists: Sequence[Kept],
    samples: Sequence[Sample],
    limits: Limits,
    by_frequency: bool,
    executor: Executor,
    tally: Tally,
) -> tuple[Iterator[StoredTerms], int, int]:
    """The terms in consecutive pieces, which come on demand; their number; and their bytes."""
    bounds = [None, *_cuts(samples, executor.workers(1)), None]
    merge = partial(_merge, replace(limits, max_features=None))
    ranges = [executor.submit(merge, own) for own in _by_range(lists, bounds, executor)]
    if limits.max_features:
        histograms = [executor.submit(partial(_histogram, by_frequency), own) for own in ranges]
        found = list(executor.fetch(histograms))
        highest = Highest(limits.max_features, found)
        ranges = [
            executor.submit(partial(_keep_highest, highest.quota(histogram), by_frequency), own)
            for histogram, own in zip(found, ranges, strict=True)
        ]
    width = size = 0
    for terms, text, own in executor.fetch([executor.submit(_sizes, own) for own in ranges]):
        width, size = width + terms, size + text
        tally.absorb(own)
    return (terms.stored() for terms, _ in executor.fetch(ranges)), width, size


def _cuts(samples: Sequence[Sample], workers: int) -> list[bytes]:
    """Terms between which lie about equally many bytes."""
    sample = sorted(pair for own in samples for pair in own)
    total = sum(size for _, size in sample)
    step = min(max(total // workers + 1, 1 << 16), RANGE_BYTES)
    cuts, reached = [], 0
    for term, size in sample:
        if (reached + size) // step > reached // step:
            cuts.append(term)
        reached += size
    return list(dict.fromkeys(cuts))


def _by_range(
    lists: Sequence[Kept], bounds: Sequence[bytes | None], executor: Executor
) -> Iterator[Sequence[Kept]]:
    """For each range between two bounds, a few lists that together have all its terms."""
    if len(bounds) == 2:
        while len(lists) > MOST_SLICES:
            lists = _fewer(lists, executor)
        yield lists
        return
    for some in steps(len(bounds) - 1, (len(bounds) - 2) // MOST_SLICES + 1):
        own = bounds[some.start : some.stop + 1]
        slices = [executor.submit(partial(_between, own[0], own[-1]), kept) for kept in lists]
        yield from _by_range(_fewer(slices, executor), own, executor)


def _fewer(lists: Sequence[Kept], executor: Executor) -> Sequence[Kept]:
    if len(lists) <= MOST_SLICES:
        return lists
    return [executor.submit(_merge_whole, lists[some]) for some in steps(len(lists), MOST_SLICES)]


def _between(low: bytes | None, high: bytes | None, lists: list[Terms]) -> list[Terms]:
    return [terms.between(low, high) for terms in lists]


def _merge(limits: Limits, groups: list[list[Terms]]) -> tuple[Terms, Tally]:
    parts = [Part([], terms.stored(), 0, 0) for lists in groups for terms in lists]
    merge = Merge(parts, in_memory(), MERGE_MEMORY, 1)
    return Terms.concatenate([piece.whole() for piece in merge.terms(limits)]), merge.tally


def _merge_whole(groups: list[list[Terms]]) -> list[Terms]:
    return [_merge(NO_LIMITS, groups)[0]]


def _histogram(by_frequency: bool, merged: tuple[Terms, Tally]) -> dict[int, int]:
    return histogram_of(merged[0].document_frequency if by_frequency else merged[0].count)


def _keep_highest(
    most: int, by_frequency: bool, merged: tuple[Terms, Tally]
) -> tuple[Terms, Tally]:
    terms, tally = merged[0], Tally()
    tally.absorb(merged[1])
    ranks = terms.document_frequency if by_frequency else terms.count
    chosen = Highest(most, [histogram_of(ranks)]).choose(ranks, tally)
    return terms.stored().select(chosen, in_memory()).whole(), tally


def _sizes(merged: tuple[Terms, Tally]) -> tuple[int, int, Tally]:
    return len(merged[0].count), len(merged[0].text), merged[1]
