"""A task is the pieces that one worker reads and counts in one go."""

from collections.abc import Iterator

from msgspec import Struct

from bowcli.arrays.shelf import Shelf
from bowcli.corpus.blocks import Lines, Span
from bowcli.corpus.inputs import Inputs
from bowcli.corpus.plain import TextFile
from bowcli.corpus.reading import Piece, Reading, batches
from bowcli.counting.engine import Engine
from bowcli.counting.parts import Part
from bowcli.model import Batch
from bowcli.pipeline.budget import MB, Plan
from bowcli.pipeline.repeats import Fingerprints
from bowcli.report import Event, Tally

SMALLEST_TASK = 3 * MB // 2  # less is counted before a worker has started


class Task(Struct):
    pieces: list[Piece]
    size: int
    is_full: bool  # so more may follow, and workers would pay


class Result(Struct):
    parts: list[Part]
    tally: Tally
    ids: list[Fingerprints]
    size: int
    spill: str  # the file that its shelf wrote, if any


class Work(Struct):
    """What every task of a corpus shares."""

    engine: Engine
    reading: Reading

    def run(self, task: Task, shelf: Shelf) -> Result:
        tally, ids = Tally(), []

        def read() -> Iterator[Batch]:
            for batch in batches(task.pieces, self.reading):
                tally.absorb(batch.tally)
                tally.add(Event.DOCUMENT, len(batch.texts))
                if batch.texts:
                    ids.append(Fingerprints.of(batch.ids, shelf))
                    yield batch

        parts = list(self.engine.parts(read(), shelf, tally))
        return Result(parts, tally, ids, task.size, shelf.path)


def tasks_of(inputs: Inputs, plan: Plan, workers: int) -> Iterator[Task]:
    """Few and large, since each repeats the work on its distinct words, and if possible equal."""
    pieces: list[Piece] = []
    size = carried = done = 0
    for piece in inputs.pieces():
        pieces.append(piece)
        size += piece.size
        carried += 0 if _is_read_by_worker(piece) else piece.size
        is_full = size >= _target(inputs.size, done, plan, workers) or carried >= plan.parcel_bytes
        if is_full or inputs.is_paused:
            yield Task(pieces, size, is_full)
            pieces, size, carried, done = [], 0, 0, done + size
    if pieces:
        yield Task(pieces, size, False)


def _target(total: int | None, done: int, plan: Plan, workers: int) -> int:
    if total is None:
        return min(max(done // workers // 2, SMALLEST_TASK), plan.task_bytes)
    rounds = total // (plan.task_bytes * workers) + 1
    return min(max(total // (rounds * workers) + 1, SMALLEST_TASK), plan.task_bytes)


def _is_read_by_worker(piece: Piece) -> bool:
    return isinstance(piece, TextFile) or (
        isinstance(piece, Lines) and isinstance(piece.content, Span)
    )
