"""Counts a corpus's tasks wherever they run best: here, in worker processes or on a cluster."""

import os
from collections.abc import Iterator
from itertools import chain

from bowcli.arrays.shelf import Shelf
from bowcli.corpus.inputs import Inputs
from bowcli.counting.engine import Engine
from bowcli.counting.parts import Part
from bowcli.errors import DataError
from bowcli.pipeline.budget import LARGEST_STREAMED_TASK, MB, Plan
from bowcli.pipeline.job import Job
from bowcli.pipeline.repeats import Repeats
from bowcli.pipeline.tasks import SMALLEST_TASK, Result, Work, tasks_of
from bowcli.report import PASSED_OVER, Event, Tally
from bowcli.settings.options import flag
from bowcli.settings.shared import Run


def parts_of(
    job: Job, inputs: Inputs, engine: Engine, plan: Plan, tally: Tally, *, is_streamed: bool
) -> Iterator[Part]:
    """The corpus's parts in order. A streamed part is gone once the next is asked for."""
    if is_streamed:  # rows are shelved while the workers still hold their memory
        plan.task_bytes = min(plan.task_bytes, LARGEST_STREAMED_TASK)
        job.shelf = Shelf(min(job.budget.shelf, MB), job.new_path)
    repeats, done = Repeats(tally, job.budget.free), 0
    job.progress("Counting", 0, inputs.size)
    for result in _results(job, inputs, Work(engine, inputs.reading), plan, is_streamed):
        tally.absorb(result.tally)
        repeats.check(result.ids)
        job.progress("Counting", done := done + result.size, inputs.size)
        yield from result.parts
        if is_streamed and result.spill:
            os.unlink(result.spill)
    _check_corpus(job, inputs, tally)


def _results(
    job: Job, inputs: Inputs, work: Work, plan: Plan, is_streamed: bool
) -> Iterator[Result]:
    def shelf() -> Shelf:
        return Shelf(job.budget.shelf, job.new_path) if is_streamed else job.shelf

    if address := job.settings[Run].scheduler:
        from bowcli.pipeline.cluster import Cluster

        cluster = Cluster(job, address)
        for result in cluster.results(work, tasks_of(inputs, plan, cluster.workers)):
            result = (own := shelf()).adopt(result)
            result.spill = own.path
            yield result
        return
    tasks = tasks_of(inputs, plan, plan.workers)
    for task in tasks:
        if task.is_full and plan.workers > 1:
            from bowcli.pipeline.pool import in_workers

            most = inputs.size // SMALLEST_TASK + 1 if inputs.size else plan.workers
            yield from in_workers(job, work, plan, min(plan.workers, most), chain([task], tasks))
            return
        yield work.run(task, shelf())


def _check_corpus(job: Job, inputs: Inputs, tally: Tally) -> None:
    if not tally[Event.DOCUMENT]:
        others = tally.describe([*PASSED_OVER, Event.SKIPPED])
        examples = "".join(f"\n{example}" for example in tally.examples.get(Event.SKIPPED, [])[:3])
        raise DataError(
            f"{inputs.name}: no documents{f', only {others}' if others else ''}.{examples}"
        )
    if not job.has_second_input:
        check_fields(job, tally)


def check_fields(job: Job, tally: Tally) -> None:
    given = job.settings.given
    if "text_field" in job.settings.flags and not tally.fields and not job.has_second_input:
        raise DataError(
            "--text-field names a field, but the input was read as plain text.\n"
            "Give its --input-format, such as csv."
        )
    for option in ("id_field", "label_field"):
        if option in given and given[option] not in tally.fields:
            raise DataError(f"No record has a value for '{given[option]}'.\nCheck {flag(option)}.")
    if tally.fields and (unused := set(given.get("text_field", ())) - tally.fields):
        job.report.notes.append(f"Text fields that no record has: {', '.join(sorted(unused))}")
