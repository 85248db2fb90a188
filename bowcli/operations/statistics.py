"""Gathers document frequencies from a matrix's rows, for columns that came without them."""

from msgspec.structs import replace

from bowcli.arrays.threads import Lazy
from bowcli.counting.parts import Statistics
from bowcli.model import Matrix, StoredRows
from bowcli.report import Report, plural
from bowcli.runtime.resources import Runtime


def shelve(matrix: Matrix, runtime: Runtime) -> list[StoredRows]:
    """All the rows, to be read more than once."""
    return list(matrix.blocks.map(lambda rows: rows.onto(runtime.shelf)))


def ensure_statistics(matrix: Matrix, runtime: Runtime, report: Report) -> Matrix:
    """Hashed or listed columns have no statistics until all their rows have been seen."""
    return matrix if matrix.vocabulary.documents else gather_statistics(matrix, runtime, report)


def ensure_list_statistics(matrix: Matrix, runtime: Runtime, report: Report) -> Matrix:
    """A list's statistics are saved with the result, so gather them while the values are counts."""
    return ensure_statistics(matrix, runtime, report) if matrix.columns_from == "list" else matrix


def gather_statistics(matrix: Matrix, runtime: Runtime, report: Report) -> Matrix:
    vocabulary, budget = matrix.vocabulary, runtime.budget
    budget.require(24 * vocabulary.width, "The idf of so many columns", "Use fewer --features.")
    statistics, blocks = Statistics(vocabulary.width), shelve(matrix, runtime)
    for rows in map(StoredRows.load, blocks):
        statistics.add(rows)
    if matrix.columns_from == "list" and len(unseen := vocabulary.terms[statistics.frequency == 0]):
        examples = ", ".join(unseen[:10].tolist())
        report.notes.append(f"{plural(len(unseen), 'listed term|s')} in no document: {examples}")
    again = Lazy(blocks, budget.threads if len(blocks) > 2 else 1, StoredRows.load)
    return replace(matrix, blocks=again, vocabulary=statistics.fill(vocabulary))
