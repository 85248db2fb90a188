"""Gathers document frequencies from a matrix's rows, for columns that came without them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

from msgspec.structs import replace

from bowcli.arrays.shelf import Shelf
from bowcli.arrays.threads import Lazy
from bowcli.counting.parts import Statistics
from bowcli.model import Matrix, Rows, StoredRows
from bowcli.report import Report, plural
from bowcli.runtime.resources import Runtime
from bowcli.runtime.spread import A, Folding, Spread

VALUES_A_SHARD = 1 << 24


def shelve(matrix: Matrix, runtime: Runtime) -> list[StoredRows]:
    """All the rows, to be read more than once."""
    return list(matrix.blocks.map(lambda rows: rows.onto(runtime.shelf)))


def fold(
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


def ensure_statistics(matrix: Matrix, runtime: Runtime, report: Report) -> Matrix:
    """Hashed or listed columns have no statistics until all their rows have been seen."""
    return matrix if matrix.vocabulary.documents else gather_statistics(matrix, runtime, report)


def ensure_list_statistics(matrix: Matrix, runtime: Runtime, report: Report) -> Matrix:
    """A list's statistics are saved with the result, so gather them while the values are counts."""
    return ensure_statistics(matrix, runtime, report) if matrix.columns_from == "list" else matrix


def gather_statistics(matrix: Matrix, runtime: Runtime, report: Report) -> Matrix:
    vocabulary, budget = matrix.vocabulary, runtime.budget
    budget.require(24 * vocabulary.width, "The idf of so many columns", "Use fewer --features.")
    blocks = matrix.blocks
    if not isinstance(blocks, Spread):  # a Spread can be read again as it is
        shelved = shelve(matrix, runtime)
        blocks = Lazy(shelved, budget.threads if len(shelved) > 2 else 1, StoredRows.load)
    statistics = fold(blocks, partial(Statistics, vocabulary.width), _add, "Adding up", runtime)
    if matrix.columns_from == "list" and len(unseen := vocabulary.terms[statistics.frequency == 0]):
        examples = ", ".join(unseen[:10].tolist())
        report.notes.append(f"{plural(len(unseen), 'listed term|s')} in no document: {examples}")
    return replace(matrix, blocks=blocks, vocabulary=statistics.fill(vocabulary))


def _add(statistics: Statistics, number: int, blocks: Iterable[Rows], shelf: Shelf) -> None:
    for rows in blocks:
        statistics.add(rows)
