"""A source's counts, in its own columns, pruned, or in fixed ones."""

from collections.abc import Iterable, Iterator

import numpy as np
from msgspec.structs import replace

from bowcli.arrays.strings import Strings
from bowcli.arrays.tables import MISSING, StringIndex
from bowcli.arrays.threads import Lazy
from bowcli.corpus.inputs import Inputs
from bowcli.counting.columns import FixedColumns
from bowcli.counting.engine import Engine
from bowcli.counting.merge import BYTES_IN_A_VOCABULARY, Merge, as_part
from bowcli.counting.parts import Part, Statistics
from bowcli.counting.pruning import limits_for, within
from bowcli.errors import DataError, UsageError
from bowcli.formats.npz_reader import MatrixFile
from bowcli.model import Limits, Matrix, Rows, StoredRows, Vocabulary
from bowcli.pipeline.analysis import describe_option, first_difference, resolve_analysis
from bowcli.pipeline.budget import Plan
from bowcli.pipeline.job import Job
from bowcli.pipeline.mapping import parts_of
from bowcli.pipeline.sources import Columns, Source, given_columns
from bowcli.report import DROPPED_WORDS, PRUNED_TERMS, Event, Tally, counted
from bowcli.settings.options import spelled
from bowcli.settings.shared import Analysis, Pruning

WORTH_THREADS = 200_000  # terms counted
KINDS = {"weights": "weights", "scores": "similarity scores", "binary": "only presence"}


def matrix_of(job: Job, source: Source, *, keeps_rows: bool = True) -> Matrix:
    """As --vocab and the pruning options ask. A saved matrix keeps its kind."""
    columns = given_columns(job, source)
    if isinstance(source, MatrixFile):
        return reshaped(job, saved_matrix(job, source), source.name, columns)
    if columns:
        return counted_in(job, source, columns, job.report.tally)
    analysis = resolve_analysis(job)
    return counted_freely(job, source, analysis, job.settings[Pruning], keeps_rows=keeps_rows)


def saved_matrix(job: Job, file: MatrixFile) -> Matrix:
    resolve_analysis(job, file.vocabulary.analysis, file.name)
    matrix = file.matrix(job.budget.threads if file.values > WORTH_THREADS else 1)
    job.report.facts.setdefault("input", f"{file.name}, as a matrix of {matrix.kind}")
    job.report.tally.add(Event.DOCUMENT, file.rows)
    return matrix


def require_counts(matrix: Matrix, name: str, purpose: str, *, or_binary: bool = True) -> None:
    if matrix.kind != "counts" and not (or_binary and matrix.kind == "binary"):
        raise DataError(
            f"{name} holds {KINDS[matrix.kind]}, and {purpose} needs counts.\n"
            "Give the text, or a matrix from bowcli vectorize or hash without --norm."
        )


def require_same_analysis(one: Vocabulary, name: str, other: Vocabulary, other_name: str) -> None:
    if option := first_difference(one.analysis, other.analysis):
        raise DataError(
            f"{name} was made with {describe_option(one.analysis, option)}, and {other_name} with "
            f"{describe_option(other.analysis, option)}.\nMake both with the same settings."
        )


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


def counted_in(job: Job, inputs: Inputs, columns: Columns, tally: Tally) -> Matrix:
    """Text, in fixed columns. Its rows stream: nothing is read until they are asked for."""
    vocabulary = columns.vocabulary

    def blocks() -> Iterator[Rows]:
        for part in text_parts(job, inputs, vocabulary.analysis, tally, vocabulary):
            yield from map(StoredRows.load, part.blocks)
        if columns.origin == "corpus" and tally[Event.WORD] and not tally[Event.TERM]:
            raise nothing_left(tally, vocabulary.analysis)

    # Threads would fetch rows ahead, and so hold back those of a pipe that has fallen silent.
    threads = job.budget.threads if (inputs.size or 0) > 8 * WORTH_THREADS else 1
    return Matrix(blocks=Lazy(blocks(), threads), vocabulary=vocabulary, origin=columns.origin)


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
    if not matrix.vocabulary.width:
        raise nothing_left(job.report.tally, blank.analysis)
    return matrix


