"""The one interface to all the places where tasks can run, and the executor that uses threads."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, groupby
from queue import SimpleQueue
from threading import Semaphore, Thread
from typing import Any, Protocol

from bowcli.arrays.shelf import Shelf
from bowcli.arrays.threads import Lazy
from bowcli.runtime.folder import TemporaryFolder
lazy from bowcli.runtime.pool import in_workers


class Task(Protocol):
    is_worth_workers: bool  # whether so much work may follow that starting them would pay
    needs_all_memory: bool  # if so, no other task runs on this machine meanwhile


type Work[T, R] = Callable[[T, Shelf], R]
"""Does a task, and puts the result's arrays on the shelf. It can be sent to another process."""

type Done[R] = tuple[R, str]
"""A result, and the temporary file that holds its arrays, if any does."""


type Kept = Any
"""A value that an executor holds, perhaps on another machine. Tasks must not change it."""


class Executor(ABC):
    smallest_task = 3 << 19  # in bytes of text; less is counted before a worker has started

    def __init__(self, folder: TemporaryFolder, cleanup: ExitStack) -> None:
        self._folder, self._cleanup = folder, cleanup

    def workers(self, affordable: int) -> int:
        """How many tasks run at once, if this machine can afford that many."""
        return affordable

    @abstractmethod
    def map[T: Task, R](
        self, work: Work[T, R], tasks: Iterator[T], workers: int, shelf: Callable[[], Shelf]
    ) -> Iterator[Done[R]]:
        """The results in order. `shelf` gives the place for one that this process holds."""

    def submit(self, function: Callable[..., Any], *inputs: Kept | Sequence[Kept]) -> Kept:
        """Calls the function on the inputs' values, and keeps its result. A cluster defers it."""
        return function(*inputs)

    def share(self, value: Any) -> Kept:
        """Keeps a value that many tasks need, so that each worker is sent it only once."""
        return value

    def fetch(self, kept: Iterable[Kept]) -> Iterator[Any]:
        return iter(kept)


class LocalExecutor(Executor):
    """Works in the caller's thread until a task shows that workers would pay."""

    def map[T: Task, R](
        self, work: Work[T, R], tasks: Iterator[T], workers: int, shelf: Callable[[], Shelf]
    ) -> Iterator[Done[R]]:
        for task in tasks:
            if task.is_worth_workers and workers > 1:
                yield from self._in_parallel(work, chain([task], tasks), workers, shelf)
                return
            yield _run(work, task, shelf())

    @abstractmethod
    def _in_parallel[T: Task, R](
        self, work: Work[T, R], tasks: Iterator[T], workers: int, shelf: Callable[[], Shelf]
    ) -> Iterator[Done[R]]: ...


class Threads(LocalExecutor):
    """Safe in any program. Tasks are made in the caller's thread, as a database cursor needs."""

    smallest_task = 4 << 20  # on less, threads mostly wait for the interpreter's lock

    def _in_parallel[T: Task, R](
        self, work: Work[T, R], tasks: Iterator[T], workers: int, shelf: Callable[[], Shelf]
    ) -> Iterator[Done[R]]:
        for is_alone, some in groupby(tasks, lambda task: task.needs_all_memory):
            yield from Lazy(some, 1 if is_alone else workers, lambda t: _run(work, t, shelf()))


class Processes(LocalExecutor):
    """The fastest on one machine, but it forks, which only a program's owner may choose."""

    def _in_parallel[T: Task, R](
        self, work: Work[T, R], tasks: Iterator[T], workers: int, shelf: Callable[[], Shelf]
    ) -> Iterator[Done[R]]:
        return in_workers(work, tasks, workers, self._folder, self._cleanup)


def _run[T: Task, R](work: Work[T, R], task: T, shelf: Shelf) -> Done[R]:
    return work(task, shelf), shelf.path


def made_ahead[R](items: Iterable[R], ahead: int) -> Iterator[R]:
    """Draws lazy items early, on a thread of its own, so that a silent pipe holds no result up."""
    queue: SimpleQueue[R | BaseException | None] = SimpleQueue()
    room, is_wanted = Semaphore(ahead), True

    def feed() -> None:
        try:
            for item in items:
                queue.put(item)
                room.acquire()
                if not is_wanted:
                    return
            queue.put(None)
        except BaseException as error:
            queue.put(error)

    Thread(target=feed, daemon=True).start()
    try:
        while (item := queue.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            room.release()
            yield item
    finally:
        is_wanted = False
        room.release()
