"""Counts text, in the columns of its own terms or in fixed ones."""

from collections.abc import Iterator
from typing import Any

from bowcli.arrays.strings import Strings
from bowcli.arrays.threads import Lazy
from bowcli.corpus.reading import Corpus
from bowcli.counting.engine import Engine
from bowcli.counting.merge import Merge, assemble, with_totals
from bowcli.counting.parts import Part
from bowcli.counting.pruning import limits_for
from bowcli.counting.screen import screen_bits
from bowcli.errors import DataError
from bowcli.model import Limits, Matrix, Rows, StoredRows, Vocabulary
from bowcli.operations.recipe import Columns, Recipe
from bowcli.operations.repeats import Repeats
from bowcli.operations.tasks import Counting, Finish, plan_for, tasks_of
from bowcli.report import DROPPED_WORDS, PRUNED_TERMS, Event, Report, Tally, plural
from bowcli.runtime.budget import LARGEST_STREAMED_TASK, Plan
from bowcli.runtime.meter import Meter
from bowcli.runtime.resources import Runtime
from bowcli.settings.shared import Analysis
lazy from bowcli.operations.screening import count_screened
lazy from bowcli.operations.spreading import count_on_workers

WORTH_THREADS = 200_000  # terms counted


def count(
    corpus: Corpus, recipe: Recipe, runtime: Runtime, report: Report, *, keeps_rows: bool = True
) -> Matrix:
    """In fixed columns, nothing is read until the rows are asked for."""
    if runtime.leaves_rows_to_workers:
        return count_on_workers(corpus, recipe, runtime, report)
    if recipe.columns:
        return _count_in(corpus, recipe.columns, runtime, report)
    bits = screen_bits(corpus.size or 0, recipe.analysis, recipe.pruning, runtime.budget.free)
    if bits and not runtime.scheduler:
        return count_screened(corpus, recipe, bits, runtime, report, keeps_rows=keeps_rows)
    parts = list(count_parts(corpus, recipe.analysis, runtime, report, keeps_rows=keeps_rows))
    return prune_parts(parts, Vocabulary(analysis=recipe.analysis), recipe, runtime, report.tally)


def cut(
    corpus: Corpus, analysis: Analysis, runtime: Runtime, report: Report
) -> Iterator[tuple[Rows, Strings]]:
    """Blocks of documents, each with all its documents' terms in order."""
    for part in count_parts(corpus, analysis, runtime, report, ordered=True, is_streamed=True):
        yield from part.spelled_rows()


def count_parts(
    corpus: Corpus,
    analysis: Analysis,
    runtime: Runtime,
    report: Report,
    columns: Columns | None = None,
    *,
    keeps_rows: bool = True,
    ordered: bool = False,
    is_streamed: bool = False,
) -> Iterator[Part]:
    """With `is_streamed`, each part is gone once the next is asked for."""
    plan = plan_for(corpus, analysis, columns, runtime)
    if is_streamed:
        plan.task_bytes = min(plan.task_bytes, LARGEST_STREAMED_TASK)
    engine = Engine(analysis, plan.room, columns.fixed if columns else None, ordered, keeps_rows)
    return read_through(
        corpus, plan, engine, Engine.parts, runtime, report, is_streamed=is_streamed
    )


def read_through(
    corpus: Corpus,
    plan: Plan,
    engine: Engine,
    finish: Finish,
    runtime: Runtime,
    report: Report,
    *,
    is_streamed: bool = False,
) -> Iterator[Any]:
    """All that `finish` makes of the corpus, in order."""
    meter = Meter()
    runtime.progress("Counting", meter.read, corpus.size)
    tasks, workers = tasks_of(corpus, plan, runtime)
    run = runtime.stream if is_streamed else runtime.map
    repeats, done = Repeats(report.tally, runtime.budget.free), 0
    for result in run(Counting(engine, corpus.reading, meter, finish), tasks, workers):
        report.tally.absorb(result.tally)
        repeats.check(result.ids)
        while corpus.kept is not None and result.kept:
            corpus.kept.add(result.kept.pop(0))
        done += result.size
        meter.reach(done)
        yield from result.parts
    corpus.finish(report)


