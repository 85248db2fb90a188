"""Asks the system for the size, time and inode of each file that the walk lists.

That is half the work of finding many files. Threads would only wait for each other's lock, so other
interpreters help. They import this module, and can load neither NumPy nor msgspec.
"""

import os
from itertools import chain
lazy from concurrent.futures import Future, InterpreterPoolExecutor

GROUP = 2000  # files that a helper is given at a time
WORTH_HELP = 10_000  # fewer are done before a helper has started
MOST_HELPERS = 3

type StampFields = tuple[list[int], ...]  # sizes, times and inodes


class Stamping:
    """`paths` is the list that the walk fills."""

    def __init__(self, paths: list[str], jobs: int) -> None:
        self._paths, self._helpers = paths, min(jobs - 1, MOST_HELPERS)
        self._pool: InterpreterPoolExecutor | None = None
        self._given: list[Future[StampFields]] = []

    def keep_up(self) -> None:
        """Hands the helpers each new group that is full."""
        if not self._helpers or len(self._paths) < WORTH_HELP:
            return
        self._pool = self._pool or InterpreterPoolExecutor(self._helpers)
        try:
            for number in range(len(self._given), len(self._paths) // GROUP):
                self._given.append(self._pool.submit(_stamps, self._group(number)))
        except RuntimeError:  # the system allows no further thread
            self._helpers = 0

    def finish(self) -> StampFields:
        """Works from the end of the list until it meets the helpers."""
        rest = _stamps(self._paths[len(self._given) * GROUP :])
        backwards = [self._result(number) for number in reversed(range(len(self._given)))]
        return tuple(list(chain(*field)) for field in zip(*backwards[::-1], rest, strict=True))

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _result(self, number: int) -> StampFields:
        """A group that failed is done again here, so that only a file's own fault stops the run."""
        given = self._given[number]
        if given.cancel() or given.exception():
            return _stamps(self._group(number))
        return given.result()

    def _group(self, number: int) -> list[str]:
        return self._paths[number * GROUP : (number + 1) * GROUP]


def _stamps(paths: list[str]) -> StampFields:
    sizes, times, inodes = [], [], []
    for status in map(os.stat, paths):
        sizes.append(status.st_size)
        times.append(status.st_mtime_ns)
        inodes.append(status.st_ino)
    return sizes, times, inodes
