"""Counts n-grams in two passes, so that the second can skip those that pruning would remove."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.segments import Array
from bowcli.arrays.shelf import Shelf, Stored
from bowcli.arrays.strings import Strings
from bowcli.corpus.reading import Corpus
from bowcli.counting.engine import Engine, Scanned
from bowcli.counting.ngrams import ngram_starts
from bowcli.counting.parts import Part
from bowcli.counting.pruning import limits_for
from bowcli.counting.screen import Sketch, filled_slots, slots_of, unit_hashes
from bowcli.counting.streams import Stream
from bowcli.model import Matrix, Rows, StoredRows, Vocabulary
from bowcli.operations.count import prune_parts, read_through
from bowcli.operations.recipe import Recipe
from bowcli.operations.tasks import plan_for
from bowcli.report import PRUNED_TERMS, Event, Report, Tally
from bowcli.runtime.resources import Runtime
from bowcli.settings.shared import Analysis

# Workers sort their slots, which spares the one process that adds them all up.
ENOUGH_SLOTS = 1 << 21  # for one sort
ROOM_A_SLOT = 100  # bytes; sorting needs a third of that, and the scan keeps the rest
_NOTHING = np.zeros(0, np.uint8)


class _Surveyed(Struct):
    """Some scanned text, as a task for the second pass."""

    units: Stored
    streams: list[StoredRows]  # whose columns are the units in order
    slots: list[tuple[Stored, Stored]]  # those that its n-grams fill, and how often
    is_worth_workers: bool = True
    needs_all_memory: bool = False

    def add_slots(self, slots: list[Array], shelf: Shelf) -> None:
        filled, counts = filled_slots(np.concatenate(slots))
        self.slots.append((shelf.put(filled), shelf.put(counts)))


def count_screened(
    corpus: Corpus, recipe: Recipe, bits: int, runtime: Runtime, report: Report, *, keeps_rows: bool
) -> Matrix:
    analysis, tally = recipe.analysis, report.tally
    plan = plan_for(corpus, analysis, None, runtime)
    engine = Engine(analysis, plan.room, keeps_rows=keeps_rows)
    sketch, tasks = Sketch(bits), []
    for task in read_through(corpus, plan, engine, partial(_survey, bits), runtime, report):
        while task.slots:
            slots, counts = task.slots.pop()
            sketch.add(slots.read(), counts.read())
        longest = max(int(block.sizes.read().max()) for block in task.streams)
        tasks.append(replace(task, needs_all_memory=longest * 8 > plan.large_piece))
    limits = limits_for(recipe.pruning, tally[Event.DOCUMENT], analysis)
    screen = sketch.screen(limits.min_df)
    ngrams = sketch.distinct()
    del sketch

    parts = []
    work = partial(_count, replace(engine, screen=screen))
    runtime.progress("Counting n-grams", 0, len(tasks))
    for done, (own, found) in enumerate(runtime.map(work, iter(tasks), plan.workers), 1):
        runtime.progress("Counting n-grams", done, len(tasks))
        parts += own
        tally.absorb(found)
    spelled = sum(int(p.terms.count.read().sum()) for p in parts if p.terms)
    is_screened = spelled < tally[Event.TERM]
    blank = Vocabulary(analysis=analysis)
    if is_screened:  # so that the vocabulary records its limits even if the merge drops nothing
        tally.add(Event.RARE, 1)
        blank = replace(blank, pruned=True, limits=limits)
    matrix = prune_parts(parts, blank, recipe, runtime, tally)
    if is_screened:
        _estimate_rare(tally, ngrams, matrix.vocabulary)
    return matrix


def _estimate_rare(tally: Tally, ngrams: int, vocabulary: Vocabulary) -> None:
    """`ngrams` estimates the distinct n-grams. It leaves out single words, which are far fewer."""
    others = sum(tally[event] for event in PRUNED_TERMS if event != Event.RARE)
    tally.counts[Event.RARE] = max(tally[Event.RARE], ngrams - vocabulary.width - others)
    tally.estimated.add(Event.RARE)


def _survey(
    bits: int,
    engine: Engine,
    scanned: Iterable[Scanned],
    shelf: Shelf,
    tally: Tally,
    advance: Callable[[], None],
) -> Iterator[_Surveyed]:
    enough = min(engine.room // ROOM_A_SLOT, ENOUGH_SLOTS)
    for units, batches in scanned:
        hashes, surveyed = unit_hashes(units), _Surveyed(shelf.put(units.packed()), [], [])
        slots: list[Array] = []
        for documents, stream in batches:
            if sum(map(len, slots)) > enough:
                surveyed.add_slots(slots, shelf)
                slots = []
            slots += _slots_of_ngrams(stream, hashes, engine.analysis, bits)
            rows = Rows(stream.sizes, stream.ids, _NOTHING, _NOTHING, documents)
            surveyed.streams.append(rows.onto(shelf))
            for _ in range(2):  # the progress bar expects two steps for each batch
                advance()
        surveyed.add_slots(slots, shelf)
        yield surveyed


def _slots_of_ngrams(stream: Stream, hashes: Array, analysis: Analysis, bits: int) -> list[Array]:
    shortest, longest = analysis.ngrams
    starts = ngram_starts(stream, longest)
    next(starts)  # single words are not screened
    slots = slots_of(stream.through(hashes).ids, longest, bits)
    found = [own[where] for own, where in zip(slots, starts, strict=True)]
    return found[max(shortest - 2, 0) :]


def _count(engine: Engine, task: _Surveyed, shelf: Shelf) -> tuple[list[Part], Tally]:
    loaded, tally = map(StoredRows.load, task.streams), Tally()
    batches = ((rows.documents, Stream(rows.columns, rows.sizes)) for rows in loaded)
    return list(engine.parts([(Strings.split(task.units.read()), batches)], shelf, tally)), tally
