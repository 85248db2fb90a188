"""What a command is given: its parsed arguments, and the places for its results."""

from collections.abc import Sequence
from functools import cached_property

from bowcli.cli.console import Display
from bowcli.cli.files import Files
from bowcli.corpus.fields import NamedFields
from bowcli.corpus.inputs import Inputs
from bowcli.corpus.labels import Labeller
from bowcli.errors import UsageError
from bowcli.formats.npz_reader import MatrixFile
from bowcli.operations.columns import analysis_for, recipe_for
from bowcli.operations.inputs import (
    Opened,
    keep_one_labelling,
    labeller_for,
    name_of,
    open_files,
    require_documents,
    with_listed_paths,
)
from bowcli.operations.recipe import Recipe, Source
from bowcli.report import Report
from bowcli.runtime.executors import Processes
from bowcli.runtime.resources import Runtime
from bowcli.settings.commands import SECOND_INPUTS
from bowcli.settings.options import Settings
from bowcli.settings.shared import Analysis, Input, Run


class Invocation:
    """It stays in the command line: the library is handed only the parts that it uses."""

    def __init__(self, settings: Settings, paths: Sequence[str], display: Display) -> None:
        keep_one_labelling(settings)
        self.settings, self.paths, self.display = settings, paths, display
        self.report = Report()
        self.runtime = Runtime(settings[Run], Processes, display.progress)
        self.files = Files(settings, self.report)
        self._has_second_input = any(option in settings.given for option in SECOND_INPUTS)
        self._fields = NamedFields(settings, 2 if self._has_second_input else 1)

    @cached_property
    def _labeller(self) -> Labeller | None:
        return labeller_for(self.settings, self.runtime, self.report)

    def open_any(self, paths: Sequence[str] | None = None, *, needs_labels: bool = True) -> Opened:
        """By default, the command's own inputs."""
        options = self.settings[Input]
        if paths is None:
            paths = with_listed_paths(self.paths, options, self.report)
            paths = paths if paths or options.files_from else ["-"]
        walk = self.files.find(paths, needs_labels=needs_labels)
        labeller = self._labeller if needs_labels else None
        opened = open_files(name_of(paths), walk, options, self._fields, self.runtime, labeller)
        flags = set(self.settings.flags_for(Input)) - {"--files-from", "--null"}
        if isinstance(opened, MatrixFile) and flags and not self._has_second_input:
            raise UsageError(
                f"{opened.name} is a matrix, and {min(flags)} is for reading text.\nLeave it out."
            )
        return opened

    def open(
        self, paths: Sequence[str] | None = None, *, needs_labels: bool = True
    ) -> Inputs | MatrixFile:
        opened = self.open_any(paths, needs_labels=needs_labels)
        return require_documents(opened, name_of(paths or self.paths or ["-"]))

    def recipe(self, source: Source) -> Recipe:
        return recipe_for(source, self.settings, self.runtime.budget, self.report)

    def analysis(self, source: Source) -> Analysis:
        return analysis_for(source, self.settings, self.runtime.budget, self.report)

    def close(self) -> None:
        """Leaves nothing behind. It can be called while another thread is still at work."""
        self.files.staging.discard()
        self.runtime.close()
