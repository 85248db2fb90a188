"""Runs tasks in worker processes, which leave their parts in temporary files."""

import multiprocessing
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from itertools import chain
from threading import Thread
from typing import Any

from bowcli.arrays.shelf import Shelf
from bowcli.errors import DataError
from bowcli.runtime.executors import Done, Task, Work, made_ahead
from bowcli.runtime.folder import TemporaryFolder

_work: Work[Any, Any]  # in a worker


def in_workers[T: Task, R](
    work: Work[T, R], tasks: Iterator[T], workers: int, folder: TemporaryFolder, cleanup: ExitStack
) -> Iterator[Done[R]]:
    # Forking spares each worker the imports, which take a third of a medium-sized run.
    default = "fork" if sys.platform == "linux" else "spawn"
    method = multiprocessing.get_start_method(allow_none=True) or default
    context = multiprocessing.get_context(method)
    pool = ProcessPoolExecutor(workers, context, _start_worker, (work,))
    cleanup.callback(_stop_workers, pool, set(multiprocessing.active_children()))
    running: list[Future[Done[R]]] = []

    def submit(task: T) -> Future[Done[R]]:
        if task.needs_all_memory:
            wait(running)
        path = folder.new_path()
        # A file is quicker than the pool's pipe, and cannot block when a worker dies.
        Shelf(0, lambda: path).put(pickle.dumps(task))
        future = pool.submit(_run, path)
        running[:] = [other for other in running if not other.done()] + [future]
        if task.needs_all_memory:
            wait(running)
        return future

    try:
        # The first task forks the workers, which must happen before there is another busy thread.
        # It is pickled beforehand, since after a fork each page that is touched gets copied.
        first = submit(next(tasks))
        futures = chain([first], map(submit, tasks))
        yield from (future.result() for future in made_ahead(futures, workers))
    except BrokenProcessPool as error:
        raise DataError(
            "A worker process was killed, perhaps for lack of memory.\n"
            "Set a lower --memory, or fewer --jobs."
        ) from error
    # Left to exit by itself, a worker can wait for ever on a lock that was held when it was forked.
    pool.kill_workers()


def _start_worker(work: Work[Any, Any]) -> None:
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


def _run(path: str) -> Done[Any]:
    """The file holds the task, and then its parts."""
    with open(path, "r+b") as file:
        task = pickle.load(file)
        file.truncate(0)
    return _work(task, Shelf(0, lambda: path)), path


def _stop_workers(pool: ProcessPoolExecutor, others: set[Any]) -> None:
    pool.kill_workers()
    for worker in set(multiprocessing.active_children()) - others:
        worker.join()
