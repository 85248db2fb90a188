"""Runs tasks in worker processes, which leave their parts in temporary files."""

import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from queue import Queue
from threading import Thread
from typing import TypeVar

from bowcli.arrays.shelf import Shelf
from bowcli.arrays.threads import in_background
from bowcli.errors import DataError
from bowcli.pipeline.budget import Plan
from bowcli.pipeline.job import Job
from bowcli.pipeline.tasks import Result, Task, Work

T = TypeVar("T")

_work: Work  # in a worker


def in_workers(
    job: Job, work: Work, plan: Plan, workers: int, tasks: Iterator[Task]
) -> Iterator[Result]:
    # Forking spares each worker the imports, a third of the time of a middling run.
    method = multiprocessing.get_start_method(allow_none=True)
    context = multiprocessing.get_context(
        method or ("fork" if sys.platform == "linux" else "spawn")
    )
    pool = ProcessPoolExecutor(workers, context, _start_worker, (work,))
    job.cleanup.callback(_stop_workers, pool)
    running: list[Future[Result]] = []

    def submit(task: Task) -> Future[Result]:
        is_large = max(piece.size for piece in task.pieces) > plan.large_piece
        if is_large:  # it needs the memory of all workers
            wait(running)
        path = job.new_path()
        # A file is quicker than the pool's pipe, and cannot block when a worker dies.
        Shelf(0, lambda: path).put(pickle.dumps(task))
        future = pool.submit(_run, path)
        running[:] = [other for other in running if not other.done()] + [future]
        if is_large:
            wait(running)
        return future

    try:
        pool.submit(int)  # forks now, before there is another busy thread
        yield from (future.result() for future in submitted(submit, tasks, workers))
    except BrokenProcessPool as error:
        raise DataError(
            "A worker process was killed, perhaps for lack of memory.\n"
            "Set a lower --memory, or fewer --jobs."
        ) from error
    job.cleanup.callback(in_background(pool.shutdown, workers))


def submitted(submit: Callable[[Task], T], tasks: Iterator[Task], ahead: int) -> Iterator[T]:
    """Reads and submits on a thread of its own, so that a silent pipe holds back no result."""
    queue: Queue[T | BaseException | None] = Queue(ahead)

    def feed() -> None:
        try:
            for task in tasks:
                queue.put(submit(task))
            queue.put(None)
        except BaseException as error:
            queue.put(error)

    Thread(target=feed, daemon=True).start()
    while (item := queue.get()) is not None:
        if isinstance(item, BaseException):
            raise item
        yield item


def _start_worker(work: Work) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C, and stops its workers
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
    Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(path: str) -> Result:
    """The file holds the task, and then its parts."""
    with open(path, "r+b") as file:
        task = pickle.load(file)
        file.truncate(0)
    return _work.run(task, Shelf(0, lambda: path))


def _stop_workers(pool: ProcessPoolExecutor) -> None:
    for worker in multiprocessing.active_children():
        worker.kill()
    pool.shutdown()