def nothing_left(tally: Tally, analysis: Analysis) -> DataError:
    documents = counted(tally[Event.DOCUMENT], Event.DOCUMENT)
    words, dropped = counted(tally[Event.WORD], Event.WORD), tally.describe(DROPPED_WORDS)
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


def reshaped(job: Job, matrix: Matrix, name: str, columns: Columns | None) -> Matrix:
    """A finished matrix in the given columns, or pruned, if the options ask for that."""
    if matrix.kind == "scores":
        return matrix
    return moved(matrix, name, columns) if columns else _pruned_again(job, matrix, name)


def moved(matrix: Matrix, name: str, columns: Columns) -> Matrix:
    own, target = matrix.vocabulary, columns.vocabulary
    require_same_analysis(own, name, target, columns.name)
    if own.same_columns(target):
        if matrix.kind == "weights" and not np.array_equal(own.count, target.count):
            require_counts(matrix, name, f"taking the idf of {columns.name}")
        return replace(matrix, vocabulary=target, origin=columns.origin)
    require_counts(matrix, name, "a change of columns", or_binary=target.hashing is None)
    is_partial = own.pruned or matrix.origin != "corpus"
    if own.hashing or (
        is_partial
        and (target.hashing or np.any(StringIndex(own.terms).find(target.terms) == MISSING))
    ):
        lack = "is hashed another way" if own.hashing else "was pruned, or made with --vocab"
        raise DataError(
            f"{name} {lack}, so it cannot fill the columns of {columns.name}.\nGive the text."
        )
    placement = FixedColumns(target.terms, target.hashing).place(own.terms)
    blocks = matrix.blocks.map(placement.move)
    return replace(matrix, blocks=blocks, vocabulary=target, origin=columns.origin)


def _pruned_again(job: Job, matrix: Matrix, name: str) -> Matrix:
    vocabulary, given = matrix.vocabulary, job.settings.given_for(Pruning)
    if vocabulary.hashing or matrix.origin != "corpus":
        if flags := job.settings.flags_for(Pruning):
            raise UsageError(f"{name} has fixed columns, which {flags[0]} cannot change.")
        return matrix
    if not given:
        return matrix
    limits = limits_for(job.settings[Pruning], vocabulary.documents, vocabulary.analysis)
    if vocabulary.limits:
        _refuse_looser(limits, vocabulary.limits, given, name)
    is_within = within(limits, vocabulary.document_frequency, Tally()).all()
    if is_within and vocabulary.width <= (limits.max_features or vocabulary.width):
        return matrix
    require_counts(matrix, name, "pruning")
    part = as_part(vocabulary, shelved(job, matrix), job.shelf)
    return replace(pruned(job, [part], vocabulary, job.settings[Pruning]), kind=matrix.kind)


def _refuse_looser(limits: Limits, earlier: Limits, given: Iterable[str], name: str) -> None:
    is_looser = {
        "min_df": limits.min_df < earlier.min_df,
        "max_df": limits.max_df > earlier.max_df,
        "max_features": (limits.max_features or 0) > (earlier.max_features or np.inf),
    }
    for option in given:
        if is_looser[option]:
            raise UsageError(
                f"{name} was pruned with {spelled(option, getattr(earlier, option))}, and those "
                "terms are gone.\nGive the text, or leave the option out."
            )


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
    if matrix.origin == "list":
        if unseen := vocabulary.terms[statistics.frequency == 0][:10].tolist():
            number = counted(int(np.count_nonzero(statistics.frequency == 0)), "listed term|s")
            job.report.notes.append(f"{number} in no document: {', '.join(unseen)}")
    again = Lazy(blocks, job.budget.threads if len(blocks) > 2 else 1, StoredRows.load)
    return replace(matrix, blocks=again, vocabulary=statistics.fill(vocabulary))
