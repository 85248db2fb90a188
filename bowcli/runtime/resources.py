"""What one run may use: memory, temporary files and workers."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

from bowcli.arrays.shelf import Shelf
from bowcli.report import Progress
from bowcli.runtime.budget import MB, Budget
from bowcli.runtime.executors import Executor, LocalExecutor, Task, Threads, Work
from bowcli.runtime.folder import TemporaryFolder
from bowcli.settings.shared import Run
lazy from bowcli.runtime.cluster import Cluster


class Runtime:
    """Close it once the results are used, since their rows may lie in its temporary files."""

    def __init__(
        self,
        run: Run,
        local: type[LocalExecutor] = Threads,
        progress: Progress = lambda stage, done, total: None,
    ) -> None:
        self.scheduler, self._local, self.progress = run.scheduler, local, progress
        self.budget = Budget(run)
        self.folder = TemporaryFolder()
        self.cleanup = ExitStack()
        self.shelf = Shelf(self.budget.shelf, self.folder.new_path)
        self.leaves_rows_to_workers = False  # for a result that they write themselves
        # An output that must wait for the last row turns this off, since larger tasks are quicker.
        self.streams_rows = True

    @cached_property
    def executor(self) -> Executor:
        if self.scheduler is None:
            return self._local(self.folder, self.cleanup)
        return Cluster(self.folder, self.cleanup, self.scheduler)

    def map[T: Task, R](self, work: Work[T, R], tasks: Iterator[T], workers: int) -> Iterator[R]:
        """The results in order. They last until the runtime closes."""
        return (done for done, _ in self.executor.map(work, tasks, workers, lambda: self.shelf))

    def stream[T: Task, R](self, work: Work[T, R], tasks: Iterator[T], workers: int) -> Iterator[R]:
        """As `map`, but each result is gone once the next is asked for."""
        # Whatever is kept of them is shelved while the workers still hold their memory.
        self.shelf = Shelf(min(self.budget.shelf, MB), self.folder.new_path)
        for result, path in self.executor.map(work, tasks, workers, self._new_shelf):
            yield result
            if path:
                os.unlink(path)

    @contextmanager
    def passing_shelf(self) -> Iterator[Shelf]:
        """A shelf whose file is removed after the block."""
        shelf = self._new_shelf()
        yield shelf
        if shelf.path:
            os.unlink(shelf.path)

    def _new_shelf(self) -> Shelf:
        return Shelf(self.budget.shelf, self.folder.new_path)

    def close(self) -> None:
        """Leaves nothing behind. It can be called while another thread is still at work."""
        self.cleanup.close()
        self.folder.remove()
