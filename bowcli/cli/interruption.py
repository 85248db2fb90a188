"""Ends the process on Ctrl-C, SIGTERM or SIGHUP: at once, tidily, and by that very signal.

Python runs a handler only between the main thread's steps, and one step can take a minute. So the
signals are blocked, and a thread of its own waits for them.
"""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Lock, Thread

_ending = Lock()  # whoever holds it is cleaning up; after a signal it is never released
_cleanups: list[Callable[[], None]] = []


def watch_signals() -> None:
    """Call it before any thread starts. On Windows, Ctrl-C stays a KeyboardInterrupt."""
    if not hasattr(signal, "sigwait"):
        return
    stopping = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    watched = {number for number in stopping if signal.getsignal(number) != signal.SIG_IGN}
    signal.pthread_sigmask(signal.SIG_BLOCK, watched)
    for number in watched:
        signal.signal(number, signal.SIG_DFL)
    Thread(target=_end_by_signal, args=(watched,), daemon=True).start()


@contextmanager
def cleaned_up_by(cleanup: Callable[[], None]) -> Iterator[None]:
    """Runs `cleanup` after the block or, on another thread, when a signal ends the process."""
    _cleanups.append(cleanup)
    try:
        yield
    finally:
        with _ending:  # so the errors that a signal's cleanup causes are never shown
            _cleanups.remove(cleanup)
            cleanup()


def _end_by_signal(watched: set[signal.Signals]) -> None:
    number = signal.sigwait(watched)
    _ending.acquire()
    for cleanup in reversed(_cleanups):
        with suppress(Exception):
            cleanup()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
    signal.raise_signal(number)
