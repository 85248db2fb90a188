"""Counts a corpus on a cluster, and leaves each task's rows on the worker that counted them."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter

from msgspec import Struct

from bowcli.arrays.shelf import in_memory
from bowcli.arrays.strings import Strings
from bowcli.corpus.reading import Corpus
from bowcli.counting.columns import FixedColumns
from bowcli.counting.engine import Engine
from bowcli.counting.merge import assemble, has_pruned, in_new_columns, with_totals
from bowcli.counting.parts import Terms
from bowcli.counting.pruning import limits_for
from bowcli.model import Matrix, Rows, Vocabulary
from bowcli.operations.count import require_terms, require_terms_for
from bowcli.operations.recipe import Recipe
from bowcli.operations.repeats import Repeats
from bowcli.operations.shuffle import Sample, merge_on_workers, sample_of
from bowcli.operations.tasks import Counting, Result, Task, plan_for, tasks_of
from bowcli.report import Event, Report, Tally
from bowcli.runtime.executors import Kept, made_ahead
from bowcli.runtime.meter import Meter
from bowcli.runtime.resources import Runtime
from bowcli.runtime.spread import Spread


class _Outline(Struct):
    """All that this process learns of a task's result."""

    tally: Tally
    size: int
    words: int
    sample: Sample


def count_on_workers(corpus: Corpus, recipe: Recipe, runtime: Runtime, report: Report) -> Matrix:
    executor, columns = runtime.executor, recipe.columns
    results, outlines = _count(corpus, recipe, runtime, report)
    _check_ids(results, outlines, runtime, report.tally)
    corpus.finish(report)
    if columns:
        require_terms_for(columns, report.tally)
        blocks = Spread(executor, results, _rows_as_they_are)
        return Matrix(
            blocks=blocks, vocabulary=columns.vocabulary, columns_from=columns.columns_from
        )

    runtime.progress("Merging", 0, None)
    documents = sum(outline.tally[Event.DOCUMENT] for outline in outlines)
    limits, tally = limits_for(recipe.pruning, documents, recipe.analysis), Tally()
    terms = [executor.submit(_terms_of, result) for result in results]
    samples = [outline.sample for outline in outlines]
    merged = merge_on_workers(terms, samples, limits, recipe.ranks_by_documents, executor, tally)
    report.tally.absorb(tally)
    words = sum(outline.words for outline in outlines)
    blank = with_totals(Vocabulary(analysis=recipe.analysis), documents, words, limits, tally)
    vocabulary = assemble(blank, *merged, runtime.budget.free * 3 // 4)
    require_terms(vocabulary, recipe, report.tally)
    rows = partial(_rows_in, FixedColumns(vocabulary.terms, None), has_pruned(tally))
    return Matrix(blocks=Spread(executor, results, rows), vocabulary=vocabulary)


def _count(
    corpus: Corpus, recipe: Recipe, runtime: Runtime, report: Report
) -> tuple[list[Kept], list[_Outline]]:
    executor, columns = runtime.executor, recipe.columns
    analysis = columns.vocabulary.analysis if columns else recipe.analysis
    plan = plan_for(corpus, analysis, columns, runtime)
    engine = Engine(analysis, plan.room, columns.fixed if columns else None)
    counting = executor.share(Counting(engine, corpus.reading, Meter()))

    def submit(task: Task) -> tuple[Kept, Kept]:
        result = executor.submit(partial(_count_task, task), counting)
        return result, executor.submit(_outline_of, result)

    tasks, workers = tasks_of(corpus, plan, runtime)
    results, outlines, done = [], [], 0
    runtime.progress("Counting", done, corpus.size)
    for result, wanted in made_ahead(map(submit, tasks), 2 * workers):
        (outline,) = executor.fetch([wanted])
        report.tally.absorb(outline.tally)
        done += outline.size
        runtime.progress("Counting", done, corpus.size)
        if outline.tally[Event.DOCUMENT]:
            results.append(result)
            outlines.append(outline)
    return results, outlines


def _check_ids(
    results: Sequence[Kept], outlines: Sequence[_Outline], runtime: Runtime, tally: Tally
) -> None:
    executor, repeats = runtime.executor, Repeats(Tally(), runtime.budget.free)
    remembered, seen, found = executor.share(repeats), 0, []
    for result, outline in zip(results, outlines, strict=True):
        checked = executor.submit(_check_result, remembered, result)
        found.append(executor.submit(attrgetter("tally"), checked))
        if seen < repeats.most:
            remembered = checked
        seen += outline.tally[Event.DOCUMENT]
    for own in executor.fetch(found):
        named = tally.examples.get(Event.REPEATED_ID, [])
        fresh = (id for id in own.examples.get(Event.REPEATED_ID, []) if id not in named)
        tally.add(Event.REPEATED_ID, own[Event.REPEATED_ID], *fresh)


def _count_task(task: Task, counting: Counting) -> Result:
    return counting(task, in_memory())


def _outline_of(result: Result) -> _Outline:
    words = sum(part.words for part in result.parts)
    return _Outline(result.tally, result.size, words, sample_of(_terms_of(result)))


def _check_result(repeats: Repeats, result: Result) -> Repeats:
    return repeats.after(result.ids)


def _terms_of(result: Result) -> list[Terms]:
    return [part.terms.whole() for part in result.parts if part.terms]


def _rows_as_they_are(result: Result) -> Iterator[Rows]:
    return (block.load() for part in result.parts for block in part.blocks)


def _rows_in(columns: FixedColumns, is_pruned: bool, result: Result) -> Iterator[Rows]:
    for part in result.parts:
        assert part.terms is not None
        places = columns.place(Strings.split(part.terms.text.read())).columns
        yield from (in_new_columns(block, places, is_pruned=is_pruned) for block in part.blocks)
