"""Asks the system for the size, time and inode of each file, while the walk lists further ones.

That is half the work of finding many files. Threads would only wait for each other's lock, so other
interpreters help. They import this module, and can load neither NumPy nor msgspec.
"""

import os
lazy from concurrent.futures import Future, InterpreterPoolExecutor

GROUP = 2000  # files that a helper is given at a time
WORTH_HELP = 10_000  # fewer are done before a helper has started
MOST_HELPERS = 3

type Stamps = tuple[list[int], list[int], list[int]]


class Stamping:
    """`paths` is the list that the walk fills."""

    def __init__(self, paths: list[str], jobs: int) -> None:
        self._paths, self._helpers = paths, min(jobs - 1, MOST_HELPERS)
        self._pool: InterpreterPoolExecutor | None = None
        self._groups: list[Future[Stamps]] = []

    def keep_up(self) -> None:
        """Hands the helpers each new group that is full."""
        if self._helpers and len(self._paths) >= WORTH_HELP:
            self._pool = self._pool or InterpreterPoolExecutor(self._helpers)
            for number in range(len(self._groups), len(self._paths) // GROUP):
                self._groups.append(self._pool.submit(_stamps, self._group(number)))

    def finish(self) -> Stamps:
        """Works from the end until it meets the helpers, and repeats a group that failed."""
        done = [_stamps(self._paths[len(self._groups) * GROUP :])]
        for number, group in reversed(list(enumerate(self._groups))):
            is_undone = group.cancel() or group.exception()
            done.append(_stamps(self._group(number)) if is_undone else group.result())
        sizes, times, inodes = done.pop()
        for more in reversed(done):
            sizes += more[0]
            times += more[1]
            inodes += more[2]
        return sizes, times, inodes

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _group(self, number: int) -> list[str]:
        return self._paths[number * GROUP : (number + 1) * GROUP]


def _stamps(paths: list[str]) -> Stamps:
    sizes, times, inodes = [], [], []
    for status in map(os.stat, paths):
        sizes.append(status.st_size)
        times.append(status.st_mtime_ns)
        inodes.append(status.st_ino)
    return sizes, times, inodes
