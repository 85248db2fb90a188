"""Shares the memory among processes, and sizes the work to fit. The constants are measured."""

import sys
from collections.abc import Sequence
from functools import cached_property

from bowcli.errors import DataError
from bowcli.runtime.machine import available_cores, available_memory
from bowcli.settings.shared import LEAST_MEMORY, Analysis, Run
from bowcli.settings.values import format_size

MB = 1 << 20
PROCESS = 55 * MB  # Python and its libraries
LEAST_SHARE = 60 * MB  # a further worker must have this to work with
THREAD = 40 * MB  # a block of rows on its way out
LARGEST_BATCH = MB  # a batch's arrays then stay in cache
LARGEST_TASK = 64 * MB
LARGEST_STREAMED_TASK = 12 * MB  # so that its rows come out sooner
LARGEST_PARCEL = 12 * MB  # of a task that carries its bytes, as from a pipe
BYTES_AN_ENTRY, BYTES_A_LETTER = 150, 12  # of a list of stop words or phrases
LARGEST_ROOM = 1024 * MB
MOST_WORKERS = 61 if sys.platform == "win32" else 1024  # Windows waits for no more processes


class Budget:
    def __init__(self, run: Run) -> None:
        self.jobs = run.jobs or available_cores()
        self.total = run.memory or max(available_memory() * 9 // 10, LEAST_MEMORY)
        self.free = self.total * 85 // 100 - PROCESS
        self.shelf = min(self.free // 16, 256 * MB)
        self.free -= self.shelf
        self.heap_block = min(self.free // self.jobs // 32, 30 * MB)
        self.threads = max(1, min(self.jobs, self.free // 3 // THREAD))

    def require(self, size: int, what: str, cure: str) -> None:
        if size > self.free:
            raise DataError(
                f"{what} needs {format_size(size)}, and the memory budget leaves it "
                f"{format_size(self.free)}.\n{cure}"
            )

    def require_lists(self, *lists: Sequence[str], beside: int = 0) -> int:
        """Gives the memory that a process needs for stop words and phrases."""
        size = sum(BYTES_AN_ENTRY * len(own) + BYTES_A_LETTER * sum(map(len, own)) for own in lists)
        cure = "Raise --memory, or shorten the lists."
        self.require(2 * (size + beside), "Holding the stop words and phrases", cure)
        return size


class Plan:
    """How one corpus is counted. `vocabulary` is the size of a given one, in each worker."""

    def __init__(self, budget: Budget, analysis: Analysis, vocabulary: int) -> None:
        cure = "Raise --memory, or use bowcli hash."
        budget.require(2 * vocabulary, "The given vocabulary", cure)
        vocabulary += budget.require_lists(analysis.stop_words, analysis.phrases, beside=vocabulary)
        free, overhead = budget.free - vocabulary, PROCESS + vocabulary
        self.workers = max(1, min(budget.jobs, MOST_WORKERS, free // (overhead + LEAST_SHARE)))
        free -= overhead * self.workers if self.workers > 1 else vocabulary
        self._analysis, self._share = analysis, max(free // self.workers, 8 * MB)
        self.room = min(self._share * 3 // 5, LARGEST_ROOM)
        self.task_bytes = min(self._share // 2, LARGEST_TASK)
        self.parcel_bytes = min(self._share // 24, LARGEST_PARCEL)
        self.batch_bytes = max(min(self._share // 6 // self._growth, LARGEST_BATCH), 4096)
        self.large_piece = self._share // self._growth  # a larger one is counted alone
        self.largest_document = self.large_piece * self.workers

    @cached_property
    def _growth(self) -> int:
        """Bytes of memory for each byte of a document while it is counted."""
        low, high = self._analysis.ngrams
        longer = range(max(low, 2), high + 1)
        if self._analysis.analyzer == "word":
            return 32 + sum(12 + 4 * n for n in longer)
        return 40 + sum(20 + 4 * n for n in longer)
