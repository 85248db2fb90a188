"""Runs array code, which releases the interpreter's lock, on several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any
lazy from concurrent.futures import Future, ThreadPoolExecutor


class _Once:
    """An iterator that refuses a second pass, in which it would seem to be empty."""

    def __init__(self, items: Iterator[Any]) -> None:
        self._items: Iterator[Any] | None = items

    def __iter__(self) -> Iterator[Any]:
        items, self._items = self._items, None
        if items is None:
            raise RuntimeError("These blocks stream, and were read already. Shelve them first.")
        return items


class Lazy[T]:
    """Items computed on demand, in order, a few ahead. Chained steps share one set of threads."""

    def __init__(
        self: Lazy[T],
        source: Iterable[Any],
        threads: int = 1,
        step: Callable[[Any], T] = lambda item: item,
    ) -> None:
        self._source = _Once(source) if isinstance(source, Iterator) else source
        self.threads, self._step = threads, step

    def map[U](self, step: Callable[[T], U]) -> Lazy[U]:
        return Lazy(self._source, self.threads, lambda item: step(self._step(item)))

    def __iter__(self) -> Iterator[T]:
        return map(self._step, self._source) if self.threads == 1 else self._in_threads()

    def _in_threads(self) -> Iterator[T]:
        pending: deque[Future[T]] = deque()
        with ThreadPoolExecutor(self.threads) as pool:
            for item in self._source:
                pending.append(pool.submit(self._step, item))
                if len(pending) > self.threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()


def in_background[T](work: Callable[[], T], threads: int) -> Callable[[], T]:
    """Starts the work, or with one thread does it. Gives a function that waits for its result."""
    if threads == 1:
        result = work()
        return lambda: result
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    return future.result
