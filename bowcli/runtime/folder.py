"""A run's private folder for temporary files."""

import os
import shutil
from contextlib import suppress
from itertools import count
from threading import Lock
lazy import tempfile

from bowcli.runtime.machine import temporary_root


class TemporaryFolder:
    """It is made when the first name is asked for. Safe across threads."""

    def __init__(self) -> None:
        self._path: str | None = None
        self._numbers, self._lock = count(), Lock()

    def new_path(self) -> str:
        with self._lock:
            if self._path is None:
                self._path = tempfile.mkdtemp(prefix="bowcli-", dir=temporary_root())
            return os.path.join(self._path, str(next(self._numbers)))

    def remove(self) -> None:
        """Renames it first: after a failure, a thread may still be about to write there."""
        with self._lock:
            path = self._path
            self._path = os.devnull  # so that no late call makes a new folder
        if path and path != os.devnull:
            with suppress(OSError):
                os.rename(path, f"{path}.old")
                path += ".old"
            shutil.rmtree(path, ignore_errors=True)
