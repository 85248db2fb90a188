"""The matrix or the vocabulary of a source, whether that is text or a saved matrix."""

from msgspec.structs import replace

from bowcli.arrays.segments import largest
from bowcli.errors import DataError
from bowcli.formats.npz_reader import MatrixFile
from bowcli.model import Matrix, Vocabulary
from bowcli.operations.checks import require_counts
from bowcli.operations.count import WORTH_THREADS, count
from bowcli.operations.realign import realign
from bowcli.operations.recipe import Recipe, Source
from bowcli.operations.statistics import gather_statistics
from bowcli.report import Event, Report
from bowcli.runtime.resources import Runtime


def vectorize(
    source: Source, recipe: Recipe, runtime: Runtime, report: Report, *, keeps_rows: bool = True
) -> Matrix:
    """Text gives counts, and a saved matrix keeps its kind."""
    if not isinstance(source, MatrixFile):
        return count(source, recipe, runtime, report, keeps_rows=keeps_rows)
    matrix = source.matrix(runtime.budget.threads if source.values > WORTH_THREADS else 1)
    report.facts["input"] = f"{source.name}, as a matrix of {matrix.kind}"
    report.tally.add(Event.DOCUMENT, source.rows)
    return realign(matrix, source.name, recipe, runtime, report.tally)


def list_terms(source: Source, recipe: Recipe, runtime: Runtime, report: Report) -> Matrix:
    """A matrix whose vocabulary has this source's own statistics. Its rows may be left out."""
    matrix = vectorize(source, recipe, runtime, report, keeps_rows=False)
    if matrix.vocabulary.hashing or not matrix.has_terms:
        raise DataError(
            "Hashed columns, topics and similarity scores have no terms to list.\nGive the text."
        )
    if matrix.columns_from != "corpus":
        require_counts(matrix, source.name, "a vocabulary", or_binary=False)
        matrix = gather_statistics(matrix, runtime, report)
        matrix.vocabulary = replace(matrix.vocabulary, pruned=True, limits=None)
    return matrix


def top_terms(vocabulary: Vocabulary, number: int) -> Vocabulary:
    chosen = largest(vocabulary.count, number)
    return replace(
        vocabulary,
        terms=vocabulary.terms[chosen],
        document_frequency=vocabulary.document_frequency[chosen],
        count=vocabulary.count[chosen],
        pruned=True,
    )
