"""Items that lie on a cluster's workers. Steps on them run there, and only findings come back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Protocol, Self

from bowcli.arrays.segments import steps
from bowcli.arrays.shelf import Shelf, in_memory
from bowcli.arrays.threads import Lazy
from bowcli.runtime.executors import Executor, Kept

FINDINGS_A_TASK = 8  # how many one task adds up


class Findings(Protocol):
    def absorb(self, other: Self) -> None: ...


type Folding[A, T] = Callable[[A, int, Iterable[T], Shelf], None]
"""Adds to the findings what it sees in one group of items. It is told the group's number."""


class Spread[T](Lazy[T]):
    """Each kept result is a group, whose items `load` gives. They can be read more than once."""

    def __init__(
        self, executor: Executor, kept: Sequence[Kept], load: Callable[[Any], Iterable[T]]
    ) -> None:
        self.threads, self._executor, self._kept, self._load = 1, executor, kept, load

    def map[U](self, step: Callable[[T], U]) -> Spread[U]:
        """The step is sent to the workers."""
        return Spread(self._executor, self._kept, partial(_then, self._load, step))

    def __iter__(self) -> Iterator[T]:
        executor, load = self._executor, self._executor.share(self._load)
        for group in executor.fetch(executor.submit(_listed, load, own) for own in self._kept):
            yield from group

    def fold[A: Findings](
        self, new: Callable[[], A], work: Folding[A, T], progress: Callable[[int, int], None]
    ) -> A:
        executor, load = self._executor, self._executor.share(self._load)
        found = [
            executor.submit(partial(_work_on, new, work, number), load, own)
            for number, own in enumerate(self._kept)
        ]
        # These show when each group is done, without fetching its findings.
        ends = [executor.submit(bool, own) for own in found]
        while len(found) > 1:
            groups = [found[some] for some in steps(len(found), FINDINGS_A_TASK)]
            found = [executor.submit(partial(_added, new), group) for group in groups]
        for done, _ in enumerate(executor.fetch(ends), 1):
            progress(done, len(ends))
        total: A = next(executor.fetch(found))
        return total


def _then[T, U](
    load: Callable[[Any], Iterable[T]], step: Callable[[T], U], kept: Any
) -> Iterable[U]:
    return map(step, load(kept))


def _listed[T](load: Callable[[Any], Iterable[T]], kept: Any) -> list[T]:
    return list(load(kept))


def _work_on[A: Findings, T](
    new: Callable[[], A],
    work: Folding[A, T],
    number: int,
    load: Callable[[Any], Iterable[T]],
    kept: Any,
) -> A:
    findings = new()
    work(findings, number, load(kept), in_memory())
    return findings


def _added[A: Findings](new: Callable[[], A], parts: list[A]) -> A:
    total = new()
    for part in parts:
        total.absorb(part)
    return total