def _count_in(corpus: Corpus, columns: Columns, runtime: Runtime, report: Report) -> Matrix:
    vocabulary, tally = columns.vocabulary, report.tally

    def blocks() -> Iterator[Rows]:
        is_streamed = runtime.streams_rows
        parts = count_parts(
            corpus, vocabulary.analysis, runtime, report, columns, is_streamed=is_streamed
        )
        if not is_streamed:  # the workers give up their memory before the rows are loaded
            parts = iter(list(parts))
        for part in parts:
            yield from map(StoredRows.load, part.blocks)
        require_terms_for(columns, tally)

    # Threads would fetch rows ahead, and so hold back those of a pipe that has fallen silent.
    threads = runtime.budget.threads if (corpus.size or 0) > 8 * WORTH_THREADS else 1
    return Matrix(
        blocks=Lazy(blocks(), threads), vocabulary=vocabulary, columns_from=columns.columns_from
    )


def merge_parts(
    parts: list[Part],
    blank: Vocabulary,
    limits: Limits,
    runtime: Runtime,
    tally: Tally,
    *,
    by_frequency: bool = False,
) -> Matrix:
    words = sum(part.words for part in parts)
    threads = runtime.budget.threads if words > WORTH_THREADS else 1
    memory = runtime.budget.free * 3 // 4
    merge = Merge(parts, runtime.shelf, memory, threads)
    runtime.progress("Merging", 0, None)
    pieces = merge.terms(limits, by_frequency=by_frequency)
    tally.absorb(merge.tally)
    documents = sum(part.documents for part in parts)
    blank = with_totals(blank, documents, words, limits, merge.tally)
    width, text_size = sum(map(len, pieces)), sum(len(piece.text) for piece in pieces)
    vocabulary = assemble(blank, pieces, width, text_size, memory)
    return Matrix(blocks=merge.blocks(), vocabulary=vocabulary)


def prune_parts(
    parts: list[Part], blank: Vocabulary, recipe: Recipe, runtime: Runtime, tally: Tally
) -> Matrix:
    limits = limits_for(recipe.pruning, sum(part.documents for part in parts), blank.analysis)
    matrix = merge_parts(
        parts, blank, limits, runtime, tally, by_frequency=recipe.ranks_by_documents
    )
    require_terms(matrix.vocabulary, recipe, tally)
    return matrix


def require_terms(vocabulary: Vocabulary, recipe: Recipe, tally: Tally) -> None:
    if not vocabulary.width and (recipe.needs_terms or not tally[Event.WORD]):
        raise _nothing_left(tally, vocabulary.analysis)


def require_terms_for(columns: Columns, tally: Tally) -> None:
    if columns.columns_from == "corpus" and tally[Event.WORD] and not tally[Event.TERM]:
        raise _nothing_left(tally, columns.vocabulary.analysis)


def _nothing_left(tally: Tally, analysis: Analysis) -> DataError:
    documents = plural(tally[Event.DOCUMENT], Event.DOCUMENT)
    words, dropped = plural(tally[Event.WORD], Event.WORD), tally.describe(DROPPED_WORDS)
    if removed := tally.describe(PRUNED_TERMS):
        cause = f"pruning removed all that the {documents} had: {removed}"
        cure = "Relax --min-df or --max-df."
    elif not tally[Event.WORD]:
        cause, cure = f"there is no word in {documents}", "Check the input."
        if analysis.token_pattern or analysis.compat:
            cure = "Check the input, and the word rule of --token-pattern or --compat."
        elif tally.fields:
            cure = "Check the input and --text-field."
    elif sum(tally[event] for event in DROPPED_WORDS) >= tally[Event.WORD]:
        cause, cure = f"all {words} were dropped: {dropped}", "Relax --stop-words or that option."
    else:
        cause = f"{documents} with {words} gave no run of {analysis.ngrams[0]} for --ngrams"
        if dropped:
            cause += f" after dropping {dropped}"
        cure = "Lower --ngrams."
    return DataError(f"No terms are left: {cause}.\n{cure}")
