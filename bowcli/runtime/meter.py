"""A count of the work done, which threads and forked workers add to while their tasks run."""

from mmap import mmap


class Meter:
    """It is only for show: two workers may lose an addition, and other processes add nothing."""

    def __init__(self) -> None:
        self._cell = memoryview(mmap(-1, 8)).cast("q")

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Meter, ()

    def add(self, amount: int) -> None:
        self._cell[0] += amount

    def reach(self, amount: int) -> None:
        self._cell[0] = max(self._cell[0], amount)

    def read(self) -> int:
        return self._cell[0]
