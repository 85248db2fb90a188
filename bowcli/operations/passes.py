"""Two ways to go through a matrix's rows: keeping them all, or a shard's worth at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from bowcli.arrays.threads import Lazy
from bowcli.model import Matrix, Rows, StoredRows
from bowcli.runtime.resources import Runtime
from bowcli.runtime.spread import Findings, Folding, Spread

VALUES_A_SHARD = 1 << 24


def shelve(matrix: Matrix, runtime: Runtime) -> list[StoredRows]:
    """All the rows, to be read more than once."""
    return list(matrix.blocks.map(lambda rows: rows.onto(runtime.shelf)))


def fold[A: Findings](
    blocks: Lazy[Rows], new: Callable[[], A], work: Folding[A, Rows], stage: str, runtime: Runtime
) -> A:
    """Gives each shard's worth of rows to `work`, where they lie, and adds up its findings."""
    if isinstance(blocks, Spread):
        return blocks.fold(new, work, partial(runtime.progress, stage))
    total, rest = new(), iter(blocks)
    for number, first in enumerate(rest):
        runtime.progress(stage, 0, None)
        with runtime.passing_shelf() as shelf:
            work(total, number, _one_shard(first, rest), shelf)
    return total


def _one_shard(first: Rows, rest: Iterator[Rows]) -> Iterator[Rows]:
    size = 0
    for rows in chain([first], rest):
        yield rows
        size += len(rows.sizes) + len(rows.values)
        if size >= VALUES_A_SHARD:
            return
