"""A task is the pieces that one worker reads and counts in one go."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import Struct

from bowcli.arrays.shelf import Shelf
from bowcli.corpus.keeping import Packed
from bowcli.corpus.reading import Corpus, Crew, Piece, Reading, batches, unbundled
from bowcli.counting.engine import Engine, Scanned
from bowcli.counting.merge import BYTES_IN_A_VOCABULARY
from bowcli.model import Batch
from bowcli.operations.recipe import Columns
from bowcli.operations.repeats import Fingerprints
from bowcli.report import Event, Tally
from bowcli.runtime.budget import Plan
from bowcli.runtime.meter import Meter
from bowcli.runtime.resources import Runtime
from bowcli.settings.shared import Analysis

type Finish = Callable[[Engine, Iterable[Scanned], Shelf, Tally, Callable[[], None]], Iterator[Any]]
"""What a task makes of its text, once that is scanned."""


class Task(Struct):
    pieces: list[Piece]
    size: int
    is_worth_workers: bool
    needs_all_memory: bool


class Result(Struct):
    parts: list[Any]  # what `finish` gave
    tally: Tally
    ids: list[Fingerprints]
    kept: list[Packed]
    size: int


class Counting(Struct):
    """What every task of a corpus shares."""

    engine: Engine
    reading: Reading
    meter: Meter  # a batch adds its size in thirds: when it is read, and at two later steps
    finish: Finish = Engine.parts

    def __call__(self, task: Task, shelf: Shelf) -> Result:
        tally, kept = Tally(), []
        ids: list[Fingerprints] = []
        read_size = read_batches = 0

        def pieces() -> Iterator[Piece]:
            nonlocal read_size
            for piece in unbundled(task.pieces, self.reading):
                yield piece
                size = min(piece.size, task.size - read_size)  # a bundle's size may be a guess
                read_size += size
                self.meter.add(size // 3)

        def advance() -> None:
            self.meter.add(read_size // 3 // max(read_batches, 1))

        def read() -> Iterator[Batch]:
            nonlocal read_batches
            for batch in batches(pieces(), self.reading):
                read_batches += 1
                tally.absorb(batch.tally)
                tally.add(Event.DOCUMENT, len(batch.texts))
                if batch.ids and self.reading.checks_ids:
                    ids.append(Fingerprints.of(batch.ids, shelf))
                if batch.texts and self.reading.keeping:
                    kept.append(self.reading.keeping.pack(batch, shelf))
                if batch.texts:
                    yield batch

        scanned = self.engine.scan(read(), tally)
        parts = list(self.finish(self.engine, scanned, shelf, tally, advance))
        return Result(parts, tally, ids, kept, task.size)


def plan_for(corpus: Corpus, analysis: Analysis, columns: Columns | None, runtime: Runtime) -> Plan:
    """Plans the count, and gives the corpus's reading the plan's limits."""
    given = 0  # the memory of a given vocabulary, with the index of its terms
    if columns and not columns.vocabulary.hashing:
        vocabulary = columns.vocabulary
        given = 2 * (len(vocabulary.terms.buffer) + vocabulary.width * BYTES_IN_A_VOCABULARY)
    plan, reading = Plan(runtime.budget, analysis, given), corpus.reading
    reading.batch_bytes, reading.affordable = plan.batch_bytes, plan.largest_document
    reading.is_local = runtime.scheduler is None
    return plan


def tasks_of(corpus: Corpus, plan: Plan, runtime: Runtime) -> tuple[Iterator[Task], int]:
    """The corpus's tasks, and how many can run at once."""
    executor = runtime.executor
    useful = corpus.size // (2 * executor.smallest_task) + 1 if corpus.size else plan.workers
    workers = executor.workers(min(plan.workers, useful))
    share = min((corpus.size or 0) // workers + 1, 4 * plan.task_bytes)
    task_bytes = _task_bytes(corpus.size, 0, plan, workers, executor.smallest_task)
    crew = Crew(workers, share, task_bytes, plan.large_piece)
    if runtime.scheduler:
        crew.elsewhere = lambda errands: executor.fetch(map(executor.submit, errands))
    return _tasks(corpus, crew, plan, executor.smallest_task), workers


def _tasks(corpus: Corpus, crew: Crew, plan: Plan, smallest: int) -> Iterator[Task]:
    """Makes few, large tasks of about one size, since each analyses its distinct words anew."""
    pieces: list[Piece] = []
    size = cargo = done = 0

    def task(*, is_full: bool) -> Task:
        return Task(pieces, size, is_full, max(piece.size for piece in pieces) > plan.large_piece)

    crew.wanted_bytes = min(crew.task_bytes, plan.large_piece // 2)
    for piece in corpus.pieces(crew):
        pieces.append(piece)
        size, cargo = size + piece.size, cargo + piece.cargo
        target = _task_bytes(corpus.size, done, plan, crew.workers, smallest)
        is_full = size >= target or cargo >= plan.parcel_bytes
        if is_full or corpus.is_paused:
            yield task(is_full=is_full)
            done += size
            pieces, size, cargo = [], 0, 0
        crew.wanted_bytes = min(target - size, plan.large_piece // 2)
    if pieces:
        yield task(is_full=False)


def _task_bytes(total: int | None, done: int, plan: Plan, workers: int, smallest: int) -> int:
    """Where the total is unknown, tasks grow with what has been read."""
    if total is None:
        share = done // workers // 2
    else:
        rounds = total // (plan.task_bytes * workers) + 1
        share = total // (rounds * workers) + 1
    return min(max(share, smallest), plan.task_bytes)
