"""Gathers document frequencies from a matrix's rows, for columns that came without them."""

from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from bowcli.arrays.shelf import Shelf
from bowcli.arrays.threads import Lazy
from bowcli.counting.parts import Statistics
from bowcli.model import Matrix, Rows, StoredRows
from bowcli.operations.passes import fold, shelve
from bowcli.report import Report, plural
from bowcli.runtime.resources import Runtime
from bowcli.runtime.spread import Spread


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
