"""One run of a command: its settings, its files, and all that must be cleaned up after it."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from threading import Lock

from bowcli.arrays.shelf import Shelf
from bowcli.corpus.reading import Origin
from bowcli.corpus.walk import Walk
from bowcli.errors import DataError, UsageError
from bowcli.formats.depfile import make_rules
from bowcli.formats.identity import Identity, identity
from bowcli.formats.signatures import OWN_HEAD, own_output
from bowcli.formats.staging import Staging
from bowcli.formats.text import read_bytes
from bowcli.model import Table
from bowcli.pipeline.budget import Budget
from bowcli.pipeline.machine import keep_freed_memory, temporary_root
from bowcli.report import Progress, Report
from bowcli.settings.commands import SECOND_INPUTS
from bowcli.settings.options import Settings
from bowcli.settings.shared import Input, Output, Run

FILE_OPTIONS = ("config", "vocab", "files_from", "stop_words", "phrases")


class Job:
    def __init__(
        self,
        settings: Settings,
        paths: Sequence[str],
        progress: Progress,
        screen: Callable[[Table], None],
    ) -> None:
        self.settings, self.paths, self.progress, self.screen = settings, paths, progress, screen
        self.report, self.budget = Report(), Budget(settings[Run])
        keep_freed_memory(self.budget.heap_block)
        self.staging, self.cleanup = Staging(), ExitStack()
        self.shelf = Shelf(self.budget.shelf, self.new_path)
        self._dependencies: list[str] = []
        self._inputs: dict[Identity, Origin] = {}
        self._folder: str | None = None
        self._numbers, self._lock = count(), Lock()
        self._has_read_stdin = False

    @property
    def has_second_input(self) -> bool:
        """If so, the Input options may be meant for that one alone."""
        return any(option in self.settings.given for option in SECOND_INPUTS)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Puts the outputs in place if the block succeeds."""
        if config := self.settings[Run].config:
            self._dependencies.append(config)
        depfile = self.settings[Output].depfile
        rules = self.staging.add(depfile) if depfile else None
        yield
        if rules:
            targets = [file.path for file in self.staging.files if file is not rules]
            with rules.writing() as file:
                file.write(make_rules(targets, self._dependencies))
        self.staging.commit()

    def close(self) -> None:
        """Leaves nothing behind. It can be called while another thread is still at work."""
        self.staging.discard()
        self.cleanup.close()
        self._remove_folder()

    def is_input(self, path: str) -> bool:
        found = self._inputs.get(identity(path) or "")
        return bool(found and found.is_named) or identity(path) in map(
            identity, self._option_files()
        )

    def new_path(self) -> str:
        """A name for a temporary file."""
        with self._lock:
            if self._folder is None:
                import tempfile

                self._folder = tempfile.mkdtemp(prefix="bowcli-", dir=temporary_root())
            return os.path.join(self._folder, str(next(self._numbers)))

    def _remove_folder(self) -> None:
        """Renames it first: after a failure, a thread may still be about to write there."""
        with self._lock:
            folder, self._folder = self._folder, os.devnull
        if folder:
            with suppress(OSError):
                os.rename(folder, f"{folder}.old")
                folder += ".old"
            shutil.rmtree(folder, ignore_errors=True)

    def read(self, path: str) -> bytes:
        """A file that an option names."""
        self.depend_on(path)
        return read_bytes(path)

    def depend_on(self, path: str) -> None:
        self._claim_stdin([path])
        if identity(path):
            self._dependencies.append(path)

    def find(self, paths: Sequence[str], *, needs_labels: bool) -> list[Origin]:
        """The files of these inputs. The outputs must be open already."""
        self._claim_stdin(paths)
        earlier_outputs = [file.path for file in self.staging.files if self._is_own(file.path)]
        own = {identity(1), identity(2), *map(identity, earlier_outputs + self._option_files())}
        walk = Walk(self.settings[Input], own, self.report.tally, needs_labels=needs_labels)
        for path in paths:
            walk.add(path)
        self._inputs |= walk.by_identity
        self.check_outputs()
        self._dependencies += walk.folders
        self._dependencies += [
            origin.path
            for origin in walk.files
            if origin.size is not None
            and (origin.is_named or not origin.path.endswith((".npz", ".vocab.json")))
        ]
        return walk.files

    def _option_files(self) -> list[str]:
        values = [self.settings.given.get(name, ()) for name in FILE_OPTIONS]
        return [path for value in values for path in ([value] if isinstance(value, str) else value)]

    def _claim_stdin(self, paths: Sequence[str]) -> None:
        for _ in range(list(paths).count("-")):
            if self._has_read_stdin:
                raise UsageError("Standard input can be read only once.\nName a file instead.")
            self._has_read_stdin = True

    def check_outputs(self) -> None:
        """Refuses an output that is an input, unless a folder holds it from an earlier run."""
        option_files = {*map(identity, self._option_files())}
        for output in self.staging.destinations:
            if key := identity(1 if output.path == "-" else output.path):
                found = self._inputs.get(key)
                is_document = found and (found.is_named or not self._is_own(output.path))
                if key in option_files or is_document:
                    raise UsageError(
                        f"{output.name}: this output would overwrite an input.\n"
                        "Choose another name for it."
                    )

    def _is_own(self, path: str) -> bool:
        """Whether an output's present content is from an earlier run, and so is no document."""
        try:
            head = read_bytes(path, OWN_HEAD)
        except DataError:
            return False
        if not head or path.lower().endswith((".png", ".svg")):
            return True
        return bool(own_output(head, path, self.settings[Input].text_field))
