"""A progress bar that a thread of its own keeps moving, whatever the work is doing."""

import os
import time
from collections.abc import Callable
from threading import Event, Lock, Thread
from typing import Any

lazy from rich import progress

QUIET_START = 0.3  # seconds after the program's start, in which no bar appears
TICK = 0.1

type State = tuple[str, int | Callable[[], int], int | None]


class Bar:
    def __init__(self, new_console: Callable[[], Any]) -> None:
        self._new_console = new_console
        self._state: State = "Starting", 0, None
        self._drawn: Any = None
        self._stage, self._task = "", None
        self._lock, self._closed = Lock(), Event()
        if hasattr(os, "register_at_fork"):  # a worker must not be forked in the middle of a draw
            release = self._lock.release
            os.register_at_fork(
                before=self._lock.acquire, after_in_parent=release, after_in_child=release
            )
        Thread(target=self._tick, daemon=True).start()

    def update(self, stage: str, done: int | Callable[[], int], total: int | None) -> None:
        self._state = stage, done, total

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            if self._drawn is not None:
                self._drawn.stop()
                self._drawn = None

    def _tick(self) -> None:
        pause = max(QUIET_START - time.process_time(), 0)
        while not self._closed.wait(pause):
            with self._lock:
                if not self._closed.is_set():
                    self._draw(*self._state)
            pause = TICK

    def _draw(self, stage: str, done: int | Callable[[], int], total: int | None) -> None:
        if self._drawn is None:
            self._drawn = self._start()
        if stage != self._stage:
            if self._task is not None:
                self._drawn.remove_task(self._task)
            self._stage, self._task = stage, self._drawn.add_task(stage, total=total)
        self._drawn.update(self._task, completed=done() if callable(done) else done, refresh=True)

    def _start(self) -> Any:
        drawn = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}"),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=self._new_console(),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        drawn.start()
        return drawn
