"""Counts text, in the columns of its own terms or in fixed ones."""

from collections.abc import Iterator

from msgspec.structs import replace

from bowcli.arrays.strings import Strings
from bowcli.arrays.threads import Lazy
from bowcli.corpus.inputs import Inputs
from bowcli.counting.columns import FixedColumns
from bowcli.counting.engine import Engine
from bowcli.counting.merge import BYTES_IN_A_VOCABULARY, Merge
from bowcli.counting.parts import Part, Statistics
from bowcli.counting.pruning import limits_for
from bowcli.errors import DataError
from bowcli.model import Limits, Matrix, Rows, StoredRows, Vocabulary
from bowcli.pipeline.budget import Plan
from bowcli.pipeline.job import Job
from bowcli.pipeline.mapping import parts_of
from bowcli.pipeline.sources import Columns
from bowcli.report import DROPPED_WORDS, PRUNED_TERMS, Event, Tally, plural
from bowcli.settings.shared import Analysis, Pruning

WORTH_THREADS = 200_000  # terms counted


def counted_freely(
    job: Job,
    inputs: Inputs,
    analysis: Analysis,
    pruning: Pruning,
    *,
    keeps_rows: bool = True,
) -> Matrix:
    """Text, in the columns of its own terms."""
    tally = job.report.tally
    parts = list(text_parts(job, inputs, analysis, tally, keeps_rows=keeps_rows))
    return pruned(job, parts, Vocabulary(analysis=analysis, terms=Strings.of([])), pruning)


def text_parts(
    job: Job,
    inputs: Inputs,
    analysis: Analysis,
    tally: Tally,
    fixed: Vocabulary | None = None,
    *,
    keeps_rows: bool = True,
    ordered: bool = False,
) -> Iterator[Part]:
    held = 0 if fixed is None or fixed.hashing else memory_of(fixed) * 2  # and its index
    plan = Plan(job.budget, analysis, held)
    inputs.reading.batch_bytes, inputs.reading.affordable = plan.batch_bytes, plan.largest_document
    columns = FixedColumns(fixed.terms, fixed.hashing) if fixed else None
    engine = Engine(analysis, plan.room, columns, ordered, keeps_rows)
    yield from parts_of(job, inputs, engine, plan, tally, is_streamed=ordered or bool(fixed))
    job.report.facts.setdefault(
        "input" if tally is job.report.tally else "also read", inputs.describe(tally)
    )


def memory_of(vocabulary: Vocabulary) -> int:
    return len(vocabulary.terms.buffer) + vocabulary.width * BYTES_IN_A_VOCABULARY


def counted_in(job: Job, inputs: Inputs, columns: Columns) -> Matrix:
    """Text, in fixed columns. Its rows stream: nothing is read until they are asked for."""
    vocabulary, tally = columns.vocabulary, job.report.tally

    def blocks() -> Iterator[Rows]:
        for part in text_parts(job, inputs, vocabulary.analysis, tally, vocabulary):
            yield from map(StoredRows.load, part.blocks)
        if columns.columns_from == "corpus" and tally[Event.WORD] and not tally[Event.TERM]:
            raise nothing_left(tally, vocabulary.analysis)

    # Threads would fetch rows ahead, and so hold back those of a pipe that has fallen silent.
    threads = job.budget.threads if (inputs.size or 0) > 8 * WORTH_THREADS else 1
    return Matrix(
        blocks=Lazy(blocks(), threads), vocabulary=vocabulary, columns_from=columns.columns_from
    )


def merged(job: Job, parts: list[Part], blank: Vocabulary, limits: Limits, tally: Tally) -> Matrix:
    is_large = sum(part.words for part in parts) > WORTH_THREADS
    merge = Merge(parts, job.shelf, job.budget.free * 3 // 4, job.budget.threads if is_large else 1)
    job.progress("Merging", 0, None)
    # With binary=True, scikit-learn ranks the ones, which is to rank by documents.
    by_frequency = bool(blank.analysis.compat and job.settings.given.get("binary"))
    vocabulary = merge.vocabulary(blank, limits, by_frequency=by_frequency)
    tally.absorb(merge.tally)
    return Matrix(blocks=merge.blocks(), vocabulary=vocabulary)


def pruned(job: Job, parts: list[Part], blank: Vocabulary, pruning: Pruning) -> Matrix:
    limits = limits_for(pruning, sum(part.documents for part in parts), blank.analysis)
    matrix = merged(job, parts, blank, limits, job.report.tally)
    finds_copies = job.settings.given.get("groups") or job.settings.given.get("unique")
    if not matrix.vocabulary.width and not (finds_copies and job.report.tally[Event.WORD]):
        raise nothing_left(job.report.tally, blank.analysis)
    return matrix


def nothing_left(tally: Tally, analysis: Analysis) -> DataError:
    documents = plural(tally[Event.DOCUMENT], Event.DOCUMENT)
    words, dropped = plural(tally[Event.WORD], Event.WORD), tally.describe(DROPPED_WORDS)
    if removed := tally.describe(PRUNED_TERMS):
        cause = f"pruning removed all that the {documents} had: {removed}"
        cure = "Relax --min-df or --max-df."
    elif not tally[Event.WORD]:
        cause, cure = f"there is no word in {documents}", "Check the input and --text-field."
        if analysis.token_pattern or analysis.compat:
            cure = "Check the input, and the word rule of --token-pattern or --compat."
    elif sum(tally[event] for event in DROPPED_WORDS) >= tally[Event.WORD]:
        cause, cure = f"all {words} were dropped: {dropped}", "Relax --stop-words or that option."
    else:
        cause = f"{documents} with {words} gave no run of {analysis.ngrams[0]} for --ngrams"
        cause, cure = cause + (f" after dropping {dropped}" if dropped else ""), "Lower --ngrams."
    return DataError(f"No terms are left: {cause}.\n{cure}")


def shelved(job: Job, matrix: Matrix) -> list[StoredRows]:
    """All the rows, to be read more than once."""
    return list(matrix.blocks.map(lambda rows: rows.onto(job.shelf)))


def with_statistics(job: Job, matrix: Matrix, *, anew: bool = False) -> Matrix:
    """Hashed or listed columns have no statistics until all their rows have been seen."""
    vocabulary = matrix.vocabulary
    if vocabulary.documents and not anew:
        return matrix
    job.budget.require(24 * vocabulary.width, "The idf of so many columns", "Use fewer --features.")
    statistics, blocks = Statistics(vocabulary.width), shelved(job, matrix)
    for rows in map(StoredRows.load, blocks):
        statistics.add(rows)
    if matrix.columns_from == "list" and len(unseen := vocabulary.terms[statistics.frequency == 0]):
        examples = ", ".join(unseen[:10].tolist())
        number = plural(len(unseen), "listed term|s")
        job.report.notes.append(f"{number} in no document: {examples}")
    again = Lazy(blocks, job.budget.threads if len(blocks) > 2 else 1, StoredRows.load)
    return replace(matrix, blocks=again, vocabulary=statistics.fill(vocabulary))


def with_list_statistics(job: Job, matrix: Matrix) -> Matrix:
    """A list's statistics are saved with the result, so gather them while the values are counts."""
    return with_statistics(job, matrix) if matrix.columns_from == "list" else matrix
